//! Poses from markers that are fixed to a part, as jaw trackers and motion capture record them.
//!
//! Each pose is the least-squares rigid fit from the markers of the first row to those of its own.

use relief::geom::{Pose, Vec3, rigid_fit};

use super::Table;
use super::vocabulary::Role;
use crate::georeference::Stored;
use crate::text::counted;
use crate::{Error, Metadata, Result};

/// Markers are on one line if they are less wide than this share of their length: noise then decides the turn about it.
const LEAST_WIDTH: f64 = 0.02;
/// A marker this far from its fitted place, as a share of the markers' length, draws a warning. Trackers do better.
const LOOSE_FIT: f64 = 0.01;
/// One this far was mistaken for another, or is not on the part.
const BAD_FIT: f64 = 0.05;

impl Table {
    /// The columns of x, y and z of each marker.
    pub(super) fn marker_columns(&self) -> Vec<[usize; 3]> {
        let headings = &self.layout.headings;
        let of_role = |role| (0..headings.len()).filter(|&at| headings[at].role() == Some(role)).collect::<Vec<_>>();
        let [xs, mut ys, mut zs] = Role::AXES.map(of_role);
        let take_kin = |columns: &mut Vec<usize>, x: usize| {
            let at = columns.iter().position(|&column| headings[column].family == headings[x].family)?;
            Some(columns.remove(at))
        };
        xs.into_iter().filter_map(|x| Some([x, take_kin(&mut ys, x)?, take_kin(&mut zs, x)?])).collect()
    }
}

/// How far apart the farthest two points about are, if the others lie well off their line.
fn length_if_wide(points: impl Iterator<Item = Vec3> + Clone) -> Option<f64> {
    let farthest = |from: Vec3| points.clone().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let start = farthest(points.clone().next()?)?;
    let along = farthest(start)? - start;
    let is_off_line = |point: Vec3| (point - start).cross(along).length() > LEAST_WIDTH * along.length_squared();
    points.clone().any(is_off_line).then(|| along.length())
}

/// The marker that a fit leaves farthest from its place.
#[derive(Clone, Copy, Default)]
struct Residual {
    distance: f64,
    column: usize,
    line: u64,
}

pub(super) struct Markers {
    columns: Vec<[usize; 3]>,
    /// Where each is in the first row. Empty until that is read.
    first: Vec<Option<Vec3>>,
    length: f64,
    worst: Residual,
    /// The lines of rows that lack a marker but give a pose, and of those that give none: the first, and the count.
    partial: (u64, u64),
    lost: (u64, u64),
}

fn count_line((first, count): &mut (u64, u64), line: u64) {
    if *count == 0 {
        *first = line;
    }
    *count += 1;
}

impl Markers {
    pub fn new(columns: Vec<[usize; 3]>) -> Self {
        Self { columns, first: Vec::new(), length: 0.0, worst: Residual::default(), partial: (0, 0), lost: (0, 0) }
    }

    pub fn used_columns(&self) -> &[usize] {
        self.columns.as_flattened()
    }

    pub fn stored(&self, table: &Table) -> Result<Stored> {
        let mut stored = Stored::default();
        for &column in self.used_columns() {
            if let Some(metres) = table.metres(Some(column))?
                && *stored.horizontal.get_or_insert(metres) != metres
            {
                return Err(table.error("the markers' columns differ in unit", "convert them to one"));
            }
        }
        Ok(stored)
    }

    /// The pose of the table's row, or `None` if too few markers were seen.
    pub fn read(&mut self, table: &mut Table) -> Result<Option<Pose>> {
        let seen = self.columns.iter().map(|columns| Ok(table.numbers(columns.map(Some))?.map(Vec3::from)));
        let mut seen: Vec<Option<Vec3>> = seen.collect::<Result<_>>()?;
        if self.first.is_empty() {
            return self.begin(seen).map(|()| Some(Pose::IDENTITY));
        }
        let mut fit = self.fit(&seen, table.line);
        // Some trackers write zeros for a marker that they have lost.
        if seen.contains(&Some(Vec3::ZERO)) && fit.is_none_or(|(_, worst)| worst.distance > LOOSE_FIT * self.length) {
            seen.iter_mut().for_each(|marker| _ = marker.take_if(|at| *at == Vec3::ZERO));
            fit = self.fit(&seen, table.line);
        }
        let Some((pose, worst)) = fit else {
            count_line(&mut self.lost, table.line);
            return Ok(None);
        };
        if worst.distance > BAD_FIT * self.length {
            return Err(Error::new(
                format!(
                    "the markers do not keep the shape that they have in the first row: that of {} is {:.3} off",
                    table.label(worst.column),
                    worst.distance
                ),
                "keep only markers that are fixed to the moving part, and empty the cells of any that was lost or mistaken",
            ));
        }
        if worst.distance > self.worst.distance {
            self.worst = worst;
        }
        if self.first.iter().zip(&seen).any(|(first, now)| first.is_some() && now.is_none()) {
            count_line(&mut self.partial, table.line);
        }
        Ok(Some(pose))
    }

    fn begin(&mut self, seen: Vec<Option<Vec3>>) -> Result<()> {
        let markers = seen.iter().flatten().copied();
        if markers.clone().count() < 3 {
            return Err(Error::new(
                "fewer than three markers are seen in the first row, which shows the part as it is in its file",
                "begin with a row in which three are seen and the part is in that place",
            ));
        }
        self.length = length_if_wide(markers).ok_or_else(|| {
            Error::new(
                "the markers lie on one line, so the turn about it is unknown",
                "add a marker well off that line",
            )
        })?;
        self.first = seen;
        Ok(())
    }

    fn fit(&self, seen: &[Option<Vec3>], line: u64) -> Option<(Pose, Residual)> {
        let both = |marker: usize| Some(([self.first[marker]?, seen[marker]?], self.columns[marker][0]));
        let (pairs, columns): (Vec<[Vec3; 2]>, Vec<usize>) = (0..seen.len()).filter_map(both).unzip();
        length_if_wide(pairs.iter().map(|pair| pair[0]))?;
        let pose = rigid_fit(&pairs)?;
        let residual = |(&[from, to], column): (&[Vec3; 2], usize)| Residual {
            distance: pose.apply(from).distance(to),
            column,
            line,
        };
        Some((pose, pairs.iter().zip(columns).map(residual).max_by(|a, b| a.distance.total_cmp(&b.distance))?))
    }

    /// Warns of gaps and of a loose fit.
    pub fn report(&self, table: &Table, metadata: &mut Metadata) {
        for (columns, _) in self.columns.iter().zip(&self.first).filter(|(_, first)| first.is_none()) {
            metadata.warn(format!(
                "the marker of {} is not seen in the first row, so it is not used",
                table.label(columns[0])
            ));
        }
        for ((line, count), what) in [
            (self.partial, "a marker is missing, and the others give the pose"),
            (self.lost, "too few markers are seen for a pose, so the motion goes straight across the gap"),
        ] {
            if count > 0 {
                metadata.warn(format!("in {}, the first at line {line}, {what}", counted(count, "row")));
            }
        }
        let Residual { distance, column, line } = self.worst;
        if distance > LOOSE_FIT * self.length {
            metadata.warn(format!(
                "the markers are not quite rigid: at line {line} that of {} is {distance:.3} off, and poses are no truer",
                table.label(column)
            ));
        }
    }
}
