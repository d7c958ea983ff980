//! The rounds of an adjustment: find what violates, split the faces there, and move the surface a step.

use super::adjustment::Unresolved;
use super::field::{Field, Shaping};
use super::inspection::{Findings, Inspection, faces_with};
use super::limits::Limits;
use super::options::Limit;
use super::step::{Moved, step};
use super::surface::Surface;
use super::violations::Violation;
use crate::gap::GapError;
use crate::geom::{Mesh, Triangle};
use crate::index::Bvh;

/// Most parts take under ten rounds. This only ends one that gains a little in each.
const MAX_ROUNDS: usize = 60;
/// The rounds end when the sum of the shortfalls has not fallen to this share for some of them: many if nothing is
/// held back, and few if something is.
const PROGRESS: f64 = 0.9;
const PATIENCE: usize = 10;
const PATIENCE_WHEN_HELD: usize = 3;
/// The overshoot grows from round to round, up to this many times.
const MAX_OVERSHOOTS: usize = 8;
/// Faces are split down to this share of the length that makes them too coarse, which is enough to draw the blend.
const FINENESS: f64 = 0.5;
/// Moves reach this many blends from a violation, and this share of its depth down a wall that slides.
const REACH_IN_BLENDS: f64 = 1.5;
const REACH_IN_DEPTHS: f64 = 0.5;
/// A step longer than this share of the blend is halved as a whole if it does not go smoothly.
const SHORT_STEP: f64 = 0.5;
/// A face that violates is cut to this share of its length, and its pieces are measured again.
const REFINEMENT_STEP: f64 = 0.25;
/// A vertex that gets less than this share of the move that it asked for may ask only that share the next time.
/// Otherwise the surface around one that is stuck would sink again in every round.
const DISTRUST: f64 = 0.4;
/// The field is built again if a new cap takes more than this share of the blend off a move.
const RESHAPING: f64 = 0.2;

pub(super) struct Solver<'a> {
    pub surface: Surface<'a>,
    pub rounds: usize,
    inspection: Inspection<'a>,
    limits: Limits<'a>,
    blend: f64,
    /// Faces of the part that are longer than this are split where the work is.
    coarse: f64,
    /// The faces that have not been found clear where they are now.
    pending: Vec<usize>,
    /// What was last found, and is not mended yet.
    violations: Vec<Violation<'a>>,
    was_short: Vec<bool>,
    trust: Vec<f64>,
    held_by: Vec<Limit>,
}

impl<'a> Solver<'a> {
    pub fn new(surface: Surface<'a>, inspection: Inspection<'a>, limits: Limits<'a>, blend: f64, coarse: f64) -> Self {
        let count = surface.positions.len();
        Self {
            pending: (0..surface.faces().len()).collect(),
            violations: Vec::new(),
            was_short: vec![false; count],
            trust: vec![f64::INFINITY; count],
            held_by: vec![Limit::Unreachable; count],
            rounds: 0,
            surface,
            inspection,
            limits,
            blend,
            coarse,
        }
    }

    /// Whether the last search found nothing.
    pub fn is_clear(&self) -> bool {
        self.violations.is_empty()
    }

    /// Runs rounds until nothing violates, or nothing more can be gained.
    pub fn run(&mut self) -> Result<(), GapError> {
        let mut least = f64::INFINITY;
        let mut stalled = 0;
        // Caps are tried afresh only for as long as that pays.
        let mut at_last_retry = f64::INFINITY;
        loop {
            self.inspect()?;
            if self.violations.is_empty() && self.pending.is_empty() {
                return Ok(());
            }
            if self.violations.is_empty() {
                continue;
            }
            let total: f64 = self.violations.iter().map(|found| found.shortfall).sum();
            stalled += 1;
            if total < PROGRESS * least && self.rounds > 0 {
                least = total;
                stalled = 0;
            }
            let is_held =
                |found: &Violation| found.corners.iter().any(|&vertex| self.held_by[vertex] != Limit::Unreachable);
            let patience = if self.violations.iter().any(is_held) { PATIENCE_WHEN_HELD } else { PATIENCE };
            if stalled <= patience && self.advance()? {
                continue;
            }
            if total >= PROGRESS * at_last_retry || !self.limits.drop_slack_caps(&self.surface) || !self.advance()? {
                return Ok(());
            }
            at_last_retry = total;
        }
    }

    /// Takes on violations that were found elsewhere, and says whether the surface changed for them.
    pub fn mend(&mut self, violations: Vec<Violation<'a>>) -> Result<bool, GapError> {
        let faces: Vec<usize> = violations.iter().flat_map(|found| faces_with(&self.surface, found.corners)).collect();
        // Splitting moves nothing, so the same will be found again, on smaller faces.
        if self.split_violating(&faces) {
            return Ok(true);
        }
        self.violations = violations;
        self.advance()
    }

    fn is_too_coarse(&self) -> impl Fn(usize, &Triangle) -> bool + Sync + use<'a> {
        let part = self.surface.part.mesh();
        let sources = self.surface.rest.source_faces.clone();
        let coarse = self.coarse;
        move |face, piece| {
            let source = part.triangle(sources[face] as usize);
            piece.longest_edge() > if source.longest_edge() > coarse { FINENESS * coarse } else { coarse }
        }
    }

    /// Splits faces, and says whether there were any to split.
    fn refine(&mut self, wanted: impl Fn(usize, &Triangle) -> bool + Sync) -> bool {
        let is_too_coarse = self.is_too_coarse();
        let Some(old_faces) = self.surface.refine(|face, piece| is_too_coarse(face, piece) && wanted(face, piece))
        else {
            return false;
        };
        let count = self.surface.positions.len();
        self.was_short.resize(count, false);
        self.trust.resize(count, f64::INFINITY);
        self.held_by.resize(count, Limit::Unreachable);
        self.limits.caps.spread(&self.surface);
        self.pending = pieces(&old_faces, &self.pending);
        true
    }

    fn split_violating(&mut self, faces: &[usize]) -> bool {
        let mut longest = vec![f64::INFINITY; self.surface.faces().len()];
        for &face in faces {
            longest[face] = REFINEMENT_STEP * self.surface.rest.mesh.triangle(face).longest_edge();
        }
        self.refine(|face, piece| piece.longest_edge() > longest[face])
    }

    /// Finds the violations of the pending faces, and splits those that violate until they are fine.
    fn inspect(&mut self) -> Result<(), GapError> {
        self.violations.clear();
        let mut faces = std::mem::take(&mut self.pending);
        // At first nearly all that the faces would find, their vertices find too.
        let put_off_below = if self.rounds == 0 { FINENESS * self.coarse } else { 0.0 };
        loop {
            let Findings { mut violations, faces: violating, put_off } =
                self.inspection.search(&self.surface, &faces, put_off_below, &self.was_short)?;
            self.pending.extend(violating.iter().chain(&put_off));
            self.violations.append(&mut violations);
            let known = self.surface.positions.len();
            if !self.split_violating(&violating) {
                break;
            }
            let surface = &self.surface;
            self.violations.retain(|found| faces_with(surface, found.corners).next().is_some());
            faces = surface.faces_around_any(known..surface.positions.len());
        }
        self.pending.sort_unstable();
        self.pending.dedup();
        Ok(())
    }

    /// Splits the faces that the violations' moves can reach.
    fn split_around(&mut self) {
        let rest = self.surface.rest.mesh.vertices();
        let faces = self.violations.iter().map(|found| found.corners.map(|vertex| vertex as u32)).collect();
        let work = Bvh::new(Mesh::trusted(rest.to_vec(), faces));
        let deepest = self.violations.iter().map(|found| found.shortfall).fold(0.0, f64::max);
        let reach = REACH_IN_BLENDS * self.blend + REACH_IN_DEPTHS * deepest;
        let known = self.surface.positions.len();
        self.refine(|_, piece| {
            let radius = piece.0.iter().map(|corner| corner.distance(piece.centroid())).fold(0.0, f64::max);
            work.reaches(piece.centroid(), radius + reach)
        });
        self.pending.extend(self.surface.faces_around_any(known..self.surface.positions.len()));
    }

    /// The corners of faces that are still coarse. Moving one would change the surface far from the work.
    fn anchored(&self) -> Vec<bool> {
        let surface = &self.surface;
        let mut anchored = vec![false; surface.positions.len()];
        if !surface.is_full() {
            let is_coarse = |&face: &usize| surface.rest.mesh.triangle(face).longest_edge() > self.coarse;
            let coarse = (0..surface.faces().len()).filter(is_coarse);
            coarse.flat_map(|face| surface.corners(face)).for_each(|vertex| anchored[vertex] = true);
        }
        anchored
    }

    /// Moves the surface to clear the violations, and says whether that gained anything.
    fn advance(&mut self) -> Result<bool, GapError> {
        if self.rounds == MAX_ROUNDS {
            return Ok(false);
        }
        self.split_around();
        self.violations.iter().flat_map(|found| found.corners).for_each(|vertex| self.was_short[vertex] = true);
        let overshoot = self.limits.tolerances.overshoot;
        let shaping = Shaping {
            blend: self.blend,
            lattice: self.limits.options.lattice.filter(|_| self.rounds == 0),
            overshoot: overshoot * (1 + self.rounds).min(MAX_OVERSHOOTS) as f64,
            trust: &self.trust,
        };
        let anchored = self.anchored();
        let attempt = |limits: &mut Limits| {
            let field = Field::new(&self.surface, &self.violations, limits, &shaping);
            let short = SHORT_STEP * self.blend;
            let moved = step(&self.surface, &field.displacements, &anchored, short, limits, self.inspection.progress)?;
            Ok::<_, GapError>((field, moved))
        };
        let (mut field, mut moved) = attempt(&mut self.limits)?;
        // A blend that was drawn for a much deeper cut than the walls allow would take material to no end.
        let is_cut_short =
            |(vertex, asked): (usize, &f64)| *asked > self.limits.caps.at(vertex) + RESHAPING * self.blend;
        if field.required.iter().enumerate().any(is_cut_short) {
            (field, moved) = attempt(&mut self.limits)?;
        }
        let Moved { bvh, held } = moved;
        held.into_iter().chain(field.held).for_each(|(vertex, limit)| self.held_by[vertex] = limit);

        let gone = |vertex: usize| bvh.mesh().vertices()[vertex].distance(self.surface.positions[vertex]);
        let mut gained = false;
        for (vertex, &asked) in field.required.iter().enumerate().filter(|&(_, &asked)| asked > 0.0) {
            self.trust[vertex] =
                if gone(vertex) < DISTRUST * asked { DISTRUST * asked } else { 2.0 * self.trust[vertex] };
            gained |= gone(vertex) > overshoot / 2.0;
        }
        if gained {
            let moved = (0..field.required.len()).filter(|&vertex| gone(vertex) > 0.0);
            self.pending.extend(self.surface.faces_around_any(moved));
            self.pending.sort_unstable();
            self.pending.dedup();
            self.surface.move_to(bvh);
            self.violations.clear();
            self.rounds += 1;
        }
        Ok(gained)
    }

    /// The worst place of each region that still violates, the worst first. There are none unless the result has
    /// `failures`.
    pub fn unresolved(&self, failures: &[Violation<'a>]) -> Vec<Unresolved> {
        let violations = if self.is_clear() || failures.is_empty() { failures } else { &self.violations };
        let mut shortfalls = vec![0.0f64; self.surface.positions.len()];
        for found in violations {
            found.corners.into_iter().for_each(|vertex| shortfalls[vertex] = shortfalls[vertex].max(found.shortfall));
        }
        let worst = |mut region: Vec<usize>| {
            region.sort_by(|&a, &b| shortfalls[b].total_cmp(&shortfalls[a]));
            let limit = region.iter().map(|&vertex| self.held_by[vertex]).find(|&limit| limit != Limit::Unreachable);
            Unresolved {
                at: self.surface.positions[region[0]],
                shortfall: shortfalls[region[0]],
                limit: limit.unwrap_or(Limit::Unreachable),
            }
        };
        let regions = self.surface.groups(|vertex| shortfalls[vertex] > 0.0);
        let mut unresolved: Vec<Unresolved> = regions.into_iter().map(worst).collect();
        unresolved.sort_by(|a, b| b.shortfall.total_cmp(&a.shortfall));
        unresolved
    }
}

/// The new faces that are pieces of the `chosen` old ones.
fn pieces(old_faces: &[u32], chosen: &[usize]) -> Vec<usize> {
    let mut is_chosen = vec![false; old_faces.len()];
    chosen.iter().for_each(|&face| is_chosen[face] = true);
    (0..old_faces.len()).filter(|&face| is_chosen[old_faces[face] as usize]).collect()
}
