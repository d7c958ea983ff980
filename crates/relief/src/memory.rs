//! Prefetching: asking for memory ahead of its use.

/// Starts to bring the cache line in which `item` begins closer, where the processor offers that.
#[inline(always)]
pub(crate) fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it neither reads nor writes for the program.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(item.cast())
    };
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 processor has the instruction. It is a hint, which touches no register and cannot fault.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) item, options(nostack, preserves_flags, readonly))
    };
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = item;
}

/// As [`prefetch`], for a small item that may lie across two cache lines.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(item: *const T) {
    prefetch(item);
    prefetch(item.wrapping_add(1).wrapping_byte_sub(1));
}
