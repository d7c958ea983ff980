//! The colours of maps.

use crate::Color;

/// From the lowest land to the highest.
pub(super) const LAND: &[[u8; 3]] = &[
    [122, 170, 122],
    [166, 196, 136],
    [214, 218, 158],
    [234, 214, 156],
    [216, 180, 132],
    [198, 158, 130],
    [226, 212, 202],
];
/// From the deepest water to the shoalest.
pub(super) const WATER: &[[u8; 3]] = &[[28, 72, 138], [48, 116, 180], [96, 164, 210], [160, 208, 230], [216, 238, 244]];
/// From the deepest cut through no change to the highest fill.
pub(super) const CHANGE: &[[u8; 3]] =
    &[[178, 40, 44], [226, 112, 84], [248, 190, 160], [246, 246, 242], [170, 208, 230], [84, 152, 202], [34, 92, 166]];
pub(super) const CONTOUR: Color = Color::rgb([96, 62, 34]);
pub(super) const ISOBATH: Color = Color::rgb([14, 44, 88]);
/// Ground that is shown only to find one's way.
pub(super) const BARE: Color = Color::rgb([226, 224, 218]);

/// The colour at a value, with the stops spread evenly over a range. A range of no length has the middle one.
#[inline]
pub(super) fn ramp(stops: &[[u8; 3]], [from, to]: [f64; 2], value: f64) -> Color {
    let share = if to > from { ((value - from) / (to - from)).clamp(0.0, 1.0) } else { 0.5 };
    let at = share * (stops.len() - 1) as f64;
    let below = (at as usize).min(stops.len() - 2);
    Color::rgb(stops[below]).mix(Color::rgb(stops[below + 1]), (at - below as f64) as f32)
}
