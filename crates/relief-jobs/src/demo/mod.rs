//! Makes its own inputs, runs every job on them, and shows the results on one page.

mod bite;
mod flight;
mod land;
mod machines;
mod page;
mod teeth;
mod village;
mod worlds;

use std::path::{Path, PathBuf};

use relief::geom::Mesh;
use relief_io::{CsvWriter, MeshExport, Output};
use serde::Serialize;

use crate::gap::GapOptions;
use crate::{Error, Observer, Result, Stopwatch};
use page::Section;

/// The parts of the demo, in the order of the page. A part may use the files of those before it.
const PARTS: &[fn(&Stage) -> Result<Section>] =
    &[land::run, bite::at_rest, bite::chewing, machines::run, flight::run, village::run, worlds::run];

/// A finished demo.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Demo {
    /// The page to open in a browser.
    pub page: String,
    /// How long it all took.
    pub seconds: f64,
}

/// Writes the inputs, the results and `index.html` into `folder`, which is made if need be.
/// Files of the same names are replaced.
pub fn demo(folder: &Path, observer: &dyn Observer) -> Result<Demo> {
    let mut watch = Stopwatch::start();
    std::fs::create_dir_all(folder).map_err(|error| {
        Error::invalid(format!("{}: cannot make this folder ({error}); give another with `out`", folder.display()))
    })?;
    let stage = Stage { folder, observer };
    let sections = PARTS.iter().map(|part| part(&stage)).collect::<Result<Vec<_>>>()?;
    stage.output("index.html")?.write_bytes(page::html(&sections).as_bytes())?;
    Ok(Demo { page: stage.path("index.html").display().to_string(), seconds: watch.lap() })
}

/// Where the parts of the demo work.
struct Stage<'a> {
    folder: &'a Path,
    observer: &'a dyn Observer,
}

impl Stage<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn paths(&self, names: &[&str]) -> Vec<PathBuf> {
        names.iter().map(|name| self.path(name)).collect()
    }

    /// A file for one of the demo's own inputs or pictures.
    fn output(&self, name: &str) -> Result<Output> {
        Ok(Output::new(self.path(name), &[] as &[&Path])?)
    }

    fn write_mesh(&self, name: &str, mesh: &Mesh) -> Result<()> {
        self.output(name)?.write_mesh(&MeshExport::new(mesh))?;
        Ok(())
    }

    /// The options of `relief gap` for two of the demo's files.
    fn study(&self, [fixed, moving]: [&str; 2], unit: &str, outputs: &[&str]) -> GapOptions {
        let mut options = GapOptions::new(self.path(fixed), self.path(moving));
        (options.unit_name, options.outputs) = (Some(unit.to_owned()), self.paths(outputs));
        options
    }

    fn write_table<const N: usize>(
        &self,
        name: &str,
        headings: [&str; N],
        rows: impl IntoIterator<Item = [f64; N]>,
    ) -> Result<()> {
        let mut file = self.output(name)?.create()?;
        let mut csv = CsvWriter::new(&mut file, &headings)?;
        rows.into_iter().try_for_each(|row| csv.row(&row))?;
        Ok(file.finish()?)
    }
}
