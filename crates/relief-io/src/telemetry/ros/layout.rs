//! The second pass over a recording: each cloud is laid out in the world.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use relief::geom::Pose;

use super::cdr::{self, PointCloud};
use super::deskew::{Deskewed, deskew, is_return};
use super::mounts::Mounts;
use super::rawness::{self, Shows};
use super::survey::{Odometry, malformed};
use crate::georeference::Conversion;
use crate::telemetry::reading::Reading;
use crate::telemetry::sweeps::counted_sweep;
use crate::telemetry::track::Track;
use crate::text::{counted, quote};
use crate::{Deskew, Error, Metadata, Result};

/// A topic has so many clouds in motion to show whether they are raw.
const PATIENCE: u64 = 20;

/// What could not be placed, or not well.
#[derive(Default)]
struct Losses {
    clouds_without_pose: u64,
    points_without_pose: u64,
    /// Each topic whose frame has no mount, and whether that is for a joint.
    unmounted: BTreeMap<String, bool>,
}

/// What has shown of the times in a topic's clouds.
struct Timing {
    field: String,
    /// What its name, its clouds or the user have said.
    shows: Shows,
    /// The clouds that were taken for raw before anything had.
    doubtful: u64,
    /// The clouds whose times were understood, and the others, which are skipped.
    understood: u64,
    unknown: u64,
}

impl Timing {
    fn note(&mut self, shows: Shows) {
        match shows {
            Shows::Raw | Shows::Deskewed => self.shows = shows,
            Shows::Nothing => self.doubtful += u64::from(self.shows == Shows::Nothing),
            Shows::NoMotion => {}
        }
    }

    /// Refuses more than `most` clouds that may have been corrected twice.
    fn check(&self, topic: &str, most: u64) -> Result<()> {
        if self.doubtful <= most || self.shows == Shows::Raw {
            return Ok(());
        }
        let topic = quote(topic.as_bytes());
        Err(Error::new(
            format!("the clouds on {topic} have times, but do not show whether they are deskewed already"),
            "give `deskew=on` if they are as the lidar's driver sent them, or `deskew=off` if they are deskewed",
        ))
    }
}

pub struct CloudLayout {
    pub topics: BTreeSet<String>,
    /// The poses of the frame `body` in the frame `world`.
    poses: Track<Pose>,
    body: String,
    world: String,
    mounts: Mounts,
    conversion: Conversion,
    /// How many of the poses have been given.
    told: usize,
    deskew: Option<Deskew>,
    timings: BTreeMap<String, Timing>,
    losses: Losses,
}

impl CloudLayout {
    pub fn new(
        odometry: Odometry,
        topics: BTreeSet<String>,
        mounts: Mounts,
        conversion: Conversion,
        deskew: Option<Deskew>,
    ) -> Self {
        let Odometry { world, body, poses } = odometry;
        Self {
            topics,
            poses: Track::whole(poses),
            body,
            world,
            mounts,
            conversion,
            told: 0,
            deskew,
            timings: BTreeMap::new(),
            losses: Losses::default(),
        }
    }

    fn tell_poses(&mut self, until: f64, ready: &mut VecDeque<Reading>) -> Result<()> {
        while let Some((time, pose)) = self.poses.get(self.told).filter(|&(time, _)| time <= until) {
            ready.push_back(Reading::Pose(time, self.conversion.apply_to_pose(pose)?));
            self.told += 1;
        }
        Ok(())
    }

    pub fn take(
        &mut self,
        topic: &str,
        message: &[u8],
        ready: &mut VecDeque<Reading>,
        metadata: &mut Metadata,
    ) -> Result<()> {
        let mut cloud = cdr::cloud(message).ok_or_else(|| malformed(topic))?;
        let header = cloud.header;
        let Some(pose) = self.poses.at(header.time, Pose::interpolate) else {
            self.losses.clouds_without_pose += 1;
            return Ok(());
        };
        let mount = if let Some(mount) = self.mounts.between(header.frame, &self.body) {
            if !self.bring_to_stamp(topic, &mut cloud, pose, mount) {
                return Ok(());
            }
            self.timings.get(topic).map_or(Ok(()), |timing| timing.check(topic, PATIENCE))?;
            mount
        } else if let Some(in_world) = self.mounts.between(header.frame, &self.world) {
            // The cloud is registered already. It goes back onto the vehicle, from where "overhead" is judged.
            let on_board = pose.inverse() * in_world;
            let returns = cloud.points.iter_mut().filter(|point| is_return(**point));
            returns.for_each(|point| *point = on_board.apply(*point));
            Pose::IDENTITY
        } else {
            self.losses.unmounted.insert(topic.to_owned(), self.mounts.is_behind_joint(header.frame));
            return Ok(());
        };
        let factor = self.conversion.length_factor();
        if factor != 1.0 {
            cloud.points.iter_mut().for_each(|point| *point = *point * factor);
        }
        self.tell_poses(header.time, ready)?;
        let mount = Pose::new(mount.rotation, mount.translation * factor);
        let pose = self.conversion.apply_to_pose(pose)?;
        ready.push_back(counted_sweep(header.time, pose, mount, cloud.points, metadata));
        Ok(())
    }

    /// Deskews a cloud whose points have times, and tells whether it can be placed. `pose` is the vehicle's at its stamp.
    fn bring_to_stamp(&mut self, topic: &str, cloud: &mut PointCloud, pose: Pose, mount: Pose) -> bool {
        let Some(times) = cloud.times.as_ref().filter(|_| self.deskew != Some(Deskew::Off)) else { return true };
        let timing = self.timings.entry(topic.to_owned()).or_insert_with(|| Timing {
            field: times.name.to_owned(),
            shows: match rawness::of_topic(topic) {
                Shows::Nothing if self.deskew.is_some() => Shows::Raw,
                _ if self.deskew == Some(Deskew::On) => Shows::Raw,
                named => named,
            },
            doubtful: 0,
            understood: 0,
            unknown: 0,
        });
        if timing.shows == Shows::Deskewed {
            return true;
        }
        let from_world = (pose * mount).inverse();
        let to_stamp = |time| Some(from_world * self.poses.at(time, Pose::interpolate)? * mount);
        match deskew(&mut cloud.points, times, cloud.header.time, self.deskew, to_stamp) {
            Deskewed::Done { shows, without_pose } => {
                self.losses.points_without_pose += without_pose;
                timing.note(shows);
            }
            Deskewed::UnknownTimes => {
                timing.unknown += 1;
                return false;
            }
        }
        timing.understood += 1;
        true
    }

    /// A few clouds with other times are damaged. If most have them, only the user can tell what they mean.
    fn report_timings(&self, metadata: &mut Metadata) -> Result<()> {
        self.timings.iter().try_for_each(|(topic, timing)| timing.check(topic, 0))?;
        for (topic, timing) in self.timings.iter().filter(|(_, timing)| timing.unknown > 0) {
            let [topic, field] = [topic, &timing.field].map(|name| quote(name.as_bytes()));
            let clouds = format!("{} on {topic}", counted(timing.unknown, "cloud"));
            let fault = format!("the field {field} does not hold the times of a sweep at the stamp");
            if timing.unknown > timing.understood && timing.shows != Shows::Deskewed {
                let way_out = "if the lidar has a clock of its own, say which point is stamped with `deskew=first` or \
                               `deskew=last`; `deskew=off` gives each cloud one pose";
                return Err(Error::new(format!("in {clouds}, {fault}"), way_out));
            }
            metadata.warn(format!("skipped {clouds}, in which {fault}"));
        }
        Ok(())
    }

    pub fn finish(&mut self, ready: &mut VecDeque<Reading>, metadata: &mut Metadata) -> Result<()> {
        self.tell_poses(f64::INFINITY, ready)?;
        let Losses { clouds_without_pose, points_without_pose, unmounted } = &self.losses;
        self.report_timings(metadata)?;
        if *clouds_without_pose > 0 && metadata.read == 0 {
            return Err(Error::new("no cloud has odometry near its time stamp", "stamp both by one clock"));
        } else if self.topics.is_empty() {
            metadata.warn("it has no PointCloud2, so no ground was sensed");
        }
        for (count, noun) in [(*clouds_without_pose, "cloud"), (*points_without_pose, "point")] {
            if count > 0 {
                metadata.warn(format!("skipped {} without odometry near in time", counted(count, noun)));
            }
        }
        for (topic, &is_behind_joint) in unmounted {
            let fault = if is_behind_joint {
                "hangs on a joint in /tf, which is not followed"
            } else {
                "/tf_static does not mount"
            };
            metadata.warn(format!("skipped the clouds on {}, whose frame {fault}", quote(topic.as_bytes())));
        }
        Ok(())
    }
}
