//! Which column holds a quantity, and in what unit, as far as the headings tell.

use super::Table;
use super::cells::{self, Cell};
use super::heading::{Certainty, Heading, HeadingUnit};
use super::vocabulary::{Measure, Role};
use crate::{Error, Result};

/// Headings that a message lists.
const LISTED: usize = 30;

impl Table {
    pub(super) fn heading(&self, column: Option<usize>) -> Option<&Heading> {
        self.layout.headings.get(column?)
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.has_any(|own| own == role)
    }

    pub(super) fn has_any(&self, is_wanted: impl Fn(Role) -> bool) -> bool {
        self.layout.headings.iter().any(|heading| heading.role().is_some_and(&is_wanted))
    }

    /// The columns whose headings name `role`, the surest first.
    pub(super) fn candidates(&self, role: Role) -> Vec<usize> {
        let headings = &self.layout.headings;
        let mut columns: Vec<usize> = (0..headings.len()).filter(|&at| headings[at].role() == Some(role)).collect();
        columns.sort_by_key(|&column| (headings[column].certainty, headings[column].order));
        columns
    }

    /// The first of `candidates`, unless another is as likely and holds other numbers.
    pub(super) fn surest(&self, candidates: &[usize], way_out: &str) -> Result<Option<usize>> {
        let Some((&first, others)) = candidates.split_first() else { return Ok(None) };
        let best = &self.layout.headings[first];
        let is_rival = |&&other: &&usize| {
            let rival = &self.layout.headings[other];
            // Beside `x`, a column `Easting` may be in another system, while `N` is a count and `height` an object's.
            let is_spelt_out = matches!(rival.named, Some(Role::X | Role::Y)) && rival.name.len() > 1;
            let ties = best.certainty > Certainty::Plain || rival.order == best.order || is_spelt_out;
            let is_position = best.certainty > Certainty::Plain && best.named.is_some_and(Role::is_position);
            let is_as_likely = rival.certainty == best.certainty || (is_position && rival.name.len() > 1);
            is_as_likely && ties && !self.sample_agrees([first, other], 1.0)
        };
        match others.iter().find(is_rival) {
            None => Ok(Some(first)),
            Some(&other) => {
                let [first, other] = [first.min(other), first.max(other)].map(|column| self.label(column));
                Err(self.error(format!("{first} and {other} name the same quantity"), way_out))
            }
        }
    }

    /// The column whose heading names `role`.
    pub(super) fn column(&self, role: Role) -> Result<Option<usize>> {
        self.surest(&self.candidates(role), "remove the one that is not meant")
    }

    pub(super) fn columns<const N: usize>(&self, roles: [Role; N]) -> Result<[Option<usize>; N]> {
        let mut columns = [None; N];
        for (column, role) in columns.iter_mut().zip(roles) {
            *column = self.column(role)?;
        }
        Ok(columns)
    }

    /// Refuses headings that do not stand one over each column.
    pub(super) fn check_headings_fit(&self) -> Result<()> {
        let count = self.layout.headings.len();
        let width = self.layout.width;
        let needed = self.layout.numeric.last().map_or(0, |last| last + 1);
        match self.layout.separator {
            _ if count == 0 || needed == 0 => Ok(()),
            b',' if needed > count && !self.layout.headings_are_words => Err(self.too_many_cells(width, count)),
            _ if self.layout.headings_are_words && !(needed..=width).contains(&count) => Err(self.error(
                format!("there are {count} headings over {width} columns"),
                "give each column a heading of one word, or save the table with commas or tabs",
            )),
            _ => Ok(()),
        }
    }

    /// The columns of numbers, other than those `used`, whose headings tell nothing.
    pub(super) fn unknown_columns(&self, used: &[Option<usize>]) -> Vec<usize> {
        let is_unknown = |&column: &usize| {
            let heading = self.heading(Some(column));
            // A first column without a heading numbers the rows.
            let is_index = column == 0 && heading.is_some_and(|heading| heading.text.is_empty());
            !used.contains(&Some(column)) && !is_index && heading.is_none_or(|it| it.certainty == Certainty::Unknown)
        };
        self.layout.numeric.iter().copied().filter(is_unknown).collect()
    }

    /// The unit in a column's heading, if it has one. `convert` takes those that suit the quantity, which `units` lists.
    pub(super) fn unit<T>(
        &self,
        column: Option<usize>,
        units: &str,
        convert: impl Fn(Measure) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(heading) = self.heading(column) else { return Ok(None) };
        let converted = match heading.unit {
            HeadingUnit::Unstated => return Ok(None),
            HeadingUnit::Known(measure) => convert(measure),
            HeadingUnit::Unknown => None,
        };
        converted.map(Some).ok_or_else(|| {
            let cause = format!("the unit or direction in the heading {:?} is not understood", heading.text);
            self.error(cause, format!("convert the column if need be, and head it with its name and {units}"))
        })
    }

    /// The metres in a unit of this column.
    pub(super) fn metres(&self, column: Option<usize>) -> Result<Option<f64>> {
        self.unit(column, "one of m, dm, cm, mm, km, in, ft, US ft, yd or fathoms", |measure| match measure {
            Measure::Metres(metres) => Some(metres),
            _ => None,
        })
    }

    /// The degrees in a unit of this column.
    pub(super) fn degrees(&self, column: Option<usize>) -> Result<f64> {
        let degrees = self.unit(column, "one of deg, rad, gon or rev", |measure| match measure {
            Measure::Degrees(degrees) => Some(degrees),
            _ => None,
        });
        Ok(degrees?.unwrap_or(1.0))
    }

    /// The seconds in a unit of this column.
    pub(super) fn seconds(&self, column: Option<usize>) -> Result<f64> {
        let seconds = self.unit(column, "one of s, ms, us, ns, min, h or days", |measure| match measure {
            Measure::Seconds(seconds) => Some(seconds),
            _ => None,
        });
        Ok(seconds?.unwrap_or(1.0))
    }

    /// The cells of the first rows. Like all that follows, it is for before the first row is read.
    pub(super) fn sample_cells(&self) -> impl Iterator<Item = Vec<&[u8]>> {
        let lines = self.pending.iter().map(|(_, line)| line);
        let rows = lines.filter(|line| super::layout::comment(line).is_none() && **line != self.layout.heading_line);
        let rows = rows.filter(|line| super::summary::label(line, self.layout.separator).is_none());
        rows.map(|line| cells::cells_of(line, self.layout.separator))
    }

    /// The numbers in these columns, for those of the first rows that have them all.
    pub(super) fn sample(&self, columns: &[usize]) -> Vec<Vec<f64>> {
        let number = |cells: &[&[u8]], column: usize| {
            let cell = cells.get(column)?;
            let mark = self.layout.decimal.known(column);
            match mark.map_or_else(|| cells::read_either(cell), |mark| cells::read(cell, mark)) {
                Cell::Number(value) => Some(value),
                _ => None,
            }
        };
        self.sample_cells().filter_map(|cells| columns.iter().map(|&column| number(&cells, column)).collect()).collect()
    }

    /// Whether in the first rows one column is `factor` times the other, so that it matters not which is read.
    pub(super) fn sample_agrees(&self, columns: [usize; 2], factor: f64) -> bool {
        let rows = self.sample(&columns);
        rows.iter().any(|row| row[0] != 0.0) && rows.iter().all(|row| row[0] == factor * row[1])
    }

    /// A column, for a message.
    pub(super) fn label(&self, column: usize) -> String {
        match self.heading(Some(column)).filter(|heading| !heading.text.is_empty()) {
            Some(heading) => format!("column {} ({:?})", column + 1, heading.text),
            None => format!("column {}", column + 1),
        }
    }

    /// Some columns, for a message.
    pub(super) fn labels(&self, columns: &[usize]) -> String {
        columns.iter().take(LISTED).map(|&column| self.label(column)).collect::<Vec<_>>().join(", ")
    }

    /// All columns, for a message.
    pub(super) fn describe(&self) -> String {
        let names: Vec<&str> = self.layout.headings.iter().take(LISTED).map(|heading| heading.text.as_str()).collect();
        match names[..] {
            [] => format!("its {} columns without headings", self.layout.width),
            _ => format!("the columns {}", names.join(", ")),
        }
    }

    pub(super) fn too_many_cells(&self, found: usize, expected: usize) -> Error {
        self.error(
            format!("there are {found} cells in a row where {expected} are expected"),
            "give each column a heading, or if numbers have decimal commas save the table with semicolons or tabs",
        )
    }
}
