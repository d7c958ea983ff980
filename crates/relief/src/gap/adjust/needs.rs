//! How much farther each vertex has to go.
//!
//! Moving a vertex by its own gap does not converge, because opposing peaks fall between vertices. So all three
//! corners of a face take the worst shortfall anywhere on it.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::AdjustOptions;
use crate::gap::closest::stretches;
use crate::gap::closest::surfaces::Sweep;
use crate::gap::exact::{Signed, signed_distances};
use crate::gap::line::Lines;
use crate::gap::options::report;
use crate::gap::pieces::{Piece, Wanted, each_piece};
use crate::gap::{Carry, DistanceMap, Gap, GapError, Progress, Study};
use crate::geom::Vec3;

pub(super) struct Needs<'a> {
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
        let (normal, direction, corners) =
            (self.study.fixed.normal(face), self.study.settings.direction, self.corners(face));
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
        let distances = signed_distances(self.study, self.options.clearance, gap, progress)?;
        for (vertex, Signed { distance, direction, .. }) in distances {
            let (way, length) = (&self.ways[vertex as usize], &self.lengths[vertex as usize]);
            let short = self.options.clearance - distance;
            if short > self.study.tolerance {
                length.fetch_max((short / direction.dot(*way).max(0.5)).to_bits(), Ordering::Relaxed);
            }
        }
        Ok(())
    }

    /// Adds what the triangles ask at these places of the path, down to gaps of `floor`.
    pub fn add_pieces(&self, places: &[f64], floor: f64, progress: Progress) -> Result<(), GapError> {
        let frame = self.study.frame(self.study.settings.direction);
        let wanted =
            Wanted { gaps: [floor, self.target(1.0) - self.study.tolerance], window: None, budget: usize::MAX };
        places.par_iter().try_for_each(|&place| {
            let mut lines = Lines::new(self.study, frame);
            let visit = |piece: &Piece| {
                let moves = self.moves(piece.faces[0], piece.lowest.z);
                if self.raises(piece.faces[0], moves)
                    && let Some(spot) = piece.confirm(&mut lines, place)
                {
                    // A wall that passes right through asks for a long move along the line, and a short one across it.
                    let reached = spot.at.z + piece.lowest.z.min(0.0) - self.study.tolerance;
                    if !self.study.looks_around()
                        || lines.fixed.iter().any(|span| (span.low..span.high).contains(&reached))
                    {
                        self.raise(piece.faces[0], moves);
                    }
                }
                Some(wanted.gaps[1])
            };
            each_piece(self.study, &frame, place, wanted, visit);
            report(progress, 0.0)
        })
    }

    /// Adds what it takes for no two faces to come nearer than `distance` in any direction, between poses too. Faces
    /// that cross are moved by `nudge`.
    pub fn add_distances(&self, distance: f64, nudge: f64) {
        let (sweep, path) = (Sweep::new(self.study), &*self.study.path);
        stretches(self.study).into_par_iter().for_each(|stretch| {
            let _ = sweep.each(stretch, 0.0, &mut { distance }, &mut |faces, approach| {
                let apart = approach.points[1] - approach.points[0];
                let (face, toward) = match path.carry {
                    Carry::Moving => (faces[0], apart),
                    Carry::Fixed => (faces[1], path.pose(approach.place).rotation.apply(-apart)),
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
