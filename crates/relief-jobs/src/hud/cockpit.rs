//! The options that say where the display is, and what it shows.

use std::path::PathBuf;

use relief::geom::{Motion, Pose, Rotation, Vec3};
use relief_draw::hud::{DisplayKind, Glass};
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::Deserialize;

use super::screen::{DisplayOptions, MapLayout};
use crate::Data;

/// How far ahead of the seat a glass is unless it is placed, how far below the eyes its middle, and its height.
const USUAL_GLASS: [f64; 3] = [0.6, 0.05, 0.3];

/// What the picture appears on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DisplayMount {
    /// A screen that looks along the nose.
    Monitor,
    /// A glass fixed before the seat.
    Glass,
    /// A display that moves with the head.
    Head,
}

/// Where the display is and what it shows. Positions on the vehicle are forward, left and up.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(
    feature = "cli",
    command(next_help_heading = "The display (positions are forward, left and up on the vehicle)")
)]
pub struct CockpitOptions {
    /// What the picture appears on. By default a monitor, or as `glass`, `head` or `look` imply.
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND"))]
    pub projection: Option<DisplayMount>,
    /// Where the seat is.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = values::vector))]
    pub seat: Vec3,
    /// How far the eyes are above the seat.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::finite))]
    pub eye_height: f64,
    /// The glass's middle from the seat, its width and its height. By default 0.6 ahead, 0.05 below the eyes, 0.3 high.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z,W,H", value_parser = values::numbers::<5>))]
    pub glass: Option<[f64; 5]>,
    /// The motion of the head from its rest, in the source's time.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub head: Option<Data<Motion>>,
    /// Hold the head turned by these degrees to the right and up.
    #[cfg_attr(feature = "cli", arg(long, value_name = "RIGHT,UP", value_parser = values::numbers::<2>))]
    pub look: Option<[f64; 2]>,
    /// Draw for two eyes this far apart, side by side.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    #[cfg_attr(feature = "cli", arg(num_args = 0..=1, default_missing_value = "0.064"))]
    pub stereo: Option<f64>,
    /// Watch from this fixed position in the world instead.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub eye: Option<Vec3>,
    /// Keep looking at this position in the world. With `eye`, by default at the vehicle.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub at: Option<Vec3>,
    /// Draw over this picture, or over a folder of them, one for each frame.
    #[cfg_attr(feature = "cli", arg(long, value_name = "PATH"))]
    pub background: Option<PathBuf>,
    /// The ground's opacity, from 0 to 1. By default 1, or 0.55 over the real view.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub opacity: Option<f32>,
    /// Draw the horizon, the read-outs and the alerts.
    #[cfg_attr(feature = "cli", arg(long = "no-symbols", action = clap::ArgAction::SetFalse))]
    #[cfg_attr(feature = "cli", arg(help = "Leave out the horizon, the read-outs and the alerts"))]
    pub symbols: bool,
    /// Draw grid lines on the ground.
    #[cfg_attr(feature = "cli", arg(long = "no-grid", action = clap::ArgAction::SetFalse))]
    #[cfg_attr(feature = "cli", arg(help = "Leave out the grid lines on the ground"))]
    pub grid: bool,
    /// Where the moving map appears. By default as an inset on a monitor, but not over the real view or in stereo.
    #[cfg_attr(feature = "cli", arg(long, value_name = "WHERE"))]
    pub map: Option<MapLayout>,
    /// The length that the moving map shows along its shorter side. By default it grows with the flight.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub map_span: Option<f64>,
    /// Spread each cull over this many frames.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().cull_ticks))]
    pub cull_ticks: u16,
}

impl Default for CockpitOptions {
    fn default() -> Self {
        Self {
            projection: None,
            seat: Vec3::ZERO,
            eye_height: 0.0,
            glass: None,
            head: None,
            look: None,
            stereo: None,
            eye: None,
            at: None,
            background: None,
            opacity: None,
            symbols: true,
            grid: true,
            map: None,
            map_span: None,
            cull_ticks: DisplayOptions::default().cull_ticks as u16,
        }
    }
}

impl CockpitOptions {
    /// The head's pose if it has no motion.
    pub(super) fn held_head(&self) -> Pose {
        let [right, up] = self.look.unwrap_or_default();
        Pose::new(Rotation::from_angles(0.0, -up, -right), Vec3::ZERO)
    }

    pub(super) fn projection(&self, [width, height]: [usize; 2]) -> DisplayKind {
        let shape = width as f64 / height as f64 / if self.stereo.is_some() { 2.0 } else { 1.0 };
        let [ahead, below, high] = USUAL_GLASS;
        let [x, y, z, across, down] = self.glass.unwrap_or([ahead, 0.0, self.eye_height - below, high * shape, high]);
        let has_head = self.head.is_some() || self.look.is_some();
        let implied = self.glass.map(|_| DisplayMount::Glass).or(has_head.then_some(DisplayMount::Head));
        match self.projection.or(implied) {
            Some(DisplayMount::Glass) => DisplayKind::Glass(Glass::new(Vec3::new(x, y, z), [across, down])),
            Some(DisplayMount::Head) => DisplayKind::Head,
            Some(DisplayMount::Monitor) | None => DisplayKind::Monitor,
        }
    }
}
