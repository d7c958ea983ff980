//! How much of a surface has each value.

use super::ColorScale;
use crate::chart::{RULE, ticks, titled};
use crate::legend::{LABEL, number};
use crate::{Align, Canvas, Color};

const BARS: usize = 96;

/// The share of the area that has each value along `scale`, in its colours. Values beyond it count in its end bars.
pub fn histogram(scale: &ColorScale, values: &[f64], areas: &[f64]) -> Canvas {
    let [low, high] = scale.ends();
    let mut bars = [0.0; BARS];
    for (value, area) in values.iter().zip(areas).filter(|(value, _)| !value.is_nan()) {
        bars[(((value - low) / (high - low) * BARS as f64) as usize).min(BARS - 1)] += area;
    }
    let all = bars.iter().sum::<f64>().max(f64::MIN_POSITIVE);

    let mut canvas = titled("Share of the area", 330);
    let [left, right, top, bottom] = [92.0, canvas.width() as f32 - 36.0, 62.0, 272.0];
    // The root keeps a worn facet in sight beside all that has not changed.
    let y = |share: f64| bottom + (top - bottom) * share.sqrt() as f32;
    let x = |value: f64| left + (right - left) * ((value - low) / (high - low)) as f32;
    let label = LABEL.color(Color::FAINT_INK);
    for percent in [0.0, 1.0, 5.0, 20.0, 50.0, 100.0] {
        let level = y(percent / 100.0).round();
        canvas.rectangle([left, level], [right - left, 1.0], if percent == 0.0 { Color::FAINT_INK } else { RULE });
        label.align(Align::Right).draw(&mut canvas, [left - 10.0, level], &format!("{percent}%"));
    }
    let width = (right - left) / BARS as f32;
    for (nth, &area) in bars.iter().enumerate().filter(|&(_, &area)| area > 0.0) {
        let value = low + (high - low) * (nth as f64 + 0.5) / BARS as f64;
        let height = (bottom - y(area / all)).max(1.5);
        let color = scale.color(value).unwrap_or(Color::INK);
        canvas.rectangle([x(value) - width / 2.0 + 0.5, bottom - height], [width - 1.0, height], color);
    }
    for value in ticks([low, high], 12.0) {
        canvas.rectangle([x(value).round(), bottom], [1.0, 6.0], Color::FAINT_INK);
        label.align(Align::Center).draw(&mut canvas, [x(value), bottom + 18.0], &number(value));
    }
    label.align(Align::Center).draw(&mut canvas, [left.midpoint(right), bottom + 42.0], &scale.title());
    canvas
}
