//! MAVLink: the bytes as they are, and as a list of messages that get sound checksums here.
#![no_main]

use relief_io::{Format, Reader, Reading, StreamRequests};

/// Each message's id, the byte that its definition adds to the checksum, and its length.
const KINDS: [(u16, u8, usize); 10] = [
    (0, 50, 9),
    (30, 39, 16),
    (32, 185, 16),
    (33, 104, 16),
    (49, 39, 12),
    (132, 85, 39),
    (173, 83, 4),
    (193, 71, 22),
    (330, 23, 167),
    (11038, 47, 38),
];

/// A byte chooses the kind and the sender of each message, and its payload follows.
fn framed(mut bytes: &[u8]) -> Vec<u8> {
    let mut frames = Vec::new();
    while let Some(&choice) = bytes.split_off_first() {
        let (id, extra, length) = KINDS[usize::from(choice & 63) % KINDS.len()];
        let Some(payload) = bytes.split_off(..length) else { break };
        let [low, high] = id.to_le_bytes();
        let frame = [&[length as u8, 0, 0, 0, choice >> 7, choice >> 6 & 1, low, high, 0], payload].concat();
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
    relief_fuzz::read(Format::Mavlink, "a.tlog", bytes);
    // The heartbeat tells the protocol at once, whatever the rest may look like.
    let frames = [framed(&[0; 10]), framed(bytes)].concat();
    let whole = readings(&frames, usize::MAX);
    assert_eq!(whole, readings(&frames, 7), "the readings depend on how the bytes arrive");
    for reading in whole {
        let is_finite = |(time, pose): (f64, relief::geom::Pose)| time.is_finite() && pose.translation.is_finite();
        assert!(reading.timed_pose().is_none_or(is_finite), "{reading:?}");
        assert!(!matches!(reading, Reading::Beam(beam) if beam.point().is_some_and(|point| !point.is_finite())));
    }
    let mut requests = StreamRequests::default();
    for (second, piece) in (0..).map(f64::from).zip(frames.chunks(200)) {
        requests.hear(second, piece);
        requests.due(second);
    }
    relief_fuzz::Corpus::Keep
});
