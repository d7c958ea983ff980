//! Where the vehicle is, how fast it goes, and where it has been.

use std::collections::VecDeque;

use relief::geom::{Aabb, Pose, Vec3};
use relief_io::LONGEST_GAP;

/// Velocity is measured over about this many seconds. Much less, and the jitter of positions swings the flight path.
const VELOCITY_SPAN: f64 = 0.3;
/// A time this many seconds before the last starts a new leg, as in logs that were joined.
pub(super) const NEW_LEG: f64 = 5.0;
/// Even in a log whose poses are always far apart, the way made good in this many seconds is not the present velocity.
const LONGEST_SILENCE: f64 = 60.0;
/// The track gains a position at most this often, in seconds, and only if it is this many working lengths from the last.
const TRACK_INTERVAL: f64 = 0.099;
const TRACK_STEP: f64 = 0.02;

#[derive(Clone, Debug)]
pub(super) struct Course {
    /// The latest poses, the newest last.
    recent: VecDeque<(f64, Pose)>,
    /// Whether the last pose came after an outage. If every one does, the log is only sparse.
    follows_gap: bool,
    /// The track in legs between outages, and the time of its last position.
    pub legs: Vec<Vec<Vec3>>,
    tracked: f64,
    pub bounds: Aabb,
}

impl Course {
    pub fn new() -> Self {
        Self { recent: VecDeque::new(), follows_gap: false, legs: Vec::new(), tracked: 0.0, bounds: Aabb::EMPTY }
    }

    pub fn now(&self) -> Option<(f64, Pose)> {
        self.recent.back().copied()
    }

    /// Takes a pose, unless it comes late. Returns whether it has nothing to do with the one before.
    pub fn move_to(&mut self, time: f64, pose: Pose) -> bool {
        let gap = self.now().map_or(f64::INFINITY, |(now, _)| time - now);
        if (-NEW_LEG..=0.0).contains(&gap) {
            return false;
        }
        let followed_gap = std::mem::replace(&mut self.follows_gap, gap > LONGEST_GAP);
        let is_new_leg = !(0.0..=LONGEST_SILENCE).contains(&gap) || (self.follows_gap && !followed_gap);
        if is_new_leg {
            self.recent.clear();
            self.legs.push(Vec::new());
        }
        self.recent.push_back((time, pose));
        while self.recent.get(1).is_some_and(|&(second, _)| second <= time - VELOCITY_SPAN) {
            self.recent.pop_front();
        }
        let position = pose.translation;
        let is_due = |last: &Vec3| time - self.tracked >= TRACK_INTERVAL && last.distance(position) >= TRACK_STEP;
        if let Some(leg) = self.legs.last_mut().filter(|leg| leg.last().is_none_or(is_due)) {
            leg.push(position);
            self.tracked = time;
            self.bounds = self.bounds.including(position);
        }
        is_new_leg
    }

    /// Known once poses span a third of the time over which it is measured.
    pub fn velocity(&self) -> Option<Vec3> {
        let (then, before) = *self.recent.front()?;
        let (now, pose) = self.now().filter(|&(now, _)| now - then >= VELOCITY_SPAN / 3.1)?;
        Some((pose.translation - before.translation) / (now - then))
    }

    pub fn shift(&mut self, offset: Vec3) {
        self.recent.iter_mut().for_each(|(_, pose)| pose.translation += offset);
        self.legs.iter_mut().flatten().for_each(|position| *position += offset);
        self.bounds = Aabb::new(self.bounds.min + offset, self.bounds.max + offset);
    }
}
