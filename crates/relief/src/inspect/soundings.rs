//! The sides of a steep change in a cloud, where no plane lies across from the reference.
//!
//! From the places that have changed, the cloud is sounded outward, vertex by vertex, until it is level again. A
//! sounding goes on until the points that it has passed surround it, which those of a lip or of a gap's edge never do.
//! The one nearest to its line gives the height, so a side is put midway between the lip's points and the floor's.

use std::f64::consts::SQRT_2;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::deviation::{Across, next_face};
use super::matching::{NEARER, PARALLEL};
use super::pits::LEVEL;
use super::points::{HALF, NEAR, Points, Sectors};
use super::survey::Survey;
use crate::geom::Vec3;
use crate::index::PointTree;

/// Soundings start from vertices that are this many tolerances away, which noise is not.
const DEEP: f64 = 2.0;
/// They go at most this many times as far as their start.
const FURTHER: f64 = 1.5;
/// A way beyond this share of the reference's size starts none, since the cloud is not in place.
const FURTHEST: f64 = 0.5;
/// Heights that differ by this many times their distance have a side between them.
const STEEP: f64 = 1.5;
/// A sheet of points is this many times the noise thick to either side, and leaves its plane by at most this slope.
const SHEET: f64 = 4.0;
const BEND: f64 = 0.1;
/// Points surround a line if those beyond this share of the radius leave no gap of this share of a turn. A sheet that
/// is seen edge-on leaves two.
const FAR: f64 = 1.0 / 3.0;
const FAR_GAP: f64 = 0.3;

/// What a vertex that has changed hands on to its neighbours.
#[derive(Clone, Copy)]
struct Start {
    /// The way of the first such vertex. All go along it, so they do not cross.
    way: Vec3,
    /// Its deviation.
    deviation: f64,
    /// Where its own way ends, and how long that is.
    end: Vec3,
    length: f64,
}

/// By vertex.
type Starts = FxHashMap<usize, Start>;

struct Sounder<'a> {
    points: Points<'a>,
    /// Where the ways of the covered vertices end, with those vertices.
    ends: Vec<(Vec3, usize)>,
    end_tree: PointTree,
}

/// Sounds around each change, and returns the vertices that it is found to reach.
pub(super) fn extend(survey: &mut Survey, points: Points, tolerance: f64) -> Vec<usize> {
    let furthest = FURTHEST * survey.reference.size();
    let start_at = |vertex: usize| {
        let Across::Covered(way, deviation) = survey.across[vertex] else { return None };
        let length = way.length();
        let start = Start { way, deviation, end: survey.mesh.vertices()[vertex] + way, length };
        (deviation.abs() > tolerance && (DEEP * tolerance..furthest).contains(&length)).then_some((vertex, start))
    };
    let mut starts: Starts = (0..survey.across.len()).filter_map(start_at).collect();
    let mut is_reached = vec![false; survey.across.len()];
    let mut sounder = None;
    loop {
        let wave = next_wave(survey, &starts, &is_reached, tolerance);
        if wave.is_empty() {
            return (0..is_reached.len()).filter(|&vertex| is_reached[vertex]).collect();
        }
        let sounder = sounder.get_or_insert_with(|| Sounder::new(survey, points));
        let sound =
            |(vertex, start): (usize, Start)| Some((vertex, start, sounder.sound(survey, vertex, start, tolerance)?));
        let found: Vec<(usize, Start, f64)> = wave.into_par_iter().filter_map(sound).collect();
        starts.clear();
        for (vertex, start, length) in found {
            let point = survey.mesh.vertices()[vertex];
            let way = start.way * (length / start.way.length());
            if length > tolerance {
                starts.insert(vertex, Start { end: point + way, length, ..start });
                is_reached[vertex] = true;
            } else if length < -tolerance || survey.across[vertex].way().is_some() {
                continue;
            }
            // The closest point may lie aside by a gap between points, which must not pass for a greater depth.
            let known = start.deviation.abs().max(survey.across[vertex].deviation().map_or(0.0, f64::abs));
            let closest = points.distance(point, length.abs());
            let closest = closest.min(known.max(closest - points.radius_at(start.end).unwrap_or(0.0)));
            survey.across[vertex] = Across::Covered(way, closest.copysign(length * start.deviation));
        }
    }
}

/// The neighbours of `starts` that are not covered, or have taken the lip for their own. Each has its furthest start.
fn next_wave(survey: &Survey, starts: &Starts, is_reached: &[bool], tolerance: f64) -> Vec<(usize, Start)> {
    let vertices = survey.mesh.vertices();
    let mut is_start = vec![false; vertices.len()];
    starts.keys().for_each(|&vertex| is_start[vertex] = true);
    let mut wave = Vec::new();
    for face in survey.mesh.faces().iter().filter(|face| face.iter().any(|&corner| is_start[corner as usize])) {
        let [a, b, c] = face.map(|corner| corner as usize);
        for [from, to] in [[a, b], [b, c], [c, a], [b, a], [c, b], [a, c]] {
            let Some(&start) = (!is_reached[to]).then(|| starts.get(&from)).flatten() else { continue };
            let step = || tolerance + STEEP * vertices[from].distance(vertices[to]);
            if survey.across[to].height().is_none_or(|own| start.length - own * start.deviation.signum() > step()) {
                wave.push((to, start));
            }
        }
    }
    wave.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.length.total_cmp(&a.1.length)));
    wave.dedup_by_key(|pair| pair.0);
    wave
}

impl<'a> Sounder<'a> {
    fn new(survey: &Survey, points: Points<'a>) -> Self {
        let end = |vertex: usize| Some((survey.mesh.vertices()[vertex] + survey.across[vertex].way()?, vertex));
        let ends: Vec<(Vec3, usize)> = (0..survey.across.len()).filter_map(end).collect();
        let end_tree = PointTree::new(&Vec::from_iter(ends.iter().map(|end| end.0)));
        Self { points, ends, end_tree }
    }

    /// Whether a point is of a sheet that another vertex has found, which faces the other way or is much nearer to it.
    fn is_taken(&self, survey: &Survey, point: Vec3, vertex: usize, radius: f64) -> bool {
        let Some(slot) = self.end_tree.nearest(point, survey.pitch) else { return false };
        let (end, finder) = self.ends[self.end_tree.order()[slot] as usize];
        let normal = survey.normals[finder];
        let distance = |from: usize| survey.mesh.vertices()[from].distance(point);
        (point - end).dot(normal).abs() < SHEET * self.points.surface.noise + BEND * point.distance(end)
            && (normal.dot(survey.normals[vertex]) < -PARALLEL
                || NEARER * distance(finder).max(radius) < distance(vertex))
    }

    /// How far the cloud lies from a vertex, along the way of `start`.
    fn sound(&self, survey: &Survey, vertex: usize, start: Start, tolerance: f64) -> Option<f64> {
        let direction =
            start.way.normalized().filter(|way| way.dot(survey.normals[vertex]) * start.deviation.signum() > LEVEL)?;
        let radius = self.points.radius_at(start.end).filter(|_| self.points.is_surface(start.end, direction))?;
        let origin = survey.mesh.vertices()[vertex];
        if self.points.surround(origin, survey.normals[vertex], tolerance) {
            return Some(0.0);
        }
        let limit = FURTHER * start.way.length() + radius;
        let mut last = next_face(survey.reference, origin, direction, limit).unwrap_or(limit);
        let [right, up] = direction.tangents();
        let [mut near, mut far] = [Sectors::default(); 2];
        // How far a point is from the line, and how far along it.
        let mut best = [f64::INFINITY, 0.0];
        let mut passed = Vec::new();
        let mut along = 0.0;
        while along - radius < last {
            let middle = origin + direction * along;
            self.points.tree.within(middle, radius * SQRT_2, |_, way| {
                let [x, y, z] = [right, up, direction].map(|axis| way.dot(axis));
                if x.hypot(y).max(z.abs()) < radius && !self.is_taken(survey, middle + way, vertex, radius) {
                    passed.push([x, y, along + z]);
                }
            });
            passed.sort_by(|a, b| a[2].total_cmp(&b[2]));
            for [x, y, z] in passed.drain(..) {
                if z > last {
                    break;
                }
                let aside = x.hypot(y);
                if aside < best[0] {
                    best = [aside, z];
                }
                if aside > FAR * radius {
                    far.add(x, y);
                }
                if aside < NEAR * radius {
                    near.add(x, y);
                }
                if !far.has_gap(FAR_GAP) && !near.has_gap(HALF) {
                    last = last.min(z + 2.0 * SHEET * self.points.surface.noise);
                }
            }
            along += (self.points.distance(middle, limit) - radius).max(2.0 * radius);
        }
        let [aside, length] = best;
        let is_sure = !far.has_gap(FAR_GAP) && (length <= tolerance || aside < length);
        (is_sure && self.points.is_surface(origin + direction * length, direction))
            .then(|| self.points.on_plane(origin, direction, length))
    }
}
