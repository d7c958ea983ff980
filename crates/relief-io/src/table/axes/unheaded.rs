//! The axes of a table without headings: its first columns, unless its first rows cast doubt on that.

use super::{Evidence, Purpose};
use crate::table::cells::{self, Cell};
use crate::{Error, Result};

/// Over this many rows, a column that rises in even steps while the next wanders is a clock's.
const ROWS_OF_CLOCK: usize = 10;
/// Seconds since 1970 are above this, and no coordinate on Earth is, short of millimetres.
const UNIX_TIME: f64 = 1e9;

impl Evidence<'_> {
    pub(super) fn unheaded(&self) -> Result<[Option<usize>; 3]> {
        self.check_enough_numbers()?;
        let table = self.table;
        let numeric = &table.layout.numeric;
        let needed = self.purpose.needed();
        if needed == 3 && self.may_be_split_at_decimal_commas() {
            return Err(table.error(
                "six whole numbers between commas may be three with decimal commas",
                "if so, save it with semicolons between them; if not, give `columns=1,2,3`",
            ));
        }
        let rows: Vec<Vec<&[u8]>> = table.sample_cells().filter(|cells| cells.len() > 1).collect();
        let holds = |column: usize, is_kind: fn(Cell) -> bool| {
            rows.iter().any(|cells| cells.get(column).is_some_and(|cell| is_kind(cells::read_either(cell))))
        };
        let filled: Vec<usize> =
            (0..table.layout.width).filter(|&at| holds(at, |cell| cell != Cell::Missing)).collect();
        let leading = &numeric[..needed];
        if filled.len() > needed {
            let first = filled[0];
            let is_named = holds(first, |cell| cell == Cell::Text) || self.may_begin_with_point_numbers();
            let coordinates_follow = filled[1..=needed].iter().all(|column| numeric.contains(column));
            if is_named && coordinates_follow {
                return Err(self.refusal_of_named_points(&filled));
            }
            if filled[..needed] != *leading {
                return Err(self.refusal(format!("nothing says which of {} hold the coordinates", table.describe())));
            }
        }
        Ok([0, 1, 2].map(|axis| leading.get(axis).copied()))
    }

    fn refusal_of_named_points(&self, filled: &[usize]) -> Error {
        let needed = self.purpose.needed();
        let by_number =
            |order: [usize; 3]| order.map(|at| filled.get(at).map_or(0, |at| at + 1).to_string())[..needed].join(",");
        let [north_first, east_first] = match filled {
            [0, 1, 2, 3, ..] if needed == 3 => ["PNEZD".to_owned(), "PENZD".to_owned()],
            _ => [by_number([2, 1, 3]), by_number([1, 2, 3])],
        };
        let mut way_out =
            format!("give `columns={north_first}` if north comes first, or `columns={east_first}` if east");
        if self.table.layout.numeric.contains(&filled[0]) {
            way_out += &format!(", or `columns={}` if the first column is x", by_number([0, 1, 2]));
        }
        let cause = "it has no headings and may begin with the points' names or times, so north and east could be either way round";
        self.table.error(cause, way_out)
    }

    /// Whether the first column of numbers holds whole ones that only rise, only fall, or stand beside fractions; or
    /// else times.
    fn may_begin_with_point_numbers(&self) -> bool {
        let numeric = &self.table.layout.numeric;
        let rows = self.table.sample(&numeric[..numeric.len().min(3)]);
        let is_whole = |at: usize| rows.iter().all(|row| row[at].fract() == 0.0);
        let steps = |at: usize| rows.windows(2).map(move |pair| pair[1][at] - pair[0][at]);
        let is_still = |at: usize| steps(at).all(|step| step == 0.0);
        let is_even =
            |at: usize| steps(at).zip(steps(at).skip(1)).all(|(step, next)| (step - next).abs() <= 1e-6 * step.abs());
        let is_ordered = rows.len() > 1 && (steps(0).all(|step| step > 0.0) || steps(0).all(|step| step < 0.0));
        // x also rises along the first row of a wide grid and along a profile, but then no easting follows y.
        let is_line = if self.purpose == Purpose::Points { is_still(1) } else { is_even(1) };
        let runs_along_line =
            numeric.len() >= 3 && is_even(0) && is_line && (is_still(2) && is_still(1) || !is_even(2));
        let is_clock =
            is_ordered && rows.len() >= ROWS_OF_CLOCK && ((is_even(0) && !is_even(1)) || rows[0][0] > UNIX_TIME);
        is_clock || (is_whole(0) && (!is_whole(1) || is_ordered && !runs_along_line))
    }

    fn may_be_split_at_decimal_commas(&self) -> bool {
        let layout = &self.table.layout;
        let is_split = |row: &Vec<f64>| {
            row.iter().enumerate().all(|(at, part)| part.fract() == 0.0 && (at % 2 == 0 || *part >= 0.0))
        };
        layout.separator == b','
            && layout.width == 6
            && layout.numeric.len() == 6
            && self.table.sample(&layout.numeric).iter().all(is_split)
    }
}
