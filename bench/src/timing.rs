//! Clocks, and sides that take turns.

use std::ops::{Div, Mul};
use std::time::Instant;

/// A figure from each round. Two from the same rounds divide round by round, which cancels a changing load.
#[derive(Clone, Debug, Default)]
pub struct Runs(pub Vec<f64>);

impl Runs {
    /// The figure that this share of the others stay below.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = share * (sorted.len() - 1) as f64;
        sorted[rank.floor() as usize].midpoint(sorted[rank.ceil() as usize])
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// The median of seconds, in words.
    pub fn time(&self) -> String {
        match self.median() {
            seconds if seconds >= 1.0 => format!("{seconds:.2} s"),
            seconds if seconds >= 1e-4 => format!("{:.2} ms", seconds * 1e3),
            seconds => format!("{:.2} µs", seconds * 1e6),
        }
    }

    /// Of several peers, or several modes of one, that with the least median.
    pub fn fastest<'a>(all: impl IntoIterator<Item = &'a Self>) -> &'a Self {
        all.into_iter().min_by(|a, b| a.median().total_cmp(&b.median())).expect("at least one side")
    }
}

/// A figure that needs no rounds, such as a count.
impl From<f64> for Runs {
    fn from(figure: f64) -> Self {
        Self(vec![figure])
    }
}

impl Div for &Runs {
    type Output = Runs;

    fn div(self, other: Self) -> Runs {
        assert_eq!(self.0.len(), other.0.len(), "both sides get the same number of runs");
        Runs(self.0.iter().zip(&other.0).map(|(own, other)| own / other).collect())
    }
}

impl Mul<f64> for &Runs {
    type Output = Runs;

    fn mul(self, factor: f64) -> Runs {
        Runs(self.0.iter().map(|figure| figure * factor).collect())
    }
}

/// What each side returns in `rounds` rounds. In a round each runs once, and they take turns at going first.
pub fn in_turns<const N: usize>(rounds: usize, sides: [&mut dyn FnMut() -> f64; N]) -> [Runs; N] {
    let mut runs = [(); N].map(|()| Runs::default());
    for round in 0..rounds {
        for side in (0..N).map(|nth| (nth + round) % N) {
            runs[side].0.push(sides[side]());
        }
    }
    runs
}

/// Seconds of processor time that this process has used. Unlike the wall clock it leaves out other programs' turns.
pub fn processor_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid `timespec` that outlives the call.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// The processor time of one run. Dropping its answer does not count.
pub fn once<T>(work: impl FnOnce() -> T) -> f64 {
    let start = processor_seconds();
    let _answer = std::hint::black_box(work());
    processor_seconds() - start
}

/// As [`once`], by the wall clock: for work on several threads.
pub fn once_by_wall<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _answer = std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}
