//! The colours of a map's ground by its height.

use super::MapContent;
use crate::color::ramp_over;
use crate::{Color, legend};

/// From low to high. No stop is yellow or red, which are left to the warnings.
const LAND: [[u8; 3]; 4] = [[44, 104, 70], [92, 150, 92], [160, 190, 146], [232, 236, 226]];
/// From deep to shallow. As on a nautical chart, deep water is the palest.
const WATER: [[u8; 3]; 3] = [[232, 243, 250], [150, 203, 236], [58, 134, 204]];
/// What a boat has sensed above the water.
const SHORE: Color = Color::rgb([196, 178, 128]);
const RED: Color = Color::rgb([226, 56, 46]);
const YELLOW: Color = Color::rgb([240, 204, 60]);
/// There are at least this many contours from the lowest ground to the highest.
const CONTOURS: f64 = 6.0;
/// Ground with less relief than this is level: contours in it would show noise.
const LEAST_RELIEF: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ramp {
    /// The heights at its ends.
    pub ends: [f64; 2],
    /// The height of the water's surface, if it is a chart of depths.
    pub surface: Option<f64>,
    /// Ground is red above the first height, and yellow above the second.
    pub warn_above: [f64; 2],
    /// The height from one contour to the next.
    pub interval: f64,
}

impl Ramp {
    pub fn new(content: &MapContent, is_tinted: bool) -> Self {
        let instruments = content.instruments;
        let altitude = instruments.pose.translation.z;
        let surface = instruments.is_afloat.then_some(altitude);
        let [low, high] = if content.heights[0] <= content.heights[1] { content.heights } else { [altitude; 2] };
        let high = surface.unwrap_or(high);
        let low = low.min(high - LEAST_RELIEF);
        Self {
            ends: [low, high],
            surface,
            warn_above: instruments.bands.map(|below| if is_tinted { altitude - below } else { f64::INFINITY }),
            interval: legend::round_down((high - low) / CONTOURS),
        }
    }

    /// The number of the band between two contours in which a height lies.
    pub fn band(&self, height: f64) -> f64 {
        ((height - self.surface.unwrap_or(0.0)) / self.interval).floor()
    }

    /// How much of the unknown's grey covers a guess, between its stripes and on them. Nearly all of a chart lies between
    /// lines of soundings, and must stay legible.
    pub fn veil(&self) -> [f32; 2] {
        if self.surface.is_some() { [0.24, 0.46] } else { [0.5, 0.72] }
    }

    pub fn color(&self, height: f64) -> Color {
        let (stops, shown): (&[[u8; 3]], f64) = match self.surface {
            Some(surface) if height > surface => return SHORE,
            _ if height >= self.warn_above[0] => return RED,
            _ if height >= self.warn_above[1] => return YELLOW,
            Some(surface) => (&WATER, surface + (self.band(height) + 0.5) * self.interval),
            None => (&LAND, height),
        };
        ramp_over(stops, self.ends, shown)
    }
}
