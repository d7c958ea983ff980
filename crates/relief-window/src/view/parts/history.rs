//! The fixed part through its adjustments: making, undoing and saving them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use relief::gap::AdjustOptions;
use relief::query::PreparedMesh;
use relief_gpu::render::{GpuShape, Uploader};
use relief_jobs::internal::{Pair, Setup};
use relief_jobs::{Error, Result};

use crate::shell::{Shell, Task};

/// The parts after some number of adjustments.
pub(super) struct Version {
    pub pair: Pair,
    /// The fixed part.
    pub shape: GpuShape,
    /// What the last adjustment did: the farthest move, and the volume taken away.
    pub change: Option<[f64; 2]>,
}

pub(super) struct History {
    versions: Vec<Arc<Version>>,
    current: usize,
    saved: Weak<Version>,
    /// It gives no version if no vertex moved, and tells whether the part is clear.
    pub adjusting: Option<Task<(Option<Version>, bool)>>,
    saving: Option<Task<(PathBuf, Arc<Version>)>>,
}

/// The part with its winding mended, so that a section can tell its inside.
pub(super) fn upload(uploader: &Uploader, part: &PreparedMesh) -> Result<GpuShape> {
    uploader.shape(&part.bvh().mesh().into()).map_err(Error::invalid)
}

impl History {
    pub fn new(pair: Pair, shape: GpuShape) -> Self {
        let versions = vec![Arc::new(Version { pair, shape, change: None })];
        Self { versions, current: 0, saved: Weak::new(), adjusting: None, saving: None }
    }

    pub fn current(&self) -> &Arc<Version> {
        &self.versions[self.current]
    }

    pub fn can_undo(&self) -> bool {
        self.current > 0
    }

    pub fn can_redo(&self) -> bool {
        self.current + 1 < self.versions.len()
    }

    /// While an adjustment runs, this only cancels that.
    pub fn undo(&mut self) {
        if self.adjusting.take().is_none() {
            self.current = self.current.saturating_sub(1);
        }
    }

    pub fn redo(&mut self) {
        self.current += usize::from(self.can_redo() && self.adjusting.is_none());
    }

    pub fn is_unsaved(&self) -> bool {
        self.can_undo() && self.saved.as_ptr() != Arc::as_ptr(self.current())
    }

    pub fn adjust(&mut self, setup: Setup, limits: AdjustOptions, shell: &Shell) {
        let given = self.current().clone();
        let uploader = shell.uploader().clone();
        self.adjusting = Some(Task::start(&shell.notices, move |observer| {
            let (pair, adjusted) = given.pair.adjust(&setup, &limits, observer)?;
            if adjusted.moved == 0 {
                return Ok((None, adjusted.cleared));
            }
            let shape = upload(&uploader, pair.study().fixed())?;
            let change = [adjusted.max_move, adjusted.removed_volume];
            Ok((Some(Version { pair, shape, change: Some(change) }), adjusted.cleared))
        }));
    }

    pub fn save(&mut self, path: &Path, shell: &Shell) {
        if self.saving.is_some() {
            return shell.notices.warn("not saved: the last save is still being written");
        }
        let version = self.current().clone();
        let path = path.to_owned();
        self.saving = Some(Task::start(&shell.notices, move |observer| {
            version.pair.save(&path, observer).map(|()| (path, version))
        }));
    }

    pub fn finish_saving(&mut self) -> Result<()> {
        self.saving.take().map_or(Ok(()), |task| task.wait().map(drop))
    }

    pub fn poll(&mut self, shell: &Shell) {
        match Task::finished(&mut self.adjusting) {
            Some(Ok((version, is_clear))) => {
                // The job's own warnings say why a part is not clear.
                if is_clear {
                    shell.notices.tell(if version.is_some() {
                        "Adjusted: the part is clear."
                    } else {
                        "The part is clear as it is."
                    });
                }
                if let Some(version) = version {
                    self.current += 1;
                    self.versions.splice(self.current.., [Arc::new(version)]);
                }
            }
            Some(Err(error)) => shell.notices.warn(error),
            None => {}
        }
        match Task::finished(&mut self.saving) {
            Some(Ok((path, version))) => {
                shell.notices.tell(format!("Saved {}", path.display()));
                self.saved = Arc::downgrade(&version);
            }
            Some(Err(error)) => shell.notices.warn(error),
            None => {}
        }
    }
}
