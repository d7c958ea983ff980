//! The part of the fixed surface that comes within some distance of the moving mesh, in any direction, as samples.
//!
//! Nodes and then triangles are halved together with the runs of steps in which they can be that near, until a
//! triangle is small enough for one sample at a random point. Their areas add up to an unbiased estimate.

use rayon::prelude::*;

use super::inside::AMID;
use super::pair::MeshPair;
use crate::geom::{ConvexPolygon, Pose, Sphere, Triangle, Vec3};
use crate::index::Nearest;
use crate::index::bvh::Node;
use crate::motion::Steps;
use crate::progress::{Progress, Stopped, report};
use crate::random::Random;

/// Nodes from this level up share their children among threads.
const PARALLEL_LEVEL: u32 = 2;
/// The most rounds of alternating projections between the two surfaces.
const PROJECTIONS: usize = 24;

/// A point of the fixed surface, at a moment when it is near.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NearPoint {
    pub at: Vec3,
    /// The unit normal there.
    pub normal: Vec3,
    /// The area that it stands for.
    pub area: f64,
    /// Negative inside.
    pub distance: f64,
    /// The way in which that would grow if the moving mesh went.
    pub direction: Vec3,
    pub step: u32,
}

pub(crate) struct NearSurface<'a> {
    pair: MeshPair<'a>,
    pub within: f64,
    /// A sample stands for at most the square of this.
    pub pitch: f64,
    /// The penetration depth, if the meshes intersect.
    depth: Option<f64>,
    /// The first step of a continuous way. At any other, a point has got deep only by passing the surface.
    start: Option<u32>,
}

/// What one thread's walk keeps.
struct Walk {
    found: Vec<NearPoint>,
    /// The step at which the last sample was near, which its neighbour tries first.
    likely: Option<u32>,
}

impl<'a> NearSurface<'a> {
    pub fn new(pair: MeshPair<'a>, within: f64, pitch: f64, depth: Option<f64>) -> Self {
        Self { pair, within, pitch, depth, start: pair.trajectory.continuous.then_some(0) }
    }

    pub fn samples(&self, progress: Progress) -> Result<Vec<NearPoint>, Stopped> {
        let trajectory = self.pair.trajectory;
        let clustered = trajectory.clustered();
        let (sorted, order) = clustered.as_ref().map_or((trajectory, &[][..]), |(sorted, order)| (sorted, &order[..]));
        let start = order.iter().position(|&step| step == 0).unwrap_or(0) as u32;
        let search = NearSurface {
            pair: MeshPair { trajectory: sorted, ..self.pair },
            start: self.start.map(|_| start),
            ..*self
        };
        let mut walk = Walk { found: Vec::new(), likely: None };
        search.under(self.pair.fixed.bvh.root(), &[[0, sorted.step_count() - 1]], &mut walk, progress)?;
        for sample in &mut walk.found {
            sample.step = order.get(sample.step as usize).copied().unwrap_or(sample.step);
        }
        Ok(walk.found)
    }

    /// The nearest that the surface around a sample ever comes.
    pub fn nearest_around(&self, sample: NearPoint) -> NearPoint {
        let mut best = sample;
        let mut waiting = vec![[0, self.pair.trajectory.step_count() - 1]];
        while let Some(run @ [first, last]) = waiting.pop() {
            let (step, _, motion_bound) = self.pair.trajectory.middle_step(run);
            let reach = best.distance.max(self.depth.unwrap_or(0.0)) + motion_bound;
            let Some(found) = self.read(best, step, reach) else { continue };
            best = if found.distance < best.distance { found } else { best };
            if first < last && found.distance - motion_bound < best.distance - self.pair.resolution / 100.0 {
                waiting.extend([[first, step], [step + 1, last]]);
            }
        }
        for _ in 0..PROJECTIONS {
            let target = best.at + best.direction * best.distance;
            let Some(foot) = self.pair.fixed.bvh.nearest(target, best.distance - self.pair.tolerance) else { break };
            let moved = NearPoint { at: foot.point, normal: self.pair.fixed.normal(foot.face), ..best };
            let Some(found) =
                self.read(moved, best.step, best.distance).filter(|_| best.distance > self.pair.tolerance)
            else {
                break;
            };
            best = found;
        }
        best
    }

    /// The fixed mesh's pose at a step, as the moving one sees it.
    fn back(&self, step: u32) -> Pose {
        self.pair.trajectory.relative(self.pair.trajectory.parameter(step), false)
    }

    /// How far from the moving surface a point that matters can be during a run.
    fn reach(&self, [first, last]: Steps) -> f64 {
        let passes = self.start.is_some_and(|start| !(first..=last).contains(&start));
        let depth =
            self.depth.map(|depth| if passes { self.pair.resolution } else { depth + self.pair.resolution / 100.0 });
        self.within.max(depth.unwrap_or(0.0))
    }

    /// Whether a point with this nearest point is inside. The face alone tells, where that is sure or matters little.
    fn is_inside(&self, point: Vec3, nearest: &Nearest) -> bool {
        let facing = self.pair.moving.normal(nearest.face).dot(point - nearest.point);
        let is_plain = nearest.distance <= self.within || facing.abs() > AMID * nearest.distance;
        self.depth.is_some()
            && if is_plain { facing < 0.0 } else { self.pair.moving.enclosure(point, Some(nearest)) > 0.5 }
    }

    /// A sample at another step, if the moving surface is within `reach` of it then.
    fn read(&self, sample: NearPoint, step: u32, reach: f64) -> Option<NearPoint> {
        let moving = self.pair.moving;
        let back = self.back(step);
        let point = back.apply(sample.at);
        let nearest = moving.bvh.nearest(point, reach)?;
        let distance = if self.is_inside(point, &nearest) { -nearest.distance } else { nearest.distance };
        let is_on = nearest.distance <= self.pair.tolerance;
        let direction = if is_on { -moving.normal(nearest.face) } else { (nearest.point - point) / distance };
        Some(NearPoint { distance, direction: back.rotation.inverse().apply(direction), step, ..sample })
    }

    /// Calls `visit` with the runs in which a sphere may be near, each moving less than its radius, until that says no.
    fn each_run(&self, sphere: Sphere, run: Steps, visit: &mut dyn FnMut(Steps) -> bool) -> bool {
        let (step, parameter, motion_bound) = self.pair.trajectory.middle_step(run);
        let center = self.pair.trajectory.relative(parameter, false).apply(sphere.center);
        let bvh = &self.pair.moving.bvh;
        let reach = self.reach(run);
        let radius = sphere.radius + motion_bound;
        let is_near = if reach <= self.within.max(self.pair.resolution) {
            bvh.reaches(center, reach + radius)
        } else {
            // A sphere that the surface does not come near is wholly on one side of it.
            let nearest = bvh.nearest(center, reach + radius);
            nearest.is_some_and(|nearest| nearest.distance <= self.within + radius || self.is_inside(center, &nearest))
        };
        if !is_near {
            return true;
        }
        if motion_bound <= sphere.radius {
            return visit(run);
        }
        self.each_run(sphere, [run[0], step], visit) && self.each_run(sphere, [step + 1, run[1]], visit)
    }

    fn near_runs(&self, sphere: Sphere, runs: &[Steps]) -> Vec<Steps> {
        let mut near = Vec::new();
        for &run in runs {
            self.each_run(sphere, run, &mut |run| {
                near.push(run);
                true
            });
        }
        near
    }

    fn under(&self, node: Node, runs: &[Steps], walk: &mut Walk, progress: Progress) -> Result<(), Stopped> {
        let bvh = &self.pair.fixed.bvh;
        let runs = self.near_runs(bvh.node_sphere(node), runs);
        if runs.is_empty() {
            return Ok(());
        }
        if node.level == 0 {
            for &face in bvh.faces_of(node) {
                self.sample(bvh.mesh().triangle(face as usize), &runs, &mut Random::new(face.into()), walk);
            }
            return Ok(());
        }
        if node.level < PARALLEL_LEVEL {
            return bvh.children(node).try_for_each(|child| self.under(child, &runs, walk, progress));
        }
        report(progress, 0.0)?;
        let apart = |child| {
            let mut walk = Walk { found: Vec::new(), likely: None };
            self.under(child, &runs, &mut walk, progress).map(|()| walk.found)
        };
        let children: Vec<_> = bvh.children(node).collect();
        walk.found.extend(children.into_par_iter().map(apart).collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        Ok(())
    }

    fn sample(&self, triangle: Triangle, runs: &[Steps], random: &mut Random, walk: &mut Walk) {
        let area = triangle.area_normal().length();
        let Some(normal) = triangle.area_normal().normalized() else { return };
        let at = triangle.point_at([random.between(0.0, 1.0), random.between(0.0, 1.0)]);
        let is_still = self.pair.trajectory.is_still();
        let weight = if is_still { area } else { self.pitch * self.pitch };
        let sample = NearPoint { at, normal, area: weight, distance: 0.0, direction: normal, step: 0 };
        let near_at =
            |step: u32| self.read(sample, step, self.reach([step; 2])).filter(|found| found.distance <= self.within);
        if area > self.pitch * self.pitch {
            // Amid a contact the likely step serves, and the runs need no sifting.
            let is_amid = !is_still && walk.likely.and_then(near_at).is_some();
            let sifted = (!is_amid).then(|| self.near_runs(ConvexPolygon::new(triangle).sphere(), runs));
            let runs = sifted.as_deref().unwrap_or(runs);
            if !runs.is_empty() {
                halves(triangle).into_iter().for_each(|half| self.sample(half, runs, random, walk));
            }
            return;
        }
        // Russian roulette: through a motion, one of many small triangles speaks for them all.
        if !is_still && random.between(0.0, self.pitch * self.pitch) > area {
            return;
        }
        let mut found = if is_still { near_at(0) } else { walk.likely.and_then(near_at) };
        if found.is_none() && !is_still {
            let mut try_run = |[step, _]: Steps| {
                found = near_at(step);
                found.is_none()
            };
            _ = runs.iter().all(|&run| self.each_run(Sphere::new(at, 0.0), run, &mut try_run));
        } else if found.is_none() {
            found = self.speck(triangle, sample);
        }
        walk.likely = found.map(|found| found.step).or(walk.likely);
        walk.found.extend(found);
    }

    /// A near point of a triangle whose sample is not near, such as that under a needle. It stands for no area.
    fn speck(&self, triangle: Triangle, sample: NearPoint) -> Option<NearPoint> {
        let far = self.read(sample, 0, self.within + 2.0 * self.pitch)?;
        let at = triangle.closest_point(far.at + far.direction * far.distance);
        self.read(NearPoint { at, area: 0.0, ..sample }, 0, self.within)
    }
}

/// Longest-edge bisection.
fn halves(Triangle(mut corners): Triangle) -> [Triangle; 2] {
    let square = |first: usize| (corners[(first + 1) % 3] - corners[first]).length_squared();
    let longest = (0..3).max_by(|&a, &b| square(a).total_cmp(&square(b))).unwrap_or(0);
    corners.rotate_left(longest);
    let [a, b, c] = corners;
    let middle = a.lerp(b, 0.5);
    [Triangle([a, middle, c]), Triangle([middle, b, c])]
}
