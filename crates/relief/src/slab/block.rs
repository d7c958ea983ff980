//! Memory on Linux that changes its size without a long copy.

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};

/// A block starts at a multiple of this.
pub(super) const ALIGN: usize = 64;
/// A block of at most this size comes from the allocator and is copied when it grows. A larger one is a mapping.
const SMALL: usize = 512 << 10;
/// The size of a huge page on x86-64 and most ARM systems. A mapping starts and ends at a multiple of it, so that the
/// kernel moves it in whole huge pages.
const HUGE: usize = 2 << 20;

/// Bytes that are freed when this is dropped. Those of a mapping take no memory until they are written.
#[derive(Debug)]
pub(super) struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns its bytes, and only names their address.
unsafe impl Send for Block {}
// SAFETY: as for `Send`.
unsafe impl Sync for Block {}

impl Default for Block {
    fn default() -> Self {
        Self::new(layout_for(0))
    }
}

fn layout_for(size: usize) -> Layout {
    let layout = Layout::from_size_align(size.max(1), if size > SMALL { HUGE } else { ALIGN });
    layout.expect("a size that can be addressed").pad_to_align()
}

impl Block {
    fn new(layout: Layout) -> Self {
        // SAFETY: the size is not zero.
        let start = if layout.size() > SMALL { map(layout.size()) } else { unsafe { alloc::alloc(layout) } };
        Self { start: NonNull::new(start).unwrap_or_else(|| out_of_memory(layout)), layout }
    }

    #[inline(always)]
    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.layout.size()
    }

    /// Makes it `size` bytes or somewhat more, and keeps the content that fits.
    #[cold]
    pub fn resize(&mut self, size: usize) {
        let layout = layout_for(size);
        if layout == self.layout {
            return;
        }
        let old = std::mem::replace(self, Self::new(layout));
        let from = old.start.as_ptr();
        let to = self.start.as_ptr();
        let kept = old.size().min(self.size());
        if kept > SMALL {
            let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
            // SAFETY: both are whole mappings that nothing borrows. The old one takes the place of the new one.
            if unsafe { libc::mremap(from.cast(), old.size(), self.size(), flags, to) } == libc::MAP_FAILED {
                out_of_memory(layout);
            }
            std::mem::forget(old);
        } else {
            // SAFETY: they are two blocks, each of at least that size.
            unsafe { ptr::copy_nonoverlapping(from, to, kept) };
        }
        // Without huge pages, a walk through a large mesh spends much of its time on translating addresses.
        if self.size() > HUGE {
            // SAFETY: the range is this block's, and the advice changes nothing in it. A refusal does no harm.
            unsafe { libc::madvise(to.cast(), self.size(), libc::MADV_HUGEPAGE) };
        }
    }
}

/// Fails as an allocation does. The program's allocator may have its own way to end, so it is asked for more than any
/// machine has.
#[cold]
fn out_of_memory(layout: Layout) -> ! {
    let mut impossible = Vec::<u8>::new();
    _ = impossible.try_reserve_exact(std::hint::black_box(isize::MAX.unsigned_abs()));
    std::hint::black_box(impossible);
    alloc::handle_alloc_error(layout)
}

/// A new mapping that starts at a multiple of `HUGE`, or null. `size` is such a multiple too.
fn map(size: usize) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the kernel chooses addresses that are not in use.
    let wide = unsafe { libc::mmap(ptr::null_mut(), size + HUGE, access, flags, -1, 0) };
    if wide == libc::MAP_FAILED {
        return ptr::null_mut();
    }
    let before = wide.addr().next_multiple_of(HUGE) - wide.addr();
    let start = wide.wrapping_byte_add(before);
    for (spare, length) in [(wide, before), (start.wrapping_byte_add(size), HUGE - before)] {
        if length > 0 {
            // SAFETY: this end of the mapping just made is not part of what is returned.
            unsafe { libc::munmap(spare, length) };
        }
    }
    start.cast()
}

impl Drop for Block {
    fn drop(&mut self) {
        if self.size() > SMALL {
            // SAFETY: the range is this block's mapping.
            unsafe { libc::munmap(self.start.as_ptr().cast(), self.size()) };
        } else {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
        }
    }
}
