//! Reading standard input, a named pipe or a device, on a thread of its own.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use relief::geom::Vec3;
use relief_io::{FlightLog, Format, Metadata, Reader, Reading};

use crate::{Error, Result};

/// A live range log is given up after this many bad rows on end.
const MOST_BAD_ROWS: usize = 100;
const CHUNK: usize = 1 << 13;

/// What a reading thread sends.
pub(super) enum Arrival {
    /// Of MAVLink or NMEA.
    Bytes(Vec<u8>),
    Reading(Reading),
    /// What is known of a log: before its first pose, and when it has ended.
    Metadata(Box<Metadata>),
    BadRow(relief_io::Error),
    /// With the cause.
    Dropped(String),
    Failed(Error),
}

/// Whether standard input has been redirected from a file, which does not come at a pace of its own.
#[cfg(not(windows))]
pub(super) fn is_stdin_a_file() -> bool {
    Path::new("/dev/stdin").is_file()
}

/// The same on Windows, where a pipe's metadata calls it a file too.
#[cfg(windows)]
pub(super) fn is_stdin_a_file() -> bool {
    winapi_util::file::typ(winapi_util::HandleRef::stdin()).is_ok_and(|kind| kind.is_disk())
}

/// Sends what comes from `path`, or else from standard input, until it ends or `send` fails.
pub(super) fn follow(
    mut reader: Reader,
    name: &str,
    path: Option<&Path>,
    sensors: &[(u8, Vec3)],
    send: &dyn Fn(Arrival) -> bool,
) -> Result<()> {
    let failed = |error| Error::from(relief_io::Error::of_system(name, error));
    let pipe: Box<dyn Read + Send> = match path {
        Some(path) => Box::new(File::open(path).map_err(failed)?),
        None => Box::new(io::stdin()),
    };
    let input = reader.open_stream(name, pipe)?;
    if !matches!(input.format(), Format::Mavlink | Format::Nmea) {
        let most_bad_rows = if input.is_table() { MOST_BAD_ROWS } else { 0 };
        let mut log = input.flight_log()?;
        sensors.iter().for_each(|&(id, position)| log.mount(id, position));
        return follow_log(log, most_bad_rows, send);
    }
    let mut link = input.telemetry_bytes()?;
    let mut bytes = [0; CHUNK];
    loop {
        match link.read(&mut bytes) {
            Ok(count) if count == 0 || !send(Arrival::Bytes(bytes[..count].to_vec())) => return Ok(()),
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(failed(error)),
            _ => {}
        }
    }
}

/// One garbled row must not end a flight, so it is skipped.
fn follow_log(mut log: FlightLog, most_bad_rows: usize, send: &dyn Fn(Arrival) -> bool) -> Result<()> {
    let mut bad_rows = 0;
    let mut has_pose = false;
    loop {
        let next = log.next_reading();
        bad_rows = if next.is_err() { bad_rows + 1 } else { 0 };
        let describe = || send(Arrival::Metadata(Box::new(log.metadata().clone())));
        let goes_on = match next {
            Ok(Some(reading)) => {
                let is_first = reading.timed_pose().is_some() && !std::mem::replace(&mut has_pose, true);
                (!is_first || describe()) && send(Arrival::Reading(reading))
            }
            Ok(None) => {
                describe();
                false
            }
            Err(error) if bad_rows < most_bad_rows => send(Arrival::BadRow(error)),
            Err(error) => return Err(error.into()),
        };
        if !goes_on {
            return Ok(());
        }
    }
}
