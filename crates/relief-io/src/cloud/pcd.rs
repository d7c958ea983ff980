//! The Point Cloud Library's format: text, binary, or compressed by columns.

use relief::geom::Vec3;

use super::{Cloud, Field, Fields, Sink};
use crate::bytes::{Bytes, Scalar, array_at};
use crate::georeference::Stored;
use crate::text::{count, decode, number, quote, words};
use crate::{Error, Result, limits, memory};

/// The most bytes that one copy of LZF gives. It takes three to say so.
const LZF_LONGEST_RUN: usize = 264;
const LZF_RATIO: u64 = LZF_LONGEST_RUN as u64 / 3;

/// The most values of a point that are carried to an output. PCL's longest descriptor has about 2,000.
const MOST_VALUES: usize = 4096;

/// Where a value is among those of a point.
#[derive(Clone, Copy)]
struct Place {
    scalar: Scalar,
    /// How many words and how many bytes come before it.
    word: usize,
    offset: usize,
}

/// A field that is no axis.
struct Other {
    name: String,
    first: Place,
    repeats: usize,
}

impl Other {
    /// Whether its bytes are blue, green, red and perhaps alpha, whatever its type.
    fn is_color(&self) -> bool {
        ["rgb", "rgba"].contains(&self.name.as_str()) && self.first.scalar.size() == 4 && self.repeats == 1
    }

    fn fields(&self) -> Vec<Field> {
        let scalar = self.first.scalar;
        match self.repeats {
            _ if self.is_color() => ["red", "green", "blue", "alpha"][..self.name.len()]
                .iter()
                .map(|&name| Field::empty(name, Scalar::U8))
                .collect(),
            1 => vec![Field::empty(&self.name, scalar)],
            repeats => (0..repeats).map(|nth| Field::empty(format!("{}_{nth}", self.name), scalar)).collect(),
        }
    }

    fn unpack(&self, packed: u32, row: &mut Vec<f64>) {
        let [blue, green, red, alpha] = packed.to_le_bytes();
        row.extend([red, green, blue, alpha].into_iter().take(self.name.len()).map(f64::from));
    }

    /// Adds its values to `row`, from the bytes that begin with them.
    fn read(&self, bytes: &[u8], row: &mut Vec<f64>) {
        let scalar = self.first.scalar;
        if self.is_color() {
            self.unpack(u32::from_le_bytes(array_at(bytes, 0)), row);
        } else {
            row.extend(bytes.chunks_exact(scalar.size()).take(self.repeats).map(|value| scalar.read(value, false)));
        }
    }

    fn parse(&self, line: &[u8], row: &mut Vec<f64>) -> Result<()> {
        for word in words(line).skip(self.first.word).take(self.repeats) {
            let value = number(Some(word))?;
            match self.is_color() {
                // Older programs print the float that has the colour's bits.
                true => {
                    self.unpack(if Scalar::U32.holds(value) { value as u32 } else { (value as f32).to_bits() }, row)
                }
                false => row.push(value),
            }
        }
        Ok(())
    }
}

enum Data {
    Text,
    Binary,
    /// All of the first field, then all of the second, and so on.
    Columns(Vec<u8>),
}

pub(crate) struct Pcd {
    bytes: Bytes,
    data: Data,
    axes: [Place; 3],
    others: Vec<Other>,
    /// The words and the bytes of a point.
    width: [usize; 2],
    count: u64,
    done: u64,
    stored: Stored,
}

impl Pcd {
    pub fn open(mut bytes: Bytes, stored: Stored) -> Result<Self> {
        let mut header: Vec<Vec<String>> = Vec::new();
        while header.last().is_none_or(|line| line[0] != "data") {
            let line = bytes
                .line()?
                .filter(|_| header.len() < 100)
                .ok_or_else(|| Error::cut_short("its header has no DATA line"))?;
            let line: Vec<String> = words(line).map(|word| decode(word).to_lowercase()).collect();
            header.extend(line.first().is_some_and(|key| !key.starts_with('#')).then_some(line));
        }
        bytes.finish_header()?;
        let values = |key: &str| header.iter().find(|line| line[0] == key).map_or(&[][..], |line| &line[1..]);
        let number = |key, index: usize| count(values(key).get(index).map(String::as_bytes));
        let mut axes = [None; 3];
        let mut others = Vec::new();
        let mut width = [0; 2];
        for (index, name) in values("fields").iter().enumerate() {
            let size = number("size", index)?;
            let repeats = if values("count").is_empty() { 1 } else { number("count", index)? };
            let scalar = scalar(values("type").get(index).map_or("f", String::as_str), size)?;
            let repeats = repeats.min(1 << 20) as usize;
            let first = Place { scalar, word: width[0], offset: width[1] };
            if let Some(axis) = ["x", "y", "z"].iter().position(|axis| axis == name && repeats == 1) {
                axes[axis] = Some(first);
            } else if name != "_" {
                others.push(Other { name: name.clone(), first, repeats });
            }
            width = [width[0] + repeats, width[1] + repeats * scalar.size()];
        }
        let [Some(x), Some(y), Some(z)] = axes else {
            return Err(Error::new("its points have no x, y and z", "export it again with positions"));
        };
        let count = number("points", 0)
            .or_else(|_| Ok::<_, Error>(number("width", 0)?.saturating_mul(number("height", 0)?)))?;
        let data = match values("data").first().map_or("", String::as_str) {
            "ascii" => Data::Text,
            "binary" => Data::Binary,
            "binary_compressed" => Data::Columns(unpack(&mut bytes, count.saturating_mul(width[1] as u64))?),
            other => return Err(Error::damaged(format!("{} is no encoding of PCD", quote(other.as_bytes())))),
        };
        Ok(Self { bytes, data, axes: [x, y, z], others, width, count, done: 0, stored })
    }

    fn empty_fields(&self) -> Result<Fields> {
        if self.width[0] > MOST_VALUES {
            return Err(Error::new(format!("its points have more than {MOST_VALUES} values"), "export fewer fields"));
        }
        Ok(Fields { numbers: self.others.iter().flat_map(Other::fields).collect(), texts: Vec::new() })
    }

    /// Adds the values of the first `others` to `row`.
    fn text_point(&mut self, others: usize, row: &mut Vec<f64>) -> Result<Option<Vec3>> {
        let line =
            self.bytes.line()?.ok_or_else(|| Error::cut_short("it ends before the points that its header promises"))?;
        match words(line).count() {
            0 => Ok(None),
            found if found != self.width[0] => {
                Err(Error::cut_short(format!("{found} values stand for {} fields", self.width[0])))
            }
            _ => {
                self.others[..others].iter().try_for_each(|other| other.parse(line, row))?;
                let [x, y, z] = self.axes.map(|field| number(words(line).nth(field.word)));
                Ok(Some(Vec3::new(x?, y?, z?)))
            }
        }
    }
}

fn scalar(kind: &str, size: u64) -> Result<Scalar> {
    Ok(match (kind, size) {
        ("f", 4) => Scalar::F32,
        ("f", 8) => Scalar::F64,
        ("i", 1) => Scalar::I8,
        ("i", 2) => Scalar::I16,
        ("i", 4) => Scalar::I32,
        ("i", 8) => Scalar::I64,
        ("u", 1) => Scalar::U8,
        ("u", 2) => Scalar::U16,
        ("u", 4) => Scalar::U32,
        ("u", 8) => Scalar::U64,
        _ => return Err(Error::damaged(format!("{} of size {size} is no type of PCD", quote(kind.as_bytes())))),
    })
}

fn unpack(bytes: &mut Bytes, expected: u64) -> Result<Vec<u8>> {
    let offset = bytes.offset();
    let packed = u32::from_le_bytes(array_at(bytes.take(8)?, 0));
    let packed = bytes.take(packed as usize)?;
    let mut columns = Vec::new();
    memory::reserve(&mut columns, expected.min(packed.len() as u64 * LZF_RATIO) as usize + LZF_LONGEST_RUN)?;
    let columns = expand_lzf(packed, columns, expected as usize);
    columns.ok_or_else(|| Error::damaged("its compressed points do not fit its header").at_offset(offset))
}

/// Marc Lehmann's LZF: runs of literal bytes, and copies of earlier output. They must come to `expected` bytes.
fn expand_lzf(mut packed: &[u8], mut out: Vec<u8>, expected: usize) -> Option<Vec<u8>> {
    while let Some(&control) = packed.split_off_first().filter(|_| out.len() <= expected) {
        if control < 32 {
            out.extend_from_slice(packed.split_off(..usize::from(control) + 1)?);
            continue;
        }
        let mut length = usize::from(control >> 5) + 2;
        if length == 9 {
            length += usize::from(*packed.split_off_first()?);
        }
        let back = (usize::from(control & 31) << 8) + usize::from(*packed.split_off_first()?) + 1;
        let start = out.len().checked_sub(back)?;
        (start..start + length).for_each(|from| out.push(out[from]));
    }
    (out.len() == expected).then_some(out)
}

impl Cloud for Pcd {
    fn stored(&self) -> Stored {
        self.stored.clone()
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        let wanted = (self.count - self.done).min(limits::CHUNK_POINTS as u64) as usize;
        let mut chunk = Vec::with_capacity(wanted);
        let mut fields = sink.fields();
        let others = if fields.is_some() { self.others.len() } else { 0 };
        if let Some(fields) = fields.as_deref_mut().filter(|_| self.done == 0) {
            *fields = self.empty_fields()?;
        }
        let mut row = Vec::new();
        while chunk.len() < wanted {
            let point = match &self.data {
                Data::Text => {
                    self.text_point(others, &mut row).map_err(|error| error.at_line(self.bytes.line_number()))?
                }
                Data::Binary => {
                    let record = self.bytes.take(self.width[1])?;
                    self.others[..others].iter().for_each(|other| other.read(&record[other.first.offset..], &mut row));
                    Some(self.axes.map(|field| field.scalar.read(&record[field.offset..], false)).into())
                }
                Data::Columns(columns) => {
                    let count = self.count as usize;
                    let index = self.done as usize + chunk.len();
                    for other in &self.others[..others] {
                        let Place { scalar, offset, .. } = other.first;
                        other.read(&columns[offset * count + index * other.repeats * scalar.size()..], &mut row);
                    }
                    let value = |Place { scalar, offset, .. }| {
                        scalar.read(&columns[offset * count + index * scalar.size()..], false)
                    };
                    Some(self.axes.map(value).into())
                }
            };
            chunk.extend(point);
            if let Some(fields) = &mut fields {
                fields.push_row(row.drain(..))?;
            }
        }
        self.done += wanted as u64;
        sink.push_sweep(&chunk)?;
        if self.done == self.count && matches!(self.data, Data::Text) && words(self.bytes.peek(64)?).next().is_some() {
            return Err(
                Error::damaged("it holds more points than its header promises").at_line(self.bytes.line_number() + 1)
            );
        }
        Ok(self.done < self.count)
    }

    fn progress(&self) -> Option<f64> {
        Some(self.done as f64 / self.count.max(1) as f64)
    }
}
