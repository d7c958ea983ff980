//! The loop of the hud job: readings in; alerts, frames and saved ground out.

use std::time::Duration;

use relief_draw::hud::Level;
use relief_io::{Reading, Vehicle};

use super::film::Film;
use super::flight::Flight;
use super::keeper::GroundKeeper;
use super::screen::Screen;
use super::source::{Next, Source};
use crate::scan::ScanSeconds;
use crate::{Error, Observer, Result, Stopwatch};

/// Frames are dropped while a live source's readings have waited longer than this.
const LONGEST_LAG: Duration = Duration::from_secs(1);
/// How often a silent source is left to look for a request to stop.
pub(super) const POLL: Duration = Duration::from_millis(50);
/// After this many seconds a link that has given no pose is asked why.
const PATIENCE: f64 = 8.0;
const READINGS_BETWEEN_REPORTS: u64 = 256;

pub(super) struct Run<'a> {
    pub observer: &'a dyn Observer,
    pub source: Source,
    pub flight: Flight,
    pub screen: Screen,
    pub film: Film,
    pub keeper: GroundKeeper,
    pub seconds: ScanSeconds,
    /// Why the frames stopped. The flight goes on without them, since its ground and its alerts matter more.
    pub film_fault: Option<Error>,
}

impl Run<'_> {
    /// Takes readings until the source ends, is idle for `idle_exit` seconds, or the observer cancels.
    pub fn fly(&mut self, idle_exit: Option<f64>) -> Result<()> {
        let mut watch = Stopwatch::start();
        let mut is_closed = false;
        let mut has_asked = false;
        let mut told = 0;
        for count in 0u64.. {
            let next = self.source.next(POLL)?;
            self.seconds.read += watch.lap();
            let is_quiet = matches!(next, Next::Nothing | Next::Reading(Reading::Time(_))) && self.source.is_live();
            let is_slow = is_quiet || matches!(next, Next::Nothing | Next::Reading(Reading::Sweep(_)));
            let mut is_urgent = false;
            match next {
                Next::End => break,
                Next::Nothing => self.flight.settle(),
                Next::Placed(georeference) => self.flight.set_georeference(*georeference),
                Next::Dropped(message) => {
                    self.observer.warn(&message);
                    is_urgent = true;
                }
                Next::Reading(reading) => {
                    is_urgent = self.draw_until(&reading);
                    self.seconds.write += watch.lap();
                    self.flight.take(&reading)?;
                    self.seconds.mesh += watch.lap();
                }
            }
            if self.source.is_live() {
                is_urgent |= self.tell_alerts(std::mem::replace(&mut told, self.flight.alerts().len()));
                self.keeper
                    .keep(&self.flight, is_urgent)
                    .unwrap_or_else(|error| self.observer.warn(&error.to_string()));
            }
            if is_quiet && self.seconds.read > PATIENCE && !std::mem::replace(&mut has_asked, true) {
                self.source.lack().inspect(|lack| self.observer.warn(&format!("still waiting. {lack}")));
            }
            if is_slow || count % READINGS_BETWEEN_REPORTS == 0 {
                let stage = if self.source.is_live() && self.flight.now().is_none() { "listening" } else { "flying" };
                self.observer.progress(stage, self.source.progress());
            }
            let is_idle = is_quiet && idle_exit.is_some_and(|idle| self.source.age().as_secs_f64() >= idle);
            if !is_closed && (is_idle || self.observer.is_cancelled()) {
                self.source.close()?;
                is_closed = true;
            }
        }
        Ok(())
    }

    /// Makes the frames that are due before a reading, and tells whether they have just failed.
    fn draw_until(&mut self, reading: &Reading) -> bool {
        let Some(time) = reading.time().filter(|_| self.film_fault.is_none()) else { return false };
        self.flight.pass_to(time);
        let is_ahead = || self.source.is_live() && self.source.age() > LONGEST_LAG && reading.timed_pose().is_some();
        let is_over = || self.observer.is_cancelled();
        let next = (time, reading.timed_pose().map(|(_, pose)| pose));
        self.film_fault = self.film.advance((&self.flight, &mut self.screen), next, &is_ahead, &is_over).err();
        if let Some(fault) = self.film_fault.as_ref().filter(|_| self.source.is_live()) {
            self.observer.warn(&format!("going on without frames. {fault}"));
        }
        self.film_fault.is_some()
    }

    /// Whoever flies live cannot wait for the result. Tells whether one of the alerts from `first` on is stale.
    fn tell_alerts(&self, first: usize) -> bool {
        let alerts = &self.flight.alerts()[first..];
        for alert in alerts {
            let words = alert.level.words(self.flight.vehicle() == Vehicle::Boat);
            let impact = alert.impact_in.map(|seconds| format!(": impact in {seconds:.0} s")).unwrap_or_default();
            self.observer.warn(&format!("{words}{impact} (t = {:.1})", alert.t));
        }
        alerts.iter().any(|alert| alert.level == Level::Stale)
    }
}
