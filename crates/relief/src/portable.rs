//! Runs this crate's tests once more as other systems run the code: on paged storage, and on x86-64 with SSE2 alone.
//!
//! A test build holds both variants of each and chooses by `RELIEF_TEST_PORTABLE`, so nothing is compiled twice.

use std::process::Command;
use std::sync::LazyLock;

const VARIABLE: &str = "RELIEF_TEST_PORTABLE";

pub(crate) fn is_forced() -> bool {
    static FORCED: LazyLock<bool> = LazyLock::new(|| std::env::var_os(VARIABLE).is_some());
    *FORCED
}

#[test]
#[cfg_attr(
    not(target_arch = "x86_64"),
    ignore = "only x86-64 has two vector paths, and an emulator may not start a program"
)]
fn the_other_tests_pass_on_paged_storage_and_sse2() {
    if is_forced() {
        #[cfg(target_arch = "x86_64")]
        assert!(dispatch!(fearless_simd::Level::new(), simd => std::any::type_name_of_val(&simd)).ends_with("Sse2"));
        return;
    }
    let run = Command::new(std::env::current_exe().unwrap()).arg("--quiet").env(VARIABLE, "1").output().unwrap();
    let printed = [run.stdout, run.stderr].concat();
    assert!(run.status.success(), "with {VARIABLE}=1:\n{}", String::from_utf8_lossy(&printed));
}
