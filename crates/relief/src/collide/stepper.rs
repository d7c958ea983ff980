//! What a character's capsule meets: the candidates around it, and shape casts against them.
//!
//! Three penetration depths, in units of the linear slop, keep rounding from snagging it. It comes to rest half a slop
//! from what stops it; only a move that would go more than a slop deep is stopped; and a position is undone if it is
//! deeper than one and a half.
//!
//! The gap to a convex volume is a convex function of the position, so each contact that is worked out gives a
//! separating plane that bounds it from below everywhere. Most later tests of a step end at that one dot product.

use std::cell::Cell;

use super::body::{Body, Limits};
use super::narrow_phase::CapsuleContact;
use super::nearby::Nearby;
use super::queries::Struck;
use super::report::{Impact, StepReport};
use super::time_of_impact::time_of_impact;
use super::volume::{Volume, encloses};
use super::world::{Source, World};
use crate::geom::{Aabb, Capsule, Vec3};

/// The gap at which a sweep comes to rest, in slops.
pub(super) const RESTING_GAP: f64 = 0.5;
/// How far beyond its target gap a time of impact may end, in slops.
const IMPACT_TOLERANCE: f64 = 0.125;
/// The deepest that a position may be, in slops: beyond a graze, with room for rounding.
pub(super) const DEEPEST: f64 = 1.5;
/// Lengths that differ by fewer slops than this count as equal: each may be off by a resting gap and a graze.
pub(super) const LEEWAY: f64 = 4.0;
/// A contact this many radii deep is of something that reaches the axis, and its normal no longer tells a side.
pub(super) const PIERCED: f64 = 0.999;
/// Candidates are gathered this many radii beyond what is asked, so that a slide seldom gathers again.
const GATHER_MARGIN: f64 = 0.0625;
/// Sliding along a surface must not count as approaching it because of rounding. This share of a motion is ignored.
const LEAST_APPROACH: f64 = 1e-9;
/// The most impacts that a step reports.
const MOST_IMPACTS: usize = 16;
/// Two impacts on one thing are the same if the cosine between their normals is above this.
const SAME_IMPACT: f64 = 0.98;

/// An upright plane that keeps one character out of another's room: `normal · shift ≥ -room`, from its start.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fence {
    pub normal: Vec3,
    pub room: f64,
    /// The other's index in the crowd.
    pub other: u32,
}

/// A volume that the broad phase found near the character, in the stepper's frame.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub bounds: Aabb,
    /// The separating plane: the gap at any feet is at least `apart · feet + offset`.
    apart: Vec3,
    offset: f64,
    pub source: Source,
    /// Whether it belongs to a posed obstacle, and whether that is under way.
    pub is_posed: bool,
    pub moves: bool,
    /// A triangle's unit normal, or zero.
    pub normal: Vec3,
    pub volume: Volume,
}

/// What stopped a sweep.
#[derive(Clone, Copy)]
pub(super) struct SweepHit {
    pub share: f64,
    pub contact: CapsuleContact,
    pub by: Blocker,
}

#[derive(Clone, Copy)]
pub(super) enum Blocker {
    /// The index in [`Stepper::candidates`], good until the next sweep.
    Candidate(usize),
    /// The fence of the character with this index.
    Fence(u32),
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

impl Candidate {
    /// `middle` chooses the side of a triangle whose plane is its first separating one.
    #[inline]
    fn new(volume: Volume, bounds: Aabb, source: Source, body: &Body, middle: Vec3) -> Self {
        let normal = volume.face_normal();
        let mut apart = Vec3::ZERO;
        let mut offset = f64::NEG_INFINITY;
        if let Volume::Triangle(triangle) = &volume {
            apart = normal * 1f64.copysign(normal.dot(middle - triangle.0[0]));
            let nearer_end = if apart.z < 0.0 { body.height - body.radius } else { body.radius };
            offset = apart.z * nearer_end - apart.dot(triangle.0[0]) - body.radius;
        }
        Self { bounds, apart, offset, source, is_posed: false, moves: false, normal, volume }
    }

    #[inline]
    pub fn contact(&self, capsule: &Capsule) -> CapsuleContact {
        self.volume.contact_with(self.normal, capsule)
    }

    /// The contact of the capsule whose feet are at `feet`, which becomes the separating plane.
    #[inline]
    fn measure(&mut self, capsule: &Capsule, feet: Vec3) -> CapsuleContact {
        let contact = self.contact(capsule);
        if contact.gap > -PIERCED * capsule.radius {
            self.apart = contact.normal;
            self.offset = contact.gap - contact.normal.dot(feet);
        }
        contact
    }

    #[inline]
    fn least_gap(&self, feet: Vec3) -> f64 {
        self.apart.dot(feet) + self.offset
    }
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

    /// A shape cast: the first thing that stops the capsule on its way from `from` by `motion`. What it is in already
    /// stops it only from going deeper.
    pub fn sweep(&mut self, from: Vec3, motion: Vec3) -> Option<SweepHit> {
        let path = self.swept(from, from + motion);
        self.cover(path);
        let capsule = self.capsule(from);
        let slop = self.limits.slop;
        let least_approach = LEAST_APPROACH * motion.abs().max_element();
        let mut first = None;
        let mut limit = 1.0;
        for fence in self.fences {
            let room = fence.normal.dot(from) + fence.room;
            let approach = -fence.normal.dot(motion);
            if approach > least_approach && room + slop < approach * limit {
                limit = room.max(0.0) / approach;
                let point = capsule.ends[0].lerp(capsule.ends[1], 0.5) + motion * limit - fence.normal * capsule.radius;
                let contact = CapsuleContact { gap: 0.0, normal: fence.normal, point };
                first = Some(SweepHit { share: limit, contact, by: Blocker::Fence(fence.other) });
            }
        }
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            if limit == 0.0 {
                break;
            }
            let least_gap = candidate.least_gap(from) + (candidate.apart.dot(motion) * limit).min(0.0);
            if least_gap >= -slop || !candidate.bounds.overlaps(path) || (candidate.moves && self.ignores_moving) {
                continue;
            }
            if self.ignored == Some(candidate.source.slot) {
                continue;
            }
            let start = candidate.measure(&capsule, from);
            let approach = -start.normal.dot(motion);
            if approach <= least_approach || (start.gap < -slop && approach * limit - start.gap <= self.tolerated) {
                continue;
            }
            let contact_at = |share: f64| candidate.contact(&capsule.shifted(motion * share));
            let Some(deep) = time_of_impact(contact_at, motion, (0.0, start), [-slop, slop * IMPACT_TOLERANCE], limit)
            else {
                continue;
            };
            let (share, contact) = if start.gap <= slop * (RESTING_GAP + IMPACT_TOLERANCE) {
                (0.0, start)
            } else if deep.1.normal == start.normal {
                ((start.gap - slop * RESTING_GAP) / approach, CapsuleContact { gap: slop * RESTING_GAP, ..deep.1 })
            } else {
                time_of_impact(contact_at, motion, (0.0, start), [slop * RESTING_GAP, slop * IMPACT_TOLERANCE], deep.0)
                    .unwrap_or((0.0, start))
            };
            limit = share;
            first = Some(SweepHit { share, contact, by: Blocker::Candidate(index) });
        }
        first
    }

    /// The same, for a motion that is likely to be stopped within `near`. It then gathers nothing beyond that.
    #[inline]
    pub fn sweep_near_first(&mut self, from: Vec3, motion: Vec3, near: f64) -> Option<SweepHit> {
        let part = near / motion.abs().max_element();
        if part < 1.0
            && let Some(hit) = self.sweep(from, motion * part)
        {
            return Some(SweepHit { share: hit.share * part, ..hit });
        }
        self.sweep(from, motion)
    }

    /// The deepest contact of the capsule at `feet` and its candidate's index, if it is deeper than this many slops.
    pub fn deepest(&mut self, feet: Vec3, slops: f64) -> Option<(CapsuleContact, usize)> {
        let region = self.swept(feet, feet);
        self.cover(region);
        let capsule = self.capsule(feet);
        let mut level = -slops * self.limits.slop;
        let mut deepest = None;
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            if candidate.least_gap(feet) < level && candidate.bounds.overlaps(region) {
                let contact = candidate.measure(&capsule, feet);
                if contact.gap < level {
                    level = contact.gap;
                    deepest = Some((contact, index));
                }
            }
        }
        deepest
    }

    /// Reports an impact.
    pub fn note(&mut self, contact: &CapsuleContact, by: Blocker) {
        let mut impact = Impact {
            what: Struck::Ground,
            face: None,
            point: self.in_world(contact.point),
            normal: self.body.up.native(contact.normal),
            speed: -self.pace.dot(contact.normal),
        };
        match by {
            Blocker::Fence(other) => impact.what = Struck::Character(other as usize),
            Blocker::Candidate(index) => {
                let Candidate { source, moves, .. } = self.candidates[index];
                impact.what = self.world.struck(source);
                impact.face = source.face();
                if moves {
                    impact.speed += self.velocity_of(source.slot, contact.point).dot(contact.normal);
                }
            }
        }
        let is_same = |other: &Impact| other.what == impact.what && other.normal.dot(impact.normal) > SAME_IMPACT;
        if impact.speed > 0.0 && self.impacts.len() < MOST_IMPACTS && !self.impacts.iter().any(is_same) {
            self.impacts.push(impact);
        }
    }
}
