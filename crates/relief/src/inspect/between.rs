//! The space that is inside one surface and outside another, and the volume of a connected piece of it.
//!
//! A flood fill passes from point to point of [`Cubes`] without crossing either surface.

use rustc_hash::FxHashMap;

use super::cubes::{Cell, Cubes, key_of};
use crate::geom::{Aabb, Vec3};
use crate::index::Nearest;
use crate::query::PreparedMesh;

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
    cubes: Cubes,
    cells: FxHashMap<u64, State>,
    pub count: usize,
    /// The cubes beside it that lie beyond the end of the inner surface.
    pub unscanned: usize,
    /// Of the filled points.
    bounds: Aabb,
    /// Whether it has not come to the end of the outer surface.
    pub is_enclosed: bool,
}

impl<'a> Flood<'a> {
    pub fn new(space: Between<'a>, thinnest: f64, cubes: Cubes) -> Self {
        Self {
            space,
            thinnest,
            cubes,
            cells: FxHashMap::default(),
            count: 0,
            unscanned: 0,
            bounds: Aabb::EMPTY,
            is_enclosed: true,
        }
    }

    pub fn volume(&self) -> f64 {
        self.cubes.volume(self.count)
    }

    fn state_of(&mut self, cell: Cell) -> State {
        if let Some(&state) = self.cells.get(&key_of(cell)) {
            return state;
        }
        let place = self.space.place(self.cubes.point_of(cell));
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
            for cell in self.cubes.around(from) {
                let State::Waiting(clearance) = self.state_of(cell) else { continue };
                let point = self.cubes.point_of(cell);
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
        self.bounds.grown(2.0 * self.cubes.side)
    }

    /// Whether a point between the surfaces is in what has been filled.
    pub fn reaches(&self, point: Vec3) -> bool {
        let is_filled = |cell: &Cell| self.cells.get(&key_of(*cell)) == Some(&State::Filled);
        self.cubes.around(point).filter(is_filled).any(|cell| self.space.is_clear(point, self.cubes.point_of(cell)))
    }
}
