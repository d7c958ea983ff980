//! Depenetration: moving a capsule out of what it overlaps, without taking it through anything.
//!
//! 1. Each contact gives a half-space of shifts that clear it. Take the shortest shift within all those found so far,
//!    by an active-set method.
//! 2. Sweep that shift. Whatever stops it, or still overlaps at its end, adds a half-space.
//! 3. If there is no such shift, the capsule is crushed. It gives way as far as the sweep allows, and stays.
//!
//! A capsule that is put down with something through its axis has no contact normal to go by. It takes the nearest
//! free position to which the centre of its lower sphere can go in a straight line.

use super::body::Body;
use super::candidate::{Candidate, PIERCED};
use super::narrow_phase::CapsuleContact;
use super::shape_cast::{Blocker, DEEPEST, LEEWAY};
use super::stance::{Pinch, Stance};
use super::stepper::Stepper;
use super::volume::Volume;
use crate::geom::{Capsule, Vec3};

/// Depenetration begins at the first depth and ends at the second, in slops, so that it does not begin again.
const PUSH_FROM: f64 = 0.5;
const PUSH_TO: f64 = 0.25;
/// The most half-spaces that one push takes into account.
const MOST_PLANES: usize = 12;
/// A shift of more than this many depths is out of a wedge sharper than 7°, which holds fast instead of squirting it out.
const STEEPEST_WEDGE: f64 = 8.0;
/// Planes count as parallel if the determinant of their normals is below this.
const PARALLEL: f64 = 1e-9;
/// A normal whose cosine with a direction is below this opposes it.
const OPPOSED: f64 = -0.5;
/// A pierced capsule tries positions from this many radii away, each ring so much farther than the last.
const FIRST_RING: f64 = 0.125;
const RING_GROWTH: f64 = 1.2;
/// A character that is set down within this many radii above the ground stands on it at once.
pub(super) const FIRST_SNAP: f64 = 0.125;

/// How much room a capsule has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fit {
    Clear,
    /// It is this many slops deep in something, and may move in any way that takes it no deeper.
    Crushed(f64),
    /// Something has reached its axis, and it cannot move.
    Held,
}

/// The shifts with `normal · shift ≥ least`.
#[derive(Clone, Copy, Default)]
struct HalfSpace {
    normal: Vec3,
    least: f64,
}

impl HalfSpace {
    /// What clears a contact that was found after `shift`.
    fn clearing(contact: &CapsuleContact, shift: Vec3) -> Self {
        Self { normal: contact.normal, least: contact.normal.dot(shift) + (-contact.gap).max(0.0) }
    }
}

/// The shortest shift in all the half-spaces that lies on the plane of the last.
fn shortest_shift(spaces: &[HalfSpace]) -> Option<Vec3> {
    let (a, earlier) = spaces.split_last()?;
    let rounding = PARALLEL * spaces[0].least;
    let on_three = |b: &HalfSpace, c: &HalfSpace| {
        let [bc, ca, ab] = [b.normal.cross(c.normal), c.normal.cross(a.normal), a.normal.cross(b.normal)];
        let determinant = a.normal.dot(bc);
        (determinant.abs() > PARALLEL).then(|| (bc * a.least + ca * b.least + ab * c.least) / determinant)
    };
    let on_two = earlier.iter().map(|b| on_three(b, &HalfSpace { normal: a.normal.cross(b.normal), least: 0.0 }));
    let pairs = earlier.iter().enumerate().flat_map(|(nth, b)| earlier[..nth].iter().map(move |c| (b, c)));
    let shifts = [Some(a.normal * a.least)].into_iter().chain(on_two).chain(pairs.map(|(b, c)| on_three(b, c)));
    let allowed = shifts.flatten().filter(|&shift| earlier.iter().all(|b| b.normal.dot(shift) >= b.least - rounding));
    allowed.min_by(|p, q| p.length_squared().total_cmp(&q.length_squared()))
}

impl Stepper<'_> {
    /// Pushes the capsule clear if there is room on its own side. With `may_escape` it also looks for a way out of
    /// what pierces it, which is wrong for something that has only just been pressed into it.
    #[inline]
    pub fn recover(&mut self, stance: &mut Stance, may_escape: bool) -> Fit {
        if !stance.crushed && self.deepest(stance.feet, PUSH_FROM).is_none() {
            return Fit::Clear;
        }
        let fences = std::mem::take(&mut self.fences);
        let start = stance.feet;
        let fit = self.push_out(stance, may_escape && !stance.crushed);
        self.fences = fences;
        self.report.pushed |= stance.feet.distance(start) > LEEWAY * self.limits.slop;
        stance.foothold += stance.feet.z - start.z;
        stance.crushed = fit != Fit::Clear;
        stance.pinch = stance.pinch.filter(|_| stance.crushed);
        fit
    }

    fn push_out(&mut self, stance: &mut Stance, may_escape: bool) -> Fit {
        let feet = stance.feet;
        let slop = self.limits.slop;
        if stance.pinch.is_some_and(|pinch| self.is_overtaken(feet, pinch)) {
            return self.release(stance);
        }
        let Some((first, index)) = self.deepest(feet, PUSH_FROM) else { return Fit::Clear };
        let Candidate { source, is_posed, moves, .. } = self.candidates[index];
        if first.gap <= -PIERCED * self.body.radius {
            let Some(free) = may_escape.then(|| self.escape(feet, first)).flatten() else {
                return self.release(stance);
            };
            stance.feet = free;
            return Fit::Clear;
        }
        if moves {
            self.note(&first, Blocker::Candidate(index));
        }
        if let Some(shift) = self.clearing_shift(feet, &first) {
            stance.feet += shift;
            return Fit::Clear;
        } else if first.gap >= -DEEPEST * slop {
            return Fit::Clear;
        }
        let shift = first.normal * -first.gap;
        stance.feet += shift * self.sweep(feet, shift).map_or(1.0, |hit| hit.share);
        let Some((left, _)) = self.deepest(stance.feet, DEEPEST) else { return Fit::Clear };
        if is_posed {
            stance.pinch.get_or_insert(Pinch { by: self.world.key_of(source.slot), way: first.normal });
        }
        Fit::Crushed(-left.gap / slop)
    }

    /// Moves one that is held ahead of what pinches it, if room has opened there, as when it crouches.
    fn release(&mut self, stance: &mut Stance) -> Fit {
        let Some(Pinch { by, way }) = stance.pinch else { return Fit::Held };
        let Body { radius, height, .. } = *self.body;
        self.ignored = Some(by.slot);
        let room = height * self.sweep(stance.feet, way * height).map_or(1.0, |hit| hit.share);
        self.ignored = None;
        let mut positions = distances(radius, room).map(|distance| stance.feet + way * distance);
        let Some(free) = positions.find(|&position| self.deepest(position, PUSH_TO).is_none()) else {
            return Fit::Held;
        };
        stance.feet = free;
        Fit::Clear
    }

    /// Whether what pinches it touches it from the side toward which it pushed.
    fn is_overtaken(&mut self, feet: Vec3, pinch: Pinch) -> bool {
        let touch = LEEWAY * self.limits.slop;
        self.cover(self.swept(feet, feet).grown(touch));
        let capsule = self.capsule(feet);
        let own = self.candidates.iter().filter(|one| one.is_posed && self.world.key_of(one.source.slot) == pinch.by);
        own.map(|one| one.contact(&capsule))
            .any(|contact| contact.gap < touch && contact.normal.dot(pinch.way) < OPPOSED)
    }

    fn clearing_shift(&mut self, feet: Vec3, first: &CapsuleContact) -> Option<Vec3> {
        let longest = STEEPEST_WEDGE * -first.gap;
        let mut spaces = [HalfSpace::clearing(first, Vec3::ZERO); MOST_PLANES + 1];
        for count in 1..=MOST_PLANES {
            let shift = shortest_shift(&spaces[..count]).filter(|shift| shift.length() <= longest)?;
            self.tolerated = -first.gap;
            let hit = self.sweep(feet, shift);
            self.tolerated = 0.0;
            let left = self.deepest(feet + shift, PUSH_TO);
            // A face that it is in from the start counts before the seams of its neighbours, which stop a sweep as soon.
            let at_start = left.map(|(_, index)| self.candidates[index].contact(&self.capsule(feet)));
            let unmet =
                at_start.filter(|one| one.gap.max(one.gap + one.normal.dot(shift)) < -PUSH_TO * self.limits.slop);
            spaces[count] = match (hit, unmet, left) {
                (Some(_), Some(contact), _) => HalfSpace::clearing(&contact, Vec3::ZERO),
                (Some(hit), ..) => HalfSpace::clearing(&CapsuleContact { gap: 0.0, ..hit.contact }, shift * hit.share),
                (None, _, Some((contact, _))) => HalfSpace::clearing(&contact, shift),
                (None, _, None) => return Some(shift),
            };
        }
        None
    }

    /// The nearest free position on its own side of everything, for a capsule that `first` pierces.
    fn escape(&mut self, feet: Vec3, first: CapsuleContact) -> Option<Vec3> {
        let radius = self.body.radius;
        let center = feet + Vec3::Z * radius;
        let holders = self.candidates.iter().filter(|candidate| holds(candidate, center));
        let reach = self.body.height + holders.map(|candidate| candidate.bounds.size().length()).fold(0.0, f64::max);
        let is_sunken = !self.has_floor(feet);
        let was_buried = self.is_buried(feet);

        // The shortest way out of a floor may be down through it.
        let mut pushed = feet;
        let mut contact = Some(first);
        for _ in 0..MOST_PLANES {
            let Some(next) = contact.filter(|next| next.gap > -radius || next.normal.z >= OPPOSED) else { break };
            pushed += next.normal * -next.gap;
            contact = self.deepest(pushed, PUSH_TO).map(|(contact, _)| contact);
        }

        let level =
            [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [0.7, 0.7], [-0.7, -0.7], [0.7, -0.7], [-0.7, 0.7]];
        let around = |z: f64| level.map(|[x, y]| Vec3::new(x, y, z));
        let ways = || [Vec3::Z].into_iter().chain(around(0.0)).chain(around(0.5)).chain([Vec3::Z * -0.33]);
        let rings = distances(radius, reach).flat_map(|distance| ways().map(move |way| feet + way * distance));
        [pushed].into_iter().chain(rings).find(|&position| {
            self.deepest(position, PUSH_TO).is_none()
                && (was_buried || !self.is_buried(position))
                && self.is_reachable(feet, position, is_sunken)
        })
    }

    /// Whether the feet stand on something, or are over a floor. If not, a level face through the axis is the floor.
    fn has_floor(&mut self, feet: Vec3) -> bool {
        let Body { radius, height, .. } = *self.body;
        self.cover(self.swept(feet, feet - Vec3::Z * height));
        let foot = Capsule::new([feet + Vec3::Z * radius; 2], radius);
        self.candidates.iter().any(|candidate| {
            let contact = candidate.contact(&foot);
            let is_touched = contact.gap <= FIRST_SNAP * radius && contact.normal.z >= self.limits.level;
            let is_below = candidate.volume.cast_ray(foot.ends[0], -Vec3::Z, height).is_some_and(|hit| hit.share > 0.0);
            is_touched || (is_below && candidate.normal.z >= 0.0)
        })
    }

    /// Whether the lower sphere's centre meets nothing on its way but what it is in, and the floor if it is sunken.
    fn is_reachable(&mut self, from: Vec3, to: Vec3, is_sunken: bool) -> bool {
        self.cover(self.swept(from, to));
        let start = self.capsule(from);
        let is_floor = |candidate: &Candidate, normal: Vec3| {
            is_sunken && normal.z <= -self.limits.level && candidate.contact(&start).gap <= -PIERCED * start.radius
        };
        self.candidates.iter().all(|candidate| {
            let hit = candidate.volume.cast_ray(start.ends[0], to - from, 1.0);
            hit.is_none_or(|hit| hit.share == 0.0 || is_floor(candidate, hit.normal))
        })
    }

    fn is_buried(&self, feet: Vec3) -> bool {
        self.world.ground_over(self.body, self.in_world(feet)).is_some()
    }
}

/// The distances up to `reach` at which a free position is looked for.
fn distances(radius: f64, reach: f64) -> impl Iterator<Item = f64> {
    let all = std::iter::successors(Some(radius * FIRST_RING), |distance| Some(distance * RING_GROWTH));
    all.take_while(move |&distance| distance <= reach)
}

/// Whether a solid has `point` in it.
fn holds(candidate: &Candidate, point: Vec3) -> bool {
    !matches!(candidate.volume, Volume::Triangle(_)) && candidate.contact(&Capsule::new([point; 2], 0.0)).gap <= 0.0
}
