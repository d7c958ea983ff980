//! Exact predicates behind a floating-point filter: orientation and in-circle, which decide the mesh's topology.
//!
//! The error bounds follow Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric
//! Predicates" (1997). They hold while nothing overflows or underflows, which [`plan`] sees to.

/// A position in plan.
pub(super) type Xy = [f64; 2];

/// The largest coordinate: its fourth power is still finite.
pub(super) const LARGEST: f64 = 1e60;
/// The smallest: the fourth power of a difference does not underflow.
const SMALLEST: f64 = 1e-40;
/// Bounds on the rounding of the two estimates, as shares of their terms: 3 and 11 roundings of 2⁻⁵³, rounded up.
const ORIENT_ERROR: f64 = 3.4e-16;
const IN_CIRCLE_ERROR: f64 = 1.5e-15;

/// The position as the predicates may take it, or `None` if it is out of range. Tiny values and −0 become 0.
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
    let left = (a[0] - c[0]) * (b[1] - c[1]);
    let right = (a[1] - c[1]) * (b[0] - c[0]);
    let area = left - right;
    if area.abs() >= ORIENT_ERROR * (left + right).abs() { area } else { orient_exactly(a, b, c) }
}

#[cold]
#[inline(never)]
fn orient_exactly(a: Xy, b: Xy, c: Xy) -> f64 {
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// A position relative to the point being inserted, lifted onto the paraboloid.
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
    // `b` comes from memory last, so the fewest steps follow it. No term is rounded more than 11 times.
    let area = c.x * a.y - c.y * a.x;
    let (u, v) = (a.square * c.y - c.square * a.y, c.square * a.x - a.square * c.x);
    let value = b.x * (area * b.x + u) + b.y * (area * b.y + v);
    // No less than Shewchuk's permanent, since |ux vy| + |uy vx| ≤ (|u|² + |v|²) / 2.
    (value, IN_CIRCLE_ERROR * (a.square * c.square + b.square * (a.square + c.square)))
}

/// The greatest power of two that divides all of some coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grain(f64);

impl Default for Grain {
    fn default() -> Self {
        Self(f64::INFINITY)
    }
}

impl Grain {
    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    pub fn include(&mut self, xy: Xy) {
        for value in xy {
            let size = value.abs();
            let bits = value.abs().to_bits();
            let lowest = if bits << 12 == 0 { size } else { size - f64::from_bits(bits & (bits - 1)) };
            if lowest < self.0 && lowest > 0.0 {
                self.0 = lowest;
            }
        }
    }
}

/// What [`in_circle`] says of these corners and their origin, where their estimate was within its `error` of 0 and the
/// grain proves a tie. That is the usual case on a grid.
#[inline(always)]
pub(super) fn lattice_tie([a, apex, b]: [Lifted; 3], error: f64, Grain(grain): Grain) -> Option<bool> {
    // The true value is a multiple of the grain's fourth power, and at most twice the error. So small an error also
    // keeps each offset below 2²⁵ grains, where this rank is exact and sorts by x and then y.
    let rank = |corner: Lifted| corner.x * f64::from(1 << 27) + corner.y;
    let later = |p: f64, q: f64| if p > q { p } else { q };
    let squared = grain * grain;
    if error < 0.5 * squared * squared { Some(later(rank(a), rank(b)) > later(rank(apex), 0.0)) } else { None }
}

/// Whether the diagonal from `point` to `apex` should replace the edge from `a` to `b`, which separates them.
/// `a`, `apex`, `b` run counter-clockwise.
///
/// Of four points on one circle, the last by x and then y counts as lying just outside it. That is a consistent
/// symbolic perturbation, so every set of points has exactly one triangulation.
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
            let c = corner[axis];
            let o = origin[axis];
            let d = offset[axis];
            fits &= ((d + rounder) - rounder == d) & (c - d == o) & (o + d == c);
        }
    }
    fits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn the_grain_is_the_greatest_power_of_two_in_all_coordinates() {
        let mut grain = Grain::default();
        for (xy, expected) in
            [([0.0, -64.0], 64.0), ([96.0, 0.0], 32.0), ([-6.0, 64.0], 2.0), ([8.0, 5e5 + 0.75], 0.25)]
        {
            grain.include(xy);
            assert_eq!(grain.0, expected);
        }
    }

    #[test]
    fn the_estimate_and_the_lattice_agree_with_exact_arithmetic_on_and_beside_circles() {
        let ring = [[65.0, 0.0], [63.0, 16.0], [60.0, 25.0], [56.0, 33.0], [52.0, 39.0], [39.0, 52.0], [0.0, 65.0]];
        let mut random = Random::new(1);
        let mut by_estimate = 0;
        let mut by_lattice = 0;
        for _ in 0..60_000 {
            let scale = [1.0, 0.125, 30.0, 0.1, 1e7 + 1.0, 1e13 + 1.0][random.below(6)];
            let center = [0.0, 5e5][random.below(2)];
            let nudge = [0.0, 0.0, 1.0, 1e-14][random.below(4)];
            let mut positions = [0; 4].map(|_| ring[random.below(7)].map(|value| value * [-1.0, 1.0][random.below(2)]));
            positions.sort_by(|p: &Xy, q| p[1].atan2(p[0]).total_cmp(&q[1].atan2(q[0])));
            if (0..4).any(|i| positions[..i].contains(&positions[i])) {
                continue;
            }
            positions.rotate_left(random.below(4));
            let [a, apex, b, mut point] = positions.map(|xy| xy.map(|value| center + value * scale));
            point[0] += nudge * scale.min(1.0);
            let mut grain = Grain::default();
            [a, apex, b, point].into_iter().for_each(|xy| grain.include(xy));
            let lifted = [a, apex, b].map(|xy| Lifted::new(xy, point));
            let (value, error) = in_circle_estimate(lifted[0], lifted[1], lifted[2]);
            let exact = robust::incircle(coord(a), coord(apex), coord(b), coord(point));
            if value.abs() > error {
                assert!(value * exact > 0.0);
                by_estimate += 1;
            } else if let Some(conflicts) = lattice_tie(lifted, error, grain) {
                assert_eq!((exact, conflicts), (0.0, in_circle(a, apex, b, point)));
                by_lattice += 1;
            }
        }
        assert!(by_estimate > 1000 && by_lattice > 1000);
    }
}
