//! Bringing two jaws into occlusion.

use std::path::PathBuf;

use relief::dental::{BiteMiss, register_bites, settle};
use relief::gap::CpuMaps;
use relief::geom::{Mesh, Pose, Vec3};
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{MESH_EXTENSIONS, Output, ReadOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gap::inputs::{Loaded, parts};
use crate::gap::{Backend, Measured, NamedContact, PartContacts, StudyOptions, reach};
use crate::inspection::warn_of_failure;
use crate::observer::stage;
use crate::shape::Given;
use crate::{CoordinateSystem, Data, Error, Job, MeshOrCloud, Observer, Result};

/// Move the lower jaw into occlusion, by buccal scans or until it rests on the upper.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct OccludeRequest {
    /// The upper jaw, which stays.
    pub upper: Data<Mesh>,
    /// The lower jaw: anywhere if there is a bite, and otherwise nearly in place.
    pub lower: Data<Mesh>,
    /// The lower jaw, moved (.ply .obj .stl .glb .gltf), its pose (.csv), a picture of the contacts (.png) or a report
    /// (.html). Nothing is written unless the jaws fit.
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// A scan of both jaws' outer sides, closed. It may lie anywhere.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub bite: Vec<Data<MeshOrCloud>>,
    /// Without a bite, how far the jaws may sink into each other, as teeth give way.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::non_negative))]
    pub overlap: f64,
    /// The way from the upper jaw to the lower. By default across the occlusal plane, or found from the surfaces.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z", value_parser = values::vector))]
    pub direction: Option<Vec3>,
    /// What pictures and reports call the unit of length, such as mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub unit_name: Option<String>,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl OccludeRequest {
    /// These jaws without a bite, writing no file.
    pub fn new(upper: impl Into<Data<Mesh>>, lower: impl Into<Data<Mesh>>) -> Self {
        Self { upper: upper.into(), lower: lower.into(), ..Self::default() }
    }
}

/// The lower jaw's pose in occlusion.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Occluded {
    /// Whether there is one.
    pub fitted: bool,
    /// Why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The four rows of the matrix that takes the lower jaw there.
    pub matrix: [[f64; 4]; 4],
    /// With several bites, the root mean square of how far the pose is from what each says of its own teeth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<f64>,
    /// The least distance between the jaws there, or minus the depth of their overlap.
    pub closest: Option<f64>,
    /// Their contacts, on the upper jaw and the deepest first.
    pub contacts: Vec<NamedContact>,
    /// The contacts summed for each named tooth that has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartContacts>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// The same as the matrix.
    #[serde(skip)]
    pub pose: Pose,
    /// The lower jaw there.
    #[serde(skip)]
    pub lower: std::sync::Arc<Mesh>,
    /// The gap from the upper jaw to that, if they fit.
    #[serde(skip)]
    pub gap: Option<Measured>,
}

/// Brings the jaws together and, if they fit, writes the outputs.
pub fn occlude(request: &OccludeRequest, observer: &dyn Observer) -> Result<Occluded> {
    let mut job = Job::new(&request.read, observer)?;
    let jaws = [&request.upper, &request.lower].into_iter().filter_map(Data::path);
    let inputs: Vec<_> = jaws.chain(request.bite.iter().filter_map(Data::path)).collect();
    let outputs = job.outputs(&request.output, &[MESH_EXTENSIONS, &["csv", "png", "html"]].concat(), &inputs)?;
    if request.overlap != 0.0 && !request.bite.is_empty() {
        return Err(Error::invalid("`overlap` does not apply with `bite`, whose pose is kept as it is"));
    }
    let jaws = [
        Given::read_mesh(&request.upper, &mut job, "the upper jaw")?,
        Given::read_mesh(&request.lower, &mut job, "the lower jaw")?,
    ];
    jaws[1].check_textures(&outputs)?;
    let bites =
        request.bite.iter().map(|bite| Given::read_shape(bite, &mut job, "a bite")).collect::<Result<Vec<_>>>()?;
    let mut spread = None;
    let (pose, reason) = if bites.is_empty() {
        let [upper, lower] = parts(&jaws)?;
        let rest = settle(upper, lower, request.overlap, request.direction, &stage(observer, "closing"))?;
        (rest.pose, rest.unsettled.map(|unsettled| unsettled.to_string()))
    } else {
        let meshes: Vec<&Mesh> = bites.iter().map(|bite| &*bite.mesh).collect();
        let found = register_bites(&jaws[0].mesh, &jaws[1].mesh, &meshes, &stage(observer, "aligning"))?;
        if found.is_ambiguous {
            job.warn("a bite fits a jaw equally well in several places, so look at the result; scan more teeth");
        }
        spread = (bites.len() > 1).then_some(found.spread);
        (found.pose, found.miss.map(|miss| explain(miss, &bites)))
    };

    let [upper, lower] = jaws;
    let lower = lower.posed(pose);
    let moved = lower.mesh.clone();
    let gap = match &reason {
        None => Some(measure_and_write([upper, lower], pose, request, &outputs, &job)?),
        Some(reason) => {
            let advice = if bites.is_empty() { "; put it nearly in place first, or give `bite`" } else { "" };
            warn_of_failure(&job, &format!("no occlusion: {reason}{advice}"), &request.output);
            None
        }
    };
    Ok(Occluded {
        fitted: reason.is_none(),
        reason,
        matrix: pose.matrix(),
        spread,
        closest: gap.as_ref().map(|gap| gap.closest),
        contacts: gap.as_ref().map(|gap| gap.contacts.clone()).unwrap_or_default(),
        parts: gap.as_ref().map(|gap| gap.parts.clone()).unwrap_or_default(),
        coordinates: job.coordinates(),
        pose,
        lower: moved,
        gap,
    })
}

fn explain(miss: BiteMiss, bites: &[Given]) -> String {
    match miss {
        BiteMiss::Neither(nth, misfit) => format!("{} fits neither jaw: {misfit}", bites[nth].name),
        BiteMiss::NoUpper(nth) => format!("{} fits the lower jaw, but shows too little of the upper", bites[nth].name),
        BiteMiss::NoLower(nth) => format!("{} fits the upper jaw, but shows too little of the lower", bites[nth].name),
        _ => "the bites put the lower jaw in different places, so it moved between them".to_owned(),
    }
}

/// The lower jaw has been moved by `pose`.
fn measure_and_write(
    jaws: [Given; 2],
    pose: Pose,
    request: &OccludeRequest,
    outputs: &[Output],
    job: &Job,
) -> Result<Measured> {
    let options = StudyOptions {
        direction: request.direction,
        upper: Some(relief::dental::Upper::Fixed),
        unit_name: request.unit_name.clone(),
        ..StudyOptions::default()
    };
    let loaded = Loaded::prepare(jaws, None, &options, job)?;
    let study = &loaded.study;
    let maps = study.draw(reach(study, outputs, &["png", "html"]), &CpuMaps, &stage(job.observer(), "mapping"))?;
    let gap = study.measure(&maps, &stage(job.observer(), "refining"))?;
    let measured = Measured::new(&options, loaded, (maps, gap), Backend::Cpu, job.coordinates());
    let wants_page = outputs.iter().any(|output| output.extension() == "html");
    let page =
        if wants_page { measured.report("Occlusion report", &options, job, &CpuMaps)?.html() } else { String::new() };
    for output in outputs {
        match output.extension() {
            "png" => output.write_bytes(&measured.picture().png())?,
            "html" => output.write_bytes(page.as_bytes())?,
            _ => measured.loaded.given[1].write_moved(job, output, pose)?,
        }
    }
    Ok(measured)
}
