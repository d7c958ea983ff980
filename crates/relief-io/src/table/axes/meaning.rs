//! What the axes' numbers mean: lengths or degrees, in which unit, and upward or downward.

use super::{Evidence, Purpose};
use crate::georeference::{Stored, is_lonlat};
use crate::table::heading::HeadingUnit;
use crate::table::vocabulary::{Measure, Role};
use crate::{Error, Result};

impl Evidence<'_> {
    /// What the headings over these columns say of units and directions.
    pub(super) fn meaning(&self, [x, y, z]: [Option<usize>; 3], is_chosen: bool) -> Result<Stored> {
        let table = self.table;
        let named = |column| table.heading(column).and_then(|heading| heading.named);
        let unit = |column| table.heading(column).map(|heading| &heading.unit);
        let says_degrees = |column| match unit(column) {
            Some(HeadingUnit::Known(Measure::Degrees(1.0))) => true,
            Some(HeadingUnit::Known(Measure::Metres(_))) => false,
            _ => matches!(named(column), Some(Role::Longitude | Role::Latitude)),
        };
        let mut stored = Stored { vertical: table.metres(z)?, ..Stored::default() };
        if let (Some(x), Some(y)) = (x, y)
            && says_degrees(Some(x))
        {
            for column in [x, y] {
                table.unit(Some(column), "deg", |measure| (measure == Measure::Degrees(1.0)).then_some(()))?;
            }
            let is_reversed = named(Some(x)) == Some(Role::Latitude) && named(Some(y)) == Some(Role::Longitude);
            let rows = table.sample(&if is_reversed { [y, x] } else { [x, y] });
            // One faulty row among degrees is reported by its line.
            stored.degrees =
                rows.is_empty() || 2 * rows.iter().filter(|row| is_lonlat([row[0], row[1]])).count() >= rows.len();
            if stored.degrees && is_reversed {
                return Err(Error::new("`columns` names latitude as x", "name longitude first, then latitude"));
            }
            if !stored.degrees && !is_chosen {
                return Err(self.refusal_of_false_degrees([Some(x), Some(y), z]));
            }
        } else {
            let metres = [table.metres(x)?, table.metres(y)?];
            if matches!(metres, [Some(x), Some(y)] if x != y) {
                return Err(table.error("x and y are in different units", "convert one of the two columns"));
            }
            stored.horizontal = metres[0].or(metres[1]);
        }
        // `depth` may be meant for the ground under a path.
        let is_asked = self.options.depth && (self.purpose != Purpose::Poses || is_chosen);
        stored.downward = is_asked || named(z) == Some(Role::Depth);
        if let Some(z) = z.filter(|_| stored.downward && !is_asked && self.purpose == Purpose::Points) {
            self.check_sign_of_depths(z)?;
        }
        Ok(stored)
    }

    fn refusal_of_false_degrees(&self, columns: [Option<usize>; 3]) -> Error {
        let numbers: Vec<String> = columns.iter().flatten().map(|column| (column + 1).to_string()).collect();
        let if_lengths = match self.purpose {
            Purpose::Poses => "head them x and y".to_owned(),
            _ => format!("give `columns={}`", numbers.join(",")),
        };
        let labels = self.table.labels(&columns[..2].iter().flatten().copied().collect::<Vec<_>>());
        let way_out = format!("convert them to decimal degrees, or if they are lengths {if_lengths}");
        self.table.error(format!("the numbers in {labels} cannot be degrees"), way_out)
    }

    /// Some programs write heights, below zero, under the heading `depth`.
    fn check_sign_of_depths(&self, column: usize) -> Result<()> {
        let depths = self.table.sample(&[column]).concat();
        let is_down = self.table.layout.headings[column].name == "down";
        if is_down || depths.iter().any(|&depth| depth > 0.0) || depths.iter().all(|&depth| depth == 0.0) {
            return Ok(());
        }
        Err(self.table.error(
            format!("the first depths in {} are all negative, so they may count upward", self.table.label(column)),
            "head the column z if they do, or give `depth` if they count downward",
        ))
    }
}
