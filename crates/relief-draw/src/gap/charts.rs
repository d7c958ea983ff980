//! A gap against time, and a section through it.

use relief::gap::{DistanceMap, Moment, Study};
use relief::geom::Vec3;

use super::colors::{CONTACT, PENETRATION};
use crate::legend::{LABEL, number, round_down, scale_bar, swatch};
use crate::{Align, Canvas, Color, Text};

const WIDTH: usize = 1100;
pub(crate) const RULE: Color = Color::rgb([224, 228, 234]);
const LINES: [Color; 2] = [Color::rgb([28, 100, 200]), Color::rgb([170, 176, 188])];

pub(crate) fn titled(title: &str, height: usize) -> Canvas {
    let mut canvas = Canvas::new(WIDTH, height, Color::PAPER);
    let heading = Text::new(21.0).bold();
    heading.draw(&mut canvas, [28.0, 30.0], &heading.fitted(title, WIDTH as f32 - 56.0));
    canvas
}

/// The least gap against time. It has no line while the parts are beyond the map's reach. `before` adds a grey line.
pub fn gap_chart(map: &DistanceMap, before: Option<&DistanceMap>, unit: &str) -> Canvas {
    let title = if unit.is_empty() { "Least gap".to_owned() } else { format!("Least gap ({unit})") };
    chart(&title, map, before, |moment| moment.gap)
}

/// The area in contact against time. `before` adds a grey line.
pub fn contact_area_chart(map: &DistanceMap, before: Option<&DistanceMap>, unit: &str) -> Canvas {
    let title = if unit.is_empty() { "Area in contact".to_owned() } else { format!("Area in contact ({unit}²)") };
    chart(&title, map, before, |moment| Some(moment.contact_area))
}

/// About `count` round values between two that differ.
pub(crate) fn ticks([low, high]: [f64; 2], count: f64) -> impl Iterator<Item = f64> {
    let step = round_down(2.0 * (high - low) / count);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).take(50).map(move |nth| nth as f64 * step)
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
    // A clock that counts from 1970 would need more digits than a label has.
    let start = map.moments().first().map(|moment| moment.t).filter(|t| t.abs() > 1e3).unwrap_or(0.0);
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

/// A cut along the study's direction through `at`, with the parts as they stand at time `t`. `names` are the fixed and
/// the moving part's. `before` adds the outline of another fixed part.
pub fn section(
    study: &Study,
    before: Option<&Study>,
    (at, t): (Vec3, f64),
    title: &str,
    names: [&str; 2],
    unit: &str,
) -> Canvas {
    const ROWS: usize = 420;
    const TOP: f32 = 56.0;
    const FILLS: [Color; 2] = [Color::rgb([236, 224, 198]), Color::rgb([196, 214, 234])];
    let settings = study.settings();
    let mut canvas = titled(title, ROWS + 120);
    let up = settings.direction * settings.direction[settings.direction.abs().max_axis()].signum();
    // Outward from the part's middle cuts a tooth from tongue to cheek, and a bore along its radius.
    let outward = at - study.fixed().bvh().bounds().center();
    let sideways = up.cross(if up.z.abs() < 0.7 { Vec3::Z } else { Vec3::X }).normalized().unwrap_or(Vec3::Y);
    let across = (outward - up * outward.dot(up)).normalized().unwrap_or(sideways);
    let columns = WIDTH - 56;
    let pixel = 8.0 * settings.range / ROWS as f64;
    let cut = |study: &Study| study.section(t, at, [across, up], pixel * columns as f64);
    let place = |[x, y]: [f64; 2]| [(x / pixel) as f32 + columns as f32 / 2.0, ROWS as f32 / 2.0 - (y / pixel) as f32];

    let mut picture = Canvas::new(columns, ROWS, Color::rgb([250, 251, 252]));
    let section = cut(study);
    let whole =
        study.section(t, at, [across, up], study.fixed().bvh().bounds().size().length().min(1e3 * settings.range));
    for column in 0..columns {
        let x = (column as f64 + 0.5 - columns as f64 / 2.0) * pixel;
        let [fixed, moving] = [&whole.fixed, &whole.moving].map(|segments| inside::<ROWS>(segments, x, pixel));
        for row in 0..ROWS {
            match (fixed[row], moving[row]) {
                (true, true) => picture.set_pixel(column, row, PENETRATION),
                (false, false) => {}
                (_, moving) => picture.set_pixel(column, row, FILLS[usize::from(moving)]),
            }
        }
    }
    let earlier = before.map(|study| cut(study).fixed).unwrap_or_default();
    for (segments, color) in [(&earlier, CONTACT), (&section.moving, LINES[0].lit(0.7)), (&section.fixed, Color::INK)] {
        segments.iter().for_each(|segment| picture.line(&segment.map(place), 1.5, color));
    }
    picture.ring(place([0.0; 2]), 22.0, 1.2, Color::FAINT_INK);
    canvas.paste(&picture, 28, TOP as i32);

    let (y, mut x) = (TOP + ROWS as f32 + 34.0, 6.0);
    let names = names.map(|name| LABEL.fitted(name, 220.0));
    let keys = [(FILLS[0], names[0].as_str()), (FILLS[1], names[1].as_str()), (PENETRATION, "both")];
    for (color, name) in keys.into_iter().chain(before.map(|_| (CONTACT, "before"))) {
        x = swatch(&mut canvas, [x + 22.0, y], color, name);
    }
    scale_bar(&mut canvas, [WIDTH as f32 - 28.0, y + 8.0], 180.0, pixel, unit);
    canvas
}

/// Which rows of the column at `x` lie behind the nearest outline above or below them.
fn inside<const ROWS: usize>(segments: &[[[f64; 2]; 2]], x: f64, pixel: f64) -> [bool; ROWS] {
    let crossing = |&[from, to]: &[[f64; 2]; 2]| {
        let y = from[1] + (to[1] - from[1]) * (x - from[0]) / (to[0] - from[0]);
        ((from[0] < x) != (to[0] < x)).then_some((y, if to[0] > from[0] { 1 } else { -1 }))
    };
    let mut crossings: Vec<(f64, i32)> = segments.iter().filter_map(crossing).collect();
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    // An open surface's line may start inside: the count is raised until it is nowhere negative.
    let count = |crossings: &[(f64, i32)]| crossings.iter().map(|crossing| crossing.1).sum::<i32>();
    let lowest = (0..=crossings.len()).map(|passed| count(&crossings[..passed])).min().unwrap_or(0);
    std::array::from_fn(|row| {
        let y = (ROWS as f64 / 2.0 - row as f64 - 0.5) * pixel;
        count(&crossings[..crossings.partition_point(|crossing| crossing.0 < y)]) > lowest
    })
}
