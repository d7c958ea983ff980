//! The colours and the size of symbols.

use crate::Color;

pub(super) const WHITE: Color = Color::rgb([255, 255, 255]);
pub(super) const GREEN: Color = Color::rgb([90, 255, 140]);
pub(super) const AMBER: Color = Color::rgb([255, 186, 30]);
pub(super) const RED: Color = Color::rgb([214, 18, 18]);
pub(super) const DARK: Color = Color::rgb([10, 14, 20]);
pub(super) const HALO: Color = DARK.with_opacity(150);

/// Pixels for each unit in which symbols are measured, in a picture of this size.
pub(super) fn symbol_unit([width, height]: [f32; 2]) -> f32 {
    (height / 480.0).min(width / 560.0).max(0.4)
}
