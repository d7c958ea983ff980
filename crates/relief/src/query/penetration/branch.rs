//! Splitting the candidates of the search for the deepest point.

use std::cmp::Ordering;

use super::bounds::{Prover, Reading};
use crate::geom::{ConvexPolygon, Pose, Sphere, Vec3};
use crate::index::bvh::Node;
use crate::motion::{Interval, Sweep};
use crate::query::pair::MeshPair;

/// Nodes above this level bend too much to be proved shallow by one shift.
const PROVED_LEVEL: u32 = 1;
/// Nor is a node tried that moves more than so many radii, since the boxes around its way would prune nothing.
const PROVED_RADII: f64 = 4.0;
/// A candidate that has this share of its reach to spare is dropped sooner by a few splits than by a proof.
const CHEAPLY_SPLIT: f64 = 0.25;
/// After so many cuts along ridges a polygon is halved, so that it surely shrinks.
const RIDGE_CUTS: u8 = 3;
/// Beside the rim of an open surface, a patch is outside once its reach is this share of its distance.
const BESIDE: f64 = 0.125;

/// A point of one surface inside the other solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deepest {
    pub depth: f64,
    pub parameter: f64,
    /// In the fixed mesh's coordinates.
    pub at: Vec3,
}

#[derive(Clone, Copy)]
enum Patch {
    Node(Node),
    /// With the number of cuts along ridges since it was last halved.
    Polygon(ConvexPolygon, u8),
}

/// A patch of one surface during an interval.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// None of it is deeper.
    pub bound: f64,
    of_moving: bool,
    patch: Patch,
    sphere: Sphere,
    interval: Interval,
    /// Of the sphere's centre, in the middle of the interval.
    reading: Reading,
    /// The other surface is no farther than this from any of it.
    within: f64,
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound)
    }
}

/// The middle of an interval, the pose of a patch there, and how far its points can be from there within the interval.
type Middle = (f64, Pose, f64);

#[derive(Clone)]
pub(super) struct Branching<'a> {
    pub pair: MeshPair<'a>,
    pub best: Option<Deepest>,
    /// The error allowed is a hundredth of the depth, but between these.
    pub errors: [f64; 2],
    pub waiting: Vec<Candidate>,
}

impl<'a> Branching<'a> {
    pub fn new(pair: MeshPair<'a>, best: Option<Deepest>, errors: [f64; 2]) -> Self {
        Self { pair, best, errors, waiting: Vec::new() }
    }

    pub fn depth(&self) -> f64 {
        self.best.map_or(self.pair.tolerance, |best| best.depth)
    }

    /// What is no deeper than this cannot improve the answer by more than its error.
    pub fn enough(&self) -> f64 {
        self.depth() + (self.depth() / 100.0).clamp(self.errors[0], self.errors[1])
    }

    /// Offers all of both surfaces.
    pub fn start(&mut self, interval: Interval) {
        for of_moving in [false, true] {
            let bvh = &self.pair.meshes(of_moving)[0].bvh;
            let middle = self.middle(interval, of_moving, bvh.node_sphere(bvh.root()));
            self.offer(of_moving, Patch::Node(bvh.root()), interval, middle, f64::INFINITY);
        }
    }

    /// Goes depth first from a candidate for at most so many splits. What is still open then is left waiting.
    pub fn descend(&mut self, candidate: Candidate, mut splits: usize) {
        self.waiting.push(candidate);
        while splits > 0
            && let Some(candidate) = self.waiting.pop()
        {
            if candidate.bound > self.enough() {
                let siblings = self.waiting.len();
                self.split(&candidate);
                self.waiting[siblings..].sort();
                splits -= 1;
            }
        }
    }

    /// Keeps a point of one surface, as its own mesh and the other see it, if it is the deepest so far.
    fn keep(&mut self, of_moving: bool, [own, posed]: [Vec3; 2], parameter: f64, reading: &Reading) {
        if reading.depth > self.depth() {
            self.best = Some(Deepest { depth: reading.depth, parameter, at: if of_moving { posed } else { own } });
        }
    }

    fn middle(&self, interval: Interval, of_moving: bool, points: Sphere) -> Middle {
        let (middle, motion_bound) = self.pair.trajectory.middle_for(interval, of_moving, points);
        (middle, self.pair.trajectory.relative(middle, of_moving), motion_bound)
    }

    fn offer(&mut self, of_moving: bool, patch: Patch, interval: Interval, middle: Middle, within: f64) {
        let (middle, pose, motion_bound) = middle;
        let [surface, solid] = self.pair.meshes(of_moving);
        let sphere = match patch {
            Patch::Polygon(polygon, _) if polygon.corners().len() < 3 => return,
            Patch::Polygon(polygon, _) => polygon.sphere(),
            Patch::Node(node) => surface.bvh.node_sphere(node),
        };
        let reach = sphere.radius + motion_bound;
        let center = pose.apply(sphere.center);
        let outside = solid.bvh.bounds().distance_squared(center).sqrt();
        if solid.closed && outside > 0.0 && outside + self.enough() >= reach {
            return;
        }
        // So near the surface, it does not matter on which side.
        let spare = self.enough() - reach - 4.0 * solid.bvh.slack();
        if spare > 0.0 && solid.bvh.reaches(center, spare) {
            return;
        }
        let Some(reading) = Reading::new(solid, center, within, self.pair.tolerance) else { return };
        if matches!(patch, Patch::Polygon(..)) {
            self.keep(of_moving, [sphere.center, center], middle, &reading);
        }
        let within = reading.depth.abs() + reach;
        let may_slip_in = reading.is_beside && reach > (-reading.depth * BESIDE).max(self.pair.resolution);
        let bound = if may_slip_in { within } else { reading.depth + reach };
        if bound > self.enough() {
            self.waiting.push(Candidate { bound, of_moving, patch, sphere, interval, reading, within });
        }
    }

    fn split(&mut self, candidate: &Candidate) {
        let &Candidate { of_moving, patch, sphere, interval, reading, within, .. } = candidate;
        let trajectory = self.pair.trajectory;
        let [surface, solid] = self.pair.meshes(of_moving);
        let prover = Prover { surface, solid, tolerance: self.pair.tolerance };
        let (middle, pose, motion_bound) = self.middle(interval, of_moving, sphere);

        // What a patch has to spare as it plunges is gone at the end of its interval, however finely it is split.
        let at_ends =
            || interval.map(|end| reading.flat_depth(trajectory.relative(end, of_moving).apply(sphere.center)));
        let is_tight = |depth: f64| self.enough() - depth < CHEAPLY_SPLIT * (sphere.radius + motion_bound);
        let is_worth_a_proof = is_tight(reading.depth) || (motion_bound > 0.0 && at_ends().into_iter().any(is_tight));

        // The corner farthest from the nearest face is the likeliest to be deeper, or to have another wall.
        let mut other = reading;
        if let (Patch::Polygon(polygon, _), true) = (patch, is_worth_a_proof) {
            let face = solid.mesh().triangle(reading.face as usize);
            let far = |corner: Vec3| (face.closest_point(pose.apply(corner)).distance(pose.apply(corner)), corner);
            let corner = polygon.corners().iter().map(|&corner| far(corner)).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((far, corner)) = corner {
                other = Reading::new(solid, pose.apply(corner), far, self.pair.tolerance).unwrap_or(reading);
                self.keep(of_moving, [corner, pose.apply(corner)], middle, &other);
            }
        }
        let is_shallow = |sweep: &Sweep, depth: f64| match patch {
            _ if !is_worth_a_proof => false,
            Patch::Polygon(polygon, _) => prover.polygon(&polygon, sweep, [reading, other], depth),
            Patch::Node(node) => {
                let is_tried = node.level <= PROVED_LEVEL && motion_bound <= PROVED_RADII * sphere.radius;
                is_tried && reading.depth < depth && prover.node(node, sweep, reading, depth)
            }
        };
        let stays_shallow = || is_shallow(&trajectory.sweep(interval, of_moving, sphere), self.enough());
        if candidate.bound <= self.enough() || (is_worth_a_proof && stays_shallow()) {
            return;
        }
        // If it is well shallow where it stands, only its motion is left to look into.
        let is_still_shallow = || is_shallow(&Sweep::still(pose), self.depth().midpoint(self.enough()));
        if motion_bound > sphere.radius || (motion_bound > 0.0 && is_still_shallow()) {
            for half in trajectory.halves(interval) {
                self.offer(of_moving, patch, half, self.middle(half, of_moving, sphere), within);
            }
            return;
        }
        let mut offer = |patch| self.offer(of_moving, patch, interval, (middle, pose, motion_bound), within);
        match patch {
            Patch::Node(node) if node.level > 0 => {
                surface.bvh.children(node).for_each(|child| offer(Patch::Node(child)))
            }
            Patch::Node(node) => {
                for &face in surface.bvh.faces_of(node) {
                    offer(Patch::Polygon(ConvexPolygon::new(surface.mesh().triangle(face as usize)), 0));
                }
            }
            Patch::Polygon(polygon, cuts) => {
                let side = |point: Vec3| reading.flat_depth(pose.apply(point)) - other.flat_depth(pose.apply(point));
                let reaches =
                    |sign: f64| polygon.corners().iter().any(|&corner| sign * side(corner) > prover.tolerance);
                let (parts, cuts) = match cuts < RIDGE_CUTS && !polygon.is_full() && reaches(1.0) && reaches(-1.0) {
                    true => (polygon.split(side), cuts + 1),
                    false => (polygon.halves(), 0),
                };
                parts.into_iter().for_each(|part| offer(Patch::Polygon(part, cuts)));
            }
        }
    }
}
