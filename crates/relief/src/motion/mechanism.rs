//! A kinematic tree: links, the joints that move them, and where they stand.

use crate::geom::{Pose, Rotation, Vec3};

/// How a joint moves its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// It turns about its axis by the right-hand rule. Its value is in radians.
    Revolute,
    /// It slides by its value times its axis.
    Prismatic,
}

impl JointKind {
    #[inline]
    pub(super) fn pose(self, axis: Vec3, value: f64) -> Pose {
        match self {
            Self::Revolute => Pose::new(Rotation::about_unit(axis, value), Vec3::ZERO),
            Self::Prismatic => Pose::shift(axis * value),
        }
    }
}

/// The rule by which a joint follows another, as a gear does: its value is `multiplier` times the other's, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mimic {
    /// The index of the joint that it follows.
    pub joint: usize,
    /// The ratio.
    pub multiplier: f64,
    /// Its value where the other's is zero.
    pub offset: f64,
}

/// A joint with one degree of freedom.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// What it is called.
    pub name: String,
    /// Whether it turns or slides.
    pub kind: JointKind,
    /// Through the origin of its link, in that link's coordinates.
    pub axis: Vec3,
    /// The least and the greatest value that it is built for, if it has such.
    pub limits: Option<[f64; 2]>,
    /// The joint that it follows, if it is not free.
    pub mimic: Option<Mimic>,
}

impl Joint {
    /// A free joint without limits.
    pub fn new(name: impl Into<String>, kind: JointKind, axis: Vec3) -> Self {
        Self { name: name.into(), kind, axis, limits: None, mimic: None }
    }
}

/// A frame that rides on another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Link {
    /// The index of an earlier link that carries it, or `None` for the base.
    pub parent: Option<usize>,
    /// Where it stands on that while its joint is at zero.
    pub origin: Pose,
    /// The index of the joint that moves it from there, unless it is fixed.
    pub joint: Option<usize>,
}

/// Why links and joints make no [`Mechanism`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MechanismError {
    /// The link with this index comes before its parent, names no joint or has no finite origin.
    #[error("link {0} needs an earlier link as its parent, a joint that exists and a finite origin")]
    Link(usize),
    /// The joint of this name has no direction.
    #[error("the axis of the joint \"{0}\" is zero or not finite")]
    Axis(String),
    /// The joint of this name follows one that does not exist, or itself.
    #[error("the joint \"{0}\" mimics no free joint by a finite ratio")]
    Mimic(String),
}

/// Links in a tree, and their joints. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mechanism {
    links: Vec<Link>,
    joints: Vec<Joint>,
}

impl Mechanism {
    /// Checks them. Axes of turning become unit vectors, and a joint that follows a follower comes to follow the free one.
    pub fn new(links: Vec<Link>, mut joints: Vec<Joint>) -> Result<Self, MechanismError> {
        let is_sound = |index: usize| {
            let Link { parent, origin, joint } = links[index];
            parent.is_none_or(|parent| parent < index)
                && joint.is_none_or(|joint| joint < joints.len())
                && origin.apply(Vec3::X).is_finite()
        };
        if let Some(index) = (0..links.len()).find(|&index| !is_sound(index)) {
            return Err(MechanismError::Link(index));
        }
        for index in 0..joints.len() {
            let name = || joints[index].name.clone();
            let unit = joints[index].axis.normalized().ok_or_else(|| MechanismError::Axis(name()))?;
            let to_free = |mimic| to_free_joint(mimic, &joints).ok_or_else(|| MechanismError::Mimic(name()));
            joints[index].mimic = joints[index].mimic.map(to_free).transpose()?;
            if joints[index].kind == JointKind::Revolute {
                joints[index].axis = unit;
            }
        }
        Ok(Self { links, joints })
    }

    /// The links, each after its parent.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The joints.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The indices of the joints that follow no other.
    pub fn free_joints(&self) -> impl Iterator<Item = usize> {
        (0..self.joints.len()).filter(|&joint| self.joints[joint].mimic.is_none())
    }

    /// Where each link stands, with a value for each joint. Those of followers are not looked at.
    pub fn poses(&self, values: &[f64]) -> Vec<Pose> {
        let mut poses: Vec<Pose> = Vec::with_capacity(self.links.len());
        for link in &self.links {
            poses.push(link.parent.map_or(Pose::IDENTITY, |parent| poses[parent]) * self.on_parent(link, values));
        }
        poses
    }

    /// The same of one link, or of the base.
    pub(crate) fn pose(&self, link: Option<usize>, values: &[f64]) -> Pose {
        self.ancestry(link).fold(Pose::IDENTITY, |pose, link| self.on_parent(&self.links[link], values) * pose)
    }

    fn on_parent(&self, link: &Link, values: &[f64]) -> Pose {
        let Some(index) = link.joint else { return link.origin };
        let joint = &self.joints[index];
        let rule = self.rule(index);
        link.origin * joint.kind.pose(joint.axis, rule.multiplier * values[rule.joint] + rule.offset)
    }

    /// How a joint's value comes from a free joint's, which may be its own.
    pub fn rule(&self, joint: usize) -> Mimic {
        self.joints[joint].mimic.unwrap_or(Mimic { joint, multiplier: 1.0, offset: 0.0 })
    }

    /// A link and those that carry it, up to the base.
    pub(crate) fn ancestry(&self, link: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(link, |&link| self.links[link].parent)
    }
}

/// The same rule in terms of a free joint, unless it leads to none.
fn to_free_joint(mut rule: Mimic, joints: &[Joint]) -> Option<Mimic> {
    for _ in 0..joints.len() {
        let Some(next) = joints.get(rule.joint)?.mimic else {
            return (rule.multiplier.is_finite() && rule.offset.is_finite()).then_some(rule);
        };
        let offset = rule.multiplier * next.offset + rule.offset;
        rule = Mimic { joint: next.joint, multiplier: rule.multiplier * next.multiplier, offset };
    }
    None
}
