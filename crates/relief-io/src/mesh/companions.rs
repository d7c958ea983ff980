//! The materials and textures that a PLY or OBJ file names. A copy in another folder gets copies of them, since a path
//! back to the original would break when either is sent away, and would name its folder, often after a patient.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::bytes::Bytes;
use crate::text::{decode, extension_of, name_of};
use crate::{Error, Output, Result};

/// Nothing but these and materials is copied, whatever a file names.
const IMAGES: &[&str] =
    &["png", "jpg", "jpeg", "jfif", "ppm", "webp", "bmp", "tif", "tiff", "tga", "exr", "hdr", "dds", "gif"];
const MATERIALS: &[&str] = &["mtl"];
/// Options and a name together have no more words than this.
const MOST_WORDS: usize = 64;

pub(super) struct Companions {
    /// The mesh file's.
    folder: PathBuf,
    /// Those that exist, as they are named from there.
    names: Vec<PathBuf>,
}

fn folder_of(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path)?.with_file_name("").canonicalize()?)
}

/// What follows the keyword of a line, if it has that.
fn after<'a>(keyword: &str, line: &'a [u8]) -> Option<&'a [u8]> {
    let (start, rest) = line.trim_ascii().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword.as_bytes()).then_some(rest)
}

impl Companions {
    /// `bytes` are those of the mesh file at `path`.
    pub fn of(path: &Path, mut bytes: Bytes, is_ply: bool) -> Result<Self> {
        let mut found = Self { folder: folder_of(path)?, names: Vec::new() };
        while let Some(line) = bytes.line()?.filter(|line| !is_ply || after("end_header", line).is_none()) {
            if let Some(names) = after(if is_ply { "comment texturefile" } else { "mtllib" }, line) {
                found.add(names, Path::new(""), if is_ply { IMAGES } else { MATERIALS });
            }
        }
        for materials in found.names.clone().into_iter().filter(|_| !is_ply) {
            let mut bytes = Bytes::open(&found.folder.join(&materials))?;
            while let Some(line) = bytes.line()? {
                if after("#", line).is_none() {
                    found.add(line, &materials.with_file_name(""), IMAGES);
                }
            }
        }
        Ok(found)
    }

    /// Blanks part options and several names, or stand within a name: any run of words that names a file is one.
    fn add(&mut self, text: &[u8], from: &Path, extensions: &[&str]) {
        let text = decode(text).replace('\\', "/").replace('\t', " ");
        let words: Vec<&str> = text.split(' ').map(|word| word.trim_matches(['"', '\r'])).take(MOST_WORDS).collect();
        for last in (0..words.len()).filter(|&nth| extensions.contains(&extension_of(words[nth].as_ref()).as_str())) {
            let names = (0..=last).map(|first| PathBuf::from(words[first..=last].join(" ")));
            // A whole path is that of the machine that saved it. Viewers look beside the mesh.
            let beside = names.clone().filter_map(|name| name.file_name().map(PathBuf::from));
            let names = names.clone().filter(|name| !name.has_root()).chain(beside).chain(names);
            let name = names.map(|name| from.join(name)).find(|name| self.folder.join(name).is_file());
            self.names.extend(name.filter(|name| !self.names.contains(name)));
        }
    }

    pub fn has_texture(&self) -> bool {
        self.names.iter().any(|name| IMAGES.contains(&extension_of(name).as_str()))
    }

    /// Refuses an output that would replace one of them, as they lie beside the mesh or its copy at `mesh`.
    pub fn check_outputs(&self, mesh: &Path, outputs: &[Output]) -> Result<()> {
        let folder = folder_of(mesh)?;
        for output in outputs {
            let path = folder_of(output.path())?.join(output.path().file_name().unwrap_or_default());
            if self.names.iter().any(|name| folder.join(name) == path || output.is(&folder.join(name))) {
                let clash = Error::new("the mesh has a texture of this name", "give the output another name");
                return Err(output.error(clash));
            }
        }
        Ok(())
    }

    /// Where each is and where it has to go, of those that the folder of `copy` lacks.
    pub fn lacking(&self, copy: &Output) -> Result<Vec<[PathBuf; 2]>> {
        let folder = folder_of(copy.path())?;
        let mut lacking = Vec::new();
        for name in &self.names {
            let [own, copied] = [&self.folder, &folder].map(|folder| folder.join(name));
            if same_file::is_same_file(&own, &copied).unwrap_or(false) {
                continue;
            }
            let climbs = name.components().any(|step| step == Component::ParentDir);
            if climbs || !own.canonicalize()?.starts_with(&self.folder) {
                let cause = format!("the mesh needs {}, which lies outside its folder", name_of(name));
                return Err(Error::new(cause, "write the output beside the mesh"));
            } else if copied.symlink_metadata().is_err() {
                lacking.push([own, copied]);
            } else if !copied.is_file() || fs::read(&copied)? != fs::read(&own)? {
                let cause = format!("the mesh needs {}, and another file has that name here", name_of(name));
                return Err(Error::new(cause, "write the output into another folder"));
            }
        }
        Ok(lacking)
    }

    pub fn copy_beside(&self, copy: &Output) -> Result<()> {
        for [own, copied] in self.lacking(copy)? {
            fs::create_dir_all(copied.with_file_name(""))?;
            Output::new(copied, &[&own])?.write_bytes(&fs::read(&own)?)?;
        }
        Ok(())
    }
}
