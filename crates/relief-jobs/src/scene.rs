//! Reading a scene for a job.

use std::path::Path;

use relief::geom::Aabb;
use relief_io::{Kind, ReadOptions};
use relief_sim::{Asset, NetError, Scene};

use crate::worlds::World;
use crate::{Error, Job, Result};

/// Whether this is the name of a scene file, or of a built-in world.
pub(crate) fn is_scene_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) || World::named(path).is_some()
}

impl Job<'_> {
    /// Reads a scene file, which ends in `.toml`, or makes a scene of any mesh, height grid or point cloud. The
    /// name of a built-in [`World`] gives that.
    pub fn scene(&mut self, path: impl AsRef<Path>) -> Result<Scene> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        if let Some(world) = World::named(path) {
            return world.scene();
        } else if !is_scene_file(path) {
            return Scene::of(&name, self.asset(path)?).map_err(Error::invalid);
        }
        let unread = |error| Error::invalid(format!("{name}: cannot read it ({error}); check the path"));
        let (text, given) = (std::fs::read(path).map_err(unread)?, self.reader().options().clone());
        let scene = Scene::parse(&name, &text, |file, options: &ReadOptions| {
            let read = self.set_read_options(options.clone()).and_then(|()| self.asset(&Scene::locate(path, file)));
            read.map_err(|error| error.to_string())
        });
        self.set_read_options(given)?;
        self.progress("reading", None)?;
        scene.map_err(Error::invalid)
    }

    fn asset(&mut self, path: &Path) -> Result<Asset> {
        let input = self.open(path)?;
        let (asset, mut metadata) = match input.kind() {
            Kind::Grid => input.grid().map(|(grid, metadata)| (grid.into(), metadata))?,
            Kind::Mesh => input.model().map(|(model, metadata)| (model.into(), metadata))?,
            _ => return Ok(self.model_of(input)?.0.into()),
        };
        // A flower is meant to be several hundred times smaller than its field.
        metadata.bounds = Aabb::EMPTY;
        self.note(&metadata);
        Ok(asset)
    }
}

impl From<NetError> for Error {
    fn from(error: NetError) -> Self {
        if error == NetError::Cancelled { Self::Cancelled } else { Self::invalid(error) }
    }
}
