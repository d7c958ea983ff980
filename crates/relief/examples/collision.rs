//! What do I hit? Runs a character at a thin wall, far too fast: `cargo run -p relief --example collision`.

use relief::collide::{Body, Character, Intent, Obstacle, World};
use relief::geom::{Aabb, Vec3};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.insert(Obstacle::new(Aabb::new(Vec3::new(-50.0, -50.0, -1.0), Vec3::new(50.0, 50.0, 0.0))))?;
    world.insert(Obstacle::new(Aabb::new(Vec3::new(10.0, -50.0, 0.0), Vec3::new(10.001, 50.0, 4.0))))?;

    let mut runner = Character::new(Body::default(), Vec3::ZERO)?;
    for _ in 0..60 {
        runner.step(&world, Intent::new([200.0, 5.0]), 1.0 / 60.0);
    }

    // The wall has stopped it, one radius away, and it has slid along.
    let Vec3 { x, y, .. } = runner.feet();
    println!("it stands at ({x:.2}, {y:.2})");
    assert!(runner.is_grounded() && (x - 9.7).abs() < 0.001 && (y - 5.0).abs() < 0.01);
    Ok(())
}
