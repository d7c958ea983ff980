//! A robot arm that lifts a part over a fence, and on its way back cuts the corner between two rows of its program.

use relief_draw::legend::{number, quantity};
use relief_jobs::clash::{ClashRequest, clash};
use relief_jobs::{Error, Result};

use crate::folder::DemoFolder;
use crate::page::Section;

const HEADINGS: [&str; 6] = ["t", "waist (deg)", "shoulder (deg)", "elbow (deg)", "wrist (deg)", "grip (mm)"];
/// Every row is clear by itself.
const PROGRAM: [[f64; 6]; 7] = [
    [0.0, -50.0, 10.0, 70.0, 100.0, 20.0],
    [1.0, -50.0, 38.0, 84.0, 58.0, 20.0],
    [1.5, -50.0, 38.0, 84.0, 58.0, 4.0],
    [2.5, -50.0, 10.0, 70.0, 100.0, 4.0],
    [4.0, 50.0, 10.0, 70.0, 100.0, 4.0],
    [5.0, 50.0, 38.0, 84.0, 58.0, 20.0],
    [7.0, -50.0, 10.0, 70.0, 100.0, 20.0],
];

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    folder.output("arm.urdf")?.write_bytes(include_bytes!("arm.urdf"))?;
    folder.write_table("program.csv", HEADINGS, PROGRAM)?;
    let mut request = ClashRequest::new([folder.path("arm.urdf")]);
    request.joints = Some(folder.path("program.csv").into());
    request.rules.ignore = vec!["joined".into()];
    request.read.scale = vec![1000.0];
    request.output = folder.paths(&["arm.png", "arm.html", "arm.glb"]);
    let clashes = clash(&request, folder.observer)?;
    let worst = clashes.pairs.first().ok_or_else(|| Error::invalid("the demo's arm misses its fence"))?;
    let first = clashes.pairs.iter().filter_map(|pair| pair.first_t).fold(f64::INFINITY, f64::min);

    let text = "Every pair of parts in an assembly, through every joint's motion. This arm is clear in each row of its \
                program, but on its way back it cuts the corner over the fence. The report plays the motion in 3D.";
    Ok(Section::new("Which parts collide?", text)
        .fact(clashes.parts.len(), "parts")
        .fact(quantity(-worst.closest, "mm"), "deep at the worst")
        .fact(format!("{} s", number(first)), "until the first clash")
        .figure("arm.png", "The worst moment, between two rows. What two parts have in common is red.")
        .command(
            "relief clash arm.urdf --joints program.csv --ignore joined --scale 1000 -o arm.png -o arm.html -o arm.glb",
        )
        .command("relief view arm.urdf --joints program.csv --ignore joined")
        .files(&["arm.html", "arm.urdf", "program.csv", "arm.glb"]))
}
