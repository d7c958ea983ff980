//! Any log of a flight, read from its start to its end.

use std::collections::VecDeque;
use std::path::PathBuf;

use relief::geom::Vec3;

use super::dataflash::Dataflash;
use super::reading::Reading;
use super::ros::Bag;
use super::stream::Telemetry;
use super::sweeps::SweepFolder;
use crate::bytes::Bytes;
use crate::cloud::{Cloud, Sink};
use crate::georeference::{Context, Stored};
use crate::table::times::Epoch;
use crate::{Format, Metadata, RangeLog, Result, limits};

enum Recording {
    Table(Box<RangeLog>),
    Stream(Box<(Bytes, Telemetry)>),
    Dataflash(Box<Dataflash>),
    Ros(Box<Bag>),
    Sweeps(Box<SweepFolder>),
}

/// The readings of a range log, of an autopilot's or a boat's log, or of a lidar's recording.
pub struct FlightLog {
    recording: Recording,
    ready: VecDeque<Reading>,
    has_ended: bool,
}

impl From<RangeLog> for FlightLog {
    fn from(log: RangeLog) -> Self {
        Self::of(Recording::Table(Box::new(log)))
    }
}

impl FlightLog {
    fn of(recording: Recording) -> Self {
        Self { recording, ready: VecDeque::new(), has_ended: false }
    }

    pub(crate) fn of_file(bytes: Bytes, context: Context, metadata: Metadata) -> Result<Self> {
        Ok(Self::of(match metadata.format {
            Format::Dataflash => Recording::Dataflash(Box::new(Dataflash::new(bytes, context, metadata))),
            Format::Mcap => Recording::Ros(Box::new(Bag::new(vec![bytes.into_file()?], context, metadata))),
            _ => Recording::Stream(Box::new((bytes, Telemetry::of_log(context, metadata)))),
        }))
    }

    /// The parts of a ROS 2 recording, in order.
    pub(crate) fn of_parts(paths: &[PathBuf], context: Context, metadata: Metadata) -> Result<Self> {
        let files = paths.iter().map(std::fs::File::open).collect::<std::io::Result<_>>()?;
        Ok(Self::of(Recording::Ros(Box::new(Bag::new(files, context, metadata)))))
    }

    pub(crate) fn of_sweeps(folder: SweepFolder) -> Self {
        Self::of(Recording::Sweeps(Box::new(folder)))
    }

    /// Says where an autopilot's sensor with this id sits on the vehicle: x forward, y left and z up.
    pub fn mount(&mut self, sensor: u8, place: Vec3) {
        match &mut self.recording {
            Recording::Stream(stream) => stream.1.mount(sensor, place),
            Recording::Dataflash(log) => log.fusion.joiner.mounts.push((sensor, place)),
            Recording::Table(_) | Recording::Ros(_) | Recording::Sweeps(_) => {}
        }
    }

    /// The next reading, or `None` at the end.
    pub fn next_reading(&mut self) -> Result<Option<Reading>> {
        loop {
            let reading = self.poll()?;
            if reading.is_some() || self.has_ended() {
                return Ok(reading);
            }
        }
    }

    /// The next reading, if a short while of work gives one. Much of a log may have to be read before its first.
    pub fn poll(&mut self) -> Result<Option<Reading>> {
        if self.ready.is_empty() && !self.has_ended {
            self.has_ended = !self.read().map_err(|error| error.in_file(&self.metadata().name))?;
        }
        Ok(self.ready.pop_front())
    }

    /// Whether it has given its last reading.
    pub fn has_ended(&self) -> bool {
        self.has_ended && self.ready.is_empty()
    }

    /// Reads a little, and tells whether there may be more.
    fn read(&mut self) -> Result<bool> {
        let (goes_on, fusion) = match &mut self.recording {
            Recording::Table(log) => {
                self.ready.extend(log.next_beam()?.map(Reading::Beam));
                return Ok(!self.ready.is_empty());
            }
            Recording::Ros(bag) => return bag.read(&mut self.ready),
            Recording::Sweeps(folder) => return folder.read(&mut self.ready),
            Recording::Dataflash(log) => (log.read()?, &mut log.fusion),
            Recording::Stream(stream) => {
                let (bytes, telemetry) = &mut **stream;
                let count = bytes.peek(1)?.len();
                if count == 0 {
                    telemetry.finish()?
                } else {
                    telemetry.feed(bytes.consume(count))
                }
                (count > 0, &mut telemetry.fusion)
            }
        };
        fusion.check()?;
        std::mem::swap(&mut self.ready, &mut fusion.joiner.ready);
        Ok(goes_on)
    }

    /// What is known so far; the counts are complete at the end. Its records are ranges, or a lidar's points.
    pub fn metadata(&self) -> &Metadata {
        match &self.recording {
            Recording::Table(log) => log.metadata(),
            Recording::Stream(stream) => stream.1.metadata(),
            Recording::Dataflash(log) => &log.fusion.metadata,
            Recording::Ros(bag) => &bag.metadata,
            Recording::Sweeps(folder) => &folder.metadata,
        }
    }

    /// The share that has been read, unless the input is a pipe.
    pub fn progress(&self) -> Option<f64> {
        match &self.recording {
            Recording::Table(log) => log.progress(),
            Recording::Stream(stream) => stream.0.progress(),
            Recording::Dataflash(log) => log.progress(),
            Recording::Ros(bag) => Some(bag.progress()),
            Recording::Sweeps(folder) => Some(folder.progress()),
        }
    }

    /// Whether its times so far count from a midnight in UTC.
    fn keeps_time_of_day(&self) -> bool {
        self.metadata().format == Format::Nmea
            && matches!(&self.recording, Recording::Stream(stream) if !stream.1.fusion.has_restarted())
    }

    /// How many bytes of MAVLink belonged to no sound frame; `None` for any other log.
    pub fn stray_bytes(&self) -> Option<u64> {
        if let Recording::Stream(stream) = &self.recording { stream.1.stray_bytes() } else { None }
    }
}

impl Cloud for FlightLog {
    fn stored(&self) -> Stored {
        Stored { downward: self.metadata().format == Format::Nmea, ..Stored::default() }
    }

    fn converts_its_points(&self) -> bool {
        true
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        while !self.has_ended() && sink.points.len() < limits::CHUNK_POINTS {
            match self.poll()? {
                Some(Reading::Beam(beam)) => {
                    sink.points.extend(beam.ground());
                    if let Some(times) = sink.times().filter(|_| self.keeps_time_of_day()) {
                        times.seconds.extend(beam.ground().map(|_| beam.time));
                        times.epoch = Epoch::Midnight { days: [None; 2], names_zone: false };
                    }
                }
                Some(Reading::Sweep(sweep)) => sink.points.extend(sweep.points),
                _ => {}
            }
        }
        sink.metadata.clone_from(self.metadata());
        Ok(!self.has_ended())
    }

    fn progress(&self) -> Option<f64> {
        self.progress()
    }
}
