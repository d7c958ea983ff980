//! Cutting a line into cells, and reading the number in one.

use std::ops::Range;

use crate::DecimalMark;
use crate::ahead::Rest;
use crate::text::decode;

/// Stands for any run of blanks.
pub(super) const BLANKS: u8 = b' ';

/// Replaces `cells` with the trimmed, unquoted cells of `line`. Returns false if a quote is left open.
#[inline]
pub(super) fn split(line: &[u8], separator: u8, cells: &mut Vec<Range<usize>>) -> bool {
    cells.clear();
    let is_padding = |byte: u8| byte <= b' ' && (byte != separator || separator == BLANKS);
    let ends_cell = |byte: u8| byte == separator || (separator == BLANKS && byte <= b' ');
    let mut at = 0;
    loop {
        while at < line.len() && is_padding(line[at]) {
            at += 1;
        }
        if at == line.len() && separator == BLANKS {
            return true;
        }
        let start = at;
        let mut quoted = None;
        if line.get(at) == Some(&b'"') {
            let Some(close) = closing_quote(line, at + 1) else {
                cells.push(at + 1..line.len());
                return false;
            };
            quoted = Some(at + 1..close);
            at = close;
        }
        while at < line.len() && !ends_cell(line[at]) {
            at += 1;
        }
        let mut cell = quoted.unwrap_or(start..at);
        while !cell.is_empty() && line[cell.end - 1] <= b' ' {
            cell.end -= 1;
        }
        cells.push(cell);
        if at == line.len() {
            return true;
        }
        at += 1;
    }
}

/// The numbers in a row of plain, unquoted cells. `slots` says for each column which of the numbers it holds, and
/// `marks` the decimal mark of each number.
#[inline]
pub(super) fn plain_row(
    line: &[u8],
    separator: u8,
    marks: [Option<u8>; 3],
    slots: &[Option<usize>],
) -> Option<[f64; 3]> {
    let mut rest = Rest(line);
    let mut values = [0.0; 3];
    rest.pass(|byte| byte == b' ');
    for (column, slot) in slots.iter().enumerate() {
        match *slot {
            Some(slot) => values[slot] = rest.number(marks[slot])?,
            None => {
                let length = rest.pass(|byte| byte >= b' ' && byte != separator && byte != b'"');
                (length > 0 || separator != BLANKS).then_some(())?;
            }
        }
        if separator == BLANKS {
            rest.gap()?;
        } else if column + 1 < slots.len() {
            rest.0 = rest.0.strip_prefix(&[separator])?;
            rest.pass(|byte| byte == b' ');
        }
    }
    rest.end().map(|()| values)
}

fn closing_quote(line: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = from + memchr::memchr(b'"', &line[from..])?;
        if line.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        from = at + 2;
    }
}

pub(super) fn cells_of(line: &[u8], separator: u8) -> Vec<&[u8]> {
    let mut cells = Vec::new();
    split(line, separator, &mut cells);
    cells.into_iter().map(|cell| &line[cell]).collect()
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    /// Nothing, a value that is not finite, or one of the ways to write "no value".
    Missing,
    Text,
}

/// Reads a cell. The mark that is not `decimal` may only group thousands.
#[inline]
pub(super) fn read(cell: &[u8], decimal: DecimalMark) -> Cell {
    let plain = match decimal {
        DecimalMark::Point => fast_float2::parse::<f64, _>(cell).ok(),
        DecimalMark::Comma => with_comma(cell),
    };
    match plain {
        Some(value) if value.is_finite() => Cell::Number(value),
        None if !cell.is_empty() => read_slowly(cell, decimal),
        _ => Cell::Missing,
    }
}

/// A number with a decimal comma and nothing else unusual.
#[inline]
fn with_comma(cell: &[u8]) -> Option<f64> {
    let mut swapped = [0; 32];
    let swapped = swapped.get_mut(..cell.len())?;
    for (to, &from) in swapped.iter_mut().zip(cell) {
        *to = if from == b',' || from == b'.' { from ^ b',' ^ b'.' } else { from };
    }
    fast_float2::parse(swapped).ok()
}

fn read_slowly(cell: &[u8], decimal: DecimalMark) -> Cell {
    let text = decode(cell);
    let text = text.trim().trim_start_matches('\'').trim_end_matches(['\'', '°']);
    let (mark, group) = if decimal == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    // U+FFFD is a code page's no-break space, in a table whose first rows were all ASCII.
    let is_group =
        |c: char| c == group || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' | '\u{fffd}');
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let mut groups = whole.trim_start_matches(['-', '+', '−']).split(is_group);
    let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    let grouped_well = !whole.contains(is_group) || (leads && groups.all(|group| group.len() == 3));
    if grouped_well && !fraction.contains(is_group) {
        let plain = text.chars().filter(|&c| !is_group(c)).map(|c| match c {
            '−' => '-',
            ',' => '.',
            // Fortran's exponent.
            'D' | 'd' => 'e',
            _ => c,
        });
        if let Ok(value) = fast_float2::parse::<f64, _>(String::from_iter(plain)) {
            return if value.is_finite() { Cell::Number(value) } else { Cell::Missing };
        }
    }
    const NO_VALUE: &[&str] =
        &["", "-", "--", "–", "—", "?", ".", "na", "n/a", "n.a.", "<na>", "null", "none", "nodata", "\\n"];
    let spreadsheet_error = text.starts_with('#') || text.contains(".#") || text.ends_with("(ind)");
    if spreadsheet_error || NO_VALUE.iter().any(|word| text.eq_ignore_ascii_case(word)) {
        Cell::Missing
    } else {
        Cell::Text
    }
}

/// Reads a cell with whichever decimal mark makes it a number.
pub(super) fn read_either(cell: &[u8]) -> Cell {
    match read(cell, DecimalMark::Point) {
        Cell::Text => read(cell, DecimalMark::Comma),
        found => found,
    }
}

/// How many characters follow a number's decimal mark.
pub(super) fn decimals(cell: &[u8]) -> usize {
    cell.iter().rev().position(|byte| b".,".contains(byte)).unwrap_or(0)
}

/// The only decimal mark with which the cell is a number.
pub(super) fn proves(cell: &[u8]) -> Option<DecimalMark> {
    match (read(cell, DecimalMark::Point), read(cell, DecimalMark::Comma)) {
        (Cell::Number(_), Cell::Text) => Some(DecimalMark::Point),
        (Cell::Text, Cell::Number(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use relief::random::Random;

    use super::*;

    #[test]
    fn a_plain_row_has_the_numbers_of_its_cells() {
        let mut random = Random::new(1);
        let mut taken = 0;
        for round in 0..100_000 {
            let separator = b",;\t "[round % 4];
            let (decimal, mark) = [(DecimalMark::Point, b'.'), (DecimalMark::Comma, b',')][usize::from(round % 8 > 4)];
            let mut line = [b"1.5".as_slice(), b"-20", b"a", b"3"].join(&separator);
            line[1] = mark;
            for _ in 0..random.below(3) {
                line.insert(random.below(line.len() + 1), b",;\t \"e.-7\0"[random.below(10)]);
            }
            let Some(values) = plain_row(&line, separator, [Some(mark); 3], &[Some(2), Some(0), None, Some(1)]) else {
                continue;
            };
            let found: Vec<Cell> = cells_of(&line, separator).into_iter().map(|cell| read(cell, decimal)).collect();
            assert_eq!((found.len(), [found[1], found[3], found[0]]), (4, values.map(Cell::Number)), "{line:?}");
            taken += 1;
        }
        assert!(taken > 33_000);
    }

    #[test]
    fn thousands_are_grouped_only_in_threes() {
        let point = |text: &str| read(text.as_bytes(), DecimalMark::Point);
        let comma = |text: &str| read(text.as_bytes(), DecimalMark::Comma);
        assert_eq!([point("1,200.5"), comma("1.200,5"), comma("1\u{a0}200,5")], [Cell::Number(1200.5); 3]);
        assert_eq!([point("1,5"), point("0,125"), comma("1.25"), point("1 2"), point("12.3.2021")], [Cell::Text; 5]);
        assert_eq!([point("−2"), point("-0.2D1")], [Cell::Number(-2.0); 2]);
        assert_eq!([point("#N/A"), point("inf"), comma("NaN")], [Cell::Missing; 3]);
    }
}
