//! The points that are meshed.

use relief::geom::Vec3;
use relief::random::Random;
use relief_bench::Suite;
use relief_io::{ReadOptions, Reader};

pub const LIDAR: &str = "terrain/ign_flat_698k.laz";
const SURVEY: Vec3 = Vec3::new(500_000.0, 6_600_000.0, 0.0);

fn cloud(count: usize, mut place: impl FnMut(usize, &mut Random) -> [f64; 2]) -> Vec<Vec3> {
    let mut random = Random::new(1);
    let point = |i| {
        let [x, y] = place(i, &mut random);
        SURVEY + Vec3::new(x, y, 100.0 + 5.0 * (x / 40.0).sin() * (y / 60.0).cos() + random.between(0.0, 0.05))
    };
    (0..count).map(point).collect()
}

/// The real lidar tile in its own order, or else zigzag scan lines of the same density, and a name for it.
pub fn lidar(suite: &Suite) -> (&'static str, Vec<Vec3>) {
    let Some(path) = suite.file(LIDAR) else {
        let points = cloud(700_000, |i, random| {
            let along = i as f64 / 2000.0;
            let across = ((i % 2000) as f64 - 1000.0).abs() * 0.3;
            [across, along].map(|value| ((value + random.between(0.0, 0.1)) * 100.0).round() / 100.0)
        });
        return ("generated lidar", points);
    };
    let read = || Reader::new(ReadOptions::default())?.open(&path)?.points()?.read_all();
    ("lidar file", read().unwrap_or_else(|error| panic!("{error}")).0)
}

pub fn random(count: usize) -> Vec<Vec3> {
    cloud(count, |_, random| [random.between(0.0, 1000.0), random.between(0.0, 1000.0)])
}

/// Row by row.
pub fn grid(side: usize) -> Vec<Vec3> {
    cloud(side * side, |i, _| [(i % side) as f64, (i / side) as f64])
}

/// Fifty clusters from a metre to a few hundred wide, over 100 km, in random order.
pub fn clusters(count: usize) -> Vec<Vec3> {
    cloud(count, |_, random| {
        let mut cluster = Random::new(random.below(50) as u64);
        let width = 2f64.powf(cluster.between(0.0, 8.0));
        [0; 2].map(|_| cluster.between(0.0, 1e5) + width * (random.between(-0.5, 0.5) + random.between(-0.5, 0.5)))
    })
}

/// A winding strip 100 km long and 10 m wide, in random order.
pub fn corridor(count: usize) -> Vec<Vec3> {
    cloud(count, |_, random| {
        let along = random.between(0.0, 1e5);
        [along, 0.5 * along + 300.0 * (along / 2000.0).sin() + random.between(0.0, 10.0)]
    })
}

/// Random points after one at the origin, as a receiver without a fix gives.
pub fn stray(count: usize) -> Vec<Vec3> {
    [vec![Vec3::ZERO], random(count - 1)].concat()
}
