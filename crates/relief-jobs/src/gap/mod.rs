//! How much room there is between two surfaces.

mod backend;
mod exhibit;
pub(crate) mod inputs;
mod joint;
mod named;
mod report;
mod request;
mod result;
mod seconds;
mod write;

use relief::gap::Study;
use relief_draw::gap::PICTURE_RANGES;
use relief_io::Output;

use crate::observer::stage;
use crate::{Job, Observer, Result, Stopwatch};
pub use backend::Backend;
use inputs::Loaded;
pub use joint::JointOptions;
pub use named::{NamedContact, PartContacts};
pub use request::{GapRequest, StudyOptions};
pub use result::Measured;
pub use seconds::GapSeconds;

const MESHES: &[&str] = &["ply", "glb", "gltf", "obj"];
const PICTURES: &[&str] = &["png", "html"];

/// How far the main map has to reach if one of `outputs` has an extension that is `coloured`.
pub(crate) fn reach(study: &Study, outputs: &[Output], coloured: &[&str]) -> f64 {
    let far = outputs.iter().any(|output| coloured.contains(&output.extension()));
    study.settings().range * if far { PICTURE_RANGES } else { 1.0 }
}

/// Measures the gap and writes the outputs.
pub fn gap(request: &GapRequest, observer: &dyn Observer) -> Result<Measured> {
    let mut job = Job::new(&request.read, observer)?;
    let mut seconds = GapSeconds::default();
    let coloured = [MESHES, PICTURES].concat();
    let outputs = job.outputs(&request.output, &[&coloured[..], &["npy", "csv"]].concat(), &request.files())?;
    let loaded = Loaded::new(request, &mut job, &mut seconds)?;

    let mut watch = Stopwatch::start();
    let options = &request.study;
    let study = &loaded.study;
    let (backend, kind) = options.backend.start(study, 1 + options.projections, &job)?;
    let maps = study.draw(reach(study, &outputs, &coloured), &*backend, &stage(observer, "mapping"))?;
    seconds.map = watch.lap();
    let gap = study.measure(&maps, &stage(observer, "refining"))?;
    seconds.refine = watch.lap();
    let mut measured = Measured::new(options, loaded, (maps, gap), kind, job.coordinates());
    if measured.gap.coincident {
        job.warn("the parts hold two copies of one solid in the same position, so they keep no distance at all");
    } else if measured.min_gap.is_none() && measured.contacts.is_empty() {
        job.warn("the parts never face each other along the direction; check their placement, or give `direction`");
    }

    // All that can fail is made before any file is touched.
    let wants = |extensions: &[&str]| outputs.iter().any(|output| extensions.contains(&output.extension()));
    let (mesh, values) = if wants(MESHES) { measured.mapped_mesh(observer)? } else { Default::default() };
    let (shape, cells) = if wants(&["npy"]) { measured.array()? } else { Default::default() };
    let page = if wants(&["html"]) {
        measured.report("Clearance report", options, &job, &*backend)?.html()
    } else {
        String::new()
    };
    for output in &outputs {
        match output.extension() {
            "png" => output.write_bytes(&measured.picture().png())?,
            "html" => output.write_bytes(page.as_bytes())?,
            "npy" => output.write_npy(&shape, &cells)?,
            "csv" => measured.write_contacts(output)?,
            _ => measured.write_mesh(&job, output, &mesh, &values)?,
        }
    }
    measured.seconds = GapSeconds { write: watch.lap(), ..seconds };
    Ok(measured)
}
