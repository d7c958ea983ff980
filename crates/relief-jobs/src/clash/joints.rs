//! From a table of joints to a motion.

use std::f64::consts::TAU;

use relief::motion::{Joint, JointKind, JointMotion, Mechanism};
use relief_io::{JointTable, list_joints};

use crate::{Data, Error, Job, Result};

/// Values are the same, or within a limit, to so many radians or metres: a table's rounding.
const ANGLE_ROUNDING: f64 = 2e-3;
const LENGTH_ROUNDING: f64 = 1e-4;

fn rounding(joint: &Joint) -> f64 {
    if joint.kind == JointKind::Revolute { ANGLE_ROUNDING } else { LENGTH_ROUNDING }
}

/// The motion of a table, or without one the mechanism at rest.
pub(super) fn motion(mechanism: &Mechanism, table: Option<&Data<JointTable>>, job: &mut Job) -> Result<JointMotion> {
    let joints = mechanism.joints();
    let table = match table {
        Some(table) => job.joints(table, joints)?,
        None => JointTable::new(vec![0.0], Vec::new()).into(),
    };
    let mut columns: Vec<Option<&[f64]>> = vec![None; joints.len()];
    for (name, values) in &table.columns {
        let unknown = || Error::invalid(format!("`joints` names \"{name}\", but {}", list_joints(joints)));
        columns[joints.iter().position(|joint| joint.name == *name).ok_or_else(unknown)?] = Some(values);
    }
    let free = mechanism.free_joints().filter_map(|joint| Some((joint, columns[joint]?.to_vec())));
    let motion = JointMotion::new(mechanism, table.times.clone(), free);
    let motion = motion.map_err(|error| Error::invalid(format!("`joints`: {error}")))?;

    for (index, joint) in joints.iter().enumerate() {
        let rule = mechanism.rule(index);
        let followed =
            |row: usize| rule.multiplier * columns[rule.joint].map_or(0.0, |values| values[row]) + rule.offset;
        let values = (0..table.times.len()).map(followed);
        // A log of a real robot has its followers too.
        let differs = |(value, given): (f64, &f64)| {
            let turns = if joint.kind == JointKind::Revolute { ((given - value) / TAU).round() } else { 0.0 };
            (given - value - turns * TAU).abs() > rounding(joint)
        };
        if columns[index].is_some_and(|given| values.clone().zip(given).any(differs)) {
            return Err(Error::invalid(format!(
                "`joints`: \"{}\" mimics \"{}\", and its column does not follow that; remove it, and move the other",
                joint.name, joints[rule.joint].name
            )));
        }
        let Some([lower, upper]) = joint.limits else { continue };
        let mut rows = values.zip(&table.times);
        if let Some((value, time)) =
            rows.find(|row| !(lower - rounding(joint)..=upper + rounding(joint)).contains(&row.0))
        {
            let unit = if joint.kind == JointKind::Revolute { "rad" } else { "m" };
            let may_be_degrees = unit == "rad" && value.abs() > TAU && (lower..=upper).contains(&value.to_radians());
            let hint = if may_be_degrees { "; if those are degrees, add (deg) to its heading" } else { "" };
            job.warn(format!(
                "the joint \"{}\" is at {value:.4} {unit} at t = {time}, beyond its limits of {lower} and {upper}{hint}",
                joint.name
            ));
        }
    }
    Ok(motion)
}
