//! MAVLink, message by message. Whole logs that other people's libraries wrote are in `tests/it/flights.rs`.

use relief::geom::Vec3;
use relief::random::Random;

use super::*;
use crate::{ReadOptions, Reader};

/// A version 2 frame from system 1, by the message's id and its `CRC_EXTRA`.
fn frame(component: u8, (id, extra): (u16, u8), fields: &[&[u8]]) -> Vec<u8> {
    let mut payload = fields.concat();
    payload.truncate(payload.iter().rposition(|&byte| byte != 0).unwrap_or(0) + 1);
    let [low, high] = id.to_le_bytes();
    let frame = [&[0xfd, payload.len() as u8, 0, 0, 0, 1, component, low, high, 0], &payload[..]].concat();
    [&frame[..], &mavlink_core::calculate_crc(&frame[1..], extra).to_le_bytes()].concat()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn attitude(ms: u32, degrees: [f32; 3]) -> Vec<u8> {
    frame(1, (30, 39), &[&ms.to_le_bytes(), &floats(&degrees.map(f32::to_radians))])
}

fn local(ms: u32, north_east_down: [f32; 3]) -> Vec<u8> {
    frame(1, (32, 185), &[&ms.to_le_bytes(), &floats(&north_east_down)])
}

fn global(ms: u32, lat_lon_height: [i32; 3]) -> Vec<u8> {
    frame(1, (33, 104), &[&ms.to_le_bytes(), lat_lon_height.map(i32::to_le_bytes).as_flattened()])
}

fn heartbeat(mav_type: u8) -> Vec<u8> {
    frame(1, (0, 50), &[&[0, 0, 0, 0, mav_type, 3, 0, 4, 3]])
}

fn sensor(component: u8, ms: u32, centimetres: u16, orientation: u8, quaternion: [f32; 4], quality: u8) -> Vec<u8> {
    let lengths = [20, 5000, centimetres].map(u16::to_le_bytes);
    let ids = [0, 7, orientation, 255];
    frame(
        component,
        (132, 85),
        &[&ms.to_le_bytes(), lengths.as_flattened(), &ids, &[0; 8], &floats(&quaternion), &[quality]],
    )
}

fn distance(ms: u32, centimetres: u16, orientation: u8) -> Vec<u8> {
    sensor(1, ms, centimetres, orientation, [0.0; 4], 0)
}

/// Level, facing north, this far north of the local zero, with the ground a metre below.
fn step(ms: u32, north: f32) -> Vec<u8> {
    [attitude(ms, [0.0; 3]), local(ms, [north, 0.0, 0.0]), distance(ms, 100, 25)].concat()
}

fn telemetry() -> Telemetry {
    Reader::new(ReadOptions::default()).unwrap().telemetry("link")
}

/// What it gives when the bytes come a few at a time.
fn readings(telemetry: &mut Telemetry, frames: &[Vec<u8>]) -> Vec<Reading> {
    frames.concat().chunks(7).for_each(|bytes| telemetry.feed(bytes));
    telemetry.finish().unwrap();
    std::iter::from_fn(|| telemetry.next_reading()).collect()
}

/// Where the beams end.
fn points(telemetry: &mut Telemetry, frames: &[Vec<u8>]) -> Vec<Vec3> {
    let mut points: Vec<Vec3> = Vec::new();
    for reading in readings(telemetry, frames) {
        match reading {
            Reading::Beam(beam) => points.extend(beam.point()),
            Reading::Moved(offset) => points.iter_mut().for_each(|point| *point += offset),
            _ => {}
        }
    }
    points
}

#[track_caller]
fn assert_near(found: &[Vec3], expected: &[[f64; 3]]) {
    let is_near = found.iter().zip(expected).all(|(point, &expected)| point.distance(expected.into()) < 0.02);
    assert!(found.len() == expected.len() && is_near, "{found:?}");
}

#[test]
fn orientations_mounts_limits_and_invalid_values() {
    let half = 0.5f32.sqrt();
    let mut frames = vec![attitude(9, [0.0; 3]), local(9, [0.0; 3])];
    frames.extend([0, 2, 24, 25, 26, 39, 41, 100].map(|orientation| distance(9, 1000, orientation)));
    frames.push(sensor(1, 9, 1000, 100, [half, 0.0, 0.0, -half], 50));
    frames.push(sensor(1, 9, 1000, 0, [0.0; 4], 1));
    frames.extend([0, 20, 5000, u16::MAX].map(|centimetres| distance(9, centimetres, 0)));
    let mut link = telemetry();
    link.mount(7, Vec3::Y);
    let [north, east, up, down] = [[-1.0, 10.0, 0.0], [9.0, 0.0, 0.0], [-1.0, 0.0, 10.0], [-1.0, 0.0, -10.0]];
    let [west, slanted] = [[-11.0, 0.0, 0.0], [-1.0, 7.071, -7.071]];
    assert_near(&points(&mut link, &frames), &[north, east, up, down, west, slanted, west]);
    assert_eq!((link.metadata().read, link.metadata().skipped), (14, 8), "the beam that looks up is no ground");
}

#[test]
fn the_pose_is_interpolated_the_short_way_round_but_not_across_a_silence() {
    let pose = |ms: u32, yaw: f32, north: f32| [attitude(ms, [0.0, 0.0, yaw]), local(ms, [north, 0.0, -5.0])].concat();
    let frames = [
        distance(500, 100, 0),
        pose(1000, 170.0, 0.0),
        distance(1500, 100, 0),
        pose(2000, -170.0, 8.0),
        distance(3500, 100, 0),
        pose(5000, 0.0, 0.0),
    ];
    assert_near(&points(&mut telemetry(), &frames), &[[0.0, 3.0, 5.0]]);
}

#[test]
fn a_sensor_with_another_clock_is_timed_by_its_arrival_but_not_after_an_outage() {
    let apart = sensor(194, 777_777, 200, 25, [0.0; 4], 0);
    let frames = [step(60_000, 1.0), apart.clone(), step(60_100, 2.0), apart, step(63_000, 9.0)];
    assert_near(
        &points(&mut telemetry(), &frames),
        &[[0.0, 1.0, -1.0], [0.0, 1.0, -2.0], [0.0, 2.0, -1.0], [0.0, 9.0, -1.0]],
    );
}

#[test]
fn fixes_cross_the_date_line_and_zeros_are_none() {
    let fixed = |ms: u32, fix| [attitude(ms, [0.0; 3]), global(ms, fix), distance(ms, 1000, 25)].concat();
    let frames =
        [fixed(100, [0; 3]), fixed(200, [10, 1_799_999_000, 30_000]), fixed(300, [10, -1_799_999_000, 30_000])];
    let mut link = telemetry();
    assert_near(&points(&mut link, &frames), &[[0.0, 0.0, 20.0], [22.264, 0.0, 20.0]]);
    assert_eq!(link.metadata().georeference.origin, Some([179.9999, 0.000_001]));

    let mut unfixed = telemetry();
    unfixed.feed(&frames[0]);
    assert!(unfixed.finish().unwrap_err().to_string().contains("position"));
}

#[test]
fn a_late_fix_moves_a_live_flight_and_a_reboot_does_not() {
    // A ten-millionth of a degree of latitude is 11.057 mm there.
    let fix = |ms: u32, north: f32| global(ms, [(north / 0.011_057) as i32, 100_000_000, 700_000]);
    let mut frames: Vec<_> = (1..=8).map(|second| step(1000 * second, second as f32)).collect();
    frames.extend([fix(9000, 9.0), step(9000, 9.0), step(100, -50.0), fix(200, 11.0), step(200, -49.0)]);
    let mut link = telemetry();
    let expected: Vec<_> = (1..=11).map(|north| [0.0, north.into(), 699.0]).collect();
    assert_near(&points(&mut link, &frames), &expected);
    assert!(link.metadata().warnings.is_empty() && link.metadata().georeference.is_placed());
}

#[test]
fn a_boot_without_a_tie_and_a_frozen_estimator_give_no_ground() {
    let tied = |ms: u32| [global(ms, [10, 10, 5000]), step(ms, 0.0)].concat();
    let frozen = frame(1, (193, 71), &[&[0; 20], &167u16.to_le_bytes()]);
    for after in [[step(100, 7.0), step(200, 8.0)].concat(), [frozen, tied(20_500), tied(20_600)].concat()] {
        let mut link = telemetry();
        assert_near(&points(&mut link, &[tied(20_000), after]), &[[0.0, 0.0, 4.0]]);
        assert!(link.metadata().warnings[0].contains("2 ranges without"));
    }
}

#[test]
fn obstacle_distances_are_level_and_count_from_north_or_the_nose() {
    let ring = |mav_frame: u8| {
        let mut lengths = [u16::MAX; 72];
        lengths[..3].copy_from_slice(&[1001, 500, 0]);
        let limits = [20, 0, 0xe8, 3, 0, 0];
        let lengths = lengths.map(u16::to_le_bytes);
        frame(
            1,
            (330, 23),
            &[&9000u64.to_le_bytes(), lengths.as_flattened(), &limits, &floats(&[-30.0, 120.0]), &[mav_frame]],
        )
    };
    let frames = [attitude(9, [10.0, -20.0, 90.0]), local(9, [0.0; 3]), ring(0), ring(12)];
    assert_near(&points(&mut telemetry(), &frames), &[[5.0, 0.0, 0.0], [0.0, -5.0, 0.0]]);
}

#[test]
fn one_echo_sounder_in_three_messages_gives_one_sounding() {
    let depth = |ms: u32| {
        let place = [10, 10].map(i32::to_le_bytes);
        let values = floats(&[400.0, 0.3, 0.0, 0.0, 6.0, 15.0]);
        frame(1, (11038, 47), &[&ms.to_le_bytes(), place.as_flattened(), &values, &[7, 1]])
    };
    let bare = frame(1, (173, 83), &[&floats(&[6.0])]);
    let frames = [depth(100), bare.clone(), distance(100, 600, 25), depth(200), bare.clone()];
    assert_near(&points(&mut telemetry(), &frames), &[[0.0, 0.0, 394.0]; 2]);
    assert_near(&points(&mut telemetry(), &[attitude(9, [0.0; 3]), local(9, [0.0; 3]), bare]), &[[0.0, 0.0, -6.0]]);
}

#[test]
fn stray_bytes_are_counted_and_cost_no_frame() {
    let mut random = Random::new(1);
    for stamp in [&[][..], &[0, 6, 0xfd, 0xfe, 0xfe, 9, 9, 9]] {
        let mut frames = Vec::new();
        let mut stray = 0;
        for ms in 1..=300 {
            let unused = frame(1, (74, 20), &[&[0xfe; 9]]);
            for frame in [attitude(ms, [0.0; 3]), unused, local(ms, [0.0; 3]), distance(ms, 100, 25)] {
                let junk: Vec<u8> =
                    (0..random.below(2) * random.below(7)).map(|_| 0xfc + random.below(4) as u8).collect();
                stray += junk.len() as u64;
                frames.extend([stamp.to_vec(), frame, junk]);
            }
        }
        let mut link = telemetry();
        assert_eq!((points(&mut link, &frames).len(), link.stray_bytes()), (300, Some(stray)));
    }
}

#[test]
fn a_link_asks_only_for_what_is_missing_and_never_speaks_to_nmea() {
    let mut requests = StreamRequests::default();
    requests.hear(0.0, &heartbeat(2));
    assert_eq!(requests.due(0.0)[5..10], [252, 157, 0, 0, 0], "a heartbeat, and not a ground station's");
    (0..50).for_each(|ms| requests.hear(0.5, &[attitude(ms, [0.0; 3]), global(ms, [1; 3])].concat()));
    let sent = requests.due(1.0);
    // After the heartbeat's 21 bytes come frames of COMMAND_LONG, each with SET_MESSAGE_INTERVAL for system 1.
    let commands = sent[21..].chunks(sent[22] as usize + 12);
    assert!(commands.clone().all(|frame| frame[7] == 76 && frame[38..42] == [0xff, 1, 1, 1]));
    let ids = commands.map(|frame| f32::from_le_bytes(frame[10..14].try_into().unwrap()));
    assert_eq!(ids.collect::<Vec<_>>(), [32.0, 132.0, 330.0]);

    let mut requests = StreamRequests::default();
    assert!(requests.due(1.0).is_empty());
    requests.hear(1.1, b"$SDDPT,0.5,0.5,*7B\r\n");
    assert!(requests.due(9.0).is_empty() && !StreamRequests::default().due(9.0).is_empty());
}
