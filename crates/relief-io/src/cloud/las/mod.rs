//! LAS 1.0 to 1.4, plain or compressed (LAZ and COPC).

mod class_layer;
mod compressed;
mod copy;
mod header;
mod rewrite;
mod slots;

use std::fs::File;

use compressed::{Chunks, Extent};
pub(super) use copy::{Changes, Original};
use header::{Header, read_at};
use relief::geom::{Aabb, Vec3};
pub(super) use rewrite::write_new;

use super::{Cloud, Sink};
use crate::bytes::{Bytes, array_at};
use crate::georeference::Stored;
use crate::{Error, Result, limits};

/// The part of a point's record that Relief uses.
#[derive(Clone, Copy)]
pub(super) struct Record {
    position: [i32; 3],
    pub class: u8,
    pub is_withheld: bool,
    /// Of formats 6 to 10, what LAZ codes its class by.
    pub context: u8,
}

impl Record {
    #[inline]
    fn parse(bytes: &[u8], format: u8) -> Self {
        let position = [0, 4, 8].map(|at| i32::from_le_bytes(array_at(bytes, at)));
        let context = class_layer::context_of(bytes);
        match format {
            0..6 => Self { position, class: bytes[15] & 0x1f, is_withheld: bytes[15] & 0x80 != 0, context },
            _ => Self { position, class: bytes[16], is_withheld: bytes[15] & 0x04 != 0, context },
        }
    }
}

/// A point that the header does not count lies within so many diagonals of the box around those that it does.
const NEAR_BOUNDS: f64 = 10.0;

/// Whether a class is that of low or of high noise.
pub(super) fn is_noise(class: u8) -> bool {
    matches!(class, 7 | 18)
}

pub(crate) struct Las {
    file: File,
    header: Header,
    chunks: Option<Chunks>,
    extents: Vec<Extent>,
    done: u64,
    /// The wanted points of the last run, as stored.
    chunk: Vec<Vec3>,
}

impl Las {
    pub fn open(bytes: Bytes) -> Result<Self> {
        let file = bytes.into_file()?;
        let header = Header::read(&file)?;
        let chunks = header.laszip.as_ref().map(|laszip| Chunks::open(&file, &header, laszip)).transpose()?;
        let (count, room) =
            (header.count, header.points_end.saturating_sub(header.points_at) / header.record_size as u64);
        if chunks.is_none() && (room < count || (count == 0 && room > 0)) {
            let cause = format!("its header promises {count} points, but it has room for {room}");
            return Err(Error::cut_short(cause).at_offset(header.points_end));
        }
        let extents = chunks.iter().flat_map(Chunks::extents).collect();
        let las = Self { file, header, chunks, extents, done: 0, chunk: Vec::new() };
        if las.chunks.is_none() && room > count && las.has_uncounted_point()? {
            let cause = format!("it holds {room} points, but its header counts only {count}");
            return Err(Error::new(cause, "export it again, or mend the header with lasinfo -repair"));
        }
        Ok(las)
    }

    /// Whether what follows the last point is another, and neither padding nor some program's own data.
    fn has_uncounted_point(&self) -> Result<bool> {
        let Header { points_at, count, format, record_size, .. } = self.header;
        let bytes = read_at(&self.file, points_at + count * record_size as u64, record_size as u64)?;
        let point = self.position(&Record::parse(&bytes, format));
        let is_near = |bounds: Aabb| bounds.grown(NEAR_BOUNDS * bounds.size().length()).contains(point);
        Ok(bytes.iter().any(|&byte| byte != 0) && self.bounds().is_none_or(is_near))
    }

    pub(super) fn has_ended(&self) -> bool {
        self.done >= self.header.count
    }

    /// The next run of records.
    pub(super) fn next_records(&mut self) -> Result<Vec<Record>> {
        let Header { points_at, count, format, record_size, .. } = self.header;
        let records = if let Some(chunks) = &mut self.chunks {
            chunks.next_run(&self.file)?
        } else {
            let size = record_size as u64;
            let now = (count - self.done).min(limits::CHUNK_POINTS as u64).min((16 << 20) / size);
            let bytes = read_at(&self.file, points_at + self.done * size, now * size)?;
            bytes.chunks_exact(record_size).map(|record| Record::parse(record, format)).collect()
        };
        self.done += records.len() as u64;
        Ok(records)
    }

    /// A record's coordinates as stored.
    #[inline]
    pub(super) fn position(&self, record: &Record) -> Vec3 {
        let Header { scale, offset, .. } = &self.header;
        [0, 1, 2].map(|axis| f64::from(record.position[axis]) * scale[axis] + offset[axis]).into()
    }

    /// What it takes to copy the file, given each record's `context`.
    pub(super) fn into_original(self, contexts: Vec<u8>) -> Original {
        Original { file: self.file, header: self.header, extents: self.extents, contexts }
    }
}

impl Cloud for Las {
    fn stored(&self) -> Stored {
        self.header.stored.clone()
    }

    fn has_classes(&self) -> bool {
        true
    }

    fn bounds(&self) -> Option<Aabb> {
        let [min, max] = self.header.bounds;
        (min.is_finite() && max.is_finite() && min.x < max.x && min.y < max.y).then(|| Aabb::new(min, max))
    }

    fn read(&mut self, sink: &mut Sink) -> Result<bool> {
        self.chunk.clear();
        for record in self.next_records()? {
            if sink.wants(record.class, is_noise(record.class), record.is_withheld) {
                self.chunk.push(self.position(&record));
            }
        }
        sink.push_all(&self.chunk)?;
        sink.metadata.read = self.done;
        Ok(!self.has_ended())
    }

    fn progress(&self) -> Option<f64> {
        Some(self.done as f64 / self.header.count.max(1) as f64)
    }
}
