//! What the suites share: arguments, timing and the table of ratios.

pub mod embree;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

/// One suite's run. Relief works on one thread unless a row installs a pool of its own.
pub struct Suite {
    rows: String,
    data: Option<PathBuf>,
    files: Vec<(String, PathBuf)>,
    failed: bool,
}

/// What a ratio has to reach.
#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
    /// Shown for information.
    None,
}

impl Suite {
    pub fn from_args() -> Self {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool");
        let data = std::env::var_os("RELIEF_TEST_DATA").map(PathBuf::from);
        let mut suite = Self { rows: String::new(), data, files: Vec::new(), failed: false };
        let mut args = std::env::args().skip(1);
        while let Some(flag) = args.next() {
            let value = args.next().unwrap_or_default();
            match (flag.as_str(), value.split_once('=')) {
                ("--rows", _) => suite.rows = value,
                ("--data", _) => suite.data = Some(value.into()),
                ("--file", Some((name, path))) => suite.files.push((name.into(), path.into())),
                _ => {
                    eprintln!("usage: bench/run [SUITE[/ROWS]] [--data FOLDER] [--file NAME=PATH]");
                    std::process::exit(2);
                }
            }
        }
        suite
    }

    /// Whether the rows of this name were asked for.
    pub fn wants(&self, name: &str) -> bool {
        name.contains(&self.rows)
    }

    /// The real file with this path under the data folder, or the one given in its place.
    pub fn file(&self, relative: &str) -> Option<PathBuf> {
        let given = self.files.iter().find(|(name, _)| relative.ends_with(name.as_str()));
        given.map(|(_, path)| path.clone()).or_else(|| Some(self.data.as_ref()?.join(relative)).filter(|p| p.exists()))
    }

    /// Prints a row: the work, what was measured on each side, and a figure against its goal.
    pub fn row(&mut self, work: &str, measured: &str, figure: f64, goal: Goal) {
        let (met, goal) = match goal {
            Goal::AtLeast(least) => (figure >= least, format!("at least {least}")),
            Goal::AtMost(most) => (figure <= most, format!("at most {most}")),
            Goal::None => (true, "no goal".into()),
        };
        self.failed |= !met;
        println!("{work:<44} {figure:>7.2}  {goal:<13} {:<5}  {measured}", if met { "" } else { "SHORT" });
    }

    /// Prints how the answers compared, and fails the run if they did not agree.
    pub fn check(&mut self, agree: bool, comparison: &str) {
        self.failed |= !agree;
        println!("    answers {}: {comparison}", if agree { "agree" } else { "DIFFER" });
    }

    pub fn finish(self) -> ExitCode {
        ExitCode::from(u8::from(self.failed))
    }
}

/// Seconds of processor time that this process has used. Unlike the wall clock it leaves out other programs' turns.
pub fn processor_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid `timespec` that outlives the call.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// This process's memory: `VmRSS` is what it holds, and `VmHWM` the most that it has held.
pub fn resident_kilobytes(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
    let line = status.lines().find(|line| line.starts_with(field));
    line.and_then(|line| line.split_whitespace().nth(1)?.parse().ok()).expect("a figure of memory")
}

/// The least processor time of `runs` runs of `work`, in seconds, and the last answer.
pub fn best_of<T>(runs: usize, work: impl FnMut() -> T) -> (f64, T) {
    least_time(runs, processor_seconds, work)
}

/// As [`best_of`], by the wall clock: for work on several threads.
pub fn best_wall_of<T>(runs: usize, work: impl FnMut() -> T) -> (f64, T) {
    let start = Instant::now();
    least_time(runs, || start.elapsed().as_secs_f64(), work)
}

/// The least time of each side, over `rounds` in which each runs once, so that all meet the same load.
pub fn in_turns<const N: usize>(rounds: usize, mut sides: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let mut least = [f64::INFINITY; N];
    for _ in 0..rounds {
        least.iter_mut().zip(&mut sides).for_each(|(least, side)| *least = least.min(side()));
    }
    least
}

/// The processor time of one run.
pub fn once<T>(work: impl FnMut() -> T) -> f64 {
    best_of(1, work).0
}

fn least_time<T>(runs: usize, clock: impl Fn() -> f64, mut work: impl FnMut() -> T) -> (f64, T) {
    let timed = (0..runs).map(|_| {
        let start = clock();
        let answer = std::hint::black_box(work());
        (clock() - start, answer)
    });
    timed.reduce(|(least, _), (seconds, answer)| (least.min(seconds), answer)).expect("at least one run")
}
