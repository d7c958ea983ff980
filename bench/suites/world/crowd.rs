//! 5,000 characters who follow paths and give way, against landmass.
//!
//! A city of 16 × 16 blocks has streets 6 m wide. Each character walks at 1.5 m/s to a random place in it, and gets
//! another on arrival. Relief makes its own navigation mesh, and its tick includes the swept move of every capsule.
//! landmass gets the fewest polygons that describe the streets, and its tick only chooses velocities, by which the
//! agents are then moved. It has one thread, and Relief is timed on one and on two. After four seconds, in which all
//! find their first path, the three take turns at running ten ticks. The answer compared is how fast they get on.

use std::sync::Arc;

use landmass::{AgentId, Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh, XYZ};
use relief::collide::{Body, Character, Obstacle, World};
use relief::geom::{Aabb, Vec3};
use relief::nav::{Agent, NavMesh, Navigator};
use relief::random::Random;
use relief_bench::town::RADIUS;
use relief_bench::walkers::TICK;
use relief_bench::{Goal, Runs, Suite, in_turns, once_by_wall};

const COUNT: usize = 5000;
const BLOCKS: usize = 16;
const STREET: f64 = 6.0;
const PITCH: f64 = 16.0;
const SPEED: f64 = 1.5;
const ARRIVAL: f64 = 1.0;
const SETTLING_TICKS: usize = 240;
const TURN_TICKS: usize = 10;
const ROUNDS: usize = 15;

/// A place in a street, on a lattice that keeps two apart.
fn any_place(random: &mut Random) -> Vec3 {
    let metres = BLOCKS * PITCH as usize + STREET as usize;
    let places = std::iter::repeat_with(|| [(); 2].map(|()| random.below(metres) as f64 + 0.5));
    let [x, y] = places.into_iter().find(|place| place.iter().any(|at| at % PITCH < STREET)).expect("it is endless");
    Vec3::new(x, y, 0.0)
}

/// Some characters in one of the engines.
trait Throng {
    fn tick(&mut self);
    fn feet(&self, index: usize) -> Vec3;
    fn send(&mut self, index: usize, goal: Vec3);
}

struct Ours {
    world: World,
    mesh: Arc<NavMesh>,
    characters: Vec<Character>,
    agents: Vec<Agent>,
    navigator: Navigator,
    pool: rayon::ThreadPool,
}

impl Ours {
    fn new(starts: &[Vec3], threads: usize) -> Self {
        let mut world = World::new();
        let width = BLOCKS as f64 * PITCH + STREET;
        world.insert(Obstacle::new(Aabb::new(-Vec3::Z, Vec3::new(width, width, 0.0)))).expect("a floor");
        for nth in 0..BLOCKS * BLOCKS {
            let corner = Vec3::new((nth % BLOCKS) as f64, (nth / BLOCKS) as f64, 0.0) * PITCH;
            let block = Aabb::new(corner + Vec3::new(STREET, STREET, 0.0), corner + Vec3::new(PITCH, PITCH, 9.0));
            world.insert(Obstacle::new(block)).expect("a block");
        }
        Self {
            mesh: NavMesh::new(&world, Body::default(), world.bounds()).expect("a small city").into(),
            world,
            characters: starts.iter().map(|&feet| Character::new(Body::default(), feet).expect("a body")).collect(),
            agents: vec![Agent::new(SPEED); starts.len()],
            navigator: Navigator::new(),
            pool: rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool"),
        }
    }
}

impl Throng for Ours {
    fn tick(&mut self) {
        self.pool.install(|| self.navigator.step(&self.world, &mut self.characters, &mut self.agents, TICK));
    }

    fn feet(&self, index: usize) -> Vec3 {
        self.characters[index].feet()
    }

    fn send(&mut self, index: usize, goal: Vec3) {
        self.agents[index].go_to(&self.mesh, goal);
    }
}

struct Landmass(Archipelago<XYZ>, Vec<AgentId>);

fn single(vector: Vec3) -> landmass::Vec3 {
    vector.to_array().map(|value| value as f32).into()
}

impl Landmass {
    fn new(starts: &[Vec3]) -> Self {
        // A polygon for each crossing and each street between two, a radius clear of the blocks.
        let lines = 2 * BLOCKS + 2;
        let line = |nth: usize| (nth / 2) as f64 * PITCH + if nth.is_multiple_of(2) { RADIUS } else { STREET - RADIUS };
        let vertices = (0..lines * lines).map(|nth| single(Vec3::new(line(nth % lines), line(nth / lines), 0.0)));
        let cells = (0..lines - 1).flat_map(|row| (0..lines - 1).map(move |column| [column, row]));
        let streets =
            cells.filter(|cell| cell.iter().any(|nth| nth % 2 == 0)).map(|[column, row]| row * lines + column);
        let polygons: Vec<_> = streets.map(|at| vec![at, at + 1, at + lines + 1, at + lines]).collect();
        let polygon_type_indices = vec![0; polygons.len()];
        let mesh = NavigationMesh { vertices: vertices.collect(), polygons, polygon_type_indices, height_mesh: None };
        let mut options = ArchipelagoOptions::from_agent_radius(RADIUS as f32);
        // As far as Relief's agents notice each other; its default is wider, and slower.
        options.neighbourhood = 1.65;
        let mut archipelago = Archipelago::new(options);
        archipelago.add_island(Island::new(Default::default(), Arc::new(mesh.validate().expect("a sound mesh"))));
        let agent = |&feet: &Vec3| {
            let speed = SPEED as f32;
            archipelago.add_agent(landmass::Agent::create(
                single(feet),
                landmass::Vec3::ZERO,
                RADIUS as f32,
                speed,
                speed,
            ))
        };
        let ids = starts.iter().map(agent).collect();
        Self(archipelago, ids)
    }
}

impl Throng for Landmass {
    fn tick(&mut self) {
        self.0.update(TICK as f32);
        for &id in &self.1 {
            let agent = self.0.get_agent_mut(id).expect("it was added");
            agent.velocity = *agent.get_desired_velocity();
            agent.position += agent.velocity * TICK as f32;
        }
    }

    fn feet(&self, index: usize) -> Vec3 {
        self.0.get_agent(self.1[index]).expect("it was added").position.to_array().map(f64::from).into()
    }

    fn send(&mut self, index: usize, goal: Vec3) {
        self.0.get_agent_mut(self.1[index]).expect("it was added").current_target = Some(single(goal));
    }
}

/// A throng with its goals.
struct Errands {
    throng: Box<dyn Throng>,
    goals: Vec<Vec3>,
    random: Random,
    /// The seconds of each tick since they settled, and where they stood then.
    ticks: Runs,
    settled: Vec<Vec3>,
}

impl Errands {
    fn new(throng: impl Throng + 'static, starts: &[Vec3]) -> Self {
        let throng = Box::new(throng);
        let mut errands = Self {
            throng,
            goals: starts.to_vec(),
            random: Random::new(2),
            ticks: Runs::default(),
            settled: Vec::new(),
        };
        errands.run(SETTLING_TICKS);
        errands.ticks.0.clear();
        errands.settled = (0..COUNT).map(|index| errands.throng.feet(index)).collect();
        errands
    }

    /// The mean seconds of so many ticks, by the wall clock.
    fn run(&mut self, ticks: usize) -> f64 {
        for _ in 0..ticks {
            for (index, goal) in self.goals.iter_mut().enumerate() {
                if self.throng.feet(index).distance(*goal) < ARRIVAL {
                    *goal = any_place(&mut self.random);
                    self.throng.send(index, *goal);
                }
            }
            self.ticks.0.push(once_by_wall(|| self.throng.tick()));
        }
        self.ticks.0.iter().rev().take(ticks).sum::<f64>() / ticks as f64
    }

    /// Their mean speed as the crow flies.
    fn pace(&self) -> f64 {
        let gone: f64 =
            self.settled.iter().enumerate().map(|(index, &from)| self.throng.feet(index).distance(from)).sum();
        gone / (COUNT * self.ticks.0.len()) as f64 / TICK
    }
}

pub fn rows(suite: &mut Suite) {
    let mut random = Random::new(1);
    let mut starts = Vec::new();
    while starts.len() < COUNT {
        let place = any_place(&mut random);
        starts.extend((!starts.contains(&place)).then_some(place));
    }
    let mut one = Errands::new(Ours::new(&starts, 1), &starts);
    let mut two = Errands::new(Ours::new(&starts, 2), &starts);
    let mut peer = Errands::new(Landmass::new(&starts), &starts);
    let [on_one, on_two, theirs] =
        in_turns(ROUNDS, [&mut || one.run(TURN_TICKS), &mut || two.run(TURN_TICKS), &mut || peer.run(TURN_TICKS)]);
    let measured = format!("the slowest of {} ticks took {:.2} ms", two.ticks.0.len(), two.ticks.quantile(1.0) * 1e3);
    suite.row("crowd: ms a tick, 5,000 on two threads", &measured, &on_two * 1e3, Goal::AtMost(16.6));
    let measured = format!("{}; landmass {}", on_one.time(), theirs.time());
    suite.row("crowd: against landmass, on one", &measured, &theirs / &on_one, Goal::None);
    let agree = one.pace() == two.pace() && (one.pace() / peer.pace() - 1.0).abs() < 0.15;
    suite.check(agree, &format!("they get on at {:.2} m/s; landmass {:.2} m/s", one.pace(), peer.pace()));
}
