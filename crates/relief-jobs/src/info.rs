//! What a file holds.

use std::collections::BTreeMap;
use std::path::Path;

use relief_io::{Format, Kind, ReadOptions, Surface};
use serde::Serialize;

use crate::{Bounds, Job, Observer, Place, Result};

/// A file's content, with its bounds and unit as stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Info {
    /// `points`, `mesh`, `grid` or `motion`.
    pub kind: String,
    /// The format's name.
    pub format: String,
    /// The records of a cloud, the vertices of a mesh, or the samples of a grid that have a height.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<u64>,
    /// The triangles of a mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triangles: Option<usize>,
    /// The columns and rows of a grid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[usize; 2]>,
    /// The distance between a grid's samples, along x and y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<[f64; 2]>,
    /// The poses of a motion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poses: Option<usize>,
    /// The first and last time of a motion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<[f64; 2]>,
    /// How many points each LAS class has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<u8, u64>,
    /// Records that are empty, not finite or without a return.
    pub skipped: u64,
    /// The box around the coordinates, if there are any.
    pub bounds: Option<Bounds>,
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
    /// The code or name of the reference system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crs: Option<String>,
}

/// Reads the whole file, so that one which passes can be used.
pub fn info(path: &Path, options: &ReadOptions, observer: &dyn Observer) -> Result<Info> {
    let mut options = options.clone();
    (options.as_stored, options.keep_noise) = (true, true);
    let mut job = Job::new(&options, observer)?;
    let input = job.open(path)?;
    let (mut info, mut kind) = (Info::default(), input.kind());
    if input.format() == Format::Table && !options.columns.is_empty() {
        kind = Kind::Points;
    }
    let metadata = match kind {
        Kind::Points => job.points_of(input, |_| Ok(()))?,
        Kind::Motion => {
            let (motion, metadata) = input.motion()?;
            let times = motion.times();
            (info.poses, info.time) = (Some(times.len()), Some([times[0], times[times.len() - 1]]));
            job.note(&metadata);
            metadata
        }
        _ => {
            let (surface, metadata) = input.surface()?;
            match surface {
                Surface::Mesh(mesh) => info.triangles = Some(mesh.faces().len()),
                Surface::Grid(grid) => {
                    (info.size, info.cell) = (Some([grid.columns(), grid.rows()]), Some(grid.cell()))
                }
                Surface::Cloud(_) => kind = Kind::Points,
            }
            job.note(&metadata);
            metadata
        }
    };
    let points = match kind {
        Kind::Points => Some(metadata.read - metadata.left_out),
        Kind::Motion => None,
        _ => Some(metadata.read - metadata.skipped),
    };
    Ok(Info {
        kind: kind.to_string(),
        format: metadata.format.to_string(),
        points,
        classes: metadata.classes.iter().copied().collect(),
        skipped: metadata.skipped,
        bounds: (!metadata.bounds.is_empty()).then(|| metadata.bounds.into()),
        place: Place::from(&metadata.georeference),
        crs: metadata.georeference.crs.and_then(|crs| crs.name()),
        ..info
    })
}
