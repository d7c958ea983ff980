//! Buffered input from a file or a pipe, as bytes or as lines.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use encoding_rs::Encoding;

use crate::{Error, Result, limits, memory, text};

const BLOCK: usize = 1 << 17;

/// A window on a stream. It grows only as bytes arrive, so no count in a header can make it allocate.
pub(crate) struct Bytes {
    reader: Box<dyn Read + Send>,
    /// A second handle, if the stream is a file that can be read out of order.
    file: Option<File>,
    length: Option<u64>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    line: u64,
    after_carriage_return: bool,
    line_was_ended: bool,
    /// Whether some line has ended in a CR alone.
    has_bare_carriage_returns: bool,
}

impl Bytes {
    /// Opens `path`, or standard input if that is `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::stream(Box::new(io::stdin())));
        }
        let file = File::open(path)?;
        if file.metadata()?.is_file() { Self::file(file) } else { Ok(Self::stream(Box::new(file))) }
    }

    /// A file, from where it stands.
    pub fn file(file: File) -> Result<Self> {
        Ok(Self { length: Some(file.metadata()?.len()), file: Some(file.try_clone()?), ..Self::stream(Box::new(file)) })
    }

    pub fn stream(reader: Box<dyn Read + Send>) -> Self {
        Self {
            reader,
            file: None,
            length: None,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            offset: 0,
            line: 0,
            after_carriage_return: false,
            line_was_ended: true,
            has_bare_carriage_returns: false,
        }
    }

    /// The same stream, converted from `encoding` to UTF-8.
    pub fn transcoded(self, encoding: &'static Encoding) -> Self {
        let bytes_per_character = if encoding.is_ascii_compatible() { 1 } else { 2 };
        let length = self.length.map(|length| length / bytes_per_character);
        Self { length, ..Self::stream(Box::new(text::transcoded(self.into_reader(), encoding))) }
    }

    /// Everything that is not yet consumed.
    pub fn into_reader(self) -> impl Read + Send {
        io::Cursor::new(self.buffered().to_vec()).chain(self.reader)
    }

    /// The whole stream as a file at its start; a pipe is first copied to a temporary one.
    pub fn into_file(mut self) -> Result<File> {
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                let mut copy = tempfile::tempfile()?;
                copy.write_all(self.buffered())?;
                io::copy(&mut self.reader, &mut copy)?;
                copy
            }
        };
        file.rewind()?;
        Ok(file)
    }

    /// The size in bytes, which a pipe does not have.
    pub fn length(&self) -> Option<u64> {
        self.length
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The share that has been consumed.
    pub fn progress(&self) -> Option<f64> {
        self.length.map(|length| (self.offset as f64 / length.max(1) as f64).min(1.0))
    }

    /// How many of `promised` items, each at least `size` bytes long, it is safe to make room for.
    pub fn room_for(&self, promised: u64, size: usize) -> usize {
        promised.min(self.length.unwrap_or(0).saturating_sub(self.offset) / size.max(1) as u64) as usize
    }

    /// What has arrived and is not yet consumed.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Waits for more bytes, and tells whether any came.
    pub fn read_more(&mut self) -> Result<bool> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        if self.buffer.len() - self.end < BLOCK / 2 {
            let length = self.end + BLOCK.max(self.end / 2);
            self.buffer.try_reserve_exact(length - self.buffer.len()).map_err(|_| memory::exhausted())?;
            self.buffer.resize(length, 0);
        }
        loop {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
                Ok(0) => {
                    self.reader = Box::new(io::empty());
                    return Ok(false);
                }
                Ok(count) => {
                    self.end += count;
                    return Ok(true);
                }
            }
        }
    }

    /// At least `count` bytes, unless the stream ends first. They are not consumed.
    #[inline]
    pub fn peek(&mut self, count: usize) -> Result<&[u8]> {
        while self.end - self.start < count && self.read_more()? {}
        Ok(self.buffered())
    }

    /// Passes over `count` buffered bytes, and returns them.
    #[inline]
    pub fn consume(&mut self, count: usize) -> &[u8] {
        self.start += count;
        self.offset += count as u64;
        &self.buffer[self.start - count..self.start]
    }

    /// Exactly `count` bytes.
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&[u8]> {
        if self.peek(count)?.len() < count {
            return Err(self.ended_early());
        }
        Ok(self.consume(count))
    }

    /// From one to `most` whole records of `size` bytes.
    pub fn take_records(&mut self, size: usize, most: u64) -> Result<&[u8]> {
        let whole = (self.peek(size)?.len() / size) as u64;
        self.take(whole.min(most).max(1) as usize * size)
    }

    #[cold]
    fn ended_early(&self) -> Error {
        Error::cut_short("it ends before the data that its header promises")
            .at_offset(self.offset + self.buffered().len() as u64)
    }

    /// Everything that is left.
    pub fn take_all(&mut self) -> Result<&[u8]> {
        let count = self.peek(usize::MAX)?.len();
        Ok(self.consume(count))
    }

    /// The next line without its end, which may be LF, CR LF or CR.
    #[inline]
    pub fn line(&mut self) -> Result<Option<&[u8]>> {
        self.finish_line()?;
        let mut searched = 0;
        let length = loop {
            if let Some(at) = memchr::memchr2(b'\n', b'\r', &self.buffered()[searched..]) {
                break searched + at;
            }
            searched = self.end - self.start;
            if searched > limits::LINE_BYTES {
                return Err(Error::damaged("the line is longer than 64 MiB").at_line(self.line + 1));
            }
            if !self.read_more()? {
                if searched == 0 {
                    return Ok(None);
                }
                self.line += 1;
                self.line_was_ended = false;
                return Ok(Some(self.consume(searched)));
            }
        };
        self.line += 1;
        self.after_carriage_return = self.buffered()[length] == b'\r';
        Ok(Some(&self.consume(length + 1)[..length]))
    }

    /// Passes over `length` buffered bytes that are `lines` whole lines.
    pub fn consume_lines(&mut self, length: usize, lines: usize) {
        self.consume(length);
        self.line += lines as u64;
    }

    /// Passes over the LF of a CR LF. [`Self::line`] leaves that for later, so as never to wait on a pipe for it.
    #[inline]
    pub fn finish_line(&mut self) -> Result<()> {
        if std::mem::take(&mut self.after_carriage_return) {
            if self.peek(1)?.first() == Some(&b'\n') {
                self.consume(1);
            } else {
                self.has_bare_carriage_returns = true;
            }
        }
        Ok(())
    }

    /// Ends the text on top of a binary file. Where its lines end in CR alone, a LF after the last is data.
    pub fn finish_header(&mut self) -> Result<()> {
        if self.has_bare_carriage_returns { Ok(()) } else { self.finish_line() }
    }

    /// Whether asking for a line might have to wait for a pipe.
    pub fn may_wait(&self) -> bool {
        let held = self.buffered();
        self.length.is_none() && memchr::memchr2(b'\n', b'\r', held.trim_ascii_start()).is_none()
    }

    /// The number of the last line returned.
    pub fn line_number(&self) -> u64 {
        self.line
    }

    /// False once the stream has stopped in the middle of a line.
    pub fn line_was_ended(&self) -> bool {
        self.line_was_ended
    }
}

/// The `N` bytes at `offset`, which the caller knows to be there.
#[inline]
pub(crate) fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    bytes[offset..offset + N].try_into().expect("the slice has N bytes")
}

/// A kind of number in a binary file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// The number at the start of `bytes`.
    #[inline(always)]
    pub fn read(self, bytes: &[u8], big_endian: bool) -> f64 {
        macro_rules! read {
            ($type:ty) => {
                (if big_endian {
                    <$type>::from_be_bytes(array_at(bytes, 0))
                } else {
                    <$type>::from_le_bytes(array_at(bytes, 0))
                }) as f64
            };
        }
        match self {
            Self::I8 => read!(i8),
            Self::U8 => read!(u8),
            Self::I16 => read!(i16),
            Self::U16 => read!(u16),
            Self::I32 => read!(i32),
            Self::U32 => read!(u32),
            Self::I64 => read!(i64),
            Self::U64 => read!(u64),
            Self::F32 => read!(f32),
            Self::F64 => read!(f64),
        }
    }

    /// Stores the nearest number of this type at the start of `bytes`, in little-endian order.
    pub fn write(self, value: f64, bytes: &mut [u8]) {
        let bytes = &mut bytes[..self.size()];
        let whole = value.round();
        match self {
            Self::I8 => bytes.copy_from_slice(&(whole as i8).to_le_bytes()),
            Self::U8 => bytes.copy_from_slice(&(whole as u8).to_le_bytes()),
            Self::I16 => bytes.copy_from_slice(&(whole as i16).to_le_bytes()),
            Self::U16 => bytes.copy_from_slice(&(whole as u16).to_le_bytes()),
            Self::I32 => bytes.copy_from_slice(&(whole as i32).to_le_bytes()),
            Self::U32 => bytes.copy_from_slice(&(whole as u32).to_le_bytes()),
            Self::I64 => bytes.copy_from_slice(&(whole as i64).to_le_bytes()),
            Self::U64 => bytes.copy_from_slice(&(whole as u64).to_le_bytes()),
            Self::F32 => bytes.copy_from_slice(&(value as f32).to_le_bytes()),
            Self::F64 => bytes.copy_from_slice(&value.to_le_bytes()),
        }
    }

    /// Whether `value` is a number of this type.
    pub fn holds(self, value: f64) -> bool {
        let mut bytes = [0; 8];
        self.write(value, &mut bytes);
        let stored = self.read(&bytes, false);
        stored == value || (stored.is_nan() && value.is_nan())
    }
}
