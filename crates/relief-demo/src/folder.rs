//! The scratch folder in which the demo makes its files, before any goes to the user's.

use std::path::{Path, PathBuf};

use relief::geom::Mesh;
use relief_io::{CsvWriter, MeshExport, Output};
use relief_jobs::gap::GapRequest;
use relief_jobs::{Observer, Result};

/// Where the parts of the demo work.
pub struct DemoFolder<'a> {
    pub root: &'a Path,
    pub observer: &'a dyn Observer,
}

impl DemoFolder<'_> {
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn paths(&self, names: &[&str]) -> Vec<PathBuf> {
        names.iter().map(|name| self.path(name)).collect()
    }

    /// The files that have been made, by their names from the top. `prefix` is empty, or a folder's name and a slash.
    pub fn names_under(&self, prefix: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.path(prefix).read_dir()? {
            let entry = entry?;
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            names.extend(if entry.file_type()?.is_dir() { self.names_under(&format!("{name}/"))? } else { vec![name] });
        }
        names.sort();
        Ok(names)
    }

    /// A file for one of the demo's own inputs or pictures.
    pub fn output(&self, name: &str) -> Result<Output> {
        Ok(Output::new(self.path(name), &[] as &[&Path])?)
    }

    pub fn write_mesh(&self, name: &str, mesh: &Mesh) -> Result<()> {
        self.output(name)?.write_mesh(&MeshExport::new(mesh))?;
        Ok(())
    }

    /// The request for the gap between two of the demo's files.
    pub fn study(&self, [fixed, moving]: [&str; 2], unit: &str, outputs: &[&str]) -> GapRequest {
        let mut request = GapRequest::new(self.path(fixed), self.path(moving));
        request.study.unit_name = Some(unit.to_owned());
        request.output = self.paths(outputs);
        request
    }

    pub fn write_table<const N: usize>(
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
