//! The records below a PLY header, in any encoding.

use super::header::{Element, Encoding, Property};
use crate::ahead::{Ahead, Rest};
use crate::bytes::{Bytes, Scalar, array_at};
use crate::mesh::polygon::Faces;
use crate::text::{number, quote, words};
use crate::{Error, Result};

pub(super) struct Records {
    bytes: Bytes,
    encoding: Encoding,
    /// The numbers on the current line of text, and how many have been used.
    line: Vec<f64>,
    used: usize,
    triangles: Ahead<[u32; 3]>,
}

impl Records {
    pub fn new(bytes: Bytes, encoding: Encoding) -> Self {
        Self { bytes, encoding, line: Vec::new(), used: 0, triangles: Ahead::new() }
    }

    /// The fewest bytes that a record can take.
    fn least_size(&self, element: &Element) -> usize {
        let size = |property: &Property| match self.encoding {
            Encoding::Text => 2,
            Encoding::Binary { .. } => property.list.unwrap_or(property.scalar).size(),
        };
        element.properties.iter().map(size).sum()
    }

    /// Refuses counts that the file is too short for, before any work is done.
    pub fn check_room(&self, elements: &[Element]) -> Result<()> {
        let Some(length) = self.bytes.length() else { return Ok(()) };
        let mut room = length.saturating_sub(self.bytes.offset()) + u64::from(self.encoding == Encoding::Text);
        for element in elements {
            room =
                room.checked_sub(element.count.saturating_mul(self.least_size(element) as u64)).ok_or_else(|| {
                    let name = quote(element.name.as_bytes());
                    let cause = format!("it ends before the {} {name} records that its header promises", element.count);
                    Error::cut_short(cause).at_offset(length)
                })?;
        }
        Ok(())
    }

    pub fn room_for(&self, element: &Element) -> usize {
        self.bytes.room_for(element.count, self.least_size(element).max(8))
    }

    /// Adds the position that has been reached to an error.
    pub fn here(&self, error: Error) -> Error {
        match self.encoding {
            Encoding::Text => error.at_line(self.bytes.line_number()),
            Encoding::Binary { .. } => error.at_offset(self.bytes.offset()),
        }
    }

    /// Records beyond those promised would be lost without a word.
    pub fn check_end(&mut self) -> Result<()> {
        let rest = self.bytes.peek(64)?;
        let is_more = match self.encoding {
            Encoding::Text => words(rest).next().is_some_and(|word| number(Some(word)).is_ok()),
            Encoding::Binary { .. } => rest.len() >= 12 && rest.iter().any(|&byte| byte > b' '),
        };
        if is_more || self.used < self.line.len() {
            return Err(self.here(Error::damaged("it holds more data than its header promises")));
        }
        Ok(())
    }

    #[inline]
    pub fn value(&mut self, scalar: Scalar) -> Result<f64> {
        if let Encoding::Binary { big_endian } = self.encoding {
            return Ok(scalar.read(self.bytes.take(scalar.size())?, big_endian));
        }
        while self.used == self.line.len() {
            self.next_line().map_err(|error| self.here(error))?;
        }
        self.used += 1;
        Ok(self.line[self.used - 1])
    }

    fn next_line(&mut self) -> Result<()> {
        let line =
            self.bytes.line()?.ok_or_else(|| Error::cut_short("it ends before the data that its header promises"))?;
        self.line.clear();
        self.used = 0;
        words(line).try_for_each(|word| number(Some(word)).map(|value| self.line.push(value)))
    }

    /// Reads one record: a value for each property into `scalars` if that has room, and the items of one `list`.
    #[inline]
    pub fn record(
        &mut self,
        element: &Element,
        list: Option<usize>,
        scalars: &mut [f64],
        items: &mut Vec<f64>,
    ) -> Result<()> {
        items.clear();
        for (index, property) in element.properties.iter().enumerate() {
            let value = self.value(property.list.unwrap_or(property.scalar))?;
            if let Some(scalar) = scalars.get_mut(index) {
                *scalar = value;
            }
            if property.list.is_some() {
                if value != f64::from(value as u32) {
                    return Err(self.here(Error::damaged(format!("a list has {value} items"))));
                }
                for _ in 0..value as u32 {
                    let item = self.value(property.scalar)?;
                    items.extend((list == Some(index)).then_some(item));
                }
            }
        }
        // A record that ends inside a line has too few or too many values, and would shift all that follow.
        if self.used < self.line.len() {
            let cause = format!("the line does not fit the header's {} record", quote(element.name.as_bytes()));
            return Err(self.here(Error::damaged(cause)));
        }
        Ok(())
    }

    /// Reads one record: for each property its value, or the length and the items of its list.
    pub fn whole_record(&mut self, element: &Element, record: &mut [Vec<f64>]) -> Result<()> {
        for (values, property) in record.iter_mut().zip(&element.properties) {
            values.clear();
            values.push(self.value(property.list.unwrap_or(property.scalar))?);
            for _ in 0..property.list.map_or(0, |_| values[0] as u32) {
                values.push(self.value(property.scalar)?);
            }
        }
        Ok(())
    }

    /// Reads `count` records, and hands over these properties of each.
    #[inline]
    pub fn scalars<const N: usize>(
        &mut self,
        element: &Element,
        mut count: u64,
        wanted: [usize; N],
        mut each: impl FnMut([f64; N]) -> Result<()>,
    ) -> Result<()> {
        if let (Encoding::Binary { big_endian }, Some(offsets)) = (self.encoding, element.offsets()) {
            let size = offsets[element.properties.len()];
            let fields = wanted.map(|index| (offsets[index], element.properties[index].scalar));
            while count > 0 {
                for record in self.bytes.take_records(size, count)?.chunks_exact(size) {
                    each(std::array::from_fn(|i| fields[i].1.read(&record[fields[i].0..], big_endian)))?;
                    count -= 1;
                }
            }
            return Ok(());
        }
        let mut scalars = vec![0.0; element.properties.len()];
        let mut items = Vec::new();
        let is_plain = self.encoding == Encoding::Text && element.offsets().is_some();
        let mut ahead = Ahead::new();
        let slots: Vec<_> = (0..scalars.len()).map(|index| wanted.iter().position(|&own| own == index)).collect();
        let parse = |line: &[u8]| {
            let mut rest = Rest(line.trim_ascii_start());
            let mut values = [0.0; N];
            for slot in &slots {
                let value = rest.word()?;
                slot.inspect(|&slot| values[slot] = value);
            }
            rest.end().map(|()| values)
        };
        while count > 0 {
            let mut records = if is_plain { ahead.take(&mut self.bytes, count, parse)? } else { Vec::new() };
            if records.is_empty() {
                self.record(element, None, &mut scalars, &mut items)?;
                records.push(wanted.map(|index| scalars[index]));
            }
            count -= records.len() as u64;
            records.into_iter().try_for_each(&mut each)?;
        }
        Ok(())
    }

    pub fn skip(&mut self, element: &Element) -> Result<()> {
        if element.properties.is_empty() { Ok(()) } else { self.scalars(element, element.count, [], |_| Ok(())) }
    }

    /// The usual face says 3 and has three integers, as text or as a byte and little-endian words. Reads up to `most`
    /// such that are at hand, and returns how many there were.
    #[inline]
    pub fn plain_triangles(&mut self, element: &Element, most: u64, faces: &mut Faces) -> Result<u64> {
        let [Property { list, scalar, .. }] = element.properties[..] else { return Ok(0) };
        match (self.encoding, list, scalar) {
            (Encoding::Text, ..) => {
                let triangles = self.triangles.take(&mut self.bytes, most, |line| {
                    let mut rest = Rest(line.trim_ascii_start().strip_prefix(b"3 ")?.trim_ascii_start());
                    let mut corner = || rest.index().zip(rest.gap()).map(|(corner, ())| corner);
                    let triangle = [corner()?, corner()?, corner()?];
                    rest.end().map(|()| triangle)
                })?;
                faces.extend(triangles.into_iter())
            }
            (Encoding::Binary { big_endian: false }, Some(Scalar::U8), Scalar::I32 | Scalar::U32) => {
                let records = self.bytes.buffered().as_chunks::<13>().0;
                let count = records.iter().take(most as usize).take_while(|record| record[0] == 3).count();
                let records = self.bytes.consume(count * 13).as_chunks::<13>().0.iter();
                faces.extend(records.map(|record| [1, 5, 9].map(|at| u32::from_le_bytes(array_at(record, at)))))
            }
            _ => Ok(0),
        }
    }
}
