//! Points whose heights were measured on their own, to check a terrain against.

use relief::geom::Vec3;

use super::Table;
use super::axes::{Axes, Purpose};
use super::points::conversion_of_places;
use crate::georeference::Context;
use crate::text::decode;
use crate::{Metadata, Result, memory};

/// The words that head a column of names, the surest first.
const NAME_WORDS: &[&str] = &["name", "label", "id", "point", "pt", "station", "number", "no", "nr", "punkt", "p"];

/// One row of a table of check points.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CheckPoint {
    /// As the table has it, or else its number from 1.
    pub name: String,
    /// x and y as the table has them, to be printed back.
    pub given: [f64; 2],
    /// The point in the coordinates of the other inputs.
    pub at: Vec3,
}

impl CheckPoint {
    /// The one with this index among points that have no names, and are in the working coordinates.
    pub fn numbered(index: usize, at: Vec3) -> Self {
        Self { name: (index + 1).to_string(), given: [at.x, at.y], at }
    }
}

/// The column that a survey order or a heading gives to names, or else the first, unless it holds a coordinate.
fn name_column(table: &Table, axes: [Option<usize>; 3], columns: &[String]) -> Option<usize> {
    let is_free = |column: &usize| !axes.contains(&Some(*column));
    let headings = &table.layout.headings;
    let has_word = |column: &usize, word: &str| {
        let text = headings[*column].text.to_lowercase();
        text.split(|sign: char| !sign.is_alphabetic()).any(|own| own == word || own.strip_prefix("point") == Some(word))
    };
    let headed =
        NAME_WORDS.iter().find_map(|word| (0..headings.len()).filter(is_free).find(|column| has_word(column, word)));
    let ordered = if let [order] = columns { order.trim().find(['P', 'p']) } else { None };
    headed.or(ordered.filter(is_free)).or(Some(0).filter(is_free))
}

pub(crate) fn read(mut table: Table, context: &Context, metadata: &mut Metadata) -> Result<Vec<CheckPoint>> {
    let Axes { columns: axes, stored } = Axes::of(&table, &context.options, Purpose::Points)?;
    let names = name_column(&table, axes, &context.options.columns);
    let conversion = conversion_of_places(&stored, context, metadata)?;
    let mut points = Vec::new();
    while table.next_row()? {
        let Some([x, y, z]) = table.numbers(axes)? else {
            table.skip_row();
            continue;
        };
        let at = conversion.apply(Vec3::new(x, y, z)).map_err(|error| error.at_line(table.line))?;
        let cell = names.map(|column| table.cell(column)).filter(|cell| !cell.is_empty());
        let name = cell.map_or(table.rows.to_string(), |cell| decode(cell).replace("\"\"", "\""));
        memory::push(&mut points, CheckPoint { name, given: [x, y], at })?;
    }
    table.report(metadata);
    Ok(points)
}
