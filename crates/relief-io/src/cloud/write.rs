//! Writing a cloud with all the fields that a format can hold.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

use relief::geom::{Mesh, Vec3};

use super::fields::key_of;
use super::las::{Changes, write_new};
use super::{Field, Fields, RawCloud};
use crate::bytes::Scalar;
use crate::text::{name_of, quote};
use crate::write::in_blocks;
use crate::{CsvWriter, Error, Georeference, MeshExport, Output, Result, Up};

/// The extensions under which [`Output::write_cloud`] writes.
pub const CLOUD_EXTENSIONS: &[&str] = &["laz", "las", "ply", "obj", "csv", "txt"];

/// What LAS allows of a name, less room for a number.
const NAME_LENGTH: usize = 27;

impl Output {
    /// Writes a cloud in the `georeference`'s coordinates. `up` is the axis of `.ply` and `.obj`.
    ///
    /// A table holds every field, and LAS and PLY every field of numbers. A copy of a LAS file keeps all else that the
    /// file holds too, but for a COPC index. OBJ holds only colours. Returns a warning if the format lacks room for some.
    pub fn write_cloud(&self, cloud: &RawCloud, georeference: &Georeference, up: Up) -> Result<Option<String>> {
        let left_out = self.write_fields(cloud, georeference, up).map_err(|error| self.error(error))?;
        let left_out: Vec<String> = left_out.iter().map(|name| quote(name.as_bytes())).collect();
        Ok((!left_out.is_empty()).then(|| {
            let name = name_of(self.path());
            format!("{name}: this format has no place for {}; a table (.txt) holds every field", left_out.join(", "))
        }))
    }

    /// Returns the names of the fields that it could not write.
    fn write_fields(&self, cloud: &RawCloud, georeference: &Georeference, up: Up) -> Result<Vec<String>> {
        if cloud.classes.len() != cloud.points.len() {
            let cause = format!("{} classes do not fit {} points", cloud.classes.len(), cloud.points.len());
            return Err(Error::new(cause, "give one for each"));
        }
        if self.extension().starts_with("la") {
            self.write_las(cloud, georeference)?;
            return Ok(cloud.fields.texts.iter().map(|field| field.name.clone()).collect());
        }
        let mut fields = cloud.fields_with_classes()?;
        match self.extension() {
            "csv" | "txt" => {
                return self.write_with(|out| write_table(out, &cloud.points, &fields)).map(|()| Vec::new());
            }
            "ply" => {
                let mut points = Cow::Borrowed(&cloud.points);
                if up == Up::Y {
                    let turn = |of: Vec3| Vec3::new(of.x, of.z, 0.0 - of.y);
                    points.to_mut().iter_mut().for_each(|point| *point = turn(*point));
                    fields.turn(turn);
                }
                self.write_with(|out| write_ply(out, &points, &fields, georeference))?;
                fields.numbers.clear();
            }
            "obj" => {
                let rows: Vec<usize> = (0..cloud.points.len()).filter(|&row| cloud.points[row].is_finite()).collect();
                let channels = fields.colors();
                let byte =
                    |of: &Field, row: usize| (of.values[row] / if of.scalar == Scalar::U8 { 1.0 } else { 256.0 }) as u8;
                let color = |&row: &usize| channels.map(|channels| channels.map(|nth| byte(&fields.numbers[nth], row)));
                let colors: Vec<[u8; 3]> = rows.iter().filter_map(color).collect();
                let points = rows.iter().map(|&row| cloud.points[row]).collect();
                let mesh = Mesh::new(points, Vec::new()).map_err(|error| Error::damaged(error.to_string()))?;
                self.write_mesh(
                    &MeshExport::new(&mesh).with_colors(&colors).with_georeference(georeference).with_up(up),
                )?;
                let mut nths = 0..;
                fields
                    .numbers
                    .retain(|_| nths.next().is_some_and(|nth| !channels.is_some_and(|all| all.contains(&nth))));
            }
            _ => {
                return Err(Error::new(
                    "its extension names no format of clouds",
                    "end it in .laz, .las, .ply or .txt",
                ));
            }
        }
        let numbers = fields.numbers.into_iter().map(|field| field.name);
        Ok(numbers.chain(fields.texts.into_iter().map(|field| field.name)).collect())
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

fn write_ply(out: &mut dyn Write, points: &[Vec3], fields: &Fields, georeference: &Georeference) -> io::Result<()> {
    // PLY has no whole numbers of 64 bits.
    let ply_type = |field: &Field| match field.scalar {
        Scalar::I8 => (field.scalar, "char"),
        Scalar::U8 => (field.scalar, "uchar"),
        Scalar::I16 => (field.scalar, "short"),
        Scalar::U16 => (field.scalar, "ushort"),
        Scalar::I32 => (field.scalar, "int"),
        Scalar::U32 => (field.scalar, "uint"),
        Scalar::F32 => (field.scalar, "float"),
        Scalar::I64 | Scalar::U64 | Scalar::F64 => (Scalar::F64, "double"),
    };
    writeln!(out, "ply\nformat binary_little_endian 1.0")?;
    georeference.notes().iter().try_for_each(|note| writeln!(out, "comment relief {note}"))?;
    writeln!(out, "element vertex {}\nproperty double x\nproperty double y\nproperty double z", points.len())?;
    for (field, name) in fields.numbers.iter().zip(plain_names(fields, &["x", "y", "z"])) {
        writeln!(out, "property {} {name}", ply_type(field).1)?;
    }
    writeln!(out, "end_header")?;
    in_blocks(out, points.len(), |row, block| {
        block.extend_from_slice(points[row].to_array().map(f64::to_le_bytes).as_flattened());
        for field in &fields.numbers {
            let (scalar, _) = ply_type(field);
            let mut bytes = [0; 8];
            scalar.write(field.values[row], &mut bytes);
            block.extend_from_slice(&bytes[..scalar.size()]);
        }
    })
}
