//! The surveyor's jobs, from files to files.

use std::fs;
use std::path::{Path, PathBuf};

use relief::geom::Vec3;
use relief::random::Random;

use super::{ScanRequest, scan};
use crate::classify::{ClassifyRequest, classify};
use crate::contours::{ContoursRequest, contours};
use crate::height::{HeightRequest, height};
use crate::volume::{VolumeRequest, volume};
use crate::{Data, Silent, Warnings};

/// Two faces over a kite, joined along its long diagonal, which no Delaunay mesh has. That ridge lies at 4.
const RIDGE: &str = "v 0 0 4\nv 10 -1 0\nv 20 0 4\nv 10 1 0\nf 1 2 3\nf 1 3 4\n";

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

fn height_of(request: &ScanRequest, [x, y]: [f64; 2]) -> f64 {
    let mesh = scan(request, &Silent).unwrap().terrain.view().to_mesh();
    height(&HeightRequest::new(mesh, vec![[x, y]]), &Silent).unwrap().points[0][2]
}

#[test]
fn a_mesh_keeps_its_edges_among_points_and_when_it_is_thinned() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = write(folder.path(), "ridge.obj", RIDGE);
    let points = write(folder.path(), "around.csv", "x,y,z\n10,9,0\n10,-9,0\n");
    assert_eq!(height_of(&ScanRequest::new([&mesh, &points]), [10.0, 0.0]), 4.0);
    let mut request = ScanRequest::new([&mesh]);
    request.thinning.spacing = 0.1;
    assert_eq!(height_of(&request, [10.0, 0.0]), 4.0);
}

#[test]
fn a_yard_goes_from_its_raw_cloud_to_contours_and_a_volume() {
    let mut random = Random::new(1);
    let point = |_| {
        let [x, y] = [0; 2].map(|_| random.between(-40.0, 40.0));
        let shed = if (x - 25.0).abs() < 6.0 && y.abs() < 8.0 { 5.0 } else { 0.0 };
        Vec3::new(x, y, 0.5 + shed + (4.0 - x.hypot(y) / 3.0).max(0.0))
    };
    let points: Vec<Vec3> = (0..12_000).map(point).collect();
    let on_shed = points.iter().filter(|point| point.z > 5.0).count();
    let folder = tempfile::tempdir().unwrap();
    let mut request = ClassifyRequest::new(points);
    request.output = vec![folder.path().join("yard.laz")];
    assert_eq!(classify(&request, &Silent).unwrap().ground as usize, 12_000 - on_shed);

    let mut lines = ContoursRequest::new(&request.output[0]);
    lines.read.classes = vec![2];
    lines.interval = Some(1.0);
    assert_eq!(contours(&lines, &Silent).unwrap().lines, 4);
    let mut pile = VolumeRequest { before: Data::from(&request.output[0]), ground: true, ..VolumeRequest::default() };
    pile.level = Some(0.5);
    let warnings = Warnings::default();
    let fill = volume(&pile, &warnings).unwrap().quantities.fill;
    assert!((fill / (std::f64::consts::PI * 144.0 * 4.0 / 3.0) - 1.0).abs() < 0.01, "{fill}");
    assert!(warnings.take().iter().all(|warning| warning.contains("names no unit")));
}

#[test]
fn soundings_are_reduced_by_the_tide_and_the_shoalest_of_a_place_stays() {
    let folder = tempfile::tempdir().unwrap();
    let log = "time,x,y,depth\n10:00:00,0,0,5\n10:15:00,9,0,5\n10:30:00,0,9,5\n11:00:00,0,0,5\n";
    let mut request = ScanRequest::new([write(folder.path(), "log.csv", log)]);
    request.cleaning.tide = Some(write(folder.path(), "tide.csv", "10:00,1\n11:00,2\n"));
    request.cleaning.draft = Some(0.25);
    assert_eq!(height_of(&request, [0.0, 0.0]), -3.25);
    let warnings = Warnings::default();
    scan(&request, &warnings).unwrap();
    assert!(warnings.take()[0].contains("the shoalest is kept"));
}

#[test]
fn a_volume_report_says_so_where_there_is_no_cut() {
    let folder = tempfile::tempdir().unwrap();
    let before = Data::from(write(folder.path(), "ridge.obj", RIDGE));
    let output = vec![folder.path().join("report.html")];
    let request = VolumeRequest { before, output, level: Some(-1.0), pixels: Some(64), ..VolumeRequest::default() };
    volume(&request, &Silent).unwrap();
    let page = fs::read_to_string(&request.output[0]).unwrap();
    assert!(page.contains("There is no cut. Blue is fill, where the ground is higher than the base, by up to 5."));
}

#[test]
fn a_draft_is_not_added_to_the_sounder_s_own() {
    let folder = tempfile::tempdir().unwrap();
    let surveyed = |offset: f64| {
        let fix = |(second, place): (usize, &&str)| format!("$GPGLL,{place},12000{second},A\n$SDDPT,2.0,{offset}\n");
        let places = ["5300.00,N,00800.00,E", "5300.01,N,00800.00,E", "5300.00,N,00800.01,E", "5300.01,N,00800.01,E"];
        let log = String::from_iter(places.iter().enumerate().map(fix));
        let mut request = ScanRequest::new([write(folder.path(), "boat.nmea", &log)]);
        request.cleaning.draft = Some(0.5);
        scan(&request, &Silent).map(|scan| scan.terrain.view().to_mesh().bounds().min.z)
    };
    assert!((surveyed(0.0).unwrap() + 2.5).abs() < 1e-9);
    assert!(surveyed(0.5).unwrap_err().to_string().contains("added the draft already"));
}
