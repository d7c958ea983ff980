//! What a depth chart shows of its survey: the boat's track, and hatching where the bed is only guessed.

use std::ops::Range;

use relief::geom::Vec3;

use super::field::{Field, sorted};
use super::sheet::{Page, Sheet};
use crate::Color;
use crate::legend::{self, LABEL};

const TRACK: Color = Color::rgb([214, 44, 110]);
const HATCH: Color = Color::rgb([120, 128, 140]);
/// A step so many times as long as most is a break in the track.
const LEAP: f64 = 6.0;
/// Ground is far if it is at least so many times as far from a sounding as the best-sounded quarter, and so many pixels.
const FAR: f64 = 5.0;
const LEAST_FAR: f64 = 4.0;
/// Where a quarter of the ground is within so many pixels of a sounding, as under a multibeam, a track would hide it.
const SWEPT: f64 = 1.5;
/// The pixels from one line of the hatching to the next.
const HATCHING: usize = 8;

/// Where a bed was measured.
#[derive(Clone, Debug, Default)]
pub struct SurveyTrack {
    /// All measured points, in their order.
    pub points: Vec<Vec3>,
    /// The runs of them that are soundings.
    pub runs: Vec<Range<usize>>,
}

/// A track on one sheet.
pub(super) struct Coverage<'a> {
    track: &'a SurveyTrack,
    /// For each pixel, how many it is from the nearest point.
    distances: Field,
    /// The length beyond which ground is far, and the same in pixels.
    far: f64,
    far_pixels: f64,
    is_swept: bool,
}

/// The distance from each pixel to the nearest of some, by a chamfer transform, which is at most 8% too long.
fn distances(sheet: &Sheet, points: &[Vec3]) -> Field {
    let columns = sheet.map.width();
    let mut values = vec![f64::INFINITY; columns * sheet.map.height()];
    for [x, y] in points.iter().map(|point| sheet.place([point.x, point.y])) {
        let is_inside = (0.0..columns as f32).contains(&x) && (0.0..sheet.map.height() as f32).contains(&y);
        if is_inside {
            values[y as usize * columns + x as usize] = 0.0;
        }
    }
    for _ in 0..2 {
        for nth in 0..values.len() {
            let behind =
                |back: usize, exists: bool| if exists && back <= nth { values[nth - back] } else { f64::INFINITY };
            let [has_left, has_right] = [nth % columns > 0, nth % columns + 1 < columns];
            let straight = behind(1, has_left).min(behind(columns, true)) + 1.0;
            let slanting = behind(columns + 1, has_left).min(behind(columns - 1, has_right)) + std::f64::consts::SQRT_2;
            values[nth] = values[nth].min(straight).min(slanting);
        }
        values.reverse();
    }
    Field { values, columns }
}

fn hatched(color: Color, column: usize, row: usize) -> Color {
    color.mix(if (column + row).is_multiple_of(HATCHING) { HATCH } else { Color::PAPER }, 0.68)
}

impl<'a> Coverage<'a> {
    pub fn new(sheet: &Sheet, heights: &Field, track: &'a SurveyTrack) -> Self {
        let distances = distances(sheet, &track.points);
        let on_ground =
            distances.values.iter().zip(&heights.values).step_by(7).filter(|(_, height)| height.is_finite());
        let on_ground = sorted(on_ground.map(|(&distance, _)| distance));
        let usual = on_ground.get(on_ground.len() / 4).copied().unwrap_or(0.0);
        let far = legend::round_down(1.5 * (FAR * usual).max(LEAST_FAR) * sheet.pixel);
        Self { track, distances, far, far_pixels: far / sheet.pixel, is_swept: usual < SWEPT }
    }

    #[inline]
    pub fn is_far(&self, column: usize, row: usize) -> bool {
        self.distances.at(column, row) > self.far_pixels
    }

    /// A pixel's colour, hatched if it is far.
    #[inline]
    pub fn marked(&self, color: Color, column: usize, row: usize) -> Color {
        if self.is_far(column, row) { hatched(color, column, row) } else { color }
    }

    pub fn draw_track(&self, sheet: &mut Sheet) {
        let step = |a: Vec3, b: Vec3| (a.x - b.x).hypot(a.y - b.y);
        for run in
            self.track.runs.iter().filter(|_| !self.is_swept).filter_map(|run| self.track.points.get(run.clone()))
        {
            let steps = sorted(run.windows(2).map(|pair| step(pair[0], pair[1])));
            // Soundings in no order have no track.
            let longest = steps.get(steps.len() * 3 / 4).map_or(0.0, |usual| LEAP * usual).min(self.far);
            for leg in run.chunk_by(|&a, &b| step(a, b) <= longest) {
                let places: Vec<[f32; 2]> = leg.iter().map(|point| sheet.place([point.x, point.y])).collect();
                match places[..] {
                    [only] => sheet.map.disc(only, 1.1, TRACK),
                    _ => sheet.map.line(&places, 1.0, TRACK.with_opacity(190)),
                }
            }
        }
    }

    pub fn explain(&self, page: &mut Page, water: Color, unit: &str) {
        let [x, y] = page.legend;
        page.canvas.set_pixels([x as usize, y as usize - 9], [18, 18], |column, row| hatched(water, column, row));
        let far = format!("Over {} from any sounding", legend::quantity(self.far, unit));
        LABEL.draw(&mut page.canvas, [x + 26.0, y], &far);
        if !self.is_swept {
            page.canvas.line(&[[x, y + 26.0], [x + 18.0, y + 26.0]], 1.5, TRACK);
            LABEL.draw(&mut page.canvas, [x + 26.0, y + 26.0], "Track");
        }
    }
}
