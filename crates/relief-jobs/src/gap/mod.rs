//! How much room there is between two surfaces: `relief gap`.

mod backend;
pub(crate) mod inputs;
mod pair;
mod report;
pub(crate) mod result;
mod write;

use relief::gap::Study;
use relief_draw::gap::PICTURE_RANGES;
use relief_io::Output;

use crate::{Job, Observer, Result, Stopwatch};
pub use backend::Backend;
pub use inputs::{GapOptions, Source};
pub use pair::{Pair, Setup};
pub use result::{Area, Balance, Contact, Measured, Seconds};

/// Passes the progress of a stage to the observer, and its wish to stop back.
pub(crate) fn stage<'a>(observer: &'a dyn Observer, name: &'a str) -> impl Fn(f64) -> bool + Sync + 'a {
    move |share| {
        observer.progress(name, (share > 0.0).then_some(share));
        !observer.is_cancelled()
    }
}

/// How far the main map has to reach for these outputs.
pub(crate) fn reach(options: &GapOptions, study: &Study, outputs: &[Output], coloured: &[&str]) -> f64 {
    let far = options.for_picture || outputs.iter().any(|output| coloured.contains(&output.extension()));
    study.settings().range * if far { PICTURE_RANGES } else { 1.0 }
}

/// Reads and prepares the parts and the motion, for a caller that asks its own questions.
pub fn study(options: &GapOptions, observer: &dyn Observer) -> Result<Study> {
    Ok(options.load(&mut Job::new(&options.read, observer)?, &mut Seconds::default())?.study)
}

/// Measures the gap and writes the outputs: the fixed part with its values (`.ply`, `.glb`, `.gltf`, `.obj`), its
/// picture (`.png`), the map's cells (`.npy`), the contacts (`.csv`) and a report (`.html`).
pub fn gap(options: &GapOptions, observer: &dyn Observer) -> Result<Measured> {
    let (mut job, mut seconds) = (Job::new(&options.read, observer)?, Seconds::default());
    let extensions = ["ply", "glb", "gltf", "obj", "png", "html", "npy", "csv"];
    let outputs = job.outputs(&options.outputs, &extensions, &options.inputs())?;
    let loaded = options.load(&mut job, &mut seconds)?;

    let (mut watch, study) = (Stopwatch::start(), &loaded.study);
    let (backend, kind) = options.backend.start(study, 1 + options.study.projections, &job)?;
    let maps = study.draw(reach(options, study, &outputs, &extensions[..6]), &*backend, &stage(observer, "mapping"))?;
    seconds.map = watch.lap();
    let gap = study.measure(&maps, &stage(observer, "refining"))?;
    seconds.refine = watch.lap();
    let mut measured = Measured::new(options, loaded, (maps, gap), kind, job.place());
    if measured.min_gap.is_none() {
        job.warn("the parts never face each other along the direction; check their placement, or give `direction`");
    }

    // All that can fail is made before any file is touched.
    let wants = |extensions: &[&str]| outputs.iter().any(|output| extensions.contains(&output.extension()));
    let values = if wants(&extensions[..4]) { measured.vertex_gaps(observer)? } else { Vec::new() };
    let (shape, cells) = if wants(&["npy"]) { measured.array()? } else { Default::default() };
    let page = if wants(&["html"]) { measured.report(options, &job, &*backend)?.html() } else { String::new() };
    for output in &outputs {
        match output.extension() {
            "png" => output.write_bytes(&measured.picture().png())?,
            "html" => output.write_bytes(page.as_bytes())?,
            "npy" => output.write_npy(&shape, &cells)?,
            "csv" => measured.write_contacts(output)?,
            _ => measured.write_mesh(&job, output, &values)?,
        }
    }
    measured.seconds = Seconds { write: watch.lap(), ..seconds };
    Ok(measured)
}
