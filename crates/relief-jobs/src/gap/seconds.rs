//! Where a study's time goes.

use schemars::JsonSchema;
use serde::Serialize;

/// The seconds that each stage took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Seconds")]
#[non_exhaustive]
pub struct GapSeconds {
    /// Reading the inputs.
    pub read: f64,
    /// Mending the parts and building their trees.
    pub prepare: f64,
    /// Drawing and merging the maps of all poses.
    pub map: f64,
    /// The work on the triangles.
    pub refine: f64,
    /// Making and writing the outputs.
    pub write: f64,
}
