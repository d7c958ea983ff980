//! The chunks of a LAZ file, decoded on all threads and only as far as Relief needs them.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Cursor;

use laz::laszip::ChunkTable;
use laz::record::{LayeredPointRecordDecompressor, RecordDecompressor, SequentialPointRecordDecompressor};
use laz::{DecompressionSelection, LazItem, LazItemType, LazVlr};
use rayon::prelude::*;

use super::Record;
use super::header::{Header, read_at};
use crate::bytes::array_at;
use crate::error::guarded;
use crate::{Error, Result};

/// The points that one thread decodes at a time: a chunk of the usual size. With more, a caller that meshes one batch
/// while it reads the next would wait for the reader and then leave it idle.
const RUN: u64 = 50_000;
/// A longer chunk is decoded by itself, in runs of this many points.
const LONGEST: u64 = 400_000;
/// The layers and the bytes of the core of point formats 6 to 10.
const CORE_LAYERS: usize = 9;
const CORE_SIZE: usize = 30;

type Decoder = Box<dyn RecordDecompressor<Cursor<Vec<u8>>> + Send>;

struct Chunk {
    offset: u64,
    size: u64,
    /// Points not yet decoded.
    left: u64,
    bytes: Vec<u8>,
    decoder: Option<Decoder>,
}

/// Where a chunk lies in its file, and how many points it holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub offset: u64,
    pub size: u64,
    pub count: u64,
}

pub(super) struct Chunks {
    waiting: VecDeque<Chunk>,
    decoded: VecDeque<Result<Vec<Record>>>,
    items: Vec<LazItem>,
    format: u8,
}

impl Chunks {
    pub fn open(file: &File, header: &Header, laszip: &[u8]) -> Result<Self> {
        let vlr = guarded("LAZ", || LazVlr::from_buffer(laszip))?;
        let core = if header.format < 6 { (LazItemType::Point10, 20) } else { (LazItemType::Point14, CORE_SIZE) };
        let sizes: usize = vlr.items().iter().map(|item| usize::from(item.size())).sum();
        if sizes != header.record_size
            || vlr.items().first().map(|item| (item.item_type(), item.size().into())) != Some(core)
        {
            return Err(Error::damaged("its compression does not fit its point format"));
        }
        let chunk = |offset, size, left| Chunk { offset, size, left, bytes: Vec::new(), decoder: None };
        let mut chunks = Self {
            waiting: VecDeque::new(),
            decoded: VecDeque::new(),
            items: vlr.items().clone(),
            format: header.format,
        };
        // The first compressor knew no chunks.
        if laszip[0] == 1 {
            chunks.waiting.push_back(chunk(
                header.points_at,
                header.points_end.saturating_sub(header.points_at),
                header.count,
            ));
            return Ok(chunks);
        }
        let mut offset = header.points_at + 8;
        let mut left = header.count;
        let is_variable = vlr.uses_variable_size_chunks();
        for entry in read_table(file, header, is_variable)?.as_ref() {
            let count = if is_variable { entry.point_count } else { u64::from(vlr.chunk_size()).min(left) };
            if count > left || (count == 0 && entry.byte_count >= header.record_size as u64) {
                return Err(Error::damaged(format!(
                    "it holds more than the {} points that its header promises",
                    header.count
                )));
            }
            chunks.waiting.extend((count > 0).then(|| chunk(offset, entry.byte_count, count)));
            offset = offset.saturating_add(entry.byte_count);
            left -= count;
        }
        if left > 0 || offset > header.points_end {
            return Err(Error::cut_short(format!(
                "it holds fewer than the {} points that its header promises",
                header.count
            )));
        }
        Ok(chunks)
    }

    /// Those of all chunks, as long as none has been read.
    pub fn extents(&self) -> impl Iterator<Item = Extent> {
        self.waiting.iter().map(|chunk| Extent { offset: chunk.offset, size: chunk.size, count: chunk.left })
    }

    /// The next run of points. Runs are the same on any number of threads.
    pub fn next_run(&mut self, file: &File) -> Result<Vec<Record>> {
        if self.decoded.is_empty() {
            self.decode_some(file)?;
        }
        self.decoded.pop_front().unwrap_or(Ok(Vec::new()))
    }

    fn decode_some(&mut self, file: &File) -> Result<()> {
        let mut total = 0;
        let most = RUN * rayon::current_num_threads() as u64;
        let fits = |chunk: &&Chunk| {
            let is_wanted = total < most && chunk.left <= LONGEST;
            total += chunk.left.min(LONGEST);
            is_wanted
        };
        let count = self.waiting.iter().take_while(fits).count().max(1).min(self.waiting.len());
        let round = &mut self.waiting.make_contiguous()[..count];
        for chunk in round.iter_mut().filter(|chunk| chunk.decoder.is_none()) {
            chunk.bytes = read_at(file, chunk.offset, chunk.size)?;
        }
        let decode =
            |chunk: &mut Chunk| chunk.decode(&self.items, self.format).map_err(|error| error.at_offset(chunk.offset));
        self.decoded = round.par_iter_mut().with_max_len(1).map(decode).collect::<Vec<_>>().into();
        while self.waiting.pop_front_if(|chunk| chunk.left == 0).is_some() {}
        Ok(())
    }
}

fn read_table(file: &File, header: &Header, is_variable: bool) -> Result<ChunkTable> {
    let length = file.metadata()?.len();
    let offset_at = |at| read_at(file, at, 8).map(|bytes| i64::from_le_bytes(array_at(&bytes, 0)).max(0) as u64);
    let mut at = offset_at(header.points_at)?;
    // A writer that could not seek puts the offset at the very end.
    if at <= header.points_at {
        at = offset_at(length - 8)?;
    }
    let count = u64::from(u32::from_le_bytes(array_at(&read_at(file, at, 8)?, 4)));
    // Each chunk but an empty last one begins with a point that is not compressed.
    if at <= header.points_at || count > (at - header.points_at) / header.record_size as u64 + 1 {
        return Err(Error::cut_short("its table of chunks is missing").at_offset(at.min(length)));
    }
    let bytes = read_at(file, at, (length - at).min(64 + 16 * count))?;
    guarded("LAZ", || ChunkTable::read(&mut Cursor::new(bytes), is_variable)).map_err(|error| error.at_offset(at))
}

impl Chunk {
    fn decode(&mut self, items: &[LazItem], format: u8) -> Result<Vec<Record>> {
        let decoder = match &mut self.decoder {
            Some(decoder) => decoder,
            empty => empty.insert(begin(std::mem::take(&mut self.bytes), items, format)?),
        };
        let count = self.left.min(LONGEST);
        self.left -= count;
        guarded("LAZ", || {
            let mut bytes = vec![0; decoder.record_size()];
            let mut records = Vec::with_capacity(count as usize);
            for _ in 0..count {
                decoder.decompress_next(&mut bytes)?;
                records.push(Record::parse(&bytes, format));
            }
            Ok::<_, std::io::Error>(records)
        })
    }
}

fn begin(mut bytes: Vec<u8>, mut items: &[LazItem], format: u8) -> Result<Decoder> {
    let mut decoder: Decoder = if format < 6 {
        Box::new(SequentialPointRecordDecompressor::new(Cursor::new(bytes)))
    } else {
        keep_core(&mut bytes, items).ok_or_else(|| Error::damaged("a chunk is shorter than its layers"))?;
        items = &items[..1];
        Box::new(LayeredPointRecordDecompressor::new(Cursor::new(bytes)))
    };
    guarded("LAZ", || decoder.set_fields_from(&items.to_vec()))?;
    decoder.set_selection(DecompressionSelection(
        DecompressionSelection::Z | DecompressionSelection::CLASSIFICATION | DecompressionSelection::FLAGS,
    ));
    Ok(decoder)
}

/// Cuts colours, waveforms and extra bytes out of a layered chunk's head, whose models are slow to set up.
/// A chunk is its first point, its count, the size of each layer, and the layers, the core's first.
fn keep_core(bytes: &mut Vec<u8>, items: &[LazItem]) -> Option<()> {
    let count_at: usize = items.iter().map(|item| usize::from(item.size())).sum();
    let sizes_at = count_at + 4;
    let layers_at = count_at + 4 + 4 * layer_count(items);
    let sizes = bytes.get(sizes_at..layers_at)?.as_chunks().0.iter().map(|&size| u64::from(u32::from_le_bytes(size)));
    (sizes.sum::<u64>() <= (bytes.len() - layers_at) as u64).then(|| {
        bytes.drain(sizes_at + 4 * CORE_LAYERS..layers_at);
        bytes.drain(CORE_SIZE..count_at);
    })
}

pub(super) fn layer_count(items: &[LazItem]) -> usize {
    let layers = |item: &LazItem| match item.item_type() {
        LazItemType::Point14 => CORE_LAYERS,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => count.into(),
        _ => 1,
    };
    items.iter().map(layers).sum()
}
