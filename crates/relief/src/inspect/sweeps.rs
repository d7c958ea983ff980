//! Steep changes in a cloud, each measured as the space that its faces sweep.
//!
//! At an edge of the part, and in a deep pocket of a curved one, the ways of several faces pass through the same space.
//! So each face's prism is cut into tetrahedra, and the points of [`Cubes`] that lie in any are counted once.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cubes::{Cubes, key_of, side_for};
use super::deviation::Across;
use super::figures::Solid;
use super::matching::PARALLEL;
use super::regions::{linked_regions, vertex_areas};
use super::solids::STEEP_SHARE;
use super::survey::Survey;
use crate::geom::{Aabb, Triangle, Vec3};

/// A prism counts for at least this share of its box when the cubes are sized, which bounds the work for slivers.
const LEAST_FILLED: f64 = 1.0 / 2048.0;
/// A way is followed in at most so many steps.
const MOST_STEPS: usize = 32;

/// A face with its corners in the order of their numbers, so that neighbours cut their common side alike.
struct Prism {
    corners: [Vec3; 3],
    ways: [Vec3; 3],
}

/// The changes of which enough was found by the `sounded` vertices, or is swept from two faces.
pub(super) fn solids(survey: &Survey, sounded: &[usize], tolerance: f64) -> Vec<Solid> {
    let areas = vertex_areas(&survey.mesh);
    let mut changes = Vec::new();
    let mut change_of = vec![None; survey.across.len()];
    let mut is_steep = vec![false; survey.across.len()];
    sounded.iter().for_each(|&vertex| is_steep[vertex] = true);
    for sign in [-1.0, 1.0] {
        let has_changed = |across: &Across| across.height().is_some_and(|height| height * sign > tolerance);
        let is_member = Vec::from_iter(survey.across.iter().map(has_changed));
        let links = meetings(survey, &is_member);
        links.as_flattened().iter().for_each(|&vertex| is_steep[vertex as usize] = true);
        for members in linked_regions(&survey.mesh, &is_member, &links) {
            let volume = |member: &usize| areas[*member] * survey.across[*member].way().map_or(0.0, Vec3::length);
            let steep: f64 = members.iter().filter(|member| is_steep[**member]).map(volume).sum();
            if steep > STEEP_SHARE * members.iter().map(volume).sum::<f64>() {
                members.iter().for_each(|&member| change_of[member] = Some(changes.len()));
                changes.push((members, Vec::new()));
            }
        }
    }
    for face in survey.mesh.faces() {
        let mut face = face.map(|corner| corner as usize);
        face.sort_unstable();
        let Some(change) = face.iter().find_map(|&corner| change_of[corner]) else { continue };
        let ways = face.map(|corner| survey.across[corner].way().filter(|_| change_of[corner] == Some(change)));
        changes[change].1.push(Prism {
            corners: face.map(|corner| survey.mesh.vertices()[corner]),
            ways: ways.map(|way| way.unwrap_or(Vec3::ZERO)),
        });
    }
    let volume = |prisms: &[Prism]| prisms.iter().map(Prism::rough_volume).sum::<f64>();
    let mut changes = Vec::from_iter(changes.into_iter().map(|(members, prisms)| (volume(&prisms), members, prisms)));
    changes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let measure = |((volume, members, prisms), rank): ((f64, Vec<usize>, Vec<Prism>), usize)| {
        let side = side_for(volume, rank);
        let cubes = Cubes { origin: survey.mesh.vertices()[members[0]], side };
        let mut keys: Vec<u64> = prisms.par_iter().flat_map_iter(|prism| prism.keys(cubes)).collect();
        keys.sort_unstable();
        keys.dedup();
        Solid { members, joined: Vec::new(), volume: cubes.volume(keys.len()) }
    };
    changes.into_iter().zip(1..).map(measure).collect()
}

/// The pairs of members on different faces whose ways meet, as at both ends of a hole and on both sides of a notch.
fn meetings(survey: &Survey, is_member: &[bool]) -> Vec<[u32; 2]> {
    let vertices = survey.mesh.vertices();
    let cubes = Cubes { origin: vertices[0], side: survey.pitch };
    let mut first_in = FxHashMap::default();
    let mut links = Vec::new();
    for own in (0..vertices.len()).filter(|&vertex| is_member[vertex]) {
        let way = survey.across[own].way().unwrap_or(Vec3::ZERO);
        let steps = ((way.length() / survey.pitch) as usize).min(MOST_STEPS) + 1;
        for step in 0..=steps {
            let cell = cubes.cell_of(vertices[own] + way * (step as f64 / steps as f64));
            let first = *first_in.entry(key_of(cell)).or_insert(own);
            if steps > 1 && survey.normals[own].dot(survey.normals[first]) < PARALLEL {
                links.push([own as u32, first as u32]);
                break;
            }
        }
    }
    links
}

fn holds([a, b, c, d]: [Vec3; 4], point: Vec3) -> bool {
    let [a, b, c, d] = [a - point, b - point, c - point, d - point];
    let parts = [b.cross(c).dot(d), a.cross(d).dot(c), a.cross(b).dot(d), a.cross(c).dot(b)];
    parts.iter().all(|&part| part > 0.0) || parts.iter().all(|&part| part < 0.0)
}

impl Prism {
    fn width(&self) -> f64 {
        let ends = [0, 1, 2].map(|k| self.corners[k] + self.ways[k]);
        Triangle(self.corners).longest_edge().max(Triangle(ends).longest_edge())
    }

    fn length(&self) -> f64 {
        self.ways.iter().map(|way| way.length()).fold(0.0, f64::max)
    }

    /// Its corners at the start and at the end of each slice. Whole, a long and slanted one would have a large box.
    fn slices(&self, side: f64) -> impl Iterator<Item = [Vec3; 6]> {
        let count = (self.length() / self.width().max(2.0 * side)) as usize + 1;
        let corner = move |k: usize, level: usize| self.corners[k] + self.ways[k] * (level as f64 / count as f64);
        (0..count).map(move |slice| std::array::from_fn(|nth| corner(nth % 3, slice + nth / 3)))
    }

    fn rough_volume(&self) -> f64 {
        let around = self.width().powi(2) * (self.width() + self.length());
        (Triangle(self.corners).area_normal().length() * self.length()).max(LEAST_FILLED * around)
    }

    /// Of the cubes whose points it holds.
    fn keys(&self, cubes: Cubes) -> impl Iterator<Item = u64> {
        self.slices(cubes.side).flat_map(move |corners| {
            let bounds = Aabb::around(corners);
            let is_held = move |point: Vec3| {
                bounds.contains(point) && corners.array_windows().any(|&tetrahedron| holds(tetrahedron, point))
            };
            cubes.within(bounds).filter(move |&cell| is_held(cubes.point_of(cell))).map(key_of)
        })
    }
}
