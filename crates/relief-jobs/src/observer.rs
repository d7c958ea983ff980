//! How a job reports warnings and progress, and is cancelled.

use std::sync::{Mutex, PoisonError};

/// Whoever waits for a job: a terminal, a window or a script. Any of the job's threads may call it.
pub trait Observer: Sync {
    /// Something that the user should hear, though the job goes on.
    fn warn(&self, _warning: &str) {}

    /// The job is at `stage`, and has done this share of it, from 0 to 1, if that can be known.
    fn progress(&self, _stage: &str, _share: Option<f64>) {}

    /// Whether the job should stop. It then leaves its outputs as they were; a live source ends as if it had run dry.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Passes the progress of a stage to the observer, and its wish to stop back.
pub(crate) fn stage<'a>(observer: &'a dyn Observer, name: &'a str) -> impl Fn(f64) -> bool + Sync + 'a {
    move |share| {
        observer.progress(name, (share > 0.0).then_some(share));
        !observer.is_cancelled()
    }
}

/// An observer that ignores everything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Observer for Silent {}

/// An observer that keeps the warnings.
#[derive(Debug, Default)]
pub struct Warnings(Mutex<Vec<String>>);

impl Warnings {
    /// Removes and returns the warnings so far, in order.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Observer for Warnings {
    fn warn(&self, warning: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(warning.to_owned());
    }
}
