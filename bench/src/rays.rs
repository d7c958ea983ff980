//! Distance maps by Embree: the scene stays, and the rays move.

use relief::gap::MapFrame;
use relief::geom::{Mesh, Pose, Vec3};

use crate::embree::{Layout, Ray, Scene, in_tiles, narrow};

/// A pose in single precision, so that moving a ray costs Embree as little as it can.
pub struct Mover([[f32; 4]; 3]);

impl Mover {
    pub fn new(pose: Pose) -> Self {
        let rows = pose.rotation.rows().map(narrow);
        let shift = narrow(pose.translation);
        Self(std::array::from_fn(|k| [rows[k][0], rows[k][1], rows[k][2], shift[k]]))
    }

    #[inline]
    pub fn apply(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        self.0.map(|[a, b, c, shift]| a * x + b * y + c * z + shift)
    }
}

/// A ray for each cell in which the fixed part has a surface, from just behind that to the end of the range.
pub struct Band {
    pub cells: Vec<[i32; 2]>,
    starts: Vec<(usize, [f32; 3])>,
    direction: Vec3,
    behind: f32,
    length: f32,
    moving: Scene,
}

impl Band {
    /// Rays start `behind` the surface, which should be just enough for the deepest penetration.
    pub fn new(fixed: &Mesh, moving: &Mesh, frame: &MapFrame, [behind, range]: [f64; 2]) -> Self {
        let bounds = relief::geom::Aabb::around(fixed.vertices().iter().map(|&vertex| frame.local(vertex)));
        let [left, bottom] = frame.cell_of(bounds.min);
        let [right, top] = frame.cell_of(bounds.max);
        let all = in_tiles(right.abs_diff(left) + 1, top.abs_diff(bottom) + 1);
        let all: Vec<_> = all.into_iter().map(|[column, row]| [left + column as i32, bottom + row as i32]).collect();
        let direction = frame.axes()[2];
        let above = bounds.max.z + 1.0;
        let ray = |&cell: &[i32; 2]| Ray {
            origin: narrow(frame.world(frame.center_of(cell, above))),
            direction: narrow(-direction),
            far: f32::INFINITY,
        };
        let mut cells = Vec::new();
        let mut starts = Vec::new();
        Scene::new(fixed).cast(Layout::Rays, &all, ray, |&cell, far| {
            starts.push((cells.len(), narrow(frame.world(frame.center_of(cell, above - f64::from(far) - behind)))));
            cells.push(cell);
        });
        Self {
            cells,
            starts,
            direction,
            behind: behind as f32,
            length: (behind + range) as f32,
            moving: Scene::new(moving),
        }
    }

    /// Each cell's least gap over the poses, or infinity.
    pub fn least_gaps(&self, layout: Layout, poses: &[Pose]) -> Vec<f32> {
        let mut gaps = vec![f32::INFINITY; self.cells.len()];
        for back in poses.iter().map(|pose| pose.inverse()) {
            let mover = Mover::new(back);
            let direction = narrow(back.rotation.apply(self.direction));
            let ray = |&(_, start): &(usize, [f32; 3])| Ray { origin: mover.apply(start), direction, far: self.length };
            self.moving
                .cast(layout, &self.starts, ray, |&(cell, _), far| gaps[cell] = gaps[cell].min(far - self.behind));
        }
        gaps
    }
}
