//! Two copies of a solid in one position. Neither surface is inside the other, so no depth shows the overlap.

use super::pair::MeshPair;

/// A copy lies within this share of its size of the original, which allows for another tessellation.
const NEAR: f64 = 0.005;
/// The cosine above which two faces look the same way.
const ALIKE: f64 = 0.7;
/// So many faces of a shell stand for all.
const WITNESSES: usize = 256;

impl MeshPair<'_> {
    /// Whether, at a parameter, a whole closed shell of one mesh lies on faces of the other that look the same way.
    pub(crate) fn has_copy(self, parameter: f64) -> bool {
        [false, true].into_iter().any(|of_moving| {
            let [mesh, other] = self.meshes(of_moving);
            let pose = self.trajectory.relative(parameter, of_moving);
            let mut counts = vec![0usize; mesh.shells.len()];
            mesh.shell_of_face.iter().for_each(|&shell| counts[shell as usize] += 1);
            // For each shell, the area of its witnesses that lie on the other mesh and of those that do not.
            let mut areas = vec![[0.0; 2]; mesh.shells.len()];
            let mut seen = vec![0; mesh.shells.len()];
            for (face, &shell) in mesh.shell_of_face.iter().enumerate() {
                let shell = shell as usize;
                seen[shell] += 1;
                if !mesh.shells[shell].closed || seen[shell] % counts[shell].div_ceil(WITNESSES) != 0 {
                    continue;
                }
                let triangle = mesh.mesh().triangle(face);
                let normal = pose.rotation.apply(triangle.area_normal());
                let near = self.resolution.min(NEAR * mesh.shells[shell].area.sqrt()).max(self.tolerance);
                let nearest = other.bvh.nearest(pose.apply(triangle.centroid()), near);
                let is_on =
                    nearest.is_some_and(|nearest| other.normal(nearest.face).dot(normal) > ALIKE * normal.length());
                areas[shell][usize::from(!is_on)] += normal.length();
            }
            areas.iter().any(|[on, off]| *on > 50.0 * off)
        })
    }
}
