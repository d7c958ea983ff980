//! The synthetic vision display: sensed ground in warning colours, under a head-up display's symbols.

mod bearings;
mod ink;
mod map;
mod readouts;
mod rig;
mod symbols;

use relief::cull::Model;
use relief::geom::{Pose, Vec3};
use relief::raster::Frame;

use crate::Canvas;
use crate::view::{Awareness, Shader, Style};
pub use bearings::Bearings;
pub use map::{MapContent, MapView, chart, lonlat_text, moving_map};
pub use readouts::{cross_out_if_stale, draw_readouts};
pub use rig::{DisplayKind, Glass, Rig};
pub use symbols::draw_symbols;

/// What an alert says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// There is time to turn or climb.
    Caution,
    /// Pull up.
    Warning,
    /// No pose has come for two seconds, so nothing can be told.
    Stale,
}

impl Level {
    /// What is said to the crew of a boat or of any other vehicle.
    pub fn words(self, is_afloat: bool) -> &'static str {
        match (self, is_afloat) {
            (Self::Caution, false) => "caution, terrain",
            (Self::Warning, false) => "terrain, pull up",
            (Self::Caution, true) => "caution, shoal",
            (Self::Warning, true) => "shoal, stop",
            (Self::Stale, _) => "no position",
        }
    }
}

/// What the symbols show at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Instruments {
    /// The source's time, in seconds.
    pub time: f64,
    /// The vehicle's pose: x forward, y left and z up.
    pub pose: Pose,
    /// Its velocity, once it has had two positions.
    pub velocity: Option<Vec3>,
    /// Its height above the ground directly below, if that is mapped.
    pub clearance: Option<f64>,
    /// The caution or the warning in force.
    pub alert: Option<Level>,
    /// In how many seconds, and where, going straight on meets the ground, if that is within the time for a caution.
    pub impact: Option<(f64, Vec3)>,
    /// In how many seconds it is over ground that has not been sensed, if that is within the time for a caution.
    pub unsensed_in: Option<f64>,
    /// Where the highest beam has lately passed over all the ground in its reach.
    pub open_sky: Bearings,
    /// How far below the vehicle ground stops being red, and yellow.
    pub bands: [f64; 2],
    /// Whether it is a boat.
    pub is_afloat: bool,
    /// The seconds since the last pose, if that is too old to trust.
    pub stale_for: Option<f64>,
}

impl Instruments {
    /// Degrees clockwise from north to the nose.
    pub fn heading(&self) -> f64 {
        let nose = self.pose.rotation.apply(Vec3::X);
        // With the nose straight up or down, the wings still tell the heading.
        let level = if nose.z.abs() < 0.999 { nose } else { self.pose.rotation.apply(Vec3::Y).cross(Vec3::Z) };
        level.x.atan2(level.y).to_degrees()
    }
}

/// How the ground is coloured for a pilot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tint {
    /// Ground is red above the vehicle and down to this far below it, and yellow from there down to the second length.
    /// `None` leaves it its own colours.
    pub bands: Option<[f64; 2]>,
    /// Of the ground, from 0 to 1.
    pub opacity: f32,
    /// Whether lines of equal x and equal y are drawn on the ground.
    pub grid: bool,
}

impl Default for Tint {
    fn default() -> Self {
        Self { bands: Some([30.0, 300.0]), opacity: 1.0, grid: true }
    }
}

/// Colours a frame of sensed ground for the vehicle of `instruments`. What is unknown is hatched: all else below the
/// horizon, each triangle that `bridges` marks by its id as only spanning a gap, and, faintly, the sky that is not open.
pub fn shade(
    model: &Model,
    bridges: &[bool],
    frame: &Frame,
    style: &Style,
    tint: &Tint,
    instruments: &Instruments,
) -> Canvas {
    let altitude = instruments.pose.translation.z;
    let heights = tint.bands.map_or([f64::INFINITY; 2], |bands| bands.map(|below| altitude - below));
    let awareness =
        Awareness { heights, bridges, open_sky: instruments.open_sky, has_grid: tint.grid && !style.wireframe };
    Shader { style: *style, awareness: Some(awareness), opacity: tint.opacity }.shade(model, frame)
}
