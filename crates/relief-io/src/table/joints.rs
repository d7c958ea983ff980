//! The values of a mechanism's joints from a table: a column for each, headed by its name.

use relief::motion::{Joint, JointKind};

use super::Table;
use super::cells::cells_of;
use super::heading::{Heading, HeadingUnit};
use super::layout::comment;
use super::times::RowTimes;
use super::vocabulary::{Measure, Role};
use crate::text::quote;
use crate::{Error, Metadata, Result, limits, memory};

const FORM: &str = "head the columns t and then the joints' names";
/// A message lists so many joints.
const LISTED: usize = 20;

/// Times, and the values of some joints then.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointTable {
    /// The time of each row.
    pub times: Vec<f64>,
    /// Each joint's name, and its value in each row, in radians or metres.
    pub columns: Vec<(String, Vec<f64>)>,
}

impl JointTable {
    /// The table of these times and columns.
    pub fn new(times: Vec<f64>, columns: Vec<(String, Vec<f64>)>) -> Self {
        Self { times, columns }
    }
}

/// The names of these joints, for a message.
pub fn list_joints(joints: &[Joint]) -> String {
    let names: Vec<String> = joints.iter().take(LISTED).map(|joint| quote(joint.name.as_bytes())).collect();
    match joints.len() {
        0 => "no joint of the assembly moves".to_owned(),
        count => {
            format!("the joints that move are {}{}", names.join(", "), if count > LISTED { " and more" } else { "" })
        }
    }
}

/// The joint with this name, in another case if only one has it so.
fn joint_named<'a>(name: &str, joints: &'a [Joint]) -> Option<&'a Joint> {
    let mut alike = joints.iter().filter(|joint| joint.name.eq_ignore_ascii_case(name));
    joints.iter().find(|joint| joint.name == name).or(alike.next().filter(|_| alike.next().is_none()))
}

/// The joint that a heading names, and the unit after its name: `elbow`, `elbow (deg)`, `elbow [mm]` or `elbow_deg`.
fn split_heading<'a, 'b>(text: &'b str, joints: &'a [Joint]) -> Option<(&'a Joint, &'b str)> {
    let before = |signs: &[char]| {
        let at = text.rfind(signs)?;
        Some((joint_named(text[..at].trim_end(), joints)?, text[at + 1..].trim_end_matches([')', ']'])))
    };
    joint_named(text, joints).map(|joint| (joint, "")).or(before(&['(', '['])).or(before(&['_', ' ', '/']))
}

pub(crate) fn read(mut table: Table, joints: &[Joint], metadata: &mut Metadata) -> Result<JointTable> {
    table.find_joint_headings(joints)?;
    table.check_headings_fit()?;
    let mut time = None;
    let mut columns: Vec<(usize, &Joint, f64)> = Vec::new();
    for (column, heading) in table.layout.headings.iter().enumerate() {
        let is_time = heading.role() == Some(Role::Time) && time.is_none();
        let is_row_number = column == 0 && heading.text.is_empty();
        match split_heading(&heading.text, joints).filter(|_| !(is_time && heading.text == "t" && column == 0)) {
            Some((joint, _)) if columns.iter().any(|known| known.1.name == joint.name) => {
                return Err(
                    table.error(format!("two columns are of the joint {}", quote(joint.name.as_bytes())), "remove one")
                );
            }
            Some((joint, unit)) => columns.push((column, joint, table.joint_factor(heading, joint, unit)?)),
            None if is_time => time = Some(column),
            None if is_row_number || !table.layout.numeric.contains(&column) => {}
            None => return Err(table.error(format!("{} names no joint", table.label(column)), list_joints(joints))),
        }
    }
    if columns.is_empty() {
        return Err(table.error("no column is headed by a joint's name", list_joints(joints)));
    }
    let mut time = RowTimes::of(&table, time)?;
    let named = columns.iter().map(|column| (column.1.name.clone(), Vec::new()));
    let mut read = JointTable::new(Vec::new(), named.collect());
    while table.next_row()? {
        // A row with a gap is not skipped, since the other joints may be at their worst in it.
        let lack =
            |table: &Table, what: &str| table.error(format!("the row has no {what}"), "fill it in, or remove the row");
        let values = columns.iter().map(|column| table.number(column.0)).collect::<Result<Vec<_>>>()?;
        if values.iter().all(Option::is_none) {
            table.skip_row();
            continue;
        }
        let now = time.read(&mut table)?.ok_or_else(|| lack(&table, "time"))?;
        if let Some(before) = read.times.last().filter(|&&before| now < before) {
            return Err(table.error(format!("time runs backward, from {before} to {now}"), "sort the rows by time"));
        } else if read.times.len() == limits::POSES {
            return Err(table.error(format!("it has more than {} rows", limits::POSES), "thin or split the motion"));
        }
        memory::push(&mut read.times, now)?;
        for ((value, column), (name, values)) in values.into_iter().zip(&columns).zip(&mut read.columns) {
            let value = value.ok_or_else(|| lack(&table, &format!("value for {}", quote(name.as_bytes()))))?;
            memory::push(values, value * column.2)?;
        }
    }
    table.report(metadata);
    if read.times.is_empty() { Err(Error::new("it has no rows", "give a row for each moment")) } else { Ok(read) }
}

impl Table {
    /// Joints have any names, so their headings may have passed for a title, a comment or, as `t,1,2,3`, for a row.
    fn find_joint_headings(&mut self, joints: &[Joint]) -> Result<()> {
        let names_a_joint = |headings: &[Heading]| headings.iter().any(|it| split_heading(&it.text, joints).is_some());
        let headings_in = |line: &[u8]| -> Vec<Heading> {
            cells_of(comment(line).unwrap_or(line), self.layout.separator).into_iter().map(Heading::new).collect()
        };
        if names_a_joint(&self.layout.headings) {
            return Ok(());
        }
        let first_row = self.pending.front().map(|(_, line)| headings_in(line)).unwrap_or_default();
        if first_row.first().is_some_and(|first| first.role() == Some(Role::Time)) && names_a_joint(&first_row) {
            self.layout.headings = first_row;
            self.layout.heading_line = self.pending.pop_front().unwrap_or_default().1;
            return Ok(());
        }
        let mut above = self.top.iter().rev().map(|line| headings_in(line));
        match above.find(|headings| headings.len() == self.layout.width && names_a_joint(headings)) {
            Some(headings) => self.layout.headings = headings,
            None if self.layout.headings.is_empty() => {
                return Err(self.error("it has no headings above rows of numbers", FORM));
            }
            None => {}
        }
        Ok(())
    }

    /// What takes a joint's values to radians or metres, from the unit in its heading or in a row below that.
    fn joint_factor(&self, heading: &Heading, joint: &Joint, unit: &str) -> Result<f64> {
        const RADIAN: f64 = 180.0 / std::f64::consts::PI;
        let stated = match unit {
            "" if heading.unit == Heading::new(heading.text.as_bytes()).unit => return Ok(1.0),
            "" => heading.unit.clone(),
            unit => Heading::new(b"").unit_below(unit.as_bytes()),
        };
        match (joint.kind, stated) {
            (JointKind::Revolute, HeadingUnit::Known(Measure::Degrees(1.0))) => Ok(1.0 / RADIAN),
            (JointKind::Revolute, HeadingUnit::Known(Measure::Degrees(RADIAN))) => Ok(1.0),
            (JointKind::Prismatic, HeadingUnit::Known(Measure::Metres(metres))) => Ok(metres),
            (kind, _) => {
                let [moves, units] =
                    if kind == JointKind::Revolute { ["turns", "(rad) or (deg)"] } else { ["slides", "(m) or (mm)"] };
                let cause =
                    format!("the heading {} has no unit of a joint that {moves}", quote(heading.text.as_bytes()));
                Err(self.error(cause, format!("convert the column if need be, and head it with its name and {units}")))
            }
        }
    }
}
