//! Outputs, and the formats that are only written.

mod csv;
mod draft;
mod ledger;
mod mesh;
mod output;
mod scene;

use std::io::{self, Write};

pub use csv::{CsvWriter, RangeLogWriter};
pub use ledger::Ledger;
pub(crate) use mesh::Prepared;
pub use mesh::{MESH_EXTENSIONS, MeshExport};
pub use output::{Output, OutputFile};
use rayon::prelude::*;
pub use scene::PartExport;

use crate::{Error, Result};

/// Writes `count` items in order, encoding the next blocks of them on all threads while it writes.
pub(crate) fn in_blocks(
    out: &mut dyn Write,
    count: usize,
    encode: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    const BLOCK: usize = 1 << 13;
    let [mut ready, mut next] = [(); 2].map(|()| vec![Vec::new(); 2 * rayon::current_num_threads()]);
    for start in (0..count).step_by(BLOCK * next.len()) {
        let fill = |(index, block): (usize, &mut Vec<u8>)| {
            block.clear();
            let first = start + index * BLOCK;
            (first..count.min(first + BLOCK)).for_each(|item| encode(item, block));
        };
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| next.par_iter_mut().enumerate().for_each(fill));
            ready.iter().try_for_each(|block| out.write_all(block))
        })?;
        std::mem::swap(&mut ready, &mut next);
    }
    ready.iter().try_for_each(|block| out.write_all(block))
}

impl Output {
    /// Writes a NumPy array of float32 with this shape, its last index running fastest.
    pub fn write_npy(&self, shape: &[usize], values: &[f32]) -> Result<()> {
        if shape.iter().product::<usize>() != values.len() {
            return Err(self.error(Error::new("the values do not fill the array", "give one for each element")));
        }
        let sizes: String = shape.iter().map(|size| format!("{size}, ")).collect();
        let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({sizes}), }}");
        let padded = (header.len() + 11).next_multiple_of(64) - 11;
        self.write_with(|out| {
            out.write_all(b"\x93NUMPY\x01\x00")?;
            out.write_all(&(padded as u16 + 1).to_le_bytes())?;
            writeln!(out, "{header:padded$}")?;
            in_blocks(out, values.len(), |index, block| block.extend_from_slice(&values[index].to_le_bytes()))
        })
    }

    /// Writes a PNG image from four bytes for each pixel, top row first.
    pub fn write_png(&self, width: usize, height: usize, rgba: &[u8]) -> Result<()> {
        self.write_with(|out| {
            let mut encoder = png::Encoder::new(out, width as u32, height as u32);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(rgba)?;
            Ok(writer.finish()?)
        })
    }
}
