//! The ground that a scan gives: the TIN of its points, or a mesh that keeps its own faces.

use rayon::prelude::*;
use relief::geom::{Aabb, Mesh, Vec3};
use relief::index::Bvh;
use relief::terrain::Scanner;

/// Positions that are worth a thread.
const SHARD: usize = 1024;

/// A terrain to be asked or written.
#[derive(Clone, Copy, Debug)]
pub struct TerrainView<'a> {
    pub(super) scanner: &'a Scanner,
    /// If there are such, the scanner has no points.
    pub(super) own_faces: Option<&'a Bvh>,
}

impl<'a> From<&'a Scanner> for TerrainView<'a> {
    fn from(scanner: &'a Scanner) -> Self {
        Self { scanner, own_faces: None }
    }
}

impl TerrainView<'_> {
    /// How many vertices it has.
    pub fn vertex_count(self) -> usize {
        self.own_faces.map_or_else(|| self.scanner.terrain().vertex_count(), |tree| tree.mesh().vertices().len())
    }

    /// A box around them.
    pub fn bounds(self) -> Aabb {
        self.own_faces.map_or_else(|| self.scanner.terrain().bounds(), |tree| tree.mesh().bounds())
    }

    /// The vertices in their order, and faces that run counter-clockwise from above.
    pub fn to_mesh(self) -> Mesh {
        self.own_faces.map_or_else(|| self.scanner.to_mesh(), |tree| tree.mesh().clone())
    }

    /// The height at each position, or `None` where there is no ground.
    pub fn heights(self, positions: &[[f64; 2]]) -> Vec<Option<f64>> {
        let Some(tree) = self.own_faces else { return self.scanner.heights(positions) };
        positions.par_iter().with_min_len(SHARD).map(|&[x, y]| tree.height(x, y)).collect()
    }

    /// The upward unit normal at (x, y), or `None` where there is no ground.
    pub fn normal(self, x: f64, y: f64) -> Option<Vec3> {
        let Some(tree) = self.own_faces else { return self.scanner.normal(x, y) };
        let above = Vec3::new(x, y, tree.height(x, y)? + 1.0);
        let (face, _) = tree.first_hit(above, -Vec3::Z, f64::INFINITY)?;
        tree.mesh().triangle(face as usize).area_normal().normalized()
    }
}
