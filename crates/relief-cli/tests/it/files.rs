//! Whatever happens to the program, no file is lost or left half written.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use tempfile::TempDir;

const OLD: &str = "earlier work";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let points: String = (0..900).map(|i| format!("{},{},0.{}\n", i % 30, i / 30, i % 7)).collect();
    for (name, text) in [("points.csv", points.as_str()), ("old.ply", OLD), ("old.asc", OLD)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// The program, after a line of the shell that sets the scene.
fn relief(folder: &TempDir, before: &str, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{before}\nexec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_relief")]);
    command.current_dir(folder).stdin(Stdio::null());
    command
}

#[track_caller]
fn assert_refused(output: Output, words: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains(words), "{}: {said}", output.status);
}

#[track_caller]
fn assert_untouched(folder: &TempDir) {
    assert!(["old.ply", "old.asc"].iter().all(|name| fs::read(folder.path().join(name)).unwrap() == OLD.as_bytes()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 3, "something is left behind");
}

#[test]
fn running_out_of_room_leaves_the_old_output() {
    let folder = folder();
    let limited = relief(&folder, "ulimit -f 8", "scan points.csv -o old.ply").output().unwrap();
    assert_refused(limited, "old.ply: it grows larger");
    assert_untouched(&folder);
    let full = relief(&folder, "ln -s /dev/full full.ply", "scan points.csv -o full.ply").output().unwrap();
    assert_refused(full, "full.ply: the disk is full");
    for arguments in ["info points.csv >/dev/full", "height points.csv points.csv >/dev/full"] {
        assert_refused(relief(&folder, "", arguments).output().unwrap(), "the disk is full");
    }
}

#[test]
fn a_kill_or_ctrl_c_in_the_middle_of_writing_leaves_the_old_output() {
    for (signal, number) in [("KILL", 9), ("INT", 2)] {
        let folder = folder();
        let mut child = relief(&folder, "", "scan points.csv --cell 0.015 -o old.asc").spawn().unwrap();
        let (handles, home) = (format!("/proc/{}/fd", child.id()), folder.path().canonicalize().unwrap());
        let is_being_written = |handle: fs::DirEntry| {
            fs::read_link(handle.path()).is_ok_and(|file| file.starts_with(&home))
                && fs::metadata(handle.path()).is_ok_and(|file| file.len() > 100_000)
        };
        while !fs::read_dir(&handles).into_iter().flatten().flatten().any(is_being_written) {
            assert_eq!(child.try_wait().unwrap(), None, "it ended before it was seen to write");
            std::thread::sleep(Duration::from_millis(1));
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        let status = child.wait().unwrap();
        let written = fs::read_to_string(folder.path().join("old.asc")).unwrap();
        // On a busy machine the signal may come too late, and the new file is then whole.
        if written == OLD {
            assert_eq!(status.signal(), Some(number));
            assert_untouched(&folder);
        } else {
            let rows: usize = written.split_whitespace().nth(3).unwrap().parse().unwrap();
            assert!(written.ends_with('\n') && written.lines().count() == 6 + rows);
        }
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for arguments in ["info points.csv", "height points.csv points.csv", "scan points.csv --json", "completions bash"] {
        let (folder, (reader, writer)) = (folder(), std::io::pipe().unwrap());
        drop(reader);
        let output = relief(&folder, "", arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{arguments}");
    }
}

#[test]
fn an_unwritable_output_is_noticed_before_any_input_is_opened() {
    let folder = folder();
    for arguments in [
        "scan a -o gone/out.ply",
        "gap a b -o gone/out.html",
        "adjust a b -o gone/out.stl",
        "articulate a b -o gone/out.csv",
        "render a --eye 1,1,1 --at 0,0,0 -o gone/out.png",
        "sense a --path b -o gone/out.csv",
        "hud a -o gone/out.apng",
        "walk a --moves b -o gone/out.csv",
    ] {
        assert_refused(relief(&folder, "", arguments).output().unwrap(), "its folder does not exist");
    }
    assert_untouched(&folder);
}

#[test]
fn a_lack_of_memory_is_an_ordinary_error() {
    let folder = folder();
    let mut command = relief(&folder, "ulimit -d 400000", "scan points.csv --cell 0.002 -o old.asc --threads 1");
    assert_refused(command.output().unwrap(), "memory");
    assert_untouched(&folder);
}
