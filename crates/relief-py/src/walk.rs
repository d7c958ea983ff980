//! Worlds, characters and navigation meshes.

use std::sync::{Arc, Mutex};

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use rayon::prelude::*;
use relief::collide::{self, Intent};
use relief::geom::{Aabb, Vec3};
use relief::nav;
use relief_jobs::walk::{BodyOptions, read_scene};
use relief_jobs::{Data, Error, ReadOptions, Scenery};
use relief_sim::{MovingWorld, Scene};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::Call;
use crate::convert::{Object, array, rows, table};
use crate::run::{go_on, invalid, lock, run};

#[pyclass(frozen, module = "relief3d._core")]
pub struct World(Arc<Scene>);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Open {
    scene: Data<Scenery>,
    #[serde(flatten)]
    read: ReadOptions,
}

#[derive(Deserialize, JsonSchema)]
struct Enter {
    start: Option<Vec3>,
    #[serde(flatten)]
    body: BodyOptions,
}

#[derive(Deserialize, JsonSchema)]
struct Roam {
    low: Option<Vec3>,
    high: Option<Vec3>,
    #[serde(flatten)]
    body: BodyOptions,
}

#[derive(Deserialize, JsonSchema)]
struct Trip {
    start: Vec3,
    goal: Vec3,
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python<'_>, call: Call<Open>) -> PyResult<Self> {
        Ok(Self(Arc::new(call.run(py, |Open { scene, read }, observer| read_scene(scene, read, observer))?)))
    }

    fn spawns<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        table(py, self.0.spawns().iter().map(|spawn| spawn.position.to_array()).collect())
    }

    fn cast<'py>(
        &self,
        py: Python<'py>,
        origins: PyReadonlyArray2<f64>,
        directions: PyReadonlyArray2<f64>,
        reach: f64,
    ) -> PyResult<Object<'py>> {
        if reach.is_nan() || reach < 0.0 {
            return Err(invalid(format!("reach must be 0 or more, not {reach}")));
        }
        let origins: Vec<Vec3> = rows::<_, _, 3>(&origins)?;
        let directions: Vec<Vec3> = rows::<_, _, 3>(&directions)?;
        let world = self.0.world();
        let bounds = world.bounds();
        let distances: Vec<f64> = run(py, |observer| {
            let cast = |(row, (&origin, direction)): (usize, (&Vec3, &Vec3))| {
                go_on(observer)?;
                let way =
                    direction.normalized().ok_or_else(|| Error::invalid(format!("directions[{row}] has no length")))?;
                let reach = reach.min(origin.distance(bounds.center()) + bounds.size().length());
                Ok(world.cast_ray(origin, way, reach, Scene::SOLID).map_or(f64::NAN, |found| found.hit.share))
            };
            origins.par_iter().zip(&directions).enumerate().with_min_len(64).map(cast).collect()
        })?;
        array(py, distances, &[origins.len()])
    }
}

#[pyclass(frozen, module = "relief3d._core")]
pub struct NavMesh(nav::NavMesh);

#[pymethods]
impl NavMesh {
    #[new]
    fn new(py: Python<'_>, world: &World, call: Call<Roam>) -> PyResult<Self> {
        let scene = &world.0;
        call.run(py, |Roam { low, high, body }, _| {
            let whole = scene.world().bounds();
            let region = Aabb::new(low.unwrap_or(whole.min), high.unwrap_or(whole.max));
            nav::NavMesh::new(scene.world(), body.over(scene.body())?, region).map(Self).map_err(Error::invalid)
        })
    }

    fn path<'py>(&self, py: Python<'py>, call: Call<Trip>) -> PyResult<Object<'py>> {
        let corners = call.run(py, |&Trip { start, goal }, _| Ok(self.0.path(start, goal).unwrap_or_default()))?;
        table(py, corners.into_iter().map(Vec3::to_array).collect())
    }

    fn corners<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        table(py, self.0.to_mesh(None).vertices().iter().map(|vertex| vertex.to_array()).collect())
    }
}

#[pyclass(frozen, module = "relief3d._core")]
pub struct Character(Mutex<Walker>);

/// A character, and the world at its own time.
struct Walker {
    world: MovingWorld,
    character: collide::Character,
}

/// Whether it is crushed, the normal and velocity of its ground, and each impact's point, normal and speed.
type Report = (bool, Option<[[f64; 3]; 2]>, Vec<([f64; 3], [f64; 3], f64)>);

fn check_move(name: impl std::fmt::Display, [dt, vx, vy]: [f64; 3]) -> PyResult<()> {
    if (0.0..f64::INFINITY).contains(&dt) && vx.is_finite() && vy.is_finite() {
        return Ok(());
    }
    Err(invalid(format!("{name} needs a dt of 0 or more and a finite velocity, not {dt} and ({vx}, {vy})")))
}

#[pymethods]
impl Character {
    #[new]
    fn new(world: &World, call: Call<Enter>) -> PyResult<Self> {
        let Enter { start, body } = call.request;
        let scene = &world.0;
        let body = body.over(scene.body()).map_err(invalid)?;
        let start = start.unwrap_or_else(|| scene.spawns()[0].position);
        let mut character = collide::Character::new(body, start).map_err(invalid)?;
        let mut world = MovingWorld::new(scene);
        world.step(&mut character, Intent::default(), 0.0);
        Ok(Self(Mutex::new(Walker { world, character })))
    }

    /// Its feet, whether it is grounded, its height, and its world's time.
    fn stance(&self, py: Python<'_>) -> ([f64; 3], bool, f64, f64) {
        let Walker { world, character } = &*lock(py, &self.0);
        (character.feet().to_array(), character.is_grounded(), character.body().height, world.seconds())
    }

    fn report(&self, py: Python<'_>) -> Report {
        let character = &lock(py, &self.0).character;
        let ground = character.report().ground.map(|ground| [ground.normal.to_array(), ground.velocity.to_array()]);
        let impacts = character.impacts().iter().map(|hit| (hit.point.to_array(), hit.normal.to_array(), hit.speed));
        (character.report().crushed, ground, impacts.collect())
    }

    fn set_height(&self, py: Python<'_>, height: f64) -> PyResult<bool> {
        let Walker { world, character } = &mut *lock(py, &self.0);
        character.set_height(world.world(), height).map_err(invalid)
    }

    /// A step takes microseconds, so it keeps the GIL.
    fn step(&self, py: Python<'_>, velocity: &Object, dt: f64, jump: bool, rise: Option<f64>) -> PyResult<()> {
        let [vx, vy] = velocity.extract().map_err(|_| invalid("`velocity` must be two numbers, along x and y"))?;
        check_move("a step", [dt, vx, vy])?;
        if let Some(rise) = rise.filter(|rise| !rise.is_finite()) {
            return Err(invalid(format!("`rise` must be finite, not {rise}")));
        }
        let mut intent = Intent::new([vx, vy]).with_jump(jump);
        intent.rise = rise;
        let Walker { world, character } = &mut *lock(py, &self.0);
        world.step(character, intent, dt);
        Ok(())
    }

    fn walk<'py>(&self, py: Python<'py>, moves: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let moves: Vec<[f64; 4]> = rows::<_, _, 4>(&moves)?;
        moves
            .iter()
            .zip(0..)
            .try_for_each(|(&[dt, vx, vy, _], row)| check_move(format_args!("moves[{row}]"), [dt, vx, vy]))?;
        let Walker { world, character } = &mut *lock(py, &self.0);
        let mut time = 0.0;
        let track = run(py, |observer| {
            let step = |&[dt, vx, vy, jump]: &[f64; 4]| {
                go_on(observer)?;
                world.step(character, Intent::new([vx, vy]).with_jump(jump != 0.0), dt);
                time += dt;
                let Vec3 { x, y, z } = character.feet();
                Ok([time, x, y, z, u8::from(character.is_grounded()).into()])
            };
            moves.iter().map(step).collect()
        });
        table(py, track?)
    }
}
