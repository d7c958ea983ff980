//! Where a sphere that moves along an upright line touches a segment, in closed form, as for a ball-nosed cutter
//! ("drop cutter"). The sphere cuts the segment's upright plane in a circle, which rests on its line or on an end.

use crate::geom::Vec3;

/// Lengths in plan below this count as those of an upright segment.
const UPRIGHT: f64 = 1e-12;

/// A segment, ready for spheres to be dropped on it.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    from: Vec3,
    /// The unit vector along it in plan, and its length there.
    along: [f64; 2],
    run: f64,
    /// The tangent and the sine of its angle above the level.
    slope: f64,
    sine: f64,
}

impl Edge {
    #[inline]
    pub fn new([from, to]: [Vec3; 2]) -> Self {
        let step = to - from;
        let run = (step.x * step.x + step.y * step.y).sqrt().max(UPRIGHT);
        let along = if run > UPRIGHT { [step.x / run, step.y / run] } else { [1.0, 0.0] };
        Self { from, along, run, slope: step.z / run, sine: step.z / step.length().max(UPRIGHT) }
    }

    /// How far (x, y) is to its left in plan.
    #[inline]
    pub fn left(&self, x: f64, y: f64) -> f64 {
        self.along[0] * (y - self.from.y) - self.along[1] * (x - self.from.x)
    }

    /// For a sphere over (x, y) that rests on it: the point that it touches, and how far its centre is above that.
    #[inline]
    pub fn rest(&self, x: f64, y: f64, radius: f64) -> Option<(Vec3, f64)> {
        self.touch(x, y, radius, 1.0)
    }

    /// The same for one that comes up against it from below, and how far its centre is below.
    #[inline]
    pub fn strike(&self, x: f64, y: f64, radius: f64) -> Option<(Vec3, f64)> {
        self.touch(x, y, radius, -1.0)
    }

    #[inline(always)]
    fn touch(&self, x: f64, y: f64, radius: f64, side: f64) -> Option<(Vec3, f64)> {
        let across = self.left(x, y);
        let along = (x - self.from.x) * self.along[0] + (y - self.from.y) * self.along[1];
        let beyond = (-along).max(along - self.run).max(0.0);
        let square = radius * radius - across * across;
        if beyond * beyond >= square {
            return None;
        }
        let at = (along + side * square.sqrt() * self.sine).max(0.0).min(self.run);
        let point = self.from + Vec3::new(self.along[0], self.along[1], self.slope) * at;
        Some((point, (square - (along - at) * (along - at)).max(0.0).sqrt()))
    }
}
