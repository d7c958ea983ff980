//! Rows that sum a table up, such as a spreadsheet's `Total` or `Average`. They have numbers, but are no data.

use super::cells::BLANKS;
use super::{Table, layout};
use crate::Result;

/// Labels that name no point, so they mark a summary wherever they stand.
const TOTALS: &[&str] = &[
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sub-total",
    "summe",
    "zwischensumme",
    "gesamt",
    "gesamtergebnis",
    "ergebnis",
    "somme",
    "sous-total",
    "total général",
    "totale",
    "totaal",
    "suma",
    "合計",
    "合计",
];
/// Labels that could name a point too, so they mark a summary only below the last row of data.
const STATISTICS: &[&str] = &[
    "sum",
    "count",
    "mean",
    "average",
    "avg",
    "median",
    "min",
    "max",
    "minimum",
    "maximum",
    "range",
    "rms",
    "rmse",
    "std",
    "stdev",
    "stddev",
    "std dev",
    "std. dev",
    "st. dev",
    "standard deviation",
    "variance",
    "anzahl",
    "mittel",
    "mittelwert",
    "durchschnitt",
    "moyenne",
    "promedio",
    "media",
    "gemiddelde",
    "平均",
];
/// The most lines below the data.
const LINES_OF_FOOTER: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Total,
    Statistic,
}

/// What the first filled cell of a row makes of it.
#[inline]
pub(super) fn label(line: &[u8], separator: u8) -> Option<Label> {
    let start = line.iter().position(|&byte| byte > b' ' && byte != separator && byte != b'"')?;
    if line[start] < b'A' {
        return None;
    }
    // Between blanks a label may have two words, and ends where the numbers begin.
    let ends =
        |byte: &u8| byte.is_ascii_digit() || if separator == BLANKS { *byte == b'-' } else { *byte == separator };
    let (cell, rest) = line[start..].split_at(line[start..].iter().position(ends)?);
    let is_whole = if separator == BLANKS { cell[cell.len() - 1] <= b' ' } else { rest[0] == separator };
    let length = cell.iter().rposition(|byte| !b" \t\":.".contains(byte)).filter(|_| is_whole)? + 1;
    let is_among = |words: &[&str]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(&cell[..length]));
    if is_among(TOTALS) { Some(Label::Total) } else { is_among(STATISTICS).then_some(Label::Statistic) }
}

impl Table {
    /// Whether the present row is a summary. Each row of query points gets an answer, so none of those is.
    #[inline]
    pub(super) fn is_summary(&mut self) -> Result<bool> {
        match label(&self.row, self.layout.separator).filter(|_| !self.keeps_empty_rows) {
            Some(Label::Statistic) => self.is_in_footer(),
            other => Ok(other.is_some()),
        }
    }

    /// Whether only summaries and remarks follow.
    #[cold]
    fn is_in_footer(&mut self) -> Result<bool> {
        for nth in 0..LINES_OF_FOOTER {
            if nth == self.pending.len() {
                let Some(line) = self.bytes.line()?.map(<[u8]>::to_vec) else { return Ok(true) };
                self.pending.push_back((self.bytes.line_number(), line));
            }
            let (_, line) = &self.pending[nth];
            let is_data = layout::comment(line).is_none() && line.iter().any(u8::is_ascii_digit);
            if is_data && label(line, self.layout.separator).is_none() {
                break;
            }
        }
        Ok(false)
    }
}
