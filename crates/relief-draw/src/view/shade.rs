//! From the triangle and depth in each pixel to its colour.

use rayon::prelude::*;
use relief::cull::Model;
use relief::geom::{Camera, Vec3};
use relief::raster::Frame;

use super::{Backdrop, Style};
use crate::{Canvas, Color};

const HORIZON: [u8; 3] = [206, 221, 235];
const ZENITH: [u8; 3] = [58, 116, 196];
const NADIR: [u8; 3] = [150, 160, 172];
/// Ground that has not been sensed, and the stripes across it.
const UNKNOWN: [[u8; 3]; 2] = [[52, 54, 64], [78, 80, 94]];
const RED: [u8; 3] = [226, 38, 32];
const YELLOW: [u8; 3] = [240, 204, 40];
/// Rows that are shaded together on one thread.
const BAND: usize = 32;

/// What a pilot's display adds to a view.
#[derive(Clone, Copy)]
pub(crate) struct Awareness<'a> {
    /// Ground above the first height is red, and above the second yellow.
    pub heights: [f64; 2],
    /// For each triangle, whether it only bridges a gap between sensed points.
    pub bridges: &'a [bool],
}

pub(crate) struct Shader<'a> {
    pub style: Style,
    pub awareness: Option<Awareness<'a>>,
    /// Of the triangles, from 0 to 1.
    pub opacity: f32,
}

/// Red, green, blue and opacity from the lowest byte up, the colours multiplied by the opacity.
type Pixel = u32;

#[inline(always)]
fn opaque([red, green, blue]: [u8; 3]) -> Pixel {
    u32::from_le_bytes([red, green, blue, 255])
}

/// The pixel `share` 256ths of the way to `to`, two channels at a time.
#[inline(always)]
fn mix(from: Pixel, to: Pixel, share: u32) -> Pixel {
    let pair = |shift: u32| (from >> shift & 0xff_00ff) * (256 - share) + (to >> shift & 0xff_00ff) * share;
    (pair(0) >> 8 & 0xff_00ff) | (pair(8) & 0xff00_ff00)
}

/// `color` at about the brightness of `ground`, so that slopes still show.
#[inline(always)]
fn tinted(ground: Pixel, color: Pixel) -> Pixel {
    let brightness = (ground & 255) + 2 * (ground >> 8 & 255) + (ground >> 16 & 255);
    mix(0xff00_0000, color, (24 + brightness * 3 / 8).min(256))
}

/// The height above the eye of what a row's pixels see, as `start + x · step`, and the length of their rays.
struct Rays {
    /// For each unit of depth.
    rise: [f32; 2],
    /// At no depth, which only a parallel view has.
    base: [f32; 2],
    across: [f32; 2],
    up: f32,
}

impl Rays {
    fn of_row(camera: &Camera, y: usize) -> Self {
        let at_origin = camera.with_pose(relief::geom::Pose::new(camera.pose().rotation, Vec3::ZERO));
        let height = |x: f64, depth: f64| at_origin.unproject(x, y as f64 + 0.5, depth).z;
        let line = |value: &dyn Fn(f64) -> f64| [value(0.5) as f32, (value(1.5) - value(0.5)) as f32];
        let (window, [across, down]) = (camera.window(), camera.scale());
        let spread = f64::from(u8::from(!camera.is_parallel()));
        Self {
            rise: line(&|x| height(x, 1.0) - height(x, 0.0)),
            base: line(&|x| height(x, 0.0)),
            across: line(&|x| spread * (window.left + x / across)),
            up: (spread * (window.top - (y as f64 + 0.5) / down)) as f32,
        }
    }

    #[inline(always)]
    fn height(&self, x: f32, depth: f32) -> f32 {
        self.base[0] + x * self.base[1] + (self.rise[0] + x * self.rise[1]) * depth
    }

    /// The sine of the ray's angle above the horizon.
    #[inline(always)]
    fn elevation(&self, x: f32) -> f32 {
        let across = self.across[0] + x * self.across[1];
        (self.rise[0] + x * self.rise[1]) / (1.0 + across * across + self.up * self.up).sqrt()
    }
}

#[derive(Default)]
struct Row {
    ids: Vec<u32>,
    depths: Vec<f32>,
}

impl Shader<'_> {
    pub fn shade(&self, model: &Model, frame: &Frame) -> Canvas {
        let [width, height] = frame.camera().size();
        let mut canvas = Canvas::new(width, height, Color::CLEAR);
        canvas.bytes_mut().par_chunks_mut(4 * width * BAND).enumerate().for_each(|(band, bytes)| {
            let (mut row, mut above, mut pixels) = (Row::default(), Row::default(), vec![0; width]);
            frame.row((band * BAND).saturating_sub(1), &mut row.ids, &mut row.depths);
            for (y, bytes) in (band * BAND..).zip(bytes.chunks_mut(4 * width)) {
                std::mem::swap(&mut row, &mut above);
                frame.row(y, &mut row.ids, &mut row.depths);
                self.shade_row(model, frame.camera(), y, [&row, &above], &mut pixels);
                bytes.as_chunks_mut().0.iter_mut().zip(&pixels).for_each(|(to, pixel)| *to = pixel.to_le_bytes());
            }
        });
        canvas
    }

    fn shade_row(&self, model: &Model, camera: &Camera, y: usize, [row, above]: [&Row; 2], pixels: &mut [Pixel]) {
        let rays = Rays::of_row(camera, y);
        for (pixel, &id) in pixels.iter_mut().zip(&row.ids) {
            *pixel = if id == Frame::SKY { 0 } else { opaque(model.color(id)) };
        }
        if let Some(awareness) = &self.awareness {
            awareness.paint(camera, &rays, y, [row, above], pixels);
        }
        if let Some(haze) = self.style.haze.map(|haze| haze as f32) {
            for (pixel, &depth) in pixels.iter_mut().zip(&row.depths) {
                *pixel = mix(*pixel, opaque(HORIZON), steps(depth / (depth + haze)));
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
                self.backdrop(camera, &rays, [x, y], &mut pixels[x..x + run.len()]);
            }
            x += run.len();
        }
    }

    fn backdrop(&self, camera: &Camera, rays: &Rays, [first, y]: [usize; 2], pixels: &mut [Pixel]) {
        match self.style.backdrop {
            Backdrop::Plain(Color([red, green, blue, opacity])) => {
                pixels.fill(mix(0, opaque([red, green, blue]), steps(f32::from(opacity) / 255.0)));
            }
            Backdrop::Sky => {
                for (x, pixel) in (first as i32..).zip(pixels.iter_mut()) {
                    let elevation = rays.elevation(x as f32);
                    let far_side = opaque(if elevation < 0.0 { NADIR } else { ZENITH });
                    *pixel = mix(opaque(HORIZON), far_side, steps(1.25 * elevation.abs() / (elevation.abs() + 0.25)));
                }
            }
        }
        if self.awareness.is_some() {
            // Over the real view only the stripes are drawn.
            let is_overlay = self.style.backdrop != Backdrop::Sky;
            let looks = if is_overlay { [0, mix(0, opaque(UNKNOWN[1]), 150)] } else { UNKNOWN.map(opaque) };
            let stripes = Stripes::new(camera, y);
            for (x, pixel) in (first..).zip(pixels).filter(|(x, _)| rays.elevation(*x as f32) < 0.0) {
                *pixel = looks[usize::from(stripes.cover(x))];
            }
        }
    }
}

impl Awareness<'_> {
    fn paint(&self, camera: &Camera, rays: &Rays, y: usize, [row, above]: [&Row; 2], pixels: &mut [Pixel]) {
        let [red, yellow] = self.heights.map(|height| (height - camera.pose().translation.z) as f32);
        let stripes = Stripes::new(camera, y);
        for (x, pixel) in pixels.iter_mut().enumerate().filter(|(x, _)| row.ids[*x] != Frame::SKY) {
            let (depth, ground) = (row.depths[x], *pixel);
            let height = rays.height(x as f32, depth);
            *pixel = if height >= red.min(yellow) {
                tinted(ground, opaque(if height >= red { RED } else { YELLOW }))
            } else {
                ground
            };
            if self.bridges.get(row.ids[x] as usize) == Some(&true) {
                // A guess may warn, but it may not reassure.
                let unknown = opaque(UNKNOWN[usize::from(stripes.cover(x))]);
                let warns = height >= red.min(yellow) && !stripes.cover(x);
                *pixel = if warns { mix(*pixel, unknown, 90) } else { mix(tinted(ground, 0xff90_8884), unknown, 190) };
            }
            // A ridge in front of ground of its own colour would vanish without a line along its crest.
            if above.ids[x] != Frame::SKY && above.depths[x] > 1.15 * depth {
                *pixel = mix(*pixel, 0xff00_0000, 80);
            }
        }
    }
}

/// The hatching of unknown ground.
struct Stripes {
    /// The period is two to this power.
    power: u32,
    y: usize,
}

impl Stripes {
    fn new(camera: &Camera, y: usize) -> Self {
        Self { power: (camera.size()[1] / 40).max(8).ilog2(), y }
    }

    #[inline(always)]
    fn cover(&self, x: usize) -> bool {
        (x + self.y) >> (self.power - 2) & 3 == 0
    }
}

/// A share from 0 to 1 in 256ths; 0 for NaN.
#[inline(always)]
fn steps(share: f32) -> u32 {
    // Adding 2²³ leaves the rounded number in the low bits, without the branches of a cast.
    let share = if share > 0.0 { share } else { 0.0 };
    (if share < 1.0 { share } else { 1.0 } * 256.0 + 8_388_608.0).to_bits() & 511
}
