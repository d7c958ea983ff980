//! Reading a scene for a job.

use std::path::Path;
use std::sync::Arc;

use relief::geom::{Aabb, Mesh};
use relief_io::{Kind, MeshAsset, OpenedFile, ReadOptions, Surface};
use relief_sim::{Asset, Scene};

use crate::data::{Array, FromArrays};
use crate::job::into_model;
use crate::{Data, Error, Job, Result};

/// What a scene is made of when it has no file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Scenery {
    /// One solid mesh.
    Mesh(Mesh),
    /// A whole scene.
    Scene(Box<Scene>),
}

impl From<Mesh> for Data<Scenery> {
    fn from(mesh: Mesh) -> Self {
        Self::Memory(Arc::new(Scenery::Mesh(mesh)))
    }
}

impl From<Scene> for Data<Scenery> {
    fn from(scene: Scene) -> Self {
        Self::Memory(Arc::new(Scenery::Scene(Box::new(scene))))
    }
}

impl FromArrays for Scenery {
    const FORMAT: &str = Mesh::FORMAT;

    fn from_arrays(arrays: &[Array]) -> std::result::Result<Self, String> {
        Mesh::from_arrays(arrays).map(Self::Mesh)
    }
}

pub(crate) fn is_scene_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

impl Job<'_> {
    /// Reads a scene file, which ends in `.toml`, or makes a scene of any mesh, height grid or point cloud.
    pub fn scene(&mut self, scene: &Data<Scenery>) -> Result<Scene> {
        match scene {
            Data::File(path) if is_scene_file(path) => self.scene_file(path),
            Data::File(path) => {
                let input = self.open(path)?;
                Scene::of(&path.display().to_string(), self.asset(input)?).map_err(Error::invalid)
            }
            Data::Memory(scenery) => match &**scenery {
                Scenery::Mesh(mesh) => Scene::of("scene", MeshAsset::from(mesh.clone()).into()).map_err(Error::invalid),
                Scenery::Scene(scene) => Ok(Scene::clone(scene)),
            },
        }
    }

    pub(crate) fn scene_file(&mut self, path: &Path) -> Result<Scene> {
        let name = path.display().to_string();
        let text = std::fs::read(path).map_err(|error| relief_io::Error::of_system(&name, error))?;
        let given = self.reader().options().clone();
        let scene = Scene::parse(&name, &text, |file, options: &ReadOptions| {
            let input = self.set_read_options(options.clone()).and_then(|()| self.open(Scene::locate(path, file)));
            let read = input.and_then(|input| self.asset(input.into_asset()));
            read.map_err(|error| error.to_string())
        });
        self.set_read_options(given)?;
        self.progress("reading", None)?;
        scene.map_err(Error::invalid)
    }

    fn asset(&mut self, input: OpenedFile) -> Result<Asset> {
        let (asset, mut metadata) = match input.kind() {
            Kind::Grid => match input.surface()? {
                (Surface::Grid(grid), metadata) => (grid.into(), metadata),
                (warped, metadata) => (into_model(warped, &metadata)?.into(), metadata),
            },
            Kind::Mesh => input.model().map(|(model, metadata)| (model.into(), metadata))?,
            _ => return Ok(self.model_of(input)?.0.into()),
        };
        // A flower is meant to be several hundred times smaller than its field.
        metadata.bounds = Aabb::EMPTY;
        self.note(&metadata);
        Ok(asset)
    }
}
