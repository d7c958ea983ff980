//! The ground filter: which points of a raw cloud are bare earth.
//!
//! 1. Set aside noise: the few points that lie far below or above all around them.
//! 2. Take the lowest point of each cell of a raster.
//! 3. Open that raster with ever larger windows, as Pingel, Clarke and McBride's simple morphological filter does
//!    (2013). What drops suddenly is an object, and the rest are seeds.
//! 4. Correct that by whole smooth patches: one that ends in walls is a roof, and one that runs out into ground a heap.
//! 5. Mesh the seeds, and densify that mesh progressively (Axelsson, 2000), which wins back banks and ridges.
//! 6. Ground is what lies close to the mesh.
//!
//! A cloud is worked in blocks with a margin, each on one thread, so time grows as the ground does, whatever its shape.

mod block;
mod densify;
mod noise;
mod opening;
mod patches;
mod raster;
mod spacing;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
pub use spacing::point_spacing;

use crate::geom::{Aabb, Vec3};
use crate::progress::{Progress, Stopped, report};

/// The side of a cell in point spacings, and its least side in metres. In finer cells too few hold any ground.
const CELL_IN_SPACINGS: f64 = 1.0;
const SMALLEST_CELL: f64 = 0.7;
/// Where points are farther apart than so many metres, all lengths grow with their spacing.
const SPARSE: f64 = 4.0;
/// About how many cells a block has along a side, and the metres beyond it that it sees too.
const BLOCK: f64 = 900.0;
const MARGIN: f64 = 70.0;
/// No survey is this many metres wide, and the cells of one that is not can be counted.
const FARTHEST: f64 = 1e13;

/// What a point is, with the number that LAS has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[non_exhaustive]
pub enum PointClass {
    /// Vegetation, buildings, vehicles and all else.
    Other = 1,
    /// Bare earth.
    Ground = 2,
    /// A false return below the ground.
    LowNoise = 7,
    /// One far above everything, such as a bird or haze.
    HighNoise = 18,
}

/// Finds the bare earth among points that were measured from above. Its settings follow from their density and unit.
///
/// ```
/// use relief::geom::Vec3;
/// use relief::terrain::{GroundFilter, PointClass, point_spacing};
///
/// let mut points: Vec<Vec3> = (0..900).map(|nth| Vec3::new(f64::from(nth % 30), f64::from(nth / 30), 5.0)).collect();
/// points[465].z = 9.0;
/// let classes = GroundFilter::new(point_spacing(&points), 1.0).classify(&points, &|_| true)?;
/// assert_eq!(classes[464..467], [PointClass::Ground, PointClass::Other, PointClass::Ground]);
/// # Ok::<(), relief::progress::Stopped>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundFilter {
    /// What lengths are multiplied by, to be in the metres of the filter's constants.
    scale: f64,
    /// In those metres.
    cell: f64,
    spacing: f64,
}

impl GroundFilter {
    /// The filter for points that are about `spacing` apart, in a unit of so many `metres`.
    pub fn new(spacing: f64, metres: f64) -> Self {
        let scale = metres.min(SPARSE / spacing);
        Self { scale, cell: (CELL_IN_SPACINGS * spacing * scale).max(SMALLEST_CELL), spacing: spacing * scale }
    }

    /// How far away points still have a say in a point's class, in their own unit.
    pub fn reach(&self) -> f64 {
        MARGIN / self.scale
    }

    /// The lowest point in each of its cells. These can stand for a cloud that only lies beside the one to be classified.
    pub fn lowest(&self, points: &[Vec3]) -> Vec<Vec3> {
        let cell = |point: &Vec3| point.xy().map(|value| (value * self.scale / self.cell).floor() as i64);
        let mut sorted = points.to_vec();
        sorted.par_sort_by(|a, b| cell(a).cmp(&cell(b)).then(a.z.total_cmp(&b.z)));
        sorted.dedup_by_key(|point| cell(point));
        sorted
    }

    /// The class of each point. One that is not finite is [`PointClass::Other`].
    pub fn classify(&self, points: &[Vec3], progress: Progress) -> Result<Vec<PointClass>, Stopped> {
        let blocks = self.blocks(points);
        let done = AtomicUsize::new(0);
        let of_block = |members: &Members| {
            let all = members.own.iter().chain(&members.beside).map(|&index| points[index] * self.scale);
            let classes = block::classify(all.collect(), members.own.len(), self);
            report(progress, (done.fetch_add(1, Relaxed) + 1) as f64 / blocks.len() as f64).map(|()| classes)
        };
        let found: Vec<Vec<PointClass>> = blocks.par_iter().with_max_len(1).map(of_block).collect::<Result<_, _>>()?;
        let mut classes = vec![PointClass::Other; points.len()];
        for (members, found) in blocks.iter().zip(found) {
            members.own.iter().zip(found).for_each(|(&index, class)| classes[index] = class);
        }
        Ok(classes)
    }

    fn blocks(&self, points: &[Vec3]) -> Vec<Members> {
        let is_sound = |point: &Vec3| point.is_finite() && point.abs().max_element() * self.scale < FARTHEST;
        let bounds = Aabb::around(points.iter().copied().filter(is_sound));
        let size = bounds.size();
        let usual = BLOCK * self.cell / self.scale;
        let counts = size.xy().map(|length| (length / usual).round().max(1.0));
        let per_unit = [0, 1].map(|axis| counts[axis] / size[axis].max(usual));
        let mut blocks: BTreeMap<[u64; 2], Members> = BTreeMap::new();
        for (index, point) in points.iter().enumerate().filter(|(_, point)| is_sound(point)) {
            let block = |shift: f64| {
                [0, 1].map(|axis| {
                    ((point[axis] + shift - bounds.min[axis]) * per_unit[axis]).min(counts[axis] - 1.0) as u64
                })
            };
            let [first, own, last] = [-self.reach(), 0.0, self.reach()].map(block);
            blocks.entry(own).or_default().own.push(index);
            if first != last {
                let near = (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |y| [x, y]));
                near.filter(|&other| other != own)
                    .for_each(|other| blocks.entry(other).or_default().beside.push(index));
            }
        }
        blocks.into_values().filter(|members| !members.own.is_empty()).collect()
    }
}

/// The points of a block, and those in its margin.
#[derive(Default)]
struct Members {
    own: Vec<usize>,
    beside: Vec<usize>,
}
