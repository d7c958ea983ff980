//! How the poses of a submission share the texture and the memory, and what the shaders are told of them.

use bytemuck::{Pod, Zeroable};
use relief::gap::GapError;
use relief::gap::protocol::{PageWork, Step};
use relief::geom::Aabb;

use super::device::failure;

/// A jaw at 0.1 mm fits one page, and so takes one read-back. `maps.wgsl` has the same two numbers.
pub(super) const SIDE: usize = 1024;
/// Clusters are chosen by square blocks of this many cells a side.
pub(super) const BLOCK: usize = 4;
/// As in `maps.wgsl`.
const MOST_POSES: usize = 64;
/// Limits on the texture's side and on all its cells, which take about 20 bytes each.
const TEXTURE_SIDE: usize = 4096;
const TEXTURE_CELLS: usize = 8 << 20;
/// The bytes of a crossing, and the most that all may take.
pub(super) const CROSSING_BYTES: usize = 8;
const MOST_BYTES: u64 = 1 << 29;
/// Corners snap to this many steps in a cell.
const STEPS: f64 = 256.0;

/// `Pose` in `maps.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pose {
    rows: [[f32; 4]; 3],
    corner: [u32; 2],
    pub pixel: [u32; 2],
    lowest: f32,
    thickness: f32,
    weight: f32,
    step: u32,
    bin: u32,
    padding: [u32; 3],
}

/// `Batch` in `maps.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Batch {
    window: [u32; 2],
    texture: [f32; 2],
    first: [u32; 2],
    pub cells: [u32; 2],
    reach: f32,
    range: f32,
    contact: f32,
    tolerance: f32,
    pub count: u32,
    closed: u32,
    terrain: [u32; 2],
    pub poses: [Pose; MOST_POSES],
}

/// Why a page must be drawn again.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shortage {
    /// A submission had this many crossings to list.
    Crossings(usize),
    /// The driver cut a shader's loops short.
    Time,
}

/// The slots of the texture. Each shows a window of the page, which follows the moving part.
#[derive(Clone, Debug)]
pub(super) struct Slots {
    /// The first column and row with fixed spans, and those after the last.
    used: [[usize; 2]; 2],
    /// The window's columns and rows.
    pub window: [usize; 2],
    pub count: usize,
    /// How many crossings a submission can list, and the most that this can grow to.
    pub crossings: usize,
    most_crossings: usize,
}

impl Slots {
    pub fn new(work: &PageWork, clusters: usize, largest_buffer: u64) -> Self {
        let mut used = [[SIDE; 2], [0; 2]];
        for (column, row) in (0..SIDE).flat_map(|row| (0..SIDE).map(move |column| (column, row))) {
            if !work.page().spans_in(column, row).is_empty() {
                used = [[used[0][0].min(column), used[0][1].min(row)], [used[1][0].max(column + 1), row + 1]];
            }
        }
        let mut window = [1; 2];
        let mut steps = 0;
        for index in work.steps() {
            let size = shadow(work, &work.step(index)).size();
            let needed = |axis: usize| (size[axis] + 4.0).min(used[1][axis].saturating_sub(used[0][axis]) as f64);
            window = [0, 1].map(|axis| window[axis].max(needed(axis) as usize));
            steps += 1;
        }
        let cells = window[0] * window[1];
        let bytes = largest_buffer.min(MOST_BYTES) as usize;
        let fit = (TEXTURE_SIDE / window[0]) * (TEXTURE_SIDE / window[1]);
        let count = steps.min(MOST_POSES).min(fit).min(TEXTURE_CELLS / cells).min(bytes / 4 / clusters).max(1);
        let most_crossings = bytes / CROSSING_BYTES;
        Self { used, window, count, crossings: (cells * count.max(4)).min(most_crossings), most_crossings }
    }

    /// Takes more memory, or fewer poses at once.
    pub fn make_room(&mut self, shortage: Shortage) -> Result<(), GapError> {
        match shortage {
            Shortage::Crossings(needed) if needed < self.most_crossings || self.count > 1 => {
                let ample = needed + needed / 4 + 1;
                self.count = (self.count * self.most_crossings / ample).clamp(1, self.count);
                self.crossings = ample.min(self.most_crossings);
            }
            Shortage::Time if self.count > 1 => self.count = self.count.div_ceil(8),
            _ => return Err(failure("lines along the direction cross more faces than this adapter can follow")),
        }
        Ok(())
    }

    /// The width and height of a slot. Rows run along x, which makes the adapter's rule for a cell's centre on an edge
    /// the same as the processor's.
    pub fn slot_size(&self) -> [u32; 2] {
        [self.window[1] as u32, self.window[0] as u32]
    }

    fn across(&self) -> usize {
        self.count.div_ceil(self.count.div_ceil(TEXTURE_SIDE / self.window[1]))
    }

    pub fn texture_size(&self) -> [u32; 2] {
        let [width, height] = self.slot_size();
        [width * self.across() as u32, height * self.count.div_ceil(self.across()) as u32]
    }

    /// Describes these steps, which are no more than the slots.
    pub fn batch(&self, work: &PageWork, steps: &[u32]) -> Batch {
        let mut poses = [Pose::zeroed(); MOST_POSES];
        let mut first = [u32::MAX; 2];
        let mut last = [0; 2];
        for (slot, &index) in steps.iter().enumerate() {
            poses[slot] = self.pose(work, &work.step(index), slot);
            first = [0, 1].map(|axis| first[axis].min(poses[slot].corner[axis]));
            last = [0, 1].map(|axis| last[axis].max(poses[slot].corner[axis]));
        }
        let thresholds = work.thresholds();
        let rules = work.rules();
        let window = self.window.map(|side| side as u32);
        Batch {
            window,
            texture: self.texture_size().map(|side| side as f32),
            first,
            cells: [0, 1].map(|axis| last[axis] - first[axis] + window[axis]),
            reach: thresholds.reach,
            range: thresholds.range,
            contact: thresholds.contact,
            tolerance: rules.tolerance as f32,
            count: steps.len() as u32,
            closed: rules.closed[1].into(),
            terrain: rules.terrain.map(u32::from),
            poses,
        }
    }

    fn pose(&self, work: &PageWork, step: &Step, slot: usize) -> Pose {
        let bounds = work.moving().bounds();
        let shadow = shadow(work, step);
        let axes = step.projection.parts().1;
        let middle = step.projection.apply(bounds.center());
        let row = |axis: usize| {
            let (scale, shift) = if axis < 2 { (STEPS, 0.5) } else { (1.0, 0.0) };
            [axes[axis].x, axes[axis].y, axes[axis].z, middle[axis] - shift].map(|value| (value * scale) as f32)
        };
        let corner = |axis: usize| {
            let start = (shadow.min[axis] - 1.0).max(self.used[0][axis] as f64) as usize;
            start.min(self.used[1][axis].saturating_sub(self.window[axis])) as u32
        };
        // Depths from zero to one hold the whole part whatever the rounding, so that no face is clipped.
        let margin = 1e-4 * (bounds.size().max_element() + middle.z.abs());
        let [width, height] = self.slot_size();
        Pose {
            rows: [0, 1, 2].map(row),
            corner: [0, 1].map(corner),
            pixel: [(slot % self.across()) as u32 * width, (slot / self.across()) as u32 * height],
            lowest: (shadow.min.z - margin) as f32,
            thickness: (shadow.size().z + 2.0 * margin) as f32,
            weight: step.weight,
            step: step.index,
            bin: step.bin as u32,
            padding: [0; 3],
        }
    }
}

/// The box of columns, rows and heights around the moving part.
fn shadow(work: &PageWork, step: &Step) -> Aabb {
    Aabb::around(work.moving().bounds().corners().map(|corner| step.projection.apply(corner)))
}

#[test]
fn making_room_takes_memory_then_fewer_poses_then_gives_up() {
    let mut slots = Slots { used: [[0; 2]; 2], window: [8; 2], count: 64, crossings: 100, most_crossings: 1000 };
    let mut after = |shortage| slots.make_room(shortage).ok().map(|()| (slots.count, slots.crossings));
    assert_eq!(after(Shortage::Crossings(400)), Some((64, 501)));
    assert_eq!(after(Shortage::Crossings(6400)), Some((7, 1000)));
    assert_eq!(after(Shortage::Time), Some((1, 1000)));
    assert_eq!([after(Shortage::Time), after(Shortage::Crossings(1000))], [None, None]);
}
