//! What the hud job is asked, and the settings of a flight and a screen that follow from it.

use std::path::PathBuf;

use relief::geom::{Motion, Pose, Rotation, Vec3};
use relief_draw::hud::{DisplayKind, Glass, Tint};
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{Beam, ReadOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::flight::FlightOptions;
use super::screen::DisplayOptions;
use crate::render::ViewOptions;
use crate::scan::{ColorOptions, ThinningOptions};
use crate::{Data, Error, Result};

/// How far ahead of the seat a glass is unless it is placed, how far below the eyes its middle, and its height.
const USUAL_GLASS: [f64; 3] = [0.6, 0.05, 0.3];

/// Show the ground that a vehicle has sensed, with terrain alerts (not certified for navigation).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct HudRequest {
    /// A range log, a MAVLink .tlog, - for either on standard input, or udp://ADDRESS:PORT to listen on.
    pub source: Data<Vec<Beam>>,
    /// DIR/ for numbered frames, .apng for all of them, .png for the last, a mesh or grid for the ground. Ctrl-C ends
    /// the source, and they are still written.
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Frames for each second of the source's time.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = values::positive))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().fps))]
    pub fps: f64,
    /// Go on from this earlier scan.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub resume: Option<Data<Vec<Vec3>>>,
    /// End when a live source has been silent for this many seconds.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", value_parser = values::positive))]
    pub idle_exit: Option<f64>,
    /// Where a MAVLink range finder sits, by its id: forward, left and up from the vehicle's position.
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID:X,Y,Z", value_parser = values::numbered_vector))]
    pub sensor: Vec<(u8, Vec3)>,
    /// The pitch of a height grid. By default a round length near the points' mean spacing.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub cell: Option<f64>,
    /// The colours of ground and water.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub colors: ColorOptions,
    /// When alerts are raised, and how ground is tinted.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub alerts: AlertOptions,
    /// Where the display is, and what it shows.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub cockpit: CockpitOptions,
    /// The picture's shape and budgets.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub view: ViewOptions,
    /// Which points and triangles to keep.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub thinning: ThinningOptions,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl Default for HudRequest {
    fn default() -> Self {
        Self::new(Data::default())
    }
}

/// When alerts are raised, and how ground is tinted.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Terrain awareness"))]
pub struct AlertOptions {
    /// Raise a caution this many seconds before impact.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", value_parser = values::non_negative))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().caution))]
    pub caution: f64,
    /// Raise a warning this many seconds before impact.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", value_parser = values::non_negative))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().warning))]
    pub warning: f64,
    /// Passing less than this far above the ground counts as an impact.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::non_negative))]
    pub margin: f64,
    /// Ground is red above the vehicle and down to this far below it.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().red))]
    pub red: f64,
    /// Below that it is yellow, down to this far below the vehicle.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().yellow))]
    pub yellow: f64,
    /// Show the ground in its natural colours, without red and yellow.
    #[cfg_attr(feature = "cli", arg(long, conflicts_with_all = ["red", "yellow"]))]
    pub natural: bool,
}

impl Default for AlertOptions {
    fn default() -> Self {
        let FlightOptions { caution, warning, margin, .. } = FlightOptions::default();
        let [red, yellow] = Tint::default().bands.unwrap_or_default();
        Self { caution, warning, margin, red, yellow, natural: false }
    }
}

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

    fn projection(&self, [width, height]: [usize; 2]) -> DisplayKind {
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

impl HudRequest {
    /// The default display of `source`, writing nothing.
    pub fn new(source: impl Into<Data<Vec<Beam>>>) -> Self {
        Self {
            source: source.into(),
            output: Vec::new(),
            fps: 10.0,
            resume: None,
            idle_exit: None,
            sensor: Vec::new(),
            cell: None,
            colors: ColorOptions::default(),
            alerts: AlertOptions::default(),
            cockpit: CockpitOptions::default(),
            view: ViewOptions::default(),
            thinning: ThinningOptions::default(),
            read: ReadOptions::default(),
        }
    }

    /// How its [`Flight`](super::Flight) meshes, colours and alerts.
    pub fn flight(&self) -> Result<FlightOptions> {
        let AlertOptions { caution, warning, margin, natural, .. } = self.alerts;
        let mut palette = self.colors.palette(self.thinning.sea_level);
        if !natural && self.colors.gradient.is_none() {
            palette.ground = FlightOptions::default().palette.ground;
        }
        Ok(FlightOptions { thinning: *self.thinning.scanner()?.thinning(), palette, caution, warning, margin })
    }

    /// How its [`Screen`](super::Screen) draws.
    pub fn display(&self) -> Result<DisplayOptions> {
        let Self { alerts, cockpit, view, .. } = self;
        if cockpit.head.is_some() && cockpit.look.is_some() {
            return Err(Error::invalid("`head` and `look` both turn the head; give one"));
        } else if cockpit.cull_ticks == 0 {
            return Err(Error::invalid("`cull_ticks` must be 1 or more"));
        } else if !cockpit.stereo.is_none_or(|apart| apart > 0.0 && apart.is_finite()) {
            return Err(Error::invalid("`stereo` must be a length above zero"));
        } else if !(alerts.red >= 0.0 && alerts.yellow >= 0.0) {
            return Err(Error::invalid("`red` and `yellow` must each be 0 or more"));
        }
        let mut display = DisplayOptions {
            view: view.clone(),
            rig: Default::default(),
            eye: cockpit.eye,
            at: cockpit.at,
            bands: (!alerts.natural).then_some([alerts.red, alerts.yellow]),
            opacity: cockpit.opacity,
            background: cockpit.background.clone(),
            symbols: cockpit.symbols,
            grid: cockpit.grid,
            cull_ticks: cockpit.cull_ticks.into(),
        };
        display.rig.projection = cockpit.projection(view.size);
        display.rig.seat = cockpit.seat;
        display.rig.eye_height = cockpit.eye_height;
        display.rig.stereo = cockpit.stereo;
        Ok(display)
    }
}
