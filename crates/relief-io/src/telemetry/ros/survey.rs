//! The first pass over a recording: its frames, its odometry, and which of them carries the lidar.

use std::collections::{BTreeMap, BTreeSet};

use relief::geom::Pose;

use super::cdr;
use super::container::Content;
use super::mounts::Mounts;
use crate::text::quote;
use crate::{Error, Result, limits, memory};

/// Frames and topics that are kept. A robot has dozens.
const MOST_NAMES: usize = 1 << 12;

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
        if self.mounts.count().max(self.odometry.len()).max(self.clouds.len()) > MOST_NAMES {
            return Err(Error::damaged(format!("it has more than {MOST_NAMES} frames or topics")));
        }
        match content {
            Content::Cloud => {
                let header = cdr::header(message).ok_or_else(|| malformed(topic))?;
                self.clouds.insert((topic.to_owned(), header.frame.to_owned()));
            }
            Content::StaticTransforms => {
                let transforms = cdr::transforms(message).ok_or_else(|| malformed(topic))?;
                transforms.into_iter().for_each(|transform| self.mounts.add_fixed(transform));
            }
            Content::MovingTransforms => {
                cdr::transforms(message).into_iter().flatten().for_each(|transform| self.mounts.add_joint(transform));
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
                if let Some((_, frame)) = self.clouds.iter().find(|(_, frame)| self.mounts.is_behind_joint(frame)) {
                    return Err(Error::new(
                        format!(
                            "its clouds' frame, {}, hangs on a joint in /tf, which is not followed",
                            listed([frame])
                        ),
                        "record them in a frame that /tf_static fixes to the vehicle, or in the odometry's world frame",
                    ));
                }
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
        let odometry = self.odometry.remove(&topic).unwrap_or_default();
        Ok((odometry, self.clouds.iter().map(|(topic, _)| topic.clone()).collect()))
    }
}
