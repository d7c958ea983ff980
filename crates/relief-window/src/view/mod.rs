//! `relief view`: surfaces, the gap between two parts, a fit, a comparison, a thickness map, an assembly, or a flight.

mod aligner;
mod assembly;
mod chooser;
mod files;
mod flight;
mod inspection;
mod legend;
mod orbit;
mod parts;
mod picking;
mod request;
mod surfaces;
mod viewer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use eframe::egui::Ui;
use relief_jobs::Result;
use relief_jobs::align::Aligned;
use relief_jobs::clash::Clashes;
use relief_jobs::compare::Deviation;
use relief_jobs::gap::Measured;
use relief_jobs::thickness::WallThickness;
use serde::Serialize;

use crate::shell::{Area, Shell};
pub use picking::PickedPoint;
pub use request::{ViewKind, ViewRequest};
pub use viewer::view;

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
    /// The deviation or the thickness there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<f64>,
    /// The fit of two scans.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub align: Option<Aligned>,
    /// The comparison that was shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare: Option<Deviation>,
    /// The thickness that was shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thickness: Option<WallThickness>,
    /// The value of each free joint of an assembly, in radians and metres.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub joints: BTreeMap<String, f64>,
    /// Its pairs with the joints there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clash: Option<Clashes>,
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

impl Viewed {
    /// Whether what was shown meets its requirement, if it has one.
    pub fn met(&self) -> Option<bool> {
        let of_gap = self.gap.as_ref().and_then(|gap| gap.met);
        let of_comparison = self.compare.as_ref().and_then(|deviation| deviation.met);
        let of_assembly = self.clash.as_ref().and_then(|clashes| clashes.met);
        of_gap.or(of_comparison).or(of_assembly).or(self.thickness.as_ref().and_then(|walls| walls.met))
    }
}

/// A flight as far as the window showed it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Flown {
    /// The source's time.
    pub t: Option<f64>,
    /// The terrain's vertices.
    pub kept: usize,
    /// The longitude and latitude under the pointer, where they are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lonlat: Option<[f64; 2]>,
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
