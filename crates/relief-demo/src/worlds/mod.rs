//! The built-in worlds. Each is an ordinary scene file, whose models and terrain are made when it names them.

mod buildings;
mod compound;
mod farm;
mod models;
mod script;
#[cfg(test)]
mod tests;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use relief_io::{MeshExport, Output, ReadOptions, Reader};
use relief_jobs::{Data, Error, Result, Scenery};
use relief_sim::{Asset, Scene};

/// A built-in world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BuiltInWorld {
    /// Houses, a helicopter and patrols, on three levels of painted terrain.
    #[default]
    Compound,
    /// A farm whose animals come to the player's robot, and burst when shot.
    Farm,
}

impl BuiltInWorld {
    /// All of them.
    pub const ALL: &[Self] = &[Self::Compound, Self::Farm];

    /// What it is called on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compound => "compound",
            Self::Farm => "farm",
        }
    }

    /// The world that `path` stands for: one whose name it is, unless that is also the name of a file.
    pub fn named(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        Self::ALL.iter().copied().find(|world| path == Path::new(world.name()) && !path.is_file())
    }

    /// Puts a world's scene in the place of its name, and leaves any other input alone.
    pub fn resolve(input: &mut Data<Scenery>) -> Result<()> {
        if let Some(world) = input.path().and_then(Self::named) {
            *input = world.scene()?.into();
        }
        Ok(())
    }

    /// Its scene, made in memory.
    pub fn scene(self) -> Result<Scene> {
        self.build(&self.text(), |_, _| Ok(()))
    }

    /// Writes its scene file into `folder`, and all that it names into `folder/models`. Returns the scene file's path.
    pub fn write(self, folder: &Path) -> Result<PathBuf> {
        let text = self.text();
        let models = folder.join("models");
        std::fs::create_dir_all(&models)
            .map_err(|error| Error::invalid(format!("{}: cannot make this folder ({error})", models.display())))?;
        let output = |name: &str| Output::new(folder.join(name), &[] as &[&Path]);
        self.build(&text, |name, asset| match asset {
            Asset::Model(model) => {
                output(name)?.write_mesh(&MeshExport::new(&model.mesh).with_colors(&model.colors)).map(drop)
            }
            _ => output(name)?.write_bytes(&compound::painting()),
        })?;
        let file = output(&format!("{}.toml", self.name()))?;
        file.write_bytes(text.as_bytes())?;
        Ok(file.path().to_owned())
    }

    fn text(self) -> String {
        match self {
            Self::Compound => compound::text(),
            Self::Farm => farm::text(),
        }
    }

    /// `made` is shown each file that the text names.
    fn build(self, text: &str, mut made: impl FnMut(&str, &Asset) -> relief_io::Result<()>) -> Result<Scene> {
        let make = |name: &str, options: &ReadOptions| -> Result<Asset> {
            if name.ends_with(".png") {
                let image = Reader::new(options.clone())?.open_stream(name, Cursor::new(compound::painting()))?;
                return Ok(image.grid()?.0.into());
            }
            let model = name.strip_prefix("models/").and_then(|name| models::make(name.strip_suffix(".glb")?));
            Ok(model.ok_or_else(|| Error::invalid(format!("{name} is no built-in model")))?.into())
        };
        let load = |name: &str, options: &ReadOptions| {
            let asset = make(name, options).map_err(|error| error.to_string())?;
            made(name, &asset).map(|()| asset).map_err(|error| error.to_string())
        };
        Scene::parse(self.name(), text.as_bytes(), load).map_err(Error::invalid)
    }
}
