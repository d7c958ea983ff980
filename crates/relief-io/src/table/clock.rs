//! Dates and clock times, as seconds from the first row.

use crate::text::{decode, quote};
use crate::{Error, Result};

pub(super) const DAY: f64 = 86_400.0;

/// A clock time, with or without a date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stamp {
    /// The day's number, read with the day before the month and after it. Both are `None` without a date.
    days: [Option<i64>; 2],
    /// Since midnight, in UTC if it names its zone.
    seconds: f64,
    /// That zone is not UTC.
    names_zone: bool,
}

/// Days since some day long past in the Gregorian calendar, if this is a date.
fn day_number(year: i64, month: i64, day: i64) -> Option<i64> {
    // In a year that begins with March, the leap day comes last.
    let (year, months) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let number = 365 * year + year / 4 - year / 100 + year / 400 + (153 * months + 2) / 5 + day;
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(number)
}

/// The same of a spreadsheet's date.
pub(super) fn serial_day(serial: f64) -> Option<i64> {
    Some(day_number(1899, 12, 30)? + serial as i64)
}

/// Whether a cell holds a date and nothing else.
pub(super) fn is_date(cell: &[u8]) -> bool {
    days_of(&decode(cell).trim().to_ascii_uppercase()).is_some()
}

fn whole(text: &str) -> Option<i64> {
    text.parse::<u16>().ok().filter(|_| !text.starts_with('+')).map(i64::from)
}

fn days_of(date: &str) -> Option<[Option<i64>; 2]> {
    const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
    let month_of = |word: &str| MONTHS.iter().position(|month| word.starts_with(month)).map(|index| index as i64 + 1);
    let words = date.split(['-', '/', '.', ' ', ',']).filter(|word| !word.is_empty());
    let parts: Vec<i64> = words.clone().filter(|word| month_of(word).is_none()).map(whole).collect::<Option<_>>()?;
    let named_month = words.clone().find_map(month_of);
    let days = match parts[..] {
        [day, year] => [day_number(year, named_month?, day); 2],
        [year, month, day] if year > 31 => [day_number(year, month, day); 2],
        [first, second, year] => {
            let year = if year < 100 { year + 2000 } else { year };
            [day_number(year, second, first), day_number(year, first, second).filter(|_| !date.contains('.'))]
        }
        _ => return None,
    };
    (days != [None; 2]).then_some(days)
}

/// The seconds that a zone such as `+01:00` or `-0530` is ahead of UTC.
fn zone_offset(zone: &str) -> Option<f64> {
    let digits = whole(&zone[1..].replace(':', ""))?;
    let minutes = if zone.len() <= 3 { digits * 60 } else { digits / 100 * 60 + digits % 100 };
    Some(minutes as f64 * if zone.starts_with('-') { -60.0 } else { 60.0 })
}

fn seconds_of(clock: &str) -> Option<f64> {
    let (clock, zone) = clock.find(['+', '-']).map_or((clock, ""), |at| clock.split_at(at));
    let offset = if zone.is_empty() { 0.0 } else { zone_offset(zone)? };
    let digits = clock.trim_end_matches(|sign: char| !sign.is_ascii_digit());
    let parts: Vec<&str> = digits.split(':').collect();
    let fractional = |text: &str| {
        let is_plain = text.bytes().all(|byte| b"0123456789.,".contains(&byte));
        text.replace(',', ".").parse::<f64>().ok().filter(|seconds| is_plain && *seconds < 61.0)
    };
    let (hours, minutes, seconds) = match parts[..] {
        [minutes, seconds] if seconds.contains(['.', ',']) => (0, whole(minutes)?, fractional(seconds)?),
        [hours, minutes] => (whole(hours)?, whole(minutes)?, 0.0),
        [hours, minutes, seconds] => (whole(hours)?, whole(minutes)?, fractional(seconds)?),
        _ => return None,
    };
    let hours = match clock[digits.len()..].trim() {
        "" | "Z" | "UTC" | "GMT" => hours,
        "AM" => hours % 12,
        "PM" => hours % 12 + 12,
        _ => return None,
    };
    Some((hours * 3600 + minutes * 60) as f64 + seconds - offset)
}

impl Stamp {
    /// `14:07:20.5`, `2025-03-09T14:07:20Z`, `9.3.2025 14:07`, `3/9/2025 2:07:20 PM` and their like.
    pub fn of(cell: &[u8]) -> Option<Self> {
        let text = decode(cell).trim().to_ascii_uppercase();
        let colon = text.find(':')?;
        let zone = text[colon..].rfind(['+', '-']).and_then(|at| zone_offset(&text[colon + at..]));
        let names_zone = zone.is_some_and(|offset| offset != 0.0);
        match text[..colon].rfind(['T', ' ', '_']) {
            Some(at) => Some(Self {
                days: days_of(text[..at].trim_end_matches([',', ' ']))?,
                seconds: seconds_of(&text[at + 1..])?,
                names_zone,
            }),
            None => Some(Self { days: [None; 2], seconds: seconds_of(&text)?, names_zone }),
        }
    }

    /// Whether it has no date.
    pub fn is_bare(self) -> bool {
        self.days == [None; 2]
    }
}

/// Counts the seconds over a column of stamps.
#[derive(Default)]
pub(super) struct Clock {
    /// The seconds since midnight of the first stamp, and the latest stamp.
    seen: Option<(f64, Stamp)>,
    /// Midnights since the first stamp.
    days: i64,
    /// The first stamp's day, in each order of day and month that all stamps bear out.
    pub first_days: [Option<i64>; 2],
    /// Some stamp names a zone other than UTC.
    pub names_zone: bool,
}

impl Clock {
    /// The first stamp's seconds since midnight.
    pub fn start(&self) -> f64 {
        self.seen.map_or(0.0, |(start, _)| start)
    }

    /// The seconds from the first stamp to the one in this cell.
    pub fn read(&mut self, cell: &[u8]) -> Result<f64> {
        const FORM: &str = "write all times as 2025-03-09 14:07:20.5, as 14:07:20.5 or in seconds";
        let stamp = Stamp::of(cell).ok_or_else(|| Error::new(format!("{} is no time of day", quote(cell)), FORM))?;
        let (start, before) = self.seen.unwrap_or((stamp.seconds, stamp));
        let steps = [0, 1].map(|order| Some(stamp.days[order]? - before.days[order]?));
        self.days += match steps {
            // A clock that goes back by more than half a day has passed midnight.
            _ if stamp.days == [None; 2] && before.days == [None; 2] => {
                i64::from(before.seconds - stamp.seconds > DAY / 2.0)
            }
            [Some(step), None] | [None, Some(step)] => step,
            [Some(step), Some(other)] if step == other => step,
            // Either a recording ran over midnight, or it paused for a month to go on a moment later in the day.
            [Some(1), Some(_)] | [Some(_), Some(1)] if before.seconds - stamp.seconds > DAY / 2.0 => 1,
            _ => {
                return Err(Error::new(
                    format!("the date in {} may have its day or its month first", quote(cell)),
                    FORM,
                ));
            }
        };
        for (first, own) in self.first_days.iter_mut().zip(stamp.days) {
            *first = own.map(|own| own - self.days).filter(|&day| self.seen.is_none() || *first == Some(day));
        }
        self.names_zone |= stamp.names_zone;
        self.seen = Some((start, stamp));
        // Rounding to a nanosecond undoes the error of taking one large number from another.
        Ok(self.days as f64 * DAY + ((stamp.seconds - start) * 1e9).round() / 1e9)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn elapsed(first: &str, second: &str) -> Result<f64> {
        let mut clock = Clock::default();
        assert_eq!(clock.read(first.as_bytes())?, 0.0);
        clock.read(second.as_bytes())
    }

    #[test]
    fn stamps_count_on_over_midnights_months_and_zones() {
        for (first, second, seconds) in [
            ("14:07:20.1", "14:07:21,35", 1.25),
            ("23:59:59", "00:00:01", 2.0),
            ("07:20.5", "08:00.0", 39.5),
            ("2024-02-28T12:00:00Z", "2024-03-01T12:00:00Z", 2.0 * DAY),
            ("2025-03-30 01:59:59+01:00", "2025-03-30 03:00:00+0200", 1.0),
            ("31 Oct 2025 23:59", "November 1, 2025 00:01", 120.0),
            ("31.12.2025 23:59", "1.1.2026 00:01", 120.0),
            ("1/2/2025 11:59:59 PM", "1/3/2025 12:00:01 AM", 2.0),
            ("08/26/2021 09:39:54", "08/28/2021 09:39:54", 2.0 * DAY),
        ] {
            assert_eq!(elapsed(first, second), Ok(seconds), "{first} to {second}");
        }
        assert!(elapsed("1/2/2025 10:00", "1/3/2025 10:00").unwrap_err().cause().contains("day or its month"));
        assert!(elapsed("10:00", "10:00:00:12").is_err());
    }
}
