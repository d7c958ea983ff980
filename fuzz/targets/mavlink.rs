//! MAVLink: the bytes as they are, and as a list of messages that get sound checksums here.
#![no_main]

use relief_io::{Reader, Reading};

/// Each message's id, the byte that its definition adds to the checksum, and its length.
const KINDS: [(u8, u8, usize); 4] = [(30, 39, 16), (32, 185, 16), (33, 104, 16), (132, 85, 39)];

/// A byte chooses the kind and the sender of each message, and its payload follows.
fn framed(mut bytes: &[u8]) -> Vec<u8> {
    let mut frames = Vec::new();
    while let Some(&choice) = bytes.split_off_first() {
        let (id, extra, length) = KINDS[usize::from(choice & 3)];
        let Some(payload) = bytes.split_off(..length) else { break };
        let frame = [&[length as u8, 0, 0, 0, choice >> 7, choice >> 6 & 1, id, 0, 0], payload].concat();
        let step = |crc: u16, _| (crc >> 1) ^ (0x8408 * (crc & 1));
        let crc = frame.iter().chain([&extra]).fold(0xffff, |crc, &byte| (0..8).fold(crc ^ u16::from(byte), step));
        frames.extend([&[0xfd], &frame[..], &crc.to_le_bytes()].concat());
    }
    frames
}

fn readings(bytes: &[u8], piece: usize) -> Vec<Reading> {
    let mut link = Reader::new(relief_fuzz::options(bytes.len())).expect("sound options").telemetry("link");
    bytes.chunks(piece).for_each(|bytes| link.feed(bytes));
    _ = link.finish();
    std::iter::from_fn(|| link.next_reading()).collect()
}

relief_fuzz::target!(|bytes| {
    readings(bytes, 64);
    let frames = framed(bytes);
    let whole = readings(&frames, usize::MAX);
    assert_eq!(whole, readings(&frames, 7), "the readings depend on how the bytes arrive");
    for reading in whole {
        let (time, pose) = reading.timed_pose();
        assert!(time.is_finite() && pose.apply(relief::geom::Vec3::X).is_finite(), "{reading:?}");
        assert!(!matches!(reading, Reading::Beam(beam) if beam.point().is_some_and(|point| !point.is_finite())));
    }
    relief_fuzz::Corpus::Keep
});
