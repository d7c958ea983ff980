//! The scan and height jobs, from files to files.

use std::fs;
use std::path::Path;

use relief::random::Random;

use super::*;
use crate::height::{HeightOptions, height};
use crate::{Silent, Warnings};

fn table(folder: &Path, name: &str, rows: impl IntoIterator<Item = [f64; 3]>) -> PathBuf {
    let rows: String = rows.into_iter().map(|[x, y, z]| format!("{x},{y},{z}\n")).collect();
    fs::write(folder.join(name), format!("x,y,z\n{rows}")).unwrap();
    folder.join(name)
}

fn plane(x: f64, y: f64) -> [f64; 3] {
    [5e5 + x, 66e5 + y, 10.0 + 0.25 * x - 0.125 * y]
}

fn scattered(count: usize) -> impl Iterator<Item = [f64; 3]> {
    let mut random = Random::new(1);
    (0..count).map(move |_| plane(random.below(6400) as f64 / 64.0, random.below(6400) as f64 / 64.0))
}

#[test]
fn every_output_gives_back_the_heights_of_the_points() {
    let folder = tempfile::tempdir().unwrap();
    let cloud = table(folder.path(), "cloud.csv", scattered(3000));
    let outputs = ["ply", "obj", "stl", "glb", "tif", "asc"].map(|kind| folder.path().join(format!("t.{kind}")));
    scan(&ScanOptions { inputs: vec![cloud.clone()], outputs: outputs.to_vec(), ..Default::default() }, &Silent)
        .unwrap();
    let points = table(folder.path(), "places.csv", [plane(31.3, 72.9), plane(-4.0, 50.0)]);
    for terrain in outputs.into_iter().chain([cloud]) {
        let options = HeightOptions { terrain, points: points.clone(), ..Default::default() };
        let found = height(&options, &Silent).unwrap();
        assert!((found.points[0][2] - plane(31.3, 72.9)[2]).abs() < 1e-4, "{:?}", options.terrain);
        assert!(found.points[1][2].is_nan() && found.missing == 1, "{:?}", options.terrain);
    }
}

#[test]
fn threads_change_no_byte_of_a_scan_in_several_batches() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = vec![table(folder.path(), "cloud.csv", scattered(150_000))];
    let bytes = [1, 3].map(|threads| {
        let options =
            ScanOptions { inputs: inputs.clone(), outputs: vec![folder.path().join("t.ply")], ..Default::default() };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| scan(&options, &Silent)).unwrap().read, 150_000);
        fs::read(&options.outputs[0]).unwrap()
    });
    assert!(bytes[0] == bytes[1]);
}

#[test]
fn what_makes_no_terrain_is_refused_by_its_cause_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let cloud = table(folder.path(), "cloud.csv", scattered(100));
    let line = table(folder.path(), "line.csv", (0..9).map(|i| plane(i.into(), 0.0)));
    let (outputs, default) = (["t.ply", "t.tif"].map(|name| folder.path().join(name)), Thinning::default());
    for (input, thinning, cell, cause) in [
        (&line, default, None, "one line"),
        (&cloud, default.with_spacing(1e3), None, "`spacing`"),
        (&cloud, default.with_max_edge(1e-3), None, "`max_edge`"),
        (&cloud, default, Some(1e-6), "larger `cell`"),
        (&cloud, default, Some(1e4), "smaller `cell`"),
    ] {
        let mut options =
            ScanOptions { inputs: vec![input.clone()], outputs: outputs.to_vec(), thinning, ..Default::default() };
        options.export.cell = cell;
        let message = scan(&options, &Silent).unwrap_err().to_string();
        assert!(message.contains(cause) && !outputs.iter().any(|output| output.exists()), "{message}");
    }
}

#[test]
fn a_canopy_draws_a_warning_that_names_the_class_flag() {
    let folder = tempfile::tempdir().unwrap();
    for (canopy, warnings) in [(0.0, 0), (20.0, 1)] {
        let points = scattered(5000).zip(0..).map(|([x, y, z], i)| [x, y, if i % 4 == 0 { z + canopy } else { z }]);
        let (inputs, observer) = (vec![table(folder.path(), "cloud.csv", points)], Warnings::default());
        scan(&ScanOptions { inputs, ..Default::default() }, &observer).unwrap();
        assert_eq!(observer.take().iter().filter(|warning| warning.contains("`classes`")).count(), warnings);
    }
}
