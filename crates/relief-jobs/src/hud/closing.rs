//! Time to impact from single beams, by their closure rates. One or two beams make no mesh to sweep against.
//!
//! 1. Keep the last second of each beam that points along the flight path or down.
//! 2. Fit the rate at which its range, or the height that it gives, has fallen, by least squares.
//! 3. Divide what is left by that rate.

use std::collections::{BTreeMap, VecDeque};

use relief::geom::Vec3;
use relief_io::Beam;

/// The cosines of 10° from the flight path, and of 30° from straight down. Beams are followed a little beyond each.
const AHEAD: f64 = 0.984_807;
const BELOW: f64 = 0.866_025;
const FOLLOWED: f64 = 0.03;
/// The seconds over which a rate is fitted, and the fewest that give one.
const WINDOW: f64 = 1.0;
const SHORTEST_SPAN: f64 = 0.45;
/// A beam is forgotten after this many seconds without a return. An echo sounder may ping only every other second.
const SILENCE: f64 = 2.1;
/// A range has gone over an edge to another thing if it changes by more than this many times the way travelled, and
/// this many metres.
const STEEPEST: f64 = 3.0;
const STEP: f64 = 2.0;
/// The metres a second by which a range ahead may fall faster than the vehicle moves, as when something comes toward it.
/// Beyond that the beam is only sliding off a crest.
const ONCOMING: f64 = 2.0;
/// A beam that dips by more radians a second than this shortens over level ground without any approach.
const DIPPING: f64 = 0.007;
/// Metres a second: below the first there is no flight path, below the second no rate, and above the third a climb.
const LEAST_SPEED: f64 = 0.2;
const LEAST_RATE: f64 = 0.05;
pub(super) const CLIMB: f64 = 0.5;
/// A lidar's range ahead is that of its nearest return within this many metres of the path, and this share of the range.
const CORRIDOR: f64 = 0.5;
const CORRIDOR_ANGLE: f64 = 0.02;

/// In how many seconds, and where, the vehicle meets something.
pub(super) type Threat = (f64, Vec3);

pub(super) fn sooner(a: Option<Threat>, b: Option<Threat>) -> Option<Threat> {
    a.into_iter().chain(b).min_by(|a, b| a.0.total_cmp(&b.0))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum BeamKey {
    Numbered(u32),
    /// By its direction and its origin on the vehicle, in thousandths.
    Aimed([i32; 3], [i32; 3]),
    Lidar,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    time: f64,
    range: f64,
    /// The vehicle's height above the return.
    drop: f64,
    /// The unit direction in the world.
    direction: Vec3,
    point: Vec3,
}

#[derive(Clone, Debug, Default)]
struct History {
    samples: VecDeque<Sample>,
    /// The latest reading had no return. One drop-out does not lose the rate.
    is_clear: bool,
}

impl History {
    /// How fast `value` has fallen.
    fn fall(&self, value: impl Fn(&Sample) -> f64) -> Option<f64> {
        let first = self.samples.front()?.time;
        let count = self.samples.len() as f64;
        let mean = self.samples.iter().map(|sample| sample.time - first).sum::<f64>() / count;
        let weighted = |of: &dyn Fn(&Sample) -> f64| -> f64 {
            self.samples.iter().map(|sample| (sample.time - first - mean) * of(sample)).sum()
        };
        let has_span = self.samples.back()?.time - first >= SHORTEST_SPAN;
        has_span.then(|| -weighted(&value) / weighted(&|sample| sample.time - first))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Closing {
    beams: BTreeMap<BeamKey, History>,
    /// Working lengths in a metre.
    pub metre: f64,
}

impl Closing {
    pub fn new(metre: f64) -> Self {
        Self { beams: BTreeMap::new(), metre }
    }

    fn path(&self, velocity: Vec3) -> Option<Vec3> {
        velocity.normalized().filter(|_| velocity.length() >= LEAST_SPEED * self.metre)
    }

    /// `direction` is the beam's in the world.
    pub fn note_beam(&mut self, beam: &Beam, direction: Vec3, velocity: Vec3) {
        let is_ahead = self.path(velocity).is_some_and(|path| path.dot(direction) >= AHEAD - FOLLOWED);
        if !is_ahead && -direction.z < BELOW - FOLLOWED {
            return;
        }
        let thousandths = |vector: Vec3| vector.to_array().map(|part| (part * 1e3).round() as i32);
        let key =
            beam.id.map_or(BeamKey::Aimed(thousandths(beam.direction), thousandths(beam.origin)), BeamKey::Numbered);
        let sample = beam.range.zip(beam.point()).map(|(range, point)| Sample {
            time: beam.time,
            range,
            drop: beam.pose.translation.z - point.z,
            direction,
            point,
        });
        self.note(key, sample, velocity);
    }

    /// A lidar's beams do not repeat, so it stands for one beam along the flight path.
    pub fn note_sweep(&mut self, time: f64, sensor: Vec3, points: &[Vec3], velocity: Vec3) {
        let Some(path) = self.path(velocity) else { return };
        let mut nearest: Option<Sample> = None;
        for &point in points {
            let ray = point - sensor;
            let range = ray.dot(path);
            // Near the lidar the cone keeps out the ground that it stands on, and the vehicle's own parts.
            let width = (CORRIDOR * self.metre).max(CORRIDOR_ANGLE * range).min(range * (1.0 - AHEAD * AHEAD).sqrt());
            if range > 0.0
                && ray.length_squared() - range * range <= width * width
                && nearest.is_none_or(|nearest| range < nearest.range)
            {
                nearest = Some(Sample { time, range, drop: -ray.z, direction: path, point });
            }
        }
        self.note(BeamKey::Lidar, nearest, velocity);
    }

    fn note(&mut self, key: BeamKey, sample: Option<Sample>, velocity: Vec3) {
        let Some(sample) = sample else {
            self.beams.entry(key).and_modify(|history| history.is_clear = true);
            return;
        };
        let history = self.beams.entry(key).or_default();
        if let Some(last) = history.samples.back() {
            let seconds = sample.time - last.time;
            if seconds <= 0.0 {
                return;
            } else if (sample.range - last.range).abs() > STEEPEST * velocity.length() * seconds + STEP * self.metre {
                history.samples.clear();
            }
        }
        history.is_clear = false;
        history.samples.push_back(sample);
        while history.samples.get(1).is_some_and(|second| second.time <= sample.time - WINDOW + 1e-6) {
            history.samples.pop_front();
        }
    }

    pub fn forget_before(&mut self, now: f64) {
        self.beams.retain(|_, history| history.samples.back().is_some_and(|last| now - last.time <= SILENCE));
    }

    fn soonest(&self, now: f64, seconds: impl Fn(&History, &Sample) -> Option<f64>) -> Option<Threat> {
        let threat = |history: &History| {
            let last = history.samples.back().filter(|_| !history.is_clear)?;
            Some(((seconds(history, last)? - (now - last.time)).max(0.0), last.point))
        };
        self.beams.values().map(threat).fold(None, sooner)
    }

    /// By the beams along the flight path. In a descent those that look down are left to [`below`](Self::below).
    pub fn ahead(&self, now: f64, velocity: Vec3) -> Option<Threat> {
        let path = self.path(velocity)?;
        let is_falling = |rate: &f64| *rate >= LEAST_RATE * self.metre;
        self.soonest(now, |history, last| {
            if last.direction.dot(path) < AHEAD || -last.direction.z >= BELOW {
                return None;
            }
            let rate = history.fall(|sample| sample.range).filter(is_falling)?;
            let seconds = last.range / rate.min(velocity.length() + ONCOMING * self.metre);
            let is_dipping = last.drop > STEP * self.metre && history.fall(|sample| sample.direction.z)? > DIPPING;
            // A wall rises toward a dipping beam as it comes nearer, and level ground does not.
            let by_drop = || history.fall(|sample| sample.drop).filter(is_falling).map(|rate| last.drop / rate);
            if is_dipping { Some(seconds.max(by_drop()?)) } else { Some(seconds) }
        })
    }

    /// By the beams that look down. Climbing out of the margin, as after taking off, is no threat.
    pub fn below(&self, now: f64, margin: f64) -> Option<Threat> {
        self.soonest(now, |history, last| {
            let rate = history.fall(|sample| sample.drop).filter(|_| -last.direction.z >= BELOW)?;
            if last.drop <= margin {
                (rate > -CLIMB * self.metre).then_some(0.0)
            } else {
                (rate >= LEAST_RATE * self.metre).then(|| (last.drop - margin) / rate)
            }
        })
    }
}
