//! The ground that a scan gives: the TIN of its points, or a mesh that keeps its own faces.

use std::ops::Range;

use rayon::prelude::*;
use relief::geom::{Aabb, Mesh, Vec3};
use relief::index::Bvh;
use relief::terrain::{IndexedTin, Palette, Scanner};
use relief_draw::plan::SurveyTrack;
use relief_io::MeshExport;

/// Positions that are worth a thread.
const SHARD: usize = 1024;

/// A terrain to be asked or written.
#[derive(Clone, Copy, Debug)]
pub struct TerrainView<'a> {
    pub(super) scanner: &'a Scanner,
    /// If there are such, they are the terrain.
    pub(super) own_faces: Option<&'a Bvh>,
    /// The runs of the scanner's vertices that are soundings, and how many of all its vertices were measured.
    pub(super) soundings: &'a [Range<usize>],
    pub(super) measured: usize,
}

impl<'a> From<&'a Scanner> for TerrainView<'a> {
    fn from(scanner: &'a Scanner) -> Self {
        Self { scanner, own_faces: None, soundings: &[], measured: 0 }
    }
}

/// A terrain's vertices and faces, in place.
pub(crate) enum Faces<'a> {
    Own(&'a Mesh),
    Tin(IndexedTin<'a>),
}

impl Faces<'_> {
    pub fn count(&self) -> usize {
        match self {
            Self::Own(mesh) => mesh.faces().len(),
            Self::Tin(tin) => tin.face_count(),
        }
    }

    pub fn vertex(&self, number: usize) -> Vec3 {
        match self {
            Self::Own(mesh) => mesh.vertices()[number],
            Self::Tin(tin) => tin.vertex(number),
        }
    }

    /// Their area in plan.
    pub fn area(&self) -> f64 {
        let triangle = |face: usize| match self {
            Self::Own(mesh) => mesh.triangle(face),
            Self::Tin(tin) => tin.triangle(face),
        };
        let of_shard = |faces: Vec<usize>| faces.into_iter().map(|face| triangle(face).area_normal().z.abs()).sum();
        (0..self.count()).into_par_iter().chunks(SHARD).map(of_shard).collect::<Vec<f64>>().into_iter().sum()
    }

    pub fn colors(&self, palette: &Palette) -> Vec<[u8; 3]> {
        match self {
            Self::Own(mesh) => palette.vertex_colors(mesh),
            Self::Tin(tin) => palette.tin_colors(tin),
        }
    }

    pub fn export(&self) -> MeshExport<'_> {
        match self {
            Self::Own(mesh) => MeshExport::new(mesh),
            Self::Tin(tin) => MeshExport::of_tin(tin),
        }
    }
}

impl<'a> TerrainView<'a> {
    pub(crate) fn faces(self) -> Faces<'a> {
        self.own_faces.map_or_else(|| Faces::Tin(self.scanner.indexed()), |tree| Faces::Own(tree.mesh()))
    }

    /// The least box around the vertices, as `locate` moves them.
    pub(crate) fn bounds_by(self, faces: &Faces, locate: impl Fn(Vec3) -> Vec3 + Sync) -> Aabb {
        let located = (0..self.vertex_count()).into_par_iter().map(|number| locate(faces.vertex(number)));
        located.fold(|| Aabb::EMPTY, Aabb::including).reduce(|| Aabb::EMPTY, Aabb::union)
    }

    /// Where it was measured, if it is a bed that was sounded.
    pub(crate) fn track(self) -> Option<SurveyTrack> {
        let tin = (!self.soundings.is_empty()).then(|| self.scanner.indexed())?;
        Some(SurveyTrack {
            points: (0..self.measured).map(|number| tin.vertex(number)).collect(),
            runs: self.soundings.to_vec(),
        })
    }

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
