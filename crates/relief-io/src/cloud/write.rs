//! Writing a cloud with all its fields.

use std::collections::HashSet;
use std::io::{self, Write};

use relief::geom::{Mesh, Vec3};

use super::fields::key_of;
use super::las::{Changes, write_new};
use super::{Field, Fields, RawCloud};
use crate::bytes::Scalar;
use crate::georeference::in_file_axes;
use crate::mesh::ply;
use crate::text::quote;
use crate::write::in_blocks;
use crate::{CsvWriter, Error, Georeference, MeshExport, Output, Result, Up};

/// The extensions under which [`Output::write_cloud`] writes.
pub const CLOUD_EXTENSIONS: &[&str] = &["laz", "las", "ply", "obj", "csv", "txt"];

/// What LAS allows of a name, less room for a number.
const NAME_LENGTH: usize = 27;

impl Output {
    /// Refuses a cloud with fields that this format has no place for: text in any but a table, and in OBJ all but colours.
    pub fn check_cloud(&self, cloud: &RawCloud) -> Result<()> {
        let mut names = Vec::new();
        if self.extension() == "obj" {
            let fields = cloud.fields_with_classes().map_err(|error| self.error(error))?;
            let is_color = |nth: usize| fields.colors().is_some_and(|channels| channels.contains(&nth));
            let others = fields.numbers.iter().enumerate().filter(|&(nth, _)| !is_color(nth));
            names.extend(others.map(|(_, field)| quote(field.name.as_bytes())));
        }
        if !["csv", "txt"].contains(&self.extension()) {
            names.extend(cloud.fields.texts.iter().map(|field| quote(field.name.as_bytes())));
        }
        if names.is_empty() {
            return Ok(());
        }
        let way_out = if cloud.has_text() {
            "write a table (.txt), which holds text too, or remove those columns from the input"
        } else {
            "write .laz, .ply or .txt, which hold every field"
        };
        Err(self.error(Error::new(format!("this format has no place for the points' {}", names.join(", ")), way_out)))
    }

    /// Writes a cloud with all its fields, in the `georeference`'s coordinates, unless [`Self::check_cloud`] refuses it.
    /// `up` is the axis of `.ply` and `.obj`. A copy of a LAS file keeps all else in the file too, but for a COPC index.
    pub fn write_cloud(&self, cloud: &RawCloud, georeference: &Georeference, up: Up) -> Result<()> {
        self.check_cloud(cloud)?;
        let written = match self.extension() {
            _ if cloud.classes.len() != cloud.points.len() => {
                let cause = format!("{} classes do not fit {} points", cloud.classes.len(), cloud.points.len());
                Err(Error::new(cause, "give one for each"))
            }
            "las" | "laz" => self.write_las(cloud, georeference),
            "csv" | "txt" => cloud
                .fields_with_classes()
                .and_then(|fields| self.write_with(|out| write_table(out, &cloud.points, &fields))),
            "ply" => self.write_ply(cloud, georeference, up == Up::Y),
            "obj" => self.write_obj(cloud, georeference, up),
            _ => Err(Error::new("its extension names no format of clouds", "end it in .laz, .las, .ply or .txt")),
        };
        written.map_err(|error| self.error(error))
    }

    fn write_ply(&self, cloud: &RawCloud, georeference: &Georeference, y_up: bool) -> Result<()> {
        let mut fields = cloud.fields_with_classes()?;
        if y_up {
            fields.turn(|direction| in_file_axes(direction, true));
        }
        self.write_with(|out| {
            ply::write_head(out, &georeference.notes(), cloud.points.len())?;
            for (field, name) in fields.numbers.iter().zip(plain_names(&fields, &["x", "y", "z"])) {
                writeln!(out, "property {} {name}", ply::type_for(field.scalar).1)?;
            }
            writeln!(out, "end_header")?;
            in_blocks(out, cloud.points.len(), |row, block| {
                let point = in_file_axes(cloud.points[row], y_up);
                block.extend_from_slice(point.to_array().map(f64::to_le_bytes).as_flattened());
                fields.numbers.iter().for_each(|field| ply::push_value(block, field.scalar, field.values[row]));
            })
        })
    }

    fn write_obj(&self, cloud: &RawCloud, georeference: &Georeference, up: Up) -> Result<()> {
        let fields = cloud.fields_with_classes()?;
        let rows: Vec<usize> = (0..cloud.points.len()).filter(|&row| cloud.points[row].is_finite()).collect();
        let channels = fields.colors();
        let byte = |of: &Field, row: usize| (of.values[row] / if of.scalar == Scalar::U8 { 1.0 } else { 256.0 }) as u8;
        let color = |&row: &usize| channels.map(|channels| channels.map(|nth| byte(&fields.numbers[nth], row)));
        let colors: Vec<[u8; 3]> = rows.iter().filter_map(color).collect();
        let points = rows.iter().map(|&row| cloud.points[row]).collect();
        let mesh = Mesh::new(points, Vec::new()).map_err(|error| Error::damaged(error.to_string()))?;
        let export = MeshExport::new(&mesh).with_colors(&colors).with_georeference(georeference).with_up(up);
        self.write_mesh(&export).map(drop)
    }

    fn write_las(&self, cloud: &RawCloud, georeference: &Georeference) -> Result<()> {
        let mut file = self.create()?;
        let changes =
            Changes { classes: &cloud.classes, compress: self.extension() == "laz", edit: None, relocation: None };
        match (cloud.original(), cloud.turn) {
            (Some(original), None) => original.copy(&mut file, changes)?,
            (Some(original), Some(turn)) => {
                original.copy_moved(&mut file, changes, (&cloud.points, turn), georeference, cloud.is_as_stored)?;
            }
            (None, _) => write_new(&mut file, changes, &cloud.points, &cloud.fields, georeference)?,
        }
        file.finish()
    }
}

/// For each field of numbers a name of one word, which differs from the others and from those that are `taken`.
pub(super) fn plain_names(fields: &Fields, taken: &[&str]) -> Vec<String> {
    let mut taken: HashSet<String> = taken.iter().map(|name| key_of(name)).collect();
    let plain = |field: &Field| {
        let signs = field.name.chars().map(|sign| if sign.is_ascii_alphanumeric() { sign } else { '_' });
        let word: String = signs.take(NAME_LENGTH).collect();
        let word = Some(word.trim_matches('_')).filter(|word| !word.is_empty()).unwrap_or("field");
        let mut names = [word.to_owned()].into_iter().chain((2..).map(|number| format!("{word}_{number}")));
        names.find(|name| taken.insert(key_of(name))).expect("the numbers have no end")
    };
    fields.numbers.iter().map(plain).collect()
}

fn write_table(out: &mut dyn Write, points: &[Vec3], fields: &Fields) -> io::Result<()> {
    let names = fields.numbers.iter().map(|field| &field.name).chain(fields.texts.iter().map(|field| &field.name));
    let headings: Vec<&str> = ["x", "y", "z"].into_iter().chain(names.map(String::as_str)).collect();
    let mut table = CsvWriter::new(out, &headings)?;
    for (row, point) in points.iter().enumerate() {
        let numbers = fields.numbers.iter().map(|field| field.values[row]);
        point.to_array().into_iter().chain(numbers).for_each(|value| _ = table.number(value));
        fields.texts.iter().for_each(|field| _ = table.text(field.get(row)));
        table.end_row()?;
    }
    Ok(())
}
