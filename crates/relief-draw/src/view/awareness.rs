//! What a pilot's display adds to a view: warning colours, a grid, and hatching over all that is unknown.

use relief::geom::Camera;
use relief::raster::Frame;

use super::pixel::{BLACK, Pixel, mix, opaque, saturated, steps};
use super::row::Row;
use crate::hud::Bearings;

/// Ground that has not been sensed, and the stripes across it.
const UNKNOWN: [Pixel; 2] = [opaque([52, 54, 64]), opaque([78, 80, 94])];
const RED: Pixel = opaque([226, 38, 32]);
const YELLOW: Pixel = opaque([240, 204, 40]);
const GREY: Pixel = opaque([132, 136, 144]);
/// The finer lines of the grid are at most this share of their depth apart.
const GRID_PITCH: f32 = 0.1;
/// A multiple of every pitch that the grid can have in practice.
const GRID_PERIOD: f64 = 131_072.0;

#[derive(Clone, Copy)]
pub(crate) struct Awareness<'a> {
    /// Ground above the first height is red, and above the second yellow.
    pub heights: [f64; 2],
    /// For each triangle, whether it only bridges a gap between sensed points.
    pub bridges: &'a [bool],
    /// Where the sky is known to be empty.
    pub open_sky: Bearings,
    pub has_grid: bool,
}

impl Awareness<'_> {
    /// Paints the pixels of a row that show triangles.
    pub(super) fn paint_ground(&self, camera: &Camera, [row, above]: [&Row; 2], pixels: &mut [Pixel]) {
        if row.ids.iter().all(|&id| id == Frame::SKY) {
            return;
        }
        if self.has_grid {
            draw_grid(camera, [row, above], pixels);
        }
        let [red, yellow] = self.heights.map(|height| (height - camera.pose().translation.z) as f32);
        let stripes = Stripes::new(camera, row.y);
        for (x, pixel) in pixels.iter_mut().enumerate().filter(|(x, _)| row.ids[*x] != Frame::SKY) {
            let depth = row.depths[x];
            let ground = *pixel;
            let height = row.offset(2, x as f32, depth);
            let warns = height >= red.min(yellow);
            if warns {
                *pixel = tinted(ground, if height >= red { RED } else { YELLOW });
            }
            if self.bridges.get(row.ids[x] as usize) == Some(&true) {
                // A guess may warn, but it may not reassure.
                let unknown = UNKNOWN[usize::from(stripes.cover(x))];
                let warns = warns && !stripes.cover(x);
                *pixel = if warns { mix(*pixel, unknown, 90) } else { mix(tinted(ground, GREY), unknown, 190) };
            }
            // A ridge in front of ground of its own colour would vanish without a line along its crest.
            if above.depths[x] > 1.15 * depth {
                *pixel = mix(*pixel, BLACK, 80);
            }
        }
    }

    /// Hatches a run of the backdrop that begins at pixel `first`. Over the real view only stripes are drawn, and only
    /// below the horizon.
    pub(super) fn paint_void(&self, camera: &Camera, row: &Row, first: usize, is_overlay: bool, pixels: &mut [Pixel]) {
        let below = if is_overlay { [0, mix(0, UNKNOWN[1], 150)] } else { UNKNOWN };
        let stripes = Stripes::new(camera, row.y);
        let mut veil = 0;
        for (x, pixel) in (first..).zip(pixels) {
            if !is_overlay && (x == first || x % 8 == 0) {
                veil = steps(1.0 - self.open_sky.share_toward(row.ray(0, x as f32), row.ray(1, x as f32)));
            }
            *pixel = match stripes.cover(x) {
                is_stripe if row.ray(2, x as f32) < 0.0 => below[usize::from(is_stripe)],
                is_stripe => mix(*pixel, UNKNOWN[1], veil * if is_stripe { 96 } else { 40 } / 256),
            };
        }
    }
}

/// `color` at about the brightness of `ground`, so that slopes still show.
#[inline(always)]
fn tinted(ground: Pixel, color: Pixel) -> Pixel {
    let brightness = (ground & 255) + 2 * (ground >> 8 & 255) + (ground >> 16 & 255);
    mix(BLACK, color, (28 + brightness * 7 / 16).min(256))
}

/// Darkens the ground along lines of equal x and equal y. They show shape and closing speed where the light does not:
/// a face that is lit from behind the eye has one colour.
fn draw_grid(camera: &Camera, [row, above]: [&Row; 2], pixels: &mut [Pixel]) {
    let eye = camera.pose().translation;
    let eye = [eye.x, eye.y].map(|at| (at - (at / GRID_PERIOD).round() * GRID_PERIOD) as f32);
    let depths = row.depths[1..].iter().zip(&row.depths).zip(&above.depths[1..]);
    for ((x, pixel), ((&depth, &before), &over)) in (1..).zip(&mut pixels[1..]).zip(depths) {
        // Dropping the exponent's last bit leaves pitches that are four times each other. The finer fades with depth.
        let x = x as f32;
        let wanted = depth * GRID_PITCH;
        let pitch = f32::from_bits(wanted.to_bits() & 0x7f00_0000);
        let per_pitch = 1.0 / pitch;
        let mut cover = 0.0;
        let fine = (4.0 - wanted * per_pitch) * (1.0 / 3.0);
        for (axis, eye) in eye.into_iter().enumerate() {
            let here = row.offset(axis, x, depth);
            let width = (here - row.offset(axis, x - 1.0, before)).abs() + (here - above.offset(axis, x, over)).abs();
            let at = (eye + here) * per_pitch;
            let width = width * per_pitch;
            for strength in [fine * line(at, width), line(at * 0.25, width * 0.25)] {
                cover = if strength > cover { strength } else { cover };
            }
        }
        *pixel = mix(*pixel, BLACK, steps(0.24 * cover));
    }
}

/// How much of a pixel that spans `width` about `at` is covered by lines at whole numbers. Lines fade before they merge.
#[inline(always)]
fn line(at: f32, width: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to a whole number.
    let distance = (at - ((at + 12_582_912.0) - 12_582_912.0)).abs();
    saturated(1.0 - distance / width) * saturated(1.25 - 5.0 * width)
}

/// The hatching of what is unknown.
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
