//! Lack of memory as an ordinary failure.
//!
//! Rust aborts when an allocation fails. This allocator ends the program with a message and the status of bad input
//! instead. Nothing needs to be undone, since an output takes its name only once it is complete.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::Once;

/// Linux grants more than it has, and later kills the process that uses it. So a block of this size is checked first.
const LARGE: usize = 256 << 20;

pub struct ExitWhenFull {
    pub status: u8,
}

impl ExitWhenFull {
    /// Calls `allocate` for a block of `size` bytes, of which so many are `held` already.
    #[inline]
    fn grant(&self, size: usize, held: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let more = size.saturating_sub(held);
        let block = if more >= LARGE && !is_available(more) { std::ptr::null_mut() } else { allocate() };
        if block.is_null() {
            self.exit();
        }
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        crate::heap::advise(block, size);
        block
    }

    #[cold]
    fn exit(&self) -> ! {
        static SAID: Once = Once::new();
        let message = b"error: there is not enough memory; crop, thin or split the input, or free some\n";
        SAID.call_once(|| _ = std::io::stderr().write_all(message));
        signal_hook::low_level::exit(self.status.into())
    }
}

// SAFETY: each call goes to the system's allocator unchanged, or does not return.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        self.grant(layout.size(), 0, || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        self.grant(layout.size(), 0, || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on, and the system's allocator made `block`.
        self.grant(size, layout.size(), || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the system's allocator made `block`, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Whether the machine, and the container if there is one, have this many bytes left. True where that is not known.
#[cold]
fn is_available(bytes: usize) -> bool {
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let machine = read("/proc/meminfo");
    let swap = field(&machine, "SwapFree:").unwrap_or(0) << 10;
    let in_machine = field(&machine, "MemAvailable:").map(|kibibytes| kibibytes << 10);
    let limit = read("/sys/fs/cgroup/memory.max").trim().parse::<u64>().ok();
    let in_container =
        limit.map(|limit| limit.saturating_sub(field(&read("/sys/fs/cgroup/memory.stat"), "anon ").unwrap_or(0)));
    in_machine.into_iter().chain(in_container).all(|left| bytes as u64 <= left.saturating_add(swap))
}

/// The number after `name` at the start of a line.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
