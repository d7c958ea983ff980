//! glTF and GLB with their textures, and Draco.
#![no_main]

use relief_io::Format;

relief_fuzz::target!(|bytes| {
    relief_fuzz::read(if bytes.starts_with(b"DRACO") { Format::Draco } else { Format::Gltf }, "a.gltf", bytes)
});
