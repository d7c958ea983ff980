//! A visibility buffer: each pixel's nearest triangle and its depth, to be shaded afterwards.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::large;
use super::perspective::{Corners, Projected};
use super::target::{Cover, Sink, Target, Tile, keep_nearest};
use super::tiles::Rasterizer;
use crate::geom::{Camera, Sphere, Vec3};
use crate::memory::prefetch;
use crate::slab::Slab;

/// What a camera sees at the centre of each pixel: the nearest triangle and its depth.
/// [`Model::draw`](crate::cull::Model::draw) fills it.
#[derive(Clone, Debug)]
pub struct Frame {
    camera: Camera,
    target: Target,
    tiles: Vec<Pixels>,
    rasterizer: Box<Rasterizer>,
}

/// One cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Pixels {
    /// As [`Frame::key`] gives them.
    depths: Tile,
    ids: Tile<u32>,
}

impl Frame {
    /// Stands for the triangle where there is none.
    pub const SKY: u32 = u32::MAX;

    /// The empty picture of `camera`.
    pub fn new(camera: &Camera) -> Self {
        let target = Target::whole(0, 0);
        let rasterizer = Rasterizer::new();
        let mut frame = Self { camera: *camera, target, tiles: Vec::new(), rasterizer };
        frame.clear(camera);
        frame
    }

    /// Makes it the empty picture of `camera`, which may be of another size.
    pub fn clear(&mut self, camera: &Camera) {
        self.camera = *camera;
        self.target = Target::whole(camera.size()[0], camera.size()[1]);
        let empty = Pixels { depths: Tile([self.key(camera.far()); 8]), ids: Tile([Self::SKY; 8]) };
        self.tiles.clear();
        self.tiles.resize(self.target.tiles(), empty);
    }

    /// The camera whose picture it is.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The id of the triangle in a pixel and its depth along the view axis; `None` for sky or outside the picture.
    pub fn at(&self, x: usize, y: usize) -> Option<(u32, f32)> {
        let (tile, lane) = (x < self.target.columns && y < self.target.rows.end).then(|| self.target.place(x, y))?;
        let id = self.tiles[tile].ids.0[lane];
        let key = self.tiles[tile].depths.0[lane];
        (id != Self::SKY).then(|| (id, if self.camera.is_parallel() { key } else { -1.0 / key }))
    }

    /// Replaces `ids` and `depths` with those of row `y`, which must exist. Sky has [`SKY`](Self::SKY) and NaN.
    pub fn row(&self, y: usize, ids: &mut Vec<u32>, depths: &mut Vec<f32>) {
        let (first, lane) = self.target.place(0, y);
        let across = self.target.tiles_across();
        ids.resize(across * 4, 0);
        depths.resize(across * 4, 0.0);
        let places = ids.as_chunks_mut::<4>().0.iter_mut().zip(depths.as_chunks_mut::<4>().0);
        for (tile, (ids, depths)) in self.tiles[first..first + across].iter().zip(places) {
            *ids = tile.ids.0.as_chunks().0[lane / 4 % 2];
            *depths = tile.depths.0.as_chunks().0[lane / 4 % 2];
        }
        let parallel = self.camera.is_parallel();
        for (&id, depth) in ids.iter().zip(depths.iter_mut()) {
            let real = if parallel { *depth } else { -1.0 / *depth };
            *depth = if id == Self::SKY { f32::NAN } else { real };
        }
        ids.truncate(self.target.columns);
        depths.truncate(self.target.columns);
    }

    /// Draws both sides of the triangles with these ids, whose corners are relative to `origin`.
    pub(crate) fn draw(&mut self, origin: Vec3, triangles: &Slab<Corners>, ids: &[u32]) {
        dispatch!(Level::new(), simd => self.draw_with(simd, origin, triangles, ids));
    }

    #[inline(always)]
    fn draw_with<S: Simd>(&mut self, simd: S, origin: Vec3, triangles: &Slab<Corners>, ids: &[u32]) {
        let mut source = Projected::new(simd, &self.camera, origin, triangles, ids);
        let mut sink = Nearest { tiles: &mut self.tiles, ids };
        self.rasterizer.draw_from(simd, &mut source, 0..ids.len().div_ceil(8) as u32, &self.target, &mut sink);
        for (slot, corners) in source.clipped {
            large::draw(simd, corners, &self.target, slot, &mut sink);
        }
    }

    /// Fills the square that holds a small sphere's outline, at the depth of its centre.
    pub(crate) fn draw_speck(&mut self, id: u32, sphere: Sphere) {
        let Some(at) = self.camera.project(sphere.center).filter(|at| at.z >= self.camera.near()) else { return };
        let window = self.camera.window();
        let size = self.camera.size();
        let key = self.key(at.z);
        let [columns, rows] = [0, 1].map(|axis| {
            let scale = self.camera.scale()[axis];
            // Away from the view axis, perspective stretches it.
            let off_axis = at[axis] / scale + [window.left, -window.top][axis];
            let spread = if self.camera.is_parallel() { 1.0 } else { (1.0 + off_axis * off_axis).sqrt() / at.z };
            let half = sphere.radius * scale * spread;
            (at[axis] - half - 0.5).ceil() as usize..((at[axis] + half + 0.5) as usize).min(size[axis])
        });
        for (tile, lane) in
            rows.flat_map(|y| columns.clone().map(move |x| (x, y))).map(|(x, y)| self.target.place(x, y))
        {
            let Pixels { depths, ids } = &mut self.tiles[tile];
            if (key, id) < (depths.0[lane], ids.0[lane]) {
                depths.0[lane] = key;
                ids.0[lane] = id;
            }
        }
    }

    /// A depth in the form that is linear across the picture. The least is still the nearest.
    fn key(&self, depth: f64) -> f32 {
        if self.camera.is_parallel() { depth as f32 } else { (-1.0 / depth) as f32 }
    }
}

/// Keeps the nearest of the listed triangles.
struct Nearest<'a> {
    tiles: &'a mut [Pixels],
    ids: &'a [u32],
}

impl Sink for Nearest<'_> {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, tile: usize, slot: u32, cover: impl FnOnce() -> Cover<S>) {
        // Lanes past the end repeat a triangle that has been drawn.
        let Some(&id) = self.ids.get(slot as usize) else { return };
        let Pixels { depths, ids } = &mut self.tiles[tile];
        keep_nearest(simd, depths, ids, id, cover());
    }

    #[inline(always)]
    fn expect(&self, tile: usize) {
        prefetch(self.tiles.as_ptr().wrapping_add(tile));
    }
}
