//! Two parts that are read once and then asked about again and again, as a window does.

use std::path::Path;
use std::sync::Arc;

use relief::dental::Sides;
use relief::gap::{AdjustOptions, Study};
use relief::geom::{Pose, Rotation};
use relief_draw::gap::PICTURE_RANGES;
use relief_io::{Georeference, MESH_EXTENSIONS};

use crate::adjust::{Adjusted, carry_out};
use crate::gap::GapSeconds;
use crate::gap::inputs::{Given, Loaded, parts};
use crate::gap::{Backend, GapRequest, Measured, StudyOptions};
use crate::observer::stage;
use crate::{CoordinateSystem, Job, Observer, Result, Stopwatch};

/// What may change from one question about a [`Pair`] to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// Moves the moving part, as if its file had it there. Any motion comes after that.
    pub seat: Pose,
    /// One time of the motion, or `None` for all of it.
    pub moment: Option<f64>,
    /// The gap up to which values are mapped.
    pub range: f64,
    /// The gap that counts as contact.
    pub contact: f64,
}

/// Two prepared parts and their motion. The direction, the cell and the sides stay as they were first found.
#[derive(Clone, Debug)]
pub struct Pair {
    request: GapRequest,
    loaded: Loaded,
    georeference: Georeference,
}

impl Pair {
    /// Reads and prepares the inputs of `request`, whose outputs are ignored.
    pub fn open(request: &GapRequest, observer: &dyn Observer) -> Result<Self> {
        let mut job = Job::new(&request.read, observer)?;
        let loaded = Loaded::new(request, &mut job, &mut GapSeconds::default())?;
        Ok(Self { request: request.clone(), loaded, georeference: job.georeference() })
    }

    /// The parts where their files have them.
    pub fn study(&self) -> &Study {
        &self.loaded.study
    }

    /// Their front, top and left.
    pub fn sides(&self) -> Sides {
        self.loaded.sides
    }

    /// The names of the fixed and the moving part.
    pub fn names(&self) -> [&str; 2] {
        self.loaded.given.each_ref().map(|given| given.name.as_str())
    }

    /// The name of the unit of length, which is empty if it is not known.
    pub fn unit(&self) -> &str {
        &self.loaded.unit
    }

    /// When the motion starts and ends, if there is one.
    pub fn times(&self) -> Option<[f64; 2]> {
        self.loaded.asked.motion.as_ref().map(|motion| [motion.times()[0], motion.times()[motion.times().len() - 1]])
    }

    /// The setup that it was opened with.
    pub fn setup(&self) -> Setup {
        let settings = self.study().settings();
        Setup { seat: Pose::IDENTITY, moment: None, range: settings.range, contact: settings.contact }
    }

    /// The study of `setup`. That costs nothing, except for a whole motion from another seat.
    pub fn study_for(&self, setup: &Setup) -> Result<Study> {
        let study = match setup.moment.or(self.times().is_none().then_some(0.0)) {
            Some(time) => self.study().at(self.study().pose_at(time) * setup.seat),
            None if setup.seat == Pose::IDENTITY => self.study().clone(),
            None => {
                let mut given = self.loaded.given.clone();
                given[1].mesh = Arc::new(given[1].mesh.posed(setup.seat));
                self.prepare(&given)?
            }
        };
        Ok(study.with_thresholds(setup.range, setup.contact)?)
    }

    /// What [`gap`](crate::gap::gap) gives for `setup`, with a map that reaches as far as a picture's.
    pub fn measure(&self, setup: &Setup, observer: &dyn Observer) -> Result<Measured> {
        let (options, loaded) = self.ask(setup)?;
        let mut watch = Stopwatch::start();
        let (backend, kind) = options.backend.start(&loaded.study, 1, &Job::new(&self.request.read, observer)?)?;
        let maps = loaded.study.draw(PICTURE_RANGES * setup.range, &*backend, &stage(observer, "mapping"))?;
        let map = watch.lap();
        let gap = loaded.study.measure(&maps, &stage(observer, "refining"))?;
        let mut measured =
            Measured::new(&options, loaded, (maps, gap), kind, CoordinateSystem::from(&self.georeference));
        measured.seconds = GapSeconds { map, refine: watch.lap(), ..GapSeconds::default() };
        Ok(measured)
    }

    /// What [`adjust`](crate::adjust::adjust) gives for `setup`, and the pair whose fixed part is the adjusted one.
    pub fn adjust(&self, setup: &Setup, limits: &AdjustOptions, observer: &dyn Observer) -> Result<(Self, Adjusted)> {
        let (options, loaded) = self.ask(setup)?;
        let job = Job::new(&self.request.read, observer)?;
        let (backend, kind) = options.backend.start(&loaded.study, 1 + options.projections, &job)?;
        let mut adjusted = carry_out(&options, limits, (loaded, &[], setup.range), (&*backend, kind), &job)?;
        adjusted.coordinates = CoordinateSystem::from(&self.georeference);
        let mut changed = self.clone();
        changed.loaded.given[0] = adjusted.after.loaded.given[0].clone();
        changed.loaded.study = self.prepare(&changed.loaded.given)?;
        Ok((changed, adjusted))
    }

    /// Writes the fixed part with the vertex order, the colours and the textures that it was given with.
    pub fn save(&self, path: &Path, observer: &dyn Observer) -> Result<()> {
        let mut job = Job::new(&self.request.read, observer)?;
        let part = &self.loaded.given[0];
        let outputs = job.outputs(&[path.to_owned()], MESH_EXTENSIONS, &self.request.files())?;
        part.check_textures(&outputs)?;
        let mesh = part.export(Rotation::IDENTITY);
        let shifted =
            outputs[0].write_mesh(&mesh.with_georeference(&self.georeference).with_up(self.request.read.up))?;
        shifted.into_iter().for_each(|warning| job.warn(warning));
        Ok(())
    }

    fn ask(&self, setup: &Setup) -> Result<(StudyOptions, Loaded)> {
        let mut options = self.request.study.clone();
        if setup.moment.is_some() {
            options.motion = None;
            options.joint = Default::default();
            // One pose never repays the start of a GPU.
            options.backend = Backend::Cpu;
        }
        Ok((options, Loaded { study: self.study_for(setup)?, ..self.loaded.clone() }))
    }

    fn prepare(&self, given: &[Given; 2]) -> Result<Study> {
        let found = self.study().settings();
        let [fixed, moving] = parts(given)?;
        let mut asked = (*self.loaded.asked).clone().with_lengths(found.cell, found.range, found.contact);
        asked.direction = Some(found.direction);
        Ok(Study::new(fixed, moving, &asked)?)
    }
}
