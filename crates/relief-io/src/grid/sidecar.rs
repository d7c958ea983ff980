//! The small files beside a grid: world files, `.prj`, `.aux.xml` and `.msk`.

use std::path::{Path, PathBuf};

use super::gdal_xml::GdalMetadata;
use super::raw::Geotransform;
use crate::georeference::Statement;
use crate::text::{extension_of, name_of, number, words};
use crate::{Error, Result, decode_text};

/// A histogram makes an `.aux.xml` file large, but not this large.
const MOST_BYTES: u64 = 16 << 20;

/// The existing file that has `path`'s name with one of these extensions in place of its own, in either case.
pub(crate) fn beside(path: &Path, extensions: &[&str]) -> Option<PathBuf> {
    let spellings = extensions.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
    // Where case does not count, as on Windows, `a.shp` is `a.SHP` itself.
    let is_itself = |found: &Path| path.is_file() && same_file::is_same_file(found, path).unwrap_or(found == path);
    spellings.map(|extension| path.with_extension(extension)).find(|found| found.is_file() && !is_itself(found))
}

/// The same with the extension after its own.
pub(super) fn appended(path: &Path, extension: &str) -> Option<PathBuf> {
    let spellings = [extension.to_owned(), extension.to_uppercase()];
    spellings.into_iter().map(|extension| path.with_added_extension(extension)).find(|found| found.is_file())
}

/// Reads a sidecar's text, and names that file in any error.
fn read<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let read = || {
        if path.metadata()?.len() > MOST_BYTES {
            return Err(Error::damaged("it is far too large to describe a grid"));
        }
        parse(&decode_text(&std::fs::read(path)?))
    };
    read().map_err(|error| error.in_file(&name_of(path)))
}

/// `a.pgw`, `a.pngw` or `a.wld` for `a.png`. `usual` is the format's own extension, in case the image has another.
pub(super) fn world_file(image: &Path, usual: &str) -> Option<PathBuf> {
    let derived = |extension: &str| {
        let ends: String = extension.chars().take(1).chain(extension.chars().last()).collect();
        [format!("{ends}w"), format!("{extension}w")]
    };
    let [short, long] = derived(&extension_of(image));
    let [usual_short, usual_long] = derived(usual);
    beside(image, &[&short, &long, &usual_short, &usual_long, "wld"])
}

/// As in GDAL, the numbers begin the first six lines that are not blank. But where GDAL would take a zero for a line
/// that is no number, or pass over the file, this refuses it.
pub(super) fn read_world_file(path: &Path) -> Result<Geotransform> {
    read(path, |text| {
        let is_number = |word: &[u8]| number(Some(word)).is_ok();
        let lines: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).take(6).collect();
        let mut values = Vec::new();
        for line in &lines {
            // A remark may follow a number. More digits may only if all six share the line.
            let count = words(line.as_bytes()).take_while(|word| is_number(word)).count();
            if count > 1 && lines.len() > 1 {
                return Err(Error::damaged(format!("{} is not one number", crate::text::quote(line.as_bytes()))));
            }
            for word in words(line.as_bytes()).take(count.max(1)) {
                values.push(number(Some(word))?);
            }
        }
        let count = values.len();
        let [x_by_column, y_by_column, x_by_row, y_by_row, x, y] = values
            .try_into()
            .map_err(|_| Error::cut_short(format!("a world file has six numbers, but it has {count}")))?;
        let found = Geotransform { first: [x, y], by_column: [x_by_column, y_by_column], by_row: [x_by_row, y_by_row] };
        found.is_sound().then_some(found).ok_or_else(|| Error::damaged("its pixels have no size"))
    })
}

pub(crate) fn read_prj(path: &Path) -> Result<Statement> {
    read(path, |text| {
        if text.trim().is_empty() {
            return Ok(Statement::default());
        }
        Statement::parse(text).or_else(|| Statement::from_arcinfo(text)).ok_or_else(|| {
            Error::new("it holds no reference system that can be read", "export it again, or name the system as `crs`")
        })
    })
}

pub(super) fn read_aux_xml(grid: &Path) -> Result<GdalMetadata> {
    appended(grid, "aux.xml").map_or_else(|| Ok(GdalMetadata::default()), |path| read(&path, GdalMetadata::parse))
}
