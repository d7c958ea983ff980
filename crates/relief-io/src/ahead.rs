//! Parses the plain lines of a text ahead of its reader, on all threads.
//!
//! A format has one careful parser, which decides what a line means and what is wrong with it. Nearly all lines of a
//! large file have the same plain form, so a quick function takes those and leaves every other line to that parser.

use std::collections::VecDeque;

use rayon::prelude::*;

use crate::Result;
use crate::bytes::Bytes;

/// Bytes that one thread parses at a time, and that all do together.
const PIECE: usize = 1 << 16;
const WINDOW: usize = 32 * PIECE;
/// The bytes of a short line of three numbers.
const USUAL_LINE: usize = 20;

/// Plain lines that follow one another.
struct Run<T> {
    offset: u64,
    length: usize,
    lines: Vec<T>,
}

pub(crate) struct Ahead<T> {
    runs: VecDeque<Run<T>>,
    /// The offset up to which lines have been looked at.
    seen: u64,
}

impl<T: Send> Ahead<T> {
    pub fn new() -> Self {
        Self { runs: VecDeque::new(), seen: 0 }
    }

    /// Consumes up to `most` of the next lines and returns what `parse` makes of each, or none if the very next is
    /// for the careful parser. It never waits for a pipe.
    #[inline]
    pub fn take(&mut self, bytes: &mut Bytes, most: u64, parse: impl Fn(&[u8]) -> Option<T> + Sync) -> Result<Vec<T>> {
        if bytes.buffered().is_empty() {
            return Ok(Vec::new());
        }
        bytes.finish_line()?;
        let offset = bytes.offset();
        if offset >= self.seen {
            let text = if bytes.length().is_some() { bytes.peek(WINDOW)? } else { bytes.buffered() };
            self.look(text, offset, most, parse);
        }
        while let Some(run) = self.runs.pop_front_if(|run| run.offset <= offset) {
            if run.offset == offset && run.lines.len() as u64 <= most {
                bytes.consume_lines(run.length, run.lines.len());
                return Ok(run.lines);
            }
        }
        Ok(Vec::new())
    }

    #[inline(never)]
    fn look(&mut self, text: &[u8], offset: u64, most: u64, parse: impl Fn(&[u8]) -> Option<T> + Sync) {
        let mut text = &text[..text.len().min(WINDOW)];
        if most < text.len() as u64 {
            text = memchr::memchr_iter(b'\n', text).nth(most as usize).map_or(text, |end| &text[..end]);
        }
        let mut pieces = Vec::new();
        let mut start = 0;
        while let Some(last) = memchr::memrchr(b'\n', &text[start..text.len().min(start + PIECE)]) {
            pieces.push(start..start + last + 1);
            start += last + 1;
        }
        self.seen = offset + if start > 0 { start } else { text.len().min(PIECE) } as u64;
        let runs = pieces.into_par_iter().map(|piece| runs(offset + piece.start as u64, &text[piece], &parse));
        self.runs = runs.collect::<Vec<_>>().into_iter().flatten().collect();
    }
}

/// `text` begins at `offset` and ends in a line feed.
fn runs<T>(offset: u64, text: &[u8], parse: impl Fn(&[u8]) -> Option<T>) -> Vec<Run<T>> {
    let mut runs = Vec::new();
    let mut run = Run { offset, length: 0, lines: Vec::with_capacity(text.len() / USUAL_LINE) };
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text) {
        if end < start {
            continue;
        }
        let next = end + 1 + usize::from(text[end] == b'\r' && text[end + 1] == b'\n');
        if let Some(line) = parse(&text[start..end]) {
            run.lines.push(line);
            run.length += next - start;
        } else {
            let done = std::mem::replace(&mut run, Run { offset: offset + next as u64, length: 0, lines: Vec::new() });
            runs.extend((done.length > 0).then_some(done));
        }
        start = next;
    }
    runs.extend((run.length > 0).then_some(run));
    runs
}

/// What is left of a line that is being parsed quickly. Each step gives `None` unless it finds just what it expects.
pub(crate) struct Rest<'a>(pub &'a [u8]);

impl Rest<'_> {
    /// Passes over the bytes that `is_passed` accepts, and returns how many there were.
    #[inline(always)]
    pub fn pass(&mut self, is_passed: impl Fn(u8) -> bool) -> usize {
        let count = self.0.iter().take_while(|&&byte| is_passed(byte)).count();
        self.0 = &self.0[count..];
        count
    }

    /// Passes over the blanks after a word, which may also end the line.
    #[inline(always)]
    pub fn gap(&mut self) -> Option<()> {
        (self.pass(|byte| byte == b' ' || byte == b'\t') > 0 || self.0.is_empty()).then_some(())
    }

    #[inline(always)]
    pub fn end(&self) -> Option<()> {
        self.0.is_empty().then_some(())
    }

    /// Appends digits to `value`, and returns how many there were.
    #[inline(always)]
    fn digits(&mut self, value: &mut u64) -> usize {
        let before = self.0.len();
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            *value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.0 = rest;
        }
        before - self.0.len()
    }

    /// A whole number of at most nine digits.
    #[inline(always)]
    pub fn index(&mut self) -> Option<u32> {
        let mut value = 0;
        (1..=9).contains(&self.digits(&mut value)).then_some(value as u32)
    }

    /// A finite number with this decimal mark, or without a fraction if there is none.
    #[inline(always)]
    pub fn number(&mut self, mark: Option<u8>) -> Option<f64> {
        const TENS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let text = self.0;
        let mut value = 0;
        let mut decimals = 0;
        let is_negative = *text.first()? == b'-';
        self.0 = &text[usize::from(is_negative)..];
        let whole = self.digits(&mut value);
        if mark.is_some() && self.0.first().copied() == mark {
            self.0 = &self.0[1..];
            decimals = self.digits(&mut value);
        }
        if (1..TENS.len()).contains(&(whole + decimals)) && !matches!(self.0, [b'e' | b'E', ..]) {
            // Both sides are exact, so the quotient is correctly rounded (Clinger, 1990).
            return Some(f64::from_bits(
                (value as i64 as f64 / TENS[decimals]).to_bits() | u64::from(is_negative) << 63,
            ));
        }
        let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok().filter(|_| mark == Some(b'.'))?;
        self.0 = &text[length..];
        value.is_finite().then_some(value)
    }

    /// A number with a decimal point, and the blanks after it.
    #[inline(always)]
    pub fn word(&mut self) -> Option<f64> {
        let value = self.number(Some(b'.'))?;
        self.gap().map(|()| value)
    }
}

#[cfg(test)]
mod tests {
    use relief::random::Random;

    use super::*;

    #[test]
    fn a_number_is_the_one_that_the_standard_library_reads() {
        let mut random = Random::new(1);
        for _ in 0..50_000 {
            let text: String =
                (0..1 + random.below(20)).map(|_| char::from(b"00112233445566778899.-e"[random.below(23)])).collect();
            let expected = text.parse::<f64>().ok().filter(|value| value.is_finite());
            assert_eq!(Rest(text.as_bytes()).word().map(f64::to_bits), expected.map(f64::to_bits), "{text}");
        }
    }

    #[test]
    fn every_line_is_met_once_and_in_order() {
        let mut random = Random::new(2);
        let line = |number: usize| {
            format!("{}{number}{}", "x".repeat(number % 997 / 995), ["\n", "\r\n", "\r"][random.below(3)])
        };
        let text: String = (1..=60_000).map(line).collect();
        let mut bytes = Bytes::stream(Box::new(std::io::Cursor::new(text)));
        let mut ahead = Ahead::new();
        let mut met = Vec::new();
        let mut careful = 0;
        loop {
            let plain = ahead.take(&mut bytes, u64::MAX, |line| Rest(line).index()).unwrap();
            if plain.is_empty() {
                let Some(line) = bytes.line().unwrap() else { break };
                met.push(str::from_utf8(line).unwrap().trim_start_matches('x').parse().unwrap());
                careful += 1;
            }
            met.extend(plain);
            assert_eq!(bytes.line_number(), met.len() as u64);
        }
        assert!(met.into_iter().eq(1..=60_000) && careful < 200);
    }
}
