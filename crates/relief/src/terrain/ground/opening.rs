//! Progressive morphological opening, which tells objects from ground by how suddenly they vanish.
//!
//! An opening takes the least height within a window, and then the greatest of those. It removes whatever is narrower
//! than the window. As the window grows, a hill loses a little each time, and a house all its height at once.
//!
//! The window is an octagon, made of lines in four directions. Along each, a window is the union of two of half its
//! length, so a few passes over the raster give any size.

use fearless_simd::Level;

use super::raster::Cells;

/// The radius of the largest window, in metres. A building that is wider than twice this stays.
const WIDEST: f64 = 40.0;
/// Each window's radius exceeds the last one's by this share, or by a cell.
const GROWTH: f64 = 0.25;
/// A cell is an object's if one opening takes more from it than so many metres, this share of the radius, and what a
/// ridge of this slope loses as the radius grows.
const DROP: f64 = 0.1;
const DROP_PER_RADIUS: f64 = 0.15;
const RIDGE_SLOPE: f64 = 0.4;
/// A window's centre may lie outside the raster by this share of its radius, which spares ground that rises to the edge.
const OVERHANG: f64 = 0.5;
/// The share of an octagon's radius that its lines along the axes make.
const SQUARE: f64 = std::f64::consts::SQRT_2 - 1.0;

/// A raster with a border, in which a step in any direction is one offset.
struct Padded {
    values: Vec<f32>,
    stride: usize,
}

impl Padded {
    /// Replaces each value with the best of it and the one `offset` further on.
    #[inline(always)]
    fn merge(&mut self, offset: usize, best: impl Fn(f32, f32) -> f32) {
        const RUN: usize = 32;
        let values = &mut self.values[..];
        let paired = values.len() - offset;
        for start in (0..paired / RUN).map(|run| run * RUN) {
            let mut merged = [0.0; RUN];
            let pairs = values[start..][..RUN].iter().zip(&values[start + offset..][..RUN]);
            merged.iter_mut().zip(pairs).for_each(|(to, (&first, &second))| *to = best(first, second));
            values[start..][..RUN].copy_from_slice(&merged);
        }
        for start in paired / RUN * RUN..paired {
            values[start] = best(values[start], values[start + offset]);
        }
    }

    /// Replaces each value with the best in a window that begins at it, and returns how much further on that ends.
    /// `lengths` are those of the window's lines along the axes and along the diagonals, in steps.
    #[inline(always)]
    fn sweep(&mut self, [straight, slanting]: [usize; 2], best: impl Fn(f32, f32) -> f32 + Copy) -> usize {
        let lines = [(1, straight), (self.stride, straight), (self.stride + 1, slanting), (self.stride - 1, slanting)];
        for (step, length) in lines {
            let mut covered = 0;
            while covered < length {
                let more = (covered + 1).min(length - covered);
                self.merge(more * step, best);
                covered += more;
            }
        }
        lines.iter().map(|(step, length)| step * length).sum()
    }
}

/// For each cell, whether it is an object's. All heights must be finite.
pub(super) fn find_objects(cells: Cells, heights: &[f32]) -> Vec<bool> {
    let widest = (WIDEST / cells.side).ceil() as usize;
    let border = widest + 1;
    let stride = cells.columns + 2 * border;
    let size = stride * (cells.rows + 4 * border);
    let mut padded = Padded { values: vec![0.0; size], stride };
    let mut last = heights.to_vec();
    let mut is_object = vec![false; heights.len()];
    let mut radius = 1;
    let mut growth = 1;
    while radius <= widest {
        let straight = 2 * ((SQUARE * radius as f64).round() as usize).max(1);
        let lengths = [straight, radius - straight / 2];
        padded.values.fill(f32::INFINITY);
        for (to, from) in padded.values.chunks_mut(stride).skip(2 * border).zip(last.chunks(cells.columns)) {
            to[border..][..cells.columns].copy_from_slice(from);
        }
        dispatch!(Level::new(), _simd => padded.sweep(lengths, |a, b| if a < b { a } else { b }));
        // A window that lay mostly outside would fit on any roof that the edge cuts.
        let overhang = (OVERHANG * radius as f64) as usize;
        let columns = border - straight / 2 - overhang..border - straight / 2 + cells.columns + overhang;
        let rows = 2 * border - radius - overhang..2 * border - radius + cells.rows + overhang;
        for (row, values) in padded.values.chunks_mut(stride).enumerate() {
            let kept = if rows.contains(&row) { columns.clone() } else { 0..0 };
            values[..kept.start].fill(f32::NEG_INFINITY);
            values[kept.end..].fill(f32::NEG_INFINITY);
        }
        let span = dispatch!(Level::new(), _simd => padded.sweep(lengths, |a, b| if a > b { a } else { b }));
        let sudden = (DROP + (DROP_PER_RADIUS * radius as f64 + RIDGE_SLOPE * (growth - 1) as f64) * cells.side) as f32;
        // A cell takes the greatest of the windows that hold it, of which the first begins so far before it.
        let opened = padded.values[2 * border * stride - span..].chunks(stride);
        for ((opened, last), is_object) in
            opened.zip(last.chunks_mut(cells.columns)).zip(is_object.chunks_mut(cells.columns))
        {
            for ((&opened, last), is_object) in opened[border..].iter().zip(last).zip(is_object) {
                *is_object |= *last - opened > sudden;
                *last = opened;
            }
        }
        growth = ((radius as f64 * GROWTH) as usize).max(1);
        radius += growth;
    }
    is_object
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn merging_in_place_gives_what_merging_from_a_copy_does() {
        let mut random = Random::new(1);
        let given: Vec<f32> = (0..150).map(|_| random.below(99) as f32).collect();
        for offset in [1, 5, 32, 47, 149] {
            let mut padded = Padded { values: given.clone(), stride: 1 };
            padded.merge(offset, f32::min);
            let merged = |(nth, &own): (usize, &f32)| given.get(nth + offset).map_or(own, |&other| own.min(other));
            assert_eq!(padded.values, given.iter().enumerate().map(merged).collect::<Vec<_>>());
        }
    }
}
