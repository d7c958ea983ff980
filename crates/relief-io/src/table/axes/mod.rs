//! The one place that decides which columns are x, y and z, and what their numbers mean.
//!
//! The evidence is, in this order: the option `columns`; the headings; and in a table without headings, the first
//! rows. Weaker evidence never fills in for stronger that falls short: the table is refused instead.

mod headed;
mod meaning;
mod unheaded;

use super::Table;
use super::heading::{Certainty, Heading, HeadingUnit};
use super::vocabulary::Role;
use crate::georeference::Stored;
use crate::{Error, ReadOptions, Result};

const AXES: [&str; 3] = ["x", "y", "z"];

/// What a table is read for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    /// x, y and z.
    Points,
    /// x and y.
    QueryPoints,
    /// Whichever of the three it has.
    Poses,
}

impl Purpose {
    fn needed(self) -> usize {
        match self {
            Self::Points => 3,
            Self::QueryPoints => 2,
            Self::Poses => 0,
        }
    }

    fn way_out(self) -> &'static str {
        match self {
            Self::Points => "name x, y and z with `columns=A,B,C`, by heading or by number",
            Self::QueryPoints => "name x and y with `columns=A,B`, by heading or by number",
            Self::Poses => "head the columns of the position x, y and z, and no others so",
        }
    }
}

/// The columns of a position.
pub(super) struct Axes {
    /// Those of x, y and z.
    pub columns: [Option<usize>; 3],
    pub stored: Stored,
}

/// The columns of east, north and height in a survey order such as `PNEZD`.
pub(crate) fn survey_order(order: &str) -> Option<[Option<usize>; 3]> {
    let order = order.trim().to_ascii_uppercase();
    let find = |letters: [char; 2]| order.find(letters).filter(|&at| order.rfind(letters) == Some(at));
    let columns = [find(['E', 'X']), find(['N', 'Y']), find(['Z', 'H'])];
    let is_sound = order.chars().all(|letter| "PNEZDXYHC".contains(letter));
    let has_one_height = columns[2].is_some() || !order.contains(['Z', 'H']);
    (is_sound && columns[0].is_some() && columns[1].is_some() && has_one_height).then_some(columns)
}

impl Axes {
    pub fn of(table: &Table, options: &ReadOptions, purpose: Purpose) -> Result<Self> {
        let evidence = Evidence { table, options, purpose };
        // Headings that say nothing of units or directions need not fit, if the columns are picked without them.
        let is_mute = |heading: &Heading| {
            heading.unit == HeadingUnit::Unstated
                && !matches!(heading.named, Some(Role::Depth | Role::Longitude | Role::Latitude))
        };
        let is_by_number = options.columns.len() == 1
            || options.columns.len() >= purpose.needed().max(1)
                && options.columns.iter().all(|name| name.trim().parse::<usize>().is_ok());
        if !(is_by_number && purpose != Purpose::Poses && table.layout.headings.iter().all(is_mute)) {
            table.check_headings_fit()?;
        }
        let chosen = evidence.chosen()?;
        let mut columns = match chosen {
            Some(columns) => columns,
            None if purpose == Purpose::Poses || !table.layout.headings.is_empty() => evidence.headed()?,
            None => evidence.unheaded()?,
        };
        if purpose == Purpose::QueryPoints {
            columns[2] = None;
        }
        Ok(Self { columns, stored: evidence.meaning(columns, chosen.is_some())? })
    }
}

struct Evidence<'a> {
    table: &'a Table,
    options: &'a ReadOptions,
    purpose: Purpose,
}

impl Evidence<'_> {
    fn refusal(&self, cause: impl Into<String>) -> Error {
        self.table.error(cause, self.purpose.way_out())
    }

    /// The columns that the option picks, unless it is meant for another of the command's tables.
    fn chosen(&self) -> Result<Option<[Option<usize>; 3]>> {
        let names = &self.options.columns;
        if names.is_empty() {
            return Ok(None);
        }
        let picked = self.picked();
        let has_own = self.table.has_any(Role::is_position);
        let is_for_another = match self.purpose {
            Purpose::Points | Purpose::QueryPoints if names.len() == 1 => {
                self.order_is_for_another(picked.as_ref().ok())
            }
            Purpose::Points => false,
            Purpose::QueryPoints => picked.is_err() && (has_own || self.table.layout.numeric.len() == 2),
            Purpose::Poses => picked.as_ref().map_or(true, |columns| {
                let is_by_heading = names.len() > 1 && names.iter().all(|name| name.trim().parse::<usize>().is_err());
                let is_free = |&column| self.table.heading(column).is_none_or(|heading| heading.role().is_none());
                !is_by_heading && (has_own || !columns.iter().all(is_free))
            }),
        };
        if is_for_another {
            return self.table.check_headings_fit().map(|()| None);
        }
        picked.map(Some)
    }

    /// A survey order may swap the x and y that headings name, but one that picks other columns has another shape.
    fn order_is_for_another(&self, picked: Option<&[Option<usize>; 3]>) -> bool {
        let table = self.table;
        if table.layout.headings.is_empty() {
            let begins_with_fractions = table.sample(&[0]).iter().any(|row| row[0].fract() != 0.0);
            let skips_first = picked.is_none_or(|columns| !columns.contains(&Some(0)));
            return self.purpose == Purpose::QueryPoints
                && (picked.is_none() || (begins_with_fractions && skips_first));
        }
        self.headed().is_ok_and(|[x, y, _]| {
            picked.is_none_or(|columns| !columns[..2].contains(&x) || !columns[..2].contains(&y))
        })
    }

    fn picked(&self) -> Result<[Option<usize>; 3]> {
        let mut columns = [None; 3];
        match &self.options.columns[..] {
            [order] => {
                columns = survey_order(order).unwrap_or_default();
                let width = self.table.layout.width;
                if columns.iter().take(self.purpose.needed().max(2)).flatten().any(|&column| column >= width) {
                    return Err(self.refusal(format!("the order {order} does not fit {}", self.table.describe())));
                }
            }
            names => {
                for (axis, name) in names.iter().enumerate().take(3) {
                    let column = Some(self.picked_column(name.trim())?);
                    if columns.contains(&column) {
                        return Err(self.refusal(format!("`columns` names column {name} twice")));
                    }
                    columns[axis] = column;
                }
            }
        }
        if columns[2].is_none() && self.purpose == Purpose::Points {
            columns[2] = self.vertical(columns[0])?.filter(|&z| !columns.contains(&Some(z)));
            if columns[2].is_none() {
                return Err(self.refusal("`columns` names no column of heights, and no heading does"));
            }
        }
        Ok(columns)
    }

    /// The column that a number, a heading, a heading without its unit, or another name for it stands for.
    fn picked_column(&self, name: &str) -> Result<usize> {
        let headings = &self.table.layout.headings;
        let width = self.table.layout.width.max(headings.len());
        let bare = |text: &str| text.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase();
        let column = match name.parse::<usize>() {
            Ok(number) => (1..=width).contains(&number).then(|| number - 1),
            Err(_) => (headings.iter().position(|heading| heading.text == name))
                .or_else(|| headings.iter().position(|heading| bare(&heading.text) == bare(name))),
        };
        let wanted = Heading::new(name.as_bytes());
        let synonyms = match wanted.role() {
            Some(role) if column.is_none() && wanted.certainty == Certainty::Plain => self.table.candidates(role),
            _ => Vec::new(),
        };
        let column = column.or(self.table.surest(&synonyms, self.purpose.way_out())?);
        column.ok_or_else(|| self.refusal(format!("there is no column {name} among {}", self.table.describe())))
    }

    fn check_enough_numbers(&self) -> Result<()> {
        let needed = self.purpose.needed();
        if self.table.layout.numeric.len() >= needed {
            return Ok(());
        }
        Err(self.table.error(
            format!("it has no rows of {needed} numbers"),
            format!("give a table with the columns {}, or a file in another format", AXES[..needed].join(",")),
        ))
    }
}
