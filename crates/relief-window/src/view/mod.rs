//! `relief view`: surfaces, the gap between two parts, or a flight.

mod chooser;
mod files;
mod flight;
mod orbit;
mod parts;
mod picking;
mod surfaces;
mod viewer;

use std::path::{Path, PathBuf};

use eframe::egui::Ui;
use relief::gap::AdjustOptions;
use relief::terrain::Palette;
use relief_io::ReadOptions;
use relief_jobs::Result;
use relief_jobs::gap::{GapOptions, Measured};
use relief_jobs::hud::HudOptions;
use serde::Serialize;

use crate::WindowOptions;
use crate::shell::{Area, Shell};
pub use picking::PickedPoint;
pub use viewer::view;

/// What the window makes of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewKind {
    /// Any number of surfaces together.
    Surfaces,
    /// The gap between two parts.
    Gap,
    /// Synthetic vision from a log or a live source.
    Flight,
}

/// What to show, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ViewerOptions {
    /// Surfaces, a motion, a log or a live source, in any order. More can be dropped on the window.
    pub files: Vec<PathBuf>,
    /// What to take them for. By default their contents decide.
    pub kind: Option<ViewKind>,
    /// The file that saving offers.
    pub output: Option<PathBuf>,
    /// How to read the files.
    pub read: ReadOptions,
    /// The colours of terrain that has none of its own.
    pub palette: Palette,
    /// How two parts are measured. The parts, the outputs and the way to read are taken from the fields above.
    pub gap: GapOptions,
    /// What adjusting starts out with.
    pub adjust: AdjustOptions,
    /// How points are meshed, and a flight's sensors, alerts, colours and seat. The source is taken from `files`.
    pub hud: HudOptions,
    /// How many times as fast as it was recorded a log is played.
    pub speed: f64,
    /// The window.
    pub window: WindowOptions,
}

impl Default for ViewerOptions {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            kind: None,
            output: None,
            read: ReadOptions::default(),
            palette: Palette::default(),
            gap: GapOptions::new("", ""),
            adjust: AdjustOptions::default(),
            hud: HudOptions::new(""),
            speed: 1.0,
            window: WindowOptions::default(),
        }
    }
}

/// How things stood when the window closed.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Viewed {
    /// The triangles of what was open.
    pub triangles: usize,
    /// Those that the last picture drew.
    pub triangles_drawn: usize,
    /// Where the eye was, as the render job takes its `eye`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eye: Option<[f64; 3]>,
    /// What it looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<[f64; 3]>,
    /// What was under the pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe: Option<PickedPoint>,
    /// Where the moving part had been dragged, as a row of a motion file has it: x, y, z, qx, qy, qz, qw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pose: Option<[f64; 7]>,
    /// The gap between the parts as they stood.
    #[serde(flatten)]
    pub gap: Option<Measured>,
    /// The flight so far.
    #[serde(flatten)]
    pub flight: Option<Flown>,
}

/// A flight as far as the window showed it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flown {
    /// The source's time.
    pub t: Option<f64>,
    /// The terrain's vertices.
    pub kept: usize,
    /// The triangles that were sent to the graphics adapter, in all frames together.
    pub triangles_uploaded: usize,
    /// How many frames sent any.
    pub uploads: usize,
}

/// What is open. It is made on another thread, and then lives on the window's.
trait Scene: Send {
    /// Takes in what its background work has done, and acts on its keys.
    fn update(&mut self, shell: &mut Shell) -> Result<()>;

    /// Its controls.
    fn panel(&mut self, ui: &mut Ui, shell: &mut Shell);

    /// Acts on the pointer, and draws.
    fn picture(&mut self, area: &Area, shell: &mut Shell) -> Result<()>;

    /// What the pointer and its keys do.
    fn keys(&self) -> Vec<(&'static str, &'static str)>;

    /// The name that it offers to be saved under, if it has anything to save.
    fn save_name(&self) -> Option<PathBuf> {
        None
    }

    /// Starts to save.
    fn save(&mut self, _path: &Path, _shell: &Shell) {}

    /// Whether closing it would lose work.
    fn is_unsaved(&self) -> bool {
        false
    }

    /// Waits for a save that has begun, and tells how things stand.
    fn finish(self: Box<Self>) -> Result<Viewed>;
}
