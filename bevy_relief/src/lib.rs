//! Relief's character controller for Bevy 0.19, with colliders from Bevy's meshes and transforms. y is up.
//!
//! ```
//! use bevy_app::App;
//! use bevy_math::Vec3;
//! use bevy_relief::{CharacterController, Collider, ReliefPlugin};
//! use bevy_transform::components::Transform;
//!
//! let mut app = App::new();
//! app.add_plugins(ReliefPlugin);
//! app.world_mut().spawn((Collider::Cuboid(Vec3::new(20.0, 1.0, 20.0)), Transform::from_xyz(0.0, -0.5, 0.0)));
//! app.world_mut().spawn((CharacterController { velocity: Vec3::NEG_Z, ..Default::default() }, Transform::IDENTITY));
//! ```
//!
//! Set a controller's wishes and move colliders' transforms in `FixedUpdate`. The characters step after that, and
//! their [`CharacterState`] says how it went. A collider whose transform changes carries and pushes them.

mod characters;
mod colliders;
mod shapes;

use bevy_app::{App, FixedPostUpdate, Plugin};
use bevy_asset::AssetEvent;
use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec3};
pub use relief;
use relief::collide::{Character, Struck};

pub use characters::{CharacterController, CharacterHit, CharacterState};
pub use colliders::{Collider, ColliderLayers, MeshColliders, Sensor};

/// Keeps the colliders up to date and steps the characters, in `FixedPostUpdate`.
pub struct ReliefPlugin;

/// The plugin's systems, to order others by.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReliefSystems;

impl Plugin for ReliefPlugin {
    fn build(&self, app: &mut App) {
        let systems = (colliders::adopt_meshes, colliders::follow_colliders, characters::step_characters);
        app.init_resource::<ReliefWorld>()
            .add_message::<AssetEvent<bevy_mesh::Mesh>>()
            .add_systems(FixedPostUpdate, systems.chain().in_set(ReliefSystems));
    }
}

/// The colliders and characters as they stood after the last step.
#[derive(Resource, Default)]
pub struct ReliefWorld {
    world: relief::collide::World,
    characters: Vec<Character>,
    /// The entity of each character.
    entities: Vec<Entity>,
}

/// What a ray met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// A collider or a character.
    pub entity: Entity,
    /// How far along the ray.
    pub distance: f32,
    /// Where.
    pub point: Vec3,
    /// The surface's unit normal there, toward the ray's origin.
    pub normal: Vec3,
    /// The index of the triangle, if it met a mesh.
    pub triangle: Option<u32>,
}

impl ReliefWorld {
    /// The colliders, for sweeps, overlaps and [navigation meshes](relief::nav). An obstacle's id is its entity's bits.
    pub fn world(&self) -> &relief::collide::World {
        &self.world
    }

    /// The first collider or character on the layers of `mask` that a ray meets within `reach`. It passes out of a
    /// character that it begins in.
    pub fn cast_ray(&self, origin: Vec3, direction: Dir3, reach: f32, mask: u32) -> Option<RayHit> {
        let [origin, direction] = [origin, *direction].map(to_relief);
        let found = self.world.cast_ray_among(&self.characters, origin, direction, reach.into(), mask)?;
        Some(RayHit {
            entity: self.entity_of(found.what)?,
            distance: found.hit.share as f32,
            point: to_bevy(found.hit.point),
            normal: to_bevy(found.hit.normal),
            triangle: found.face,
        })
    }

    fn entity_of(&self, struck: Struck) -> Option<Entity> {
        match struck {
            Struck::Obstacle(id) => Entity::try_from_bits(id),
            Struck::Character(index) => self.entities.get(index).copied(),
            _ => None,
        }
    }
}

/// One of Bevy's vectors as Relief's.
pub fn to_relief(vector: Vec3) -> relief::geom::Vec3 {
    vector.to_array().map(f64::from).into()
}

/// One of Relief's vectors as Bevy's.
pub fn to_bevy(vector: relief::geom::Vec3) -> Vec3 {
    vector.to_array().map(|value| value as f32).into()
}
