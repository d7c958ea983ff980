//! Terrain from above, as a map: shaded, with contours, a legend and a scale bar.

use rayon::prelude::*;
use relief::geom::{Aabb, Vec3};
use relief::index::Bvh;
use relief::raster::{DepthMap, Projection};
use relief::terrain::Palette;

use crate::legend::{self, LABEL};
use crate::{Align, Canvas, Color, Text};

/// The most pixels that the terrain can have along its longer side.
pub const MAX_PIXELS: usize = DepthMap::MAX_SIDE;

const MARGIN: usize = 28;
const HEADER: usize = 78;
const FOOTER: usize = 92;
/// The legend needs this much.
const LEAST_WIDTH: usize = 760;
/// The steepest slope that the legend shows, in degrees.
const STEEPEST: f32 = 75.0;

/// A map of `terrain` with north up, `pixels` along its longer side. `unit` may be empty.
pub fn map(terrain: &Bvh, palette: &Palette, pixels: usize, title: &str, unit: &str) -> Canvas {
    let pixels = pixels.clamp(16, MAX_PIXELS);
    let bounds = if terrain.bounds().is_empty() { Aabb::around([Vec3::ZERO]) } else { terrain.bounds() };
    let size = bounds.size();
    let pixel = Some(size.x.max(size.y) / pixels as f64).filter(|&pixel| pixel > 0.0).unwrap_or(1.0);
    let [columns, rows] = [size.x, size.y].map(|length| ((length / pixel).ceil() as usize).clamp(1, pixels));

    let width = (columns + 2 * MARGIN).max(LEAST_WIDTH);
    let mut canvas = Canvas::new(width, HEADER + rows + FOOTER, Color::PAPER);
    let ground = TopView::seen(terrain, bounds, pixel, [columns, rows]);
    let interval = (size.z > 0.0).then(|| legend::round_down(ground.usual_range().max(size.z / 6.0) / 10.0));
    let shade = |face: usize| palette.shaded(&terrain.mesh().triangle(face));
    // Where there are fewer than two faces to a pixel, each is shaded once.
    let faces = Some(terrain.mesh().faces().len()).filter(|&faces| faces < 2 * columns * rows);
    let shades: Vec<_> = (0..faces.unwrap_or(0)).into_par_iter().map(shade).collect();
    let shade = |face: usize| shades.get(face).copied().unwrap_or_else(|| shade(face));
    canvas.set_pixels([(width - columns) / 2, HEADER], [columns, rows], |x, y| ground.color(shade, interval, x, y));

    let left = MARGIN as f32;
    let right = (width - MARGIN) as f32;
    let heading = Text::new(22.0).bold();
    heading.draw(&mut canvas, [left, 28.0], &heading.fitted(title, right - left - 40.0));
    let low = legend::number(bounds.min.z);
    let high = legend::quantity(bounds.max.z, unit);
    let mut facts = format!("{} × {}, heights {low} to {high}", legend::number(size.x), legend::quantity(size.y, unit));
    facts.extend(interval.map(|interval| format!(", contours every {}", legend::quantity(interval, unit))));
    LABEL.color(Color::FAINT_INK).draw(&mut canvas, [left, 55.0], &facts);
    canvas.polygon(&[[right - 9.0, 16.0], [right, 42.0], [right - 9.0, 36.0], [right - 18.0, 42.0]], Color::INK);
    LABEL.align(Align::Center).draw(&mut canvas, [right - 9.0, 55.0], "N");

    let line = (HEADER + rows + 40) as f32;
    LABEL.draw(&mut canvas, [left, line], "Slope");
    let color = |share: f32| Color::rgb(palette.ground.color((share * STEEPEST).to_radians().cos().into()));
    let ticks = [0.0, 15.0, 30.0, 45.0, 60.0, STEEPEST].map(|degrees| (degrees / STEEPEST, format!("{degrees}°")));
    legend::color_bar(&mut canvas, [left + 56.0, line - 9.0], [240.0, 18.0], color, &ticks);
    if bounds.min.z < palette.sea_level {
        let label = format!("Below {}", legend::quantity(palette.sea_level, unit));
        legend::swatch(&mut canvas, [left + 330.0, line], Color::rgb(palette.water.color(1.0)), &label);
    }
    legend::scale_bar(&mut canvas, [right, line + 9.0], 220.0, pixel, unit);
    canvas
}

/// The topmost face in each sample of the map.
struct TopView {
    samples: DepthMap,
    /// Samples along the side of a pixel.
    fineness: usize,
    top: f64,
}

impl TopView {
    fn seen(terrain: &Bvh, bounds: Aabb, pixel: f64, [columns, rows]: [usize; 2]) -> Self {
        let fineness = if 2 * columns.max(rows) <= DepthMap::MAX_SIDE { 2 } else { 1 };
        let mut samples = DepthMap::with_faces(columns * fineness, rows * fineness).expect("the size was limited");
        let corner = Vec3::new(bounds.min.x, bounds.max.y, bounds.max.z);
        let scale = fineness as f64 / pixel;
        samples.draw(terrain, &Projection::new(corner, Vec3::X * scale, Vec3::Y * -scale, -Vec3::Z));
        Self { samples, fineness, top: bounds.max.z }
    }

    fn height(&self, column: usize, row: usize) -> Option<f64> {
        self.samples.depth(column, row).map(|depth| self.top - f64::from(depth))
    }

    /// The range of the heights in view, less the highest and lowest fiftieth: a few false echoes must not space the
    /// contours so widely that none is left.
    fn usual_range(&self) -> f64 {
        let columns = self.samples.columns();
        let rows = self.samples.rows();
        let places = (0..rows).step_by(7).flat_map(|row| (0..columns).step_by(7).map(move |column| (column, row)));
        let mut heights: Vec<f64> = places.filter_map(|(column, row)| self.height(column, row)).collect();
        heights.sort_unstable_by(f64::total_cmp);
        let strays = heights.len() / 50;
        heights.iter().nth_back(strays).map_or(0.0, |high| high - heights[strays])
    }

    /// Whether a contour passes this sample. Where they would crowd, as on walls and trees, there are none.
    #[inline]
    fn is_on_contour(&self, per_interval: f64, column: usize, row: usize) -> Option<bool> {
        let level = |column: usize, row: usize| Some(self.height(column, row)? * per_interval);
        let here = level(column, row)?;
        let east = level(column + self.fineness, row)?;
        let south = level(column, row + self.fineness)?;
        let whole = here as i64 as f64;
        let floor = if whole > here { whole - 1.0 } else { whole };
        let is_gentle = (east - here).abs() < 0.35 && (south - here).abs() < 0.35;
        Some(is_gentle && (east.min(south) < floor || east.max(south) >= floor + 1.0))
    }

    fn color(&self, shade: impl Fn(usize) -> [u8; 3], interval: Option<f64>, column: usize, row: usize) -> Color {
        let mut sum = [0; 3];
        let mut latest = (None, [255; 3]);
        let per_interval = interval.map(f64::recip);
        for row in row * self.fineness..(row + 1) * self.fineness {
            for column in column * self.fineness..(column + 1) * self.fineness {
                let face = self.samples.face(column, row);
                if face != latest.0 {
                    latest = (face, face.map_or([255; 3], |face| shade(face as usize)));
                }
                let is_line = per_interval.and_then(|per| self.is_on_contour(per, column, row)) == Some(true);
                let fifths = if is_line { 4 } else { 5 };
                (0..3).for_each(|k| sum[k] += u32::from(latest.1[k]) * fifths);
            }
        }
        let whole = 5 * (self.fineness * self.fineness) as u32;
        Color::rgb(sum.map(|sum| ((sum + whole / 2) / whole) as u8))
    }
}

#[cfg(test)]
mod tests {
    use relief::geom::shapes;

    use super::*;

    #[test]
    fn north_is_up_and_what_is_below_sea_level_is_water() {
        let shore =
            |column: u32, row: u32| Vec3::new(5e5 + f64::from(column), f64::from(row), f64::from(row.min(9)) - 4.0);
        let terrain = Bvh::new(shapes::sheet(21, 21, shore).unwrap());
        let palette = Palette::default();
        let canvas = map(&terrain, &palette, 200, "shore", "m");
        let at = |row: usize| canvas.pixel(canvas.width() / 2, HEADER + row);
        assert_eq!(at(20), Color::rgb(palette.ground.color(1.0)));
        assert!(at(190).0[2] > at(190).0[1] && at(190).0[1] > at(190).0[0]);
    }
}
