//! What creatures want: to patrol, or to come to a player. Both find their way on a navigation mesh.

use std::sync::Arc;

use relief::collide::Body;
use relief::geom::{Aabb, Vec3};
use relief::nav::{Agent, NavMesh, RouteState};

use crate::scene::Creature;
use crate::{PlayerState, Scene, TICK};

/// A creature that makes less than this share of its way for that many ticks is stuck, and tries its next waypoint.
const STUCK_PROGRESS: f64 = 0.1;
const STUCK_TICKS: u32 = 150;
/// The ticks after which one that follows a player finds its way anew.
const PURSUIT_TICKS: u32 = 30;
/// Their meshes reach this many heights of a player beyond where anyone starts or patrols.
const ROAM: f64 = 12.0;
/// A mesh of a wider square than this many radii would delay the start. Creatures then walk straight.
const WIDEST: f64 = 2000.0;
/// The most meshes. Creatures of further sizes use the one for the nearest radius.
const MOST_MESHES: usize = 6;

#[derive(Clone, Copy, Default)]
pub(crate) struct Mind {
    /// What it wants, or on a path what it last took.
    pub velocity: Vec3,
    waypoint: usize,
    /// Ticks in a row without headway.
    stuck: u32,
}

/// For each creature of a scene, the mesh that it walks on.
pub(crate) fn meshes(scene: &Scene) -> Vec<Option<Arc<NavMesh>>> {
    let mut made = Vec::<Arc<NavMesh>>::new();
    let mut region = None;
    let mesh_for = |creature: &Creature| {
        let is_drawn = creature.attraction > 0.0 || !creature.waypoints.is_empty();
        (creature.speed > 0.0 && is_drawn).then_some(())?;
        if made.len() < MOST_MESHES && made.iter().all(|mesh| *mesh.body() != creature.body) {
            let region: Aabb = *region.get_or_insert_with(|| roamed(scene));
            let size = region.size();
            (size.x * size.y <= (WIDEST * creature.body.radius).powi(2)).then_some(())?;
            made.push(NavMesh::new(&scene.settled_world(0.0), creature.body, region).ok()?.into());
        }
        let misfit = |mesh: &&Arc<NavMesh>| {
            let Body { radius, height, .. } = *mesh.body();
            [radius - creature.body.radius, height - creature.body.height].map(|miss| miss.abs().to_bits())
        };
        made.iter().min_by_key(misfit).cloned()
    };
    scene.creatures.iter().map(mesh_for).collect()
}

fn roamed(scene: &Scene) -> Aabb {
    let haunts = scene.creatures.iter().flat_map(|one| one.waypoints.iter().copied().chain([one.start]));
    let around = Aabb::around(haunts.chain(scene.spawns().iter().map(|spawn| spawn.position)));
    let [around, whole] = [around.grown(ROAM * scene.body().height), scene.world().bounds()];
    Aabb::new(
        Vec3 { z: whole.min.z, ..around.min.max(whole.min) },
        Vec3 { z: whole.max.z, ..around.max.min(whole.max) },
    )
}

impl Mind {
    /// Heads for its waypoint, by the mesh as far as that leads and then straight.
    pub fn patrol(&mut self, creature: &Creature, feet: Vec3, mesh: Option<&Arc<NavMesh>>, agent: &mut Agent) {
        let toward = |waypoint: usize| Vec3 { z: 0.0, ..creature.waypoints[waypoint] - feet };
        let is_near = agent.remaining().is_none_or(|remaining| remaining < creature.body.radius);
        if (is_near && toward(self.waypoint).length() <= creature.speed * TICK) || self.stuck > STUCK_TICKS {
            self.waypoint = (self.waypoint + 1) % creature.waypoints.len();
            self.stuck = 0;
        }
        let goal = creature.waypoints[self.waypoint];
        if let Some(mesh) = mesh.filter(|_| agent.goal() != Some(goal)) {
            agent.go_to(mesh, goal);
        }
        let straight = toward(self.waypoint) / TICK;
        self.velocity = straight * (creature.speed / straight.length()).min(1.0);
        if !matches!(agent.state(), RouteState::Planning | RouteState::Walking) {
            agent.drive([self.velocity.x, self.velocity.y]);
        } else if let Some(heading) = agent.heading() {
            self.velocity = heading * creature.speed;
        }
    }

    /// Accelerates toward the nearest player in sight, round what is in the way. `tick` differs among creatures.
    pub fn pursue(
        &mut self,
        creature: &Creature,
        (feet, tick): (Vec3, u32),
        players: &[PlayerState],
        mesh: Option<&Arc<NavMesh>>,
        agent: &mut Agent,
    ) {
        let toward = |player: &PlayerState| Vec3 { z: 0.0, ..player.feet - feet };
        let nearest = players.iter().min_by(|a, b| toward(a).length_squared().total_cmp(&toward(b).length_squared()));
        let seen = nearest.filter(|player| toward(player).length() <= creature.sight);
        match (seen, mesh) {
            (Some(player), Some(mesh)) if player.grounded && tick.is_multiple_of(PURSUIT_TICKS) => {
                agent.go_to(mesh, player.feet)
            }
            (None, _) => agent.stop(),
            _ => {}
        }
        let round_corner = agent.heading().filter(|_| agent.corners().nth(1).is_some());
        let pull = round_corner.or_else(|| toward(seen?).normalized());
        self.velocity += pull.unwrap_or_default() * (creature.attraction * TICK);
        self.velocity = self.velocity / (1.0 + creature.drag * TICK);
        self.velocity = self.velocity * (creature.speed / self.velocity.length()).min(1.0);
        agent.drive([self.velocity.x, self.velocity.y]);
    }

    /// Takes note of how far the last tick moved it.
    pub fn moved(&mut self, by: Vec3) {
        let wanted = self.velocity * TICK;
        let is_stuck = by.dot(wanted) < STUCK_PROGRESS * wanted.length_squared();
        self.stuck = if is_stuck { self.stuck.saturating_add(1) } else { 0 };
    }
}
