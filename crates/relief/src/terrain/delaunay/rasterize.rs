//! A terrain's heights at all the nodes of a regular grid, by scan conversion.
//!
//! Each triangle finds the nodes that it covers, so nothing has to be searched for. Those on an edge get the same bits
//! from both sides, which makes the order of the triangles, and so the threads, irrelevant.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::indexed::IndexedTin;
use crate::geom::{Mesh, Triangle, Vec3};
use crate::terrain::height::interpolate;
use crate::terrain::predicates::{flushed, orient};

/// The fewest triangles that are worth a thread.
const SHARD: usize = 1 << 12;
/// Nodes that lie beyond a triangle's outline by this share of the coordinates, a few roundings, are tested too.
const MARGIN: f64 = 1e-14;
/// In a triangle's box of at most this many columns, each node is simply tested.
const NARROW: usize = 3;

/// Evenly spaced, rising coordinates.
#[derive(Clone, Copy)]
struct Axis<'a> {
    nodes: &'a [f64],
    per_unit: f64,
    margin: f64,
}

impl<'a> Axis<'a> {
    fn new(nodes: &'a [f64]) -> Self {
        let [first, last] = [nodes[0], nodes[nodes.len() - 1]];
        let per_unit = (nodes.len() - 1) as f64 / (last - first);
        Self { nodes, per_unit, margin: MARGIN * (first.abs() + last.abs()) * per_unit }
    }

    /// The nodes from about `low` to about `high`.
    #[inline(always)]
    fn between(self, low: f64, high: f64) -> std::ops::Range<usize> {
        let after = |at: f64, margin: f64| ((at - self.nodes[0]) * self.per_unit + 1.0 + margin) as u32 as usize;
        after(low, -self.margin)..after(high, self.margin).min(self.nodes.len())
    }
}

impl IndexedTin<'_> {
    /// The height at each of the `xs` along each of the `ys`, row by row, or NaN where there is no face. Each list
    /// must hold at least two coordinates, which rise evenly. The heights are those that the terrain gives when asked.
    pub fn grid_heights(&self, xs: &[f64], ys: &[f64]) -> Vec<f64> {
        rasterize(self.face_count(), |face| self.triangle(face), xs, ys)
    }
}

/// As [`IndexedTin::grid_heights`], for a mesh without overhang whose faces run counter-clockwise from above.
pub fn grid_heights(mesh: &Mesh, xs: &[f64], ys: &[f64]) -> Vec<f64> {
    rasterize(mesh.faces().len(), |face| mesh.triangle(face), xs, ys)
}

fn rasterize(count: usize, triangle: impl Fn(usize) -> Triangle + Sync, xs: &[f64], ys: &[f64]) -> Vec<f64> {
    let [across, down] = [xs, ys].map(Axis::new);
    let unknown = (0..xs.len() * ys.len()).into_par_iter().with_min_len(SHARD);
    let heights: Vec<AtomicU64> = unknown.map(|_| AtomicU64::new(f64::NAN.to_bits())).collect();
    (0..count).into_par_iter().with_min_len(SHARD).for_each(|face| {
        let Triangle(corners @ [a, b, c]) = triangle(face);
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let columns = across.between(low.x, high.x);
        let rows = down.between(low.y, high.y);
        if columns.is_empty() | rows.is_empty() {
            return;
        }
        for row in rows {
            let [left, right] = if columns.len() > NARROW { crossing(corners, ys[row]) } else { [low.x, high.x] };
            for column in across.between(left, right) {
                let at = flushed([xs[column], ys[row]]);
                let holds = |from: Vec3, to: Vec3| orient(from.xy(), to.xy(), at) >= 0.0;
                if holds(a, b) & holds(b, c) & holds(c, a) && has_area(corners) {
                    heights[row * xs.len() + column].store(interpolate(corners, at).to_bits(), Relaxed);
                }
            }
        }
    });
    heights.into_iter().map(|bits| f64::from_bits(bits.into_inner())).collect()
}

/// The least and the greatest x of a triangle at `y`.
fn crossing(corners: [Vec3; 3], y: f64) -> [f64; 2] {
    let mut ends = [f64::INFINITY, f64::NEG_INFINITY];
    for [from, to] in Triangle(corners).edges() {
        if from.y != to.y && from.y.min(to.y) <= y && y <= from.y.max(to.y) {
            let x = from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y));
            ends = [ends[0].min(x), ends[1].max(x)];
        }
    }
    ends
}

/// A mesh may have walls, which hold no node.
#[inline(always)]
fn has_area([a, b, c]: [Vec3; 3]) -> bool {
    orient(a.xy(), b.xy(), c.xy()) > 0.0
}
