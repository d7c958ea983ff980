//! A gravel yard that a drone has flown, from its raw cloud to contours and volumes.

use std::f64::consts::TAU;
use std::fmt::Write;

use relief::geom::{Vec3, closest_on_segment};
use relief::random::Random;
use relief_draw::legend::{in_full, percent, quantity};
use relief_io::{Georeference, RawCloud, Up};
use relief_jobs::Result;
use relief_jobs::classify::{ClassifyRequest, classify};
use relief_jobs::contours::{ContoursRequest, contours};
use relief_jobs::height::{HeightRequest, height};
use relief_jobs::scan::{ScanRequest, scan};
use relief_jobs::volume::{VolumeRequest, volume};

use crate::folder::DemoFolder;
use crate::land::noise;
use crate::page::Section;

/// The yard's south-west corner in UTM, and its size in metres.
const CORNER: Vec3 = Vec3::new(512_300.0, 5_403_100.0, 0.0);
const SIZE: [f64; 2] = [180.0, 110.0];
const RETURNS: usize = 50_000;
/// Each stockpile's name, the two ends of its crest, and its height. Loose gravel rests at 35°.
const PILES: [(&str, [f64; 2], [f64; 2], f64); 2] =
    [("Gravel", [52.0, 62.0], [52.0, 62.0], 11.0), ("Sand", [96.0, 72.0], [128.0, 60.0], 6.5)];
const REPOSE: f64 = 0.7;
/// Each building's middle, half its size, and the height of its eaves.
const BUILDINGS: [([f64; 2], [f64; 2], f64); 3] =
    [([148.0, 38.0], [14.0, 8.0], 6.0), ([100.0, 36.0], [5.0, 3.0], 3.0), ([76.0, 40.0], [4.0, 1.3], 3.2)];
/// The ditch along the south side: where its middle lies, half its width, and its depth.
const DITCH: [f64; 3] = [18.0, 2.5, 1.4];

fn off_crest([x, y]: [f64; 2], from: [f64; 2], to: [f64; 2]) -> f64 {
    let [at, from, to] = [[x, y], from, to].map(|[x, y]| Vec3::new(x, y, 0.0));
    closest_on_segment([from, to], at).distance(at)
}

/// The bare earth, with its stockpiles.
fn earth(x: f64, y: f64) -> f64 {
    let hill = 9.0 * (-((x - 170.0) / 45.0).powi(2) - ((y - 112.0) / 24.0).powi(2)).exp();
    let rough = 1.0 + 0.05 * noise(x / 5.0, y / 5.0)[0];
    let piles: f64 =
        PILES.iter().map(|&(_, from, to, top)| (top - REPOSE * rough * off_crest([x, y], from, to)).max(0.0)).sum();
    let ditch = DITCH[2] * (1.0 - (y - DITCH[0]).abs() / DITCH[1]).max(0.0);
    240.0 + 0.02 * x + 0.015 * y + 0.25 * noise(x / 35.0, y / 35.0)[0] + hill + piles - ditch
}

/// What a drone's scanner sees: roofs, the crowns of a wood and of a row of trees, the earth, and a few false returns.
fn flight() -> Vec<Vec3> {
    let mut random = Random::new(22);
    let point = |nth: usize| {
        let [x, y] = SIZE.map(|size| random.between(0.0, size));
        let is_under = |&&(middle, half, _): &&([f64; 2], [f64; 2], f64)| {
            (x - middle[0]).abs() < half[0] && (y - middle[1]).abs() < half[1]
        };
        let wood =
            noise(x / 4.0, y / 4.0)[0] + (y - 92.0).min(x - 118.0).max(14.0 - x).max(9.0 - y).min(4.0) / 4.0 - 0.6;
        let z = match BUILDINGS.iter().find(is_under) {
            _ if nth.is_multiple_of(9000) => earth(x, y) + if nth.is_multiple_of(18_000) { -14.0 } else { 70.0 },
            Some(&(middle, half, eaves)) => {
                earth(middle[0], middle[1]) + eaves + 0.3 * (half[1] - (y - middle[1]).abs())
            }
            None if wood > 0.0 && random.below(10) < 7 => earth(x, y) + (5.0 + 6.0 * wood) * random.between(0.5, 1.0),
            None => earth(x, y),
        };
        CORNER + Vec3::new(x, y, z + random.between(-0.02, 0.02))
    };
    (0..RETURNS).map(point).collect()
}

fn position([x, y]: [f64; 2]) -> String {
    format!("{:.2},{:.2}", CORNER.x + x, CORNER.y + y)
}

fn collection(features: impl Iterator<Item = (&'static str, &'static str, String)>) -> String {
    let feature = |(name, kind, coordinates)| {
        format!(
            r#"{{"type":"Feature","properties":{{"name":"{name}"}},"geometry":{{"type":"{kind}","coordinates":{coordinates}}}}}"#
        )
    };
    format!(
        "{{\"type\":\"FeatureCollection\",\"features\":[\n{}\n]}}\n",
        features.map(feature).collect::<Vec<_>>().join(",\n")
    )
}

/// The ditch's banks and bed, the stockpiles' toes, and a few points that were measured on foot.
fn write_field_work(folder: &DemoFolder) -> Result<()> {
    let line = |(name, side): (&'static str, f64)| {
        let y = DITCH[0] + side * DITCH[1];
        let points =
            (0..=18).map(|nth| f64::from(nth) * 10.0).map(|x| format!("[{},{:.3}]", position([x, y]), earth(x, y)));
        (name, "LineString", format!("[{}]", points.collect::<Vec<_>>().join(",")))
    };
    let ditch = collection([("South bank", -1.0), ("Bed", 0.0), ("North bank", 1.0)].into_iter().map(line));
    folder.output("ditch.geojson")?.write_bytes(ditch.as_bytes())?;
    let toe = |(name, from, to, top): (&'static str, [f64; 2], [f64; 2], f64)| {
        let corner = |nth: u32| {
            let (north, east) = (TAU * f64::from(nth % 16) / 16.0).sin_cos();
            let end = if east * (to[0] - from[0]) + north * (to[1] - from[1]) > 0.0 { to } else { from };
            let radius = top / REPOSE + 2.5;
            format!("[{}]", position([end[0] + radius * east, end[1] + radius * north]))
        };
        (name, "Polygon", format!("[[{}]]", (0..=16).map(corner).collect::<Vec<_>>().join(",")))
    };
    folder.output("piles.geojson")?.write_bytes(collection(PILES.into_iter().map(toe)).as_bytes())?;
    let mut checks = String::from("Name,Easting,Northing,Elevation\n");
    for (nth, [x, y]) in
        [[25.0, 32.0], [70.0, 95.0], [84.0, 52.0], [120.0, 28.0], [160.0, 70.0], [150.0, 100.0]].into_iter().enumerate()
    {
        _ = writeln!(checks, "CP{},{},{:.3}", nth + 1, position([x, y]), earth(x, y));
    }
    Ok(folder.output("checks.csv")?.write_bytes(checks.as_bytes())?)
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    let utm = Georeference::from_notes(&["unit=m".into(), "epsg=25832".into()]);
    folder.output("yard.laz")?.write_cloud(&RawCloud::from(flight()), &utm, Up::Z)?;
    write_field_work(folder)?;

    let mut request = ClassifyRequest::new(folder.path("yard.laz"));
    request.output = folder.paths(&["yard-classified.laz", "yard-classes.png"]);
    request.pixels = Some(1000);
    let cloud = classify(&request, folder.observer)?;
    let mut request = ScanRequest::new([folder.path("yard-classified.laz")]);
    request.read.classes = vec![2];
    request.lines.breaklines = vec![folder.path("ditch.geojson").into()];
    request.output = folder.paths(&["yard.ply"]);
    scan(&request, folder.observer)?;
    let mut request = HeightRequest::new(folder.path("yard.ply"), folder.path("checks.csv"));
    request.check = true;
    let rmse = height(&request, folder.observer)?.accuracy.and_then(|accuracy| accuracy.rmse).unwrap_or(f64::NAN);
    let mut request = ContoursRequest::new(folder.path("yard.ply"));
    request.interval = Some(0.5);
    request.pixels = Some(1000);
    request.output = folder.paths(&["yard.dxf", "yard.png"]);
    contours(&request, folder.observer)?;
    let mut request = VolumeRequest::default();
    request.before = folder.path("yard.ply").into();
    request.area.boundary = vec![folder.path("piles.geojson").into()];
    request.pixels = Some(1000);
    request.output = folder.paths(&["piles.html", "piles.png"]);
    let piles = volume(&request, folder.observer)?;

    let text = "A drone flew over a gravel yard. Its cloud has no classes, so the bare earth is found under the trees and \
                between the sheds, and meshed along a surveyed ditch. Each stockpile is measured from the ground at its toe.";
    let section = Section::new("How much gravel is there?", text)
        .fact(percent(cloud.ground as f64 / cloud.points as f64), "of the points are ground")
        .fact(quantity(rmse, "m"), "off the check points, as RMSE");
    let section = piles.polygons.iter().fold(section, |section, pile| {
        section.fact(in_full(pile.quantities.fill, "m", '³'), &format!("of {}", pile.name.to_lowercase()))
    });
    Ok(section
        .figure("yard-classes.png", "The classes, and a section through the stockpiles.")
        .figure("yard.png", "The bare earth, with the contours that the DXF holds.")
        .figure("piles.png", "The height of each stockpile over its base.")
        .command("relief classify yard.laz -o yard-classified.laz -o yard-classes.png")
        .command("relief scan yard-classified.laz --class 2 --breaklines ditch.geojson -o yard.ply")
        .command("relief height yard.ply checks.csv --check")
        .command("relief contours yard.ply --interval 0.5 -o yard.dxf -o yard.png")
        .command("relief volume yard.ply --boundary piles.geojson -o piles.html -o piles.png")
        .files(&["piles.html", "yard.dxf", "yard.laz", "ditch.geojson", "piles.geojson", "checks.csv"]))
}
