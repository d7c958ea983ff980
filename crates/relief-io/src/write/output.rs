//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::draft::{Draft, folder};
use crate::text::{extension_of, name_of};
use crate::{Error, Result};

/// A file to be written, which has been found writable and none of the inputs.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    extension: String,
    /// An input of the same stem in the same folder, with which it would share a `.prj` file.
    namesake: Option<PathBuf>,
}

impl Output {
    /// Checks `path` without touching it. Call this before the long work.
    pub fn new(path: impl AsRef<Path>, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let path = path.as_ref();
        let has_folder = |input: &Path| same_file::is_same_file(folder(input), folder(path)).unwrap_or(false);
        let namesake =
            inputs.iter().map(AsRef::as_ref).find(|input| input.file_stem() == path.file_stem() && has_folder(input));
        let output =
            Self { path: path.to_owned(), extension: extension_of(path), namesake: namesake.map(Path::to_owned) };
        if inputs.iter().any(|input| output.is(input.as_ref())) {
            return Err(
                output.error(Error::new("it is also an input, and would be replaced", "give the output another name"))
            );
        }
        let holds_it = |input: &Path| same_file::is_same_file(input, folder(path)).unwrap_or(false);
        if path.is_file() && inputs.iter().any(|input| holds_it(input.as_ref())) {
            let error = Error::new("it is in a folder that is an input, and would be replaced", "write it elsewhere");
            return Err(output.error(error));
        }
        match fs::metadata(&output.path) {
            Ok(found) if found.is_dir() => Err(output.error(io::Error::from(io::ErrorKind::IsADirectory).into())),
            Ok(found) if found.permissions().readonly() => {
                Err(output.error(Error::new("it is read-only", "make it writable, or give the output another name")))
            }
            // Opening a named pipe would wait for its reader, and closing it would end the stream.
            Ok(found) if !found.is_file() => Ok(output),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(output.error(error.into())),
            _ => output.create().map(|_| output),
        }
    }

    /// Whether `other` is this same existing file, by any name; `-` is whatever standard input comes from.
    pub fn is(&self, other: &Path) -> bool {
        let handle = |path: &Path| path.is_file().then(|| same_file::Handle::from_path(path).ok()).flatten();
        let other = if other == Path::new("-") { same_file::Handle::stdin().ok() } else { handle(other) };
        other.is_some() && other == handle(&self.path)
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn namesake(&self) -> Option<&Path> {
        self.namesake.as_deref()
    }

    /// The extension in lower case, without its dot.
    pub fn extension(&self) -> &str {
        &self.extension
    }

    /// Starts the file. What was there stays until [`OutputFile::finish`].
    pub fn create(&self) -> Result<OutputFile> {
        let begin = || -> io::Result<_> {
            let existing = fs::metadata(&self.path).ok();
            if existing.as_ref().is_some_and(|found| !found.is_file()) {
                return Ok((File::options().write(true).open(&self.path)?, None));
            }
            // A link is followed, so that it stays a link.
            let (file, draft) = Draft::begin(fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone()))?;
            if let Some(existing) = existing {
                // Some file systems have no permissions to keep.
                _ = file.set_permissions(existing.permissions());
            }
            Ok((file, Some(draft)))
        };
        let (file, draft) = begin().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => self.error(Error::new("its folder does not exist", "create the folder first")),
            _ => self.error(error.into()),
        })?;
        Ok(OutputFile { writer: BufWriter::with_capacity(1 << 16, file), draft, name: name_of(&self.path) })
    }

    /// Writes the file from bytes that are ready.
    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|out| out.write_all(bytes))
    }

    pub(crate) fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let mut file = self.create()?;
        write(&mut file).map_err(|error| self.error(error.into()))?;
        file.finish()
    }

    pub(crate) fn error(&self, error: Error) -> Error {
        error.in_file(&name_of(&self.path))
    }
}

/// An output being written. Dropping it leaves no trace; its errors name the file.
#[derive(Debug)]
pub struct OutputFile {
    writer: BufWriter<File>,
    /// Missing if the output is a device or a pipe.
    draft: Option<Draft>,
    name: String,
}

impl OutputFile {
    /// Puts the file in its place, in one step.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Some(draft) = self.draft else { return Ok(()) };
        draft.commit(self.writer.into_parts().0).map_err(|error| Error::from(error).in_file(&self.name))
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), Error::from(error).in_file(&self.name))
    }
}

impl Write for OutputFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| self.named(error))
    }
}

impl Seek for OutputFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.writer.seek(to).map_err(|error| self.named(error))
    }
}
