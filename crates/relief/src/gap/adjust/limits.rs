//! How far each vertex may go: the user's limits, and the other side of the wall.

use rayon::prelude::*;

use super::caps::TravelCaps;
use super::options::{AdjustOptions, Limit, Tolerances};
use super::surface::Surface;
use crate::geom::Vec3;

/// A path leaves the part through a face if their cosine is above this. Below it, the path slides along the face.
const LEAVING: f64 = 0.3;

pub(super) struct Limits<'a> {
    pub options: &'a AdjustOptions,
    pub tolerances: Tolerances,
    /// What the steps so far have shown the thickness to allow.
    pub caps: TravelCaps,
}

impl Limits<'_> {
    /// The thickness that changed faces must keep, if there is one.
    pub fn min_thickness(&self) -> Option<f64> {
        (self.options.min_thickness > 0.0).then_some(self.options.min_thickness + 2.0 * self.tolerances.rounding)
    }

    /// How far a vertex may be from its place at rest, and which limit says so.
    pub fn radius(&self, surface: &Surface, vertex: usize) -> (f64, Limit) {
        // Toward the sphere's rim the change runs out at 45°, and leaves no step there.
        let rest = surface.rest.mesh.vertices()[vertex];
        let from_rim = self.options.within.map_or(f64::INFINITY, |sphere| sphere.radius - sphere.center.distance(rest));
        let max_move = self.options.max_move.unwrap_or(f64::INFINITY);
        let (radius, limit) = if from_rim < max_move { (from_rim, Limit::Within) } else { (max_move, Limit::MaxMove) };
        let radius = (radius - self.tolerances.rounding).max(0.0);
        let cap = self.caps.at(vertex);
        if cap < radius { (cap, Limit::MinThickness) } else { (radius, limit) }
    }

    /// Whether a vertex has gone as far as its cap allows.
    pub fn is_spent(&self, surface: &Surface, vertex: usize) -> bool {
        self.caps.at(vertex) <= surface.displacement(vertex).length() + self.tolerances.touching
    }

    /// Drops the caps if no wall needs them any more, as when one was thin only on the way. Says whether it did.
    pub fn drop_slack_caps(&mut self, surface: &Surface) -> bool {
        let are_slack = self.min_thickness().is_some_and(|least| self.caps.are_slack(surface, least));
        if are_slack {
            self.caps.clear();
        }
        are_slack
    }

    /// Shortens moves along `directions` to what is allowed. Returns the vertices that were held back.
    pub fn shorten(&self, surface: &Surface, directions: &[Vec3], lengths: &mut [f64]) -> Vec<(usize, Limit)> {
        let moving: Vec<usize> = (0..lengths.len()).filter(|&vertex| lengths[vertex] > 0.0).collect();
        let room = |&vertex: &usize| {
            if self.is_spent(surface, vertex) {
                return (0.0, Limit::MinThickness);
            }
            let direction = directions[vertex];
            let in_wall = self.to_far_side(surface, vertex, direction, lengths[vertex]);
            let (radius, limit) = self.radius(surface, vertex);
            let gone = surface.displacement(vertex);
            let ahead = gone.dot(direction);
            let in_radius = (ahead * ahead + radius * radius - gone.length_squared()).max(0.0).sqrt() - ahead;
            if in_radius < in_wall { (in_radius.max(0.0), limit) } else { (in_wall, Limit::MinThickness) }
        };
        let rooms: Vec<(f64, Limit)> = moving.par_iter().map(room).collect();
        let mut held = Vec::new();
        for (vertex, (room, limit)) in moving.into_iter().zip(rooms) {
            if room < lengths[vertex] {
                lengths[vertex] = room;
                held.push((vertex, limit));
            }
        }
        held
    }

    /// How far a vertex can go and leave a skin of material before it; infinite if it can go all of `length`.
    fn to_far_side(&self, surface: &Surface, vertex: usize, direction: Vec3, length: f64) -> f64 {
        let skin = self.tolerances.skin;
        let own = surface.faces_around(vertex).next().map(|face| surface.shell(face));
        let mut room = f64::INFINITY;
        surface.bvh().crossings(surface.positions[vertex], direction, 0.0..=length + skin, |face, far| {
            let face = face as usize;
            let normal = surface.triangle(face, &surface.positions).area_normal();
            let leaves = normal.dot(direction) > LEAVING * normal.length() && !surface.corners(face).contains(&vertex);
            if leaves && own.is_some_and(|own| !surface.shells_overlap(own, surface.shell(face))) {
                room = room.min((far - skin).max(0.0));
            }
        });
        room
    }
}
