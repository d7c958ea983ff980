//! Vehicles' logs, as `samples/make_flights.py` writes them, and a boat's.

use std::io::Cursor;

use relief::geom::Vec3;
use relief::random::Random;
use relief_io::{Geolocator, ReadOptions, Reader, Reading, Vehicle};

use crate::{assert_near, assert_refused, open, open_path, options, points_of, sample, stream};

const AUTOPILOT_LOGS: [&str; 3] = ["flight.tlog", "flight.bin", "flight.ulg"];

fn flight(name: &str, options: &ReadOptions) -> relief_io::Result<relief_io::OpenedFile> {
    Ok(open_path(&sample("flights").join(name), options))
}

#[track_caller]
fn assert_on_plane(points: &[[f64; 3]], height: f64) {
    assert_eq!(points.len(), 10);
    points.iter().for_each(|&[x, y, z]| assert_near([x, y, z], [x, y, height + 0.1 * x - 0.2 * y], 0.02));
}

#[test]
fn each_autopilot_s_log_gives_the_same_ground_above_sea_level_and_its_vehicle() {
    let about_home = options(|options| options.origin = Some(vec![8.0, 47.0]));
    let [first, others @ ..] = AUTOPILOT_LOGS.map(|name| points_of(flight(name, &about_home)).unwrap().0);
    assert_on_plane(&first, 500.0);
    for points in others {
        assert_on_plane(&points, 500.0);
        points.iter().zip(&first).for_each(|(&point, &expected)| assert_near(point, expected, 0.03));
    }
    for name in AUTOPILOT_LOGS {
        let mut log = flight(name, &ReadOptions::default()).unwrap().flight_log().unwrap();
        assert_eq!(log.next_reading().unwrap(), Some(Reading::Vehicle(Vehicle::Drone)), "{name}");
        while log.next_reading().unwrap().is_some() {}
        assert!(log.metadata().warnings.is_empty() && log.stray_bytes().unwrap_or(0) == 0, "{:?}", log.metadata());
    }
}

#[test]
fn a_flight_goes_into_a_projection_and_back() {
    let (points, metadata) =
        points_of(flight("flight.ulg", &options(|options| options.to_crs = Some("EPSG:32632".into())))).unwrap();
    let (local, _) = points_of(flight("flight.ulg", &ReadOptions::default())).unwrap();
    let [lon, lat] = Geolocator::new(&metadata.georeference).unwrap().lonlat([points[9][0], points[9][1]]).unwrap();
    // The beam slants by ten metres, so this also shows that the attitude has turned with the grid's north.
    assert_near([(lon - 8.0) * 76_056.0, (lat - 47.0) * 111_170.8, points[9][2]], local[9], 0.02);
}

#[test]
fn a_recording_is_laid_out_by_its_odometry_and_a_chain_of_mounts() {
    for name in ["zstd.mcap", "plain.mcap"] {
        let (points, metadata) = points_of(flight(name, &ReadOptions::default())).unwrap();
        assert_on_plane(&points, 0.0);
        assert_near(points[9], [10.0, 10.0, -1.0], 1e-6);
        assert_eq!((metadata.read, metadata.skipped), (30, 20));
    }
    assert_refused(points_of(flight("lz4.mcap", &ReadOptions::default())), "choose one with `topic`");
    let chosen = |topic: &str| options(|options| options.topic = vec![topic.into()]);
    assert_refused(points_of(flight("lz4.mcap", &chosen("/imu"))), "\"/wheels\"");
    let mut placed = chosen("wheels");
    placed.origin = Some(vec![8.0, 47.0, 500.0]);
    assert_on_plane(&points_of(flight("lz4.mcap", &placed)).unwrap().0, 500.0);
}

#[test]
fn a_name_that_claims_gigabytes_is_refused_without_making_room_for_it() {
    let mut bytes = std::fs::read(sample("flights/zstd.mcap")).unwrap();
    let name = bytes.windows(8).position(|window| window == b"\x04\0\0\0zstd").unwrap();
    bytes[name + 3] = 0xf0;
    assert_refused(points_of(open("a.mcap", bytes)), "a record is malformed");
}

#[test]
fn sweeps_go_in_the_order_of_their_names_with_one_pose_each() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("s10.xyz", "1 0 -2\n0 0 9\n");
    write("s9.xyz", "1 0 -1\n");
    write("poses.csv", "t,x,y,z,rx,ry,rz\n0,0,0,5,0,0,0\n1,10,0,5,0,0,90\n");
    let with_poses = options(|options| options.poses = Some(folder.path().join("poses.csv")));
    let read = || points_of(Reader::new(with_poses.clone())?.open(folder.path()));
    let (points, _) = read().unwrap();
    assert_eq!(points.len(), 2, "the point overhead is no ground");
    assert_near(points[0], [1.0, 0.0, 4.0], 1e-9);
    assert_near(points[1], [10.0, 1.0, 3.0], 1e-9);
    write("s11.xyz", "1 0 -1\n");
    assert_refused(read(), "3 sweeps, but");
}

fn sentences(bodies: &[&str]) -> String {
    bodies.iter().map(|body| format!("${body}*{:02X}\r\n", body.bytes().fold(0, |sum, byte| sum ^ byte))).collect()
}

#[test]
fn a_boat_s_depths_count_from_the_surface_and_lie_between_its_fixes() {
    // A thousandth of a minute of latitude is 1.85 m. Midnight passes, and the sounder pings twice in the first second.
    let log = sentences(&[
        "GPGGA,235959,4100.000,N,07000.000,W,1,08,1.0,9.0,M,47.0,M,,",
        "SDDBT,6.6,f,2.0,M,1.1,F",
        "SDDPT,2.0,0.5,",
        "SDDPT,3.0,0.5,",
        "GNRMC,000000,A,4100.002,N,07000.000,W,2.0,0.0,010625,,,A",
        "SDDPT,4.0,-1.2,",
        "GPGGA,000001,4200.000,N,07000.000,W,0,00,,,M,,M,,",
        "GPGLL,4100.004,N,07000.000,W,000002,A,A",
        "SDDPT,,0.5,",
    ]) + "$SDDPT,9.0,0.5,*00\r\n";
    let (points, metadata) = points_of(open("trip.txt", &log)).unwrap();
    assert_eq!((points.len(), metadata.georeference.origin), (3, Some([-70.0, 41.0])));
    for (point, expected) in points.into_iter().zip([[0.0, 0.0, -2.5], [0.0, 1.851, -3.5], [0.0, 3.702, -4.0]]) {
        assert_near(point, expected, 0.002);
    }
    assert!(metadata.warnings[0].contains("1 sentence with a wrong checksum"));

    let old = "10:00 $GPGGA,100000,4100.0,S,00700.0,E,1,08,1.0,9.0,M,,,,\n10:00 $SDDBT,10.0,f,,M,,F\n";
    assert_eq!(points_of(open("old.log", old)).unwrap().0, [[0.0, 0.0, -3.048]]);
}

#[test]
fn an_origin_with_a_height_places_what_is_in_plain_lengths() {
    let mut reader = Reader::new(options(|options| options.origin = Some(vec![8.0, 47.0, 500.0]))).unwrap();
    let plain = points_of(stream(&mut reader, "x,y,z\n1,2,3\n")).unwrap();
    assert_eq!((plain.0, plain.1.georeference.is_placed()), (vec![[1.0, 2.0, 503.0]], true));
    assert_near(points_of(stream(&mut reader, "lon,lat,z\n8,47,3\n")).unwrap().0[0], Vec3::Z * 3.0, 1e-6);
}

#[test]
fn a_log_that_is_cut_or_spoiled_gives_finite_ground_or_an_error_that_names_it() {
    let mut random = Random::new(5);
    for name in AUTOPILOT_LOGS.into_iter().chain(["zstd.mcap", "plain.mcap"]) {
        let whole = std::fs::read(sample("flights").join(name)).unwrap();
        let read = |bytes: &[u8]| {
            points_of(Reader::new(ReadOptions::default())?.open_stream(name, Cursor::new(bytes.to_vec())))
        };
        assert!(read(&whole[..whole.len() - 5]).unwrap().0.len() >= 9, "{name} ends where the power did");
        for _ in 0..60 {
            let mut bytes = whole.clone();
            (0..3).for_each(|_| bytes[random.below(whole.len())] = random.bits() as u8);
            match read(&bytes) {
                Ok((points, _)) => assert!(points.as_flattened().iter().all(|value| value.is_finite()), "{name}"),
                Err(error) => assert_eq!(error.file(), name),
            }
        }
    }
}

#[test]
#[ignore = "needs RELIEF_TEST_DATA"]
fn real_logs_give_what_they_hold() {
    let data = std::path::PathBuf::from(std::env::var_os("RELIEF_TEST_DATA").expect("the folder of real files"));
    let read = |name: &str| points_of(Ok(open_path(&data.join(name), &ReadOptions::default())));
    for name in ["terrain/rov_dive.tlog", "logs/ardusub_bench.BIN", "logs/px4_bench.ulg"] {
        assert_refused(read(name), "no position");
    }
    let (points, _) = read("logs/gofree-merrimac.log").unwrap();
    assert!(points.len() == 142 && points.iter().all(|point| (point[2] + 1.0).abs() < 0.11));
}
