//! Tables of points, and of query points.

use relief::geom::Vec3;

use super::Table;
use super::heading::{Heading, Measure, Role};
use crate::ahead::Ahead;
use crate::cloud::{Cloud, Sink};
use crate::georeference::{Context, Conversion, Stored};
use crate::{Error, Metadata, ReadOptions, Result, limits};

const NAME_COLUMNS: &str = "name x, y and z with `columns=A,B,C`, by heading or by number";

impl Table {
    /// The columns of x, y and z that flags or headings name.
    pub(super) fn named_axes(&self, options: &ReadOptions) -> Result<[Option<usize>; 3]> {
        if options.columns.is_empty() { self.headed_axes(options) } else { self.chosen_axes(options) }
    }

    fn chosen_axes(&self, options: &ReadOptions) -> Result<[Option<usize>; 3]> {
        let mut axes = [None; 3];
        for (axis, name) in options.columns.iter().enumerate().take(3) {
            let column = Some(self.chosen_column(name.trim())?);
            if axes.contains(&column) {
                return Err(Error::new(format!("`columns` names column {name} twice"), NAME_COLUMNS));
            }
            axes[axis] = column;
        }
        if axes[2].is_none() {
            axes[2] = self.vertical_column(options).unwrap_or(None);
        }
        Ok(axes)
    }

    fn chosen_column(&self, name: &str) -> Result<usize> {
        let headings = &self.layout.headings;
        let width = self.layout.width.max(headings.len());
        let wanted = Heading::new(name.as_bytes());
        let bare = |text: &str| text.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase();
        let column = match name.parse::<usize>() {
            Ok(number) => (1..=width).contains(&number).then(|| number - 1),
            Err(_) => (headings.iter().position(|heading| heading.text == name))
                .or_else(|| headings.iter().position(|heading| bare(&heading.text) == bare(name)))
                .or_else(|| headings.iter().position(|heading| wanted.role.is_some() && heading.role == wanted.role)),
        };
        column.ok_or_else(|| self.error(format!("there is no column {name} among {}", self.describe()), NAME_COLUMNS))
    }

    fn describe(&self) -> String {
        let names: Vec<&str> = self.layout.headings.iter().take(30).map(|heading| heading.text.as_str()).collect();
        match names[..] {
            [] => format!("its {} columns without headings", self.layout.width),
            _ => format!("the columns {}", names.join(", ")),
        }
    }

    fn headed_axes(&self, options: &ReadOptions) -> Result<[Option<usize>; 3]> {
        let both = |first, second| self.has(first) && self.has(second);
        let degrees = both(Role::Longitude, Role::Latitude) && (options.lonlat || !both(Role::X, Role::Y));
        let [x, y] = self.columns(if degrees { [Role::Longitude, Role::Latitude] } else { [Role::X, Role::Y] })?;
        Ok([x, y, self.vertical_column(options)?])
    }

    fn vertical_column(&self, options: &ReadOptions) -> Result<Option<usize>> {
        let depth = self.has(Role::Depth) && (options.depth || !self.has(Role::Z));
        self.column(if depth { Role::Depth } else { Role::Z })
    }

    /// Fills in the first `count` axes that nothing names, where only one reading is plausible.
    fn complete_axes(&self, mut axes: [Option<usize>; 3], count: usize) -> Result<[Option<usize>; 3]> {
        let missing = axes[..count].iter().filter(|axis| axis.is_none()).count();
        if missing == 0 {
            return Ok(axes);
        }
        let numeric = &self.layout.numeric;
        if numeric.len() < count {
            return Err(self.error(
                format!("it has no rows of {count} numbers"),
                format!("give a table with columns {}, or a file in another format", ["x,y", "x,y,z"][count - 2]),
            ));
        }
        let is_free = |&column: &usize| {
            !axes.contains(&Some(column)) && self.heading(Some(column)).is_none_or(|heading| heading.role.is_none())
        };
        let free: Vec<usize> = numeric.iter().copied().filter(is_free).collect();
        let leading = self.layout.headings.is_empty() && numeric[..count].iter().copied().eq(0..count);
        if free.len() != missing && !(leading && missing == count) {
            return Err(
                self.error(format!("nothing says which of {} hold the coordinates", self.describe()), NAME_COLUMNS)
            );
        }
        if free.len() > missing && self.begins_with_point_numbers() {
            return Err(
                self.error("the first column counts up, so it may hold point numbers rather than x", NAME_COLUMNS)
            );
        }
        let mut free = free.into_iter();
        axes[..count].iter_mut().filter(|axis| axis.is_none()).for_each(|axis| *axis = free.next());
        Ok(axes)
    }

    /// A grid's x counts up too, but its y meanwhile stands still or counts along.
    fn begins_with_point_numbers(&self) -> bool {
        let rows = self.sample();
        let counts_up = rows.windows(2).all(|pair| pair[1][0] - pair[0][0] == 1.0 && pair[0][0].fract() == 0.0);
        let steps: Vec<f64> = rows.windows(2).map(|pair| pair[1][1] - pair[0][1]).collect();
        rows.len() >= 3 && counts_up && steps.iter().any(|step| (step - steps[0]).abs() > 1e-9)
    }

    /// What the headings over these axes say of units and directions.
    pub(super) fn stored(&self, [x, y, z]: [Option<usize>; 3], options: &ReadOptions) -> Result<Stored> {
        let role = |column| self.heading(column).and_then(|heading| heading.role).map(|(role, _)| role);
        let metres = |column| self.metres(column);
        if role(x) == Some(Role::Latitude) && role(y) == Some(Role::Longitude) {
            return Err(Error::new("`columns` names latitude as x", "name longitude first, then latitude"));
        }
        if metres(x).zip(metres(y)).is_some_and(|(x, y)| x != y) {
            return Err(self.error("x and y are in different units", "convert one of the two columns"));
        }
        let named_degrees = role(x) == Some(Role::Longitude) || self.measure(x) == Some(Measure::Degrees(1.0));
        Ok(Stored {
            degrees: named_degrees && metres(x).is_none(),
            horizontal: metres(x),
            vertical: metres(z),
            downward: options.depth || role(z) == Some(Role::Depth),
            ..Stored::default()
        })
    }
}

pub(crate) struct PointTable {
    table: Table,
    axes: [Option<usize>; 3],
    class: Option<usize>,
    stored: Stored,
    /// The axis that each column holds; none at all if every row needs a careful look.
    slots: Vec<Option<usize>>,
    ahead: Ahead<[f64; 3]>,
}

impl PointTable {
    pub fn new(table: Table, options: &ReadOptions) -> Result<Self> {
        let could_be_split = |row: &Vec<f64>| {
            row.len() == 6 && row.iter().enumerate().all(|(i, v)| v.fract() == 0.0 && (i % 2 == 0 || *v >= 0.0))
        };
        let is_bare = table.layout.separator == b',' && table.layout.headings.is_empty() && options.columns.is_empty();
        if is_bare && table.layout.width == 6 && table.sample().iter().all(could_be_split) {
            return Err(table.error(
                "six whole numbers between commas may be three with decimal commas",
                "if so, save it with semicolons between them; if not, give `columns=1,2,3`",
            ));
        }
        let axes = table.complete_axes(table.named_axes(options)?, 3)?;
        let class = if options.classes.is_empty() { None } else { table.column(Role::Class)? };
        let slot = |column| axes.iter().position(|&axis| axis == Some(column));
        let mut slots: Vec<_> = (0..table.layout.width).map(slot).collect();
        if class.is_some() || slots.iter().flatten().count() < 3 {
            slots.clear();
        }
        Ok(Self { stored: table.stored(axes, options)?, table, axes, class, slots, ahead: Ahead::new() })
    }
}

impl Cloud for PointTable {
    fn stored(&self) -> Stored {
        self.stored.clone()
    }

    fn has_classes(&self) -> bool {
        self.class.is_some()
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        let end = self.table.rows + limits::CHUNK_POINTS as u64;
        while self.table.rows < end {
            let rows =
                if self.slots.is_empty() { Vec::new() } else { self.table.plain_rows(&mut self.ahead, &self.slots)? };
            if !rows.is_empty() {
                for (&point, line) in rows.iter().zip(self.table.line + 1 - rows.len() as u64..) {
                    sink.push(point.into()).map_err(|error| error.at_line(line))?;
                }
            } else if self.table.next_row()? {
                let class = self.class.map(|column| self.table.number(column)).transpose()?;
                match self.table.numbers(self.axes)? {
                    None => self.table.skip_row(),
                    Some(_) if class.is_some_and(|class| !sink.wants_class(class.unwrap_or(0.0) as u8)) => {}
                    Some(point) => sink.push(point.into()).map_err(|error| error.at_line(self.table.line))?,
                }
            } else {
                self.table.report(sink.metadata);
                return Ok(false);
            }
            if self.table.may_wait() {
                break;
            }
        }
        Ok(true)
    }

    fn progress(&self) -> Option<f64> {
        self.table.bytes.progress()
    }
}

/// One row of a table of places.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryPoint {
    /// x and y as the table has them, to be printed back; NaN for an empty cell.
    pub given: [f64; 2],
    /// The place in the coordinates of the other inputs; `None` if a cell is empty.
    pub at: Option<[f64; 2]>,
}

pub(crate) fn read_query_points(
    mut table: Table,
    context: &Context,
    metadata: &mut Metadata,
) -> Result<Vec<QueryPoint>> {
    // `columns` may be meant for another of the command's tables.
    let fallback = |error| {
        table
            .headed_axes(&context.options)
            .ok()
            .filter(|_| table.has(Role::X) || table.has(Role::Longitude) || table.layout.width == 2)
            .ok_or(error)
    };
    let axes = table.named_axes(&context.options).or_else(fallback)?;
    let [x, y, _] = table.complete_axes(axes, 2)?;
    let stored = table.stored([x, y, None], &context.options)?;
    if context.needs_origin(&stored) {
        return Err(Error::new(
            "it holds longitudes and latitudes, but the surface is not placed by them",
            "give places in the surface's own coordinates, or say where its zero lies with `origin=LON,LAT`",
        ));
    }
    let conversion = Conversion::new(&stored, context, metadata, || None)?;
    let mut query_points = Vec::new();
    while table.next_row()? {
        let mut given = [f64::NAN; 2];
        for (value, column) in given.iter_mut().zip([x, y].into_iter().flatten()) {
            *value = table.number(column)?.unwrap_or(f64::NAN);
        }
        let point = Vec3::new(given[0], given[1], 0.0);
        let placed = point.is_finite().then(|| conversion.apply(point)).transpose();
        let placed = placed.map_err(|error| error.at_line(table.line))?;
        match placed {
            Some(point) => metadata.bounds = metadata.bounds.including(point),
            None => metadata.skipped += 1,
        }
        query_points.push(QueryPoint { given, at: placed.map(|point| [point.x, point.y]) });
    }
    metadata.read = table.rows;
    let near = |[lon, lat]: [f64; 2]| {
        let bounds = metadata.bounds;
        [bounds.min, bounds.max].iter().all(|corner| (corner.x - lon).abs() < 1.0 && (corner.y - lat).abs() < 1.0)
    };
    if !context.in_degrees(&stored) && context.origin.get().copied().is_some_and(near) {
        metadata.warn("x and y are read as metres from the origin, but look like degrees; if so, add `lonlat`");
    }
    Ok(query_points)
}
