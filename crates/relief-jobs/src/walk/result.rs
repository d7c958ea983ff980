//! How a walk went.

use relief::collide::{Body, Stance};
use relief::geom::{Mesh, Vec3};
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
    /// The steps that a character ended inside something, with no room on its own side.
    pub crushed: u64,
    /// With a goal, how many reached it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrived: Option<usize>,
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
    /// Each one's feet, from its start to its end; for wanderers, over the last seconds only.
    pub paths: Vec<Vec<Vec3>>,
    /// The rows of the table: the time or a crowd's character, and how that stood.
    pub rows: Vec<(f64, Stance)>,
    /// The scene's time at the end.
    pub seconds: f64,
    /// What those who found their way had to go by.
    pub errand: Option<Errand>,
}

impl Tracks {
    pub fn has_left(&self, number: usize) -> bool {
        self.errand.as_ref().is_some_and(|errand| errand.has_left[number])
    }
}

pub(super) struct Errand {
    pub goal: Vec3,
    /// For each path, whether its character has left the scene.
    pub has_left: Vec<bool>,
    /// The part of the navigation mesh that can be reached from the start.
    pub floor: Mesh,
}
