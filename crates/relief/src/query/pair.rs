use super::prepared::PreparedMesh;
use crate::motion::Trajectory;

/// Overlaps up to this share of the smaller mesh are touching: a few roundings of a 32-bit file.
const TOUCHING: f64 = 2e-6;
/// A few roundings of a 64-bit coordinate, as a share of its size.
const ROUNDING: f64 = 1e-14;

/// Two prepared meshes and the trajectory of one of them: what every query between two meshes is asked of.
///
/// Answers are in the fixed mesh's coordinates. Work runs on rayon's current pool, with the same result on any number
/// of threads.
#[derive(Clone, Copy, Debug)]
pub struct MeshPair<'a> {
    pub(crate) fixed: &'a PreparedMesh,
    pub(crate) moving: &'a PreparedMesh,
    pub(crate) trajectory: &'a Trajectory,
    /// Overlaps no deeper than this are touching.
    pub(crate) tolerance: f64,
    /// The length that searches measure their precision by.
    pub(crate) resolution: f64,
}

impl<'a> MeshPair<'a> {
    /// The pair whose depths are right to a hundredth of `resolution`. A finer one takes longer where parts overlap.
    pub fn new(fixed: &'a PreparedMesh, moving: &'a PreparedMesh, trajectory: &'a Trajectory, resolution: f64) -> Self {
        let farthest = |mesh: &PreparedMesh| mesh.bvh.origin().abs().max_element();
        let tolerance =
            (TOUCHING * fixed.size().min(moving.size())).max(ROUNDING * farthest(fixed).max(farthest(moving)));
        Self { fixed, moving, trajectory, tolerance, resolution }
    }

    /// The same solids without their hidden faces.
    pub(crate) fn exposed(self) -> Self {
        let (fixed, moving) = rayon::join(|| self.fixed.exposed(), || self.moving.exposed());
        Self { fixed, moving, ..self }
    }

    /// The moving mesh and the fixed one, or else the reverse.
    pub(crate) fn meshes(&self, moving_first: bool) -> [&'a PreparedMesh; 2] {
        if moving_first { [self.moving, self.fixed] } else { [self.fixed, self.moving] }
    }
}
