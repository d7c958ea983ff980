//! A vehicle's ground clearance along a rough track, and a lever that swings past a bracket.

use relief::geom::{Aabb, Mesh, Motion, Pose, Rotation, Vec3, shapes};
use relief::random::Random;
use relief_draw::legend::count;
use relief_jobs::gap::gap;
use relief_jobs::{Error, Result};

use crate::folder::DemoFolder;
use crate::land::noise;
use crate::page::Section;

/// Where the track's survey starts, as a projected reference system would have it.
const CORNER: Vec3 = Vec3::new(512_300.0, 5_403_800.0, 420.0);
/// Half the wheelbase and half the track of the vehicle, in metres.
const WHEELS: [f64; 2] = [1.3, 0.8];

/// The track's middle, this far east of the corner.
fn middle(east: f64) -> f64 {
    6.0 + 2.2 * (east / 4.5).sin()
}

/// The height of rolling ground with two ruts, and stones between and beside them.
fn ground(east: f64, north: f64) -> f64 {
    let aside = (north - middle(east)).abs() / (0.49 * (east / 4.5).cos()).hypot(1.0);
    let rut = (-((aside - WHEELS[1]) / 0.33).powi(2)).exp();
    let lumps =
        noise(east + 0.7 * north, north - 0.7 * east)[0] + noise(1.7 * east - 0.5 * north, 1.7 * north + 0.5 * east)[0];
    let stones = (lumps - 0.7).max(0.0).sqrt() * 0.22 * (1.0 - rut);
    0.45 * noise(east / 6.0, north / 9.0)[0] + 0.015 * noise(east * 4.0, north * 4.0)[0] - 0.09 * rut + stones
}

/// The pose of a vehicle whose four wheels stand on the ground.
fn standing(east: f64) -> Pose {
    let heading = Vec3::new(0.02, middle(east + 0.01) - middle(east - 0.01), 0.0);
    let ahead = heading / heading.length();
    let [a, b, c, d] = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[x, y]| {
        let at = Vec3::new(east, middle(east), 0.0) + ahead * (x * WHEELS[0]) + Vec3::Z.cross(ahead) * (y * WHEELS[1]);
        at + Vec3::Z * ground(at.x, at.y)
    });
    let forward = a + b - c - d;
    let left = a + c - b - d;
    let up = forward.cross(left);
    let axes = [forward, up.cross(forward), up].map(|axis| axis / axis.length());
    Pose::new(Rotation::from_rows(axes).unwrap_or_default().inverse(), CORNER + (a + b + c + d) / 4.0)
}

fn boxes(corners: &[[[f64; 3]; 2]]) -> Result<Mesh> {
    corners.iter().try_fold(Mesh::default(), |mut all, &[low, high]| {
        all.append(&shapes::cuboid(Aabb::new(low.into(), high.into())).map_err(Error::invalid)?);
        Ok(all)
    })
}

/// A body with two axles and their differentials, without the wheels, which are meant to touch.
fn vehicle() -> Result<Mesh> {
    let mut body = boxes(&[
        [[-2.0, -0.85, 0.46], [2.0, 0.85, 1.2]],
        [[-1.36, -0.68, 0.33], [-1.24, 0.68, 0.47]],
        [[1.24, -0.68, 0.33], [1.36, 0.68, 0.47]],
    ])?;
    for along in [-WHEELS[0], WHEELS[0]] {
        body.append(&shapes::sphere(Vec3::new(along, 0.0, 0.39), 0.15, 12).map_err(Error::invalid)?);
    }
    Ok(body)
}

/// The mechanical guide's example: the lever clears the bracket at both ends of its swing, but not between them.
fn write_linkage(folder: &DemoFolder) -> Result<()> {
    let mut bracket = boxes(&[[[-50.0, -15.0, -4.0], [70.0, 70.0, 0.0]], [[52.0, 14.0, 0.0], [62.0, 24.0, 5.5]]])?;
    bracket.append(&shapes::sphere(Vec3::new(20.0, 42.0, 0.0), 6.4, 48).map_err(Error::invalid)?);
    folder.write_mesh("bracket.stl", &bracket)?;
    folder.write_mesh("lever.stl", &boxes(&[[[-8.0, -5.0, 6.0], [64.0, 5.0, 10.0]]])?)?;
    folder.write_table("swing.csv", ["t", "rz"], [[0.0, 0.0], [2.0, 120.0]])
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    write_linkage(folder)?;
    let mut random = Random::new(1);
    let survey = (0..300 * 120).map(|nth| {
        let [east, north] = [nth / 120, nth % 120].map(|step| (f64::from(step) + random.between(0.1, 0.9)) / 10.0);
        (CORNER + Vec3::new(east, north, ground(east, north))).to_array().map(|value| (value * 1e3).round() / 1e3)
    });
    folder.write_table("track.csv", ["Easting (m)", "Northing (m)", "Height (m)"], survey)?;
    folder.write_mesh("vehicle.stl", &vehicle()?)?;
    let drive = Motion::new((0..=96).map(|nth| f64::from(nth) / 8.0).map(|t| (t, standing(3.0 + 2.0 * t))));
    folder.output("drive.csv")?.write_motion(&drive.map_err(Error::invalid)?)?;
    let mut request = folder.study(["track.csv", "vehicle.stl"], "m", &["drive.png", "drive.html"]);
    request.study = request.study.with_lengths(0.025, 0.2, 0.05);
    request.study.motion = Some(folder.path("drive.csv").into());
    let swept = gap(&request, folder.observer)?;

    let text = "The same job on scanned ground, at survey coordinates: a vehicle drives along a rutted track, and the \
                ground keeps the least clearance that its underside ever had there.";
    Ok(Section::new("Will it ground?", text)
        .fact(count(swept.poses), "poses")
        .fact(swept.length(swept.closest), "at the closest")
        .fact(swept.contacts.len(), "places within 5 cm")
        .figure("drive.png", "The track from above. The differentials leave the line along its middle.")
        .command("relief gap track.csv vehicle.stl --motion drive.csv --cell 0.025 --range 0.2 --contact 0.05 -o drive.png -o drive.html")
        .files(&["drive.html", "track.csv", "vehicle.stl", "drive.csv"]))
}
