//! A bounding volume hierarchy (BVH) of axis-aligned boxes over a mesh, eight to a node.
//!
//! It is built top down by median splits, and is implicit: a node's children follow from its index. After a change of
//! shape it is refitted bottom up.

mod arrange;
mod cluster;
pub(crate) mod extents;
mod line;
mod nearest;
pub(crate) mod pair_traversal;
mod prism;
mod slabs;
#[cfg(test)]
mod tests;
mod winding;

use std::sync::OnceLock;

use fearless_simd::Level;
use rayon::prelude::*;

use crate::geom::{Aabb, Mesh, Sphere, Vec3};
pub(super) use arrange::arrange;
pub(crate) use cluster::Shortlist;
pub use nearest::Nearest;
pub(crate) use slabs::Slab;

/// Eight triangles as `[corner][axis][lane]`, relative to the tree's origin. Unused lanes hold a single point.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Batch(pub [[[f32; 8]; 3]; 3]);

/// The boxes of a node's eight children as `[axis][lane]`, relative to the tree's origin and never too small.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Boxes {
    pub center: [[f32; 8]; 3],
    pub half: [[f32; 8]; 3],
}

/// A node: at level 0 a batch of triangles, and above that the eight nodes from `8 * index` on the level below.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Node {
    pub level: u32,
    pub index: u32,
}

impl Node {
    #[inline(always)]
    pub fn child(self, lane: usize) -> Self {
        Self { level: self.level - 1, index: self.index * 8 + lane as u32 }
    }
}

/// The fewest faces or vertices that are worth a thread.
const SHARD: usize = 1 << 13;
/// Enough for seven waiting siblings on each of the eleven levels that 2³² faces need.
const STACK: usize = 80;

/// A mesh with its bounding volume hierarchy, for queries and for drawing. To move the mesh, move the queries.
///
/// Boxes are `f32` about the middle of the mesh and only choose candidates: answers come from the `f64` vertices.
#[derive(Clone, Debug)]
pub struct Bvh {
    mesh: Mesh,
    bounds: Aabb,
    /// The face in each slot; batch `i` holds the slots from `8 * i`.
    order: Vec<u32>,
    batches: Vec<Batch>,
    /// `levels[l][i]` holds the children of node `i` on level `l + 1`. The last level has one entry.
    levels: Vec<Vec<Boxes>>,
    dipoles: OnceLock<Vec<Vec<winding::Dipoles>>>,
    /// Around the batches, by eights.
    obbs: OnceLock<Vec<cluster::Obbs>>,
    simd: Level,
}

impl Bvh {
    /// Arranges `mesh`, which stays as it is.
    pub fn new(mesh: Mesh) -> Self {
        let bounds = face_bounds(&mesh);
        let points = local_points(&mesh, bounds);
        let centroid = |(face, corners): (usize, &[u32; 3])| {
            let [a, b, c] = corners.map(|vertex| points[vertex as usize]);
            ([0, 1, 2].map(|axis| a[axis] + b[axis] + c[axis]), face as u32)
        };
        let mut centroids: Vec<_> = mesh.faces().par_iter().enumerate().with_min_len(SHARD).map(centroid).collect();
        arrange(&mut centroids, 8);
        let order = centroids.iter().map(|&(_, face)| face).collect();
        drop(centroids);
        Self::fit(mesh, bounds, &points, order)
    }

    /// The same faces in the same hierarchy, on as many vertices in new positions. Small moves leave it as fast.
    pub(crate) fn refitted(&self, vertices: Vec<Vec3>) -> Self {
        let mesh = Mesh::trusted(vertices, self.mesh.faces().to_vec());
        let bounds = face_bounds(&mesh);
        let points = local_points(&mesh, bounds);
        Self::fit(mesh, bounds, &points, self.order.clone())
    }

    fn fit(mesh: Mesh, bounds: Aabb, points: &[[f32; 4]], order: Vec<u32>) -> Self {
        let batch = |faces: &[u32]| {
            let mut batch = Batch::default();
            let filler = [mesh.faces()[faces[0] as usize][0]; 3];
            let mut low = [f32::INFINITY; 4];
            let mut high = [f32::NEG_INFINITY; 4];
            for lane in 0..8 {
                let corners = faces.get(lane).map_or(filler, |&face| mesh.faces()[face as usize]);
                for (corner, vertex) in batch.0.iter_mut().zip(corners) {
                    let point = points[vertex as usize];
                    (0..3).for_each(|axis| corner[axis][lane] = point[axis]);
                    low = std::array::from_fn(|axis| if point[axis] < low[axis] { point[axis] } else { low[axis] });
                    high = std::array::from_fn(|axis| if point[axis] > high[axis] { point[axis] } else { high[axis] });
                }
            }
            let [low, high] = [low, high].map(|[x, y, z, _]| Vec3::new(x.into(), y.into(), z.into()));
            (batch, Aabb::new(low, high))
        };
        let mut batches = Vec::new();
        let mut boxes = Vec::new();
        order.par_chunks(8).with_min_len(SHARD / 8).map(batch).unzip_into_vecs(&mut batches, &mut boxes);
        let levels = stack_boxes(boxes, slack(bounds));
        Self {
            mesh,
            bounds,
            order,
            batches,
            levels,
            dipoles: OnceLock::new(),
            obbs: OnceLock::new(),
            simd: Level::new(),
        }
    }

    /// The mesh.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// The least box around the faces.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// All faces, ordered so that each aligned run of eight times a power of two lies close together.
    #[doc(hidden)]
    pub fn arranged_faces(&self) -> &[u32] {
        &self.order
    }

    /// Calls `visit` with each face whose own box overlaps `region`, in no stated order.
    pub fn faces_in(&self, region: Aabb, mut visit: impl FnMut(u32)) {
        self.faces_under(self.root(), region, &mut visit);
    }

    fn faces_under(&self, node: Node, region: Aabb, visit: &mut dyn FnMut(u32)) {
        if node.level == 0 {
            let faces = self.faces(node.index).iter().copied();
            faces.filter(|&face| self.mesh.triangle(face as usize).bounds().overlaps(region)).for_each(visit);
        } else {
            let near = self.children(node).filter(|&child| self.node_bounds(child).overlaps(region));
            near.for_each(|child| self.faces_under(child, region, visit));
        }
    }

    /// Reverses the winding of the faces that `chosen` names.
    pub(crate) fn turn_faces(&mut self, chosen: impl Fn(usize) -> bool) {
        let (vertices, mut faces) = std::mem::take(&mut self.mesh).into_parts();
        for (slot, &face) in self.order.iter().enumerate().filter(|&(_, &face)| chosen(face as usize)) {
            faces[face as usize].swap(1, 2);
            let [_, b, c] = &mut self.batches[slot / 8].0;
            (0..3).for_each(|axis| std::mem::swap(&mut b[axis][slot % 8], &mut c[axis][slot % 8]));
        }
        self.mesh = Mesh::trusted(vertices, faces);
        self.dipoles = OnceLock::new();
    }

    /// More than a few `f32` operations on its boxes and batches can be off by.
    pub(crate) fn slack(&self) -> f64 {
        slack(self.bounds)
    }

    #[inline(always)]
    pub(crate) fn origin(&self) -> Vec3 {
        self.bounds.center()
    }

    #[inline(always)]
    pub(crate) fn simd(&self) -> Level {
        self.simd
    }

    #[inline(always)]
    pub(crate) fn root(&self) -> Node {
        Node { level: self.levels.len() as u32, index: 0 }
    }

    #[inline(always)]
    pub(crate) fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// The face in lane `slot % 8` of batch `slot / 8`.
    #[inline(always)]
    pub(crate) fn face_in_slot(&self, slot: u32) -> u32 {
        self.order[slot as usize]
    }

    /// The faces of a batch.
    #[inline(always)]
    pub(crate) fn faces(&self, batch: u32) -> &[u32] {
        &self.order[batch as usize * 8..self.order.len().min(batch as usize * 8 + 8)]
    }

    /// All faces under a node.
    pub(crate) fn faces_of(&self, node: Node) -> &[u32] {
        let slot = |index: u32| ((index as usize * 8) << (3 * node.level)).min(self.order.len());
        &self.order[slot(node.index)..slot(node.index + 1)]
    }

    /// A sphere around a node's box.
    pub(crate) fn node_sphere(&self, node: Node) -> Sphere {
        let bounds = self.node_bounds(node);
        Sphere::new(bounds.center(), bounds.size().length() / 2.0)
    }

    /// How many children, or at level 0 faces, `node` has.
    #[inline(always)]
    fn count(&self, node: Node) -> usize {
        (self.order.len().div_ceil(1 << (3 * node.level)) - node.index as usize * 8).min(8)
    }

    /// A bit for each lane of `node` that is in use.
    #[inline(always)]
    pub(crate) fn lanes(&self, node: Node) -> u64 {
        (1 << self.count(node)) - 1
    }

    /// The boxes of the children of `node`, which is above level 0.
    #[inline(always)]
    pub(crate) fn boxes(&self, node: Node) -> &Boxes {
        &self.levels[node.level as usize - 1][node.index as usize]
    }

    pub(crate) fn children(&self, node: Node) -> impl Iterator<Item = Node> + use<> {
        (0..self.count(node)).map(move |lane| node.child(lane))
    }

    #[inline]
    pub(crate) fn node_bounds(&self, node: Node) -> Aabb {
        let Some(level) = self.levels.get(node.level as usize) else { return self.bounds };
        let boxes = &level[node.index as usize / 8];
        let lane =
            |values: &[[f32; 8]; 3]| Vec3::from([0, 1, 2].map(|a| f64::from(values[a][node.index as usize % 8])));
        let center = self.origin() + lane(&boxes.center);
        let half = lane(&boxes.half);
        Aabb::new(center - half, center + half)
    }
}

/// The lane of each set bit, lowest first.
#[inline(always)]
pub(crate) fn each_lane(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (lane < 64).then_some(lane)
    })
}

fn face_bounds(mesh: &Mesh) -> Aabb {
    let mut is_used = vec![false; mesh.vertices().len()];
    mesh.faces().as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
    let bounds = Aabb::around(mesh.vertices().iter().zip(is_used).filter(|(_, is_used)| *is_used).map(|(&at, _)| at));
    if bounds.is_empty() { Aabb::new(Vec3::ZERO, Vec3::ZERO) } else { bounds }
}

/// The vertices from the middle of `bounds`, padded to the width of a vector.
fn local_points(mesh: &Mesh, bounds: Aabb) -> Vec<[f32; 4]> {
    let local = |&vertex: &Vec3| {
        let Vec3 { x, y, z } = vertex - bounds.center();
        [x as f32, y as f32, z as f32, 0.0]
    };
    mesh.vertices().par_iter().with_min_len(SHARD).map(local).collect()
}

/// More than a few `f32` operations can be off by, on coordinates within `bounds`.
fn slack(bounds: Aabb) -> f64 {
    bounds.size().max_element() * 5e-7 + f64::from(f32::MIN_POSITIVE)
}

/// Groups boxes by eights, and those groups again, until one is left.
fn stack_boxes(mut boxes: Vec<Aabb>, slack: f64) -> Vec<Vec<Boxes>> {
    let pack = |group: &[Aabb]| {
        let mut packed = Boxes::default();
        for (lane, child) in group.iter().enumerate() {
            for axis in 0..3 {
                packed.center[axis][lane] = child.center()[axis] as f32;
                packed.half[axis][lane] = (child.size()[axis] / 2.0 + slack) as f32;
            }
        }
        packed
    };
    let mut levels = Vec::new();
    while boxes.len() > 8 {
        levels.push(boxes.chunks(8).map(pack).collect());
        boxes = boxes.chunks(8).map(|group| group.iter().copied().fold(Aabb::EMPTY, Aabb::union)).collect();
    }
    levels.push(vec![pack(&boxes)]);
    levels
}
