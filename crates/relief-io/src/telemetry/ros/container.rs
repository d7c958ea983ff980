//! The messages of MCAP files, in the order in which they are stored.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek};

use mcap::McapError;
use mcap::records::{ChunkHeader, Record, op};
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};

use crate::error::guarded;
use crate::{Error, Result, limits};

/// Bytes that are read at once. A damaged record may claim any length, so memory follows what is really there.
const BLOCK: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Cloud,
    Odometry,
    StaticTransforms,
    MovingTransforms,
}

pub struct Container {
    files: Vec<File>,
    /// The file that is being read.
    part: usize,
    reader: LinearReader,
    channels: Channels,
    taken: u64,
    length: u64,
    /// A recorder that was killed leaves no end.
    pub is_cut_short: bool,
}

/// What is called with each message's content, topic and bytes.
pub type Visit<'a> = &'a mut dyn FnMut(Content, &str, &[u8]) -> Result<()>;

fn new_reader() -> LinearReader {
    let options = LinearReaderOptions::default().with_emit_chunks(true).with_record_length_limit(limits::MCAP_RECORD);
    LinearReader::new_with_options(options)
}

impl Container {
    pub fn new(files: Vec<File>) -> Self {
        let length = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        let channels = Channels::default();
        Self { files, part: 0, reader: new_reader(), channels, taken: 0, length, is_cut_short: false }
    }

    pub fn rewind(&mut self) -> Result<()> {
        self.files.iter_mut().try_for_each(Seek::rewind)?;
        *self = Self::new(std::mem::take(&mut self.files));
        Ok(())
    }

    pub fn progress(&self) -> f64 {
        self.taken as f64 / self.length.max(1) as f64
    }

    /// Reads a little, and tells whether there may be more.
    pub fn read(&mut self, visit: Visit) -> Result<bool> {
        let Some(file) = self.files.get_mut(self.part) else { return Ok(false) };
        match self.reader.next_event() {
            Some(Ok(LinearReadEvent::ReadRequest(count))) => {
                let count = file.read(self.reader.insert(count.min(BLOCK)))?;
                self.reader.notify_read(count);
                self.taken += count as u64;
            }
            Some(Ok(LinearReadEvent::Record { opcode, data })) => {
                self.channels.take(opcode, data, visit).map_err(|error| error.at_offset(self.taken))?;
            }
            end @ (None | Some(Err(McapError::UnexpectedEof))) => {
                self.is_cut_short |= end.is_some();
                self.part += 1;
                self.reader = new_reader();
                self.channels = Channels::default();
            }
            Some(Err(error)) => return guarded("MCAP", || Err(error)).map_err(|error| error.at_offset(self.taken)),
        }
        Ok(true)
    }
}

#[derive(Default)]
struct Channels {
    schemas: BTreeMap<u16, Content>,
    topics: BTreeMap<u16, (Content, String)>,
}

/// The string at the start of `bytes`, and what follows it. The library would make room for any length that a damaged
/// record claims, so it is given no string that has not passed here.
fn split_string(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((str::from_utf8(text).ok()?, rest))
}

fn malformed() -> Error {
    Error::cut_short("a record is malformed")
}

impl Channels {
    fn take(&mut self, opcode: u8, body: &[u8], visit: Visit) -> Result<()> {
        /// The bytes of a chunk's times, size and checksum, which the name of its compression follows.
        const CHUNK_NUMBERS: usize = 28;
        if opcode != op::CHUNK {
            return self.take_plain(opcode, body, visit);
        }
        body.get(CHUNK_NUMBERS..).and_then(split_string).ok_or_else(malformed)?;
        let Record::Chunk { header, data } = guarded("MCAP", || mcap::parse_record(opcode, body))? else {
            return Err(malformed());
        };
        let unpacked = unpack(&header, &data)?;
        let mut rest = unpacked.as_deref().unwrap_or(&data);
        while let Some((&[opcode, ref length @ ..], after)) = rest.split_first_chunk::<9>() {
            let (body, after) = after.split_at_checked(u64::from_le_bytes(*length) as usize).ok_or_else(malformed)?;
            self.take_plain(opcode, body, visit)?;
            rest = after;
        }
        Ok(())
    }

    fn take_plain(&mut self, opcode: u8, body: &[u8], visit: Visit) -> Result<()> {
        match (opcode, body) {
            (op::SCHEMA, &[low, high, ref rest @ ..]) => {
                let content = match split_string(rest).ok_or_else(malformed)?.0.replace("/msg/", "/").as_str() {
                    "sensor_msgs/PointCloud2" => Content::Cloud,
                    "nav_msgs/Odometry" => Content::Odometry,
                    "tf2_msgs/TFMessage" => Content::StaticTransforms,
                    _ => return Ok(()),
                };
                self.schemas.insert(u16::from_le_bytes([low, high]), content);
            }
            (op::CHANNEL, &[low, high, schema_low, schema_high, ref rest @ ..]) => {
                let (topic, rest) = split_string(rest).ok_or_else(malformed)?;
                let is_cdr = split_string(rest).ok_or_else(malformed)?.0 == "cdr";
                let content = match self.schemas.get(&u16::from_le_bytes([schema_low, schema_high])) {
                    _ if !is_cdr => None,
                    Some(Content::StaticTransforms) if !topic.ends_with("tf_static") => {
                        (topic.rsplit('/').next() == Some("tf")).then_some(Content::MovingTransforms)
                    }
                    content => content.copied(),
                };
                self.topics
                    .extend(content.map(|content| (u16::from_le_bytes([low, high]), (content, topic.to_owned()))));
            }
            (op::MESSAGE, _) => {
                if let Record::Message { header, data } = guarded("MCAP", || mcap::parse_record(opcode, body))?
                    && let Some((content, topic)) = self.topics.get(&header.channel_id)
                {
                    visit(*content, topic, &data)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// A chunk's records, unless they are stored as they are. The library's own decoders are in C.
fn unpack(header: &ChunkHeader, packed: &[u8]) -> Result<Option<Vec<u8>>> {
    let size = header.uncompressed_size.min(limits::MCAP_RECORD as u64);
    let mut bytes = Vec::new();
    match header.compression.as_str() {
        "" => {}
        "lz4" => _ = guarded("LZ4", || lz4_flex::frame::FrameDecoder::new(packed).take(size).read_to_end(&mut bytes))?,
        "zstd" => {
            let decoder = guarded("Zstandard", || ruzstd::decoding::StreamingDecoder::new(packed))?;
            guarded("Zstandard", || decoder.take(size).read_to_end(&mut bytes))?;
        }
        other => {
            let cause = format!("its compression, {}, is not supported", crate::text::quote(other.as_bytes()));
            return Err(Error::new(cause, "compress it with zstd or lz4"));
        }
    }
    let unpacked = (!header.compression.is_empty()).then_some(bytes);
    let records = unpacked.as_deref().unwrap_or(packed);
    let mut crc = flate2::Crc::new();
    crc.update(if header.uncompressed_crc == 0 { &[] } else { records });
    if records.len() as u64 != header.uncompressed_size || crc.sum() != header.uncompressed_crc {
        return Err(Error::cut_short("a chunk does not have its stated size or checksum"));
    }
    Ok(unpacked)
}
