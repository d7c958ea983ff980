//! What surveyors exchange: classified clouds, LandXML, lines, tides, and grids for the web.

use std::path::Path;

use relief::geom::{Aabb, Mesh, Vec3};
use relief::terrain::{Contour, HeightGrid};
use relief_io::{
    Georeference, LineSelection, Linework, MeshExport, Metadata, OpenedFile, Output, RawCloud, ReadOptions, Result, Up,
};

use crate::{assert_near, assert_refused, mesh_of, open, open_path, open_with, options, sample};

const CORNER: Vec3 = Vec3::new(500_000.25, 5_400_000.5, 0.0);

fn output(path: impl AsRef<Path>) -> Output {
    Output::new(path.as_ref(), &[""; 0]).unwrap()
}

fn reopen(path: impl AsRef<Path>) -> OpenedFile {
    open_path(path.as_ref(), &ReadOptions::default())
}

pub fn lines_with_metadata(input: Result<OpenedFile>, layers: &[&str]) -> Result<(Vec<Linework>, Metadata)> {
    let layers: Vec<String> = layers.iter().map(|&layer| layer.into()).collect();
    input?.lines(LineSelection { layers: &layers, option: "layer", terrain: Aabb::EMPTY })
}

pub fn lines_on(input: Result<OpenedFile>, layers: &[&str]) -> Result<Vec<Linework>> {
    Ok(lines_with_metadata(input, layers)?.0)
}

fn square() -> Mesh {
    let corners = [[0.0, 0.0, 1.0], [8.0, 0.0, 2.5], [8.0, 6.0, 3.0], [0.0, 6.0, 4.0]];
    Mesh::new(corners.map(|corner| CORNER + Vec3::from(corner)).into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap()
}

/// An open line at 2 and a closed index line at 2.5.
fn contours() -> [Contour; 2] {
    let plan = |corners: &[usize]| corners.iter().map(|&nth| square().vertices()[nth]).map(|at| [at.x, at.y]).collect();
    [Contour::new(4, 0.5, plan(&[0, 1, 2])), Contour::new(5, 0.5, plan(&[0, 2, 3, 0]))]
}

fn grid() -> HeightGrid {
    HeightGrid::new([CORNER.x, CORNER.y], [1.0; 2], 600, (0..1200).map(|nth| f64::from(nth % 2)).collect()).unwrap()
}

fn write_all(folder: &Path) {
    let utm = Georeference::from_notes(&["unit=m".into(), "epsg=25832".into()]);
    output(folder.join("surface.xml")).write_mesh(&MeshExport::new(&square()).with_georeference(&utm)).unwrap();
    for name in ["contours.geojson", "contours.dxf", "contours.shp"] {
        output(folder.join(name)).write_contours(contours(), 5, &utm).unwrap();
    }
    let mut cloud = RawCloud::from(square().vertices().to_vec());
    cloud.classes = vec![2, 1, 7, 18];
    output(folder.join("classes.laz")).write_cloud(&cloud, &utm, Up::Z).unwrap();
    output(folder.join("overviews.tif")).write_grid(&grid(), &utm).unwrap();
}

fn check_all(folder: &Path) {
    let (model, of_surface) = reopen(folder.join("surface.xml")).model().unwrap();
    assert_eq!((model.mesh.vertices(), model.mesh.faces()), (square().vertices(), square().faces()));
    for name in ["contours.geojson", "contours.dxf", "contours.shp"] {
        let lines = lines_on(Ok(reopen(folder.join(name))), &[]).unwrap();
        assert_eq!(lines.len(), 2, "{name}");
        for (line, expected) in lines.iter().zip(contours()) {
            // A ring may start anywhere.
            let found: Vec<[f64; 2]> = line.points.iter().map(|point| [point.x, point.y]).collect();
            let has = |step: &[[f64; 2]]| found.windows(2).any(|own| own == step);
            assert!(found.len() == expected.points.len() && expected.points.windows(2).all(has), "{name}");
            assert!(name.ends_with("json") || line.points.iter().all(|point| point.z == expected.elevation), "{name}");
        }
    }
    assert_eq!(lines_on(Ok(reopen(folder.join("contours.dxf"))), &["contour-index"]).unwrap().len(), 1);
    let (cloud, of_cloud) = reopen(folder.join("classes.laz")).raw_cloud().unwrap();
    assert_eq!(cloud.classes, [2, 1, 7, 18]);
    cloud.points.iter().zip(square().vertices()).for_each(|(&found, &given)| assert_near(found, given, 1e-3));
    let (found, of_grid) = reopen(folder.join("overviews.tif")).grid().unwrap();
    assert_eq!(found.samples(), grid().samples());
    for metadata in [of_surface, of_cloud, of_grid] {
        assert_eq!(metadata.georeference.crs.unwrap().epsg(), Some(25832));
    }
}

#[test]
fn deliverables_read_back_from_today_and_from_their_first_release() {
    let folder = tempfile::tempdir().unwrap();
    write_all(folder.path());
    check_all(folder.path());
    check_all(&sample("deliverables"));
}

#[test]
fn a_copy_of_a_las_file_changes_nothing_but_the_classes() {
    let folder = tempfile::tempdir().unwrap();
    // The library that checks them reads no LAZ, so each file is unpacked first.
    let records = |path: &Path| {
        let plain = folder.path().join("plain.las");
        output(&plain).write_cloud(&reopen(path).raw_cloud().unwrap().0, &Georeference::default(), Up::Z).unwrap();
        let plain = if path.extension().unwrap() == "las" { path } else { &plain };
        las::Reader::from_path(plain).unwrap().read_all().unwrap().points().map(|point| point.unwrap()).collect()
    };
    for name in ["plain.las", "old.laz", "layered.laz"] {
        let given = sample("foreign").join(name);
        let (mut cloud, metadata) = reopen(&given).raw_cloud().unwrap();
        cloud.classes = (0..40).map(|nth| [1, 2, 18][nth % 3]).collect();
        let mut expected: Vec<las::Point> = records(&given);
        for (point, &class) in expected.iter_mut().zip(&cloud.classes) {
            point.classification = las::point::Classification::new(class).unwrap();
        }
        for copy in ["copy.las", "copy.laz"].map(|copy| folder.path().join(copy)) {
            output(&copy).write_cloud(&cloud, &metadata.georeference, Up::Z).unwrap();
            assert_eq!(records(&copy), expected, "{name} as {copy:?}");
        }
    }
}

#[test]
fn landxml_has_north_first_hides_invisible_faces_and_needs_one_surface_chosen() {
    let surface = |name: &str| {
        format!(
            r#"<Surface name="{name}"><Definition surfType="TIN"><Pnts><P id="7">20 10 1</P><P id="3">20 14 2</P>
            <P id="9">25 14 3</P><P id="1">25 10 4</P></Pnts><Faces><F>7 3 9</F><F i="1">7 9 1</F></Faces>
            </Definition></Surface>"#
        )
    };
    let document = |surfaces: String| format!("<LandXML><Surfaces>{surfaces}</Surfaces></LandXML>");
    let mesh = mesh_of(open("a.xml", document(surface("EG")))).unwrap();
    let corners = [[10.0, 20.0, 1.0], [14.0, 20.0, 2.0], [14.0, 25.0, 3.0]].map(Vec3::from);
    assert_eq!(mesh.triangles().map(|triangle| triangle.0).collect::<Vec<_>>(), [corners]);
    let both = document(surface("EG") + &surface("FG"));
    assert_refused(mesh_of(open("a.xml", &both)), "`surface=NAME`");
    mesh_of(open_with("a.xml", &both, &options(|options| options.surface = vec!["FG".into()]))).unwrap();
    assert!(mesh_of(open("a.xml", document(surface("EG").replace("7 3 9", "7 3 8")))).is_err());
}

#[test]
fn a_drawing_gives_arcs_as_chords_and_names_its_layers_when_none_is_chosen() {
    let groups = "0 SECTION 2 ENTITIES 0 LWPOLYLINE 8 SITE 90 2 70 0 38 5 10 -1 20 0 42 1 10 1 20 0 0 ENDSEC 0 EOF ";
    let drawing = || open("a.dxf", groups.replace(' ', "  \r\n"));
    let points = &lines_on(drawing(), &["site"]).unwrap()[0].points;
    let is_on_arc = |point: &Vec3| (point.x.hypot(point.y) - 1.0).abs() < 1e-9 && point.y < 1e-9 && point.z == 5.0;
    assert!(points.len() > 90 && points.iter().all(is_on_arc));
    assert_refused(lines_on(drawing(), &["kerb"]), "SITE");
}

#[test]
fn a_tide_is_matched_to_soundings_however_their_times_are_written() {
    let levels = |tide: &str, times: [&str; 2]| {
        let log = format!("time,x,y,depth\n{},0,0,5\n{},1,0,5\n", times[0], times[1]);
        let (soundings, _) = open("log.csv", log)?.soundings(true)?;
        open("tide.csv", tide)?.tide()?.0.levels(&soundings)
    };
    let dated = "Date Time,Level (m)\n2025-03-09 18:00,1\n2025-03-10 06:00,3\n";
    let serial = "time (days),level\n45725.75,1\n45726.25,3\n";
    for (tide, times) in [
        (dated, ["2025-03-09T21:00:00", "2025-03-10T03:00:00"]),
        (dated, ["21:00:00", "03:00:00"]),
        (serial, ["2025-03-09 21:00:00", "2025-03-10 03:00:00"]),
        ("time (s),level\n0,1\n40,3\n", ["10", "30"]),
    ] {
        assert_eq!(levels(tide, times).unwrap(), [1.5, 2.5], "{tide} {times:?}");
    }
    assert_refused(levels(dated, ["2025-03-09 21:00:00", "2025-03-10 07:00:00"]), "leaves out 1 sounding");
    assert_refused(levels(dated, ["10", "30"]), "cannot be matched");
}

#[test]
fn a_spreadsheets_serial_dates_are_days_and_not_seconds() {
    let duration = |heading: &str, times: [f64; 3]| {
        let rows = times.map(|time| format!("{time:.10},{time},0,0\n")).concat();
        let (motion, _) = open("a.csv", format!("{heading},x,y,z\n{rows}")).unwrap().motion().unwrap();
        motion.times()[2] - motion.times()[0]
    };
    assert!((duration("time", [0.0, 1.0, 2.0].map(|second| 45_725.5 + second / 86_400.0)) - 2.0).abs() < 1e-3);
    assert_eq!(duration("time (s)", [45_725.0, 45_726.0, 45_727.0]), 2.0);
}

#[test]
fn a_shapefile_whose_counts_exceed_its_size_is_refused() {
    for count in [144, 148, 152] {
        let mut bytes = std::fs::read(sample("deliverables/contours.shp")).unwrap();
        bytes[count + 3] = 0x7f;
        assert_refused(lines_on(open("a.shp", bytes), &[]), "do not fit");
    }
}
