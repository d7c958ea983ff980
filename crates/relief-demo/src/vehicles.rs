//! What small vehicles send: a drone with two beams whose link drops, and a boat with one echo sounder.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use relief::geom::{Rotation, Vec3};
use relief_draw::legend::count;
use relief_jobs::Result;
use relief_jobs::hud::{HudRequest, Level, Vehicle, hud};

use crate::folder::DemoFolder;
use crate::land;
use crate::page::Section;

/// The reach of the drone's range finders and the step in which their ranges are found, in metres.
const REACH: f64 = 120.0;
const RANGE_STEP: f64 = 0.5;
/// The drone's flight ends at this time, and its link is down between these.
const DRONE_SECONDS: u32 = 66;
const OUTAGE: [f64; 2] = [22.0, 28.0];
/// The longitude and latitude of the harbour's x = 0, y = 0, and the metres in a degree of each there.
const HARBOUR: [f64; 2] = [-5.2, 49.9];
const METRES_PER_DEGREE: [f64; 2] = [71_845.0, 111_227.0];
/// How deep the boat's transducer hangs.
const TRANSDUCER: f64 = 0.4;

/// Back and forth over the coast at one height, then inland toward a hill.
fn drone_position(time: f64) -> Vec3 {
    let sweep = (1.0 - time / 62.0).clamp(0.0, 0.55) * 130.0 * (time / 3.6).sin();
    Vec3::new(250.0 + 3.5 * time + 0.013 * time * time, 470.0 + sweep, 44.0)
}

fn drone_rows() -> impl Iterator<Item = [f64; 12]> {
    let times = (0..=5 * DRONE_SECONDS).map(|step| f64::from(step) / 5.0);
    times.filter(|time| !(OUTAGE[0]..OUTAGE[1]).contains(time)).flat_map(|time| {
        let position = drone_position(time);
        let way = drone_position(time + 0.1) - position;
        let turn = Rotation::about(Vec3::Z, way.y.atan2(way.x).to_degrees());
        [Vec3::X, Vec3::new(0.0, 0.0, -1.0)].map(|beam| {
            let is_under = |range: &f64| {
                let Vec3 { x, y, z } = position + turn.apply(beam) * *range;
                z <= land::ground(x, y).max(0.0)
            };
            let range = (1..(REACH / RANGE_STEP) as u32).map(|step| f64::from(step) * RANGE_STEP).find(is_under);
            let Vec3 { x, y, z } = position;
            let [qx, qy, qz, qw] = turn.quaternion();
            let row = [time, x, y, z, qx, qy, qz, qw, beam.x, beam.y, beam.z, range.unwrap_or(0.0)];
            row.map(|value| (value * 1e4).round() / 1e4)
        })
    })
}

/// A channel that shoals toward the north, with a bank beside it.
fn depth(x: f64, y: f64) -> f64 {
    let bank = 7.5 * (-((x - 230.0) / 48.0).powi(2) - ((y - 105.0) / 34.0).powi(2)).exp();
    let channel = 4.0 * (-((x - 95.0 - 0.25 * y) / 40.0).powi(2)).exp();
    (11.0 - 0.028 * y + channel - bank + 0.7 * land::noise(x / 55.0, y / 55.0)[0]).max(0.7)
}

/// Lines 14 m apart at 2.5 m/s, joined by half circles.
fn boat_position(time: f64) -> [f64; 2] {
    const LENGTH: f64 = 320.0;
    const RADIUS: f64 = 7.0;
    let leg = LENGTH + PI * RADIUS;
    let line = (2.5 * time / leg).floor();
    let along = 2.5 * time - line * leg;
    let angle = ((along - LENGTH) / RADIUS).max(0.0);
    let x = along.min(LENGTH) + RADIUS * angle.sin();
    let y = RADIUS * (2.0 * line + 1.0 - angle.cos()) + 0.8 * (TAU * time / 47.0).sin();
    [if line % 2.0 == 0.0 { x } else { LENGTH - x }, y]
}

/// A fix and a depth each second, in NMEA 0183.
fn boat_log() -> String {
    let mut log = String::new();
    for second in 0..1850 {
        let [x, y] = boat_position(second.into());
        let lon = -(HARBOUR[0] + x / METRES_PER_DEGREE[0]);
        let lat = HARBOUR[1] + y / METRES_PER_DEGREE[1];
        let [lon, lat] = [lon, lat].map(|degrees| 100.0 * degrees.trunc() + 60.0 * degrees.fract());
        let clock = format!("10{:02}{:02}.00", second / 60, second % 60);
        let fix = format!("GPGGA,{clock},{lat:.5},N,{lon:011.5},W,1,11,0.8,1.2,M,51.0,M,,");
        for body in [fix, format!("SDDPT,{:.2},{TRANSDUCER},", depth(x, y) - TRANSDUCER)] {
            _ = write!(log, "${body}*{:02X}\r\n", body.bytes().fold(0, |sum, byte| sum ^ byte));
        }
    }
    log
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    let headings = ["t", "x", "y", "z", "qx", "qy", "qz", "qw", "dx", "dy", "dz", "range"];
    folder.write_table("drone.csv", headings, drone_rows())?;
    let mut request = HudRequest::new(folder.path("drone.csv"));
    request.output = folder.paths(&["drone.apng"]);
    request.alerts.vehicle = Some(Vehicle::Drone);
    request.fps = 0.5;
    request.view.size = [560, 400];
    request.cockpit.map = Some(relief_jobs::hud::MapLayout::Full);
    let drone = hud(&request, folder.observer)?;

    folder.output("harbour.nmea")?.write_bytes(boat_log().as_bytes())?;
    let mut request = HudRequest::new(folder.path("harbour.nmea"));
    request.output = folder.paths(&["seabed.ply"]);
    request.chart = Some(folder.path("chart.png"));
    let boat = hud(&request, folder.observer)?;

    let text = "A drone had one beam ahead and one down. So few returns make little ground, and the moving map shows \
                just where they lie. Its link dropped for six seconds, which crossed the display out, and its alerts \
                came from how fast the ranges fell. A boat's fixes and depths became a chart, placed on Earth.";
    let outages = drone.alerts.iter().filter(|alert| alert.level == Level::Stale).count();
    Ok(Section::new("What have I covered?", text)
        .fact(drone.alerts.len() - outages, "alerts of terrain")
        .fact(outages, "lost link")
        .fact(count(boat.kept), "soundings")
        .fact(format!("{:.1} m", boat.min_clearance.unwrap_or_default()), "least depth")
        .figure("drone.apng", "The drone's moving map, with its track and its returns.")
        .figure("chart.png", "The boat's chart. Between its lines the depth is a guess, and is shown darker.")
        .command("relief hud drone.csv --vehicle drone --map full --fps 0.5 --size 560x400 -o drone.apng")
        .command("relief hud harbour.nmea --chart chart.png -o seabed.ply")
        .files(&["drone.csv", "harbour.nmea", "seabed.ply"]))
}
