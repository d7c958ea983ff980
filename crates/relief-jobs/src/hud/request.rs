//! What the hud job is asked, and the settings of a flight and a screen that follow from it.

use std::path::PathBuf;

use relief::geom::{Motion, Vec3};
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{Beam, ReadOptions, Vehicle};
use schemars::JsonSchema;
use serde::Deserialize;

use super::cockpit::CockpitOptions;
use super::flight::Flight;
use super::limits::FlightOptions;
use super::screen::{DisplayOptions, Screen};
use crate::render::ViewOptions;
use crate::scan::{self, ColorOptions, ThinningOptions};
use crate::{Data, Error, Job, Observer, Result};

/// Show a vehicle's sensed ground, with alerts (not certified for navigation).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct HudRequest {
    /// A range log; a MAVLink, ArduPilot, PX4, NMEA or ROS 2 log; a folder of sweeps; - for standard input;
    /// udp://ADDRESS:PORT to listen on; tcp://HOST:PORT; or serial://DEVICE:BAUD.
    pub source: Data<Vec<Beam>>,
    /// DIR/ for numbered frames, .apng for all of them, .png for the last, a mesh or grid for the ground. Ctrl-C ends
    /// the source, and they are still written.
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Write a map of the whole flight to this .png. For a boat it is a chart of depths.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub chart: Option<PathBuf>,
    /// Frames for each second of the source's time.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = values::positive))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().fps))]
    pub fps: f64,
    /// Go on from this earlier scan or elevation model.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub resume: Option<Data<Vec<Vec3>>>,
    /// End when a live source has been silent for this many seconds.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", value_parser = values::positive))]
    pub idle_exit: Option<f64>,
    /// Where an autopilot's range finder sits, by its id: forward, left and up from the vehicle's position.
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
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Terrain awareness"))]
pub struct AlertOptions {
    /// What the vehicle is, which sets the times and the lengths below. By default the source tells, or it is an aircraft.
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND", value_parser = values::choice::<Vehicle>()))]
    pub vehicle: Option<Vehicle>,
    /// Raise a caution this many seconds before impact. By default 60 for an aircraft, 10 for a drone, 20 for a boat.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", value_parser = values::non_negative))]
    pub caution: Option<f64>,
    /// Raise a warning this many seconds before impact. By default 30, 5 or 10.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS", value_parser = values::non_negative))]
    pub warning: Option<f64>,
    /// Passing less than this far above the ground counts as an impact. For a boat, give its draught and more.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::non_negative))]
    pub margin: f64,
    /// Ground is red above the vehicle and down to this far below it. By default 30, 3 or 1 m.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub red: Option<f64>,
    /// Below that it is yellow, down to this far below the vehicle. By default 300, 10 or 3 m.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub yellow: Option<f64>,
    /// Show the ground in its natural colours, without red and yellow.
    #[cfg_attr(feature = "cli", arg(long, conflicts_with_all = ["red", "yellow"]))]
    pub natural: bool,
}

impl HudRequest {
    /// The default display of `source`, writing nothing.
    pub fn new(source: impl Into<Data<Vec<Beam>>>) -> Self {
        Self {
            source: source.into(),
            output: Vec::new(),
            chart: None,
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
        let AlertOptions { vehicle, caution, warning, margin, red, yellow, natural } = self.alerts;
        let mut palette = self.colors.palette(0.0);
        if !natural && self.colors.gradient.is_none() {
            palette.ground = FlightOptions::default().palette.ground;
        }
        let thinning = *self.thinning.scanner()?.thinning();
        let sea_level = self.thinning.sea_level;
        let options = FlightOptions { thinning, palette, sea_level, vehicle, caution, warning, margin, red, yellow };
        options.check().map(|()| options)
    }

    /// Its flight before the first reading, with the terrain that it goes on from.
    pub(super) fn begin(&self, job: &mut Job) -> Result<Flight> {
        let options = self.flight()?;
        let mut scanner = self.thinning.scanner()?;
        if let Some(points) = &self.resume {
            scan::insert(job, points, &mut scanner)?;
        }
        let mut flight = Flight::resume(&options, scanner)?;
        flight.set_georeference(job.georeference());
        Ok(flight)
    }

    pub(super) fn screen(&self, observer: &dyn Observer) -> Result<Screen> {
        let head = match &self.cockpit.head {
            Some(motion) => Job::new(&ReadOptions::default(), observer)?.motion(motion)?,
            None => Motion::still(self.cockpit.held_head()),
        };
        Screen::new(&self.display()?, head)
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
        }
        let mut display = DisplayOptions {
            view: view.clone(),
            rig: Default::default(),
            eye: cockpit.eye,
            at: cockpit.at,
            is_tinted: !alerts.natural,
            map: cockpit.map,
            map_span: cockpit.map_span,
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
