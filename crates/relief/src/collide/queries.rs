//! What a world can be asked: overlaps, ray casts, shape casts (sweeps) and what is in view.

use super::body::RADIUS_IN_ALLOWANCES;
use super::ground::Ground;
use super::obstacle::Shape;
use super::volume::{Hit, Volume, ray_in_box};
use super::world::{Source, World};
use crate::geom::{Aabb, Capsule, Frustum, Sphere, Triangle, Vec3, closest_on_segment};

/// A long cast is cut into intervals of about this many times the moving box's size. Shorter ones repeat the broad
/// phase more often; longer ones gather what the cast never comes near.
const INTERVAL_IN_SIZES: f64 = 4.0;
/// A ray has no size, and gets this many.
const MOST_INTERVALS: f64 = 256.0;
/// Covers the rounding of a ray's test against a box, as a share of the coordinates.
const ROUNDING: f64 = 1e-12;

/// What a query found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Struck {
    /// The terrain.
    Ground,
    /// The obstacle to which the caller gave this id.
    Obstacle(u64),
    /// The character with this index among those that were given.
    Character(usize),
}

/// The first thing that a ray or a moving capsule meets in a [`World`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldHit {
    /// What it met.
    pub what: Struck,
    /// Where and when.
    pub hit: Hit,
    /// The index of the face, if it met a mesh.
    pub face: Option<u32>,
    /// The triangle that it met, of a mesh or the terrain, where that stands in the world.
    pub triangle: Option<Triangle>,
}

impl World {
    #[inline]
    pub(super) fn struck(&self, source: Source) -> Struck {
        let obstacle = self.slots.get(source.slot as usize).and_then(|slot| slot.obstacle.as_ref());
        obstacle.map_or(Struck::Ground, |obstacle| Struck::Obstacle(obstacle.id))
    }

    fn keep_first(&self, first: &mut Option<WorldHit>, source: Source, volume: &Volume, hit: Option<Hit>) {
        let Some(hit) = hit else { return };
        let what = self.struck(source);
        let face = source.face();
        if first.is_none_or(|first| (hit.share, what, face) < (first.hit.share, first.what, first.face)) {
            let triangle = if let Volume::Triangle(triangle) = volume { Some(*triangle) } else { None };
            *first = Some(WorldHit { what, hit, face, triangle });
        }
    }

    /// Replaces `found` with what overlaps `volume` on the layers of `mask`: the terrain's surface first, then ids in
    /// order, each once.
    pub fn overlapping(&self, volume: &Volume, mask: u32, found: &mut Vec<Struck>) {
        found.clear();
        self.volumes_in(volume.bounds(), mask, |source, other| {
            let what = self.struck(source);
            if found.last() != Some(&what) && volume.overlaps(other) {
                found.push(what);
            }
        });
        found.sort_unstable();
        found.dedup();
    }

    /// The least room between `capsule` and anything on the layers of `mask`, or `limit` if that is less.
    /// It is negative where they overlap.
    pub fn clearance(&self, capsule: Capsule, limit: f64, mask: u32) -> f64 {
        let mut least = limit;
        let region = capsule.bounds().grown(limit.max(0.0));
        self.volumes_in(region, mask, |_, volume| least = least.min(volume.contact(capsule).gap));
        least
    }

    /// The first thing on the layers of `mask` that `capsule`, which may be a sphere, touches while moving by `motion`.
    ///
    /// A capsule that begins touching something, as a character's does the floor, is not stopped by what it only
    /// grazes: it can be swept away from the floor, and along it.
    pub fn sweep(&self, capsule: Capsule, motion: Vec3, mask: u32) -> Option<WorldHit> {
        let around = capsule.bounds();
        let allowance = capsule.radius / RADIUS_IN_ALLOWANCES;
        let is_resting = self.clearance(capsule, 2.0 * allowance, mask).abs() <= allowance;
        let mut first = None;
        for interval in self.intervals(around, motion, 1.0) {
            let [from, to] = interval.map(|share| capsule.shifted(motion * share).bounds());
            self.volumes_in(from.union(to), mask, |source, volume| {
                let hit = volume.first_touch(capsule, motion);
                let hit = hit.filter(|_| !is_resting || volume.is_entered(capsule, motion));
                self.keep_first(&mut first, source, volume, hit);
            });
            if first.is_some_and(|first| first.hit.share <= interval[1]) {
                break;
            }
        }
        first
    }

    /// The first thing on the layers of `mask` that the ray from `origin` meets within `reach` times `direction`.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, reach: f64, mask: u32) -> Option<WorldHit> {
        direction.normalized()?;
        let (span, _) = ray_in_box(with_slack(self.bounds())?, origin, direction, reach)?;
        let mut first = self.ray_to_ground(origin, direction, span[1]);
        let reach = first.map_or(span[1], |first| first.hit.share);
        let segment = [origin + direction * span[0], origin + direction * reach];
        let meets = |sphere: Sphere| sphere.contains(closest_on_segment(segment, sphere.center));
        let near =
            |bounds| with_slack(bounds).is_some_and(|bounds| ray_in_box(bounds, origin, direction, reach).is_some());
        self.search(meets, near, |slot| {
            let Some(obstacle) = self.seen(slot, mask) else { return };
            match &obstacle.shape {
                Shape::Volume(volume) => {
                    let source = Source { slot, face: Source::NONE };
                    self.keep_first(&mut first, source, volume, volume.cast_ray(origin, direction, reach));
                }
                Shape::Mesh(tree, pose) => {
                    let from = pose.inverse().apply(origin);
                    let along = pose.rotation.inverse().apply(direction);
                    let Some((face, share)) = tree.first_hit(from, along, reach) else { return };
                    let normal = pose.rotation.apply(tree.mesh().triangle(face as usize).area_normal());
                    let hit = facing(origin, direction, share, normal);
                    self.keep_first(&mut first, Source { slot, face }, &obstacle.shape.face(face), Some(hit));
                }
            }
        });
        first
    }

    /// Replaces `found` with the ids, in order, of the obstacles on the layers of `mask` that may be in view. The tree
    /// that collides also culls, so a building out of view costs one test.
    pub fn in_view(&self, frustum: &Frustum, mask: u32, found: &mut Vec<u64>) {
        found.clear();
        let meets = |sphere: Sphere| frustum.may_see(sphere);
        let near = |bounds: Aabb| meets(Sphere::around_box(bounds));
        self.search(meets, near, |slot| found.extend(self.seen(slot, mask).map(|obstacle| obstacle.id)));
        found.sort_unstable();
    }

    fn search(&self, meets: impl Fn(Sphere) -> bool, near: impl Fn(Aabb) -> bool, mut visit: impl FnMut(u32)) {
        self.regions.search(&meets, |entry| self.slots_under(entry, &meets, &near, &mut visit));
        self.posed.search(&meets, |slot| {
            if near(self.slots[slot as usize].bounds) {
                visit(slot);
            }
        });
    }

    fn volumes_in(&self, region: Aabb, mask: u32, mut visit: impl FnMut(Source, &Volume)) {
        self.sourced_still_volumes_in(region, mask, &mut visit);
        self.slots_among(&self.posed, region, |slot| self.volumes_of(slot, region, mask, &mut visit));
    }

    /// Visits at least the volumes in `region` of the terrain, and of the obstacles that have never been posed.
    pub(crate) fn still_volumes_in(&self, region: Aabb, mask: u32, mut visit: impl FnMut(&Volume)) {
        self.sourced_still_volumes_in(region, mask, &mut |_, volume| visit(volume));
    }

    fn sourced_still_volumes_in(&self, region: Aabb, mask: u32, visit: &mut impl FnMut(Source, &Volume)) {
        self.ground().triangles_in(region, |triangle| {
            if triangle.bounds().overlaps(region) {
                visit(Source::GROUND, &triangle.into());
            }
        });
        self.still_slots_in(region, |slot| self.volumes_of(slot, region, mask, visit));
    }

    fn volumes_of(&self, slot: u32, region: Aabb, mask: u32, visit: &mut impl FnMut(Source, &Volume)) {
        if let Some(obstacle) = self.seen(slot, mask) {
            obstacle.shape.volumes_in(region, &mut |face, volume| visit(Source { slot, face }, volume));
        }
    }

    fn ray_to_ground(&self, origin: Vec3, direction: Vec3, reach: f64) -> Option<WorldHit> {
        match self.ground() {
            Ground::None => None,
            Ground::Grid(grid) => grid.first_hit(origin, direction, reach).map(|share| {
                let point = origin + direction * share;
                let hit = facing(origin, direction, share, grid.normal(point.x, point.y).unwrap_or(Vec3::Z));
                let near = grid.triangles_in(Aabb::new(point, point));
                let distances = near.map(|triangle| (triangle.closest_point(point).distance(point), triangle));
                let triangle = distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, triangle)| triangle);
                WorldHit { what: Struck::Ground, hit, face: None, triangle }
            }),
            ground => self.intervals(Aabb::new(origin, origin), direction, reach).find_map(|interval| {
                let region = Aabb::around(interval.map(|share| origin + direction * share));
                let mut first = None;
                ground.triangles_in(with_slack(region)?, |triangle| {
                    let volume = Volume::from(triangle);
                    self.keep_first(
                        &mut first,
                        Source::GROUND,
                        &volume,
                        volume.cast_ray(origin, direction, interval[1]),
                    );
                });
                first
            }),
        }
    }

    /// The shares of `motion` during which `moving` is within the world's bounds, cut into pieces short enough that
    /// the box around each holds little.
    fn intervals(&self, moving: Aabb, motion: Vec3, reach: f64) -> impl Iterator<Item = [f64; 2]> {
        let room = with_slack(self.bounds()).map(|bounds| Aabb::new(bounds.min - moving.max, bounds.max - moving.min));
        let span = room.and_then(|room| ray_in_box(room, Vec3::ZERO, motion, reach)).filter(|_| motion.is_finite());
        span.into_iter().flat_map(move |([enter, leave], _)| {
            let across = motion.in_plan().length() * (leave - enter);
            let wanted = (across / (INTERVAL_IN_SIZES * moving.size().max_element())).ceil();
            let count = if wanted > 1.0 { wanted.min(MOST_INTERVALS) } else { 1.0 };
            let share = move |piece: u32| enter + (leave - enter) * (f64::from(piece) / count);
            (0..count as u32).map(move |piece| [share(piece), share(piece + 1)])
        })
    }
}

/// `bounds` with room for rounding, unless it is empty.
fn with_slack(bounds: Aabb) -> Option<Aabb> {
    (!bounds.is_empty()).then(|| bounds.grown(ROUNDING * (1.0 + bounds.min.abs().max(bounds.max.abs()).max_element())))
}

/// A ray's hit on a face with this normal, turned toward the ray.
fn facing(origin: Vec3, direction: Vec3, share: f64, normal: Vec3) -> Hit {
    let normal = (normal * -normal.dot(direction).signum()).normalized().unwrap_or(Vec3::Z);
    Hit { share, point: origin + direction * share, normal }
}
