//! The decimal mark of each column. Two instruments may have written one table, each in its own way.

use super::cells::{self, Cell};
use crate::DecimalMark::{self, Comma, Point};
use crate::text::quote;
use crate::{Error, Result};

const ONE_MARK: &str = "use one mark throughout, or say which marks decimals with `decimal=comma` or `decimal=point`";

#[derive(Default)]
pub(super) struct DecimalMarks {
    /// For each column, once it is known.
    columns: Vec<Option<DecimalMark>>,
    /// Columns that were typed with both marks, where each number has to tell its own.
    mixed: Vec<usize>,
    asked: Option<DecimalMark>,
    /// A mark that was taken because it is the usual one. A number with the other one then proves that wrong.
    assumed: Option<DecimalMark>,
    /// Whether some number has its thousands grouped.
    groups_thousands: bool,
    separator: u8,
}

impl DecimalMarks {
    /// From the first cells of each column.
    pub fn of(columns: &[Vec<&[u8]>], separator: u8, asked: Option<DecimalMark>) -> Self {
        let proven = |cells: &Vec<&[u8]>| {
            let mut marks = cells.iter().filter_map(|cell| cells::proves(cell));
            marks.next().filter(|&first| marks.all(|mark| mark == first)).or(asked)
        };
        let has = |column: usize, mark| columns[column].iter().any(|cell| cells::proves(cell) == Some(mark));
        let mixed = (0..columns.len()).filter(|&column| has(column, Point) && has(column, Comma)).collect();
        let is_grouped = |cell: &&[u8]| cell.contains(&b'.') && cell.contains(&b',') && cells::proves(cell).is_some();
        let groups_thousands = separator == b',' || columns.iter().flatten().any(is_grouped);
        Self { columns: columns.iter().map(proven).collect(), mixed, asked, assumed: None, groups_thousands, separator }
    }

    #[inline]
    pub fn known(&self, column: usize) -> Option<DecimalMark> {
        self.columns.get(column).copied().flatten()
    }

    /// The mark as a byte, unless it also separates the cells.
    #[inline]
    pub fn unquoted(&self, column: usize) -> Option<u8> {
        self.known(column).map(|mark| if mark == Point { b'.' } else { b',' }).filter(|&mark| mark != self.separator)
    }

    /// Reads a cell of this column, and learns from it.
    #[inline]
    pub fn read(&mut self, cell: &[u8], column: usize) -> Result<Cell> {
        match self.known(column).map(|mark| cells::read(cell, mark)) {
            Some(Cell::Text) | None => self.read_doubtful(cell, column),
            Some(found) => Ok(found),
        }
    }

    fn read_doubtful(&mut self, cell: &[u8], column: usize) -> Result<Cell> {
        let found = cells::read_either(cell);
        if !matches!(found, Cell::Number(_)) || !cell.iter().any(|byte| b".,".contains(byte)) {
            return Ok(found);
        }
        let mark = match cells::proves(cell) {
            Some(_) if self.asked.is_some() || self.mixed.contains(&column) => return Ok(found),
            None if self.mixed.contains(&column) => return Err(ambiguous(cell)),
            Some(mark) if self.known(column).is_none() && self.assumed.is_none_or(|assumed| assumed == mark) => mark,
            Some(_) => {
                let cause = format!("{} has another decimal mark than the numbers before it", quote(cell));
                return Err(Error::new(cause, ONE_MARK));
            }
            None => self.mark_of_ambiguous(cell)?,
        };
        if self.columns.len() <= column {
            self.columns.resize(column + 1, self.asked);
        }
        self.columns[column] = Some(mark);
        Ok(cells::read(cell, mark))
    }

    /// The mark of a column that has shown nothing but numbers such as `1,234`.
    fn mark_of_ambiguous(&mut self, cell: &[u8]) -> Result<DecimalMark> {
        let (used, other) = if cell.contains(&b',') { (Comma, Point) } else { (Point, Comma) };
        // Semicolons are what spreadsheets write where the comma is the decimal mark.
        let is_usual = used == Point || self.separator == b';';
        match [used, other].map(|mark| self.columns.contains(&Some(mark))) {
            _ if self.asked.is_some() => Ok(self.asked.unwrap_or(used)),
            [true, _] => Ok(used),
            [false, true] if self.groups_thousands => Ok(other),
            [false, false] if is_usual => Ok(*self.assumed.insert(used)),
            _ => Err(ambiguous(cell)),
        }
    }
}

fn ambiguous(cell: &[u8]) -> Error {
    Error::new(format!("the mark in {} may part decimals or thousands", quote(cell)), ONE_MARK)
}
