//! A mesh's own file, from which a moved copy takes all that Relief does not read: texture coordinates, materials,
//! normals, polygons, and values such as a scanner's confidence.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use relief::geom::{Mesh, Rotation, Vec3};

use super::companions::Companions;
use super::ply::Ply;
use super::{Texturing, obj};
use crate::bytes::Bytes;
use crate::georeference::{in_file_axes, upright};
use crate::text::name_of;
use crate::write::Prepared;
use crate::{Error, Format, Output, Result, format};

/// A PLY or OBJ file that a mesh is read from.
#[derive(Clone, Debug)]
pub struct MeshFile {
    path: PathBuf,
    extension: &'static str,
    modified: SystemTime,
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

impl MeshFile {
    pub(crate) fn new(path: &Path, format: Format) -> Option<Self> {
        let extension = match format {
            Format::Ply => "ply",
            Format::Obj => "obj",
            _ => return None,
        };
        Some(Self { path: path.to_owned(), extension, modified: modified(path)? })
    }

    /// That of the outputs that are a copy of it.
    pub fn extension(&self) -> &'static str {
        self.extension
    }

    /// Whether an output is in its format.
    pub fn is_copied_by(&self, output: &Output) -> bool {
        output.extension() == self.extension
    }

    /// Whether it names a texture that exists.
    pub fn has_texture(&self) -> Result<bool> {
        Ok(self.companions()?.has_texture())
    }

    /// Refuses outputs that would replace its textures, and a copy that could not be given them.
    pub fn check(&self, outputs: &[Output]) -> Result<()> {
        let companions = self.companions()?;
        companions.check_outputs(&self.path, outputs)?;
        for copy in outputs.iter().filter(|output| self.is_copied_by(output)) {
            companions.lacking(copy).map_err(|error| copy.error(error))?;
            companions.check_outputs(copy.path(), outputs)?;
        }
        Ok(())
    }

    fn bytes(&self) -> Result<Bytes> {
        Ok(format::sniff(Bytes::open(&self.path)?, self.extension)?.1)
    }

    fn changed(&self) -> Error {
        Error::new(format!("{} has changed since it was read", name_of(&self.path)), "read it again")
    }

    fn unchanged_bytes(&self) -> Result<Bytes> {
        if modified(&self.path) == Some(self.modified) { self.bytes() } else { Err(self.changed()) }
    }

    fn companions(&self) -> Result<Companions> {
        let found = self.bytes().and_then(|bytes| Companions::of(&self.path, bytes, self.extension == "ply"));
        found.map_err(|error| error.in_file(&name_of(&self.path)))
    }

    /// `mesh` is the file's own, after a move with this `turn`.
    pub(crate) fn copy(&self, mesh: &Prepared, turn: Rotation, output: &Output) -> Result<()> {
        let bytes = self.unchanged_bytes()?;
        let mut relocation = Relocation { mesh, placed: 0, turn };
        let mut file = output.create()?;
        match self.extension {
            "ply" => Ply::open(bytes)?.copy(&mut relocation, &mut file)?,
            _ => obj::copy(bytes, &mut relocation, &mut file)?,
        }
        if relocation.placed != mesh.vertex_count {
            return Err(self.changed());
        }
        self.copy_textures(output)?;
        file.finish()
    }

    /// How its materials and textures lie on `mesh`, which was read from it. `None` if it has neither.
    pub(crate) fn texturing(&self, mesh: &Mesh) -> Result<Option<Texturing>> {
        let bytes = self.unchanged_bytes()?;
        let found = match self.extension {
            "ply" => Ply::open(bytes).and_then(|ply| ply.read_texturing(mesh)),
            _ => obj::read_texturing(bytes, mesh),
        };
        found.map_err(|error| error.in_file(&name_of(&self.path)))
    }

    pub(crate) fn copy_textures(&self, output: &Output) -> Result<()> {
        self.companions()?.copy_beside(output)
    }
}

/// What changes in a copy.
pub(super) struct Relocation<'a> {
    pub mesh: &'a Prepared<'a>,
    placed: usize,
    turn: Rotation,
}

impl Relocation<'_> {
    /// Where the file's next vertex goes. One that is not finite is none of the mesh's, and stays.
    pub fn next_vertex(&mut self, stored: Vec3) -> Vec3 {
        if !stored.is_finite() {
            return stored;
        }
        self.placed += 1;
        if self.placed <= self.mesh.vertex_count { self.mesh.vertex(self.placed - 1) } else { stored }
    }

    pub fn turn(&self, normal: Vec3) -> Vec3 {
        in_file_axes(self.turn.apply(upright(normal, self.mesh.is_y_up)), self.mesh.is_y_up)
    }
}
