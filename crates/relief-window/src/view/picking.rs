//! Picking: what is under the pointer, and its label.

use eframe::egui::{Align2, Color32, FontId, Pos2, Stroke, vec2};
use relief::geom::Vec3;
use relief_draw::legend::{decimals_for, measure};
use serde::Serialize;

use crate::shell::{Area, theme};

/// More numbered badges than this hide the parts.
pub(super) const MOST_MARKS: usize = 12;

/// A point of a surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PickedPoint {
    /// Where it is. The third number is its height.
    pub at: [f64; 3],
    /// The gap in its cell of the map, if that is mapped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap: Option<f64>,
}

/// How lengths are written.
#[derive(Clone, Debug)]
pub(super) struct Ruler {
    unit: String,
    decimals: usize,
}

impl Ruler {
    /// One that tells lengths apart which differ by `finest`. The unit's name may be empty.
    pub fn new(unit: &str, finest: f64) -> Self {
        let unit = if unit.is_empty() { String::new() } else { format!(" {unit}") };
        Self { unit, decimals: decimals_for(finest) }
    }

    pub fn decimals(&self) -> usize {
        self.decimals
    }

    /// The unit's name after a space, or nothing.
    pub fn suffix(&self) -> &str {
        &self.unit
    }

    pub fn number(&self, value: f64) -> String {
        format!("{:.*}", self.decimals, value + 0.0)
    }

    pub fn length(&self, value: f64) -> String {
        self.number(value) + &self.unit
    }

    /// An area for `'²'`, and a volume for `'³'`.
    pub fn measure(&self, value: f64, power: char) -> String {
        measure(value, self.unit.trim_start(), power)
    }

    pub fn point(&self, point: Vec3) -> String {
        point.to_array().map(|value| self.number(value)).join(", ")
    }
}

/// Puts a reading and a line of detail beside the pointer, unless that is dragging.
pub(super) fn label(area: &Area, reading: String, detail: String) {
    let Some(at) = area.response.hover_pos().filter(|_| !area.response.dragged()) else { return };
    let painter = &area.painter;
    let margin = vec2(8.0, 5.0);
    let first = painter.layout_no_wrap(reading, FontId::proportional(15.0), Color32::WHITE);
    let second = painter.layout_no_wrap(detail, FontId::proportional(11.5), theme::FAINT);
    let size = vec2(first.size().x.max(second.size().x), first.size().y + second.size().y) + 2.0 * margin;
    let mut card = Align2::LEFT_TOP.anchor_size(at + vec2(16.0, 16.0), size);
    let over = card.max - area.rect().max;
    card = card.translate(vec2(
        if over.x > 0.0 { -size.x - 32.0 } else { 0.0 },
        if over.y > 0.0 { -size.y - 32.0 } else { 0.0 },
    ));
    painter.circle(at, 3.5, Color32::WHITE, Stroke::new(1.0, Color32::BLACK));
    painter.rect_filled(card, 5, theme::CARD);
    painter.galley(card.min + margin + vec2(0.0, first.size().y), second, theme::FAINT);
    painter.galley(card.min + margin, first, Color32::WHITE);
}

/// Marks a spot with its number.
pub(super) fn badge(area: &Area, spot: Pos2, number: usize, is_chosen: bool) {
    let badge = spot + vec2(13.0, -17.0);
    let (fill, ink) = if is_chosen { (Color32::WHITE, Color32::BLACK) } else { (theme::CARD, theme::TEXT) };
    area.painter.line_segment([spot, badge], Stroke::new(1.0, fill));
    area.painter.circle_filled(badge, 9.0, fill);
    area.painter.text(badge, Align2::CENTER_CENTER, number, FontId::proportional(11.0), ink);
}

/// Labels a point of the ground with its height.
pub(super) fn label_height(area: &Area, ruler: &Ruler, at: Vec3) {
    label(
        area,
        format!("Height {}", ruler.length(at.z)),
        format!("x {}   y {}", ruler.number(at.x), ruler.number(at.y)),
    );
}
