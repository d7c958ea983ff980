//! The fixed part with enough vertices to show its map.

use super::{DistanceMap, Gap, GapError, Maps, Study, VertexGap};
use crate::geom::{Aabb, ConvexPolygon, Mesh, Pose, Triangle};
use crate::mesh::Refinement;
use crate::mesh::crop::{compacted, refine_to_length};
use crate::progress::Progress;
use crate::query::PreparedMesh;

/// Edges near the moving part are at most so many cells long.
const EDGE_CELLS: f64 = 8.0;
/// About 50 MB in a file.
const MAX_ADDED_FACES: usize = 2_000_000;
/// Where other directions count, nearness is also tried at so many poses.
const POSES: u32 = 32;

impl Study {
    /// Splits the faces of `given`, the fixed part's mesh, that are near the moving part and too coarse to show the
    /// map. Returns that mesh, and its vertices' values as [`vertex_gaps`](Self::vertex_gaps) gives them.
    pub fn mapped_mesh(
        &self,
        given: &Mesh,
        maps: &Maps,
        gap: &Gap,
        progress: Progress,
    ) -> Result<(Refinement, Vec<VertexGap>), GapError> {
        let (refinement, values) =
            rayon::join(|| self.refined(given, &maps.main), || self.vertex_gaps(maps, gap, progress));
        let mut values = values?;
        let known = values.len();
        let vertices = refinement.mesh.vertices();
        let faces = refinement.mesh.faces();
        values.resize(vertices.len(), VertexGap::FAR);

        // The pieces at the added vertices are measured as a mesh of their own, so that the rest is not prepared again.
        let touched = faces.iter().filter(|face| face.iter().any(|&vertex| vertex as usize >= known));
        let (pieces, used) = compacted(vertices, touched.copied().collect());
        if let Ok(pieces) = PreparedMesh::new(&pieces) {
            let found = self.gaps_on(&pieces.opened().sided_as(&self.fixed), maps, gap, progress)?;
            let added = used.into_iter().zip(found).filter(|&(vertex, _)| vertex as usize >= known);
            added.for_each(|(vertex, value)| values[vertex as usize] = value);
        }
        Ok((refinement, values))
    }

    fn refined(&self, given: &Mesh, map: &DistanceMap) -> Refinement {
        let longest = EDGE_CELLS * self.settings.cell;
        let parameters =
            self.trajectory.spread(POSES).into_iter().filter(|_| self.exact || !self.projections.is_empty());
        let poses: Vec<Pose> = parameters.map(|parameter| self.trajectory.relative(parameter, false)).collect();
        let is_wanted = |triangle: &Triangle| {
            let is_near = |pose: &Pose| {
                let sphere = ConvexPolygon::new(*triangle).sphere();
                self.moving.bvh.reaches(pose.apply(sphere.center), map.reach() + sphere.radius)
            };
            // Slivers that are narrower than a cell have their long edges' ends close together as it is.
            triangle.area_normal().length() > self.settings.cell.powi(2)
                && (is_mapped(map, triangle) || poses.iter().any(is_near))
        };
        refine_to_length(given, longest, MAX_ADDED_FACES, is_wanted)
    }
}

/// Whether the map has a value within the box around a triangle.
fn is_mapped(map: &DistanceMap, triangle: &Triangle) -> bool {
    let frame = map.frame();
    let around = Aabb::around(triangle.0.map(|corner| frame.local(corner))).grown(frame.cell());
    let [low, high] = [around.min, around.max].map(|corner| frame.cell_of(corner));
    let mut rest = map.samples();
    for row in low[1]..=high[1] {
        rest = &rest[rest.partition_point(|sample| (sample.cell[1], sample.cell[0]) < (row, low[0]))..];
        let mut within = rest.iter().take_while(|sample| sample.cell[1] == row && sample.cell[0] <= high[0]);
        if within.any(|sample| (around.min.z..=around.max.z).contains(&f64::from(sample.height))) {
            return true;
        }
    }
    false
}
