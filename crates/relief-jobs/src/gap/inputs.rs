//! From files or meshes to a study.

use std::sync::Arc;

use relief::dental::{Bite, Sides};
use relief::gap::{self, GapError, Part, Study};
use relief::geom::{Aabb, Motion, Pose};
use relief::motion::Carry;

use super::request::{GapRequest, StudyOptions};
use super::seconds::GapSeconds;
pub(crate) use crate::shape::Given;
use crate::{Error, Job, Result, Stopwatch};

/// Parts that differ more than this in size are more likely in different units than meant so.
const SUSPECT_SIZE_RATIO: f64 = 200.0;
/// The same for ground and what stands on it: a vehicle is rightly far smaller than the land under it.
const SUSPECT_GROUND_RATIO: f64 = 2e4;

/// The same for the length of a motion over the size of the larger part.
const SUSPECT_TRAVEL: f64 = 50.0;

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
        let mut read = |file, name: &Option<String>, option: &str, role: &str| match name {
            Some(name) => Given::pick(file, name, option, job),
            None => Given::read(file, job, role),
        };
        let given = [
            read(&request.fixed, &request.study.fixed_part, "fixed_part", "the fixed part")?,
            read(&request.moving, &request.study.moving_part, "moving_part", "the moving part")?,
        ];
        let motion = request.study.motion.as_ref().map(|motion| job.motion(motion)).transpose()?;
        seconds.read = watch.lap();
        let loaded = Self::prepare(given, motion.or(joint), &request.study, job)?;
        seconds.prepare = watch.lap();
        Ok(loaded)
    }

    /// The study of parts and a motion that have been read.
    pub fn prepare(given: [Given; 2], motion: Option<Motion>, asked: &StudyOptions, job: &Job) -> Result<Self> {
        let mut options = asked.through(motion);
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
        let sides = Sides::new(&study, bite, asked.forward, asked.upper)?;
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
        warn_of_the_motion(&study, asked, &given, travel(&given, &options), job);
        let unit = asked.unit_name.clone().unwrap_or_else(|| job.coordinates().unit.unwrap_or_default().to_owned());
        Ok(Self { study, sides, given, unit, asked: Arc::new(options) })
    }
}

/// The size of the space that holds the part that stays, and the other wherever the motion takes it.
fn travel([fixed, moving]: &[Given; 2], options: &gap::GapOptions) -> f64 {
    let parts = if options.carry == Carry::Moving { [fixed, moving] } else { [moving, fixed] };
    let [still, carried] = parts.map(|part| part.mesh.bounds().center());
    let visited = options.motion.iter().flat_map(Motion::poses).map(|pose| pose.apply(carried));
    Aabb::around(visited.chain([still])).size().length()
}

fn warn_of_the_motion(study: &Study, options: &StudyOptions, [fixed, moving]: &[Given; 2], travel: f64, job: &Job) {
    if options.between.is_none() && study.detour() > study.settings().cell {
        job.warn(format!(
            "between its poses the part is taken to turn as on a hinge, up to {:.3} from where it would be if its origin \
             moved on a line; say which with `between=screw` or `between=straight`, or give more poses",
            study.detour()
        ));
    }
    let size = fixed.mesh.bounds().size().length().max(moving.mesh.bounds().size().length());
    if travel > SUSPECT_TRAVEL * size {
        job.warn(format!(
            "the motion travels {:.0} times as far as the parts are wide, so its unit may differ; `scale` takes a factor \
             for each file, the motion last",
            travel / size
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
