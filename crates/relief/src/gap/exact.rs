//! Each fixed vertex's signed distance to the closest point of the moving part, at its least over the steps.
//!
//! The fixed tree is walked with the runs of steps in which a node can be near, so that whole regions and whole parts
//! of the motion are dropped with one probe.

use rayon::prelude::*;

use super::options::report;
use super::{Gap, GapError, Progress, Study};
use crate::geom::{Pose, Vec3};
use crate::index::triangle_tree::Node;

#[derive(Clone, Copy, Debug)]
pub(super) struct Signed {
    pub distance: f64,
    /// The way in which the gap would grow if the moving part went.
    pub direction: Vec3,
    pub place: f64,
}

/// Steps from the first to the last.
type Run = [u32; 2];

struct Search<'a> {
    study: &'a Study,
    reach: f64,
    /// No vertex lies deeper, so farther ones need no test for being inside.
    depth: f64,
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
    let mut found = Vec::new();
    Search { study, reach, depth, progress }.under(
        study.fixed.tree.root(),
        &[[0, study.path.step_count() - 1]],
        &mut found,
    )?;
    Ok(found)
}

impl Search<'_> {
    /// The middle step of a run, the pose there of the fixed part as the moving one sees it, and how far that strays.
    fn middle(&self, [first, last]: Run) -> (u32, Pose, f64) {
        let (path, step) = (&*self.study.path, first.midpoint(last));
        let place = path.place(step);
        let stray = if first == last {
            0.0
        } else {
            path.travel([path.place(first), place]).max(path.travel([place, path.place(last)]))
        };
        (step, path.pose(place).inverse(), stray)
    }

    fn under(&self, node: Node, runs: &[Run], found: &mut Vec<(u32, Signed)>) -> Result<(), GapError> {
        let (fixed, bounds) = (&self.study.fixed, self.study.fixed.tree.node_bounds(node));
        let (radius, mut waiting, mut near) = (bounds.size().length() / 2.0, runs.to_vec(), Vec::new());
        while let Some([first, last]) = waiting.pop() {
            let (step, back, stray) = self.middle([first, last]);
            if self.study.moving.tree.reaches(back.apply(bounds.center()), self.reach.max(self.depth) + radius + stray)
            {
                if stray > radius {
                    waiting.extend([[first, step], [step + 1, last]])
                } else {
                    near.push([first, last])
                }
            }
        }
        if near.is_empty() {
            return Ok(());
        }
        if node.level == 0 {
            let mut likely = near[0][0];
            found.extend(fixed.vertices_of(node.index).iter().filter_map(|&vertex| {
                Some((vertex, self.least(fixed.mesh().vertices()[vertex as usize], &near, &mut likely, &mut waiting)?))
            }));
        } else if node.level < 3 {
            fixed.tree.children(node).try_for_each(|child| self.under(child, &near, found))?;
        } else {
            report(self.progress, 0.0)?;
            let apart = |child| {
                let mut found = Vec::new();
                self.under(child, &near, &mut found).map(|()| found)
            };
            let children: Vec<_> = fixed.tree.children(node).collect();
            found.extend(children.into_par_iter().map(apart).collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        }
        Ok(())
    }

    /// `likely` is the step at which a neighbour was nearest, and is tried first.
    fn least(&self, vertex: Vec3, runs: &[Run], likely: &mut u32, waiting: &mut Vec<Run>) -> Option<Signed> {
        let (moving, mut best) = (&self.study.moving, None::<Signed>);
        waiting.extend(runs);
        if runs != [[*likely; 2]] {
            waiting.push([*likely; 2]);
        }
        // Under a motion, a step that gains less than this is not worth the search.
        let slack = self.study.settings.cell * 0.01;
        while let Some([first, last]) = waiting.pop() {
            let (step, back, stray) = self.middle([first, last]);
            let (point, least) = (back.apply(vertex), best.map_or(self.reach, |best| best.distance));
            let Some(nearest) = moving.tree.nearest(point, (least + stray).max(self.depth)) else { continue };
            let inside = nearest.distance < self.depth && moving.enclosure(point, Some(&nearest)) > 0.5;
            let distance = if inside { -nearest.distance } else { nearest.distance };
            if distance <= least {
                let direction =
                    if distance == 0.0 { -moving.normal(nearest.face) } else { (nearest.point - point) / distance };
                let direction = back.rotation.inverse().apply(direction);
                (best, *likely) = (Some(Signed { distance, direction, place: self.study.path.place(step) }), step);
            }
            if first < last && distance - stray < least.min(distance) - slack {
                waiting.extend((first < step).then(|| [first, step - 1]).into_iter().chain([[step + 1, last]]));
            }
        }
        best
    }
}
