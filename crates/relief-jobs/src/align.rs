//! Laying one scan on another.

use std::path::PathBuf;
use std::sync::Arc;

use relief::align::{AlignOptions, AlignStart, Alignment, Misfit};
use relief::geom::{Mesh, Motion, Pose, Vec3};
use relief_draw::Canvas;
use relief_draw::exhibit::{Exhibit, ExhibitPart, with_faces};
use relief_draw::gap::SURFACE;
use relief_draw::legend::{number, percent, quantity};
use relief_draw::report::Report;
use relief_io::ReadOptions;
#[cfg(feature = "cli")]
use relief_io::values;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inspection::{SECOND_PART, made_by, sphere, unit_name, warn_of_failure};
use crate::movable::{MOVED_EXTENSIONS, Movable, holds_shape};
use crate::observer::stage;
use crate::shape::Given;
use crate::{CoordinateSystem, Data, Error, Job, MeshOrCloud, Observer, Result};

/// Find the rigid motion that lays one scan on another.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct AlignRequest {
    /// The shape that stays: a mesh, a height grid or a point cloud.
    pub fixed: Data<MeshOrCloud>,
    /// The shape to lay on it.
    pub moving: Data<MeshOrCloud>,
    /// The moving shape, moved: a mesh (.ply .obj .stl .glb .gltf), or a cloud with its other fields (.laz .las .ply
    /// .txt). Or its pose (.csv), a picture of both (.png) or a report (.html). Nothing is written unless they fit.
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Trust the present placement, and only refine it.
    #[cfg_attr(feature = "cli", arg(long))]
    pub near: bool,
    /// Start from landmarks: a row x,y,z,x2,y2,z2 for each, the fixed shape's point first.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub pairs: Option<Data<Vec<[Vec3; 2]>>>,
    /// Fit only within the sphere with this centre and radius, in the fixed shape's coordinates.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z,RADIUS", value_parser = values::numbers::<4>))]
    pub within: Option<[f64; 4]>,
    /// How far the shapes usually differ where they are the same. By default their roughness tells.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::positive))]
    pub noise: Option<f64>,
    /// What pictures and reports call the unit of length, such as mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub unit_name: Option<String>,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl AlignRequest {
    /// These shapes from any start, writing no file.
    pub fn new(fixed: impl Into<Data<MeshOrCloud>>, moving: impl Into<Data<MeshOrCloud>>) -> Self {
        Self { fixed: fixed.into(), moving: moving.into(), ..Self::default() }
    }
}

/// The pose that lays one shape on another.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Aligned {
    /// Whether they fit. If not, the other keys are those of the best attempt.
    pub fitted: bool,
    /// Why they do not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The four rows of the matrix that takes the moving shape onto the fixed one.
    pub matrix: [[f64; 4]; 4],
    /// The root mean square of the distances over the matched part.
    pub rms: f64,
    /// The share of the moving shape that is matched.
    pub overlap: f64,
    /// The distance within which the shapes count as matched.
    pub tolerance: f64,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// The same as the matrix.
    #[serde(skip)]
    pub pose: Pose,
    /// The fixed shape, and the moving one where its file has it.
    #[serde(skip)]
    given: [Given; 2],
    #[serde(skip)]
    unit: String,
}

/// Aligns the shapes and, if they fit, writes the outputs.
pub fn align(request: &AlignRequest, observer: &dyn Observer) -> Result<Aligned> {
    let mut job = Job::new(&request.read, observer)?;
    let inputs = [request.fixed.path(), request.moving.path(), request.pairs.as_ref().and_then(Data::path)];
    let inputs: Vec<_> = inputs.into_iter().flatten().collect();
    let outputs = job.outputs(&request.output, &[MOVED_EXTENSIONS, &["png", "html"]].concat(), &inputs)?;
    if request.near && request.pairs.is_some() {
        return Err(Error::invalid("give either `near` or `pairs`: each is a start of its own"));
    }
    let fixed = Given::read_shape(&request.fixed, &mut job, "the fixed shape")?;
    let role = "the moving shape";
    // Its other fields are read only to be written.
    let whole = outputs.iter().any(holds_shape).then(|| Movable::read(&request.moving, &mut job, role)).transpose()?;
    let moving = match &whole {
        Some(whole) => whole.given.clone(),
        None => Given::read_shape(&request.moving, &mut job, role)?,
    };
    whole.as_ref().map_or_else(|| moving.check_textures(&outputs), |whole| whole.check(&outputs))?;
    let mut options = AlignOptions::default();
    options.within = request.within.map(sphere);
    options.noise = request.noise;
    if let Some(pairs) = &request.pairs {
        options.start = AlignStart::Landmarks(job.landmarks(pairs)?);
    } else if request.near {
        options.start = AlignStart::Near(Pose::IDENTITY);
    }

    let found = fit(&fixed, &moving, &options, &job)?;
    let aligned = Aligned {
        fitted: found.misfit.is_none(),
        reason: found.misfit.map(|misfit| misfit.to_string()),
        matrix: found.pose.matrix(),
        rms: found.rms,
        overlap: found.overlap,
        tolerance: found.tolerance,
        coordinates: job.coordinates(),
        pose: found.pose,
        given: [fixed, moving],
        unit: unit_name(request.unit_name.as_deref(), &job),
    };
    if let Some(misfit) = found.misfit {
        warn_of_failure(&job, &format!("no fit: {misfit}{}", advice(misfit, &options)), &request.output);
        return Ok(aligned);
    }
    for output in &outputs {
        match (output.extension(), &whole) {
            ("png", _) => output.write_bytes(&aligned.picture().png())?,
            ("html", _) => output.write_bytes(aligned.report().html().as_bytes())?,
            (_, Some(whole)) => whole.write(&job, output, found.pose)?,
            (_, None) => output.write_motion(&Motion::still(found.pose))?,
        }
    }
    Ok(aligned)
}

/// Aligns shapes that have been read, and warns if the fit is one of several.
pub(crate) fn fit(fixed: &Given, moving: &Given, options: &AlignOptions, job: &Job) -> Result<Alignment> {
    let found = relief::align::align(&fixed.mesh, &moving.mesh, options, &stage(job.observer(), "aligning"))?;
    if found.equal_fits > 0 {
        job.warn(format!(
            "{} fits {} equally well in several poses, and this is one of them; to choose, align from landmarks",
            moving.name, fixed.name
        ));
    }
    Ok(found)
}

fn advice(misfit: Misfit, options: &AlignOptions) -> &'static str {
    match (misfit, &options.start) {
        (Misfit::Slides, _) => "; scan a feature that holds them",
        (_, AlignStart::Near(_)) => "; leave out `near` if they are far off, or give `noise` if they really differ",
        (_, AlignStart::Landmarks(_)) => "; check `pairs`, or give `noise` if they really differ",
        _ => "; `pairs` gives a start, `within` a part that has not changed, and `noise` how much they may differ",
    }
}

impl Aligned {
    /// The moving shape in its new place, with its order kept.
    pub fn moved(&self) -> Mesh {
        self.given[1].mesh.posed(self.pose)
    }

    /// Both shapes, each in its own colour. Where they fit, the colours are mottled.
    pub fn picture(&self) -> Canvas {
        self.exhibit().picture(&self.subject())
    }

    fn subject(&self) -> String {
        format!("{} on {}", self.given[1].name, self.given[0].name)
    }

    fn exhibit(&self) -> Exhibit {
        let [fixed, moving] = &self.given;
        let fixed = ExhibitPart::new(&fixed.name, with_faces(&fixed.mesh), SURFACE);
        let moving = ExhibitPart::new(&moving.name, with_faces(&Arc::new(self.moved())), SECOND_PART);
        // The smaller shape shows where they meet.
        let size = |part: &ExhibitPart| part.mesh.bounds().size().length();
        let is_smaller = size(&moving) < size(&fixed);
        let mut exhibit = Exhibit::new(if is_smaller { vec![moving, fixed] } else { vec![fixed, moving] }, &self.unit);
        if is_smaller {
            exhibit.parts.reverse();
        }
        exhibit
    }

    fn report(&self) -> Report {
        let mut report = Report::new("Alignment report", self.subject());
        let length = |length: f64| quantity(length, &self.unit);
        let shape = &self.given[1];
        report.verdict(
            true,
            format!("{} of {} is matched to within {}.", percent(self.overlap), shape.name, length(self.tolerance)),
        );
        let middle = shape.mesh.bounds().center();
        report.figures([
            ("root mean square", length(self.rms)),
            ("matched", percent(self.overlap)),
            ("turned by", format!("{}°", number(self.pose.rotation.degrees()))),
            ("its middle moved by", length(self.pose.apply(middle).distance(middle))),
        ]);
        report.view(&self.exhibit());
        report.heading("Both shapes");
        report.text("Where the shapes fit, their colours are mottled. One colour alone shows where it stands proud.");
        report.pictures([("Both shapes", &self.picture())]);
        report.heading("Matrix");
        let row = |row: &[f64; 4]| row.iter().map(|entry| format!("{entry:.12}")).collect();
        report.table(["x", "y", "z", "shift"].map(String::from).into(), self.matrix.iter().map(row).collect());
        report.list([("Made by", made_by())]);
        report
    }
}
