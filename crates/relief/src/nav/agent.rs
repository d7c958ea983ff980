//! One member of a crowd that finds its way: where it wants to go, and how it gets unstuck.

use std::sync::Arc;

use super::mesh::NavMesh;
use super::route::{Route, RouteState};
use crate::collide::Character;
use crate::geom::Vec3;

/// One that makes less than this share of its way in that many seconds, with nobody to wait for, is stuck.
const STUCK_PROGRESS: f64 = 0.1;
const PATIENCE: f64 = 1.0;
/// It then finds a new path, and first sidesteps for this many seconds, to the left and the right in turn.
const SIDESTEP: f64 = 0.3;

/// The mind of one [`Character`] in a [`Navigator`](super::Navigator)'s crowd.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    /// How fast it walks, and at most gives way.
    pub speed: f64,
    pub(super) route: Option<Route>,
    pub(super) has_right_of_way: bool,
    driven: Option<[f64; 2]>,
    pub(super) was_driven: bool,
    /// With z up: the unit vector along its path, the velocity that it would like, and the one that it last took.
    heading: Vec3,
    pub(super) wanted: Vec3,
    pub(super) velocity: Vec3,
    pub(super) remaining: Option<f64>,
    /// The rank of whoever pushed it last, if anyone did.
    pub(super) lent_rank: Option<f64>,
    /// Where it was when the time began that it has been watched for.
    watched_from: Vec3,
    watched_for: f64,
    /// The seconds of sidestep that are left, and how many it has made.
    sidestep: f64,
    sidesteps: u32,
}

impl Agent {
    /// One that walks at `speed`, and has no goal yet. It steps aside for those who have one.
    pub fn new(speed: f64) -> Self {
        Self { speed, ..Self::default() }
    }

    /// One that gives way to nobody, and that all others give way to. [`drive`](Self::drive) tells them where it is going.
    pub fn player() -> Self {
        Self { has_right_of_way: true, ..Self::default() }
    }

    /// Sets out for `goal`, on a mesh that was made for its character's body or a larger one.
    pub fn go_to(&mut self, mesh: &Arc<NavMesh>, goal: Vec3) {
        match &mut self.route {
            Some(route) if Arc::ptr_eq(&route.mesh, mesh) => {
                route.goal = goal;
                route.state = RouteState::Planning;
            }
            _ => self.route = Some(Route::new(mesh.clone(), goal)),
        }
    }

    /// Gives up its goal.
    pub fn stop(&mut self) {
        self.route = None;
    }

    /// For the next step, wants this [level velocity](crate::collide::Intent::velocity) instead of that along its path.
    /// It still gives way, but no longer keeps from drops.
    pub fn drive(&mut self, velocity: [f64; 2]) {
        self.driven = Some(velocity).filter(|[x, y]| (x * x + y * y).is_finite());
    }

    /// How far it has got.
    pub fn state(&self) -> RouteState {
        self.route.as_ref().map_or(RouteState::Idle, |route| route.state)
    }

    /// Where it was last told to go.
    pub fn goal(&self) -> Option<Vec3> {
        self.route.as_ref().map(|route| route.goal)
    }

    /// The length in plan of the rest of its path before the last step, if it had one.
    pub fn remaining(&self) -> Option<f64> {
        self.remaining
    }

    /// The level unit vector along its path before the last step, if it had one.
    pub fn heading(&self) -> Option<Vec3> {
        self.remaining.and(self.route.as_ref()).map(|route| route.mesh.body().up.native(self.heading))
    }

    /// The corners that are left of its path.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.route.iter().flat_map(Route::corners)
    }

    /// Works out the velocity that it would like. With `plan`, a phase from 0 to 1, it first finds its path.
    pub(super) fn choose(&mut self, character: &Character, plan: Option<f64>, seconds: f64) {
        let feet = character.feet();
        let up = character.body().up;
        self.speed = if self.speed.is_finite() { self.speed.max(0.0) } else { 0.0 };
        if let (Some(route), Some(phase)) = (&mut self.route, plan) {
            route.plan(feet, phase);
        }
        let course = self.route.as_mut().and_then(|route| route.follow(feet, seconds));
        let was_free = self.velocity == self.wanted && self.driven.is_none();
        let way = course.map_or(Vec3::ZERO, |(way, _)| way);
        self.remaining = course.map(|(_, remaining)| remaining);
        self.heading = way.normalized().unwrap_or_default();
        self.wanted = self.heading * self.speed.min(way.length() / seconds);
        self.watch(feet, was_free, seconds);
        if self.sidestep > 0.0 {
            self.sidestep -= seconds;
            self.wanted = self.wanted.cross(if self.sidesteps.is_multiple_of(2) { Vec3::Z } else { -Vec3::Z });
        }
        self.was_driven = self.driven.is_some();
        if let Some(velocity) = self.driven.take() {
            self.wanted = up.upright(up.flat(velocity));
        }
    }

    /// Asks for a new path if it has got nowhere for a while.
    fn watch(&mut self, feet: Vec3, was_free: bool, seconds: f64) {
        self.watched_for += seconds;
        if self.watched_for < PATIENCE {
            return;
        }
        let is_slow = feet.distance(self.watched_from) < STUCK_PROGRESS * self.speed * self.watched_for;
        self.watched_from = feet;
        self.watched_for = 0.0;
        let Some(route) = &mut self.route else { return };
        if route.state == RouteState::Walking && is_slow && was_free {
            self.sidestep = SIDESTEP;
            self.sidesteps = self.sidesteps.wrapping_add(1);
            route.state = RouteState::Planning;
        } else if route.state == RouteState::NoWay {
            route.state = RouteState::Planning;
        }
    }
}
