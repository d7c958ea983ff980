//! Ways to wait less for memory: huge pages, and fetching ahead.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// The size of a huge page on x86-64 and most ARM systems.
pub(crate) const HUGE: usize = 2 << 20;

/// Memory that holds nothing yet, and is freed when this is dropped.
#[derive(Debug)]
pub(crate) struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

impl Block {
    pub fn new(layout: Layout) -> Self {
        assert!(layout.size() > 0);
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc(layout) };
        Self { start: NonNull::new(start).unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout }
    }

    /// One huge page, if the system grants that. A walk through a large mesh otherwise spends much of its time on
    /// translating addresses.
    pub fn huge() -> Self {
        let block = Self::new(Layout::from_size_align(HUGE, HUGE).expect("a power of two"));
        #[cfg(target_os = "linux")]
        // SAFETY: the range is this block's, and the advice changes nothing in it. A refusal does no harm.
        unsafe {
            libc::madvise(block.start.as_ptr().cast(), HUGE, libc::MADV_HUGEPAGE)
        };
        block
    }

    pub fn start(&self) -> NonNull<u8> {
        self.start
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

/// Starts to bring the cache line in which `item` begins closer, where the processor offers that.
#[inline(always)]
pub(crate) fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it neither reads nor writes for the program.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(item.cast())
    };
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
