//! Moving the surface by a displacement field, so that it stays sound whatever the field is.
//!
//! 1. Project: a vertex that would leave the given part is put on its surface, and so slides along it.
//! 2. Repair: where a face would be crushed, turned over or folded, the corners that lag are dragged along with the one
//!    that leads. Where it would stand out of the given part, it is sunk.
//! 3. Verify and back off: where a wall gets thinner than allowed, the moves are lowered to smooth `caps`. Those around
//!    each face that is still unsound or crosses another are halved, and at last dropped. With no moves left the
//!    surface is as sound as it was, so this always ends well.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::limits::Limits;
use super::options::Limit;
use super::surface::Surface;
use super::walls::{collisions, thin_walls};
use crate::geom::{Triangle, Vec3};
use crate::index::Bvh;
use crate::progress::{Progress, Stopped, report};
use crate::query::self_intersection::bend;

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

/// The outcome of a step.
pub(super) struct Moved {
    /// The surface after it.
    pub bvh: Bvh,
    /// The vertices that the other side of a wall held back.
    pub held: Vec<(usize, Limit)>,
}

struct Step<'a, 'b> {
    surface: &'a Surface<'a>,
    limits: &'a mut Limits<'b>,
    anchored: &'a [bool],
    targets: Vec<Vec3>,
    /// How often each vertex has backed off.
    halvings: Vec<u8>,
}

/// Takes as much of the displacements as is sound, and lowers the caps of the `limits` where a wall gets too thin.
/// `anchored` vertices stay. A step no longer than `short` is never halved as a whole.
pub(super) fn step(
    surface: &Surface,
    displacements: &[Vec3],
    anchored: &[bool],
    short: f64,
    limits: &mut Limits,
    progress: Progress,
) -> Result<Moved, Stopped> {
    let longest = displacements.iter().map(|displacement| displacement.length()).fold(0.0, f64::max);
    let mut share = 1.0;
    loop {
        let mut step = Step { surface, limits, anchored, targets: Vec::new(), halvings: vec![0; displacements.len()] };
        let project = |(vertex, &displacement): (usize, &Vec3)| step.project(vertex, displacement * share);
        step.targets = displacements.par_iter().enumerate().map(project).collect();
        let suspects = step.repair();
        if let Some(moved) = step.back_off(suspects, short, progress)?
            && (share * longest <= short || step.halvings.iter().filter(|&&count| count > 0).count() <= FEW_VERTICES)
        {
            return Ok(moved);
        }
        share /= 2.0;
    }
}

impl Step<'_, '_> {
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
        let stays = self.anchored[vertex] || self.limits.is_spent(self.surface, vertex);
        if stays || displacement.length() <= self.limits.tolerances.touching {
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

    /// `None` if a move longer than `short` leaves a wall too thin, which says too little of how far it may go.
    fn back_off(&mut self, mut suspects: Vec<usize>, short: f64, progress: Progress) -> Result<Option<Moved>, Stopped> {
        let surface = self.surface;
        let mut held = Vec::new();
        let mut measured = surface.positions.clone();
        let mut thin = Vec::new();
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
            if let Some(least) = self.limits.min_thickness() {
                let changed = (0..measured.len()).filter(|&vertex| measured[vertex] != self.targets[vertex]);
                let mut in_doubt = surface.faces_around_any(changed);
                // Rounding can undo a small retreat.
                in_doubt.append(&mut thin);
                let walls = thin_walls(surface, &bvh, &in_doubt, least);
                thin.extend(walls.iter().map(|&(face, _)| face));
                measured.clone_from(&self.targets);
                let mut corners = thin.iter().flat_map(|&face| surface.corners(face));
                if corners.any(|vertex| self.displacement(vertex).length() > short) {
                    return Ok(None);
                }
                if !walls.is_empty() {
                    self.limits.caps.tighten(surface, &self.targets, &walls, least, self.limits.tolerances.overshoot);
                    let capped = self.keep_to_caps();
                    held.extend(capped.iter().map(|&vertex| (vertex, Limit::MinThickness)));
                    suspects = surface.faces_around_any(capped);
                    continue;
                }
            }
            let pairs = |&face: &usize| {
                collisions(surface, &bvh, face, self.limits).into_iter().flat_map(move |other| [face, other])
            };
            let colliding: Vec<usize> = self.moving_faces().par_iter().flat_map_iter(pairs).collect();
            let halved = self.halve(&colliding);
            if halved.is_empty() {
                return Ok(Some(Moved { bvh, held }));
            }
            held.extend(halved.iter().map(|&vertex| (vertex, Limit::MinThickness)));
            suspects = surface.faces_around_any(halved);
        }
    }

    /// Shortens the moves that go beyond their caps, and returns those vertices.
    fn keep_to_caps(&mut self) -> Vec<usize> {
        let surface = self.surface;
        let rest = surface.rest.mesh.vertices();
        let is_beyond = |&vertex: &usize| {
            self.moves(vertex)
                && (self.limits.is_spent(surface, vertex)
                    || self.targets[vertex].distance(rest[vertex]) > self.limits.caps.at(vertex))
        };
        let beyond: Vec<usize> = (0..rest.len()).filter(is_beyond).collect();
        let targets: Vec<Vec3> =
            beyond.par_iter().map(|&vertex| self.project(vertex, self.displacement(vertex))).collect();
        beyond.iter().zip(targets).for_each(|(&vertex, target)| self.targets[vertex] = target);
        beyond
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
