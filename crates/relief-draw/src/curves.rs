//! Distances against time, in a small chart for each pair of parts.

use crate::chart::{LINE, RULE, ticks, time_origin};
use crate::legend::{LABEL, number};
use crate::{Align, Canvas, Color, Text};

/// The pixels of one chart, and how many stand side by side.
const SIZE: [usize; 2] = [550, 250];
const COLUMNS: usize = 2;
const FAILING: Color = Color::rgb([214, 40, 40]);

/// One pair's distance through a motion.
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceCurve {
    /// What the pair is called.
    pub title: String,
    /// Rising times, each with the distance then, unless that is beyond the chart.
    pub samples: Vec<(f64, Option<f64>)>,
}

/// The charts, each up to the distance `reach`, with a dot at its least and red below the `required` distance.
pub fn distance_charts(curves: &[DistanceCurve], reach: f64, required: f64) -> Canvas {
    let mut sheet = Canvas::new(COLUMNS * SIZE[0], curves.len().div_ceil(COLUMNS).max(1) * SIZE[1], Color::PAPER);
    for (nth, curve) in curves.iter().enumerate() {
        sheet.paste(&chart(curve, reach, required), (nth % COLUMNS * SIZE[0]) as i32, (nth / COLUMNS * SIZE[1]) as i32);
    }
    sheet
}

fn chart(curve: &DistanceCurve, reach: f64, required: f64) -> Canvas {
    const LEFT: f32 = 76.0;
    const RIGHT: f32 = SIZE[0] as f32 - 24.0;
    const TOP: f32 = 44.0;
    const BOTTOM: f32 = SIZE[1] as f32 - 46.0;
    let mut canvas = Canvas::new(SIZE[0], SIZE[1], Color::PAPER);
    let heading = Text::new(16.0).bold();
    heading.draw(&mut canvas, [LEFT, 22.0], &heading.fitted(&curve.title, RIGHT - LEFT));
    let known = curve.samples.iter().filter_map(|&(time, distance)| Some([time, distance?]));
    let Some(least) = known.reduce(|a, b| if b[1] < a[1] { b } else { a }) else { return canvas };

    let start = time_origin(curve.samples[0].0);
    let first = curve.samples[0].0 - start;
    let times = [
        first,
        Some(curve.samples[curve.samples.len() - 1].0 - start).filter(|&last| last > first).unwrap_or(first + 1.0),
    ];
    let lowest = least[1].min(required).min(0.0);
    let values = [lowest - 0.08 * (reach - lowest), reach];
    let x = |time: f64| LEFT + (RIGHT - LEFT) * ((time - times[0]) / (times[1] - times[0])) as f32;
    let y = |value: f64| BOTTOM + (TOP - BOTTOM) * ((value.min(reach) - values[0]) / (values[1] - values[0])) as f32;

    canvas.rectangle([LEFT, y(required)], [RIGHT - LEFT, BOTTOM - y(required)], FAILING.with_opacity(26));
    let label = LABEL.color(Color::FAINT_INK);
    for value in ticks(values, 5.0) {
        let color = if value == 0.0 { Color::FAINT_INK } else { RULE };
        canvas.rectangle([LEFT, y(value).round()], [RIGHT - LEFT, 1.0], color);
        label.align(Align::Right).draw(&mut canvas, [LEFT - 8.0, y(value)], &number(value));
    }
    for time in ticks(times, 7.0) {
        canvas.rectangle([x(time).round(), BOTTOM], [1.0, 5.0], Color::FAINT_INK);
        label.align(Align::Center).draw(&mut canvas, [x(time), BOTTOM + 16.0], &number(time));
    }
    // The line runs out to the top wherever the parts leave the chart.
    for pair in curve.samples.windows(2).filter(|pair| pair[0].1.or(pair[1].1).is_some()) {
        let ends = [pair[0], pair[1]].map(|(time, distance)| [x(time - start), y(distance.unwrap_or(reach))]);
        canvas.line(&ends, 2.0, LINE);
    }
    canvas.disc([x(least[0] - start), y(least[1])], 4.0, if least[1] < required { FAILING } else { LINE });
    canvas
}
