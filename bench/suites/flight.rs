//! A lidar of 300,000 points a second on a drone, mapped at 0.25 m and alerted on, on one thread.
//!
//! The lidar has 32 rings from 18° to 60° down, which reach 80 m, turns ten times a second, and has 2 cm of noise. The
//! drone flies 25 m above hills. Making the sweeps does not count; turning them into the world, thinning, meshing,
//! the sphere tree and the alerts do.
//!
//! - **core**: 30 s at 10 m/s over new ground, which keeps the most points. The figure is processor time over the
//!   time flown. A second row adds reading the sweeps from a folder of binary PCD files, as `relief hud` does.
//! - **memory**: five minutes on a circuit of 600 m, in a process of its own. The figure is its peak memory over that of
//!   a process which is given only the points that it kept. The sweeps of one lap are repeated with a new error of
//!   position each lap, and their own memory is left out.
//! - **hour**: the same for an hour. That takes several minutes, so it runs only as `bench/run flight/hour`.

use std::f64::consts::TAU;
use std::process::ExitCode;

use relief::geom::{Pose, Rotation, Vec3};
use relief::random::Random;
use relief::terrain::{Scanner, Thinning};
use relief_bench::{Goal, Runs, Suite, in_turns, once, resident_kilobytes};
use relief_io::Sweep;
use relief_jobs::Silent;
use relief_jobs::hud::{Flight, FlightOptions, HudRequest, Reading, Vehicle, hud};

const SWEEPS_A_SECOND: u32 = 10;
const SWEEP_POINTS: usize = 30_000;
const RINGS: usize = 32;
const REACH: f64 = 80.0;
const SPACING: f64 = 0.25;
const HEIGHT: f64 = 25.0;
const SPEED: f64 = 10.0;
const LAP_SECONDS: u32 = 60;
/// Set in a child process, to `MINUTES:FILE`. It flies so long and writes the kept points there, or for 0 reads them.
const CHILD: &str = "RELIEF_BENCH_FLIGHT";

pub fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    if let Some((minutes, file)) = std::env::var(CHILD).ok().as_deref().and_then(|job| job.split_once(':')) {
        let minutes = minutes.parse().expect("a count of minutes");
        print!("{}", if minutes > 0 { fly_circuits(minutes, file) } else { take_kept(file) });
        return ExitCode::SUCCESS;
    }
    if suite.wants("core") {
        core(&mut suite);
    }
    if suite.wants("memory") {
        memory(&mut suite, 5);
    } else if suite.wants("hour") {
        memory(&mut suite, 60);
    }
    suite.finish()
}

fn ground(x: f64, y: f64) -> f64 {
    3.0 * (x / 37.0).sin() * (y / 29.0).cos() + 0.3 * (x / 3.1 + y / 4.3).sin()
}

/// The points of one turn in the lidar's frame. Every one of them meets the ground.
fn sweep(pose: Pose, random: &mut Random) -> Vec<Vec3> {
    let shallowest = (HEIGHT / REACH).asin();
    let phase = random.between(0.0, TAU);
    let point = |nth: usize| {
        let dip = shallowest + (60f64.to_radians() - shallowest) * (nth % RINGS) as f64 / (RINGS - 1) as f64;
        let azimuth = phase + TAU * nth as f64 / SWEEP_POINTS as f64;
        let beam = Vec3::new(dip.cos() * azimuth.cos(), dip.cos() * azimuth.sin(), -dip.sin());
        let ray = pose.rotation.apply(beam);
        let nearer = |range: f64, _| {
            let at = pose.translation + ray * range;
            range + (at.z - ground(at.x, at.y)) / -ray.z
        };
        beam * ((0..4).fold(HEIGHT / -ray.z, nearer) + random.between(-0.02, 0.02))
    };
    (0..SWEEP_POINTS).map(point).collect()
}

fn recording(seconds: u32, pose: impl Fn(f64) -> Pose) -> Vec<(f64, Pose, Vec<Vec3>)> {
    let mut random = Random::new(1);
    let times = (0..seconds * SWEEPS_A_SECOND).map(|nth| f64::from(nth) / f64::from(SWEEPS_A_SECOND));
    times.map(|time| (time, pose(time), sweep(pose(time), &mut random))).collect()
}

fn options() -> FlightOptions {
    let mut options = FlightOptions::default();
    options.thinning = Thinning::default().with_spacing(SPACING);
    options.vehicle = Some(Vehicle::Drone);
    options
}

fn take(flight: &mut Flight, time: f64, pose: Pose, points: &[Vec3]) {
    flight.take(&Reading::Sweep(Sweep::new(time, pose, Pose::IDENTITY, points.to_vec()))).expect("finite points");
}

fn core(suite: &mut Suite) {
    const SECONDS: u32 = 30;
    // Toward the end it sinks at the ground, so that there is something to alert on.
    let sweeps =
        recording(SECONDS, |time| Pose::shift(Vec3::new(SPEED * time, 0.0, HEIGHT - 4.0 * (time - 26.0).max(0.0))));
    let folder = tempfile::tempdir().expect("a folder");
    let mut poses = String::from("t,x,y,z\n");
    for (nth, (time, pose, points)) in sweeps.iter().enumerate() {
        let header =
            format!("VERSION 0.7\nFIELDS x y z\nSIZE 8 8 8\nTYPE F F F\nPOINTS {}\nDATA binary\n", points.len());
        let body = points.iter().flat_map(|point| point.to_array()).flat_map(f64::to_le_bytes);
        std::fs::write(folder.path().join(format!("{nth}.pcd")), header.bytes().chain(body).collect::<Vec<_>>())
            .expect("room");
        poses += &format!("{time},{},0,{}\n", pose.translation.x, pose.translation.z);
    }
    std::fs::write(folder.path().join("poses.csv"), poses).expect("room");
    let mut request = HudRequest::new(folder.path());
    request.read.poses = Some(folder.path().join("poses.csv"));
    request.thinning.spacing = SPACING;
    request.alerts.vehicle = Some(Vehicle::Drone);

    let [mut fed, mut read] = [[0; 2]; 2];
    let mut from_memory = || {
        once(|| {
            let mut flight = Flight::new(&options()).expect("sound options");
            sweeps.iter().for_each(|(time, pose, points)| take(&mut flight, *time, *pose, points));
            flight.settle();
            fed = [flight.scanner().terrain().vertex_count(), flight.alerts().len()];
            flight
        })
    };
    let mut from_files =
        || once(|| read = hud(&request, &Silent).map(|flown| [flown.kept, flown.alerts.len()]).expect("a flight"));
    let [from_memory, from_files] = in_turns(3, [&mut from_memory, &mut from_files]);
    let share = |runs: &Runs| runs * (1.0 / f64::from(SECONDS));
    let told = |runs: &Runs| format!("{} for {SECONDS} s", runs.time());
    suite.row(
        "Map and alert on a lidar: share of a core",
        &told(&from_memory),
        share(&from_memory),
        Goal::AtMost(0.25),
    );
    suite.row("  read from a folder of sweeps", &told(&from_files), share(&from_files), Goal::AtMost(0.25));

    let mut scanner = Scanner::new(options().thinning).expect("a sound spacing");
    for (time, pose, points) in &sweeps {
        scanner.extend(&Sweep::new(*time, *pose, Pose::IDENTITY, points.clone()).points).expect("finite points");
    }
    let scanned = scanner.terrain().vertex_count();
    let comparison = format!("{fed:?} points and alerts from memory, {read:?} from files, {scanned} points by `scan`");
    suite.check(fed == read && fed == [scanned, 2], &comparison);
}

fn memory(suite: &mut Suite, minutes: u32) {
    let file = tempfile::NamedTempFile::new().expect("a file");
    let [[flown, points], [alone, again]] = [minutes, 0].map(|minutes| {
        let mut child = relief_bench::this_suite();
        let printed = child.env(CHILD, format!("{minutes}:{}", file.path().display())).output().expect("a process");
        assert!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
        let words: Vec<f64> = String::from_utf8_lossy(&printed.stdout).split(' ').flat_map(str::parse).collect();
        <[f64; 2]>::try_from(words).expect("kilobytes and points")
    });
    let told = format!("{:.0} MB, against {:.0} MB for its {points} points alone", flown / 1024.0, alone / 1024.0);
    suite.row(
        &format!("{minutes} minutes: memory over that of the kept points"),
        &told,
        flown / alone,
        Goal::AtMost(1.05),
    );
    suite.check(points == again, &format!("{points} and {again} points"));
}

/// The kilobytes that it added at its peak, and its points.
fn report(flight: &Flight, before: f64) -> String {
    format!("{} {}", resident_kilobytes("VmHWM") - before, flight.scanner().terrain().vertex_count())
}

fn fly_circuits(minutes: u32, file: &str) -> String {
    let radius = SPEED * f64::from(LAP_SECONDS) / TAU;
    let lap = recording(LAP_SECONDS, |time| {
        let turn = Rotation::about(Vec3::Z, 360.0 * time / f64::from(LAP_SECONDS));
        Pose::new(turn, turn.apply(Vec3::new(0.0, -radius, HEIGHT)))
    });
    let mut random = Random::new(2);
    let before = resident_kilobytes("VmRSS");
    let mut flight = Flight::new(&options()).expect("sound options");
    for start in (0..60 * minutes).step_by(LAP_SECONDS as usize) {
        let drift = Pose::shift(random.point(-0.05, 0.05));
        lap.iter().for_each(|(time, pose, points)| take(&mut flight, f64::from(start) + time, drift * *pose, points));
    }
    let report = report(&flight, before);
    let kept = flight.scanner().to_mesh().into_parts().0;
    let bytes: Vec<u8> = kept.iter().flat_map(|point| point.to_array()).flat_map(f64::to_le_bytes).collect();
    std::fs::write(file, bytes).expect("room");
    report
}

fn take_kept(file: &str) -> String {
    let bytes = std::fs::read(file).expect("the kept points");
    let numbers: Vec<f64> = bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
    let points: Vec<Vec3> = numbers.as_chunks::<3>().0.iter().map(|&point| point.into()).collect();
    let before = resident_kilobytes("VmRSS");
    let mut flight = Flight::new(&options()).expect("sound options");
    let sensor = Pose::shift(Vec3::Z * HEIGHT);
    for batch in points.chunks(SWEEP_POINTS / 10) {
        let mut sweep = Sweep::new(0.0, sensor, Pose::IDENTITY, Vec::new());
        sweep.points = batch.to_vec();
        flight.take(&Reading::Sweep(sweep)).expect("finite points");
    }
    report(&flight, before)
}
