//! Buildings and their areas: the levels between the map's regions and the obstacles.

use super::probe::holds;
use super::world::{World, WorldError};
use crate::geom::{Aabb, Sphere, Vec3};
use crate::index::SphereTree;

/// Names a building of the [`World`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BuildingId(pub(super) u32);

/// Names an area of the [`World`] that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AreaId(pub(super) u32);

#[derive(Clone, Debug)]
pub(super) struct Building {
    name: String,
    pub bounds: Aabb,
    pub areas: Vec<AreaId>,
}

#[derive(Clone, Debug)]
pub(super) struct Area {
    name: String,
    building: BuildingId,
    /// Where it is, if the designer said.
    extent: Option<Aabb>,
    /// Around its extent and all its obstacles, so an obstacle that reaches into the next area is found from there.
    pub bounds: Aabb,
    /// Each obstacle's box and slot.
    members: Vec<(Aabb, u32)>,
    /// The grouping built for an area with too many obstacles to go through. Its ids are places in `members`.
    tree: Option<Box<SphereTree>>,
}

impl Area {
    const FEW: usize = 64;

    /// Visits the slot of each member that `near` accepts. `meets` must accept the sphere around any such box.
    #[inline]
    pub fn search(&self, meets: impl FnMut(Sphere) -> bool, near: impl Fn(Aabb) -> bool, visit: &mut impl FnMut(u32)) {
        let mut offer = |&(bounds, slot): &(Aabb, u32)| {
            if near(bounds) {
                visit(slot);
            }
        };
        match &self.tree {
            Some(tree) => tree.search(meets, |place| offer(&self.members[place as usize])),
            None => self.members.iter().for_each(offer),
        }
    }

    fn room(&self) -> Aabb {
        self.extent.unwrap_or(self.bounds)
    }
}

impl World {
    /// Adds a building without areas. Its bounds follow from those that it is given.
    pub fn add_building(&mut self, name: impl Into<String>) -> BuildingId {
        self.buildings.push(Building { name: name.into(), bounds: Aabb::EMPTY, areas: Vec::new() });
        BuildingId(self.buildings.len() as u32 - 1)
    }

    /// Adds an area to a building. It lies in `extent`, or without one in the box around its obstacles.
    pub fn add_area(
        &mut self,
        building: BuildingId,
        name: impl Into<String>,
        extent: Option<Aabb>,
    ) -> Result<AreaId, WorldError> {
        if extent.is_some_and(|extent| extent.is_empty() || !extent.size().is_finite()) {
            return Err(WorldError::BadShape);
        }
        let id = AreaId(self.areas.len() as u32);
        self.buildings.get_mut(building.0 as usize).ok_or(WorldError::NoSuchPlace)?.areas.push(id);
        let bounds = extent.unwrap_or_default();
        self.areas.push(Area { name: name.into(), building, extent, bounds, members: Vec::new(), tree: None });
        self.refit(building);
        Ok(id)
    }

    /// The buildings, in the order in which they were added.
    pub fn buildings(&self) -> impl ExactSizeIterator<Item = BuildingId> + use<> {
        (0..self.buildings.len() as u32).map(BuildingId)
    }

    /// A building's name. Here and below, the id must be one of this world's.
    pub fn building_name(&self, building: BuildingId) -> &str {
        &self.buildings[building.0 as usize].name
    }

    /// The box around a building's areas.
    pub fn building_bounds(&self, building: BuildingId) -> Aabb {
        self.buildings[building.0 as usize].bounds
    }

    /// An area's name.
    pub fn area_name(&self, area: AreaId) -> &str {
        &self.areas[area.0 as usize].name
    }

    /// The building that an area belongs to.
    pub fn building_of(&self, area: AreaId) -> BuildingId {
        self.areas[area.0 as usize].building
    }

    /// The smallest building that holds `point`.
    pub fn building_at(&self, point: Vec3) -> Option<BuildingId> {
        let mut found = Vec::new();
        self.buildings_in(Aabb::new(point, point), |building| found.push(building));
        smallest(found, |building| self.building_bounds(building))
    }

    /// The smallest area that holds `point`. For a character, ask about the middle of its capsule.
    pub fn area_at(&self, point: Vec3) -> Option<AreaId> {
        let mut found = Vec::new();
        self.areas_in(Aabb::new(point, point), &mut found);
        smallest(found, |area| self.areas[area.0 as usize].room())
    }

    /// Replaces `found` with the areas that overlap `region`, in id order. A character in a doorway is in two.
    pub fn areas_in(&self, region: Aabb, found: &mut Vec<AreaId>) {
        found.clear();
        self.buildings_in(region, |building| {
            let areas = self.buildings[building.0 as usize].areas.iter();
            found.extend(areas.filter(|area| self.areas[area.0 as usize].room().overlaps(region)));
        });
        found.sort_unstable();
    }

    fn buildings_in(&self, region: Aabb, mut visit: impl FnMut(BuildingId)) {
        self.regions.overlapping(Sphere::around_box(region), |entry| {
            if let Entry::Building(building) = Entry::from_id(entry)
                && self.building_bounds(building).overlaps(region)
            {
                visit(building);
            }
        });
    }

    /// Files an obstacle under `area`, and returns its place there.
    pub(super) fn enrol(&mut self, area: AreaId, bounds: Aabb, slot: u32) -> u32 {
        let area = &mut self.areas[area.0 as usize];
        let place = area.members.len() as u32;
        area.members.push((bounds, slot));
        if let Some(tree) = &mut area.tree {
            tree.insert(place, Sphere::around_box(bounds));
        } else if area.members.len() > Area::FEW {
            let spheres: Vec<_> = area.members.iter().map(|&(bounds, _)| Sphere::around_box(bounds)).collect();
            area.tree = Some(Box::new(SphereTree::build(&spheres, SphereTree::MAX_LEAF_SIZE)));
        }
        if !holds(area.bounds, bounds) {
            area.bounds = area.bounds.union(bounds);
            let building = area.building;
            self.refit(building);
        }
        place
    }

    /// Takes out the obstacle at `place`, and returns the slot of the one that has that place now.
    pub(super) fn expel(&mut self, area: AreaId, place: u32) -> Option<u32> {
        let area = &mut self.areas[area.0 as usize];
        let (gone, _) = area.members.swap_remove(place as usize);
        let moved = area.members.get(place as usize).copied();
        if let Some(tree) = &mut area.tree {
            tree.remove(area.members.len() as u32);
            moved.inspect(|&(bounds, _)| tree.insert(place, Sphere::around_box(bounds)));
        }
        if (area.bounds.min - gone.min).max(gone.max - area.bounds.max).max_element() >= 0.0 {
            let boxes = area.members.iter().map(|&(bounds, _)| bounds);
            area.bounds = boxes.fold(area.extent.unwrap_or_default(), Aabb::union);
            let building = area.building;
            self.refit(building);
        }
        moved.map(|(_, slot)| slot)
    }

    fn refit(&mut self, id: BuildingId) {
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
}

/// What the sphere tree of the map's regions holds.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Building(BuildingId),
    /// The slot of an obstacle that belongs to no area.
    Outdoors(u32),
}

impl Entry {
    #[inline]
    pub fn id(self) -> u32 {
        match self {
            Self::Building(building) => 2 * building.0 + 1,
            Self::Outdoors(slot) => 2 * slot,
        }
    }

    #[inline]
    pub fn from_id(id: u32) -> Self {
        if id % 2 == 1 { Self::Building(BuildingId(id / 2)) } else { Self::Outdoors(id / 2) }
    }
}

fn smallest<T: Copy + Ord>(items: Vec<T>, bounds: impl Fn(T) -> Aabb) -> Option<T> {
    let volume = |item: T| bounds(item).size().to_array().iter().product::<f64>();
    items.into_iter().min_by(|&a, &b| volume(a).total_cmp(&volume(b)).then(a.cmp(&b)))
}
