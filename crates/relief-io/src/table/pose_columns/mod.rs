//! Where a row keeps its time and its pose, in a motion or a range log.

mod turn;

use relief::geom::Pose;
pub(super) use turn::timed_pose;
use turn::{Turn, degrees};

use super::Table;
use super::axes::{Axes, Purpose};
use super::heading::Certainty;
use super::markers::Markers;
use super::times::RowTimes;
use super::vocabulary::Role;
use crate::georeference::Stored;
use crate::{Metadata, ReadOptions, Result};

/// How far from 1 the squared length of a vector may be for its columns to look like a unit vector's.
const LOOKS_UNIT: f64 = 0.05;
/// A quaternion with a component above this is within 16° of no turn, if that component is w.
const NEARLY_ONE: f64 = 0.99;

pub(super) const FORMS: &str =
    "head the columns t,x,y,z with qx,qy,qz,qw or rx,ry,rz, or t,x1,y1,z1,x2,y2,z2,x3,y3,z3 for markers";

enum Form {
    /// The columns of the position, and those of the rotation.
    Pose([Option<usize>; 3], Turn),
    Markers(Markers),
}

pub(super) struct PoseColumns {
    time: RowTimes,
    form: Form,
    pub stored: Stored,
}

pub(super) fn looks_unit(parts: &[f64]) -> bool {
    (parts.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < LOOKS_UNIT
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
        let time = RowTimes::of(table, table.time_column()?)?;
        let markers = table.markers();
        let is_one_plain =
            table.heading(table.candidates(Role::X).first().copied()).is_some_and(|x| x.family.is_empty());
        let (form, stored) = match markers.len() {
            2 if !is_one_plain => {
                return Err(table.error("two markers do not fix a pose", "add a third, off their line"));
            }
            0..=2 => {
                let Axes { columns, stored } = Axes::of(table, options, Purpose::Poses)?;
                (Form::Pose(columns, Turn::headed(table, columns, stored.degrees)?), stored)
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
        Ok(Self { time: RowTimes::of(table, time)?, form: Form::Pose(axes, turn), stored })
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
            && self.time.column().is_none()
            && matches!(self.form, Form::Pose(_, Turn::Matrix(_, None)))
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
