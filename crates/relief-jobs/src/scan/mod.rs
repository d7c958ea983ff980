//! Points in, a Delaunay terrain out.

mod builder;
mod cleaning;
mod export;
mod faults;
mod feed;
mod ground;
mod lines;
mod maps;
mod meshes;
mod pixels;
mod polyline;
mod request;
#[cfg(test)]
mod survey_tests;
mod terrain;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::{Path, PathBuf};

use relief::geom::Vec3;
use relief::index::Bvh;
use relief::terrain::Scanner;
use relief_draw::Canvas;
use relief_io::{Georeference, ReadOptions};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Bounds, CoordinateSystem, Data, Error, Job, Observer, Result, Stopwatch};

pub(crate) use builder::Recipe;
use builder::{Builder, Built, Purpose};
pub(crate) use cleaning::{find_ground, ground_filter, is_open, warn_if_unitless};
use export::EXTENSIONS;
pub(crate) use export::{check as check_export, grid_formats, sample, write};
pub(crate) use faults::{check_ground, warn_of_faults};
pub use feed::ScanSeconds;
pub(crate) use feed::{Feed, Provenance};
pub(crate) use ground::Ground;
pub(crate) use lines::Parcels;
pub(crate) use maps::{Framing, check_pixels};
pub(crate) use pixels::{Pixels, bounds_in, covering};
pub use polyline::Polyline;
pub use request::{
    AreaOptions, CleaningOptions, ColorOptions, ExportOptions, LineOptions, ScanRequest, ThinningOptions,
};
use terrain::Faces;
pub use terrain::TerrainView;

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
    /// False echoes that were dropped.
    pub spikes: usize,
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
    let ScanRequest { inputs, cleaning, thinning, lines, .. } = request;
    let mut job = Job::new(&request.read, observer)?;
    let files: Vec<_> =
        inputs.iter().filter_map(Data::path).chain(lines.files()).chain(cleaning.tide.as_deref()).collect();
    let outputs = job.outputs(&request.output, EXTENSIONS, &files)?;
    export::check(&request.export)?;
    let mut builder = Builder::new(&mut job, Recipe { cleaning, thinning, lines }, Purpose::Scan)?;
    inputs.iter().try_for_each(|input| builder.add(&mut job, input))?;
    let Built { scanner, own_faces, soundings, measured, spikes, mut feed } = builder.finish(&mut job)?;
    let repeated = scanner.terrain().repeats().count;
    let mut terrain = ScannedTerrain { scanner, own_faces, soundings, measured, georeference: Georeference::default() };

    let mut watch = Stopwatch::start();
    if !lines.area.boundary.is_empty() {
        let parcels = Parcels::read(&mut job, &lines.area, terrain.view().bounds())?;
        terrain.own_faces = Some(Bvh::new(parcels.clip(&terrain.view().to_mesh())?));
    }
    terrain.georeference = job.georeference();
    let faces = terrain.view().faces();
    feed.seconds.mesh += watch.lap();
    let triangles = faces.count();
    if triangles == 0 {
        return Err(feed.has_no_short_triangle());
    }
    let are_heights_as_given = repeated == 0 && lines.breaklines.is_empty();
    let bounds =
        if are_heights_as_given { terrain.view().bounds() } else { terrain.view().bounds_by(&faces, |point| point) };
    write(&job, &outputs, terrain.view(), &faces, &request.export, &feed.name())?;
    Ok(Scan {
        read: feed.read,
        skipped: feed.skipped,
        repeated,
        spikes,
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
    /// A mesh that is the terrain as it stands, or as a boundary has cut it.
    own_faces: Option<Bvh>,
    /// As in a [`TerrainView`].
    soundings: Vec<Range<usize>>,
    measured: usize,
    /// What its coordinates mean, in full.
    pub georeference: Georeference,
}

impl ScannedTerrain {
    /// One without points.
    pub fn new(thinning: &ThinningOptions) -> Result<Self> {
        Ok(Self {
            scanner: thinning.scanner()?,
            own_faces: None,
            soundings: Vec::new(),
            measured: 0,
            georeference: Georeference::default(),
        })
    }

    /// Its vertices, faces and heights.
    pub fn view(&self) -> TerrainView<'_> {
        TerrainView {
            scanner: &self.scanner,
            own_faces: self.own_faces.as_ref(),
            soundings: &self.soundings,
            measured: self.measured,
        }
    }

    /// The scanner, which takes more points. A mesh that has kept its own faces takes none, nor does one that was cut.
    pub fn scanner_mut(&mut self) -> Result<&mut Scanner> {
        if self.own_faces.is_some() {
            return Err(Error::invalid(
                "this terrain is a mesh or has a boundary, and takes nothing more; give all inputs to one scan",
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
