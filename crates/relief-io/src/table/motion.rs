//! Poses from a table.

use relief::geom::{Aabb, Motion, Pose, Rotation, Vec3};

use super::Table;
use super::heading::Role;
use crate::georeference::{Context, Conversion, Extent, Stored};
use crate::{Error, Metadata, ReadOptions, Result, limits};

/// How far a matrix may stretch a direction and still count as a rotation. Rounding to two decimals
/// reaches 0.015 at the very worst; a deliberate scale is rarely so slight.
const ROUNDING: f64 = 0.016;

const FORMS: &str = "head the columns t,x,y,z with qx,qy,qz,qw or rx,ry,rz, or give rows of 8, 12, 16 or 17 numbers";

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

/// Where a row keeps its time and pose.
pub(super) struct PoseColumns {
    /// With its seconds per unit.
    time: Option<(usize, f64)>,
    axes: [Option<usize>; 3],
    turn: Turn,
    pub stored: Stored,
}

fn consecutive<const N: usize>(columns: &[usize]) -> [Option<usize>; N] {
    std::array::from_fn(|i| Some(columns[i]))
}

fn has_pose_headings(table: &Table) -> bool {
    table.layout.headings.iter().any(|heading| heading.role.is_some_and(|(role, _)| role != Role::Time))
}

impl PoseColumns {
    pub fn of(table: &Table, options: &ReadOptions) -> Result<Self> {
        if has_pose_headings(table) {
            Self::headed(table, options)
        } else {
            Self::positional(&table.layout.numeric).ok_or_else(|| {
                table.error(
                    format!("rows of {} numbers without known headings are no poses", table.layout.numeric.len()),
                    FORMS,
                )
            })
        }
    }

    pub fn positional(numeric: &[usize]) -> Option<Self> {
        let timed = matches!(numeric.len(), 8 | 13 | 17);
        let (time, rest) = (timed.then(|| (numeric[0], 1.0)), &numeric[usize::from(timed)..]);
        let (axes, turn) = match rest.len() {
            7 => (consecutive(rest), Turn::Quaternion(consecutive(&rest[3..]))),
            12 | 16 => {
                let last_row = (rest.len() == 16).then(|| consecutive(&rest[12..]));
                (
                    [3, 7, 11].map(|i| Some(rest[i])),
                    Turn::Matrix([0, 1, 2, 4, 5, 6, 8, 9, 10].map(|i| Some(rest[i])), last_row),
                )
            }
            _ => return None,
        };
        (timed || rest.len() > 7).then(|| Self { time, axes, turn, stored: Stored::default() })
    }

    fn headed(table: &Table, options: &ReadOptions) -> Result<Self> {
        // `columns` and `depth` may be meant for another of the command's tables.
        let mut options = options.clone();
        if table.has(Role::X) || table.has(Role::Z) || table.has(Role::Longitude) {
            (options.columns, options.depth) = (Vec::new(), false);
        }
        let axes = table.named_axes(&options)?;
        let factor = |column| table.factor(column);
        let stored = table.stored(axes, &options)?;
        let quaternion = table.columns([0, 1, 2, 3].map(Role::Quaternion))?;
        let angles = table.columns([0, 1, 2].map(Role::Angle))?;
        let [roll, pitch, azimuth, yaw] = table.columns([Role::Roll, Role::Pitch, Role::Azimuth, Role::Yaw])?;
        let turn = if quaternion != [None; 4] {
            Turn::Quaternion(quaternion)
        } else if angles != [None; 3] {
            Turn::Angles(angles, angles.map(factor))
        } else if azimuth.is_some() || (stored.degrees && yaw.is_some()) {
            let columns = [roll, pitch, azimuth.or(yaw)];
            Turn::Attitude(columns, columns.map(factor))
        } else {
            Turn::Angles([roll, pitch, yaw], [roll, pitch, yaw].map(factor))
        };
        if axes == [None; 3] && matches!(turn, Turn::Angles([None, None, None], _)) {
            return Err(table.error("none of its headings names a part of a pose", FORMS));
        }
        let time = table.column(Role::Time)?.map(|column| (column, factor(Some(column))));
        Ok(Self { time, axes, turn, stored })
    }

    /// A missing column is zero, so one that is there under an unknown heading would be lost without a word.
    pub fn warn_of_unknown(&self, table: &Table, metadata: &mut Metadata) {
        let is_unknown = |&&column: &&usize| {
            !self.axes.contains(&Some(column))
                && table.heading(Some(column)).is_some_and(|heading| heading.role.is_none())
        };
        let unknown: Vec<&str> = table
            .layout
            .numeric
            .iter()
            .filter(is_unknown)
            .take(8)
            .map(|&c| table.layout.headings[c].text.as_str())
            .collect();
        let lacks_turn =
            matches!(self.turn, Turn::Angles(columns, _) | Turn::Attitude(columns, _) if columns.contains(&None));
        let unknown = unknown.join(", ");
        if !unknown.is_empty() && !has_pose_headings(table) {
            metadata.warn(format!("the headings {unknown} are not known, so its columns are taken in their order"));
        } else if !unknown.is_empty() && (lacks_turn || self.axes.contains(&None)) {
            metadata.warn(format!(
                "the columns {unknown} are not used, and the parts of a pose that have no column are zero"
            ));
        }
    }

    /// The row's time and stored pose, or `None` if a value is missing. Without times, rows count from zero.
    pub fn read(&self, table: &mut Table) -> Result<Option<(f64, Pose)>> {
        let time = match self.time {
            Some((column, seconds)) => table.number(column)?.map(|time| time * seconds),
            None => Some((table.rows - 1) as f64),
        };
        let rotation = self.rotation(table).map_err(|error| error.at_line(table.line))?;
        let pose = rotation.zip(table.numbers(self.axes)?).map(|(rotation, at)| Pose::new(rotation, at.into()));
        Ok(time.zip(pose))
    }

    fn rotation(&self, table: &mut Table) -> Result<Option<Rotation>> {
        let mut degrees = |columns, factors: [f64; 3]| -> Result<_> {
            let angles = table.numbers::<3>(columns)?.map(|angles| [0, 1, 2].map(|i| angles[i] * factors[i]));
            Ok(angles.filter(|angles| angles.iter().all(|angle| angle.is_finite())))
        };
        match self.turn {
            Turn::Angles(columns, factors) => {
                Ok(degrees(columns, factors)?.map(|[x, y, z]| Rotation::from_angles(x, y, z)))
            }
            Turn::Attitude(columns, factors) => Ok(degrees(columns, factors)?
                .map(|[roll, pitch, azimuth]| Rotation::from_angles(roll, -pitch, 90.0 - azimuth))),
            Turn::Quaternion(columns) => table.numbers(columns)?.map(unit_quaternion).transpose(),
            Turn::Matrix(columns, last_row) => {
                if let Some(columns) = last_row {
                    let Some(row) = table.numbers(columns)? else { return Ok(None) };
                    check_last_row(row)?;
                }
                table.numbers(columns)?.map(nearest_rotation).transpose()
            }
        }
    }
}

/// The motion of numbers in memory, whose rows are checked and mended as those of a table without headings are:
/// `t, x, y, z, qx, qy, qz, qw`, or a matrix of three or four rows, perhaps after its time.
pub fn motion_from_rows(numbers: &[f64], columns: usize) -> Result<Motion> {
    let layout = PoseColumns::positional(&Vec::from_iter(0..columns))
        .ok_or_else(|| Error::new(format!("rows of {columns} numbers are no poses"), FORMS))?;
    let timed_pose = |(row, nth): (&[f64], u32)| {
        fn pick<const N: usize>(row: &[f64], columns: [Option<usize>; N]) -> [f64; N] {
            columns.map(|column| column.map_or(0.0, |column| row[column]))
        }
        let rotation = match layout.turn {
            Turn::Matrix(columns, last_row) => last_row
                .map_or(Ok(()), |last_row| check_last_row(pick(row, last_row)))
                .and_then(|()| nearest_rotation(pick(row, columns))),
            _ => unit_quaternion([row[4], row[5], row[6], row[7]]),
        };
        let rotation = rotation.map_err(|error| error.in_file(&format!("row {nth}")))?;
        let time = layout.time.map_or(f64::from(nth), |(column, _)| row[column]);
        Ok((time, Pose::new(rotation, pick(row, layout.axes).into())))
    };
    let poses = numbers.chunks_exact(columns).zip(0..).map(timed_pose).collect::<Result<Vec<_>>>()?;
    Motion::new(poses).map_err(|error| Error::new(error.to_string(), "give finite poses in the order of their times"))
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
        let (cofactors, determinant) = ([b.cross(c), c.cross(a), a.cross(b)], a.dot(b.cross(c)));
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

impl Table {
    /// Whether the table is more likely poses than points.
    pub fn holds_poses(&self) -> bool {
        let roles: Vec<Role> = self.layout.headings.iter().filter_map(|heading| Some(heading.role?.0)).collect();
        if roles.iter().any(|&role| role != Role::Time) {
            let turns = roles.iter().any(|role| {
                matches!(role, Role::Quaternion(_) | Role::Angle(_) | Role::Roll | Role::Pitch | Role::Yaw)
            });
            let only_shifts = roles.len() == self.layout.headings.len()
                && roles[0] == Role::Time
                && roles[1..].iter().all(|role| matches!(role, Role::X | Role::Y | Role::Z));
            return turns || only_shifts;
        }
        let sample = self.sample();
        let Some(first) = sample.first() else { return false };
        let is_unit = |parts: &[f64]| (parts.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < 0.05;
        match first.len() {
            8 => sample.iter().all(|row| is_unit(&row[4..])),
            12 => is_unit(&first[..3]),
            13 => is_unit(&first[1..4]),
            16 | 17 => true,
            _ => false,
        }
    }
}

pub(crate) fn read(mut table: Table, context: &Context, metadata: &mut Metadata) -> Result<Motion> {
    let columns = PoseColumns::of(&table, &context.options)?;
    columns.warn_of_unknown(&table, metadata);
    let mut rows: Vec<(u64, f64, Pose)> = Vec::new();
    while table.next_row()? {
        let Some((time, pose)) = columns.read(&mut table)? else {
            table.skip_row();
            continue;
        };
        if let Some(&(_, before, _)) = rows.last().filter(|last| time < last.1) {
            return Err(table.error(format!("time runs backward, from {before} to {time}"), "sort the rows by time"));
        }
        if rows.len() == limits::POSES {
            return Err(table.error(format!("it has more than {} poses", limits::POSES), "thin or split the motion"));
        }
        rows.push((table.line, time, pose));
    }
    table.report(metadata);
    let center = || Extent::around(&rows.iter().map(|row| row.2.translation).collect::<Vec<_>>()).center();
    let conversion = Conversion::new(&columns.stored, context, metadata, center)?;
    rows.retain(|row| !conversion.lacks_fix(row.2.translation));
    metadata.skipped = metadata.read - rows.len() as u64;
    for (line, _, pose) in &mut rows {
        pose.translation = conversion.apply(pose.translation).map_err(|error| error.at_line(*line))?;
    }
    metadata.bounds = Aabb::around(rows.iter().map(|row| row.2.translation));
    Motion::new(rows.into_iter().map(|(_, time, pose)| (time, pose)))
        .map_err(|error| Error::new(error.to_string(), FORMS))
}
