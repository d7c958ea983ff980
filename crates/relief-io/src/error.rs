use std::cell::Cell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{foreign_message, named_option};

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

/// Where in a file a fault lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// A line of text, counting from 1.
    Line(u64),
    /// A byte offset, counting from 0.
    Offset(u64),
}

/// What sort of fault an error is, for programs that act on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options, or the options and inputs together, make no job.
    Usage,
    /// A file is damaged or ambiguous, or does not hold what the job needs.
    #[default]
    Content,
    /// A file or folder does not exist.
    NotFound,
    /// A file or folder may not be used.
    PermissionDenied,
    /// The system failed otherwise, as with a full disk.
    System,
    /// This build or this machine lacks what was asked for, such as a GPU.
    Unavailable,
    /// The job was asked to stop, or nobody reads its results any more.
    Stopped,
}

/// Why a file cannot be read or written. It prints as `file, line 3: cause; way out`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    file: String,
    position: Option<Position>,
    cause: String,
    way_out: Option<String>,
}

impl Error {
    /// What sort of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The option that is at fault or would help, by the name of its field.
    pub fn option(&self) -> Option<&str> {
        named_option(self.cause()).or_else(|| named_option(self.way_out()?))
    }

    /// The file's name as it was given.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line or offset, if the fault has one.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What the user can do about it.
    pub fn way_out(&self) -> Option<&str> {
        self.0.way_out.as_deref()
    }

    /// What the system said of the file with this name.
    pub fn of_system(file: &str, error: std::io::Error) -> Self {
        Self::from(error).in_file(file)
    }

    /// Parsers give the cause and the position; the public function that called them adds the file.
    pub(crate) fn new(cause: impl Into<String>, way_out: impl Into<String>) -> Self {
        Self(Box::new(Details { cause: cause.into(), way_out: Some(way_out.into()), ..Details::default() }))
    }

    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::new(cause, "the file is damaged, so export it again")
    }

    pub(crate) fn cut_short(cause: impl Into<String>) -> Self {
        Self::new(cause, "the file is cut short or damaged, so copy or export it again")
    }

    pub(crate) fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn at(mut self, position: Position) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    pub(crate) fn at_line(self, line: u64) -> Self {
        self.at(Position::Line(line))
    }

    pub(crate) fn at_offset(self, offset: u64) -> Self {
        self.at(Position::Offset(offset))
    }

    pub(crate) fn in_file(mut self, name: &str) -> Self {
        if self.0.file.is_empty() {
            self.0.file = name.to_owned();
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.file())?;
        match self.position() {
            Some(Position::Line(line)) => write!(f, ", line {line}")?,
            Some(Position::Offset(offset)) => write!(f, ", offset {offset}")?,
            None => {}
        }
        write!(f, "{}{}", if self.file().is_empty() { "" } else { ": " }, self.cause())?;
        self.way_out().map_or(Ok(()), |way_out| write!(f, "; {way_out}"))
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if let Some(own) = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return own.clone();
        }
        use std::io::ErrorKind as Io;
        let own = match error.kind() {
            Io::NotFound => Self::new("no such file or folder", "check the name"),
            Io::PermissionDenied => Self::new("permission denied", "check who may use it and its folder"),
            Io::IsADirectory => Self::new("it is a folder", "name a file"),
            Io::StorageFull | Io::QuotaExceeded => Self::new("the disk is full", "free some space"),
            Io::FileTooLarge => Self::new("it grows larger than a file may be there", "write it elsewhere"),
            Io::ReadOnlyFilesystem => Self::new("its disk is read-only", "write it elsewhere"),
            Io::UnexpectedEof => Self::cut_short("it ends too early"),
            _ => Self(Box::new(Details { cause: foreign_message(&error), ..Details::default() })),
        };
        own.of_kind(match error.kind() {
            Io::NotFound => ErrorKind::NotFound,
            Io::PermissionDenied => ErrorKind::PermissionDenied,
            Io::UnexpectedEof | Io::InvalidData => ErrorKind::Content,
            _ => ErrorKind::System,
        })
    }
}

thread_local! {
    static DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside a format library, whose panic will come back as an [`Error`].
/// A panic hook can ask this, and then keep quiet.
#[doc(hidden)]
pub fn is_decoding() -> bool {
    DECODING.get()
}

/// Calls into a format library, turning its errors and its panics into ours.
pub(crate) fn guarded<T, E: fmt::Display>(format: &str, call: impl FnOnce() -> std::result::Result<T, E>) -> Result<T> {
    let was_decoding = DECODING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(call));
    DECODING.set(was_decoding);
    match outcome {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => {
            Err(Error::cut_short(format!("its {format} data cannot be decoded ({})", foreign_message(error))))
        }
        Err(_) => Err(Error::damaged(format!("its {format} data cannot be decoded"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_library_becomes_an_error() {
        let error = guarded("LAZ", || -> std::io::Result<()> { panic!("index out of bounds") }).unwrap_err();
        assert!(error.at_offset(7).in_file("a.laz").to_string().starts_with("a.laz, offset 7: its LAZ data cannot"));
    }
}
