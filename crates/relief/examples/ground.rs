//! Where is the ground? Thins points into a terrain, and asks it for heights: `cargo run -p relief --example ground`.

use relief::geom::Vec3;
use relief::random::Random;
use relief::terrain::{Scanner, Thinning};

fn dunes(x: f64, y: f64) -> f64 {
    5.0 * (x / 20.0).sin() * (y / 30.0).cos()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scanner = Scanner::new(Thinning::default().with_spacing(1.0))?;
    let mut random = Random::new(1);
    for _ in 0..50_000 {
        // The terrain can be asked after any of these. `extend` takes many points at once, faster.
        let (x, y) = (random.between(0.0, 100.0), random.between(0.0, 100.0));
        scanner.insert(Vec3::new(x, y, dunes(x, y)))?;
    }

    let terrain = scanner.terrain();
    let height = terrain.height(40.0, 60.0).ok_or("no ground there")?;
    println!("{} points kept; at (40, 60) the height is {height:.2}", terrain.vertex_count());
    assert!((height - dunes(40.0, 60.0)).abs() < 0.01 && terrain.height(140.0, 60.0).is_none());
    Ok(())
}
