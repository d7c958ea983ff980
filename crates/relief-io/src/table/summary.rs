//! Rows that sum a table up, such as a spreadsheet's `Total` or `Average`. They have numbers, but are no data.

use super::cells::{BLANKS, cells_of};
use super::{Table, layout};
use crate::Result;
use crate::text::quote;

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
/// Labels that could name a point too, so they are refused unless they stand below the last row of data.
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
    "sd",
    "sigma",
    "stdev",
    "stddev",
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
/// What may follow a label.
const ENDINGS: [&str; 6] = [" value", " values", " error", " dev", " deviation", " residual"];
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
    let parts = |byte: u8| if separator == BLANKS { byte == b'-' } else { byte == separator };
    let ends = |&byte: &u8| byte.is_ascii_digit() || byte == b'(' || parts(byte);
    let (cell, rest) = line[start..].split_at(line[start..].iter().position(ends)?);
    let is_whole = rest[0] == b'(' || if separator == BLANKS { cell[cell.len() - 1] <= b' ' } else { parts(rest[0]) };
    let cell = Some(trimmed(cell)).filter(|_| is_whole)?;
    let without = |ending: &&str| {
        let (stem, end) = cell.split_at(cell.len().checked_sub(ending.len())?);
        end.eq_ignore_ascii_case(ending.as_bytes()).then(|| trimmed(stem))
    };
    let stem = ENDINGS.iter().find_map(without).unwrap_or(cell);
    let is_among = |words: &[&str]| {
        words.iter().any(|word| [cell, stem].iter().any(|own| word.as_bytes().eq_ignore_ascii_case(own)))
    };
    if is_among(TOTALS) { Some(Label::Total) } else { is_among(STATISTICS).then_some(Label::Statistic) }
}

fn trimmed(cell: &[u8]) -> &[u8] {
    &cell[..cell.iter().rposition(|byte| !b" \t\":.".contains(byte)).map_or(0, |last| last + 1)]
}

impl Table {
    /// Whether the present row is a summary. Each row of query points gets an answer, so none of those is.
    #[inline]
    pub(super) fn is_summary(&mut self) -> Result<bool> {
        match label(&self.row, self.layout.separator).filter(|_| !self.keeps_empty_rows) {
            Some(Label::Statistic) if !self.is_in_footer => self.enter_footer().map(|()| true),
            label => Ok(label.is_some() || self.is_in_footer),
        }
    }

    /// Refuses the present row unless only summaries and remarks follow.
    #[cold]
    fn enter_footer(&mut self) -> Result<()> {
        let separator = self.layout.separator;
        for nth in 0..LINES_OF_FOOTER {
            if nth == self.pending.len() {
                let Some(line) = self.bytes.line()?.map(<[u8]>::to_vec) else {
                    self.is_in_footer = true;
                    return Ok(());
                };
                self.pending.push_back((self.bytes.line_number(), line));
            }
            let (_, line) = &self.pending[nth];
            let is_data = layout::comment(line).is_none() && line.iter().any(u8::is_ascii_digit);
            let is_percentile = cells_of(line, separator).first().is_some_and(|cell| cell.ends_with(b"%"));
            if is_data && !is_percentile && label(line, separator).is_none() {
                break;
            }
        }
        let name = (0..self.cells.len()).map(|column| self.cell(column)).find(|cell| !cell.is_empty());
        let cause = format!("{} may label a summary, or name a point", quote(name.unwrap_or_default()));
        Err(self.error(cause, "begin each line of a summary with #, or rename the point"))
    }
}
