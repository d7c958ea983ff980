//! Cut and fill between two terrains, against a level, or of stockpiles.

mod report;
mod site;

use std::path::PathBuf;

use relief::terrain::Earthwork;
use relief_draw::Canvas;
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use site::check_true_areas;
use site::{Base, Site};

use crate::scan::{
    AreaOptions, CleaningOptions, ExportOptions, Framing, LineOptions, Parcels, Recipe, ThinningOptions, check_export,
};
use crate::{CoordinateSystem, Data, Error, Job, MeshOrCloud, Observer, Result};

const EXTENSIONS: &[&str] = &["tif", "tiff", "asc", "png", "html"];

/// Measure a stockpile, or cut and fill against another terrain or a level.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct VolumeRequest {
    /// The earlier terrain, or the only one: a mesh, a LandXML surface, a height grid, or points.
    pub before: Data<MeshOrCloud>,
    /// The later terrain, or the design.
    pub after: Option<Data<MeshOrCloud>>,
    /// The change in height as a grid (.tif .asc), its map (.png), or a report (.html).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Measure one terrain from a level surface at this height.
    #[cfg_attr(feature = "cli", arg(long, value_name = "Z", value_parser = values::finite))]
    pub level: Option<f64>,
    /// The pitch of a grid. By default a round length near the points' mean spacing. It changes no figure.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub cell: Option<f64>,
    /// The pixels along a map's longer side. By default 1400.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub pixels: Option<usize>,
    /// Find the ground among the points of each terrain that is a cloud, and measure only that.
    #[cfg_attr(feature = "cli", arg(long))]
    pub ground: bool,
    /// Where to measure. Around one terrain without a level, each polygon's rim spans the base of a stockpile.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub area: AreaOptions,
    /// How points become a terrain.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub thinning: ThinningOptions,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl VolumeRequest {
    /// These two terrains with every default, writing no file.
    pub fn new(before: impl Into<Data<MeshOrCloud>>, after: impl Into<Data<MeshOrCloud>>) -> Self {
        Self { before: before.into(), after: Some(after.into()), ..Self::default() }
    }
}

/// Cut and fill over some ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Quantities {
    /// The volume where the later terrain is lower.
    pub cut: f64,
    /// The volume where it is higher.
    pub fill: f64,
    /// Fill less cut.
    pub net: f64,
    /// The ground that both terrains cover, in plan.
    pub area: f64,
    /// The most by which the later terrain is lower.
    pub deepest_cut: f64,
    /// The most by which it is higher.
    pub highest_fill: f64,
}

impl From<Earthwork> for Quantities {
    fn from(earthwork: Earthwork) -> Self {
        let Earthwork { cut, fill, area, deepest_cut, highest_fill, .. } = earthwork;
        Self { cut, fill, net: earthwork.net(), area, deepest_cut, highest_fill }
    }
}

/// Cut and fill within one polygon of a boundary.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PolygonVolume {
    /// What its file calls it, or else its number.
    pub name: String,
    /// Its figures.
    #[serde(flatten)]
    pub quantities: Quantities,
}

/// Cut and fill, exact on the terrains' triangles.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Volumes {
    /// The figures of the whole.
    #[serde(flatten)]
    pub quantities: Quantities,
    /// Those of each polygon, if the boundary has several.
    pub polygons: Vec<PolygonVolume>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    #[serde(skip)]
    site: Site,
    #[serde(skip)]
    framing: Framing,
}

impl Volumes {
    /// The map of cut and fill.
    pub fn picture(&self) -> Canvas {
        self.framing.draw(|frame| self.site.map(frame))
    }
}

/// Measures the volumes and writes the outputs.
pub fn volume(request: &VolumeRequest, observer: &dyn Observer) -> Result<Volumes> {
    let VolumeRequest { before, after, level, area, thinning, .. } = request;
    let mut job = Job::new(&request.read, observer)?;
    let terrains = [before].into_iter().chain(after).filter_map(Data::path);
    let files: Vec<_> = terrains.chain(area.boundary.iter().filter_map(Data::path)).collect();
    let outputs = job.outputs(&request.output, EXTENSIONS, &files)?;
    check_export(&ExportOptions { cell: request.cell, pixels: request.pixels, ..ExportOptions::default() })?;
    if level.is_some_and(|level| !level.is_finite()) {
        return Err(Error::invalid("`level` must be a finite height"));
    } else if after.is_some() && level.is_some() {
        return Err(Error::invalid(
            "`level` stands for the earlier terrain; give it with one terrain, or two without it",
        ));
    } else if after.is_none() && level.is_none() && area.boundary.is_empty() {
        return Err(Error::invalid(
            "one terrain alone has no volume; give a second, a `level`, or a stockpile's `boundary`",
        ));
    }

    let cleaning = CleaningOptions { ground: request.ground, ..CleaningOptions::default() };
    let recipe = Recipe { cleaning: &cleaning, thinning, lines: &LineOptions::default() };
    let first = recipe.read(&mut job, before)?;
    let (base, ground) = match (after, *level) {
        (Some(after), _) => (Base::Terrain(first), recipe.read(&mut job, after)?),
        (None, Some(level)) => (Base::Level(level), first),
        (None, None) => (Base::Rims, first),
    };
    let parcels = Parcels::read(&mut job, area, ground.mesh.bounds())?;
    job.progress("measuring", None)?;
    let site = Site::measure(base, ground, parcels)?;
    check_true_areas(&job.georeference(), site.common_bounds())?;
    site.warn_of_gaps(&job);

    let named = |((name, _), &earthwork): (&(String, _), &Earthwork)| PolygonVolume {
        name: name.clone(),
        quantities: earthwork.into(),
    };
    let volumes = Volumes {
        quantities: site.whole.into(),
        polygons: site.parcels.polygons.iter().zip(&site.parts).map(named).collect(),
        coordinates: job.coordinates(),
        framing: Framing { georeference: job.georeference(), title: site.subject(), pixels: request.pixels },
        site,
    };
    volumes.site.write_grids(&job, &outputs, request.cell)?;
    let mut map = None;
    for output in outputs.iter().filter(|output| matches!(output.extension(), "png" | "html")) {
        job.progress("drawing", None)?;
        let map = map.get_or_insert_with(|| volumes.picture());
        output.write_bytes(&if output.extension() == "png" {
            map.png()
        } else {
            volumes.report(map).html().into_bytes()
        })?;
    }
    Ok(volumes)
}
