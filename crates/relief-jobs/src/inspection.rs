//! What the jobs that map a value on a surface share: their files, their findings and their errors.

use std::path::PathBuf;

use relief::align::AlignError;
use relief::geom::{Sphere, Vec3};
use relief::inspect::InspectError;
use relief_draw::Color;
use relief_draw::exhibit::{Exhibit, Finding};
use relief_draw::report::Report;
use relief_io::{MeshExport, Output};

use crate::{Error, Job, Result};

/// What a map can be written as.
pub(crate) const MAP_EXTENSIONS: &[&str] = &["ply", "glb", "gltf", "obj", "png", "html"];
/// Results and reports list at most so many findings.
pub(crate) const MOST_FINDINGS: usize = 100;
/// The colour of a part beside the one that is measured.
pub(crate) const SECOND_PART: Color = Color::rgb([150, 186, 230]);
/// That of a surface where it has no value, among bright colours.
pub(crate) const UNMEASURED: Color = Color::rgb([206, 206, 210]);

impl From<InspectError> for Error {
    fn from(error: InspectError) -> Self {
        if matches!(error, InspectError::Stopped(_)) { Self::Cancelled } else { Self::invalid(error) }
    }
}

impl From<AlignError> for Error {
    fn from(error: AlignError) -> Self {
        if matches!(error, AlignError::Stopped(_)) { Self::Cancelled } else { Self::invalid(error) }
    }
}

pub(crate) fn sphere([x, y, z, radius]: [f64; 4]) -> Sphere {
    Sphere::new(Vec3::new(x, y, z), radius)
}

pub(crate) fn made_by() -> String {
    format!("Relief {}, which is no certified medical device", env!("CARGO_PKG_VERSION"))
}

/// The name that was given to the unit of length, or else that of the inputs' own.
pub(crate) fn unit_name(given: Option<&str>, job: &Job) -> String {
    given.or(job.coordinates().unit).unwrap_or_default().to_owned()
}

/// Says why there is no result, and that the outputs are as they were.
pub(crate) fn warn_of_failure(job: &Job, reason: &str, outputs: &[PathBuf]) {
    job.warn(if outputs.is_empty() { reason.to_owned() } else { format!("{reason}. Nothing was written") });
}

/// Gives the exhibit a finding for each text, at a vertex of its first part and with an area around that.
pub(crate) fn add_findings(exhibit: &mut Exhibit, findings: impl Iterator<Item = (String, usize, f64)>) {
    let mesh = &exhibit.parts[0].mesh;
    let normals = mesh.vertex_normals();
    let least_radius = mesh.bounds().size().length() / 12.0;
    let finding = |(text, vertex, area): (String, usize, f64)| {
        Finding::new(text, mesh.vertices()[vertex], normals[vertex], least_radius.max(1.5 * area.sqrt()))
    };
    exhibit.findings = findings.map(finding).collect();
    // A part that is seen from two sides shows its first finding in the first view.
    if let Some(first) = exhibit.findings.first().filter(|_| exhibit.shows_back) {
        let corner = Vec3::new(0.25, -0.3, 0.8f64.copysign(first.toward_eye.z + 0.5));
        exhibit.toward_eye = first.toward_eye + corner;
    }
}

/// Writes the exhibit's first part with its first values under the name `property`, its picture, or its report.
pub(crate) fn write_map(
    job: &Job,
    outputs: &[Output],
    exhibit: &Exhibit,
    [property, title]: [&str; 2],
    report: impl Fn() -> Report,
) -> Result<()> {
    let part = &exhibit.parts[0];
    for output in outputs {
        job.progress("writing", None)?;
        match output.extension() {
            "png" => output.write_bytes(&exhibit.picture(title).png())?,
            "html" => output.write_bytes(report().html().as_bytes())?,
            _ => {
                let export = MeshExport::new(&part.mesh).with_property(property, &part.values[0]);
                job.write_mesh(output, export.with_colors(&exhibit.vertex_colors(0)))?;
            }
        }
    }
    Ok(())
}
