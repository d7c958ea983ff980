//! Saving the ground. What a live source has sensed cannot be had again, so it is saved as it grows.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use relief::terrain::{Palette, Scanner};
use relief_io::{Georeference, MESH_EXTENSIONS, Output, ReadOptions, Up};

use super::flight::Flight;
use crate::scan::{self, ExportOptions};
use crate::{Error, Job, Observer, Result, Silent};

/// The formats that hold ground.
pub(super) const GROUND_EXTENSIONS: &[&str] = &["ply", "obj", "stl", "glb", "gltf", "tif", "tiff", "asc"];
/// The time from one save to the next. It leaves as long again for writing, within the half minute that is promised.
const INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
struct Files {
    outputs: Vec<Output>,
    cell: Option<f64>,
    up: Up,
}

/// Keeps the files of a flight's ground up to date.
#[derive(Debug)]
pub struct GroundKeeper {
    files: Files,
    last: Instant,
    /// The revision of the ground that was saved last, or is being saved.
    revision: u64,
    writer: Option<JoinHandle<Result<()>>>,
}

impl GroundKeeper {
    /// `cell` is the pitch of a height grid, and `up` the axis of a mesh.
    pub fn new(outputs: Vec<Output>, cell: Option<f64>, up: Up) -> Self {
        Self { files: Files { outputs, cell, up }, last: Instant::now(), revision: 0, writer: None }
    }

    /// Begins to save a copy on another thread, if the ground has changed and it is time or `is_urgent`. Fails if the
    /// save before did, and tries again next time.
    pub fn keep(&mut self, flight: &Flight, is_urgent: bool) -> Result<()> {
        let is_due = is_urgent || self.last.elapsed() >= INTERVAL;
        if self.writer.as_ref().is_some_and(|writer| writer.is_finished()) {
            self.wait().inspect_err(|_| self.revision = 0)?;
        }
        if !is_due || self.revision == flight.ground.revision || self.files.outputs.is_empty() {
            return Ok(());
        } else if self.writer.is_some() {
            // It stays due until the save before has ended.
            self.last = Instant::now().checked_sub(INTERVAL).unwrap_or(self.last);
            return Ok(());
        }
        self.last = Instant::now();
        self.revision = flight.ground.revision;
        let mut files = self.files.clone();
        // A pipe takes one file, at the end.
        files.outputs.retain(|output| output.path().metadata().map_or(true, |found| found.is_file()));
        let scanner = flight.scanner().clone();
        let palette = flight.ground.palette.clone();
        let georeference = flight.georeference.clone();
        self.writer = Some(std::thread::spawn(move || files.write(&scanner, &palette, &georeference, &Silent)));
        Ok(())
    }

    /// Whether the files hold all that has been sensed, or are about to.
    pub fn is_current(&self, flight: &Flight) -> bool {
        self.revision == flight.ground.revision
    }

    /// Saves the ground as it is now. One output that fails does not stop the others.
    pub fn save(&mut self, flight: &Flight, observer: &dyn Observer) -> Result<()> {
        // This save will meet the same fault, if that is still there.
        _ = self.wait();
        self.files.write(flight.scanner(), &flight.ground.palette, &flight.georeference, observer)?;
        self.revision = flight.ground.revision;
        Ok(())
    }

    /// Waits for a save that is under way.
    pub fn wait(&mut self) -> Result<()> {
        let failed = |_| Err(Error::invalid("a fault in Relief stopped the saving of the ground"));
        self.writer.take().map_or(Ok(()), |writer| writer.join().unwrap_or_else(failed))
    }
}

impl Drop for GroundKeeper {
    fn drop(&mut self) {
        _ = self.wait();
    }
}

impl Files {
    fn write(&self, scanner: &Scanner, palette: &Palette, place: &Georeference, observer: &dyn Observer) -> Result<()> {
        if self.outputs.is_empty() {
            return Ok(());
        }
        let mut read = ReadOptions::default();
        read.up = self.up;
        let job = Job::new(&read, observer)?.with_georeference(place)?;
        let (meshes, grids): (Vec<_>, Vec<_>) =
            self.outputs.iter().cloned().partition(|output| MESH_EXTENSIONS.contains(&output.extension()));
        let terrain = scan::TerrainView::from(scanner);
        let faces = terrain.faces();
        let colors = if meshes.is_empty() { Vec::new() } else { faces.colors(palette) };
        let mut outcomes: Vec<_> =
            meshes.iter().map(|output| job.write_mesh(output, faces.export().with_colors(&colors))).collect();
        if !grids.is_empty() && faces.count() > 0 {
            let export = ExportOptions { cell: self.cell, ..ExportOptions::default() };
            outcomes.push(scan::write(&job, &grids, terrain, &faces, &export, ""));
        }
        outcomes.into_iter().collect()
    }
}
