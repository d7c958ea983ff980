//! How far each vertex may go from its place at rest before a wall gets too thin: a lower envelope, which is a
//! morphological erosion by a rounded cone.
//!
//! Thickness follows the normals, so it is known only of a surface that has been tried.
//!
//! 1. Each ray of a trial that is too short tells how deep its ends may go, and caps the corners of their faces.
//! 2. Around a capped vertex the cap rises with a bounded slope. So what is held back is a low mound and no spike.

use rayon::prelude::*;

use super::surface::Surface;
use crate::geom::Vec3;
use crate::query::thickness::{Rays, Thickness, thickness};

/// How steeply the cap rises. More leaves creases at a mound's foot; less holds back more than the wall needs.
const SLOPE: f64 = 0.5;
/// The share of the blend over which a mound's top is rounded.
const ROUNDING: f64 = 0.2;
/// A move thins a wall by at least this share of its length, for the wall may be nearer on another side.
const LEAST_THINNING: f64 = 0.5;
/// The most of its travel that a place gives back at its first trial, and the factor by which that grows with each
/// further one. A ray may be short only because its face is tilted, and then much less will do than it lacks.
const FIRST_RETREAT: f64 = 0.03;
const GROWTH: f64 = 1.5;
/// A wall within this factor of the least thickness is at its limit.
const TIGHT: f64 = 1.02;

pub(super) struct TravelCaps {
    /// What the walls of each vertex allow. Empty until one is found too thin.
    own: Vec<f64>,
    envelope: Vec<f64>,
    /// In how many trials each vertex was on too thin a wall.
    failures: Vec<i32>,
    rounding: f64,
    /// No vertex is expected to go this far, so a higher cap is none.
    horizon: f64,
}

impl TravelCaps {
    /// No caps, for a cut of this depth.
    pub fn new(blend: f64, depth: f64) -> Self {
        Self {
            own: Vec::new(),
            envelope: Vec::new(),
            failures: Vec::new(),
            rounding: ROUNDING * blend,
            horizon: blend + 2.0 * depth,
        }
    }

    /// Infinite far from any thin wall.
    pub fn at(&self, vertex: usize) -> f64 {
        self.envelope.get(vertex).copied().unwrap_or(f64::INFINITY)
    }

    /// Whether there are caps, but none of their walls is now as thin as `least` allows.
    pub fn are_slack(&self, surface: &Surface, least: f64) -> bool {
        let faces = surface.faces_around_any((0..self.own.len()).filter(|&vertex| self.own[vertex].is_finite()));
        let bvh = surface.bvh();
        let is_tight = |&face: &usize| thickness(bvh, face, Rays::StartingOrEnding, TIGHT * least).is_some();
        !faces.is_empty() && !faces.par_iter().any(is_tight)
    }

    pub fn clear(&mut self) {
        self.own.clear();
        self.envelope.clear();
        self.failures.clear();
    }

    /// Lowers the caps for the faces that were thinner than `least` with the vertices at `targets`, aiming at `margin`
    /// more. A face that fails again and again gives back ever more, and at last all.
    pub fn tighten(
        &mut self,
        surface: &Surface,
        targets: &[Vec3],
        walls: &[(usize, Thickness)],
        least: f64,
        margin: f64,
    ) {
        self.own.resize(targets.len(), f64::INFINITY);
        self.failures.resize(targets.len(), 0);
        let bvh = surface.bvh();
        let was_thin = |&(face, _): &(usize, Thickness)| thickness(bvh, face, Rays::StartingOrEnding, least).is_some();
        let were_thin: Vec<bool> = walls.par_iter().map(was_thin).collect();
        for (&(face, wall), was_thin) in walls.iter().zip(were_thin) {
            let corners = surface.corners(face);
            if was_thin {
                corners.into_iter().for_each(|vertex| self.lower(surface, vertex, 0.0));
                continue;
            }
            let failures = corners.into_iter().map(|vertex| self.failures[vertex]).fold(0, i32::max);
            let most = FIRST_RETREAT * GROWTH.powi(failures);
            let lack = least + margin * most.max(1.0) - wall.distance;
            self.thicken(surface, targets, face, &wall, lack, most.min(1.0));
        }
        let mut failed: Vec<usize> = walls.iter().flat_map(|&(face, _)| surface.corners(face)).collect();
        failed.sort_unstable();
        failed.dedup();
        failed.into_iter().for_each(|vertex| self.failures[vertex] += 1);
        self.spread(surface);
    }

    /// Caps the ends of a face's ray so that it gains `lack`, but takes at `most` that share of their travel.
    fn thicken(&mut self, surface: &Surface, targets: &[Vec3], face: usize, wall: &Thickness, lack: f64, most: f64) {
        let rest = surface.rest.mesh.vertices();
        let moves = |&vertex: &usize| targets[vertex] != surface.positions[vertex];
        let end = |face: usize, point: Vec3, inward: Vec3| {
            let corners = surface.corners(face);
            let weights = weights(corners.map(|vertex| targets[vertex]), point);
            let travel: Vec3 = (0..3).map(|k| (targets[corners[k]] - rest[corners[k]]) * weights[k]).sum();
            let thinning = travel.dot(inward).max(LEAST_THINNING * travel.length());
            corners.iter().any(moves).then_some(End { corners, travel: travel.length(), thinning })
        };
        let ends = [
            end(face, wall.from, wall.through),
            end(wall.behind as usize, wall.from + wall.through * wall.distance, -wall.through),
        ];
        let thinning: f64 = ends.iter().flatten().map(|end| end.thinning).sum();
        let retreat = (lack / thinning).min(most);
        for end in ends.iter().flatten() {
            // All corners get one level. Were each to give back its share, a shallow one would hold up the floor.
            let level = end.travel * (1.0 - retreat);
            let is_deeper = |&vertex: &usize| moves(&vertex) && targets[vertex].distance(rest[vertex]) > level;
            // If only corners that have stopped are deeper, the others stop too.
            let binds = end.corners.iter().any(is_deeper);
            for vertex in end.corners {
                self.lower(surface, vertex, if binds { level } else { 0.0 });
            }
        }
    }

    /// Caps a vertex, but not short of where it is.
    fn lower(&mut self, surface: &Surface, vertex: usize, cap: f64) {
        self.own[vertex] = self.own[vertex].min(cap.max(surface.displacement(vertex).length()));
    }

    /// Brings the envelope up to date with the caps and with the surface's vertices.
    pub fn spread(&mut self, surface: &Surface) {
        if self.own.is_empty() {
            return;
        }
        self.own.resize(surface.positions.len(), f64::INFINITY);
        self.envelope.resize(self.own.len(), f64::INFINITY);
        let heights: Vec<f64> = self.own.iter().map(|cap| (self.horizon - cap).max(0.0)).collect();
        let rise = |offset: Vec3| SLOPE * ((offset.length_squared() + self.rounding.powi(2)).sqrt() - self.rounding);
        let (mounds, _) = surface.spread(&heights, |source, offset| 1.0 - rise(offset) / heights[source]);
        for ((cap, &own), mound) in self.envelope.iter_mut().zip(&self.own).zip(mounds) {
            *cap = cap.min(own).min(if mound > 0.0 { self.horizon - mound } else { f64::INFINITY });
        }
    }
}

/// The end of a ray on a face that moves.
struct End {
    corners: [usize; 3],
    /// How far it is from its place at rest.
    travel: f64,
    /// How much shorter that has made the ray.
    thinning: f64,
}

/// The barycentric coordinates of a point of a triangle.
fn weights(corners: [Vec3; 3], point: Vec3) -> [f64; 3] {
    let areas = [0, 1, 2].map(|k| (corners[(k + 1) % 3] - point).cross(corners[(k + 2) % 3] - point).length());
    let sum = areas.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    areas.map(|area| area / sum)
}
