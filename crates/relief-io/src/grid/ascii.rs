//! ESRI ASCII grids.

use std::collections::BTreeMap;
use std::io::{self, Write};

use relief::terrain::HeightGrid;

use super::{RawGrid, check_size};
use crate::bytes::Bytes;
use crate::text::{decode, number, push_number, words};
use crate::{Error, Result};

const NO_DATA: f64 = -9999.0;
const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

pub(super) fn read(mut bytes: Bytes) -> Result<RawGrid> {
    read_lines(&mut bytes).map_err(|error| error.at_line(bytes.line_number()))
}

fn read_lines(bytes: &mut Bytes) -> Result<RawGrid> {
    let mut header = BTreeMap::new();
    let first_row = loop {
        let line = bytes.line()?.ok_or_else(|| Error::cut_short("it ends before its first height"))?;
        let Some(word) = words(line).next().filter(|word| word[0] != b'#') else { continue };
        let key = decode(word).to_lowercase().replace("centre", "center");
        match KEYS.iter().find(|known| **known == key || (key == "nodata" && known.starts_with(&key))) {
            Some(key) => header.insert(*key, number(words(line).nth(1))?),
            None => break line.to_vec(),
        };
    };
    let get = |key: &str| header.get(key).copied().ok_or_else(|| Error::damaged(format!("its header has no {key}")));
    let (columns, rows) = (get("ncols")? as u64, get("nrows")? as u64);
    check_size(columns, rows)?;
    let cell = [get("dx").or_else(|_| get("cellsize"))?, get("dy").or_else(|_| get("cellsize"))?];
    let west = get("xllcenter").or_else(|_| get("xllcorner").map(|x| x + cell[0] / 2.0))?;
    let south = get("yllcenter").or_else(|_| get("yllcorner").map(|y| y + cell[1] / 2.0))?;
    if !(cell[0] > 0.0 && cell[1] > 0.0) {
        return Err(Error::damaged("its cell size is not above zero"));
    }
    let (count, no_data) = ((columns * rows) as usize, get("nodata_value").unwrap_or(NO_DATA));
    let mut heights = Vec::with_capacity(bytes.room_for(count as u64, 2));
    let mut add = |line: &[u8]| {
        for word in words(line) {
            let height = number(Some(word))?;
            heights.push(if height == no_data { f64::NAN } else { height });
        }
        if heights.len() > count {
            Err(Error::damaged(format!("it holds more than {columns} × {rows} heights")))
        } else {
            Ok(())
        }
    };
    add(&first_row)?;
    while let Some(line) = bytes.line()? {
        add(line)?;
    }
    if heights.len() < count {
        return Err(Error::cut_short(format!("it ends after {} of {columns} × {rows} heights", heights.len())));
    }
    super::mirror(&mut heights, columns as usize, 1);
    Ok(RawGrid { columns: columns as usize, heights, place: Some([[west, south], cell]), ..RawGrid::default() })
}

pub(super) fn write(out: &mut dyn Write, grid: &HeightGrid) -> io::Result<()> {
    let ([x, y], [dx, dy], columns, rows) = (grid.origin(), grid.cell(), grid.columns(), grid.rows());
    let cell = if dx == dy { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
    // An ocean trench may be as deep as the usual mark.
    let no_data = if grid.bounds().min.z > NO_DATA { NO_DATA } else { (grid.bounds().min.z * 2.0).floor() };
    writeln!(out, "ncols {columns}\nnrows {rows}\nxllcenter {x}\nyllcenter {y}\n{cell}\nNODATA_value {no_data}")?;
    crate::write::in_blocks(out, columns * rows, |index, block| {
        let height = grid.samples()[(rows - 1 - index / columns) * columns + index % columns];
        push_number(block, if height.is_nan() { no_data } else { height });
        block.push(if index % columns == columns - 1 { b'\n' } else { b' ' });
    })
}
