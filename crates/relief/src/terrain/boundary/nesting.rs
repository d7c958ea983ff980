//! Telling outlines from holes among bare rings, by how deeply each is nested.
//!
//! 1. Take the rings from the largest to the smallest, and drop any that repeats an earlier one.
//! 2. Find the smallest earlier ring that holds each. They may touch.
//! 3. If that is a polygon's outline, the ring is a hole of it. Otherwise it starts a polygon.

use super::region::{PlanPolygon, is_crossed, ring_area, sides};
use crate::geom::{Aabb, Vec3, closest_on_segment};
use crate::terrain::predicates::Xy;

/// A point is on a ring within this share of the ring's size: a corner snapped to a slanting side is saved rounded.
const TOUCHING: f64 = 1e-5;

/// How a ring lies to one that is no smaller.
#[derive(PartialEq)]
enum Relation {
    Inside,
    Same,
    Outside,
}

struct Ring<'a> {
    corners: &'a [Xy],
    /// Among the given rings.
    index: usize,
    area: f64,
    tolerance: f64,
    /// With room for the tolerance.
    bounds: Aabb,
}

impl<'a> Ring<'a> {
    fn new(corners: &'a [Xy], index: usize) -> Self {
        let area = ring_area(corners);
        let tolerance = TOUCHING * area.sqrt();
        let bounds = Aabb::around(corners.iter().map(|&corner| Vec3::from_xy(corner))).grown(tolerance);
        Self { corners, index, area, tolerance, bounds }
    }

    fn surrounds(&self, point: Vec3) -> bool {
        sides(self.corners).filter(|&side| is_crossed(side, point.xy())).count() % 2 == 1
    }

    fn touches(&self, point: Vec3) -> bool {
        let distance = |side: [Xy; 2]| closest_on_segment(side.map(Vec3::from_xy), point).distance(point);
        sides(self.corners).any(|side| distance(side) <= self.tolerance)
    }

    fn relation_to(&self, outer: &Self) -> Relation {
        let corners = self.corners.iter().map(|&corner| Vec3::from_xy(corner));
        let is_held = |point| outer.bounds.contains(point) && (outer.surrounds(point) || outer.touches(point));
        if !corners.clone().all(is_held) {
            return Relation::Outside;
        }
        // Where all corners lie on the outer ring, a side tells a hole from a neighbour that fills a bay of it.
        let middles = sides(self.corners).map(|[from, to]| Vec3::from_xy(from).lerp(Vec3::from_xy(to), 0.5));
        match corners.chain(middles).find(|&point| !outer.touches(point)) {
            None => Relation::Same,
            Some(point) if outer.surrounds(point) => Relation::Inside,
            Some(_) => Relation::Outside,
        }
    }
}

impl PlanPolygon {
    /// The polygons of bare rings, as a drawing has them: a ring inside another is its hole, and one inside a hole is a
    /// polygon again. A ring that is drawn twice counts once. Each polygon comes with the index of its outer ring.
    pub fn nested(rings: &[Vec<[f64; 2]>]) -> Vec<(usize, Self)> {
        let mut polygons: Vec<Option<Self>> = vec![None; rings.len()];
        let mut rings: Vec<Ring> = rings.iter().enumerate().map(|(index, ring)| Ring::new(ring, index)).collect();
        rings.sort_by(|a, b| b.area.total_cmp(&a.area));
        let mut larger: Vec<&Ring> = Vec::new();
        for ring in &rings {
            let mut relations = larger.iter().rev().map(|other| (other.index, ring.relation_to(other)));
            let parent = match relations.find(|(_, relation)| *relation != Relation::Outside) {
                Some((_, Relation::Same)) => continue,
                Some((index, _)) => polygons[index].as_mut(),
                None => None,
            };
            match parent {
                Some(parent) => parent.holes.push(ring.corners.to_vec()),
                None => polygons[ring.index] = Some(Self { outer: ring.corners.to_vec(), holes: Vec::new() }),
            }
            larger.push(ring);
        }
        polygons.into_iter().enumerate().filter_map(|(index, polygon)| Some((index, polygon?))).collect()
    }
}
