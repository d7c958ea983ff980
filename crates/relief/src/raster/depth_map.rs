//! A depth buffer (z-buffer) under a parallel projection.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::projection::Projection;
use super::select::Selection;
use super::target::{Cover, Least, Sink, Target, Tile, keep_nearest};
use super::tiles::Rasterizer;
use crate::index::Bvh;

/// Threads share a map in bands of a multiple of this many rows. Thinner ones would set up most triangles twice.
const BAND_ROWS: usize = 32;

/// The nearest depth in each cell of a grid, and if asked the face that is there.
///
/// ```
/// use relief::geom::{Vec3, shapes};
/// use relief::index::Bvh;
/// use relief::raster::{DepthMap, Projection};
///
/// let ball = Bvh::new(shapes::sphere(Vec3::new(5.0, 5.0, 0.0), 4.0, 64)?);
/// let from_above = Projection::new(Vec3::Z * 10.0, Vec3::X * 10.0, Vec3::Y * 10.0, -Vec3::Z);
/// let mut map = DepthMap::new(100, 100)?;
/// map.draw(&ball, &from_above);
/// assert!((map.depth(50, 50).unwrap() - 6.0).abs() < 0.01);
/// assert_eq!(map.depth(0, 0), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct DepthMap {
    target: Target,
    depths: Vec<Tile>,
    /// Empty unless faces are kept.
    faces: Vec<Tile<u32>>,
}

/// A [`DepthMap`] of this many columns and rows cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("a map of {0} by {1} cells is not possible: each side must be from 1 to {max}", max = DepthMap::MAX_SIDE)]
pub struct SizeError(usize, usize);

impl DepthMap {
    /// The most columns or rows that a map can have.
    pub const MAX_SIDE: usize = 8192;

    /// An empty map of depths alone.
    pub fn new(columns: usize, rows: usize) -> Result<Self, SizeError> {
        if [columns, rows].iter().any(|side| !(1..=Self::MAX_SIDE).contains(side)) {
            return Err(SizeError(columns, rows));
        }
        let target = Target::whole(columns, rows);
        Ok(Self { depths: vec![Tile([f32::INFINITY; 8]); target.tiles()], faces: Vec::new(), target })
    }

    /// An empty map that also keeps the face in each cell.
    pub fn with_faces(columns: usize, rows: usize) -> Result<Self, SizeError> {
        let map = Self::new(columns, rows)?;
        Ok(Self { faces: vec![Tile([0; 8]); map.depths.len()], ..map })
    }

    /// How many cells it has across.
    #[inline]
    pub fn columns(&self) -> usize {
        self.target.columns
    }

    /// How many cells it has down.
    #[inline]
    pub fn rows(&self) -> usize {
        self.target.rows.end
    }

    /// Empties every cell.
    pub fn clear(&mut self) {
        self.depths.fill(Tile([f32::INFINITY; 8]));
    }

    /// Draws both sides of every face over what is there, keeping the nearer. It uses rayon's current pool, and the
    /// result is the same on any number of threads.
    pub fn draw(&mut self, tree: &Bvh, projection: &Projection) {
        let threads = rayon::current_num_threads();
        let band_rows = self.rows().div_ceil(if threads > 1 { 2 * threads } else { 1 }).next_multiple_of(BAND_ROWS);
        let band_tiles = band_rows / 2 * self.target.tiles_across();
        let mut faces = self.faces.chunks_mut(band_tiles);
        let bands: Vec<_> = self.depths.chunks_mut(band_tiles).map(|depths| (depths, faces.next())).collect();
        bands.into_par_iter().enumerate().for_each(|(band, (depths, faces))| {
            let rows = band * band_rows..self.target.rows.end.min((band + 1) * band_rows);
            let target = Target { rows, ..self.target.clone() };
            let mut selection = Selection::default();
            let batches = selection.all(tree, projection, &target);
            match faces {
                Some(faces) => {
                    Rasterizer::new().draw(tree, batches, projection, &target, &mut LeastFace { tree, depths, faces })
                }
                None => Rasterizer::new().draw(tree, batches, projection, &target, &mut Least(depths)),
            }
        });
    }

    /// The depth in a cell; `None` if nothing was drawn there or it is off the map.
    #[inline]
    pub fn depth(&self, column: usize, row: usize) -> Option<f32> {
        let (tile, lane) = (column < self.columns() && row < self.rows()).then(|| self.target.place(column, row))?;
        Some(self.depths[tile].0[lane]).filter(|&depth| depth < f32::INFINITY)
    }

    /// The index in its mesh of the face in a cell; `None` where there is no depth, or if faces are not kept.
    #[inline]
    pub fn face(&self, column: usize, row: usize) -> Option<u32> {
        self.depth(column, row)?;
        let (tile, lane) = self.target.place(column, row);
        Some(self.faces.get(tile)?.0[lane])
    }
}

/// Keeps each cell's least depth and its face; of equally near faces, the one with the least index.
struct LeastFace<'a> {
    tree: &'a Bvh,
    depths: &'a mut [Tile],
    faces: &'a mut [Tile<u32>],
}

impl Sink for LeastFace<'_> {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, tile: usize, slot: u32, cover: impl FnOnce() -> Cover<S>) {
        keep_nearest(simd, &mut self.depths[tile], &mut self.faces[tile], self.tree.face_in_slot(slot), cover());
    }
}
