//! What a character's capsule meets: the candidates around it, shape casts against them, and depenetration.
//!
//! Three penetration depths, in units of the linear slop, keep rounding from snagging it. It comes to rest half a slop
//! from what stops it; only a move that would go more than a slop deep is stopped; and a position is undone if it is
//! deeper than one and a half.

use std::cell::Cell;

use super::body::{Body, Limits};
use super::narrow_phase::CapsuleContact;
use super::time_of_impact::time_of_impact;
use super::volume::{Volume, encloses};
use super::world::{Nearby, World};
use crate::geom::{Aabb, Capsule, Vec3};

/// The gap at which a sweep comes to rest, in slops.
const RESTING_GAP: f64 = 0.5;
/// How far beyond its target gap a time of impact may end, in slops.
const IMPACT_TOLERANCE: f64 = 0.125;
/// The deepest that a position may be, in slops: beyond a graze, with room for rounding.
pub(super) const DEEPEST: f64 = 1.5;
/// Depenetration begins at the first depth and ends at the second, in slops, so that it does not begin again.
const PUSH_FROM: f64 = 0.5;
const PUSH_TO: f64 = 0.25;
/// A capsule that this many pushes along the deepest normal do not free is wedged.
const MOST_PUSHES: usize = 32;
/// A wedged capsule tries positions from this many radii away, each ring so much farther than the last, for so many
/// rings: out to some 300 million radii.
const FIRST_RING: f64 = 0.125;
const RING_GROWTH: f64 = 1.2;
const RINGS: usize = 120;
/// Candidates are gathered this many radii beyond what is asked, so that a slide seldom gathers again.
const GATHER_MARGIN: f64 = 0.0625;
/// Sliding along a surface must not count as approaching it because of rounding. This share of a motion is ignored.
const LEAST_APPROACH: f64 = 1e-9;

/// An upright plane that keeps one character out of another's room: `normal · shift ≥ -room`, from its start.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fence {
    pub normal: Vec3,
    pub room: f64,
}

/// A volume that the broad phase found near the character, about the mover's origin.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub volume: Volume,
    pub bounds: Aabb,
    /// A triangle's unit normal, or zero.
    pub normal: Vec3,
    /// How far the triangle's plane is from the origin along the normal.
    offset: f64,
}

/// What stopped a sweep.
#[derive(Clone, Copy)]
pub(super) struct SweepHit {
    pub share: f64,
    pub normal: Vec3,
    pub point: Vec3,
    /// The index in [`Mover::candidates`], good until the next sweep; `None` for a fence.
    pub candidate: Option<usize>,
}

/// One character's view of the world for one step. Positions are those of its feet, about `origin`.
pub(super) struct Mover<'a> {
    pub body: &'a Body,
    pub limits: Limits,
    /// Everything that reaches into `region`.
    pub candidates: Vec<Candidate>,
    pub tests: u32,
    region: Aabb,
    world: &'a World,
    origin: Vec3,
    nearby: &'a mut Nearby,
    fences: &'a [Fence],
}

thread_local! {
    /// Kept between steps, so that a step allocates nothing.
    static CANDIDATES: Cell<Vec<Candidate>> = const { Cell::new(Vec::new()) };
}

impl Candidate {
    #[inline]
    pub fn contact(&self, capsule: &Capsule) -> CapsuleContact {
        self.volume.contact_with(self.normal, capsule)
    }

    /// Whether its plane alone shows that `capsule` keeps a gap of `level` all along `motion`.
    #[inline]
    fn plane_clears(&self, capsule: &Capsule, motion: Vec3, level: f64) -> bool {
        let low = self.normal.dot(capsule.ends[0]) - self.offset;
        let axis = self.normal.z * (capsule.ends[1].z - capsule.ends[0].z);
        let drift = self.normal.dot(motion);
        let middle = low + 0.5 * (axis + drift);
        let spread = 0.5 * (axis.abs() + drift.abs());
        middle.abs() - spread - capsule.radius >= level
    }
}

impl<'a> Mover<'a> {
    #[inline]
    pub fn with<T>(
        world: &'a World,
        (body, limits): (&'a Body, Limits),
        origin: Vec3,
        nearby: &'a mut Nearby,
        fences: &'a [Fence],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let candidates = CANDIDATES.take();
        let mut mover = Self { body, limits, candidates, tests: 0, region: Aabb::EMPTY, world, origin, nearby, fences };
        let result = work(&mut mover);
        CANDIDATES.set(mover.candidates);
        result
    }

    #[inline]
    pub fn capsule(&self, feet: Vec3) -> Capsule {
        Capsule::standing(feet, self.body.radius, self.body.height)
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
        let origin = self.origin;
        let candidates = &mut self.candidates;
        candidates.clear();
        let in_world = Aabb::new(region.min + origin, region.max + origin);
        self.world.volumes_near(in_world, self.body.mask, self.nearby, |volume| {
            let volume = volume.shifted(-origin);
            let bounds = volume.bounds();
            if bounds.overlaps(region) {
                let normal = volume.face_normal();
                let offset = if let Volume::Triangle(triangle) = &volume { normal.dot(triangle.0[0]) } else { 0.0 };
                candidates.push(Candidate { volume, bounds, normal, offset });
            }
        });
        self.region = region;
        self.tests = self.tests.saturating_add(self.candidates.len() as u32);
    }

    /// A shape cast: the first thing that stops the capsule on its way from `from` by `motion`.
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
                first = Some(SweepHit { share: limit, normal: fence.normal, point: from, candidate: None });
            }
        }
        for (index, candidate) in self.candidates.iter().enumerate() {
            if limit == 0.0 {
                break;
            } else if !candidate.bounds.overlaps(path) || candidate.plane_clears(&capsule, motion * limit, -slop) {
                continue;
            }
            let start = candidate.contact(&capsule);
            let approach = -start.normal.dot(motion);
            if approach <= least_approach {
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
                ((start.gap - slop * RESTING_GAP) / approach, deep.1)
            } else {
                time_of_impact(contact_at, motion, (0.0, start), [slop * RESTING_GAP, slop * IMPACT_TOLERANCE], deep.0)
                    .unwrap_or((0.0, start))
            };
            limit = share;
            first = Some(SweepHit { share, normal: contact.normal, point: contact.point, candidate: Some(index) });
        }
        first
    }

    /// The deepest contact of the capsule at `feet`, if it is deeper than this many slops.
    pub fn deepest(&mut self, feet: Vec3, slops: f64) -> Option<CapsuleContact> {
        let region = self.swept(feet, feet);
        self.cover(region);
        let capsule = self.capsule(feet);
        let mut level = -slops * self.limits.slop;
        let mut deepest = None;
        for candidate in &self.candidates {
            if candidate.bounds.overlaps(region) && !candidate.plane_clears(&capsule, Vec3::ZERO, level) {
                let contact = candidate.contact(&capsule);
                if contact.gap < level {
                    level = contact.gap;
                    deepest = Some(contact);
                }
            }
        }
        deepest
    }

    /// A position near `feet` that is clear, or `None` if `feet` will do or there is none.
    pub fn depenetrate(&mut self, feet: Vec3) -> Option<Vec3> {
        let first = self.deepest(feet, PUSH_FROM)?;
        let mut at = feet;
        let mut contact = first;
        for _ in 0..MOST_PUSHES {
            // With its axis through something, the shortest way out may be through the floor.
            if contact.gap <= -self.body.radius && contact.normal.z < -0.5 {
                break;
            }
            at += contact.normal * -contact.gap;
            match self.deepest(at, PUSH_TO) {
                Some(next) => contact = next,
                None => return Some(at),
            }
        }
        if first.gap >= -DEEPEST * self.limits.slop {
            return None;
        }
        // Wedged: try ever farther positions, upward first and downward last.
        let level =
            [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [0.7, 0.7], [-0.7, -0.7], [0.7, -0.7], [-0.7, 0.7]];
        let around = |z: f64| level.map(|[x, y]| Vec3::new(x, y, z));
        let ways = || [Vec3::Z].into_iter().chain(around(0.0)).chain(around(0.5)).chain([Vec3::Z * -0.33]);
        let distances =
            std::iter::successors(Some(self.body.radius * FIRST_RING), |distance| Some(distance * RING_GROWTH))
                .take(RINGS);
        let mut positions = distances.flat_map(|distance| ways().map(move |way| feet + way * distance));
        positions.find(|&position| self.deepest(position, PUSH_TO).is_none() && !self.is_buried(position))
    }

    fn is_buried(&self, feet: Vec3) -> bool {
        let feet = self.origin + feet;
        self.world.ground().height(feet.x, feet.y).is_some_and(|z| z > feet.z + self.body.radius)
    }
}
