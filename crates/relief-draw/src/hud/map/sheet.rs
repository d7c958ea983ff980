//! The map of a whole flight or cruise, on a sheet with a title, a legend, and longitudes and latitudes along its edges.

use relief::geom::Aabb;

use super::colors::Ramp;
use super::ground::UNKNOWN;
use super::{MapContent, MapView, TRACK, angle_text, draw};
use crate::legend::{self, LABEL};
use crate::{Align, Canvas, Color, Text};

/// The map's own pixels across, and the least and the most down.
const WIDTH: usize = 1200;
const HEIGHTS: [usize; 2] = [480, 1200];
const LEFT: usize = 116;
const RIGHT: usize = 28;
const HEADER: usize = 78;
const FOOTER: usize = 112;
/// The map is this much larger than what it shows.
const ROOM: f64 = 1.12;
/// About the pixels between two ticks of longitude or latitude.
const TICK_PITCH: f64 = 330.0;

/// The sheet that shows all within `bounds`. A boat's has the shallows in their warning colours.
pub fn chart(content: &MapContent, bounds: Aabb, title: &str) -> Canvas {
    let size = bounds.size() * ROOM;
    let pixel = (size.x / WIDTH as f64).max(size.y / HEIGHTS[1] as f64);
    let rows = ((size.y / pixel) as usize).clamp(HEIGHTS[0], HEIGHTS[1]);
    let view = MapView { center: [bounds.center().x, bounds.center().y], pixel, size: [WIDTH, rows] };
    let ramp = Ramp::new(content, content.instruments.is_afloat);
    let mut canvas = Canvas::new(LEFT + WIDTH + RIGHT, HEADER + rows + FOOTER, Color::PAPER);
    canvas.paste(&draw(content, &view, &ramp), LEFT as i32, HEADER as i32);
    draw_ticks(&mut canvas, content, &view);

    let left = LEFT as f32;
    let right = (LEFT + WIDTH) as f32;
    let heading = Text::new(22.0).bold();
    heading.draw(&mut canvas, [left, 28.0], &heading.fitted(title, right - left - 40.0));
    let [low, high] = content.heights;
    let range = |from: f64, to: f64| format!("{} to {}", legend::number(from), legend::quantity(to, content.unit));
    let contours = format!("contours every {}", legend::quantity(ramp.interval, content.unit));
    let facts = match ramp.surface {
        _ if low > high => "No ground was sensed".to_owned(),
        Some(surface) => format!("Depths {}, {contours}", range((surface - high).max(0.0), surface - low)),
        None => format!("Heights {}, {contours}", range(low, high)),
    };
    LABEL.color(Color::FAINT_INK).draw(&mut canvas, [left, 55.0], &format!("{facts}. Not certified for navigation."));
    legend::north_arrow(&mut canvas, right);

    let line = (HEADER + rows + 62) as f32;
    draw_legend(&mut canvas, &ramp, [left, line]);
    legend::scale_bar(&mut canvas, [right, line + 9.0], 200.0, pixel, content.unit);
    canvas
}

fn draw_legend(canvas: &mut Canvas, ramp: &Ramp, [left, line]: [f32; 2]) {
    const BAR: f32 = 300.0;
    let [low, high] = ramp.ends;
    // Depths grow to the right, as heights do.
    let (name, sign, zero) = ramp.surface.map_or(("Height", 1.0, 0.0), |surface| ("Depth", -1.0, surface));
    let [from, to] = if sign > 0.0 { [low, high] } else { [0.0, high - low] };
    let step = legend::round_down((to - from) / 2.5);
    let marks = (0..).map(|nth| ((from / step).ceil() + f64::from(nth)) * step).take_while(|&mark| mark <= to).take(8);
    let decimals = usize::from(step < 1.0);
    let ticks: Vec<_> =
        marks.map(|mark| (((mark - from) / (to - from)) as f32, format!("{:.decimals$}", mark + 0.0))).collect();
    LABEL.draw(canvas, [left, line], name);
    let color = |share: f32| ramp.color(zero + sign * (from + f64::from(share) * (to - from)));
    legend::color_bar(canvas, [left + 62.0, line - 9.0], [BAR, 18.0], color, &ticks);
    let mut x = left + 62.0 + BAR + 36.0;
    let guess = ramp.color(low + (high - low) / 3.0).mix(UNKNOWN[0], ramp.veil()[0]);
    for (color, label) in [(guess, "Guessed between returns"), (UNKNOWN[0], "Not sensed"), (TRACK, "Track")] {
        x = legend::swatch(canvas, [x, line], color, label) + 24.0;
    }
}

/// Marks round longitudes along the lower edge, and latitudes along the left one.
fn draw_ticks(canvas: &mut Canvas, content: &MapContent, view: &MapView) -> Option<()> {
    let [width, height] = view.size.map(|side| side as f32);
    let corner = (content.lonlat)(view.unproject([0.0, height]))?;
    let east = (content.lonlat)(view.unproject([width, height]))?[0];
    let north = (content.lonlat)(view.unproject([0.0, 0.0]))?[1];
    let spans = [(east - corner[0]).rem_euclid(360.0), north - corner[1]];
    let text = Text::new(13.0).color(Color::FAINT_INK);
    for axis in (0..2).filter(|&axis| spans[axis] > 0.0) {
        let step = legend::round_down(spans[axis] * TICK_PITCH / view.size[axis] as f64);
        let decimals = legend::decimals_for(step);
        let marks = (0..20).map(|nth| ((corner[axis] / step).ceil() + f64::from(nth)) * step);
        for mark in marks.take_while(|mark| mark - corner[axis] <= spans[axis]) {
            let share = ((mark - corner[axis]) / spans[axis]) as f32;
            let [left, bottom] = [LEFT as f32, HEADER as f32 + height];
            if axis == 0 {
                let x = left + share * width;
                canvas.rectangle([x.round(), bottom], [1.0, 6.0], Color::INK);
                let label = angle_text(if mark > 180.0 { mark - 360.0 } else { mark }, ['E', 'W'], decimals);
                text.align(Align::Center).draw(canvas, [x.min(left + width - 24.0), bottom + 17.0], &label);
            } else {
                let y = bottom - share * height;
                canvas.rectangle([left - 6.0, y.round()], [6.0, 1.0], Color::INK);
                text.align(Align::Right).draw(canvas, [left - 10.0, y], &angle_text(mark, ['N', 'S'], decimals));
            }
        }
    }
    Some(())
}
