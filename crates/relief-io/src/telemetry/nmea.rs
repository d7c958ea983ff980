//! NMEA 0183: a boat's fixes, heading and depths. Heights count from the water's surface.
//!
//! The `nmea` crate reads neither DBT nor HDG, and refuses a DPT whose offset is to the keel.

use std::collections::BTreeSet;

use relief::geom::Vec3;

use super::reading::Vehicle;
use super::report::{Echo, Range, Report, Reports, on_earth};
use crate::Metadata;
use crate::georeference::metres_per_degree;
use crate::text::counted;

/// The standard allows 82 bytes, and precise receivers exceed that.
const LONGEST_SENTENCE: usize = 256;
const DAY: f64 = 86_400.0;
/// A time up to this many seconds before the last is a second receiver's. One before that begins another log.
const LAG: f64 = 5.0;
/// Depths that may wait for the next fix, and kinds of sentence that are remembered.
const MOST_WAITING: usize = 1 << 12;
/// Without a compass the heading is the course, measured over this many metres.
const COURSE_BASE: f64 = 2.0;
const KINDS_READ: [&[u8]; 8] = [b"GGA", b"RMC", b"GLL", b"HDT", b"HDG", b"DPT", b"DBT", b"DBS"];
const FOOT: f64 = 0.3048;
const FATHOM: f64 = 6.0 * FOOT;

/// Whether most of these lines hold a sentence. A logger may have put a time before each.
pub(crate) fn holds_nmea(head: &[u8]) -> bool {
    let is_address =
        |word: &[u8]| matches!(word, [b'$' | b'!', letters @ .., b','] if letters.iter().all(u8::is_ascii_uppercase));
    // More commas before it, and it is a column of a table.
    let is_sentence = |line: &&[u8]| {
        line.windows(7).position(is_address).is_some_and(|at| memchr::memchr_iter(b',', &line[..at]).count() <= 1)
    };
    let lines = head.split(|&byte| byte == b'\n' || byte == b'\r').filter(|line| !line.is_empty() && line[0] != b'#');
    let sentences = lines.clone().filter(is_sentence).count();
    sentences > 0 && 2 * sentences >= lines.count()
}

/// Which sentence gives the depths. A sounder sends several for one ping, and the last here is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum DepthSentence {
    BelowSurface,
    BelowTransducer,
    WithOffset,
}

#[derive(Debug, Default)]
pub(super) struct NmeaDecoder {
    /// What has come since the last `$`, unless that sentence has ended.
    sentence: Option<Vec<u8>>,
    /// The addresses that have had a checksum, without which they are cut short.
    checked: BTreeSet<[u8; 5]>,
    garbled: u64,
    /// The time of the latest fix, valid or void, in seconds from the first midnight.
    epoch: Option<f64>,
    has_fix: bool,
    compass: Option<f64>,
    has_true_heading: bool,
    course: f64,
    course_from: Option<Vec3>,
    /// A depth has no time. Those between two fixes are spread evenly from the first.
    depths: Vec<Echo>,
    /// How many of them have been reported.
    told: usize,
    depth_sentence: Option<DepthSentence>,
    /// Whether a DPT has said how deep the transducer is.
    has_offset: bool,
    /// A whole epoch has shown that there is no better sentence.
    is_sentence_settled: bool,
}

impl NmeaDecoder {
    pub fn feed(&mut self, bytes: &[u8], reports: &mut Reports) {
        for &byte in bytes {
            let Some(sentence) = self.sentence.as_mut().filter(|_| byte != b'$') else {
                self.sentence = (byte == b'$').then(Vec::new);
                continue;
            };
            let is_line_end = byte == b'\r' || byte == b'\n';
            sentence.extend((!is_line_end).then_some(byte));
            // A datagram may end without a line's end.
            if is_line_end || matches!(sentence[..], [.., b'*', _, _]) || sentence.len() > LONGEST_SENTENCE {
                let sentence = self.sentence.take().unwrap_or_default();
                self.check(&sentence, reports);
            }
        }
    }

    pub fn finish(&mut self, reports: &mut Reports, metadata: &mut Metadata) {
        self.release_depths(None, reports);
        metadata.holds_draft = self.has_offset || self.depth_sentence == Some(DepthSentence::BelowSurface);
        if self.garbled > 0 {
            metadata.warn(format!("skipped {} with a wrong checksum", counted(self.garbled, "sentence")));
        }
    }

    fn check(&mut self, sentence: &[u8], reports: &mut Reports) {
        let Some((&address, text)) = sentence.first_chunk::<5>().zip(str::from_utf8(sentence).ok()) else { return };
        let (body, is_sound) = match text.split_once('*') {
            Some((body, sum)) => {
                (body, u8::from_str_radix(sum, 16) == Ok(body.bytes().fold(0, |sum, byte| sum ^ byte)))
            }
            None => (text, !self.checked.contains(&address) && text.len() <= LONGEST_SENTENCE),
        };
        if !is_sound {
            self.garbled += u64::from(KINDS_READ.contains(&&address[2..]));
            return;
        }
        if body.len() < text.len() && self.checked.len() < MOST_WAITING {
            self.checked.insert(address);
        }
        // A maker's own sentences begin with P, and may end in any letters.
        if address[0] != b'P' {
            self.take(&address[2..], &body.split(',').collect::<Vec<_>>(), reports);
        }
    }

    fn take(&mut self, kind: &[u8], fields: &[&str], reports: &mut Reports) {
        let field = |nth: usize| fields.get(nth).map_or("", |field| field.trim());
        let number = |nth: usize| field(nth).parse::<f64>().ok().filter(|number| number.is_finite());
        let position = |nth: usize| {
            let lat = degrees(number(nth)?, field(nth + 1), ["N", "S"])?;
            on_earth(degrees(number(nth + 2)?, field(nth + 3), ["E", "W"])?, lat, 0.0)
        };
        // The mode tells a position that is estimated, typed in or not valid.
        let is_valid = |status: usize, mode: usize| field(status) == "A" && !["E", "M", "N"].contains(&field(mode));
        let eastward = |nth: usize| number(nth).unwrap_or(0.0) * if field(nth + 1) == "W" { -1.0 } else { 1.0 };
        let in_any_unit = || number(3).or(number(1).map(|feet| feet * FOOT)).or(number(5).map(|depth| depth * FATHOM));
        let echo = |metres: Option<f64>| metres.map_or(Echo::Invalid, Echo::without_limits);
        match kind {
            b"GGA" => {
                let is_measured = matches!(field(6), "1" | "2" | "3" | "4" | "5" | "8" | "9");
                self.take_fix(number(1), position(2).filter(|_| is_measured), reports);
            }
            b"RMC" => self.take_fix(number(1), position(3).filter(|_| is_valid(2, 12)), reports),
            b"GLL" => self.take_fix(number(5), position(1).filter(|_| is_valid(6, 7)), reports),
            b"HDT" if number(1).is_some() => {
                self.compass = number(1);
                self.has_true_heading = true;
            }
            b"HDG" if !self.has_true_heading => self.compass = number(1).map(|read| read + eastward(2) + eastward(4)),
            b"DPT" => {
                // A positive offset is from the transducer up to the surface, and a negative one down to the keel.
                let below_surface = |depth: f64| depth + number(2).unwrap_or(0.0).max(0.0);
                let depth = number(1).filter(|&depth| depth > 0.0).map(below_surface);
                self.has_offset |= depth.is_some() && number(2).is_some_and(|offset| offset > 0.0);
                self.take_depth(DepthSentence::WithOffset, echo(depth), reports);
            }
            b"DBT" => self.take_depth(DepthSentence::BelowTransducer, echo(in_any_unit()), reports),
            b"DBS" => self.take_depth(DepthSentence::BelowSurface, echo(in_any_unit()), reports),
            _ => {}
        }
    }

    /// `clock` is written as hhmmss.
    fn take_fix(&mut self, clock: Option<f64>, fix: Option<Vec3>, reports: &mut Reports) {
        let Some(clock) = clock.filter(|clock| (0.0..240_000.0).contains(clock)) else { return };
        let of_day = (clock / 1e4).floor() * 3600.0 + (clock / 100.0 % 100.0).floor() * 60.0 + clock % 100.0;
        // To the millisecond, so that one moment compares equal on any day.
        let time = self.epoch.map_or(of_day, |last| of_day + DAY * ((last - of_day) / DAY).round());
        let time = (time * 1e3).round() / 1e3;
        if self.epoch.is_some_and(|last| time < last && time >= last - LAG) {
            return;
        }
        if self.epoch != Some(time) {
            self.release_depths(Some(time), reports);
            self.epoch = Some(time);
            self.has_fix = false;
            reports.extend([Report::Vehicle(Vehicle::Boat), Report::Tick].map(|report| (Some(time), report)));
        }
        if let Some(fix) = fix.filter(|_| !self.has_fix) {
            self.has_fix = true;
            let attitude = Report::attitude([0.0, 0.0, self.heading(fix)]);
            reports.extend(attitude.into_iter().chain([Report::Fix(fix)]).map(|report| (Some(time), report)));
        }
    }

    fn heading(&mut self, fix: Vec3) -> f64 {
        let from = *self.course_from.get_or_insert(fix);
        let [east, north] = metres_per_degree(fix.y);
        let [east, north] = [(fix.x - from.x) * east, (fix.y - from.y) * north];
        if east.hypot(north) >= COURSE_BASE {
            self.course = east.atan2(north).to_degrees();
            self.course_from = Some(fix);
        }
        self.compass.unwrap_or(self.course)
    }

    fn take_depth(&mut self, sentence: DepthSentence, echo: Echo, reports: &mut Reports) {
        // Some instruments send every sentence, and leave those empty that they have nothing for.
        if Some(sentence) > self.depth_sentence && echo != Echo::Invalid {
            self.depth_sentence = Some(sentence);
            self.depths.clear();
            self.told = 0;
        }
        if Some(sentence) != self.depth_sentence || self.depths.len() == MOST_WAITING {
            return;
        }
        self.depths.push(echo);
        let is_best = self.is_sentence_settled || sentence == DepthSentence::WithOffset;
        if self.depths.len() == 1 && is_best && self.epoch.is_some() {
            reports.push((self.epoch, Report::Range(Range::depth(0, echo))));
            self.told = 1;
        }
    }

    /// Reports the depths of the epoch that ends at `end`. Without an end, only the first has a known time.
    fn release_depths(&mut self, end: Option<f64>, reports: &mut Reports) {
        self.is_sentence_settled |= self.epoch.is_some() && !self.depths.is_empty();
        let count = self.depths.len() as f64;
        let span = self.epoch.zip(end).map(|(start, end)| end - start).filter(|&span| span > 0.0);
        for (nth, echo) in self.depths.drain(..).enumerate().skip(std::mem::take(&mut self.told)) {
            let time = self.epoch.map(|start| start + span.unwrap_or(0.0) * nth as f64 / count);
            let echo = if time.is_some() && (nth == 0 || span.is_some()) { echo } else { Echo::Invalid };
            reports.push((time, Report::Range(Range::depth(0, echo))));
        }
    }
}

/// From degrees and minutes, written as dddmm.mm, and their hemisphere, which is one of two letters.
fn degrees(written: f64, hemisphere: &str, [positive, negative]: [&str; 2]) -> Option<f64> {
    let sign = (hemisphere == positive).then_some(1.0).or((hemisphere == negative).then_some(-1.0))?;
    (written >= 0.0 && written % 100.0 <= 60.0).then(|| sign * ((written / 100.0).floor() + written % 100.0 / 60.0))
}
