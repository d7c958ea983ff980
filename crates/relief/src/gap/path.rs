//! The carried part's way through a motion, with bounds on how fast its points go.
//!
//! A place on the path is a number: `k` is the motion's pose `k`, and fractions lie between. Steps are the places
//! at which maps are drawn.

use super::{Carry, GapError};
use crate::geom::{Aabb, Motion, Pose, Rotation, Vec3};

const MAX_STEPS: f64 = 1e7;

/// From one pose to the next, `pivot` goes in a straight line while the part turns evenly about it.
#[derive(Clone, Copy, Debug)]
struct Leg {
    pivot: Vec3,
    shift: Vec3,
    axis: Vec3,
    radians: f64,
    /// The farthest that a point of the part is from the axis.
    radius: f64,
    /// No point of the part goes farther.
    length: f64,
}

impl Leg {
    fn new(from: Pose, to: Pose, part: Aabb) -> Self {
        let turn = to.rotation * from.rotation.inverse();
        let (axis, radians) = (turn.axis().unwrap_or(Vec3::Z), turn.degrees().to_radians());
        let travel = |point: Vec3| to.apply(point) - from.apply(point);
        let longest = |length: &dyn Fn(Vec3) -> f64| part.corners().into_iter().map(length).fold(0.0, f64::max);
        // The origin is the pivot, unless it is so far off that it swings much more than the part does, as at survey
        // coordinates. A straight line for it would then throw the part aside, so the part screws about the fixed axis.
        let mut pivot = Vec3::ZERO;
        if travel(pivot).length() > 2.0 * longest(&|corner| travel(corner).length()) && radians > 0.0 {
            let chord = travel(part.center()) - axis * axis.dot(travel(part.center()));
            let to_axis = (chord + axis.cross(chord) / (radians / 2.0).tan()) / 2.0;
            pivot = part.center() + from.rotation.inverse().apply(to_axis);
        }
        let swing = |corner: Vec3| axis.cross(from.rotation.apply(corner - pivot));
        let (shift, radius) = (travel(pivot), longest(&|corner| swing(corner).length()));
        let at_first = longest(&|corner| (shift + swing(corner) * radians).length());
        let length = (at_first + radians * radians * radius).min(shift.length() + radians * radius);
        Self { pivot, shift, axis, radians, radius, length }
    }
}

/// The places from the first to the second, both included.
pub(super) type Stretch = [f64; 2];

#[derive(Clone, Debug)]
pub(super) struct Path {
    motion: Motion,
    legs: Vec<Leg>,
    /// The length of the legs before each pose.
    lengths: Vec<f64>,
    /// The step of each pose.
    steps: Vec<u32>,
    /// Whether the places between poses count.
    pub continuous: bool,
    pub carry: Carry,
}

impl Path {
    /// The path of a part with these bounds. With a `pace`, it is continuous and no point goes farther in a step.
    pub fn new(motion: Motion, carry: Carry, part: Aabb, pace: Option<f64>) -> Result<Self, GapError> {
        if motion.poses().iter().any(|pose| pose.apply(part.center()).distance(part.center()) > 1e9) {
            return Err(GapError::TooFar);
        }
        let legs: Vec<_> = motion.poses().windows(2).map(|pair| Leg::new(pair[0], pair[1], part)).collect();
        let lengths = running_sum(legs.iter().map(|leg| leg.length));
        let still = Self { motion, legs, lengths, steps: Vec::new(), continuous: false, carry };
        still.paced(pace)
    }

    pub fn still(pose: Pose) -> Self {
        let motion = Motion::still(pose);
        Self { motion, legs: Vec::new(), lengths: vec![0.0], steps: vec![0], continuous: false, carry: Carry::Moving }
    }

    /// The same way, in steps of another length.
    pub fn paced(self, pace: Option<f64>) -> Result<Self, GapError> {
        let count = |leg: &Leg| pace.map_or(1.0, |pace| (leg.length / pace - 1e-9).ceil().max(1.0));
        let steps = running_sum(self.legs.iter().map(count));
        match steps[self.legs.len()] {
            total if total < MAX_STEPS => {
                let continuous = pace.is_some() && !self.legs.is_empty();
                Ok(Self { steps: steps.into_iter().map(|step| step as u32).collect(), continuous, ..self })
            }
            total => Err(GapError::TooManyPoses(total)),
        }
    }

    pub fn whole(&self) -> Stretch {
        [0.0, self.legs.len() as f64]
    }

    pub fn is_still(&self) -> bool {
        self.legs.is_empty()
    }

    /// The places of the motion's own poses.
    pub fn keys(&self) -> impl Iterator<Item = f64> + use<> {
        (0..=self.legs.len()).map(|key| key as f64)
    }

    pub fn step_count(&self) -> u32 {
        self.steps[self.legs.len()] + 1
    }

    /// At most `count` steps' places, evenly spread.
    pub fn spread(&self, count: u32) -> Vec<f64> {
        let (last, count) = (u64::from(self.step_count() - 1), u64::from(count.min(self.step_count())));
        (0..count).map(|k| self.place((k * last / (count - 1).max(1)) as u32)).collect()
    }

    /// The place of a step.
    pub fn place(&self, step: u32) -> f64 {
        let key = self.steps.partition_point(|&first| first <= step) - 1;
        let share = |&next: &u32| f64::from(step - self.steps[key]) / f64::from(next - self.steps[key]);
        key as f64 + self.steps.get(key + 1).map_or(0.0, share)
    }

    /// The share of the motion's time for which a step stands.
    pub fn weight(&self, step: u32) -> f64 {
        let (last, time) = (self.step_count() - 1, |step| self.time(self.place(step)));
        let duration = self.duration();
        if duration > 0.0 {
            (time(last.min(step + 1)) - time(step.saturating_sub(1))) / (2.0 * duration)
        } else {
            1.0 / f64::from(last + 1)
        }
    }

    pub fn duration(&self) -> f64 {
        self.time(self.whole()[1]) - self.time(0.0)
    }

    pub fn time(&self, place: f64) -> f64 {
        between(self.motion.times(), place)
    }

    /// The place at a time, or the nearest end.
    pub fn place_at(&self, time: f64) -> f64 {
        let times = self.motion.times();
        let key = times.partition_point(|&earlier| earlier <= time).saturating_sub(1);
        let share = |&next: &f64| ((time - times[key]) / (next - times[key])).max(0.0);
        let place = key as f64 + times.get(key + 1).filter(|&&next| next > times[key]).map_or(0.0, share);
        if self.continuous { place } else { place.round() }
    }

    /// No point of the part goes farther than this from one place to the other.
    pub fn travel(&self, [from, to]: Stretch) -> f64 {
        between(&self.lengths, to) - between(&self.lengths, from)
    }

    /// The pose of the carried part.
    pub fn carried(&self, place: f64) -> Pose {
        let (from, share) = (self.motion.poses()[place as usize], place.fract());
        let Some(leg) = self.legs.get(place as usize).filter(|_| share > 0.0) else { return from };
        let rotation = Rotation::about(leg.axis, (leg.radians * share).to_degrees()) * from.rotation;
        Pose::new(rotation, from.apply(leg.pivot) + leg.shift * share - rotation.apply(leg.pivot))
    }

    /// The pose of the moving part as the fixed one sees it.
    pub fn pose(&self, place: f64) -> Pose {
        match self.carry {
            Carry::Moving => self.carried(place),
            Carry::Fixed => self.carried(place).inverse(),
        }
    }

    /// A place in the middle, and how far the part can be from there within the stretch.
    pub fn middle(&self, [from, to]: Stretch) -> (f64, f64) {
        let middle = if self.continuous { (from + to) / 2.0 } else { ((from + to) / 2.0).floor() };
        (middle, self.travel([from, middle]).max(self.travel([middle, to])))
    }

    /// Two stretches that cover one which is more than a place. They part at one of the motion's poses if they can.
    pub fn halves(&self, [from, to]: Stretch) -> [Stretch; 2] {
        let middle = (from + to) / 2.0;
        if !self.continuous {
            return [[from, middle.floor()], [middle.floor() + 1.0, to]];
        }
        let cut = Some(middle.round()).filter(|&key| from < key && key < to).unwrap_or(middle);
        [[from, cut], [cut, to]]
    }

    /// If the stretch lies within one leg: the axis of its turn, and how far a point of the part can stray from the
    /// chord between its ends, which it does square to that axis.
    pub fn sag(&self, [from, to]: Stretch) -> Option<(Vec3, f64)> {
        if from == to {
            return Some((Vec3::Z, 0.0));
        }
        let leg = self.legs.get(from as usize).filter(|_| self.continuous && to <= from.floor() + 1.0)?;
        Some((leg.axis, leg.radius * (leg.radians * (to - from)).powi(2) / 8.0))
    }
}

fn running_sum(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, value| {
        *sum += value;
        Some(*sum)
    };
    std::iter::once(0.0).chain(values.scan(0.0, add)).collect()
}

fn between(values: &[f64], place: f64) -> f64 {
    let from = values[place as usize];
    values.get(place as usize + 1).map_or(from, |to| from + (to - from) * place.fract())
}
