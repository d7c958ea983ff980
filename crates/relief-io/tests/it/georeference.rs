use std::io::Cursor;

use relief_io::{ReadOptions, Reader, Unit};

use crate::{assert_near, assert_refused, open, open_with, options, points_of};

fn stream(reader: &mut Reader, text: &str) -> relief_io::Result<relief_io::Input> {
    reader.open_stream("-", Cursor::new(text.to_owned()))
}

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
    assert_near(points[1], [2129.6, -1106.7, 3.0], 0.2);

    let (points, metadata) = points_of(stream(&mut Reader::new(ReadOptions::default()).unwrap(), text)).unwrap();
    assert_eq!((metadata.georeference.origin, points[0]), (Some([179.99, -17.0]), [0.0, 0.0, 2.0]));
}

#[test]
fn points_grids_and_probes_share_one_origin_in_either_range_of_longitude() {
    let mut reader = Reader::new(options(|options| options.lonlat = true)).unwrap();
    let grid = "ncols 3\nnrows 2\nxllcenter 359.9\nyllcenter 50\ncellsize 0.1\n1 2 3\n4 5 6\n";
    let (grid, _) = stream(&mut reader, grid).unwrap().grid().unwrap();
    let (points, _) = points_of(stream(&mut reader, "-0.05 50.05 0\n")).unwrap();
    let (query_points, _) = stream(&mut reader, "x,y\n0.05,50.05\n").unwrap().query_points().unwrap();
    let [x, y] = query_points[0].at.unwrap();
    assert_eq!(reader.origin(), Some([0.0, 50.05]));
    assert_near(
        [grid.height(points[0][0], points[0][1]).unwrap(), grid.height(x, y).unwrap(), 0.0],
        [3.0, 4.0, 0.0],
        1e-9,
    );
}

#[test]
fn degrees_that_nothing_declares_are_pointed_out_and_metres_are_no_degrees() {
    let (_, metadata) = points_of(open("a.csv", "8.631,53.161,1\n8.639,53.162,4\n")).unwrap();
    assert!(metadata.warnings[0].contains("`lonlat`"));
    let lonlat = options(|options| (options.lonlat, options.origin) = (true, Some([0.0, 0.0])));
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
    assert!(read(vec![], units).unwrap().contains("in ft"));
    assert_eq!(read(vec![1.0, 0.3048], units), None);
}
