//! The times of a table's rows: from its first, or kept so that they can be matched with another table's.

use super::Table;
use super::clock::{Clock, DAY, Stamp, is_date, serial_day};
use super::heading::HeadingUnit;
use super::vocabulary::Role;
use crate::Result;

/// A spreadsheet counts the days from 1954 to 2119 with these numbers.
const SERIALS: std::ops::Range<f64> = 20_000.0..80_000.0;
/// Dates are whole seconds to within so many, if they are written with enough decimals.
const WHOLE_SECOND: f64 = 0.01;
/// Rows that are closer than this are a minute apart as days, and unusually close as seconds.
const CLOSE_ROWS: f64 = 1e-3 - 1e-6;

/// What a column of times counts from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Epoch {
    /// A zero that only its maker knows.
    #[default]
    Unstated,
    /// The midnight before its first row. That day's number is known if it has dates, as read with the day before the
    /// month and after it.
    Midnight { days: [Option<i64>; 2], names_zone: bool },
}

/// A time for each of some rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct Times {
    pub seconds: Vec<f64>,
    pub epoch: Epoch,
}

pub(super) enum TimeColumn {
    /// With its seconds per unit.
    Number(usize, f64),
    /// A spreadsheet's days, and those of the first row.
    Serial(usize, Option<f64>),
    /// With a column of dates, if those stand apart.
    Stamp(usize, Option<usize>, Clock),
}

/// The times of a motion, in which dates and clocks count from the first row. Without a column, rows count from zero.
pub(super) struct RowTimes(Option<TimeColumn>);

impl RowTimes {
    pub fn of(table: &Table, column: Option<usize>) -> Result<Self> {
        column.map(|column| TimeColumn::with_dates(table, column, None)).transpose().map(Self)
    }

    pub fn column(&self) -> Option<usize> {
        self.0.as_ref().map(TimeColumn::column)
    }

    pub fn read(&mut self, table: &mut Table) -> Result<Option<f64>> {
        match &mut self.0 {
            None => Ok(Some((table.rows - 1) as f64)),
            Some(column) => column.read_from(Zero::FirstRow, table),
        }
    }
}

/// What dates and clock times are counted from.
#[derive(Clone, Copy, PartialEq)]
enum Zero {
    FirstRow,
    FirstMidnight,
}

impl TimeColumn {
    pub fn new(table: &Table, column: usize) -> Result<Self> {
        let is_bare = table
            .sample_cells()
            .any(|cells| cells.get(column).and_then(|cell| Stamp::of(cell)).is_some_and(Stamp::is_bare));
        Self::with_dates(table, column, is_bare.then(|| table.only_column(is_date)).flatten())
    }

    fn with_dates(table: &Table, column: usize, dates: Option<usize>) -> Result<Self> {
        Ok(if table.holds_stamps(column) {
            Self::Stamp(column, dates, Clock::default())
        } else if table.holds_serials(column)? {
            Self::Serial(column, None)
        } else {
            Self::Number(column, table.seconds(Some(column))?)
        })
    }

    /// The column that is headed as a time, or else the only one of clock times.
    pub fn find(table: &Table) -> Result<Option<Self>> {
        let column =
            table.time_column()?.filter(|&column| table.layout.numeric.contains(&column) || table.holds_stamps(column));
        column
            .or_else(|| table.only_column(|cell| Stamp::of(cell).is_some()))
            .map(|column| Self::new(table, column))
            .transpose()
    }

    pub fn column(&self) -> usize {
        match *self {
            Self::Number(column, _) | Self::Serial(column, _) | Self::Stamp(column, ..) => column,
        }
    }

    /// This row's seconds from the epoch, unless its cell is empty.
    pub fn read(&mut self, table: &mut Table) -> Result<Option<f64>> {
        self.read_from(Zero::FirstMidnight, table)
    }

    fn read_from(&mut self, zero: Zero, table: &mut Table) -> Result<Option<f64>> {
        match self {
            Self::Number(column, seconds) => Ok(table.number(*column)?.map(|time| time * *seconds)),
            Self::Serial(column, first) => Ok(table.number(*column)?.map(|days| {
                let first = *first.get_or_insert(days);
                let start = if zero == Zero::FirstRow { first } else { first.floor() };
                // Rounding to a millisecond undoes that of the days' last digits.
                ((days - start) * DAY * 1e3).round() / 1e3
            })),
            Self::Stamp(column, ..) if !table.cell(*column).iter().any(u8::is_ascii_digit) => Ok(None),
            Self::Stamp(column, dates, clock) => {
                let elapsed = match dates {
                    Some(dates) => clock.read(&[table.cell(*dates), table.cell(*column)].join(&b' ')),
                    None => clock.read(table.cell(*column)),
                };
                let start = if zero == Zero::FirstRow { 0.0 } else { clock.start() };
                Ok(Some(start + elapsed.map_err(|error| error.at_line(table.line))?))
            }
        }
    }

    /// That of the rows so far.
    pub fn epoch(&self) -> Epoch {
        match self {
            Self::Number(..) | Self::Serial(_, None) => Epoch::Unstated,
            Self::Serial(_, Some(first)) => Epoch::Midnight { days: [serial_day(first.floor()); 2], names_zone: false },
            Self::Stamp(.., clock) => Epoch::Midnight { days: clock.first_days, names_zone: clock.names_zone },
        }
    }
}

impl Table {
    pub(super) fn holds_stamps(&self, column: usize) -> bool {
        self.sample_cells().any(|cells| cells.get(column).is_some_and(|cell| Stamp::of(cell).is_some()))
    }

    /// Beside a column of times, one of bare dates is passed over.
    pub(super) fn time_column(&self) -> Result<Option<usize>> {
        let mut candidates = self.candidates(Role::Time);
        if candidates.len() > 1 {
            candidates.retain(|&column| self.layout.numeric.contains(&column) || self.holds_stamps(column));
        }
        self.surest(&candidates, "remove the one that is not meant")
    }

    /// The column with such a cell in the first row, unless there are several.
    fn only_column(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Option<usize> {
        let cells = self.sample_cells().find(|cells| cells.iter().any(|cell| is_wanted(cell)))?;
        let mut columns = (0..cells.len()).filter(|&column| is_wanted(cells[column]));
        columns.next().filter(|_| columns.next().is_none())
    }

    /// Whether a column of numbers holds a spreadsheet's dates, which count days. Seconds since midnight can look alike.
    pub(super) fn holds_serials(&self, column: usize) -> Result<bool> {
        let values = self.sample(&[column]).concat();
        if values.is_empty() || !values.iter().all(|value| SERIALS.contains(value)) {
            return Ok(false);
        } else if self.heading(Some(column)).is_some_and(|heading| heading.unit != HeadingUnit::Unstated) {
            return Ok(self.seconds(Some(column))? == DAY);
        }
        let is_whole = |value: f64, within: f64| (value - value.round()).abs() <= within;
        let mut steps: Vec<f64> =
            values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0).collect();
        steps.sort_by(f64::total_cmp);
        let is_date = self.heading(Some(column)).is_some_and(|heading| heading.name.starts_with("date"));
        let Some(&step) = steps.get(steps.len() / 2) else { return Ok(is_date) };
        let are_long = values.iter().any(|value| !is_whole(value * 1e6, 1e-3));
        if is_date || (are_long && step < 1.0 && values.iter().all(|value| is_whole(value * DAY, WHOLE_SECOND))) {
            return Ok(true);
        } else if step >= CLOSE_ROWS {
            return Ok(false);
        }
        let cause = format!("{} may hold seconds, or a spreadsheet's dates, which count days", self.label(column));
        Err(self.error(cause, "head it time (s) or time (days)"))
    }
}
