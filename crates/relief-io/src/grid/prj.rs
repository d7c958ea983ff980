//! The `.prj` file beside an output. Every file of the same stem shares it, so it may be another's.

use std::path::{Path, PathBuf};

use super::sidecar::{beside, read_prj, world_file};
use crate::text::name_of;
use crate::{Crs, Error, Output, Result};

/// Formats that have no other way to name their system.
const DEPENDENT: &[&str] = &["shp", "flt", "bil"];

/// What is to be done once the output itself is written.
pub(crate) enum Change {
    Nothing,
    Write(Output, String),
    /// It belonged to the file that is replaced, and the new one has no system.
    Remove(PathBuf),
}

/// Refuses an output whose `.prj` would replace, or become, that of an input or of another format's file.
pub(crate) fn plan(output: &Output, crs: &Crs) -> Result<Change> {
    let existing = beside(output.path(), &["prj"]);
    let stated = existing.as_deref().and_then(|path| read_prj(path).ok()?.crs());
    if stated.is_some_and(|stated| stated.is_like(crs)) {
        return Ok(Change::Nothing);
    }
    let has_world_file = |input: &&Path| world_file(input, "tif").or_else(|| world_file(input, "png")).is_some();
    let input = output.namesake().filter(|input| existing.is_some() || has_world_file(input));
    let owner = input.map(Path::to_owned).or_else(|| beside(output.path(), DEPENDENT));
    let path = existing.clone().unwrap_or_else(|| output.path().with_extension("prj"));
    match owner {
        Some(_) if crs.is_empty() => Ok(Change::Nothing),
        Some(owner) => {
            let cause = format!("its system would go into {}, which belongs to {}", name_of(&path), name_of(&owner));
            Err(output.error(Error::new(cause, "give the output another name")))
        }
        None if crs.is_empty() => {
            Ok(existing.filter(|_| output.path().is_file()).map_or(Change::Nothing, Change::Remove))
        }
        None if !output.path().is_file() && output.path().exists() => Ok(Change::Nothing),
        None => Ok(Change::Write(Output::new(path, &[] as &[&Path])?, crs.wkt())),
    }
}

impl Change {
    pub fn apply(self) -> Result<()> {
        match self {
            Self::Nothing => Ok(()),
            Self::Write(output, text) => output.write_bytes(text.as_bytes()),
            Self::Remove(path) => {
                std::fs::remove_file(&path).map_err(|error| Error::from(error).in_file(&name_of(&path)))
            }
        }
    }
}
