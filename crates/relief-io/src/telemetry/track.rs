//! The recent values of something that a vehicle reports now and then.

use std::collections::VecDeque;

/// Poses that are more than this many seconds apart say nothing of the time between them, and a display that has had
/// none for so long is stale. It is two seconds, and what rounding adds to that.
pub const LONGEST_GAP: f64 = 2.000_001;
/// How many seconds past its last value a track is carried on, once no more can come.
const OVERRUN: f64 = 0.25;
/// It is carried on from two values at least this many seconds apart. Nearer ones differ mostly by noise.
const SHORTEST_BASE: f64 = 0.05;
const MOST_VALUES: usize = 1 << 14;

#[derive(Debug)]
pub(super) struct Track<T>(VecDeque<(f64, T)>);

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: Copy> Track<T> {
    /// All the values of a recording, in any order.
    pub fn whole(mut values: Vec<(f64, T)>) -> Self {
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(values.into())
    }

    /// A time and its value, counting from the earliest.
    pub fn get(&self, nth: usize) -> Option<(f64, T)> {
        self.0.get(nth).copied()
    }

    /// Datagrams may overtake each other, so a value finds its place by its time.
    pub fn add(&mut self, time: f64, value: T) {
        self.0.insert(self.0.partition_point(|&(t, _)| t <= time), (time, value));
        if self.0.len() > MOST_VALUES {
            self.0.pop_front();
        }
    }

    pub fn last_time(&self) -> Option<f64> {
        self.0.back().map(|&(time, _)| time)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| value)
    }

    /// Whether nothing that comes after `now` can change its value at `time`.
    pub fn is_settled(&self, time: f64, now: f64) -> bool {
        self.last_time().is_some_and(|last| last >= time) || now - self.last_time().unwrap_or(time) > LONGEST_GAP
    }

    /// The value at `time`, by `blend` between its neighbours, or a little beyond the last before a gap.
    pub fn at(&self, time: f64, blend: impl Fn(T, T, f64) -> T) -> Option<T> {
        let next = self.0.partition_point(|&(t, _)| t <= time);
        let (then, before) = self.0[next.checked_sub(1)?];
        let is_near = |&&(other, _): &&(f64, T)| (other - then).abs() <= LONGEST_GAP;
        let other = match self.0.get(next).filter(is_near) {
            _ if then == time => None,
            Some(after) => Some(after),
            None if time - then > OVERRUN => return None,
            None => self.0.range(..next).rev().find(|&&(t, _)| t <= then - SHORTEST_BASE).filter(is_near),
        };
        Some(other.map_or(before, |&(other, value)| blend(before, value, (time - then) / (other - then))))
    }
}
