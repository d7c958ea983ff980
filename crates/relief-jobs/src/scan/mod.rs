//! Points in, a Delaunay terrain out.

mod export;
mod feed;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use relief::geom::Mesh;
use relief::terrain::{Palette, Scanner, Thinning};
use relief_draw::Canvas;
use relief_io::{Georeference, ReadOptions};
use serde::Serialize;

use crate::{Bounds, Error, Job, Observer, Place, Result, Stopwatch};

use export::EXTENSIONS;
pub(crate) use export::{covering, grid, sample, write};
pub(crate) use feed::Feed;

/// Above this share of points over others, the mesh is more spikes than ground.
const STACKED: f64 = 0.03;

/// What to scan, how to thin it, and what to write. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScanOptions {
    /// Point clouds, tables or range logs, taken in this order.
    pub inputs: Vec<PathBuf>,
    /// Meshes (`.ply`, `.obj`, `.stl`, `.glb`, `.gltf`), a map (`.png`) or height grids (`.tif`, `.asc`).
    pub outputs: Vec<PathBuf>,
    /// How to read the inputs.
    pub read: ReadOptions,
    /// Which points and triangles to keep. Its sea level also divides water from ground in the colours.
    pub thinning: Thinning,
    /// How the outputs look.
    pub export: ExportOptions,
}

/// How a terrain is written.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The colours of ground and water. Its sea level is replaced by the thinning's.
    pub palette: Palette,
    /// The pitch of a height grid. By default a round length near the points' mean spacing.
    pub cell: Option<f64>,
    /// The pixels along a map's longer side. By default 1400.
    pub pixels: Option<usize>,
}

/// A finished scan.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scan {
    /// Records in the inputs.
    pub read: u64,
    /// Records that are not finite or have no return.
    pub skipped: u64,
    /// The terrain's vertices.
    pub kept: usize,
    /// Its triangles, less those that span gaps.
    pub triangles: usize,
    /// The box around the vertices.
    pub bounds: Bounds,
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
    /// Where the time went.
    pub seconds: Seconds,
    /// The terrain, which can be asked for heights or given more points.
    #[serde(skip)]
    pub scanner: Scanner,
    /// What its coordinates mean, in full.
    #[serde(skip)]
    pub georeference: Georeference,
}

/// The seconds of a scan's stages. On several threads reading and meshing overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Seconds {
    /// Reading the inputs.
    pub read: f64,
    /// Thinning and meshing.
    pub mesh: f64,
    /// Writing the outputs.
    pub write: f64,
}

/// Meshes the inputs and writes the outputs. Memory follows the points that are kept.
pub fn scan(options: &ScanOptions, observer: &dyn Observer) -> Result<Scan> {
    let mut job = Job::new(&options.read, observer)?;
    let outputs = job.outputs(&options.outputs, EXTENSIONS, &options.inputs)?;
    export::check(&options.export)?;
    let mut scanner = Scanner::new(options.thinning).map_err(Error::invalid)?;
    let mut feed = Feed::default();
    for path in &options.inputs {
        let input = job.open(path)?;
        feed.input(&mut job, input, &mut scanner)?;
    }
    check_ground(&job, &feed, &scanner)?;

    let mut watch = Stopwatch::start();
    let mesh = scanner.to_mesh();
    feed.seconds.mesh += watch.lap();
    let triangles = mesh.faces().len();
    if triangles == 0 {
        return Err(Error::invalid(format!("{}: every triangle has a longer edge; raise `max_edge`", feed.name())));
    }
    write(&job, &outputs, &scanner, mesh, &options.export, &feed.name())?;
    Ok(Scan {
        read: feed.read,
        skipped: feed.skipped,
        kept: scanner.terrain().vertex_count(),
        triangles,
        bounds: scanner.terrain().bounds().into(),
        place: job.place(),
        seconds: Seconds { write: watch.lap(), ..feed.seconds },
        scanner,
        georeference: job.georeference(),
    })
}

/// Adds the points of a file to a terrain that may have some already, and returns how many it kept.
/// If it fails or is cancelled, the points read until then stay.
pub fn insert(job: &mut Job, path: &std::path::Path, scanner: &mut Scanner) -> Result<usize> {
    let (before, input, mut feed) = (scanner.terrain().vertex_count(), job.open(path)?, Feed::default());
    feed.input(job, input, scanner)?;
    warn_of_spikes(job, &feed, scanner);
    Ok(scanner.terrain().vertex_count() - before)
}

/// Writes a terrain as [`scan`] would, with the georeference of the inputs that `job` has read.
pub fn save(job: &mut Job, paths: &[PathBuf], scanner: &Scanner, options: &ExportOptions) -> Result<()> {
    let outputs = job.outputs(paths, EXTENSIONS, &[] as &[PathBuf])?;
    write(job, &outputs, scanner, checked_mesh(scanner, options)?, options, "Terrain")
}

/// The map that [`save`] would write.
pub fn map(scanner: &Scanner, georeference: &Georeference, options: &ExportOptions) -> Result<Canvas> {
    Ok(export::draw(scanner, checked_mesh(scanner, options)?, georeference, options, "Terrain"))
}

fn checked_mesh(scanner: &Scanner, options: &ExportOptions) -> Result<Mesh> {
    export::check(options)?;
    let mesh = Some(scanner.to_mesh()).filter(|mesh| !mesh.faces().is_empty());
    mesh.ok_or_else(|| Error::invalid("the terrain has no triangle yet; insert more points"))
}

/// Refuses points that make no terrain, and warns of those that make a poor one.
pub(crate) fn check_ground(job: &Job, feed: &Feed, scanner: &Scanner) -> Result<()> {
    let (terrain, name) = (scanner.terrain(), feed.name());
    if terrain.triangle_count() > 0 {
        warn_of_spikes(job, feed, scanner);
        return Ok(());
    }
    let (offered, kept, thinning) =
        (feed.read - feed.skipped - feed.left_out, terrain.vertex_count(), scanner.thinning());
    let cause = if offered == 0 && feed.left_out > 0 {
        format!("all {} points were left out; choose others with `classes`, or `keep_noise`", feed.left_out)
    } else if offered == 0 {
        "there are no points; give a file that has x, y and z".to_owned()
    } else if kept < 3 && offered >= 3 && thinning.spacing.max(thinning.flat_spacing) > 0.0 {
        format!("thinning left {kept} of {offered} points; lower `spacing` or `flat_spacing`")
    } else {
        "the points lie on one line in plan, and a terrain needs three that do not; check `columns` and `up`".to_owned()
    };
    Err(Error::invalid(format!("{name}: {cause}")))
}

pub(crate) fn warn_of_spikes(job: &Job, feed: &Feed, scanner: &Scanner) {
    let (share, name) = (scanner.terrain().stacked_share(), feed.name());
    if share > STACKED {
        job.warn(format!(
            "{name}: about {:.0}% of the points lie above others, as on trees and roofs, and make spikes in a terrain; \
             keep only the ground, in a LAS file with `classes=2`",
            share * 100.0
        ));
    }
}
