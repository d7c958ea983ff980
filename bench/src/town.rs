//! The scene that the characters walk in, and the brute-force check of where they stand.

use relief::collide::{Obstacle, World};
use relief::geom::{Aabb, OrientedBox, Pose, Rotation, Vec3};
use relief::random::Random;
use relief::terrain::HeightGrid;

pub const RADIUS: f64 = 0.3;
pub const HEIGHT: f64 = 1.8;

pub struct House {
    pub pose: Pose,
    pub degrees: f64,
}

/// Houses of 10 × 8 m on rolling ground with 1 m cells. They cover a quarter of it.
pub struct Town {
    pub width: f64,
    pub grid: HeightGrid,
    pub houses: Vec<House>,
    /// The boxes of every house, about its middle: a sealed room, a hall with two doors, and a porch.
    pub rooms: [Vec<Aabb>; 3],
}

/// Where a capsule stands.
pub struct Verdict {
    /// How deep it is in a box or the terrain.
    pub depth: f64,
    pub cell: Cell,
}

/// A part of space that no character can enter or leave.
#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Open,
    SealedRoom(usize),
    Underground,
}

fn ground(x: f64, y: f64) -> f64 {
    2.0 * (x / 31.0).sin() * (y / 37.0).cos()
        + 0.3 * (x / 7.0 + y / 9.0).sin()
        + 0.05 * (x * 1.3).sin() * (y * 1.7).sin()
}

fn rooms() -> [Vec<Aabb>; 3] {
    let block = |[x0, x1]: [f64; 2], [y0, y1]: [f64; 2], [z0, z1]: [f64; 2]| {
        Aabb::new(Vec3::new(x0, y0, z0), Vec3::new(x1, y1, z1))
    };
    let tall = [-2.0, 3.0];
    let spans = |from: f64, count: u32| {
        (0..count).map(move |nth| [from + 2.0 * f64::from(nth), from + 2.0 * f64::from(nth + 1)])
    };
    let along_x = |x: [f64; 2]| [[-4.0, -3.9], [3.9, 4.0]].map(|y| block(x, y, tall));
    let floor_and_roof = |x: [f64; 2]| [block(x, [-4.0, 4.0], [-2.0, 0.2]), block(x, [-4.0, 4.0], [3.0, 3.2])];
    let furniture = |x: f64, count: u32| {
        (0..count).map(move |nth| {
            let (x, y) = (x + 1.9 * f64::from(nth % 2), 2.0 * f64::from(nth / 2) - 3.4);
            block([x, x + 0.7], [y, y + 0.8], [0.2, 0.45 + 0.3 * f64::from(nth % 3)])
        })
    };
    let sealed = spans(-5.0, 2).flat_map(along_x).chain(floor_and_roof([-5.0, -1.0])).chain(furniture(-4.5, 4));
    let sealed = sealed.chain(spans(-4.0, 4).flat_map(|y| [[-5.0, -4.9], [-1.1, -1.0]].map(|x| block(x, y, tall))));
    let hall = spans(-1.0, 3).flat_map(along_x).chain(floor_and_roof([-1.0, 5.0])).chain(furniture(0.0, 8));
    let front = [[-4.0, -3.0], [-1.6, 0.0], [0.0, 1.6], [3.0, 4.0]].map(|y| block([4.9, 5.0], y, tall));
    let lintels = [[-3.0, -1.6], [1.6, 3.0]].map(|y| block([4.9, 5.0], y, [2.4, 3.0]));
    let steps = [0.0, 1.0, 2.0].into_iter().flat_map(|nth| {
        [[-3.2, -1.4], [1.4, 3.2]].map(|y| block([5.0 + 0.35 * nth, 5.35 + 0.35 * nth], y, [-2.0, 0.1 - 0.2 * nth]))
    });
    let posts = [-3.9, -0.9, 0.7, 3.7].map(|y| block([5.9, 6.1], [y, y + 0.2], tall));
    [sealed.collect(), hall.chain(front).chain(lintels).collect(), steps.chain(posts).collect()]
}

impl Town {
    /// `side` × `side` districts of 256 m, each with 200 houses.
    pub fn new(side: usize) -> Self {
        let samples = 256 * side + 1;
        let width = 256.0 * side as f64;
        let mut random = Random::new(1);
        let heights = (0..samples * samples)
            .map(|nth| ground((nth % samples) as f64 - width / 2.0, (nth / samples) as f64 - width / 2.0));
        let grid = HeightGrid::new([-width / 2.0; 2], [1.0; 2], samples, heights.collect()).expect("a sound grid");
        let plots = 15 * side;
        let mut places: Vec<_> = (0..plots * plots).map(|nth| [nth % plots, nth / plots]).collect();
        random.shuffle(&mut places);
        let house = |place: [usize; 2]| {
            let [x, y] = place.map(|plot| (plot as f64 + 0.5 - plots as f64 / 2.0) * (width - 8.0) / plots as f64);
            let degrees = random.between(0.0, 360.0);
            House { pose: Pose::new(Rotation::about(Vec3::Z, degrees), Vec3::new(x, y, ground(x, y) + 0.2)), degrees }
        };
        let houses = places.into_iter().take(200 * side * side).map(house).collect();
        let rooms = rooms();
        assert_eq!(rooms.iter().flatten().count(), 50);
        Self { width, grid, houses, rooms }
    }

    pub fn world(&self) -> World {
        let mut world = World::new().with_ground(self.grid.clone());
        for house in &self.houses {
            let building = world.add_building("");
            for room in &self.rooms {
                let area = world.add_area(building, "", None).expect("the building is there");
                for &block in room {
                    world
                        .insert(Obstacle::new(OrientedBox::from(block).posed(house.pose)).with_area(area))
                        .expect("a sound box");
                }
            }
        }
        world
    }

    /// Feet spread evenly over the town, indoors too, a little above the ground and clear of everything.
    pub fn starts(&self, count: usize) -> Vec<Vec3> {
        let mut random = Random::new(3);
        let candidates = std::iter::repeat_with(|| {
            let Vec3 { x, y, .. } = random.point(8.0 - self.width / 2.0, self.width / 2.0 - 8.0);
            let places = [0.1, 0.4, 0.7].map(|above| Vec3::new(x, y, ground(x, y) + above));
            places.into_iter().find(|&feet| self.judge(feet).depth < -0.02)
        });
        candidates.flatten().take(count).collect()
    }

    pub fn judge(&self, feet: Vec3) -> Verdict {
        let low = feet + Vec3::Z * RADIUS;
        let mut nearest = f64::INFINITY;
        let mut cell = Cell::Open;
        for (number, house) in self.houses.iter().enumerate() {
            let apart = low - house.pose.translation;
            if apart.x * apart.x + apart.y * apart.y > 64.0 {
                continue;
            }
            // Houses are turned only about z, so the axis is upright in their frames too.
            let bottom = house.pose.rotation.inverse().apply(apart);
            let top = bottom + Vec3::Z * (HEIGHT - 2.0 * RADIUS);
            for block in self.rooms.iter().flatten() {
                nearest = nearest.min((block.min - top).max(bottom - block.max).max(Vec3::ZERO).length_squared());
            }
            if Aabb::new(Vec3::new(-4.95, -3.95, -2.0), Vec3::new(-1.05, 3.95, 3.1)).contains(bottom) {
                cell = Cell::SealedRoom(number);
            }
        }
        let [columns, rows] =
            [low.x, low.y].map(|at| [-RADIUS, RADIUS].map(|side| (at + 1.1 * side + self.width / 2.0) as usize));
        for (column, row) in
            (columns[0]..=columns[1]).flat_map(|column| (rows[0]..=rows[1]).map(move |row| (column, row)))
        {
            for triangle in self.grid.cell_triangles(column, row).into_iter().flatten() {
                nearest = nearest.min((triangle.closest_point(low) - low).length_squared());
            }
        }
        if self.grid.triangle_height(low.x, low.y).is_none_or(|z| low.z < z) {
            nearest = 0.0;
            cell = Cell::Underground;
        }
        Verdict { depth: RADIUS - nearest.sqrt(), cell }
    }
}
