//! How far each vertex may go: the user's limits, and the other side of the wall.

use rayon::prelude::*;

use super::options::{AdjustOptions, Limit, Tolerances};
use super::surface::Surface;
use crate::geom::Vec3;
use crate::query::thickness::{Rays, Thickness, thickness};

/// A path leaves the part through a face if their cosine is above this. Below it, the path slides along the face.
const LEAVING: f64 = 0.3;
/// A move thins a wall by at least this share of its length, for the wall may be nearer on another side.
const LEAST_THINNING: f64 = 0.5;

pub(super) struct Limits<'a> {
    pub options: &'a AdjustOptions,
    pub tolerances: Tolerances,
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
        ((radius - self.tolerances.rounding).max(0.0), limit)
    }

    /// Shortens moves along `directions` to what is allowed. Returns the vertices that were held back.
    pub fn shorten(&self, surface: &Surface, directions: &[Vec3], lengths: &mut [f64]) -> Vec<(usize, Limit)> {
        let moving: Vec<usize> = (0..lengths.len()).filter(|&vertex| lengths[vertex] > 0.0).collect();
        let bvh = surface.bvh();
        let least = self.min_thickness().map(|least| least + self.tolerances.overshoot);
        let faces = if least.is_some() { surface.faces_around_any(moving.iter().copied()) } else { Vec::new() };
        let wall = |&face: &usize| {
            let longest = surface.corners(face).map(|vertex| lengths[vertex]).into_iter().fold(0.0, f64::max);
            thickness(bvh, face, Rays::StartingOrEnding, least? + longest)
        };
        let walls: Vec<Option<Thickness>> = faces.par_iter().map(wall).collect();

        let room = |&vertex: &usize| {
            let direction = directions[vertex];
            let wall_room = |face: usize| {
                let wall = walls[faces.binary_search(&face).ok()?]?;
                Some((wall.distance - least?).max(0.0) / wall.through.dot(direction).max(LEAST_THINNING))
            };
            let to_far_side = self.to_far_side(surface, vertex, direction, lengths[vertex]);
            let in_wall = surface.faces_around(vertex).filter_map(wall_room).fold(to_far_side, f64::min);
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
