//! Finding the file that a robot names as a mesh, without ROS.

use std::path::{Path, PathBuf};

use crate::text::unescape;
use crate::xml::{child, read_tree};

/// A `package.xml` is no longer than this.
const MANIFEST_BYTES: u64 = 1 << 20;

/// The file that `name` stands for in a robot that lies in `folder`. Nothing is fetched from a network.
pub(super) fn locate(name: &str, folder: &Path) -> Option<PathBuf> {
    let names = [name.trim().to_owned(), unescape(name.trim())].map(|name| name.replace('\\', "/"));
    names.iter().flat_map(|name| candidates(name, folder)).find(|path| path.is_file())
}

/// The scheme of a URI in lower case, and the rest. A plain path is a `file`, and so is one with a drive's letter.
fn split_scheme(name: &str) -> (String, &str) {
    let (scheme, rest) = name.split_once("://").filter(|(scheme, _)| scheme.len() > 1).unwrap_or(("file", name));
    (scheme.to_ascii_lowercase(), rest)
}

/// The path in what follows `file://`, unless it names a share on another computer.
fn local_path(rest: &str) -> Option<&str> {
    let path = rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(rest);
    match path.as_bytes() {
        [b'/', b'/', ..] => None,
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => Some(&path[1..]),
        _ => Some(path),
    }
}

/// The likeliest first. `package://NAME/` is the enclosing folder that has this name or whose manifest says so, or else
/// a folder of this name in an enclosing one, as packages lie side by side in a workspace.
fn candidates(name: &str, folder: &Path) -> Vec<PathBuf> {
    let (scheme, rest) = split_scheme(name);
    if scheme == "file" {
        return Vec::from_iter(local_path(rest).map(|path| folder.join(path)));
    } else if scheme != "package" && scheme != "model" {
        return Vec::new();
    }
    let rest = rest.trim_start_matches('/');
    let (package, inside) = rest.split_once('/').unwrap_or((rest, ""));
    let folder = Path::new(".").join(folder).canonicalize().unwrap_or_default();
    let is_package = |folder: &&Path| folder.ends_with(package) || manifest_name(folder).as_deref() == Some(package);
    let own = folder.ancestors().filter(is_package).map(|package| package.join(inside.trim_start_matches('/')));
    own.chain(folder.ancestors().map(|workspace| workspace.join(rest))).collect()
}

/// The name in a folder's `package.xml`, which stays the same when the folder is downloaded under another.
fn manifest_name(folder: &Path) -> Option<String> {
    let path = folder.join("package.xml");
    path.metadata().ok().filter(|found| found.is_file() && found.len() <= MANIFEST_BYTES)?;
    let name = |package: roxmltree::Node| Some(child(package, "name")?.text()?.trim().to_owned());
    read_tree(&std::fs::read(path).ok()?, |package| Ok(name(package))).ok()?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_s_letter_is_no_scheme_and_no_folder() {
        for (name, path) in [
            ("file:///C:/arm/a.stl", "C:/arm/a.stl"),
            ("FILE://localhost/C:/arm/a.stl", "C:/arm/a.stl"),
            ("file://C:/arm/a.stl", "C:/arm/a.stl"),
            ("C://arm/a.stl", "C://arm/a.stl"),
            ("file:///arm/a.stl", "/arm/a.stl"),
            ("file://meshes/a.stl", "meshes/a.stl"),
        ] {
            assert_eq!(candidates(name, Path::new("")), [Path::new(path)], "{name}");
        }
        for name in ["//share/a.stl", "file:////share/a.stl", "https://share/a.stl"] {
            assert!(candidates(name, Path::new("")).is_empty(), "{name}");
        }
    }
}
