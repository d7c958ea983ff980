//! From files or meshes to a study.

use std::path::Path;
use std::sync::Arc;

use relief::dental::{Bite, Sides};
use relief::gap::{self, GapError, Part, Study};
use relief::geom::{Mesh, Motion, Pose};
use relief::motion::Carry;
use relief_io::Kind;

use super::request::{GapRequest, StudyOptions};
use super::seconds::GapSeconds;
use crate::{Data, Error, Job, Result, Stopwatch};

/// Parts that differ more than this in size are more likely in different units than meant so.
const SUSPECT_SIZE_RATIO: f64 = 200.0;
/// The same for ground and what stands on it: a vehicle is rightly far smaller than the land under it.
const SUSPECT_GROUND_RATIO: f64 = 2e4;

/// A part as it was read.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    /// Without its folder, which is nobody's business in a report.
    pub name: String,
    pub mesh: Arc<Mesh>,
    pub colors: Vec<[u8; 3]>,
    is_ground: bool,
}

impl Given {
    /// `role` is what messages call a mesh that has no file.
    pub fn read(part: &Data<Mesh>, job: &mut Job, role: &str) -> Result<Self> {
        match part {
            Data::Memory(mesh) => {
                Ok(Self { name: role.to_owned(), mesh: mesh.clone(), colors: Vec::new(), is_ground: false })
            }
            Data::File(path) => {
                let input = job.open(path)?;
                let is_ground = input.kind() != Kind::Mesh;
                let (model, metadata) = job.model_of(input)?;
                let name = Path::new(&metadata.name)
                    .file_name()
                    .map_or(metadata.name.clone(), |name| name.to_string_lossy().into());
                Ok(Self { name, mesh: Arc::new(model.mesh), colors: model.colors, is_ground })
            }
        }
    }

    pub fn prepare(&self) -> Result<Part> {
        let part = if self.is_ground { Part::ground(&self.mesh) } else { Part::new(&self.mesh) };
        part.map_err(|error| Error::invalid(format!("{}: {error}", self.name)))
    }
}

/// Prepares both parts at once.
pub(crate) fn parts([first, second]: &[Given; 2]) -> Result<[Part; 2]> {
    let (first, second) = rayon::join(|| first.prepare(), || second.prepare());
    Ok([first?, second?])
}

/// How the parts lie, if they are two dental arches.
fn bite([fixed, moving]: &[Given; 2], options: &gap::GapOptions) -> Option<Bite> {
    if fixed.is_ground || moving.is_ground {
        return None;
    }
    let still = Motion::still(Pose::IDENTITY);
    Bite::find_in_motion(&fixed.mesh, &moving.mesh, options.motion.as_ref().unwrap_or(&still), options.carry)
}

impl From<GapError> for Error {
    fn from(error: GapError) -> Self {
        if error == GapError::Stopped { Self::Cancelled } else { Self::invalid(error) }
    }
}

/// A study, and what it was made from.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    pub study: Study,
    pub sides: Sides,
    pub given: [Given; 2],
    pub unit: String,
    /// What was asked for, with the motion that was read.
    pub asked: Arc<gap::GapOptions>,
}

impl Loaded {
    pub fn new(request: &GapRequest, job: &mut Job, seconds: &mut GapSeconds) -> Result<Self> {
        if request.study.require.is_some_and(|distance| !distance.is_finite()) {
            return Err(Error::invalid("`require` must be a finite length"));
        }
        let joint = request.study.joint.motion()?;
        if joint.is_some() && request.study.motion.is_some() {
            return Err(Error::invalid(
                "give either `motion`, or `hinge` and `slide`, which make a motion of their own",
            ));
        }
        let mut watch = Stopwatch::start();
        let given = [
            Given::read(&request.fixed, job, "the fixed part")?,
            Given::read(&request.moving, job, "the moving part")?,
        ];
        let motion = request.study.motion.as_ref().map(|motion| job.motion(motion)).transpose()?;
        let mut options = request.study.through(motion.or(joint));
        seconds.read = watch.lap();
        job.progress("preparing", None)?;
        let (parts, bite) = rayon::join(|| parts(&given), || bite(&given, &options));
        let [fixed, moving] = parts?;
        options.direction = options.direction.or(bite.map(|bite| bite.direction));
        let sizes = [&fixed, &moving].map(|part| part.bvh().bounds().size().length());
        let ratio = sizes[0].max(sizes[1]) / sizes[0].min(sizes[1]);
        if ratio > SUSPECT_SIZE_RATIO && !(given[0].is_ground && sizes[0] > sizes[1] && ratio < SUSPECT_GROUND_RATIO) {
            let [first, second] = [&given[0].name, &given[1].name];
            job.warn(format!(
                "{first} and {second} differ {ratio:.0}-fold in size, so their units may differ; `scale` converts"
            ));
        }
        let study = Study::new(fixed, moving, &options)?;
        let sides = Sides::new(&study, bite, request.study.forward, request.study.upper)?;
        if sides.is_upper_assumed {
            let name = &given[1].name;
            job.warn(format!(
                "the shapes do not tell which part is the upper, so {name} is; `upper=fixed` swaps left and right"
            ));
        } else if bite.is_some() && sides.up.is_none() {
            job.warn("the teeth meet edge to edge, so left and right are unknown; `upper` names the upper jaw");
        }
        for (part, given) in
            [study.fixed(), study.moving()].into_iter().zip(&given).filter(|(part, _)| part.turned_faces() > 0)
        {
            let name = &given.name;
            let turned = part.turned_faces();
            let all = given.mesh.faces().len();
            job.warn(format!("{name}: the winding of {turned} of {all} faces was wrong, and is mended"));
        }
        warn_of_the_motion(&study, &request.study, &given, job);
        seconds.prepare = watch.lap();
        let unit =
            request.study.unit_name.clone().unwrap_or_else(|| job.coordinates().unit.unwrap_or_default().to_owned());
        Ok(Self { study, sides, given, unit, asked: Arc::new(options) })
    }
}

fn warn_of_the_motion(study: &Study, options: &StudyOptions, [fixed, moving]: &[Given; 2], job: &Job) {
    if options.between.is_none() && study.detour() > study.settings().cell {
        job.warn(format!(
            "between its poses the part is taken to turn as on a hinge, up to {:.3} from where it would be if its origin \
             moved on a line; say which with `between=screw` or `between=straight`, or give more poses",
            study.detour()
        ));
    }
    if options.motion.is_some() && study.seems_to_carry_the_wrong_part() {
        let (carried, other, option) = match options.carry {
            Carry::Moving => (&moving.name, &fixed.name, "`carry=fixed`"),
            Carry::Fixed => (&fixed.name, &moving.name, "`carry=moving`"),
        };
        job.warn(format!(
            "the motion drives {carried} deep into {other}; if it is meant to carry {other}, give {option}"
        ));
    }
}
