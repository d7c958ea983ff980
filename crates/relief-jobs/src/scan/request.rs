//! What the scan job is asked, and the groups of options that other jobs share with it.

use std::path::{Path, PathBuf};

use relief::geom::Vec3;
use relief::terrain::{Gradient, Keep, Palette, Scanner, Thinning};
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::Deserialize;

use super::polyline::Polyline;
use crate::{Data, Error, Result};

/// Mesh points or a range log into a Delaunay terrain.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ScanRequest {
    /// LAS, LAZ, COPC, E57, PTX, PLY, PCD, tables, vehicles' logs, grids or meshes, taken in this order; - for standard input.
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "INPUT"))]
    pub inputs: Vec<Data<Vec<Vec3>>>,
    /// A mesh (.ply .obj .stl .glb), a LandXML surface (.xml), a map (.png) or a height grid (.tif .asc).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// How the outputs look.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub export: ExportOptions,
    /// What is done to points first.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub cleaning: CleaningOptions,
    /// Breaklines and a boundary.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub lines: LineOptions,
    /// Which points and triangles to keep.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub thinning: ThinningOptions,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl ScanRequest {
    /// These inputs with every default, writing no file.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<Data<Vec<Vec3>>>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// How a terrain is written.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The pitch of a height grid. By default a round length near the points' mean spacing.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub cell: Option<f64>,
    /// The pixels along a map's longer side. By default 1400.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub pixels: Option<usize>,
    /// The colours of ground and water.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub colors: ColorOptions,
}

/// The colours of terrain that has none of its own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ColorOptions {
    /// The ground's colours from steep to level, in a map too, placed by the normal's z, such as 0.5:807468,1:6a9a50.
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLORS"))]
    pub gradient: Option<Gradient>,
    /// The same for what lies under water.
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLORS"))]
    pub water_gradient: Option<Gradient>,
}

impl ColorOptions {
    /// These colours, with water below `sea_level`.
    pub fn palette(&self, sea_level: f64) -> Palette {
        let mut palette = Palette::default().with_sea_level(sea_level);
        palette.ground = self.gradient.clone().unwrap_or(palette.ground);
        palette.water = self.water_gradient.clone().unwrap_or(palette.water);
        palette
    }
}

/// What is done to points before they are meshed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Cleaning points"))]
pub struct CleaningOptions {
    /// Find the ground among the points, as classifying does, and mesh only that.
    #[cfg_attr(feature = "cli", arg(long))]
    pub ground: bool,
    /// Drop lone false echoes and depths of zero, before any correction.
    #[cfg_attr(feature = "cli", arg(long))]
    pub despike: bool,
    /// A table of times and water levels, which are taken off the depths.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub tide: Option<PathBuf>,
    /// How deep the sounder lies under the water, in the unit of the depths, to which it is added.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::finite))]
    pub draft: Option<f64>,
}

/// Which ground counts.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Lines"))]
pub struct AreaOptions {
    /// Polygons, with holes, to which the ground is cut: GeoJSON, DXF or a shapefile. It may repeat.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub boundary: Vec<Data<Polyline>>,
    /// Of a boundary's drawing, take only these layers.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAMES", value_delimiter = ','))]
    #[schemars(extend("format" = "words"))]
    pub boundary_layer: Vec<String>,
}

/// The lines that shape a terrain.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Lines"))]
pub struct LineOptions {
    /// 3D lines that become edges of the mesh: GeoJSON, DXF or a shapefile. It may repeat.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub breaklines: Vec<Data<Polyline>>,
    /// Of a drawing of breaklines, take only these layers.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAMES", value_delimiter = ','))]
    #[schemars(extend("format" = "words"))]
    pub breakline_layer: Vec<String>,
    /// By how much breaklines that meet may differ in height there. By default 2 cm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub breakline_tolerance: Option<f64>,
    /// The boundary.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub area: AreaOptions,
}

impl LineOptions {
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        self.breaklines.iter().chain(&self.area.boundary).filter_map(Data::path)
    }
}

/// How points become a terrain.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Meshing points"))]
pub struct ThinningOptions {
    /// Drop a point whose nearest kept point, in 3D, is this close or closer.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::non_negative))]
    pub spacing: f64,
    /// On flat ground, also drop it if the nearest is this close or closer.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub flat_spacing: Option<f64>,
    /// Ground is flat where a point is at most this far above or below the mesh so far.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub flat_tolerance: Option<f64>,
    /// Leave out triangles with a longer edge in plan, so that gaps in the data stay gaps.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub max_edge: Option<f64>,
    /// A triangle whose centroid is lower is water. By default 0, but in a flight only what lies under a boat.
    #[cfg_attr(feature = "cli", arg(long, value_name = "Z", value_parser = values::finite))]
    pub sea_level: Option<f64>,
    /// Raise lower points to this height.
    #[cfg_attr(feature = "cli", arg(long, value_name = "Z", value_parser = values::finite))]
    pub min_height: Option<f64>,
    /// Which height stays, of points with equal x and y. By default the first, and of depths the shoalest.
    #[cfg_attr(feature = "cli", arg(long, value_name = "WHICH", value_parser = values::choice::<Keep>()))]
    pub keep: Option<Keep>,
}

impl ThinningOptions {
    /// An empty terrain that thins its points so.
    pub fn scanner(&self) -> Result<Scanner> {
        if self.flat_spacing.is_some() != self.flat_tolerance.is_some() {
            return Err(Error::invalid("`flat_spacing` and `flat_tolerance` go together; give both"));
        }
        let mut thinning = Thinning::default()
            .with_spacing(self.spacing)
            .with_flat_ground(self.flat_spacing.unwrap_or(0.0), self.flat_tolerance.unwrap_or(0.0))
            .with_sea_level(self.sea_level.unwrap_or(0.0));
        thinning.max_edge = self.max_edge;
        thinning.min_height = self.min_height;
        thinning.keep = self.keep;
        Scanner::new(thinning).map_err(Error::invalid)
    }
}
