//! Deferred shading: from the triangle and depth in each pixel to its colour.

use rayon::prelude::*;
use relief::cull::Model;
use relief::geom::Camera;
use relief::raster::Frame;

use super::awareness::Awareness;
use super::pixel::{Pixel, mix, opaque, steps};
use super::row::Row;
use super::style::{Backdrop, Style};
use crate::{Canvas, Color};

const HORIZON: Pixel = opaque([206, 221, 235]);
const ZENITH: Pixel = opaque([58, 116, 196]);
const NADIR: Pixel = opaque([150, 160, 172]);
/// Rows that are shaded together on one thread.
const BAND: usize = 32;

pub(crate) struct Shader<'a> {
    pub style: Style,
    pub awareness: Option<Awareness<'a>>,
    /// Of the triangles, from 0 to 1.
    pub opacity: f32,
}

impl Shader<'_> {
    pub fn shade(&self, model: &Model, frame: &Frame) -> Canvas {
        let [width, height] = frame.camera().size();
        let mut canvas = Canvas::new(width, height, Color::CLEAR);
        canvas.bytes_mut().par_chunks_mut(4 * width * BAND).enumerate().for_each(|(band, bytes)| {
            let mut row = Row::default();
            let mut above = Row::default();
            let mut pixels = vec![0; width];
            row.load(frame, (band * BAND).saturating_sub(1));
            for (y, bytes) in (band * BAND..).zip(bytes.chunks_mut(4 * width)) {
                std::mem::swap(&mut row, &mut above);
                row.load(frame, y);
                self.shade_row(model, frame.camera(), [&row, &above], &mut pixels);
                bytes.as_chunks_mut().0.iter_mut().zip(&pixels).for_each(|(to, pixel)| *to = pixel.to_le_bytes());
            }
        });
        canvas
    }

    fn shade_row(&self, model: &Model, camera: &Camera, [row, above]: [&Row; 2], pixels: &mut [Pixel]) {
        for (pixel, &id) in pixels.iter_mut().zip(&row.ids) {
            *pixel = if id == Frame::SKY { 0 } else { opaque(model.color(id)) };
        }
        if let Some(awareness) = &self.awareness {
            awareness.paint_ground(camera, [row, above], pixels);
        }
        if let Some(haze) = self.style.haze.map(|haze| haze as f32) {
            for (pixel, &depth) in pixels.iter_mut().zip(&row.depths) {
                *pixel = mix(*pixel, HORIZON, steps(depth / (depth + haze)));
            }
        }
        if self.style.wireframe {
            let inside = if self.style.backdrop == Backdrop::Plain(Color::CLEAR) { 0 } else { opaque([14, 18, 24]) };
            for (x, pixel) in pixels.iter_mut().enumerate() {
                let is_edge = row.ids[x] != above.ids[x] || row.ids[x] != row.ids[x.saturating_sub(1)];
                *pixel = if is_edge { mix(*pixel, u32::MAX, 48) } else { inside };
            }
        }
        if self.opacity < 1.0 {
            pixels.iter_mut().for_each(|pixel| *pixel = mix(0, *pixel, steps(self.opacity)));
        }
        // A run at a time: most rows are all ground or nearly all sky.
        let mut x = 0;
        for run in row.ids.chunk_by(|a, b| (*a == Frame::SKY) == (*b == Frame::SKY)) {
            if run[0] == Frame::SKY {
                self.backdrop(camera, row, x, &mut pixels[x..x + run.len()]);
            }
            x += run.len();
        }
    }

    fn backdrop(&self, camera: &Camera, row: &Row, first: usize, pixels: &mut [Pixel]) {
        match self.style.backdrop {
            Backdrop::Plain(Color([red, green, blue, opacity])) => {
                pixels.fill(mix(0, opaque([red, green, blue]), steps(f32::from(opacity) / 255.0)));
            }
            Backdrop::Sky => {
                for (x, pixel) in (first as i32..).zip(pixels.iter_mut()) {
                    let elevation = row.elevation(x as f32);
                    let far_side = if elevation < 0.0 { NADIR } else { ZENITH };
                    *pixel = mix(HORIZON, far_side, steps(1.25 * elevation.abs() / (elevation.abs() + 0.25)));
                }
            }
        }
        if let Some(awareness) = &self.awareness {
            awareness.paint_void(camera, row, first, self.style.backdrop != Backdrop::Sky, pixels);
        }
    }
}

/// Colours each pixel of a frame that `model` has been drawn into.
pub fn shade(model: &Model, frame: &Frame, style: &Style) -> Canvas {
    Shader { style: *style, awareness: None, opacity: 1.0 }.shade(model, frame)
}
