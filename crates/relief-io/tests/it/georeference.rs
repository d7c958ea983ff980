//! Degrees, units and the origin.

use relief_io::{ReadOptions, Reader, Surface, Unit};

use crate::{assert_near, assert_refused, open, open_with, options, points_of, stream};

#[test]
fn a_file_is_centred_across_the_date_line_and_a_stream_starts_at_its_first_fix() {
    let text = "lat,lon,alt\n0,0,1\n-17,179.99,2\n-17.02,-179.97,3\n";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), text).unwrap();
    let (points, metadata) =
        points_of(Reader::new(ReadOptions::default()).unwrap().open(folder.path().join("a.csv"))).unwrap();
    assert_eq!(
        (metadata.georeference.origin, metadata.georeference.unit, metadata.skipped),
        (Some([-179.99, -17.01]), Some(Unit::Metre), 1)
    );
    assert_near(points[1], [2129.5, -1106.8, 3.0], 0.1);

    let (points, metadata) = points_of(stream(&mut Reader::new(ReadOptions::default()).unwrap(), text)).unwrap();
    assert_eq!(metadata.georeference.origin, Some([179.99, -17.0]));
    assert_near(points[0], [0.0, 0.0, 2.0], 1e-6);
}

#[test]
fn points_grids_and_probes_share_one_origin_in_either_range_of_longitude() {
    let mut reader = Reader::new(options(|options| options.lonlat = true)).unwrap();
    let grid = "ncols 3\nnrows 2\nxllcenter 359.9\nyllcenter 50\ncellsize 0.1\n1 2 3\n4 5 6\n";
    let (Surface::Warped(grid), _) = stream(&mut reader, grid).unwrap().surface().unwrap() else {
        panic!("not warped")
    };
    let (points, _) = points_of(stream(&mut reader, "-0.05 50.05 0\n")).unwrap();
    let (query_points, _) = stream(&mut reader, "x,y\n0.05,50.05\n").unwrap().query_points().unwrap();
    let [x, y] = query_points[0].at.unwrap();
    assert_eq!(reader.origin(), Some([0.0, 50.05]));
    assert_near(
        [grid.height(points[0][0], points[0][1]).unwrap(), grid.height(x, y).unwrap(), 0.0],
        [3.0, 4.0, 0.0],
        1e-6,
    );
}

#[test]
fn degrees_that_nothing_declares_are_refused_and_metres_are_no_degrees() {
    let rows = "8.631,53.161,1\n8.639,53.162,4\n";
    assert_refused(points_of(open("a.csv", rows)), "`lonlat`");
    let (points, _) = points_of(open_with("a.csv", rows, &options(|options| options.scale = vec![1.0]))).unwrap();
    assert_eq!(points[0], [8.631, 53.161, 1.0]);
    let lonlat = options(|options| (options.lonlat, options.origin) = (true, Some(vec![0.0, 0.0])));
    assert_refused(
        points_of(open_with("a.csv", "500000,6600000,1\n", &lonlat)),
        "line 1: 500000, 6600000 is no longitude",
    );
}

#[test]
fn each_input_takes_its_own_scale_and_a_mismatch_is_pointed_out() {
    let read = |scale: Vec<f64>, texts: [&str; 2]| {
        let mut reader = Reader::new(options(|options| options.scale = scale)).unwrap();
        let [first, second] = texts.map(|text| points_of(stream(&mut reader, text)).unwrap().1);
        first.mismatch(&second)
    };
    let sizes = ["0 0 0\n60 50 20\n", "0 0 0\n0.06 0.05 0.02\n"];
    assert!(read(vec![], sizes).unwrap().contains("1000-fold"));
    assert_eq!(read(vec![1.0, 1000.0], sizes), None);
    let units = ["x (m),y (m),z\n1,2,3\n", "x (ft),y (ft),z\n1,2,3\n"];
    assert_eq!(read(vec![], units), None);
    assert!(read(vec![1.0], units).unwrap().contains("in ft"));
    assert_eq!(read(vec![1.0, 0.3048], units), None);
}

#[test]
fn an_input_in_another_unit_goes_into_the_first_one_s() {
    let mut reader = Reader::new(ReadOptions::default()).unwrap();
    points_of(stream(&mut reader, "x (m),y (m),z\n1,2,3\n")).unwrap();
    let (points, metadata) = points_of(stream(&mut reader, "x (ft),y (ft),z\n10,20,30\n")).unwrap();
    assert_near(points[0], [3.048, 6.096, 9.144], 1e-12);
    assert_eq!(metadata.georeference.unit, Some(Unit::Metre));
}

const TILE: &str = "ncols 2\nnrows 2\nxllcenter 10\nyllcenter 60\ncellsize 1\n3 4\n1 2\n";

#[test]
fn a_tile_of_one_degree_keeps_its_lengths() {
    let lonlat = options(|options| options.lonlat = true);
    let (points, _) = points_of(open_with("a.asc", TILE, &lonlat)).unwrap();
    // Geodesics on WGS 84.
    for (from, to, length) in [(0, 1, 55_799.5), (2, 3, 54_107.0), (0, 2, 111_420.7), (0, 3, 124_233.1)] {
        let found = (points[from][0] - points[to][0]).hypot(points[from][1] - points[to][1]);
        assert!((found / length - 1.0).abs() < 1e-4, "{found} is not {length}");
    }
}

#[test]
fn a_region_too_wide_for_true_lengths_needs_a_projection_but_not_to_look_up_heights() {
    let wide = TILE.replace("cellsize 1", "cellsize 10");
    let lonlat = options(|options| options.lonlat = true);
    assert_refused(points_of(open_with("a.asc", &wide, &lonlat)), "`to_crs`");
    let mut plain = Reader::new(ReadOptions::default()).unwrap();
    assert_refused(points_of(stream(&mut plain, "lon,lat,z\n10,60,1\n20,70,2\n")), "`to_crs`");

    let mut reader = Reader::new(lonlat).unwrap();
    let (Surface::Warped(grid), _) = stream(&mut reader, &wide).unwrap().surface().unwrap() else {
        panic!("not warped")
    };
    let (corners, _) = stream(&mut reader, "x,y\n10,60\n20,70\n").unwrap().query_points().unwrap();
    let heights: Vec<_> = corners.iter().map(|corner| corner.at.and_then(|[x, y]| grid.height(x, y))).collect();
    assert_eq!(heights, [Some(1.0), Some(4.0)]);

    let projected = options(|options| options.to_crs = Some("EPSG:32632".into()));
    let (points, _) = points_of(open_with("a.csv", "lon,lat,z\n10,60,1\n20,70,2\n", &projected)).unwrap();
    assert_near(points[0], [555_776.267, 6_651_832.735, 1.0], 1e-3);
}

#[test]
fn a_heading_from_true_north_turns_with_the_meridians() {
    let projected = options(|options| options.to_crs = Some("EPSG:32632".into()));
    let input = open_with("a.csv", "t,lon,lat,alt,roll,pitch,azimuth\n0,11,61,100,0,0,0\n", &projected).unwrap();
    let forward = input.vehicle_path().unwrap().0.poses()[0].rotation.apply(relief::geom::Vec3::X);
    assert!((forward.x.atan2(forward.y).to_degrees() + 1.749_407).abs() < 1e-4, "{forward:?}");
}

#[test]
fn a_scene_s_grid_in_degrees_stays_a_grid() {
    let input = open_with("a.asc", TILE, &options(|options| options.lonlat = true)).unwrap();
    let (Surface::Grid(grid), _) = input.into_asset().surface().unwrap() else { panic!("warped") };
    assert_eq!(grid.samples(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(grid.cell().map(f64::round), [54_956.0, 111_421.0]);
}

#[test]
fn degrees_are_not_laid_beside_plain_coordinates_by_guess() {
    let texts = ["x,y,z\n500000,6600000,1\n", "lon,lat,z\n9,59.5,2\n"];
    for order in [[0, 1], [1, 0]] {
        let mut reader = Reader::new(ReadOptions::default()).unwrap();
        points_of(stream(&mut reader, texts[order[0]])).unwrap();
        assert_refused(points_of(stream(&mut reader, texts[order[1]])), "`crs`");
    }
}
