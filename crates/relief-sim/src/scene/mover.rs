//! Movers: shapes that follow a path in time, such as lifts, doors and turntables.

use std::sync::Arc;

use relief::collide::{Obstacle, ObstacleKey, Velocity, World};
use relief::geom::{Pose, Rotation, Vec3};
use toml::Spanned;

use super::build::{Builder, Fault, Group, fault, prop};
use super::format::{self, Repeat};
use super::{Prop, Scene};

/// Times are sums of steps, so one this many seconds from a row of a path counts as that row's.
pub(crate) const TIME_ROUNDING: f64 = 1e-9;
const MOST_MOVERS: usize = 10_000;

/// A row of a path.
#[derive(Clone, Copy, Debug)]
struct Keyframe {
    t: f64,
    position: Vec3,
    /// Degrees about z.
    turn: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Mover {
    /// At least one, in rising order of time.
    path: Vec<Keyframe>,
    repeat: Repeat,
    /// Its obstacles, whose id is its index in the scene, and how it looks in its own frame.
    keys: Vec<ObstacleKey>,
    looks: Vec<Prop>,
}

/// A stretch of the scene's time during which a mover's velocity stays the same.
pub(crate) struct Leg {
    /// Where it is at one moment of that.
    anchor: Keyframe,
    velocity: Velocity,
    pub until: f64,
}

impl Leg {
    fn pose(&self, seconds: f64) -> Pose {
        let passed = seconds - self.anchor.t;
        let turn = Rotation::about(Vec3::Z, self.anchor.turn + self.velocity.angular.z * passed);
        Pose::new(turn, self.anchor.position + self.velocity.linear * passed)
    }
}

impl Mover {
    pub fn leg_at(&self, seconds: f64) -> Leg {
        let period = self.path[self.path.len() - 1].t;
        let lap = if self.repeat == Repeat::Stop || period == 0.0 { 0.0 } else { (seconds / period).floor().max(0.0) };
        let is_backward = self.repeat == Repeat::Bounce && lap % 2.0 == 1.0;
        let way = if is_backward { -1.0 } else { 1.0 };
        // The scene's time at which the path's own is 0, on this lap.
        let zero = (lap + f64::from(is_backward)) * period;
        let next = self.path.partition_point(|row| row.t <= (seconds - zero) * way);
        let [from, to] = [next.saturating_sub(1), next.min(self.path.len() - 1)].map(|row| self.path[row]);
        let rate = if to.t > from.t { way / (to.t - from.t) } else { 0.0 };
        let angular = Vec3::Z * ((to.turn - from.turn) * rate);
        let until = match (is_backward, next) {
            (true, 0) => zero,
            (true, _) => zero - from.t,
            (false, _) if next == self.path.len() => f64::INFINITY,
            (false, _) => zero + to.t,
        };
        let anchor = Keyframe { t: zero + from.t * way, ..from };
        Leg { anchor, velocity: Velocity { linear: (to.position - from.position) * rate, angular }, until }
    }

    pub fn pose_at(&self, seconds: f64) -> Pose {
        self.leg_at(seconds).pose(seconds)
    }

    /// Puts it where it is at `seconds`, as if it had come along its path during the last `moved` of them.
    pub fn place(&self, world: &mut World, seconds: f64, moved: f64) {
        let leg = self.leg_at(seconds - moved / 2.0);
        let pose = leg.pose(seconds);
        for &key in &self.keys {
            // Only a time too great to tell its laps apart can take it out of the world. It then stays where it is.
            _ = world.move_with(key, pose, leg.velocity, moved);
        }
    }

    /// The time from which it never moves again, if there is one.
    fn rests_from(&self) -> Option<f64> {
        (self.repeat == Repeat::Stop || self.path.len() == 1).then(|| self.path[self.path.len() - 1].t)
    }
}

impl Scene {
    /// The movers as things to draw, at this time.
    pub fn mover_props(&self, seconds: f64) -> impl Iterator<Item = Prop> + '_ {
        self.movers.iter().flat_map(move |mover| {
            let pose = mover.pose_at(seconds);
            mover.looks.iter().map(move |look| Prop { pose: pose * look.pose, ..*look })
        })
    }

    /// Where the feet of one who stands on the mover with this index are carried between two times.
    pub fn carried(&self, mover: Option<usize>, feet: Vec3, [from, to]: [f64; 2]) -> Vec3 {
        let mover = mover.and_then(|index| self.movers.get(index));
        mover.map_or(feet, |mover| mover.pose_at(to).apply(mover.pose_at(from).inverse().apply(feet)))
    }

    /// The first time after this one at which a mover comes to rest for good.
    pub(crate) fn next_rest(&self, seconds: f64) -> Option<f64> {
        self.movers.iter().filter_map(Mover::rests_from).filter(|&rest| rest > seconds).reduce(f64::min)
    }

    /// The world to find ways in at this time: movers that have come to rest for good are still obstacles in it.
    pub(crate) fn settled_world(&self, seconds: f64) -> Arc<World> {
        let mut shared = self.world.clone();
        for mover in self.movers.iter().filter(|mover| mover.rests_from().is_some_and(|rest| rest <= seconds)) {
            let world = Arc::make_mut(&mut shared);
            mover.place(world, seconds, 0.0);
            for &key in &mover.keys {
                _ = world.get(key).cloned().map(|obstacle| world.replace(key, obstacle));
            }
        }
        shared
    }
}

impl Builder<'_, '_> {
    pub fn mover(&mut self, mover: Spanned<format::Mover>) -> Result<(), Fault> {
        let span = mover.span();
        let mover = mover.into_inner();
        let path = self.path(mover.path)?;
        let group = Group { color: mover.color, ..Group::default() };
        let mut parts = self.primitives(group, mover.boxes, mover.spheres)?;
        if let Some(file) = mover.file {
            let look = prop(self.model_of(&file, mover.up)?, mover.scale.into(), Pose::IDENTITY, mover.color);
            let shape = self.mesh_of(&look).map_err(|error| fault(file.span(), error))?;
            parts.push((Obstacle::new(shape).with_layers(Scene::SOLID), Some(look), file.span()));
        }
        let index = self.scene.movers.len();
        if parts.is_empty() {
            return Err(fault(span, "the mover has no shape; give it boxes, spheres or a file"));
        } else if index == MOST_MOVERS {
            return Err(fault(span, format!("a scene can have at most {MOST_MOVERS} movers")));
        }
        let mut mover = Mover { path, repeat: mover.repeat, keys: Vec::new(), looks: Vec::new() };
        for (obstacle, look, span) in parts {
            let world = self.world();
            let key = world.insert_posed(obstacle.with_id(index as u64), mover.pose_at(0.0));
            let key = key.map_err(|error| fault(span.clone(), error))?;
            // The world's bounds come to hold its whole path, so that a rider never counts as having fallen off.
            for row in mover.path.iter().rev() {
                let pose = Pose::new(Rotation::about(Vec3::Z, row.turn), row.position);
                world.set_pose(key, pose).map_err(|error| fault(span.clone(), error))?;
            }
            mover.keys.push(key);
            mover.looks.extend(look);
        }
        Arc::make_mut(&mut self.scene.movers).push(mover);
        Ok(())
    }

    fn path(&self, rows: Spanned<Vec<Spanned<format::Keyframe>>>) -> Result<Vec<Keyframe>, Fault> {
        let mut path = Vec::<Keyframe>::new();
        for row in rows.get_ref() {
            let format::Keyframe { t, position, turn } = row.get_ref();
            if let Some(before) = path.last().filter(|before| t.0 < before.t + 1000.0 * TIME_ROUNDING) {
                let cause = format!("the times of a path must rise, but t = {} follows t = {}", t.0, before.t);
                return Err(fault(row.span(), cause));
            }
            path.push(Keyframe { t: t.0, position: self.position(position)?, turn: turn.0 });
        }
        if path.is_empty() { Err(fault(rows.span(), "give the path at least one row")) } else { Ok(path) }
    }
}
