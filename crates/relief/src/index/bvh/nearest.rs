//! The closest point of a mesh, by branch and bound: the nearest child first, in `f32`, and the winners again in `f64`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::{Batch, Bvh, Node, STACK, each_lane, slack};
use crate::geom::Vec3;
use crate::lanes::Vec3x8;
use crate::memory::prefetch;

/// The point of a mesh nearest to a query.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// A face on which it lies.
    pub face: u32,
    /// Where it is.
    pub point: Vec3,
    /// How far it is from the query.
    pub distance: f64,
}

impl Bvh {
    /// The point of the mesh nearest to `point`, if one is at most `limit` away. A tight limit is much faster.
    pub fn nearest(&self, point: Vec3, limit: f64) -> Option<Nearest> {
        dispatch!(self.simd, simd => self.nearest_with(simd, point, limit))
    }

    /// Whether a face may be within `limit` of `point`: never no when one is, and yes only if one is very nearly.
    pub(crate) fn reaches(&self, point: Vec3, limit: f64) -> bool {
        dispatch!(self.simd, simd => self.reaches_with(simd, point, limit))
    }

    /// The nearest point on these lanes of a batch, if it is within `limit`, which it lowers.
    #[inline(never)]
    fn nearest_in(&self, batch: u32, lanes: u64, point: Vec3, limit: &mut f64) -> Option<Nearest> {
        let mut best = None;
        for lane in each_lane(lanes & self.lanes(Node { level: 0, index: batch })) {
            let face = self.face_in_slot(batch * 8 + lane as u32);
            let on_face = self.mesh.triangle(face as usize).closest_point(point);
            let distance = on_face.distance(point);
            if distance <= *limit {
                best = Some(Nearest { face, point: on_face, distance });
                *limit = distance;
            }
        }
        best
    }

    #[inline(always)]
    fn reaches_with<S: Simd>(&self, simd: S, point: Vec3, limit: f64) -> bool {
        let local = point - self.origin();
        let reach = (limit + slack(self.bounds) + 5e-7 * local.abs().max_element()).powi(2) as f32;
        let query = Vec3x8::splat(simd, local);
        let zero = Vec3x8::splat(simd, Vec3::ZERO);
        let mut stack = [self.root(); STACK];
        let mut waiting = 1;
        while waiting > 0 {
            waiting -= 1;
            let node = stack[waiting];
            if node.level == 0 {
                if distances_squared(simd, &self.batches[node.index as usize], query).simd_le(reach).any_true() {
                    return true;
                }
                continue;
            }
            let boxes = self.boxes(node);
            let off = (Vec3x8::load(simd, &boxes.center) - query).abs();
            let half = Vec3x8::load(simd, &boxes.half);
            if (off + half).dot(off + half).simd_le(reach).to_bitmask() & self.lanes(node) != 0 {
                return true;
            }
            let outside = (off - half).max(zero);
            for lane in each_lane(outside.dot(outside).simd_le(reach).to_bitmask() & self.lanes(node)) {
                stack[waiting] = node.child(lane);
                waiting += 1;
            }
        }
        false
    }

    #[inline(always)]
    fn nearest_with<S: Simd>(&self, simd: S, point: Vec3, limit: f64) -> Option<Nearest> {
        let mut search = NearestSearch::new(simd, self, point, limit);
        let zero = Vec3x8::splat(simd, Vec3::ZERO);
        // A node waits as its index, and a key: the bits of its squared distance, with its level in the last four.
        let mut keys = [0; STACK + 8];
        let mut indices = [0; STACK + 8];
        let mut waiting = 1;
        keys[0] = self.root().level;
        let lanes = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        while waiting > 0 {
            waiting -= 1;
            if f32::from_bits(keys[waiting] & !15) > search.reach {
                continue;
            }
            // Straight down through the nearest child of each node, leaving its siblings for later.
            let mut node = Node { level: keys[waiting] & 15, index: indices[waiting] };
            while node.level > 0 {
                let boxes = self.boxes(node);
                let outside =
                    (Vec3x8::load(simd, &boxes.center) - search.query).abs() - Vec3x8::load(simd, &boxes.half);
                let squares = outside.max(zero).dot(outside.max(zero));
                let near = squares.simd_le(search.reach) & lanes.simd_lt(self.count(node) as u32);
                if near.all_false() {
                    break;
                }
                let squares = squares.bitcast::<u32x8<S>>() & !15;
                let first = near.select(squares | lanes, u32x8::splat(simd, u32::MAX)).reduce_min() & 7;
                let later = near & lanes.simd_ne(first);
                (squares | (node.level - 1)).compress(later).store_slice(&mut keys[waiting..waiting + 8]);
                (lanes + node.index * 8).compress(later).store_slice(&mut indices[waiting..waiting + 8]);
                waiting += later.to_bitmask().count_ones() as usize;
                node = node.child(first as usize);
            }
            if node.level == 0 {
                search.try_batch(node.index);
            }
        }
        search.finish()
    }
}

/// The search for the point nearest to one query, among the batches that it is shown.
pub(super) struct NearestSearch<'a, S: Simd> {
    tree: &'a Bvh,
    point: Vec3,
    /// The point, relative to the tree's origin.
    pub query: Vec3x8<S>,
    /// Nothing matters whose squared distance is more than this in `f32`.
    pub reach: f32,
    slack: f64,
    limit: f64,
    best: Option<Nearest>,
    /// The batch that looks nearest so far waits for its `f64` test, which a nearer one usually spares it.
    held: (u32, f32x8<S>),
}

impl<'a, S: Simd> NearestSearch<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, tree: &'a Bvh, point: Vec3, limit: f64) -> Self {
        let local = point - tree.origin();
        let slack = tree.slack() + 5e-7 * local.abs().max_element();
        let query = Vec3x8::splat(simd, local);
        let reach = (limit + slack).powi(2) as f32;
        Self { tree, point, query, reach, slack, limit, best: None, held: (0, f32x8::splat(simd, f32::NAN)) }
    }

    #[inline(always)]
    pub fn try_batch(&mut self, batch: u32) {
        let tree = self.tree;
        prefetch(&tree.order[batch as usize * 8]);
        let squares = distances_squared(self.query.x.simd, &tree.batches[batch as usize], self.query);
        if squares.simd_le(self.reach).all_false() {
            return;
        }
        self.reach = ((f64::from(squares.reduce_min().sqrt()) + 2.0 * self.slack).powi(2) as f32).min(self.reach);
        self.settle();
        self.held = (batch, squares);
        if let Some(&likeliest) =
            tree.faces(batch).get(squares.simd_le(self.reach).to_bitmask().trailing_zeros() as usize)
        {
            prefetch(&tree.mesh.faces()[likeliest as usize]);
        }
    }

    #[inline(always)]
    fn settle(&mut self) {
        let lanes = self.held.1.simd_le(self.reach).to_bitmask();
        if lanes != 0 {
            self.best = self.tree.nearest_in(self.held.0, lanes, self.point, &mut self.limit).or(self.best);
        }
    }

    #[inline(always)]
    pub fn finish(mut self) -> Option<Nearest> {
        self.settle();
        self.best
    }
}

#[inline(always)]
fn distances_squared<S: Simd>(simd: S, Batch([a, b, c]): &Batch, query: Vec3x8<S>) -> f32x8<S> {
    let (a, b, c) = (Vec3x8::load(simd, a), Vec3x8::load(simd, b), Vec3x8::load(simd, c));
    let ab = b - a;
    let bc = c - b;
    let ca = a - c;
    let from_a = query - a;
    let from_b = query - b;
    let from_c = query - c;
    let edges = edge_squared(ab, from_a).min(edge_squared(bc, from_b)).min(edge_squared(ca, from_c));
    let normal = ca.cross(ab);
    let inward = ab.cross(from_a).dot(normal).min(bc.cross(from_b).dot(normal)).min(ca.cross(from_c).dot(normal));
    let height = from_a.dot(normal);
    let plane = height * (height / normal.dot(normal));
    (inward.simd_gt(0.0) & plane.simd_lt(edges)).select(plane, edges)
}

#[inline(always)]
fn edge_squared<S: Simd>(edge: Vec3x8<S>, from_start: Vec3x8<S>) -> f32x8<S> {
    let share = from_start.dot(edge) / edge.dot(edge).max(f32::MIN_POSITIVE);
    let apart = from_start - edge * share.max(0.0).min(1.0);
    apart.dot(apart)
}
