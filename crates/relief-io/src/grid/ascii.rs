//! ESRI ASCII grids.

use std::collections::BTreeMap;
use std::io::{self, Write};

use relief::terrain::HeightGrid;

use super::raw::{Band, Geotransform, Precision, RawGrid, check_size};
use crate::bytes::Bytes;
use crate::georeference::GridEncoding;
use crate::text::{decode, number, push_number, words};
use crate::{Error, Result, memory};

const NO_DATA: f64 = -9999.0;
const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

/// `aux` is what GDAL has noted beside the file.
pub(super) fn read(mut bytes: Bytes, aux: &Band) -> Result<RawGrid> {
    read_lines(&mut bytes, aux).map_err(|error| error.at_line(bytes.line_number()))
}

/// A height, or NaN for the words by which GRASS and R mean none.
#[inline]
fn value(word: Option<&[u8]>) -> Result<f64> {
    number(word).or_else(|error| match word {
        Some(b"null" | b"NULL" | b"*" | b"NA") => Ok(f64::NAN),
        _ => Err(error),
    })
}

fn read_lines(bytes: &mut Bytes, aux: &Band) -> Result<RawGrid> {
    let mut header = BTreeMap::new();
    let first_row = loop {
        let line = bytes.line()?.ok_or_else(|| Error::cut_short("it ends before its first height"))?;
        let Some(word) = words(line).next().filter(|word| word[0] != b'#') else { continue };
        let key = decode(word).to_lowercase().replace("centre", "center");
        let Some(key) = KEYS.iter().find(|known| **known == key || (key == "nodata" && known.starts_with(&key))) else {
            break line.to_vec();
        };
        if words(line).nth(2).is_some_and(|word| word[0].is_ascii_digit()) {
            return Err(Error::damaged(format!("its {key} is not one number")));
        }
        let value = value(words(line).nth(1))?;
        if header.insert(*key, value).is_some_and(|earlier| earlier.to_bits() != value.to_bits()) {
            return Err(Error::damaged(format!("its header has two values for {key}")));
        }
    };
    let get = |key: &str| header.get(key).copied().ok_or_else(|| Error::damaged(format!("its header has no {key}")));
    let count = |key: &str| match get(key)? {
        value if value.fract() == 0.0 => Ok(value as u64),
        _ => Err(Error::damaged(format!("its {key} is no whole number"))),
    };
    let columns = count("ncols")?;
    let rows = count("nrows")?;
    check_size(columns, rows)?;
    let cell = [get("dx").or_else(|_| get("cellsize"))?, get("dy").or_else(|_| get("cellsize"))?];
    let west = get("xllcenter").or_else(|_| get("xllcorner").map(|x| x + cell[0] / 2.0))?;
    let south = get("yllcenter").or_else(|_| get("yllcorner").map(|y| y + cell[1] / 2.0))?;
    if !(cell[0] > 0.0 && cell[1] > 0.0) {
        return Err(Error::damaged("its cell size is not above zero"));
    }
    let band = Band { no_data: get("nodata_value").ok().or(aux.no_data).or(Some(NO_DATA)), ..aux.clone() };

    let count = (columns * rows) as usize;
    let mut heights = Vec::new();
    // A height takes at least a digit and a blank.
    memory::reserve(&mut heights, bytes.room_for(count as u64, 2))?;
    let mut add = |line: &[u8]| {
        for word in words(line) {
            memory::push(&mut heights, value(Some(word))?)?;
        }
        if heights.len() > count {
            return Err(Error::damaged(format!("it holds more than {columns} × {rows} heights")));
        }
        Ok(())
    };
    add(&first_row)?;
    while let Some(line) = bytes.line()? {
        add(line)?;
    }
    if heights.len() < count {
        return Err(Error::cut_short(format!("it ends after {} of {columns} × {rows} heights", heights.len())));
    }
    band.blank(&mut heights, Precision::Double);
    band.rescale(&mut heights);
    let geotransform = Some(Geotransform::upright([west, south], cell));
    Ok(RawGrid {
        columns: columns as usize,
        heights,
        geotransform,
        counts_rows_from_last: true,
        unit: band.unit,
        ..RawGrid::default()
    })
}

pub(super) fn write(out: &mut dyn Write, grid: &HeightGrid, encoding: &GridEncoding) -> io::Result<()> {
    let [x, y] = encoding.position(grid.origin());
    let [dx, dy] = encoding.cell(grid.cell());
    let [columns, rows] = [grid.columns(), grid.rows()];
    let cell = if dx == dy { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
    // An ocean trench may be as deep as the usual mark.
    let lowest = encoding.height(grid.bounds().min.z).min(encoding.height(grid.bounds().max.z));
    let no_data = if lowest > NO_DATA + 1.0 { NO_DATA } else { (lowest * 2.0).floor() };
    writeln!(out, "ncols {columns}\nnrows {rows}\nxllcenter {x}\nyllcenter {y}\n{cell}\nNODATA_value {no_data}")?;
    crate::write::in_blocks(out, columns * rows, |index, block| {
        let height = grid.samples()[(rows - 1 - index / columns) * columns + index % columns];
        push_number(block, if height.is_nan() { no_data } else { encoding.height(height) });
        block.push(if index % columns == columns - 1 { b'\n' } else { b' ' });
    })
}
