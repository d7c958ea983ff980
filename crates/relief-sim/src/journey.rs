//! One character or a crowd that finds its way to a goal.

use std::sync::Arc;

use relief::collide::{Body, Character, Intent, World};
use relief::geom::{Aabb, Vec3};
use relief::nav::{Agent, NavError, NavMesh, Navigator, RouteState};

use crate::{MovingWorld, Scene, TICK};

/// One alone has arrived within this distance of its goal, and one of a crowd leaves within that.
const ARRIVAL: f64 = 0.5;
const DEPARTURE: f64 = 1.0;
/// Its path may be this many times as long then. A longer one leads round a wall.
const DETOUR: f64 = 1.5;

/// Why a [`Journey`] cannot begin.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum JourneyError {
    /// There can be no navigation mesh.
    #[error(transparent)]
    Mesh(#[from] NavError),
    /// What can be reached from the start has room for only this many.
    #[error("there is room for only {0} characters around the start; ask for fewer, or check the start")]
    TooMany(usize),
}

/// Characters on their way to one goal, in ticks of 1/60 s. Movers that are under way count as not there, and each
/// time one comes to rest for good, they find their way anew.
pub struct Journey<'a> {
    scene: &'a Scene,
    world: MovingWorld,
    mesh: Arc<NavMesh>,
    /// The time at which the mesh is out of date.
    mesh_until: Option<f64>,
    /// The ground under the start, and the goal.
    ends: [Vec3; 2],
    is_crowd: bool,
    /// Of one alone, whom a mover may carry off again.
    has_arrived: bool,
    /// Those who have not left, and which of the crowd each is.
    characters: Vec<Character>,
    agents: Vec<Agent>,
    numbers: Vec<usize>,
    count: usize,
    navigator: Navigator,
}

impl<'a> Journey<'a> {
    /// One character that starts at `from` and stays at its goal, or with `crowd` so many, who start at the free places
    /// nearest to `from` and leave the scene near the goal.
    pub fn new(
        scene: &'a Scene,
        body: Body,
        [from, goal]: [Vec3; 2],
        speed: f64,
        crowd: Option<usize>,
    ) -> Result<Self, JourneyError> {
        let body = body.with_mask(Scene::SOLID);
        let world = scene.settled_world(0.0);
        let mut first = Character::new(body, from).map_err(NavError::from)?;
        first.step(scene.world(), Intent::default(), 0.0);
        let drop = Vec3::Z * (world.bounds().min.z - first.feet().z).min(0.0);
        let landing = world.sweep(first.capsule(), drop, Scene::SOLID).map_or(0.0, |found| found.hit.share);
        let ends = [first.feet() + drop * landing, goal];
        let mut mesh = NavMesh::between(&world, body, ends[0], goal)?;
        let mut characters = vec![first];
        if let Some(count) = crowd {
            let places = find_room(&world, &mut mesh, ends[0], count)?;
            characters = places.into_iter().filter_map(|feet| Character::new(body, feet).ok()).collect();
        }
        let mesh = Arc::new(mesh);
        let mut agent = Agent::new(speed);
        agent.go_to(&mesh, goal);
        let count = characters.len();
        Ok(Self {
            scene,
            world: MovingWorld::new(scene),
            mesh,
            mesh_until: scene.next_rest(0.0),
            ends,
            is_crowd: crowd.is_some(),
            has_arrived: false,
            characters,
            agents: vec![agent; count],
            numbers: (0..count).collect(),
            count,
            navigator: Navigator::new(),
        })
    }

    /// Those who have not left.
    pub fn characters(&self) -> &[Character] {
        &self.characters
    }

    /// The index that each of those had at the start.
    pub fn numbers(&self) -> &[usize] {
        &self.numbers
    }

    /// How many have reached the goal.
    pub fn arrived(&self) -> usize {
        let is_there = self.has_arrived || (!self.is_crowd && self.is_within(0, ARRIVAL));
        self.count - self.characters.len() + usize::from(is_there)
    }

    /// The sum of the ways that they still have to go, as far as they have found any.
    pub fn remaining(&self) -> f64 {
        self.agents.iter().filter_map(Agent::remaining).sum()
    }

    /// The mesh that they walk on, and the place on it from which they set out.
    pub fn mesh(&self) -> (&NavMesh, Vec3) {
        (&self.mesh, self.ends[0])
    }

    /// Takes one step of [`TICK`] seconds, and returns how many shapes they were tested against.
    pub fn step(&mut self) -> u64 {
        let mut tests = 0;
        self.world.advance(TICK, |world, seconds, _| {
            tests += self.navigator.step(world, &mut self.characters, &mut self.agents, seconds);
        });
        if self.is_crowd {
            let stays: Vec<_> = (0..self.characters.len()).map(|index| !self.is_within(index, DEPARTURE)).collect();
            keep(&mut self.characters, &stays);
            keep(&mut self.agents, &stays);
            keep(&mut self.numbers, &stays);
        } else {
            self.has_arrived |= self.is_within(0, ARRIVAL);
        }
        if self.mesh_until.is_some_and(|until| until <= self.world.seconds()) {
            self.renew_mesh();
        }
        tests
    }

    fn is_within(&self, index: usize, distance: f64) -> bool {
        let agent = &self.agents[index];
        let is_near_on_foot =
            agent.remaining().map_or(agent.state() == RouteState::Arrived, |way| way <= DETOUR * distance);
        is_near_on_foot && self.characters[index].feet().distance(self.ends[1]) <= distance
    }

    fn renew_mesh(&mut self) {
        let now = self.world.seconds();
        let world = self.scene.settled_world(now);
        let body = *self.mesh.body();
        self.mesh_until = self.scene.next_rest(now);
        let wider = NavMesh::between(&world, body, self.ends[0], self.ends[1]).map(|mesh| mesh.region());
        if let Ok(mesh) = wider.and_then(|region| NavMesh::new(&world, body, region.union(self.mesh.region()))) {
            self.mesh = mesh.into();
            self.agents.iter_mut().for_each(|agent| agent.go_to(&self.mesh, self.ends[1]));
        }
    }
}

fn keep<T>(items: &mut Vec<T>, stays: &[bool]) {
    let mut stays = stays.iter();
    items.retain(|_| stays.next() == Some(&true));
}

/// Places for a crowd. The mesh grows until it holds them with room to spare, or is of the whole world.
fn find_room(world: &World, mesh: &mut NavMesh, from: Vec3, count: usize) -> Result<Vec<Vec3>, JourneyError> {
    let body = *mesh.body();
    let mut reach = 3.0 * body.radius * (count as f64).sqrt();
    loop {
        let region = mesh.region().union(Aabb::around([from]).grown(reach));
        if region != mesh.region() {
            *mesh = NavMesh::new(world, body, region)?;
        }
        let places = mesh.places_near(world, from, count);
        if places.len() == count {
            return Ok(places);
        } else if reach > world.bounds().size().length() {
            return Err(JourneyError::TooMany(places.len()));
        }
        reach *= 3.0;
    }
}
