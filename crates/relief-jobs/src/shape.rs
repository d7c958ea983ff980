//! A part as it was read, and as it is written once it has been moved or reshaped.

use std::sync::Arc;

use relief::gap::{Adjustment, Part};
use relief::geom::{Mesh, Motion, Pose, Rotation, Vec3};
use relief_io::{Kind, Lineage, MeshAsset, MeshExport, MeshFile, Metadata, OpenedFile, Output};

use crate::data::{Array, FromArrays};
use crate::part_labels::PartLabels;
use crate::{Data, Error, Job, Result, file_name};

/// A mesh, or a point cloud as a mesh without faces.
#[derive(Clone, Debug)]
pub struct MeshOrCloud(pub Arc<Mesh>);

impl From<Arc<Mesh>> for Data<MeshOrCloud> {
    fn from(mesh: Arc<Mesh>) -> Self {
        Self::Memory(Arc::new(MeshOrCloud(mesh)))
    }
}

impl From<Mesh> for Data<MeshOrCloud> {
    fn from(mesh: Mesh) -> Self {
        Arc::new(mesh).into()
    }
}

impl FromArrays for MeshOrCloud {
    const FORMAT: &str = "shape";

    fn from_arrays(arrays: &[Array]) -> std::result::Result<Self, String> {
        let cloud = || Mesh::new(Vec::<Vec3>::from_arrays(arrays)?, Vec::new()).map_err(|error| error.to_string());
        Ok(Self(Arc::new(if arrays.len() == 1 { cloud()? } else { Mesh::from_arrays(arrays)? })))
    }
}

/// A part as it was read.
#[derive(Clone, Debug)]
pub(crate) struct Given {
    /// Without its folder, which is nobody's business in a report.
    pub name: String,
    pub mesh: Arc<Mesh>,
    pub colors: Vec<[u8; 3]>,
    /// Its names and materials, without the mesh.
    looks: Arc<MeshAsset>,
    /// Holds all else that a moved copy keeps.
    file: Option<MeshFile>,
    /// If it has been reshaped.
    lineage: Option<Arc<Lineage>>,
    /// If it has several named parts.
    pub labels: Option<Arc<PartLabels>>,
    /// Made from heights.
    pub is_ground: bool,
}

impl Given {
    /// Reads a cloud as its terrain. `role` is what messages call a mesh that has no file.
    pub fn read(part: &Data<Mesh>, job: &mut Job, role: &str) -> Result<Self> {
        match part {
            Data::Memory(mesh) => Ok(Self::bare(role, mesh.clone())),
            Data::File(path) => {
                let input = job.open(path)?;
                let is_ground = input.kind() != Kind::Mesh;
                Ok(Self { is_ground, file: input.mesh_file(), ..Self::of_file(job.model_of(input)?) })
            }
        }
    }

    /// Reads the part of this name from an assembly. `option` gave the name.
    pub fn pick(assembly: &Data<Mesh>, name: &str, option: &str, job: &mut Job) -> Result<Self> {
        let path = assembly.path().ok_or_else(|| Error::invalid(format!("`{option}` picks from a file; give one")))?;
        let assembly = job.assembly(&path.into())?;
        let mesh = assembly.part_mesh(name).ok_or_else(|| {
            let parts = list_parts(assembly.parts.iter().map(|part| part.name.as_str()));
            Error::invalid(format!("{}: `{option}` is \"{name}\", but {parts}", path.display()))
        })?;
        Ok(Self::bare(name, Arc::new(mesh)))
    }

    /// Like [`Self::read`], but a cloud stays one.
    pub fn read_shape(shape: &Data<MeshOrCloud>, job: &mut Job, role: &str) -> Result<Self> {
        match shape {
            Data::Memory(shape) => Ok(Self::bare(role, shape.0.clone())),
            Data::File(path) => Self::of_shape(job.open(path)?, job),
        }
    }

    /// Refuses a cloud, whose terrain would be nothing like the thing that was scanned.
    pub fn read_mesh(part: &Data<Mesh>, job: &mut Job, role: &str) -> Result<Self> {
        let given = match part {
            Data::Memory(mesh) => Self::bare(role, mesh.clone()),
            Data::File(path) => Self::of_shape(job.open(path)?, job)?,
        };
        if given.mesh.faces().is_empty() {
            return Err(Error::invalid(format!("{}: it is a point cloud, and {role} has to be a mesh", given.name)));
        }
        Ok(given)
    }

    fn bare(name: &str, mesh: Arc<Mesh>) -> Self {
        Self {
            name: name.to_owned(),
            mesh,
            colors: Vec::new(),
            looks: Arc::default(),
            file: None,
            lineage: None,
            labels: None,
            is_ground: false,
        }
    }

    pub fn of_shape(input: OpenedFile, job: &mut Job) -> Result<Self> {
        Ok(Self { file: input.mesh_file(), ..Self::of_file(job.shape_of(input)?) })
    }

    pub fn of_file((mut model, metadata): (MeshAsset, Metadata)) -> Self {
        let name = file_name(&metadata.name);
        let labels = PartLabels::new(&model.mesh, &model.named_parts).map(Arc::new);
        let bare = Self::bare(&name, Arc::new(std::mem::take(&mut model.mesh)));
        Self { colors: std::mem::take(&mut model.colors), looks: Arc::new(model), labels, ..bare }
    }

    pub fn prepare(&self) -> Result<Part> {
        let part = if self.is_ground { Part::ground(&self.mesh) } else { Part::new(&self.mesh) };
        part.map_err(|error| Error::invalid(format!("{}: {error}", self.name)))
    }

    pub fn is_copied_by(&self, output: &Output) -> bool {
        self.file.as_ref().is_some_and(|file| file.is_copied_by(output))
    }

    /// Refuses outputs that would lose or replace its textures. STL is understood to be the bare shape.
    pub fn check_textures(&self, outputs: &[Output]) -> Result<()> {
        if outputs.iter().all(|output| output.extension() == "stl") {
            return Ok(());
        }
        self.file.iter().try_for_each(|file| file.check(outputs))?;
        let own = self.fullest_extension();
        let is_other = |output: &&Output| match output.extension() {
            "glb" | "gltf" => own != "glb",
            other => ["ply", "obj"].contains(&other) && other != own,
        };
        let Some(output) = outputs.iter().find(is_other) else { return Ok(()) };
        if self.has_texture()? {
            let (path, name) = (output.path().display(), &self.name);
            return Err(Error::invalid(format!(
                "{path}: it would lose the texture of {name}; write it as .{own}, or as .stl for the bare shape"
            )));
        }
        Ok(())
    }

    pub fn has_texture(&self) -> Result<bool> {
        Ok(self.file.as_ref().map_or(Ok(!self.looks.textures.is_empty()), MeshFile::has_texture)?)
    }

    /// The format that keeps the most of it.
    pub fn fullest_extension(&self) -> &'static str {
        self.file.as_ref().map_or(if self.looks.is_plain() { "ply" } else { "glb" }, MeshFile::extension)
    }

    pub fn posed(&self, pose: Pose) -> Self {
        Self { mesh: Arc::new(self.mesh.posed(pose)), ..self.clone() }
    }

    /// Gives it the shape that an adjustment found.
    pub fn reshape(&mut self, adjustment: &Adjustment) {
        let refinement = &adjustment.refinement;
        let (mesh, sources) = adjustment.apply_traced(&self.mesh);
        let given = std::mem::replace(&mut self.mesh, Arc::new(mesh));
        Arc::make_mut(self.lineage.get_or_insert_with(|| Arc::new(Lineage::new(given)))).split(refinement, &sources);
        if !self.colors.is_empty() {
            refinement.interpolate(&mut self.colors, |a, b| [0, 1, 2].map(|channel| a[channel].midpoint(b[channel])));
        }
        self.labels = self.labels.take().map(|labels| Arc::new(labels.refined(refinement)));
    }

    /// It with all that it keeps of its file, after a move with this `turn` or after it was reshaped.
    pub fn export(&self, turn: Rotation) -> MeshExport<'_> {
        let export = MeshExport::new(&self.mesh).with_colors(&self.colors).with_materials(&self.looks);
        match &self.lineage {
            Some(lineage) => export.reshaped_from(self.file.as_ref(), lineage),
            None => export.with_named_parts(&self.looks.named_parts).moved_from(self.file.as_ref(), turn),
        }
    }

    /// Writes `pose` to a table, and otherwise the part, which has been moved by that already.
    pub fn write_moved(&self, job: &Job, output: &Output, pose: Pose) -> Result<()> {
        if output.extension() == "csv" {
            return Ok(output.write_motion(&Motion::still(pose))?);
        }
        job.write_mesh(output, self.export(pose.rotation))
    }
}

/// These names of parts, for a message.
pub(crate) fn list_parts<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const LISTED_PARTS: usize = 20;
    let more = if names.len() > LISTED_PARTS { " and more, which the info command lists" } else { "" };
    let names: Vec<String> = names.take(LISTED_PARTS).map(|name| format!("\"{name}\"")).collect();
    format!("the parts are {}{more}", names.join(", "))
}
