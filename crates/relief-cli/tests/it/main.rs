//! The program, run as users run it.

#[cfg(target_os = "linux")]
mod browser;
mod clash;
#[cfg(all(feature = "window", target_os = "linux"))]
mod desktop;
mod files;
mod gap;
#[cfg(feature = "gpu")]
mod gpu;
mod manual;
#[cfg(all(feature = "window", target_os = "linux"))]
mod play;
#[cfg(target_os = "linux")]
mod report;
mod scans;
mod textures;
mod together;
#[cfg(all(feature = "window", target_os = "linux"))]
mod view;
#[cfg(all(feature = "window", target_os = "linux"))]
mod view_scans;
mod walk;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The result, or the message of exit status 2. Arguments part at spaces.
fn relief(folder: &TempDir, arguments: &str) -> Result<Value, String> {
    relief_with_status(folder, arguments, 0)
}

fn relief_with_status(folder: &TempDir, arguments: &str, status: i32) -> Result<Value, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relief"));
    let output = command.args(arguments.split(' ')).arg("--json").current_dir(folder).output().unwrap();
    match output.status.code() {
        Some(2) => Err(String::from_utf8(output.stderr).unwrap()),
        code if code == Some(status) => Ok(serde_json::from_slice(&output.stdout).unwrap()),
        _ => panic!("{output:?}"),
    }
}
