//! Contours on a map, with heavier index lines and labels that run along them.

use relief::terrain::Contour;

use crate::{Align, Canvas, Color, Text};

/// Rings shorter than so many pixels are specks.
const SPECK: f64 = 16.0;
/// Along a line, labels are at least so many pixels apart. They keep `ROOM` from all others.
const LABEL_SPACING: f32 = 420.0;
const ROOM: f32 = 64.0;
/// A label needs a stretch whose chord is at least this share of its length.
const STRAIGHT: f32 = 0.93;
/// With fewer index levels than this, all lines are labelled.
const ENOUGH_INDEX_LEVELS: usize = 4;

/// How contours are drawn.
pub(super) struct LineStyle<'a> {
    /// Every so many levels, one is an index line.
    pub index: u32,
    pub color: &'a dyn Fn(f64) -> Color,
    pub label: &'a dyn Fn(f64) -> String,
}

fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Draws lines whose points are pixels.
pub(super) fn draw(map: &mut Canvas, lines: &[Contour], style: &LineStyle) {
    let mut lines: Vec<(&Contour, f64)> =
        lines.iter().map(|line| (line, line.length())).filter(|line| line.1 > SPECK).collect();
    let points = |line: &Contour| line.points.iter().map(|point| point.map(|at| at as f32)).collect::<Vec<_>>();
    for &(line, _) in &lines {
        let (width, opacity) = if line.is_index(style.index) { (1.5, 200) } else { (0.8, 140) };
        map.line(&points(line), width, (style.color)(line.elevation).with_opacity(opacity));
    }

    let mut index_levels: Vec<i64> =
        lines.iter().filter(|line| line.0.is_index(style.index)).map(|line| line.0.step).collect();
    index_levels.dedup();
    lines.retain(|line| index_levels.len() < ENOUGH_INDEX_LEVELS || line.0.is_index(style.index));
    // Index lines and long ones have the first choice of places.
    lines.sort_by(|a, b| b.0.is_index(style.index).cmp(&a.0.is_index(style.index)).then(b.1.total_cmp(&a.1)));
    let mut taken = Vec::new();
    for (line, _) in lines {
        let text = Text::new(12.0)
            .color((style.color)(line.elevation))
            .halo(Color::PAPER.with_opacity(225))
            .align(Align::Center);
        label(map, &points(line), text, &(style.label)(line.elevation), &mut taken);
    }
}

/// Writes a line's label wherever it is straight enough and no other is near.
fn label(map: &mut Canvas, points: &[[f32; 2]], text: Text, words: &str, taken: &mut Vec<[f32; 2]>) {
    let span = text.width(words).max(20.0) + 6.0;
    let steps = points.windows(2).scan(0.0, |along, pair| {
        *along += distance(pair[0], pair[1]);
        Some(*along)
    });
    let along: Vec<f32> = std::iter::once(0.0).chain(steps).collect();
    let length = along[along.len() - 1];
    let at = |wanted: f32| {
        let after = along.partition_point(|&own| own < wanted).clamp(1, along.len() - 1);
        let share = (wanted - along[after - 1]) / (along[after] - along[after - 1]).max(f32::MIN_POSITIVE);
        [0, 1].map(|axis| points[after - 1][axis] + share * (points[after][axis] - points[after - 1][axis]))
    };
    let size = [map.width(), map.height()].map(|pixels| pixels as f32);
    let mut start = (length / 3.0).min(LABEL_SPACING / 3.0).max(span);
    while start + 2.0 * span < length {
        let [from, middle, to] = [start, start + span / 2.0, start + span].map(at);
        let is_inside = (0..2).all(|axis| (span / 2.0..size[axis] - span / 2.0).contains(&middle[axis]));
        if distance(from, to) < STRAIGHT * span
            || !is_inside
            || taken.iter().any(|&other| distance(other, middle) < ROOM)
        {
            start += span / 3.0;
            continue;
        }
        text.turned(((to[1] - from[1]) / (to[0] - from[0])).atan().to_degrees()).draw(map, middle, words);
        taken.push(middle);
        start += LABEL_SPACING;
    }
}
