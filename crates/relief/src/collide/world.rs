//! A world of obstacles, and the broad phase that finds those in a region.

use std::sync::atomic::{AtomicU64, Ordering};

use super::areas::{Area, AreaId, Building, BuildingId, Entry};
use super::body::Body;
use super::ground::Ground;
use super::moving::KinematicMove;
use super::obstacle::{Obstacle, Shape};
use super::volume::Volume;
use crate::geom::{Aabb, Sphere, UpAxis, Vec3};
use crate::index::SphereTree;

/// No obstacle reaches farther from the origin. Beyond it, `f64` steps by an eighth of a unit.
const FARTHEST: f64 = 1e15;

/// Names an obstacle in a [`World`]. Once that is removed, the key names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObstacleKey {
    pub(super) slot: u32,
    generation: u32,
}

impl ObstacleKey {
    /// As a number to send or store. It names the same obstacle in a world that was built by the same calls.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The key that gave these bits. Any others name some obstacle, or none.
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// Where a volume comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Source {
    pub slot: u32,
    pub face: u32,
}

impl Source {
    /// The slot of the terrain, and the face of what is no mesh.
    pub const NONE: u32 = u32::MAX;
    pub const GROUND: Self = Self { slot: Self::NONE, face: Self::NONE };

    #[inline]
    pub fn face(self) -> Option<u32> {
        (self.face != Self::NONE).then_some(self.face)
    }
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
    /// A move takes a negative time, is not finite, or begins too far away.
    #[error("a move needs a time of 0 or more and a finite velocity, and must lie within 10¹⁵ of the origin")]
    BadMove,
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub obstacle: Option<Obstacle>,
    /// Around it, through the whole of its latest move.
    pub bounds: Aabb,
    pub movement: Option<Box<KinematicMove>>,
    generation: u32,
    /// Its index among its area's members.
    index: u32,
}

/// Terrain, buildings and obstacles: everything that a character can run into.
///
/// A query's broad phase goes down a BVH of spheres to the buildings and outdoor obstacles there, then to each
/// building's areas. The narrow phase tests only the obstacles of those. Obstacles need no grouping, though: the tree
/// is one. Those that have been [moved](Self::move_to) are in a tree of their own, and so are triggers.
#[derive(Clone, Debug, Default)]
pub struct World {
    ground: Ground,
    pub(super) regions: SphereTree,
    /// The slots of the obstacles that have been posed, and of the triggers.
    pub(super) posed: SphereTree,
    pub(super) triggers: SphereTree,
    pub(super) buildings: Vec<Building>,
    pub(super) areas: Vec<Area>,
    pub(super) slots: Vec<Slot>,
    free: Vec<u32>,
    /// Around every obstacle that there has been.
    reach: Aabb,
    /// Differs between any two worlds, or times, with different terrain or still obstacles.
    pub(super) revision: u64,
}

impl World {
    /// The mask that sees every layer. The terrain is on them all.
    pub const ALL: u32 = u32::MAX;

    /// A world with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// With this terrain.
    pub fn with_ground(mut self, ground: impl Into<Ground>) -> Self {
        *self.ground_mut() = ground.into();
        self
    }

    /// The terrain.
    #[inline]
    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// The terrain, to be replaced or scanned further.
    pub fn ground_mut(&mut self) -> &mut Ground {
        self.revise();
        &mut self.ground
    }

    /// The terrain's height, if that is above the centre of the lower sphere of a body at `feet`.
    pub(super) fn ground_over(&self, body: &Body, feet: Vec3) -> Option<f64> {
        self.ground.height(feet.x, feet.y).filter(|&z| z > feet.z + body.radius && body.up == UpAxis::Z)
    }

    /// A box around the terrain and the obstacles. It does not shrink when one leaves.
    pub fn bounds(&self) -> Aabb {
        self.reach.union(self.ground.bounds())
    }

    /// Adds an obstacle.
    pub fn insert(&mut self, obstacle: Obstacle) -> Result<ObstacleKey, WorldError> {
        self.insert_moved(obstacle, None)
    }

    pub(super) fn insert_moved(
        &mut self,
        obstacle: Obstacle,
        movement: Option<KinematicMove>,
    ) -> Result<ObstacleKey, WorldError> {
        let bounds = self.admit(&obstacle)?;
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { obstacle: None, bounds, movement: None, generation: 0, index: 0 });
            self.slots.len() as u32 - 1
        });
        self.link(slot, obstacle, bounds, movement);
        Ok(self.key_of(slot))
    }

    /// Changes an obstacle at once, and forgets its pose. A character that it now overlaps is pushed clear at its next
    /// step. To carry and push characters, use [`move_to`](Self::move_to).
    pub fn replace(&mut self, key: ObstacleKey, obstacle: Obstacle) -> Result<(), WorldError> {
        let bounds = self.admit(&obstacle)?;
        self.unlink(key).ok_or(WorldError::NoSuchObstacle)?;
        self.link(key.slot, obstacle, bounds, None);
        Ok(())
    }

    /// Takes an obstacle out, if it is still there.
    pub fn remove(&mut self, key: ObstacleKey) -> Option<Obstacle> {
        let obstacle = self.unlink(key)?;
        self.slots[key.slot as usize].generation = key.generation.wrapping_add(1);
        self.free.push(key.slot);
        Some(obstacle)
    }

    /// An obstacle where it now stands, if it is still there.
    pub fn get(&self, key: ObstacleKey) -> Option<&Obstacle> {
        self.slots.get(key.slot as usize).filter(|slot| slot.generation == key.generation)?.obstacle.as_ref()
    }

    /// Every obstacle.
    pub fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.slots.iter().filter_map(|slot| slot.obstacle.as_ref())
    }

    #[inline]
    pub(super) fn key_of(&self, slot: u32) -> ObstacleKey {
        ObstacleKey { slot, generation: self.slots[slot as usize].generation }
    }

    pub(super) fn can_hold(bounds: Aabb) -> bool {
        bounds.size().is_finite() && bounds.min.abs().max(bounds.max.abs()).max_element() <= FARTHEST
    }

    pub(super) fn admit(&self, obstacle: &Obstacle) -> Result<Aabb, WorldError> {
        let bounds = obstacle.shape.bounds();
        let sound = match &obstacle.shape {
            Shape::Volume(Volume::Triangle(triangle)) => triangle.0.iter().all(|corner| corner.is_finite()),
            Shape::Volume(Volume::Sphere(sphere)) => sphere.radius >= 0.0,
            Shape::Volume(Volume::Box(block)) => (-block.half()).max_element() <= 0.0,
            Shape::Volume(Volume::Capsule(capsule)) => capsule.radius >= 0.0 && capsule.ends[1].is_finite(),
            Shape::Mesh(..) => true,
        };
        if !(sound && Self::can_hold(bounds)) {
            Err(WorldError::BadShape)
        } else if obstacle.area.is_some_and(|area| area.0 as usize >= self.areas.len()) {
            Err(WorldError::NoSuchPlace)
        } else {
            Ok(bounds)
        }
    }

    pub(super) fn link(&mut self, slot: u32, obstacle: Obstacle, bounds: Aabb, movement: Option<KinematicMove>) {
        let sphere = Sphere::around_box(bounds);
        let mut index = 0;
        if obstacle.is_trigger {
            self.triggers.insert(slot, sphere);
        } else if movement.is_some() {
            self.posed.insert(slot, sphere);
        } else {
            match obstacle.area {
                Some(area) => index = self.edit_area(area, |area| area.add(bounds, slot)),
                None => self.regions.insert(Entry::Outdoors(slot).id(), sphere),
            }
            self.revise();
        }
        let slot = &mut self.slots[slot as usize];
        slot.obstacle = Some(obstacle);
        slot.bounds = bounds;
        slot.movement = movement.map(Box::new);
        slot.index = index;
        self.reach = self.reach.union(bounds);
    }

    pub(super) fn unlink(&mut self, key: ObstacleKey) -> Option<Obstacle> {
        let area = self.get(key)?.area;
        let index = self.slots[key.slot as usize].index;
        if !self.triggers.remove(key.slot) && !self.posed.remove(key.slot) {
            match area {
                Some(area) => {
                    if let Some(moved) = self.edit_area(area, |area| area.remove(index)) {
                        self.slots[moved as usize].index = index;
                    }
                }
                None => _ = self.regions.remove(Entry::Outdoors(key.slot).id()),
            }
            self.revise();
        }
        self.slots[key.slot as usize].movement = None;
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

    /// Visits the slot of each obstacle that has never been posed, and whose box overlaps `region`.
    pub(super) fn still_slots_in(&self, region: Aabb, mut visit: impl FnMut(u32)) {
        let meets = |sphere: Sphere| region.distance_squared(sphere.center) <= sphere.radius * sphere.radius;
        let near = |bounds: Aabb| bounds.overlaps(region);
        self.regions
            .overlapping(Sphere::around_box(region), |entry| self.slots_under(entry, &meets, &near, &mut visit));
    }

    /// The same among the posed obstacles or the triggers.
    #[inline]
    pub(super) fn slots_among(&self, tree: &SphereTree, region: Aabb, mut visit: impl FnMut(u32)) {
        if !tree.is_empty() {
            tree.overlapping(Sphere::around_box(region), |slot| {
                if self.slots[slot as usize].bounds.overlaps(region) {
                    visit(slot);
                }
            });
        }
    }
}
