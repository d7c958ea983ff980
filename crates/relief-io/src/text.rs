//! Encodings, words and plain numbers.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, Result};

/// Reads UTF-16, with or without a byte order mark, as UTF-8.
pub(crate) struct Utf16Reader {
    source: Box<dyn Read + Send>,
    decoder: encoding_rs::Decoder,
    decoded: io::Cursor<Vec<u8>>,
}

impl Utf16Reader {
    pub fn new(source: Box<dyn Read + Send>, big_endian: bool) -> Self {
        let encoding = if big_endian { encoding_rs::UTF_16BE } else { encoding_rs::UTF_16LE };
        Self { source, decoder: encoding.new_decoder_with_bom_removal(), decoded: io::Cursor::default() }
    }
}

impl Read for Utf16Reader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut block = [0; 1 << 14];
        loop {
            let served = self.decoded.read(out)?;
            if served > 0 {
                return Ok(served);
            }
            let count = self.source.read(&mut block)?;
            if count == 0 {
                return Ok(0);
            }
            let mut text = vec![0; count * 2 + 16];
            let (_, _, written, _) = self.decoder.decode_to_utf8(&block[..count], &mut text, false);
            text.truncate(written);
            self.decoded = io::Cursor::new(text);
        }
    }
}

/// The text of bytes in UTF-8, or else in Windows-1252.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// A piece of a file made fit for a message: quoted, short, and without control characters.
pub(crate) fn quote(bytes: &[u8]) -> String {
    let text = decode(bytes);
    let shown: String = text.chars().take(40).map(|c| if c.is_control() { '?' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(40).is_some() { "..." } else { "" })
}

/// The runs of `line` between blanks.
#[inline]
pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(|&byte| byte <= b' ').filter(|word| !word.is_empty())
}

/// The number in a word of a format where a comma can only be a decimal mark.
#[inline]
pub(crate) fn number(word: Option<&[u8]>) -> Result<f64> {
    let word = word.ok_or_else(|| Error::cut_short("a number is missing"))?;
    fast_float2::parse(word).or_else(|_| unusual_number(word))
}

#[cold]
fn unusual_number(word: &[u8]) -> Result<f64> {
    // Older Windows programs print NaN as 1.#QNAN, -1.#IND or -nan(ind).
    if word.windows(2).any(|pair| pair == b".#") || word.ends_with(b"(ind)") {
        return Ok(f64::NAN);
    }
    let pointed: Vec<u8> = word.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
    fast_float2::parse(pointed).map_err(|_| Error::damaged(format!("{} is not a number", quote(word))))
}

/// The count in a word.
pub(crate) fn count(word: Option<&[u8]>) -> Result<u64> {
    let word = word.ok_or_else(|| Error::cut_short("a count is missing"))?;
    decode(word).parse().map_err(|_| Error::damaged(format!("{} is not a count", quote(word))))
}

/// "1 row" or "3 rows".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Undoes the `%20` escapes of a URI.
pub(crate) fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let digits = text.get(at + 1..at + 3).filter(|_| byte == b'%');
        let escaped = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(escaped.unwrap_or(byte));
        at += if escaped.is_some() { 3 } else { 1 };
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A path as messages show it: without the control characters that could steer a terminal.
pub(crate) fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "?")
}

/// In lower case, and empty if there is none.
pub(crate) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Appends the shortest text that reads back as this finite number.
#[inline]
pub(crate) fn push_number(text: &mut Vec<u8>, value: f64) {
    let mut buffer = ryu::Buffer::new();
    let digits = buffer.format_finite(value + 0.0);
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}
