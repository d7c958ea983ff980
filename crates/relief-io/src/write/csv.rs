//! Tables that spreadsheets open safely and that Relief reads back exactly.

use std::io::{self, Write};

use relief::geom::{Motion, Pose};

use crate::text::push_number;
use crate::{Beam, Output, Result};

const POSE: [&str; 8] = ["t", "x", "y", "z", "qx", "qy", "qz", "qw"];

/// Writes comma-separated rows. Each row is one write, so give it something buffered.
#[derive(Debug)]
pub struct CsvWriter<W> {
    out: W,
    /// Each cell so far, followed by a comma.
    row: Vec<u8>,
}

impl<W: Write> CsvWriter<W> {
    /// Begins a table with these headings.
    pub fn new(out: W, headings: &[&str]) -> io::Result<Self> {
        let mut writer = Self { out, row: Vec::new() };
        headings.iter().fold(&mut writer, |writer, heading| writer.text(heading)).end_row()?;
        Ok(writer)
    }

    /// Adds the shortest cell that reads back as `value`; an empty one if that is not finite.
    pub fn number(&mut self, value: f64) -> &mut Self {
        if value.is_finite() {
            push_number(&mut self.row, value);
        }
        self.row.push(b',');
        self
    }

    /// Adds a cell that stays text: one that a spreadsheet would take for a formula gets an apostrophe in front.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
        let quote = if text.contains([',', ';', '"', '\t', '\r', '\n']) { "\"" } else { "" };
        let guard = if is_formula { "'" } else { "" };
        self.row.extend(format!("{quote}{guard}{}{quote},", text.replace('"', "\"\"")).bytes());
        self
    }

    /// Writes the cells added since the last row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.row.pop();
        self.row.push(b'\n');
        let written = self.out.write_all(&self.row);
        self.row.clear();
        written
    }

    /// Adds these numbers and ends the row.
    pub fn row(&mut self, values: &[f64]) -> io::Result<()> {
        self.numbers(values).end_row()
    }

    fn numbers(&mut self, values: &[f64]) -> &mut Self {
        values.iter().fold(self, |writer, &value| writer.number(value))
    }

    fn pose(&mut self, time: f64, pose: Pose) -> &mut Self {
        self.number(time).numbers(&pose.translation.to_array()).numbers(&pose.rotation.quaternion())
    }
}

/// Writes a range log.
#[derive(Debug)]
pub struct RangeLogWriter<W> {
    table: CsvWriter<W>,
    with_origins: bool,
}

impl<W: Write> RangeLogWriter<W> {
    /// Begins a log. Only `with_origins` does it say where on the vehicle each beam starts.
    pub fn new(out: W, with_origins: bool) -> io::Result<Self> {
        let origins: &[&str] = if with_origins { &["ox", "oy", "oz"] } else { &[] };
        Ok(Self {
            table: CsvWriter::new(out, &[&POSE[..], &["dx", "dy", "dz", "range"], origins].concat())?,
            with_origins,
        })
    }

    /// Writes one beam's row.
    pub fn write(&mut self, beam: &Beam) -> io::Result<()> {
        self.table
            .pose(beam.time, beam.pose)
            .numbers(&beam.direction.to_array())
            .number(beam.range.unwrap_or(f64::NAN));
        self.table.row(&beam.origin.to_array()[..if self.with_origins { 3 } else { 0 }])
    }
}

impl Output {
    /// Writes a motion as `t,x,y,z,qx,qy,qz,qw`.
    pub fn write_motion(&self, motion: &Motion) -> Result<()> {
        self.write_with(|out| {
            let mut table = CsvWriter::new(out, &POSE)?;
            motion.times().iter().zip(motion.poses()).try_for_each(|(&time, &pose)| table.pose(time, pose).end_row())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula() {
        let mut bytes = Vec::new();
        let mut table = CsvWriter::new(&mut bytes, &["=a", "b"]).unwrap();
        table.text(" @x").text("a;=\"b\"").row(&[-1.5, f64::NAN, -0.0, 1e-9]).unwrap();
        assert_eq!(String::from_utf8(bytes).unwrap(), "'=a,b\n' @x,\"a;=\"\"b\"\"\",-1.5,,0,1e-9\n");
    }
}
