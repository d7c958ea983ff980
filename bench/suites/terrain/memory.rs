//! The resident memory that meshing adds to a fresh process.

use relief::terrain::Terrain;
use relief_bench::resident_kilobytes;
use spade::LastUsedVertexHintGenerator as LastUsed;

use super::{MILLION, clouds, insert_singly, peers};

/// Set in the child process, to the way in which it is to mesh.
const WAY: &str = "RELIEF_BENCH_MESH";

/// The bytes for each of 1M random points that their mesh holds, and the most that were held on the way, which is
/// `batch`, `singly` or `spade`.
pub fn bytes_for_each(way: &str) -> [f64; 2] {
    let printed = relief_bench::this_suite().env(WAY, way).output().expect("a process");
    assert!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
    let printed = String::from_utf8_lossy(&printed.stdout);
    <[&str; 2]>::from(printed.split_once(' ').expect("two numbers")).map(|word| word.parse().expect("a number"))
}

/// Does the child's work, if this process is one.
pub fn work_as_child() -> bool {
    let Ok(way) = std::env::var(WAY) else { return false };
    let points = clouds::random(MILLION);
    let before = resident_kilobytes("VmRSS");
    let _mesh: Box<dyn std::any::Any> = std::hint::black_box(match way.as_str() {
        "batch" => Box::new(Terrain::from_points(&points).expect("finite points")),
        "singly" => Box::new(insert_singly(&points)),
        _ => Box::new(peers::spade_batch::<LastUsed>(&points)),
    });
    let [held, peak] = ["VmRSS", "VmHWM"].map(|field| (resident_kilobytes(field) - before) * 1024.0 / MILLION as f64);
    print!("{held} {peak}");
    true
}
