use relief::gap::Settings;

use crate::Color;

/// Pictures colour gaps out to this many times the range.
pub const PICTURE_RANGES: f64 = 4.0;

/// The colour of a surface with nothing near it.
pub const SURFACE: Color = Color::rgb([238, 231, 216]);
pub(super) const CONTACT: Color = Color::rgb([255, 0, 0]);
pub(super) const PENETRATION: Color = Color::rgb([138, 22, 180]);

/// The colour at `share` of the way along evenly spaced stops.
pub(super) fn ramp(stops: &[[u8; 3]], share: f64) -> Color {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let first = (place as usize).min(stops.len() - 2);
    Color::rgb(stops[first]).mix(Color::rgb(stops[first + 1]), (place - first as f64) as f32)
}

/// Within the range, from contact outward.
pub(super) const NEAR: [[u8; 3]; 3] = [[250, 70, 20], [255, 160, 30], [255, 232, 60]];
/// Beyond the range, outward.
pub(super) const FAR: [[u8; 3]; 3] = [[88, 196, 92], [44, 176, 190], [66, 118, 226]];
pub(super) const LOAD: [[u8; 3]; 5] = [[250, 232, 170], [250, 176, 74], [228, 90, 58], [160, 36, 104], [62, 16, 96]];
pub(super) const REMOVED: [[u8; 3]; 4] = [[196, 232, 232], [92, 184, 208], [36, 110, 190], [24, 36, 120]];

/// Blue to green from four times the range down to it, yellow to red within it, pure red at contact and purple for
/// penetration. `None` for a greater gap, or NaN.
pub fn gap_color(gap: f64, settings: &Settings) -> Option<Color> {
    let Settings { range, contact, cell, .. } = *settings;
    match gap {
        // Faces that touch come out a little below zero as often as above.
        _ if gap < -cell / 256.0 => Some(PENETRATION),
        _ if gap <= contact => Some(CONTACT),
        _ if gap <= range => Some(ramp(&NEAR, (gap - contact) / (range - contact))),
        _ if gap <= PICTURE_RANGES * range => Some(ramp(&FAR, (gap / range - 1.0) / (PICTURE_RANGES - 1.0))),
        _ => None,
    }
}

/// Pale yellow for little load to dark purple for the most. `None` for no load.
pub fn load_color(load: f64) -> Option<Color> {
    (load > 0.0).then(|| ramp(&LOAD, load))
}
