//! Work on another thread, so that the window stays alive.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use eframe::egui::{ProgressBar, Ui};
use relief_jobs::{Error, Observer, Result};

use super::Notices;

/// How often a bar moves.
const BAR_INTERVAL: Duration = Duration::from_millis(150);

/// Locks what is shared with another thread, even if that has panicked.
pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Watch {
    notices: Notices,
    stage: Mutex<(String, Option<f64>)>,
    is_cancelled: AtomicBool,
}

impl Observer for Watch {
    fn warn(&self, warning: &str) {
        self.notices.warn(warning);
    }

    fn progress(&self, name: &str, share: Option<f64>) {
        let mut stage = lock(&self.stage);
        name.clone_into(&mut stage.0);
        stage.1 = share;
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// A job that is running. Its warnings become notices, its end wakes the window, and dropping it cancels it.
pub(crate) struct Task<T> {
    watch: Arc<Watch>,
    outcome: Receiver<Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    pub fn start(notices: &Notices, work: impl FnOnce(&dyn Observer) -> Result<T> + Send + 'static) -> Self {
        let watch = Arc::new(Watch { notices: notices.clone(), stage: Mutex::default(), is_cancelled: false.into() });
        let (sender, outcome) = mpsc::channel();
        let observer = watch.clone();
        std::thread::spawn(move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&*observer)));
            _ = sender.send(outcome.unwrap_or_else(|_| Err(Error::invalid("a fault in Relief stopped this work"))));
            observer.notices.wake();
        });
        Self { watch, outcome }
    }

    /// The outcome of the task in `slot`, which is emptied, once it has ended.
    pub fn finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        let outcome = slot.as_ref()?.outcome.try_recv().ok()?;
        *slot = None;
        Some(outcome)
    }

    /// Blocks until it has ended, for work that must outlive the window.
    pub fn wait(self) -> Result<T> {
        self.outcome.recv().unwrap_or(Err(Error::Cancelled))
    }

    /// Shows how far it is.
    pub fn bar(&self, ui: &mut Ui) {
        let (stage, share) = lock(&self.watch.stage).clone();
        let text = format!("{}…", if stage.is_empty() { "working" } else { &stage });
        ui.add(ProgressBar::new(share.unwrap_or(0.0) as f32).corner_radius(3).text(text));
        ui.ctx().request_repaint_after(BAR_INTERVAL);
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.watch.is_cancelled.store(true, Ordering::Relaxed);
    }
}
