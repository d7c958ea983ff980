//! Finding positions to stand in a scene that names none.

use relief::collide::Body;
use relief::geom::{Capsule, Triangle, Vec3};
use relief::random::Random;

use super::{Scene, Spawn};

/// After this many random positions that are all taken, a scene counts as having no room.
const TRIES: usize = 2000;
/// A spawn is the best of this many free positions.
const SPAWN_CANDIDATES: usize = 200;

/// The ground of a scene, to pick positions from evenly: its terrain grid, or else every face that one could stand on.
pub(crate) struct Floors<'a> {
    scene: &'a Scene,
    body: Body,
    /// The area in plan up to and including each face, and the indices of its prop and of itself.
    faces: Vec<(f64, u32, u32)>,
}

impl<'a> Floors<'a> {
    pub fn new(scene: &'a Scene, body: Body) -> Self {
        let mut floors = Self { scene, body, faces: Vec::new() };
        // Ceilings face down. Only if nothing faces up is the winding taken to be wrong.
        for side in [1.0, -1.0] {
            if scene.terrain().is_some() || !floors.faces.is_empty() {
                break;
            }
            let mut total = 0.0;
            let level = body.slope.to_radians().cos();
            for (prop, index) in scene.props.iter().zip(0..) {
                for face in 0..scene.models[prop.model].mesh.faces().len() as u32 {
                    let normal = floors.triangle(index, face).area_normal() * side;
                    if normal.z > 0.0 && normal.z >= level * normal.length() {
                        total += normal.z;
                        floors.faces.push((total, index, face));
                    }
                }
            }
        }
        floors
    }

    fn triangle(&self, prop: u32, face: u32) -> Triangle {
        let prop = &self.scene.props[prop as usize];
        Triangle(self.scene.models[prop.model].mesh.triangle(face as usize).0.map(|corner| prop.place(corner)))
    }

    /// How much ground there is, in plan.
    pub fn area(&self) -> f64 {
        let faces = self.faces.last().map_or(0.0, |last| last.0);
        self.scene.terrain().map_or(faces, |grid| grid.bounds().size().x * grid.bounds().size().y)
    }

    fn any_point(&self, random: &mut Random) -> Option<Vec3> {
        if let Some(grid) = self.scene.terrain() {
            let [x, y] = [0, 1].map(|axis| random.between(grid.bounds().min[axis], grid.bounds().max[axis]));
            return grid.triangle_height(x, y).map(|z| Vec3::new(x, y, z));
        }
        let chosen = random.between(0.0, self.area());
        let &(_, prop, face) = self.faces.get(self.faces.partition_point(|face| face.0 < chosen))?;
        let Triangle([a, b, c]) = self.triangle(prop, face);
        let reach = random.between(0.0, 1.0).sqrt();
        Some(a.lerp(b.lerp(c, random.between(0.0, 1.0)), reach))
    }

    /// Feet that stand clear of everything, or `None` if many tries found none.
    pub fn pick(&self, random: &mut Random) -> Option<Vec3> {
        let world = self.scene.world();
        let Body { radius, height, step, slope, .. } = self.body;
        (0..TRIES).find_map(|_| {
            let lift = Vec3::Z * (step + radius);
            let above = self.any_point(random)? + lift;
            let drop = lift * -1.01;
            let hit = world.sweep(Capsule::standing(above, radius, height), drop, Scene::SOLID);
            // Under a low ceiling there is no room to be let down from so high.
            let low = above - lift * 0.99;
            let (above, hit) = match hit {
                Some(found) if found.hit.share > 0.0 => (above, found.hit),
                _ => (low, world.sweep(Capsule::standing(low, radius, height), drop, Scene::SOLID)?.hit),
            };
            (hit.share > 0.0 && hit.normal.z >= slope.to_radians().cos()).then(|| above + drop * hit.share)
        })
    }
}

impl Scene {
    /// Where players enter, in turn. If the file names no place, this is an open one near the middle.
    pub fn spawns(&self) -> &[Spawn] {
        if self.spawns.is_empty() { self.found_spawn.get_or_init(|| [find_spawn(self)]) } else { &self.spawns }
    }
}

/// A position with room around it near the middle, facing the way that it can see farthest.
fn find_spawn(scene: &Scene) -> Spawn {
    let floors = Floors::new(scene, scene.body);
    let bounds = scene.world.bounds();
    let mut random = Random::new(1);
    let room = 10.0 * scene.body.radius;
    let judge = |position: Vec3| {
        let eye = position + Vec3::Z * scene.eye_height();
        let views = [0.0, 45.0, 90.0, 135.0, 180.0, 225.0, 270.0, 315.0].map(|heading: f64| {
            let (sin, cos) = heading.to_radians().sin_cos();
            let found = scene.world.cast_ray(eye, Vec3::new(cos, sin, 0.0), f64::INFINITY, Scene::SOLID);
            (found.map(|found| found.hit.share), heading)
        });
        let cramped = views.iter().map(|(free, _)| 1.0 - free.unwrap_or(room) / room).fold(0.0, f64::max);
        let aside = position - bounds.center();
        let size = bounds.size();
        let high = (position.z - bounds.min.z) / (size.z + room);
        let cost = cramped + 2.0 * aside.x.hypot(aside.y) / size.max_element() + high / 2.0;
        let farthest = views.iter().max_by(|a, b| a.0.unwrap_or(room).total_cmp(&b.0.unwrap_or(room)));
        (cost, Spawn { position, heading: farthest.map_or(0.0, |view| view.1) })
    };
    let best =
        (0..SPAWN_CANDIDATES).map_while(|_| floors.pick(&mut random)).map(judge).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(Spawn { position: Vec3 { z: bounds.max.z, ..bounds.center() }, heading: 0.0 }, |(_, spawn)| spawn)
}
