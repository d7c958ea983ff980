//! A record of the files that Relief made under names of its own choosing, so that it replaces no others.
//!
//! It is a text file in the folder, with a line for each file: its checksum, its length and its name. A line is added
//! before its file is written, so that after a kill the old file and the new one are both known.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Output;
use crate::text::name_of;
use crate::{Error, ErrorKind, Result};

const NAME: &str = ".relief-made";

/// A folder in which only files that Relief made, and that nobody has changed since, may be replaced.
#[derive(Debug)]
pub struct Ledger {
    folder: PathBuf,
    lines: BTreeSet<String>,
    /// Open once something has been written.
    file: Option<File>,
}

fn line(name: &str, mut content: impl io::Read) -> io::Result<String> {
    let mut checksum = flate2::CrcWriter::new(io::sink());
    let length = io::copy(&mut content, &mut checksum)?;
    Ok(format!("{:08x} {length} {name}", checksum.crc().sum()))
}

impl Ledger {
    /// Reads the record of this folder, which need not exist yet.
    pub fn open(folder: &Path) -> Self {
        let text = fs::read_to_string(folder.join(NAME)).unwrap_or_default();
        Self { folder: folder.to_owned(), lines: text.lines().map(str::to_owned).collect(), file: None }
    }

    /// The line that the file of this name would have, if it is a plain file.
    fn line_of(&self, name: &str) -> Option<String> {
        let path = self.folder.join(name);
        path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        line(name, File::open(path).ok()?).ok()
    }

    /// Refuses a name that is taken by anything but an unchanged file of Relief's. Slashes part it from its folders.
    pub fn check(&self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        if path.symlink_metadata().is_err() || self.line_of(name).is_some_and(|line| self.lines.contains(&line)) {
            return Ok(());
        }
        let cause = "it would be replaced, but Relief did not make it, or it has been changed since";
        Err(Error::new(cause, "move it away, or write to another folder")
            .of_kind(ErrorKind::Usage)
            .in_file(&name_of(&path)))
    }

    /// Checks the name, makes its folders, and writes the file.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.check(name)?;
        let path = self.folder.join(name);
        let folder = path.parent().unwrap_or(&self.folder);
        fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(&name_of(folder)))?;
        self.record(line(name, bytes)?).map_err(|error| error.in_file(&name_of(&self.folder.join(NAME))))?;
        Output::new(path, &[] as &[&Path])?.write_bytes(bytes)
    }

    fn record(&mut self, line: String) -> Result<()> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                // Only lines that still hold are carried over, so that the record does not grow from run to run.
                let holds = |line: &&String| {
                    line.splitn(3, ' ').nth(2).and_then(|name| self.line_of(name)).as_ref() == Some(*line)
                };
                let text: String = self.lines.iter().filter(holds).map(|line| format!("{line}\n")).collect();
                Output::new(self.folder.join(NAME), &[] as &[&Path])?.write_bytes(text.as_bytes())?;
                File::options().append(true).open(self.folder.join(NAME))?
            }
        };
        file.write_all(format!("{line}\n").as_bytes())?;
        self.file = Some(file);
        self.lines.insert(line);
        Ok(())
    }
}
