//! What pictures and reports call an input.

use std::path::Path;

/// An input's name without its folder, which a map or a report must not give away. A link keeps its whole address.
pub fn file_name(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    let whole = path.to_string_lossy();
    let name = path.file_name().filter(|_| !is_link(&whole));
    name.map_or(whole, |name| name.to_string_lossy()).into_owned()
}

/// Whether a source's name is that of a link rather than of a file.
pub fn is_link(name: &str) -> bool {
    ["udp://", "tcp://", "serial://"].iter().any(|scheme| name.starts_with(scheme))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_loses_its_folder_and_a_link_nothing() {
        assert_eq!(
            ["patients/jaw.stl", "serial:///dev/ttyUSB0:57600"].map(file_name),
            ["jaw.stl", "serial:///dev/ttyUSB0:57600"]
        );
    }
}
