//! A scan that is read whole, to be written again in another place.

use std::sync::Arc;

use relief::geom::{Mesh, Pose};
use relief_io::{CLOUD_EXTENSIONS, Kind, MESH_EXTENSIONS, Output, RawCloud};

use crate::shape::Given;
use crate::{Data, Error, Job, MeshOrCloud, Result};

/// What a moved scan can be written as. `.csv` is its pose.
pub const MOVED_EXTENSIONS: &[&str] = &["ply", "obj", "stl", "glb", "gltf", "laz", "las", "txt", "csv"];

/// Whether an output is the scan itself, and not its pose or a picture.
pub(crate) fn holds_shape(output: &Output) -> bool {
    !["csv", "png", "html"].contains(&output.extension())
}

/// A mesh with its colours and names, or a cloud with all its points and fields.
#[derive(Debug)]
pub struct Movable {
    /// Of a cloud, the points that the reading options choose.
    pub(crate) given: Given,
    cloud: Option<RawCloud>,
}

impl Movable {
    /// `role` is what messages call one that has no file.
    pub fn read(shape: &Data<MeshOrCloud>, job: &mut Job, role: &str) -> Result<Self> {
        let given = match shape.path().map(|path| job.open(path)).transpose()? {
            Some(input) if input.kind() == Kind::Points => {
                let (cloud, metadata) = input.raw_cloud()?;
                job.note(&metadata);
                let chosen = Mesh::new(cloud.chosen(job.reader().options()), Vec::new()).map_err(Error::invalid)?;
                return Ok(Self { given: Given::of_file((chosen.into(), metadata)), cloud: Some(cloud) });
            }
            Some(input) => Given::of_shape(input, job)?,
            None => Given::read_shape(shape, job, role)?,
        };
        let is_cloud = given.mesh.faces().is_empty();
        let cloud = is_cloud.then(|| RawCloud::with_colors(given.mesh.vertices().to_vec(), &given.colors));
        Ok(Self { given, cloud })
    }

    /// What is fitted and shown. That of a cloud has no faces.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.given.mesh
    }

    /// A format that holds all of it.
    pub fn extension(&self) -> &'static str {
        if self.cloud.as_ref().is_some_and(RawCloud::has_text) { "txt" } else { self.given.fullest_extension() }
    }

    /// Refuses a format of clouds for a mesh, and any output that would lose a texture or a cloud's field.
    pub fn check(&self, outputs: &[Output]) -> Result<()> {
        outputs.iter().filter(|output| holds_shape(output)).try_for_each(|output| self.check_format(output))?;
        self.given.check_textures(outputs)
    }

    fn check_format(&self, output: &Output) -> Result<()> {
        let (extensions, is) = match self.cloud {
            Some(_) => (CLOUD_EXTENSIONS, "a point cloud; write it as .laz, .las, .ply or .txt"),
            None => (MESH_EXTENSIONS, "a mesh; write it as .ply, .obj, .stl or .glb"),
        };
        if extensions.contains(&output.extension()) {
            return Ok(self.cloud.iter().try_for_each(|cloud| output.check_cloud(cloud))?);
        }
        Err(Error::invalid(format!("{}: {} is {is}", output.path().display(), self.given.name)))
    }

    /// Writes it moved by `pose`, or to `.csv` that pose. The output has passed [`Self::check`].
    pub fn write(&self, job: &Job, output: &Output, pose: Pose) -> Result<()> {
        match self.cloud.as_ref().filter(|_| holds_shape(output) && !self.given.is_copied_by(output)) {
            Some(cloud) => job.write_cloud(output, &cloud.posed(pose)),
            None => self.given.posed(pose).write_moved(job, output, pose),
        }
    }
}
