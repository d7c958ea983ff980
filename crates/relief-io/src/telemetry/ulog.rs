//! PX4's onboard log, `.ulg`: a header, then records of a length, a kind and a body. Formats name a topic's fields,
//! subscriptions give topics their ids, and data follow under those.
//!
//! The `yule_log` crate prints to standard output, and follows a format that holds itself without a limit.

use std::collections::BTreeMap;

use relief::geom::{Rotation, Vec3};

use super::reading::Vehicle;
use super::report::{Aim, Echo, Range, RangeKind, Report, Reports, Ring, on_earth};
use crate::bytes::{Scalar, array_at};
use crate::text::counted;
use crate::{Error, Metadata, Result};

const HEADER: usize = 16;
/// A record's length and kind.
const RECORD_HEAD: usize = 3;
/// The kinds of record that the format defines.
const KINDS: &[u8] = b"ABCDFILMOPQRS";
/// The one incompatible flag that is defined: crash dumps are appended, which say nothing of the flight.
const APPENDED: u8 = 1;
/// Subscriptions that are kept. PX4 has a few hundred.
const MOST_SUBSCRIPTIONS: usize = 1 << 12;
const TOPICS: [&str; 5] =
    ["vehicle_attitude", "vehicle_local_position", "vehicle_global_position", "distance_sensor", "obstacle_distance"];

/// Where each field of a topic lies in its data. None of the topics that are read holds another.
#[derive(Clone, Debug, Default)]
struct Layout(BTreeMap<String, (usize, Scalar)>);

impl Layout {
    /// From fields such as `float[4] q;`, up to the first that is no plain number.
    fn parse(fields: &str) -> Self {
        let mut offset = 0;
        let field = |text: &str| {
            let (kind, name) = text.trim().split_once(' ')?;
            let (kind, count) = kind.trim_end_matches(']').split_once('[').unwrap_or((kind, "1"));
            let scalar = scalar_named(kind)?;
            let start = offset;
            offset += scalar.size() * usize::from(count.parse::<u16>().ok()?);
            Some((name.to_owned(), (start, scalar)))
        };
        Self(fields.split(';').map_while(field).collect())
    }

    fn item(&self, data: &[u8], name: &str, nth: usize) -> Option<f64> {
        let &(start, scalar) = self.0.get(name)?;
        Some(scalar.read(data.get(start + nth * scalar.size()..)?.get(..scalar.size())?, false))
    }
}

fn scalar_named(name: &str) -> Option<Scalar> {
    Some(match name {
        "int8_t" => Scalar::I8,
        "uint8_t" | "bool" | "char" => Scalar::U8,
        "int16_t" => Scalar::I16,
        "uint16_t" => Scalar::U16,
        "int32_t" => Scalar::I32,
        "uint32_t" => Scalar::U32,
        "int64_t" => Scalar::I64,
        "uint64_t" => Scalar::U64,
        "float" => Scalar::F32,
        "double" => Scalar::F64,
        _ => return None,
    })
}

#[derive(Debug, Default)]
pub(super) struct UlogDecoder {
    buffer: Vec<u8>,
    has_header: bool,
    layouts: BTreeMap<&'static str, Layout>,
    /// By its id, each topic that is read, and which of several sensors it is.
    subscriptions: BTreeMap<u16, (&'static str, u8)>,
    /// A record has made no sense, so the next must be vouched for by the one after it.
    is_lost: bool,
    stray: u64,
    is_incompatible: bool,
}

impl UlogDecoder {
    pub fn feed(&mut self, bytes: &[u8], reports: &mut Reports) {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.extend_from_slice(bytes);
        let mut rest = &buffer[..];
        if !self.has_header && rest.len() >= HEADER {
            self.has_header = true;
            rest = &rest[HEADER..];
        }
        while let (true, &[low, high, kind, ..]) = (self.has_header, rest) {
            let end = RECORD_HEAD + usize::from(u16::from_le_bytes([low, high]));
            let mut is_sound = KINDS.contains(&kind) && (!self.is_lost || kind == b'D');
            if is_sound && self.is_lost {
                let Some(&next) = rest.get(end + 2) else { break };
                is_sound = next == b'D';
            }
            self.is_lost = !is_sound;
            if self.is_lost {
                self.stray += 1;
                rest = &rest[1..];
                continue;
            }
            let Some(record) = rest.split_off(..end) else { break };
            self.take(kind, &record[RECORD_HEAD..], reports);
        }
        self.buffer = rest.to_vec();
    }

    /// A log ends wherever the power did, so a last record that is cut short is no fault.
    pub fn finish(&mut self, metadata: &mut Metadata) -> Result<()> {
        if self.is_incompatible {
            return Err(Error::new("it needs a newer ULog reader", "export its topics with pyulog"));
        }
        if self.stray > 0 {
            metadata.warn(format!("skipped {}", counted(self.stray, "damaged byte")));
        }
        Ok(())
    }

    fn take(&mut self, kind: u8, body: &[u8], reports: &mut Reports) {
        let topic = |name: &[u8]| TOPICS.into_iter().find(|topic| topic.as_bytes() == name);
        match (kind, body) {
            (b'B', [_, _, _, _, _, _, _, _, first, others @ ..]) => {
                self.is_incompatible = first & !APPENDED != 0 || others.iter().take(7).any(|&flags| flags != 0);
            }
            (b'F', _) => {
                if let Some((name, fields)) = str::from_utf8(body).ok().and_then(|text| text.split_once(':')) {
                    self.layouts.extend(topic(name.as_bytes()).map(|topic| (topic, Layout::parse(fields))));
                }
            }
            (b'A', &[instance, low, high, ref name @ ..]) if self.subscriptions.len() < MOST_SUBSCRIPTIONS => {
                let id = u16::from_le_bytes([low, high]);
                self.subscriptions.remove(&id);
                self.subscriptions.extend(topic(name).map(|topic| (id, (topic, instance))));
            }
            (b'P', [_, rest @ ..]) => {
                if let Some(value @ [_, _, _, _]) = rest.strip_prefix(b"int32_t MAV_TYPE") {
                    let vehicle =
                        u8::try_from(i32::from_le_bytes(array_at(value, 0))).ok().and_then(Vehicle::of_mav_type);
                    reports.extend(vehicle.map(|vehicle| (None, Report::Vehicle(vehicle))));
                }
            }
            (b'D', &[low, high, ref data @ ..]) if !self.is_incompatible => {
                if let Some(&(topic, instance)) = self.subscriptions.get(&u16::from_le_bytes([low, high]))
                    && let Some(layout) = self.layouts.get(topic)
                    && let Some(time) = layout.item(data, "timestamp", 0).filter(|&time| time > 0.0 && time.is_finite())
                {
                    let found = reports_of(topic, instance, &|name, nth| layout.item(data, name, nth));
                    reports.extend(found.into_iter().flatten().map(|report| (Some(time / 1e6), report)));
                }
            }
            _ => {}
        }
    }
}

/// `item` gives an element of a field, if this version of the topic has it.
fn reports_of(topic: &str, instance: u8, item: &dyn Fn(&str, usize) -> Option<f64>) -> [Option<Report>; 2] {
    let number = |name: &str| item(name, 0).unwrap_or(f64::NAN);
    let none_is_false = |names: [&str; 2]| names.iter().all(|name| item(name, 0) != Some(0.0));
    let quaternion = || [0, 1, 2, 3].map(|nth| item("q", nth).unwrap_or(0.0));
    let report = match (topic, instance) {
        ("vehicle_attitude", 0) => {
            // From forward, right and down to north, east and down. Half a turn about each axis here gives ours.
            let [w, x, y, z] = quaternion();
            let to_east_north_up = Rotation::about(Vec3::new(1.0, 1.0, 0.0), 180.0);
            let ours = |turn| to_east_north_up * turn * Rotation::about(Vec3::X, 180.0);
            Rotation::from_quaternion([x, y, z, w]).map(ours).map(Report::Attitude)
        }
        ("vehicle_local_position", 0) if none_is_false(["xy_valid", "z_valid"]) => {
            let origin = on_earth(number("ref_lon"), number("ref_lat"), number("ref_alt"));
            let origin = origin.filter(|_| none_is_false(["xy_global", "z_global"]));
            return [origin.map(Report::Origin), Report::local(["x", "y", "z"].map(number))];
        }
        ("vehicle_global_position", 0) if none_is_false(["lat_lon_valid", "alt_valid"]) => {
            on_earth(number("lon"), number("lat"), number("alt")).map(Report::Fix)
        }
        ("distance_sensor", _) => {
            // Unlike MAVLink's, this quality is 0 for an invalid range and -1 if it is not known.
            let echo = Echo::within(number("current_distance"), ["min_distance", "max_distance"].map(number));
            let echo = if number("signal_quality") == 0.0 { Echo::Invalid } else { echo };
            let aim = item("orientation", 0).map_or(Aim::Unknown, |code| Aim::of_orientation(code as u8, quaternion()));
            Some(Report::Range(Range::new(RangeKind::Distance, instance, aim, echo)))
        }
        ("obstacle_distance", _) => Some(Report::Ring(Box::new(Ring {
            sender: instance,
            centimetres: std::array::from_fn(|nth| item("distances", nth).map_or(u16::MAX, |length| length as u16)),
            limits: ["min_distance", "max_distance"].map(|name| number(name) as u16),
            first: item("angle_offset", 0).unwrap_or(0.0),
            step: number("increment"),
            frame: number("frame") as u8,
        }))),
        _ => None,
    };
    [report, None]
}
