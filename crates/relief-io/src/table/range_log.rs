//! The range log: a row for each beam of a vehicle's range finders.

use relief::geom::{Pose, Vec3};

use super::Table;
use super::motion::warn_of_lost_fixes;
use super::pose_columns::{PoseColumns, looks_unit};
use super::vocabulary::Role;
use crate::cloud::{Cloud, Sink};
use crate::georeference::{Context, Conversion, Extent, Stored};
use crate::{Error, Metadata, Result, limits};

/// One reading of one range finder. The vehicle's frame has x forward, y left and z up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Beam {
    /// When it was taken, in seconds.
    pub time: f64,
    /// The vehicle's pose.
    pub pose: Pose,
    /// Where the beam starts, in the vehicle's frame.
    pub origin: Vec3,
    /// Its unit direction, in the vehicle's frame.
    pub direction: Vec3,
    /// How far it went; `None` for no return.
    pub range: Option<f64>,
    /// The same for all readings of one beam, if the source tells its beams apart. Otherwise the direction does.
    pub id: Option<u32>,
}

impl Beam {
    /// A beam that starts at the vehicle's own origin.
    pub fn new(time: f64, pose: Pose, direction: Vec3, range: Option<f64>) -> Self {
        Self { time, pose, origin: Vec3::ZERO, direction, range, id: None }
    }

    /// Where it met something.
    pub fn point(&self) -> Option<Vec3> {
        self.range.map(|range| self.pose.apply(self.origin + self.direction * range))
    }

    /// The same, unless it looks up by more than 45°: a ceiling or a crown is no ground.
    pub fn ground(&self) -> Option<Vec3> {
        self.point().filter(|_| !crate::telemetry::is_overhead(self.pose.rotation.apply(self.direction)))
    }
}

impl Table {
    /// Whether the table is a range log.
    pub fn holds_beams(&self) -> bool {
        if self.layout.headings.is_empty() {
            let rows = self.sample(&self.layout.numeric);
            return !rows.is_empty()
                && rows.iter().all(|row| row.len() == 12 && looks_unit(&row[4..8]) && looks_unit(&row[8..11]))
                && !rows.iter().all(|row| looks_unit(&row[..3]) && looks_unit(&row[4..7]));
        }
        let direction: Vec<usize> =
            (0..3).filter_map(|axis| self.candidates(Role::Beam(axis)).first().copied()).collect();
        // A stake-out report has dx, dy, dz and a distance too, but no unit vectors.
        let has_pose = self.has_any(Role::is_rotation)
            || self.heading(Some(0)).is_some_and(|first| first.role() == Some(Role::Time));
        self.has(Role::Range)
            && !direction.is_empty()
            && (has_pose || self.sample(&direction).iter().all(|row| looks_unit(row)))
    }
}

/// A range log being read beam by beam, from a file or from a pipe as its rows arrive.
pub struct RangeLog {
    table: Table,
    poses: PoseColumns,
    direction: [Option<usize>; 3],
    origin: [Option<usize>; 3],
    range: usize,
    /// What takes the range, and each part of the origin, to the unit of the positions.
    range_unit: f64,
    origin_units: [f64; 3],
    without_fix: u64,
    context: Context,
    /// Made at the first fix, which is the origin of a log in degrees.
    conversion: Option<Conversion>,
    metadata: Metadata,
    ended: bool,
}

impl RangeLog {
    pub(crate) fn new(table: Table, context: Context, mut metadata: Metadata) -> Result<Self> {
        let no_log = || table.error("it is no range log", "head its columns t,x,y,z,qx,qy,qz,qw,dx,dy,dz,range");
        if !table.holds_beams() {
            return Err(no_log());
        }
        let (poses, direction, range) = if table.layout.headings.is_empty() {
            let numeric = &table.layout.numeric;
            (PoseColumns::positional(&table, &numeric[..8])?, [8, 9, 10].map(|i| Some(numeric[i])), Some(numeric[11]))
        } else {
            let poses = PoseColumns::of(&table, &context.options)?;
            (poses, table.columns([0, 1, 2].map(Role::Beam))?, table.column(Role::Range)?)
        };
        let range = range.ok_or_else(no_log)?;
        let origin = table.columns([0, 1, 2].map(Role::Mount))?;
        // A length with a unit of its own goes to that of the positions, which are metres unless they say otherwise.
        let unit = |column| {
            table
                .metres(column)
                .map(|metres| metres.map_or(1.0, |metres| metres / poses.stored.horizontal.unwrap_or(1.0)))
        };
        let range_unit = unit(Some(range))?;
        let origin_units = [unit(origin[0])?, unit(origin[1])?, unit(origin[2])?];
        if range_unit != 1.0 && poses.stored.horizontal.is_none() && !poses.stored.degrees {
            metadata.warn("its ranges have a unit but its positions have none, so those are taken to be metres");
        }
        Ok(Self {
            table,
            poses,
            range_unit,
            origin_units,
            without_fix: 0,
            direction,
            origin,
            range,
            context,
            conversion: None,
            metadata,
            ended: false,
        })
    }

    /// The next beam, or `None` at the end. Rows without a pose or a direction are skipped and counted.
    pub fn next_beam(&mut self) -> Result<Option<Beam>> {
        while !self.ended {
            if let Some(beam) = self.next_row()? {
                return Ok(Some(beam));
            }
        }
        Ok(None)
    }

    /// What is known so far; the counts are complete at the end.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The share that has been read, unless the input is a pipe.
    pub fn progress(&self) -> Option<f64> {
        self.table.bytes.progress()
    }

    fn next_row(&mut self) -> Result<Option<Beam>> {
        let beam = self.table.next_row().and_then(|more| {
            self.ended = !more;
            if more { self.parse_row().map_err(|error| error.at_line(self.table.line)) } else { Ok(None) }
        });
        let beam = beam.map_err(|error| error.in_file(&self.metadata.name))?;
        match beam.map(|beam| beam.ground()) {
            Some(Some(point)) => self.metadata.bounds = self.metadata.bounds.including(point),
            Some(None) => self.metadata.skipped += 1,
            None if self.ended => {
                self.poses.report(&self.table, &mut self.metadata);
                self.metadata.skipped += self.without_fix;
                warn_of_lost_fixes(self.without_fix, &mut self.metadata);
            }
            None => {}
        }
        Ok(beam)
    }

    fn parse_row(&mut self) -> Result<Option<Beam>> {
        let table = &mut self.table;
        let Some((time, pose)) = self.poses.read(table)? else { return Ok(None) };
        let Some((direction, origin)) = table.numbers(self.direction)?.zip(table.numbers(self.origin)?) else {
            table.skip_row();
            return Ok(None);
        };
        let range = table.number(self.range)?.filter(|&range| range > 0.0).map(|range| range * self.range_unit);
        let origin = Vec3::from([0, 1, 2].map(|axis| origin[axis] * self.origin_units[axis]));
        let direction = Vec3::from(direction)
            .normalized()
            .ok_or_else(|| Error::new("the beam has no direction", "give a unit vector in dx,dy,dz"))?;
        if range.unwrap_or(0.0).max(origin.length()) > limits::COORDINATE {
            return Err(Error::new(
                "the range or the beam's origin is absurdly far",
                "leave the range empty for no return",
            ));
        }
        let fix = Extent::around(&[pose.translation]).center();
        if fix.is_none() && self.context.needs_origin(&self.poses.stored) {
            self.without_fix += 1;
            return Ok(None);
        }
        let conversion = match &mut self.conversion {
            Some(conversion) => conversion,
            none => none.insert(Conversion::new(&self.poses.stored, &self.context, &mut self.metadata, || fix)?),
        };
        if conversion.lacks_fix(pose.translation) {
            self.without_fix += 1;
            return Ok(None);
        }
        let pose = conversion.apply_to_pose(pose)?;
        let origin = origin * conversion.length_factor();
        let range = range.map(|range| range * conversion.length_factor());
        Ok(Some(Beam { time, pose, origin, direction, range, id: None }))
    }
}

impl Cloud for RangeLog {
    fn stored(&self) -> Stored {
        self.poses.stored.clone()
    }

    fn converts_its_points(&self) -> bool {
        true
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        while !self.ended && sink.points.len() < limits::CHUNK_POINTS {
            sink.points.extend(self.next_row()?.and_then(|beam| beam.ground()));
            if self.table.may_wait() {
                break;
            }
        }
        sink.metadata.clone_from(&self.metadata);
        Ok(!self.ended)
    }

    fn progress(&self) -> Option<f64> {
        self.table.bytes.progress()
    }
}
