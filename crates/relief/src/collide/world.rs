//! A world of obstacles, and the broad phase that finds those in a region.

use std::sync::atomic::{AtomicU64, Ordering};

use super::areas::{Area, AreaId, Building, BuildingId, Entry};
use super::ground::Ground;
use super::obstacle::{Obstacle, Shape};
use super::volume::{Volume, encloses};
use crate::geom::{Aabb, Sphere, Vec3};
use crate::index::SphereTree;

/// No obstacle reaches farther from the origin. Beyond it, `f64` steps by an eighth of a unit.
const FARTHEST: f64 = 1e15;

/// Names an obstacle in a [`World`]. Once that is removed, the key names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObstacleKey {
    slot: u32,
    generation: u32,
}

/// Why a [`World`] was left unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// A size is negative, or a number is not finite or too large to square.
    #[error("a shape must have no negative size, and lie within 10¹⁵ of the origin")]
    BadShape,
    /// The building or area is another world's.
    #[error("this world has no such building or area")]
    NoSuchPlace,
    /// The obstacle has been removed.
    #[error("this world has no such obstacle")]
    NoSuchObstacle,
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub obstacle: Option<Obstacle>,
    pub bounds: Aabb,
    generation: u32,
    /// Its index among its area's members.
    index: u32,
}

/// Terrain, buildings and obstacles: everything that a character can run into.
///
/// A query's broad phase goes down a BVH of spheres to the buildings and outdoor obstacles there, then to each
/// building's areas. The narrow phase tests only the obstacles of those. Obstacles need no grouping, though: the tree
/// is one.
#[derive(Clone, Debug, Default)]
pub struct World {
    ground: Ground,
    pub(super) regions: SphereTree,
    pub(super) buildings: Vec<Building>,
    pub(super) areas: Vec<Area>,
    pub(super) slots: Vec<Slot>,
    free: Vec<u32>,
    /// Around every obstacle that there has been.
    reach: Aabb,
    /// Differs between any two worlds, or times, with different obstacles.
    revision: u64,
}

/// The obstacles in a fattened box around a character. It stays in that for many steps, so the tree is seldom searched.
#[derive(Clone, Debug, Default)]
pub(super) struct Nearby {
    region: Aabb,
    revision: u64,
    slots: Vec<u32>,
}

impl World {
    /// The mask that sees every layer. The terrain is on them all.
    pub const ALL: u32 = u32::MAX;

    /// A world with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// With this terrain.
    pub fn with_ground(self, ground: impl Into<Ground>) -> Self {
        Self { ground: ground.into(), ..self }
    }

    /// The terrain.
    #[inline]
    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// The terrain, to be replaced or scanned further.
    pub fn ground_mut(&mut self) -> &mut Ground {
        &mut self.ground
    }

    /// A box around the terrain and the obstacles. It does not shrink when one leaves.
    pub fn bounds(&self) -> Aabb {
        self.reach.union(self.ground.bounds())
    }

    /// Adds an obstacle.
    pub fn insert(&mut self, obstacle: Obstacle) -> Result<ObstacleKey, WorldError> {
        let bounds = self.admit(&obstacle)?;
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { obstacle: None, bounds, generation: 0, index: 0 });
            self.slots.len() as u32 - 1
        });
        self.link(slot, obstacle, bounds);
        Ok(ObstacleKey { slot, generation: self.slots[slot as usize].generation })
    }

    /// Moves or otherwise changes an obstacle. A character that it now overlaps is pushed clear at its next step.
    pub fn replace(&mut self, key: ObstacleKey, obstacle: Obstacle) -> Result<(), WorldError> {
        let bounds = self.admit(&obstacle)?;
        self.unlink(key).ok_or(WorldError::NoSuchObstacle)?;
        self.link(key.slot, obstacle, bounds);
        Ok(())
    }

    /// Takes an obstacle out, if it is still there.
    pub fn remove(&mut self, key: ObstacleKey) -> Option<Obstacle> {
        let obstacle = self.unlink(key)?;
        self.slots[key.slot as usize].generation = key.generation.wrapping_add(1);
        self.free.push(key.slot);
        Some(obstacle)
    }

    /// An obstacle, if it is still there.
    pub fn get(&self, key: ObstacleKey) -> Option<&Obstacle> {
        self.slots.get(key.slot as usize).filter(|slot| slot.generation == key.generation)?.obstacle.as_ref()
    }

    /// Every obstacle.
    pub fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.slots.iter().filter_map(|slot| slot.obstacle.as_ref())
    }

    fn admit(&self, obstacle: &Obstacle) -> Result<Aabb, WorldError> {
        let bounds = obstacle.shape.bounds();
        let sound = match &obstacle.shape {
            Shape::Volume(Volume::Triangle(triangle)) => triangle.0.iter().all(|corner| corner.is_finite()),
            Shape::Volume(Volume::Sphere(sphere)) => sphere.radius >= 0.0,
            Shape::Volume(Volume::Box(block)) => (-block.half()).max_element() <= 0.0,
            Shape::Mesh(..) => true,
        };
        if !(sound && bounds.size().is_finite() && bounds.min.abs().max(bounds.max.abs()).max_element() <= FARTHEST) {
            Err(WorldError::BadShape)
        } else if obstacle.area.is_some_and(|area| area.0 as usize >= self.areas.len()) {
            Err(WorldError::NoSuchPlace)
        } else {
            Ok(bounds)
        }
    }

    fn link(&mut self, slot: u32, obstacle: Obstacle, bounds: Aabb) {
        let mut index = 0;
        match obstacle.area {
            Some(area) => index = self.edit_area(area, |area| area.add(bounds, slot)),
            None => self.regions.insert(Entry::Outdoors(slot).id(), Sphere::around_box(bounds)),
        }
        let slot = &mut self.slots[slot as usize];
        slot.obstacle = Some(obstacle);
        slot.bounds = bounds;
        slot.index = index;
        self.reach = self.reach.union(bounds);
        self.revise();
    }

    fn unlink(&mut self, key: ObstacleKey) -> Option<Obstacle> {
        let area = self.get(key)?.area;
        let index = self.slots[key.slot as usize].index;
        match area {
            Some(area) => {
                if let Some(moved) = self.edit_area(area, |area| area.remove(index)) {
                    self.slots[moved as usize].index = index;
                }
            }
            None => _ = self.regions.remove(Entry::Outdoors(key.slot).id()),
        }
        self.revise();
        self.slots[key.slot as usize].obstacle.take()
    }

    /// Changes an area's members, and keeps its building around them.
    fn edit_area<T>(&mut self, id: AreaId, edit: impl FnOnce(&mut Area) -> T) -> T {
        let area = &mut self.areas[id.0 as usize];
        let before = area.bounds;
        let result = edit(area);
        if area.bounds != before {
            let building = area.building;
            self.refit(building);
        }
        result
    }

    /// Fits a building's bounds, and its sphere in the tree, to its areas.
    pub(super) fn refit(&mut self, id: BuildingId) {
        let building = &mut self.buildings[id.0 as usize];
        let bounds =
            building.areas.iter().map(|area| self.areas[area.0 as usize].bounds).fold(Aabb::EMPTY, Aabb::union);
        if bounds.is_empty() {
            self.regions.remove(Entry::Building(id).id());
        } else if bounds != building.bounds {
            self.regions.insert(Entry::Building(id).id(), Sphere::around_box(bounds));
        }
        building.bounds = bounds;
    }

    fn revise(&mut self) {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
    }

    /// The obstacle in `slot`, if `mask` sees it.
    #[inline]
    pub(super) fn seen(&self, slot: u32, mask: u32) -> Option<&Obstacle> {
        self.slots[slot as usize].obstacle.as_ref().filter(|obstacle| obstacle.layers & mask != 0)
    }

    /// Visits the slots under one entry of the tree whose boxes `near` accepts.
    #[inline]
    pub(super) fn slots_under(
        &self,
        entry: u32,
        meets: &impl Fn(Sphere) -> bool,
        near: &impl Fn(Aabb) -> bool,
        visit: &mut impl FnMut(u32),
    ) {
        match Entry::from_id(entry) {
            Entry::Outdoors(slot) if near(self.slots[slot as usize].bounds) => visit(slot),
            Entry::Building(building) if near(self.buildings[building.0 as usize].bounds) => {
                let areas = self.buildings[building.0 as usize].areas.iter().map(|area| &self.areas[area.0 as usize]);
                let near_areas = areas.filter(|area| !area.bounds.is_empty() && near(area.bounds));
                near_areas.for_each(|area| area.search(meets, near, visit));
            }
            _ => {}
        }
    }

    /// Visits the slot of each obstacle whose box overlaps `region`.
    pub(super) fn slots_in(&self, region: Aabb, mut visit: impl FnMut(u32)) {
        let meets = |sphere: Sphere| region.distance_squared(sphere.center) <= sphere.radius * sphere.radius;
        let near = |bounds: Aabb| bounds.overlaps(region);
        self.regions
            .overlapping(Sphere::around_box(region), |entry| self.slots_under(entry, &meets, &near, &mut visit));
    }

    /// Visits at least the volumes that reach into `region`, in an order that does not depend on `nearby`.
    #[inline]
    pub(super) fn volumes_near(&self, region: Aabb, mask: u32, nearby: &mut Nearby, mut visit: impl FnMut(&Volume)) {
        self.ground.triangles_in(region, |triangle| visit(&triangle.into()));
        if nearby.revision != self.revision || !encloses(nearby.region, region) {
            let margin = region.size().x.min(region.size().y);
            let margin = Vec3::new(2.0 * margin, 2.0 * margin, margin);
            nearby.region = Aabb::new(region.min - margin, region.max + margin);
            nearby.revision = self.revision;
            nearby.slots.clear();
            self.slots_in(nearby.region, |slot| nearby.slots.push(slot));
            nearby.slots.sort_unstable();
        }
        for &slot in &nearby.slots {
            if self.slots[slot as usize].bounds.overlaps(region)
                && let Some(obstacle) = self.seen(slot, mask)
            {
                obstacle.shape.volumes_in(region, &mut visit);
            }
        }
    }
}
