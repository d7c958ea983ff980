//! A copy of a LAS file in which only the classes differ, plain or compressed.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom, Write};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::record::{LayeredPointRecordCompressor, RecordCompressor, SequentialPointRecordCompressor};
use laz::{LasZipDecompressor, LazItemRecordBuilder, LazVlr};
use rayon::prelude::*;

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

/// Whether a record describes how the points are packed, which no longer holds of a copy.
fn is_of_packing(head: &[u8]) -> bool {
    let user = head[2..18].split(|&byte| byte == 0).next().unwrap_or_default();
    let is_laszip = user == b"laszip encoded";
    // LAStools' own spatial index is in a record of theirs, with this number.
    is_laszip || user == b"copc" || (user == b"LAStools" && array_at(head, 18) == 30u16.to_le_bytes())
}

impl Original {
    pub fn stored(&self) -> &Stored {
        &self.header.stored
    }

    pub fn copy(&self, out: &mut OutputFile, classes: &[u8], compress: bool) -> Result<()> {
        let Header { format, record_size, count, .. } = self.header;
        if classes.len() as u64 != count {
            return Err(Error::new(
                format!("{} classes do not fit {count} points", classes.len()),
                "give one for each",
            ));
        }
        let is_spliced = compress && format >= 6 && !self.extents.is_empty();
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
        let (mut head, records) = self.front(laszip.as_ref())?;
        let points_at = (head.len() + records.len()) as u64;
        out.write_all(&head)?;
        out.write_all(&records)?;

        let mut table_at = None;
        match &laszip {
            None => self.each_run(classes, CHUNK, |run| Ok(out.write_all(run)?))?,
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
                    self.compress(classes, laszip, &mut write)?
                }
                table_at = Some(out.stream_position()?);
                table.write_to(&mut *out, laszip)?;
            }
        }
        self.copy_tail(out, &mut head)?;
        out.rewind()?;
        out.write_all(&head)?;
        if let Some(table_at) = table_at {
            out.seek(SeekFrom::Start(points_at))?;
            out.write_all(&table_at.to_le_bytes())?;
        }
        Ok(())
    }

    /// The copy's header, and its records with whatever lay between those and the points.
    fn front(&self, laszip: Option<&LazVlr>) -> Result<(Vec<u8>, Vec<u8>)> {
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
            if !is_of_packing(record) {
                records.extend(record);
                count += 1;
            }
            rest = after;
        }
        if let Some(laszip) = laszip {
            let mut body = Vec::new();
            laszip.write_to(&mut body)?;
            let size = (body.len() as u16).to_le_bytes();
            records.extend([&b"\0\0laszip encoded\0\0"[..], &22204u16.to_le_bytes(), &size, &[0; 32], &body].concat());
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
    fn copy_tail(&self, out: &mut OutputFile, head: &mut [u8]) -> Result<()> {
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
            if !is_of_packing(&record) {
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

    /// Hands over the whole records of so many points at a time, with their new classes.
    fn each_run(&self, classes: &[u8], points: usize, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let Header { format, record_size, points_at, .. } = self.header;
        let mut source = &self.file;
        source.seek(SeekFrom::Start(points_at))?;
        let begin = |laszip: &Vec<u8>| {
            guarded("LAZ", || LasZipDecompressor::new(BufReader::new(&self.file), LazVlr::from_buffer(laszip)?))
        };
        let mut decoder = self.header.laszip.as_ref().filter(|_| !classes.is_empty()).map(begin).transpose()?;
        let mut run = Vec::new();
        for classes in classes.chunks(points) {
            crate::memory::resize(&mut run, classes.len() * record_size, 0)?;
            match &mut decoder {
                Some(decoder) => guarded("LAZ", || decoder.decompress_many(&mut run))?,
                None => source.read_exact(&mut run)?,
            }
            for (record, &class) in run.chunks_exact_mut(record_size).zip(classes) {
                if format < 6 {
                    record[15] = record[15] & 0xe0 | class & 0x1f;
                } else {
                    record[16] = class;
                }
            }
            each(&run)?;
        }
        Ok(())
    }

    /// Compresses every field anew, a chunk on each thread.
    fn compress(
        &self,
        classes: &[u8],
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
        self.each_run(classes, CHUNK * rayon::current_num_threads(), |run| {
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
