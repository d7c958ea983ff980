//! LAS 1.0 to 1.4, plain or compressed (LAZ and COPC).

mod compressed;
mod header;

use std::fs::File;

use compressed::Chunks;
use header::{Header, read_at};
use relief::geom::{Aabb, Vec3};

use super::{Cloud, Sink};
use crate::bytes::{Bytes, array_at};
use crate::georeference::Stored;
use crate::{Error, Metadata, Result, limits};

/// The part of a point's record that Relief uses.
#[derive(Clone, Copy)]
struct Record {
    position: [i32; 3],
    class: u8,
    is_withheld: bool,
}

impl Record {
    #[inline]
    fn parse(bytes: &[u8], format: u8) -> Self {
        let position = [0, 4, 8].map(|at| i32::from_le_bytes(array_at(bytes, at)));
        match format {
            0..6 => Self { position, class: bytes[15] & 0x1f, is_withheld: bytes[15] & 0x80 != 0 },
            _ => Self { position, class: bytes[16], is_withheld: bytes[15] & 0x04 != 0 },
        }
    }
}

pub(crate) struct Las {
    file: File,
    header: Header,
    chunks: Option<Chunks>,
    done: u64,
    /// The wanted points of the last run, as stored.
    chunk: Vec<Vec3>,
}

impl Las {
    pub fn open(bytes: Bytes, metadata: &mut Metadata) -> Result<Self> {
        let file = bytes.into_file()?;
        let header = Header::read(&file)?;
        let chunks = header.laszip.as_ref().map(|laszip| Chunks::open(&file, &header, laszip)).transpose()?;
        let (count, room) =
            (header.count, header.points_end.saturating_sub(header.points_at) / header.record_size as u64);
        if chunks.is_none() && (room < count || (count == 0 && room > 0)) {
            let cause = format!("its header promises {count} points, but it has room for {room}");
            return Err(Error::cut_short(cause).at_offset(header.points_end));
        }
        if chunks.is_none() && room > count {
            metadata
                .warn(format!("it has room for {room} points, but only the {count} that its header counts are read"));
        }
        Ok(Self { file, header, chunks, done: 0, chunk: Vec::new() })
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
        let Header { points_at, count, format, record_size, scale, offset, .. } = self.header;
        let first = self.done;
        self.chunk.clear();
        let mut add = |record: Record| {
            self.done += 1;
            if sink.wants(record.class, matches!(record.class, 7 | 18), record.is_withheld) {
                self.chunk
                    .push([0, 1, 2].map(|axis| f64::from(record.position[axis]) * scale[axis] + offset[axis]).into());
            }
        };
        if let Some(chunks) = &mut self.chunks {
            chunks.next_run(&self.file)?.into_iter().for_each(add);
        } else {
            let size = record_size as u64;
            let now = (count - first).min(limits::CHUNK_POINTS as u64).min((16 << 20) / size);
            let bytes = read_at(&self.file, points_at + first * size, now * size)?;
            bytes.chunks_exact(record_size).for_each(|record| add(Record::parse(record, format)));
        }
        sink.push_all(&self.chunk)?;
        sink.metadata.read = self.done;
        Ok(self.done < count)
    }

    fn progress(&self) -> Option<f64> {
        Some(self.done as f64 / self.header.count.max(1) as f64)
    }
}
