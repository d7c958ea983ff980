//! The character controller, and one step of it.

use super::body::{Body, BodyError, Limits, RADIUS_IN_ALLOWANCES};
use super::open_ground;
use super::queries::{Struck, WorldHit};
use super::report::{Impact, StepReport};
use super::stance::{Intent, Stance};
use super::stepper::{Fence, Stepper, Workspace};
use super::triggers::{Presence, TriggerEvent};
use super::volume::Volume;
use super::world::World;
use crate::geom::{Capsule, Vec3};

/// A kinematic character controller: an upright capsule that walks, slides, climbs, jumps and falls in a [`World`].
///
/// At any speed and step length it passes through nothing, and ends no deeper in anything than a 3,000th of its radius.
/// That allowance is what lets it glide over seams and down a corridor of exactly its width. Nothing pushes it
/// through anything either: with no room on its own side it stays, and is [crushed](StepReport::crushed).
///
/// ```
/// use relief::collide::{Body, Character, Intent, Obstacle, World};
/// use relief::geom::{Aabb, Vec3};
///
/// let mut world = World::new();
/// world.insert(Obstacle::new(Aabb::new(Vec3::new(-9.0, -9.0, -1.0), Vec3::new(9.0, 9.0, 0.0))))?;
/// world.insert(Obstacle::new(Aabb::new(Vec3::new(5.0, -9.0, 0.0), Vec3::new(5.01, 9.0, 3.0))))?;
/// let mut runner = Character::new(Body::default(), Vec3::ZERO)?;
/// runner.step(&world, Intent::new([30_000.0, 0.0]), 1.0 / 60.0);
/// assert!((runner.feet().x - 4.7).abs() < 0.001 && runner.is_grounded());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Character {
    body: Body,
    limits: Limits,
    stance: Stance,
    workspace: Workspace,
    presence: Presence,
    /// Its feet before the step that is under way.
    began: Vec3,
    /// That of the world in which it last stepped, so that it knows when the terrain may have changed.
    revision: Option<u64>,
}

impl Character {
    /// A character with its feet here. Its first step pushes it clear of whatever it overlaps.
    pub fn new(body: Body, feet: Vec3) -> Result<Self, BodyError> {
        body.validate()?;
        if let Some(value) = feet.to_array().into_iter().find(|value| !value.is_finite()) {
            return Err(BodyError { setting: "position", value, rule: "finite" });
        }
        Ok(Self {
            body,
            limits: Limits::of(&body),
            stance: Stance::at(feet),
            workspace: Workspace::default(),
            presence: Presence::default(),
            began: feet,
            revision: None,
        })
    }

    /// Its size and abilities.
    #[inline]
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Its lowest point.
    #[inline]
    pub fn feet(&self) -> Vec3 {
        self.stance.feet
    }

    /// Whether it stands on something.
    #[inline]
    pub fn is_grounded(&self) -> bool {
        self.stance.grounded
    }

    /// The room that it takes.
    #[inline]
    pub fn capsule(&self) -> Capsule {
        self.body.capsule(self.stance.feet)
    }

    /// Its whole state.
    #[inline]
    pub fn stance(&self) -> Stance {
        self.stance
    }

    /// Restores a state, or with [`Stance::at`] puts it somewhere else. One that is not finite is ignored.
    pub fn set_stance(&mut self, stance: Stance) {
        if stance.is_finite() {
            self.stance = stance;
            self.revision = None;
        }
    }

    /// What its last step came to, in a [`Crowd`](super::Crowd) too.
    #[inline]
    pub fn report(&self) -> &StepReport {
        &self.workspace.report
    }

    /// What it ran into during its last step and what ran into it, in that order of time, up to 16.
    pub fn impacts(&self) -> &[Impact] {
        &self.workspace.impacts
    }

    /// The triggers that it left during its last step, and then those that it entered. One that it crossed within the
    /// step is entered and left.
    pub fn trigger_events(&self) -> &[TriggerEvent] {
        &self.presence.events
    }

    /// The ids of the triggers that it is in.
    pub fn triggers(&self) -> impl Iterator<Item = u64> + '_ {
        self.presence.inside.iter().map(|&(_, id)| id)
    }

    /// Whether it would have room where it stands if it were this tall.
    pub fn fits(&self, world: &World, height: f64) -> bool {
        let capsule = self.body.with_size(self.body.radius, height).capsule(self.stance.feet);
        world.clearance(capsule, 0.0, self.body.mask) >= -self.body.radius / RADIUS_IN_ALLOWANCES
    }

    /// Crouches or stands up, with its feet where they are. It says `false`, and stays as it is, if it would grow and
    /// does not [fit](Self::fits).
    pub fn set_height(&mut self, world: &World, height: f64) -> Result<bool, BodyError> {
        let body = self.body.with_size(self.body.radius, height);
        body.validate()?;
        let has_room = height <= self.body.height || self.fits(world, height);
        if has_room {
            self.body = body;
        }
        Ok(has_room)
    }

    /// Moves it for `seconds`. A velocity that is not finite counts as none, and so does such a time or a negative one.
    ///
    /// The world's [moving obstacles](World::move_to) make their whole move before it makes its own, so among them a
    /// step should be no longer than a frame.
    pub fn step(&mut self, world: &World, intent: Intent, seconds: f64) -> StepReport {
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.begin_step(world, seconds);
        self.end_step(world, intent.upright(self.body.up), &intent, seconds, &[]);
        self.workspace.report
    }

    /// The part of a step that the world makes.
    #[inline]
    pub(super) fn begin_step(&mut self, world: &World, seconds: f64) {
        self.workspace.impacts.clear();
        self.workspace.report = StepReport::default();
        if self.revision.replace(world.revision) != Some(world.revision) && !self.stance.underground {
            self.surface(world);
        }
        self.began = self.stance.feet;
        let mut is_moved = self.stance.ride != Vec3::ZERO;
        if !is_moved && !world.posed.is_empty() {
            let around = self.capsule().bounds().grown(self.body.radius);
            world.movements_in(around, self.body.mask, |_, movement| is_moved |= movement.seconds > 0.0);
        }
        if is_moved && seconds > 0.0 {
            self.with_stepper(world, |stepper, stance| stepper.carry(stance, seconds));
        }
    }

    /// The part that the character makes. `velocity` has z up, and stands in for the intent's.
    #[inline]
    pub(super) fn end_step(&mut self, world: &World, velocity: Vec3, intent: &Intent, seconds: f64, fences: &[Fence]) {
        let walks = !(intent.jump || intent.waits || intent.rise.is_some());
        let figure = (&self.body, self.limits);
        if !(walks
            && open_ground::stride(world, figure, &mut self.stance, &mut self.workspace, fences, velocity * seconds))
        {
            self.with_stepper(world, |stepper, stance| {
                stepper.fences = fences;
                stepper.move_and_slide(stance, velocity, intent, seconds);
            });
        }
        let report = &mut self.workspace.report;
        report.crushed = self.stance.crushed;
        report.ground = report.ground.filter(|_| self.stance.grounded);
        let is_on_terrain = report.ground.is_some_and(|footing| footing.what == Struck::Ground);
        self.stance.underground = !is_on_terrain && world.ground_over(&self.body, self.stance.feet).is_some();
        self.presence.follow(world, self.body.capsule(self.stance.feet), self.stance.feet - self.began, self.body.mask);
    }

    /// Lifts it onto the terrain if that is above it, unless it is over a floor in an area or under a roof.
    fn surface(&mut self, world: &World) {
        let feet = self.stance.feet;
        let Some(z) = world.ground_over(&self.body, feet) else { return };
        let center = feet + Vec3::Z * self.body.radius;
        let meets_obstacle = |way: Vec3| {
            let found = world.cast_ray(center, way, f64::INFINITY, self.body.mask);
            found.is_some_and(|found| found.what != Struck::Ground && found.hit.share > 0.0)
        };
        if meets_obstacle(-Vec3::Z) && (world.area_at(center).is_some() || meets_obstacle(Vec3::Z)) {
            self.stance.underground = true;
        } else {
            self.stance = Stance::at(Vec3 { z, ..feet });
            self.workspace.report.pushed = true;
        }
    }

    /// Lets `work` change the stance in a stepper's frame.
    #[inline]
    fn with_stepper<'a>(&'a mut self, world: &'a World, work: impl FnOnce(&mut Stepper<'a>, &mut Stance)) {
        let up = self.body.up;
        let origin = self.stance.feet;
        let height = up.upright(origin).z;
        let turn = |stance: &mut Stance, turned: &dyn Fn(Vec3) -> Vec3| {
            stance.ride = turned(stance.ride);
            stance.pinch.iter_mut().for_each(|pinch| pinch.way = turned(pinch.way));
        };
        let mut stance = Stance { feet: Vec3::ZERO, foothold: self.stance.foothold - height, ..self.stance };
        turn(&mut stance, &|vector| up.upright(vector));
        Stepper::with(world, (&self.body, self.limits), origin, &mut self.workspace, |stepper| {
            work(stepper, &mut stance)
        });
        turn(&mut stance, &|vector| up.native(vector));
        stance.feet = origin + up.native(stance.feet);
        stance.foothold += height;
        if stance.is_finite() {
            self.stance = stance;
        }
    }
}

impl World {
    /// As [`cast_ray`](Self::cast_ray), but the ray also meets those of `characters` that are on the layers of `mask`.
    /// It passes out of one that it begins in, as a shot does from its own eyes.
    pub fn cast_ray_among(
        &self,
        characters: &[Character],
        origin: Vec3,
        direction: Vec3,
        reach: f64,
        mask: u32,
    ) -> Option<WorldHit> {
        let mut first = self.cast_ray(origin, direction, reach, mask);
        for (index, character) in characters.iter().enumerate().filter(|(_, one)| one.body.layers & mask != 0) {
            let reach = first.map_or(reach, |first| first.hit.share);
            let hit = Volume::from(character.capsule()).cast_ray(origin, direction, reach);
            if let Some(hit) = hit.filter(|hit| hit.share > 0.0) {
                first = Some(WorldHit { what: Struck::Character(index), hit, face: None, triangle: None });
            }
        }
        first
    }
}
