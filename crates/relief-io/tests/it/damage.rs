//! Every sample, cut short and spoiled.

use std::io::Cursor;

use relief::random::Random;
use relief_io::{ReadOptions, Reader};

use crate::{assert_refused, clouds, grids, meshes, open, points_of, sample};

fn samples() -> Vec<(String, Vec<u8>)> {
    let mut paths: Vec<_> = ["foreign", "kept"]
        .iter()
        .flat_map(|folder| sample(folder).read_dir().unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension != "prj"))
        .collect();
    paths.sort();
    let mut all: Vec<_> = paths
        .iter()
        .map(|path| (path.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read(path).unwrap()))
        .collect();
    all.extend(meshes::blocks().map(|(format, bytes)| (format!("block.{format}").to_lowercase(), bytes)));
    all.extend(clouds::pcds().map(|bytes| ("cloud.pcd".to_owned(), bytes)));
    all.push(("grid.asc".to_owned(), grids::ASCII.into()));
    all
}

fn read(name: &str, bytes: &[u8]) -> relief_io::Result<Vec<[f64; 3]>> {
    Ok(points_of(Reader::new(ReadOptions::default())?.open_stream(name, Cursor::new(bytes.to_vec())))?.0)
}

#[test]
fn a_file_cut_short_is_an_error_and_never_a_smaller_result() {
    // Tables and OBJ have no count, and text STL none of its solids, so a cut between records cannot show.
    let has_count =
        |name: &str, bytes: &[u8]| !name.ends_with("csv") && !name.ends_with("obj") && !bytes.starts_with(b"SOLID");
    for (name, bytes) in samples().into_iter().filter(|(name, bytes)| has_count(name, bytes)) {
        let whole = read(&name, &bytes).ok();
        // Nor can a cut inside the very last number of a text.
        let last_word =
            if bytes.is_ascii() { bytes.trim_ascii_end().iter().rposition(|&byte| byte == b' ') } else { None };
        for length in (0..last_word.unwrap_or(bytes.len())).rev().step_by(3) {
            match read(&name, &bytes[..length]) {
                Ok(points) => assert!(Some(points) == whole, "{name} cut at {length}"),
                Err(error) => assert_eq!(error.file(), name),
            }
        }
    }
}

#[test]
fn spoiled_bytes_give_finite_points_or_an_error_that_names_the_file() {
    let mut random = Random::new(3);
    for (name, bytes) in samples() {
        for _ in 0..60 {
            let mut bytes = bytes.clone();
            for _ in 0..1 + random.below(3) {
                let at = random.below(bytes.len());
                bytes[at] = [0, 0xff, b'9', b'-', b'\n', random.bits() as u8][random.below(6)];
            }
            match read(&name, &bytes) {
                Ok(points) => assert!(points.as_flattened().iter().all(|value| value.abs() <= 4e12), "{name}"),
                Err(error) => assert_eq!(error.file(), name),
            }
        }
    }
}

#[test]
fn absurd_counts_are_refused_without_making_room_for_them() {
    let stl = [&[0; 80][..], &4_000_000_000u32.to_le_bytes(), &[0; 70]].concat();
    let ply = "ply\nformat ascii 1.0\nelement vertex 9999999999\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    let pcd = "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 99999999999\nDATA binary\n";
    let grid =
        |side: u32| format!("ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n").into_bytes();
    for (name, bytes, words) in [
        ("a.stl", stl, "4000000000"),
        ("a.ply", ply.into(), "9999999999"),
        ("a.pcd", pcd.into(), "ends before"),
        ("a.asc", grid(2_000_000), "limit"),
        ("a.asc", grid(30_000), "ends after 2"),
    ] {
        assert_refused(points_of(open(name, bytes)), words);
    }
}
