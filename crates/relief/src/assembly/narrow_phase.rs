//! The narrow phase: one pair of parts along its course.
//!
//! 1. The nearest approach within reach is found by continuous collision detection, which stops at the first crossing.
//! 2. Where faces cross or touch, or a shell is buried, the deepest point is sought over the whole course.
//! 3. The first failure is found by bisection in time, between the start and a moment that is known to fail.

use super::course::Course;
use super::parts::{Assembly, AssemblyError};
use crate::gap::{cell_for_sizes, face_open_parts};
use crate::geom::{Mesh, Vec3};
use crate::motion::{Interval, JointMotion};
use crate::progress::{Progress, Stopped};
use crate::query::distance::deepest;
use crate::query::{Distance, MeshPair, PreparedMesh};

/// Parts touch while they overlap by this share of the whole assembly, if that is more than their own rounding: its
/// file placed them with six or seven digits. It is never more than the second share of the smaller part.
const PLACING: f64 = 5e-7;
const MOST_PLACING: f64 = 1e-4;

/// How near a pair comes, at its worst.
#[derive(Clone, Copy, Debug)]
pub(super) struct Worst {
    pub found: Distance,
    /// The parts hold two copies of a solid in one position.
    pub coincident: bool,
}

pub(super) struct PartPair<'a> {
    /// The index of the part that answers are given on, and of the other.
    pub parts: [usize; 2],
    pub course: Course<'a>,
    meshes: [PreparedMesh; 2],
    tolerance: f64,
    /// Depths are right to a hundredth of this.
    pub resolution: f64,
}

impl<'a> PartPair<'a> {
    pub fn new(assembly: &Assembly, motion: &'a JointMotion, mut parts: [usize; 2]) -> Result<Self, AssemblyError> {
        // The smaller one is carried, since motion bounds are those of its farthest point.
        let size = |part: usize| assembly.parts()[part].mesh.size();
        if size(parts[0]) < size(parts[1]) {
            parts.reverse();
        }
        let [larger, smaller] = parts.map(size);
        let course = Course::new(assembly.mechanism(), motion, parts.map(|part| &assembly.parts()[part]))?;
        let meshes = parts.map(|part| assembly.parts()[part].mesh.clone());
        let resolution = cell_for_sizes(smaller, larger);
        let own = MeshPair::new(&meshes[0], &meshes[1], &course.trajectory, resolution).tolerance;
        let tolerance = own.max((PLACING * assembly.bounds().size().length()).min(MOST_PLACING * smaller));
        Ok(Self { parts, course, meshes, tolerance, resolution })
    }

    fn pair(&self) -> MeshPair<'_> {
        let [fixed, moving] = &self.meshes;
        let Self { tolerance, resolution, .. } = *self;
        MeshPair { fixed, moving, trajectory: &self.course.trajectory, tolerance, resolution }
    }

    /// What a distance may fall short of a required one by: the rounding of a 32-bit file.
    fn slack(&self, required: f64) -> f64 {
        (self.tolerance / 8.0).min(required.abs() / 1e3)
    }

    /// Whether the parts keep a distance. Those that intersect keep none of zero or more.
    pub fn keeps(&self, worst: &Worst, required: f64) -> bool {
        worst.found.distance >= required - self.slack(required)
            && !(worst.found.intersecting && required >= 0.0)
            && !worst.coincident
    }

    /// Whether the parts come within a distance.
    pub fn is_within(&self, worst: &Worst, distance: f64) -> bool {
        worst.found.distance <= distance + self.tolerance
    }

    /// The worst moment, if the parts may come within `reach`.
    pub fn worst(&mut self, reach: f64, progress: Progress) -> Result<Option<Worst>, Stopped> {
        let Some(first) = self.contact(reach, progress)? else { return Ok(None) };
        let pair = self.pair();
        let found = deepest(pair, first, progress)?;
        let coincident = found.intersecting && (pair.has_copy(self.course.start) || pair.has_copy(found.parameter));
        Ok(Some(Worst { found, coincident }))
    }

    /// Whether the parts keep a distance, with no more work than that takes to tell.
    pub fn is_clear(&mut self, required: f64, progress: Progress) -> Result<bool, Stopped> {
        if required < 0.0 {
            return Ok(self.worst(0.0, progress)?.is_none_or(|worst| self.keeps(&worst, required)));
        }
        let pair = self.pair();
        if pair.approach_within(pair.trajectory.whole(), required - self.slack(required)).is_some() {
            return Ok(false);
        }
        // What is left is burial, and faces that touch and pass through each other along their edges.
        Ok(self.contact(0.0, progress)?.is_none_or(|found| !found.intersecting))
    }

    /// The least distance if the parts may come within `reach`, or else some moment at which they intersect.
    fn contact(&mut self, reach: f64, progress: Progress) -> Result<Option<Distance>, Stopped> {
        let start = self.course.start;
        let nearest = self.pair().nearest_within(start, reach + 3.0 * self.tolerance, progress)?;
        let touching = nearest.filter(|nearest| nearest.distance <= self.tolerance);
        let is_buried = !nearest.is_some_and(|nearest| nearest.intersecting) && self.pair().has_buried_shell(start);
        let suspects: Vec<f64> =
            is_buried.then_some(start).into_iter().chain(touching.map(|it| it.parameter)).collect();
        let Some(&first) = suspects.first() else { return Ok(nearest) };
        self.face_each_other(first);
        // Through a motion, a crossing only starts the search for the deepest point.
        if nearest.is_some_and(|nearest| nearest.intersecting) && !self.course.trajectory.is_still() {
            return Ok(nearest);
        }
        Ok(self.pair().depth_at(&suspects, progress)?.or(nearest))
    }

    /// Turns open shells toward the other part, as that stands at a parameter.
    fn face_each_other(&mut self, parameter: f64) {
        if !self.meshes.iter().all(PreparedMesh::is_closed) {
            face_open_parts(self.meshes.each_mut(), self.course.trajectory.carried(parameter));
        }
    }

    /// The row in which the parts first fail to keep a distance, which they do not keep at their worst.
    pub fn first_failure(&self, worst: &Worst, required: f64, progress: Progress) -> Result<f64, Stopped> {
        let pair = self.pair();
        let start = self.course.start;
        let fails_in = |interval: Interval| match required < 0.0 {
            true => pair.deeper_than(interval, self.slack(required) - required, progress),
            false => Ok(pair.approach_within(interval, required - self.slack(required))),
        };
        let is_buried = || pair.has_buried_shell(start) && pair.deeper_than([start; 2], 0.0, progress) != Ok(None);
        if pair.trajectory.is_still()
            || (worst.coincident && pair.has_copy(start))
            || fails_in([start; 2])?.is_some()
            || (required >= 0.0 && is_buried())
        {
            return Ok(0.0);
        }
        let mut first = self.course.row(worst.found.parameter);
        for end in pair.trajectory.whole().into_iter().filter(|&end| end != start) {
            let between = |a: f64, b: f64| [a.min(b), a.max(b)];
            let is_on_this_side = (worst.found.parameter - start) * (end - start) > 0.0;
            let known = if is_on_this_side { Some(worst.found.parameter) } else { fails_in(between(start, end))? };
            let Some(mut failing) = known else { continue };
            let mut clear = start;
            // Halving never goes deeper than a float has bits.
            for _ in 0..f64::MANTISSA_DIGITS {
                if pair.trajectory.travel(between(clear, failing)) <= self.tolerance {
                    break;
                }
                let middle = clear.midpoint(failing);
                match fails_in(between(clear, middle))? {
                    Some(earlier) => failing = earlier,
                    None => clear = middle,
                }
            }
            first = first.min(self.course.row(failing));
        }
        Ok(first)
    }

    /// The volume common to the parts at their worst, if both are closed.
    pub fn volume(&self, worst: &Worst) -> Option<f64> {
        match worst.found.intersecting {
            true => self.pair().volume_at(worst.found.parameter),
            false => self.meshes.iter().all(PreparedMesh::is_closed).then_some(0.0),
        }
    }

    /// The surface of the common volume at the start, in the coordinates of the first of [`parts`](Self::parts).
    pub fn overlap(&mut self) -> Mesh {
        self.face_each_other(self.course.start);
        let triangles = self.pair().common_surface(self.course.start);
        let corners: Vec<Vec3> = triangles.iter().flat_map(|triangle| triangle.0).collect();
        let faces = (0..triangles.len() as u32).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]);
        Mesh::trusted(corners, faces.collect())
    }
}
