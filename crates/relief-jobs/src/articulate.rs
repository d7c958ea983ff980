//! Jaw motion from two scans.

use std::path::PathBuf;

use relief::dental::{ArticulatorError, ArticulatorOptions, Movement};
use relief::geom::{Mesh, Motion, Vec3};
use relief_draw::legend::number;
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gap::inputs::{Given, parts};
use crate::observer::stage;
use crate::{Data, Error, Job, Observer, Result};

/// Jaws that are more millimetres apart than this were not scanned in occlusion.
const OPEN_BITE: f64 = 0.5;
/// Nor were jaws that overlap by more, which is more than teeth give way.
const SUNK_BITE: f64 = 1.0;

/// Make the lower jaw's motion, as its teeth guide it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ArticulateRequest {
    /// The upper jaw.
    pub upper: Data<Mesh>,
    /// The lower jaw, in occlusion.
    pub lower: Data<Mesh>,
    /// The motion (.csv).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// What the jaw does; left and right are the patient's.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", default_value = "all"))]
    #[cfg_attr(feature = "cli", arg(value_parser = values::choice::<Movement>()))]
    pub movement: Movement,
    /// How far the incisors go forward or aside. By default 3 mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub distance: Option<f64>,
    /// The condylar inclination.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DEGREES", value_parser = values::finite))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().condylar))]
    pub condylar: f64,
    /// The Bennett angle.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DEGREES", value_parser = values::finite))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().bennett))]
    pub bennett: f64,
    /// The immediate side shift.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::non_negative))]
    pub side_shift: f64,
    /// The point midway between the condyles. By default an average-value triangle places it.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub hinge: Option<Vec3>,
    /// The distance between the condyles. By default 110 mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub width: Option<f64>,
    /// The way to the front. By default found from the two arches.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub forward: Option<Vec3>,
    /// The way from the upper jaw to the lower. By default across the occlusal plane.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub direction: Option<Vec3>,
    /// The lower teeth do stand outside the upper. Otherwise that shows the jaws to be in the wrong order.
    #[cfg_attr(feature = "cli", arg(long))]
    pub underbite: bool,
    /// How many chewing loops there are.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().loops))]
    pub loops: usize,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl Default for ArticulateRequest {
    fn default() -> Self {
        Self::new(Data::default(), Data::default())
    }
}

impl ArticulateRequest {
    /// Every movement with average values, writing no file.
    pub fn new(upper: impl Into<Data<Mesh>>, lower: impl Into<Data<Mesh>>) -> Self {
        let ArticulatorOptions { movement, condylar, bennett, side_shift, loops, .. } = Default::default();
        Self {
            upper: upper.into(),
            lower: lower.into(),
            output: Vec::new(),
            movement,
            distance: None,
            condylar,
            bennett,
            side_shift,
            hinge: None,
            width: None,
            forward: None,
            direction: None,
            underbite: false,
            loops,
            read: ReadOptions::default(),
        }
    }

    fn articulator(&self) -> ArticulatorOptions {
        let mut options = ArticulatorOptions::default();
        options.movement = self.movement;
        options.distance = self.distance;
        options.condylar = self.condylar;
        options.bennett = self.bennett;
        options.side_shift = self.side_shift;
        options.hinge = self.hinge;
        options.width = self.width;
        options.forward = self.forward;
        options.direction = self.direction;
        options.underbite = self.underbite;
        options.loops = self.loops;
        options
    }
}

/// A jaw's motion, and how the articulator was set.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Articulated {
    /// How many poses the motion has.
    pub poses: usize,
    /// The point midway between the condyles.
    pub hinge: Vec3,
    /// The way to the front.
    pub forward: Vec3,
    /// The way from the upper jaw to the lower.
    pub direction: Vec3,
    /// How far the incisors go.
    pub distance: f64,
    /// The least gap at rest, which no pose goes below.
    pub rest_gap: f64,
    /// The most that the teeth open the jaw, in degrees.
    pub max_opening: f64,
    /// The lower jaw's poses.
    #[serde(skip)]
    pub motion: Motion,
}

impl From<ArticulatorError> for Error {
    fn from(error: ArticulatorError) -> Self {
        match error {
            ArticulatorError::Gap(error) => error.into(),
            other => Self::invalid(other),
        }
    }
}

/// Moves the lower jaw as its teeth guide it, and writes the motion.
pub fn articulate(request: &ArticulateRequest, observer: &dyn Observer) -> Result<Articulated> {
    let mut job = Job::new(&request.read, observer)?;
    let inputs: Vec<_> = [&request.upper, &request.lower].into_iter().filter_map(Data::path).collect();
    let outputs = job.outputs(&request.output, &["csv"], &inputs)?;
    let [upper, lower] = parts(&[
        Given::read(&request.upper, &mut job, "the upper jaw")?,
        Given::read(&request.lower, &mut job, "the lower jaw")?,
    ])?;
    let done = relief::dental::articulate(upper, lower, &request.articulator(), &stage(observer, "articulating"))?;
    if done.millimetre != 1.0 {
        job.warn(format!(
            "by the jaws' size a millimetre is {} of their unit, and the defaults follow that",
            number(done.millimetre)
        ));
    }
    if done.rest_gap > OPEN_BITE * done.millimetre {
        job.warn(format!(
            "the jaws are {} apart at rest, and the motion keeps them so; bring them into occlusion with occlude",
            number(done.rest_gap)
        ));
    }
    if done.rest_gap < -SUNK_BITE * done.millimetre {
        job.warn(format!(
            "the jaws overlap by {} at rest, and the motion keeps them so; bring them into occlusion with occlude",
            number(-done.rest_gap)
        ));
    }
    outputs.iter().try_for_each(|output| output.write_motion(&done.motion))?;
    Ok(Articulated {
        poses: done.motion.poses().len(),
        hinge: done.hinge,
        forward: done.forward,
        direction: -done.up,
        distance: done.distance,
        rest_gap: done.rest_gap,
        max_opening: done.max_opening,
        motion: done.motion,
    })
}
