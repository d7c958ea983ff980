//! The space that is inside one surface and outside another, and the volume of a connected piece of it.
//!
//! A grid of cubes has one random point in each. A flood fill passes from point to point without crossing either
//! surface, and the count of the points is the volume.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crate::geom::{Aabb, Vec3};
use crate::index::Nearest;
use crate::query::PreparedMesh;
use crate::random::Random;

type Cell = [i32; 3];

/// A cell has 27 neighbours to look up, which would take most of the time with the standard hash.
#[derive(Default)]
struct CellHasher(u64);

impl Hasher for CellHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = Random::new(self.0 ^ key).bits();
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

fn key_of(cell: Cell) -> u64 {
    cell.iter().fold(0, |key, &along| key << 21 | u64::from(along as u32 & 0x1f_ffff))
}

#[derive(Clone, Copy)]
pub(super) struct Between<'a> {
    /// The space lies behind this surface,
    pub outer: &'a PreparedMesh,
    /// and in front of this one.
    pub inner: &'a PreparedMesh,
}

enum Place {
    /// The closest points of the outer and of the inner surface.
    Within([Nearest; 2]),
    Outside,
    /// The outer surface ends here, so the space may go on.
    Unbounded,
    /// The inner surface ends here, so nothing tells where it would lie.
    Unscanned,
}

/// Whether the segment between two points passes through a surface.
pub(super) fn crosses(surface: &PreparedMesh, from: Vec3, to: Vec3) -> bool {
    surface.bvh.first_hit(from, to - from, 1.0).is_some()
}

impl Between<'_> {
    fn place(&self, point: Vec3) -> Place {
        let Some(inner) = self.inner.bvh.nearest(point, f64::INFINITY) else { return Place::Outside };
        let is_unscanned = self.inner.has_rim_within(inner.point, 0.0);
        if !is_unscanned && self.inner.is_behind(point, &inner) {
            return Place::Outside;
        }
        let Some(outer) = self.outer.bvh.nearest(point, f64::INFINITY) else { return Place::Outside };
        if self.outer.has_rim_within(outer.point, 0.0) {
            Place::Unbounded
        } else if !self.outer.is_behind(point, &outer) {
            Place::Outside
        } else if is_unscanned {
            Place::Unscanned
        } else if self.outer.bvh.bounds().union(self.inner.bvh.bounds()).contains(point) {
            Place::Within([outer, inner])
        } else {
            Place::Unbounded
        }
    }

    /// The closest points of the outer and of the inner surface, if `point` lies between them.
    pub fn feet(&self, point: Vec3) -> Option<[Vec3; 2]> {
        if let Place::Within(feet) = self.place(point) { Some(feet.map(|foot| foot.point)) } else { None }
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        !crosses(self.outer, from, to) && !crosses(self.inner, from, to)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Outside,
    /// Between the surfaces and this far from the nearer, but not yet reached.
    Waiting(f64),
    Filled,
}

pub(super) struct Flood<'a> {
    space: Between<'a>,
    /// It stops where the surfaces are this close together.
    thinnest: f64,
    origin: Vec3,
    /// The side of a cube.
    side: f64,
    cells: HashMap<u64, State, BuildHasherDefault<CellHasher>>,
    pub count: usize,
    /// The cubes beside it that lie beyond the end of the inner surface.
    pub unscanned: usize,
    /// Of the filled points.
    bounds: Aabb,
    /// Whether it has not come to the end of the outer surface.
    pub is_enclosed: bool,
}

impl<'a> Flood<'a> {
    pub fn new(space: Between<'a>, thinnest: f64, origin: Vec3, side: f64) -> Self {
        Self {
            space,
            thinnest,
            origin,
            side,
            cells: HashMap::default(),
            count: 0,
            unscanned: 0,
            bounds: Aabb::EMPTY,
            is_enclosed: true,
        }
    }

    pub fn volume(&self) -> f64 {
        self.count as f64 * self.side.powi(3)
    }

    /// The cube of a point, and those that touch it.
    fn around(&self, point: Vec3) -> impl Iterator<Item = Cell> + use<> {
        let [x, y, z] =
            ((point - self.origin) / self.side).to_array().map(|along| along.floor().clamp(-1e9, 1e9) as i32);
        (0..27).map(move |nth| [x + nth % 3 - 1, y + nth / 3 % 3 - 1, z + nth / 9 - 1])
    }

    fn point_of(&self, cell: Cell) -> Vec3 {
        self.origin + (Vec3::from(cell.map(f64::from)) + Random::new(key_of(cell)).point(0.0, 1.0)) * self.side
    }

    fn state_of(&mut self, cell: Cell) -> State {
        if let Some(&state) = self.cells.get(&key_of(cell)) {
            return state;
        }
        let place = self.space.place(self.point_of(cell));
        self.is_enclosed &= !matches!(place, Place::Unbounded);
        self.unscanned += usize::from(matches!(place, Place::Unscanned));
        let state = match place {
            Place::Within([outer, inner]) if outer.distance + inner.distance > self.thinnest => {
                State::Waiting(outer.distance.min(inner.distance))
            }
            _ => State::Outside,
        };
        self.cells.insert(key_of(cell), state);
        state
    }

    /// Fills all that hangs together with `seed`, unless `goes_on` ends it early. Returns whether it got through.
    pub fn fill(&mut self, seed: Vec3, goes_on: impl Fn(&Self) -> bool) -> bool {
        let mut front = vec![(seed, 0.0)];
        while let Some((from, room)) = front.pop() {
            for cell in self.around(from) {
                let State::Waiting(clearance) = self.state_of(cell) else { continue };
                let point = self.point_of(cell);
                if room + clearance > from.distance(point) || self.space.is_clear(from, point) {
                    self.cells.insert(key_of(cell), State::Filled);
                    self.count += 1;
                    self.bounds = self.bounds.including(point);
                    front.push((point, clearance));
                }
            }
            if !goes_on(self) {
                return false;
            }
        }
        true
    }

    /// Around all that it [`reaches`](Self::reaches).
    pub fn bounds(&self) -> Aabb {
        self.bounds.grown(2.0 * self.side)
    }

    /// Whether a point between the surfaces is in what has been filled.
    pub fn reaches(&self, point: Vec3) -> bool {
        let is_filled = |cell: &Cell| self.cells.get(&key_of(*cell)) == Some(&State::Filled);
        self.around(point).filter(is_filled).any(|cell| self.space.is_clear(point, self.point_of(cell)))
    }
}
