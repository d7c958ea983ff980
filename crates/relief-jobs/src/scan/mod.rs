//! Points in, a Delaunay terrain out.

mod export;
mod feed;
mod request;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use relief::geom::{Mesh, Vec3};
use relief::terrain::Scanner;
use relief_draw::Canvas;
use relief_io::{Georeference, ReadOptions};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Bounds, CoordinateSystem, Data, Error, Job, Observer, Result, Stopwatch};

use export::EXTENSIONS;
pub(crate) use export::{covering, grid, sample, write};
pub(crate) use feed::Feed;
pub use feed::ScanSeconds;
pub use request::{ColorOptions, ExportOptions, ScanRequest, ThinningOptions};

/// Above this share of points over others, the mesh is more spikes than ground.
const STACKED: f64 = 0.03;

/// A finished scan.
#[derive(Clone, Debug, Serialize, JsonSchema)]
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
    pub coordinates: CoordinateSystem,
    /// Where the time went.
    pub seconds: ScanSeconds,
    /// The terrain, which can be asked for heights or given more points.
    #[serde(skip)]
    pub terrain: ScannedTerrain,
}

/// Meshes the inputs and writes the outputs. Memory follows the points that are kept.
pub fn scan(request: &ScanRequest, observer: &dyn Observer) -> Result<Scan> {
    let mut job = Job::new(&request.read, observer)?;
    let files: Vec<_> = request.inputs.iter().filter_map(Data::path).collect();
    let outputs = job.outputs(&request.output, EXTENSIONS, &files)?;
    export::check(&request.export)?;
    let mut scanner = request.thinning.scanner()?;
    let mut feed = Feed::default();
    for points in &request.inputs {
        feed.data(&mut job, points, &mut scanner)?;
    }
    check_ground(&job, &feed, &scanner)?;

    let mut watch = Stopwatch::start();
    let mesh = scanner.to_mesh();
    feed.seconds.mesh += watch.lap();
    let triangles = mesh.faces().len();
    if triangles == 0 {
        return Err(Error::invalid(format!("{}: every triangle has a longer edge; raise `max_edge`", feed.name())));
    }
    write(&job, &outputs, &scanner, mesh, &request.export, &feed.name())?;
    Ok(Scan {
        read: feed.read,
        skipped: feed.skipped,
        kept: scanner.terrain().vertex_count(),
        triangles,
        bounds: scanner.terrain().bounds().into(),
        coordinates: job.coordinates(),
        seconds: ScanSeconds { write: watch.lap(), ..feed.seconds },
        terrain: ScannedTerrain { scanner, georeference: job.georeference() },
    })
}

/// A terrain, and what the files that it came from say of its coordinates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScannedTerrain {
    /// The points and triangles.
    pub scanner: Scanner,
    /// What its coordinates mean, in full.
    pub georeference: Georeference,
}

impl ScannedTerrain {
    /// One without points.
    pub fn new(thinning: &ThinningOptions) -> Result<Self> {
        Ok(Self { scanner: thinning.scanner()?, georeference: Georeference::default() })
    }

    /// Adds the points of a file, and returns how many it kept. If it fails, the points read until then stay.
    pub fn insert_file(&mut self, path: &Path, read: &ReadOptions, observer: &dyn Observer) -> Result<usize> {
        let mut job = Job::new(read, observer)?.with_georeference(self.georeference.clone())?;
        let kept = insert(&mut job, &path.into(), &mut self.scanner);
        self.georeference = job.georeference();
        kept
    }

    /// Writes it as [`scan`] would. Of `read`, the up axis counts.
    pub fn save(
        &self,
        paths: &[PathBuf],
        options: &ExportOptions,
        read: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut job = Job::new(read, observer)?.with_georeference(self.georeference.clone())?;
        let outputs = job.outputs(paths, EXTENSIONS, &[] as &[PathBuf])?;
        write(&job, &outputs, &self.scanner, self.checked_mesh(options)?, options, "Terrain")
    }

    /// The map that [`save`](Self::save) would write.
    pub fn map(&self, options: &ExportOptions) -> Result<Canvas> {
        Ok(export::draw(&self.scanner, self.checked_mesh(options)?, &self.georeference, options, "Terrain"))
    }

    fn checked_mesh(&self, options: &ExportOptions) -> Result<Mesh> {
        export::check(options)?;
        let mesh = Some(self.scanner.to_mesh()).filter(|mesh| !mesh.faces().is_empty());
        mesh.ok_or_else(|| Error::invalid("the terrain has no triangle yet; insert more points"))
    }
}

/// Adds points to a terrain that may have some already, and returns how many it kept.
pub(crate) fn insert(job: &mut Job, points: &Data<Vec<Vec3>>, scanner: &mut Scanner) -> Result<usize> {
    let before = scanner.terrain().vertex_count();
    let mut feed = Feed::default();
    feed.data(job, points, scanner)?;
    warn_of_spikes(job, &feed, scanner);
    Ok(scanner.terrain().vertex_count() - before)
}

/// Refuses points that make no terrain, and warns of those that make a poor one.
pub(crate) fn check_ground(job: &Job, feed: &Feed, scanner: &Scanner) -> Result<()> {
    let terrain = scanner.terrain();
    if terrain.triangle_count() > 0 {
        warn_of_spikes(job, feed, scanner);
        return Ok(());
    }
    let offered = feed.read - feed.skipped - feed.left_out;
    let kept = terrain.vertex_count();
    let thinning = scanner.thinning();
    let cause = if offered == 0 && feed.left_out > 0 {
        format!("all {} points were left out; choose others with `classes`, or `keep_noise`", feed.left_out)
    } else if offered == 0 {
        "there are no points; give a file that has x, y and z".to_owned()
    } else if kept < 3 && offered >= 3 && thinning.spacing.max(thinning.flat_spacing) > 0.0 {
        format!("thinning left {kept} of {offered} points; lower `spacing` or `flat_spacing`")
    } else {
        "the points lie on one line in plan, and a terrain needs three that do not; check `columns` and `up`".to_owned()
    };
    Err(Error::invalid(format!("{}: {cause}", feed.name())))
}

pub(crate) fn warn_of_spikes(job: &Job, feed: &Feed, scanner: &Scanner) {
    let share = scanner.terrain().stacked_share();
    if share > STACKED {
        let name = feed.name();
        job.warn(format!(
            "{name}: about {:.0}% of the points lie above others, as on trees and roofs, and make spikes in a terrain; \
             keep only the ground, in a LAS file with `classes=2`",
            share * 100.0
        ));
    }
}
