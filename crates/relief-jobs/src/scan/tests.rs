//! The scan and height jobs, from files to files.

use std::fs;
use std::path::Path;

use relief::random::Random;
use relief::terrain::Keep;

use super::*;
use crate::height::{HeightRequest, height};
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
    scan(&ScanRequest { output: outputs.to_vec(), ..ScanRequest::new([&cloud]) }, &Silent).unwrap();
    let points = table(folder.path(), "places.csv", [plane(31.3, 72.9), plane(-4.0, 50.0)]);
    for terrain in outputs.into_iter().chain([cloud]) {
        let options = HeightRequest::new(terrain, &points);
        let found = height(&options, &Silent).unwrap();
        assert!((found.points[0][2] - plane(31.3, 72.9)[2]).abs() < 1e-4, "{:?}", options.terrain);
        assert!(found.points[1][2].is_nan() && found.missing == 1, "{:?}", options.terrain);
    }
}

#[test]
fn points_in_memory_give_what_their_file_gives() {
    let folder = tempfile::tempdir().unwrap();
    let file = table(folder.path(), "cloud.csv", scattered(3000));
    let points: Vec<Vec3> = scattered(3000).map(Vec3::from).collect();
    let [read, held] =
        [Data::from(file), points.into()].map(|input| scan(&ScanRequest::new([input]), &Silent).unwrap());
    assert_eq!((read.read, read.kept, read.triangles), (held.read, held.kept, held.triangles));
    let [x, y, z] = plane(31.3, 72.9);
    let found = height(&HeightRequest::new(held.terrain.view().to_mesh(), vec![[x, y]]), &Silent).unwrap();
    assert!((found.points[0][2] - z).abs() < 1e-9);
}

#[test]
fn an_error_has_a_kind_and_names_its_option() {
    let absent = scan(&ScanRequest::new(["absent.laz"]), &Silent).unwrap_err();
    assert_eq!((absent.kind(), absent.option()), (crate::ErrorKind::NotFound, None));
    let mut request = ScanRequest::default();
    request.thinning.max_edge = Some(-1.0);
    let refused = scan(&request, &Silent).unwrap_err();
    assert_eq!((refused.kind(), refused.option()), (crate::ErrorKind::Usage, Some("max_edge")));
}

#[test]
fn threads_change_no_byte_of_a_scan_in_several_batches() {
    let folder = tempfile::tempdir().unwrap();
    let inputs = vec![table(folder.path(), "cloud.csv", scattered(150_000))];
    let bytes = [1, 3].map(|threads| {
        let options = ScanRequest { output: vec![folder.path().join("t.ply")], ..ScanRequest::new(&inputs) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| scan(&options, &Silent)).unwrap().read, 150_000);
        fs::read(&options.output[0]).unwrap()
    });
    assert!(bytes[0] == bytes[1]);
}

#[test]
fn what_makes_no_terrain_is_refused_by_its_cause_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let cloud = table(folder.path(), "cloud.csv", scattered(100));
    let line = table(folder.path(), "line.csv", (0..9).map(|i| plane(i.into(), 0.0)));
    let outputs = ["t.ply", "t.tif"].map(|name| folder.path().join(name));
    let default = ThinningOptions::default;
    for (input, thinning, cell, cause) in [
        (&line, default(), None, "one line"),
        (&cloud, ThinningOptions { spacing: 1e3, ..default() }, None, "`spacing`"),
        (&cloud, ThinningOptions { max_edge: Some(1e-3), ..default() }, None, "`max_edge`"),
        (&cloud, default(), Some(1e-6), "larger `cell`"),
        (&cloud, default(), Some(1e4), "smaller `cell`"),
    ] {
        let mut options = ScanRequest { output: outputs.to_vec(), thinning, ..ScanRequest::new([input]) };
        options.export.cell = cell;
        let message = scan(&options, &Silent).unwrap_err().to_string();
        assert!(message.contains(cause) && !outputs.iter().any(|output| output.exists()), "{message}");
    }
}

#[test]
fn spikes_in_a_table_draw_a_warning_that_suits_a_table() {
    let folder = tempfile::tempdir().unwrap();
    for (canopy, warnings) in [(0.0, 0), (20.0, 1)] {
        let points = scattered(5000).zip(0..).map(|([x, y, z], i)| [x, y, if i % 4 == 0 { z + canopy } else { z }]);
        let observer = Warnings::default();
        scan(&ScanRequest::new([table(folder.path(), "cloud.csv", points)]), &observer).unwrap();
        assert_eq!(observer.take().iter().filter(|warning| warning.contains("`columns`")).count(), warnings);
    }
}

#[test]
fn of_two_soundings_in_one_place_the_shoalest_stays() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.csv");
    fs::write(&log, "x,y,depth\n0,0,9\n50,0,5\n0,50,5\n0,0,4\n0,0,6\n").unwrap();
    for (keep, z, word) in [(None, -4.0, "shoalest"), (Some(Keep::Last), -6.0, "last")] {
        let mut request = ScanRequest::new([&log]);
        request.thinning.keep = keep;
        let observer = Warnings::default();
        let found = scan(&request, &observer).unwrap();
        assert_eq!((found.repeated, found.terrain.view().heights(&[[0.0, 0.0]])), (2, vec![Some(z)]));
        assert!(observer.take()[0].contains(&format!("the {word} is kept")));
    }
}

#[test]
fn a_designed_mesh_keeps_its_ridge_and_its_outline_on_the_way_to_a_grid() {
    let folder = tempfile::tempdir().unwrap();
    let design = folder.path().join("design.obj");
    fs::write(&design, "v 0 0 102\nv 100 0 102\nv 50 10 100\nv 50 -10 100\nv 100 40 100\nf 1 2 3\nf 1 2 4\nf 2 5 3\n")
        .unwrap();
    let grid = folder.path().join("design.tif");
    let found = scan(&ScanRequest { output: vec![grid.clone()], ..ScanRequest::new([&design]) }, &Silent).unwrap();
    assert_eq!((found.kept, found.triangles), (5, 3));
    assert!(
        found.terrain.view().normal(50.0, -5.0).unwrap().distance(Vec3::new(0.0, -1.0, 5.0) / 26_f64.sqrt()) < 1e-9
    );
    let points = table(folder.path(), "at.csv", [[50.0, 1.0, 0.0], [50.0, 15.0, 0.0]]);
    let heights = height(&HeightRequest::new(grid, &points), &Silent).unwrap().points;
    assert!((heights[0][2] - 101.8).abs() < 1e-4 && heights[1][2].is_nan(), "{heights:?}");

    let observer = Warnings::default();
    assert_eq!(scan(&ScanRequest::new([&design, &design]), &observer).unwrap().repeated, 5);
    assert!(observer.take()[0].contains("some faces lie over others"));
}
