//! Tables of points, and of query points.

use std::collections::HashMap;

use relief::geom::Vec3;

use super::Table;
use super::axes::{Axes, Purpose};
use super::others::OtherColumns;
use super::strays::Strays;
use super::tail::Tail;
use super::times::TimeColumn;
use super::vocabulary::Role;
use crate::ahead::Ahead;
use crate::cloud::{Cloud, Sink};
use crate::georeference::{Context, Conversion, Stored};
use crate::{Error, Metadata, Result, limits, memory};

pub(crate) struct PointTable {
    table: Table,
    axes: [Option<usize>; 3],
    class: Option<usize>,
    stored: Stored,
    /// The axis that each column holds; none at all if every row needs a careful look.
    slots: Vec<Option<usize>>,
    ahead: Ahead<[f64; 3]>,
    strays: Strays,
    tail: Tail,
    /// Only if times are wanted.
    time: Option<TimeColumn>,
    /// The time on each line whose point is held back as a stray.
    held_times: HashMap<u64, f64>,
    /// Only if fields are wanted.
    others: Option<OtherColumns>,
}

impl PointTable {
    pub fn new(table: Table, context: &Context) -> Result<Self> {
        let options = &context.options;
        let Axes { columns: axes, stored } = Axes::of(&table, options, Purpose::Points)?;
        let class = if options.classes.is_empty() { None } else { table.column(Role::Class)? };
        let slot = |column| axes.iter().position(|&axis| axis == Some(column));
        let mut slots: Vec<_> = (0..table.layout.width).map(slot).collect();
        let time = if context.wants_times { TimeColumn::find(&table)? } else { None };
        let others = context.wants_fields.then(|| OtherColumns::new(&table, axes));
        let has_others = others.as_ref().is_some_and(|others| !others.is_empty());
        if class.is_some() || time.is_some() || has_others || slots.iter().flatten().count() < 3 {
            slots.clear();
        }
        let first = table.sample(&axes.into_iter().flatten().collect::<Vec<_>>());
        let strays =
            Strays::new(first.iter().map(|row| Vec3::new(row[0], row[1], row[2])), context.in_degrees(&stored));
        Ok(Self {
            table,
            axes,
            class,
            stored,
            slots,
            ahead: Ahead::new(),
            strays,
            tail: Tail::new(),
            time,
            held_times: HashMap::new(),
            others,
        })
    }

    #[inline]
    fn offer(&mut self, point: [f64; 3], time: Option<f64>, line: u64, sink: &mut Sink) -> Result<()> {
        if let Some(others) = &mut self.others {
            others.add_row(&self.table, line)?;
        }
        if self.strays.admits(point.into(), line)? {
            return self.push(point.into(), time, line, sink);
        }
        self.held_times.extend(time.map(|time| (line, time)));
        Ok(())
    }

    #[inline]
    fn push(&self, point: Vec3, time: Option<f64>, line: u64, sink: &mut Sink) -> Result<()> {
        let before = sink.points.len();
        if let Some(others) = &self.others {
            sink.set_row(others.row_of(line));
        }
        sink.push(point).map_err(|error| error.at_line(line))?;
        if let (Some(time), Some(column)) = (time.filter(|_| sink.points.len() > before), &self.time)
            && let Some(times) = sink.times()
        {
            times.seconds.push(time);
            times.epoch = column.epoch();
        }
        Ok(())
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
                let first_line = self.table.line + 1 - rows.len() as u64;
                self.tail.extend(&rows, first_line);
                for (&point, line) in rows.iter().zip(first_line..) {
                    self.offer(point, None, line, sink)?;
                }
            } else if self.table.next_row()? {
                let class = self.class.filter(|_| self.others.is_none());
                let class = class.map(|column| self.table.number(column)).transpose()?;
                let time = self.time.as_mut().map(|column| column.read(&mut self.table)).transpose()?;
                let point = self.table.numbers(self.axes)?;
                self.tail.extend(point.as_slice(), self.table.line);
                match point.filter(|_| time != Some(None)) {
                    None => self.table.skip_row(),
                    Some(_) if class.is_some_and(|class| !sink.wants_class(class.unwrap_or(0.0) as u8)) => {}
                    Some(point) => self.offer(point, time.flatten(), self.table.line, sink)?,
                }
            } else {
                self.tail.check()?;
                self.table.report(sink.metadata);
                for (line, point) in self.strays.finish(sink.metadata) {
                    self.push(point, self.held_times.get(&line).copied(), line, sink)?;
                }
                if let (Some(others), Some(fields)) = (self.others.take(), sink.fields()) {
                    *fields = others.into_fields(&mut self.table)?;
                }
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

/// About how many degrees from its origin a local plane may reach.
const PLANE_DEGREES: f64 = 4.0;

/// One row of a table of places.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryPoint {
    /// x and y as the table has them, to be printed back; NaN for an empty cell.
    pub given: [f64; 2],
    /// The place in the coordinates of the other inputs; `None` if a cell is empty.
    pub at: Option<[f64; 2]>,
}

/// Places on a surface cannot choose its origin.
pub(super) fn conversion_of_places(stored: &Stored, context: &Context, metadata: &mut Metadata) -> Result<Conversion> {
    if context.needs_origin(stored) {
        return Err(Error::new(
            "it holds longitudes and latitudes, but the surface is not placed by them",
            "give places in the surface's own coordinates, or say where its zero lies with `origin=LON,LAT`",
        ));
    }
    Conversion::new(stored, context, metadata, || None)
}

pub(crate) fn read_query_points(
    mut table: Table,
    context: &Context,
    metadata: &mut Metadata,
) -> Result<Vec<QueryPoint>> {
    let Axes { columns: [x, y, _], stored } = Axes::of(&table, &context.options, Purpose::QueryPoints)?;
    let conversion = conversion_of_places(&stored, context, metadata)?;
    table.keeps_empty_rows = true;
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
        memory::push(&mut query_points, QueryPoint { given, at: placed.map(|point| [point.x, point.y]) })?;
    }
    metadata.read = table.rows;
    let near = |[lon, lat]: [f64; 2]| {
        let bounds = metadata.bounds;
        [bounds.min, bounds.max].iter().all(|corner| (corner.x - lon).abs().max((corner.y - lat).abs()) < PLANE_DEGREES)
    };
    if !context.in_degrees(&stored) && stored.horizontal.is_none() && context.origin().is_some_and(near) {
        let cause = "x and y look like degrees, but nothing says that they are not metres from the origin";
        return Err(Error::new(cause, "add `lonlat`, or head the columns x (m) and y (m)"));
    }
    Ok(query_points)
}
