//! The gap between two jaws at rest, then five loops of chewing and a crown adjusted to them and checked.

use relief::dental::Movement;
use relief::geom::Vec3;
use relief::motion::Carry;
use relief_draw::legend::count;
use relief_jobs::adjust::{AdjustRequest, adjust};
use relief_jobs::articulate::{ArticulateRequest, articulate};
use relief_jobs::gap::gap;
use relief_jobs::thickness::{ThicknessRequest, thickness};
use relief_jobs::{Error, Result};

use crate::folder::DemoFolder;
use crate::page::Section;
use crate::teeth;

pub(super) fn at_rest(folder: &DemoFolder) -> Result<Section> {
    let bite = gap(&folder.study(["lower.ply", "upper.ply"], "mm", &["bite.png", "bite.html"]), folder.observer)?;

    let triangles = bite.mesh().faces().len() + bite.study().moving().bvh().mesh().faces().len();
    let text = "Two arches of teeth are closed on each other. A distance map colours the lower one by the room that is \
                left above it, and numbers every place at which they touch.";
    Ok(Section::new("How much room is left?", text)
        .fact(count(triangles), "triangles")
        .fact(bite.contacts.len(), "contacts")
        .fact(bite.length(bite.closest), "at the closest")
        .fact(format!("{:.0} ms", bite.seconds.map * 1e3), "to map both jaws")
        .figure("bite.png", "The lower jaw from above. Red touches, yellow is near, and blue is well clear.")
        .command("relief gap lower.ply upper.ply --unit-name mm -o bite.png -o bite.html")
        .files(&["bite.html", "upper.ply", "lower.ply"]))
}

pub(super) fn chewing(folder: &DemoFolder) -> Result<Section> {
    folder.write_mesh("crown.stl", &teeth::crown().map_err(Error::invalid)?)?;
    let mut request = ArticulateRequest::new(folder.path("upper.ply"), folder.path("lower.ply"));
    request.movement = Movement::Chew;
    request.loops = 5;
    request.output = folder.paths(&["chewing.csv"]);
    articulate(&request, folder.observer)?;

    let mut request = AdjustRequest::new(folder.path("crown.stl"), folder.path("upper.ply"));
    request.output = folder.paths(&["adjusted.stl", "adjusted.png", "crown.html"]);
    request.clearance = 0.05;
    request.min_thickness = 0.8;
    request.study = request.study.with_lengths(0.05, 0.8, 0.1).with_direction(Vec3::Z);
    request.study.motion = Some(folder.path("chewing.csv").into());
    request.study.carry = Carry::Fixed;
    request.study.unit_name = Some("mm".into());
    let crown = adjust(&request, folder.observer)?;
    folder.output("crown.png")?.write_bytes(&crown.before.picture().png())?;

    let text = "A virtual articulator chews five times, guided by the teeth. A new crown is too high, and collides on the \
                way in and out as well as at rest. Its surface moves back until it clears through the whole motion.";
    Ok(Section::new("Does it clear while chewing?", text)
        .fact(count(crown.poses), "poses")
        .fact(crown.before.length(crown.closest_before), "at the closest before")
        .fact(crown.after.length(crown.closest_after), "at the closest after")
        .fact(crown.after.measure(crown.removed_volume, '³'), "taken away")
        .figure("crown.png", "Before: each place's least gap over all five loops.")
        .figure("adjusted.png", "After: still in contact, and nowhere in collision.")
        .command("relief articulate upper.ply lower.ply --movement chew --loops 5 -o chewing.csv")
        .command(
            "relief adjust crown.stl upper.ply --motion chewing.csv --carry fixed --direction 0,0,1 --cell 0.05 --range 0.8 \
             --contact 0.1 --clearance 0.05 --min-thickness 0.8 --unit-name mm -o adjusted.stl -o adjusted.png -o crown.html",
        )
        .files(&["crown.html", "crown.stl", "chewing.csv", "adjusted.stl"]))
}

pub(super) fn checked(folder: &DemoFolder) -> Result<Section> {
    let mut request = ThicknessRequest::new(folder.path("adjusted.stl"));
    request.require = Some(0.5);
    request.unit_name = Some("mm".into());
    request.output = folder.paths(&["walls.png", "walls.html"]);
    let walls = thickness(&request, folder.observer)?;

    folder.write_mesh("die.stl", &teeth::die().map_err(Error::invalid)?)?;
    let mut request = folder.study(["die.stl", "adjusted.stl"], "mm", &["cement.html"]);
    request.study = request.study.with_lengths(0.05, 0.06, 0.01).with_direction(Vec3::Z);
    request.study.exact = true;
    let cement = gap(&request, folder.observer)?;

    let text = "Before it is milled, the adjusted crown's walls are measured along their normals, and the room for \
                cement is mapped between it and its die.";
    Ok(Section::new("Is it thick enough?", text)
        .fact(cement.length(walls.min_thickness), "at the thinnest")
        .fact(cement.length(cement.closest), "of cement at the least")
        .figure("walls.png", "The crown from two sides. Its wall thins toward the margin.")
        .command("relief thickness adjusted.stl --require 0.5 --unit-name mm -o walls.png -o walls.html")
        .command(
            "relief gap die.stl adjusted.stl --exact --direction 0,0,1 --cell 0.05 --range 0.06 --contact 0.01 \
             --unit-name mm -o cement.html",
        )
        .files(&["walls.html", "cement.html", "die.stl"]))
}
