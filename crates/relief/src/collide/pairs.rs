//! Every overlapping pair among spheres that all move.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};

use crate::geom::{Sphere, Vec3};
use crate::index::triangle_tree::each_lane;
use crate::memory::prefetch;

/// Finds the spheres that overlap. It starts afresh at each call, so they may move any distance between two, and
/// keeps only its memory.
///
/// Spheres are sorted into cells as wide as the largest, and each meets its neighbours eight at a time. The few that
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
    /// The indices of the spheres of this round, and of those left for the next because of their size.
    small: Vec<u32>,
    large: Vec<u32>,
    /// Each small sphere's cell, and the sphere as `lanes` has it.
    keys: Vec<u32>,
    locals: Vec<[f32; 4]>,
    /// Where each cell's spheres start in `sorted` and `lanes`. The first cells come again after the last.
    starts: Vec<u32>,
    /// The place of each sphere in `small`, and its cell.
    sorted: Vec<[u32; 2]>,
    /// x, y, z and radius about the grid's origin, the radius enlarged to cover the rounding.
    lanes: [Vec<f32>; 4],
    /// A sorted sphere, the first of eight others, and a bit for each of those that it seems to meet.
    leads: Vec<[u32; 3]>,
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
}

impl Grid {
    #[inline(always)]
    fn cell(&self, point: Vec3) -> [i64; 3] {
        // Adding this leaves the nearest whole number in the low bits. Beyond the limit cells merge, which only costs time.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        const LIMIT: f64 = (1u64 << 32) as f64;
        let cell = |axis: usize| {
            let at = (point[axis] - self.origin[axis]).clamp(f64::MIN, f64::MAX) * self.per_length[axis];
            (at.clamp(-LIMIT, LIMIT) + ROUNDER).to_bits() as i64
        };
        [cell(0), cell(1), cell(2)]
    }

    #[inline(always)]
    fn key(&self, [x, y, z]: [i64; 3]) -> usize {
        let [along_y, along_z] = self.strides.map(|stride| stride as i64);
        x.wrapping_add(y.wrapping_mul(along_y)).wrapping_add(z.wrapping_mul(along_z)) as usize & (self.cells - 1)
    }

    #[inline(always)]
    fn local(&self, sphere: Sphere) -> [f32; 4] {
        let at = sphere.center - self.origin;
        let size = sphere.radius + at.x.abs() + at.y.abs() + at.z.abs();
        [at.x as f32, at.y as f32, at.z as f32, (sphere.radius + 1e-6 * size) as f32]
    }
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
        let valid = |sphere: &Sphere| sphere.center.is_finite() && (0.0..f64::INFINITY).contains(&sphere.radius);
        self.large.extend((0..spheres.len() as u32).filter(|&id| valid(&spheres[id as usize])));
        while self.large.len() > 1 {
            let grid = self.split(spheres);
            self.sort(spheres, &grid);
            let count = dispatch!(Level::new(), simd => self.find_leads(simd, &grid));
            self.follow_leads(count, spheres, pairs);
            self.large.iter().for_each(|&id| self.against_small(spheres, &grid, id, pairs));
        }
    }

    /// Moves all but the outsized spheres from `large` to `small`, and lays out a grid for those.
    fn split(&mut self, spheres: &[Sphere]) -> Grid {
        let (ids, sample) = (&self.large, &mut self.sample);
        let mut quantiles = |value: &dyn Fn(&Sphere) -> f64, shares: [f64; 2]| {
            sample.clear();
            sample.extend(ids.iter().step_by(ids.len().div_ceil(256)).map(|&id| value(&spheres[id as usize])));
            sample.sort_unstable_by(f64::total_cmp);
            shares.map(|share| sample[((sample.len() - 1) as f64 * share).round() as usize])
        };
        let [_, usual] = quantiles(&|sphere| sphere.radius, [0.0, 0.9]);
        let [x, y, z] = [0, 1, 2].map(|axis| quantiles(&|sphere| sphere.center[axis], [0.05, 0.95]));
        let mut largest = 0.0;
        self.small.clear();
        self.large.retain(|&id| {
            let radius = spheres[id as usize].radius;
            if radius <= 2.0 * usual {
                self.small.push(id);
                largest = if radius > largest { radius } else { largest };
            }
            radius > 2.0 * usual
        });
        let extent = Vec3::from([x, y, z].map(|[low, high]| (high - low) * 1.15));
        let width = (2.0 * largest * 1.00001).max(extent.max_element() * 1e-7).max(1e-300);
        let cells = self.small.len().next_power_of_two().max(64);
        let count = |extent: f64, most: usize| ((extent / width) as usize).saturating_add(3).min(most - 1) | 1;
        let along_y = count(extent.x, cells / 16);
        let along_z = along_y * count(extent.y, (cells / 4 / along_y).max(4));
        let origin = Vec3::from([x, y, z].map(|[low, high]| low / 2.0 + high / 2.0));
        let is_flat = extent.z < width && extent.x * extent.y > width * width * self.small.len() as f64 / 4.0;
        let per_length = Vec3::new(1.0, 1.0, f64::from(!is_flat)) / width;
        Grid { origin, width, per_length, strides: [along_y, along_z], cells }
    }

    /// A counting sort of the small spheres by cell.
    fn sort(&mut self, spheres: &[Sphere], grid: &Grid) {
        let count = self.small.len();
        self.keys.resize(count, 0);
        self.locals.resize(count, [0.0; 4]);
        self.starts.clear();
        self.starts.resize(grid.cells, 0);
        for ((&id, key), local) in self.small.iter().zip(&mut self.keys).zip(&mut self.locals) {
            let sphere = spheres[id as usize];
            (*key, *local) = (grid.key(grid.cell(sphere.center)) as u32, grid.local(sphere));
        }
        self.keys.iter().for_each(|&key| self.starts[key as usize] += 1);
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        self.sorted.resize(count, [0; 2]);
        for (nth, &key) in self.keys.iter().enumerate() {
            self.starts[key as usize] -= 1;
            self.sorted[self.starts[key as usize] as usize] = [nth as u32, key];
        }
        self.lanes.iter_mut().for_each(|lane| lane.resize(count, 0.0));
        let [xs, ys, zs, radii] = self.lanes.each_mut().map(|lane| &mut lane[..count]);
        for (place, &[nth, _]) in self.sorted[..count].iter().enumerate() {
            [xs[place], ys[place], zs[place], radii[place]] = self.locals[nth as usize];
        }
        let again = grid.strides[0] + grid.strides[1] + 2;
        let repeated = self.starts[again] as usize;
        self.starts.extend_from_within(..=again);
        self.starts[grid.cells..].iter_mut().for_each(|start| *start += count as u32);
        self.sorted.extend_from_within(..repeated);
        for lane in &mut self.lanes {
            lane.extend_from_within(..repeated);
            lane.extend([0.0; 8]);
        }
    }

    /// Tests each small sphere against its neighbours in `f32`, without a branch on the outcome. Returns how many
    /// leads that gave.
    #[inline(always)]
    fn find_leads<S: Simd>(&mut self, simd: S, grid: &Grid) -> usize {
        let ([along_y, along_z], length) = (grid.strides, self.lanes[0].len());
        let [xs, ys, zs, radii] = self.lanes.each_ref().map(|lane| &lane[..length]);
        let (starts, leads, mut count) = (&self.starts[..], &mut self.leads, 0);
        // The half of the neighbourhood with greater numbers: the rest of its own row, and rows of three.
        let rows = [along_y, along_z - along_y, along_z, along_z + along_y];
        let rows = &rows[..if grid.per_length.z == 0.0 { 1 } else { 4 }];
        for (place, &[_, key]) in self.sorted[..self.small.len()].iter().enumerate() {
            let splat = |lane: &[f32]| f32x8::splat(simd, lane[place]);
            let (key, x, y, z, radius) = (key as usize, splat(xs), splat(ys), splat(zs), splat(radii));
            let (mut from, mut to, mut rows) = (place + 1, starts[key + 2] as usize, rows.iter());
            loop {
                let load = |lane: &[f32]| f32x8::from_slice(simd, &lane[from..from + 8]);
                let (dx, dy, dz, reach) = (load(xs) - x, load(ys) - y, load(zs) - z, load(radii) + radius);
                let apart = (dx * dx + dy * dy + dz * dz).simd_gt(reach * reach).to_bitmask() as u32;
                let met = !apart & ((1 << (to - from).min(8)) - 1);
                if count == leads.len() {
                    leads.resize(2 * count + 64, [0; 3]);
                }
                leads[count] = [place as u32, from as u32, met];
                count += usize::from(met != 0);
                from += 8;
                if from >= to {
                    let Some(&row) = rows.next() else { break };
                    (from, to) = (starts[key + row - 1] as usize, starts[key + row + 2] as usize);
                }
            }
        }
        count
    }

    /// The exact test has a loop of its own, in which the loads of many pairs overlap.
    fn follow_leads(&self, count: usize, spheres: &[Sphere], pairs: &mut Vec<[u32; 2]>) {
        let (first, id) = (pairs.len(), |place: usize| self.small[self.sorted[place][0] as usize]);
        for &[place, from, met] in &self.leads[..count] {
            each_lane(met.into()).for_each(|lane| pairs.push([id(place as usize), id(from as usize + lane)]));
        }
        let mut kept = first;
        for index in first..pairs.len() {
            pairs.get(index + 16).into_iter().flatten().for_each(|&later| prefetch(&spheres[later as usize]));
            let [a, b] = pairs[index];
            pairs[kept] = [a.min(b), a.max(b)];
            kept += usize::from(spheres[a as usize].overlaps(spheres[b as usize]));
        }
        pairs.truncate(kept);
    }

    fn against_small(&self, spheres: &[Sphere], grid: &Grid, id: u32, pairs: &mut Vec<[u32; 2]>) {
        let sphere = spheres[id as usize];
        let region = sphere.bounds().grown(grid.width / 2.0);
        let (low, high) = (grid.cell(region.min), grid.cell(region.max));
        let mut offer = |other: u32| {
            if sphere.overlaps(spheres[other as usize]) {
                pairs.push([id.min(other), id.max(other)]);
            }
        };
        if (0..3).map(|axis| (high[axis] - low[axis] + 1) as f64).product::<f64>() > self.small.len() as f64 {
            return self.small.iter().copied().for_each(offer);
        }
        let rows = (low[2]..=high[2]).flat_map(|z| (low[1]..=high[1]).map(move |y| (y, z)));
        for cell in rows.flat_map(|(y, z)| (low[0]..=high[0]).map(move |x| [x, y, z])) {
            let key = grid.key(cell);
            let there = self.sorted[self.starts[key] as usize..self.starts[key + 1] as usize].iter();
            let there = there.map(|&[nth, _]| self.small[nth as usize]);
            // Other cells share this number, and would offer their spheres twice.
            there.filter(|&other| grid.cell(spheres[other as usize].center) == cell).for_each(&mut offer);
        }
    }
}
