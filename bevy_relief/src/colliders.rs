//! Colliders, and keeping Relief's world in step with their entities.

use bevy_asset::{AssetEvent, Assets};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Mat3A, Vec3};
use bevy_mesh::{Mesh, Mesh3d};
use bevy_time::Time;
use bevy_transform::components::Transform;
use bevy_transform::helper::TransformHelper;
use relief::collide::{Obstacle, ObstacleKey, World, WorldError};
use relief::geom::Pose;

use crate::{CharacterController, ReliefWorld, shapes};

/// A scale that changes by less than this share has only been rounded, and the shape is not made again.
const SCALE_ROUNDING: f32 = 1e-4;

/// Makes its entity block characters, where its global transform puts it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
pub enum Collider {
    /// The triangles of the entity's `Mesh3d`, once that has loaded. They block from both sides.
    #[default]
    Mesh,
    /// A solid box of this size.
    Cuboid(Vec3),
    /// A solid sphere of this radius.
    Sphere(f32),
    /// A solid capsule along y.
    Capsule {
        /// Its radius.
        radius: f32,
        /// The length of its axis.
        length: f32,
    },
}

/// Gives each mesh below its entity a [`Collider::Mesh`], as it appears. Put it on the root of a glTF scene.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct MeshColliders;

/// Makes a collider block nothing. Characters list it as they [enter](crate::CharacterState::entered) and leave it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Sensor;

/// A bit for each layer that a collider is on. Without it, it is on the first.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColliderLayers(pub u32);

/// All that a collider's obstacle is made from, but for its mesh and transform.
#[derive(Clone, Copy, PartialEq)]
struct Recipe {
    collider: Collider,
    is_sensor: bool,
    layers: u32,
}

/// A collider as Relief has it.
pub(crate) struct Placed {
    recipe: Recipe,
    affine: Affine3A,
    pose: Pose,
    stretch: Mat3A,
    /// Its key, and the obstacle in its own frame; `None` if it made none.
    obstacle: Option<(ObstacleKey, Obstacle)>,
    /// One that has never moved stays among the still obstacles, which are faster and bear navigation meshes.
    has_moved: bool,
}

impl Placed {
    fn follow(&mut self, world: &mut World, pose: Pose, seconds: f64) -> Result<(), WorldError> {
        let Some((key, own)) = &mut self.obstacle else { return Ok(()) };
        if !self.has_moved {
            world.remove(*key);
            *key = world.insert_posed(own.clone(), self.pose)?;
            self.has_moved = true;
        }
        self.pose = pose;
        world.move_to(*key, pose, seconds)
    }

    fn remove(&mut self, world: &mut World) {
        self.obstacle.take().and_then(|(key, _)| world.remove(key));
    }
}

type BareMesh = (With<Mesh3d>, Without<Collider>);

pub(crate) fn adopt_meshes(
    roots: Query<Entity, With<MeshColliders>>,
    children: Query<&Children>,
    bare: Query<(), BareMesh>,
    mut commands: Commands,
) {
    for root in &roots {
        for entity in children.iter_descendants(root).chain([root]).filter(|&entity| bare.contains(entity)) {
            commands.entity(entity).insert(Collider::Mesh);
        }
    }
}

type Parts = (Entity, &'static Collider, Option<Ref<'static, Mesh3d>>, Has<Sensor>, Option<&'static ColliderLayers>);

pub(crate) fn follow_colliders(
    colliders: Query<Parts, Without<CharacterController>>,
    transforms: TransformHelper,
    meshes: Option<Res<Assets<Mesh>>>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    time: Res<Time>,
    mut relief: ResMut<ReliefWorld>,
    mut placed: Local<EntityHashMap<Placed>>,
) {
    let world = &mut relief.world;
    let events: Vec<_> = events.read().collect();
    placed.extract_if(|&entity, _| !colliders.contains(entity)).for_each(|(_, mut gone)| gone.remove(world));
    for (entity, &collider, handle, is_sensor, layers) in &colliders {
        // Global transforms are only brought up to date once a frame, after the fixed steps.
        let Ok(affine) = transforms.compute_global_transform(entity).map(|global| global.affine()) else { continue };
        let recipe = Recipe { collider, is_sensor, layers: layers.map_or(1, |layers| layers.0) };
        let handle = handle.filter(|_| collider == Collider::Mesh);
        let is_edited =
            |handle: &Ref<Mesh3d>| handle.is_changed() || events.iter().any(|event| event.is_modified(&handle.0));
        let known =
            placed.get_mut(&entity).filter(|known| known.recipe == recipe && !handle.as_ref().is_some_and(is_edited));
        if known.as_ref().is_some_and(|known| known.affine == affine && !known.has_moved) {
            continue;
        }
        let (pose, stretch) = shapes::split(affine);
        let rounding = SCALE_ROUNDING * stretch.to_cols_array().into_iter().map(f32::abs).fold(0.0, f32::max);
        if let Some(known) = known.filter(|known| known.stretch.abs_diff_eq(stretch, rounding)) {
            known.affine = affine;
            known.follow(world, pose, time.delta_secs_f64()).unwrap_or_else(|error| log::warn!("{entity}: {error}"));
            continue;
        }
        placed.remove(&entity).iter_mut().for_each(|old| old.remove(world));
        let mesh = handle.zip(meshes.as_ref()).and_then(|(handle, meshes)| meshes.get(&handle.0));
        let shape = shapes::primitive(collider, stretch).map(Ok).or_else(|| Some(shapes::triangles(mesh?, stretch)));
        let Some(shape) = shape else { continue };
        let inserted = shape.and_then(|shape| {
            let own = if is_sensor { Obstacle::trigger(shape) } else { Obstacle::new(shape) };
            let own = own.with_id(entity.to_bits()).with_layers(recipe.layers);
            let mut posed = own.clone();
            posed.shape = own.shape.posed(pose);
            world.insert(posed).map(|key| (key, own)).map_err(|error| error.to_string())
        });
        let obstacle = inserted.inspect_err(|cause| log::warn!("{entity} makes no collider: {cause}")).ok();
        placed.insert(entity, Placed { recipe, affine, pose, stretch, obstacle, has_moved: false });
    }
}
