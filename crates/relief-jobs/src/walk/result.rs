//! How a walk went.

use relief::collide::Body;
use relief::geom::Vec3;
use schemars::JsonSchema;
use serde::Serialize;

use crate::CoordinateSystem;

/// How a walk went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Walked {
    /// How many walked.
    pub characters: usize,
    /// Their steps, all told.
    pub steps: u64,
    /// The mean number of spheres, boxes and triangles that a step was tested against. A server does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests_per_step: Option<f64>,
    /// Of the final positions, to compare runs of one version.
    pub hash: String,
    /// Where a single character ended.
    #[serde(flatten)]
    pub end: Option<TrackEnd>,
    /// On a server, the most players seen at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub players: Option<usize>,
    /// On a server, the feet of all players as last seen, in the order in which they came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positions: Option<Vec<[f64; 3]>>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// How long each stage took.
    pub seconds: WalkSeconds,
    /// The rows of the `.csv`: the time or a crowd's character, x, y, z, and 1 if it was grounded.
    #[serde(skip)]
    pub track: Vec<[f64; 5]>,
}

/// The end of one character's track.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TrackEnd {
    /// Its feet.
    pub position: [f64; 3],
    /// Whether it stood on something.
    pub grounded: bool,
    /// The length of the track.
    pub distance: f64,
    /// The building that it was in.
    pub building: Option<String>,
    /// The area that it was in.
    pub area: Option<String>,
}

/// The seconds that the stages of a walk took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Seconds")]
#[non_exhaustive]
pub struct WalkSeconds {
    /// Reading the inputs and building the world.
    pub read: f64,
    /// Stepping.
    pub walk: f64,
    /// Writing the outputs.
    pub write: f64,
}

/// Where some characters went.
pub(super) struct Tracks {
    pub body: Body,
    /// Each one's feet, from its start to its end; for a crowd, over the last seconds only.
    pub paths: Vec<Vec<Vec3>>,
}
