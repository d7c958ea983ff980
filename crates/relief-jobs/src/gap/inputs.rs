//! From files or meshes to a study.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use relief::gap::{self, GapError, Part, Study};
use relief::geom::Mesh;
use relief_io::{Kind, ReadOptions};

use super::{Backend, Seconds};
use crate::{Error, Job, Result, Stopwatch};

/// A part: a file with any surface in it, or a mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A mesh, a height grid or a point cloud; `-` is standard input.
    File(PathBuf),
    /// A mesh, as it is.
    Mesh(Arc<Mesh>),
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Source {
    fn from(path: &P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl From<PathBuf> for Source {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl From<Mesh> for Source {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(Arc::new(mesh))
    }
}

impl Source {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Mesh(_) => None,
        }
    }

    /// `role` is what messages call a mesh that has no file.
    pub(crate) fn read(&self, job: &mut Job, role: &str) -> Result<Given> {
        match self {
            Self::Mesh(mesh) => {
                Ok(Given { name: role.to_owned(), mesh: mesh.clone(), colors: Vec::new(), is_ground: false })
            }
            Self::File(path) => {
                let input = job.open(path)?;
                let is_ground = input.kind() != Kind::Mesh;
                let (model, metadata) = job.model_of(input)?;
                let name = Path::new(&metadata.name)
                    .file_name()
                    .map_or(metadata.name.clone(), |name| name.to_string_lossy().into());
                Ok(Given { name, mesh: Arc::new(model.mesh), colors: model.colors, is_ground })
            }
        }
    }
}

/// A part as it was read.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    /// Without its folder, which is nobody's business in a report.
    pub name: String,
    pub mesh: Arc<Mesh>,
    pub colors: Vec<[u8; 3]>,
    is_ground: bool,
}

/// Prepares both parts at once.
pub(crate) fn parts([first, second]: &[Given; 2]) -> Result<[Part; 2]> {
    let prepare = |given: &Given| {
        let part = if given.is_ground { Part::ground(&given.mesh) } else { Part::new(&given.mesh) };
        part.map_err(|error| Error::invalid(format!("{}: {error}", given.name)))
    };
    let (first, second) = rayon::join(|| prepare(first), || prepare(second));
    Ok([first?, second?])
}

impl From<GapError> for Error {
    fn from(error: GapError) -> Self {
        if error == GapError::Stopped { Self::Cancelled } else { Self::invalid(error) }
    }
}

/// Two parts, what to measure between them, and what to write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GapOptions {
    /// The part on which results are given.
    pub fixed: Source,
    /// The other part.
    pub moving: Source,
    /// A motion file, which takes the place of the motion in `study`.
    pub motion: Option<PathBuf>,
    /// The direction, the lengths and the rest of what is measured.
    pub study: gap::GapOptions,
    /// Where maps are drawn.
    pub backend: Backend,
    /// The distance that the parts have to keep.
    pub require: Option<f64>,
    /// Files to write.
    pub outputs: Vec<PathBuf>,
    /// The name of the unit of length in pictures and reports, for files that do not state one.
    pub unit_name: Option<String>,
    /// Map out to four times the range, as a picture needs, even if none is written.
    pub for_picture: bool,
    /// How to read the inputs.
    pub read: ReadOptions,
}

/// A study, and what it was made from.
#[derive(Clone, Debug)]
pub(crate) struct Loaded {
    pub study: Study,
    pub given: [Given; 2],
    pub unit: String,
    /// What was asked for, with the motion that was read.
    pub asked: Arc<gap::GapOptions>,
}

impl GapOptions {
    /// These parts with every default, writing no file.
    pub fn new(fixed: impl Into<Source>, moving: impl Into<Source>) -> Self {
        Self {
            fixed: fixed.into(),
            moving: moving.into(),
            motion: None,
            study: gap::GapOptions::default(),
            backend: Backend::Cpu,
            require: None,
            outputs: Vec::new(),
            unit_name: None,
            for_picture: false,
            read: ReadOptions::default(),
        }
    }

    pub(crate) fn inputs(&self) -> Vec<&Path> {
        [self.fixed.path(), self.moving.path(), self.motion.as_deref()].into_iter().flatten().collect()
    }

    pub(crate) fn load(&self, job: &mut Job, seconds: &mut Seconds) -> Result<Loaded> {
        if self.require.is_some_and(|distance| !distance.is_finite()) {
            return Err(Error::invalid("`require` must be a finite length"));
        }
        let (mut watch, mut options) = (Stopwatch::start(), self.study.clone());
        let given = [self.fixed.read(job, "the fixed part")?, self.moving.read(job, "the moving part")?];
        if let Some(path) = &self.motion {
            options.motion = Some(job.motion(path)?.0);
        }
        seconds.read = watch.lap();
        job.progress("preparing", None)?;
        let [fixed, moving] = parts(&given)?;
        let sizes = [&fixed, &moving].map(|part| part.bvh().bounds().size().length());
        let ratio = sizes[0].max(sizes[1]) / sizes[0].min(sizes[1]);
        // A vehicle is rightly far smaller than the land under it.
        if ratio > 200.0 && !(given[0].is_ground && sizes[0] > sizes[1] && ratio < 2e4) {
            let [first, second] = [&given[0].name, &given[1].name];
            job.warn(format!(
                "{first} and {second} differ {ratio:.0}-fold in size, so their units may differ; `scale` converts"
            ));
        }
        let study = Study::new(fixed, moving, &options)?;
        for (part, given) in
            [study.fixed(), study.moving()].into_iter().zip(&given).filter(|(part, _)| part.turned_faces() > 0)
        {
            let (name, turned, all) = (&given.name, part.turned_faces(), given.mesh.faces().len());
            job.warn(format!("{name}: the winding of {turned} of {all} faces was wrong, and is mended"));
        }
        seconds.prepare = watch.lap();
        let unit = self.unit_name.clone().unwrap_or_else(|| job.place().unit.unwrap_or_default().to_owned());
        Ok(Loaded { study, given, unit, asked: Arc::new(options) })
    }
}
