//! A cumulative map on the graphics adapter against the same map on the processor.

use std::process::ExitCode;
use std::time::Instant;

use relief::gap::{CpuMaps, MapBackend};
use relief::gap::{DistanceMap, GapOptions, Study};
use relief::geom::Vec3;
use relief_bench::{Goal, Suite, in_turns, jaws, once_by_wall};
use relief_gpu::map::{Adapters, GpuMaps};

const CELL: f64 = 0.1;
const RANGE: f64 = 0.8;

/// The share of the cells in either map whose gaps are within a tenth of a cell. One beyond the range counts as the range.
fn share_alike(a: &DistanceMap, b: &DistanceMap) -> f64 {
    let gap = |map: &DistanceMap, cell| map.spans_in(cell).first().map_or(RANGE, |sample| sample.gap.into());
    let only_in_b = b.cells().filter(|sample| a.spans_in(sample.cell).is_empty());
    let cells: Vec<_> = a.cells().chain(only_in_b).map(|sample| sample.cell).collect();
    cells.iter().filter(|&&cell| (gap(a, cell) - gap(b, cell)).abs() <= CELL / 10.0).count() as f64 / cells.len() as f64
}

pub fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    if !suite.wants("motion") {
        return suite.finish();
    }
    let start = Instant::now();
    let (start, gpu) = match GpuMaps::open(Adapters::Any) {
        Ok(gpu) => (start.elapsed().as_secs_f64(), gpu),
        Err(error) => {
            println!("gpu: not measured, because {error}");
            return suite.finish();
        }
    };
    let jaws = jaws::Jaws::new(&suite);
    let [upper, lower] = jaws.parts();
    let poses = if gpu.is_software() { 32 } else { 1000 };
    let mut options = GapOptions::default().with_direction(-Vec3::Z).with_lengths(CELL, RANGE, 0.1);
    options.motion = Some(jaws.glides(poses));
    options.poses_as_given = true;
    let study = Study::new(upper, lower, &options).expect("a study");
    let draw = |backend: &dyn MapBackend| study.draw_main(RANGE, backend, &|_| true).expect("a map");
    let drawn = draw(&gpu);
    let reference = draw(&CpuMaps);
    let [on_gpu, on_cpu] = in_turns(3, [&mut || once_by_wall(|| draw(&gpu)), &mut || once_by_wall(|| draw(&CpuMaps))]);

    let kind = if gpu.is_software() { ", which is SOFTWARE and says nothing of a GPU" } else { "" };
    let times = format!("one core {}, adapter {} and {start:.2} s to start", on_cpu.time(), on_gpu.time());
    let measured = format!("{times}: {}{kind}", gpu.adapter());
    suite.row(&format!("motion of {poses} poses, core / adapter"), &measured, &on_cpu / &on_gpu, Goal::None);
    let share = share_alike(&reference, &drawn);
    suite.check(share >= 0.995, &format!("{:.3}% of cells within a tenth of a cell", share * 100.0));
    suite.finish()
}
