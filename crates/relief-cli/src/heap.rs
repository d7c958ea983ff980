//! Fewer page faults from glibc's heap.
//!
//! A job on a jaw lasts a fifth of a second. With glibc's defaults, a fifth of that goes into faults on pages that
//! were handed back a moment before, or that one huge page would have covered.

use std::ops::Range;

/// The sizes of block that get huge pages. Larger ones are mappings of their own, which go back when they are freed.
const HUGE_BLOCKS: Range<usize> = 256 << 10..31 << 20;
const HUGE_PAGE: usize = 2 << 20;

/// Makes the heap keep what is freed, up to a point, and grow by whole huge pages.
pub fn tune() {
    let settings = [
        (libc::M_MMAP_THRESHOLD, 32 << 20),
        (libc::M_TRIM_THRESHOLD, 64 << 20),
        (libc::M_TOP_PAD, 2 * HUGE_PAGE as libc::c_int),
    ];
    for (setting, bytes) in settings {
        // SAFETY: these only change when the allocator asks the kernel for memory.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

/// Asks for huge pages under a block that was just allocated, if it is of a size that gains by them.
#[inline]
pub fn advise(block: *mut u8, size: usize) {
    if HUGE_BLOCKS.contains(&size) {
        let before = block.addr() % HUGE_PAGE;
        let length = (before + size).next_multiple_of(HUGE_PAGE);
        // SAFETY: the advice changes no content, and is refused for addresses that are not mapped.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), length, libc::MADV_HUGEPAGE) };
    }
}
