//! Tide tables, and the soundings whose times they have to meet.

use relief::geom::Vec3;

use super::Table;
use super::clock::DAY;
use super::heading::{Heading, HeadingUnit};
use super::times::{Epoch, TimeColumn, Times};
use super::vocabulary::Measure;
use crate::text::counted;
use crate::{Error, Metadata, Result, limits, memory};

/// Among several columns of numbers, that of the levels has one of these words in its heading.
const LEVEL_WORDS: &[&str] = &["level", "tide", "height", "prediction", "pegel", "wasserstand", "hauteur", "niveau"];
/// The levels that gauges write when they have none.
const NO_DATA: [f64; 9] = [-99.0, -999.0, -9999.0, -99999.0, -32767.0, -32768.0, 999.0, 9999.0, 99999.0];
/// A level is not carried across a gap of more seconds than this, if that is also so many of the table's usual steps.
/// Over an hour, a straight line misses the crest of a tide by 1.6% of its range.
const LONGEST_GAP: f64 = 3600.0;
const USUAL_STEPS: f64 = 4.0;

/// Points that were read whole, with what it takes to correct them as soundings.
#[derive(Clone, Debug)]
pub struct Soundings {
    /// With z up, as everywhere.
    pub points: Vec<Vec3>,
    /// Whether the file's values count downward.
    pub are_depths: bool,
    /// The length of the unit that the file has them in, in the working one.
    pub depth_unit: f64,
    /// Whether the file says that they count from the water's surface, not from the sounder.
    pub hold_draft: bool,
    pub(crate) times: Option<Times>,
    pub(crate) name: String,
}

/// The water's level over a datum, from time to time.
#[derive(Clone, Debug)]
pub struct TideTable {
    /// The metres in the unit of its levels, if a heading names that.
    pub metres: Option<f64>,
    /// They rise.
    times: Times,
    levels: Vec<f64>,
    name: String,
}

pub(crate) fn read(mut table: Table, metadata: &mut Metadata) -> Result<TideTable> {
    const FORM: &str = "give a table of two columns, time and level";
    table.check_headings_fit()?;
    let mut time = match (TimeColumn::find(&table)?, &table.layout.numeric[..]) {
        (Some(time), _) => time,
        (None, &[first, _]) if table.layout.headings.is_empty() => TimeColumn::new(&table, first)?,
        _ => return Err(table.error(format!("none of {} holds times", table.describe()), FORM)),
    };
    let mut numbers: Vec<usize> =
        table.layout.numeric.iter().copied().filter(|&column| column != time.column()).collect();
    let text = |column: usize| table.heading(Some(column)).map_or(String::new(), |heading| heading.text.clone());
    if numbers.len() > 1 {
        numbers.retain(|&column| LEVEL_WORDS.iter().any(|word| text(column).to_lowercase().contains(word)));
    }
    let [level] = numbers[..] else {
        return Err(table.error(format!("nothing says which of {} holds the levels", table.describe()), FORM));
    };
    // Any word may stand for the level, so the heading is read as if it were one of heights.
    let metres = match Heading::new(format!("z {}", text(level)).as_bytes()).unit {
        HeadingUnit::Unstated => None,
        HeadingUnit::Known(Measure::Metres(metres)) => Some(metres),
        _ => {
            return Err(table.error(
                format!("the unit of {} is not understood", table.label(level)),
                "head it level (m) or level (ft)",
            ));
        }
    };

    let mut rows: Vec<[f64; 2]> = Vec::new();
    while table.next_row()? {
        match time.read(&mut table)?.zip(table.number(level)?) {
            Some((time, level)) if time.is_finite() && level.abs() <= limits::COORDINATE => {
                memory::push(&mut rows, [time, level])?;
            }
            _ => table.skip_row(),
        }
    }
    table.report(metadata);
    drop_no_data(&mut rows, metadata);
    let epoch = time.epoch();
    if rows.is_sorted_by(|a, b| a[0] >= b[0]) {
        rows.reverse();
    }
    rows.dedup();
    if let Some(pair) = rows.windows(2).find(|pair| pair[1][0] <= pair[0][0]) {
        let cause = format!("its time stands still or runs backward after {}", spelled(pair[0][0], epoch));
        return Err(Error::new(cause, "give one level for each time, in order and in one time zone"));
    } else if rows.len() < 2 {
        return Err(Error::new("it has fewer than two levels", FORM));
    }
    let [seconds, levels] = [0, 1].map(|column| rows.iter().map(|row| row[column]).collect());
    Ok(TideTable { metres, times: Times { seconds, epoch }, levels, name: metadata.name.clone() })
}

/// A mark could be a real level, in millimetres or of a lake, so it is one if the others come near it.
fn drop_no_data(rows: &mut Vec<[f64; 2]>, metadata: &mut Metadata) {
    let levels = || rows.iter().map(|row| row[1]).filter(|level| !NO_DATA.contains(level));
    let Some((low, high)) = levels().reduce(f64::min).zip(levels().reduce(f64::max)) else { return };
    let is_far = |level: f64| (low - level).max(level - high) > (high - low).max(level.abs() / 4.0);
    let count = rows.extract_if(.., |row| is_far(row[1])).count();
    if count > 0 {
        metadata.skipped += count as u64;
        metadata.warn(format!("skipped {} with a no-data mark as the level", counted(count as u64, "row")));
    }
}

/// A time for a message.
fn spelled(seconds: f64, epoch: Epoch) -> String {
    if epoch == Epoch::Unstated {
        return seconds.to_string();
    }
    let of_day = seconds.rem_euclid(DAY) as u32;
    format!("{:02}:{:02}:{:02}", of_day / 3600, of_day / 60 % 60, of_day % 60)
}

impl TideTable {
    /// The level at the time of each sounding, interpolated linearly. None may lie outside the table, or in a long gap.
    pub fn levels(&self, soundings: &Soundings) -> Result<Vec<f64>> {
        let Some(times) = &soundings.times else {
            let error = Error::new(
                "it has no times, which `tide` needs",
                "give a table with a column headed time, or an NMEA log",
            );
            return Err(error.in_file(&soundings.name));
        };
        let shift = self.shift(times, &soundings.name).map_err(|error| error.in_file(&self.name))?;
        let own = &self.times.seconds;
        let mut steps: Vec<f64> = own.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let usual = *steps.select_nth_unstable_by((own.len() - 2) / 2, f64::total_cmp).1;
        let longest = LONGEST_GAP.max(USUAL_STEPS * usual);
        let level = |time: &f64| {
            let after = own.partition_point(|&row| row < time + shift).clamp(1, own.len() - 1);
            let [from, to] = [own[after - 1], own[after]];
            // Just after a reading, or just before one, the level is as sure as in any other step.
            if to - from > longest && (time + shift - from).min(to - time - shift) > usual {
                let [from, to] = [from, to].map(|time| spelled(time, self.times.epoch));
                let cause = format!("it has no level between {from} and {to}, when {} has soundings", soundings.name);
                return Err(Error::new(cause, "fill the gap, or remove those soundings").in_file(&self.name));
            }
            let share = (time + shift - from) / (to - from);
            Ok(self.levels[after - 1] + share * (self.levels[after] - self.levels[after - 1]))
        };
        times.seconds.iter().map(level).collect()
    }

    /// What is added to the soundings' seconds to give the table's.
    fn shift(&self, times: &Times, name: &str) -> Result<f64> {
        let own = &self.times.seconds;
        let covered = own[0]..=own[own.len() - 1];
        let Some(first) = times.seconds.iter().copied().reduce(f64::min) else { return Ok(0.0) };
        let refuse = |cause: &str, way_out: &str| Err(Error::new(format!("{cause} {name}"), way_out));
        let mut shifts: Vec<f64> = match (self.times.epoch, times.epoch) {
            (Epoch::Unstated, Epoch::Unstated) => vec![0.0],
            (Epoch::Midnight { days: own_days, names_zone: own_zone }, Epoch::Midnight { days, names_zone }) => {
                if own_zone != names_zone {
                    return refuse(
                        "a time zone is named only here or only in",
                        "write the times of both alike, or in UTC",
                    );
                }
                let dated = days.iter().flatten().flat_map(|day| own_days.iter().flatten().map(move |own| day - own));
                let by_clock =
                    ((covered.start() - first) / DAY).floor() as i64..=((covered.end() - first) / DAY).ceil() as i64;
                // The first may be too early. If the next two both fit, it does not matter how many more do.
                let whole_days: Vec<i64> =
                    if dated.clone().next().is_some() { dated.collect() } else { by_clock.take(3).collect() };
                whole_days.into_iter().map(|days| days as f64 * DAY).collect()
            }
            _ => {
                return refuse(
                    "clock times and plain seconds cannot be matched, here and in",
                    "write the times of both alike",
                );
            }
        };
        let outside = |shift: f64| times.seconds.iter().filter(|&&time| !covered.contains(&(time + shift))).count();
        shifts.sort_by(f64::total_cmp);
        shifts.dedup();
        let mut fitting = shifts.iter().copied().filter(|&shift| outside(shift) == 0);
        match (fitting.next(), fitting.next()) {
            (Some(shift), None) => Ok(shift),
            (Some(_), Some(_)) => {
                refuse("it spans several days that could be that of", "write dates in both, as 2025-03-09")
            }
            (None, _) => {
                let count = counted(shifts.into_iter().map(outside).min().unwrap_or(0) as u64, "sounding");
                let [from, to] = [covered.start(), covered.end()].map(|&time| spelled(time, self.times.epoch));
                refuse(
                    &format!("it runs from {from} to {to}, which leaves out {count} of"),
                    "check the dates and time zones, or extend it",
                )
            }
        }
    }
}
