//! Where a row keeps its time and its pose, in a motion or a range log.

use relief::geom::{Pose, Rotation, Vec3};

use super::Table;
use super::axes::{Axes, Purpose};
use super::clock::{Clock, DAY};
use super::heading::Certainty;
use super::markers::Markers;
use super::vocabulary::Role;
use crate::georeference::Stored;
use crate::{Error, Metadata, ReadOptions, Result};

/// How far a matrix may stretch a direction and still count as a rotation. Rounding to two decimals
/// reaches 0.015 at the very worst; a deliberate scale is rarely so slight.
const ROUNDING: f64 = 0.016;
/// How far from 1 the squared length of a vector may be for its columns to look like a unit vector's.
const LOOKS_UNIT: f64 = 0.05;
/// A quaternion with a component above this is within 16° of no turn, if that component is w.
const NEARLY_ONE: f64 = 0.99;

pub(super) const FORMS: &str =
    "head the columns t,x,y,z with qx,qy,qz,qw or rx,ry,rz, or t,x1,y1,z1,x2,y2,z2,x3,y3,z3 for markers";

/// Where a row keeps its rotation. Angles come with their degrees per unit.
#[derive(Clone, Copy)]
enum Turn {
    Quaternion([Option<usize>; 4]),
    /// About the fixed x, y and z axes.
    Angles([Option<usize>; 3], [f64; 3]),
    /// Roll with the right side down, pitch with the nose up, and azimuth clockwise from north.
    Attitude([Option<usize>; 3], [f64; 3]),
    /// The upper left of a matrix, and its last row if it has four.
    Matrix([Option<usize>; 9], Option<[Option<usize>; 4]>),
}

enum Form {
    /// The columns of the position, and those of the rotation.
    Pose([Option<usize>; 3], Turn),
    Markers(Markers),
}

pub(super) enum Time {
    /// Rows count from zero.
    Row,
    /// A column, with its seconds per unit.
    Number(usize, f64),
    /// A column of a spreadsheet's dates, and the first of them.
    Serial(usize, Option<f64>),
    Stamp(usize, Clock),
}

pub(super) struct PoseColumns {
    time: Time,
    form: Form,
    pub stored: Stored,
}

fn degrees(table: &mut Table, columns: [Option<usize>; 3], factors: [f64; 3]) -> Result<Option<[f64; 3]>> {
    let angles = table.numbers(columns)?.map(|angles| [0, 1, 2].map(|i| angles[i] * factors[i]));
    Ok(angles.filter(|angles| angles.iter().all(|angle| angle.is_finite())))
}

pub(super) fn looks_unit(parts: &[f64]) -> bool {
    (parts.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < LOOKS_UNIT
}

fn consecutive<const N: usize>(columns: &[usize]) -> [Option<usize>; N] {
    std::array::from_fn(|i| Some(columns[i]))
}

impl Time {
    pub fn of(table: &Table, column: Option<usize>) -> Result<Self> {
        Ok(match column {
            None => Self::Row,
            Some(column) if table.holds_stamps(column) => Self::Stamp(column, Clock::default()),
            Some(column) if table.holds_serials(column)? => Self::Serial(column, None),
            Some(column) => Self::Number(column, table.seconds(Some(column))?),
        })
    }

    fn column(&self) -> Option<usize> {
        match *self {
            Self::Row => None,
            Self::Number(column, _) | Self::Serial(column, _) | Self::Stamp(column, _) => Some(column),
        }
    }

    pub fn read(&mut self, table: &mut Table) -> Result<Option<f64>> {
        match self {
            Self::Row => Ok(Some((table.rows - 1) as f64)),
            Self::Number(column, seconds) => Ok(table.number(*column)?.map(|time| time * *seconds)),
            Self::Serial(column, first) => {
                Ok(table.number(*column)?.map(|days| ((days - *first.get_or_insert(days)) * DAY * 1e3).round() / 1e3))
            }
            Self::Stamp(column, _) if !table.cell(*column).iter().any(u8::is_ascii_digit) => Ok(None),
            Self::Stamp(column, clock) => clock.read(table.cell(*column)).map(Some),
        }
    }
}

impl Table {
    /// Whether its numbers are matrices, row by row, perhaps after a time, and no heading says otherwise.
    fn holds_matrices(&self) -> bool {
        let numeric = &self.layout.numeric;
        let timed = numeric.len() % 4;
        if !matches!(numeric.len(), 12 | 13 | 16 | 17) {
            return false;
        }
        let headings = numeric[timed..].iter().filter_map(|&column| self.heading(Some(column)));
        let fits = headings.clone().enumerate().all(|(at, heading)| {
            heading.role().is_none_or(|role| at % 4 == 3 && Role::AXES.get(at / 4) == Some(&role))
        });
        // Headings such as m00, m10, m20 run down the columns.
        let digits = headings.filter(|heading| heading.role().is_none()).map(|heading| {
            heading
                .text
                .bytes()
                .filter(u8::is_ascii_digit)
                .fold(0_u64, |number, digit| number.saturating_mul(10).saturating_add(u64::from(digit - b'0')))
        });
        let first = self.sample(&numeric[timed..]).into_iter().next();
        fits && digits.is_sorted() && first.is_some_and(|row| row.chunks(4).take(3).all(|row| looks_unit(&row[..3])))
    }

    /// The markers' columns, unless the headings name one pose.
    fn markers(&self) -> Vec<[usize; 3]> {
        if self.has_any(Role::is_rotation) { Vec::new() } else { self.marker_columns() }
    }

    /// Whether the table is more likely poses than points.
    pub fn holds_poses(&self) -> bool {
        let headings = &self.layout.headings;
        let numeric = &self.layout.numeric;
        if headings.is_empty() {
            let rows = self.sample(&numeric[numeric.len().saturating_sub(4)..]);
            let is_tum = numeric.len() + usize::from(self.holds_stamps(0)) == 8;
            return self.holds_matrices() || (is_tum && !rows.is_empty() && rows.iter().all(|row| looks_unit(row)));
        }
        let turns = self.has_any(|role| role.is_rotation() && role != Role::Azimuth);
        let is_shift = |role| matches!(role, Some(Role::X | Role::Y | Role::Z));
        let only_shifts = headings[0].role() == Some(Role::Time) && headings[1..].iter().all(|it| is_shift(it.role()));
        turns || only_shifts || self.markers().len() >= 3 || self.holds_matrices()
    }
}

impl PoseColumns {
    pub fn of(table: &Table, options: &ReadOptions) -> Result<Self> {
        if table.layout.headings.is_empty() || table.holds_matrices() {
            table.check_headings_fit()?;
            return Self::positional(table, &table.layout.numeric);
        }
        let time = Time::of(table, table.time_column()?)?;
        let markers = table.markers();
        let is_one_plain =
            table.heading(table.candidates(Role::X).first().copied()).is_some_and(|x| x.family.is_empty());
        let (form, stored) = match markers.len() {
            2 if !is_one_plain => {
                return Err(table.error("two markers do not fix a pose", "add a third, off their line"));
            }
            0..=2 => {
                let Axes { columns, stored } = Axes::of(table, options, Purpose::Poses)?;
                (Form::Pose(columns, Self::headed_turn(table, columns, stored.degrees)?), stored)
            }
            _ => {
                table.check_headings_fit()?;
                let markers = Markers::new(markers);
                let stored = markers.stored(table)?;
                (Form::Markers(markers), stored)
            }
        };
        let columns = Self { time, form, stored };
        columns.check_nothing_is_lost(table)?;
        Ok(columns)
    }

    /// TUM's time, position and quaternion, or a matrix of three or four rows with or without a time.
    pub fn positional(table: &Table, numeric: &[usize]) -> Result<Self> {
        let (time, rest) = match numeric.len() {
            8 | 13 | 17 => (Some(numeric[0]), &numeric[1..]),
            _ if table.holds_stamps(0) => (Some(0), numeric),
            _ => (table.time_column()?, numeric),
        };
        let no_poses =
            || table.error(format!("rows of {} numbers without headings are no poses", numeric.len()), FORMS);
        let (axes, turn) = Turn::in_order(rest).filter(|_| rest.len() > 7 || time.is_some()).ok_or_else(no_poses)?;
        if rest.len() == 7 && table.sample(&rest[3..4]).first().is_some_and(|first| first[0].abs() > NEARLY_ONE) {
            return Err(table.error(
                "the first quaternion is no turn if w comes first, and a half turn if it comes last",
                "head its columns qw,qx,qy,qz or qx,qy,qz,qw, and the others too",
            ));
        }
        let stored = Stored { horizontal: table.metres(axes[0])?, ..Stored::default() };
        Ok(Self { time: Time::of(table, time)?, form: Form::Pose(axes, turn), stored })
    }

    fn headed_turn(table: &Table, axes: [Option<usize>; 3], in_degrees: bool) -> Result<Turn> {
        let with_units = |columns: [Option<usize>; 3]| -> Result<_> {
            Ok((columns, [table.degrees(columns[0])?, table.degrees(columns[1])?, table.degrees(columns[2])?]))
        };
        let mut quaternion = table.columns([0, 1, 2, 3].map(Role::Quaternion))?;
        if quaternion == [None; 4] && table.has(Role::Angle(3)) {
            quaternion = table.columns([0, 1, 2, 3].map(Role::Angle))?;
        }
        // Axes that run north, east and down are right-handed too, and turns are often given in them.
        let headings = || axes.iter().filter_map(|&column| table.heading(column));
        let is_north_east_down = headings().any(|heading| heading.swaps_axes || heading.name == "down");
        if is_north_east_down && (quaternion != [None; 4] || table.has_any(|role| matches!(role, Role::Angle(_)))) {
            return Err(table.error(
                "its axes are not east, north and up, so it is not clear about which its turns are",
                "give roll, pitch and heading instead, or convert the poses to x east, y north and z up",
            ));
        }
        if quaternion[3].is_some() {
            return Ok(Turn::Quaternion(quaternion));
        }
        if quaternion != [None; 4] {
            let labels = table.labels(&quaternion.into_iter().flatten().collect::<Vec<_>>());
            return Err(table.error(format!("{labels} make no quaternion without a w"), FORMS));
        }
        let angles = table.columns([0, 1, 2].map(Role::Angle))?;
        if angles != [None; 3] {
            return with_units(angles).map(|(columns, units)| Turn::Angles(columns, units));
        }
        let [roll, pitch, azimuth, yaw] = table.columns([Role::Roll, Role::Pitch, Role::Azimuth, Role::Yaw])?;
        let (columns, units) = with_units([roll, pitch, azimuth.or(yaw)])?;
        let is_attitude = azimuth.is_some() || (yaw.is_some() && (in_degrees || is_north_east_down));
        Ok(if is_attitude { Turn::Attitude(columns, units) } else { Turn::Angles(columns, units) })
    }

    /// A missing column is zero, so one that is there under an unknown heading would be lost.
    fn check_nothing_is_lost(&self, table: &Table) -> Result<()> {
        let mut used = vec![self.time.column()];
        let mut lacking = Vec::new();
        match &self.form {
            Form::Markers(markers) => used.extend(markers.used_columns().iter().copied().map(Some)),
            Form::Pose(axes, turn) => {
                let turn = match turn {
                    Turn::Quaternion(columns) => &columns[..],
                    Turn::Angles(columns, _) | Turn::Attitude(columns, _) => &columns[..],
                    Turn::Matrix(columns, _) => &columns[..],
                };
                used.extend(axes.iter().chain(turn));
                if used[1..].iter().all(Option::is_none) {
                    return Err(
                        table.error(format!("no heading among {} names a part of a pose", table.describe()), FORMS)
                    );
                }
                lacking.extend(axes.contains(&None).then_some("the position"));
                lacking.extend(turn.contains(&None).then_some("the rotation"));
            }
        }
        lacking.extend(used[0].is_none().then_some("the time"));
        let mut doubtful = table.unknown_columns(&used);
        // `Slide X` stands alone and was not taken, but may well be x.
        let is_passed_over = |&column: &usize| {
            let heading = &table.layout.headings[column];
            let lacks_position = lacking.contains(&"the position");
            lacks_position && heading.certainty == Certainty::Vague && heading.role().is_some_and(Role::is_position)
        };
        doubtful.extend(
            (0..table.layout.headings.len()).filter(|column| !used.contains(&Some(*column))).filter(is_passed_over),
        );
        if lacking.is_empty() || doubtful.is_empty() {
            return Ok(());
        }
        let cause =
            format!("{} may hold {}, but no such heading is known", table.labels(&doubtful), lacking.join(" or "));
        Err(table.error(cause, format!("remove what is no part of a pose, and {FORMS}")))
    }

    /// Whether the rows are three rows of a matrix and nothing else, as in KITTI's files.
    pub fn is_kitti(&self, table: &Table) -> bool {
        table.layout.headings.is_empty()
            && matches!((&self.time, &self.form), (Time::Row, Form::Pose(_, Turn::Matrix(_, None))))
    }

    /// The row's time and stored pose, or `None` if a value is missing, which is then counted.
    pub fn read(&mut self, table: &mut Table) -> Result<Option<(f64, Pose)>> {
        self.read_row(table).map_err(|error| error.at_line(table.line))
    }

    fn read_row(&mut self, table: &mut Table) -> Result<Option<(f64, Pose)>> {
        let time = self.time.read(table)?;
        let pose = match &mut self.form {
            Form::Pose(axes, turn) => {
                turn.read(table)?.zip(table.numbers(*axes)?).map(|(turn, at)| Pose::new(turn, at.into()))
            }
            Form::Markers(_) if time.is_none() => None,
            Form::Markers(markers) => return Ok(time.zip(markers.read(table)?)),
        };
        if time.is_none() || pose.is_none() {
            table.skip_row();
        }
        Ok(time.zip(pose))
    }

    /// The degrees about x, y and z in the row that was just read, if that is how the table writes its turns.
    pub fn angles(&self, table: &mut Table) -> Result<Option<[f64; 3]>> {
        match self.form {
            Form::Pose(_, Turn::Angles(columns, factors)) => degrees(table, columns, factors),
            _ => Ok(None),
        }
    }

    /// Warns of what the rows lacked.
    pub fn report(&self, table: &Table, metadata: &mut Metadata) {
        table.report(metadata);
        if let Form::Markers(markers) = &self.form {
            markers.report(table, metadata);
        }
    }
}

/// The time, if there is one, and the pose in a row of numbers in memory, which are in the order of a table without
/// headings.
pub(super) fn timed_pose(row: &[f64]) -> Result<(Option<f64>, Pose)> {
    fn pick<const N: usize>(row: &[f64], columns: [Option<usize>; N]) -> [f64; N] {
        columns.map(|column| column.map_or(0.0, |column| row[column]))
    }
    let is_timed = matches!(row.len(), 8 | 13 | 17);
    let columns: Vec<usize> = (usize::from(is_timed)..row.len()).collect();
    let (axes, rotation) = match Turn::in_order(&columns) {
        Some((axes, Turn::Quaternion(columns))) if is_timed => (axes, unit_quaternion(pick(row, columns))?),
        Some((axes, Turn::Matrix(columns, last_row))) => {
            last_row.map_or(Ok(()), |last_row| check_last_row(pick(row, last_row)))?;
            (axes, nearest_rotation(pick(row, columns))?)
        }
        _ => return Err(Error::new(format!("rows of {} numbers are no poses", row.len()), "give 8, 12, 13, 16 or 17")),
    };
    Ok((is_timed.then(|| row[0]), Pose::new(rotation, pick(row, axes).into())))
}

impl Turn {
    /// The position and the turn in these columns, if they are as many as a position and a quaternion or a matrix have.
    fn in_order(columns: &[usize]) -> Option<([Option<usize>; 3], Self)> {
        match columns.len() {
            7 => Some((consecutive(columns), Self::Quaternion(consecutive(&columns[3..])))),
            12 | 16 => {
                let last_row = (columns.len() == 16).then(|| consecutive(&columns[12..]));
                let upper_left = [0, 1, 2, 4, 5, 6, 8, 9, 10].map(|i| Some(columns[i]));
                Some(([3, 7, 11].map(|i| Some(columns[i])), Self::Matrix(upper_left, last_row)))
            }
            _ => None,
        }
    }

    fn read(self, table: &mut Table) -> Result<Option<Rotation>> {
        match self {
            Self::Angles(columns, factors) => {
                Ok(degrees(table, columns, factors)?.map(|[x, y, z]| Rotation::from_angles(x, y, z)))
            }
            Self::Attitude(columns, factors) => Ok(degrees(table, columns, factors)?
                .map(|[roll, pitch, azimuth]| Rotation::from_angles(roll, -pitch, 90.0 - azimuth))),
            Self::Quaternion(columns) => table.numbers(columns)?.map(unit_quaternion).transpose(),
            Self::Matrix(columns, last_row) => {
                if let Some(columns) = last_row {
                    let Some(row) = table.numbers(columns)? else { return Ok(None) };
                    check_last_row(row)?;
                }
                table.numbers(columns)?.map(nearest_rotation).transpose()
            }
        }
    }
}

fn unit_quaternion(parts: [f64; 4]) -> Result<Rotation> {
    let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
    Rotation::from_quaternion(parts).filter(|_| (length - 1.0).abs() <= ROUNDING).ok_or_else(|| {
        Error::new(format!("the quaternion has length {length:.4}, not 1"), "check that the columns are qx,qy,qz,qw")
    })
}

fn check_last_row([x, y, z, w]: [f64; 4]) -> Result<()> {
    if x.abs().max(y.abs()).max(z.abs()).max((w - 1.0).abs()) <= 1e-4 {
        return Ok(());
    }
    Err(Error::new(
        "the matrix does not end in 0 0 0 1",
        "write it row by row; one written by columns must be transposed",
    ))
}

/// The rotation nearest to a rounded matrix, by Newton's iteration for the polar decomposition (Higham, 1986).
fn nearest_rotation(matrix: [f64; 9]) -> Result<Rotation> {
    const RIGID: &str = "poses must be rigid, so scale or mirror the mesh instead";
    let given = [0, 3, 6].map(|i| Vec3::new(matrix[i], matrix[i + 1], matrix[i + 2]));
    if given[0].dot(given[1].cross(given[2])) < 0.0 {
        return Err(Error::new("the matrix mirrors", RIGID));
    }
    let mut rows = given;
    for _ in 0..4 {
        let [a, b, c] = rows;
        let cofactors = [b.cross(c), c.cross(a), a.cross(b)];
        let determinant = a.dot(b.cross(c));
        rows = [0, 1, 2].map(|i| (rows[i] + cofactors[i] / determinant) * 0.5);
    }
    // Rounding moves no entry by more than half its last digit, and the nearest rotation is no farther in all.
    let is_rounded_to = |step: f64| matrix.iter().all(|entry| (entry / step - (entry / step).round()).abs() < 1e-6);
    let allowed = if is_rounded_to(0.01) { ROUNDING } else { ROUNDING / 4.0 };
    let distance = (0..3).map(|i| (rows[i] - given[i]).length_squared()).sum::<f64>().sqrt();
    Rotation::from_rows(rows).filter(|_| distance <= allowed).ok_or_else(|| {
        let [a, b, c] = given.map(Vec3::length);
        Error::new(format!("the matrix scales or shears (its rows are {a:.3}, {b:.3} and {c:.3} long)"), RIGID)
    })
}
