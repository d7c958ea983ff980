//! 3MF: a whole archive, or a model's XML, which is packed here since no change to it would pass the checksum.
#![no_main]

use relief_io::Format;

relief_fuzz::target!(|bytes| match bytes {
    [b'<', ..] => relief_fuzz::read(Format::ThreeMf, "a.3mf", &relief_fuzz::archive(&[("3D/3dmodel.model", bytes)])),
    _ => relief_fuzz::read(Format::ThreeMf, "a.3mf", bytes),
});
