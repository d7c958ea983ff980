//! Simultaneous traversal of two BVHs, depth first and the most promising pair first, for branch and bound.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::{Bvh, Node, each_lane};
use crate::geom::{Aabb, Pose};
use crate::lanes::{Affine, Vec3x8};

/// Eight triangles, a corner after the other.
pub(crate) type Corners<S> = [Vec3x8<S>; 3];

/// Eight boxes.
#[derive(Clone, Copy)]
pub(crate) struct Aabbx8<S: Simd> {
    pub low: Vec3x8<S>,
    pub high: Vec3x8<S>,
}

/// What a traversal looks for among the pairs of faces, one of each BVH.
pub(crate) trait PairVisitor {
    /// The least score that faces in these boxes can have; infinite if they do not matter.
    fn bound<S: Simd>(&self, simd: S, first: Aabbx8<S>, second: Aabbx8<S>) -> f32x8<S>;
    /// The greatest score that still matters.
    fn limit(&self) -> f32;
    /// Which pairs surely do not matter, though their boxes do. The second triangle comes at each of its poses, and
    /// corners may be off by `slack`.
    fn rules_out<S: Simd>(&self, simd: S, first: &Corners<S>, second: &[Corners<S>], slack: f32) -> mask32x8<S>;
    /// Whether two nodes surely do not matter, though their boxes do.
    fn skips(&self, _nodes: [Node; 2]) -> bool {
        false
    }
    fn visit(&mut self, first: u32, second: u32) -> ControlFlow<()>;
}

/// Shows `visitor` the first BVH at a pose, and a node of the second anywhere between its `N` poses, the most promising
/// pairs first. The poses should bring both near the origin. Returns how many pairs of nodes were opened, and gives up
/// at `budget`.
pub(crate) fn traverse<const N: usize>(
    first: (&Bvh, Pose),
    second: (&Bvh, Node, [Pose; N]),
    visitor: &mut impl PairVisitor,
    budget: usize,
) -> usize {
    dispatch!(first.0.simd(), simd => traverse_with(simd, first, second, visitor, budget))
}

#[derive(Clone, Copy)]
struct Placed {
    node: Node,
    low: [f32; 3],
    high: [f32; 3],
}

impl Placed {
    #[inline(always)]
    fn girth(&self) -> f32 {
        (self.high[0] - self.low[0]) + (self.high[1] - self.low[1]) + (self.high[2] - self.low[2])
    }

    #[inline(always)]
    fn splat<S: Simd>(&self, simd: S) -> Aabbx8<S> {
        Aabbx8 { low: splat(simd, self.low), high: splat(simd, self.high) }
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> Vec3x8<S> {
    Vec3x8 { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) }
}

#[inline(always)]
fn lane<S: Simd>(vectors: &Vec3x8<S>, lane: usize) -> [f32; 3] {
    [vectors.x[lane & 7], vectors.y[lane & 7], vectors.z[lane & 7]]
}

/// A BVH at its poses.
struct Side<'a, S: Simd, const N: usize> {
    bvh: &'a Bvh,
    affines: [Affine<S>; N],
    /// What a placed corner may be off by.
    slack: f32,
    /// The part of that which comes from the shift. The BVH's boxes allow for the rest.
    shift_slack: f32,
}

impl<'a, S: Simd, const N: usize> Side<'a, S, N> {
    #[inline(always)]
    fn new(simd: S, bvh: &'a Bvh, poses: [Pose; N]) -> Self {
        let affine = |pose: Pose| Affine::new(simd, pose.rotation.rows(), pose.apply(bvh.origin()));
        let shifts = poses.map(|pose| pose.apply(bvh.origin()).abs().max_element() as f32);
        let shift_slack = 3e-7 * shifts.into_iter().fold(0.0, f32::max);
        Self { bvh, affines: poses.map(affine), slack: bvh.slack() as f32 + shift_slack, shift_slack }
    }

    #[inline(always)]
    fn children(&self, simd: S, node: Node) -> Aabbx8<S> {
        let boxes = self.bvh.boxes(node);
        let center = Vec3x8::load(simd, &boxes.center);
        let half = Vec3x8::load(simd, &boxes.half);
        let mut around = Aabbx8 { low: splat(simd, [f32::INFINITY; 3]), high: splat(simd, [f32::NEG_INFINITY; 3]) };
        for affine in &self.affines {
            let center = affine.point(center);
            let half = affine.half_size(half) + splat(simd, [self.shift_slack; 3]);
            around = Aabbx8 { low: around.low.min(center - half), high: around.high.max(center + half) };
        }
        around
    }

    #[inline(always)]
    fn triangles(&self, simd: S, node: Node) -> ([Corners<S>; N], Aabbx8<S>) {
        let [a, b, c] = &self.bvh.batches()[node.index as usize].0;
        let local = [Vec3x8::load(simd, a), Vec3x8::load(simd, b), Vec3x8::load(simd, c)];
        let mut posed = [local; N];
        let mut low = splat(simd, [f32::INFINITY; 3]);
        let mut high = splat(simd, [f32::NEG_INFINITY; 3]);
        for (corners, affine) in posed.iter_mut().zip(&self.affines) {
            for corner in corners {
                *corner = affine.point(*corner);
                (low, high) = (low.min(*corner), high.max(*corner));
            }
        }
        let slack = splat(simd, [self.slack; 3]);
        (posed, Aabbx8 { low: low - slack, high: high + slack })
    }
}

/// A node in a box around it at all these poses. A root's box is endless, so that it is opened first.
fn placed(bvh: &Bvh, node: Node, poses: &[Pose]) -> Placed {
    if node == bvh.root() {
        return Placed { node, low: [-1e18; 3], high: [1e18; 3] };
    }
    let corners = bvh.node_bounds(node).corners();
    let around = Aabb::around(poses.iter().flat_map(|pose| corners.map(|corner| pose.apply(corner))));
    let around = around.grown(3e-7 * around.min.abs().max(around.max.abs()).max_element());
    let [low, high] = [around.min, around.max].map(|corner| corner.to_array().map(|value| value as f32));
    Placed { node, low, high }
}

#[inline(always)]
fn traverse_with<S: Simd, const N: usize>(
    simd: S,
    (first, first_pose): (&Bvh, Pose),
    (second, start, second_poses): (&Bvh, Node, [Pose; N]),
    visitor: &mut impl PairVisitor,
    budget: usize,
) -> usize {
    let root = placed(first, first.root(), &[first_pose]);
    let first = Side::new(simd, first, [first_pose]);
    let start = placed(second, start, &second_poses);
    let second = Side::new(simd, second, second_poses);
    let mut stack = Vec::with_capacity(128);
    stack.push((f32::NEG_INFINITY, [root, start]));
    let mut opened = 0;
    while let Some((bound, pair)) = stack.pop() {
        if bound > visitor.limit() || visitor.skips([pair[0].node, pair[1].node]) {
            continue;
        }
        opened += 1;
        let [a, b] = pair;
        if a.node.level == 0 && b.node.level == 0 {
            if opened >= budget || visit_batches(simd, (&first, a), (&second, b), visitor).is_break() {
                break;
            }
            continue;
        }
        let open_first = b.node.level == 0 || (a.node.level > 0 && a.girth() > b.girth());
        let (boxes, bounds, lanes) = if open_first {
            let boxes = first.children(simd, a.node);
            (boxes, visitor.bound(simd, boxes, b.splat(simd)), first.bvh.lanes(a.node))
        } else {
            let boxes = second.children(simd, b.node);
            (boxes, visitor.bound(simd, a.splat(simd), boxes), second.bvh.lanes(b.node))
        };
        let opening = usize::from(!open_first);
        let siblings = stack.len();
        for child in each_lane(bounds.simd_le(visitor.limit()).to_bitmask() & lanes) {
            let mut pair = pair;
            pair[opening] = Placed {
                node: pair[opening].node.child(child),
                low: lane(&boxes.low, child),
                high: lane(&boxes.high, child),
            };
            stack.push((bounds[child & 7], pair));
            // The least bound goes on top.
            if let [.., below, top] = &mut stack[siblings..]
                && below.0 < top.0
            {
                std::mem::swap(below, top);
            }
        }
    }
    opened
}

#[inline(always)]
fn visit_batches<S: Simd, const N: usize>(
    simd: S,
    (first, a): (&Side<S, 1>, Placed),
    (second, b): (&Side<S, N>, Placed),
    visitor: &mut impl PairVisitor,
) -> ControlFlow<()> {
    let ([ones], one_boxes) = first.triangles(simd, a.node);
    let near = visitor.bound(simd, one_boxes, b.splat(simd)).simd_le(visitor.limit()).to_bitmask();
    if near == 0 {
        return ControlFlow::Continue(());
    }
    let (others, other_boxes) = second.triangles(simd, b.node);
    let other_lanes = second.bvh.lanes(b.node);
    let slack = first.slack + second.slack;
    for one in each_lane(near & first.bvh.lanes(a.node)) {
        let around =
            Aabbx8 { low: splat(simd, lane(&one_boxes.low, one)), high: splat(simd, lane(&one_boxes.high, one)) };
        let near = visitor.bound(simd, around, other_boxes).simd_le(visitor.limit()).to_bitmask() & other_lanes;
        if near == 0 {
            continue;
        }
        let corners =
            [splat(simd, lane(&ones[0], one)), splat(simd, lane(&ones[1], one)), splat(simd, lane(&ones[2], one))];
        for other in each_lane(near & !visitor.rules_out(simd, &corners, &others, slack).to_bitmask()) {
            let faces = [
                first.bvh.face_in_slot(a.node.index * 8 + one as u32),
                second.bvh.face_in_slot(b.node.index * 8 + other as u32),
            ];
            visitor.visit(faces[0], faces[1])?;
        }
    }
    ControlFlow::Continue(())
}

/// The unit normals of triangles; zero for those too small to have one in `f32`.
#[inline(always)]
pub(crate) fn normals<S: Simd>(simd: S, &[a, b, c]: &Corners<S>) -> Vec3x8<S> {
    let normal = (b - a).cross(c - a);
    let square = normal.dot(normal);
    normal * square.simd_gt(1e-36).select(f32x8::splat(simd, 1.0) / square.sqrt(), f32x8::splat(simd, 0.0))
}

/// How far the second triangles lie beyond the first along `axis`, and how far before them.
#[inline(always)]
pub(crate) fn separations<S: Simd>(axis: Vec3x8<S>, first: &Corners<S>, second: &[Corners<S>]) -> [f32x8<S>; 2] {
    let (b, c) = (axis.dot(first[1] - first[0]), axis.dot(first[2] - first[0]));
    let mut low = axis.dot(second[0][0] - first[0]);
    let mut high = low;
    for &corner in &second.as_flattened()[1..] {
        let along = axis.dot(corner - first[0]);
        (low, high) = (low.min(along), high.max(along));
    }
    [low - b.max(c).max(0.0), b.min(c).min(0.0) - high]
}
