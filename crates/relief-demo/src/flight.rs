//! A flight at the island with range finders, and what its pilot sees.

use relief::geom::Vec3;
use relief_draw::legend::count;
use relief_jobs::Result;
use relief_jobs::hud::{HudRequest, hud};
use relief_jobs::render::{RenderRequest, render};
use relief_jobs::sense::{SenseRequest, sense};

use crate::folder::DemoFolder;
use crate::land;
use crate::page::Section;

/// In metres each second.
const SPEED: f64 = 70.0;
const SECONDS: u32 = 11;

fn in_plan(time: f64) -> [f64; 2] {
    [60.0 + SPEED * time, 430.0 + 9.0 * time + 22.0 * (time / 2.2).sin()]
}

/// Level until the last moment, and then up and over.
fn position(time: f64) -> Vec3 {
    let needed = |time: f64| {
        let ahead = |step: i32| {
            let [x, y] = in_plan(time + f64::from(step) / 10.0);
            land::ground(x, y) + 22.0 - f64::from(step) * if step > 0 { 2.4 } else { -0.6 }
        };
        (-40..80).map(ahead).fold(55.0, f64::max)
    };
    let [x, y] = in_plan(time);
    Vec3::new(x, y, (-10..=10).map(|step| needed(time + f64::from(step) / 10.0)).sum::<f64>() / 21.0)
}

/// The time, the position and the angles about x, y and z: the nose a little below the path, banking into turns.
fn pose(time: f64) -> [f64; 7] {
    let [before, here, after] = [-0.1, 0.0, 0.1].map(|step| position(time + step));
    let heading = |step: Vec3| step.y.atan2(step.x).to_degrees();
    let step = after - before;
    let turn = heading(after - here) - heading(here - before);
    [time, here.x, here.y, here.z, -40.0 * turn, 4.0 - (step.z / step.length()).asin().to_degrees(), heading(step)]
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    let poses = (0..=10 * SECONDS).map(|tenth| pose(f64::from(tenth) / 10.0).map(|value| (value * 1e3).round() / 1e3));
    folder.write_table("path.csv", ["t", "x", "y", "z", "rx", "ry", "rz"], poses)?;
    let mut request = SenseRequest::new(folder.path("land.ply"), folder.path("path.csv"));
    request.output = folder.paths(&["ranges.csv"]);
    request.beams = [36, 14];
    request.pitch = [-90.0, 15.0];
    request.scanning = true;
    sense(&request, None, folder.observer)?;

    let mut request = HudRequest::new(folder.path("ranges.csv"));
    request.output = folder.paths(&["flight.apng", "sensed.ply"]);
    request.fps = 8.0;
    request.view.size = [560, 350];
    request.alerts.caution = Some(6.0);
    request.alerts.warning = Some(3.0);
    request.alerts.red = Some(5.0);
    request.alerts.yellow = Some(35.0);
    let flown = hud(&request, folder.observer)?;

    let mut request = RenderRequest::new([folder.path("land.ply")]);
    request.shot.output = folder.paths(&["view.png"]);
    request.shot.eye = Some(Vec3::new(200.0, 200.0, 260.0));
    request.shot.at = Some(Vec3::new(800.0, 520.0, 40.0));
    request.view.size = [800, 500];
    render(&request, folder.observer)?;

    let text = "An aircraft with range finders flew at the island, knowing nothing of it. Each return grew the mesh, \
                and the display drew what had been sensed: red at the aircraft's height, yellow just below, and \
                hatched where nothing is known. Sweeping the flight path against the mesh raised the alerts.";
    Ok(Section::new("What can I see?", text)
        .fact(count(flown.read), "ranges")
        .fact(count(flown.triangles), "triangles")
        .fact(flown.alerts.len(), "alerts")
        .fact(format!("{:.0} m", flown.min_clearance.unwrap_or_default()), "least clearance")
        .figure("flight.apng", "The pilot's display. The green circle marks where the aircraft is going.")
        .figure("view.png", "The ground that it flew over, from the left edge of this picture to the summit.")
        .command("relief sense land.ply --path path.csv --beams 36x14 --pitch -90,15 --scanning -o ranges.csv")
        .command(
            "relief hud ranges.csv --fps 8 --size 560x350 --caution 6 --warning 3 --red 5 --yellow 35 \
             -o flight.apng -o sensed.ply",
        )
        .command("relief render land.ply --eye 200,200,260 --at 800,520,40 --size 800x500 -o view.png")
        .files(&["path.csv", "ranges.csv", "sensed.ply"]))
}
