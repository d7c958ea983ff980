//! Encodings, words and plain numbers.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// Bytes from the first one beyond ASCII that tell an encoding. The detector reads only megabytes a second.
const ENCODING_SAMPLE: usize = 4096;
/// Characters of a file that a message quotes.
const QUOTED_CHARACTERS: usize = 40;

/// The encoding of text that begins with `head`, unless a byte order mark says otherwise.
pub(crate) fn encoding_of(head: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&head[..head.len().min(Encoding::ascii_valid_up_to(head) + ENCODING_SAMPLE)], false);
    detector.guess(None, Utf8Detection::Allow)
}

/// The text of a whole file: UTF-8, UTF-16 with a byte order mark, or a code page such as Windows-1252.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_of(bytes).decode(bytes).0
}

/// A stream in `encoding` as UTF-8.
pub(crate) fn transcoded(source: impl Read + Send, encoding: &'static Encoding) -> impl Read + Send {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(source)
}

/// A keyword, a cell or a line of a stream that is UTF-8 by now.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// A piece of a file made fit for a message: quoted, short, and without control characters.
pub(crate) fn quote(bytes: &[u8]) -> String {
    let text = decode(bytes);
    let shown: String = text.chars().take(QUOTED_CHARACTERS).map(|c| if c.is_control() { '?' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(QUOTED_CHARACTERS).is_some() { "..." } else { "" })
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
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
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
