//! Runs a job without the GIL, while the calling thread watches for Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use rayon::{ThreadPool, ThreadPoolBuilder};
use relief_jobs::{Error, ErrorKind, Observer, Speller, Warnings};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);
const HOW_TO_GET_A_GPU: &str = ": in a clone, run MATURIN_PEP517_ARGS=\"-F gpu\" pip install .";

/// `relief3d.Error` with this message.
pub fn invalid(message: impl ToString) -> PyErr {
    exception(&Error::invalid(message), &Speller::keywords())
}

/// The exception of the error's kind, which has its option.
pub fn exception(error: &Error, speller: &Speller) -> PyErr {
    let class = match error.kind() {
        ErrorKind::NotFound => "MissingFileError",
        ErrorKind::PermissionDenied => "ForbiddenFileError",
        ErrorKind::Content | ErrorKind::System => "FileError",
        ErrorKind::Unavailable => "UnavailableError",
        _ => "Error",
    };
    let mut message = error.spelled(speller);
    if error.kind() == ErrorKind::Unavailable && error.option() == Some("backend") && !cfg!(feature = "gpu") {
        message += HOW_TO_GET_A_GPU;
    }
    let made = Python::attach(|py| {
        let exception = py.import("relief3d._errors")?.call_method1(class, (message,))?;
        exception.setattr("option", error.option())?;
        Ok(PyErr::from_value(exception))
    });
    made.unwrap_or_else(|failure| failure)
}

struct Threads {
    /// 0 for one on each core.
    count: usize,
    /// The pool, and the process that made it: a forked child inherits the pool but none of its threads.
    pool: Option<(Arc<ThreadPool>, u32)>,
}

/// Only locked with the GIL held, so that no fork finds it locked.
static THREADS: Mutex<Threads> = Mutex::new(Threads { count: 0, pool: None });

/// Waits for the lock without holding up other Python threads.
pub fn lock<'a, T>(py: Python<'_>, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
}

fn pool(py: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    let mut threads = lock(py, &THREADS);
    let process = std::process::id();
    match threads.pool.take() {
        Some((pool, owner)) if owner == process => return Ok(threads.pool.insert((pool, owner)).0.clone()),
        inherited => std::mem::forget(inherited),
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads.count).build().map_err(invalid)?;
    Ok(threads.pool.insert((Arc::new(pool), process)).0.clone())
}

#[pyfunction]
pub fn set_threads(py: Python<'_>, count: usize) -> PyResult<()> {
    pool(py)?;
    *lock(py, &THREADS) = Threads { count, pool: None };
    Ok(())
}

#[derive(Default)]
struct Caller {
    warnings: Warnings,
    interrupted: AtomicBool,
}

impl Observer for Caller {
    fn warn(&self, warning: &str) {
        self.warnings.warn(warning);
    }

    fn is_cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

/// Runs `job` on the package's threads, and then raises its warnings and its error in Python.
pub fn run<T: Send>(py: Python<'_>, job: impl FnOnce(&dyn Observer) -> relief_jobs::Result<T> + Send) -> PyResult<T> {
    run_spelling(py, &Speller::keywords(), job)
}

/// The same with the speller of a call that names files.
pub fn run_spelling<T: Send>(
    py: Python<'_>,
    speller: &Speller,
    job: impl FnOnce(&dyn Observer) -> relief_jobs::Result<T> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    let caller = &Caller::default();
    let outcome: PyResult<_> = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move |_| _ = sender.send(job(caller)));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => return Ok(result),
                    // The job has panicked, which the scope passes on.
                    Err(RecvTimeoutError::Disconnected) => return Ok(Err(Error::Cancelled)),
                    Err(RecvTimeoutError::Timeout) => {
                        let signals = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
                        signals.inspect_err(|_| caller.interrupted.store(true, Ordering::Relaxed))?;
                    }
                }
            }
        })
    });
    let result = outcome?;
    for warning in caller.warnings.take() {
        py.import("relief3d._errors")?.call_method1("warn", (speller.spell(&warning),))?;
    }
    result.map_err(|error| exception(&error, speller))
}

/// For loops that have no job around them.
pub fn go_on(observer: &dyn Observer) -> relief_jobs::Result<()> {
    if observer.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}
