//! A colour bar in the corner of the picture.

use eframe::egui::{Align2, FontId, Rect, pos2, vec2};
use relief_draw::Color;
use relief_draw::legend::number;

use crate::shell::{Area, theme};

const STEPS: usize = 100;

/// `color` gives the colour at each share of the bar's length, and each of `ticks` is a share with its value.
pub(super) fn color_bar(area: &Area, title: &str, color: impl Fn(f64) -> Color, ticks: &[(f64, f64)]) {
    let painter = &area.painter;
    let font = FontId::proportional(11.5);
    let width = (area.rect().width() - 60.0).min(340.0);
    let bar = Rect::from_min_size(area.rect().left_bottom() + vec2(22.0, -44.0), vec2(width, 10.0));
    painter.rect_filled(Rect::from_min_max(bar.min - vec2(16.0, 24.0), bar.max + vec2(16.0, 24.0)), 5, theme::CARD);
    for step in 0..STEPS {
        let [left, right] = [step, step + 1].map(|edge| (bar.left() + width * edge as f32 / STEPS as f32).round());
        let fill = theme::color(color((step as f64 + 0.5) / STEPS as f64));
        painter.rect_filled(Rect::from_x_y_ranges(left..=right, bar.y_range()), 0, fill);
    }
    for &(share, value) in ticks {
        let at = pos2(bar.left() + width * share as f32, bar.bottom() + 4.0);
        painter.text(at, Align2::CENTER_TOP, number(value), font.clone(), theme::TEXT);
    }
    painter.text(bar.left_top() - vec2(0.0, 5.0), Align2::LEFT_BOTTOM, title, font, theme::TEXT);
}
