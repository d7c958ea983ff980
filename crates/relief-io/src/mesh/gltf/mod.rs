//! glTF and GLB.

mod write;

pub(crate) use write::write;

const JSON_CHUNK: u32 = u32::from_le_bytes(*b"JSON");
const BINARY_CHUNK: u32 = u32::from_le_bytes(*b"BIN\0");

/// An sRGB level as linear light.
fn linear(level: u8) -> f64 {
    let value = f64::from(level) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(super) fn read(
    _: crate::bytes::Bytes,
    _: Option<&std::path::Path>,
    _: bool,
    _: &mut crate::Metadata,
) -> crate::Result<super::RawMesh> {
    Err(crate::Error::new("glTF is not supported", "export it as PLY"))
}
