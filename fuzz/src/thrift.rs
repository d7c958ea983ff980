//! Fails an input that asks for memory on a header's word. Pages that are never touched escape libFuzzer's own limit.

use std::alloc::{GlobalAlloc, Layout, System};

/// More than any input of a few kilobytes can fill.
const MOST: usize = 1 << 30;

struct Thrift;

#[global_allocator]
static THRIFT: Thrift = Thrift;

// SAFETY: each call goes to the system's allocator unchanged, or fails with null as the trait allows.
unsafe impl GlobalAlloc for Thrift {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        if layout.size() > MOST { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the system's allocator made `pointer`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}
