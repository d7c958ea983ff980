//! Obstacles that move: kinematic bodies, posed by the caller with a velocity.
//!
//! The world holds each at the end of its latest move. A character's step runs that move again from its start, so a
//! world's state follows from the poses and velocities alone, and a step can be replayed.

use super::obstacle::{Obstacle, Shape};
use super::world::{ObstacleKey, World, WorldError};
use crate::geom::{Aabb, Pose, Rotation, Vec3};

/// How fast an obstacle moves and turns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// That of its origin, per second.
    pub linear: Vec3,
    /// The axis through its origin that it turns about, by the right-hand rule, as long as its degrees a second.
    pub angular: Vec3,
}

impl Velocity {
    /// What leads from one pose to another in `seconds`, turning the shorter way round. In no time it is none.
    pub fn between(from: Pose, to: Pose, seconds: f64) -> Self {
        if seconds <= 0.0 || from == to {
            return Self::default();
        }
        let turn = to.rotation * from.rotation.inverse();
        let angular = turn.axis().map_or(Vec3::ZERO, |axis| axis * (turn.degrees() / seconds));
        Self { linear: (to.translation - from.translation) / seconds, angular }
    }
}

/// The latest move of an obstacle.
#[derive(Clone, Debug)]
pub(super) struct KinematicMove {
    /// Its shape in its own frame.
    pub rest: Shape,
    /// Where the move ended.
    pub pose: Pose,
    pub velocity: Velocity,
    /// How long the move took; zero if it stood still.
    pub seconds: f64,
}

impl KinematicMove {
    /// Its pose this many seconds before the end of the move.
    pub fn pose_before(&self, seconds: f64) -> Pose {
        let seconds = seconds.min(self.seconds);
        if seconds <= 0.0 {
            return self.pose;
        }
        let Velocity { linear, angular } = self.velocity;
        let back = Rotation::about(angular, -angular.length() * seconds);
        Pose::new(back * self.pose.rotation, self.pose.translation - linear * seconds)
    }

    /// Its angular velocity in radians.
    pub fn spin(&self) -> Vec3 {
        self.velocity.angular * 1f64.to_radians()
    }

    /// The velocity of whatever part of it is at `point`, this many seconds before the end of the move.
    pub fn velocity_at(&self, point: Vec3, before: f64) -> Vec3 {
        let origin = self.pose.translation - self.velocity.linear * before.min(self.seconds);
        self.velocity.linear + self.spin().cross(point - origin)
    }

    /// A box around all that it passed through.
    fn swept_bounds(&self) -> Aabb {
        let ends = [0.0, self.seconds].map(|before| self.rest.posed(self.pose_before(before)).bounds());
        let rest = self.rest.bounds();
        let reach = rest.min.abs().max(rest.max.abs()).length();
        let turn = self.spin().length() * self.seconds;
        // An arc leaves its chord by no more than its sagitta, nor than its diameter.
        ends[0].union(ends[1]).grown(reach * (turn * turn / 8.0).min(2.0))
    }
}

impl World {
    /// Moves an obstacle from its present pose to `pose` during the `seconds` of the characters' next step. It carries
    /// those who stand on it and pushes those in its way, at any speed.
    ///
    /// A pose is that of the shape as it was inserted. Nothing is rebuilt, so a large mesh costs as little as a box.
    /// Call this before every step: an obstacle that has stopped is moved to the pose that it has.
    ///
    /// ```
    /// use relief::collide::{Body, Character, Intent, Obstacle, World};
    /// use relief::geom::{Aabb, Pose, Vec3};
    ///
    /// let mut world = World::new();
    /// let lift = world.insert(Obstacle::new(Aabb::new(Vec3::new(-1.0, -1.0, -0.2), Vec3::new(1.0, 1.0, 0.0))))?;
    /// let mut rider = Character::new(Body::default(), Vec3::ZERO)?;
    /// for tick in 1..=60 {
    ///     world.move_to(lift, Pose::shift(Vec3::new(2.0, 0.0, 3.0) * f64::from(tick) / 60.0), 1.0 / 60.0)?;
    ///     rider.step(&world, Intent::default(), 1.0 / 60.0);
    /// }
    /// assert!(rider.feet().distance(Vec3::new(2.0, 0.0, 3.0)) < 0.001);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn move_to(&mut self, key: ObstacleKey, pose: Pose, seconds: f64) -> Result<(), WorldError> {
        let from = self.pose_of(key).ok_or(WorldError::NoSuchObstacle)?;
        self.move_with(key, pose, Velocity::between(from, pose, seconds), seconds)
    }

    /// Adds an obstacle whose shape is given in its own frame, at rest at `pose`.
    pub fn insert_posed(&mut self, obstacle: Obstacle, pose: Pose) -> Result<ObstacleKey, WorldError> {
        let rest = obstacle.shape.clone();
        let posed = Obstacle { shape: rest.posed(pose), ..obstacle };
        self.insert_moved(posed, Some(KinematicMove { rest, pose, velocity: Velocity::default(), seconds: 0.0 }))
    }

    /// Puts an obstacle at `pose`, at rest. It passes nothing on the way, and leaves its riders behind.
    pub fn set_pose(&mut self, key: ObstacleKey, pose: Pose) -> Result<(), WorldError> {
        self.move_with(key, pose, Velocity::default(), 0.0)
    }

    /// As [`move_to`](Self::move_to), but from wherever `velocity` implies that it came, which may be many turns back.
    /// An obstacle that gets the same pose and velocity at every step is a conveyor belt.
    pub fn move_with(
        &mut self,
        key: ObstacleKey,
        pose: Pose,
        velocity: Velocity,
        seconds: f64,
    ) -> Result<(), WorldError> {
        let obstacle = self.get(key).ok_or(WorldError::NoSuchObstacle)?;
        if !(seconds >= 0.0 && (seconds + velocity.linear.length() + velocity.angular.length()).is_finite()) {
            return Err(WorldError::BadMove);
        }
        let is_still = seconds == 0.0 || velocity == Velocity::default();
        let before = self.movement(key.slot);
        if is_still && before.is_some_and(|before| before.pose == pose && before.seconds == 0.0) {
            return Ok(());
        }
        let rest = before.map_or(&obstacle.shape, |before| &before.rest).clone();
        let movement = match is_still {
            true => KinematicMove { rest, pose, velocity: Velocity::default(), seconds: 0.0 },
            false => KinematicMove { rest, pose, velocity, seconds },
        };
        let mut obstacle = obstacle.clone();
        obstacle.shape = movement.rest.posed(pose);
        self.admit(&obstacle)?;
        let bounds = Some(movement.swept_bounds()).filter(|&bounds| Self::can_hold(bounds));
        let bounds = bounds.ok_or(WorldError::BadMove)?;
        self.unlink(key);
        self.link(key.slot, obstacle, bounds, Some(movement));
        Ok(())
    }

    /// Where an obstacle has been moved to, if it is still there.
    pub fn pose_of(&self, key: ObstacleKey) -> Option<Pose> {
        self.get(key)?;
        Some(self.movement(key.slot).map_or(Pose::IDENTITY, |movement| movement.pose))
    }

    #[inline]
    pub(super) fn movement(&self, slot: u32) -> Option<&KinematicMove> {
        self.slots.get(slot as usize)?.movement.as_deref()
    }

    /// Visits each obstacle on the layers of `mask` that has been posed, and may have passed through `region`.
    #[inline]
    pub(super) fn movements_in(&self, region: Aabb, mask: u32, mut visit: impl FnMut(u32, &KinematicMove)) {
        self.slots_among(&self.posed, region, |slot| {
            if let (Some(_), Some(movement)) = (self.seen(slot, mask), self.movement(slot)) {
                visit(slot, movement);
            }
        });
    }
}
