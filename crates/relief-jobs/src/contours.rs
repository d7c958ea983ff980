//! The contour lines of a terrain.

use std::path::PathBuf;

use relief::terrain::Contour;
use relief_draw::Canvas;
use relief_draw::legend::round_down;
use relief_draw::plan::{GivenContours, TerrainMap};
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{CONTOUR_EXTENSIONS, ReadOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scan::{CleaningOptions, Framing, Ground, LineOptions, Parcels, Recipe, ThinningOptions, check_pixels};
use crate::{CoordinateSystem, Data, Error, Job, MeshOrCloud, Observer, Result};

/// Every so many levels one is an index line, unless a request says otherwise.
pub(crate) const INDEX: u32 = 5;
/// An interval that is not given makes at least so many levels.
const LEVELS: f64 = 10.0;

/// Trace the contour lines of a terrain.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ContoursRequest {
    /// A mesh, a LandXML surface, a height grid, or points; - for standard input.
    pub terrain: Data<MeshOrCloud>,
    /// The lines (.geojson .dxf .shp), or their map (.png).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// The height from one level to the next. By default a round length that gives 10 to 25 levels.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub interval: Option<f64>,
    /// Every so many levels, one is an index line, on a layer of its own. By default 5; with 0, none is.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub index: Option<u32>,
    /// Leave out closed lines that are shorter, as rough ground gives them.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub min_length: Option<f64>,
    /// The pixels along a map's longer side. By default 1400.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub pixels: Option<usize>,
    /// What is done to points first.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub cleaning: CleaningOptions,
    /// Breaklines and a boundary.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub lines: LineOptions,
    /// How points become a terrain.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub thinning: ThinningOptions,
    /// How to read the file.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl ContoursRequest {
    /// This terrain with every default, writing no file.
    pub fn new(terrain: impl Into<Data<MeshOrCloud>>) -> Self {
        Self { terrain: terrain.into(), ..Self::default() }
    }
}

/// A terrain's contours.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Contours {
    /// How many lines there are.
    pub lines: usize,
    /// How many heights have a line.
    pub levels: usize,
    /// The length of all lines, in plan.
    pub length: f64,
    /// The height from one level to the next.
    pub interval: f64,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// The lines themselves, from the lowest up, in the working coordinates.
    #[serde(skip)]
    pub traced: Vec<Contour>,
    #[serde(skip)]
    shown: Shown,
}

/// What a map needs besides the lines.
#[derive(Debug)]
struct Shown {
    ground: Ground,
    framing: Framing,
    index: u32,
    sea_level: f64,
}

impl Contours {
    /// The terrain's map with these lines.
    pub fn picture(&self) -> Canvas {
        let Shown { ground, framing, index, sea_level } = &self.shown;
        let contours = Some(GivenContours { lines: &self.traced, interval: self.interval, index: *index });
        let map = TerrainMap {
            mesh: &ground.mesh,
            sea_level: *sea_level,
            palette: None,
            track: ground.track.as_ref(),
            contours,
        };
        framing.draw(|frame| map.draw(frame))
    }
}

/// Traces the lines and writes the outputs.
pub fn contours(request: &ContoursRequest, observer: &dyn Observer) -> Result<Contours> {
    let ContoursRequest { cleaning, thinning, lines, .. } = request;
    let mut job = Job::new(&request.read, observer)?;
    let files: Vec<_> =
        request.terrain.path().into_iter().chain(lines.files()).chain(cleaning.tide.as_deref()).collect();
    let outputs = job.outputs(&request.output, &[CONTOUR_EXTENSIONS, &["png"]].concat(), &files)?;
    check_pixels(request.pixels)?;
    let mut ground = Recipe { cleaning, thinning, lines }.read(&mut job, &request.terrain)?;
    if !lines.area.boundary.is_empty() {
        ground.mesh = Parcels::read(&mut job, &lines.area, ground.mesh.bounds())?.clip(&ground.mesh)?;
    }

    job.progress("tracing", None)?;
    let bounds = ground.mesh.bounds();
    let interval = request
        .interval
        .unwrap_or_else(|| if bounds.size().z > 0.0 { round_down(bounds.size().z / LEVELS) } else { 1.0 });
    let mut traced = relief::terrain::contours(&ground.mesh, interval).map_err(Error::invalid)?;
    if let Some(least) = request.min_length {
        traced.retain(|line| !line.is_closed() || line.length() >= least);
    }
    if traced.is_empty() {
        job.warn(format!(
            "{}: its heights, {:.3} to {:.3}, give no line; lower `interval`",
            ground.name, bounds.min.z, bounds.max.z
        ));
    }
    let index = request.index.unwrap_or(INDEX);
    let framing = Framing { georeference: job.georeference(), title: ground.name.clone(), pixels: request.pixels };
    let contours = Contours {
        lines: traced.len(),
        levels: traced.chunk_by(|a, b| a.step == b.step).count(),
        length: traced.iter().fold(0.0, |sum, line| sum + line.length()),
        interval,
        coordinates: job.coordinates(),
        traced,
        shown: Shown { ground, framing, index, sea_level: thinning.sea_level.unwrap_or(0.0) },
    };
    // A shapefile comes first, since a refused `.prj` must leave every output as it was.
    let (shapefiles, others): (Vec<_>, Vec<_>) = outputs.iter().partition(|output| output.extension() == "shp");
    for output in shapefiles.into_iter().chain(others) {
        job.progress("writing", None)?;
        match output.extension() {
            "png" => output.write_bytes(&contours.picture().png())?,
            _ => output.write_contours(&contours.traced, index, &job.georeference())?,
        }
    }
    Ok(contours)
}
