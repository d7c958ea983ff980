//! Reading an input as a table of poses, places, tides, moves, landmarks or joints.

use relief::geom::{Motion, Vec3};
use relief::motion::Joint;

use super::{Body, OpenedFile};
use crate::georeference::{Context, Purpose};
use crate::table::motion::Mover;
use crate::table::{self, Table};
use crate::{CheckPoint, JointTable, Metadata, Move, QueryPoint, Result, TideTable};

impl OpenedFile {
    /// Reads a table of poses or of markers. They move a part and are no positions on Earth, so `crs` is not theirs.
    pub fn motion(mut self) -> Result<(Motion, Metadata)> {
        self.context = self.context.without_crs();
        self.context.purpose = Purpose::Positions;
        self.with_table("poses", |table, context, metadata| table::motion::read(table, Mover::Part, context, metadata))
    }

    /// Reads the poses of a vehicle, which has x forward and z up. A KITTI path in camera axes is turned to those.
    pub fn vehicle_path(mut self) -> Result<(Motion, Metadata)> {
        self.context.purpose = Purpose::Positions;
        self.with_table("poses", |table, context, metadata| {
            table::motion::read(table, Mover::Vehicle, context, metadata)
        })
    }

    /// Reads a table of places, one for each row.
    pub fn query_points(mut self) -> Result<(Vec<QueryPoint>, Metadata)> {
        self.context.purpose = Purpose::Positions;
        if self.is_table() {
            return self.with_table("places", table::points::read_query_points);
        }
        let (points, metadata) = self.points()?.read_all()?;
        Ok((
            points.iter().map(|point| QueryPoint { given: [point.x, point.y], at: Some([point.x, point.y]) }).collect(),
            metadata,
        ))
    }

    /// Reads points with their names and their own heights.
    pub fn check_points(mut self) -> Result<(Vec<CheckPoint>, Metadata)> {
        self.context.purpose = Purpose::Positions;
        if self.is_table() {
            return self.with_table("check points", table::check_points::read);
        }
        let (points, metadata) = self.points()?.read_all()?;
        Ok((points.into_iter().enumerate().map(|(index, at)| CheckPoint::numbered(index, at)).collect(), metadata))
    }

    /// Reads a table of times and water levels.
    pub fn tide(self) -> Result<(TideTable, Metadata)> {
        self.with_table("tides", |table, _, metadata| table::tide::read(table, metadata))
    }

    /// Reads a table of a character's moves.
    pub fn moves(self) -> Result<(Vec<Move>, Metadata)> {
        self.with_table("moves", |table, _, metadata| table::moves::read(table, metadata))
    }

    /// Reads a table of pairs of points, each on a fixed shape and then on a moving one. No option changes them.
    pub fn landmarks(self) -> Result<(Vec<[Vec3; 2]>, Metadata)> {
        self.with_table("landmarks", |table, _, metadata| table::landmarks::read(table, metadata))
    }

    /// Reads a table of the values of some of these joints.
    pub fn joints(self, joints: &[Joint]) -> Result<(JointTable, Metadata)> {
        self.with_table("joints", |table, _, metadata| table::joints::read(table, joints, metadata))
    }

    pub(super) fn with_table<T>(
        self,
        what: &str,
        read: impl FnOnce(Table, &Context, &mut Metadata) -> Result<T>,
    ) -> Result<(T, Metadata)> {
        let error = self.is_not(&format!("a table of {what}"), "check the order of the files, or save it as CSV");
        self.with(|body, context, metadata| match body {
            Body::Table(table) => read(*table, context, metadata),
            _ => Err(error),
        })
    }
}
