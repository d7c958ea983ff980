//! An island, a survey of it from the air, and the terrain of that survey.

use rayon::prelude::*;
use relief::random::Random;
use relief_draw::legend::count;
use relief_jobs::Result;
use relief_jobs::height::{HeightRequest, height};
use relief_jobs::scan::{ScanRequest, scan};

use crate::folder::DemoFolder;
use crate::page::Section;

/// The survey's extent east and north of the origin, in metres.
pub(super) const SIZE: [f64; 2] = [1800.0, 1100.0];
const SCAN_LINES: u32 = 720;
const POINTS_IN_LINE: u32 = 440;

/// Smooth noise from −1 to 1 with features a unit wide, and its slope along x and y.
pub(super) fn noise(x: f64, y: f64) -> [f64; 3] {
    let column = x.floor();
    let row = y.floor();
    let corner = |east: f64, north: f64| {
        let seed = ((column + east) as i64 * 7919 + (row + north) as i64 * 104_729) as u64;
        Random::new(seed).between(-1.0, 1.0)
    };
    let ease = |t: f64| (t * t * (3.0 - 2.0 * t), 6.0 * t * (1.0 - t));
    let ((u, du), (v, dv)) = (ease(x - column), ease(y - row));
    let [a, b, c, d] = [corner(0.0, 0.0), corner(1.0, 0.0), corner(0.0, 1.0), corner(1.0, 1.0)];
    let twist = a - b - c + d;
    [a + (b - a) * u + (c - a) * v + twist * u * v, du * (b - a + twist * v), dv * (c - a + twist * u)]
}

/// The island's true height, in metres above the sea.
pub(super) fn ground(x: f64, y: f64) -> f64 {
    // Ridges of ever finer noise, each fainter where the coarser ones are steep, as if eroded.
    let mut at = [x / 330.0 + 11.3, y / 330.0 + 4.6];
    let mut weight = 0.5;
    let mut slope = [0.0; 2];
    let mut ridges = 0.0;
    for _ in 0..7 {
        let [value, east, north] = noise(at[0], at[1]);
        slope = [slope[0] + east, slope[1] + north];
        ridges +=
            weight * (1.0 - (value * value + 0.002).sqrt()) / (1.0 + 0.12 * (slope[0].powi(2) + slope[1].powi(2)));
        (at, weight) = ([1.6 * at[0] - 1.2 * at[1], 1.2 * at[0] + 1.6 * at[1]], weight * 0.5);
    }
    let east = x / SIZE[0] * 2.0 - 1.0;
    let north = y / SIZE[1] * 2.0 - 1.0;
    let coast = 0.2 * noise(x / 260.0, y / 260.0 + 9.0)[0] + 0.07 * noise(x / 90.0, y / 90.0)[0];
    let inland = 0.74 - (east * east + (north - 0.2 * east).powi(2)).sqrt() + coast * 0.8;
    let upland = (inland * 2.0).clamp(0.0, 1.0);
    let shelf = 22.0 * inland.max(-0.4) + 9.0 * (ridges - 0.45) * (1.0 + 2.5 * inland).max(0.0);
    shelf + 300.0 * ridges * ridges * upland * upland * (3.0 - 2.0 * upland)
}

/// The returns of a scanner that sweeps north and south while it flies east, to the centimetre.
fn survey() -> Vec<[f64; 3]> {
    let point = |nth: u32| {
        let mut random = Random::new(nth.into());
        let mut share = |step: u32, steps: u32| (f64::from(step) + random.between(0.15, 0.85)) / f64::from(steps);
        let line = nth / POINTS_IN_LINE;
        let step = nth % POINTS_IN_LINE;
        let step = if line.is_multiple_of(2) { step } else { POINTS_IN_LINE - 1 - step };
        let (x, y) = (SIZE[0] * share(line, SCAN_LINES), SIZE[1] * share(step, POINTS_IN_LINE));
        [x, y, ground(x, y)].map(|value| (value * 100.0).round() / 100.0)
    };
    (0..SCAN_LINES * POINTS_IN_LINE).into_par_iter().map(point).collect()
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    folder.write_table("survey.csv", ["Easting (m)", "Northing (m)", "Height (m)"], survey())?;
    folder.write_table("stakes.csv", ["x", "y"], (0..=10).map(|nth| [f64::from(nth) * 200.0 + 50.0, 550.0]))?;
    let mut request = ScanRequest::new([folder.path("survey.csv")]);
    request.output = folder.paths(&["land.ply", "land.png"]);
    request.thinning.flat_spacing = Some(12.0);
    request.thinning.flat_tolerance = Some(0.1);
    let land = scan(&request, folder.observer)?;
    let mut request = HeightRequest::new(folder.path("land.ply"), folder.path("stakes.csv"));
    request.output = folder.paths(&["heights.csv"]);
    height(&request, folder.observer)?;

    let text = "A scanner flew over an island. Its points became a Delaunay mesh as they arrived, with few kept where \
                the ground is flat and all of them on the ridges. The mesh answers for the height at any place.";
    Ok(Section::new("Where is the ground?", text)
        .fact(count(land.read), "points read")
        .fact(count(land.kept), "points kept")
        .fact(count(land.triangles), "triangles")
        .fact(format!("{:.0} ms", land.seconds.mesh * 1e3), "to thin and mesh")
        .figure("land.png", "The terrain from above: water below sea level, and ground coloured by its height.")
        .command("relief scan survey.csv --flat-spacing 12 --flat-tolerance 0.1 -o land.ply -o land.png")
        .command("relief height land.ply stakes.csv -o heights.csv")
        .files(&["survey.csv", "land.ply", "stakes.csv", "heights.csv"]))
}
