//! Reference systems in all their forms. The expected coordinates are PROJ's.

use relief::geom::{Vec3, shapes};
use relief::terrain::HeightGrid;
use relief_io::{Georeference, GridSpace, MeshExport, Metadata, Output, ReadOptions, Reader, Result, Unit};

use crate::{assert_near, assert_refused, open_path, options, points_of, stream};

const ESRI_FEET: &str = r#"PROJCS["NAD_1983_Oregon_Statewide_Lambert_Feet_Intl",GEOGCS["GCS_North_American_1983",
    DATUM["D_North_American_1983",SPHEROID["GRS_1980",6378137.0,298.257222101]],PRIMEM["Greenwich",0.0],
    UNIT["Degree",0.0174532925199433]],PROJECTION["Lambert_Conformal_Conic"],PARAMETER["False_Easting",1312335.958],
    PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",-120.5],PARAMETER["Standard_Parallel_1",43.0],
    PARAMETER["Standard_Parallel_2",45.5],PARAMETER["Latitude_Of_Origin",41.75],UNIT["Foot",0.3048]],
    VERTCS["NAVD_1988",VDATUM["North_American_Vertical_Datum_1988"],PARAMETER["Direction",-1.0],UNIT["Meter",1.0]]"#;
const SECOND_VERSION: &str = r#"PROJCRS["a",BASEGEOGCRS["b",DATUM["North American Datum 1983",
    ELLIPSOID["c",6378137,298.257222101]]],CONVERSION["d",METHOD["Lambert Conic Conformal (2SP)"],
    PARAMETER["Latitude of false origin",41.75],PARAMETER["Longitude of false origin",-120.5],
    PARAMETER["Latitude of 1st standard parallel",45.5],PARAMETER["Latitude of 2nd standard parallel",43],
    PARAMETER["Easting at false origin",400,LENGTHUNIT["kilometre",1000]]],CS[Cartesian,2],
    AXIS["N",north,LENGTHUNIT["foot",0.3048]],AXIS["E",east,LENGTHUNIT["foot",0.3048]]]"#;
/// On a datum and a meridian of its own, in a unit without a code.
const HOMEMADE: &str = r#"PROJCS["Mine",GEOGCS["Old",DATUM["Old datum",SPHEROID["e",6377000,299],TOWGS84[1,2,3]],
    PRIMEM["f",2.5],UNIT["grad",0.015707963267949]],PROJECTION["Cassini"],PARAMETER["latitude_of_origin",50],
    PARAMETER["false_easting",7],UNIT["yard",0.9144]]"#;
const UNKNOWN_METHOD: &str = r#"PROJCS["Odd",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],
    UNIT["degree",0.0174532925199433]],PROJECTION["Bonne"],PARAMETER["standard_parallel_1",60],UNIT["metre",1]]"#;

fn reader(to_crs: Option<&str>) -> Reader {
    Reader::new(options(|options| options.to_crs = to_crs.map(Into::into))).unwrap()
}

/// Reads a point in the system `crs` as one more input.
fn read(reader: &Reader, crs: &str, [x, y, z]: [f64; 3]) -> Result<([f64; 3], Metadata)> {
    let mut reader = reader.with_options(options(|options| options.crs = Some(crs.into())))?;
    points_of(stream(&mut reader, &format!("x,y,z\n{x},{y},{z}\n"))).map(|(points, metadata)| (points[0], metadata))
}

fn georeference(crs: &str) -> Georeference {
    read(&reader(None), crs, [1.5, 50.5, 0.0]).unwrap().1.georeference
}

#[test]
fn a_second_input_goes_into_the_first_one_s_projection() {
    for (from, to, [x, y], expected) in [
        (26910, 2992, [500_000.0, 4_871_872.841], [654_727.957, 830_160.955]),
        (2236, 26917, [656_166.667, 969_171.46], [500_000.0, 2_986_435.243]),
        (5070, 26914, [-253_825.731, 1_890_984.272], [500_000.0, 4_427_757.218]),
        (3857, 32632, [1_001_875.417, 6_106_854.835], [500_000.0, 5_316_300.225]),
        // North first, about the poles, and westings with southings.
        (31467, 31468, [3_600_446.957, 5_541_347.445], [4_385_395.299, 5_541_631.449]),
        (3035, 25832, [4_249_298.599, 2_987_999.019], [500_000.0, 5_538_630.702]),
        (3413, 32661, [0.0, -1_085_920.297], [1_213_024.704, 1_213_024.704]),
        (3031, 32761, [316_536.33, -1_269_557.878], [2_323_444.834, 702_733.625]),
        (2048, 32734, [46_192.615, 3_763_774.151], [269_102.753, 6_235_026.074]),
        // From Paris, in grads, and from Ferro.
        (27572, 27561, [612_201.196, 2_333_426.969], [612_202.633, 33_214.342]),
        (4807, 27572, [0.182, 53.333], [612_225.473, 2_333_386.734]),
        (31281, 31254, [12_698.728, 5_206_790.98], [12_698.728, 206_790.98]),
        // With a datum shift.
        (28992, 25831, [128_410.085, 445_806.509], [637_294.366, 5_762_926.812]),
        (28355, 7855, [500_000.0, 5_905_127.63], [500_000.506, 5_905_129.074]),
        (2154, 25831, [700_000.0, 6_544_473.856], [500_000.0, 5_094_047.492]),
    ] {
        let reader = reader(None);
        read(&reader, &format!("EPSG:{to}"), [expected[0], expected[1], 0.0]).unwrap();
        let (found, metadata) = read(&reader, &format!("EPSG:{from}"), [x, y, 0.0]).unwrap();
        assert_near(found, [expected[0], expected[1], 0.0], 0.01);
        assert_eq!(metadata.georeference.crs.unwrap().epsg(), Some(to));
        assert_eq!(metadata.warnings, [""; 0]);
    }
}

#[test]
fn every_wording_of_a_system_finds_its_code_and_moves_no_point() {
    let proj = "+proj=lcc +lat_0=41.75 +lon_0=-120.5 +lat_1=43 +lat_2=45.5 +x_0=400000 +datum=NAD83 +units=ft";
    for text in [ESRI_FEET, SECOND_VERSION, proj, "epsg:2992", "urn:ogc:def:crs:EPSG::2992"] {
        assert_eq!(georeference(text).crs.unwrap().epsg(), Some(2992), "{text}");
        let (found, _) = read(&reader(Some("EPSG:2992")), text, [654_727.957, 830_160.955, 0.0]).unwrap();
        assert_eq!(found, [654_727.957, 830_160.955, 0.0]);
    }
}

#[test]
fn datums_whose_names_differ_by_a_mark_are_told_apart() {
    for (datum, code) in [("D_CH1903", 4149), ("D_CH1903+", 4150)] {
        let text = format!(r#"GEOGCS["a",DATUM["{datum}",SPHEROID["Bessel_1841",6377397.155,299.1528128]]]"#);
        assert_eq!(georeference(&text).crs.unwrap().epsg(), Some(code));
    }
}

#[test]
fn heights_count_upward_in_the_unit_of_x_and_keep_their_datum() {
    let us_foot = 1200.0 / 3937.0;
    for (crs, height, vertical) in [
        ("EPSG:26910+6360", 100.0 * us_foot, "EPSG:5703"),
        ("EPSG:2236+5703", 100.0 / us_foot, "EPSG:6360"),
        ("EPSG:32610+5715", -100.0, "EPSG:5714"),
        ("EPSG:32610+8051", -30.48, "EPSG:5714"),
        ("EPSG:7415", 100.0, "EPSG:5709"),
        ("EPSG:4326+3855", 100.0, "EPSG:3855"),
        (ESRI_FEET, -100.0 / 0.3048, "EPSG:8228"),
    ] {
        let (found, metadata) = read(&reader(None), crs, [1.5, 50.5, 100.0]).unwrap();
        assert!((found[2] - height).abs() < 1e-9, "{crs}: {found:?}");
        assert_eq!(metadata.georeference.crs.unwrap().vertical_name().unwrap(), vertical);
    }
}

#[test]
fn datums_that_cannot_be_joined_are_refused() {
    for (first, second, at) in [
        ("EPSG:26910+5703", "EPSG:26910+5773", [500_000.0, 4_800_000.0, 0.0]),
        ("EPSG:4326+3855", "EPSG:4979", [9.0, 50.0, 0.0]),
        ("EPSG:32637", "EPSG:20137", [500_000.0, 1_000_000.0, 0.0]),
        ("EPSG:32755", "EPSG:28355", [500_000.0, 5_900_000.0, 0.0]),
        // There is a shift that is good to a metre, but only in Korea.
        ("EPSG:4326", "EPSG:4301", [139.7, 35.7, 0.0]),
        ("EPSG:32631", HOMEMADE, [0.0, 0.0, 0.0]),
    ] {
        let reader = reader(None);
        read(&reader, first, at).unwrap();
        assert_refused(read(&reader, second, at), "datum");
    }
    assert_refused(read(&reader(Some("EPSG:32631")), UNKNOWN_METHOD, [0.0; 3]), "cannot compute");
}

#[test]
fn nad83_and_etrs89_beside_wgs84_draw_a_warning() {
    for (first, second) in [("EPSG:32610", "EPSG:26910"), ("EPSG:32610", "EPSG:6339"), ("EPSG:25832", "EPSG:32632")] {
        let (found, metadata) = read(&reader(Some(first)), second, [500_000.0, 5_000_000.0, 0.0]).unwrap();
        assert_near(found, [500_000.0, 5_000_000.0, 0.0], 1e-3);
        assert!(metadata.warnings[0].contains("datum"));
    }
}

#[test]
fn options_that_name_no_system_or_leave_an_input_without_one_are_refused() {
    for text in ["EPSG:999999", "EPSG:4978", "EPSG:5703", "EPSG:26910+4326", "PROJCS[\"a\"", ""] {
        assert_refused(Reader::new(options(|options| options.to_crs = Some(text.into()))), "`to_crs`");
    }
    assert_refused(points_of(stream(&mut reader(Some("EPSG:2154")), "x,y,z\n1,2,3\n")), "`crs`");
}

#[test]
fn every_output_keeps_the_whole_system() {
    let folder = tempfile::tempdir().unwrap();
    let output = |name: &str| Output::new(folder.path().join(name), &[""; 0]).unwrap();
    let grid = HeightGrid::new([10.0, 20.0], [2.0; 2], 2, vec![1.5, -2.0, 3.0, 4.0]).unwrap();
    let mesh = shapes::sheet(2, 2, |column, row| Vec3::new(column.into(), row.into(), 7.0)).unwrap();
    let coded = ["EPSG:2236+5703", "EPSG:27572+5720", "EPSG:32631+5861", "EPSG:6247", "EPSG:2048", "EPSG:30200+5714"];
    for crs in coded.into_iter().chain([ESRI_FEET, HOMEMADE, UNKNOWN_METHOD]) {
        // What is read must need no reprojection to lie in the system that it was written in.
        let written = georeference(crs);
        let names = |georeference: &Georeference| {
            georeference.crs.as_ref().map(|crs| (crs.name(), crs.vertical_name().is_some()))
        };
        for name in ["a.tif", "a.asc", "a.ply", "a.obj", "a.glb"] {
            let expected = if ["a.tif", "a.asc"].contains(&name) {
                output(name).write_grid(&grid, &written).unwrap();
                [10.0, 20.0, 1.5]
            } else {
                output(name).write_mesh(&MeshExport::new(&mesh).with_georeference(&written)).unwrap();
                [0.0, 0.0, 7.0]
            };
            let mut reader = Reader::new(ReadOptions::default()).unwrap();
            reader.resume(&written, "the original").unwrap();
            assert_near(points_of(reader.open(output(name).path())).unwrap().0[0], expected, 1e-6);
            let (_, alone) = points_of(Ok(open_path(output(name).path(), &ReadOptions::default()))).unwrap();
            assert_eq!(names(&alone.georeference), names(&written), "{name} in {crs}");
        }
    }
}

#[test]
fn a_grid_is_written_in_the_vertical_system_that_was_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("a.asc"), &[""; 0]).unwrap();
    let reader = reader(Some("EPSG:26910+6358"));
    let grid = HeightGrid::new([0.0; 2], [1.0; 2], 2, vec![-1200.0; 4]).unwrap();
    output.write_grid(&grid, &reader.georeference()).unwrap();
    let text = std::fs::read_to_string(output.path()).unwrap();
    assert!((text.split_whitespace().last().unwrap().parse::<f64>().unwrap() - 3937.0).abs() < 1e-9);
    assert_near(
        points_of(Ok(open_path(output.path(), &ReadOptions::default()))).unwrap().0[0],
        [0.0, 0.0, -1200.0],
        1e-9,
    );
}

#[test]
fn a_geotiff_goes_back_to_its_degrees_or_grads_and_finds_its_origin_again() {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("a.tif"), &[""; 0]).unwrap();
    let grid = HeightGrid::new([0.0; 2], [5000.0; 2], 2, vec![1.0, 2.0, 3.0, 4.0]).unwrap();
    for (code, at) in [(4301, [139.7, 35.7]), (4807, [1.5, 50.5]), (4326, [179.99, -17.0])] {
        let written = read(&reader(None), &format!("EPSG:{code}"), [at[0], at[1], 0.0]).unwrap().1.georeference;
        let space = GridSpace::geographic(&written);
        output.write_grid(&grid, &space).unwrap();
        let (stored, _) = open_path(output.path(), &options(|options| options.as_stored = true)).grid().unwrap();
        assert_near([stored.origin()[0], stored.origin()[1], 0.0], [at[0], at[1], 0.0], 1e-8);

        let (points, metadata) = points_of(Ok(open_path(output.path(), &ReadOptions::default()))).unwrap();
        let [x, y] = space.to_working([5000.0; 2]);
        assert_near(points[3], [x, y, 4.0], 1e-6);
        assert_eq!(metadata.georeference, written);
        assert_eq!((written.unit, written.crs.unwrap().epsg()), (Some(Unit::Metre), Some(code)));
    }
}
