//! The map of a terrain, coloured by height, and the chart of a bed, coloured by depth.

use relief::geom::Mesh;
use relief::terrain::{Contour, Palette};

use super::colors::{CONTOUR, ISOBATH, LAND, WATER};
use super::field::{Field, usual};
use super::lines::{self, LineStyle};
use super::sheet::{Sheet, SheetFrame};
use super::soundings::{Coverage, SurveyTrack};
use crate::color::ramp_over;
use crate::legend::{self, decimals_of, grouped};
use crate::{Canvas, Color};

/// A map of its own has at least so many levels of contours, and at most two and a half times that.
const LEVELS: f64 = 10.0;
const LEVELS_OF_CHART: f64 = 5.0;
const INDEX: u32 = 5;
/// The steepest slope that a legend shows, in degrees.
const STEEPEST: f64 = 75.0;

/// Contours that a map is to show, in the place of its own.
#[derive(Clone, Copy, Debug)]
pub struct GivenContours<'a> {
    /// The lines.
    pub lines: &'a [Contour],
    /// The height from one level to the next.
    pub interval: f64,
    /// Every so many levels, one is an index line.
    pub index: u32,
}

/// What a terrain's map shows.
#[derive(Clone, Copy, Debug)]
pub struct TerrainMap<'a> {
    /// Without overhang, and with faces that run counter-clockwise from above.
    pub mesh: &'a Mesh,
    /// What lies lower is water.
    pub sea_level: f64,
    /// Colours by slope, in the place of those by height.
    pub palette: Option<&'a Palette>,
    /// Where it was sounded, if it is a bed.
    pub track: Option<&'a SurveyTrack>,
    /// Its contours, unless the map is to choose them.
    pub contours: Option<GivenContours<'a>>,
}

impl TerrainMap<'_> {
    /// Draws it.
    pub fn draw(&self, frame: SheetFrame) -> Canvas {
        let bounds = self.mesh.bounds();
        let mut sheet = Sheet::new(frame, bounds);
        let heights = sheet.heights(self.mesh);
        let coverage = self.track.map(|track| Coverage::new(&sheet, &heights, track));
        // Ground that is only guessed has no say in the colours, and no contours of the map's own.
        let is_far = |nth: usize| {
            coverage.as_ref().is_some_and(|coverage| coverage.is_far(nth % heights.columns, nth / heights.columns))
        };
        let values =
            heights.values.iter().enumerate().map(|(nth, &height)| if is_far(nth) { f64::NAN } else { height });
        let known = Field { values: values.collect(), columns: heights.columns };
        let [low, median, high] = usual(&known.values);

        // A bed whose datum lies below it, as a river's gauge does, is still under water.
        let is_all_bed =
            self.track.is_some_and(|track| track.runs.iter().map(|run| run.len()).sum::<usize>() == track.points.len());
        let waterline = if is_all_bed && median >= self.sea_level { f64::INFINITY } else { self.sea_level };
        let by_height = |z: f64| {
            if z < waterline {
                ramp_over(WATER, [low, high.min(waterline)], z)
            } else {
                ramp_over(LAND, [low.max(waterline), high], z)
            }
        };
        let by_slope = |palette: &Palette, z: f64, slope: f64| {
            Color::rgb(
                if z < self.sea_level { &palette.water } else { &palette.ground }.color(slope.hypot(1.0).recip()),
            )
        };
        let pixel = sheet.pixel;
        let light = heights.shading(pixel, if is_all_bed { 0.18 } else { 0.55 });
        sheet.paint(|column, row| {
            let z = heights.at(column, row);
            if z.is_nan() {
                return Color::PAPER;
            }
            let color = self.palette.map_or_else(
                || by_height(z),
                |palette| {
                    let [east, north] = heights.rise(column, row);
                    by_slope(palette, z, east.hypot(north) / pixel)
                },
            );
            let color = color.lit(light(column, row));
            coverage.as_ref().map_or(color, |coverage| coverage.marked(color, column, row))
        });
        coverage.iter().for_each(|coverage| coverage.draw_track(&mut sheet));

        let shows_depths = self.track.is_some() && median < 0.0;
        // On a chart, a bare number would be read as a depth.
        let is_drying = self.track.is_some() && !shows_depths;
        let plus = |z: f64| if is_drying && z > 0.0 { "+" } else { "" };
        let sign = if shows_depths { -1.0 } else { 1.0 };
        let levels = if self.track.is_some() { LEVELS_OF_CHART } else { LEVELS };
        let own_interval = (high - low > 1e-9 * high.abs()).then(|| legend::round_down((high - low) / levels));
        let interval = self.contours.map(|given| given.interval).or(own_interval);
        if let Some(interval) = interval {
            let on_sheet = |line: &Contour| {
                Contour::new(
                    line.step,
                    interval,
                    line.points.iter().map(|&point| sheet.place(point).map(f64::from)).collect(),
                )
            };
            let lines = self
                .contours
                .map_or_else(|| known.contours(interval), |given| given.lines.iter().map(on_sheet).collect());
            let style = LineStyle {
                index: self.contours.map_or(INDEX, |given| given.index),
                color: &|z| if z < waterline { ISOBATH } else { CONTOUR },
                label: &|z| plus(z).to_owned() + &grouped(sign * z, decimals_of(interval)),
            };
            lines::draw(&mut sheet.map, &lines, &style);
        }

        let unit = frame.unit;
        let name = if shows_depths { "Depth" } else { "Height" };
        let signed = |[low, high]: [f64; 2]| if shows_depths { [-high, -low] } else { [low, high] };
        let [least, most] =
            signed([bounds.min.z, bounds.max.z]).map(|z| grouped(z, if bounds.size().z < 20.0 { 2 } else { 1 }));
        let size = format!("{} × {}", legend::number(bounds.size().x), legend::quantity(bounds.size().y, unit));
        let mut facts = format!("{size}, {}s {least} to {most} {unit}", name.to_lowercase()).trim_end().to_owned();
        facts.extend(is_drying.then_some(" above the datum, not depths"));
        facts.extend(interval.map(|interval| format!(", contours every {}", legend::quantity(interval, unit))));
        let mut page = sheet.finish(&facts, 0);
        match self.palette {
            Some(palette) => {
                page.color_bar("Slope (°)", [0.0, STEEPEST], |degrees| {
                    by_slope(palette, median, degrees.to_radians().tan())
                });
            }
            None if own_interval.is_some() => {
                page.color_bar(&legend::with_unit(name, unit), signed([low, high]), |z| by_height(sign * z))
            }
            None => page.swatch(by_height(median), &format!("{name} {}", legend::quantity(sign * median, unit))),
        }
        coverage.iter().for_each(|coverage| coverage.explain(&mut page, by_height(median), unit));
        page.canvas
    }
}

#[cfg(test)]
mod tests {
    use relief::geom::{Vec3, shapes};

    use super::*;

    const FRAME: SheetFrame = SheetFrame { title: "shore", unit: "m", system: "", pixels: 200, degrees: None };

    fn map_of(mesh: &Mesh, track: Option<&SurveyTrack>) -> Canvas {
        TerrainMap { mesh, sea_level: 0.0, palette: None, track, contours: None }.draw(FRAME)
    }

    /// The median of each channel along a row of the map, which passes over its lines.
    fn color_at(canvas: &Canvas, row: usize) -> [u8; 3] {
        [0, 1, 2].map(|channel| {
            let mut values: Vec<u8> =
                (0..61).map(|x| canvas.pixel(canvas.width() / 2 - 30 + x, 82 + row).0[channel]).collect();
            values.sort_unstable();
            values[30]
        })
    }

    #[test]
    fn north_is_up_and_deeper_water_is_darker() {
        let shore = |column: u32, row: u32| {
            Vec3::new(5e5 + f64::from(column), f64::from(row), f64::from(row) * 0.1 - 1.23 + f64::from(column) * 0.02)
        };
        let canvas = map_of(&shapes::sheet(21, 21, shore).unwrap(), None);
        let [land, shoal, deep] = [30, 125, 190].map(|row| color_at(&canvas, row));
        assert!(
            land[0] > land[2] && shoal[2] > shoal[0] && deep[2] > deep[0] && deep[1] + 40 < shoal[1],
            "{land:?} {shoal:?} {deep:?}"
        );
    }

    #[test]
    fn a_bed_far_from_the_track_is_pale() {
        let bed = shapes::sheet(2, 2, |column, row| Vec3::new(f64::from(column) * 100.0, f64::from(row) * 100.0, -5.0))
            .unwrap();
        let points: Vec<Vec3> =
            (0..2000).map(|nth| Vec3::new(f64::from(nth % 100), f64::from(nth / 100 * 3), -5.0)).collect();
        let runs = std::iter::once(0..points.len()).collect();
        let [plain, chart] =
            [None, Some(&SurveyTrack { points, runs })].map(|track| color_at(&map_of(&bed, track), 20));
        assert!(chart[0] > plain[0] + 60, "{plain:?} {chart:?}");
    }
}
