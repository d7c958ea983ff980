//! Points in, a Delaunay terrain out.

mod export;
mod feed;
mod meshes;
mod request;
mod terrain;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use relief::geom::Vec3;
use relief::index::Bvh;
use relief::terrain::{Keep, Scanner};
use relief_draw::Canvas;
use relief_io::{Georeference, ReadOptions};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Bounds, CoordinateSystem, Data, Error, Job, Observer, Result, Stopwatch};

use export::EXTENSIONS;
pub(crate) use export::{bounds_in, covering, grid, sample, write};
pub(crate) use feed::Feed;
use feed::Provenance;
pub use feed::ScanSeconds;
pub use request::{ColorOptions, ExportOptions, ScanRequest, ThinningOptions};
use terrain::Faces;
pub use terrain::TerrainView;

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
    /// Points that made no vertex, because one had their x and y.
    pub repeated: usize,
    /// The terrain's vertices.
    pub kept: usize,
    /// Its triangles, less those that span gaps.
    pub triangles: usize,
    /// The box around the vertices.
    pub bounds: Bounds,
    /// The unit, the origin and the reference system.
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
    let own_faces = meshes::read_inputs(&mut job, &request.inputs, &mut feed, &mut scanner)?;
    if own_faces.is_none() {
        check_ground(&job, &feed, &scanner)?;
    }
    let repeated = scanner.terrain().repeats().count;
    let terrain = ScannedTerrain { scanner, own_faces, georeference: job.georeference() };

    let mut watch = Stopwatch::start();
    let faces = terrain.view().faces();
    feed.seconds.mesh += watch.lap();
    let triangles = faces.count();
    if triangles == 0 {
        return Err(Error::invalid(format!("{}: every triangle has a longer edge; raise `max_edge`", feed.name())));
    }
    let bounds = if repeated == 0 { terrain.view().bounds() } else { terrain.view().bounds_by(&faces, |point| point) };
    write(&job, &outputs, terrain.view(), &faces, &request.export, &feed.name())?;
    Ok(Scan {
        read: feed.read,
        skipped: feed.skipped,
        repeated,
        kept: terrain.view().vertex_count(),
        triangles,
        bounds: bounds.into(),
        coordinates: job.coordinates(),
        seconds: ScanSeconds { write: watch.lap(), ..feed.seconds },
        terrain,
    })
}

/// A terrain, and what the files that it came from say of its coordinates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScannedTerrain {
    scanner: Scanner,
    /// A mesh that is the terrain as it stands. The scanner then has no points.
    own_faces: Option<Bvh>,
    /// What its coordinates mean, in full.
    pub georeference: Georeference,
}

impl ScannedTerrain {
    /// One without points.
    pub fn new(thinning: &ThinningOptions) -> Result<Self> {
        Ok(Self { scanner: thinning.scanner()?, own_faces: None, georeference: Georeference::default() })
    }

    /// Its vertices, faces and heights.
    pub fn view(&self) -> TerrainView<'_> {
        TerrainView { scanner: &self.scanner, own_faces: self.own_faces.as_ref() }
    }

    /// The scanner, which takes more points. A mesh that has kept its own faces takes none.
    pub fn scanner_mut(&mut self) -> Result<&mut Scanner> {
        if self.own_faces.is_some() {
            return Err(Error::invalid(
                "this terrain is a mesh with faces of its own; scan the mesh and the points together",
            ));
        }
        Ok(&mut self.scanner)
    }

    /// Adds the points of a file, and returns how many it kept. If it fails, the points read until then stay.
    pub fn insert_file(&mut self, path: &Path, read: &ReadOptions, observer: &dyn Observer) -> Result<usize> {
        let mut job = Job::new(read, observer)?.with_georeference(&self.georeference)?;
        let kept = insert(&mut job, &path.into(), self.scanner_mut()?);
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
        // Saving moves no point, so it must not name another system.
        let mut read = read.clone();
        read.to_crs = None;
        let mut job = Job::new(&read, observer)?.with_georeference(&self.georeference)?;
        let outputs = job.outputs(paths, EXTENSIONS, &[] as &[PathBuf])?;
        write(&job, &outputs, self.view(), &self.checked_faces(options)?, options, "Terrain")
    }

    /// The map that [`save`](Self::save) would write.
    pub fn map(&self, options: &ExportOptions) -> Result<Canvas> {
        self.checked_faces(options)?;
        Ok(export::draw(self.view(), &self.georeference, options, "Terrain"))
    }

    fn checked_faces(&self, options: &ExportOptions) -> Result<Faces<'_>> {
        export::check(options)?;
        let faces = Some(self.view().faces()).filter(|faces| faces.count() > 0);
        faces.ok_or_else(|| Error::invalid("the terrain has no triangle yet; insert more points"))
    }
}

/// Adds points to a terrain that may have some already, and returns how many it kept.
pub(crate) fn insert(job: &mut Job, points: &Data<Vec<Vec3>>, scanner: &mut Scanner) -> Result<usize> {
    let before = scanner.terrain().vertex_count();
    let mut feed = Feed::default();
    feed.data(job, points, scanner)?;
    warn_of_faults(job, &feed, scanner);
    Ok(scanner.terrain().vertex_count() - before)
}

/// Refuses points that make no terrain, and warns of those that make a poor one.
pub(crate) fn check_ground(job: &Job, feed: &Feed, scanner: &Scanner) -> Result<()> {
    let terrain = scanner.terrain();
    if terrain.triangle_count() > 0 {
        warn_of_faults(job, feed, scanner);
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
        let doubt = match feed.provenance {
            Provenance::Table | Provenance::Soundings => "; check `columns`",
            Provenance::Cloud | Provenance::Mesh => "; check `up`",
            _ => "",
        };
        format!("the points lie on one line in plan, and a terrain needs three that do not{doubt}")
    };
    Err(Error::invalid(format!("{}: {cause}", feed.name())))
}

/// Warns of repeats that differ in height, and of spikes, in words that suit the input.
pub(crate) fn warn_of_faults(job: &Job, feed: &Feed, scanner: &Scanner) {
    let name = feed.name();
    let terrain = scanner.terrain();
    let repeats = terrain.repeats();
    if repeats.differing > 0 {
        let kept = match terrain.keep() {
            Keep::First => "first",
            Keep::Last => "last",
            Keep::Lowest => "lowest",
            Keep::Highest if feed.has_depths => "shoalest",
            Keep::Highest => "highest",
        };
        let points = if repeats.differing == 1 {
            "1 point has".to_owned()
        } else {
            format!("{} points have", repeats.differing)
        };
        job.warn(format!(
            "{name}: {points} the x and y of another, but a height up to {:.3} apart; the {kept} is kept, as `keep` chooses",
            repeats.greatest_difference
        ));
    }
    let share = terrain.stacked_share();
    let cause = match feed.provenance {
        Provenance::Classified => "as on trees and roofs; keep only the ground with `classes=2`",
        Provenance::Cloud => "as on trees, roofs and cliffs; scan only the ground",
        Provenance::Table => "so check that `columns` and the units are right, and that only ground was measured",
        Provenance::Soundings => "so check the units, and look for false echoes or a tide that was not taken off",
        Provenance::Beams => "so beams have met walls or trees, or the poses are off",
        Provenance::Mesh => "so it has walls or overhangs; if another axis is up, say so with `up`",
        Provenance::Grid => "so it has buildings or no-data marks, or its cells are in another unit than its heights",
    };
    if share > STACKED {
        let percent = share * 100.0;
        job.warn(format!(
            "{name}: about {percent:.0}% of the points stand steeply over others and make spikes, {cause}"
        ));
    }
}
