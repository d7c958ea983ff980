//! Pairs of landmarks from a table: a point on the fixed shape, and the same on the moving one.

use relief::geom::Vec3;

use super::Table;
use crate::{Metadata, Result, memory};

const FORM: &str = "give a row x,y,z,x2,y2,z2 for each pair, the fixed shape's point first";

/// The numbers are taken as they are written.
pub(crate) fn read(mut table: Table, metadata: &mut Metadata) -> Result<Vec<[Vec3; 2]>> {
    table.check_headings_fit()?;
    let mut sides = match (&table.marker_columns()[..], &table.layout.numeric[..]) {
        (&[first, second], _) => [first, second],
        (_, &[x, y, z, x2, y2, z2]) if table.layout.headings.is_empty() => [[x, y, z], [x2, y2, z2]],
        _ => return Err(table.error("it does not have the columns of two points", FORM)),
    };
    let says = |side: [usize; 3], word: &str| table.label(side[0]).to_lowercase().contains(word);
    if says(sides[0], "moving") || says(sides[1], "fixed") {
        sides.reverse();
    }
    let mut pairs = Vec::new();
    while table.next_row()? {
        match table.numbers(sides[0].map(Some))?.zip(table.numbers(sides[1].map(Some))?) {
            Some((fixed, moving)) => memory::push(&mut pairs, [fixed.into(), moving.into()])?,
            None => table.skip_row(),
        }
    }
    table.report(metadata);
    Ok(pairs)
}
