//! The two questions that decide the mesh's topology, answered exactly behind a floating-point filter.
//!
//! The error bounds follow Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric
//! Predicates" (1997). They hold while nothing overflows or underflows, which [`plan`] sees to.

/// A place in plan.
pub(super) type Xy = [f64; 2];

/// The largest coordinate: its fourth power is still finite.
pub(super) const LARGEST: f64 = 1e60;
const SMALLEST: f64 = 1e-40;

/// The place as the predicates may take it, or `None` if it is out of range. Tiny values and −0 become 0.
#[inline]
pub(super) fn plan(x: f64, y: f64) -> Option<Xy> {
    (x.abs() <= LARGEST && y.abs() <= LARGEST).then(|| flushed([x, y]))
}

#[inline]
pub(super) fn flushed(xy: Xy) -> Xy {
    xy.map(|value| if value.abs() < SMALLEST { 0.0 } else { value })
}

fn coord([x, y]: Xy) -> robust::Coord<f64> {
    robust::Coord { x, y }
}

/// About twice the area of `a`, `b`, `c`, with the exact sign: positive if they run counter-clockwise.
#[inline(always)]
pub(super) fn orient(a: Xy, b: Xy, c: Xy) -> f64 {
    let (left, right) = ((a[0] - c[0]) * (b[1] - c[1]), (a[1] - c[1]) * (b[0] - c[0]));
    let area = left - right;
    if area.abs() >= 3.4e-16 * (left + right).abs() { area } else { orient_exactly(a, b, c) }
}

#[cold]
#[inline(never)]
fn orient_exactly(a: Xy, b: Xy, c: Xy) -> f64 {
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// A place relative to the point being inserted, lifted onto the paraboloid.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lifted {
    x: f64,
    y: f64,
    square: f64,
}

impl Lifted {
    #[inline(always)]
    pub fn new(at: Xy, origin: Xy) -> Self {
        let (x, y) = (at[0] - origin[0], at[1] - origin[1]);
        Self { x, y, square: x * x + y * y }
    }
}

/// A value that is positive if the circle through the counter-clockwise `a`, `b`, `c` holds the origin, and a bound on
/// its error. Both are NaN if a corner is.
#[inline(always)]
pub(super) fn in_circle_estimate(a: Lifted, b: Lifted, c: Lifted) -> (f64, f64) {
    let cross = |u: Lifted, v: Lifted| u.x * v.y - u.y * v.x;
    let value = a.square * cross(b, c) + c.square * cross(a, b) + b.square * cross(c, a);
    // No less than Shewchuk's permanent, since |ux vy| + |uy vx| ≤ (|u|² + |v|²) / 2.
    (value, 1.5e-15 * (a.square * c.square + b.square * (a.square + c.square)))
}

/// Whether the diagonal from `point` to `apex` should replace the edge from `a` to `b`, which separates them.
/// `a`, `apex`, `b` run counter-clockwise.
///
/// Of four points on one circle, the last by x and then y counts as lying just outside it. That is a consistent
/// perturbation, so every set of points has exactly one triangulation.
pub(super) fn in_circle(a: Xy, apex: Xy, b: Xy, point: Xy) -> bool {
    let is_rectangle = |a: Xy, b: Xy| a == [apex[0], point[1]] && b == [point[0], apex[1]];
    if is_rectangle(a, b) || is_rectangle(b, a) {
        // The last corner is on the edge if the diagonal falls.
        return (apex[0] > point[0]) != (apex[1] > point[1]);
    }
    let value = if on_small_lattice([a, apex, b], point) {
        in_circle_estimate(Lifted::new(a, point), Lifted::new(apex, point), Lifted::new(b, point)).0
    } else {
        robust::incircle(coord(a), coord(apex), coord(b), coord(point))
    };
    let later = |p: Xy, q: Xy| if p > q { p } else { q };
    if value == 0.0 { later(a, b) > later(apex, point) } else { value > 0.0 }
}

/// Whether the corners' offsets from `origin` are exact and fit 11 bits of one scale, so that the estimate is exact.
fn on_small_lattice(corners: [Xy; 3], origin: Xy) -> bool {
    let offsets = corners.map(|c| [c[0] - origin[0], c[1] - origin[1]]);
    let magnitude = offsets.as_flattened().iter().fold(0, |most, offset| most.max(offset.abs().to_bits()));
    let rounder = f64::from_bits(magnitude & (0x7ff << 52)) * (3u64 << 41) as f64;
    let mut fits = true;
    for (corner, offset) in corners.iter().zip(offsets) {
        for axis in 0..2 {
            let (c, o, d) = (corner[axis], origin[axis], offset[axis]);
            fits &= ((d + rounder) - rounder == d) & (c - d == o) & (o + d == c);
        }
    }
    fits
}
