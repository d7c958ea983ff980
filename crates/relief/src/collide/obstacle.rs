//! What stands in a world: an obstacle and its shape.

use std::sync::Arc;

use super::areas::AreaId;
use super::volume::Volume;
use crate::geom::{Aabb, Mesh, OrientedBox, Pose, Sphere, Triangle};
use crate::index::Bvh;

/// What an obstacle is made of, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// A sphere, a box or a triangle.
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

    /// Visits at least its volumes that reach into `region`.
    #[inline]
    pub(super) fn volumes_in(&self, region: Aabb, visit: &mut impl FnMut(&Volume)) {
        match self {
            Self::Volume(volume) => visit(volume),
            Self::Mesh(tree, Pose::IDENTITY) => {
                tree.faces_in(region, |face| visit(&tree.mesh().triangle(face as usize).into()));
            }
            Self::Mesh(tree, pose) => {
                let local = OrientedBox::from(region).posed(pose.inverse()).bounds();
                tree.faces_in(local, |face| visit(&Volume::from(tree.mesh().triangle(face as usize)).posed(*pose)));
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
shapes_from_volumes!(Volume, Sphere, Aabb, OrientedBox, Triangle);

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
}

impl Obstacle {
    /// An obstacle outdoors, with id 0, on layer 1.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self { shape: shape.into(), id: 0, layers: 1, area: None }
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
