//! Finding a table's separator, headings and first row from its first lines.

use super::cells::{BLANKS, Cell, cells_of, decimals, proves, read_either};
use super::heading::Heading;
use crate::DecimalMark;

const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];

/// What follows the `#` of a cell whose formula failed, which begins no comment.
const SPREADSHEET_ERRORS: &[&str] =
    &["N/A", "NV", "DIV/0!", "VALUE!", "WERT!", "VALEUR!", "REF!", "BEZUG!", "NAME?", "NOM?", "NUM!", "ZAHL!", "NULL!"];

pub(super) struct Layout {
    pub separator: u8,
    /// Empty if the table has none.
    pub headings: Vec<Heading>,
    /// The headings' line as written, which recurs where files were joined.
    pub heading_line: Vec<u8>,
    /// The index of the first line of data.
    pub first_row: usize,
    /// The usual number of cells in a row.
    pub width: usize,
    /// The columns that hold numbers.
    pub numeric: Vec<usize>,
    /// The number of rows, if a line on top gives it.
    pub promised: Option<u64>,
    /// The decimal mark, if some number leaves no doubt.
    pub decimal: Option<DecimalMark>,
    /// The decimals of the last column, if many rows agree on them.
    pub last_decimals: Option<usize>,
}

/// The text of a comment line.
#[inline]
pub(super) fn comment(line: &[u8]) -> Option<&[u8]> {
    match line.trim_ascii_start() {
        [b'#', text @ ..] if SPREADSHEET_ERRORS.iter().any(|error| text.starts_with(error.as_bytes())) => None,
        [b'/', b'/', text @ ..] | [b'#' | b'%', text @ ..] => Some(text),
        _ => None,
    }
}

/// The whole number that is all there is in a row.
pub(super) fn lone_count(cells: &[&[u8]]) -> Option<u64> {
    let (first, rest) = cells.split_first()?;
    std::str::from_utf8(first).ok()?.parse().ok().filter(|_| rest.iter().all(|cell| cell.is_empty()))
}

struct Line<'a> {
    text: &'a [u8],
    is_comment: bool,
    cells: Vec<&'a [u8]>,
    kinds: Vec<Cell>,
}

impl<'a> Line<'a> {
    fn new(line: &'a [u8], separator: u8) -> Self {
        let text = comment(line).unwrap_or(line);
        let cells = cells_of(text, separator);
        let kinds = cells.iter().map(|cell| read_either(cell)).collect();
        Self { text, is_comment: comment(line).is_some(), cells, kinds }
    }

    fn is_number(&self, column: usize) -> bool {
        !self.is_comment && matches!(self.kinds.get(column), Some(Cell::Number(_)))
    }

    fn numbers(&self) -> usize {
        (0..self.cells.len()).filter(|&column| self.is_number(column)).count()
    }

    /// High if the separator frees numbers, low if it leaves digits stuck in text.
    fn score(&self) -> isize {
        let stuck = self
            .cells
            .iter()
            .zip(&self.kinds)
            .filter(|(cell, kind)| !self.is_comment && **kind == Cell::Text && cell.iter().any(u8::is_ascii_digit));
        self.numbers() as isize - stuck.count() as isize
    }

    /// Its headings. A comment may separate them otherwise than the rows do.
    fn headings(&self, separator: u8) -> Vec<Heading> {
        let others = SEPARATORS.into_iter().filter(|_| self.cells.len() == 1);
        let separator = others.into_iter().find(|&other| cells_of(self.text, other).len() > 1).unwrap_or(separator);
        let mut cells: Vec<Vec<u8>> = Vec::new();
        for cell in cells_of(self.text, separator) {
            match cells.last_mut() {
                Some(name) if separator == BLANKS && matches!(cell, [b'(' | b'[', ..]) => name.extend(cell),
                _ => cells.push(cell.to_vec()),
            }
        }
        cells.iter().map(|cell| Heading::new(cell)).collect()
    }
}

/// The most frequent value; of those equally frequent, the largest.
fn mode(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

impl Layout {
    pub fn of(sample: &[&[u8]]) -> Self {
        let split = |separator| sample.iter().map(|line| Line::new(line, separator)).collect::<Vec<_>>();
        let score = |&separator: &u8| {
            let lines = split(separator);
            let rows = lines.iter().filter(|line| line.numbers() >= 2);
            (
                rows.clone().next().is_some(),
                rows.map(Line::score).sum::<isize>(),
                lines.iter().map(Line::numbers).sum::<usize>(),
            )
        };
        let separator = SEPARATORS.into_iter().rev().max_by_key(score).unwrap_or(BLANKS);
        let lines = split(separator);

        let usual = mode(lines.iter().map(Line::numbers).filter(|&count| count >= 2)).unwrap_or(1);
        let full_rows: Vec<&Line> = lines.iter().filter(|line| line.numbers() >= usual).collect();
        let width = mode(full_rows.iter().map(|line| line.cells.len())).unwrap_or(0);
        let mostly_numbers = |&column: &usize| {
            let texts = full_rows.iter().filter(|line| line.kinds.get(column) == Some(&Cell::Text)).count();
            full_rows.iter().filter(|line| line.is_number(column)).count() > texts
        };
        let numeric: Vec<usize> = (0..width).filter(mostly_numbers).collect();
        let is_row = |line: &Line| {
            let fits = numeric.iter().all(|&column| line.kinds.get(column) != Some(&Cell::Text));
            let is_count = width > 1 && lone_count(&line.cells).is_some();
            line.numbers() >= usual.min(2) && fits && !is_count
        };
        let first_row = lines.iter().position(is_row).unwrap_or(lines.len());

        let cells = lines[first_row..]
            .iter()
            .filter(|line| !line.is_comment)
            .flat_map(|line| numeric.iter().filter_map(|&column| line.cells.get(column).copied()));
        let marks: Vec<DecimalMark> = cells.filter_map(proves).collect();
        let decimal = marks.first().copied().filter(|first| marks.iter().all(|mark| mark == first));

        let ends = full_rows
            .iter()
            .filter_map(|line| Some(decimals(line.cells.last().filter(|_| line.is_number(line.cells.len() - 1))?)));
        let mut ends: Vec<usize> = ends.collect();
        ends.pop();
        let last_decimals =
            ends.first().copied().filter(|first| ends.len() >= 50 && ends.iter().all(|end| end == first));

        let (headings, heading_line) = (Vec::new(), Vec::new());
        let mut layout = Self {
            separator,
            headings,
            heading_line,
            first_row,
            width,
            numeric,
            promised: None,
            decimal,
            last_decimals,
        };
        layout.read_top(&lines[..first_row], sample);
        layout
    }

    /// Sorts the lines above the first sound row into titles, headings, units, a count and faulty rows.
    fn read_top(&mut self, top: &[Line], sample: &[&[u8]]) {
        let is_filled = |line: &Line| line.cells.iter().any(|cell| !cell.is_empty());
        let last_text = top.iter().rposition(|line| is_filled(line) && line.numbers() == 0);
        let candidates = top.iter().enumerate().filter_map(|(index, line)| {
            let headings = line.headings(self.separator);
            let known = headings.iter().filter(|heading| heading.role.is_some()).count();
            let fits = headings.len() == self.width;
            let named = known >= 2 && (fits || (known * 2 > headings.len() && line.numbers() == 0));
            let plain = fits && Some(index) == last_text && !line.is_comment;
            (named || plain).then_some((known, index, headings))
        });
        let mut below = 0;
        if let Some((_, index, headings)) = candidates.max_by_key(|&(known, index, _)| (known, index)) {
            (self.headings, self.heading_line, below) = (headings, sample[index].to_vec(), index + 1);
            if let Some(units) = top.get(below).filter(|line| line.numbers() == 0) {
                let taken = self.headings.iter_mut().zip(&units.cells).map(|(heading, cell)| heading.take_unit(cell));
                let is_dashes =
                    units.cells.iter().all(|cell| !cell.is_empty() && cell.iter().all(|&byte| byte == b'-'));
                below += usize::from(taken.filter(|&taken| taken).count() > 0 || is_dashes);
            }
        }
        let count_at =
            top.iter().rposition(|line| !line.is_comment && self.width > 1 && lone_count(&line.cells).is_some());
        let count_at = count_at.filter(|&at| at < below || self.headings.is_empty() || top[at].cells.len() == 1);
        self.promised = count_at.and_then(|at| lone_count(&top[at].cells));
        if self.headings.is_empty() {
            // A row with a typing mistake must be reported, not taken for a title.
            let is_faulty_row =
                |line: &&Line| line.cells.len() == self.width && line.numbers() * 2 > self.numeric.len();
            self.first_row -= top.iter().rev().take_while(is_faulty_row).count();
        } else {
            self.first_row = below.max(count_at.map_or(0, |at| at + 1));
        }
    }
}
