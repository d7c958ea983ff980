//! A folder of lidar sweeps, each a point cloud in the sensor's frame, and a table with the pose of each.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use relief::geom::{Motion, Pose, Vec3};

use super::reading::{Reading, Sweep};
use crate::text::{counted, extension_of};
use crate::{Error, Metadata, Result};

const CLOUD_EXTENSIONS: [&str; 11] = ["bin", "csv", "drc", "e57", "las", "laz", "pcd", "ply", "pts", "txt", "xyz"];
/// KITTI's `.bin` has x, y, z and reflectance as 32-bit floats. nuScenes' `.pcd.bin` adds the ring.
const KITTI_RECORD: usize = 16;
const NUSCENES_RECORD: usize = 20;

/// Reads a cloud as it is stored, and gives the metres in its unit if it states one.
type ReadCloud = Box<dyn Fn(&Path) -> Result<(Vec<Vec3>, Option<f64>)> + Send>;

pub(crate) struct SweepFolder {
    files: Vec<PathBuf>,
    poses: Motion,
    read_cloud: ReadCloud,
    next: usize,
    pub(super) metadata: Metadata,
}

impl SweepFolder {
    /// The files of `folder` that have one of these extensions, in the order of their names. Where they differ, as
    /// when `times.txt` lies among the clouds, only the commonest extension counts.
    pub fn list(folder: &Path, extensions: &[&str], except: Option<&Path>) -> Result<Vec<PathBuf>> {
        let mut by_extension = BTreeMap::<_, Vec<_>>::new();
        for entry in folder.read_dir()? {
            let path = entry?.path();
            let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let is_excepted = except.is_some_and(|other| same_file::is_same_file(other, &path).unwrap_or(false));
            if extensions.contains(&extension_of(&path).as_str()) && path.is_file() && !is_hidden && !is_excepted {
                by_extension.entry(extension_of(&path)).or_default().push(path);
            }
        }
        let mut files = by_extension.into_values().max_by_key(Vec::len).unwrap_or_default();
        files.sort_by_cached_key(|path| (name_order(path), path.clone()));
        Ok(files)
    }

    /// `of_poses` is what reading the table gave, and `metadata` that of the folder.
    pub fn new(
        folder: &Path,
        table: &Path,
        (poses, of_poses): (Motion, Metadata),
        read_cloud: ReadCloud,
        metadata: Metadata,
    ) -> Result<Self> {
        let files = Self::list(folder, &CLOUD_EXTENSIONS, Some(table))?;
        if files.len() != poses.poses().len() {
            let [sweeps, rows] = [(files.len(), "sweep"), (poses.poses().len(), "pose")]
                .map(|(count, noun)| counted(count as u64, noun));
            let cause = format!("it holds {sweeps}, but {} has {rows}", of_poses.name);
            return Err(Error::new(cause, "give `poses` exactly one row for each sweep"));
        }
        let Metadata { georeference, warnings, length_factor, .. } = of_poses;
        let metadata = Metadata { georeference, warnings, length_factor, ..metadata };
        Ok(Self { files, poses, read_cloud, next: 0, metadata })
    }

    pub(super) fn progress(&self) -> f64 {
        self.next as f64 / self.files.len() as f64
    }

    /// Reads one sweep, and tells whether there are more.
    pub(super) fn read(&mut self, ready: &mut VecDeque<Reading>) -> Result<bool> {
        let path = &self.files[self.next];
        let (mut points, metres) = match extension_of(path).as_str() {
            _ if path.metadata().is_ok_and(|file| file.len() == 0) => (Vec::new(), None),
            "bin" => (read_floats(path).map_err(|error| error.in_file(&crate::text::name_of(path)))?, Some(1.0)),
            _ => (self.read_cloud)(path)?,
        };
        // A cloud without a unit has that of its poses.
        let units = metres.zip(self.metadata.georeference.metres());
        let factor = units.map_or(self.metadata.length_factor, |(own, working)| own / working);
        points.iter_mut().for_each(|point| *point = *point * factor);
        let time = self.poses.times()[self.next];
        let pose = self.poses.poses()[self.next];
        ready.push_back(counted_sweep(time, pose, Pose::IDENTITY, points, &mut self.metadata));
        self.next += 1;
        Ok(self.next < self.files.len())
    }
}

/// The reading of a sweep, whose points are added to the counts.
pub(super) fn counted_sweep(time: f64, pose: Pose, mount: Pose, points: Vec<Vec3>, metadata: &mut Metadata) -> Reading {
    let count = points.len();
    let sweep = Sweep::new(time, pose, mount, points);
    metadata.read += count as u64;
    metadata.skipped += (count - sweep.points.len()) as u64;
    metadata.bounds = sweep.points.iter().fold(metadata.bounds, |bounds, &point| bounds.including(point));
    Reading::Sweep(sweep)
}

fn read_floats(path: &Path) -> Result<Vec<Vec3>> {
    let bytes = std::fs::read(path)?;
    let is_nuscenes = path.file_stem().is_some_and(|stem| extension_of(Path::new(stem)) == "pcd");
    let record = if is_nuscenes { NUSCENES_RECORD } else { KITTI_RECORD };
    if bytes.len() % record != 0 {
        return Err(Error::new(
            format!("its size is no multiple of {record} bytes, as a sweep's is"),
            "save it as PCD",
        ));
    }
    let float = |record: &[u8], at: usize| f64::from(f32::from_le_bytes(crate::bytes::array_at(record, at)));
    Ok(bytes.chunks_exact(record).map(|record| Vec3::from([0, 4, 8].map(|at| float(record, at)))).collect())
}

/// A key by which `9` comes before `10`, and `1.25` before `1.5`: each number is padded before its point.
fn name_order(path: &Path) -> Vec<u8> {
    const DIGITS: usize = 24;
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    let mut key = Vec::new();
    for run in stem.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let is_fraction = matches!(key[..], [.., b'0'..=b'9', b'.']);
        if run[0].is_ascii_digit() && !is_fraction {
            key.resize(key.len() + DIGITS.saturating_sub(run.len()), b'0');
        }
        key.extend_from_slice(run);
    }
    key
}
