//! Polygons with holes, and the crossing-number test over slabs: the edges are sorted into rows, so that a position
//! meets only those beside it.

use crate::geom::{Aabb, Vec3};
use crate::terrain::delaunay::{TerrainError, checked};
use crate::terrain::predicates::{Xy, flushed, orient};

/// The rows are so many that an edge lies in about this number of them.
const ROWS_PER_EDGE: f64 = 8.0;

/// A polygon in plan. Its rings may run either way, and need not repeat their first corner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlanPolygon {
    /// Its outline.
    pub outer: Vec<[f64; 2]>,
    /// The outlines of its holes.
    pub holes: Vec<Vec<[f64; 2]>>,
}

pub(super) fn sides(ring: &[Xy]) -> impl Iterator<Item = [Xy; 2]> {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

pub(super) fn ring_area(ring: &[Xy]) -> f64 {
    sides(ring).map(|[from, to]| orient(ring[0], from, to)).sum::<f64>().abs() / 2.0
}

/// Whether a ray from `at` toward the east crosses this edge.
#[inline]
pub(super) fn is_crossed([from, to]: [Xy; 2], at: Xy) -> bool {
    (from[1] <= at[1]) != (to[1] <= at[1]) && (orient(from, to, at) > 0.0) == (from[1] < to[1])
}

impl PlanPolygon {
    /// Its area, less that of its holes.
    pub fn area(&self) -> f64 {
        ring_area(&self.outer) - self.holes.iter().map(|hole| ring_area(hole)).sum::<f64>()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub ends: [Xy; 2],
    polygon: u32,
}

/// The ground that lies in any of some polygons.
#[derive(Clone, Debug)]
pub struct Boundary {
    pub(super) sides: Vec<Side>,
    pub(super) bounds: Aabb,
    rows_per_unit: f64,
    /// For each row, the sides that reach into it, in their order.
    rows: Vec<Vec<u32>>,
}

impl Boundary {
    /// The union of these polygons.
    pub fn new<'a>(polygons: impl IntoIterator<Item = &'a PlanPolygon>) -> Result<Self, TerrainError> {
        let mut all = Vec::new();
        let mut bounds = Aabb::EMPTY;
        for (PlanPolygon { outer, holes }, polygon) in polygons.into_iter().zip(0..) {
            for ends in holes.iter().chain([outer]).flat_map(|ring| sides(ring)) {
                bounds = bounds.including(checked(Vec3::new(ends[0][0], ends[0][1], 0.0))?);
                all.extend((ends[0] != ends[1]).then(|| Side { ends: ends.map(flushed), polygon }));
            }
        }
        let climb: f64 = all.iter().map(|side| (side.ends[1][1] - side.ends[0][1]).abs()).sum();
        let rows_per_unit = if climb > 0.0 { ROWS_PER_EDGE * all.len() as f64 / climb } else { 0.0 };
        let count = ((bounds.size().y * rows_per_unit) as usize).min(ROWS_PER_EDGE as usize * all.len()) + 1;
        let rows_per_unit = rows_per_unit.min(count as f64 / bounds.size().y.abs());
        let mut boundary = Self { sides: Vec::new(), bounds, rows_per_unit, rows: vec![Vec::new(); count] };
        for (Side { ends: [from, to], .. }, index) in all.iter().zip(0..) {
            for row in boundary.row(from[1].min(to[1]))..=boundary.row(from[1].max(to[1])) {
                boundary.rows[row].push(index);
            }
        }
        Ok(Self { sides: all, ..boundary })
    }

    #[inline]
    fn row(&self, y: f64) -> usize {
        (((y - self.bounds.min.y) * self.rows_per_unit) as usize).min(self.rows.len() - 1)
    }

    /// Whether (x, y) is inside. On an outline it may be either.
    pub fn contains(&self, x: f64, y: f64) -> bool {
        if !(self.bounds.min.x..=self.bounds.max.x).contains(&x) {
            return false;
        }
        let sides = self.rows[self.row(y)].iter().map(|&index| &self.sides[index as usize]);
        // The polygon that has been crossed an odd number of times so far.
        let mut inside = None;
        for side in sides.filter(|side| is_crossed(side.ends, [x, y])) {
            inside = match inside {
                None => Some(side.polygon),
                Some(polygon) if polygon == side.polygon => None,
                Some(_) => break,
            };
        }
        inside.is_some()
    }

    /// The sides whose boxes meet this one in plan, some of them more than once.
    #[inline]
    pub(super) fn sides_near(&self, Aabb { min, max }: Aabb) -> impl Iterator<Item = [Xy; 2]> {
        let listed = self.rows[self.row(min.y)..=self.row(max.y)].iter().flatten();
        listed.map(|&index| self.sides[index as usize].ends).filter(move |[from, to]| {
            (0..2).all(|axis| from[axis].min(to[axis]) <= max[axis] && from[axis].max(to[axis]) >= min[axis])
        })
    }
}
