//! ROS 2 recordings of a car that passes the wall y = 20 at 30 m/s, swerving, while its lidar sweeps.

use relief::geom::{Pose, Rotation, Vec3};
use relief_io::{Deskew, Metadata, Result};

use crate::{assert_refused, open_with, options, points_of};

const WALL: f64 = 20.0;
/// The second in which the odometry begins.
const START: f64 = 1_700_000_000.0;
const SWEEP: f64 = 0.1;
const LIVOX: &str = "/livox/lidar";
/// The codes of a field's types.
const U32: u8 = 6;
const F32: u8 = 7;
const F64: u8 = 8;

/// A message in little-endian CDR.
#[derive(Default)]
struct Cdr(Vec<u8>);

impl Cdr {
    fn put<const N: usize>(mut self, number: [u8; N]) -> Self {
        self.0.resize(self.0.len().next_multiple_of(N), 0);
        self.0.extend(number);
        self
    }

    fn count(self, count: usize) -> Self {
        self.put((count as u32).to_le_bytes())
    }

    fn bytes(self, bytes: &[u8]) -> Self {
        Self([&self.count(bytes.len()).0, bytes].concat())
    }

    fn name(self, name: &str) -> Self {
        self.bytes(format!("{name}\0").as_bytes())
    }

    fn header(self, seconds: f64, frame: &str) -> Self {
        self.count(START as usize).count((seconds * 1e9).round() as usize).name(frame)
    }

    fn transform(self, seconds: f64, [parent, child]: [&str; 2], pose: Pose) -> Self {
        let numbers = pose.translation.to_array().into_iter().chain(pose.rotation.quaternion());
        numbers.fold(self.header(seconds, parent).name(child), |message, number| message.put(number.to_le_bytes()))
    }
}

type Message = (&'static str, Cdr);

fn car(seconds: f64) -> Pose {
    Pose::new(Rotation::about(Vec3::Z, 60.0 * seconds), Vec3::new(30.0 * seconds, 4.0 * seconds, 1.0))
}

fn mount() -> Pose {
    Pose::new(Rotation::from_angles(0.0, 10.0, 90.0), Vec3::new(1.0, 0.0, 0.8))
}

fn link(topic: &'static str, frames: [&str; 2], pose: Pose) -> Message {
    (topic, Cdr::default().count(1).transform(0.0, frames, pose))
}

fn read(messages: impl IntoIterator<Item = Message>) -> Result<(Vec<[f64; 3]>, Metadata)> {
    read_with(None, messages)
}

/// Reads an MCAP file of these messages, the car's odometry and its lidar's mount.
fn read_with(deskew: Option<Deskew>, messages: impl IntoIterator<Item = Message>) -> Result<(Vec<[f64; 3]>, Metadata)> {
    let moments = (0..50).map(|nth| f64::from(nth) / 50.0);
    let odometry = moments.map(|at| ("/odom", Cdr::default().transform(at, ["odom", "base_link"], car(at))));
    let mounted = link("/tf_static", ["base_link", "lidar"], mount());
    let mut file = b"\x89MCAP0\r\n".to_vec();
    let mut record = |opcode: u8, parts: &[&[u8]]| {
        file.extend([&[opcode][..], &(parts.concat().len() as u64).to_le_bytes(), &parts.concat()].concat());
    };
    let text = |text: &str| Cdr::default().bytes(text.as_bytes()).0;
    for (topic, message) in odometry.chain([mounted]).chain(messages) {
        let kind = match topic {
            "/odom" => "nav_msgs/msg/Odometry",
            "/tf" | "/tf_static" => "tf2_msgs/msg/TFMessage",
            _ => "sensor_msgs/msg/PointCloud2",
        };
        // A schema, a channel and a message, each time under the same ids.
        record(3, &[&[1, 0], &text(kind), &text("ros2msg"), &text("")]);
        record(4, &[&[1, 0, 1, 0], &text(topic), &text("cdr"), &text("")]);
        record(5, &[&[1, 0], &[0; 20], &[0, 1, 0, 0], &message.0]);
    }
    record(2, &[&[0; 20]]);
    file.extend(b"\x89MCAP0\r\n");
    points_of(open_with("drive.mcap", file, &options(|read| read.deskew = deskew)))
}

/// A field of times: its name, its type, and its value from the seconds of the stamp and of the point.
type TimeField = (&'static str, u8, fn(f64, f64) -> f64);

const OUSTER: TimeField = ("t", U32, |stamp, at| (at - stamp) * 1e9);
const VELODYNE: TimeField = ("time", F32, |stamp, at| at - stamp);

/// The points of the wall that a sweep meets, each with its seconds, in no order of those.
fn wall(start: f64, count: usize) -> Vec<(f64, Vec3)> {
    let shares = (0..count).map(|nth| (nth * 37 % count) as f64 / count as f64);
    shares.map(|share| (start + SWEEP * share, Vec3::new(160.0 * share - 80.0, WALL, (90.0 * share).sin()))).collect()
}

/// A cloud of these points as `frame` sees them in their moments, and last a beam without a return.
fn cloud(frame: &str, stamp: f64, (name, kind, value): TimeField, seen: &[(f64, Vec3)]) -> Cdr {
    let mut data = Vec::new();
    for &(at, point) in seen {
        let own = match frame {
            "odom" => point,
            "base_link" => car(at).inverse().apply(point),
            "deskewed" => (car(stamp) * mount()).inverse().apply(point),
            _ => (car(at) * mount()).inverse().apply(point),
        };
        data.extend(own.to_array().into_iter().flat_map(|axis| (axis as f32).to_le_bytes()));
        data.extend(match kind {
            U32 => u64::from(value(stamp, at).round() as u32).to_le_bytes(),
            F32 => u64::from((value(stamp, at) as f32).to_bits()).to_le_bytes(),
            _ => value(stamp, at).to_le_bytes(),
        });
    }
    data.extend([[0; 12].as_slice(), &[0x7f; 8]].concat());
    let frame = if frame == "deskewed" { "lidar" } else { frame };
    let mut message = Cdr::default().header(stamp, frame).count(1).count(seen.len() + 1).count(4);
    for (nth, (name, kind)) in [("x", F32), ("y", F32), ("z", F32), (name, kind)].into_iter().enumerate() {
        message = message.name(name).count(4 * nth).put([kind]).count(1);
    }
    message.put([0]).count(20).count(data.len()).bytes(&data)
}

/// How far the worst point is from where it was seen.
fn error(points: &[[f64; 3]], seen: &[(f64, Vec3)]) -> f64 {
    assert_eq!(points.len(), seen.len());
    points.iter().zip(seen).map(|(&point, seen)| seen.1.distance(point.into())).fold(0.0, f64::max)
}

#[test]
fn a_wall_stays_flat_however_a_driver_writes_its_points_times() {
    let drivers: [(f64, TimeField); 8] = [
        (0.3, OUSTER),
        (0.3, ("offset_time", U32, OUSTER.2)),
        (0.3, VELODYNE),
        (0.4, VELODYNE),
        (0.3, ("time", F64, VELODYNE.2)),
        (0.3, ("timestamp", F64, |_, at| START + at)),
        (0.4, ("timestamp", F64, |_, at| START + at)),
        (0.3, ("timestamp", F64, |_, at| (START + at) * 1e9)),
    ];
    for (stamp, field) in drivers {
        // The few have a pose each, and the many are blended.
        for (frame, count) in [("lidar", 50), ("lidar", 3000), ("base_link", 3000), ("odom", 50)] {
            let seen = wall(0.3, count);
            let (points, metadata) = read([(LIVOX, cloud(frame, stamp, field, &seen))]).unwrap();
            assert!(error(&points, &seen) < 1e-4, "{} in {frame} is {} off", field.0, error(&points, &seen));
            assert_eq!((metadata.skipped, &metadata.warnings[..]), (1, &[][..]));
        }
    }
}

#[test]
fn times_that_are_no_sweep_s_are_named_and_not_guessed_at() {
    let seen = wall(0.3, 50);
    let (as_stamped, metadata) = read([(LIVOX, cloud("lidar", 0.3, ("t", U32, |_, _| 0.0), &seen))]).unwrap();
    assert!(error(&as_stamped, &seen) > 5.0 && metadata.warnings.is_empty());
    let fields: [TimeField; 4] = [
        ("time", F32, |stamp, at| (at - stamp) * 1e3),
        ("time", F32, |_, _| f64::NAN),
        ("timestamp", F64, |_, at| 86.0 + at),
        ("t", U32, |_, at| 3e9 + at * 1e9),
    ];
    for field in fields {
        let odd = || (LIVOX, cloud("lidar", 0.3, field, &seen));
        assert_refused(read([odd()]), &format!("\"{}\" does not hold the times", field.0));
        assert_eq!(read_with(Some(Deskew::Off), [odd()]).unwrap().0, as_stamped);
        let (points, metadata) = read([odd(), (LIVOX, cloud("lidar", 0.3, OUSTER, &seen))]).unwrap();
        assert!(error(&points, &seen) < 1e-4 && metadata.warnings[0].contains("skipped 1 cloud on"));
    }
    for field in [fields[2], fields[3], ("timestamp", F64, |_, at| (86.0 + at) * 1e9)] {
        for (told, stamp) in [(Deskew::First, 0.3), (Deskew::Last, 0.398)] {
            let (points, _) = read_with(Some(told), [(LIVOX, cloud("lidar", stamp, field, &seen))]).unwrap();
            assert!(error(&points, &seen) < 1e-4);
        }
    }
}

#[test]
fn a_deskewed_cloud_that_kept_its_times_is_not_corrected_twice() {
    let beam = |nth: u32| {
        let share = f64::from(nth / 16) / 200.0;
        let (across, along) = (std::f64::consts::TAU * share).sin_cos();
        let way = Vec3::new(along, across, 0.03 * f64::from(nth % 16) - 0.3);
        let at = 0.3 + SWEEP * share;
        (at, (car(at) * mount()).apply(way * (15.0 + 5.0 * f64::from(nth).sin())))
    };
    let rings: Vec<_> = (0..3200).map(beam).collect();
    let unordered = wall(0.3, 50);
    for (topic, frame, seen) in [
        ("/points", "lidar", &rings),
        ("/points", "deskewed", &rings),
        ("/rectified/points", "deskewed", &unordered),
        ("/points_before_deskew", "lidar", &unordered),
        ("/points_raw", "lidar", &unordered),
        ("/livox/lidar_192_168_1_12", "lidar", &unordered),
    ] {
        let (points, _) = read([(topic, cloud(frame, 0.3, OUSTER, seen))]).unwrap();
        assert!(error(&points, seen) < 1e-4, "{frame} on {topic}");
    }
    let unclear = || ("/points", cloud("lidar", 0.3, OUSTER, &unordered));
    let (points, _) = read([unclear(), ("/points", cloud("lidar", 0.3, OUSTER, &rings))]).unwrap();
    assert!(error(&points[..50], &unordered) < 1e-4);
    assert_refused(read([unclear(), ("/points", cloud("deskewed", 0.3, OUSTER, &rings))]), "do not show whether");
}

#[test]
fn a_cloud_that_may_be_raw_or_deskewed_is_refused_unless_that_makes_no_difference() {
    let seen = wall(0.3, 3000);
    for (frame, told) in [("lidar", Deskew::On), ("deskewed", Deskew::Off)] {
        let clouds = || [("/cloud", cloud(frame, 0.3, OUSTER, &seen))];
        assert_refused(read(clouds()), "\"/cloud\" have times, but do not show whether they are deskewed");
        assert!(error(&read_with(Some(told), clouds()).unwrap().0, &seen) < 1e-4);
    }
    for topic in ["/crawler/points", "/points_raw/deskewed", "/pointcloud_before_sync"] {
        assert_refused(read([(topic, cloud("deskewed", 0.3, OUSTER, &seen))]), "do not show whether");
    }
    let flash = Vec::from_iter(seen.iter().map(|&(at, point)| (0.3 + (at - 0.3) * 1e-3, point)));
    assert!(error(&read([("/cloud", cloud("lidar", 0.3, OUSTER, &flash))]).unwrap().0, &flash) < 1e-4);
}

#[test]
fn points_from_before_the_odometry_are_skipped() {
    let mut seen = wall(-0.050_03, 2000);
    let (points, metadata) = read([(LIVOX, cloud("lidar", 0.05, VELODYNE, &seen))]).unwrap();
    seen.retain(|seen| seen.0 > 0.0);
    assert!(error(&points, &seen) < 1e-4);
    assert!(metadata.warnings[0].contains("skipped 1001 points without odometry"), "{:?}", metadata.warnings);
}

#[test]
fn a_cloud_behind_a_moving_joint_is_never_placed() {
    let seen = wall(0.3, 50);
    let points = |topic, frame| (topic, cloud(frame, 0.3, OUSTER, &seen));
    let turning = |child| {
        [0.0, 5.0]
            .map(|degrees| Pose::new(Rotation::about(Vec3::Z, degrees), Vec3::ZERO))
            .map(|pose| link("/tf", ["base_link", child], pose))
    };
    let on_turret =
        || turning("turret").into_iter().chain([link("/tf_static", ["turret", "eye"], mount()), points("/eye", "eye")]);
    assert_refused(read(on_turret()), "\"eye\", hangs on a joint in /tf");
    // Its static mount is only where it rests.
    assert_refused(read(turning("lidar").into_iter().chain([points(LIVOX, "lidar")])), "hangs on a joint in /tf");

    let repeated = [(); 2].map(|()| link("/tf", ["base_link", "lidar"], mount()));
    let (found, metadata) = read(on_turret().chain(repeated).chain([points(LIVOX, "lidar")])).unwrap();
    assert!(error(&found, &seen) < 1e-4);
    assert!(metadata.warnings[0].contains("\"/eye\", whose frame hangs on a joint in /tf"));
}
