//! What a character's capsule meets: the volumes around it, and sweeps and checks against them.
//!
//! Three depths keep rounding from snagging it. It comes to rest half a slop from what stops it; only a move that
//! would go more than a slop deep is stopped; and a position is undone if it is deeper than one and a half.

use std::cell::Cell;

use super::character::{Body, Limits};
use super::contact::{CapsuleContact, advance};
use super::volume::Volume;
use super::world::{Nearby, World};
use crate::geom::{Aabb, Capsule, Vec3};

/// An upright plane that keeps one character out of another's room: `normal · shift ≥ -room`, from its start.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fence {
    pub normal: Vec3,
    pub room: f64,
}

/// A volume near the character, about the probe's origin.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub volume: Volume,
    pub bounds: Aabb,
    /// A triangle's unit normal, or zero.
    pub normal: Vec3,
    /// How far the triangle's plane is from the origin along the normal.
    offset: f64,
}

/// What stopped a sweep.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub share: f64,
    pub normal: Vec3,
    pub point: Vec3,
    /// The index in [`Probe::parts`], good until the next sweep; `None` for a fence.
    pub part: Option<usize>,
}

/// One character's view of the world for one step. Positions are those of its feet, about `origin`.
pub(super) struct Probe<'a> {
    pub body: &'a Body,
    pub limits: Limits,
    /// Everything that reaches into `region`.
    pub parts: Vec<Part>,
    pub tests: u32,
    region: Aabb,
    world: &'a World,
    origin: Vec3,
    nearby: &'a mut Nearby,
    fences: &'a [Fence],
}

thread_local! {
    /// Kept between steps, so that a step allocates nothing.
    static PARTS: Cell<Vec<Part>> = const { Cell::new(Vec::new()) };
}

impl Part {
    #[inline]
    pub fn contact(&self, capsule: &Capsule) -> CapsuleContact {
        self.volume.contact_with(self.normal, capsule)
    }

    /// Whether its plane alone shows that `capsule` keeps a gap of `level` all along `motion`.
    #[inline]
    fn plane_clears(&self, capsule: &Capsule, motion: Vec3, level: f64) -> bool {
        let low = self.normal.dot(capsule.ends[0]) - self.offset;
        let (axis, drift) = (self.normal.z * (capsule.ends[1].z - capsule.ends[0].z), self.normal.dot(motion));
        let (middle, spread) = (low + 0.5 * (axis + drift), 0.5 * (axis.abs() + drift.abs()));
        middle.abs() - spread - capsule.radius >= level
    }
}

impl<'a> Probe<'a> {
    #[inline]
    pub fn with<T>(
        world: &'a World,
        (body, limits): (&'a Body, Limits),
        origin: Vec3,
        nearby: &'a mut Nearby,
        fences: &'a [Fence],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let parts = PARTS.take();
        let mut probe = Self { body, limits, parts, tests: 0, region: Aabb::EMPTY, world, origin, nearby, fences };
        let result = work(&mut probe);
        PARTS.set(probe.parts);
        result
    }

    #[inline]
    pub fn capsule(&self, feet: Vec3) -> Capsule {
        Capsule::standing(feet, self.body.radius, self.body.height)
    }

    /// The box around the capsule as it goes from one place to another.
    #[inline]
    pub fn swept(&self, from: Vec3, to: Vec3) -> Aabb {
        let Body { radius, height, .. } = *self.body;
        Aabb::new(from.min(to) - Vec3::new(radius, radius, 0.0), from.max(to) + Vec3::new(radius, radius, height))
    }

    /// Makes `parts` hold everything in `region`. Every test calls this, so none depends on a guess about the move.
    #[inline]
    pub fn cover(&mut self, region: Aabb) {
        if !holds(self.region, region) {
            self.gather(region);
        }
    }

    fn gather(&mut self, region: Aabb) {
        let region = region.grown(self.body.radius / 16.0);
        let (origin, parts) = (self.origin, &mut self.parts);
        parts.clear();
        let in_world = Aabb::new(region.min + origin, region.max + origin);
        self.world.volumes_near(in_world, self.body.mask, self.nearby, |volume| {
            let volume = volume.shifted(-origin);
            let bounds = volume.bounds();
            if bounds.overlaps(region) {
                let normal = volume.face_normal();
                let offset = if let Volume::Triangle(triangle) = &volume { normal.dot(triangle.0[0]) } else { 0.0 };
                parts.push(Part { volume, bounds, normal, offset });
            }
        });
        self.region = region;
        self.tests = self.tests.saturating_add(self.parts.len() as u32);
    }

    /// The first thing that stops the capsule on its way from `from` by `motion`.
    pub fn sweep(&mut self, from: Vec3, motion: Vec3) -> Option<Touch> {
        let path = self.swept(from, from + motion);
        self.cover(path);
        let (capsule, slop) = (self.capsule(from), self.limits.slop);
        // Sliding along a surface must not count as approaching it because of rounding.
        let least_approach = 1e-9 * motion.abs().max_element();
        let (mut first, mut limit) = (None, 1.0);
        for fence in self.fences {
            let (room, approach) = (fence.normal.dot(from) + fence.room, -fence.normal.dot(motion));
            if approach > least_approach && room + slop < approach * limit {
                limit = room.max(0.0) / approach;
                first = Some(Touch { share: limit, normal: fence.normal, point: from, part: None });
            }
        }
        for (index, part) in self.parts.iter().enumerate() {
            if limit == 0.0 {
                break;
            } else if !part.bounds.overlaps(path) || part.plane_clears(&capsule, motion * limit, -slop) {
                continue;
            }
            let start = part.contact(&capsule);
            let approach = -start.normal.dot(motion);
            if approach <= least_approach {
                continue;
            }
            let contact_at = |share: f64| part.contact(&capsule.shifted(motion * share));
            let Some(deep) = advance(contact_at, motion, (0.0, start), [-slop, slop / 8.0], limit) else { continue };
            let (share, contact) = if start.gap <= slop * 0.625 {
                (0.0, start)
            } else if deep.1.normal == start.normal {
                ((start.gap - slop / 2.0) / approach, deep.1)
            } else {
                advance(contact_at, motion, (0.0, start), [slop / 2.0, slop / 8.0], deep.0).unwrap_or((0.0, start))
            };
            limit = share;
            first = Some(Touch { share, normal: contact.normal, point: contact.point, part: Some(index) });
        }
        first
    }

    /// The deepest contact of the capsule at `feet`, if it is deeper than this many slops.
    pub fn deepest(&mut self, feet: Vec3, slops: f64) -> Option<CapsuleContact> {
        let region = self.swept(feet, feet);
        self.cover(region);
        let (capsule, mut level, mut deepest) = (self.capsule(feet), -slops * self.limits.slop, None);
        for part in &self.parts {
            if part.bounds.overlaps(region) && !part.plane_clears(&capsule, Vec3::ZERO, level) {
                let contact = part.contact(&capsule);
                if contact.gap < level {
                    (level, deepest) = (contact.gap, Some(contact));
                }
            }
        }
        deepest
    }

    /// A place near `feet` that is clear, or `None` if `feet` will do or there is none.
    pub fn clear_place(&mut self, feet: Vec3) -> Option<Vec3> {
        let first = self.deepest(feet, 0.5)?;
        let (mut at, mut contact) = (feet, first);
        for _ in 0..32 {
            // With its axis through something, the shortest way out may be through the floor.
            if contact.gap <= -self.body.radius && contact.normal.z < -0.5 {
                break;
            }
            at += contact.normal * -contact.gap;
            match self.deepest(at, 0.25) {
                Some(next) => contact = next,
                None => return Some(at),
            }
        }
        if first.gap >= -1.5 * self.limits.slop {
            return None;
        }
        // Wedged: try ever farther places, upward first and downward last.
        let level =
            [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [0.7, 0.7], [-0.7, -0.7], [0.7, -0.7], [-0.7, 0.7]];
        let around = |z: f64| level.map(|[x, y]| Vec3::new(x, y, z));
        let ways = || [Vec3::Z].into_iter().chain(around(0.0)).chain(around(0.5)).chain([Vec3::Z * -0.33]);
        let distances = std::iter::successors(Some(self.body.radius / 8.0), |distance| Some(distance * 1.2)).take(120);
        let mut places = distances.flat_map(|distance| ways().map(move |way| feet + way * distance));
        places.find(|&place| self.deepest(place, 0.25).is_none() && !self.is_buried(place))
    }

    fn is_buried(&self, feet: Vec3) -> bool {
        let feet = self.origin + feet;
        self.world.ground().height(feet.x, feet.y).is_some_and(|z| z > feet.z + self.body.radius)
    }
}

/// Whether `inner` lies wholly within `outer`.
#[inline]
pub(super) fn holds(outer: Aabb, inner: Aabb) -> bool {
    (outer.min - inner.min).max(inner.max - outer.max).max_element() <= 0.0
}
