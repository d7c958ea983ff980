use relief::geom::{Pose, Rotation, Vec3};
use relief::random::Random;
use relief_io::{Beam, Sweep};

use super::*;

const DOWN: Vec3 = Vec3::new(0.0, 0.0, -1.0);

/// The alerts of a drone that follows `pose` ten times a second, with beams in these directions over `ground`.
fn fly(
    seconds: u32,
    margin: f64,
    pose: impl Fn(f64) -> Pose,
    beams: &[Vec3],
    ground: impl Fn(Vec3) -> f64,
) -> Vec<(Level, f64)> {
    let options = FlightOptions { vehicle: Some(Vehicle::Drone), margin, ..FlightOptions::default() };
    let mut flight = Flight::new(&options).unwrap();
    let mut random = Random::new(1);
    for time in (0..10 * seconds).map(|step| f64::from(step) / 10.0) {
        let pose = Pose::shift(random.point(-0.01, 0.01)) * pose(time);
        for &direction in beams {
            let is_under = |range: &f64| {
                let point = pose.apply(direction * *range);
                point.z <= ground(point)
            };
            let coarse = (1..120).map(f64::from).find(is_under);
            let range = coarse.and_then(|far| (0..=20).map(|step| far - 1.0 + f64::from(step) / 20.0).find(is_under));
            flight.take(&Reading::Beam(Beam::new(time, pose, direction, range))).unwrap();
        }
    }
    flight.alerts().iter().map(|alert| (alert.level, alert.t.round())).collect()
}

/// East at 10 a second, 40 up.
fn cruise(turn: Rotation) -> impl Fn(f64) -> Pose {
    move |time| Pose::new(turn, Vec3::new(10.0 * time, 0.0, 40.0))
}

#[test]
fn one_beam_tells_of_a_wall_though_the_vehicle_crabs() {
    let wall = |point: Vec3| if point.x > 300.0 { 100.0 } else { 0.0 };
    let crabbing = cruise(Rotation::about(Vec3::Z, 8.0));
    assert_eq!(fly(29, 0.0, crabbing, &[Vec3::X], wall), [(Level::Caution, 20.0), (Level::Warning, 25.0)]);
    assert_eq!(fly(29, 0.0, cruise(Rotation::about(Vec3::Z, 14.0)), &[Vec3::X], wall), []);
    let creeping = |time: f64| Pose::shift(Vec3::new(285.0 + time, 0.0, 40.0));
    assert_eq!(fly(14, 0.0, creeping, &[Vec3::X], wall), [(Level::Caution, 5.0), (Level::Warning, 10.0)]);
}

#[test]
fn one_beam_tells_of_ground_that_rises_to_the_margin() {
    let hill = |point: Vec3| (0.2 * (point.x - 100.0)).max(0.0);
    assert_eq!(
        fly(27, 10.0, cruise(Rotation::IDENTITY), &[DOWN], hill),
        [(Level::Caution, 15.0), (Level::Warning, 20.0)]
    );
    assert_eq!(fly(5, 50.0, cruise(Rotation::IDENTITY), &[DOWN], |_| 0.0)[0].0, Level::Warning);
}

#[test]
fn ordinary_flying_is_quiet() {
    let vertical = |from: f64, rate: f64| move |time: f64| Pose::shift(Vec3::Z * (from + rate * time).max(0.3));
    assert_eq!(fly(25, 10.0, vertical(30.0, -1.5), &[DOWN], |_| 0.0), [], "a landing");
    assert_eq!(fly(8, 10.0, vertical(0.3, 3.0), &[DOWN], |_| 0.0), [], "a take-off");
    assert_eq!(fly(4, 0.0, vertical(30.0, -6.0), &[DOWN], |_| 0.0).last().unwrap().0, Level::Warning, "a fall");

    let roof = |point: Vec3| if (100.0..130.0).contains(&point.x) { 15.0 } else { 0.0 };
    assert_eq!(fly(20, 0.0, cruise(Rotation::IDENTITY), &[DOWN], roof), [], "over a roof");
    let nodding =
        |time: f64| Pose::new(Rotation::about(Vec3::Y, 7.0 + 2.5 * time.sin()), Vec3::new(10.0 * time, 0.0, 8.0));
    assert_eq!(fly(20, 0.0, nodding, &[Vec3::X], |_| 0.0), [], "a beam that dips onto level ground");
}

#[test]
fn a_street_is_quiet_until_its_end() {
    let level = (0..24).map(|sector| Rotation::about(Vec3::Z, 15.0 * f64::from(sector)).apply(Vec3::X));
    let beams: Vec<_> = level.chain([DOWN]).collect();
    let houses = |point: Vec3| if point.y.abs() > 8.0 || point.x > 300.0 { 100.0 } else { 0.0 };
    assert_eq!(
        fly(28, 5.0, cruise(Rotation::IDENTITY), &beams, houses),
        [(Level::Caution, 20.0), (Level::Warning, 25.0)]
    );
}

#[test]
fn a_lidar_warns_a_slow_drone() {
    let mut flight = Flight::new(&FlightOptions::default()).unwrap();
    flight.take(&Reading::Vehicle(Vehicle::Drone)).unwrap();
    let mut random = Random::new(2);
    for time in (0..120).map(|step| f64::from(step) / 10.0) {
        let wall = (0..300).map(|_| Vec3 { x: 15.0 - time, ..random.point(-2.0, 2.0) }).collect();
        flight.take(&Reading::Sweep(Sweep::new(time, Pose::shift(Vec3::X * time), Pose::IDENTITY, wall))).unwrap();
    }
    let alerts: Vec<_> = flight.alerts().iter().map(|alert| (alert.level, alert.t.round())).collect();
    assert_eq!(alerts, [(Level::Caution, 5.0), (Level::Warning, 10.0)]);
}

#[test]
fn alerts_of_the_mesh_come_on_time_and_end_after_a_climb() {
    let mut flight = surveyed(|x| (x - 500.0).max(0.0));
    for time in (0..120).map(f64::from) {
        let height = 50.0 + 10.0 * (time - 85.0).max(0.0);
        flight.take(&Reading::Pose(time, Pose::shift(Vec3::new(2.5 + 5.0 * time, 3.0, height)))).unwrap();
    }
    let alerts: Vec<_> =
        flight.alerts().iter().filter(|alert| alert.t >= 0.0).map(|alert| (alert.t, alert.level)).collect();
    assert_eq!(alerts, [(50.0, Level::Caution), (80.0, Level::Warning)]);
    assert_eq!(flight.present().unwrap().alert, None);
    assert!((flight.min_clearance().unwrap() - 50.0).abs() < 1e-9);
}

#[test]
fn each_outage_is_stale_once_and_crosses_out_even_a_bare_picture() {
    let mut flight = Flight::new(&FlightOptions::default()).unwrap();
    let pose = |time| Reading::Pose(time, Pose::IDENTITY);
    // The pose of 1.1 was held up until the link came back.
    for reading in [pose(0.0), pose(1.0), Reading::Time(3.5), Reading::Time(4.0), pose(1.1), pose(9.0), pose(11.0)] {
        flight.take(&reading).unwrap();
    }
    let middle = |flight: &Flight| {
        screen(|_| {}, Pose::IDENTITY).draw(flight, &flight.present().unwrap(), 0).unwrap().pixel(40, 30).0
    };
    assert!(middle(&flight)[0] < 200);
    flight.take(&Reading::Time(13.5)).unwrap();
    assert_eq!(middle(&flight), [255, 44, 36, 255]);
    let alerts: Vec<_> = flight.alerts().iter().map(|alert| (alert.level, alert.t)).collect();
    assert_eq!(alerts, [(Level::Stale, 3.0), (Level::Stale, 13.0)]);
}
