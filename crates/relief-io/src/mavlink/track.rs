//! The recent values of something that a vehicle reports now and then.

use std::collections::VecDeque;

/// Values further apart than this many seconds say nothing of the time between them.
pub(super) const LONGEST_GAP: f64 = 5.0;
/// How many seconds past its last value a track is carried on, once no more can come.
const OVERRUN: f64 = 0.25;
const MOST_VALUES: usize = 1 << 14;

#[derive(Debug)]
pub(super) struct Track<T>(VecDeque<(f64, T)>);

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: Copy> Track<T> {
    /// Datagrams may overtake each other, so a value finds its place by its time.
    pub fn add(&mut self, time: f64, value: T) {
        self.0.insert(self.0.partition_point(|&(t, _)| t <= time), (time, value));
        if self.0.len() > MOST_VALUES {
            self.0.pop_front();
        }
    }

    pub fn first(&self) -> Option<(f64, T)> {
        self.0.front().copied()
    }

    pub fn last(&self) -> Option<T> {
        self.0.back().map(|&(_, value)| value)
    }

    pub fn reaches(&self, time: f64) -> bool {
        self.0.back().is_some_and(|&(last, _)| last >= time)
    }

    /// The value at `time`, by `blend` between its neighbours, or beyond the last two.
    pub fn at(&self, time: f64, blend: impl Fn(T, T, f64) -> T) -> Option<T> {
        let next = self.0.partition_point(|&(t, _)| t <= time);
        let before = self.0[next.checked_sub(1)?];
        let other = match self.0.get(next) {
            _ if before.0 == time => return Some(before.1),
            Some(&after) => after,
            None if time - before.0 > OVERRUN => return None,
            None => self.0.iter().rev().find(|&&(t, _)| t < before.0).copied().unwrap_or((time, before.1)),
        };
        let span = other.0 - before.0;
        (span.abs() <= LONGEST_GAP).then(|| blend(before.1, other.1, (time - before.0) / span))
    }
}
