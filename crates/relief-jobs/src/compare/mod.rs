//! How one surface deviates from another.

mod report;

use std::path::PathBuf;
use std::sync::Arc;

use relief::align::AlignOptions;
use relief::geom::{Mesh, Vec3};
use relief::index::Bvh;
use relief::inspect::{ChangedRegion, CompareOptions, Compared, DeviationFigures};
use relief_draw::legend::percent;
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::align::fit;
use crate::inspection::{MAP_EXTENSIONS, MOST_FINDINGS, unit_name, warn_of_failure, write_map};
use crate::observer::stage;
use crate::shape::Given;
use crate::{CoordinateSystem, Data, Error, Job, MeshOrCloud, Observer, Result};
use report::Findings;

/// A closed surface covers at least this share of a reference of which it lacks no piece.
const WHOLLY_COVERED: f64 = 0.99;
/// The terrain of a cloud with more than this many times its area in plan joins the top of a thing to its bottom.
const SPIKY: f64 = 2.5;
/// Surfaces are hardly in place if they deviate by more than this share of the reference's size, as a root mean square,
/// and most of them is beyond the tolerance.
const OUT_OF_PLACE: f64 = 0.01;

/// Map how far one surface stands proud of another, or falls short of it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct CompareRequest {
    /// The surface to map: a mesh, a height grid, or a point cloud of ground.
    pub reference: Data<MeshOrCloud>,
    /// The surface to compare with it, which may be any point cloud too.
    pub other: Data<MeshOrCloud>,
    /// The reference with its deviation (.ply .glb .gltf .obj), a picture (.png) or a report (.html).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// First lay the other surface on the reference, from any start. If they do not fit, nothing is compared.
    #[cfg_attr(feature = "cli", arg(long))]
    pub align: bool,
    /// The deviation to either side that counts as none. By default it follows the size: 0.05 for a jaw in mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub tolerance: Option<f64>,
    /// This share of the covered area, from 0 to 1, has to be within the tolerance. If not, "met" is false and the
    /// program exits 1.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE", value_parser = values::non_negative))]
    pub require: Option<f64>,
    /// The open surface that is inside out, and is turned first.
    #[cfg_attr(feature = "cli", arg(long, value_name = "SURFACE", value_parser = values::choice::<Compared>()))]
    pub flip: Option<Compared>,
    /// What pictures and reports call the unit of length, such as mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub unit_name: Option<String>,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl CompareRequest {
    /// These surfaces where they are, writing no file.
    pub fn new(reference: impl Into<Data<MeshOrCloud>>, other: impl Into<Data<MeshOrCloud>>) -> Self {
        Self { reference: reference.into(), other: other.into(), ..Self::default() }
    }
}

/// How a surface deviates from its reference, by area over the places that it covers.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Deviation {
    /// Whether the surfaces fit, if they were aligned first. If they do not, there are no figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fitted: Option<bool>,
    /// Why they do not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The four rows of the matrix that took the other surface onto the reference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix: Option<[[f64; 4]; 4]>,
    /// The sums.
    #[serde(flatten)]
    pub figures: Option<DeviationFigures>,
    /// The deviation to either side that counts as none.
    pub tolerance: Option<f64>,
    /// Whether the required share is within it, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub met: Option<bool>,
    /// The regions beyond it: at most a hundred, the greatest volume first.
    pub regions: Vec<NamedRegion>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    #[serde(skip)]
    findings: Option<Arc<Findings>>,
}

/// A connected region that deviates by more than the tolerance, to one side.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ChangedRegion")]
#[non_exhaustive]
pub struct NamedRegion {
    /// Its figures.
    #[serde(flatten)]
    pub region: ChangedRegion,
    /// The named part of the reference on which it is deepest, such as a tooth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
}

/// Compares the surfaces and writes the outputs.
pub fn compare(request: &CompareRequest, observer: &dyn Observer) -> Result<Deviation> {
    let mut job = Job::new(&request.read, observer)?;
    let inputs: Vec<_> = [&request.reference, &request.other].into_iter().filter_map(Data::path).collect();
    let outputs = job.outputs(&request.output, MAP_EXTENSIONS, &inputs)?;
    if request.require.is_some_and(|share| !(0.0..=1.0).contains(&share) || request.tolerance.is_none()) {
        return Err(Error::invalid("`require` is a share from 0 to 1, such as 0.95, and needs a `tolerance`"));
    }
    let mut reference = Given::read_shape(&request.reference, &mut job, "the reference")?;
    let mut other = Given::read_shape(&request.other, &mut job, "the other surface")?;
    let ground = reference.mesh.faces().is_empty().then(|| terrain_of(&reference)).transpose()?;
    let mut deviation = Deviation { coordinates: job.coordinates(), ..Deviation::default() };
    if request.align {
        let found = fit(&reference, &other, &AlignOptions::default(), &job)?;
        deviation.fitted = Some(found.misfit.is_none());
        deviation.reason = found.misfit.map(|misfit| misfit.to_string());
        deviation.matrix = Some(found.pose.matrix());
        if let Some(misfit) = found.misfit {
            let reason = format!("no fit: {misfit}; run align by itself, which takes hints, and compare its output");
            warn_of_failure(&job, &reason, &request.output);
            return Ok(Deviation { met: request.require.map(|_| false), ..deviation });
        }
        other = other.posed(found.pose);
    }
    reference.mesh = ground.map_or(reference.mesh, Arc::new);

    let mut options = CompareOptions::default();
    options.tolerance = request.tolerance;
    options.flip = request.flip;
    let comparison = relief::inspect::compare(&reference.mesh, &other.mesh, &options, &stage(observer, "comparing"))?;
    if let Some(turned) = comparison.turned {
        let name = if turned == Compared::Reference { &reference.name } else { &other.name };
        job.warn(format!("{name}: it was inside out, and is turned"));
    }
    let figures = comparison.figures;
    let is_far = figures.rms > OUT_OF_PLACE * reference.mesh.bounds().size().length();
    if !request.align && is_far && figures.within < 0.5 {
        let covered = percent(figures.covered);
        job.warn(format!(
            "the surfaces lie far apart, and {covered} is covered; if they are not in place, add `align`"
        ));
    } else if comparison.is_other_closed && figures.covered < WHOLLY_COVERED {
        let rest = percent(1.0 - figures.covered);
        job.warn(format!(
            "{} is closed, yet has nothing across from {rest} of {}; look at the map for a missing piece",
            other.name, reference.name
        ));
    }
    let labelled = reference.labels.as_ref().map(|labels| (labels, Bvh::new(Mesh::clone(&reference.mesh))));
    let name_at = |at: Vec3| labelled.as_ref().and_then(|(labels, surface)| labels.name_near(surface, at));
    let named = |&region: &ChangedRegion| NamedRegion { region, part: name_at(region.at) };
    deviation.regions = comparison.regions.iter().take(MOST_FINDINGS).map(named).collect();
    deviation.figures = Some(figures);
    deviation.tolerance = Some(comparison.tolerance);
    deviation.met = request.require.map(|share| figures.within >= share - 1e-12);
    let unit = unit_name(request.unit_name.as_deref(), &job);
    let findings = Arc::new(Findings { comparison, reference_name: reference.name, other, unit });
    deviation.findings = Some(findings.clone());
    if !outputs.is_empty() {
        let exhibit = findings.exhibit(&deviation.regions);
        let report = || findings.report(&deviation, &exhibit, request.require);
        write_map(&job, &outputs, &exhibit, ["deviation", &findings.subject()], report)?;
    }
    Ok(deviation)
}

fn terrain_of(cloud: &Given) -> Result<Mesh> {
    let refuse = |cause: &dyn std::fmt::Display| Error::invalid(format!("{}: {cause}", cloud.name));
    let terrain = relief::terrain::triangulate(cloud.mesh.vertices()).map_err(|error| refuse(&error))?;
    let area = |length: fn(Vec3) -> f64| terrain.triangles().map(|face| length(face.area_normal())).sum::<f64>();
    if area(Vec3::length) >= SPIKY * area(|normal| normal.z.abs()) {
        return Err(refuse(
            &"it is a point cloud but no bare ground; give a mesh first, or pick the ground with `classes`",
        ));
    }
    Ok(terrain)
}
