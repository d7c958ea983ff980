use super::Study;
use crate::geom::{Pose, Vec3};
use crate::index::bvh::Slab;
use crate::query::PreparedMesh;

/// Where a plane cuts the two parts, as segments in no order. A point is its distance from the plane's origin along
/// the plane's two axes, and each segment has its part's inside on the left.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// The cut through the fixed part.
    pub fixed: Vec<[[f64; 2]; 2]>,
    /// The cut through the moving part.
    pub moving: Vec<[[f64; 2]; 2]>,
}

impl Study {
    /// Cuts the parts as they stand at time `t`, with the plane through `origin` that holds two unit vectors square
    /// to each other. Faces farther than `radius` from the origin may be left out.
    pub fn section(&self, t: f64, origin: Vec3, axes: [Vec3; 2], radius: f64) -> Section {
        let cut = |part: &PreparedMesh, back: Pose| {
            let origin = back.apply(origin);
            let [x, y] = axes.map(|axis| back.rotation.apply(axis));
            let mut segments = Vec::new();
            let slabs = [(x.cross(y), 0.0), (x, radius), (y, radius)].map(|(axis, reach)| {
                let middle = axis.dot(origin - part.bvh.origin());
                Slab { axis, low: middle - reach, high: middle + reach }
            });
            part.bvh.any_face_in(&slabs, &mut |face| {
                let local = |corner: Vec3| Vec3::from([x, y, x.cross(y)].map(|axis| axis.dot(corner - origin)));
                let mut ends = [None; 2];
                for [from, to] in part.mesh().triangle(face as usize).edges().map(|edge| edge.map(local)) {
                    if (from.z < 0.0) != (to.z < 0.0) {
                        let point = from.lerp(to, from.z / (from.z - to.z));
                        ends[usize::from(from.z < 0.0)] = Some([point.x, point.y]);
                    }
                }
                segments.extend(ends[0].zip(ends[1]).map(<[_; 2]>::from));
                false
            });
            segments
        };
        Section { fixed: cut(&self.fixed, Pose::IDENTITY), moving: cut(&self.moving, self.pose_at(t).inverse()) }
    }
}
