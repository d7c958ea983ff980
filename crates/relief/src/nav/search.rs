//! The corridor of polygons between two spots, by A*.
//!
//! A polygon is reached as in Polyanya (Cui, Harabor and Grastien, 2017): by the interval of a portal that can be seen
//! from the path's last corner, its root. So costs are lengths of taut paths, however the polygons are cut. Unlike
//! there, each polygon keeps only its most promising interval, and the path is nearly but not always the shortest.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::funnel::{Gate, cross, pull_taut};
use super::mesh::{NavMesh, Spot};
use crate::geom::Vec3;

/// The weight of the distance that is left. Above 1 the search heads for the goal and ends much sooner, and a path may
/// be longer by as much.
const GREED: f64 = 1.08;
const NONE: u32 = u32::MAX;

/// How a polygon is reached.
#[derive(Clone, Copy)]
struct Visit {
    polygon: u32,
    /// The index of the visit before, and that of the portal among its polygon's.
    parent: u32,
    portal: u32,
    is_closed: bool,
    view: View,
}

/// The left and right ends of an interval, and the root from which it is seen.
#[derive(Clone, Copy)]
struct View {
    ends: [Vec3; 2],
    root: Vec3,
    /// The length of the path to the root, and an estimate of the whole.
    length: f64,
    estimate: f64,
}

#[derive(Default)]
struct Search {
    /// For each polygon, its index in `visits`. All are `NONE` between searches.
    indices: Vec<u32>,
    visits: Vec<Visit>,
    /// The bits of estimates, which order as they do, with visits.
    open: BinaryHeap<Reverse<(u64, u32)>>,
}

thread_local! {
    static SEARCH: RefCell<Search> = RefCell::default();
}

impl View {
    /// `axis` is square to the interval.
    #[inline]
    fn new(ends: [Vec3; 2], axis: usize, root: Vec3, length: f64, goal: Vec3) -> Self {
        let along = 1 - axis;
        let [before, after] = [root, goal].map(|point| (point[axis] - ends[0][axis]).abs());
        let share = if before > 0.0 { before / (before + after) } else { 0.0 };
        let [low, high] = [ends[0][along].min(ends[1][along]), ends[0][along].max(ends[1][along])];
        let mut through = ends[0];
        through[along] = (root[along] + (goal[along] - root[along]) * share).clamp(low, high);
        Self { ends, root, length, estimate: length + root.distance(through) + GREED * through.distance(goal) }
    }

    /// The best way on to a portal with these ends: straight from the root, or round an end of the interval.
    #[inline]
    fn onward(&self, portal: [Vec3; 2], axis: usize, goal: Vec3) -> Self {
        let mut shares = [0.0f64, 1.0];
        let mut best = Self { estimate: f64::INFINITY, ..*self };
        for (end, inward) in self.ends.into_iter().zip([-1.0, 1.0]) {
            let [left, right] = portal.map(|point| inward * cross(end - self.root, point - self.root));
            if left < 0.0 {
                shares[0] = shares[0].max(if right < 0.0 { f64::INFINITY } else { left / (left - right) });
            } else if right < 0.0 {
                shares[1] = shares[1].min(left / (left - right));
            }
            if left < 0.0 || right < 0.0 {
                best = best.or_better(Self::new(portal, axis, end, self.length + self.root.distance(end), goal));
            }
        }
        if shares[0] > shares[1] {
            return best;
        }
        let seen = shares.map(|share| portal[0].lerp(portal[1], share));
        Self::new(seen, axis, self.root, self.length, goal).or_better(best)
    }

    #[inline]
    fn or_better(self, other: Self) -> Self {
        if other.estimate < self.estimate { other } else { self }
    }
}

impl Search {
    fn offer(&mut self, visit: Visit) {
        let index = &mut self.indices[visit.polygon as usize];
        match self.visits.get_mut(*index as usize) {
            Some(known) if known.view.estimate <= visit.view.estimate => return,
            Some(known) => *known = visit,
            None => {
                *index = self.visits.len() as u32;
                self.visits.push(visit);
            }
        }
        self.open.push(Reverse((visit.view.estimate.to_bits(), *index)));
    }

    /// The index of the goal's visit.
    fn run(&mut self, mesh: &NavMesh, from: Spot, to: Spot) -> Option<u32> {
        self.visits.drain(..).for_each(|visit| self.indices[visit.polygon as usize] = NONE);
        self.indices.resize(self.indices.len().max(mesh.polygons.len()), NONE);
        self.open.clear();
        let view = View { ends: [from.at; 2], root: from.at, length: 0.0, estimate: 0.0 };
        self.offer(Visit { polygon: from.polygon, parent: NONE, portal: NONE, is_closed: false, view });
        while let Some(Reverse((_, parent))) = self.open.pop() {
            let visit = self.visits[parent as usize];
            if visit.polygon == to.polygon {
                return Some(parent);
            } else if visit.is_closed {
                continue;
            }
            self.visits[parent as usize].is_closed = true;
            let polygon = &mesh.polygons[visit.polygon as usize];
            for (nth, portal) in (0..).zip(mesh.portals_of(visit.polygon)) {
                if self.visits.get(self.indices[portal.to as usize] as usize).is_none_or(|known| !known.is_closed) {
                    let view = visit.view.onward(polygon.ends_of(portal), portal.side.axis(), to.at);
                    self.offer(Visit { polygon: portal.to, parent, portal: nth, is_closed: false, view });
                }
            }
        }
        None
    }

    /// The portals that lead to a visit, in order.
    fn gates(&self, mesh: &NavMesh, last: u32) -> Vec<Gate> {
        let mut gates = Vec::new();
        let mut visit = &self.visits[last as usize];
        while let Some(parent) = self.visits.get(visit.parent as usize) {
            let portal = &mesh.portals_of(parent.polygon)[visit.portal as usize];
            gates.push(Gate { ends: mesh.polygons[parent.polygon as usize].ends_of(portal), polygon: visit.polygon });
            visit = parent;
        }
        gates.reverse();
        gates
    }
}

impl NavMesh {
    /// The corners of a nearly shortest way between the mesh's [nearest](Self::nearest) points to two places, those
    /// included. `None` if either has no such point, or there is no way.
    pub fn path(&self, from: Vec3, to: Vec3) -> Option<Vec<Vec3>> {
        let start = self.locate(from)?;
        let corners = self.corners(start, self.locate(to)?)?;
        Some([start].into_iter().chain(corners).map(|spot| self.position(spot)).collect())
    }

    /// The corners after `from`, up to and including `to`.
    pub(super) fn corners(&self, from: Spot, to: Spot) -> Option<Vec<Spot>> {
        if self.polygons[from.polygon as usize].island != self.polygons[to.polygon as usize].island {
            return None;
        } else if self.sees(from, to) {
            return Some(vec![to]);
        }
        let gates = SEARCH.with_borrow_mut(|search| search.run(self, from, to).map(|last| search.gates(self, last)))?;
        let taut = pull_taut(from, gates, to);
        // The corridor's own walls make corners where the mesh has none.
        let mut corners = Vec::new();
        for pair in taut.windows(2) {
            if !self.sees(corners.last().copied().unwrap_or(from), pair[1]) {
                corners.push(pair[0]);
            }
        }
        corners.push(to);
        Some(corners)
    }
}
