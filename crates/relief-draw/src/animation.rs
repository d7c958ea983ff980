//! Animated PNG, whose length need not be known at the start.

use std::io::{self, Read, Seek, Write};

use png::chunk::{IDAT, acTL, fcTL, fdAT};

use crate::Canvas;

/// Frames on their way to an animated PNG. They wait, compressed, in a spool such as a temporary file.
#[derive(Debug)]
pub struct Animation<S> {
    spool: S,
    /// Each frame's time in seconds, and its bytes in the spool.
    frames: Vec<(f64, usize)>,
    size: [u32; 2],
    has_opacity: bool,
}

impl<S: Read + Write + Seek> Animation<S> {
    /// An animation without frames in an empty `spool`. Unless it `has_opacity`, every pixel is opaque.
    pub fn new(spool: S, has_opacity: bool) -> Self {
        Self { spool, frames: Vec::new(), size: [0; 2], has_opacity }
    }

    /// Adds a picture of the same size as the others, to appear at `time` seconds.
    pub fn push(&mut self, time: f64, picture: &Canvas) -> io::Result<()> {
        self.size = [picture.width() as u32, picture.height() as u32];
        let file = picture.encode(self.has_opacity, png::DeflateCompression::Level(2));
        let mut chunks = &file[8..];
        let mut bytes = 0;
        while let [a, b, c, d, rest @ ..] = chunks {
            let (chunk, later) = rest.split_at(u32::from_be_bytes([*a, *b, *c, *d]) as usize + 8);
            if chunk.starts_with(&IDAT.0) {
                self.spool.write_all(&chunk[4..chunk.len() - 4])?;
                bytes += chunk.len() - 8;
            }
            chunks = later;
        }
        self.frames.push((time, bytes));
        Ok(())
    }

    /// Writes the file, which repeats for ever and shows its last frame for `last` seconds. It needs a frame.
    pub fn write(mut self, out: impl Write, last: f64) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(if self.has_opacity { png::ColorType::Rgba } else { png::ColorType::Rgb });
        let mut writer = encoder.write_header()?;
        writer.write_chunk(acTL, [self.frames.len() as u32, 0].map(u32::to_be_bytes).as_flattened())?;
        self.spool.rewind()?;
        for (index, &(time, bytes)) in (0u32..).zip(&self.frames) {
            let seconds = self.frames.get(index as usize + 1).map_or(last, |next| next.0 - time);
            let per_second = (60_000.0 / seconds).clamp(1.0, 60_000.0).floor();
            let delay = ((seconds * per_second).round() as u16 as u32) << 16 | per_second as u32;
            // Controls and data share one count, which the first frame's data is not part of.
            let control =
                [(2 * index).saturating_sub(1), self.size[0], self.size[1], 0, 0, delay].map(u32::to_be_bytes);
            writer.write_chunk(fcTL, &[control.as_flattened(), &[0, 0]].concat())?;
            let mut data = (2 * index).to_be_bytes().to_vec();
            data.resize(4 + bytes, 0);
            self.spool.read_exact(&mut data[4..])?;
            if index == 0 { writer.write_chunk(IDAT, &data[4..])? } else { writer.write_chunk(fdAT, &data)? }
        }
        Ok(writer.finish()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Color;

    #[test]
    fn a_decoder_finds_each_frame_and_its_delay() {
        let mut animation = Animation::new(io::Cursor::new(Vec::new()), false);
        let mut file = Vec::new();
        for (time, red) in [(0.0, 10), (0.1, 20), (2.1, 30)] {
            animation.push(time, &Canvas::new(3, 2, Color::rgb([red, 0, 0]))).unwrap();
        }
        animation.write(&mut file, 0.5).unwrap();
        let mut reader = png::Decoder::new(io::Cursor::new(file)).read_info().unwrap();
        for (red, seconds) in [(10, 0.1), (20, 2.0), (30, 0.5)] {
            let mut pixels = [0; 18];
            reader.next_frame(&mut pixels).unwrap();
            let control = reader.info().frame_control.unwrap();
            assert_eq!((pixels[15], f64::from(control.delay_num) / f64::from(control.delay_den)), (red, seconds));
        }
    }
}
