//! Worlds and characters.

use std::sync::{Arc, Mutex};

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use rayon::prelude::*;
use relief::collide::{self, Intent};
use relief::geom::Vec3;
use relief_jobs::walk::{BodyOptions, read_scene};
use relief_jobs::{Data, Error, ReadOptions, Scenery};
use relief_sim::Scene;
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
pub struct Character {
    scene: Arc<Scene>,
    character: Mutex<collide::Character>,
}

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
        let scene = world.0.clone();
        let body = body.over(scene.body()).map_err(invalid)?;
        let mut character =
            collide::Character::new(body, start.unwrap_or(scene.spawns()[0].position)).map_err(invalid)?;
        character.step(scene.world(), Intent::default(), 0.0);
        Ok(Self { scene, character: Mutex::new(character) })
    }

    fn stance(&self, py: Python<'_>) -> ([f64; 3], bool) {
        let character = lock(py, &self.character);
        (character.feet().to_array(), character.is_grounded())
    }

    /// A step takes microseconds, so it keeps the GIL.
    fn step(&self, py: Python<'_>, velocity: &Object, dt: f64, jump: bool) -> PyResult<()> {
        let [vx, vy] = velocity.extract().map_err(|_| invalid("`velocity` must be two numbers, along x and y"))?;
        check_move("a step", [dt, vx, vy])?;
        lock(py, &self.character).step(self.scene.world(), Intent::new([vx, vy]).with_jump(jump), dt);
        Ok(())
    }

    fn walk<'py>(&self, py: Python<'py>, moves: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let moves: Vec<[f64; 4]> = rows::<_, _, 4>(&moves)?;
        moves
            .iter()
            .zip(0..)
            .try_for_each(|(&[dt, vx, vy, _], row)| check_move(format_args!("moves[{row}]"), [dt, vx, vy]))?;
        let character = &mut *lock(py, &self.character);
        let mut time = 0.0;
        let track = run(py, |observer| {
            let step = |&[dt, vx, vy, jump]: &[f64; 4]| {
                go_on(observer)?;
                character.step(self.scene.world(), Intent::new([vx, vy]).with_jump(jump != 0.0), dt);
                time += dt;
                let Vec3 { x, y, z } = character.feet();
                Ok([time, x, y, z, u8::from(character.is_grounded()).into()])
            };
            moves.iter().map(step).collect()
        });
        table(py, track?)
    }
}
