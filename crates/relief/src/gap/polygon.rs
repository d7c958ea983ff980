use super::MapFrame;
use crate::geom::{Triangle, Vec3};

/// A convex outline in a frame, whose z is a gap.
#[derive(Clone, Copy)]
pub(crate) struct ConvexPolygon {
    corners: [Vec3; 8],
    count: usize,
}

impl ConvexPolygon {
    pub fn new(Triangle([a, b, c]): Triangle) -> Self {
        Self { corners: [a, b, c, c, c, c, c, c], count: 3 }
    }

    pub fn corners(&self) -> &[Vec3] {
        &self.corners[..self.count]
    }

    /// Keeps the part in which the linear function `inward` is not negative.
    #[inline(always)]
    pub fn clip(&mut self, inward: impl Fn(Vec3) -> f64) {
        let mut sides = [0.0; 8];
        let count = self.count.min(8);
        let mut outside = 0;
        for (side, &corner) in sides.iter_mut().zip(&self.corners[..count]) {
            *side = inward(corner);
            outside += usize::from(*side < 0.0);
        }
        if outside == 0 || outside == count {
            self.count -= outside;
            return;
        }
        let corners = self.corners;
        let mut from = count - 1;
        self.count = 0;
        let mut push = |corner| {
            self.corners[self.count.min(7)] = corner;
            self.count = (self.count + 1).min(8);
        };
        for to in 0..count {
            if (sides[from] < 0.0) != (sides[to] < 0.0) {
                push(corners[from].lerp(corners[to], sides[from] / (sides[from] - sides[to])));
            }
            if sides[to] >= 0.0 {
                push(corners[to]);
            }
            from = to;
        }
    }

    /// Takes `height` off each corner.
    #[inline(always)]
    pub fn lower(&mut self, height: impl Fn(Vec3) -> f64) {
        self.corners[..self.count].iter_mut().for_each(|corner| corner.z -= height(*corner));
    }

    pub fn area(&self) -> f64 {
        let fan = |pair: &[Vec3]| (pair[0] - self.corners[0]).cross(pair[1] - self.corners[0]).z;
        self.corners().windows(2).map(fan).sum::<f64>().abs() / 2.0
    }

    pub fn center(&self) -> Vec3 {
        self.corners().iter().copied().sum::<Vec3>() / self.count as f64
    }

    /// Calls `visit` with the cells along it, each touching the one before.
    pub fn each_cell(&self, frame: &MapFrame, mut visit: impl FnMut([i32; 2])) {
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
