//! An app without a window, which takes one fixed step of 1/64 s in each update.

use bevy_app::App;
use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_math::primitives::Cuboid;
use bevy_math::{Dir3, Quat, Vec3};
use bevy_mesh::{Mesh, Mesh3d};
use bevy_relief::{CharacterController, CharacterState, Collider, MeshColliders, ReliefPlugin, ReliefWorld, Sensor};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

/// An app with a floor at y = 0, and a character at the origin that wants this velocity.
fn app(velocity: Vec3) -> (App, Entity) {
    let mut app = App::new();
    app.add_plugins((TimePlugin, ReliefPlugin)).init_resource::<Assets<Mesh>>();
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1)).update();
    app.world_mut().spawn((Collider::Cuboid(Vec3::new(40.0, 1.0, 40.0)), Transform::from_xyz(0.0, -0.5, 0.0)));
    let walker = app.world_mut().spawn(CharacterController { velocity, ..Default::default() }).id();
    (app, walker)
}

fn unit_cube(app: &mut App) -> Mesh3d {
    Mesh3d(app.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::default()))
}

fn run(app: &mut App, ticks: usize, walker: Entity) -> (Vec3, CharacterState) {
    (0..ticks).for_each(|_| app.update());
    let walker = app.world().entity(walker);
    (walker.get::<Transform>().unwrap().translation, walker.get::<CharacterState>().unwrap().clone())
}

#[test]
fn a_mirrored_mesh_under_a_turned_parent_is_a_wall_until_it_is_despawned() {
    let (mut app, walker) = app(Vec3::NEG_Z * 4.0);
    let cube = unit_cube(&mut app);
    let level = app
        .world_mut()
        .spawn((MeshColliders, Transform::from_rotation(Quat::from_rotation_y(90f32.to_radians()))))
        .id();
    let place = Transform::from_xyz(3.0, 1.0, 0.0).with_scale(Vec3::new(-0.2, 2.0, 9.0));
    let wall = app.world_mut().spawn((cube, place, ChildOf(level))).id();
    let (feet, state) = run(&mut app, 64, walker);
    assert!(feet.distance(Vec3::NEG_Z * 2.6) < 1e-3, "{feet}");
    assert!(
        state.hits[0].entity == wall && (state.hits[0].speed - 4.0).abs() < 1e-4 && state.ground.unwrap().1.y > 0.999
    );

    let relief = app.world().resource::<ReliefWorld>();
    let [first, second] = [0.0, -2.6].map(|z| relief.cast_ray(Vec3::new(0.0, 1.0, z), Dir3::NEG_Z, 9.0, 1).unwrap());
    assert!(first.entity == walker && second.entity == wall && second.triangle.is_some());
    app.world_mut().despawn(level);
    assert!(run(&mut app, 64, walker).0.distance(Vec3::NEG_Z * 6.6) < 1e-3);
}

#[test]
fn it_rides_a_transform_that_climbs_and_turns_and_can_be_put_elsewhere() {
    let (mut app, walker) = app(Vec3::ZERO);
    let cube = unit_cube(&mut app);
    let place = Transform::from_xyz(1.0, -0.1, 0.0).with_scale(Vec3::new(4.0, 0.2, 4.0));
    let lift = app.world_mut().spawn((Collider::Mesh, cube, place)).id();
    app.update();
    for _ in 0..64 {
        let mut transform = app.world_mut().get_mut::<Transform>(lift).unwrap();
        transform.translation.y += 3.0 / 64.0;
        transform.rotate_y(std::f32::consts::PI / 64.0);
        app.update();
    }
    let (feet, state) = run(&mut app, 9, walker);
    assert!(feet.distance(Vec3::new(2.0, 3.0, 0.0)) < 0.06 && state.ground.unwrap().0 == lift, "{feet}");
    app.world_mut().get_mut::<Transform>(walker).unwrap().translation = Vec3::new(9.0, 1.0, 9.0);
    assert!(run(&mut app, 64, walker).0.distance(Vec3::new(9.0, 0.0, 9.0)) < 1e-3);
}

#[test]
fn it_crouches_through_a_sensor_and_stands_up_when_there_is_room() {
    let (mut app, walker) = app(Vec3::X * 2.0);
    app.world_mut().spawn((Collider::Cuboid(Vec3::new(2.0, 1.0, 9.0)), Transform::from_xyz(2.0, 1.7, 0.0)));
    let sensor = app.world_mut().spawn((Collider::Sphere(0.5), Sensor, Transform::from_xyz(2.0, 0.5, 0.0))).id();
    let mut walk = |height: f64| {
        app.world_mut().get_mut::<CharacterController>(walker).unwrap().body.height = height;
        (0..64).map(|_| run(&mut app, 1, walker).1).collect::<Vec<_>>()
    };
    let [there, on] = [walk(1.0), walk(1.8)];
    assert!(there.iter().flat_map(|state| &state.entered).eq([&sensor]));
    assert!(on.iter().flat_map(|state| &state.exited).eq([&sensor]));
    assert_eq!([on[0].height, on[63].height], [1.0, 1.8]);
}
