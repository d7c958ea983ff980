//! E57. Each page's checksum is made good, since no change to a page would pass it.
#![no_main]

const PAGE: usize = 1024;

/// CRC-32C.
fn checksum(bytes: &[u8]) -> u32 {
    let step = |crc: u32, _| (crc >> 1) ^ (0x82f6_3b78 * (crc & 1));
    !bytes.iter().fold(u32::MAX, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))
}

relief_fuzz::target!(|bytes| {
    let mut bytes = bytes.to_vec();
    for page in bytes.as_chunks_mut::<PAGE>().0 {
        let (body, end) = page.split_at_mut(PAGE - 4);
        end.copy_from_slice(&checksum(body).to_be_bytes());
    }
    relief_fuzz::read(relief_io::Format::E57, "a.e57", &bytes)
});
