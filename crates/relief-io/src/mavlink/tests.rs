use relief::random::Random;

use super::*;
use crate::{ReadOptions, Reader};

/// A version 2 frame from system 1.
fn frame(component: u8, (id, extra): (u8, u8), ms: u32, fields: &[u8]) -> Vec<u8> {
    let mut payload = [&ms.to_le_bytes(), fields].concat();
    payload.truncate(payload.iter().rposition(|&byte| byte != 0).unwrap_or(0) + 1);
    let frame = [&[0xfd, payload.len() as u8, 0, 0, 0, 1, component, id, 0, 0], &payload[..]].concat();
    let crc = wire::checksum(frame[1..].iter().copied().chain([extra]));
    [frame, crc.to_le_bytes().to_vec()].concat()
}

fn attitude(ms: u32, degrees: [f32; 3]) -> Vec<u8> {
    frame(1, (30, 39), ms, degrees.map(|angle| angle.to_radians().to_le_bytes()).as_flattened())
}

fn local(ms: u32, north_east_down: [f32; 3]) -> Vec<u8> {
    frame(1, (32, 185), ms, north_east_down.map(f32::to_le_bytes).as_flattened())
}

fn global(ms: u32, lat_lon_height: [i32; 3]) -> Vec<u8> {
    frame(1, (33, 104), ms, lat_lon_height.map(i32::to_le_bytes).as_flattened())
}

fn fields(centimetres: u16, orientation: u8, quaternion: [f32; 4], quality: u8) -> Vec<u8> {
    let (lengths, turn) = ([20, 5000, centimetres].map(u16::to_le_bytes), quaternion.map(f32::to_le_bytes));
    [lengths.as_flattened(), &[0, 7, orientation, 255], &[0; 8], turn.as_flattened(), &[quality]].concat()
}

fn distance(ms: u32, centimetres: u16, orientation: u8) -> Vec<u8> {
    frame(1, (132, 85), ms, &fields(centimetres, orientation, [0.0; 4], 0))
}

fn telemetry() -> Telemetry {
    Reader::new(ReadOptions::default()).unwrap().telemetry("link")
}

/// Where the beams end, when the bytes come a few at a time.
fn points(telemetry: &mut Telemetry, frames: &[Vec<u8>]) -> Vec<Vec3> {
    frames.concat().chunks(7).for_each(|bytes| telemetry.feed(bytes));
    telemetry.finish().unwrap();
    let readings = std::iter::from_fn(|| telemetry.next_reading());
    readings.filter_map(|reading| if let Reading::Beam(beam) = reading { beam.point() } else { None }).collect()
}

#[track_caller]
fn assert_near(found: &[Vec3], expected: &[[f64; 3]]) {
    let is_near = found.iter().zip(expected).all(|(point, &expected)| point.distance(expected.into()) < 0.01);
    assert!(found.len() == expected.len() && is_near, "{found:?}");
}

#[test]
fn the_checksum_has_its_published_check_value() {
    assert_eq!(wire::checksum(*b"123456789"), 0x6f91);
}

#[test]
fn orientations_mounts_limits_and_invalid_values() {
    let half = 0.5f32.sqrt();
    let mut frames = vec![attitude(9, [0.0; 3]), local(9, [0.0; 3])];
    frames.extend([0, 2, 24, 25, 26, 39, 41, 100].map(|orientation| distance(9, 1000, orientation)));
    frames.push(frame(1, (132, 85), 9, &fields(1000, 100, [half, 0.0, 0.0, -half], 50)));
    frames.push(frame(1, (132, 85), 9, &fields(1000, 0, [0.0; 4], 1)));
    frames.extend([0, 19, 5001, u16::MAX].map(|centimetres| distance(9, centimetres, 0)));
    let mut link = telemetry();
    link.mount(7, Vec3::Y);
    let [north, east, up, down] = [[-1.0, 10.0, 0.0], [9.0, 0.0, 0.0], [-1.0, 0.0, 10.0], [-1.0, 0.0, -10.0]];
    let (west, slanted) = ([-11.0, 0.0, 0.0], [-1.0, 7.071, -7.071]);
    assert_near(&points(&mut link, &frames), &[north, east, up, down, west, slanted, west]);
    assert_eq!((link.metadata().read, link.metadata().skipped), (14, 7));
}

#[test]
fn the_pose_is_interpolated_the_short_way_round_but_not_across_a_silence() {
    let pose = |ms: u32, yaw: f32, north: f32| [attitude(ms, [0.0, 0.0, yaw]), local(ms, [north, 0.0, -5.0])].concat();
    let (first, second, third) = (pose(1000, 170.0, 0.0), pose(2000, -170.0, 8.0), pose(9000, 0.0, 0.0));
    let frames = [distance(500, 100, 0), first, distance(1500, 100, 0), second, distance(5000, 100, 0), third];
    assert_near(&points(&mut telemetry(), &frames), &[[0.0, 3.0, 5.0]]);
}

#[test]
fn a_sensor_with_another_clock_and_a_reboot_are_placed() {
    let pose = |ms: u32, north: f32| [attitude(ms, [0.0; 3]), local(ms, [north, 0.0, 0.0])].concat();
    let apart = frame(194, (132, 85), 777_777, &fields(100, 25, [0.0; 4], 0));
    let frames = [pose(60_000, 1.0), apart, pose(60_100, 2.0), pose(100, 3.0), distance(150, 100, 25), pose(200, 4.0)];
    assert_near(&points(&mut telemetry(), &frames), &[[0.0, 1.0, -1.0], [0.0, 3.5, -1.0]]);
}

#[test]
fn global_positions_serve_only_without_local_ones() {
    let step = |ms: u32, fix| [attitude(ms, [0.0; 3]), global(ms, fix), distance(ms, 1000, 25)].concat();
    let mut frames =
        vec![step(100, [0; 3]), step(200, [10, 1_799_999_000, 30_000]), step(300, [10, -1_799_999_000, 30_000])];
    let mut link = telemetry();
    assert_near(&points(&mut link, &frames), &[[0.0, 0.0, 20.0], [22.264, 0.0, 20.0]]);
    assert_eq!(link.metadata().georeference.origin, Some([179.9999, 0.000_001]));

    frames.extend([step(8000, [10, 5, 0]), local(8000, [1.0, 2.0, 3.0])]);
    let mut log = telemetry();
    log.preview(&frames.concat()[..]).unwrap();
    assert_near(&points(&mut log, &frames), &[[2.0, 1.0, -13.0]]);

    let mut unfixed = telemetry();
    unfixed.feed(&frames[0]);
    assert!(unfixed.finish().unwrap_err().to_string().contains("position"));
}

#[test]
fn stray_bytes_are_counted_and_cost_no_frame() {
    let mut random = Random::new(1);
    for stamp in [&[][..], &[0, 6, 0xfd, 0xfe, 0xfe, 9, 9, 9]] {
        let (mut frames, mut stray) = (Vec::new(), 0);
        for ms in 1..=300 {
            let foreign = frame(1, (74, 20), ms, &[0xfe; 9]);
            for frame in [attitude(ms, [0.0; 3]), foreign, local(ms, [0.0; 3]), distance(ms, 100, 25)] {
                let junk: Vec<u8> =
                    (0..random.below(2) * random.below(7)).map(|_| 0xfc + random.below(4) as u8).collect();
                stray += junk.len() as u64;
                frames.extend([junk, stamp.to_vec(), frame]);
            }
        }
        let mut link = telemetry();
        assert_eq!(points(&mut link, &frames).len(), 300);
        // One false start in 256 passes for a foreign frame, and upsets the count by up to that frame's length.
        assert!(link.stray_bytes().abs_diff(stray) < stray / 50, "{}, not {stray}", link.stray_bytes());
    }
}

#[test]
#[ignore = "needs RELIEF_TEST_DATA"]
fn a_real_log_has_ranges_but_no_position() {
    let data = std::env::var_os("RELIEF_TEST_DATA").expect("RELIEF_TEST_DATA names the folder of real files");
    let (bytes, mut log) =
        (std::fs::read(std::path::Path::new(&data).join("terrain/rov_dive.tlog")).unwrap(), telemetry());
    assert!(holds_mavlink(&bytes[..64]));
    log.feed(&bytes);
    assert!(log.finish().unwrap_err().to_string().contains("position"));
    assert_eq!(log.metadata().read, 919);
}
