//! One time for all of a source's reports, which goes on when the vehicle's own clock begins again.

use super::report::{Echo, Report};
use super::track::LONGEST_GAP;

/// A time more than this many seconds from the last counts only if the next agrees. One alone is a damaged record.
const LEAP: f64 = 5.0;
/// The seconds that a restart is taken to last: enough for it to count as an outage.
const RESTART: f64 = 3.0;
/// Reports without a time that may wait for one.
const MOST_UNTIMED: usize = 1 << 12;
/// More ranges than this after the last time of all have outlasted the autopilot, and have no place.
const MOST_TRAILING: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Clock {
    /// The latest time on the vehicle's clock, and what is added to that.
    now: Option<f64>,
    offset: f64,
    leap: Option<(f64, Report)>,
    /// They get the time of the report before them, once the next has shown that no outage lay between.
    untimed: Vec<Report>,
    pub restarts: u64,
}

impl Clock {
    /// Appends to `timed` the reports whose time is now known.
    pub fn take(&mut self, time: Option<f64>, report: Report, timed: &mut Vec<(f64, Report)>) {
        let Some(time) = time else {
            self.untimed.extend((self.untimed.len() < MOST_UNTIMED).then_some(report));
            return;
        };
        let leap = self.leap.take();
        let Some(now) = self.now.filter(|now| (time - now).abs() > LEAP) else {
            return self.advance(time, report, timed);
        };
        let Some((first, earlier)) = leap.filter(|(first, _)| (time - first).abs() <= LEAP) else {
            self.leap = Some((time, report));
            return;
        };
        if first < now {
            self.offset += now + RESTART - first;
            self.restarts += 1;
            timed.push((first + self.offset, Report::Restart));
        }
        self.now = None;
        self.advance(first, earlier, timed);
        self.advance(time, report, timed);
    }

    pub fn finish(&mut self, timed: &mut Vec<(f64, Report)>) {
        self.release(self.now.unwrap_or(0.0), self.untimed.len() <= MOST_TRAILING, timed);
    }

    fn advance(&mut self, time: f64, report: Report, timed: &mut Vec<(f64, Report)>) {
        let before = self.now.filter(|now| time - now <= LONGEST_GAP);
        self.release(before.unwrap_or(time), before.is_some(), timed);
        self.now = Some(self.now.map_or(time, |now| now.max(time)));
        timed.push((time + self.offset, report));
    }

    /// Ranges whose time is not `known` are voided rather than put in a wrong place.
    fn release(&mut self, time: f64, is_known: bool, timed: &mut Vec<(f64, Report)>) {
        for mut report in self.untimed.drain(..) {
            match &mut report {
                Report::Range(range) if !is_known => range.echo = Echo::Invalid,
                Report::Ring(ring) if !is_known => ring.centimetres.fill(0),
                Report::Attitude(_) | Report::Local(_) | Report::Fix(_) if !is_known => continue,
                _ => {}
            }
            timed.push((time + self.offset, report));
        }
    }
}
