//! One more axis for the nodes of a BVH: the normal of its long, thin faces.
//!
//! CAD programs cut a flat face into a fan of slivers. Their boxes all overlap, so two such faces that lie opposite
//! each other would be compared sliver by sliver. Along their common normal, whole nodes are seen to be apart.

use super::{Bvh, Node};
use crate::geom::{Triangle, Vec3};

/// A face is a sliver if the square on its longest edge is this many times its area.
const SLIVER: f64 = 40.0;
/// The cosine above which two faces count as parallel: about a degree.
const PARALLEL: f64 = 0.9998;
/// So many faces stand for all, and so many of their normals are tried.
const SAMPLES: usize = 1024;
const CANDIDATES: usize = 16;

/// From how low to how high some faces lie along the axis, from the BVH's origin.
pub(crate) type Heights = [f64; 2];

const NO_HEIGHTS: Heights = [f64::INFINITY, f64::NEG_INFINITY];

/// The heights of a node's faces: of all, of those that look along the axis, and of those that look against it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent(pub [Heights; 3]);

impl Extent {
    fn union(self, other: Self) -> Self {
        Self([0, 1, 2].map(|k| [self.0[k][0].min(other.0[k][0]), self.0[k][1].max(other.0[k][1])]))
    }

    /// The same along the opposite axis.
    pub fn reversed(self) -> Self {
        Self([0, 2, 1].map(|k| [-self.0[k][1], -self.0[k][0]]))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Extents {
    pub axis: Vec3,
    levels: Vec<Vec<Extent>>,
}

impl Extents {
    /// `None` if the mesh has few slivers.
    pub fn new(bvh: &Bvh) -> Option<Self> {
        let axis = sliver_normal(bvh)?;
        let of_face = |&face: &u32| {
            let triangle = bvh.mesh.triangle(face as usize);
            let [a, b, c] = triangle.0.map(|corner| axis.dot(corner - bvh.origin()));
            let facing = triangle.area_normal().normalized().unwrap_or_default().dot(axis);
            let heights = [a.min(b).min(c), a.max(b).max(c)];
            Extent(
                [true, facing > PARALLEL, facing < -PARALLEL].map(|counts| if counts { heights } else { NO_HEIGHTS }),
            )
        };
        let batches = bvh.order.chunks(8).filter_map(|faces| faces.iter().map(of_face).reduce(Extent::union));
        let mut levels = vec![batches.collect::<Vec<_>>()];
        for below in 0..bvh.levels.len() {
            levels.push(
                levels[below].chunks(8).filter_map(|nodes| nodes.iter().copied().reduce(Extent::union)).collect(),
            );
        }
        Some(Self { axis, levels })
    }

    #[inline]
    pub fn of(&self, node: Node) -> Extent {
        self.levels[node.level as usize][node.index as usize]
    }
}

/// The normal that most length of slivers shares, averaged over all faces parallel to them to undo their rounding.
fn sliver_normal(bvh: &Bvh) -> Option<Vec3> {
    let count = bvh.mesh.faces().len();
    let sliver = |triangle: Triangle| {
        let square = triangle.edges().map(|[from, to]| (to - from).length_squared()).into_iter().fold(0.0, f64::max);
        let normal = triangle.area_normal();
        normal.normalized().filter(|_| square > SLIVER * normal.length()).map(|normal| (normal, square))
    };
    let sampled = (0..count).step_by((count / SAMPLES) | 1);
    let slivers: Vec<_> = sampled.filter_map(|face| sliver(bvh.mesh.triangle(face))).collect();
    if slivers.len() < count.min(SAMPLES) / 8 + CANDIDATES {
        return None;
    }
    let weight = |axis: Vec3| {
        slivers.iter().filter(|(normal, _)| normal.dot(axis).abs() > PARALLEL).map(|sliver| sliver.1).sum::<f64>()
    };
    let candidates =
        slivers.iter().step_by((slivers.len() / CANDIDATES) | 1).map(|&(normal, _)| (weight(normal), normal));
    let rough = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?.1;
    let normals = bvh.mesh.triangles().map(|triangle| triangle.area_normal());
    let parallel = normals.filter(|normal| normal.dot(rough).abs() > PARALLEL * normal.length());
    parallel.map(|normal| normal * normal.dot(rough).signum()).sum::<Vec3>().normalized()
}
