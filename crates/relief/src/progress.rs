//! How long work reports its progress, and is stopped.

/// Hears which share of a stage is done, from any thread, and returns whether to go on.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// The [`Progress`] callback asked to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped on request")]
pub struct Stopped;

pub(crate) fn report(progress: Progress, share: f64) -> Result<(), Stopped> {
    if progress(share) { Ok(()) } else { Err(Stopped) }
}
