//! A school that is cleared through its doors.

use relief::geom::Vec3;
use relief_draw::legend::count;
use relief_jobs::walk::{WalkRequest, Walked, walk};
use relief_jobs::{Result, Silent};
use relief_sim::TICK;

use crate::folder::DemoFolder;
use crate::page::Section;

const PUPILS: usize = 180;
/// The middle of the corridor, and the meeting place in the yard.
const START: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const GOAL: Vec3 = Vec3::new(3.0, -12.0, 0.0);

fn drill(folder: &DemoFolder, ticks: u64, picture: &str, eye: Option<Vec3>) -> Result<Walked> {
    let mut request = WalkRequest::default();
    request.scene = Some(folder.path("school.toml").into());
    request.output = folder.paths(&[picture]);
    request.start = Some(START);
    request.goal = Some(GOAL);
    request.wander.crowd = Some(PUPILS);
    request.wander.ticks = Some(ticks);
    request.eye = eye;
    request.at = Some(Vec3::new(0.0, -1.5, 0.0));
    // Those who are still inside are the point of the first picture, and need no warning.
    walk(&request, if eye.is_some() { &Silent } else { folder.observer })
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    folder.output("school.toml")?.write_bytes(include_bytes!("school.toml"))?;
    let early = drill(folder, 600, "drill.png", Some(Vec3::new(-5.0, -17.0, 16.0)))?;
    let whole = drill(folder, 9000, "cleared.png", None)?;
    let text = "A school is cleared. Each pupil finds a way round the desks and out by the door, and gives way to those \
                who are ahead. The main door slides open after a second.";
    let mean = whole.steps as f64 * TICK / PUPILS as f64;
    let command = "relief walk school.toml --from 0,1,0 --to 3,-12,0 --crowd 180";
    Ok(Section::new("How do we get out?", text)
        .fact(format!("{} of {PUPILS}", count(whole.arrived.unwrap_or(0))), "reach the meeting place")
        .fact(format!("{mean:.0} s"), "on the way, on average")
        .fact(format!("{:.0} ms", whole.seconds.walk * 1e3), "to find the ways and walk them")
        .figure("drill.png", &format!("After ten seconds, when {} have left.", early.arrived.unwrap_or(0)))
        .figure("cleared.png", "Everyone's track.")
        .command(&format!("{command} --ticks 600 --eye -5,-17,16 --at 0,-1.5,0 -o drill.png"))
        .command(&format!("{command} --ticks 9000 -o cleared.png"))
        .files(&["school.toml"]))
}
