//! What a character can stand on: gentle faces, and the edges of steps, kerbs and rails.

use super::body::{Body, Limits};
use super::candidate::Candidate;
use super::narrow_phase::CapsuleContact;
use super::report::Footing;
use super::shape_cast::{Blocker, LEEWAY, SweepHit};
use super::stance::Stance;
use super::stepper::{Stepper, Workspace};
use super::volume::Volume;
use super::world::{Source, World};
use crate::geom::{Aabb, Capsule, Vec3};

/// A normal whose z is not above this touches the capsule's side, not its foot.
const UNDERFOOT: f64 = 0.02;
/// The least depth of a tread, in radii. Shallower, and courses of brick are a ladder; deeper, and steep stairs a wall.
const TREAD: f64 = 1.0 / 3.0;
/// A probe is let down from this many radii above the position that it tries.
const PROBE_LIFT: f64 = 0.02;

/// What a character came down on, or up against.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    /// That of the point that bears it.
    pub height: f64,
    pub gradient: [f64; 2],
    contact: CapsuleContact,
    /// The surface's own normal.
    normal: Vec3,
    source: Source,
    is_posed: bool,
}

#[inline]
pub(super) fn gradient_of(normal: Vec3) -> [f64; 2] {
    [-normal.x / normal.z, -normal.y / normal.z]
}

impl Stepper<'_> {
    /// What `hit` would be as a landing on the level.
    #[inline]
    pub fn landing(&self, hit: &SweepHit) -> Landing {
        let contact = hit.contact;
        let candidate = if let Blocker::Candidate(index) = hit.by { Some(&self.candidates[index]) } else { None };
        let is_gentle = contact.normal.z >= self.limits.level;
        let tread =
            candidate.and_then(|one| self.tread_of(one, contact.point)).or_else(|| self.tread_at(contact.point));
        Landing {
            height: contact.point.z,
            gradient: [0.0; 2],
            contact,
            normal: tread.unwrap_or(if is_gentle { contact.normal } else { Vec3::Z }),
            source: candidate.map_or(Source::GROUND, |candidate| candidate.source),
            is_posed: candidate.is_some_and(|candidate| candidate.is_posed),
        }
    }

    /// Stands it at `feet`.
    #[inline]
    pub fn land(&mut self, stance: &mut Stance, feet: Vec3, landing: &Landing) {
        let slot = landing.source.slot;
        stance.feet = feet;
        stance.rise = 0.0;
        stance.grounded = true;
        stance.foothold = landing.height;
        stance.gradient = landing.gradient;
        stance.incline = gradient_of(landing.normal);
        stance.support = landing.is_posed.then(|| self.world.key_of(slot));
        stance.ride = if landing.is_posed { self.velocity_of(slot, feet) } else { Vec3::ZERO };
        self.report.ground = Some(Footing {
            what: self.world.struck(landing.source),
            face: landing.source.face(),
            point: self.in_world(landing.contact.point),
            normal: self.body.up.native(landing.normal),
            velocity: self.body.up.native(stance.ride),
        });
    }

    /// Reports the end of a fall or of a jump as an impact.
    pub fn note_landing(&mut self, landing: &Landing) {
        if let Some(index) = self.candidates.iter().position(|candidate| candidate.source == landing.source) {
            self.note(&landing.contact, Blocker::Candidate(index));
        }
    }

    /// The upward normal of a gentle face of `candidate` that holds `point`, which is on the candidate.
    #[inline]
    fn tread_of(&self, candidate: &Candidate, point: Vec3) -> Option<Vec3> {
        let upward = |normal: Vec3| Some(normal * normal.z.signum()).filter(|up| up.z >= self.limits.level);
        match &candidate.volume {
            Volume::Triangle(_) => upward(candidate.normal),
            Volume::Box(block) => (0..3).find_map(|axis| {
                let top = block.half()[axis] - LEEWAY * self.limits.slop;
                upward(block.axes()[axis]).filter(|&up| (point - block.center()).dot(up) >= top)
            }),
            Volume::Sphere(_) | Volume::Capsule(_) => None,
        }
    }

    /// The same for any candidate that touches `point`, since an edge may be met as part of the riser.
    fn tread_at(&self, point: Vec3) -> Option<Vec3> {
        let touch = LEEWAY * self.limits.slop;
        let probe = Capsule::new([point; 2], 0.0);
        let near = self.candidates.iter().filter(|candidate| candidate.bounds.grown(touch).contains(point));
        let mut treads = near.filter_map(|candidate| Some((candidate, self.tread_of(candidate, point)?)));
        treads.find(|(candidate, _)| candidate.contact(&probe).gap <= touch).map(|(_, normal)| normal)
    }

    /// Whether it can stand where its rounded foot touches something steeply: on the edge of a step, or on a kerb,
    /// rail or stone lower than a step. On the edge of a drop, on a thin ledge or on a steep slope it cannot.
    pub fn can_perch(&mut self, feet: Vec3, hit: &SweepHit, stood: Option<f64>) -> bool {
        let CapsuleContact { point, normal, .. } = hit.contact;
        let (Blocker::Candidate(index), Some(outward)) = (hit.by, normal.in_plan().normalized()) else { return false };
        if normal.z <= UNDERFOOT {
            return false;
        }
        let top = self.candidates[index].bounds.max.z;
        let is_on_tread = self.tread_at(point).is_some() && self.has_depth(point, -outward);
        if is_on_tread && stood.is_some_and(|z| feet.z >= z - self.limits.slop) {
            return true;
        }
        let lowest = if is_on_tread { point.z } else { top } - self.body.step - LEEWAY * self.limits.slop;
        // On steep stairs the next tread down may end before the feet.
        let beside = point + outward * (TREAD * self.body.radius);
        let starts = [Some(feet), is_on_tread.then_some(beside)];
        starts.into_iter().flatten().any(|start| {
            self.floor_under(start, lowest).is_some_and(|floor| is_on_tread || self.is_broad(floor, outward))
        })
    }

    /// Whether nothing steep rises within a tread's depth of `point`, in the level direction `inward`.
    fn has_depth(&mut self, point: Vec3, inward: Vec3) -> bool {
        let start = point + Vec3::Z * (LEEWAY * self.limits.slop);
        let depth = TREAD * self.body.radius;
        self.cover(self.swept(start, start));
        let mut hits = self.candidates.iter().filter_map(|candidate| candidate.volume.cast_ray(start, inward, depth));
        hits.all(|hit| hit.normal.z >= self.limits.level)
    }

    /// Whether the surface at `floor` is more than a thin ledge: it goes on for a tread's depth toward the wall, or
    /// away from it.
    fn is_broad(&mut self, floor: Vec3, outward: Vec3) -> bool {
        let depth = TREAD * self.body.radius;
        let farther = floor + outward * depth + Vec3::Z * (depth * self.limits.climb);
        self.has_depth(floor, -outward)
            || self.floor_under(farther, floor.z - depth * self.limits.climb / 2.0).is_some()
    }

    /// The first point below `start`, if it is on a gentle face and not lower than `lowest`.
    fn floor_under(&mut self, start: Vec3, lowest: f64) -> Option<Vec3> {
        if lowest > start.z {
            return None;
        }
        self.cover(self.swept(start, start).union(Aabb::around([Vec3 { z: lowest, ..start }])));
        let hits = self.candidates.iter().filter_map(|one| one.volume.cast_ray(start, -Vec3::Z, start.z - lowest));
        let first = hits.min_by(|a, b| a.share.total_cmp(&b.share))?;
        (first.normal.z >= self.limits.level).then_some(first.point)
    }
}

/// Asks the controller's own rules where a body can stand, among the obstacles that have never been posed.
#[derive(Default)]
pub(crate) struct Prober(Workspace);

impl Prober {
    /// Whether a body that touches something with its feet here stays there, and is not over the rim of a drop.
    pub fn stands(&mut self, world: &World, body: &Body, limits: Limits, feet: Vec3) -> bool {
        Stepper::with(world, (body, limits), feet, &mut self.0, |stepper| {
            stepper.rewind(None);
            let lift = PROBE_LIFT * body.radius;
            stepper.cover(stepper.swept(Vec3::Z * lift, Vec3::Z * -(body.step + body.radius)));
            let (at, Some(landing)) = stepper.glide(Vec3::Z * lift, -2.0 * lift, None) else { return false };
            let outward = landing.contact.normal.in_plan().normalized().unwrap_or_default();
            // A gap between planks has a floor beyond it.
            let starts = [at, at + outward * (body.radius / 2.0) + Vec3::Z * body.radius];
            let lowest = at.z - body.step - body.radius;
            at.in_plan().length() <= lift
                && starts.into_iter().any(|start| stepper.floor_under(start, lowest).is_some())
        })
    }
}
