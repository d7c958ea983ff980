//! The small files beside a grid.

use std::fs;

use relief::terrain::HeightGrid;
use relief_io::{Georeference, Metadata, Output, ReadOptions, Reader, Result, Unit};
use tempfile::TempDir;

use crate::{assert_refused, options, points_of, sample};

const WORLD: &str = "2.5\n0\n0\n-3\n100.5\n200\n";

/// A folder with the image `a.png`, whose rows are 0, 65535 and 13107, 26214, and these files.
fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(sample("foreign/grey.png"), folder.path().join("a.png")).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn read(files: &[(&str, &[u8])]) -> Result<(Vec<[f64; 3]>, Metadata)> {
    let folder = folder(files);
    points_of(Reader::new(ReadOptions::default())?.open(folder.path().join("a.png")))
}

#[test]
fn a_world_file_is_read_however_it_was_saved() {
    let wide: Vec<u8> = format!("\u{feff}{WORLD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        WORLD.replace('.', ","),
        WORLD.replace('\n', " \r\n\r\n"),
        WORLD.replace('\n', "\r"),
        WORLD.replace('\n', " a remark\n"),
        WORLD.replace('\n', " "),
        format!("{WORLD}EPSG:32610\n"),
    ];
    for (bytes, name) in
        texts.iter().map(String::as_bytes).chain([&wide[..]]).zip(["a.pgw", "a.PGW", "a.wld"].iter().cycle())
    {
        assert_eq!(read(&[(name, bytes)]).unwrap().0[1], [103.0, 197.0, 26214.0], "{bytes:?}");
    }
}

#[test]
fn a_turned_image_lies_where_its_world_file_puts_it() {
    let (points, _) = read(&[("a.pgw", b"3\n4\n4\n-3\n100\n200\n")]).unwrap();
    assert_eq!(
        points,
        [[104.0, 197.0, 13107.0], [107.0, 201.0, 26214.0], [100.0, 200.0, 0.0], [103.0, 204.0, 65535.0]]
    );
}

#[test]
fn a_damaged_sidecar_is_refused_by_its_own_name() {
    for text in [
        "",
        "2\n0\n0\n-2\n5\n",
        "2\n0\n0\n-2\nx\n5\n",
        "0\n0\n0\n0\n5\n5\n",
        "2\n0\n0\n-2\n500 000\n5\n",
        "2\n0\n0\n-2\nnan\n5\n",
    ] {
        assert_refused(read(&[("a.pgw", text.as_bytes())]), "a.pgw");
    }
    assert_refused(read(&[("a.pgw", WORLD.as_bytes()), ("a.prj", b"PROJCS[\"cut\",GEOGCS[")]), "a.prj");
    assert_refused(read(&[("a.png.aux.xml", b"<PAMDataset><PAMRasterBand band=\"1\">")]), "a.png.aux.xml");
}

#[test]
fn gdal_s_metadata_gives_position_system_scale_and_holes() {
    let xml = r#"<PAMDataset><SRS>EPSG:26910</SRS><GeoTransform> 100, 2, 0, 200, 0, -2</GeoTransform>
        <PAMRasterBand band="1"><NoDataValue>0.0E+00</NoDataValue><Scale>0.5</Scale><UnitType>km</UnitType></PAMRasterBand>
        <PAMRasterBand band="2"><NoDataValue>65535</NoDataValue></PAMRasterBand></PAMDataset>"#;
    let (points, metadata) = read(&[("a.png.aux.xml", xml.as_bytes())]).unwrap();
    assert_eq!(points, [[101.0, 197.0, 6_553_500.0], [103.0, 197.0, 13_107_000.0], [103.0, 199.0, 32_767_500.0]]);
    assert_eq!(metadata.georeference.crs.unwrap().epsg(), Some(26910));
}

#[test]
fn arcinfo_s_prj_gives_zone_datum_and_units() {
    let prj = "Projection    UTM\nZone          10\nDatum         NAD83\nZunits        FEET\nUnits         METERS\nParameters\n";
    let (points, metadata) = read(&[("a.pgw", WORLD.as_bytes()), ("a.prj", prj.as_bytes())]).unwrap();
    assert!((points[0][2] - 13107.0 * 1200.0 / 3937.0).abs() < 1e-9);
    assert_eq!(
        (metadata.georeference.unit, metadata.georeference.crs.unwrap().epsg()),
        (Some(Unit::Metre), Some(26910))
    );
}

fn write(folder: &TempDir, name: &str, crs: Option<&str>) -> Result<()> {
    let reader = Reader::new(options(|options| options.to_crs = crs.map(Into::into)))?;
    let georeference: Georeference = reader.georeference();
    let grid = HeightGrid::new([0.0; 2], [1.0; 2], 2, vec![1.0; 4]).unwrap();
    Output::new(folder.path().join(name), &[folder.path().join("a.png")])?.write_grid(&grid, &georeference)
}

#[test]
fn an_output_s_prj_never_replaces_an_input_s() {
    let folder = folder(&[("a.pgw", WORLD.as_bytes()), ("a.prj", b"EPSG:26910")]);
    assert_refused(write(&folder, "a.asc", Some("EPSG:2992")), "a.prj");
    assert!(!folder.path().join("a.asc").exists());
    write(&folder, "a.asc", Some("EPSG:26910")).unwrap();
    assert_eq!(fs::read(folder.path().join("a.prj")).unwrap(), b"EPSG:26910");
}

#[test]
fn nothing_beside_a_replaced_output_outlives_it() {
    let folder = folder(&[("b.asc.aux.xml", b"<PAMDataset><SRS>EPSG:4326</SRS></PAMDataset>")]);
    for crs in [Some("EPSG:26910"), Some("EPSG:2992"), None] {
        write(&folder, "b.asc", crs).unwrap();
        let (_, metadata) =
            points_of(Reader::new(ReadOptions::default()).unwrap().open(folder.path().join("b.asc"))).unwrap();
        assert_eq!(metadata.georeference.crs.and_then(|crs| crs.name()).as_deref(), crs);
    }
}
