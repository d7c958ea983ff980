//! Moving the surface by a displacement field, so that it stays sound whatever the field is.
//!
//! 1. Project: a vertex that would leave the given part is put on its surface, and so slides along it.
//! 2. Repair: where a face would be crushed, turned over or folded, the corners that lag are dragged along with the one
//!    that leads. Where it would stand out of the given part, it is sunk.
//! 3. Verify and back off: the moves around each face that is still unsound, crosses another or leaves too thin a wall
//!    are halved, and at last dropped. With no moves left the surface is as sound as it was, so this always ends well.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::limits::Limits;
use super::options::Limit;
use super::surface::Surface;
use crate::geom::{Triangle, Vec3};
use crate::index::Bvh;
use crate::progress::{Progress, Stopped, report};
use crate::query::self_intersection::{bend, cross, faces_crossing};
use crate::query::thickness::{Rays, thickness};

/// The share of a face's area that it keeps in a step, seen along its normal. More drags the surface farther along;
/// less leaves slivers whose normals turn at the least move.
const KEPT_AREA: f64 = 0.2;
/// A face that is down to this share of its area at rest, or to a few roundings in height, gives little more.
const CRUSHED_AREA: f64 = 0.05;
const CRUSHED_ROUNDINGS: f64 = 16.0;
const KEPT_WHEN_CRUSHED: f64 = 0.7;
/// The cosine of the sharpest bend that a step may make, 155°.
const FOLDED: f64 = -0.906;
/// What the cosine of an edge that was sharper than that may still lose.
const SHARPENING: f64 = 0.01;
/// The cosine of 170°. An edge that is sharper already may get sharper still.
const SHUT: f64 = -0.985;
/// The share of the way to the leader's move that the corners of a fold are dragged in one repair.
const UNFOLDING: f64 = 0.25;
/// A face that stands out sinks by this many times as much, since some of its corners may stay.
const SINKING: f64 = 1.25;
/// How often a face is repaired before it is left to the back-off.
const MAX_REPAIRS: u8 = 30;
/// Backing off from more vertices than this leaves the surface ragged after a long step, so that is halved as a whole.
const FEW_VERTICES: usize = 12;
/// A face that is turned toward where it came from by at least this cosine, and keeps this share of its shadow that
/// way, is not crushed however it tilts: it moves as part of a height field.
const FACING: f64 = 0.1;
const KEPT_SHADOW: f64 = 0.6;
/// How often a move is halved before it is dropped.
const MAX_HALVINGS: u8 = 3;

/// What is wrong with a face.
enum Defect {
    /// It lacks this share of its area.
    Crushed(f64),
    /// It is folded onto this neighbour.
    Folded(usize),
    /// It stands out of the given part by this much.
    Proud(Vec3),
}

/// How hard a face is judged. Repair aims higher than the back-off demands, so that a near miss is no loss.
#[derive(Clone, Copy)]
struct Standard {
    /// The share that it needs of the area that it is to keep.
    area: f64,
    /// The cosine of the sharpest bend.
    bend: f64,
    /// The share that it may use of the tolerance for standing out.
    proud: f64,
}

const REPAIR: Standard = Standard { area: 0.9, bend: -0.82, proud: 0.5 };
const VERIFY: Standard = Standard { area: 0.25, bend: FOLDED, proud: 1.0 };

struct Step<'a> {
    surface: &'a Surface<'a>,
    limits: &'a Limits<'a>,
    anchored: &'a [bool],
    targets: Vec<Vec3>,
    /// How often each vertex has backed off.
    halvings: Vec<u8>,
}

/// The surface after as much of the displacements as is sound, and the vertices that the other side held back.
/// `anchored` vertices stay. A step no longer than `short` is never halved as a whole.
pub(super) fn step(
    surface: &Surface,
    displacements: &[Vec3],
    anchored: &[bool],
    short: f64,
    limits: &Limits,
    progress: Progress,
) -> Result<(Bvh, Vec<(usize, Limit)>), Stopped> {
    let longest = displacements.iter().map(|displacement| displacement.length()).fold(0.0, f64::max);
    let mut share = 1.0;
    loop {
        let mut step = Step { surface, limits, anchored, targets: Vec::new(), halvings: vec![0; displacements.len()] };
        let project = |(vertex, &displacement): (usize, &Vec3)| step.project(vertex, displacement * share);
        step.targets = displacements.par_iter().enumerate().map(project).collect();
        let suspects = step.repair();
        let moved = step.back_off(suspects, progress)?;
        if share * longest <= short || step.halvings.iter().filter(|&&count| count > 0).count() <= FEW_VERTICES {
            return Ok(moved);
        }
        share /= 2.0;
    }
}

impl Step<'_> {
    fn displacement(&self, vertex: usize) -> Vec3 {
        self.targets[vertex] - self.surface.positions[vertex]
    }

    fn moves(&self, vertex: usize) -> bool {
        self.targets[vertex] != self.surface.positions[vertex]
    }

    fn moving_faces(&self) -> Vec<usize> {
        self.surface.faces_around_any((0..self.targets.len()).filter(|&vertex| self.moves(vertex)))
    }

    fn before(&self, face: usize) -> Triangle {
        self.surface.triangle(face, &self.surface.positions)
    }

    fn after(&self, face: usize) -> Triangle {
        self.surface.triangle(face, &self.targets)
    }

    /// The allowed position nearest to where a displacement leads.
    fn project(&self, vertex: usize, displacement: Vec3) -> Vec3 {
        let start = self.surface.positions[vertex];
        if self.anchored[vertex] || displacement.length() <= self.limits.tolerances.touching {
            return start;
        }
        let mut point = self.surface.stands_out(start + displacement).unwrap_or(start + displacement);
        let rest = self.surface.rest.mesh.vertices()[vertex];
        let (radius, _) = self.limits.radius(self.surface, vertex);
        if point.distance(rest) > radius {
            point = rest.lerp(point, radius / point.distance(rest));
        }
        if point.distance(start) > self.limits.tolerances.touching { self.surface.rounded(point) } else { start }
    }

    fn defect(&self, face: usize, standard: Standard) -> Option<Defect> {
        let before = self.before(face);
        let after = self.after(face);
        if before == after {
            return None;
        }
        let tolerances = self.limits.tolerances;
        let normal = before.area_normal();
        let area = normal.length();
        // A face that is lower than the rounding has no side to keep.
        if 2.0 * area > tolerances.rounding * before.longest_edge() {
            let at_rest = self.surface.rest.mesh.triangle(face).area_normal().length();
            let crushed = (CRUSHED_AREA * at_rest).max(CRUSHED_ROUNDINGS * tolerances.rounding * before.longest_edge());
            let to_keep = (crushed / area).clamp(KEPT_AREA, KEPT_WHEN_CRUSHED);
            let kept = after.area_normal().dot(normal) / (area * area);
            let back = (before.centroid() - after.centroid()).normalized().unwrap_or_default();
            let shadow = normal.dot(back);
            let keeps_shadow =
                shadow > (FACING * area).max(crushed / 2.0) && after.area_normal().dot(back) > KEPT_SHADOW * shadow;
            if !keeps_shadow && kept < to_keep * standard.area {
                return Some(Defect::Crushed(to_keep - kept));
            }
        }
        let folds = |&other: &usize| {
            let now = bend(&after, &self.after(other));
            now < standard.bend && {
                let was = bend(&before, &self.before(other));
                was > SHUT && now < was - ((was - SHUT) / 4.0).min(SHARPENING)
            }
        };
        if let Some(other) = self.surface.faces_beside(face).find(folds) {
            return Some(Defect::Folded(other));
        }
        let [a, b, c] = after.0;
        let samples = [a.lerp(b, 0.5), b.lerp(c, 0.5), c.lerp(a, 0.5), after.centroid()];
        let proud = samples.into_iter().filter_map(|point| Some(point - self.surface.stands_out(point)?));
        let proud = proud.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        (proud.length() > tolerances.proud * standard.proud).then_some(Defect::Proud(proud))
    }

    /// Repairs the faces that move farthest first, since dragging runs outward from those. Returns the faces that
    /// may still be unsound.
    fn repair(&mut self) -> Vec<usize> {
        let surface = self.surface;
        let entry = |step: &Self, face: usize| {
            let longest = surface.corners(face).map(|vertex| step.displacement(vertex).length().to_bits());
            (longest.into_iter().max(), face)
        };
        let unsound = self.moving_faces().into_par_iter().filter(|&face| self.defect(face, REPAIR).is_some());
        let mut queue = BinaryHeap::from(unsound.map(|face| entry(self, face)).collect::<Vec<_>>());
        let mut queued = vec![false; surface.faces().len()];
        let mut repairs = vec![0; queued.len()];
        queue.iter().for_each(|&(_, face)| queued[face] = true);
        while let Some((_, face)) = queue.pop() {
            queued[face] = false;
            let Some(defect) = self.defect(face, REPAIR) else { continue };
            repairs[face] += 1;
            for (vertex, displacement) in self.remedy(face, defect) {
                let target = self.project(vertex, displacement);
                if std::mem::replace(&mut self.targets[vertex], target) == target {
                    continue;
                }
                for other in surface.faces_around(vertex) {
                    if repairs[other] < MAX_REPAIRS && !std::mem::replace(&mut queued[other], true) {
                        queue.push(entry(self, other));
                    }
                }
            }
        }
        (0..repairs.len()).filter(|&face| repairs[face] > 0).collect()
    }

    /// New displacements for some vertices, which lessen a defect.
    fn remedy(&self, face: usize, defect: Defect) -> Vec<(usize, Vec3)> {
        let corners = self.surface.corners(face);
        let leader = |vertices: &[usize]| {
            let moves = vertices.iter().map(|&vertex| self.displacement(vertex));
            moves.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
        };
        let dragged = |vertex: usize, lead: Vec3, share: f64| (vertex, self.displacement(vertex).lerp(lead, share));
        match defect {
            Defect::Crushed(lack) => {
                // The area is linear in each corner, so this is what following the leader all the way would gain.
                let lead = leader(&corners);
                let normal = self.before(face).area_normal();
                let after = self.after(face).0;
                let gains = [0, 1, 2].map(|k| {
                    let gradient =
                        normal.cross(after[(k + 2) % 3] - after[(k + 1) % 3]) / (2.0 * normal.length_squared());
                    gradient.dot(lead - self.displacement(corners[k])).max(0.0)
                });
                let total: f64 = gains.iter().sum();
                let helpful = corners.into_iter().zip(gains).filter(|&(_, gain)| gain > 0.0 || total == 0.0);
                helpful.map(|(vertex, _)| dragged(vertex, lead, (lack / total).min(1.0))).collect()
            }
            Defect::Folded(other) => {
                let mut vertices = corners.to_vec();
                vertices.extend(self.surface.corners(other).into_iter().filter(|vertex| !corners.contains(vertex)));
                let lead = leader(&vertices);
                vertices.into_iter().map(|vertex| dragged(vertex, lead, UNFOLDING)).collect()
            }
            Defect::Proud(by) => {
                let moving = corners.into_iter().filter(|&vertex| self.moves(vertex));
                moving.map(|vertex| (vertex, self.displacement(vertex) - by * SINKING)).collect()
            }
        }
    }

    /// The faces on the other side that a face newly crosses or comes too near to.
    fn collisions(&self, bvh: &Bvh, face: usize) -> Vec<usize> {
        let surface = self.surface;
        let tolerance = self.limits.tolerances.touching / 4.0;
        let mut others = Vec::new();
        faces_crossing(bvh, &self.after(face), tolerance, |other| {
            let other = other as usize;
            if !cross(&self.before(face), &self.before(other), tolerance)
                && !surface.shells_overlap(surface.shell(face), surface.shell(other))
            {
                others.push(other);
            }
        });
        let too_thin = match self.limits.min_thickness() {
            Some(least) => thickness(bvh, face, Rays::StartingOrEnding, least),
            None => thickness(bvh, face, Rays::StartingOrEnding, self.limits.tolerances.skin / 2.0).filter(|wall| {
                let behind = wall.behind as usize;
                bend(&self.after(face), &self.after(behind)) < FOLDED
                    && thickness(surface.bvh(), face, Rays::StartingOrEnding, wall.distance + tolerance).is_none()
                    && !surface.shells_overlap(surface.shell(face), surface.shell(behind))
            }),
        };
        others.extend(too_thin.map(|wall| wall.behind as usize));
        others
    }

    fn back_off(
        &mut self,
        mut suspects: Vec<usize>,
        progress: Progress,
    ) -> Result<(Bvh, Vec<(usize, Limit)>), Stopped> {
        let surface = self.surface;
        let mut held = Vec::new();
        loop {
            while !suspects.is_empty() {
                let culprits = |&face: &usize| match self.defect(face, VERIFY) {
                    Some(Defect::Folded(other)) => vec![face, other],
                    Some(_) => vec![face],
                    None => Vec::new(),
                };
                let unsound: Vec<usize> = suspects.par_iter().flat_map_iter(culprits).collect();
                suspects = surface.faces_around_any(self.halve(&unsound));
            }
            report(progress, 0.0)?;
            let bvh = surface.bvh().refitted(self.targets.clone());
            // A face that changed in an earlier step can be thinned from behind in this one.
            let changed = |&vertex: &usize| {
                self.moves(vertex) || (self.limits.min_thickness().is_some() && surface.has_moved(vertex))
            };
            let changed = surface.faces_around_any((0..self.targets.len()).filter(changed));
            let pairs = |&face: &usize| self.collisions(&bvh, face).into_iter().flat_map(move |other| [face, other]);
            let colliding: Vec<usize> = changed.par_iter().flat_map_iter(pairs).collect();
            let halved = self.halve(&colliding);
            if halved.is_empty() {
                return Ok((bvh, held));
            }
            held.extend(halved.iter().map(|&vertex| (vertex, Limit::MinThickness)));
            suspects = surface.faces_around_any(halved);
        }
    }

    /// Halves the moves of these faces' corners, and returns those that had any.
    fn halve(&mut self, faces: &[usize]) -> Vec<usize> {
        let corners = faces.iter().flat_map(|&face| self.surface.corners(face));
        let mut vertices: Vec<usize> = corners.filter(|&vertex| self.moves(vertex)).collect();
        vertices.sort_unstable();
        vertices.dedup();
        for &vertex in &vertices {
            self.halvings[vertex] += 1;
            let share = if self.halvings[vertex] > MAX_HALVINGS { 0.0 } else { 0.5 };
            self.targets[vertex] = self.project(vertex, self.displacement(vertex) * share);
        }
        vertices
    }
}
