//! Adding buildings and areas to a world, and finding those at a position.

use super::areas::{Area, AreaId, Building, BuildingId, Entry};
use super::world::{World, WorldError};
use crate::geom::{Aabb, Sphere, Vec3};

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
        self.areas.push(Area::new(name.into(), building, extent));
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
}

fn smallest<T: Copy + Ord>(items: Vec<T>, bounds: impl Fn(T) -> Aabb) -> Option<T> {
    let volume = |item: T| bounds(item).size().to_array().iter().product::<f64>();
    items.into_iter().min_by(|&a, &b| volume(a).total_cmp(&volume(b)).then(a.cmp(&b)))
}
