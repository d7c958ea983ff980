//! The ground that has been sensed: its mesh, which of its triangles are guesses, and where a straight path meets it.

use std::collections::HashSet;

use relief::cull::Model;
use relief::geom::{Sphere, Triangle, Vec3, closest_on_segment};
use relief::terrain::{Changes, Keep, Palette, Scanner, Terrain, TriangleId};

use crate::{Error, Result};

/// A triangle only bridges a gap if it has an edge longer than this share of the range of the beam that made it.
const BRIDGE: f64 = 0.35;
/// The sine of 10°. A beam that is nearer to level than that finds obstacles, and says little of the ground between.
const LEVEL: f64 = 0.174;
/// The sine of 1.5°. A level beam that lies as near to a triangle's plane has not seen the triangle.
const EDGE_ON: f64 = 0.026;
/// An obstacle is taken to reach this many metres around its return, or this share of its distance if that is more.
const OBSTACLE_REACH: f64 = 1.0;
const OBSTACLE_ANGLE: f64 = 0.02;
/// Returns that are kept for the map to show singly. With more than this the triangles show them.
const MOST_RETURNS: usize = 1 << 17;

/// A triangle of the sensed ground as a renderer needs it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Facet {
    /// Its corners, counter-clockwise from above.
    pub triangle: Triangle,
    /// Its shaded colour, before any warning tint.
    pub color: [u8; 3],
    /// Whether it only spans a gap between sensed points, and should be shown as unknown.
    pub is_bridge: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Ground {
    pub scanner: Scanner,
    pub palette: Palette,
    /// The terrain's triangles by their slots, and for each whether it is a bridge.
    pub model: Model,
    pub bridges: Vec<bool>,
    /// The first points of single beams, or of an earlier scan that is small.
    pub returns: Vec<Vec3>,
    /// Working lengths in a metre.
    pub metre: f64,
    /// Counts the changes, to tell whether a saved copy is up to date.
    pub revision: u64,
    /// How many of the vertices are of an earlier scan.
    resumed: usize,
    /// No edge up to this length makes a bridge.
    trusted_edge: f64,
    /// The vertices that level beams have made, by their x and y.
    obstacles: HashSet<[u64; 2]>,
    latest_range: f64,
    /// The slots that have changed since a renderer last asked, and for each slot whether it is among them.
    changed: Vec<u32>,
    is_changed: Vec<bool>,
    changes: Changes,
}

impl Ground {
    pub fn new(scanner: Scanner, palette: Palette) -> Self {
        let thinning = *scanner.thinning();
        let terrain = scanner.terrain();
        // Earlier points come without their ranges, so a gap among them is told by the usual size of a triangle.
        let mut edges: Vec<f64> = terrain.triangles().map(|(_, triangle)| longest_edge(&triangle)).collect();
        let middle = edges.len() / 2;
        let usual = if edges.is_empty() { 0.0 } else { *edges.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let spacing = thinning.spacing.max(thinning.flat_spacing);
        let resumed = terrain.vertex_count();
        let mut ground = Self {
            palette,
            model: Model::new(),
            bridges: Vec::new(),
            returns: if resumed <= MOST_RETURNS / 2 { terrain.to_mesh().into_parts().0 } else { Vec::new() },
            metre: 1.0,
            revision: 0,
            resumed,
            trusted_edge: thinning.max_edge.unwrap_or((10.0 * usual).max(4.0 * spacing)),
            obstacles: HashSet::new(),
            latest_range: 0.0,
            changed: Vec::new(),
            is_changed: Vec::new(),
            changes: Changes::default(),
            scanner,
        };
        ground.add_all();
        ground
    }

    pub fn terrain(&self) -> &Terrain {
        self.scanner.terrain()
    }

    pub fn is_resumed(&self) -> bool {
        self.resumed > 0
    }

    /// Takes the return of one beam.
    pub fn insert(&mut self, sensor: Vec3, point: Vec3) -> Result<()> {
        let ray = point - sensor;
        let is_level = ray.z.abs() < LEVEL * ray.length();
        if self.extend(sensor, &[point], is_level)? > 0 {
            self.returns.extend((self.returns.len() < MOST_RETURNS).then_some(point));
            self.obstacles.extend(is_level.then(|| key(point)));
        }
        Ok(())
    }

    /// Takes the returns of one moment, and tells how many were kept. The model learns only of the triangles that
    /// outlast them all.
    pub fn extend(&mut self, sensor: Vec3, points: &[Vec3], doubts_edge_on: bool) -> Result<usize> {
        let before = self.terrain().vertex_count();
        let mut added = Vec::new();
        let mut changes = std::mem::take(&mut self.changes);
        let outcome = points.iter().try_for_each(|&point| {
            let is_kept = self.scanner.insert_tracked(point, &mut changes)?;
            self.revision += u64::from(is_kept || !changes.added.is_empty());
            changes.removed.iter().for_each(|id| self.remove(id.slot()));
            added.extend(changes.added.iter().map(|&id| (id, point - sensor)));
            Ok::<_, relief::terrain::TerrainError>(())
        });
        self.changes = changes;
        for (id, ray) in added {
            let Some(triangle) = self.terrain().triangle(id) else { continue };
            self.latest_range = ray.length();
            let normal = triangle.area_normal();
            let is_unseen = doubts_edge_on && normal.dot(ray).abs() < EDGE_ON * normal.length() * self.latest_range;
            self.add(id, &triangle, is_unseen || self.is_long(&triangle));
        }
        outcome.map_err(Error::invalid)?;
        Ok(self.terrain().vertex_count() - before)
    }

    pub fn set_keep(&mut self, keep: Keep) {
        self.scanner.set_keep(self.scanner.thinning().keep.unwrap_or(keep));
    }

    /// Paints what lies below this height as water.
    pub fn set_sea_level(&mut self, sea_level: f64) {
        if std::mem::replace(&mut self.palette.sea_level, sea_level) != sea_level {
            let triangles: Vec<_> = self.terrain().triangles().collect();
            for (id, triangle) in triangles {
                self.add(id, &triangle, self.bridges.get(id.slot()) == Some(&true));
            }
        }
    }

    /// Moves what has been sensed, but not the earlier scan.
    pub fn shift(&mut self, offset: Vec3) -> Result<()> {
        let mut points = self.terrain().to_mesh().into_parts().0;
        let (earlier, own) = points.split_at_mut(self.resumed);
        own.iter_mut().for_each(|point| *point += offset);
        let earlier_returns = if self.resumed <= MOST_RETURNS / 2 { self.resumed } else { 0 };
        self.returns.iter_mut().skip(earlier_returns).for_each(|point| *point += offset);
        let moved = |&[x, y]: &[u64; 2]| key(Vec3::new(f64::from_bits(x), f64::from_bits(y), 0.0) + offset);
        self.obstacles = self.obstacles.iter().map(moved).collect();
        let mut scanner = Scanner::new(*self.scanner.thinning()).map_err(Error::invalid)?;
        scanner.set_keep(self.terrain().keep());
        scanner.extend(earlier).and_then(|_| scanner.extend(own)).map_err(Error::invalid)?;
        self.scanner = scanner;
        (0..self.bridges.len()).for_each(|slot| self.remove(slot));
        self.add_all();
        self.revision += 1;
        Ok(())
    }

    pub fn drain_changes(&mut self, mut apply: impl FnMut(usize, Option<Facet>)) {
        for id in self.changed.drain(..) {
            let slot = id as usize;
            self.is_changed[slot] = false;
            let facet = |triangle| Facet { triangle, color: self.model.color(id), is_bridge: self.bridges[slot] };
            apply(slot, self.model.triangle(id).map(facet));
        }
    }

    /// Whether sensed ground, and not a guess, lies under a position.
    pub fn is_sensed_under(&self, position: Vec3) -> bool {
        self.triangle_under(position).is_some_and(|id| !self.bridges[id.slot()])
    }

    /// The height of a position above the mesh.
    pub fn clearance(&self, position: Vec3, margin: f64) -> Option<f64> {
        let id = self.triangle_under(position)?;
        let below = Vec3 { z: self.terrain().height(position.x, position.y)?, ..position };
        (!self.spans_obstacles(id, position, below, margin)).then_some(position.z - below.z)
    }

    /// When, within `horizon` seconds, and where going straight on brings `position` within `margin` above the mesh.
    /// Bridges count, as the best guess, unless they only span the air between obstacles.
    pub fn first_hit(&self, position: Vec3, velocity: Vec3, margin: f64, horizon: f64) -> Option<(f64, Vec3)> {
        let start = position - Vec3::Z * margin;
        let path = [start, start + velocity * horizon];
        let mut first = f64::INFINITY;
        let meets = |sphere: Sphere| sphere.contains(closest_on_segment(path, sphere.center));
        self.model.tree().search(meets, |slot| {
            let entered = self.model.triangle(slot).filter(|triangle| triangle.area_normal().dot(velocity) <= 0.0);
            let Some(seconds) = entered.and_then(|triangle| triangle.line_hit(start, velocity)) else { return };
            let at = start + velocity * seconds;
            let is_air = |id| self.spans_obstacles(id, position, at, margin);
            if (0.0..first).contains(&seconds) && !self.triangle_under(at).is_some_and(is_air) {
                first = seconds;
            }
        });
        (first <= horizon).then(|| (first, start + velocity * first))
    }

    /// Whether the mesh at `at` is only a sheet hung from an obstacle at the vehicle's level. Level beams that meet both
    /// sides of a street make such triangles across it, and they must not alert a drone that flies along it.
    fn spans_obstacles(&self, id: TriangleId, vehicle: Vec3, at: Vec3, margin: f64) -> bool {
        let Some(triangle) = self.terrain().triangle(id).filter(|_| !self.obstacles.is_empty()) else { return false };
        let distance = vehicle.distance(at);
        let reach = (OBSTACLE_REACH * self.metre).max(OBSTACLE_ANGLE * distance);
        let is_obstacle =
            |corner: &Vec3| corner.z > vehicle.z - margin - 2.0 * reach && self.obstacles.contains(&key(*corner));
        (self.bridges[id.slot()] || longest_edge(&triangle) > BRIDGE * distance)
            && triangle.0.iter().any(is_obstacle)
            && triangle.0.iter().all(|corner| (corner.x - at.x).hypot(corner.y - at.y) > reach)
    }

    fn triangle_under(&self, position: Vec3) -> Option<TriangleId> {
        self.terrain().triangle_at(position.x, position.y).filter(|id| self.model.tree().contains(id.slot() as u32))
    }

    fn is_long(&self, triangle: &Triangle) -> bool {
        longest_edge(triangle) > self.trusted_edge.max(BRIDGE * self.latest_range)
    }

    fn add_all(&mut self) {
        let ids: Vec<_> = self.terrain().triangles().map(|(id, _)| id).collect();
        for id in ids {
            if let Some(triangle) = self.terrain().triangle(id) {
                self.add(id, &triangle, self.is_long(&triangle));
            }
        }
    }

    fn add(&mut self, id: TriangleId, triangle: &Triangle, is_bridge: bool) {
        if self.scanner.thinning().keeps(triangle) {
            self.touch(id.slot());
            self.bridges[id.slot()] = is_bridge;
            self.model.set(id.slot() as u32, triangle, self.palette.shaded(triangle));
        }
    }

    fn remove(&mut self, slot: usize) {
        if self.model.remove(slot as u32) {
            self.touch(slot);
        }
    }

    fn touch(&mut self, slot: usize) {
        if slot >= self.bridges.len() {
            self.bridges.resize(slot + 1, false);
            self.is_changed.resize(slot + 1, false);
        }
        if !std::mem::replace(&mut self.is_changed[slot], true) {
            self.changed.push(slot as u32);
        }
    }
}

fn key(point: Vec3) -> [u64; 2] {
    [point.x + 0.0, point.y + 0.0].map(f64::to_bits)
}

/// In plan.
fn longest_edge(triangle: &Triangle) -> f64 {
    let squares = triangle.edges().map(|[from, to]| Vec3 { z: 0.0, ..to - from }.length_squared());
    squares.into_iter().fold(0.0, f64::max).sqrt()
}
