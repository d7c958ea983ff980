//! A cloud as a LAS file: its own with other classes or positions, or a new one with its fields.

use std::io::{BufWriter, Seek};

use relief::geom::{Aabb, Rotation, Vec3};

use super::Las;
use super::copy::{Changes, Original, Relocation};
use super::header::RECORD_SIZES;
use super::slots::{self, Slot};
use crate::bytes::{Bytes, Scalar};
use crate::cloud::fields::{COLORS, DIRECTION_KEYS, key_of};
use crate::cloud::{Field, Fields, write::plain_names};
use crate::error::guarded;
use crate::georeference::GridSpace;
use crate::{Error, Georeference, OutputFile, Result, memory};

/// The coarsest step of new coordinates that is chosen freely, as a length and as a share of the cloud's size.
const FINE_STEP: f64 = 1e-4;
const FINE_SHARE: f64 = 1e-6;
/// About the most steps that coordinates may lie from the middle.
const MOST_STEPS: f64 = 2e9;
/// The descriptions of so many fill a variable-length record.
const MOST_EXTRA_FIELDS: usize = u16::MAX as usize / slots::DESCRIPTION;

/// The points as a file in the working system stores them, with its steps and its system.
fn relocate(points: &[Vec3], georeference: &Georeference) -> Result<(Vec<Vec3>, Relocation)> {
    let encoding = GridSpace::projected(georeference).encoding();
    let stored = memory::collect(points.iter().map(|point| Vec3 { z: encoding.height(point.z), ..*point }))?;
    let bounds = Aabb::around(stored.iter().copied().filter(|point| point.is_finite()));
    let bounds = if bounds.is_empty() { Aabb::new(Vec3::ZERO, Vec3::ZERO) } else { bounds };
    let size = bounds.size().max_element();
    let fine = if size > 0.0 { FINE_STEP.min(size * FINE_SHARE) } else { FINE_STEP };
    let scale = 10f64.powf(fine.log10().floor().max((size / MOST_STEPS).log10().ceil()));
    let round = (scale / FINE_STEP).min(1.0);
    let offset = bounds.center().to_array().map(|middle| (middle / round).round() * round).into();
    Ok((stored, Relocation { scale, offset, bounds, keeps_system: false, wkt: encoding.wkt() }))
}

impl Original {
    fn slots(&self) -> Vec<Slot> {
        let header = &self.header;
        [slots::standard(header.format), slots::extra(header.format, header.record_size, &header.extra_bytes)].concat()
    }

    /// The fields in which any point has more than a zero.
    pub fn fields(&self) -> Result<Fields> {
        let slots = self.slots();
        let mut columns = vec![Vec::new(); slots.len()];
        let mut rows = 0;
        self.each_record(|record| {
            for (slot, column) in slots.iter().zip(&mut columns) {
                let value = slot.get(record);
                if value != 0.0 || !column.is_empty() {
                    memory::resize(column, rows, 0.0)?;
                    memory::push(column, value)?;
                }
            }
            rows += 1;
            Ok(())
        })?;
        // A colour needs all three of its channels, and a direction its axes.
        let groups = DIRECTION_KEYS.into_iter().chain([COLORS]);
        for group in groups {
            let members: Vec<usize> =
                (0..slots.len()).filter(|&nth| group.contains(&&*key_of(&slots[nth].name))).collect();
            if members.iter().any(|&nth| !columns[nth].is_empty()) {
                members.into_iter().try_for_each(|nth| memory::resize(&mut columns[nth], rows, 0.0))?;
            }
        }
        let used = slots.into_iter().zip(columns).filter(|(_, column)| !column.is_empty());
        Ok(Fields {
            numbers: used.map(|(slot, column)| Field::narrowest(slot.name, column)).collect(),
            texts: Vec::new(),
        })
    }

    /// Copies it with these positions, to which it came by this `turn`. Its own records of a reference system stay
    /// if its coordinates were in the working system `as_stored`.
    pub fn copy_moved(
        &self,
        out: &mut OutputFile,
        changes: Changes,
        (points, turn): (&[Vec3], Rotation),
        georeference: &Georeference,
        as_stored: bool,
    ) -> Result<()> {
        let (stored, mut relocation) = relocate(points, georeference)?;
        relocation.keeps_system = as_stored && (self.stored().crs.is_some() || relocation.wkt.is_none());
        let slots = self.slots();
        let find = |key: &str| slots.iter().find(|slot| key_of(&slot.name) == key);
        let directions: Vec<[&Slot; 3]> =
            DIRECTION_KEYS.iter().filter_map(|[x, y, z]| Some([find(x)?, find(y)?, find(z)?])).collect();
        let withheld = find("withheld").expect("every format has that flag");
        let edit = |row: usize, record: &mut [u8]| {
            let steps = (stored[row] - relocation.offset) / relocation.scale;
            (0..3).for_each(|axis| Scalar::I32.write(steps[axis], &mut record[4 * axis..]));
            // A point without a fix has no place in the working system.
            if !steps.is_finite() {
                withheld.set(record, 1.0);
            }
            for axes in &directions {
                let turned = turn.apply(axes.map(|slot| slot.get(record)).into());
                axes.iter().zip(turned.to_array()).for_each(|(slot, value)| slot.set(record, value));
            }
        };
        self.copy(out, Changes { edit: Some(&edit), relocation: Some(&relocation), ..changes })
    }
}

/// Writes LAS 1.4. A field goes where the standard has a place for its values, and otherwise into extra bytes.
pub(in crate::cloud) fn write_new(
    out: &mut OutputFile,
    changes: Changes,
    points: &[Vec3],
    fields: &Fields,
    georeference: &Georeference,
) -> Result<()> {
    let format = if fields.find("nir").is_some() { 8 } else { 6 + u8::from(fields.colors().is_some()) };
    let standard = slots::standard(format);
    let mut taken: Vec<&str> = standard.iter().map(|slot| slot.name.as_str()).collect();
    taken.extend(["x", "y", "z", "classification"]);
    let names = plain_names(fields, &taken);
    let mut placed: Vec<(Slot, &Field, f64)> = Vec::new();
    let mut extra = Vec::new();
    let mut size = RECORD_SIZES[usize::from(format)];
    for (nth, (field, name)) in fields.numbers.iter().zip(names).enumerate() {
        let is_color = fields.colors().is_some_and(|channels| channels.contains(&nth));
        let factor = if is_color && field.scalar == Scalar::U8 { 257.0 } else { 1.0 };
        let fits = |slot: &&Slot| {
            fields.find(&key_of(&slot.name)) == Some(nth) && field.values.iter().all(|&value| slot.holds(value))
        };
        if let Some(slot) = standard.iter().find(fits) {
            placed.push((slot.clone(), field, factor));
        } else if fields.classes() != Some(nth) {
            let slot = Slot::new(&name, size, field.scalar);
            extra.push(slot.description());
            placed.push((slot, field, 1.0));
            size += field.scalar.size();
        }
    }
    if extra.len() > MOST_EXTRA_FIELDS {
        return Err(Error::new(format!("LAS holds at most {MOST_EXTRA_FIELDS} extra fields"), "write it as .ply"));
    }
    let returns = placed.iter().find(|(slot, ..)| slot.name == "return_number").map(|(_, field, _)| &field.values[..]);
    let layout = Layout { format, extra_size: size - RECORD_SIZES[usize::from(format)], descriptions: extra.concat() };
    let edit = |row: usize, record: &mut [u8]| {
        placed.iter().for_each(|(slot, field, factor)| slot.set(record, field.values[row] * factor));
    };
    bare_file(layout, points, returns, georeference)?.copy(out, Changes { edit: Some(&edit), ..changes })
}

struct Layout {
    format: u8,
    extra_size: usize,
    descriptions: Vec<u8>,
}

/// A file with room for the fields. It holds only the positions, and the `returns` that its header counts.
fn bare_file(
    layout: Layout,
    points: &[Vec3],
    returns: Option<&[f64]>,
    georeference: &Georeference,
) -> Result<Original> {
    let (stored, Relocation { scale, offset, wkt, .. }) = relocate(points, georeference)?;
    let [x, y, z] = offset.to_array().map(|offset| las::Transform { scale, offset });
    let record =
        |user: &str, record_id, data| las::Vlr { user_id: user.into(), record_id, description: String::new(), data };
    let file = tempfile::tempfile()?;
    let mut file = guarded("LAS", || {
        let mut header = las::Builder::from((1, 4));
        let format =
            las::point::Format { extra_bytes: layout.extra_size as u16, ..las::point::Format::new(layout.format)? };
        header.point_format = format;
        header.transforms = las::Vector { x, y, z };
        header.generating_software = format!("Relief {}", env!("CARGO_PKG_VERSION"));
        header.has_wkt_crs = true;
        header.vlrs.extend(wkt.map(|wkt| record("LASF_Projection", 2112, format!("{wkt}\0").into_bytes())));
        header.vlrs.extend((layout.extra_size > 0).then(|| record("LASF_Spec", 4, layout.descriptions)));
        let mut writer = las::Writer::new(BufWriter::new(file), header.into_header()?)?;
        let blank = las::Point {
            gps_time: Some(0.0),
            color: format.has_color.then(las::Color::default),
            nir: format.has_nir.then_some(0),
            extra_bytes: vec![0; layout.extra_size],
            number_of_returns: 1,
            ..las::Point::default()
        };
        for (row, &Vec3 { x, y, z }) in stored.iter().enumerate() {
            let return_number = returns.map_or(1, |returns| returns[row] as u8);
            writer.write_point(las::Point { x, y, z, return_number, ..blank.clone() })?;
        }
        writer.into_inner()
    })?
    .into_inner()
    .map_err(|failure| failure.into_error())?;
    file.rewind()?;
    Ok(Las::open(Bytes::file(file)?)?.into_original(Vec::new()))
}
