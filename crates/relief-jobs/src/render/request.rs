//! What the render job is asked.

use std::path::PathBuf;

use relief::cull::Budget;
use relief::geom::Vec3;
use relief_draw::Color;
use relief_draw::view::{Backdrop, Style};
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::scan::ColorOptions;
use crate::{Data, Scenery};

/// Draw meshes, height grids, point clouds or scenes from one position, without a GPU.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct RenderRequest {
    /// What to draw.
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "FILE"))]
    pub inputs: Vec<Data<Scenery>>,
    /// From where, and into which files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub shot: ShotOptions,
    /// The colours of terrain that has none of its own.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub paint: PaintOptions,
    /// The picture's shape and budgets.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub view: ViewOptions,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl RenderRequest {
    /// These inputs with every default, writing no file.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<Data<Scenery>>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// From where a picture is taken, and where it goes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ShotOptions {
    /// The picture (.png), or its depths along the view axis (.npy).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Where the eye is. By default above and to the south-west, seeing everything.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub eye: Option<Vec3>,
    /// What it looks at. By default the middle of the inputs.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub at: Option<Vec3>,
}

/// How terrain without colours of its own is drawn.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct PaintOptions {
    /// Terrain below this height is drawn as water.
    #[cfg_attr(feature = "cli", arg(long, value_name = "Z", default_value_t, value_parser = values::finite))]
    pub sea_level: f64,
    /// The colours of ground and water.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub colors: ColorOptions,
}

/// A picture's shape and how much goes into it, for a still or a flight.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "The picture"))]
pub struct ViewOptions {
    /// The field of view in degrees, from bottom to top.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DEGREES", value_parser = values::positive))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().fov))]
    pub fov: f64,
    /// Width and height in pixels.
    #[cfg_attr(feature = "cli", arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size))]
    pub size: [usize; 2],
    /// Leave out what lies deeper than this along the view axis.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DISTANCE", value_parser = values::positive))]
    pub far: Option<f64>,
    /// Draw only the edges of triangles.
    #[cfg_attr(feature = "cli", arg(long))]
    pub wireframe: bool,
    /// Draw at most this many triangles, evenly spread.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub max_triangles: Option<usize>,
    /// Draw a group of triangles that is fewer pixels across than this as one speck; 0 thins nothing.
    #[cfg_attr(feature = "cli", arg(long, value_name = "P", value_parser = values::non_negative))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().min_pixels))]
    pub min_pixels: f64,
    /// Whether to cull at all. Without it every triangle goes to the rasteriser, whatever the budgets.
    #[cfg_attr(feature = "cli", arg(long = "no-cull", action = clap::ArgAction::SetFalse))]
    #[cfg_attr(feature = "cli", arg(help = "Hand every triangle to the rasteriser, whatever the budgets"))]
    pub cull: bool,
    /// Leave the background transparent.
    #[cfg_attr(feature = "cli", arg(long))]
    pub transparent: bool,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self {
            fov: 50.0,
            size: [1280, 720],
            far: None,
            wireframe: false,
            max_triangles: None,
            min_pixels: 1.0,
            cull: true,
            transparent: false,
        }
    }
}

impl ViewOptions {
    pub(crate) fn budget(&self) -> Budget {
        let budget = Budget::default().with_min_pixels(self.min_pixels);
        self.max_triangles.map_or(budget, |most| budget.with_max_items(most))
    }

    pub(crate) fn style(&self) -> Style {
        let backdrop = if self.transparent { Backdrop::Plain(Color::CLEAR) } else { Backdrop::Sky };
        Style::default().with_backdrop(backdrop).with_wireframe(self.wireframe)
    }
}
