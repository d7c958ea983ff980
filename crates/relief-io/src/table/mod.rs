//! The one reader of text tables, and what is read with it: points, query points, poses and range logs.

mod cells;
mod heading;
mod layout;
pub(crate) mod motion;
pub(crate) mod moves;
pub(crate) mod points;
pub(crate) mod range_log;

use std::collections::VecDeque;
use std::ops::Range;

use cells::{BLANKS, Cell};
use heading::{Heading, Measure, Role};
use layout::Layout;

use crate::ahead::Ahead;
use crate::bytes::Bytes;
use crate::text::{counted, quote};
use crate::{DecimalMark, Error, Metadata, Result};

/// Lines with digits that are looked at before the layout is decided.
const SAMPLE_LINES: usize = 200;

/// A table being read row by row.
pub(crate) struct Table {
    bytes: Bytes,
    layout: Layout,
    /// Lines that were read to find the layout and have not yet been rows, with their numbers.
    pending: VecDeque<(u64, Vec<u8>)>,
    row: Vec<u8>,
    cells: Vec<Range<usize>>,
    line: u64,
    rows: u64,
    skipped: u64,
    first_skipped_line: u64,
}

impl Table {
    pub fn open(mut bytes: Bytes, decimal: Option<DecimalMark>) -> Result<Self> {
        let mut pending: VecDeque<(u64, Vec<u8>)> = VecDeque::new();
        let layout_of = |lines: &VecDeque<(u64, Vec<u8>)>| {
            Layout::of(&lines.iter().map(|(_, line)| line.as_slice()).collect::<Vec<_>>())
        };
        let (mut with_digits, mut size) = (0, 0);
        while with_digits < SAMPLE_LINES && size < 1 << 20 {
            let Some(line) = bytes.line()?.map(<[u8]>::to_vec) else { break };
            size += line.len() + 16;
            let is_data = layout::comment(&line).is_none() && line.iter().any(u8::is_ascii_digit);
            with_digits += usize::from(is_data);
            pending.push_back((bytes.line_number(), line));
            // A live source is not kept waiting once its headings and a row are there.
            if is_data && bytes.may_wait() {
                let layout = layout_of(&pending);
                if layout.numeric.len() >= 3 && layout.headings.iter().any(|heading| heading.role.is_some()) {
                    break;
                }
            }
        }
        let mut layout = layout_of(&pending);
        layout.decimal = decimal.or(layout.decimal);
        pending.drain(..layout.first_row);
        let (row, cells) = (Vec::new(), Vec::new());
        Ok(Self { bytes, layout, pending, row, cells, line: 0, rows: 0, skipped: 0, first_skipped_line: 0 })
    }

    /// Moves to the next row, passing over blank lines, comments and repeated headings.
    #[inline]
    fn next_row(&mut self) -> Result<bool> {
        loop {
            self.row.clear();
            let Some(line) = self.append_line()? else { return self.check_count().map(|()| false) };
            self.line = line;
            if layout::comment(&self.row).is_some() || self.row == self.layout.heading_line {
                continue;
            }
            if !cells::split(&self.row, self.layout.separator, &mut self.cells) {
                self.close_quote()?;
            }
            let is_lone = self.cells.len() == 1 && self.layout.width > 1;
            // A footer, a rule or a remark.
            let is_remark =
                || !self.row.iter().any(u8::is_ascii_digit) && cells::read_either(self.cell(0)) == Cell::Text;
            if self.cells.is_empty() || (is_lone && (self.cells[0].is_empty() || is_remark())) {
                continue;
            }
            // Each scan in a PTS file has a count of its own.
            if is_lone
                && self.layout.promised == Some(self.rows)
                && let Some(more) = layout::lone_count(&[self.cell(0)])
            {
                self.layout.promised = Some(self.rows.saturating_add(more));
                continue;
            }
            self.rows += 1;
            if self.cells.len() != self.layout.width {
                self.check_odd_row()?;
            } else if self.pending.is_empty() && !self.bytes.line_was_ended() {
                self.check_last_number()?;
            }
            return Ok(true);
        }
    }

    /// The next rows as long as they are plain, each as the numbers that `slots` picks. The last is on `self.line`.
    fn plain_rows(&mut self, ahead: &mut Ahead<[f64; 3]>, slots: &[Option<usize>]) -> Result<Vec<[f64; 3]>> {
        let Layout { separator, decimal, ref heading_line, .. } = self.layout;
        let mark = decimal.map(|decimal| if decimal == DecimalMark::Point { b'.' } else { b',' });
        if !self.pending.is_empty() || mark == Some(separator) {
            return Ok(Vec::new());
        }
        let rows = ahead.take(&mut self.bytes, u64::MAX, |line| {
            cells::plain_row(line, separator, mark, slots)
                .filter(|_| layout::comment(line).is_none() && line != heading_line)
        })?;
        (self.rows, self.line) = (self.rows + rows.len() as u64, self.bytes.line_number());
        Ok(rows)
    }

    #[inline]
    fn append_line(&mut self) -> Result<Option<u64>> {
        if let Some((number, line)) = self.pending.pop_front() {
            self.row.extend(line);
            return Ok(Some(number));
        }
        let Some(line) = self.bytes.line()? else { return Ok(None) };
        self.row.extend_from_slice(line);
        Ok(Some(self.bytes.line_number()))
    }

    /// A quoted note may run over several lines.
    #[cold]
    fn close_quote(&mut self) -> Result<()> {
        for _ in 0..100 {
            self.row.push(b' ');
            if self.append_line()?.is_none() {
                break;
            }
            if cells::split(&self.row, self.layout.separator, &mut self.cells) {
                return Ok(());
            }
        }
        Err(self.error("a quotation mark is never closed", "close it or remove it"))
    }

    fn check_count(&self) -> Result<()> {
        match self.layout.promised {
            Some(promised) if self.rows < promised => Err(self.error(
                format!("the count on top promises {promised} rows, but it ends after {}", self.rows),
                "copy the file again if it is cut short, or else remove the count",
            )),
            _ => Ok(()),
        }
    }

    #[cold]
    fn check_odd_row(&mut self) -> Result<()> {
        let is_number = |column| matches!(cells::read_either(self.cell(column)), Cell::Number(_));
        let expected = self.layout.width.max(self.layout.headings.len());
        let needed = self.layout.numeric.last().map_or(0, |last| last + 1);
        let (found, separator) = (self.cells.len(), self.layout.separator);
        if separator == b',' && (expected..found).any(is_number) {
            return Err(self.too_many_cells(found, expected));
        }
        if found < needed && (0..found).any(is_number) {
            if self.pending.is_empty() && !self.bytes.line_was_ended() {
                return Err(Error::cut_short("it ends in the middle of a row").at_line(self.line));
            }
            // Between blanks nothing shows which value is the missing one.
            if separator == BLANKS {
                self.cells.clear();
            }
        }
        Ok(())
    }

    /// In a last line without an end, fewer decimals than every other row has mean that the rest was lost.
    #[cold]
    fn check_last_number(&self) -> Result<()> {
        let last = self.cell(self.cells.len() - 1);
        match self.layout.last_decimals {
            Some(usual) if cells::decimals(last) < usual => Err(self.error(
                format!("it ends in the middle of the number {}", quote(last)),
                "copy the file again if it is cut short, or else end its last line",
            )),
            _ => Ok(()),
        }
    }

    fn too_many_cells(&self, found: usize, expected: usize) -> Error {
        self.error(
            format!("there are {found} cells in a row where {expected} are expected"),
            "if numbers have decimal commas, save the table with semicolons or tabs between them",
        )
    }

    #[inline]
    fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| &self.row[cell.clone()])
    }

    /// The number in a column of this row; `None` if that is empty or not finite.
    #[inline]
    fn number(&mut self, column: usize) -> Result<Option<f64>> {
        let cell = self.cell(column);
        match (cells::read(cell, self.layout.decimal.unwrap_or(DecimalMark::Point)), self.layout.decimal) {
            (Cell::Number(value), Some(_)) => Ok(Some(value)),
            (Cell::Number(value), None) if !cell.contains(&b',') => {
                // Once a point has been taken for the decimal mark, a comma can no longer be.
                self.layout.decimal = cell.contains(&b'.').then_some(DecimalMark::Point);
                Ok(Some(value))
            }
            (Cell::Missing, _) => Ok(None),
            _ => self.doubtful_number(column),
        }
    }

    #[cold]
    fn doubtful_number(&mut self, column: usize) -> Result<Option<f64>> {
        let cell = self.cell(column);
        let shown = quote(cell);
        match (cells::read_either(cell), self.layout.decimal) {
            (Cell::Number(_), None) => {
                // Semicolons are what spreadsheets write where the comma is the decimal mark.
                let usual = (self.layout.separator == b';').then_some(DecimalMark::Comma);
                self.layout.decimal = cells::proves(cell).or(usual);
                if self.layout.decimal.is_some() {
                    return self.number(column);
                }
                Err(self.error(
                    format!("the comma in {shown} may mark decimals or thousands"),
                    "say which with `decimal=comma` or `decimal=point`",
                ))
            }
            (Cell::Number(_), Some(_)) => Err(self.error(
                format!("{shown} has another decimal mark than the rest of the table"),
                "use one mark throughout, or if the other groups thousands say so with `decimal`",
            )),
            // A footer or a remark.
            _ if !self.row.iter().any(u8::is_ascii_digit) => Ok(None),
            _ => Err(self.error(
                format!("{shown} in column {} is not a number", column + 1),
                "correct it, leave the cell empty, or begin the line with #",
            )),
        }
    }

    /// The numbers in these columns, with zero for a column that the table lacks; `None` if a cell is empty.
    #[inline]
    fn numbers<const N: usize>(&mut self, columns: [Option<usize>; N]) -> Result<Option<[f64; N]>> {
        let (mut values, mut complete) = ([0.0; N], true);
        for (value, column) in values.iter_mut().zip(columns) {
            match column.map(|column| self.number(column)).transpose()? {
                Some(Some(number)) => *value = number,
                Some(None) => complete = false,
                None => {}
            }
        }
        Ok(complete.then_some(values))
    }

    /// Counts this row as one with a value missing.
    fn skip_row(&mut self) {
        if self.skipped == 0 {
            self.first_skipped_line = self.line;
        }
        self.skipped += 1;
    }

    fn report(&self, metadata: &mut Metadata) {
        metadata.read = self.rows;
        metadata.skipped += self.skipped;
        if self.skipped > 0 {
            let (rows, line) = (counted(self.skipped, "row"), self.first_skipped_line);
            metadata.warn(format!("skipped {rows} with an empty or non-finite value, the first at line {line}"));
        }
    }

    fn error(&self, cause: impl Into<String>, way_out: impl Into<String>) -> Error {
        let line = if self.line == 0 { self.pending.front().map_or(1, |(line, _)| *line) } else { self.line };
        Error::new(cause, way_out).at_line(line)
    }

    /// Whether the next row might have to be waited for.
    fn may_wait(&self) -> bool {
        self.pending.is_empty() && self.bytes.may_wait()
    }

    fn has(&self, role: Role) -> bool {
        self.layout.headings.iter().any(|heading| heading.role.is_some_and(|(own, _)| own == role))
    }

    /// The column whose heading names `role` most surely.
    fn column(&self, role: Role) -> Result<Option<usize>> {
        let headings = &self.layout.headings;
        let mut found: Vec<(usize, usize)> = (0..headings.len())
            .filter_map(|column| headings[column].role.filter(|(own, _)| *own == role).map(|(_, rank)| (rank, column)))
            .collect();
        found.sort_unstable();
        let (width, needed) = (self.layout.width, self.layout.numeric.last().map_or(0, |last| last + 1));
        match found[..] {
            [] => Ok(None),
            _ if self.layout.separator == b',' && needed > headings.len() => {
                Err(self.too_many_cells(width, headings.len()))
            }
            _ if self.layout.separator == BLANKS && needed > 0 && !(needed..=width).contains(&headings.len()) => {
                Err(self.error(
                    format!("there are {} headings over {width} columns", headings.len()),
                    "give each column a heading of one word, or name x, y and z by number with `columns=A,B,C`",
                ))
            }
            [(rank, first), (same, second), ..] if rank == same => Err(self.error(
                format!("columns {} and {} are both headed {:?}", first + 1, second + 1, headings[first].text),
                "rename one, or name x, y and z by number with `columns=A,B,C`",
            )),
            [(_, column), ..] => Ok(Some(column)),
        }
    }

    fn columns<const N: usize>(&self, roles: [Role; N]) -> Result<[Option<usize>; N]> {
        let mut columns = [None; N];
        for (column, role) in columns.iter_mut().zip(roles) {
            *column = self.column(role)?;
        }
        Ok(columns)
    }

    fn heading(&self, column: Option<usize>) -> Option<&Heading> {
        self.layout.headings.get(column?)
    }

    fn measure(&self, column: Option<usize>) -> Option<Measure> {
        self.heading(column)?.measure
    }

    /// The metres in a unit of this column, if its heading tells.
    fn metres(&self, column: Option<usize>) -> Option<f64> {
        match self.measure(column)? {
            Measure::Metres(metres) => Some(metres),
            _ => None,
        }
    }

    /// The degrees or seconds in a unit of this column.
    fn factor(&self, column: Option<usize>) -> f64 {
        match self.measure(column) {
            Some(Measure::Degrees(factor) | Measure::Seconds(factor)) => factor,
            _ => 1.0,
        }
    }

    /// The first complete rows, as the values of their numeric columns. Only for before the first row is read.
    fn sample(&self) -> Vec<Vec<f64>> {
        let row = |(_, line): &(u64, Vec<u8>)| {
            let cells = cells::cells_of(line, self.layout.separator);
            let value = |&column: &usize| match cells::read(
                cells.get(column)?,
                self.layout.decimal.unwrap_or(DecimalMark::Point),
            ) {
                Cell::Number(value) => Some(value),
                _ => None,
            };
            self.layout.numeric.iter().map(value).collect()
        };
        self.pending.iter().filter_map(row).collect()
    }
}
