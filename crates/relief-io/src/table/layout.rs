//! Finding a table's separator, headings and first row from its first lines.

use super::cells::{BLANKS, Cell, cells_of, decimals, read_either};
use super::decimal::DecimalMarks;
use super::heading::{Certainty, Heading, HeadingUnit};
use crate::DecimalMark;
use crate::text::words;

const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];
/// Lines above the first row among which headings are sought.
const LINES_OF_TOP: usize = 100;
/// Rows that must agree on their decimals before a last row with fewer counts as cut short.
const ROWS_THAT_AGREE: usize = 50;

/// What follows the `#` of a cell whose formula failed, which begins no comment.
const SPREADSHEET_ERRORS: &[&str] =
    &["N/A", "NV", "DIV/0!", "VALUE!", "WERT!", "VALEUR!", "REF!", "BEZUG!", "NAME?", "NOM?", "NUM!", "ZAHL!", "NULL!"];

pub(super) struct Layout {
    pub separator: u8,
    /// Empty if the table has none.
    pub headings: Vec<Heading>,
    /// Whether only blanks part them, so that one of two words would shift all that follow.
    pub headings_are_words: bool,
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
    pub decimal: DecimalMarks,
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

    /// Whether some cell holds two numbers with only blanks between them.
    fn has_crowded_cell(&self) -> bool {
        let is_number = |word| matches!(read_either(word), Cell::Number(_));
        let is_crowded =
            |cell| words(cell).zip(words(cell).skip(1)).any(|(word, next)| is_number(word) && is_number(next));
        self.cells.iter().zip(&self.kinds).any(|(cell, kind)| *kind == Cell::Text && is_crowded(cell))
    }

    /// Its headings over `width` columns, and whether only blanks part them. A comment may separate them otherwise
    /// than the rows do.
    fn headings(&self, separator: u8, width: usize) -> (Vec<Heading>, bool) {
        let others = SEPARATORS.into_iter().filter(|_| self.cells.len() == 1);
        let separator = others.into_iter().find(|&other| cells_of(self.text, other).len() > 1).unwrap_or(separator);
        let mut cells: Vec<Vec<u8>> = Vec::new();
        for cell in cells_of(self.text, separator) {
            let is_open =
                |name: &[u8]| name.iter().rfind(|byte| b"([])".contains(byte)).is_some_and(|byte| b"([".contains(byte));
            match cells.last_mut() {
                Some(name) if separator == BLANKS && (matches!(cell, [b'(' | b'[', ..]) || is_open(name)) => {
                    name.extend(b" ".iter().chain(cell))
                }
                // A label, as in "Columns: x y z".
                None if separator == BLANKS && cell.ends_with(b":") => {}
                _ => cells.push(cell.to_vec()),
            }
        }
        if separator == BLANKS && cells.len() > width {
            // In a report with aligned columns, one blank stands within a heading and more between two.
            let text = String::from_utf8_lossy(self.text).replace('\t', "  ");
            let aligned: Vec<&str> = text.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect();
            if aligned.len() == width {
                cells = aligned.into_iter().map(Vec::from).collect();
            }
        }
        (cells.iter().map(|cell| Heading::new(cell)).collect(), separator == BLANKS)
    }

    fn is_filled(&self) -> bool {
        self.cells.iter().any(|cell| !cell.is_empty())
    }
}

/// Whether headings only count the columns, as `V1, V2, V3` or `field_1, field_2, field_3` do.
fn are_placeholders(headings: &[Heading]) -> bool {
    let first_number = usize::from(headings.first().is_some_and(|first| !first.text.ends_with('0')));
    let stem = |(at, heading): (usize, &Heading)| {
        heading.text.strip_suffix(&(at + first_number).to_string()).map(str::to_owned)
    };
    let stems: Option<Vec<String>> = headings.iter().enumerate().map(stem).collect();
    stems.is_some_and(|stems| stems.windows(2).all(|pair| pair[0] == pair[1]))
        && headings.iter().all(|heading| heading.role().is_none())
}

/// The most frequent value; of those equally frequent, the largest.
fn mode(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

/// The separator that frees most numbers.
fn separator_of(sample: &[&[u8]]) -> u8 {
    let tried = SEPARATORS
        .map(|separator| (separator, sample.iter().map(|line| Line::new(line, separator)).collect::<Vec<_>>()));
    let count = |lines: &[Line], counts: fn(&Line) -> bool| {
        lines.iter().filter(|line| line.numbers() >= 2 && counts(line)).count()
    };
    // Blanks also free the numbers in names and notes, such as "STN 4", so any other that parts the rows well is first.
    let [others @ .., (_, by_blanks)] = &tried;
    let is_parted_otherwise =
        others.iter().any(|(_, lines)| 2 * count(lines, |line| !line.has_crowded_cell()) > count(by_blanks, |_| true));
    let score = |(_, lines): &&(u8, Vec<Line>)| {
        let rows = lines.iter().filter(|line| line.numbers() >= 2);
        (
            rows.clone().next().is_some(),
            rows.map(Line::score).sum::<isize>(),
            lines.iter().map(Line::numbers).sum::<usize>(),
        )
    };
    let candidates = if is_parted_otherwise { &others[..] } else { &tried[..] };
    candidates.iter().rev().max_by_key(score).map_or(BLANKS, |best| best.0)
}

impl Layout {
    pub fn of(sample: &[&[u8]], decimal: Option<DecimalMark>) -> Self {
        let separator = separator_of(sample);
        let lines: Vec<Line> = sample.iter().map(|line| Line::new(line, separator)).collect();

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

        let rows = lines[first_row..].iter().filter(|line| !line.is_comment);
        let cells_in = |column: usize| {
            let cells = rows.clone().filter_map(|line| line.cells.get(column).copied());
            if numeric.binary_search(&column).is_ok() { cells.collect() } else { Vec::new() }
        };
        let decimal = DecimalMarks::of(&(0..width).map(cells_in).collect::<Vec<_>>(), separator, decimal);

        let ends = full_rows
            .iter()
            .filter_map(|line| Some(decimals(line.cells.last().filter(|_| line.is_number(line.cells.len() - 1))?)));
        let mut ends: Vec<usize> = ends.collect();
        ends.pop();
        let last_decimals =
            ends.first().copied().filter(|first| ends.len() >= ROWS_THAT_AGREE && ends.iter().all(|end| end == first));

        let mut layout = Self {
            separator,
            headings: Vec::new(),
            headings_are_words: false,
            heading_line: Vec::new(),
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
        let below = self.read_headings(top, sample);
        let count_at =
            top.iter().rposition(|line| !line.is_comment && self.width > 1 && lone_count(&line.cells).is_some());
        let count_at = count_at.filter(|&at| at < below || self.headings.is_empty() || top[at].cells.len() == 1);
        self.promised = count_at.and_then(|at| lone_count(&top[at].cells));
        if below == 0 {
            // A row with a typing mistake, or with a name where others have a number, must not be taken for a title.
            let is_row = |line: &&Line| {
                let numbers = self.numeric.iter().filter(|&&column| line.is_number(column)).count();
                numbers * 2 > self.numeric.len() && (line.cells.len() == self.width || numbers >= 3)
            };
            self.first_row -= top.iter().rev().take_while(is_row).count();
        } else {
            self.first_row = below.max(count_at.map_or(0, |at| at + 1));
        }
        if are_placeholders(&self.headings) {
            self.headings.clear();
        }
    }

    /// Finds the headings and any row of units, and returns the index of the line below them, or 0.
    fn read_headings(&mut self, top: &[Line], sample: &[&[u8]]) -> usize {
        let last_text = top.iter().rposition(|line| line.is_filled() && line.numbers() == 0);
        let candidates = top.iter().enumerate().rev().take(LINES_OF_TOP).filter_map(|(index, line)| {
            let (headings, are_words) = line.headings(self.separator, self.width);
            let known = headings.iter().filter(|heading| heading.certainty <= Certainty::Likely).count();
            let fits = headings.len() == self.width;
            let is_named = known >= 2 && (fits || (known * 2 > headings.len() && line.numbers() == 0));
            // A title is no row of headings, though a spreadsheet pads it or it has as many words as there are columns.
            let is_padded = headings.iter().filter(|heading| heading.text.is_empty()).count() * 2 >= headings.len();
            let stands_apart =
                are_words && (self.separator != BLANKS || top.get(index + 1).is_some_and(|next| !next.is_filled()));
            let is_title = known == 0 && (is_padded || stands_apart);
            let is_plain = fits && Some(index) == last_text && !line.is_comment && !is_title;
            let spans_columns = known >= 2 && !are_words && headings.len() > self.numeric.len() && line.numbers() == 0;
            (is_named || is_plain || spans_columns).then_some((known, index, headings, are_words))
        });
        let Some((_, index, headings, are_words)) = candidates.max_by_key(|&(known, index, ..)| (known, index)) else {
            return 0;
        };
        self.headings = headings;
        self.headings_are_words = are_words;
        self.heading_line = sample[index].to_vec();
        // Of headings in two rows, some may stand in the upper alone.
        if let Some(above) = index.checked_sub(1).filter(|_| !are_words).map(|above| &top[above]) {
            for (heading, cell) in
                self.headings.iter_mut().zip(&above.cells).filter(|(heading, _)| heading.text.is_empty())
            {
                *heading = Heading::new(cell);
            }
        }
        let has_row_below = top.get(index + 1).is_some_and(|line| line.numbers() == 0 && self.read_units(line));
        index + 1 + usize::from(has_row_below)
    }

    /// Takes the units from a row of them, and tells whether the line is one, or a rule of dashes.
    fn read_units(&mut self, line: &Line) -> bool {
        let units: Vec<HeadingUnit> =
            self.headings.iter().zip(&line.cells).map(|(heading, cell)| heading.unit_below(cell)).collect();
        let is_units = units.iter().any(|unit| matches!(unit, HeadingUnit::Known(_)));
        for ((heading, unit), cell) in self.headings.iter_mut().zip(units).zip(&line.cells).filter(|_| is_units) {
            if heading.unit == HeadingUnit::Unstated {
                if unit == HeadingUnit::Unknown {
                    heading.text = format!("{} ({})", heading.text, Heading::new(cell).text);
                }
                heading.unit = unit;
            }
        }
        is_units || line.cells.iter().all(|cell| cell.iter().all(|&byte| byte == b'-'))
    }
}
