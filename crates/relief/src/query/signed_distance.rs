//! Each fixed vertex's signed distance to the closest point of the moving part, at its least over the steps.
//!
//! The fixed tree is walked with the runs of steps in which a node can be near, so that whole regions and whole parts
//! of the motion are dropped with one query. At rest, neighbouring vertices share one walk of the moving tree.

use rayon::prelude::*;

use super::pair::MeshPair;
use crate::geom::{Aabb, Pose, Vec3};
use crate::index::Nearest;
use crate::index::bvh::{Node, Shortlist};
use crate::memory::prefetch;
use crate::motion::Steps;
use crate::progress::{Progress, Stopped, report};

#[derive(Clone, Copy, Debug)]
pub(crate) struct SignedDistance {
    pub distance: f64,
    /// The way in which the gap would grow if the moving part went.
    pub direction: Vec3,
    pub parameter: f64,
}

/// What one thread's walk keeps.
#[derive(Default)]
struct Walk {
    found: Vec<(u32, SignedDistance)>,
    /// Empty between uses.
    waiting: Vec<Steps>,
    /// The point of the moving part that was last found nearest. It bounds the distance of the next query.
    last: Option<Vec3>,
    cluster: Option<Box<Cluster>>,
}

/// Without a motion: a node's vertices as the moving part sees them, and what is nearest to them.
#[derive(Default)]
struct Cluster {
    points: Vec<Vec3>,
    list: Shortlist,
    nearest: Vec<(usize, Nearest)>,
}

impl Walk {
    fn bound(&self, point: Vec3) -> f64 {
        self.last.map_or(f64::INFINITY, |last| last.distance(point))
    }
}

struct Search<'a> {
    pair: MeshPair<'a>,
    reach: f64,
    /// No vertex lies deeper, so farther ones need no test for being inside.
    depth: f64,
    /// The one pose of a trajectory without a motion, inverted.
    still: Option<Pose>,
    progress: Progress<'a>,
}

/// The vertices that come within `reach` or inside, each with its distance. `penetration` is the depth of the
/// meshes, if they intersect.
pub(crate) fn signed_distances(
    pair: MeshPair,
    reach: f64,
    penetration: Option<f64>,
    progress: Progress,
) -> Result<Vec<(u32, SignedDistance)>, Stopped> {
    let margin = if pair.trajectory.is_still() { 4.0 * pair.tolerance } else { pair.resolution };
    let depth = penetration.map_or(0.0, |depth| margin + depth * 1.05);
    let pair = if penetration.is_some() { MeshPair { moving: pair.moving.exposed(), ..pair } } else { pair };
    let mut walk = Walk::default();
    let still = pair.trajectory.is_still().then(|| pair.trajectory.pose(0.0).inverse());
    let search = Search { pair, reach, depth, still, progress };
    let all = [0, pair.trajectory.step_count() - 1];
    search.under(pair.fixed.bvh.root(), &[all], &mut walk)?;
    Ok(walk.found)
}

impl Search<'_> {
    /// The middle step of a run, the pose there of the fixed part as the moving one sees it, and its motion bound.
    #[inline(always)]
    fn middle(&self, [first, last]: Steps) -> (u32, Pose, f64) {
        if let Some(back) = self.still {
            return (0, back, 0.0);
        }
        let (step, parameter, motion_bound) = self.pair.trajectory.middle_step([first, last]);
        (step, self.pair.trajectory.pose(parameter).inverse(), motion_bound)
    }

    fn under(&self, node: Node, runs: &[Steps], walk: &mut Walk) -> Result<(), Stopped> {
        let fixed = self.pair.fixed;
        let mut near = Vec::new();
        let (center, radius) = if node.level == 0 {
            let points = fixed.vertices_of(node).iter().map(|&vertex| fixed.mesh().vertices()[vertex as usize]);
            if points.len() == 0 {
                return Ok(());
            }
            let center = Aabb::around(points.clone()).center();
            (center, points.map(|point| (point - center).length_squared()).fold(0.0, f64::max).sqrt())
        } else {
            (fixed.bvh.node_bounds(node).center(), fixed.bvh.node_bounds(node).size().length() / 2.0)
        };
        walk.waiting.extend(runs);
        while let Some([first, last]) = walk.waiting.pop() {
            let (step, back, motion_bound) = self.middle([first, last]);
            let point = back.apply(center);
            let limit = self.reach.max(self.depth) + radius + motion_bound;
            if walk.bound(point) <= limit || self.pair.moving.bvh.reaches(point, limit) {
                if motion_bound > radius.max(self.pair.resolution) {
                    walk.waiting.extend([[first, step], [step + 1, last]])
                } else {
                    near.push([first, last])
                }
            }
        }
        if near.is_empty() {
            return Ok(());
        }
        if let (1, Some(back)) = (node.level, self.still) {
            self.at_rest(node, back, walk);
        } else if node.level == 0 {
            let mut likely = near[0][0];
            for &vertex in fixed.vertices_of(node) {
                let least = self.least(fixed.mesh().vertices()[vertex as usize], &near, &mut likely, walk);
                walk.found.extend(least.map(|least| (vertex, least)));
            }
        } else if node.level < 3 {
            if node.level == 1 {
                fixed.vertices_of(node).iter().for_each(|&vertex| prefetch(&fixed.mesh().vertices()[vertex as usize]));
            }
            fixed.bvh.children(node).try_for_each(|child| self.under(child, &near, walk))?;
        } else {
            report(self.progress, 0.0)?;
            let apart = |child| {
                let mut walk = Walk::default();
                self.under(child, &near, &mut walk).map(|()| walk.found)
            };
            let children: Vec<_> = fixed.bvh.children(node).collect();
            for found in children.into_par_iter().map(apart).collect::<Result<Vec<_>, _>>()? {
                walk.found.extend(found);
            }
        }
        Ok(())
    }

    /// Measures all the vertices of a node together.
    fn at_rest(&self, node: Node, back: Pose, walk: &mut Walk) {
        let Cluster { points, list, nearest } = &mut **walk.cluster.get_or_insert_default();
        let fixed = self.pair.fixed;
        let vertices = self.pair.fixed.vertices_of(node);
        points.clear();
        points.extend(vertices.iter().map(|&vertex| back.apply(fixed.mesh().vertices()[vertex as usize])));
        self.pair.moving.bvh.nearest_each(points, self.reach.max(self.depth), list, nearest);
        let found =
            nearest.iter().map(|(index, nearest)| (vertices[*index], self.signed(points[*index], nearest, back)));
        walk.found.extend(found.filter(|(_, signed)| signed.distance <= self.reach));
        walk.last = nearest.last().map(|(_, nearest)| nearest.point).or(walk.last);
    }

    /// The distance of `point`, which is a vertex moved by `back`, as if at the start of the trajectory.
    #[inline(always)]
    fn signed(&self, point: Vec3, nearest: &Nearest, back: Pose) -> SignedDistance {
        let moving = self.pair.moving;
        let inside = nearest.distance < self.depth && moving.enclosure(point, Some(nearest)) > 0.5;
        let distance = if inside { -nearest.distance } else { nearest.distance };
        let direction = if distance == 0.0 { -moving.normal(nearest.face) } else { (nearest.point - point) / distance };
        SignedDistance { distance, direction: back.rotation.inverse().apply(direction), parameter: 0.0 }
    }

    /// `likely` is the step at which a neighbour was nearest, and is tried first.
    fn least(&self, vertex: Vec3, runs: &[Steps], likely: &mut u32, walk: &mut Walk) -> Option<SignedDistance> {
        let moving = self.pair.moving;
        let mut best = None::<SignedDistance>;
        walk.waiting.extend(runs);
        if runs != [[*likely; 2]] {
            walk.waiting.push([*likely; 2]);
        }
        // Under a motion, a step that gains less than this is not worth the search.
        let slack = self.pair.resolution * 0.01;
        while let Some([first, last]) = walk.waiting.pop() {
            let (step, back, motion_bound) = self.middle([first, last]);
            let point = back.apply(vertex);
            let least = best.map_or(self.reach, |best| best.distance);
            let limit = (least + motion_bound).max(self.depth).min(walk.bound(point) + self.pair.tolerance);
            let Some(nearest) = moving.bvh.nearest(point, limit) else { continue };
            walk.last = Some(nearest.point);
            let signed @ SignedDistance { distance, .. } = self.signed(point, &nearest, back);
            if distance <= least {
                best = Some(SignedDistance { parameter: self.pair.trajectory.parameter(step), ..signed });
                *likely = step;
            }
            if first < last && distance - motion_bound < least.min(distance) - slack {
                walk.waiting.extend((first < step).then(|| [first, step - 1]).into_iter().chain([[step + 1, last]]));
            }
        }
        best
    }
}
