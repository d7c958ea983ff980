//! The columns of a table of points that are no axes, kept as the points' fields.

use super::Table;
use super::cells::Cell;
use crate::cloud::{Field, Fields, TextField};
use crate::text::decode;
use crate::{Result, memory};

/// The columns of a PTS file, which has a count on top and no headings.
const PTS_COLUMNS: [&str; 7] = ["x", "y", "z", "intensity", "red", "green", "blue"];
/// How far the squared length of a normal that was printed with three decimals may be from 1.
const UNIT_TOLERANCE: f64 = 0.005;
/// Longer whole numbers are identifiers, which a double would round.
const EXACT_DIGITS: usize = 15;

pub(super) struct OtherColumns {
    /// They are text until the end shows which hold only numbers.
    columns: Vec<(usize, TextField)>,
    /// The line of each row.
    lines: Vec<u64>,
}

impl OtherColumns {
    pub fn new(table: &Table, axes: [Option<usize>; 3]) -> Self {
        let layout = &table.layout;
        let is_pts = layout.promised.is_some() && [4, 7].contains(&layout.width) && axes == [0, 1, 2].map(Some);
        let name = |column: usize| match layout.headings.get(column) {
            Some(heading) if !heading.text.is_empty() => heading.text.clone(),
            None if is_pts => PTS_COLUMNS[column].to_owned(),
            _ => format!("column_{}", column + 1),
        };
        let others = (0..layout.width.max(layout.headings.len())).filter(|&column| !axes.contains(&Some(column)));
        Self { columns: others.map(|column| (column, TextField::empty(name(column)))).collect(), lines: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// Takes the cells of the table's present row.
    pub fn add_row(&mut self, table: &Table, line: u64) -> Result<()> {
        for (column, field) in &mut self.columns {
            field.push(&decode(table.cell(*column)).replace("\"\"", "\""))?;
        }
        memory::push(&mut self.lines, line)
    }

    pub fn row_of(&self, line: u64) -> usize {
        self.lines.partition_point(|&own| own < line)
    }

    pub fn into_fields(self, table: &mut Table) -> Result<Fields> {
        let mut fields = Fields::default();
        for (column, field) in self.columns.into_iter().filter(|(_, field)| field.texts().any(|text| !text.is_empty()))
        {
            let number = |text: &str| match table.layout.decimal.read(text.as_bytes(), column) {
                Ok(Cell::Number(value)) if !is_identifier(text) => Some(value),
                Ok(Cell::Missing) => Some(f64::NAN),
                _ => None,
            };
            let values: Option<Vec<f64>> = field.texts().map(number).collect();
            match values {
                Some(values) => fields.numbers.push(Field::narrowest(field.name, values)),
                None => fields.texts.push(field),
            }
        }
        if table.layout.headings.is_empty() {
            name_normals(&mut fields.numbers);
        }
        Ok(fields)
    }
}

/// Whether digits would not come back from a number as they are written, as in the point name 007.
fn is_identifier(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
        && (text.len() > EXACT_DIGITS || (text.len() > 1 && text.starts_with('0')))
}

/// Three columns side by side that make a unit vector in every row are normals, which have to turn with the points.
fn name_normals(fields: &mut [Field]) {
    let are_normals = |three: &[Field]| {
        let squared = |row: usize| three.iter().map(|field| field.values[row].powi(2)).sum::<f64>();
        (0..three[0].values.len()).all(|row| (squared(row) - 1.0).abs() < UNIT_TOLERANCE)
    };
    if let Some(first) = fields.windows(3).position(are_normals) {
        fields[first..].iter_mut().zip(["nx", "ny", "nz"]).for_each(|(field, name)| field.name = name.to_owned());
    }
}
