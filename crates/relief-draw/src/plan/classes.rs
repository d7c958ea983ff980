//! The map of a classified cloud: its bare earth shaded, all else over it, and a section through the middle.

use relief::geom::{Aabb, Vec3};
use relief::terrain::{PointClass, point_spacing, triangulate};

use super::field::sorted;
use super::sheet::{Page, Sheet, SheetFrame};
use crate::legend::{self, LABEL, grouped};
use crate::{Canvas, Color};

const GROUND: Color = Color::rgb([214, 186, 142]);
const OTHER: Color = Color::rgb([52, 132, 88]);
const NOISE: Color = Color::rgb([222, 32, 96]);
/// The pixels that the section's points have from bottom to top, and those above them for its heading.
const SECTION: usize = 170;
const HEADING: usize = 26;
/// The section shows points within so many spacings of its line.
const CORRIDOR: f64 = 1.5;
/// At most so many points of noise are ringed.
const MOST_RINGS: usize = 2000;

fn color_of(class: u8) -> Color {
    match class {
        _ if class == PointClass::Ground as u8 => GROUND,
        _ if class == PointClass::LowNoise as u8 || class == PointClass::HighNoise as u8 => NOISE,
        _ => OTHER,
    }
}

/// Draws points by their LAS classes. Those that are not finite are left out.
pub fn class_map(points: &[Vec3], classes: &[u8], frame: SheetFrame) -> Canvas {
    let all = || {
        points.iter().copied().zip(classes.iter().map(|&class| color_of(class))).filter(|(point, _)| point.is_finite())
    };
    let of = |wanted: Color| all().filter(move |&(_, color)| color == wanted).map(|(point, _)| point);
    let bounds = Aabb::around(of(GROUND).chain(of(OTHER)));
    let mut sheet = Sheet::new(frame, bounds);
    let ground: Vec<Vec3> = of(GROUND).collect();
    let heights = sheet.heights(&triangulate(&ground).unwrap_or_default());

    // Each point covers about the pixels that it has to itself.
    let spacing = point_spacing(points);
    let side = (spacing / sheet.pixel).ceil().clamp(1.0, 6.0) as usize;
    let mut is_covered = vec![false; heights.values.len()];
    for place in of(OTHER).map(|point| sheet.place([point.x, point.y])) {
        let [x, y] = place.map(|at| (at - (side - 1) as f32 / 2.0) as usize);
        for row in is_covered.chunks_mut(heights.columns).skip(y).take(side) {
            row.iter_mut().skip(x).take(side).for_each(|pixel| *pixel = true);
        }
    }
    let light = heights.shading(sheet.pixel, 0.7);
    sheet.paint(|column, row| {
        let earth = if heights.at(column, row).is_nan() { Color::PAPER } else { GROUND.lit(light(column, row)) };
        if is_covered[row * heights.columns + column] { earth.mix(OTHER, 0.72) } else { earth }
    });
    for point in of(NOISE).take(MOST_RINGS) {
        let place = sheet.place([point.x, point.y]);
        sheet.map.ring(place, 4.0, 1.6, NOISE);
    }
    let middle = bounds.center().y;
    let line = sheet.place([0.0, middle])[1];
    sheet.map.line(&[[0.0, line], [sheet.map.width() as f32, line]], 1.2, Color::INK);
    let near = all().filter(|(point, _)| (point.y - middle).abs() <= (CORRIDOR * spacing).max(sheet.pixel / 2.0));
    let section: Vec<(f32, f64, Color)> =
        near.map(|(point, color)| (sheet.place([point.x, point.y])[0], point.z, color)).collect();

    let [earth, other, noise] = [GROUND, OTHER, NOISE].map(|color| grouped(of(color).count() as f64, 0));
    let facts =
        format!("{} points, about {} apart", grouped(points.len() as f64, 0), legend::quantity(spacing, frame.unit));
    let mut page = sheet.finish(&facts, HEADING + SECTION);
    page.swatch(GROUND, &format!("Ground, {earth}"));
    page.swatch(OTHER, &format!("Other, {other}"));
    page.swatch(NOISE, &format!("Noise, {noise}"));
    draw_section(&mut page, &section, frame.unit);
    page.canvas
}

/// Each point is its pixel across the map, its height and its colour.
fn draw_section(page: &mut Page, points: &[(f32, f64, Color)], unit: &str) {
    let heights = sorted(points.iter().filter(|point| point.2 != NOISE).map(|point| point.1));
    let (Some(&low), Some(&high)) = (heights.first(), heights.last()) else { return };
    let bottom = page.canvas.height() as f32 - 18.0;
    let top = bottom - SECTION as f32;
    let heading = format!("Section along the line, from {} to {} {unit}", grouped(low, 1), grouped(high, 1));
    LABEL.color(Color::FAINT_INK).draw(&mut page.canvas, [page.left, top - 16.0], &heading);
    for wanted in [OTHER, GROUND, NOISE] {
        for &(x, z, color) in points.iter().filter(|point| point.2 == wanted) {
            let share = ((z - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(-0.05, 1.05) as f32;
            let color = if color == GROUND { GROUND.lit(0.75) } else { color };
            page.canvas.disc([page.left + x, bottom - share * SECTION as f32], 1.3, color);
        }
    }
}
