//! What the viewer is asked.

use std::path::PathBuf;

use relief::geom::Vec3;
use relief_io::{ReadOptions, values};
use relief_jobs::gap::StudyOptions;
use relief_jobs::hud::{AlertOptions, HudRequest, MapLayout};
use relief_jobs::scan::{ColorOptions, ThinningOptions};

use crate::WindowOptions;

/// Look at terrain, the gap between two parts, a robot or a flight in a window.
#[derive(Clone, Debug, clap::Args)]
pub struct ViewRequest {
    /// Surfaces; two parts and perhaps a motion; a robot; or any source of the hud command.
    pub files: Vec<PathBuf>,
    /// What to make of the files. By default their contents decide.
    #[arg(long = "as", value_name = "KIND")]
    pub kind: Option<ViewKind>,
    /// The file that Save offers for an adjusted or aligned part, or for sensed ground. A live source's is saved
    /// there as it grows.
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The distance that Adjust leaves, at first.
    #[arg(long, value_name = "LENGTH", default_value_t, value_parser = values::finite)]
    pub clearance: f64,
    /// The deviation that a comparison counts as none, at first.
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    pub tolerance: Option<f64>,
    /// A table of a robot's joints, for a time slider.
    #[arg(long, value_name = "FILE")]
    pub joints: Option<PathBuf>,
    /// Leave out an assembly's pair of two names A,B, or with "joined" all pairs that share a joint.
    #[arg(long, value_name = "A,B|joined")]
    pub ignore: Vec<String>,
    /// The colours of terrain that has none of its own.
    #[command(flatten)]
    pub colors: ColorOptions,
    /// The window.
    #[command(flatten)]
    pub window: WindowOptions,
    /// How two parts are measured.
    #[command(flatten)]
    pub study: StudyOptions,
    /// Play a log this many times as fast as it was recorded.
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::positive, help_heading = "Flying")]
    pub speed: f64,
    /// Draw for two eyes this far apart, side by side.
    #[arg(long, value_name = "LENGTH", value_parser = values::positive, help_heading = "Flying")]
    #[arg(num_args = 0..=1, default_missing_value = "0.064")]
    pub stereo: Option<f64>,
    /// Where the eyes are: forward, left and up from the vehicle's position.
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = values::vector, help_heading = "Flying")]
    pub seat: Vec3,
    /// Where the moving map appears at first. By default as an inset.
    #[arg(long, value_name = "WHERE", help_heading = "Flying")]
    pub map: Option<MapLayout>,
    /// Where an autopilot's range finder sits, in the same way.
    #[arg(long, value_name = "ID:X,Y,Z", value_parser = values::numbered_vector, help_heading = "Flying")]
    pub sensor: Vec<(u8, Vec3)>,
    /// When a flight's alerts are raised.
    #[command(flatten)]
    pub alerts: AlertOptions,
    /// How points are meshed.
    #[command(flatten)]
    pub thinning: ThinningOptions,
    /// How to read the files.
    #[command(flatten)]
    pub read: ReadOptions,
}

impl ViewRequest {
    /// Whether it saves a live source's ground as that grows, and so should be given time to end.
    pub fn saves_as_it_goes(&self) -> bool {
        self.output.is_some() && self.files.iter().any(|path| super::files::is_live(path))
    }

    /// The same flight as the hud job would be asked for it, but for its source.
    pub(super) fn hud(&self) -> HudRequest {
        let mut hud = HudRequest::default();
        hud.colors = self.colors.clone();
        hud.alerts = self.alerts.clone();
        hud.thinning = self.thinning.clone();
        hud.cockpit.stereo = self.stereo;
        hud.cockpit.seat = self.seat;
        hud
    }
}

/// What the window makes of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum ViewKind {
    /// Any number of surfaces together.
    Surfaces,
    /// The gap between two parts.
    Gap,
    /// Two scans to lay on each other.
    Align,
    /// The deviation of the second surface from the first.
    Compare,
    /// The thickness of a part's walls.
    Thickness,
    /// The parts of an assembly or a robot, and their clashes.
    Assembly,
    /// Synthetic vision from a log or a live source.
    Flight,
}
