//! Whole jobs, from files to files, at the usual size and at ten times it; and the speed of each reader.

mod inputs;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use relief::geom::Vec3;
use relief_bench::{Goal, Suite, in_turns, once, processor_seconds, resident_kilobytes};
use relief_io::{MeshExport, ReadOptions, Reader, Surface};
use relief_jobs::{Silent, gap, scan};

/// Names the files of the one job that this process is to do, so that its peak of memory is that job's alone.
const JOB: &str = "RELIEF_BENCH_JOB";

pub fn main() -> ExitCode {
    let mut suite = Suite::from_args();
    if let Some(files) = std::env::var_os(JOB) {
        work(&std::env::split_paths(&files).collect::<Vec<_>>());
        return ExitCode::SUCCESS;
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = |name: &str| folder.path().join(name);
    let parts = |triangles| {
        let names = [("lower.stl", false), ("upper.stl", true)];
        names.map(|(name, upper)| {
            inputs::write_part(&file(name), &inputs::part(triangles, upper)).map(|()| file(name)).expect("room")
        })
    };
    for (format, name) in [("LAZ", "survey.laz"), ("text", "survey.csv")] {
        tenfold(&mut suite, &format!("scan, 10M points of {format}"), 10_000_000, |count| {
            inputs::write_survey(&file(name), count).expect("room for the survey");
            vec![file(name)]
        });
    }
    tenfold(&mut suite, "scan, flat thinning of a grid of 10M samples", 10_000_000, |count| {
        inputs::write_grid(&file("grid.tif"), count);
        vec![file("grid.tif")]
    });
    tenfold(&mut suite, "gap, 3M triangles a part", 3_000_000, |triangles| parts(triangles).into());
    tenfold(&mut suite, "gap, 10,000 poses", 10_000, |poses| {
        inputs::write_motion(&file("motion.csv"), poses);
        parts(150_000).into_iter().chain([file("motion.csv")]).collect()
    });
    formats(&mut suite, folder.path());
    suite.finish()
}

/// Scans one file, thinning it if it is a grid, or measures the gap between two through the motion in a third. Prints the cost and the answer.
fn work(files: &[PathBuf]) {
    let outputs = vec![files[0].with_file_name("out.ply")];
    let answer = if let [fixed, moving, motion @ ..] = files {
        let mut options = gap::GapRequest::new(fixed, moving);
        options.study = options.study.with_direction(Vec3::Z).with_lengths(0.1, 0.8, 0.1);
        options.study.motion = motion.first().map(Into::into);
        options.study.poses_as_given = true;
        options.output = outputs;
        format!("least gap {:.4}", gap::gap(&options, &Silent).expect("a gap").min_gap.expect("facing parts"))
    } else {
        let mut options = scan::ScanRequest::new(files);
        options.output = outputs;
        if files[0].ends_with("grid.tif") {
            options.thinning.flat_spacing = Some(8.0);
            options.thinning.flat_tolerance = Some(0.1);
        }
        format!("{} triangles", scan::scan(&options, &Silent).expect("a scan").triangles)
    };
    print!("{} {} {answer}", processor_seconds(), resident_kilobytes("VmHWM"));
}

/// Has a fresh process do the [`work`]. Returns its seconds, its mebibytes at the peak, and its answer.
fn work_apart(files: &[PathBuf]) -> (f64, f64, String) {
    let mut command = relief_bench::this_suite();
    let printed = command.env(JOB, std::env::join_paths(files).expect("plain paths")).output().expect("a process");
    assert!(printed.status.success(), "{}", String::from_utf8_lossy(&printed.stderr));
    std::fs::remove_file(files[0].with_file_name("out.ply")).expect("the output");
    let printed = String::from_utf8_lossy(&printed.stdout);
    let words: Vec<&str> = printed.splitn(3, ' ').collect();
    let [seconds, kilobytes] = [0, 1].map(|index| words[index].parse::<f64>().expect("a number"));
    (seconds, kilobytes / 1024.0, words[2].to_owned())
}

/// Compares the job that `prepare` sets up for `size` with the one for a tenth of it. The short job repeats for as long
/// as the large one took, and its mean counts: one run of it could fall in a quiet or a busy second.
fn tenfold(suite: &mut Suite, name: &str, size: usize, prepare: impl Fn(usize) -> Vec<PathBuf>) {
    if !suite.wants(name) {
        return;
    }
    let large = work_apart(&prepare(size));
    let files = prepare(size / 10);
    let mut usual = work_apart(&files);
    let mut runs = 1.0;
    while usual.0 < large.0 {
        usual.0 += work_apart(&files).0;
        runs += 1.0;
    }
    usual.0 /= runs;
    // A fifth is allowed for caches, which hold much of the usual job and little of the large one.
    let measured = format!("{:.2} s, at a tenth {:.2} s; {} and {}", large.0, usual.0, large.2, usual.2);
    suite.row(&format!("{name}: time"), &measured, large.0 / usual.0, Goal::AtMost(12.0));
    let measured = format!("{:.0} MiB, at a tenth {:.0} MiB", large.1, usual.1);
    suite.row(&format!("{name}: memory"), &measured, large.1 / usual.1, Goal::AtMost(10.0));
    if name.contains("points") {
        let bytes = large.1 * 1024.0 * 1024.0 / size as f64;
        suite.row(&format!("{name}: bytes a point"), "at the peak", bytes, Goal::AtMost(110.0));
    }
}

/// Millions of points or triangles a second, on one thread, from files that the system has cached.
fn formats(suite: &mut Suite, folder: &Path) {
    const COUNT: usize = 1_000_000;
    let mesh = inputs::part(COUNT, false);
    for name in [
        "survey.las",
        "survey.laz",
        "survey.csv",
        "part.ply",
        "part.stl",
        "part.obj",
        "part.glb",
        "text.ply",
        "text.stl",
    ] {
        let path = folder.join(name);
        let is_cloud = name.starts_with("survey");
        let row = format!("read {name}, M {} a second", if is_cloud { "points" } else { "triangles" });
        if !suite.wants(&row) {
            continue;
        }
        if is_cloud { inputs::write_survey(&path, COUNT) } else { inputs::write_part(&path, &mesh) }.expect("room");
        let read = || Reader::new(ReadOptions::default())?.open(&path)?.surface();
        let [seconds] = in_turns(3, [&mut || once(read)]).map(|runs| runs.median());
        let (found, expected) = match read().expect("a sound file").0 {
            Surface::Mesh(read) => (read.faces().len(), mesh.faces().len()),
            Surface::Cloud(points) => (points.len(), COUNT),
            Surface::Grid(_) | Surface::Warped(_) => unreachable!("no grid was written"),
        };
        assert_eq!(found, expected, "{name}");
        let megabytes = path.metadata().expect("the file").len() as f64 / 1e6;
        let measured = format!("{found} in {:.1} ms, {:.0} MB/s", seconds * 1e3, megabytes / seconds);
        suite.row(&row, &measured, found as f64 / seconds / 1e6, Goal::None);
    }
    for name in ["out.ply", "out.stl", "out.obj", "out.glb"] {
        let row = format!("write {name}, M triangles a second");
        let output = inputs::output(&folder.join(name));
        if suite.wants(&row) {
            let write = || output.write_mesh(&MeshExport::new(&mesh)).expect("room");
            let [seconds] = in_turns(3, [&mut || once(write)]).map(|runs| runs.median());
            let measured = format!("{} in {:.1} ms", mesh.faces().len(), seconds * 1e3);
            suite.row(&row, &measured, mesh.faces().len() as f64 / seconds / 1e6, Goal::None);
        }
    }
}
