//! The parts of an assembly, and where they stand.

use crate::geom::{Aabb, OrientedBox, Pose, median, round_length};
use crate::motion::{Mechanism, Mount, TrajectoryError};
use crate::progress::Stopped;
use crate::query::PreparedMesh;

/// The default range is about this share of the size of a typical part.
const RANGE_SHARE: f64 = 0.02;

/// A mesh in its place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssemblyPart {
    /// What it is called.
    pub name: String,
    /// Its shape. Copies of a part share one.
    pub mesh: PreparedMesh,
    /// Where it stands on its link.
    pub pose: Pose,
    /// The index of the link that carries it, or `None` for the base.
    pub link: Option<usize>,
}

impl AssemblyPart {
    /// A part that stays on the base.
    pub fn new(name: impl Into<String>, mesh: PreparedMesh, pose: Pose) -> Self {
        Self { name: name.into(), mesh, pose, link: None }
    }

    /// The same part, carried by this link.
    pub fn on_link(self, link: usize) -> Self {
        Self { link: Some(link), ..self }
    }

    pub(super) fn mount(&self) -> Mount {
        Mount { link: self.link, pose: self.pose }
    }

    /// The box around it at a pose.
    pub(super) fn bounds_at(&self, pose: Pose) -> Aabb {
        OrientedBox::from(self.mesh.bvh.bounds()).posed(pose).bounds()
    }
}

/// Why an assembly cannot be made or checked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AssemblyError {
    /// The part of this name is on a link that does not exist, or has no finite pose.
    #[error("the part \"{0}\" needs a link that exists, and a finite pose")]
    Part(String),
    /// The option of this name is not finite, or is a negative range.
    #[error("`{0}` must be a finite length, and only `require` may be negative")]
    Length(&'static str),
    /// The motion was made for a mechanism with other joints.
    #[error("the motion is that of another mechanism")]
    OtherMechanism,
    /// The joints turn hundreds of thousands of times.
    #[error("the joints turn more than 200,000 times; check their unit, or split the motion")]
    TooManyTurns,
    /// A part gets too far to compute with.
    #[error("the joints take a part more than 1e9 away; check their unit")]
    TooFar,
    /// The progress callback asked to stop.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl From<TrajectoryError> for AssemblyError {
    fn from(error: TrajectoryError) -> Self {
        if error == TrajectoryError::TooFar { Self::TooFar } else { Self::TooManyTurns }
    }
}

/// Prepared parts on the links of a mechanism. It never changes, so threads may share it.
#[derive(Clone, Debug)]
pub struct Assembly {
    parts: Vec<AssemblyPart>,
    mechanism: Mechanism,
    /// With every joint at zero.
    bounds: Aabb,
    usual_range: f64,
}

impl Assembly {
    /// These parts on this mechanism, whose default has no joints.
    pub fn new(parts: Vec<AssemblyPart>, mechanism: Mechanism) -> Result<Self, AssemblyError> {
        let is_sound = |part: &&AssemblyPart| {
            part.link.is_none_or(|link| link < mechanism.links().len()) && part.pose.translation.is_finite()
        };
        if let Some(part) = parts.iter().find(|part| !is_sound(part)) {
            return Err(AssemblyError::Part(part.name.clone()));
        }
        let sizes = parts.iter().map(|part| part.mesh.size());
        let usual_range = median(sizes).map_or(0.0, |size| round_length(RANGE_SHARE * size));
        let mut assembly = Self { parts, mechanism, bounds: Aabb::EMPTY, usual_range };
        let rest = assembly.poses(&vec![0.0; assembly.mechanism.joints().len()]);
        let boxes = assembly.parts.iter().zip(rest).map(|(part, pose)| part.bounds_at(pose));
        assembly.bounds = boxes.fold(Aabb::EMPTY, Aabb::union);
        Ok(assembly)
    }

    /// The parts.
    pub fn parts(&self) -> &[AssemblyPart] {
        &self.parts
    }

    /// The links and the joints.
    pub fn mechanism(&self) -> &Mechanism {
        &self.mechanism
    }

    /// A box around it with every free joint at zero.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// The range that suits the size of its parts: a round length near a fiftieth of the median part.
    pub fn usual_range(&self) -> f64 {
        self.usual_range
    }

    /// Where each part stands, with a value for each joint.
    pub fn poses(&self, values: &[f64]) -> Vec<Pose> {
        let links = self.mechanism.poses(values);
        self.parts.iter().map(|part| part.link.map_or(part.pose, |link| links[link] * part.pose)).collect()
    }

    /// The same of one part.
    pub fn pose(&self, part: usize, values: &[f64]) -> Pose {
        self.mechanism.pose(self.parts[part].link, values) * self.parts[part].pose
    }

    /// The pairs of parts of which one carries the other, directly or through links that have no part.
    pub fn joined_pairs(&self) -> Vec<[usize; 2]> {
        let mut riders = vec![Vec::new(); self.mechanism.links().len()];
        for (index, part) in self.parts.iter().enumerate() {
            part.link.inspect(|&link| riders[link].push(index));
        }
        let mut pairs = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let carrier = self.mechanism.ancestry(part.link).skip(1).find(|&link| !riders[link].is_empty());
            pairs.extend(carrier.into_iter().flat_map(|link| &riders[link]).map(|&other| [other, index]));
        }
        pairs
    }
}
