//! Leica's PTX: one or more scans, each a grid of returns in the scanner's frame under a matrix that registers it.
//!
//! A scan begins with its columns, its rows, the scanner's position and three axes, and the 4 × 4 matrix, whose last
//! row is the shift. Each further line has x, y and z, which are all zero where there was no return, then the
//! intensity, and perhaps red, green and blue.

use relief::geom::Vec3;

use super::{Cloud, Field, Fields, Sink};
use crate::ahead::{Ahead, Rest};
use crate::bytes::{Bytes, Scalar};
use crate::georeference::Stored;
use crate::text::{count, number, words};
use crate::{Error, Result, limits};

/// How many numbers each line of a scan's header has.
pub(crate) const HEADER_WIDTHS: [usize; 10] = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4];

const OTHER_FIELDS: [&str; 4] = ["intensity", "red", "green", "blue"];

pub(crate) struct Ptx {
    bytes: Bytes,
    /// Where this scan's x, y and z axes and its origin go.
    matrix: [Vec3; 4],
    /// The lines of this scan that are still to be read.
    left: u64,
    ahead: Ahead<Vec3>,
}

fn vector(line: &[u8]) -> Result<Vec3> {
    let mut words = words(line);
    Ok(Vec3::new(number(words.next())?, number(words.next())?, number(words.next())?))
}

/// A field that some lines lack, as those without a return may, is zero in them.
fn add_row(fields: &mut Fields, line: &[u8]) -> Result<()> {
    if fields.numbers.is_empty() {
        fields.numbers = OTHER_FIELDS.map(|name| Field::empty(name, Scalar::F32)).into();
    }
    let mut values = [0.0; OTHER_FIELDS.len()];
    for (value, word) in values.iter_mut().zip(words(line).skip(3)) {
        *value = number(Some(word))?;
    }
    fields.push_row(values)
}

impl Ptx {
    pub fn new(bytes: Bytes) -> Self {
        Self { bytes, matrix: [Vec3::ZERO; 4], left: 0, ahead: Ahead::new() }
    }

    fn filled_line(&mut self) -> Result<Option<Vec<u8>>> {
        while let Some(line) = self.bytes.line()? {
            if words(line).next().is_some() {
                return Ok(Some(line.to_vec()));
            }
        }
        Ok(None)
    }

    /// Reads a scan's header, and tells whether there was one.
    fn begin_scan(&mut self) -> Result<bool> {
        let mut lines = Vec::new();
        for width in HEADER_WIDTHS {
            match self.filled_line()? {
                None if lines.is_empty() => return Ok(false),
                Some(line) if words(&line).count() == width => lines.push(line),
                _ => return Err(Error::cut_short("a scan's header does not follow the points of the one before")),
            }
        }
        self.left = count(words(&lines[0]).next())?.saturating_mul(count(words(&lines[1]).next())?);
        for (index, line) in lines[6..].iter().enumerate() {
            self.matrix[index] = vector(line)?;
            if number(words(line).nth(3))? != f64::from(index == 3) || !self.matrix[index].is_finite() {
                let cause = "the last column of a scan's matrix is not 0, 0, 0, 1";
                return Err(Error::new(cause, "write it with the shift in the last row, or export the scans as E57"));
            }
        }
        Ok(true)
    }

    fn next_points(&mut self, fields: Option<&mut Fields>) -> Result<Vec<Vec3>> {
        let plain = |line: &[u8]| {
            let mut rest = Rest(line.trim_ascii_start());
            Some(Vec3::new(rest.word()?, rest.word()?, rest.word()?))
        };
        let points = if fields.is_none() { self.ahead.take(&mut self.bytes, self.left, plain)? } else { Vec::new() };
        if !points.is_empty() {
            return Ok(points);
        }
        let line = self
            .filled_line()?
            .ok_or_else(|| Error::cut_short("it ends before the points that its header promises"))?;
        if let Some(fields) = fields {
            add_row(fields, &line)?;
        }
        Ok(vec![vector(&line)?])
    }

    fn read_chunk(&mut self, sink: &mut Sink) -> Result<bool> {
        let end = sink.metadata.read + limits::CHUNK_POINTS as u64;
        while sink.metadata.read < end {
            if self.left == 0 {
                if !self.begin_scan()? {
                    if let Some(fields) = sink.fields() {
                        let has_colors =
                            fields.numbers.iter().skip(1).flat_map(|of| &of.values).any(|&value| value != 0.0);
                        fields.numbers.truncate(if has_colors { OTHER_FIELDS.len() } else { 1 });
                    }
                    return Ok(false);
                }
                continue;
            }
            let points = self.next_points(sink.fields())?;
            self.left -= points.len() as u64;
            sink.metadata.read += points.len() as u64;
            let [x, y, z, origin] = self.matrix;
            for point in points {
                if point == Vec3::ZERO {
                    sink.pass_over();
                } else {
                    sink.push(x * point.x + y * point.y + z * point.z + origin)?;
                }
            }
        }
        Ok(true)
    }
}

impl Cloud for Ptx {
    fn stored(&self) -> Stored {
        Stored::default()
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        self.read_chunk(sink).map_err(|error| error.at_line(self.bytes.line_number()))
    }

    fn progress(&self) -> Option<f64> {
        self.bytes.progress()
    }
}
