//! The colours of gaps, loads and removed depths.

use relief::gap::Settings;

use crate::Color;
use crate::color::{ramp, value_along};

/// Pictures colour gaps out to this many times the range.
pub const PICTURE_RANGES: f64 = 4.0;

/// The colour of a surface with nothing near it.
pub const SURFACE: Color = Color::rgb([238, 231, 216]);
pub(super) const CONTACT: Color = Color::rgb([255, 0, 0]);
/// Penetration where its depth is not shown.
pub(super) const PENETRATION: Color = Color::rgb([138, 22, 180]);

/// Penetration, from the shallowest.
const SUNK: [[u8; 3]; 5] = [[246, 68, 240], [168, 34, 214], [108, 20, 168], [56, 14, 116], [14, 8, 44]];
/// Within the range, from contact outward.
const NEAR: [[u8; 3]; 3] = [[250, 70, 20], [255, 160, 30], [255, 232, 60]];
/// Beyond the range, outward.
const FAR: [[u8; 3]; 3] = [[88, 196, 92], [44, 176, 190], [66, 118, 226]];
pub(crate) const LOAD: [[u8; 3]; 5] = [[250, 232, 170], [250, 176, 74], [228, 90, 58], [160, 36, 104], [62, 16, 96]];
pub(crate) const REMOVED: [[u8; 3]; 4] = [[196, 232, 232], [92, 184, 208], [36, 110, 190], [24, 36, 120]];

/// Blue to green from four times the range down to it, yellow to red within it, pure red at contact, and for
/// penetration magenta through violet to near black at four ranges deep. `None` for a greater gap, or NaN.
#[inline]
pub fn gap_color(gap: f64, settings: &Settings) -> Option<Color> {
    let [sunk, contact, range, far] = gap_edges(settings);
    match gap {
        // Faces that touch come out a little below zero as often as above.
        // The root spends half the colours on the first range, where most overlaps lie.
        _ if gap < sunk => Some(ramp(&SUNK, (-gap / far).sqrt())),
        _ if gap <= contact => Some(CONTACT),
        _ if gap <= range => Some(ramp(&NEAR, (gap - contact) / (range - contact))),
        _ if gap <= far => Some(ramp(&FAR, (gap / range - 1.0) / (PICTURE_RANGES - 1.0))),
        _ => None,
    }
}

/// The gaps at which [`gap_color`] jumps.
pub(super) fn gap_edges(&Settings { range, contact, cell, .. }: &Settings) -> [f64; 4] {
    [-cell / 256.0, contact, range, PICTURE_RANGES * range]
}

/// The gaps along a legend's bar, on which penetration, contact, the range and what lies beyond each have their own scale.
#[derive(Clone, Copy, Debug)]
pub struct GapScale {
    /// Shares of the bar's length, each with its gap. They are evenly graded between.
    pub stops: [(f64, f64); 7],
}

impl GapScale {
    /// The scale of [`gap_color`] with these settings.
    pub fn new(&Settings { range, contact, .. }: &Settings) -> Self {
        let far = PICTURE_RANGES * range;
        let shares = [0.0, 0.13, 0.26, 0.39, 0.5, 0.75, 1.0];
        let gaps = [-far, -far / 4.0, -far / 16.0, 0.0, contact, range, far];
        Self { stops: std::array::from_fn(|nth| (shares[nth], gaps[nth])) }
    }

    /// The gap at a share of the bar's length.
    pub fn gap_at(&self, share: f64) -> f64 {
        value_along(&self.stops, share)
    }
}

/// Pale yellow for little load to dark purple for the most. `None` for no load.
pub(super) fn load_color(load: f64) -> Option<Color> {
    (load > 0.0).then(|| ramp(&LOAD, load))
}

#[cfg(test)]
mod tests {
    use relief::gap::{GapOptions, Part, Study};
    use relief::geom::{Vec3, shapes};

    use super::*;

    #[test]
    fn deeper_is_darker() {
        let ball = || Part::new(&shapes::sphere(Vec3::ZERO, 1.0, 4).unwrap()).unwrap();
        let options = GapOptions::default().with_direction(Vec3::Z).with_lengths(0.1, 0.8, 0.1);
        let settings = Study::new(ball(), ball(), &options).unwrap().settings();
        let brightness = |gap: f64| gap_color(gap, &settings).unwrap().0[..3].iter().map(|&part| i32::from(part)).sum();
        let graded: [i32; 5] = [-0.01, -0.1, -0.3, -0.75, -3.0].map(brightness);
        assert!(graded.is_sorted_by(|shallow, deep| shallow - deep > 50), "{graded:?}");
        assert_eq!(gap_color(-1e-5, &settings), Some(CONTACT));
    }
}
