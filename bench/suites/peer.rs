//! The Rust and C peers of the whole jobs, each in a fresh process. It prints the seconds of the peer's own work.
//!
//!     peer delaunator|spade POINTS                      meshes a file of x, y and z in doubles
//!     peer rays|packets FIXED MOVING MOTION DEPTH       Embree's cumulative map, in that layout of rays

use std::process::ExitCode;

use relief::gap::{GapOptions, Part, Study};
use relief::geom::Vec3;
use relief_bench::embree::Layout;
use relief_bench::once_by_wall;
use relief_bench::rays::Band;
use relief_io::{ReadOptions, Reader};
use spade::{DelaunayTriangulation, Point2, Triangulation};

const CELL: f64 = 0.1;
const RANGE: f64 = 0.8;

fn mesh(peer: &str, path: &str) {
    let bytes = std::fs::read(path).expect("a file of points");
    let values: Vec<f64> = bytes.as_chunks().0.iter().map(|&value| f64::from_ne_bytes(value)).collect();
    let points = values.as_chunks::<3>().0;
    let mut triangles = 0;
    let seconds = if peer == "spade" {
        let points = points.iter().map(|&[x, y, _]| Point2::new(x, y)).collect();
        once_by_wall(|| {
            let mesh = DelaunayTriangulation::<Point2<f64>>::bulk_load(points).expect("finite points");
            triangles = mesh.num_inner_faces();
            mesh
        })
    } else {
        let points: Vec<_> = points.iter().map(|&[x, y, _]| delaunator::Point { x, y }).collect();
        once_by_wall(|| {
            let mesh = delaunator::triangulate(&points);
            triangles = mesh.len();
            mesh
        })
    };
    println!(r#"{{"seconds": {seconds}, "triangles": {triangles}}}"#);
}

/// Reading the files and building the scenes do not count. Rays start `depth` inside the fixed part.
fn maps(layout: Layout, [fixed, moving, motion, depth]: [&str; 4]) {
    let mut reader = Reader::new(ReadOptions::default()).expect("the default options");
    let meshes = [fixed, moving].map(|path| reader.open(path).and_then(|input| input.model()).expect("a part").0.mesh);
    let motion = reader.open(motion).and_then(|input| input.motion()).expect("a motion").0;
    let [fixed, moving] = meshes.each_ref().map(|mesh| Part::new(mesh).expect("a surface"));
    let options = GapOptions::default().with_direction(-Vec3::Z).with_lengths(CELL, RANGE, CELL);
    let (maps, _) = Study::new(fixed, moving, &options).and_then(|study| study.run()).expect("a frame for the rays");
    let band = Band::new(&meshes[0], &meshes[1], maps.main.frame(), [depth.parse().expect("a depth"), RANGE]);
    let mut gaps = Vec::new();
    let seconds = once_by_wall(|| gaps = band.least_gaps(layout, motion.poses()));
    let area = |most: f64| gaps.iter().filter(|&&gap| f64::from(gap) <= most).count() as f64 * CELL * CELL;
    println!(r#"{{"seconds": {seconds}, "near": {}, "contact": {}}}"#, area(RANGE), area(CELL));
}

pub fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(2).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [peer @ ("delaunator" | "spade"), path] => mesh(peer, path),
        ["rays", fixed, moving, motion, depth] => maps(Layout::Rays, [fixed, moving, motion, depth]),
        ["packets", fixed, moving, motion, depth] => maps(Layout::Packets, [fixed, moving, motion, depth]),
        _ => panic!("see the head of suites/peer.rs for the arguments"),
    }
    ExitCode::SUCCESS
}
