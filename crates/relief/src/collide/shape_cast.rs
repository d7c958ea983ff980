//! Shape casts of a character's capsule against the candidates around it, and the impacts that they report.
//!
//! Three penetration depths, in units of the linear slop, keep rounding from snagging it. It comes to rest half a slop
//! from what stops it; only a move that would go more than a slop deep is stopped; and a position is undone if it is
//! deeper than one and a half.

use super::candidate::Candidate;
use super::narrow_phase::CapsuleContact;
use super::queries::Struck;
use super::report::Impact;
use super::stepper::Stepper;
use super::time_of_impact::time_of_impact;
use crate::geom::Vec3;

/// The gap at which a sweep comes to rest, in slops.
pub(super) const RESTING_GAP: f64 = 0.5;
/// How far beyond its target gap a time of impact may end, in slops.
const IMPACT_TOLERANCE: f64 = 0.125;
/// The deepest that a position may be, in slops: beyond a graze, with room for rounding.
pub(super) const DEEPEST: f64 = 1.5;
/// Lengths that differ by fewer slops than this count as equal: each may be off by a resting gap and a graze.
pub(super) const LEEWAY: f64 = 4.0;
/// Sliding along a surface must not count as approaching it because of rounding. This share of a motion is ignored.
const LEAST_APPROACH: f64 = 1e-9;
/// The most impacts that a step reports.
const MOST_IMPACTS: usize = 16;
/// Two impacts on one thing are the same if the cosine between their normals is above this.
const SAME_IMPACT: f64 = 0.98;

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

impl Stepper<'_> {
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
