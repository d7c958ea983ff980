//! What the suites share: arguments, timing and the table of ratios.

pub mod embree;
pub mod jaws;
pub mod rays;
mod timing;
pub mod town;
pub mod walkers;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

pub use timing::{Runs, in_turns, once, once_by_wall, processor_seconds};

/// One suite's run. Relief works on one thread unless a row installs a pool of its own.
pub struct Suite {
    rows: String,
    data: Option<PathBuf>,
    files: Vec<(String, PathBuf)>,
    failed: bool,
}

/// What a ratio is meant to reach. A miss is printed, and fails nothing.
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
        let mut args = std::env::args().skip(2);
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

    /// Prints a row: the work, the median of a figure with its range, its goal, and what was measured on each side.
    pub fn row(&mut self, work: &str, measured: &str, figure: impl Into<Runs>, goal: Goal) {
        let figure = figure.into();
        let [least, median, most] = [0.0, 0.5, 1.0].map(|share| figure.quantile(share));
        let (met, goal) = match goal {
            Goal::AtLeast(bound) => (median >= bound, format!("at least {bound}")),
            Goal::AtMost(bound) => (median <= bound, format!("at most {bound}")),
            Goal::None => (true, "no goal".into()),
        };
        let range = if figure.0.len() > 1 { format!("({least:.2} to {most:.2})") } else { String::new() };
        let verdict = if met { "" } else { "SHORT" };
        println!("{work:<48} {median:>7.2} {range:<17} {goal:<13} {verdict:<5}  {measured}");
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

/// The suite that is running, to run in a fresh process.
pub fn this_suite() -> Command {
    let mut command = Command::new(std::env::current_exe().expect("this program"));
    command.args(std::env::args().nth(1));
    command
}

/// This process's memory: `VmRSS` is what it holds, and `VmHWM` the most that it has held.
pub fn resident_kilobytes(field: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
    let line = status.lines().find(|line| line.starts_with(field));
    line.and_then(|line| line.split_whitespace().nth(1)?.parse().ok()).expect("a figure of memory")
}
