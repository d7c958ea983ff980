//! Each fixed vertex's signed distance to the closest point of the moving part, at its least over the steps.
//!
//! The fixed tree is walked with the runs of steps in which a node can be near, so that whole regions and whole parts
//! of the motion are dropped with one probe. At rest, neighbouring vertices share one walk of the moving tree.

use rayon::prelude::*;

use super::options::{not_negative, report};
use super::{Gap, GapError, Progress, Study};
use crate::geom::{Aabb, Pose, Vec3};
use crate::index::Nearest;
use crate::index::triangle_tree::{Node, Shortlist};
use crate::memory::prefetch;

#[derive(Clone, Copy, Debug)]
pub(super) struct Signed {
    pub distance: f64,
    /// The way in which the gap would grow if the moving part went.
    pub direction: Vec3,
    pub place: f64,
}

/// Steps from the first to the last.
type Run = [u32; 2];

/// What one thread's walk keeps.
#[derive(Default)]
struct Walk {
    found: Vec<(u32, Signed)>,
    /// Empty between uses.
    waiting: Vec<Run>,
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
    study: &'a Study,
    reach: f64,
    /// No vertex lies deeper, so farther ones need no test for being inside.
    depth: f64,
    /// The one pose of a study without a motion, inverted.
    still: Option<Pose>,
    progress: Progress<'a>,
}

/// The vertices that come within `reach` or inside, each with its distance.
pub(super) fn signed_distances(
    study: &Study,
    reach: f64,
    gap: &Gap,
    progress: Progress,
) -> Result<Vec<(u32, Signed)>, GapError> {
    let margin = if study.path.is_still() { 4.0 * study.tolerance } else { study.settings.cell };
    let depth = if gap.intersecting { margin - gap.closest * 1.05 } else { 0.0 };
    let mut walk = Walk::default();
    let still = study.path.is_still().then(|| study.path.pose(0.0).inverse());
    let (search, all) = (Search { study, reach, depth, still, progress }, [0, study.path.step_count() - 1]);
    search.under(study.fixed.tree.root(), &[all], &mut walk)?;
    Ok(walk.found)
}

impl Study {
    /// Each vertex of the fixed part's least signed distance to the closest point of the moving one, in their order;
    /// NaN beyond `reach`. `gap` is the study's own. [`vertex_gaps`](Self::vertex_gaps) adds direction, time and load.
    pub fn signed_distances(&self, reach: f64, gap: &Gap, progress: Progress) -> Result<Vec<f64>, GapError> {
        not_negative("reach", Some(reach))?;
        let mut distances = vec![f64::NAN; self.fixed.welded.len()];
        for (vertex, signed) in signed_distances(self, reach, gap, progress)? {
            distances[vertex as usize] = signed.distance;
        }
        self.fixed.copy_to_twins(&mut distances);
        Ok(distances)
    }
}

impl Search<'_> {
    /// The middle step of a run, the pose there of the fixed part as the moving one sees it, and how far that strays.
    #[inline(always)]
    fn middle(&self, [first, last]: Run) -> (u32, Pose, f64) {
        if let Some(back) = self.still {
            return (0, back, 0.0);
        }
        let (path, step) = (&*self.study.path, first.midpoint(last));
        let place = path.place(step);
        let stray = if first == last {
            0.0
        } else {
            path.travel([path.place(first), place]).max(path.travel([place, path.place(last)]))
        };
        (step, path.pose(place).inverse(), stray)
    }

    fn under(&self, node: Node, runs: &[Run], walk: &mut Walk) -> Result<(), GapError> {
        let (fixed, mut near) = (&self.study.fixed, Vec::new());
        let (center, radius) = if node.level == 0 {
            let points = fixed.vertices_of(node).iter().map(|&vertex| fixed.mesh().vertices()[vertex as usize]);
            if points.len() == 0 {
                return Ok(());
            }
            let center = Aabb::around(points.clone()).center();
            (center, points.map(|point| (point - center).length_squared()).fold(0.0, f64::max).sqrt())
        } else {
            (fixed.tree.node_bounds(node).center(), fixed.tree.node_bounds(node).size().length() / 2.0)
        };
        walk.waiting.extend(runs);
        while let Some([first, last]) = walk.waiting.pop() {
            let (step, back, stray) = self.middle([first, last]);
            let (point, limit) = (back.apply(center), self.reach.max(self.depth) + radius + stray);
            if walk.bound(point) <= limit || self.study.moving.tree.reaches(point, limit) {
                if stray > radius.max(self.study.settings.cell) {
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
            fixed.tree.children(node).try_for_each(|child| self.under(child, &near, walk))?;
        } else {
            report(self.progress, 0.0)?;
            let apart = |child| {
                let mut walk = Walk::default();
                self.under(child, &near, &mut walk).map(|()| walk.found)
            };
            let children: Vec<_> = fixed.tree.children(node).collect();
            for found in children.into_par_iter().map(apart).collect::<Result<Vec<_>, _>>()? {
                walk.found.extend(found);
            }
        }
        Ok(())
    }

    /// Measures all the vertices of a node together.
    fn at_rest(&self, node: Node, back: Pose, walk: &mut Walk) {
        let Cluster { points, list, nearest } = &mut **walk.cluster.get_or_insert_default();
        let (fixed, vertices) = (&self.study.fixed, self.study.fixed.vertices_of(node));
        points.clear();
        points.extend(vertices.iter().map(|&vertex| back.apply(fixed.mesh().vertices()[vertex as usize])));
        self.study.moving.tree.nearest_each(points, self.reach.max(self.depth), list, nearest);
        let found =
            nearest.iter().map(|(index, nearest)| (vertices[*index], self.signed(points[*index], nearest, back)));
        walk.found.extend(found.filter(|(_, signed)| signed.distance <= self.reach));
        walk.last = nearest.last().map(|(_, nearest)| nearest.point).or(walk.last);
    }

    /// The distance of `point`, which is a vertex moved by `back`, as if at the start of the path.
    #[inline(always)]
    fn signed(&self, point: Vec3, nearest: &Nearest, back: Pose) -> Signed {
        let moving = &self.study.moving;
        let inside = nearest.distance < self.depth && moving.enclosure(point, Some(nearest)) > 0.5;
        let distance = if inside { -nearest.distance } else { nearest.distance };
        let direction = if distance == 0.0 { -moving.normal(nearest.face) } else { (nearest.point - point) / distance };
        Signed { distance, direction: back.rotation.inverse().apply(direction), place: 0.0 }
    }

    /// `likely` is the step at which a neighbour was nearest, and is tried first.
    fn least(&self, vertex: Vec3, runs: &[Run], likely: &mut u32, walk: &mut Walk) -> Option<Signed> {
        let (moving, mut best) = (&self.study.moving, None::<Signed>);
        walk.waiting.extend(runs);
        if runs != [[*likely; 2]] {
            walk.waiting.push([*likely; 2]);
        }
        // Under a motion, a step that gains less than this is not worth the search.
        let slack = self.study.settings.cell * 0.01;
        while let Some([first, last]) = walk.waiting.pop() {
            let (step, back, stray) = self.middle([first, last]);
            let (point, least) = (back.apply(vertex), best.map_or(self.reach, |best| best.distance));
            let limit = (least + stray).max(self.depth).min(walk.bound(point) + self.study.tolerance);
            let Some(nearest) = moving.tree.nearest(point, limit) else { continue };
            walk.last = Some(nearest.point);
            let signed @ Signed { distance, .. } = self.signed(point, &nearest, back);
            if distance <= least {
                (best, *likely) = (Some(Signed { place: self.study.path.place(step), ..signed }), step);
            }
            if first < last && distance - stray < least.min(distance) - slack {
                walk.waiting.extend((first < step).then(|| [first, step - 1]).into_iter().chain([[step + 1, last]]));
            }
        }
        best
    }
}
