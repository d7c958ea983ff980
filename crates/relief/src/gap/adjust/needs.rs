//! How much farther each vertex has to go.
//!
//! Moving a vertex by its own gap does not converge, because opposing peaks fall between vertices. So all three
//! corners of a face take the worst shortfall anywhere on it.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::AdjustOptions;
use crate::gap::line::LineCaster;
use crate::gap::overlaps::{Overlap, OverlapFilter, each_overlap};
use crate::gap::{DistanceMap, Gap, GapError, Study};
use crate::geom::Vec3;
use crate::motion::Carry;
use crate::progress::Progress;
use crate::progress::report;
use crate::query::distance::intervals;
use crate::query::proximity::ProximitySearch;
use crate::query::signed_distance::{SignedDistance, signed_distances};

pub(crate) struct Needs<'a> {
    study: &'a Study,
    options: &'a AdjustOptions,
    ways: &'a [Vec3],
    normals: Vec<Vec3>,
    /// The bits of lengths that are not negative, which order as those do. A maximum is the same in any order.
    lengths: Vec<AtomicU64>,
}

impl<'a> Needs<'a> {
    pub fn new(study: &'a Study, options: &'a AdjustOptions, ways: &'a [Vec3]) -> Self {
        let normals = if options.max_load.is_some() { study.fixed.mesh().vertex_normals() } else { Vec::new() };
        Self { study, options, ways, normals, lengths: ways.iter().map(|_| AtomicU64::new(0)).collect() }
    }

    pub fn into_lengths(self) -> Vec<f64> {
        self.lengths.into_iter().map(|bits| f64::from_bits(bits.into_inner())).collect()
    }

    fn corners(&self, face: u32) -> [usize; 3] {
        self.study.fixed.mesh().faces()[face as usize].map(|vertex| vertex as usize)
    }

    /// The gap at which a surface that faces the other part this squarely is clear, and carries no more than allowed.
    fn target(&self, facing: f64) -> f64 {
        let for_load = |load: f64| self.study.settings.range * (1.0 - load / facing.max(f64::MIN_POSITIVE));
        self.options.max_load.map(for_load).filter(|&gap| gap > 0.0).unwrap_or(0.0).max(self.options.clearance)
    }

    /// What each corner of a face has to move for this gap to reach the target.
    fn moves(&self, face: u32, gap: f64) -> [f64; 3] {
        let normal = self.study.fixed.normal(face);
        let direction = self.study.settings.direction;
        let corners = self.corners(face);
        let of_corners = corners.iter().filter_map(|&corner| self.normals.get(corner));
        let short =
            self.target(of_corners.fold(normal.dot(direction), |most, normal| most.max(normal.dot(direction)))) - gap;
        let ratio = |way: Vec3| normal.dot(direction).max(0.25) / normal.dot(way).max(0.25);
        corners.map(|corner| if short > self.study.tolerance { short * ratio(self.ways[corner]) } else { 0.0 })
    }

    fn raises(&self, face: u32, moves: [f64; 3]) -> bool {
        self.corners(face)
            .into_iter()
            .zip(moves)
            .any(|(corner, length)| length.to_bits() > self.lengths[corner].load(Ordering::Relaxed))
    }

    fn raise(&self, face: u32, moves: [f64; 3]) {
        for (corner, length) in self.corners(face).into_iter().zip(moves) {
            self.lengths[corner].fetch_max(length.to_bits(), Ordering::Relaxed);
        }
    }

    /// Adds what the cells of a cumulative map ask.
    pub fn add_map(&self, map: &DistanceMap) {
        map.samples().iter().for_each(|sample| self.raise(sample.face, self.moves(sample.face, f64::from(sample.gap))));
    }

    /// Adds what each vertex asks by its own signed distance. `gap` is the study's.
    pub fn add_vertices(&self, gap: &Gap, progress: Progress) -> Result<(), GapError> {
        let distances = signed_distances(self.study.pair(), self.options.clearance, gap.penetration(), progress)?;
        for (vertex, SignedDistance { distance, direction, .. }) in distances {
            let way = &self.ways[vertex as usize];
            let length = &self.lengths[vertex as usize];
            let short = self.options.clearance - distance;
            if short > self.study.tolerance {
                length.fetch_max((short / direction.dot(*way).max(0.5)).to_bits(), Ordering::Relaxed);
            }
        }
        Ok(())
    }

    /// Adds what the triangles ask at these places of the trajectory, down to gaps of `floor`.
    pub fn add_overlaps(&self, parameters: &[f64], floor: f64, progress: Progress) -> Result<(), GapError> {
        let frame = self.study.frame(self.study.settings.direction);
        let wanted =
            OverlapFilter { gaps: [floor, self.target(1.0) - self.study.tolerance], window: None, budget: usize::MAX };
        parameters.par_iter().try_for_each(|&parameter| {
            let mut lines = LineCaster::new(self.study, frame);
            let visit = |overlap: &Overlap| {
                let moves = self.moves(overlap.faces[0], overlap.lowest.z);
                if self.raises(overlap.faces[0], moves)
                    && let Some(spot) = overlap.confirm(&mut lines, parameter)
                {
                    // A wall that passes right through asks for a long move along the line, and a short one across it.
                    let reached = spot.at.z + overlap.lowest.z.min(0.0) - self.study.tolerance;
                    if !self.study.looks_around()
                        || lines.fixed.iter().any(|span| (span.low..span.high).contains(&reached))
                    {
                        self.raise(overlap.faces[0], moves);
                    }
                }
                Some(wanted.gaps[1])
            };
            each_overlap(self.study, &frame, parameter, wanted, visit);
            Ok(report(progress, 0.0)?)
        })
    }

    /// Adds what it takes for no two faces to come nearer than `distance` in any direction, between poses too. Faces
    /// that cross are moved by `nudge`.
    pub fn add_distances(&self, distance: f64, nudge: f64) {
        let sweep = ProximitySearch::new(self.study.pair());
        let trajectory = &*self.study.trajectory;
        intervals(self.study.pair()).into_par_iter().for_each(|interval| {
            let _ = sweep.each(interval, 0.0, &mut { distance }, &mut |faces, approach| {
                let apart = approach.points[1] - approach.points[0];
                let (face, toward) = match trajectory.carry {
                    Carry::Moving => (faces[0], apart),
                    Carry::Fixed => (faces[1], trajectory.pose(approach.parameter).rotation.apply(-apart)),
                };
                let toward =
                    toward.normalized().filter(|_| !approach.crossing).unwrap_or(self.study.fixed.normal(face));
                let short = distance - approach.distance + if approach.crossing { nudge } else { 0.0 };
                self.raise(face, self.corners(face).map(|corner| short / toward.dot(self.ways[corner]).max(0.25)));
                Some(distance)
            });
        });
    }
}
