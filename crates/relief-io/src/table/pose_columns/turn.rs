//! The ways in which a row gives a rotation: a quaternion, angles, an attitude or a matrix.

use relief::geom::{Pose, Rotation, Vec3};

use super::FORMS;
use crate::table::Table;
use crate::table::vocabulary::Role;
use crate::{Error, Result};

/// How far a matrix may stretch a direction and still count as a rotation. Rounding to two decimals
/// reaches 0.015 at the very worst; a deliberate scale is rarely so slight.
const ROUNDING: f64 = 0.016;

/// Where a row keeps its rotation. Angles come with their degrees per unit.
#[derive(Clone, Copy)]
pub(super) enum Turn {
    Quaternion([Option<usize>; 4]),
    /// About the fixed x, y and z axes.
    Angles([Option<usize>; 3], [f64; 3]),
    /// Roll with the right side down, pitch with the nose up, and azimuth clockwise from north.
    Attitude([Option<usize>; 3], [f64; 3]),
    /// The upper left of a matrix, and its last row if it has four.
    Matrix([Option<usize>; 9], Option<[Option<usize>; 4]>),
}

pub(super) fn degrees(table: &mut Table, columns: [Option<usize>; 3], factors: [f64; 3]) -> Result<Option<[f64; 3]>> {
    let angles = table.numbers(columns)?.map(|angles| [0, 1, 2].map(|i| angles[i] * factors[i]));
    Ok(angles.filter(|angles| angles.iter().all(|angle| angle.is_finite())))
}

fn consecutive<const N: usize>(columns: &[usize]) -> [Option<usize>; N] {
    std::array::from_fn(|i| Some(columns[i]))
}

/// The time, if there is one, and the pose in a row of numbers in memory, which are in the order of a table without
/// headings.
pub fn timed_pose(row: &[f64]) -> Result<(Option<f64>, Pose)> {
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
    /// The one that the headings name, beside these columns of the position.
    pub(super) fn headed(table: &Table, axes: [Option<usize>; 3], in_degrees: bool) -> Result<Self> {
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
            return Ok(Self::Quaternion(quaternion));
        }
        if quaternion != [None; 4] {
            let labels = table.labels(&quaternion.into_iter().flatten().collect::<Vec<_>>());
            return Err(table.error(format!("{labels} make no quaternion without a w"), FORMS));
        }
        let angles = table.columns([0, 1, 2].map(Role::Angle))?;
        if angles != [None; 3] {
            return with_units(angles).map(|(columns, units)| Self::Angles(columns, units));
        }
        let [roll, pitch, azimuth, yaw] = table.columns([Role::Roll, Role::Pitch, Role::Azimuth, Role::Yaw])?;
        let (columns, units) = with_units([roll, pitch, azimuth.or(yaw)])?;
        let is_attitude = azimuth.is_some() || (yaw.is_some() && (in_degrees || is_north_east_down));
        Ok(if is_attitude { Self::Attitude(columns, units) } else { Self::Angles(columns, units) })
    }

    /// The position and the turn in these columns, if they are as many as a position and a quaternion or a matrix have.
    pub(super) fn in_order(columns: &[usize]) -> Option<([Option<usize>; 3], Self)> {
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

    pub(super) fn read(self, table: &mut Table) -> Result<Option<Rotation>> {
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
