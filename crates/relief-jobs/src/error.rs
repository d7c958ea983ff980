//! Why a job fails.

use std::io;

use relief_io::{ErrorKind, Speller, named_option};

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job did not finish.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written.
    #[error(transparent)]
    File(#[from] relief_io::Error),
    /// The options and inputs make no job. The text names the cause and the way out.
    #[error("{0}")]
    Invalid(String),
    /// This build or this machine lacks what was asked for. The text says how to get it.
    #[error("{0}")]
    Unavailable(String),
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// Whoever read the results has stopped listening.
    #[error("the pipe is closed")]
    ClosedPipe,
}

impl Error {
    /// An [`Error::Invalid`] with this message.
    pub fn invalid(message: impl ToString) -> Self {
        Self::Invalid(message.to_string())
    }

    /// What sort of fault it is.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::File(error) => error.kind(),
            Self::Invalid(_) => ErrorKind::Usage,
            Self::Unavailable(_) => ErrorKind::Unavailable,
            Self::Cancelled | Self::ClosedPipe => ErrorKind::Stopped,
        }
    }

    /// The option that is at fault or would help, by the name of its field in the request.
    pub fn option(&self) -> Option<&str> {
        match self {
            Self::File(error) => error.option(),
            Self::Invalid(message) | Self::Unavailable(message) => named_option(message),
            Self::Cancelled | Self::ClosedPipe => None,
        }
    }

    /// The message, with its options as a front end spells them.
    pub fn spelled(&self, speller: &Speller) -> String {
        match self {
            Self::File(error) => speller.clone().with_names([error.file()]).spell(&error.to_string()),
            _ => speller.spell(&self.to_string()),
        }
    }
}

#[cfg(feature = "net")]
impl From<relief_sim::NetError> for Error {
    fn from(error: relief_sim::NetError) -> Self {
        if error == relief_sim::NetError::Cancelled { Self::Cancelled } else { Self::invalid(error) }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::File(error.into()) }
    }
}
