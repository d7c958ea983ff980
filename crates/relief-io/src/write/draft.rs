//! A file being written, which takes its name in one step.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

#[derive(Debug)]
pub(super) struct Draft {
    /// Missing while the file has no name at all, so that even a kill leaves nothing behind.
    name: Option<TempPath>,
    target: PathBuf,
}

/// Calls `make` with a free name beside `target`.
fn beside<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, TempPath)> {
    Ok(Builder::new().prefix(".relief-").suffix(".part").make_in(folder(target), make)?.into_parts())
}

pub(super) fn folder(target: &Path) -> &Path {
    target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

impl Draft {
    pub fn begin(target: PathBuf) -> io::Result<(File, Self)> {
        if let Some(file) = nameless::create(folder(&target)) {
            return Ok((file, Self { name: None, target }));
        }
        let (file, name) = beside(&target, |path| File::options().write(true).create_new(true).open(path))?;
        Ok((file, Self { name: Some(name), target }))
    }

    pub fn commit(self, file: File) -> io::Result<()> {
        // A network share may report a full disk only now, and a power cut must not take both the old file and the new.
        let may_be_shared = cfg!(target_os = "linux") && self.name.is_some();
        if may_be_shared || self.target.exists() {
            match file.sync_data() {
                Err(error) if error.kind() != io::ErrorKind::InvalidInput => return Err(error),
                _ => {}
            }
        }
        // A link cannot replace a file, so a nameless one first gets a passing name.
        let name = match self.name {
            Some(name) => name,
            None => beside(&self.target, |path| nameless::link(&file, path))?.1,
        };
        drop(file);
        name.persist(self.target).map_err(|failure| failure.error)
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, PathBuf, io};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// `None` where the file system has no such files, or there is no way to name them later.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))
            .ok()
            .map(File::from)
            .filter(|file| handle(file).exists())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
