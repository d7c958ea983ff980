//! The broad phase: the pairs of parts whose boxes come within reach at one time.
//!
//! 1. Parts that no moving joint separates make one rigid body. Their boxes are compared once, in a BVH.
//! 2. The motion is cut into slices of time. In each, a moving part gets a box around all that it sweeps.
//! 3. Those boxes meet each other in a BVH for the slice, and the parts that stay in one for the whole motion.

use rayon::prelude::*;

use super::parts::{Assembly, AssemblyError, AssemblyPart};
use crate::geom::{Aabb, Mesh, Pose};
use crate::index::Bvh;
use crate::motion::{Chain, Interval, JointMotion, Mount, Trajectory};

/// A motion has so many slices for each step between two rows, up to a limit. More make the boxes tighter, and cost a
/// BVH each.
const SLICES_IN_A_STEP: usize = 8;
const MOST_SLICES: usize = 64;
/// A slice's box is the union of boxes in each of which the part moves by this share of its size, if so many halvings
/// get there.
const TIGHT: f64 = 0.125;
const HALVINGS: u32 = 4;

/// Parts by their boxes.
struct BoxTree<'a> {
    /// Each box is a face without area.
    bvh: Bvh,
    parts: &'a [usize],
}

impl<'a> BoxTree<'a> {
    fn new(parts: &'a [usize], boxes: impl Iterator<Item = Aabb>) -> Option<Self> {
        let corners = boxes.flat_map(|bounds| [bounds.min, bounds.max]).collect();
        let faces = (0..parts.len() as u32).map(|nth| [2 * nth, 2 * nth + 1, 2 * nth + 1]).collect();
        (!parts.is_empty()).then(|| Self { bvh: Bvh::new(Mesh::trusted(corners, faces)), parts })
    }

    fn each_in(&self, region: Aabb, mut visit: impl FnMut(usize)) {
        self.bvh.faces_in(region, |face| visit(self.parts[face as usize]));
    }
}

/// The pairs that may come within `reach`, in order, each with its lesser index first.
pub(super) fn near_pairs(
    assembly: &Assembly,
    motion: &JointMotion,
    reach: f64,
) -> Result<Vec<[usize; 2]>, AssemblyError> {
    let parts = assembly.parts();
    let bodies = bodies(assembly, motion);
    let poses = assembly.poses(&motion.values_in(0.0));
    let at_start = |part: usize| parts[part].bounds_at(poses[part]);
    let mut order: Vec<usize> = (0..parts.len()).collect();
    order.sort_by_key(|&part| bodies[part]);
    let mut pairs = Vec::new();
    let mut staying = None;
    for body in order.chunk_by(|&a, &b| bodies[a] == bodies[b]) {
        let Some(tree) = BoxTree::new(body, body.iter().map(|&part| at_start(part))) else { continue };
        for &part in body {
            tree.each_in(at_start(part).grown(reach), |other| pairs.extend((part < other).then_some([part, other])));
        }
        staying = staying.or(bodies[body[0]].is_none().then_some(tree));
    }

    let moving = &order[order.partition_point(|&part| bodies[part].is_none())..];
    let slices = (SLICES_IN_A_STEP * (motion.times().len() - 1)).min(MOST_SLICES);
    let swept = moving.par_iter().map(|&part| swept_boxes(assembly, motion, &parts[part], slices));
    let swept: Vec<Vec<Aabb>> = swept.collect::<Result<_, _>>()?;
    let in_slice = |slice: usize| {
        let tree = BoxTree::new(moving, swept.iter().map(|boxes| boxes[slice]));
        let mut found = Vec::new();
        for (&part, boxes) in moving.iter().zip(&swept) {
            for tree in tree.iter().chain(&staying) {
                tree.each_in(boxes[slice].grown(reach), |other| {
                    found.extend((bodies[other] < bodies[part]).then_some([part.min(other), part.max(other)]));
                });
            }
        }
        found
    };
    pairs.par_extend((0..slices).into_par_iter().flat_map_iter(in_slice));
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

/// For each part the nearest link that carries it and whose joint moves, or `None` if it stays.
fn bodies(assembly: &Assembly, motion: &JointMotion) -> Vec<Option<usize>> {
    let mechanism = assembly.mechanism();
    let moves = |joint: usize| {
        let rule = mechanism.rule(joint);
        rule.multiplier != 0.0 && motion.column(rule.joint).len() > 1
    };
    let mut of_link: Vec<Option<usize>> = Vec::new();
    for (index, link) in mechanism.links().iter().enumerate() {
        let carrier = link.parent.and_then(|parent| of_link[parent]);
        of_link.push(if link.joint.is_some_and(moves) { Some(index) } else { carrier });
    }
    assembly.parts().iter().map(|part| of_link[part.link?]).collect()
}

/// For each slice, a box around a moving part.
fn swept_boxes(
    assembly: &Assembly,
    motion: &JointMotion,
    part: &AssemblyPart,
    slices: usize,
) -> Result<Vec<Aabb>, AssemblyError> {
    let chain = Chain::new(assembly.mechanism(), motion, [Mount { link: None, pose: Pose::IDENTITY }, part.mount()]);
    let trajectory = Trajectory::through_rows(chain, motion, part.mesh.bvh.bounds())?;
    let border = |slice: usize| trajectory.parameter_at(trajectory.duration() * (slice as f64 / slices as f64));
    Ok((0..slices).map(|slice| swept_box(part, &trajectory, [border(slice), border(slice + 1)], HALVINGS)).collect())
}

fn swept_box(part: &AssemblyPart, trajectory: &Trajectory, interval: Interval, halvings: u32) -> Aabb {
    let (middle, motion_bound) = trajectory.middle(interval);
    if halvings == 0 || motion_bound <= TIGHT * part.mesh.size() {
        return part.bounds_at(trajectory.carried(middle)).grown(motion_bound);
    }
    let [first, second] = trajectory.halves(interval).map(|half| swept_box(part, trajectory, half, halvings - 1));
    first.union(second)
}
