//! The map of cut and fill between two terrains.

use relief::geom::{Aabb, Mesh};
use relief::terrain::{Earthwork, PlanPolygon};

use super::colors::{BARE, CHANGE};
use super::field::{Field, usual};
use super::lines::{self, LineStyle};
use super::sheet::{Sheet, SheetFrame};
use crate::color::ramp_over;
use crate::legend::{self, decimals_of, grouped};
use crate::{Align, Canvas, Color, Text};

/// The greater of cut and fill has at least so many levels of contours.
const LEVELS: f64 = 4.0;
/// Around a boundary, this share of its size is shown too.
const SURROUNDINGS: f64 = 0.12;
/// A change in height of less than this is rounding.
const LEAST_CHANGE: f64 = 1e-3;

/// What a map of cut and fill shows. Its meshes have no overhang, and faces that run counter-clockwise from above.
#[derive(Clone, Copy, Debug)]
pub struct CutFill<'a> {
    /// The first terrain.
    pub before: &'a Mesh,
    /// The second, as far as it counts.
    pub after: &'a Mesh,
    /// The whole of the second.
    pub surroundings: &'a Mesh,
    /// The polygons that it was cut to, with their names.
    pub boundary: &'a [(String, PlanPolygon)],
    /// The figures.
    pub earthwork: Earthwork,
}

/// Draws cut in red and fill in blue, over the shaded second terrain.
pub fn cut_fill_map(shown: &CutFill, frame: SheetFrame) -> Canvas {
    let [first, second] = [shown.before, shown.after].map(Mesh::bounds);
    let mut common = Aabb::new(first.min.max(second.min), first.max.min(second.max));
    [common.min.z, common.max.z] = [0.0; 2];
    let margin = if shown.boundary.is_empty() { 0.0 } else { SURROUNDINGS * common.size().max_element() };
    let mut sheet = Sheet::new(frame, common.grown(margin));
    let [before, after, ground] = [shown.before, shown.after, shown.surroundings].map(|mesh| sheet.heights(mesh));
    let values = after.values.iter().zip(&before.values).map(|(after, before)| after - before);
    let change = Field { values: values.collect(), columns: after.columns };
    let reach = color_reach(&change.values);
    let color = |change: f64| ramp_over(CHANGE, [-reach, reach], change);
    let light = ground.shading(sheet.pixel, 0.25);
    sheet.paint(|column, row| match change.at(column, row) {
        change if change.is_finite() => color(change).lit(light(column, row)),
        _ if ground.at(column, row).is_finite() => BARE.lit(light(column, row)),
        _ => Color::PAPER,
    });

    let interval = legend::round_down(reach / LEVELS);
    // Where nothing has changed, the line of zero only traces the noise.
    let mut lines = change.contours(interval);
    lines.retain(|line| line.step != 0);
    let label =
        |change: f64| format!("{}{}", if change > 0.0 { "+" } else { "" }, grouped(change, decimals_of(interval)));
    lines::draw(&mut sheet.map, &lines, &LineStyle { index: 0, color: &|_| Color::INK, label: &label });
    for (name, PlanPolygon { outer, holes }) in shown.boundary {
        for ring in holes.iter().chain([outer]) {
            let places: Vec<[f32; 2]> = ring.iter().chain(ring.first()).map(|&corner| sheet.place(corner)).collect();
            sheet.map.line(&places, 2.0, Color::INK);
        }
        if let Some([x, y]) = outer.iter().map(|&corner| sheet.place(corner)).min_by(|a, b| a[1].total_cmp(&b[1])) {
            let text = Text::new(15.0).bold().halo(Color::PAPER).align(Align::Center);
            text.draw(&mut sheet.map, [x, y - 14.0], &text.fitted(name, 260.0));
        }
    }

    let unit = frame.unit;
    let Earthwork { cut, fill, area, .. } = shown.earthwork;
    let [cut, fill, net] = [cut, fill, shown.earthwork.net()].map(|volume| legend::in_full(volume, unit, '³'));
    let mut page =
        sheet.finish(&format!("Cut {cut}, fill {fill}, net {net}, over {}", legend::in_full(area, unit, '²')), 0);
    page.color_bar(&legend::with_unit("Change", unit), [-reach, reach], color);
    page.swatch(color(-0.7 * reach), "Cut");
    page.swatch(color(0.7 * reach), "Fill");
    page.swatch(BARE, "Not counted");
    page.canvas
}

/// The change at which the colours end. Ground that is unchanged has no say, or a small pit would pass for a stray.
fn color_reach(changes: &[f64]) -> f64 {
    let changed: Vec<f64> = changes.iter().copied().filter(|change| change.abs() > LEAST_CHANGE).collect();
    let [low, _, high] = usual(&changed);
    high.max(-low).max(LEAST_CHANGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_reach_the_bottom_of_a_small_pit_in_unchanged_ground() {
        let mut changes = vec![0.0; 100_000];
        assert_eq!(color_reach(&changes), LEAST_CHANGE);
        changes[500..504].copy_from_slice(&[-0.5, -2.0, -0.5, f64::NAN]);
        assert_eq!(color_reach(&changes), 2.0);
    }
}
