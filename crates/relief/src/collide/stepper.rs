//! One character's view of the world for one step: its frame, and the candidates that the broad phase finds around it.

use std::cell::Cell;

use super::body::{Body, Limits};
use super::candidate::Candidate;
use super::nearby::Nearby;
use super::report::{Impact, StepReport};
use super::volume::{Volume, encloses};
use super::world::{Source, World};
use crate::geom::{Aabb, Capsule, Vec3};

/// Candidates are gathered this many radii beyond what is asked, so that a slide seldom gathers again.
const GATHER_MARGIN: f64 = 0.0625;

/// An upright plane that keeps one character out of another's room: `normal · shift ≥ -room`, from its start.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fence {
    pub normal: Vec3,
    pub room: f64,
    /// The other's index in the crowd.
    pub other: u32,
}

/// One character's view of the world for one step. Its frame has z up and lies about `origin`, so that survey
/// coordinates behave as small ones do. Positions are those of the feet.
pub(super) struct Stepper<'a> {
    pub world: &'a World,
    pub body: &'a Body,
    pub limits: Limits,
    /// Everything that reaches into `region`, the posed obstacles first.
    pub candidates: Vec<Candidate>,
    pub fences: &'a [Fence],
    pub impacts: &'a mut Vec<Impact>,
    pub report: &'a mut StepReport,
    /// The character's velocity, which impacts are measured by.
    pub pace: Vec3,
    /// Whether sweeps pass through obstacles that are under way.
    pub ignores_moving: bool,
    /// The slot of an obstacle that they pass through.
    pub ignored: Option<u32>,
    /// The depth to which sweeps may take it into what it is in already, and so across the seams of a mesh.
    pub tolerated: f64,
    /// The seconds before the end of their moves at which posed obstacles are seen; `None` if they are not.
    before: Option<f64>,
    region: Aabb,
    origin: Vec3,
    nearby: &'a mut Nearby,
}

/// What a character keeps for its stepper.
#[derive(Clone, Debug, Default)]
pub(super) struct Workspace {
    pub nearby: Nearby,
    pub impacts: Vec<Impact>,
    pub report: StepReport,
}

thread_local! {
    /// Kept between steps, so that a step allocates nothing.
    static CANDIDATES: Cell<Vec<Candidate>> = const { Cell::new(Vec::new()) };
}

impl<'a> Stepper<'a> {
    #[inline]
    pub fn with<T>(
        world: &'a World,
        (body, limits): (&'a Body, Limits),
        origin: Vec3,
        Workspace { nearby, impacts, report }: &'a mut Workspace,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut stepper = Self {
            world,
            body,
            limits,
            candidates: CANDIDATES.take(),
            fences: &[],
            impacts,
            report,
            pace: Vec3::ZERO,
            ignores_moving: false,
            ignored: None,
            tolerated: 0.0,
            before: Some(0.0),
            region: Aabb::EMPTY,
            origin,
            nearby,
        };
        let result = work(&mut stepper);
        CANDIDATES.set(stepper.candidates);
        result
    }

    /// A point of its frame, in the world.
    #[inline]
    pub fn in_world(&self, point: Vec3) -> Vec3 {
        self.origin + self.body.up.native(point)
    }

    #[inline]
    pub fn box_in_world(&self, region: Aabb) -> Aabb {
        let native = self.body.up.native_box(region);
        Aabb::new(native.min + self.origin, native.max + self.origin)
    }

    /// From now on sees the posed obstacles as they stood this many seconds before the end of their moves, or not at all.
    pub fn rewind(&mut self, before: Option<f64>) {
        self.before = before;
        self.region = Aabb::EMPTY;
    }

    /// How fast the obstacle in `slot` moves at a point.
    pub fn velocity_of(&self, slot: u32, point: Vec3) -> Vec3 {
        let before = self.before.unwrap_or(0.0);
        let velocity = self.world.movement(slot).map(|movement| movement.velocity_at(self.in_world(point), before));
        self.body.up.upright(velocity.unwrap_or_default())
    }

    #[inline]
    pub fn capsule(&self, feet: Vec3) -> Capsule {
        let Body { radius, height, .. } = *self.body;
        Capsule::new([Vec3 { z: feet.z + radius, ..feet }, Vec3 { z: feet.z + (height - radius), ..feet }], radius)
    }

    /// The box around the capsule as it goes from one position to another.
    #[inline]
    pub fn swept(&self, from: Vec3, to: Vec3) -> Aabb {
        let Body { radius, height, .. } = *self.body;
        Aabb::new(from.min(to) - Vec3::new(radius, radius, 0.0), from.max(to) + Vec3::new(radius, radius, height))
    }

    /// Makes `candidates` hold everything in `region`. Every test calls this, so none relies on a guess at the move.
    #[inline]
    pub fn cover(&mut self, region: Aabb) {
        if !encloses(self.region, region) {
            self.gather(region);
        }
    }

    fn gather(&mut self, region: Aabb) {
        let region = region.grown(self.body.radius * GATHER_MARGIN);
        let in_world = self.box_in_world(region);
        let middle = region.center();
        let Self { world, body, origin, .. } = *self;
        let offer = |candidates: &mut Vec<Candidate>, source: Source, volume: &Volume| {
            let volume = volume.shifted(-origin).upright(body.up);
            let bounds = volume.bounds();
            if bounds.overlaps(region) {
                candidates.push(Candidate::new(volume, bounds, source, body, middle));
            }
        };
        let candidates = &mut self.candidates;
        candidates.clear();
        if let Some(before) = self.before {
            world.movements_in(in_world, body.mask, |slot, movement| {
                let first = candidates.len();
                let mut add = |face, volume: &Volume| offer(candidates, Source { slot, face }, volume);
                movement.rest.posed_volumes_in(movement.pose_before(before), in_world, &mut add);
                for candidate in &mut candidates[first..] {
                    candidate.is_posed = true;
                    candidate.moves = movement.seconds > 0.0;
                }
            });
            // Of two that stop a sweep at once the first counts, so a turntable that is flush with the floor is ridden.
            candidates.sort_unstable_by_key(|candidate| candidate.source);
        }
        self.nearby.volumes_in(world, in_world, body.mask, |source, volume| offer(candidates, source, volume));
        world.ground().triangles_in(in_world, |triangle| {
            if triangle.bounds().overlaps(in_world) {
                offer(candidates, Source::GROUND, &triangle.into());
            }
        });
        self.region = region;
        self.report.tests = self.report.tests.saturating_add(self.candidates.len() as u32);
    }
}
