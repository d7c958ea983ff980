//! What stands in a world: an obstacle and its shape.

use std::sync::Arc;

use super::areas::AreaId;
use super::volume::Volume;
use super::world::Source;
use crate::geom::{Aabb, Capsule, Mesh, OrientedBox, Pose, Sphere, Triangle};
use crate::index::Bvh;

/// What an obstacle is made of, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// A sphere, a box, a capsule or a triangle.
    Volume(Volume),
    /// A mesh, which many obstacles can share, at a pose. Its faces block from both sides, so a closed one is a room.
    Mesh(Arc<Bvh>, Pose),
}

impl Shape {
    /// A box around it.
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Volume(volume) => volume.bounds(),
            Self::Mesh(tree, pose) => OrientedBox::from(tree.bounds()).posed(*pose).bounds(),
        }
    }

    /// A copy moved by `pose`. A mesh is shared, not copied.
    pub fn posed(&self, pose: Pose) -> Self {
        match self {
            Self::Volume(volume) => Self::Volume(volume.posed(pose)),
            Self::Mesh(tree, own) => Self::Mesh(tree.clone(), pose * *own),
        }
    }

    /// The face of a mesh with this index, or else the volume.
    #[inline]
    pub(super) fn face(&self, face: u32) -> Volume {
        match self {
            Self::Volume(volume) => *volume,
            Self::Mesh(tree, Pose::IDENTITY) => tree.mesh().triangle(face as usize).into(),
            Self::Mesh(tree, pose) => Volume::from(tree.mesh().triangle(face as usize)).posed(*pose),
        }
    }

    /// Visits at least its volumes that reach into `region`, each with its face's index or [`Source::NONE`].
    #[inline]
    pub(super) fn volumes_in(&self, region: Aabb, visit: &mut impl FnMut(u32, &Volume)) {
        match self {
            Self::Volume(volume) => visit(Source::NONE, volume),
            Self::Mesh(tree, Pose::IDENTITY) => tree.faces_in(region, |face| visit(face, &self.face(face))),
            Self::Mesh(..) => self.posed_volumes_in(Pose::IDENTITY, region, visit),
        }
    }

    /// The same for it moved by `pose`.
    pub(super) fn posed_volumes_in(&self, pose: Pose, region: Aabb, visit: &mut impl FnMut(u32, &Volume)) {
        match self {
            Self::Volume(volume) => visit(Source::NONE, &volume.posed(pose)),
            Self::Mesh(tree, own) => {
                let pose = pose * *own;
                let local = OrientedBox::from(region).posed(pose.inverse()).bounds();
                tree.faces_in(local, |face| {
                    visit(face, &Volume::from(tree.mesh().triangle(face as usize)).posed(pose))
                });
            }
        }
    }
}

macro_rules! shapes_from_volumes {
    ($($volume:ty),*) => {$(
        impl From<$volume> for Shape {
            fn from(volume: $volume) -> Self {
                Self::Volume(volume.into())
            }
        }
    )*};
}
shapes_from_volumes!(Volume, Sphere, Capsule, Aabb, OrientedBox, Triangle);

impl From<Mesh> for Shape {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(Arc::new(Bvh::new(mesh)), Pose::IDENTITY)
    }
}

/// Something in the way.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Obstacle {
    /// What it is and where.
    pub shape: Shape,
    /// The caller's name for it, which queries return. It need not be unique.
    pub id: u64,
    /// A bit for each layer that it is on. A query sees it if its mask shares one.
    pub layers: u32,
    /// The area that it belongs to, or `None` outdoors. It may reach beyond that area.
    pub area: Option<AreaId>,
    /// Whether it is a [trigger](Self::trigger).
    pub is_trigger: bool,
}

impl Obstacle {
    /// An obstacle outdoors, with id 0, on layer 1.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self { shape: shape.into(), id: 0, layers: 1, area: None, is_trigger: false }
    }

    /// A volume that blocks nothing and that no query sees. A character that enters or leaves it says so in its
    /// [`trigger_events`](super::Character::trigger_events). A closed mesh also holds what is wholly inside it.
    pub fn trigger(shape: impl Into<Shape>) -> Self {
        Self { is_trigger: true, ..Self::new(shape) }
    }

    /// With this [`id`](Self::id).
    pub fn with_id(self, id: u64) -> Self {
        Self { id, ..self }
    }

    /// With these [`layers`](Self::layers).
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// In this [`area`](Self::area).
    pub fn with_area(self, area: impl Into<Option<AreaId>>) -> Self {
        Self { area: area.into(), ..self }
    }
}
