//! The navigation mesh itself: finding a place on it, and the line of sight across it.

use super::tile::TILE;
use crate::collide::Body;
use crate::geom::{Aabb, Mesh, Vec3};

/// A place counts as on the mesh within this many body heights of it.
const SNAP: f64 = 0.5;
/// Covers rounding, in cells.
const ROUNDING: f64 = 1e-6;

/// Where a body of one size and ability can walk: its feet may be anywhere on these polygons, and cross between them.
///
/// It follows the character controller's own rules for slopes, steps and headroom. Its polygons are rectangles on a
/// grid of a third of the body's radius, so a passage is sure to be found if it is half a radius wider than the body.
/// It holds no jumps and no drops of more than a step.
#[derive(Clone, Debug)]
pub struct NavMesh {
    body: Body,
    region: Aabb,
    /// The corner of cell (0, 0), with z up.
    pub(super) origin: Vec3,
    pub(super) cell: f64,
    /// How many tiles there are along x and y, and where each one's polygons start, row by row.
    pub(super) tiles: [usize; 2],
    pub(super) tile_starts: Vec<u32>,
    pub(super) polygons: Vec<Polygon>,
    pub(super) portal_starts: Vec<u32>,
    pub(super) portals: Vec<Portal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    East,
    North,
    West,
    South,
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Polygon {
    pub min: [i32; 2],
    pub max: [i32; 2],
    /// Those of the feet at its south-west, south-east, north-west and north-east corners, and the least and greatest.
    heights: [f32; 4],
    range: [f32; 2],
    /// Two polygons have the same if there is a way between them.
    pub island: u32,
}

/// A part of a polygon's side by which the body can leave it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    pub to: u32,
    pub side: Side,
    /// The first cell along the side, and the one after the last.
    pub cells: [i32; 2],
}

/// A place on the mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    pub polygon: u32,
    /// In cells, with a z of zero.
    pub at: Vec3,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::East, Self::North, Self::West, Self::South];

    /// The side toward which this axis points.
    pub fn ahead(axis: usize) -> Self {
        Self::ALL[axis]
    }

    #[inline]
    pub fn axis(self) -> usize {
        self as usize % 2
    }

    #[inline]
    pub fn is_ahead(self) -> bool {
        self < Self::West
    }

    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

impl Polygon {
    pub fn new(min: [i32; 2], max: [i32; 2], heights: [f64; 4], range: [f64; 2]) -> Self {
        Self { min, max, heights: heights.map(|z| z as f32), range: range.map(|z| z as f32), island: u32::MAX }
    }

    /// Its point nearest to `at`.
    #[inline]
    pub fn clamp(&self, at: Vec3) -> Vec3 {
        let corner = |[x, y]: [i32; 2]| Vec3::new(x.into(), y.into(), 0.0);
        at.max(corner(self.min)).min(corner(self.max))
    }

    /// About the height of the feet at a point of it.
    pub fn height(&self, at: Vec3) -> f64 {
        let [u, v] = [0, 1].map(|k| (at[k] - f64::from(self.min[k])) / f64::from(self.max[k] - self.min[k]));
        let [sw, se, nw, ne] = self.heights.map(f64::from);
        (sw + (se - sw) * u) * (1.0 - v) + (nw + (ne - nw) * u) * v
    }

    /// How far `z` is outside its range.
    #[inline]
    fn misses(&self, z: f64) -> f64 {
        (f64::from(self.range[0]) - z).max(z - f64::from(self.range[1])).max(0.0)
    }

    /// The left and right ends of one of its portals, as seen from inside. They are the middles of the outermost cells,
    /// where the body is known to fit.
    #[inline]
    pub fn ends_of(&self, portal: &Portal) -> [Vec3; 2] {
        let [low, high] = [f64::from(portal.cells[0]) + 0.5, f64::from(portal.cells[1]) - 0.5];
        let [x, y] = if portal.side.is_ahead() { self.max } else { self.min }.map(f64::from);
        match portal.side {
            Side::East => [Vec3::new(x, high, 0.0), Vec3::new(x, low, 0.0)],
            Side::North => [Vec3::new(low, y, 0.0), Vec3::new(high, y, 0.0)],
            Side::West => [Vec3::new(x, low, 0.0), Vec3::new(x, high, 0.0)],
            Side::South => [Vec3::new(high, y, 0.0), Vec3::new(low, y, 0.0)],
        }
    }
}

impl NavMesh {
    pub(super) fn empty(body: Body, region: Aabb, origin: Vec3, cell: f64, tiles: [usize; 2]) -> Self {
        Self {
            body,
            region,
            origin,
            cell,
            tiles,
            tile_starts: vec![0],
            polygons: Vec::new(),
            portal_starts: vec![0],
            portals: Vec::new(),
        }
    }

    /// The body that it was made for.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The region that it was made for.
    pub fn region(&self) -> Aabb {
        self.region
    }

    /// How many polygons it has.
    pub fn polygon_count(&self) -> usize {
        self.polygons.len()
    }

    /// Its nearest point to `place`, if that is within half the body's height. Heights between a polygon's corners are
    /// interpolated, here and in paths.
    pub fn nearest(&self, place: Vec3) -> Option<Vec3> {
        self.locate(place).map(|spot| self.position(spot))
    }

    /// Its polygons as two triangles each, to be looked at. With `joined_to`, only those that can be reached from there.
    pub fn to_mesh(&self, joined_to: Option<Vec3>) -> Mesh {
        let island = joined_to.map(|place| Some(self.polygons[self.locate(place)?.polygon as usize].island));
        let mut vertices = Vec::new();
        let mut faces = Vec::new();
        for (index, &Polygon { min, max, island: own, .. }) in (0..).zip(&self.polygons) {
            if island.is_none_or(|island| island == Some(own)) {
                let first = vertices.len() as u32;
                let corners = [min, [max[0], min[1]], max, [min[0], max[1]]];
                let spots = corners.map(|[x, y]| Spot { polygon: index, at: Vec3::new(x.into(), y.into(), 0.0) });
                vertices.extend(spots.map(|spot| self.position(spot)));
                faces.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
            }
        }
        Mesh::trusted(vertices, faces)
    }

    #[inline]
    pub(super) fn portals_of(&self, polygon: u32) -> &[Portal] {
        &self.portals[self.portal_starts[polygon as usize] as usize..self.portal_starts[polygon as usize + 1] as usize]
    }

    /// A place of the world in cells, with a z of zero.
    #[inline]
    pub(super) fn in_cells(&self, place: Vec3) -> Vec3 {
        Vec3 { z: 0.0, ..(self.body.up.upright(place) - self.origin) / self.cell }
    }

    pub(super) fn position(&self, spot: Spot) -> Vec3 {
        let z = self.polygons[spot.polygon as usize].height(spot.at);
        self.body.up.native(self.origin + Vec3 { z, ..spot.at * self.cell })
    }

    pub(super) fn locate(&self, place: Vec3) -> Option<Spot> {
        self.locate_within(place, self.body.radius).or_else(|| self.locate_within(place, SNAP * self.body.height))
    }

    fn locate_within(&self, place: Vec3, reach: f64) -> Option<Spot> {
        let at = Some(self.in_cells(place)).filter(|_| place.is_finite())?;
        let z = self.body.up.upright(place).z - self.origin.z;
        let cells = reach / self.cell;
        let [columns, rows] = [0, 1].map(|axis| {
            let end = ((at[axis] + cells) / TILE as f64 + 1.0) as usize;
            ((at[axis] - cells) / TILE as f64) as usize..end.min(self.tiles[axis])
        });
        let mut least = cells * cells;
        let mut nearest = None;
        for tile in rows.flat_map(|row| columns.clone().map(move |column| row * self.tiles[0] + column)) {
            for index in self.tile_starts[tile]..self.tile_starts[tile + 1] {
                let polygon = &self.polygons[index as usize];
                let on = polygon.clamp(at);
                let square = (on - at).length_squared() + (polygon.misses(z) / self.cell).powi(2);
                if square < least {
                    least = square;
                    nearest = Some(Spot { polygon: index, at: on });
                }
            }
        }
        nearest
    }

    /// Whether the straight line from one spot to another stays on the mesh.
    pub(super) fn sees(&self, from: Spot, to: Spot) -> bool {
        let way = to.at - from.at;
        let mut index = from.polygon;
        // Each crossing leads on along x or y, so this ends.
        while index != to.polygon {
            let polygon = &self.polygons[index as usize];
            let exits = [0, 1].map(|axis| {
                let side = if way[axis] > 0.0 { polygon.max[axis] } else { polygon.min[axis] };
                if way[axis] == 0.0 { f64::INFINITY } else { (f64::from(side) - from.at[axis]) / way[axis] }
            });
            let exit = exits[0].min(exits[1]);
            if exit >= 1.0 {
                let z = self.polygons[to.polygon as usize].height(to.at);
                return polygon.misses(z) <= SNAP * self.body.height;
            }
            let crossed = self.portals_of(index).iter().find(|portal| {
                let axis = portal.side.axis();
                let along = from.at[1 - axis] + way[1 - axis] * exit;
                portal.side.is_ahead() == (way[axis] > 0.0)
                    && (exits[axis] - exit) * way[axis].abs() <= ROUNDING
                    && (f64::from(portal.cells[0]) - ROUNDING..=f64::from(portal.cells[1]) + ROUNDING).contains(&along)
            });
            let Some(portal) = crossed else { return false };
            index = portal.to;
        }
        true
    }
}
