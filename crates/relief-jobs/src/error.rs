use std::io;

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
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::File(error.into()) }
    }
}
