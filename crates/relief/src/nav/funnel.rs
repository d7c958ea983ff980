//! The shortest path through a corridor, by the funnel algorithm (Lee and Preparata, 1984) in the simple form that
//! starts again from each new corner.
//!
//! 1. Keep the narrowest wedge from the last corner that passes through all portals since.
//! 2. When one of its sides would cross the other, the other's end is a corner.

use super::mesh::Spot;
use crate::geom::Vec3;

/// A portal's left and right ends, and the polygon behind it.
pub(super) struct Gate {
    pub ends: [Vec3; 2],
    pub polygon: u32,
}

/// Positive if `b` points to the left of `a`, in plan.
#[inline]
pub(super) fn cross(a: Vec3, b: Vec3) -> f64 {
    a.x * b.y - a.y * b.x
}

/// The corners after `from`, up to and including `to`.
pub(super) fn pull_taut(from: Spot, mut gates: Vec<Gate>, to: Spot) -> Vec<Spot> {
    gates.push(Gate { ends: [to.at; 2], polygon: to.polygon });
    let mut corners = Vec::new();
    let mut apex = from.at;
    // The gates that give the wedge its left and its right side.
    let mut sides = [0; 2];
    let mut next = 1;
    while next < gates.len() {
        for (side, inward) in [(0, -1.0), (1, 1.0)] {
            let new = gates[next].ends[side] - apex;
            let [own, other] = [side, 1 - side].map(|side| gates[sides[side]].ends[side] - apex);
            if inward * cross(own, new) < 0.0 {
                continue;
            } else if inward * cross(other, new) <= 0.0 {
                sides[side] = next;
                continue;
            }
            let gate = sides[1 - side];
            apex = gates[gate].ends[1 - side];
            corners.push(Spot { polygon: gates[gate].polygon, at: apex });
            next = gate + 1;
            sides = [next; 2];
            break;
        }
        next += 1;
    }
    corners.push(to);
    corners
}
