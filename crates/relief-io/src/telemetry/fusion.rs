//! From a decoder's reports to readings, and what the user should hear of it.

use super::clock::Clock;
use super::joiner::Joiner;
use super::placement::Placement;
use super::report::{Report, Reports};
use crate::georeference::Context;
use crate::text::counted;
use crate::{Error, Format, Metadata, Result};

pub(super) struct Fusion {
    clock: Clock,
    placement: Placement,
    pub joiner: Joiner,
    pub metadata: Metadata,
    /// It is only being described, so what it lacks is no error.
    is_described: bool,
    /// No readings follow it.
    fault: Option<Error>,
}

impl Fusion {
    pub fn new(context: Context, metadata: Metadata, is_live: bool) -> Self {
        let mut context = context.without_crs();
        // Ranges are lengths, so positions cannot stay in degrees.
        let is_described = std::mem::take(&mut context.options.as_stored);
        let placement = Placement::new(context, is_live);
        Self { clock: Clock::default(), placement, joiner: Joiner::default(), metadata, is_described, fault: None }
    }

    pub fn take(&mut self, reports: Reports) {
        let mut timed = Vec::new();
        reports.into_iter().for_each(|(time, report)| self.clock.take(time, report, &mut timed));
        self.place(timed);
    }

    /// Whether the vehicle's clock has begun again, after which times are no longer its own.
    pub fn has_restarted(&self) -> bool {
        self.clock.restarts > 0
    }

    fn place(&mut self, timed: Vec<(f64, Report)>) {
        if self.fault.is_none() {
            let take = |(time, report)| self.placement.take(time, report, &mut self.joiner, &mut self.metadata);
            self.fault = timed.into_iter().try_for_each(take).err();
        }
    }

    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), |error| Err(error.in_file(&self.metadata.name)))
    }

    /// What must still come before there can be a pose.
    pub fn lack(&self) -> Option<Error> {
        let (positions, attitudes) = match self.metadata.format {
            Format::Nmea => ("no valid GGA, RMC or GLL", "heading"),
            Format::Dataflash => ("no POS, and no valid XKF1", "ATT"),
            Format::Ulog => ("no valid vehicle_local_position or vehicle_global_position", "vehicle_attitude"),
            _ => ("no LOCAL_POSITION_NED, and no GLOBAL_POSITION_INT with a fix", "ATTITUDE"),
        };
        let error = if !self.placement.has_position {
            Error::new(
                format!("it gives no position: {positions}"),
                "it needs a satellite fix or another source of one",
            )
        } else if self.placement.lacks_tie() {
            Error::new(
                "nothing ties it to the Earth, as the other inputs are",
                "give the place of its zero as `origin=LON,LAT,HEIGHT`",
            )
        } else if !self.joiner.has_attitude {
            Error::new(format!("it gives no {attitudes}"), "have the autopilot stream and log its attitude")
        } else {
            return None;
        };
        Some(error.in_file(&self.metadata.name))
    }

    /// Completes the last readings. Fails if there never was a pose.
    pub fn finish(&mut self) -> Result<()> {
        let mut timed = Vec::new();
        self.clock.finish(&mut timed);
        self.place(timed);
        self.check()?;
        self.fault = self.placement.finish(&mut self.joiner, &mut self.metadata).err();
        self.check()?;
        self.joiner.release(true, &mut self.metadata);
        match self.lack() {
            Some(error) if self.is_described => self.metadata.warn(error.cause()),
            Some(error) => return Err(error),
            None if self.metadata.read == 0 => self.metadata.warn("it has no ranges, so no ground was sensed"),
            None => {}
        }
        let restarts = if self.placement.is_tied() { 0 } else { self.clock.restarts };
        let counts = [
            (self.joiner.without_pose, "skipped", "range", "without an attitude and a position near in time"),
            (self.joiner.without_direction, "skipped", "range", "without a known orientation"),
            (restarts, "passed", "restart", "of the vehicle's clock, with which its local zero may have moved"),
        ];
        for (count, verb, noun, why) in counts.into_iter().filter(|&(count, ..)| count > 0) {
            self.metadata.warn(format!("{verb} {} {why}", counted(count, noun)));
        }
        Ok(())
    }
}
