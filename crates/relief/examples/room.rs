//! How much room is left? Passes a slab over a ball: `cargo run -p relief --example room`.

use relief::gap::{GapOptions, Part, Study};
use relief::geom::{Aabb, Motion, Pose, Vec3, shapes};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let ball = shapes::sphere(Vec3::ZERO, 1.0, 48)?;
    let slab = shapes::cuboid(Aabb::new(Vec3::new(-9.0, -2.0, 1.3), Vec3::new(-6.0, 2.0, 2.0)))?;
    // At both of these poses the slab is far from the ball. The study looks at all the way between them.
    let pass = Motion::new([(0.0, Pose::IDENTITY), (1.0, Pose::shift(Vec3::X * 15.0))])?;

    let options = GapOptions::default().with_direction(Vec3::Z).with_lengths(0.05, 1.0, 0.1).with_motion(pass);
    let (_maps, gap) = Study::new(Part::new(&ball)?, Part::new(&slab)?, &options)?.run()?;
    println!("they come within {:.3} at t = {:.2}; an area of {:.2} is near", gap.closest, gap.worst_t, gap.area.near);
    assert!((gap.closest - 0.3).abs() < 1e-6 && gap.contacts.is_empty());
    Ok(())
}
