//! The broad phase among spheres that all move: every overlapping pair, by a uniform grid that wraps around.
//!
//! 1. Choose the cell size from a sample, and set aside the spheres that are too large for it.
//! 2. Sort the others by cell, with a counting sort.
//! 3. Test eight at a time against half of their neighbouring cells in `f32`, and confirm those pairs exactly.
//! 4. Test each large sphere against the cells that it covers, and start again with the large ones alone.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};

use crate::geom::{Sphere, Vec3};
use crate::index::bvh::each_lane;
use crate::memory::{prefetch, prefetch_whole};

/// How many spheres the grid is judged by.
const SAMPLE: usize = 256;
/// The usual radius is this quantile of the sample's. Spheres over twice as large wait for a coarser grid.
const USUAL_RADIUS: f64 = 0.9;
/// Cells take spheres this much larger than the sample's largest, which seldom is the largest of all.
const RADIUS_HEADROOM: f64 = 1.03;
/// The crowd's extent is that between these quantiles, which ignore strays, times the factor that restores the rest.
const BULK: [f64; 2] = [0.05, 0.95];
const BULK_TO_EXTENT: f64 = 1.15;
/// Cells are this much wider than a sphere, so that rounding never puts two that touch two cells apart.
const CELL_HEADROOM: f64 = 1.00001;
/// The narrowest cell as a share of the extent, for spheres that are points.
const NARROWEST_CELL: f64 = 1e-7;
/// Covers the rounding of a test in `f32`, as a share of the numbers in it.
const ROUNDING: f32 = 2e-6;

/// A broad phase: finds the spheres that overlap. It starts afresh at each call, so they may move any distance between
/// two, and keeps only its memory.
///
/// Spheres are sorted into cells as wide as the largest, and eight at a time meet their neighbours. The few that
/// are far larger than the rest get a coarser grid of their own. The grid wraps around, so distance costs nothing.
///
/// ```
/// use relief::collide::PairFinder;
/// use relief::geom::{Sphere, Vec3};
///
/// let spheres = [0.0, 9.0, 1.5].map(|x| Sphere::new(Vec3::X * x, 1.0));
/// let mut pairs = Vec::new();
/// PairFinder::new().find(&spheres, &mut pairs);
/// assert_eq!(pairs, [[0, 2]]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct PairFinder {
    /// The index and cell of each sphere of this round.
    small: Vec<[u32; 2]>,
    /// The indices of those left for the next because of their size.
    large: Vec<u32>,
    /// Where each cell's spheres start in `sorted` and `lanes`. The first cells come again after the last.
    starts: Vec<u32>,
    sorted: Vec<[u32; 2]>,
    /// x, y, z and radius about the grid's origin, the radius enlarged to cover the rounding.
    lanes: [Vec<f32>; 4],
    sample: Vec<f64>,
}

/// Numbers the cells of space modulo a power of two, so that the 27 around any cell have different numbers.
struct Grid {
    origin: Vec3,
    width: f64,
    /// Cells to a length on each axis. A flat crowd has none along z, and so a third of the neighbours.
    per_length: Vec3,
    /// How much the number grows with a step along y and along z.
    strides: [usize; 2],
    cells: usize,
    /// The greatest radius that it takes.
    largest: f64,
}

impl Grid {
    #[inline(always)]
    fn cell(&self, point: Vec3) -> [i64; 3] {
        // Adding this leaves the nearest whole number in the low bits. Beyond the limit cells merge, which only costs time.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        const LIMIT: f64 = (1u64 << 32) as f64;
        // A fourth lane lets the compiler use one vector.
        let lanes = |Vec3 { x, y, z }| [x, y, z, 0.0];
        let point = lanes(point);
        let origin = lanes(self.origin);
        let per_length = lanes(self.per_length);
        let mut cell = [0; 4];
        for axis in 0..4 {
            let at = (point[axis] - origin[axis]) * per_length[axis];
            let at = if at < LIMIT { at } else { LIMIT };
            cell[axis] = (if at > -LIMIT { at } else { -LIMIT } + ROUNDER).to_bits() as i64;
        }
        [cell[0], cell[1], cell[2]]
    }

    #[inline(always)]
    fn key(&self, [x, y, z]: [i64; 3]) -> usize {
        let [along_y, along_z] = self.strides.map(|stride| stride as i64);
        x.wrapping_add(y.wrapping_mul(along_y)).wrapping_add(z.wrapping_mul(along_z)) as usize & (self.cells - 1)
    }

    #[inline(always)]
    fn local(&self, sphere: Sphere) -> [f32; 4] {
        let at = sphere.center - self.origin;
        [at.x as f32, at.y as f32, at.z as f32, sphere.radius as f32]
    }
}

#[inline(always)]
fn is_valid(&Sphere { center, radius }: &Sphere) -> bool {
    (center.x * 0.0 + center.y * 0.0 + (center.z * 0.0 + radius * 0.0) == 0.0) & (radius >= 0.0)
}

impl PairFinder {
    /// A finder that has no memory yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces `pairs` with the indices, lesser first, of every two spheres that share a point. Their order depends
    /// on nothing but `spheres`. A sphere that is not finite, or has a negative radius, is in no pair.
    pub fn find(&mut self, spheres: &[Sphere], pairs: &mut Vec<[u32; 2]>) {
        pairs.clear();
        self.large.clear();
        self.large.extend(0..spheres.len() as u32);
        while self.large.len() > 1 {
            let Some(grid) = self.lay_out(spheres) else {
                self.large.retain(|&id| is_valid(&spheres[id as usize]));
                continue;
            };
            let first = pairs.len();
            dispatch!(Level::new(), simd => {
                self.split(spheres, &grid);
                self.sort(spheres, &grid);
                self.among_small(simd, &grid, pairs);
            });
            confirm(spheres, pairs, first);
            self.large.iter().for_each(|&id| self.against_small(spheres, &grid, id, pairs));
        }
    }

    /// A grid for all but the outsized spheres in `large`, judged by a sample; `None` if that has one that is not valid.
    fn lay_out(&mut self, spheres: &[Sphere]) -> Option<Grid> {
        let picked = self.large.iter().step_by(self.large.len().div_ceil(SAMPLE)).map(|&id| &spheres[id as usize]);
        picked.clone().all(is_valid).then_some(())?;
        let sample = &mut self.sample;
        let mut quantiles = |value: &dyn Fn(&Sphere) -> f64, shares: [f64; 2]| {
            sample.clear();
            sample.extend(picked.clone().map(value));
            sample.sort_unstable_by(f64::total_cmp);
            shares.map(|share| sample[((sample.len() - 1) as f64 * share).round() as usize])
        };
        let [_, usual] = quantiles(&|sphere| sphere.radius, [0.0, USUAL_RADIUS]);
        let [x, y, z] = [0, 1, 2].map(|axis| quantiles(&|sphere| sphere.center[axis], BULK));
        let radii = picked.map(|sphere| sphere.radius).filter(|&radius| radius <= 2.0 * usual);
        let largest = radii.fold(0.0, f64::max) * RADIUS_HEADROOM;
        let many = self.large.len();
        let extent = Vec3::from([x, y, z].map(|[low, high]| (high - low) * BULK_TO_EXTENT));
        let width = (2.0 * largest * CELL_HEADROOM).max(extent.max_element() * NARROWEST_CELL).max(1e-300);
        let cells = many.next_power_of_two().max(64);
        let count = |extent: f64, most: usize| ((extent / width) as usize).saturating_add(3).min(most - 1) | 1;
        let along_y = count(extent.x, cells / 16);
        let along_z = along_y * count(extent.y, (cells / 4 / along_y).max(4));
        let origin = Vec3::from([x, y, z].map(|[low, high]| low / 2.0 + high / 2.0));
        let is_flat = extent.z < width && extent.x * extent.y > width * width * many as f64 / 4.0;
        let per_length = Vec3::new(1.0, 1.0, f64::from(!is_flat)) / width;
        Some(Grid { origin, width, per_length, strides: [along_y, along_z], cells, largest })
    }

    /// Moves the spheres that the grid takes from `large` to `small`, and drops those that are not valid.
    #[inline(always)]
    fn split(&mut self, spheres: &[Sphere], grid: &Grid) {
        self.small.resize(self.large.len(), [0; 2]);
        let small = &mut self.small[..];
        let large = &mut self.large[..];
        let mut taken = 0;
        let mut left = 0;
        for nth in 0..large.len() {
            let id = large[nth];
            let sphere = spheres[large[nth] as usize];
            if is_valid(&sphere) && sphere.radius <= grid.largest {
                small[taken] = [id, grid.key(grid.cell(sphere.center)) as u32];
                taken += 1;
            } else if is_valid(&sphere) {
                large[left] = id;
                left += 1;
            }
        }
        self.small.truncate(taken);
        self.large.truncate(left);
    }

    /// A counting sort of the small spheres by cell.
    #[inline(always)]
    fn sort(&mut self, spheres: &[Sphere], grid: &Grid) {
        let count = self.small.len();
        self.starts.clear();
        self.starts.resize(grid.cells, 0);
        self.sorted.resize(count, [0; 2]);
        let starts = &mut self.starts[..];
        let sorted = &mut self.sorted[..];
        self.small.iter().for_each(|&[_, key]| starts[key as usize] += 1);
        let mut sum = 0;
        for start in &mut *starts {
            sum += *start;
            *start = sum;
        }
        for (nth, &[id, key]) in self.small.iter().enumerate() {
            self.small.get(nth + 32).inspect(|later| prefetch(&starts[later[1] as usize]));
            self.small.get(nth + 16).inspect(|later| prefetch(&sorted[starts[later[1] as usize] as usize - 1]));
            starts[key as usize] -= 1;
            sorted[starts[key as usize] as usize] = [id, key];
        }
        self.lanes.iter_mut().for_each(|lane| lane.resize(count, 0.0));
        let [xs, ys, zs, radii] = self.lanes.each_mut().map(|lane| &mut lane[..count]);
        for (index, &[id, _]) in sorted[..count].iter().enumerate() {
            sorted.get(index + 24).inspect(|later| prefetch_whole(&spheres[later[0] as usize]));
            [xs[index], ys[index], zs[index], radii[index]] = grid.local(spheres[id as usize]);
        }
        for index in 0..count {
            radii[index] += ROUNDING * (radii[index] + xs[index].abs() + ys[index].abs() + zs[index].abs());
        }
        let again = grid.strides[0] + grid.strides[1] + 2;
        let repeated = self.starts[again] as usize;
        self.starts.extend_from_within(..=again);
        self.starts[grid.cells..].iter_mut().for_each(|start| *start += count as u32);
        self.sorted.extend_from_within(..repeated);
        self.sorted[count..].iter_mut().for_each(|[_, key]| *key += grid.cells as u32);
        for lane in &mut self.lanes {
            lane.extend_from_within(..repeated);
            lane.extend([0.0; 8]);
        }
    }

    /// Adds the pairs of small spheres that seem to meet in `f32`. Each takes the half of its neighbourhood with greater
    /// numbers: the rest of its own row, and the three cells around its own in four other rows.
    #[inline(always)]
    fn among_small<S: Simd>(&self, simd: S, grid: &Grid, pairs: &mut Vec<[u32; 2]>) {
        let [along_y, along_z] = grid.strides;
        let starts = &self.starts[..];
        let sorted = &self.sorted[..];
        let rows = [0, along_y, along_z - along_y, along_z, along_z + along_y];
        let rows = &rows[..if grid.per_length.z == 0.0 { 2 } else { 5 }];
        for (first, eight) in (0..).step_by(8).zip(sorted[..self.small.len()].chunks(8)) {
            let load = |lane: usize| f32x8::from_slice(simd, &self.lanes[lane][first..first + 8]);
            let x = load(0);
            let y = load(1);
            let z = load(2);
            let radius = load(3);
            let low = eight[0][1] as usize;
            let high = eight[eight.len() - 1][1] as usize;
            for &row in rows {
                let from = if row == 0 { first + 1 } else { starts[low + row - 1] as usize };
                let to = starts[high + row + 2] as usize;
                for from in (from..to).step_by(8) {
                    // A byte for each of eight others, and in it a bit for each of the eight.
                    let other = |lane: usize| &self.lanes[lane][from..from + 8];
                    let xs = other(0);
                    let ys = other(1);
                    let zs = other(2);
                    let radii = other(3);
                    let mut apart = 0;
                    for k in 0..8 {
                        let dx = x - xs[k];
                        let dy = y - ys[k];
                        let dz = z - zs[k];
                        let reach = radius + radii[k];
                        let square = dx.mul_add(dx, dy.mul_add(dy, dz * dz));
                        apart |= square.simd_gt(reach * reach).to_bitmask() << (8 * k);
                    }
                    let earlier = if from == first + 1 && row == 0 { 0xff7f_3f1f_0f07_0301 } else { u64::MAX };
                    for bit in each_lane(!apart & earlier & (u64::MAX >> (64 - 8 * (to - from).min(8)))) {
                        let [other, other_key] = sorted[from + bit / 8];
                        if let Some(&[id, key]) = eight.get(bit % 8)
                            && (other_key as usize).abs_diff(key as usize + row) <= 1
                        {
                            pairs.push([id, other]);
                        }
                    }
                }
            }
        }
    }

    fn against_small(&self, spheres: &[Sphere], grid: &Grid, id: u32, pairs: &mut Vec<[u32; 2]>) {
        let sphere = spheres[id as usize];
        let region = sphere.bounds().grown(grid.width / 2.0);
        let low = grid.cell(region.min);
        let high = grid.cell(region.max);
        let mut offer = |other: u32| {
            if sphere.overlaps(spheres[other as usize]) {
                pairs.push([id.min(other), id.max(other)]);
            }
        };
        if (0..3).map(|axis| (high[axis] - low[axis] + 1) as f64).product::<f64>() > self.small.len() as f64 {
            return self.small.iter().for_each(|&[other, _]| offer(other));
        }
        let rows = (low[2]..=high[2]).flat_map(|z| (low[1]..=high[1]).map(move |y| (y, z)));
        for cell in rows.flat_map(|(y, z)| (low[0]..=high[0]).map(move |x| [x, y, z])) {
            let key = grid.key(cell);
            let there = self.sorted[self.starts[key] as usize..self.starts[key + 1] as usize].iter();
            let there = there.map(|&[other, _]| other);
            // Other cells share this number, and would offer their spheres twice.
            there.filter(|&other| grid.cell(spheres[other as usize].center) == cell).for_each(&mut offer);
        }
    }
}

/// Keeps the pairs from `first` on that pass the exact test, the lesser index first.
fn confirm(spheres: &[Sphere], pairs: &mut Vec<[u32; 2]>, first: usize) {
    let mut kept = first;
    for index in first..pairs.len() {
        pairs.get(index + 16).into_iter().flatten().for_each(|&later| prefetch_whole(&spheres[later as usize]));
        let [a, b] = pairs[index];
        if spheres[a as usize].overlaps(spheres[b as usize]) {
            pairs[kept] = [a.min(b), a.max(b)];
            kept += 1;
        }
    }
    pairs.truncate(kept);
}
