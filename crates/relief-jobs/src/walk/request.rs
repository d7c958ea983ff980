//! What the walk job is asked.

use std::path::PathBuf;

use relief::collide::Body;
use relief::geom::Vec3;
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{Move, ReadOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Data, Error, Result, Scenery};

/// Move a character or a crowd through a scene, without a window.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct WalkRequest {
    /// A scene file (.toml), a mesh or a height grid.
    #[cfg_attr(feature = "cli", arg(required_unless_present = "join"))]
    pub scene: Option<Data<Scenery>>,
    /// The track or a crowd's last positions (.csv), a picture from above (.png), or with `goal` the navigation mesh
    /// (.ply, .obj, .stl, .glb).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// A table of dt,vx,vy,jump: the wanted velocity for each step.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub moves: Option<Data<Vec<Move>>>,
    /// Where the feet start, with z up whatever the file has. By default at the scene's first spawn.
    #[cfg_attr(feature = "cli", arg(long = "from", value_name = "X,Y,Z", value_parser = values::vector))]
    pub start: Option<Vec3>,
    /// Find the way to here, instead of following moves.
    #[cfg_attr(feature = "cli", arg(long = "to", value_name = "X,Y,Z", value_parser = values::vector))]
    #[cfg_attr(feature = "cli", arg(conflicts_with_all = ["moves", "join"]))]
    pub goal: Option<Vec3>,
    /// Take the picture from here instead of from above.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub eye: Option<Vec3>,
    /// What the eye looks at. By default the middle of where they walked.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector, requires = "eye"))]
    pub at: Option<Vec3>,
    /// How the character differs from the scene's player.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub body: BodyOptions,
    /// A crowd, and the time and speed of those who follow no moves.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub wander: CrowdOptions,
    /// Play the moves on this server, in real time.
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(long, value_name = "ADDRESS:PORT", help_heading = "Together"))]
    #[cfg_attr(feature = "cli", arg(conflicts_with_all = ["scene", "crowd", "start"]))]
    pub join: Option<String>,
    /// The server's key.
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", help_heading = "Together"))]
    #[cfg_attr(feature = "cli", arg(env = "RELIEF_KEY", hide_env_values = true))]
    pub key: Option<String>,
    /// How to read a mesh, a grid and the moves.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

/// A character's size and abilities, where they differ from those of the scene's player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Character"))]
pub struct BodyOptions {
    /// The capsule's radius. By default the scene's, or 0.3.
    #[cfg_attr(feature = "cli", arg(long, value_name = "R", value_parser = values::positive))]
    pub radius: Option<f64>,
    /// Its height. By default the scene's, or 1.8.
    #[cfg_attr(feature = "cli", arg(long, value_name = "H", value_parser = values::positive))]
    pub height: Option<f64>,
    /// The tallest ledge that it climbs. By default the scene's, or 0.4.
    #[cfg_attr(feature = "cli", arg(long, value_name = "H", value_parser = values::non_negative))]
    pub step: Option<f64>,
    /// The steepest slope that it climbs. By default the scene's, or 45 degrees.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DEG", value_parser = values::non_negative))]
    pub slope: Option<f64>,
    /// How high it jumps. By default the scene's, or 1.
    #[cfg_attr(feature = "cli", arg(long, value_name = "H", value_parser = values::non_negative))]
    pub jump: Option<f64>,
    /// The acceleration of its fall. By default the scene's, or 9.81.
    #[cfg_attr(feature = "cli", arg(long, value_name = "G", value_parser = values::positive))]
    pub gravity: Option<f64>,
}

impl BodyOptions {
    /// `body` with these settings, if that makes a character.
    pub fn over(self, body: Body) -> Result<Body> {
        let body = body
            .with_size(self.radius.unwrap_or(body.radius), self.height.unwrap_or(body.height))
            .with_step(self.step.unwrap_or(body.step))
            .with_slope(self.slope.unwrap_or(body.slope))
            .with_jump(self.jump.unwrap_or(body.jump))
            .with_gravity(self.gravity.unwrap_or(body.gravity));
        body.validate().map_err(|error| Error::invalid(format!("{error}; set it with `{}`", error.setting)))?;
        Ok(body)
    }
}

/// Characters that wander or find their way.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Crowds and goals"))]
pub struct CrowdOptions {
    /// Let this many characters wander, or go to the goal and leave there.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", conflicts_with = "moves"))]
    pub crowd: Option<usize>,
    /// For this many steps of 1/60 s. By default 600, and on the way to a goal as many more as it takes.
    #[cfg_attr(feature = "cli", arg(long, value_name = "T", conflicts_with = "moves"))]
    pub ticks: Option<u64>,
    /// Chooses where wanderers start and when they turn.
    #[cfg_attr(feature = "cli", arg(long, value_name = "S", default_value_t, conflicts_with = "moves"))]
    pub seed: u64,
    /// How fast they walk.
    #[cfg_attr(feature = "cli", arg(long, value_name = "V", value_parser = values::non_negative))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().speed, conflicts_with = "moves"))]
    pub speed: f64,
}

impl Default for CrowdOptions {
    fn default() -> Self {
        Self { crowd: None, ticks: None, seed: 0, speed: 1.5 }
    }
}
