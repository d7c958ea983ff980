//! Telemetry that is fed as it comes.

use relief::geom::Vec3;

use super::fusion::Fusion;
use super::mavlink::{MavlinkDecoder, holds_mavlink};
use super::nmea::{NmeaDecoder, holds_nmea};
use super::reading::Reading;
use super::report::Reports;
use super::ulog::UlogDecoder;
use crate::georeference::Context;
use crate::{Error, Format, Metadata, Result};

/// The latest bytes of a link that are kept until they show its protocol.
const MOST_UNKNOWN: usize = 2048;

enum Decoder {
    Unknown(Vec<u8>),
    Mavlink(Box<MavlinkDecoder>),
    Nmea(Box<NmeaDecoder>),
    Ulog(Box<UlogDecoder>),
}

impl Decoder {
    fn of(format: Format) -> Self {
        match format {
            Format::Nmea => Self::Nmea(Box::default()),
            Format::Ulog => Self::Ulog(Box::default()),
            _ => Self::Mavlink(Box::default()),
        }
    }
}

/// Turns the bytes of a MAVLink or NMEA 0183 link into readings with x east, y north and z up.
///
/// Each reading waits until the attitude and the position after it have come, and gets the pose between them at its
/// own time. If the vehicle tells where on Earth it is, heights are above sea level.
pub struct Telemetry {
    decoder: Decoder,
    pub(super) fusion: Fusion,
}

impl Telemetry {
    pub(crate) fn of_link(name: &str, context: Context) -> Self {
        let metadata = Metadata::new(name.to_owned(), Format::Mavlink);
        Self { decoder: Decoder::Unknown(Vec::new()), fusion: Fusion::new(context, metadata, true) }
    }

    pub(super) fn of_log(context: Context, metadata: Metadata) -> Self {
        Self { decoder: Decoder::of(metadata.format), fusion: Fusion::new(context, metadata, false) }
    }

    /// Says where the sensor with this id sits on the vehicle: x forward, y left and z up.
    pub fn mount(&mut self, sensor: u8, place: Vec3) {
        self.fusion.joiner.mounts.push((sensor, place));
    }

    /// Takes the next bytes, cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        let mut reports = Reports::new();
        match &mut self.decoder {
            Decoder::Mavlink(decoder) => decoder.feed(bytes, &mut reports),
            Decoder::Nmea(decoder) => decoder.feed(bytes, &mut reports),
            Decoder::Ulog(decoder) => decoder.feed(bytes, &mut reports),
            Decoder::Unknown(heard) => {
                heard.drain(..heard.len().saturating_sub(MOST_UNKNOWN));
                heard.extend_from_slice(bytes);
                let format = holds_mavlink(heard).then_some(Format::Mavlink);
                if let Some(format) = format.or_else(|| holds_nmea(heard).then_some(Format::Nmea)) {
                    let heard = std::mem::take(heard);
                    self.decoder = Decoder::of(format);
                    self.fusion.metadata.format = format;
                    self.feed(&heard);
                }
            }
        }
        self.fusion.take(reports);
    }

    /// The next reading that is complete, in the order in which they were sent.
    pub fn next_reading(&mut self) -> Option<Reading> {
        self.fusion.joiner.ready.pop_front()
    }

    /// Fails once a position has come that cannot be brought into the working system. No readings follow it.
    pub fn check(&self) -> Result<()> {
        self.fusion.check()
    }

    /// What must still come before there can be a pose, as the error that it would be if nothing more came.
    pub fn lack(&self) -> Option<Error> {
        let Decoder::Unknown(heard) = &self.decoder else { return self.fusion.lack() };
        let error = if heard.is_empty() {
            Error::new("nothing has come, and so no position", "check the cable, or the address that the vehicle uses")
        } else {
            Error::new("what comes is neither MAVLink nor NMEA, and so no position", "check the port and its baud rate")
        };
        Some(error.in_file(&self.fusion.metadata.name))
    }

    /// Says that no more bytes will come, which completes the last readings. Fails if there never was a pose.
    pub fn finish(&mut self) -> Result<()> {
        let mut reports = Reports::new();
        let metadata = &mut self.fusion.metadata;
        match &mut self.decoder {
            Decoder::Mavlink(decoder) => decoder.finish(&mut reports, metadata),
            Decoder::Nmea(decoder) => decoder.finish(&mut reports, metadata),
            Decoder::Ulog(decoder) => decoder.finish(metadata).map_err(|error| error.in_file(&metadata.name))?,
            Decoder::Unknown(_) => return self.lack().map_or(Ok(()), Err),
        }
        self.fusion.take(reports);
        self.fusion.finish()
    }

    /// What is known so far. Its records are the ranges.
    pub fn metadata(&self) -> &Metadata {
        &self.fusion.metadata
    }

    /// How many bytes of MAVLink belonged to no sound frame; `None` for another protocol.
    pub fn stray_bytes(&self) -> Option<u64> {
        if let Decoder::Mavlink(decoder) = &self.decoder { Some(decoder.stray_bytes()) } else { None }
    }
}
