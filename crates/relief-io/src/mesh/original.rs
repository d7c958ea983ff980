//! A mesh's own file, from which a moved copy takes all that Relief does not read: texture coordinates, materials,
//! normals, polygons, and values such as a scanner's confidence.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use relief::geom::{Rotation, Vec3};

use super::obj;
use super::ply::Ply;
use crate::bytes::Bytes;
use crate::georeference::{in_file_axes, upright};
use crate::text::{decode, name_of};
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

fn folder_of(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path)?.with_file_name("").canonicalize()?)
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

    /// `mesh` is the file's own, after a move with this `turn`.
    pub(crate) fn copy(&self, mesh: &Prepared, turn: Rotation, output: &Output) -> Result<()> {
        let has_changed =
            || Error::new(format!("{} has changed since it was read", name_of(&self.path)), "read it again");
        if modified(&self.path) != Some(self.modified) {
            return Err(has_changed());
        }
        let (_, bytes) = format::sniff(Bytes::open(&self.path)?, self.extension)?;
        let own_folder = folder_of(&self.path)?;
        let way_back = pathdiff::diff_paths(&own_folder, folder_of(output.path())?).unwrap_or(own_folder);
        let mut relocation = Relocation { mesh, placed: 0, turn, way_back };
        let mut file = output.create()?;
        match self.extension {
            "ply" => Ply::open(bytes)?.copy(&mut relocation, &mut file)?,
            _ => obj::copy(bytes, &mut relocation, &mut file)?,
        }
        if relocation.placed != mesh.vertex_count {
            return Err(has_changed());
        }
        file.finish()
    }
}

/// What changes in a copy.
pub(super) struct Relocation<'a> {
    pub mesh: &'a Prepared<'a>,
    placed: usize,
    turn: Rotation,
    /// From the copy's folder to the original's.
    way_back: PathBuf,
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

    /// The name by which the copy finds a file that the original names.
    pub fn reference(&self, name: &[u8]) -> Vec<u8> {
        if self.way_back.as_os_str().is_empty() || Path::new(&*decode(name)).is_absolute() {
            return name.to_vec();
        }
        [self.way_back.as_os_str().as_encoded_bytes(), b"/", name].concat()
    }
}
