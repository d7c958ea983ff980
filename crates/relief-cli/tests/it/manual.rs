//! Every `sh` block of the manual runs in the demo's folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::relief;

fn blocks(page: &str) -> Vec<&str> {
    page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = [root.join("docs"), root].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md")).collect()
}

#[test]
fn the_links_and_pictures_of_the_manual_exist() {
    for page in pages() {
        for rest in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let file = rest.split([')', '#']).next().unwrap();
            assert!(file.contains("://") || page.parent().unwrap().join(file).exists(), "{}: {file}", page.display());
        }
    }
}

#[test]
fn the_commands_of_the_manual_work_on_the_demo() {
    let (demo, program) = (TempDir::new().unwrap(), Path::new(env!("CARGO_BIN_EXE_relief")));
    relief(&demo, "demo --out .").unwrap();
    let index = fs::read_to_string(demo.path().join("index.html")).unwrap();
    for link in index.split("href=\"").skip(1).map(|rest| rest.split_once('"').unwrap().0) {
        assert!(link.starts_with('#') || demo.path().join(link).exists(), "{link}");
    }

    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for page in pages() {
        let folder = TempDir::new().unwrap();
        assert!(Command::new("cp").arg("-R").args([&demo.path().join("."), folder.path()]).status().unwrap().success());
        for block in blocks(&fs::read_to_string(&page).unwrap()) {
            let mut shell = Command::new("bash");
            let output =
                shell.args(["-euo", "pipefail", "-c", block]).env("PATH", &path).current_dir(&folder).output().unwrap();
            assert!(
                output.status.success(),
                "{}:\n{block}\n{}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    assert!(count > 15, "only {count} blocks were found");
}
