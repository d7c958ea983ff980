//! Finding the file that a robot names as a mesh, without ROS.

use std::path::{Path, PathBuf};

use crate::text::unescape;
use crate::xml::{child, read_tree};

/// A `package.xml` is no longer than this.
const MANIFEST_BYTES: u64 = 1 << 20;

/// The file that `name` stands for in a robot that lies in `folder`. Nothing is fetched from a network.
pub(super) fn locate(name: &str, folder: &Path) -> Option<PathBuf> {
    let name = name.trim().replace('\\', "/");
    [unescape(&name), name].iter().rev().flat_map(|name| candidates(name, folder)).find(|path| path.is_file())
}

/// The likeliest first. `package://NAME/` is the enclosing folder that has this name or whose manifest says so, or else
/// a folder of this name in an enclosing one, as packages lie side by side in a workspace.
fn candidates(name: &str, folder: &Path) -> Vec<PathBuf> {
    let (scheme, rest) = name.split_once("://").unwrap_or(("file", name));
    if scheme == "file" {
        // Two slashes would name a share on another computer.
        return if rest.starts_with("//") { Vec::new() } else { vec![folder.join(rest)] };
    } else if !["package", "model"].contains(&scheme) {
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
