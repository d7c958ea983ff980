//! The first pass over a recording: its frames, its odometry, and which of them carries the lidar.

use std::collections::{BTreeMap, BTreeSet};

use relief::geom::Pose;

use super::cdr;
use super::container::Content;
use crate::text::quote;
use crate::{Error, Result, limits, memory};

/// Frames and topics that are kept. A robot has dozens.
const MOST_NAMES: usize = 1 << 12;
/// Mounts between a frame and the root of its tree. More than this is a ring.
const LONGEST_CHAIN: usize = 64;

/// The fixed poses of frames in each other.
#[derive(Debug, Default)]
pub struct Mounts(BTreeMap<String, (String, Pose)>);

impl Mounts {
    /// The root of a frame's tree, and its pose there.
    fn in_root<'a>(&'a self, mut frame: &'a str) -> Option<(&'a str, Pose)> {
        let mut pose = Pose::IDENTITY;
        for _ in 0..LONGEST_CHAIN {
            let Some((parent, mount)) = self.0.get(frame) else { return Some((frame, pose)) };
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
}

/// One topic's poses of the frame `body` in the frame `world`.
#[derive(Debug, Default)]
pub struct Odometry {
    pub world: String,
    pub body: String,
    pub poses: Vec<(f64, Pose)>,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub mounts: Mounts,
    odometry: BTreeMap<String, Odometry>,
    /// Each topic of clouds with each frame that they are in.
    clouds: BTreeSet<(String, String)>,
}

pub fn malformed(topic: &str) -> Error {
    Error::damaged(format!("a message on {} is malformed, or has no x, y and z", quote(topic.as_bytes())))
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    names.into_iter().take(8).map(|name| quote(name.as_bytes())).collect::<Vec<_>>().join(", ")
}

impl Survey {
    pub fn take(&mut self, content: Content, topic: &str, message: &[u8]) -> Result<()> {
        if self.mounts.0.len().max(self.odometry.len()).max(self.clouds.len()) > MOST_NAMES {
            return Err(Error::damaged(format!("it has more than {MOST_NAMES} frames or topics")));
        }
        match content {
            Content::Cloud => {
                let header = cdr::header(message).ok_or_else(|| malformed(topic))?;
                self.clouds.insert((topic.to_owned(), header.frame.to_owned()));
            }
            Content::StaticTransforms => {
                for cdr::Transform { header, child, pose } in
                    cdr::transforms(message).ok_or_else(|| malformed(topic))?
                {
                    self.mounts.0.extend(pose.map(|pose| (child.to_owned(), (header.frame.to_owned(), pose))));
                }
            }
            Content::Odometry => {
                let cdr::Transform { header, child, pose } = cdr::odometry(message).ok_or_else(|| malformed(topic))?;
                let begin = || Odometry { world: header.frame.into(), body: child.into(), poses: Vec::new() };
                let odometry = self.odometry.entry(topic.to_owned()).or_insert_with(begin);
                if odometry.poses.len() == limits::POSES {
                    return Err(Error::new(format!("it has more than {} poses", limits::POSES), "split the recording"));
                }
                if let Some(pose) = pose.filter(|_| header.frame == odometry.world && child == odometry.body) {
                    memory::push(&mut odometry.poses, (header.time, pose))?;
                }
            }
        }
        Ok(())
    }

    /// Takes out the odometry that places the clouds, and gives the topics of those. `wanted` may narrow either.
    pub fn choose(&mut self, wanted: &[String]) -> Result<(Odometry, BTreeSet<String>)> {
        let is_named = |topic: &String, name: &String| topic.trim_start_matches('/') == name.trim_start_matches('/');
        let topics = || self.clouds.iter().map(|(topic, _)| topic).chain(self.odometry.keys());
        if let Some(unknown) = wanted.iter().find(|name| !topics().any(|topic| is_named(topic, name))) {
            let cause = format!("it has no PointCloud2 or Odometry on {}", listed([unknown]));
            return Err(Error::new(
                cause,
                format!("give `topic` one of {}", listed(topics().collect::<BTreeSet<_>>())),
            ));
        }
        let is_wanted = |topic: &String| wanted.iter().any(|name| is_named(topic, name));
        if self.clouds.iter().any(|(topic, _)| is_wanted(topic)) {
            self.clouds.retain(|(topic, _)| is_wanted(topic));
        }
        if self.odometry.keys().any(is_wanted) {
            self.odometry.retain(|topic, _| is_wanted(topic));
        }
        self.odometry.retain(|_, odometry| !odometry.poses.is_empty());
        let Some(any) = self.odometry.values().next() else {
            return Err(Error::new("it gives no position: it has no Odometry", "record the vehicle's odometry too"));
        };
        let places = |odometry: &Odometry, frame: &str| {
            [&odometry.body, &odometry.world].iter().any(|own| self.mounts.between(frame, own).is_some())
        };
        let places_any =
            |odometry| self.clouds.is_empty() || self.clouds.iter().any(|(_, frame)| places(odometry, frame));
        let fit: Vec<_> = self.odometry.iter().filter(|(_, odometry)| places_any(odometry)).collect();
        let topic = match fit[..] {
            [(topic, _)] => topic.clone(),
            [] => {
                let frames = listed(self.clouds.iter().map(|(_, frame)| frame));
                let cause =
                    format!("nothing joins its clouds' frame, {frames}, to the odometry's, {}", listed([&any.body]));
                return Err(Error::new(cause, "record /tf_static too"));
            }
            _ => {
                let cause =
                    format!("it has odometry on several topics: {}", listed(fit.iter().map(|&(topic, _)| topic)));
                return Err(Error::new(cause, "choose one with `topic`"));
            }
        };
        let mut odometry = self.odometry.remove(&topic).unwrap_or_default();
        odometry.poses.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok((odometry, self.clouds.iter().map(|(topic, _)| topic.clone()).collect()))
    }
}
