//! A ROS 2 recording in MCAP: lidar clouds, laid out by the odometry and the sensors' mounts.
//!
//! It is read twice, since mounts and poses may be stored anywhere: first for those, and then for the clouds.

mod cdr;
mod container;
mod survey;

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;

use relief::geom::Pose;

use super::reading::Reading;
use super::sweeps::counted_sweep;
use super::track::Track;
use crate::georeference::{Context, Conversion, Stored};
use crate::text::{counted, quote};
use crate::{Error, Metadata, Result};
use container::{Container, Content};
use survey::{Mounts, Odometry, Survey, malformed};

enum Pass {
    First(Survey),
    Second(Box<Layout>),
}

pub(super) struct Bag {
    container: Container,
    context: Context,
    pass: Pass,
    /// It is only being described, so what it lacks is no error.
    is_described: bool,
    pub metadata: Metadata,
}

impl Bag {
    pub fn new(files: Vec<File>, mut context: Context, metadata: Metadata) -> Self {
        let is_described = std::mem::take(&mut context.options.as_stored);
        Self { container: Container::new(files), context, pass: Pass::First(Survey::default()), is_described, metadata }
    }

    pub fn progress(&self) -> f64 {
        (self.container.progress() + f64::from(matches!(self.pass, Pass::Second(_)))) / 2.0
    }

    /// Reads a little, and tells whether there may be more.
    pub fn read(&mut self, ready: &mut VecDeque<Reading>) -> Result<bool> {
        match &mut self.pass {
            Pass::First(survey) => {
                if self.container.read(&mut |content, topic, message| survey.take(content, topic, message))? {
                    return Ok(true);
                }
                if self.container.is_cut_short {
                    self.metadata.warn("it was not closed, so it is read as far as it is whole");
                }
                let (odometry, topics) = match survey.choose(&self.context.options.topic) {
                    Err(error) if self.is_described && error.option().is_none() => {
                        self.metadata.warn(error.cause());
                        return Ok(false);
                    }
                    chosen => chosen?,
                };
                let metres = Stored { horizontal: Some(1.0), ..Stored::default() };
                let conversion = Conversion::new(&metres, &self.context, &mut self.metadata, || None)?;
                let mounts = std::mem::take(&mut survey.mounts);
                let losses = Losses::default();
                self.pass = Pass::Second(Box::new(Layout { odometry, topics, mounts, conversion, told: 0, losses }));
                self.container.rewind().map(|()| true)
            }
            Pass::Second(layout) => {
                let metadata = &mut self.metadata;
                let goes_on = self.container.read(&mut |content, topic, message| match content {
                    Content::Cloud if layout.topics.contains(topic) => layout.take(topic, message, ready, metadata),
                    _ => Ok(()),
                })?;
                if !goes_on {
                    layout.finish(ready, metadata)?;
                }
                Ok(goes_on)
            }
        }
    }
}

/// The clouds that could not be placed.
#[derive(Default)]
struct Losses {
    without_pose: u64,
    unmounted_topics: BTreeSet<String>,
}

struct Layout {
    odometry: Odometry,
    topics: BTreeSet<String>,
    mounts: Mounts,
    conversion: Conversion,
    /// How many of the odometry's poses have been given.
    told: usize,
    losses: Losses,
}

impl Layout {
    fn tell_poses(&mut self, until: f64, ready: &mut VecDeque<Reading>) -> Result<()> {
        while let Some(&(time, pose)) = self.odometry.poses.get(self.told).filter(|&&(time, _)| time <= until) {
            ready.push_back(Reading::Pose(time, self.conversion.apply_to_pose(pose)?));
            self.told += 1;
        }
        Ok(())
    }

    fn pose_at(&self, time: f64) -> Option<Pose> {
        /// Poses before the moment, from which the last may be carried on.
        const BEFORE: usize = 16;
        let poses = &self.odometry.poses;
        let next = poses.partition_point(|&(other, _)| other <= time);
        let mut near = Track::default();
        poses[next.saturating_sub(BEFORE)..poses.len().min(next + 1)].iter().for_each(|&(at, pose)| near.add(at, pose));
        near.at(time, Pose::interpolate)
    }

    fn take(
        &mut self,
        topic: &str,
        message: &[u8],
        ready: &mut VecDeque<Reading>,
        metadata: &mut Metadata,
    ) -> Result<()> {
        let (header, mut points) = cdr::header(message).zip(cdr::points(message)).ok_or_else(|| malformed(topic))?;
        let Some(pose) = self.pose_at(header.time) else {
            self.losses.without_pose += 1;
            return Ok(());
        };
        let mount = if let Some(mount) = self.mounts.between(header.frame, &self.odometry.body) {
            mount
        } else if let Some(in_world) = self.mounts.between(header.frame, &self.odometry.world) {
            // The cloud is registered already. It goes back onto the vehicle, from where "overhead" is judged.
            let on_board = pose.inverse() * in_world;
            points.iter_mut().for_each(|point| *point = on_board.apply(*point));
            Pose::IDENTITY
        } else {
            self.losses.unmounted_topics.insert(topic.to_owned());
            return Ok(());
        };
        let factor = self.conversion.length_factor();
        if factor != 1.0 {
            points.iter_mut().for_each(|point| *point = *point * factor);
        }
        self.tell_poses(header.time, ready)?;
        let mount = Pose::new(mount.rotation, mount.translation * factor);
        ready.push_back(counted_sweep(header.time, self.conversion.apply_to_pose(pose)?, mount, points, metadata));
        Ok(())
    }

    fn finish(&mut self, ready: &mut VecDeque<Reading>, metadata: &mut Metadata) -> Result<()> {
        self.tell_poses(f64::INFINITY, ready)?;
        let Losses { without_pose, unmounted_topics } = &self.losses;
        if *without_pose > 0 && metadata.read == 0 {
            return Err(Error::new("no cloud has odometry near its time stamp", "stamp both by one clock"));
        } else if *without_pose > 0 {
            metadata.warn(format!("skipped {} without odometry near in time", counted(*without_pose, "cloud")));
        } else if self.topics.is_empty() {
            metadata.warn("it has no PointCloud2, so no ground was sensed");
        }
        for topic in unmounted_topics {
            metadata.warn(format!(
                "skipped the clouds on {}, whose frame /tf_static does not mount",
                quote(topic.as_bytes())
            ));
        }
        Ok(())
    }
}
