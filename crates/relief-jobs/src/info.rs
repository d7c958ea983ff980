//! What a file holds.

use std::collections::BTreeMap;
use std::path::PathBuf;

use relief::geom::Aabb;
use relief_io::{Kind, LineSelection, ReadOptions, Surface};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scene::is_scene_file;
use crate::{Bounds, CoordinateSystem, Job, Observer, Result};

/// Say what a file holds: its kind, counts, bounds and unit.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct InfoRequest {
    /// Points, a mesh, a height grid, a motion, a vehicle's log, lines or a scene; - for standard input.
    pub file: PathBuf,
    /// How to read it.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

/// A file's content, with its bounds and unit as stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Info {
    /// "points", "mesh", "grid", "motion", "telemetry", "lines" or "scene".
    pub kind: String,
    /// The format's name.
    pub format: String,
    /// The records of a cloud, the vertices of a mesh, the samples of a grid that have a height, or a log's returns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<u64>,
    /// The triangles of a mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triangles: Option<usize>,
    /// The names of a mesh's parts, as the clash job has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    /// The lines and polygons of a drawing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<usize>,
    /// The columns and rows of a grid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[usize; 2]>,
    /// The distance between a grid's samples, along x and y, unless it is turned.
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
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
}

/// Reads the whole file, so that one which passes can be used.
pub fn info(request: &InfoRequest, observer: &dyn Observer) -> Result<Info> {
    if is_scene_file(&request.file) {
        let mut job = Job::new(&request.read, observer)?;
        let bounds = job.scene(&request.file.clone().into())?.world().bounds();
        let bounds = (!bounds.is_empty()).then(|| bounds.into());
        let coordinates = job.coordinates();
        return Ok(Info { kind: "scene".into(), format: "TOML".into(), bounds, coordinates, ..Info::default() });
    }
    let mut options = request.read.clone();
    options.as_stored = true;
    options.keep_noise = true;
    let mut job = Job::new(&options, observer)?;
    let input = job.open(&request.file)?;
    let mut info = Info::default();
    let mut kind = input.kind();
    if input.is_table() && !options.columns.is_empty() {
        kind = Kind::Points;
    }
    let metadata = match kind {
        Kind::Points | Kind::Telemetry => job.points_of(input, |_| Ok(()))?,
        Kind::Motion => {
            let (motion, metadata) = input.motion()?;
            let times = motion.times();
            info.poses = Some(times.len());
            info.time = Some([times[0], times[times.len() - 1]]);
            job.note(&metadata);
            metadata
        }
        Kind::Lines => {
            let (lines, metadata) = input.lines(LineSelection { layers: &[], option: "", terrain: Aabb::EMPTY })?;
            info.lines = Some(lines.len());
            job.note(&metadata);
            metadata
        }
        _ => {
            let (surface, metadata) = input.surface()?;
            match surface {
                Surface::Mesh(mesh) => info.triangles = Some(mesh.faces().len()),
                Surface::Grid(grid) => {
                    info.size = Some([grid.columns(), grid.rows()]);
                    info.cell = Some(grid.cell());
                }
                Surface::Warped(grid) => info.size = Some([grid.samples().columns(), grid.samples().rows()]),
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
        parts: metadata.parts.clone(),
        classes: metadata.classes.iter().copied().collect(),
        skipped: metadata.skipped,
        bounds: (!metadata.bounds.is_empty()).then(|| metadata.bounds.into()),
        coordinates: CoordinateSystem::from(&metadata.georeference),
        ..info
    })
}
