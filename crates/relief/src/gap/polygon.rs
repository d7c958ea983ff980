//! Polygons in a map's frame, whose z is a gap.

use super::MapFrame;
use crate::geom::{ConvexPolygon, Vec3};

impl ConvexPolygon {
    /// Takes `height` off each corner.
    #[inline(always)]
    pub(crate) fn lower(&mut self, height: impl Fn(Vec3) -> f64) {
        self.corners_mut().iter_mut().for_each(|corner| corner.z -= height(*corner));
    }

    /// Its area as seen along the direction.
    pub(crate) fn shadow_area(&self) -> f64 {
        self.area_normal().z.abs()
    }

    /// Calls `visit` with the cells along it, each touching the one before.
    pub(crate) fn each_cell(&self, frame: &MapFrame, mut visit: impl FnMut([i32; 2])) {
        let corners = self.corners();
        let mut last = None;
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let steps = (2.0 * (to.x - from.x).abs().max((to.y - from.y).abs()) / frame.cell()) as u32 + 1;
            let stride = (to - from) / f64::from(steps);
            for cell in (0..steps).map(|step| frame.cell_of(from + stride * f64::from(step))) {
                if last.replace(cell) != Some(cell) {
                    visit(cell);
                }
            }
        }
    }
}
