//! A survey too large for one machine, as steps that many machines can share through a folder.
//!
//! [`settle`] once, [`split`] each input, [`lay_out`] once, [`mesh_tile`] each tile, and [`finish`]. The calls of one
//! step can run in any order and at the same time. Each writes its files whole and its record last, and returns at
//! once if it finds a record for the same inputs and settings. So any call can be killed and made again.
//!
//! The tiles are pieces of one Delaunay mesh of all kept points: [`mesh_tile`] says why.

mod mosaic;
mod split;
#[cfg(test)]
mod tests;
mod tile;

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use relief::terrain::{Palette, Scanner, Thinning};
use relief_draw::legend::round_down;
use relief_io::{Output, ReadOptions};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Job, Observer, Result};

pub use mosaic::{Survey, finish};
pub use split::{lay_out, split};
pub use tile::mesh_tile;

/// A tile of the default size holds at most about this many points.
const TILE_POINTS: f64 = 4e6;
/// The most samples along a tile's side.
const TILE_SAMPLES: f64 = 16384.0;

/// The same for every step of a survey. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SurveyOptions {
    /// Point clouds. Of points with equal x and y, the one from the earlier input stays.
    pub inputs: Vec<PathBuf>,
    /// Where `tiles/` and `mosaic.tif` appear, and `work/`, from which a later run resumes.
    pub folder: PathBuf,
    /// How to read the inputs.
    pub read: ReadOptions,
    /// Each input is thinned by itself. The longest edge is by default a twentieth of a tile.
    pub thinning: Thinning,
    /// The colours of the meshes.
    pub palette: Palette,
    /// The side of a tile, which is rounded up to whole cells. By default about that of the largest input.
    pub tile: Option<f64>,
    /// The pitch of the height grids. By default a round length near the points' mean spacing.
    pub cell: Option<f64>,
}

/// The settings with every default filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Settings {
    /// Stands for the options from which these follow.
    given: String,
    #[serde(with = "bits")]
    cell: f64,
    /// The cells along a tile's side.
    samples: usize,
    #[serde(with = "bits")]
    max_edge: f64,
    /// Each number's bits.
    origin: Option<[u64; 2]>,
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
    fn tile(&self) -> f64 {
        self.samples as f64 * self.cell
    }

    /// How far beyond the longest edge a tile is given all points.
    fn margin(&self) -> f64 {
        self.max_edge.max(self.tile() / 20.0)
    }

    fn halo(&self) -> f64 {
        self.max_edge + self.margin()
    }

    /// The column or row of the tiles in which this x or y lies.
    fn index(&self, value: f64) -> i64 {
        (value / self.tile()).floor() as i64
    }
}

/// Fills in the defaults from the largest input, unless the folder has them for the same options.
pub fn settle(options: &SurveyOptions, observer: &dyn Observer) -> Result<()> {
    Scanner::new(options.thinning).map_err(Error::invalid)?;
    if ![options.tile, options.cell].into_iter().flatten().all(|length| length > 0.0 && length.is_finite()) {
        return Err(Error::invalid("`tile` and `cell` must be lengths above zero"));
    } else if options.read.scale.len() > 1 {
        return Err(Error::invalid("the inputs of a survey share one `scale`; give one factor"));
    }
    let size = |path: &&PathBuf| fs::metadata(path).map_or(0, |found| found.len());
    let largest = options.inputs.iter().max_by_key(size).ok_or_else(|| Error::invalid("the survey has no inputs"))?;
    for folder in [options.folder.join("work"), options.folder.join("tiles")] {
        fs::create_dir_all(&folder).map_err(|error| trouble(&folder, error))?;
    }
    if options.settings().is_ok() {
        return Ok(());
    }
    let mut job = Job::new(&options.read, observer)?;
    let (area, count) = coverage(&mut job, largest)?;
    if !(area > 0.0 || (options.tile.is_some() && options.cell.is_some())) {
        return Err(Error::invalid(format!("{}: its points cover no area; check `classes`", largest.display())));
    }
    let Thinning { spacing, flat_spacing, max_edge, .. } = options.thinning;
    let pitch = (area / count).sqrt().max(spacing);
    let cell = options.cell.unwrap_or_else(|| round_down(1.5 * pitch));
    let tile = options.tile.unwrap_or_else(|| {
        let side = area.sqrt().min(pitch * TILE_POINTS.sqrt()).max(4.0 * max_edge.unwrap_or(0.0));
        round_down(1.5 * side).min(TILE_SAMPLES / 2.0 * cell)
    });
    let samples = (tile / cell - 1e-9).ceil().max(2.0);
    let max_edge = max_edge.unwrap_or((tile / 20.0).max(4.0 * pitch.max(flat_spacing)));
    if samples > TILE_SAMPLES {
        return Err(Error::invalid(format!(
            "a tile of {tile} has {samples} cells of {cell} across; give a larger `cell`"
        )));
    } else if max_edge > 2.0 * tile {
        return Err(Error::invalid(format!(
            "edges of up to {max_edge} span several tiles of {tile}; give a larger `tile`"
        )));
    }
    let (samples, origin) = (samples as usize, job.reader().origin().map(|origin| origin.map(f64::to_bits)));
    write_record(&options.work("settings.json"), &Settings { given: options.given(), cell, samples, max_edge, origin })
}

/// The area of the box around an input's points, strays aside, and how many there are.
fn coverage(job: &mut Job, path: &Path) -> Result<(f64, f64)> {
    let (mut sample, mut count) = ([Vec::new(), Vec::new()], 0);
    job.points(path, |chunk| {
        for point in chunk.iter().step_by((count >> 12).clamp(1, 1009)) {
            (0..2).for_each(|axis| sample[axis].push(point[axis]));
        }
        count += chunk.len();
        Ok(())
    })?;
    let [width, depth] = sample.map(|mut values| {
        values.sort_by(f64::total_cmp);
        let strays = values.len() / 1000;
        values.len().checked_sub(strays + 1).map_or(0.0, |last| values[last] - values[strays])
    });
    Ok((width * depth, count as f64))
}

impl SurveyOptions {
    fn work(&self, name: &str) -> PathBuf {
        self.folder.join("work").join(name)
    }

    fn given(&self) -> String {
        let Self { read, thinning, palette, tile, cell, .. } = self;
        fingerprint(format_args!("{} {read:?} {thinning:?} {palette:?} {tile:?} {cell:?}", env!("CARGO_PKG_VERSION")))
    }

    fn settings(&self) -> Result<Settings> {
        let found = read_record(&self.work("settings.json")).filter(|found: &Settings| found.given == self.given());
        found.ok_or_else(|| self.lacks("settings"))
    }

    fn lacks(&self, what: &str) -> Error {
        Error::invalid(format!(
            "{}: it lacks the {what} of an earlier step; every worker must see the same folder, and one run at a time",
            self.folder.display()
        ))
    }

    /// A job that knows the first input's unit and reference system.
    fn job<'a>(&self, settings: &Settings, observer: &'a dyn Observer) -> Result<Job<'a>> {
        let mut read = self.read.clone();
        read.origin = settings.origin.map(|origin| origin.map(f64::from_bits));
        let mut job = Job::new(&read, observer)?;
        if let Some(first) = self.inputs.first() {
            let mut metadata = job.open(first)?.points()?.metadata().clone();
            metadata.warnings.clear();
            job.note(&metadata);
        }
        Ok(job)
    }
}

/// The FNV-1a hash of a text, which is the same on every machine.
fn fingerprint(text: impl ToString) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

fn trouble(path: &Path, error: std::io::Error) -> Error {
    Error::invalid(format!("{}: {error}", path.display()))
}

fn output(path: &Path) -> Result<Output> {
    Ok(Output::new(path, &[] as &[&Path])?)
}

/// A record that is missing or cannot be read means that its work is still to do.
fn read_record<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    Ok(output(path)?.write_bytes(&serde_json::to_vec(record).map_err(Error::invalid)?)?)
}

fn write_numbers(path: &Path, numbers: impl IntoIterator<Item = f64>) -> Result<()> {
    let mut file = output(path)?.create()?;
    numbers.into_iter().try_for_each(|number| file.write_all(&number.to_le_bytes()))?;
    Ok(file.finish()?)
}

/// `count` numbers from the `first` on.
fn read_numbers(path: &Path, first: usize, count: usize) -> Result<Vec<f64>> {
    let mut bytes = vec![0; 8 * count];
    let mut read = || {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(8 * first as u64))?;
        file.read_exact(&mut bytes)
    };
    read().map_err(|error| trouble(path, error))?;
    Ok(bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
}

fn has_numbers(path: &Path, count: usize) -> bool {
    fs::metadata(path).is_ok_and(|found| found.len() == 8 * count as u64)
}
