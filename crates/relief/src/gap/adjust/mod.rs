//! Moving a part's surface back until it clears the others, and proving that it does.
//!
//! 1. Find the vertices and faces that violate the clearance at any moment (`inspection`), and split the coarse faces
//!    around them (`solver`).
//! 2. Build a smooth displacement field that clears them (`field`, `falloff`), within the `limits`.
//! 3. Move by as much of it as leaves the surface sound (`step`) and its `walls` thick enough (`caps`), and go back
//!    to 1 with the faces that moved.
//! 4. Measure the whole result afresh, as a study of it would. What that finds goes back to 2.
//!
//! The surface is sound after every step, so a part that cannot be cleared is still fit to use.

mod adjustment;
mod caps;
mod falloff;
mod field;
mod inspection;
mod limits;
mod options;
mod solver;
mod step;
mod surface;
mod violations;
mod walls;

use std::sync::Arc;

use super::{Gap, GapError, GapOptions, MapBackend, Maps, Part, Study};
use crate::geom::{Mesh, Vec3};
use crate::progress::Progress;
use crate::query::thickness::{Rays, least_thickness};
use crate::query::{Distance, PreparedMesh};
pub use adjustment::{Adjustment, Unresolved};
use caps::TravelCaps;
use inspection::Inspection;
use limits::Limits;
use options::Tolerances;
pub use options::{AdjustOptions, Limit};
use solver::Solver;
use surface::Surface;
use violations::{Kind, Violation};

/// How often the whole result is measured. A part that is buried in a coarse one takes several.
const MAX_PROOFS: usize = 24;
/// The default blend, in ranges, and its least share of the cut's depth.
const BLEND_IN_RANGES: f64 = 1.25;
const BLEND_IN_DEPTHS: f64 = 0.25;
/// A steeper hollow than this share gives would have walls that fold.
const LEAST_BLEND: f64 = 0.125;
/// A vertex on its way out is still sought at this many times the depth at the start.
const DEEPER: f64 = 1.5;
/// Faces this many cells long are never split, however small the blend.
const LEAST_COARSE: f64 = 2.0;
/// A face that carries load is taken to face the other part at least this squarely, so that it does move.
const LEAST_FACING: f64 = 0.25;

/// A part as a whole, measured against the opposing one and the neighbours.
#[derive(Clone)]
struct Proof {
    study: Study,
    maps: Maps,
    gap: Gap,
    neighbours: Vec<Distance>,
}

impl Study {
    /// Moves the fixed part's surface back until it clears the moving one through all the motion, and the `neighbours`,
    /// which stay with the fixed part. Maps are drawn out to `reach`, as by [`draw`](Self::draw).
    ///
    /// Whether it succeeds or not, the result has no crossing or folded faces that the part lacked, and lies within it.
    pub fn adjust(
        &self,
        neighbours: &[Part],
        options: &AdjustOptions,
        reach: f64,
        backend: &dyn MapBackend,
        progress: Progress,
    ) -> Result<Adjustment, GapError> {
        options.check()?;
        let settings = self.settings;
        let at_rest = GapOptions::default().with_lengths(settings.cell, settings.range, settings.contact);
        let beside = |neighbour: &Part| Study::new(Part::from(&*self.fixed), neighbour.clone(), &at_rest);
        let neighbours = neighbours.iter().map(beside).collect::<Result<Vec<_>, _>>()?;
        let prove = |part: Arc<PreparedMesh>, from: f64| {
            let study = Study { fixed: part.clone(), ..self.clone() };
            let maps = study.draw(reach.max(options.clearance), backend, &|share| progress(from + 0.15 * share))?;
            let progress = |_| progress(from + 0.15);
            let gap = study.measure(&maps, &progress)?;
            let closest =
                |neighbour: &Study| Study { fixed: part.clone(), ..neighbour.clone() }.pair().min_distance(&progress);
            let neighbours = neighbours.iter().map(closest).collect::<Result<_, _>>()?;
            Ok::<_, GapError>(Proof { study, maps, gap, neighbours })
        };
        let before = prove(self.fixed.clone(), 0.0)?;

        let closest = before.neighbours.iter().map(|found| found.distance).fold(before.gap.closest, f64::min);
        let depth = (options.clearance - closest).max(0.0);
        let usual = (BLEND_IN_RANGES * settings.range).max(BLEND_IN_DEPTHS * depth);
        let blend = options.blend.unwrap_or(usual).max(LEAST_BLEND * depth);
        let tolerances = self.tolerances();
        let meanwhile = |_| progress(0.5);
        let inspection = Inspection {
            obstacles: [self].into_iter().chain(&neighbours).collect(),
            clearance: options.clearance,
            depth: DEEPER * (-closest).max(0.0) + settings.cell,
            tolerances,
            progress: &meanwhile,
        };
        let surface = Surface::new(&self.fixed, settings.direction, tolerances.rounding, options.keeps_edges);
        let limits = Limits { options, tolerances, caps: TravelCaps::new(blend, depth) };
        let mut solver = Solver::new(surface, inspection, limits, blend, blend.max(LEAST_COARSE * settings.cell));

        let mut after = before.clone();
        let mut failures = after.failures(options);
        for attempt in 0..MAX_PROOFS {
            // No part of a solid is clear of its own copy, so grinding would only eat it up.
            if failures.is_empty() || before.gap.coincident {
                break;
            }
            if attempt == 0 || solver.mend(failures.clone())? {
                solver.run()?;
            }
            if solver.rounds > 0 || (solver.is_clear() && !solver.surface.rest.between.is_empty()) {
                let mesh = Mesh::trusted(self.vertices_of(&solver.surface), solver.surface.faces().to_vec());
                after = prove(Arc::new(PreparedMesh::new(&mesh)?.sided_as(&self.fixed)), 0.8)?;
                failures = after.failures(options);
            }
            if !solver.is_clear() {
                break;
            }
        }

        let mut unresolved = solver.unresolved(&failures);
        if solver.rounds == 0 {
            // Faces that were split to no end are left whole.
            solver.surface = Surface::new(&self.fixed, settings.direction, tolerances.rounding, options.keeps_edges);
            after = before.clone();
        }
        let surface = &solver.surface;
        let moved: Vec<usize> = (0..surface.positions.len()).filter(|&vertex| surface.has_moved(vertex)).collect();
        let changed = surface.faces_around_any(moved.iter().copied());
        let triangles: Vec<_> = changed.iter().map(|&face| surface.triangle(face, &surface.positions)).collect();
        let thinnest = least_thickness(surface.bvh(), &triangles, Rays::StartingOrEnding);
        if let Some(wall) = thinnest.filter(|wall| wall.distance < options.min_thickness) {
            // No step leaves a face too thin, but splitting one afterwards can show a wall that the whole face did not.
            let shortfall = options.min_thickness - wall.distance;
            unresolved.push(Unresolved { at: wall.from, shortfall, limit: Limit::MinThickness });
        }
        Ok(Adjustment {
            vertices: self.vertices_of(surface),
            refinement: surface.rest.clone(),
            study: after.study,
            before: (before.maps, before.gap),
            after: (after.maps, after.gap),
            closest_to_neighbours: after.neighbours.iter().map(|found| found.distance).collect(),
            rounds: solver.rounds,
            moved: moved.len(),
            max_move: moved.iter().map(|&vertex| surface.displacement(vertex).length()).fold(0.0, f64::max),
            removed_volume: adjustment::removed_volume(surface, &changed),
            margin_moved: moved.iter().filter(|&&vertex| surface.pinned[vertex]).count(),
            min_thickness: thinnest.map(|wall| wall.distance),
            unresolved,
            source: self.fixed.mesh().faces().to_vec(),
        })
    }

    fn tolerances(&self) -> Tolerances {
        let bounds = self.fixed.bvh.bounds();
        let farthest = bounds.min.abs().max(bounds.max.abs()).max_element();
        // Files shift a part that is so far out that it would lose more than a ten-thousandth of its size.
        let rounding = (farthest * f64::from(f32::EPSILON)).min(2e-4 * bounds.size().max_element());
        // A cell that is coarse for the range or the part is no measure of what matters.
        let cell = self.settings.cell.min(self.settings.range / 4.0).min(self.fixed.size() / 100.0);
        let least = 4.0 * self.tolerance.max(rounding);
        Tolerances {
            touching: self.tolerance,
            rounding,
            overshoot: (cell / 200.0).max(least),
            proud: (cell / 100.0).max(least),
            skin: (cell / 4.0).max(4.0 * least),
        }
    }

    /// The surface's vertices, among them those that welding left without faces.
    fn vertices_of(&self, surface: &Surface) -> Vec<Vec3> {
        let mut vertices = surface.positions.clone();
        for (vertex, &first) in self.fixed.welded.iter().enumerate() {
            if surface.has_moved(first as usize) {
                vertices[vertex] = surface.positions[first as usize];
            }
        }
        vertices
    }
}

impl Proof {
    /// What the measured part fails in, as violations of the surface's nearest faces.
    fn failures(&self, options: &AdjustOptions) -> Vec<Violation<'static>> {
        let study = &self.study;
        let at_face = |face: u32, shortfall: f64| {
            let corners = study.fixed.mesh().faces()[face as usize].map(|vertex| vertex as usize);
            Violation { corners, shortfall, away: -study.fixed.normal(face), kind: Kind::Face }
        };
        let of_neighbour = |found: &Distance| Gap {
            closest: found.distance,
            closest_at: found.at,
            intersecting: found.intersecting,
            coincident: false,
            ..self.gap.clone()
        };
        let gaps = self.neighbours.iter().map(of_neighbour).chain([self.gap.clone()]);
        let too_near = gaps.filter(|gap| !study.keeps(gap, options.clearance)).filter_map(|gap| {
            let nearest = study.fixed.bvh.nearest(gap.closest_at, f64::INFINITY)?;
            Some(at_face(nearest.face, (options.clearance - gap.closest).max(study.tolerance)))
        });

        // A load is how squarely a place faces the other part times how near it is, so the gap that eases it follows.
        let range = study.settings.range;
        let overloaded = self.maps.main.samples().iter().filter_map(|sample| {
            let ease = options.max_load? / f64::from(sample.load);
            let gap = f64::from(sample.gap);
            let facing = study.fixed.normal(sample.face).dot(study.settings.direction).max(LEAST_FACING);
            (ease < 1.0).then(|| at_face(sample.face, (range * (1.0 - ease * study.closeness(gap)) - gap) * facing))
        });
        too_near.chain(overloaded).collect()
    }
}
