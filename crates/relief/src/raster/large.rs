//! Scanline rasterisation of triangles too large for the tile queue, under the same fill rule.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::target::{STEPS, Sink, Target};

/// A triangle with a number this large is not drawn, since the products of its edge functions must fit `i128`.
const LARGEST: f32 = 1e18;

/// One edge's limit on the columns of a row, stepped from row to row without dividing.
struct Edge {
    /// Positive where the edge limits the left, negative the right, and zero if it is level.
    side: i128,
    divisor: i128,
    /// The edge's function at column 0, and its step for a row, each as a quotient and remainder by `divisor`.
    value: [i128; 2],
    step: [i128; 2],
}

impl Edge {
    /// The edge of a counter-clockwise triangle, at `row`.
    fn new(from: [i128; 2], to: [i128; 2], row: usize) -> Self {
        let per_x = from[1] - to[1];
        let per_y = to[0] - from[0];
        let cell = i128::from(STEPS);
        let owned = (per_y, per_x) > (0, 0);
        let value = per_y * (row as i128 * cell - from[1]) - per_x * from[0] - i128::from(!owned);
        let divisor = (per_x.abs() * cell).max(1);
        let divide = |number: i128| [number.div_euclid(divisor), number.rem_euclid(divisor)];
        Self { side: per_x.signum(), divisor, value: divide(value), step: divide(per_y * cell) }
    }

    /// Narrows the first and last column of this row, and moves on to the next.
    #[inline(always)]
    fn narrow(&mut self, [first, last]: &mut [i32; 2]) {
        let limit = self.value[0].clamp(-(1 << 20), 1 << 20) as i32;
        match self.side {
            1 => *first = (*first).max(-limit),
            0 if limit >= 0 => {}
            _ => *last = (*last).min(limit),
        }
        let carry = self.value[1] + self.step[1] >= self.divisor;
        self.value[0] += self.step[0] + i128::from(carry);
        self.value[1] += self.step[1] - if carry { self.divisor } else { 0 };
    }
}

/// Draws one triangle, whose corners are snapped x and y in steps, and depth.
#[inline(always)]
pub(super) fn draw<S: Simd>(simd: S, corners: [[f32; 3]; 3], target: &Target, slot: u32, sink: &mut impl Sink) {
    // A function of its own, so that it takes no registers from the loop over small triangles.
    #[inline(never)]
    fn apart<S: Simd>(simd: S, corners: [[f32; 3]; 3], target: &Target, slot: u32, sink: &mut impl Sink) {
        simd.vectorize(
            #[inline(always)]
            || draw_rows(simd, corners, target, slot, sink),
        );
    }
    if corners.as_flattened().iter().all(|value| value.abs() < LARGEST) {
        apart(simd, corners, target, slot, sink);
    }
}

#[inline(always)]
fn draw_rows<S: Simd>(simd: S, corners: [[f32; 3]; 3], target: &Target, slot: u32, sink: &mut impl Sink) {
    let [a, b, c] = corners.map(|[x, y, _]| [i128::from(x as i64), i128::from(y as i64)]);
    let area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    if area == 0 {
        return;
    }
    let row_at = |y: i128| (y >> STEPS.ilog2()).clamp(target.rows.start as i128, target.rows.end as i128 - 1) as usize;
    let rows = row_at(a[1].min(b[1]).min(c[1])) & !1..=row_at(a[1].max(b[1]).max(c[1]));
    let ring = if area > 0 { [a, b, c] } else { [a, c, b] };
    let mut edges = [0, 1, 2].map(|k| Edge::new(ring[k], ring[(k + 1) % 3], *rows.start()));

    let cell = f64::from(STEPS);
    let [a, b, c] = corners.map(|[x, y, z]| [f64::from(x) / cell, f64::from(y) / cell, f64::from(z)]);
    let per_area = cell * cell / area as f64;
    let per_column = ((b[2] - a[2]) * (c[1] - a[1]) - (c[2] - a[2]) * (b[1] - a[1])) * per_area;
    let per_row = ((c[2] - a[2]) * (b[0] - a[0]) - (b[2] - a[2]) * (c[0] - a[0])) * per_area;
    let nearest = a[2].min(b[2]).min(c[2]) as f32;
    let farthest = a[2].max(b[2]).max(c[2]) as f32;
    let columns = i32x8::load_array(simd, [0, 1, 2, 3, 0, 1, 2, 3]);
    let second_row = i32x8::load_array(simd, [0, 0, 0, 0, 1, 1, 1, 1]);
    let within =
        columns.to_float::<f32x8<S>>() * per_column as f32 + second_row.to_float::<f32x8<S>>() * per_row as f32;
    let second_row = second_row.simd_eq(1);

    for row in rows.step_by(2) {
        let mut spans = [[0, target.columns as i32 - 1]; 2];
        for span in &mut spans {
            edges.iter_mut().for_each(|edge| edge.narrow(span));
            if span[0] > span[1] {
                *span = [i32::MAX, -1];
            }
        }
        let first = second_row.select(i32x8::splat(simd, spans[1][0]), i32x8::splat(simd, spans[0][0]));
        let last = second_row.select(i32x8::splat(simd, spans[1][1]), i32x8::splat(simd, spans[0][1]));
        let row_tile = target.place(0, row).0 + if area > 0 { target.counter_clockwise_offset } else { 0 };
        let row_depth = a[2] + (row as f64 - a[1]) * per_row - a[0] * per_column;
        for tile in spans[0][0].min(spans[1][0]) >> 2..(spans[0][1].max(spans[1][1]) >> 2) + 1 {
            let here = columns + tile * 4;
            let depth = within + (row_depth + f64::from(tile * 4) * per_column) as f32;
            let inside = here.simd_ge(first) & here.simd_le(last);
            let cover = (inside, depth.max(nearest).min(farthest));
            sink.add(simd, row_tile + tile as usize, slot, || cover);
        }
    }
}
