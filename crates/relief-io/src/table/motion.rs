//! A motion from a table of poses or of markers.

use relief::geom::{Aabb, Motion, Pose, Rotation, Vec3};

use super::Table;
use super::pose_columns::{FORMS, PoseColumns, timed_pose};
use crate::georeference::{Context, Conversion, Extent};
use crate::text::counted;
use crate::{Error, Metadata, Result, limits, memory};

/// A car goes where its camera looks: more than this share of its way is along the camera's z.
const MOSTLY_AHEAD: f64 = 0.8;

/// What the poses move.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mover {
    /// They apply as they are written.
    Part,
    /// It has x forward and z up, so the poses of a camera have to be turned.
    Vehicle,
}

struct Row {
    line: u64,
    time: f64,
    pose: Pose,
    /// The degrees about x, y and z as written, which tell how far round the part turns.
    angles: Option<[f64; 3]>,
}

pub(crate) fn read(mut table: Table, mover: Mover, context: &Context, metadata: &mut Metadata) -> Result<Motion> {
    let mut columns = PoseColumns::of(&table, &context.options)?;
    let mut rows: Vec<Row> = Vec::new();
    while table.next_row()? {
        let Some((time, pose)) = columns.read(&mut table)? else { continue };
        if let Some(before) = rows.last().filter(|last| time < last.time) {
            let cause = format!("time runs backward, from {} to {time}", before.time);
            return Err(table.error(cause, "sort the rows by time"));
        }
        if rows.len() == limits::POSES {
            return Err(table.error(format!("it has more than {} poses", limits::POSES), "thin or split the motion"));
        }
        let angles = columns.angles(&mut table)?;
        memory::push(&mut rows, Row { line: table.line, time, pose, angles })?;
    }
    columns.report(&table, metadata);
    if rows.is_empty() {
        return Err(Error::new(
            "no row holds a whole pose",
            "fill its empty cells, or remove the columns that are not used",
        ));
    }
    if mover == Mover::Vehicle && columns.is_kitti(&table) && travels_along_own_z(&rows) {
        level_camera_poses(&mut rows);
        metadata.warn(
            "it is a KITTI path in camera axes, so it is turned to have x forward, y left and z up; \
             to have it taken as written, begin each row with a time",
        );
    }
    let center = || Extent::around(&rows.iter().map(|row| row.pose.translation).collect::<Vec<_>>()).center();
    let conversion = Conversion::new(&columns.stored, context, metadata, center)?;
    let without_fix = rows.extract_if(.., |row| conversion.lacks_fix(row.pose.translation)).count();
    warn_of_lost_fixes(without_fix as u64, metadata);
    metadata.skipped = metadata.read - rows.len() as u64;
    for Row { line, pose, .. } in &mut rows {
        *pose = conversion.apply_to_pose(*pose).map_err(|error| error.at_line(*line))?;
    }
    metadata.bounds = Aabb::around(rows.iter().map(|row| row.pose.translation));
    let written: Option<Vec<_>> = rows.iter().map(|row| Some((row.time, row.pose.translation, row.angles?))).collect();
    let motion = match written {
        Some(written) => Motion::from_angles(&written),
        None => Motion::new(rows.into_iter().map(|row| (row.time, row.pose))),
    };
    motion.map_err(|error| Error::new(error.to_string(), FORMS))
}

/// The motion of numbers in memory, whose rows are checked and mended as those of a table without headings are:
/// `t, x, y, z, qx, qy, qz, qw`, or a matrix of three or four rows, perhaps after its time.
pub fn motion_from_rows(numbers: &[f64], columns: usize) -> Result<Motion> {
    let read = |(row, nth): (&[f64], u32)| {
        let (time, pose) = timed_pose(row).map_err(|error| error.in_file(&format!("row {nth}")))?;
        Ok((time.unwrap_or(f64::from(nth)), pose))
    };
    let poses = numbers.chunks_exact(columns.max(1)).zip(0..).map(read).collect::<Result<Vec<_>>>()?;
    Motion::new(poses).map_err(|error| Error::new(error.to_string(), "give finite poses in the order of their times"))
}

pub(super) fn warn_of_lost_fixes(count: u64, metadata: &mut Metadata) {
    if count > 0 {
        metadata.warn(format!("skipped {} at longitude and latitude 0, which means no fix", counted(count, "row")));
    }
}

fn travels_along_own_z(rows: &[Row]) -> bool {
    let steps = rows.windows(2).map(|pair| (pair[0].pose.inverse() * pair[1].pose).translation);
    steps.clone().map(|step| step.z.abs()).sum::<f64>() > MOSTLY_AHEAD * steps.map(Vec3::length).sum::<f64>()
}

/// KITTI's camera has x to the right, y down and z forward, and so has its world, which is the first camera.
fn level_camera_poses(rows: &mut [Row]) {
    let level = Pose::new(Rotation::from_angles(-90.0, 0.0, -90.0), Vec3::ZERO);
    for Row { pose, .. } in rows {
        let Vec3 { x: right, y: down, z: ahead } = pose.translation;
        *pose = Pose::new((level * *pose * level.inverse()).rotation, Vec3::new(ahead, 0.0 - right, 0.0 - down));
    }
}
