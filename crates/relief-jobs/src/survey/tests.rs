//! A survey in tiles against the same points in one piece.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use relief::geom::{Mesh, Vec3};
use relief::random::Random;
use relief::terrain::{Contour, Earthwork, contours, triangulate};
use relief_io::LineSelection;

use super::*;
use crate::scan::{ScanRequest, ThinningOptions, scan};
use crate::{Job, Silent};

/// Runs every step, and returns how many inputs and tiles had to be made.
fn run(request: &SurveyRequest) -> (Survey, [usize; 2]) {
    settle(request, &Silent).unwrap();
    (0..request.inputs.len()).for_each(|input| gather(request, input, &Silent).unwrap());
    list_gathered(request).unwrap();
    let inputs = (0..request.inputs.len()).filter(|&input| split(request, input, &Silent).unwrap()).count();
    let indices = lay_out(request).unwrap();
    let tiles = indices.iter().filter(|&&tile| mesh_tile(request, tile, &Silent).unwrap()).count();
    indices.into_iter().for_each(|tile| measure_tile(request, tile, &Silent).unwrap());
    (finish(request, &Silent).unwrap(), [inputs, tiles])
}

/// Four overlapping strips with lakes, whose shores have slivers with circumcircles far wider than a halo.
fn strips(folder: &Path, seed: u64) -> SurveyRequest {
    let mut random = Random::new(seed);
    let inputs = (0..4).map(|strip| {
        let mut rows = String::from("x,y,z\n");
        for _ in 0..2500 {
            let [x, y] = [random.between(-40.0, 40.0), f64::from(strip) * 18.0 + random.between(-40.0, -18.0)];
            let [x, y] = [x, y].map(|value| (value * 10.0).round() / 10.0);
            if (x + 0.3 * y).abs() > 9.0 && (x - 25.0).hypot(y) > 8.0 {
                rows += &format!("{},{y},{:.2}\n", 5e5 + x, random.between(0.0, 1.0));
            }
        }
        let path = folder.join(format!("{strip}.csv"));
        fs::write(&path, rows).unwrap();
        path
    });
    let thinning = ThinningOptions { max_edge: Some(2.5), ..Default::default() };
    let folder = folder.join("out");
    SurveyRequest {
        inputs: inputs.collect(),
        folder,
        thinning,
        tile: Some(16.0),
        cell: Some(0.5),
        ..Default::default()
    }
}

fn triangles(meshes: impl IntoIterator<Item = Mesh>) -> Vec<BTreeSet<[u64; 3]>> {
    let key = |corners: [Vec3; 3]| corners.map(|corner| corner.to_array().map(f64::to_bits)).into();
    let keys = |mesh: Mesh| mesh.triangles().map(|triangle| key(triangle.0)).collect::<Vec<_>>();
    let mut all: Vec<_> = meshes.into_iter().flat_map(keys).collect();
    all.sort();
    all
}

#[test]
fn the_tiles_hold_exactly_the_triangles_and_heights_of_the_whole() {
    for seed in 0..3 {
        let folder = tempfile::tempdir().unwrap();
        let request = strips(folder.path(), seed);
        let (survey, _) = run(&request);
        let mut whole = ScanRequest { thinning: request.thinning.clone(), ..ScanRequest::new(&request.inputs) };
        (whole.output, whole.export.cell) = (vec![folder.path().join("whole.tif")], request.cell);
        let expected = scan(&whole, &Silent).unwrap().terrain.view().to_mesh();

        let mut job = Job::new(&request.read, &Silent).unwrap();
        let found = triangles(survey.tiles.iter().map(|tile| job.mesh(tile).unwrap().0));
        assert!(found == triangles([expected]), "seed {seed}");
        let [tiled, whole] = [&survey.mosaic, &whole.output[0]].map(|path| job.open(path).unwrap().grid().unwrap().0);
        let bits = |heights: &[f64]| heights.iter().map(|height| height.to_bits()).collect::<Vec<_>>();
        assert!(tiled.origin() == whole.origin() && bits(tiled.samples()) == bits(whole.samples()), "seed {seed}");
    }
}

#[test]
fn a_later_run_makes_only_what_is_missing_or_changed() {
    let folder = tempfile::tempdir().unwrap();
    let mut request = strips(folder.path(), 5);
    let (survey, [inputs, tiles]) = run(&request);
    assert_eq!((inputs, run(&request)), (4, (survey.clone(), [0, 0])));

    fs::remove_file(&survey.tiles[3]).unwrap();
    assert_eq!(run(&request), (survey.clone(), [0, 1]));

    request.inputs.pop();
    let (smaller, [inputs, again]) = run(&request);
    assert!(inputs == 0 && (1..tiles).contains(&again), "{again} of {tiles}");
    let is_listed = |tile: &PathBuf| smaller.tiles.contains(tile);
    assert!(smaller.triangles < survey.triangles && survey.tiles.iter().all(|tile| tile.exists() == is_listed(tile)));

    request.thinning.spacing = 1.0;
    assert_eq!(run(&request).1[0], 3);
}

/// Two ASCII grids side by side, each of 30 × 30 samples, with these south-west samples and `.prj` files.
fn grids(folder: &Path, cell: f64, inputs: [([f64; 2], &str); 2]) -> SurveyRequest {
    let write = |(index, ([x, y], prj)): (usize, ([f64; 2], &str))| {
        let heights: String = (0..900).map(|sample| format!("{} ", sample * 7 % 13)).collect();
        let path = folder.join(format!("{index}.asc"));
        fs::write(&path, format!("ncols 30\nnrows 30\nxllcenter {x}\nyllcenter {y}\ncellsize {cell}\n{heights}"))
            .unwrap();
        fs::write(path.with_extension("prj"), prj).unwrap();
        path
    };
    let inputs = inputs.into_iter().enumerate().map(write).collect();
    SurveyRequest { inputs, folder: folder.join("out"), ..Default::default() }
}

#[test]
fn the_mosaic_is_that_of_a_scan_in_two_projections_and_in_degrees() {
    let zones = [([740_000.0, 4_876_000.0], "EPSG:26910"), ([261_000.0, 4_876_000.0], "EPSG:26911+5703")];
    let degrees = [([139.0, 35.0], "EPSG:4301"), ([139.3, 35.0], "EPSG:4301+5703")];
    for (pitch, inputs, cell, system) in [(50.0, zones, 40.0, "EPSG:26910"), (0.01, degrees, 700.0, "EPSG:4301")] {
        let folder = tempfile::tempdir().unwrap();
        let mut request = grids(folder.path(), pitch, inputs);
        request.cell = Some(cell);
        request.tile = Some(20.0 * cell);
        request.thinning.max_edge = Some(3.0 * cell);
        let (survey, _) = run(&request);
        assert_eq!(survey.coordinates.crs.as_deref(), Some(system));
        assert_eq!(survey.coordinates.vertical_crs.as_deref(), Some("EPSG:5703"));

        let mut whole = ScanRequest { thinning: request.thinning.clone(), ..ScanRequest::new(&request.inputs) };
        whole.output = vec![folder.path().join("whole.tif")];
        whole.export.cell = request.cell;
        scan(&whole, &Silent).unwrap();
        let [tiled, whole] = [&survey.mosaic, &whole.output[0]].map(|path| {
            let mut job = Job::new(&request.read, &Silent).unwrap();
            let (points, metadata) = job.open(path).unwrap().points().unwrap().read_all().unwrap();
            (points, metadata.georeference)
        });
        assert!(tiled == whole && tiled.0.len() > 1000, "{system}");
    }
}

#[test]
fn inputs_on_two_height_datums_are_refused_though_the_first_states_none() {
    let folder = tempfile::tempdir().unwrap();
    let mut request = grids(folder.path(), 1.0, [([5e5, 5e6], "EPSG:26910+5703"), ([5e5, 5e6], "EPSG:26910+5773")]);
    // It is the largest input, so that the settings are taken from it alone.
    let rows: String =
        (0..900).map(|point| format!("{},{},1\n", 500_000 + point % 30, 5_000_000 + point / 30)).collect();
    let plain = folder.path().join("plain.csv");
    fs::write(&plain, format!("x,y,z\n{rows}")).unwrap();
    request.inputs.insert(0, plain);
    settle(&request, &Silent).unwrap();
    assert!(split(&request, 2, &Silent).unwrap_err().to_string().contains("height datum"));
}

#[test]
fn the_tiles_give_the_contours_and_the_volumes_of_the_whole() {
    let [first, second] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let before = SurveyRequest { tile: Some(25.0), ..strips(first.path(), 1) };
    run(&before);
    let after = SurveyRequest { interval: Some(0.4), before: Some(before.folder.clone()), ..strips(second.path(), 2) };
    let (survey, _) = run(&after);

    let [old, new] = [&before, &after].map(|request| {
        let whole = ScanRequest { thinning: request.thinning.clone(), ..ScanRequest::new(&request.inputs) };
        scan(&whole, &Silent).unwrap().terrain.view().to_mesh()
    });
    let expected = Earthwork::between(&old, &new);
    let found = survey.volume.unwrap();
    let hull = Earthwork::from_level(0.0, &triangulate(new.vertices()).unwrap()).area;
    let pairs = [(found.cut, expected.cut), (found.fill, expected.fill), (survey.area + survey.open_area, hull)];
    assert!(
        pairs.iter().all(|(found, expected)| (found / expected - 1.0).abs() < 1e-9) && survey.open_area > 0.2 * hull,
        "{pairs:?}"
    );

    let selection = LineSelection { layers: &[], option: "", terrain: new.bounds() };
    let (lines, _) = Job::new(&after.read, &Silent).unwrap().lines(&survey.contours[0], selection).unwrap();
    let expected = contours(&new, 0.4).unwrap();
    let length: f64 = lines.iter().flat_map(|line| line.points.windows(2)).map(|pair| pair[0].distance(pair[1])).sum();
    assert!((length / expected.iter().map(Contour::length).sum::<f64>() - 1.0).abs() < 1e-9);
    // Lines may pair off differently at a vertex that is exactly at their level, but none ends at a seam.
    let open = lines.iter().filter(|line| line.points.first() != line.points.last()).count();
    assert!(open <= expected.iter().filter(|line| !line.is_closed()).count() && open > 100, "{open}");
}

#[test]
fn a_roof_that_is_a_whole_input_is_no_ground() {
    let folder = tempfile::tempdir().unwrap();
    let part = |name: &str, is_roof: bool| {
        let places = (0..3600)
            .map(|nth| [nth % 60, nth / 60])
            .filter(|place| place.iter().all(|at| (20..40).contains(at)) == is_roof);
        let rows: String = places.map(|[x, y]| format!("{x},{y},{}\n", if is_roof { 8 } else { 1 })).collect();
        fs::write(folder.path().join(name), format!("x (m),y (m),z (m)\n{rows}")).unwrap();
        folder.path().join(name)
    };
    let inputs = vec![part("yard.csv", false), part("roof.csv", true)];
    let request = SurveyRequest {
        inputs,
        folder: folder.path().join("out"),
        ground: true,
        level: Some(0.0),
        ..Default::default()
    };
    let (survey, _) = run(&request);
    assert_eq!((survey.kept, survey.open_area + survey.volume.unwrap().fill), (3200, 59.0 * 59.0));
    let (roof, _) = Job::new(&request.read, &Silent).unwrap().open(&survey.classified[1]).unwrap().raw_cloud().unwrap();
    assert_eq!((roof.classes, run(&request).1), (vec![1; 400], [0, 0]));
}
