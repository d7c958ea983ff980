//! A gap against time.

use relief::gap::{DistanceMap, Moment};

use super::colors::PENETRATION;
use crate::chart::{LINE, RULE, WIDTH, ticks, time_origin, titled};
use crate::legend::{LABEL, number, swatch, with_unit};
use crate::{Align, Canvas, Color};

/// The curve, and that from before an adjustment.
const LINES: [Color; 2] = [LINE, Color::rgb([170, 176, 188])];

/// The least gap against time. It has no line while the parts are beyond the map's reach. `before` adds a grey line.
pub fn gap_chart(map: &DistanceMap, before: Option<&DistanceMap>, unit: &str) -> Canvas {
    chart(&with_unit("Least gap", unit), map, before, |moment| moment.gap)
}

/// The area in contact against time. `before` adds a grey line.
pub fn contact_area_chart(map: &DistanceMap, before: Option<&DistanceMap>, unit: &str) -> Canvas {
    let title = if unit.is_empty() { "Area in contact".to_owned() } else { format!("Area in contact ({unit}²)") };
    chart(&title, map, before, |moment| Some(moment.contact_area))
}

fn chart(
    title: &str,
    map: &DistanceMap,
    before: Option<&DistanceMap>,
    value: impl Fn(&Moment) -> Option<f64>,
) -> Canvas {
    let mut canvas = titled(title, 320);
    let [left, right, top, bottom] = [92.0, WIDTH as f32 - 36.0, 62.0, 262.0];
    let maps: Vec<_> = std::iter::once(map).chain(before).collect();
    let span = |values: &mut dyn Iterator<Item = f64>| {
        let [low, high] =
            values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)]);
        [low, if high > low { high } else { low + 1.0 }]
    };
    let start = map.moments().first().map_or(0.0, |moment| time_origin(moment.t));
    let times = span(&mut map.moments().iter().map(|moment| moment.t - start));
    let [low, high] = span(&mut maps.iter().flat_map(|map| map.moments()).filter_map(&value).chain([0.0]));
    let values = [if low < 0.0 { low - 0.06 * (high - low) } else { low }, high + 0.06 * (high - low)];
    let x = |t: f64| left + (right - left) * ((t - times[0]) / (times[1] - times[0])) as f32;
    let y = |value: f64| bottom + (top - bottom) * ((value - values[0]) / (values[1] - values[0])) as f32;

    if low < 0.0 {
        canvas.rectangle([left, y(0.0)], [right - left, bottom - y(0.0)], PENETRATION.with_opacity(20));
    }
    let label = LABEL.color(Color::FAINT_INK);
    for value in ticks(values, 5.0) {
        canvas.rectangle(
            [left, y(value).round()],
            [right - left, 1.0],
            if value == 0.0 { Color::FAINT_INK } else { RULE },
        );
        label.align(Align::Right).draw(&mut canvas, [left - 10.0, y(value)], &number(value));
    }
    for t in ticks(times, 10.0) {
        canvas.rectangle([x(t).round(), bottom], [1.0, 6.0], Color::FAINT_INK);
        label.align(Align::Center).draw(&mut canvas, [x(t), bottom + 18.0], &number(t));
    }
    let axis = if start == 0.0 { "time".to_owned() } else { format!("time since {start}") };
    label.align(Align::Center).draw(&mut canvas, [left.midpoint(right), bottom + 42.0], &axis);
    for (map, color) in maps.iter().zip(LINES).rev() {
        for run in map.moments().split(|moment| value(moment).is_none()) {
            match run.iter().filter_map(|moment| Some([x(moment.t - start), y(value(moment)?)])).collect::<Vec<_>>()[..]
            {
                [alone] => canvas.disc(alone, 2.0, color),
                ref points => canvas.line(points, 2.0, color),
            }
        }
    }
    if before.is_some() {
        let end = swatch(&mut canvas, [right - 180.0, 30.0], LINES[1], "before");
        swatch(&mut canvas, [end + 20.0, 30.0], LINES[0], "after");
    }
    canvas
}
