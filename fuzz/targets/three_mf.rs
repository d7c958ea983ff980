//! 3MF: a whole archive, or a model's XML, which is packed here since no change to it would pass the checksum.
#![no_main]

use std::io::{Cursor, Write};

use relief_io::Format;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

fn pack(model: &[u8]) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("3D/3dmodel.model", SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
    archive.write_all(model)?;
    Ok(archive.finish()?.into_inner())
}

relief_fuzz::target!(|bytes| match bytes {
    [b'<', ..] => relief_fuzz::read(Format::ThreeMf, "a.3mf", &pack(bytes).expect("memory takes any bytes")),
    _ => relief_fuzz::read(Format::ThreeMf, "a.3mf", bytes),
});
