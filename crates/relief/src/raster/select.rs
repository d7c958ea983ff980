//! Culling a BVH against a target, a level at a time, to choose the batches that are worth drawing.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::projection::Projection;
use super::target::Target;
use crate::index::bvh::{Bvh, Node, each_lane};
use crate::lanes::Vec3x8;

/// Covers the snapping of corners, in cells.
const MARGIN: f32 = 1.0 / 128.0;

/// The cells of a target that a node may cover, both ends included, and the least depth that it may have there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    pub level: u32,
    pub columns: [u32; 2],
    pub rows: [u32; 2],
    pub depth: f32,
}

/// The chosen batches, and room to work in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    nodes: Vec<u32>,
    parents: Vec<u32>,
}

impl Selection {
    /// The batches that reach into `target` and that `keep` accepts, as it did each node above them, in order.
    #[inline(always)]
    pub fn of(
        &mut self,
        tree: &Bvh,
        projection: &Projection,
        target: &Target,
        keep: impl FnMut(Footprint) -> bool,
    ) -> &[u32] {
        dispatch!(tree.simd(), simd => self.select(simd, tree, projection, target, 0, keep));
        &self.nodes
    }

    /// The batches that reach into `target` and their siblings, in order. Testing each would cost more than it saves.
    pub fn all(&mut self, tree: &Bvh, projection: &Projection, target: &Target) -> &[u32] {
        dispatch!(tree.simd(), simd => self.select(simd, tree, projection, target, 1, |_| true));
        self.parents.clear();
        for &index in &self.nodes {
            self.parents.extend(tree.children(Node { level: 1, index }).map(|batch| batch.index));
        }
        &self.parents
    }

    #[inline(always)]
    fn select<S: Simd>(
        &mut self,
        simd: S,
        tree: &Bvh,
        projection: &Projection,
        target: &Target,
        lowest: u32,
        mut keep: impl FnMut(Footprint) -> bool,
    ) {
        let affine = projection.lanes(simd, tree.origin(), 1.0);
        self.nodes.clear();
        self.nodes.push(0);
        for level in (lowest + 1..=tree.root().level).rev() {
            std::mem::swap(&mut self.nodes, &mut self.parents);
            self.nodes.clear();
            self.nodes.resize(self.parents.len() * 8, 0);
            let mut count = 0;
            for &index in &self.parents {
                let node = Node { level, index };
                let center = affine.point(Vec3x8::load(simd, &tree.boxes(node).center));
                let half = affine.half_size(Vec3x8::load(simd, &tree.boxes(node).half));
                let low = center - half;
                let high = center + half;
                let left = (low.x - MARGIN).ceil().max(0.0);
                let right = (high.x + MARGIN).floor().min(target.last_column());
                let top = (low.y - MARGIN).ceil().max(target.first_row());
                let bottom = (high.y + MARGIN).floor().min(target.last_row());
                let inside = (left.simd_le(right) & top.simd_le(bottom)).to_bitmask() & tree.lanes(node);
                let left = left.to_int::<i32x8<S>>().to_array();
                let right = right.to_int::<i32x8<S>>().to_array();
                let top = top.to_int::<i32x8<S>>().to_array();
                let bottom = bottom.to_int::<i32x8<S>>().to_array();
                let depths = low.z.to_array();
                for lane in each_lane(inside).map(|lane| lane & 7) {
                    let columns = [left[lane] as u32, right[lane] as u32];
                    let rows = [top[lane] as u32, bottom[lane] as u32];
                    self.nodes[count] = node.child(lane).index;
                    count += usize::from(keep(Footprint { level: level - 1, columns, rows, depth: depths[lane] }));
                }
            }
            self.nodes.truncate(count);
        }
    }
}
