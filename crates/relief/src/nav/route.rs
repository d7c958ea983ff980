//! Following a path while being jostled.
//!
//! A walker heads for its next corner. A few times a second, and at each corner, it looks around: it drops a corner if
//! it can see the one after, and finds a new way to that one if it can see neither.

use std::sync::Arc;

use super::mesh::{NavMesh, Spot};
use crate::geom::{Vec3, closest_on_segment};

/// The seconds between two looks around.
const LOOK_EVERY: f64 = 0.2;
/// A corner within this many cells has been reached, and one within that many makes it look around at every step.
const AT_CORNER: f64 = 0.5;
const NEAR_CORNER: f64 = 3.0;
/// Within this many cells of its leg a walker is on course, though a wall's jagged edge on the grid may hide its corner.
const ON_COURSE: f64 = 1.0;
/// The goal may lie this many cells nearer to a wall than the body can.
const AT_GOAL: f64 = 0.75;

/// How far an [`Agent`](super::Agent) has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RouteState {
    /// It has no goal.
    #[default]
    Idle,
    /// It waits for its turn to find a path. Meanwhile it follows the one that it had.
    Planning,
    /// It is on its way.
    Walking,
    /// It has reached the mesh's nearest point to its goal, and stays about there.
    Arrived,
    /// It or its goal is off the mesh, or nothing leads from one to the other. It tries again every second.
    NoWay,
}

/// A way to a goal. Lengths are in cells.
#[derive(Clone, Debug)]
pub(super) struct Route {
    pub mesh: Arc<NavMesh>,
    pub goal: Vec3,
    pub state: RouteState,
    /// The corners to come, the next last, each with the length of the way after it.
    corners: Vec<(Spot, f64)>,
    /// Where the present leg began.
    start: Vec3,
    until_look: f64,
}

impl Route {
    pub fn new(mesh: Arc<NavMesh>, goal: Vec3) -> Self {
        Self { mesh, goal, state: RouteState::Planning, corners: Vec::new(), start: Vec3::ZERO, until_look: 0.0 }
    }

    pub fn corners(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.corners.iter().rev().map(|&(spot, _)| self.mesh.position(spot))
    }

    /// Finds the whole way anew. `phase`, from 0 to 1, spreads the looks of a crowd over time.
    pub fn plan(&mut self, feet: Vec3, phase: f64) {
        self.corners.clear();
        self.until_look = phase * LOOK_EVERY;
        let ends = self.mesh.locate(feet).zip(self.mesh.locate(self.goal));
        let is_found = ends.is_some_and(|(from, to)| self.extend(from, to));
        self.state = if is_found { RouteState::Walking } else { RouteState::NoWay };
    }

    /// Puts the way from `from` to `to` before the corners, and says whether there is one.
    fn extend(&mut self, from: Spot, to: Spot) -> bool {
        let Some(way) = self.mesh.corners(from, to) else { return false };
        for spot in way.into_iter().rev() {
            let after = self.corners.last().map_or(0.0, |&(next, after)| after + spot.at.distance(next.at));
            self.corners.push((spot, after));
        }
        self.start = from.at;
        true
    }

    /// The level way to its next corner, with z up, and the length of the whole way; both in the world's unit.
    pub fn follow(&mut self, feet: Vec3, seconds: f64) -> Option<(Vec3, f64)> {
        let at = self.mesh.in_cells(feet);
        self.until_look -= seconds;
        if self.until_look <= 0.0 || at.distance(self.corners.last()?.0.at) < NEAR_CORNER {
            self.until_look = LOOK_EVERY;
            self.look_around(feet, at);
        }
        let &(corner, after) = self.corners.last()?;
        Some(((corner.at - at) * self.mesh.cell, (at.distance(corner.at) + after) * self.mesh.cell))
    }

    fn look_around(&mut self, feet: Vec3, at: Vec3) {
        let (Some(here), Some(&(corner, _))) = (self.mesh.locate(feet), self.corners.last()) else { return };
        let following = self.corners.len().checked_sub(2).map(|index| self.corners[index].0);
        let distance = at.distance(corner.at);
        let is_reached = |within: f64| distance < within && self.mesh.sees(here, corner);
        if following.map_or(is_reached(AT_GOAL), |next| is_reached(AT_CORNER) || self.mesh.sees(here, next)) {
            self.corners.pop();
            self.start = at;
            if self.corners.is_empty() && self.state == RouteState::Walking {
                self.state = RouteState::Arrived;
            }
        } else if closest_on_segment([self.start, corner.at], at).distance(at) > ON_COURSE
            && !self.mesh.sees(here, corner)
        {
            self.corners.truncate(self.corners.len().saturating_sub(2));
            if !self.extend(here, following.unwrap_or(corner)) {
                self.corners.clear();
                self.state = RouteState::NoWay;
            }
        }
    }
}
