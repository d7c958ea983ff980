//! A copy of a LAS file with other classes, and perhaps other positions or fields, plain or compressed.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom, Write};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::record::{LayeredPointRecordCompressor, RecordCompressor, SequentialPointRecordCompressor};
use laz::{LasZipDecompressor, LazItemRecordBuilder, LazVlr};
use rayon::prelude::*;
use relief::geom::{Aabb, Vec3};

use super::class_layer::with_classes;
use super::compressed::Extent;
use super::header::{Header, RECORD_SIZES, read_at};
use crate::bytes::array_at;
use crate::error::guarded;
use crate::georeference::Stored;
use crate::{Error, OutputFile, Result};

/// The points of a chunk in a new LAZ file, as is usual.
const CHUNK: usize = 50_000;
/// The bit of the point format that marks compression.
const COMPRESSED: u8 = 0x80;
/// The bit of the global encoding that puts well-known text before GeoTIFF keys.
const HAS_WKT: u8 = 0x10;
/// The heads of a variable-length record, and of an extended one.
const HEAD: u64 = 54;
const EXTENDED_HEAD: u64 = 60;

/// A LAS file that has been read to its end.
#[derive(Debug)]
pub(crate) struct Original {
    pub(super) file: File,
    pub(super) header: Header,
    /// Its chunks, if it is compressed.
    pub(super) extents: Vec<Extent>,
    /// What the coder of each point's class depends on besides the classes.
    pub(super) contexts: Vec<u8>,
}

/// Changes the record of the point with this number.
type Edit<'a> = &'a dyn Fn(usize, &mut [u8]);

/// How a copy differs from its original.
#[derive(Clone, Copy)]
pub(crate) struct Changes<'a> {
    pub classes: &'a [u8],
    pub compress: bool,
    pub edit: Option<Edit<'a>>,
    /// If that changes the positions.
    pub relocation: Option<&'a Relocation>,
}

/// What a header says of new positions.
pub(crate) struct Relocation {
    pub scale: f64,
    pub offset: Vec3,
    pub bounds: Aabb,
    /// Whether the original's records of a reference system still hold. If not, `wkt` takes their place.
    pub keeps_system: bool,
    pub wkt: Option<String>,
}

impl Changes<'_> {
    fn new_system(&self) -> Option<&Relocation> {
        self.relocation.filter(|relocation| !relocation.keeps_system)
    }

    /// Whether a record no longer holds of the copy: one on how the points are packed, or on a system that they left.
    fn outdate(&self, head: &[u8]) -> bool {
        match (head[2..18].split(|&byte| byte == 0).next().unwrap_or_default(), u16::from_le_bytes(array_at(head, 18)))
        {
            // The last is LAStools' spatial index.
            (b"laszip encoded" | b"copc", _) | (b"LAStools", 30) => true,
            (b"LASF_Projection", _) | (b"liblas", 2112) => self.new_system().is_some(),
            _ => false,
        }
    }
}

fn new_record(user: &[u8; 16], number: u16, body: &[u8]) -> Vec<u8> {
    [&[0; 2][..], user, &number.to_le_bytes(), &(body.len() as u16).to_le_bytes(), &[0; 32], body].concat()
}

impl Original {
    pub fn stored(&self) -> &Stored {
        &self.header.stored
    }

    pub fn copy(&self, out: &mut OutputFile, changes: Changes) -> Result<()> {
        let Changes { classes, compress, .. } = changes;
        let Header { format, record_size, count, .. } = self.header;
        if classes.len() as u64 != count {
            return Err(Error::new(
                format!("{} classes do not fit {count} points", classes.len()),
                "give one for each",
            ));
        }
        let is_spliced = compress && format >= 6 && !self.extents.is_empty() && changes.edit.is_none();
        let laszip = match &self.header.laszip {
            Some(own) if is_spliced => Some(guarded("LAZ", || LazVlr::from_buffer(own))?),
            _ if compress => {
                let extra = (record_size - RECORD_SIZES[usize::from(format)]) as u16;
                Some(LazVlr::from_laz_items(guarded("LAZ", || {
                    LazItemRecordBuilder::default_for_point_format_id(format, extra)
                })?))
            }
            _ => None,
        };
        let (mut head, records) = self.front(changes, laszip.as_ref())?;
        let points_at = (head.len() + records.len()) as u64;
        out.write_all(&head)?;
        out.write_all(&records)?;

        let mut table_at = None;
        match &laszip {
            None => self.each_changed_run(changes, CHUNK, |run| Ok(out.write_all(run)?))?,
            Some(laszip) => {
                out.write_all(&[0; 8])?;
                let mut table = ChunkTable::default();
                let mut write = |(point_count, bytes): (u64, Vec<u8>)| {
                    table.push(ChunkTableEntry { point_count, byte_count: bytes.len() as u64 });
                    Ok(out.write_all(&bytes)?)
                };
                if is_spliced {
                    self.splice(classes, laszip, &mut write)?
                } else {
                    self.compress(changes, laszip, &mut write)?
                }
                table_at = Some(out.stream_position()?);
                table.write_to(&mut *out, laszip)?;
            }
        }
        self.copy_tail(out, changes, &mut head)?;
        out.rewind()?;
        out.write_all(&head)?;
        if let Some(table_at) = table_at {
            out.seek(SeekFrom::Start(points_at))?;
            out.write_all(&table_at.to_le_bytes())?;
        }
        Ok(())
    }

    /// The copy's header, and its records with whatever lay between those and the points.
    fn front(&self, changes: Changes, laszip: Option<&LazVlr>) -> Result<(Vec<u8>, Vec<u8>)> {
        let mut head = read_at(&self.file, 0, self.header.points_at)?;
        let old = head.split_off(usize::from(u16::from_le_bytes(array_at(&head, 94)).max(227)));
        let mut rest = &old[..];
        let mut records = Vec::new();
        let mut count = 0u32;
        for _ in 0..u32::from_le_bytes(array_at(&head, 100)) {
            let size = rest.get(..HEAD as usize).map(|own| usize::from(u16::from_le_bytes(array_at(own, 20))));
            let Some((record, after)) = size.and_then(|size| rest.split_at_checked(HEAD as usize + size)) else {
                break;
            };
            if !changes.outdate(record) {
                records.extend(record);
                count += 1;
            }
            rest = after;
        }
        if let Some(wkt) = changes.new_system().and_then(|relocation| relocation.wkt.as_ref()) {
            records.extend(new_record(b"LASF_Projection\0", 2112, format!("{wkt}\0").as_bytes()));
            count += 1;
            if head[25] >= 4 {
                head[6] |= HAS_WKT;
            }
        }
        if let Some(&Relocation { scale, offset, bounds: Aabb { min, max }, .. }) = changes.relocation {
            let rounded = |corner: Vec3, axis: usize| ((corner - offset)[axis] / scale).round() * scale + offset[axis];
            let extremes = (0..3).flat_map(|axis| [rounded(max, axis), rounded(min, axis)]);
            let numbers = [scale; 3].into_iter().chain(offset.to_array()).chain(extremes);
            head[131..227].copy_from_slice(&numbers.flat_map(f64::to_le_bytes).collect::<Vec<u8>>());
        }
        if let Some(laszip) = laszip {
            let mut body = Vec::new();
            laszip.write_to(&mut body)?;
            records.extend(new_record(b"laszip encoded\0\0", 22204, &body));
            count += 1;
        }
        records.extend(rest);
        let points_at = (head.len() + records.len()) as u32;
        head[96..100].copy_from_slice(&points_at.to_le_bytes());
        head[100..104].copy_from_slice(&count.to_le_bytes());
        head[104] = self.header.format | if laszip.is_some() { COMPRESSED } else { 0 };
        Ok((head, records))
    }

    /// Copies the extended records and waveforms that follow the points, and enters their new places in the header.
    fn copy_tail(&self, out: &mut OutputFile, changes: Changes, head: &mut [u8]) -> Result<()> {
        let field = |at: usize, since: u8| {
            head.get(at..at + 8).filter(|_| head[25] >= since).map(|bytes| u64::from_le_bytes(array_at(bytes, 0)))
        };
        let is_behind = |at: &u64| *at >= self.header.points_at;
        let waveforms = field(227, 3).filter(is_behind);
        let count = field(243, 4).map_or(0, |count| count as u32);
        let extended = field(235, 4).filter(is_behind).filter(|_| count > 0);
        let Some(mut at) = extended.or(waveforms) else { return Ok(()) };
        let first = out.stream_position()?;
        let mut kept = 0u32;
        for _ in 0..count.max(1) {
            let record = read_at(&self.file, at, EXTENDED_HEAD)?;
            let size = u64::from_le_bytes(array_at(&record, 20));
            if Some(at) == waveforms {
                head[227..235].copy_from_slice(&out.stream_position()?.to_le_bytes());
            }
            if !changes.outdate(&record) {
                out.write_all(&record)?;
                std::io::copy(&mut (&self.file).take(size), out)?;
                kept += 1;
            }
            at = at.saturating_add(EXTENDED_HEAD).saturating_add(size);
        }
        if extended.is_some() {
            head[235..243].copy_from_slice(&if kept > 0 { first } else { 0 }.to_le_bytes());
            head[243..247].copy_from_slice(&kept.to_le_bytes());
        }
        Ok(())
    }

    pub(super) fn each_record(&self, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.each_run(CHUNK, |_, run| run.chunks_exact(self.header.record_size).try_for_each(&mut each))
    }

    /// Hands over the whole records of so many points at a time, with the number of the first.
    fn each_run(&self, points: usize, mut each: impl FnMut(usize, &mut [u8]) -> Result<()>) -> Result<()> {
        let Header { record_size, points_at, .. } = self.header;
        let count = self.header.count as usize;
        let mut source = &self.file;
        source.seek(SeekFrom::Start(points_at))?;
        let begin = |laszip: &Vec<u8>| {
            guarded("LAZ", || LasZipDecompressor::new(BufReader::new(&self.file), LazVlr::from_buffer(laszip)?))
        };
        let mut decoder = self.header.laszip.as_ref().filter(|_| count > 0).map(begin).transpose()?;
        let mut run = Vec::new();
        for first in (0..count).step_by(points) {
            crate::memory::resize(&mut run, points.min(count - first) * record_size, 0)?;
            match &mut decoder {
                Some(decoder) => guarded("LAZ", || decoder.decompress_many(&mut run))?,
                None => source.read_exact(&mut run)?,
            }
            each(first, &mut run)?;
        }
        Ok(())
    }

    fn each_changed_run(
        &self,
        changes: Changes,
        points: usize,
        mut each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.each_run(points, |first, run| {
            for (record, row) in run.chunks_exact_mut(self.header.record_size).zip(first..) {
                if self.header.format < 6 {
                    record[15] = record[15] & 0xe0 | changes.classes[row] & 0x1f;
                } else {
                    record[16] = changes.classes[row];
                }
                changes.edit.inspect(|edit| edit(row, record));
            }
            each(run)
        })
    }

    /// Compresses every field anew, a chunk on each thread.
    fn compress(
        &self,
        changes: Changes,
        laszip: &LazVlr,
        write: &mut dyn FnMut((u64, Vec<u8>)) -> Result<()>,
    ) -> Result<()> {
        let Header { format, record_size, .. } = self.header;
        let encode = |records: &[u8]| {
            let mut coder: Box<dyn RecordCompressor<Cursor<Vec<u8>>>> = if format < 6 {
                Box::new(SequentialPointRecordCompressor::new(Cursor::default()))
            } else {
                Box::new(LayeredPointRecordCompressor::new(Cursor::default()))
            };
            guarded("LAZ", || coder.set_fields_from(laszip.items()))?;
            guarded("LAZ", || coder.compress_many(records).and_then(|()| coder.done()))?;
            Ok(((records.len() / record_size) as u64, coder.box_into_inner().into_inner()))
        };
        self.each_changed_run(changes, CHUNK * rayon::current_num_threads(), |run| {
            let chunks = run.par_chunks(CHUNK * record_size).map(encode).collect::<Result<Vec<_>>>()?;
            chunks.into_iter().try_for_each(&mut *write)
        })
    }

    /// Copies the chunks of a layered file, with only their classes coded anew.
    fn splice(
        &self,
        classes: &[u8],
        laszip: &LazVlr,
        write: &mut dyn FnMut((u64, Vec<u8>)) -> Result<()>,
    ) -> Result<()> {
        let mut first = 0;
        for &Extent { offset, size, count } in &self.extents {
            let own = first..first + count as usize;
            first = own.end;
            let chunk = read_at(&self.file, offset, size)?;
            write((count, with_classes(chunk, laszip.items(), &classes[own.clone()], &self.contexts[own])?))?;
        }
        Ok(())
    }
}
