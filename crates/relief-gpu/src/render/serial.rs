//! Serial numbers for what is on the device.

use std::sync::atomic::{AtomicU64, Ordering};

/// Names one state of one shape. An address would not do, since a new shape may take that of an old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Serial(u64);

impl Serial {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
