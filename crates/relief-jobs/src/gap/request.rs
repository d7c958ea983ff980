//! What the gap job is asked.

use std::path::{Path, PathBuf};

use relief::dental::Upper;
use relief::gap::GapOptions;
use relief::geom::{Mesh, Motion, Vec3};
use relief::motion::{Between, Carry};
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::Deserialize;

use super::backend::Backend;
use super::joint::JointOptions;
use crate::Data;

/// Map the room between two surfaces, at rest or through a motion.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct GapRequest {
    /// The part to map: a mesh, a height grid or a point cloud.
    pub fixed: Data<Mesh>,
    /// The other part.
    pub moving: Data<Mesh>,
    /// The fixed part with its values (.ply .glb .gltf .obj), a picture (.png), the cells (.npy), the contacts (.csv)
    /// or a report (.html).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// What to measure.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub study: StudyOptions,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

/// What is measured between two parts. Lengths are in their own unit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(feature = "cli", command(next_help_heading = "Measuring"))]
pub struct StudyOptions {
    /// Take only the part of this name from the first file, which is an assembly or a robot at rest.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub fixed_part: Option<String>,
    /// The same from the second file, which may be the first again.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub moving_part: Option<String>,
    /// The way from the first part toward the second. By default across the occlusal plane of two arches,
    /// and otherwise found from the surfaces.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub direction: Option<Vec3>,
    /// The grid's pitch. By default it follows the parts' size: 0.1 for a jaw in mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub cell: Option<f64>,
    /// The gap up to which values are mapped. By default 0.8 for a jaw.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub range: Option<f64>,
    /// The gap that counts as contact. By default 0.1 for a jaw.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub contact: Option<f64>,
    /// Also look along this many directions within the cone.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t))]
    pub projections: usize,
    /// How many degrees those directions lean at most.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DEGREES", value_parser = values::positive))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().cone))]
    pub cone: f64,
    /// Vertices take their signed distance to the closest point.
    #[cfg_attr(feature = "cli", arg(long))]
    pub exact: bool,
    /// Go through these poses, and keep each position's least gap.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub motion: Option<Data<Motion>>,
    /// A motion without a file.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub joint: JointOptions,
    /// How the part gets from one pose to the next: as on a hinge or a thread (screw, the default), or with its origin
    /// on a line (straight).
    #[cfg_attr(feature = "cli", arg(long, value_name = "WAY", value_parser = values::choice::<Between>()))]
    pub between: Option<Between>,
    /// Which part the motion carries: the first (fixed) or the second (moving).
    #[cfg_attr(feature = "cli", arg(long, value_name = "PART", default_value = "moving"))]
    #[cfg_attr(feature = "cli", arg(value_parser = values::choice::<Carry>()))]
    pub carry: Carry,
    /// Use the motion's own poses, and none between them.
    #[cfg_attr(feature = "cli", arg(long))]
    pub poses_as_given: bool,
    /// The parts have to stay this far apart in every direction. If not, "met" is false and the program exits 1.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DISTANCE", value_parser = values::finite))]
    pub require: Option<f64>,
    /// The way to the front, which tells left from right. By default found from two arches.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub forward: Option<Vec3>,
    /// Which part is the upper jaw: the first (fixed) or the second (moving). By default the one that overlaps the other
    /// from outside.
    #[cfg_attr(feature = "cli", arg(long, value_name = "PART", value_parser = values::choice::<Upper>()))]
    pub upper: Option<Upper>,
    /// Where the maps are drawn; gpu accepts a software adapter.
    #[cfg_attr(feature = "cli", arg(long, value_name = "WHERE", default_value = "cpu"))]
    #[cfg_attr(feature = "cli", arg(value_parser = values::choice::<Backend>()))]
    pub backend: Backend,
    /// What pictures and reports call the unit of length, such as mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub unit_name: Option<String>,
}

impl Default for StudyOptions {
    fn default() -> Self {
        Self {
            fixed_part: None,
            moving_part: None,
            direction: None,
            cell: None,
            range: None,
            contact: None,
            projections: 0,
            cone: GapOptions::default().cone,
            exact: false,
            motion: None,
            joint: JointOptions::default(),
            between: None,
            carry: Carry::default(),
            poses_as_given: false,
            require: None,
            forward: None,
            upper: None,
            backend: Backend::default(),
            unit_name: None,
        }
    }
}

impl StudyOptions {
    /// With this cell, range and contact.
    pub fn with_lengths(self, cell: f64, range: f64, contact: f64) -> Self {
        Self { cell: Some(cell), range: Some(range), contact: Some(contact), ..self }
    }

    /// Looking along `direction`.
    pub fn with_direction(self, direction: Vec3) -> Self {
        Self { direction: Some(direction), ..self }
    }

    /// Whether a part moves.
    pub(crate) fn has_motion(&self) -> bool {
        self.motion.is_some() || self.joint != JointOptions::default()
    }

    /// What the geometry is asked, once the motion has been read.
    pub(super) fn through(&self, motion: Option<Motion>) -> GapOptions {
        let mut options = GapOptions::default();
        options.direction = self.direction;
        options.cell = self.cell;
        options.range = self.range;
        options.contact = self.contact;
        options.projections = self.projections;
        options.cone = self.cone;
        options.exact = self.exact;
        options.motion = motion;
        options.between = self.between.unwrap_or_default();
        options.carry = self.carry;
        options.poses_as_given = self.poses_as_given;
        options
    }
}

impl GapRequest {
    /// These parts with every default, writing no file.
    pub fn new(fixed: impl Into<Data<Mesh>>, moving: impl Into<Data<Mesh>>) -> Self {
        Self { fixed: fixed.into(), moving: moving.into(), ..Self::default() }
    }

    pub(crate) fn files(&self) -> Vec<&Path> {
        let motion = self.study.motion.as_ref().and_then(Data::path);
        [self.fixed.path(), self.moving.path(), motion].into_iter().flatten().collect()
    }
}
