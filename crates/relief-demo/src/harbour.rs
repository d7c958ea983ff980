//! A boat's log of a harbour, and its depth chart.

use std::f64::consts::TAU;
use std::fmt::Write;

use relief::random::Random;
use relief_draw::legend::{count, quantity};
use relief_jobs::Result;
use relief_jobs::scan::{ScanRequest, scan};

use crate::folder::DemoFolder;
use crate::land::noise;
use crate::page::Section;

/// The longitude and latitude of the harbour's south-west corner, and the metres in a degree there.
const CORNER: [f64; 2] = [8.42, 54.61];
const PER_DEGREE: [f64; 2] = [64_600.0, 111_320.0];
/// The boat runs so many lines to and fro, this many metres apart, at a metre and a half between soundings.
const LINES: u32 = 25;
const LINE_SPACING: f64 = 10.0;
const STEP: f64 = 1.5;
const DRAFT: f64 = 0.3;
/// The seconds after midnight at which it sets out.
const START: u32 = 9 * 3600;

/// The depth under the chart's datum: a shelving basin, a dredged channel and a shoal.
fn depth(x: f64, y: f64) -> f64 {
    let channel = 3.5 * (-((y - 70.0 - 25.0 * (x / 90.0).sin()) / 22.0).powi(2)).exp();
    let shoal = 2.4 * (-((x - 270.0).hypot(y - 150.0) / 24.0).powi(2)).exp();
    1.2 + x / 110.0 + 0.4 * noise(x / 60.0, y / 60.0)[0] + channel - shoal
}

fn tide(second: u32) -> f64 {
    1.6 + 1.4 * (TAU * f64::from(second) / 44_700.0).sin()
}

fn clock(second: u32) -> String {
    format!("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
}

/// A sounding each second. Moored boats keep the lines out of the north-west, and one echo in 150 is false.
fn log() -> String {
    let mut random = Random::new(5);
    let mut text = String::from("time,latitude,longitude,depth (m)\n");
    let mut second = START;
    for line in 0..LINES {
        let west = if line < 15 { 0.0 } else { 190.0 };
        let steps = ((380.0 - west) / STEP) as u32;
        for step in 0..=steps {
            let x = west + STEP * f64::from(if line % 2 == 0 { step } else { steps - step });
            let y = LINE_SPACING * f64::from(line) + 2.0 * noise(x / 40.0, f64::from(line) * 3.0)[0];
            let fault = if random.below(150) == 0 { [0.0, 2.0][random.below(2)] } else { 1.0 };
            let sounded = fault * (depth(x, y) + tide(second) - DRAFT + random.between(-0.03, 0.03));
            let [longitude, latitude] = [CORNER[0] + x / PER_DEGREE[0], CORNER[1] + y / PER_DEGREE[1]];
            _ = writeln!(text, "{},{latitude:.7},{longitude:.7},{sounded:.2}", clock(second));
            second += 1;
        }
    }
    text
}

pub(super) fn run(folder: &DemoFolder) -> Result<Section> {
    folder.output("soundings.csv")?.write_bytes(log().as_bytes())?;
    let levels = (8 * 3600..=12 * 3600).step_by(600).map(|second| format!("{},{:.2}\n", clock(second), tide(second)));
    folder.output("tide.csv")?.write_bytes(format!("time,level (m)\n{}", levels.collect::<String>()).as_bytes())?;
    let mut request = ScanRequest::new([folder.path("soundings.csv")]);
    request.cleaning.despike = true;
    request.cleaning.tide = Some(folder.path("tide.csv"));
    request.cleaning.draft = Some(DRAFT);
    request.export.pixels = Some(1000);
    request.output = folder.paths(&["harbour.png"]);
    let bed = scan(&request, folder.observer)?;

    let text = "A boat ran lines across a harbour with an echo sounder while the tide fell. Its false echoes are dropped, \
                and its depths brought to the chart's datum. The chart shows where it went, and where the bed is only guessed.";
    Ok(Section::new("How deep is the harbour?", text)
        .fact(count(bed.read), "soundings")
        .fact(bed.spikes, "false echoes dropped")
        .fact(quantity(-bed.bounds.max[2], "m"), "at the shoalest")
        .figure("harbour.png", "Depths under the datum. The hatched bed lies far from any sounding.")
        .command("relief scan soundings.csv --despike --tide tide.csv --draft 0.3 -o harbour.png")
        .files(&["soundings.csv", "tide.csv"]))
}
