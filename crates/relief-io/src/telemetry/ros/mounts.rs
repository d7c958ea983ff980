//! The tree of a robot's frames, as far as it is rigid.

use std::collections::BTreeMap;

use relief::geom::Pose;

use super::cdr::Transform;

/// Mounts between a frame and the root of its tree. More than this is a ring.
const LONGEST_CHAIN: usize = 64;
/// Frames of `/tf` that are remembered. Trackers put one there for each thing that they see.
const MOST_JOINTS: usize = 1 << 12;
/// A frame whose pose changes by less than this, in metres and in degrees, stands still.
const STILL: f64 = 1e-4;

#[derive(Debug, Default)]
pub struct Mounts {
    /// The parent of each frame of `/tf_static`, and its pose there.
    fixed: BTreeMap<String, (String, Pose)>,
    /// The first pose of each frame of `/tf`, and whether it has had another.
    joints: BTreeMap<String, (Pose, bool)>,
}

impl Mounts {
    pub fn count(&self) -> usize {
        self.fixed.len()
    }

    pub fn add_fixed(&mut self, Transform { header, child, pose }: Transform) {
        self.fixed.extend(pose.map(|pose| (child.to_owned(), (header.frame.to_owned(), pose))));
    }

    pub fn add_joint(&mut self, Transform { child, pose, .. }: Transform) {
        let Some(pose) = pose else { return };
        if let Some((first, moves)) = self.joints.get_mut(child) {
            let change = first.inverse() * pose;
            *moves |= change.translation.length().max(change.rotation.degrees()) > STILL;
        } else if self.joints.len() < MOST_JOINTS {
            self.joints.insert(child.to_owned(), (pose, false));
        }
    }

    /// The root of a frame's rigid tree, and its pose there. A frame that `/tf` moves is a root, whatever `/tf_static` says.
    fn in_root<'a>(&'a self, mut frame: &'a str) -> Option<(&'a str, Pose)> {
        let mut pose = Pose::IDENTITY;
        for _ in 0..LONGEST_CHAIN {
            let moves = self.joints.get(frame).is_some_and(|joint| joint.1);
            let Some((parent, mount)) = self.fixed.get(frame).filter(|_| !moves) else { return Some((frame, pose)) };
            pose = *mount * pose;
            frame = parent;
        }
        None
    }

    /// The pose of `frame` in `other`, if mounts join the two.
    pub fn between(&self, frame: &str, other: &str) -> Option<Pose> {
        let (root, pose) = self.in_root(frame)?;
        let (other_root, other_pose) = self.in_root(other)?;
        (root == other_root).then(|| other_pose.inverse() * pose)
    }

    /// Whether `/tf` places this frame, or one that it is fixed to.
    pub fn is_behind_joint(&self, frame: &str) -> bool {
        self.in_root(frame).is_some_and(|(root, _)| self.joints.contains_key(root))
    }
}
