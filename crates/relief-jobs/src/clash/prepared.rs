//! An assembly that is read and prepared once, and then asked about again and again, as a planner or a window does.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use relief::assembly::{Assembly, AssemblyError, AssemblyPart, ClashOptions};
use relief::geom::Mesh;
use relief::motion::JointMotion;
use relief::query::{PrepareError, PreparedMesh};
use relief_io::{AssemblyAsset, JointTable, ReadOptions, Unit};

use super::request::PairRules;
use super::result::Clashes;
use crate::observer::stage;
use crate::shape::list_parts;
use crate::{CoordinateSystem, Data, Error, Job, Observer, Result, file_name};

/// A title lists so many files.
const LISTED_FILES: usize = 3;
/// The metres in the units that parts are drawn in but no survey is, and their symbols.
const SMALL_UNITS: [(f64, &str); 4] = [(1e-2, "cm"), (1e-3, "mm"), (1e-6, "µm"), (0.0254, "in")];

impl From<AssemblyError> for Error {
    fn from(error: AssemblyError) -> Self {
        if matches!(error, AssemblyError::Stopped(_)) { Self::Cancelled } else { Self::invalid(error) }
    }
}

/// Prepared parts with their joints. It is cheap to clone, and threads may share it.
#[derive(Clone, Debug)]
pub struct PreparedAssembly {
    assembly: Arc<Assembly>,
    /// Each part's mesh, of which copies share one.
    meshes: Arc<[Arc<Mesh>]>,
    /// The names of its files.
    pub(super) title: String,
    /// What pictures call the unit of length, which is empty if it is not known.
    pub unit: String,
    pub(super) coordinates: CoordinateSystem,
}

impl PreparedAssembly {
    /// Reads the inputs, and prepares each of their meshes once.
    pub fn open(inputs: &[Data<AssemblyAsset>], read: &ReadOptions, observer: &dyn Observer) -> Result<Self> {
        Self::read(inputs, &mut Job::new(read, observer)?)
    }

    pub(super) fn read(inputs: &[Data<AssemblyAsset>], job: &mut Job) -> Result<Self> {
        let assets = inputs.iter().map(|input| job.assembly(input)).collect::<Result<Vec<_>>>()?;
        let asset = AssemblyAsset::joined(assets.iter().map(Arc::as_ref));
        job.progress("preparing", None)?;
        let prepared: Vec<_> = asset.meshes.par_iter().map(|mesh| PreparedMesh::new(mesh)).collect();
        let mut parts = Vec::new();
        let mut meshes = Vec::new();
        for placed in &asset.parts {
            let name = &placed.name;
            match prepared.get(placed.mesh) {
                Some(Ok(mesh)) => {
                    let mut part = AssemblyPart::new(name, mesh.clone(), placed.pose);
                    part.link = placed.link;
                    parts.push(part);
                    meshes.push(asset.meshes[placed.mesh].clone());
                }
                Some(Err(PrepareError::NoSurface)) | None => {
                    job.warn(format!("the part \"{name}\" has no area, and is left out"))
                }
                Some(Err(error)) => return Err(Error::invalid(format!("the part \"{name}\": {error}"))),
            }
        }
        let title = title(inputs);
        if parts.len() < 2 {
            return Err(Error::invalid(format!(
                "{title}: there are fewer than two parts, so there is no pair to check; export the assembly as 3MF or \
                 glTF with its parts kept apart, or give a file for each part"
            )));
        }
        Ok(Self {
            unit: asset.metres.and_then(unit_symbol).unwrap_or_default().to_owned(),
            assembly: Arc::new(Assembly::new(parts, asset.mechanism)?),
            meshes: meshes.into(),
            title,
            coordinates: job.coordinates(),
        })
    }

    /// The geometry, which answers a planner's questions.
    pub fn assembly(&self) -> &Assembly {
        &self.assembly
    }

    /// Each part's mesh as it was read, in its own coordinates. Copies share one.
    pub fn meshes(&self) -> &[Arc<Mesh>] {
        &self.meshes
    }

    /// The motion of a table of its joints, or without one its rest. Values beyond a joint's limits draw a warning.
    pub fn motion(
        &self,
        joints: Option<&Data<JointTable>>,
        read: &ReadOptions,
        observer: &dyn Observer,
    ) -> Result<JointMotion> {
        super::joints::motion(self.assembly.mechanism(), joints, &mut Job::new(read, observer)?)
    }

    /// What the geometry is asked under these rules.
    pub fn options(&self, rules: &PairRules) -> Result<ClashOptions> {
        let mut options = ClashOptions::default();
        options.range = rules.range;
        options.require = rules.require;
        let parts = self.assembly.parts();
        let indices: HashMap<&str, usize> = parts.iter().map(|part| part.name.as_str()).zip(0..).collect();
        let index = |name: &str| indices.get(name.trim()).copied();
        for text in &rules.ignore {
            if text == "joined" {
                options.ignore.extend(self.assembly.joined_pairs());
                continue;
            }
            // A name may hold commas itself.
            let splits = || text.match_indices(',').map(|(at, _)| [&text[..at], &text[at + 1..]]);
            let mut pairs = splits().filter_map(|[a, b]| Some([index(a)?, index(b)?]));
            let cause = match (pairs.next(), pairs.next(), splits().next()) {
                (Some(pair), None, _) => {
                    options.ignore.push(pair);
                    continue;
                }
                (Some(_), ..) => "could be either of two pairs".to_owned(),
                (None, _, None) => "is neither two names with a comma between them, nor \"joined\"".to_owned(),
                (None, _, Some([a, b])) => {
                    let names = list_parts(parts.iter().map(|part| part.name.as_str()));
                    format!("names \"{}\", which is no part; {names}", if index(a).is_none() { a } else { b }.trim())
                }
            };
            return Err(Error::invalid(format!("`ignore`: \"{text}\" {cause}")));
        }
        Ok(options)
    }

    /// What [`clash`](super::clash) gives for a motion.
    pub fn check(&self, motion: JointMotion, options: ClashOptions, observer: &dyn Observer) -> Result<Clashes> {
        let found = self.assembly.clashes(&motion, &options, &stage(observer, "checking"))?;
        Ok(Clashes::new(self.clone(), motion, options, found))
    }
}

/// The symbol of the unit that is so many metres long.
fn unit_symbol(metres: f64) -> Option<&'static str> {
    let large = [Unit::Metre, Unit::Foot].into_iter().filter_map(|unit| Some((unit.metres()?, unit.symbol())));
    large.chain(SMALL_UNITS).find(|(length, _)| (metres / length - 1.0).abs() < 1e-9).map(|(_, symbol)| symbol)
}

fn title(inputs: &[Data<AssemblyAsset>]) -> String {
    let names = inputs.iter().filter_map(Data::path).map(file_name);
    match names.collect::<Vec<_>>()[..] {
        [] => "the assembly".to_owned(),
        [ref first, ref rest @ ..] if rest.len() >= LISTED_FILES => format!("{first} and {} more files", rest.len()),
        ref all => all.join(", "),
    }
}
