//! What the figures of a report share: their width, their heading, and the marks on their axes.

use crate::legend::round_down;
use crate::{Canvas, Color, Text};

pub(crate) const WIDTH: usize = 1100;
/// A chart's grid lines, and its curve.
pub(crate) const RULE: Color = Color::rgb([224, 228, 234]);
pub(crate) const LINE: Color = Color::rgb([28, 100, 200]);

/// An empty figure under its heading.
pub(crate) fn titled(title: &str, height: usize) -> Canvas {
    let mut canvas = Canvas::new(WIDTH, height, Color::PAPER);
    let heading = Text::new(21.0).bold();
    heading.draw(&mut canvas, [28.0, 30.0], &heading.fitted(title, WIDTH as f32 - 56.0));
    canvas
}

/// About `count` round values between two that differ.
pub(crate) fn ticks([low, high]: [f64; 2], count: f64) -> impl Iterator<Item = f64> {
    let step = round_down(2.0 * (high - low) / count);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).take(50).map(move |nth| nth as f64 * step)
}

/// The time from which an axis counts. A clock that counts from 1970 would need more digits than a label has.
pub(crate) fn time_origin(first: f64) -> f64 {
    if first.abs() > 1e3 { first } else { 0.0 }
}
