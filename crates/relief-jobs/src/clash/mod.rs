//! Which parts of an assembly clash or come near, at rest or as its joints move.

pub(crate) mod exhibit;
mod joints;
mod prepared;
mod report;
mod request;
mod result;

use exhibit::OVERLAP;
pub use prepared::PreparedAssembly;
use relief_io::{Output, PartExport};
pub use request::{ClashRequest, PairRules};
pub use result::{ClashPair, Clashes};

use crate::{Job, Observer, Result};

/// Checks every pair and writes the outputs.
pub fn clash(request: &ClashRequest, observer: &dyn Observer) -> Result<Clashes> {
    let mut job = Job::new(&request.read, observer)?;
    let outputs = job.outputs(&request.output, &["csv", "glb", "png", "html"], &request.files())?;
    let wants = |extension: &str| outputs.iter().any(|output| output.extension() == extension);
    let mut prepared = PreparedAssembly::read(&request.inputs, &mut job)?;
    prepared.unit = request.unit_name.clone().unwrap_or(prepared.unit);
    let options = prepared.options(&request.rules)?;
    let motion = joints::motion(prepared.assembly().mechanism(), request.joints.as_ref(), &mut job)?;
    let clashes = prepared.check(motion, options, observer)?;
    if let Some(ClashPair { a, b, .. }) = clashes.pairs.iter().find(|pair| pair.clash().coincident) {
        job.warn(format!(
            "\"{a}\" and \"{b}\" hold two copies of one solid in the same position, so they keep no distance"
        ));
    }

    // All that can fail is made before any file is touched.
    let page = if wants("html") { clashes.report(&request.rules.ignore, observer)?.html() } else { String::new() };
    for output in &outputs {
        job.progress("writing", None)?;
        match output.extension() {
            "png" => output.write_bytes(&clashes.picture()?.png())?,
            "html" => output.write_bytes(page.as_bytes())?,
            "glb" => write_assembly(&clashes, output, &job)?,
            _ => {
                let mut file = output.create()?;
                clashes.write_csv(&mut file)?;
                file.finish()?;
            }
        }
    }
    Ok(clashes)
}

/// The parts as they stand at the worst moment, with those that fail in red.
fn write_assembly(clashes: &Clashes, output: &Output, job: &Job) -> Result<()> {
    let mut colors = clashes.colors();
    clashes.failing().flat_map(|pair| pair.clash().parts).for_each(|part| colors[part] = OVERLAP);
    let poses = clashes.prepared.assembly().poses(&clashes.worst_values());
    let part = |index: usize| {
        let color = colors[index].to_rgb();
        PartExport { name: &clashes.parts[index], mesh: &clashes.prepared.meshes()[index], pose: poses[index], color }
    };
    Ok(output.write_assembly(&(0..poses.len()).map(part).collect::<Vec<_>>(), &job.georeference())?)
}
