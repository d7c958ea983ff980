//! The fixed part with enough vertices to show its map.

use std::sync::Arc;

use super::{DistanceMap, GapError, Study};
use crate::geom::{Aabb, ConvexPolygon, Mesh, Pose, Triangle};
use crate::mesh::{Refinement, refine};
use crate::query::PreparedMesh;

/// Edges near the moving part are at most so many cells long.
const EDGE_CELLS: f64 = 8.0;
/// About 50 MB in a file.
const MAX_ADDED_FACES: usize = 2_000_000;
/// Where other directions count, nearness is also tried at so many poses.
const POSES: u32 = 32;

impl Study {
    /// Splits the faces of `given`, the fixed part's mesh, that are near the moving part and too coarse to show `map`.
    /// Returns that mesh, and the study whose [`vertex_gaps`](Self::vertex_gaps) are those of its vertices.
    pub fn refined(&self, given: &Mesh, map: &DistanceMap) -> Result<(Refinement, Self), GapError> {
        let longest = EDGE_CELLS * self.settings.cell;
        let parameters =
            self.trajectory.spread(POSES).into_iter().filter(|_| self.exact || !self.projections.is_empty());
        let poses: Vec<Pose> = parameters.map(|parameter| self.trajectory.relative(parameter, false)).collect();
        let too_coarse = |triangle: &Triangle| {
            let sphere = ConvexPolygon::new(*triangle).sphere();
            let is_near = |pose: &Pose| self.moving.bvh.reaches(pose.apply(sphere.center), map.reach() + sphere.radius);
            // Slivers that are narrower than a cell have their long edges' ends close together as it is.
            triangle.edges().iter().any(|[from, to]| from.distance(*to) > longest)
                && triangle.area_normal().length() > self.settings.cell.powi(2)
                && (is_mapped(map, triangle) || poses.iter().any(is_near))
        };
        let refinement = refine(given, MAX_ADDED_FACES, too_coarse);
        if refinement.mesh.vertices().len() == given.vertices().len() {
            return Ok((refinement, self.clone()));
        }
        let fixed = PreparedMesh::new(&refinement.mesh)?.sided_as(&self.fixed);
        Ok((refinement, Self { fixed: Arc::new(fixed), ..self.clone() }))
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
