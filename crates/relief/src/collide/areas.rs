//! Buildings and their areas: the levels between the map's regions and the obstacles.

use super::volume::encloses;
use crate::geom::{Aabb, Sphere};
use crate::index::SphereTree;

/// Names a building of the [`World`](super::World) that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BuildingId(pub(super) u32);

/// Names an area of the [`World`](super::World) that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AreaId(pub(super) u32);

#[derive(Clone, Debug)]
pub(super) struct Building {
    pub name: String,
    pub bounds: Aabb,
    pub areas: Vec<AreaId>,
}

#[derive(Clone, Debug)]
pub(super) struct Area {
    pub name: String,
    pub building: BuildingId,
    /// Where it is, if the designer said.
    extent: Option<Aabb>,
    /// Around its extent and all its obstacles, so an obstacle that reaches into the next area is found from there.
    pub bounds: Aabb,
    /// Each obstacle's box and slot.
    members: Vec<(Aabb, u32)>,
    /// The grouping built for an area with too many obstacles to go through. Its ids are indices into `members`.
    tree: Option<Box<SphereTree>>,
}

impl Area {
    /// Up to this many members, going through their boxes beats a tree.
    const FEW: usize = 64;

    pub fn new(name: String, building: BuildingId, extent: Option<Aabb>) -> Self {
        Self { name, building, extent, bounds: extent.unwrap_or_default(), members: Vec::new(), tree: None }
    }

    /// Visits the slot of each member that `near` accepts. `meets` must accept the sphere around any such box.
    #[inline]
    pub fn search(&self, meets: impl FnMut(Sphere) -> bool, near: impl Fn(Aabb) -> bool, visit: &mut impl FnMut(u32)) {
        let mut offer = |&(bounds, slot): &(Aabb, u32)| {
            if near(bounds) {
                visit(slot);
            }
        };
        match &self.tree {
            Some(tree) => tree.search(meets, |index| offer(&self.members[index as usize])),
            None => self.members.iter().for_each(offer),
        }
    }

    pub fn room(&self) -> Aabb {
        self.extent.unwrap_or(self.bounds)
    }

    /// Adds the obstacle in `slot`, and returns its index among the members.
    pub fn add(&mut self, bounds: Aabb, slot: u32) -> u32 {
        let index = self.members.len() as u32;
        self.members.push((bounds, slot));
        if let Some(tree) = &mut self.tree {
            tree.insert(index, Sphere::around_box(bounds));
        } else if self.members.len() > Self::FEW {
            let spheres: Vec<_> = self.members.iter().map(|&(bounds, _)| Sphere::around_box(bounds)).collect();
            self.tree = Some(Box::new(SphereTree::build(&spheres, SphereTree::MAX_LEAF_SIZE)));
        }
        if !encloses(self.bounds, bounds) {
            self.bounds = self.bounds.union(bounds);
        }
        index
    }

    /// Takes out the member at `index`, and returns the slot of the one that has that index now.
    pub fn remove(&mut self, index: u32) -> Option<u32> {
        let (gone, _) = self.members.swap_remove(index as usize);
        let moved = self.members.get(index as usize).copied();
        if let Some(tree) = &mut self.tree {
            tree.remove(self.members.len() as u32);
            moved.inspect(|&(bounds, _)| tree.insert(index, Sphere::around_box(bounds)));
        }
        if (self.bounds.min - gone.min).max(gone.max - self.bounds.max).max_element() >= 0.0 {
            let boxes = self.members.iter().map(|&(bounds, _)| bounds);
            self.bounds = boxes.fold(self.extent.unwrap_or_default(), Aabb::union);
        }
        moved.map(|(_, slot)| slot)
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
