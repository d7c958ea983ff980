//! The settings that all steps of a survey share, and their defaults.

use std::fs;
use std::path::{Path, PathBuf};

use relief::geom::{Mesh, Triangle, Vec3};
use relief::terrain::{Thinning, point_spacing};
use relief_draw::legend::round_down;
use relief_io::Georeference;
use serde::{Deserialize, Serialize};

use super::request::SurveyRequest;
use super::store::{fingerprint, read_record, trouble, write_record};
use crate::scan::{CleaningOptions, LineOptions, Recipe};
use crate::{Error, Job, Observer, Result};

/// A tile of the default size holds at most about this many points.
const TILE_POINTS: f64 = 4e6;
/// The most samples along a tile's side.
const TILE_SAMPLES: f64 = 16384.0;
/// A tile's side is this many times its margin.
const MARGINS_IN_TILE: f64 = 20.0;
/// By default the longest edge closes this share of the largest input, as under its trees and buildings. But it is from
/// so many to so many spacings of its points, so that lakes and bays stay open.
const CLOSED: f64 = 0.99;
const EDGE_IN_SPACINGS: [f64; 2] = [20.0, 100.0];
/// A tile too small for that still has edges of so many spacings.
const LEAST_EDGE_IN_SPACINGS: f64 = 4.0;
/// One point in this many, at each end of each axis, may be a stray.
const STRAYS: usize = 1000;
/// An input's extent is judged by at least one point in this many. A prime keeps out of step with a scanner's lines.
const LONGEST_STRIDE: usize = 1009;

/// The settings with every default filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Settings {
    /// Stands for the options from which these follow.
    given: String,
    #[serde(with = "bits")]
    pub cell: f64,
    /// The cells along a tile's side.
    pub samples: usize,
    #[serde(with = "bits")]
    pub max_edge: f64,
    /// That of the largest input's points, which the ground filter goes by.
    #[serde(default, with = "bits")]
    pub spacing: f64,
    /// The notes of the working system.
    pub georeference: Vec<String>,
}

/// A number that comes back from JSON exactly, which its digits need not.
mod bits {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u64(value.to_bits())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
        u64::deserialize(from).map(f64::from_bits)
    }
}

impl Settings {
    pub(super) fn tile(&self) -> f64 {
        self.samples as f64 * self.cell
    }

    /// How far beyond the longest edge a tile is given all points.
    pub(super) fn margin(&self) -> f64 {
        self.max_edge.max(self.tile() / MARGINS_IN_TILE)
    }

    pub(super) fn halo(&self) -> f64 {
        self.max_edge + self.margin()
    }

    /// Stands for a file's name, size and date, and these settings.
    pub(super) fn key_of(&self, path: &Path) -> Result<String> {
        let found = fs::metadata(path).map_err(|error| trouble(path, error))?;
        let date = found.modified().ok().and_then(|date| date.duration_since(std::time::UNIX_EPOCH).ok());
        Ok(fingerprint(format_args!("{path:?} {} {date:?} {self:?}", found.len())))
    }

    /// The column or row of the tiles in which this x or y lies.
    pub(super) fn index(&self, value: f64) -> i64 {
        (value / self.tile()).floor() as i64
    }
}

/// Finds the reference system from all inputs, and fills in the defaults from the largest, unless the folder has them
/// for the same options and system.
pub fn settle(request: &SurveyRequest, observer: &dyn Observer) -> Result<()> {
    let Thinning { spacing, flat_spacing, max_edge, .. } = *request.thinning.scanner()?.thinning();
    request.check()?;
    let size = |path: &&PathBuf| fs::metadata(path).map_or(0, |found| found.len());
    let largest = request.inputs.iter().max_by_key(size).ok_or_else(|| Error::invalid("the survey has no inputs"))?;
    for folder in [request.folder.join("work"), request.folder.join("tiles")] {
        fs::create_dir_all(&folder).map_err(|error| trouble(&folder, error))?;
    }
    let mut job = Job::new(&request.read, observer)?;
    admit_all(&mut job, &request.inputs)?;
    let georeference = job.georeference().notes();
    if request.settings().is_ok_and(|settings| settings.georeference == georeference) {
        return Ok(());
    }
    let (area, count) = coverage(&mut job, largest)?;
    if !(area > 0.0 || (request.tile.is_some() && request.cell.is_some())) {
        return Err(Error::invalid(format!("{}: its points cover no area; check `classes`", largest.display())));
    }
    let pitch = (area / count).sqrt().max(spacing);
    let cell = request.cell.unwrap_or_else(|| round_down(1.5 * pitch));
    let tile = request.tile.unwrap_or_else(|| {
        let side = area.sqrt().min(pitch * TILE_POINTS.sqrt()).max(4.0 * max_edge.unwrap_or(0.0));
        round_down(1.5 * side).min(TILE_SAMPLES / 2.0 * cell)
    });
    let samples = (tile / cell - 1e-9).ceil().max(2.0);
    let max_edge = max_edge.unwrap_or_else(|| {
        let [least, most] = EDGE_IN_SPACINGS.map(|spacings| spacings * pitch);
        // An input that makes no mesh is left for its own step to report.
        let closing = request.mesh_of(&mut job, largest).map_or(0.0, |mesh| closing_edge(&mesh));
        closing.clamp(least, most).min(tile / 2.0).max(LEAST_EDGE_IN_SPACINGS * pitch.max(flat_spacing))
    });
    let spacing = if request.ground { point_spacing(&job.open(largest)?.points()?.read_all()?.0) } else { 0.0 };
    if samples > TILE_SAMPLES {
        return Err(Error::invalid(format!(
            "a tile of {tile} has {samples} cells of {cell} across; give a larger `cell`"
        )));
    } else if max_edge > 2.0 * tile {
        return Err(Error::invalid(format!(
            "edges of up to {max_edge} span several tiles of {tile}; give a larger `tile`"
        )));
    }
    let samples = samples as usize;
    write_record(
        &request.work("settings.json"),
        &Settings { given: request.given(), cell, samples, max_edge, spacing, georeference },
    )
}

/// The least edge in plan, to two digits, with which the triangles that stay cover [`CLOSED`] of a mesh.
fn closing_edge(mesh: &Mesh) -> f64 {
    let in_plan = mesh.triangles().map(|face| Triangle(face.0.map(|corner| Vec3 { z: 0.0, ..corner })));
    let mut faces: Vec<[f64; 2]> = in_plan.map(|face| [face.longest_edge(), face.area_normal().z]).collect();
    faces.sort_unstable_by(|a, b| b[0].total_cmp(&a[0]));
    let mut open = (1.0 - CLOSED) * faces.iter().map(|[_, area]| area).sum::<f64>();
    let first_kept = faces.iter().find(|[_, area]| {
        open -= area;
        open < 0.0
    });
    first_kept.map_or(0.0, |[edge, _]| {
        let digit = 10f64.powf(edge.log10().floor() - 1.0);
        (edge / digit).ceil() * digit
    })
}

/// Lets each input have its say in the working system, in order, as in a scan. Of most only the header is read. One
/// that is refused is left for its own step to report, so that the others can still be done.
fn admit_all(job: &mut Job, inputs: &[PathBuf]) -> Result<()> {
    for path in inputs {
        job.progress("reading", None)?;
        let Ok(input) = job.open(path) else { continue };
        let tells_by_its_rows = input.is_range_log();
        if let Ok(mut points) = input.points()
            && tells_by_its_rows
        {
            _ = points.read(&mut Vec::new());
        }
    }
    Ok(())
}

/// The area of the box around an input's points, strays aside, and how many there are.
fn coverage(job: &mut Job, path: &Path) -> Result<(f64, f64)> {
    let mut sample = [Vec::new(), Vec::new()];
    let mut count = 0;
    job.points(path, |chunk| {
        for point in chunk.iter().step_by((count >> 12).clamp(1, LONGEST_STRIDE)) {
            (0..2).for_each(|axis| sample[axis].push(point[axis]));
        }
        count += chunk.len();
        Ok(())
    })?;
    let [width, depth] = sample.map(|mut values| {
        values.sort_by(f64::total_cmp);
        let strays = values.len() / STRAYS;
        values.len().checked_sub(strays + 1).map_or(0.0, |last| values[last] - values[strays])
    });
    Ok((width * depth, count as f64))
}

impl SurveyRequest {
    /// The whole mesh of one input by itself.
    fn mesh_of(&self, job: &mut Job, path: &Path) -> Result<Mesh> {
        let cleaning = CleaningOptions { ground: self.ground, ..CleaningOptions::default() };
        Ok(Recipe { cleaning: &cleaning, thinning: &self.thinning, lines: &LineOptions::default() }
            .read(job, &path.into())?
            .mesh)
    }

    pub(super) fn given(&self) -> String {
        let Self { read, thinning, colors, tile, cell, ground, .. } = self;
        let version = env!("CARGO_PKG_VERSION");
        fingerprint(format_args!("{version} {read:?} {thinning:?} {colors:?} {tile:?} {cell:?} {ground}"))
    }

    pub(super) fn settings(&self) -> Result<Settings> {
        let found = read_record(&self.work("settings.json")).filter(|found: &Settings| found.given == self.given());
        found.ok_or_else(|| self.lacks("settings"))
    }

    /// A job in the survey's reference system.
    pub(super) fn job<'a>(&self, settings: &Settings, observer: &'a dyn Observer) -> Result<Job<'a>> {
        let job = Job::new(&self.read, observer)?;
        job.reader().resume(&Georeference::from_notes(&settings.georeference), "the survey")?;
        Ok(job)
    }
}
