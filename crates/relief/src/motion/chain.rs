//! The kinematic chain between two parts of a mechanism, with bounds on how their points move against each other.
//!
//! The bounds are those of conservative advancement for articulated models (Zhang, Redon, Lee and Kim, 2007), taken to
//! the second order. Going from the joint nearest a point to the farthest, a joint that turns at the rate `w`, at most `r`
//! from the point, adds `w r` to the point's speed `v`, and `w² r + 2 w v` to its acceleration. A point then stays within
//! an eighth of its acceleration of its chord, so the margin of a sweep shrinks with the square of its length.

use super::joint_motion::JointMotion;
use super::mechanism::{JointKind, Mechanism};
use super::sweep::Margin;
use crate::geom::{Pose, Sphere, Vec3};

/// Axes within this many radians are parallel: `1.5708` for a right angle is off by 3.7e-6. What they then bend along
/// each other is less than the rounding of a 32-bit file.
const PARALLEL: f64 = 4e-6;
/// A longer chain takes its scratch space from the heap.
const SHORT: usize = 8;

/// A part's place in a mechanism.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    /// `None` is the base.
    pub link: Option<usize>,
    pub pose: Pose,
}

/// A joint that moves, as the way from one part to the other passes it.
#[derive(Clone, Copy, Debug)]
struct Stage {
    /// From the last stage, or from the first part.
    before: Pose,
    kind: JointKind,
    axis: Vec3,
    /// Its value is that of one of the chain's drivers times `multiplier`. Any offset is in `before`.
    driver: usize,
    multiplier: f64,
}

/// A stage at one moment, in the first part's coordinates.
#[derive(Clone, Copy, Debug, Default)]
struct Twist {
    point: Vec3,
    /// The angular and the linear velocity, of which one is zero, for a whole step between two rows.
    turn: Vec3,
    slide: Vec3,
}

/// Bounds on how points move during a part of a step between two rows. Rates are for the whole step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rates {
    pub speed: f64,
    /// The acceleration, in the coordinates of the part that the points do not belong to.
    pub bend: Margin,
}

/// The pose of a second part on a first, as a function of the free joints that drive it.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    stages: Vec<Stage>,
    after: Pose,
    /// The free joints that move in the motion and change the pose.
    pub drivers: Vec<usize>,
}

impl Chain {
    pub fn new(mechanism: &Mechanism, motion: &JointMotion, [first, second]: [Mount; 2]) -> Self {
        let mut up: Vec<usize> = mechanism.ancestry(first.link).collect();
        let mut down: Vec<usize> = mechanism.ancestry(second.link).collect();
        while !up.is_empty() && up.last() == down.last() {
            up.pop();
            down.pop();
        }
        let mut chain = Self { stages: Vec::new(), after: first.pose.inverse(), drivers: Vec::new() };
        for link in up.into_iter().map(|link| mechanism.links()[link]) {
            link.joint.inspect(|&joint| chain.pass(mechanism, motion, joint, -1.0));
            chain.after = chain.after * link.origin.inverse();
        }
        for link in down.into_iter().rev().map(|link| mechanism.links()[link]) {
            chain.after = chain.after * link.origin;
            link.joint.inspect(|&joint| chain.pass(mechanism, motion, joint, 1.0));
        }
        chain.after = chain.after * second.pose;
        chain
    }

    /// Adds a joint, which is passed backward if `sign` is −1.
    fn pass(&mut self, mechanism: &Mechanism, motion: &JointMotion, index: usize, sign: f64) {
        let joint = &mechanism.joints()[index];
        let rule = mechanism.rule(index);
        let multiplier = sign * rule.multiplier;
        self.after = self.after * joint.kind.pose(joint.axis, sign * rule.offset);
        let column = motion.column(rule.joint);
        if column.len() == 1 || multiplier == 0.0 {
            self.after = self.after * joint.kind.pose(joint.axis, multiplier * column[0]);
            return;
        }
        let driver = self.drivers.iter().position(|&known| known == rule.joint).unwrap_or(self.drivers.len());
        self.drivers.extend((driver == self.drivers.len()).then_some(rule.joint));
        let before = std::mem::take(&mut self.after);
        self.stages.push(Stage { before, kind: joint.kind, axis: joint.axis, driver, multiplier });
    }

    /// The pose if it has no drivers.
    pub fn fixed_pose(&self) -> Option<Pose> {
        self.stages.is_empty().then_some(self.after)
    }

    /// After how much of its one driver's value the pose repeats, if it is a plain hinge.
    pub fn period(&self) -> Option<f64> {
        match self.stages[..] {
            [Stage { kind: JointKind::Revolute, multiplier, .. }] => Some(std::f64::consts::TAU / multiplier.abs()),
            _ => None,
        }
    }

    /// The radians that all joints together turn between two rows of the drivers' values.
    pub(super) fn turning(&self, [from, to]: [&[f64]; 2]) -> f64 {
        let turning = self.stages.iter().filter(|stage| stage.kind == JointKind::Revolute);
        turning.map(|stage| (stage.multiplier * (to[stage.driver] - from[stage.driver])).abs()).sum()
    }

    /// The pose `share` of the way between two rows.
    pub(super) fn pose(&self, [from, to]: [&[f64]; 2], share: f64) -> Pose {
        self.walk([from, to], share, |_, _, _| {})
    }

    /// Shows `visit` each stage with its frame and its rate, and returns the pose.
    #[inline(always)]
    fn walk(&self, [from, to]: [&[f64]; 2], share: f64, mut visit: impl FnMut(usize, Pose, f64)) -> Pose {
        let mut pose = Pose::IDENTITY;
        for (index, stage) in self.stages.iter().enumerate() {
            let rate = stage.multiplier * (to[stage.driver] - from[stage.driver]);
            pose = pose * stage.before;
            visit(index, pose, rate);
            pose = pose * stage.kind.pose(stage.axis, stage.multiplier * from[stage.driver] + rate * share);
        }
        pose * self.after
    }

    /// How the points within any of these spheres move between two shares of the way between two rows. They belong to
    /// the second part, or else to the first, and are in its own coordinates.
    pub(super) fn rates(&self, rows: [&[f64]; 2], [start, end]: [f64; 2], of_second: bool, points: &[Sphere]) -> Rates {
        let mut short = [Twist::default(); SHORT];
        let mut long = vec![Twist::default(); if self.stages.len() > SHORT { self.stages.len() } else { 0 }];
        let twists = if long.is_empty() { &mut short[..self.stages.len()] } else { &mut long[..] };
        let pose = self.walk(rows, start.midpoint(end), |index, frame, rate| {
            let velocity = frame.rotation.apply(self.stages[index].axis) * rate;
            twists[index].point = frame.translation;
            match self.stages[index].kind {
                JointKind::Revolute => twists[index].turn = velocity,
                JointKind::Prismatic => twists[index].slide = velocity,
            }
        });
        if of_second {
            twists.reverse();
        }
        let mut greatest = [0.0f64; 3];
        for sphere in points {
            let center = if of_second { pose.apply(sphere.center) } else { sphere.center };
            let own = bounds(twists, Sphere::new(center, sphere.radius), (end - start) / 2.0);
            greatest = [0, 1, 2].map(|k| greatest[k].max(own[k]));
        }
        let [summed_speed, net_speed, acceleration] = greatest;
        let axis = common_axis(twists).map(|axis| if of_second { axis } else { pose.rotation.inverse().apply(axis) });
        Rates { speed: summed_speed.min(net_speed), bend: Margin { length: acceleration, axis } }
    }
}

/// Two bounds on the speed and one on the acceleration of points, within `half` a step of the moment of the twists, of
/// which the nearest comes first. Each is convex in the point.
fn bounds(twists: &[Twist], points: Sphere, half: f64) -> [f64; 3] {
    let mut speed = 0.0;
    let mut acceleration = 0.0;
    let mut velocity = Vec3::ZERO;
    let mut spin = Vec3::ZERO;
    for twist in twists {
        let rate = twist.turn.length();
        let swing = twist.turn.cross(points.center - twist.point);
        // The joints nearer the point may take it farther from this axis.
        let fastest = swing.length() + rate * (points.radius + speed * half);
        acceleration += rate * (fastest + 2.0 * speed);
        speed += fastest + twist.slide.length();
        velocity += swing + twist.slide;
        spin += twist.turn;
    }
    // Joints that undo each other, as in a parallelogram, leave a point far slower than their sum.
    [speed, velocity.length() + spin.length() * points.radius + acceleration * half, acceleration]
}

/// The direction of all axes of turning, if they have one. Along it, every point moves evenly.
fn common_axis(twists: &[Twist]) -> Option<Vec3> {
    let axis = twists.iter().find_map(|twist| twist.turn.normalized())?;
    let is_parallel = |turn: Vec3| axis.cross(turn).length_squared() <= PARALLEL * PARALLEL * turn.length_squared();
    twists.iter().all(|twist| is_parallel(twist.turn)).then_some(axis)
}
