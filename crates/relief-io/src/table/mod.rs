//! The one reader of tables, and what is read with it: points, query points, check points, poses, range logs, moves,
//! landmarks and tides.
//!
//! `layout` finds the separator, the headings and the first row; `heading` what each heading means; `columns` and
//! `axes` which column holds what. This file walks the rows.

mod axes;
mod cells;
pub(crate) mod check_points;
mod clock;
mod columns;
mod decimal;
mod heading;
pub(crate) mod joints;
pub(crate) mod landmarks;
mod layout;
mod markers;
pub(crate) mod motion;
pub(crate) mod moves;
mod others;
pub(crate) mod points;
mod pose_columns;
pub(crate) mod range_log;
mod strays;
mod summary;
mod tail;
pub(crate) mod tide;
pub(crate) mod times;
mod vocabulary;
pub(crate) mod workbook;

use std::collections::VecDeque;
use std::ops::Range;

pub(crate) use axes::survey_order;
use cells::{BLANKS, Cell};
use layout::Layout;

use crate::ahead::Ahead;
use crate::bytes::Bytes;
use crate::text::{counted, quote};
use crate::{DecimalMark, Error, Metadata, Result};

/// Lines with digits that are looked at before the layout is decided, and the most bytes that they may take.
const SAMPLE_LINES: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;
/// Lines that one quoted note may run over.
const LINES_OF_NOTE: usize = 100;

/// A table being read row by row.
pub(crate) struct Table {
    bytes: Bytes,
    layout: Layout,
    /// Lines that were read to find the layout and have not yet been rows, with their numbers.
    pending: VecDeque<(u64, Vec<u8>)>,
    /// The lines above the first row.
    top: Vec<Vec<u8>>,
    row: Vec<u8>,
    cells: Vec<Range<usize>>,
    line: u64,
    rows: u64,
    /// Whether a line of separators alone is a row without values, or as good as blank.
    keeps_empty_rows: bool,
    skipped: u64,
    first_skipped_line: u64,
    /// The rows that sum up others.
    summaries: u64,
    first_summary_line: u64,
    is_in_footer: bool,
}

impl Table {
    pub fn open(mut bytes: Bytes, decimal: Option<DecimalMark>) -> Result<Self> {
        let mut pending: VecDeque<(u64, Vec<u8>)> = VecDeque::new();
        let layout_of = |lines: &VecDeque<(u64, Vec<u8>)>| {
            Layout::of(&lines.iter().map(|(_, line)| line.as_slice()).collect::<Vec<_>>(), decimal)
        };
        let mut with_digits = 0;
        let mut size = 0;
        while with_digits < SAMPLE_LINES && size < SAMPLE_BYTES {
            let Some(line) = bytes.line()?.map(<[u8]>::to_vec) else { break };
            size += line.len() + 16;
            let is_data = layout::comment(&line).is_none() && line.iter().any(u8::is_ascii_digit);
            with_digits += usize::from(is_data);
            pending.push_back((bytes.line_number(), line));
            // A live source is not kept waiting once its headings and a row are there.
            if is_data && bytes.may_wait() {
                let layout = layout_of(&pending);
                if layout.numeric.len() >= 3 && layout.headings.iter().any(|heading| heading.role().is_some()) {
                    break;
                }
            }
        }
        let layout = layout_of(&pending);
        let top = pending.drain(..layout.first_row).map(|(_, line)| line).collect();
        Ok(Self {
            bytes,
            layout,
            pending,
            top,
            row: Vec::new(),
            cells: Vec::new(),
            line: 0,
            rows: 0,
            keeps_empty_rows: false,
            skipped: 0,
            first_skipped_line: 0,
            summaries: 0,
            first_summary_line: 0,
            is_in_footer: false,
        })
    }

    /// Moves to the next row, passing over blank lines, comments, repeated headings and summaries.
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
            let is_blank =
                self.cells.iter().all(Range::is_empty) && (self.cells.is_empty() || is_lone || !self.keeps_empty_rows);
            if is_blank || (is_lone && is_remark()) {
                continue;
            } else if self.is_summary()? {
                self.first_summary_line = if self.summaries == 0 { line } else { self.first_summary_line };
                self.summaries += 1;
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
        let Layout { separator, ref decimal, ref heading_line, .. } = self.layout;
        if !self.pending.is_empty() {
            return Ok(Vec::new());
        }
        let mut marks = [None; 3];
        for (column, slot) in slots.iter().enumerate() {
            slot.inspect(|&slot| marks[slot] = decimal.unquoted(column));
        }
        let rows = ahead.take(&mut self.bytes, u64::MAX, |line| {
            cells::plain_row(line, separator, marks, slots)
                .filter(|_| layout::comment(line).is_none() && line != heading_line)
                .filter(|_| summary::label(line, separator).is_none())
        })?;
        self.rows += rows.len() as u64;
        self.line = self.bytes.line_number();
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
        for _ in 0..LINES_OF_NOTE {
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
        let found = self.cells.len();
        let separator = self.layout.separator;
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

    #[inline]
    fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| &self.row[cell.clone()])
    }

    /// The number in a column of this row; `None` if that is empty or not finite.
    #[inline]
    fn number(&mut self, column: usize) -> Result<Option<f64>> {
        let cell = self.cells.get(column).map_or(&[][..], |cell| &self.row[cell.clone()]);
        match self.layout.decimal.read(cell, column).map_err(|error| error.at_line(self.line))? {
            Cell::Number(value) => Ok(Some(value)),
            Cell::Missing => Ok(None),
            // A footer or a remark.
            Cell::Text if !self.row.iter().any(u8::is_ascii_digit) => Ok(None),
            Cell::Text => Err(self.error(
                format!("{} in column {} is not a number", quote(cell), column + 1),
                "correct it, leave the cell empty, or begin the line with #",
            )),
        }
    }

    /// The numbers in these columns, with zero for a column that the table lacks; `None` if a cell is empty.
    #[inline]
    fn numbers<const N: usize>(&mut self, columns: [Option<usize>; N]) -> Result<Option<[f64; N]>> {
        let mut values = [0.0; N];
        let mut complete = true;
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
            let rows = counted(self.skipped, "row");
            let line = self.first_skipped_line;
            metadata.warn(format!("skipped {rows} with an empty or non-finite value, the first at line {line}"));
        }
        if self.summaries > 0 {
            let rows = counted(self.summaries, "row");
            let line = self.first_summary_line;
            metadata.warn(format!("skipped {rows} with a total or a statistic, the first at line {line}"));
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
}
