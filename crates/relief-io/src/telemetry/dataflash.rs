//! ArduPilot's onboard log, `.bin`.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ardupilot_binlog::{BinlogError, Entry};
use relief::geom::Vec3;

use super::fusion::Fusion;
use super::reading::Vehicle;
use super::report::{Aim, DOWNWARD, Echo, Range, RangeKind, Report, Reports, on_earth};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::georeference::Context;
use crate::{Error, Metadata, Result};

const RECORDS_AT_ONCE: usize = 1 << 12;
/// The library reads ahead by less than this many bytes, so it has given up early if more are left.
const READ_AHEAD: u64 = 1 << 16;
/// A range finder's status when its range is beyond its reach, and when it is good.
const TOO_FAR: i64 = 3;
const GOOD: i64 = 4;
/// The bits of the estimator's solution status for a good relative or absolute position.
const HAS_POSITION: i64 = 8 | 16;
/// The `Type` of the estimator's origin. The other is home, which local positions do not count from.
const EKF_ORIGIN: i64 = 0;
/// Rover's `FRAME_CLASS` for a boat.
const BOAT_FRAME: f64 = 2.0;

/// Counts the bytes that the library has taken.
struct Counted {
    bytes: Box<dyn Read + Send>,
    count: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(into).inspect(|&count| _ = self.count.fetch_add(count as u64, Ordering::Relaxed))
    }
}

pub(super) struct Dataflash {
    records: ardupilot_binlog::Reader<Counted>,
    taken: Arc<AtomicU64>,
    length: Option<u64>,
    decoder: Decoder,
    pub fusion: Fusion,
}

impl Dataflash {
    pub fn new(bytes: Bytes, context: Context, metadata: Metadata) -> Self {
        let length = bytes.length();
        let taken = Arc::<AtomicU64>::default();
        let records =
            ardupilot_binlog::Reader::new(Counted { bytes: Box::new(bytes.into_reader()), count: taken.clone() });
        Self { records, taken, length, decoder: Decoder::default(), fusion: Fusion::new(context, metadata, false) }
    }

    pub fn progress(&self) -> Option<f64> {
        self.length.map(|length| self.taken.load(Ordering::Relaxed) as f64 / length.max(1) as f64)
    }

    /// Reads a little, and tells whether there may be more.
    pub fn read(&mut self) -> Result<bool> {
        let next = || self.records.by_ref().take(RECORDS_AT_ONCE).collect::<std::result::Result<Vec<_>, BinlogError>>();
        let entries = guarded("ArduPilot", next)?;
        let mut reports = Reports::new();
        entries.iter().for_each(|entry| self.decoder.take(entry, &mut reports));
        self.fusion.take(reports);
        if entries.len() == RECORDS_AT_ONCE {
            return Ok(true);
        }
        let taken = self.taken.load(Ordering::Relaxed);
        if self.length.is_some_and(|length| taken + READ_AHEAD < length) {
            return Err(Error::cut_short("its records cannot be followed further").at_offset(taken));
        }
        self.fusion.finish().map(|()| false)
    }
}

#[derive(Debug, Default)]
struct Decoder {
    /// The estimator's primary core, if that has a position.
    core: Option<i64>,
    is_rover: bool,
    has_boat_frame: bool,
    /// Where the parameters put each range finder.
    mounts: BTreeMap<u8, [f64; 3]>,
}

impl Decoder {
    fn take(&mut self, entry: &Entry, reports: &mut Reports) {
        let number = |name: &str| entry.get_f64(name).unwrap_or(f64::NAN);
        let fix = || on_earth(number("Lng") / 1e7, number("Lat") / 1e7, number("Alt"));
        let core = entry.get_i64("C").unwrap_or(0);
        let time = entry.timestamp_usec.map(|microseconds| microseconds as f64 / 1e6);
        let report = match entry.name.as_str() {
            "ATT" => Report::attitude(["Roll", "Pitch", "Yaw"].map(number)),
            "POS" => fix().map(Report::Fix),
            "ORGN" if entry.get_i64("Type") == Some(EKF_ORIGIN) => fix().map(Report::Origin),
            "XKF4" | "NKF4" if core == entry.get_i64("PI").unwrap_or(0) => {
                self.core = (entry.get_i64("SS").unwrap_or(0) & HAS_POSITION != 0).then_some(core);
                None
            }
            "XKF1" | "NKF1" if self.core == Some(core) => Report::local(["PN", "PE", "PD"].map(number)),
            "RFND" => {
                // Before version 4.0 one record held two sensors, with numbered fields.
                let sensors = [("", number("Instance") as u8), ("1", 0), ("2", 1)];
                let ranges = sensors.into_iter().filter_map(|(suffix, sensor)| self.range(entry, suffix, sensor));
                return reports.extend(ranges.map(|range| (time, Report::Range(range))));
            }
            "DPTH" => {
                let sensor = number("Inst") as u8;
                let depth = Range::depth(sensor, Echo::without_limits(number("Depth")));
                Some(Report::Range(Range { mount: self.mount(sensor), ..depth }))
            }
            "MSG" => self.firmware(entry.get_str("Message").unwrap_or_default()).map(Report::Vehicle),
            "PARM" => self.parameter(entry.get_str("Name").unwrap_or_default(), number("Value")).map(Report::Vehicle),
            _ => None,
        };
        reports.extend(report.map(|report| (time, report)));
    }

    fn range(&self, entry: &Entry, suffix: &str, sensor: u8) -> Option<Range> {
        let whole = |name: &str| entry.get_i64(&format!("{name}{suffix}"));
        let metres = entry.get_f64(&format!("Dist{suffix}"))?;
        let echo = match whole("Stat").unwrap_or(GOOD) {
            GOOD => Echo::without_limits(metres),
            TOO_FAR => Echo::Clear,
            _ => Echo::Invalid,
        };
        let aim = Aim::of_orientation(whole("Orient").map_or(DOWNWARD, |orientation| orientation as u8), [0.0; 4]);
        Some(Range { mount: self.mount(sensor), ..Range::new(RangeKind::Distance, sensor, aim, echo) })
    }

    fn mount(&self, sensor: u8) -> Vec3 {
        self.mounts.get(&sensor).map_or(Vec3::ZERO, |&[forward, right, down]| Vec3::new(forward, -right, -down))
    }

    fn firmware(&mut self, banner: &str) -> Option<Vehicle> {
        match banner.split(' ').next()? {
            "ArduPlane" => Some(Vehicle::Aircraft),
            "ArduCopter" | "ArduSub" => Some(Vehicle::Drone),
            "ArduRover" => {
                self.is_rover = true;
                self.rover()
            }
            _ => None,
        }
    }

    fn rover(&self) -> Option<Vehicle> {
        self.is_rover.then_some(if self.has_boat_frame { Vehicle::Boat } else { Vehicle::Drone })
    }

    fn parameter(&mut self, name: &str, value: f64) -> Option<Vehicle> {
        /// No sensor sits farther from the middle, in metres.
        const FARTHEST: f64 = 100.0;
        if name == "FRAME_CLASS" {
            self.has_boat_frame = value == BOAT_FRAME;
            return self.rover();
        }
        let (number, axis) = name.strip_prefix("RNGFND")?.split_once("_POS_")?;
        // Old firmware gives the first no number.
        let sensor = if number.is_empty() { 0 } else { u8::from_str_radix(number, 16).ok()?.checked_sub(1)? };
        let axis = ["X", "Y", "Z"].iter().position(|&known| known == axis).filter(|_| value.abs() <= FARTHEST)?;
        self.mounts.entry(sensor).or_default()[axis] = value;
        None
    }
}
