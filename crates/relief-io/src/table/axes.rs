//! The one place that decides which columns are x, y and z, and what their numbers mean.
//!
//! The evidence is, in this order: the option `columns`; the headings; and in a table without headings, the first
//! rows. Weaker evidence never fills in for stronger that falls short: the table is refused instead.

use super::Table;
use super::cells::{self, Cell};
use super::heading::{Certainty, Heading, HeadingUnit};
use super::vocabulary::{Measure, Role};
use crate::georeference::{Stored, is_lonlat};
use crate::{Error, ReadOptions, Result};

const AXES: [&str; 3] = ["x", "y", "z"];
/// Over this many rows, a column that rises in even steps while the next wanders is a clock's.
const ROWS_OF_CLOCK: usize = 10;
/// Seconds since 1970 are above this, and no coordinate on Earth is, short of millimetres.
const UNIX_TIME: f64 = 1e9;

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

    fn headed(&self) -> Result<[Option<usize>; 3]> {
        let table = self.table;
        let projected = self.pair([Role::X, Role::Y]);
        let geographic = self.pair([Role::Longitude, Role::Latitude]);
        let is_whole = |pair: &[Vec<usize>; 2]| pair.iter().all(|candidates| !candidates.is_empty());
        let is_vague = |pair: &[Vec<usize>; 2]| table.layout.headings[pair[0][0]].certainty == Certainty::Vague;
        let in_degrees =
            is_whole(&geographic) && (self.options.lonlat || !is_whole(&projected) || is_vague(&projected));
        let [xs, ys] = if in_degrees { geographic } else { projected };
        let x = table.surest(&xs, self.purpose.way_out())?;
        let y = table.surest(&ys, self.purpose.way_out())?;
        let z = if self.purpose == Purpose::QueryPoints { None } else { self.vertical(x.or(y))? };

        let columns = [x, y, z];
        let is_half_placed = !in_degrees && x.is_none() && (table.has(Role::Longitude) || table.has(Role::Latitude));
        let needed = if is_half_placed { self.purpose.needed().max(2) } else { self.purpose.needed() };
        let lacking: Vec<&str> = (0..needed).filter(|&axis| columns[axis].is_none()).map(|axis| AXES[axis]).collect();
        if lacking.is_empty() {
            return Ok(columns);
        }
        self.check_enough_numbers()?;
        Err(self.refusal(format!("no heading among {} names {}", table.describe(), lacking.join(" or "))))
    }

    /// The candidates for x and y. A vague heading counts only beside its like: `Quay N` beside `Quay E`.
    fn pair(&self, roles: [Role; 2]) -> [Vec<usize>; 2] {
        let headings = &self.table.layout.headings;
        let all = roles.map(|role| self.table.candidates(role));
        [0, 1].map(|axis| {
            let has_partner =
                |column: usize| all[1 - axis].iter().any(|&at| headings[at].family == headings[column].family);
            let counts = |&column: &usize| headings[column].certainty < Certainty::Vague || has_partner(column);
            let candidates: Vec<usize> = all[axis].iter().copied().filter(counts).collect();
            // Beside `Grid E` and `Grid N`, a lone `N` is something else.
            let paired: Vec<usize> = candidates.iter().copied().filter(|&column| has_partner(column)).collect();
            let is_lone_letter =
                candidates.first().is_some_and(|&at| headings[at].order > 2 && headings[at].name.len() == 1);
            if is_lone_letter && !paired.is_empty() { paired } else { candidates }
        })
    }

    /// The column of heights or depths that goes with `beside`, the column of x.
    fn vertical(&self, beside: Option<usize>) -> Result<Option<usize>> {
        let table = self.table;
        let headings = &table.layout.headings;
        let beside = table.heading(beside);
        let surest = |role| {
            let is_kin = |&column: &usize| beside.is_some_and(|x| x.family == headings[column].family);
            let mut candidates = table.candidates(role);
            // `Tree Height` is never taken, but it keeps `Ellipsoid Height` from passing for the only height.
            let best = table.heading(candidates.first().copied()).filter(|best| best.certainty < Certainty::Vague);
            let is_namesake = |column: usize| best.is_some_and(|best| best.name == headings[column].name);
            candidates.retain(|column| {
                headings[*column].certainty < Certainty::Vague || is_kin(column) || is_namesake(*column)
            });
            if candidates.iter().any(|column| is_kin(column) && !headings[*column].family.is_empty()) {
                candidates.retain(is_kin);
            }
            // Beside longitude and latitude, a z belongs to some x and y.
            if beside.is_some_and(|x| x.named == Some(Role::Longitude)) && table.has(Role::X) && candidates.len() > 1 {
                candidates.retain(|&column| headings[column].name != "z");
            }
            table.surest(&candidates, self.purpose.way_out())
        };
        let depth = surest(Role::Depth)?;
        if depth.is_some() && self.options.depth && self.purpose != Purpose::Poses {
            return Ok(depth);
        }
        let height = surest(Role::Z)?;
        let (Some(height), Some(depth)) = (height, depth) else { return Ok(height.or(depth)) };
        let is_vehicle_s_z = self.purpose == Purpose::Poses && headings[height].name == "z";
        if is_vehicle_s_z || table.sample_agrees([height, depth], -1.0) {
            return Ok(Some(height));
        }
        let cause = format!("either {} or {} could be z", table.label(height), table.label(depth));
        Err(match self.purpose {
            Purpose::Poses => table.error(cause, "remove the one that is not meant"),
            _ => self.refusal(cause),
        })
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

    fn unheaded(&self) -> Result<[Option<usize>; 3]> {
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

    /// What the headings over these columns say of units and directions.
    fn meaning(&self, [x, y, z]: [Option<usize>; 3], is_chosen: bool) -> Result<Stored> {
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
