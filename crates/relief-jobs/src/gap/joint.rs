//! A motion that is given as a hinge, a thread or a slide, and not as poses.

use relief::geom::{Motion, Vec3};
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, Result};

/// A hinge, a thread or a slide. Its time runs from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct JointOptions {
    /// Turn the part about the line through this point, along `axis`, through `angle`.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>))]
    pub hinge: Option<[f64; 3]>,
    /// The direction of the hinge. The part turns about it by the right-hand rule.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub axis: Option<Vec3>,
    /// The degrees at the start and at the end. At 0 the part is where its file has it.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FROM,TO", value_parser = values::numbers::<2>))]
    pub angle: Option<[f64; 2]>,
    /// How far the part advances along the axis for each turn, as on a thread.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::finite))]
    pub pitch: Option<f64>,
    /// Shift the part by this much, and its hinge with it.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>))]
    pub slide: Option<[f64; 3]>,
}

impl JointOptions {
    /// Its motion, if any option is set.
    pub(super) fn motion(&self) -> Result<Option<Motion>> {
        let slide = Vec3::from(self.slide.unwrap_or_default());
        let motion = match (self.hinge, self.axis, self.angle) {
            (Some(point), Some(axis), Some(degrees)) => {
                Motion::hinge(point.into(), axis, degrees, self.pitch.unwrap_or(0.0))
                    .and_then(|turn| turn.sliding(slide))
            }
            (None, None, None) if self.pitch.is_none() && self.slide.is_none() => return Ok(None),
            (None, None, None) if self.pitch.is_none() => Motion::slide(slide),
            (None, ..) => return Err(Error::invalid("a turn needs `hinge`, a point on the line that it turns about")),
            (_, None, _) => return Err(Error::invalid("a turn needs `axis`, the direction of its hinge")),
            (.., None) => return Err(Error::invalid("a turn needs `angle`, the degrees at its start and its end")),
        };
        motion.map(Some).map_err(Error::invalid)
    }
}
