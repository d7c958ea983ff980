//! A copy of a PLY mesh in another place, with all its elements and properties.

use std::io::Write;

use relief::geom::Vec3;

use super::header::Element;
use super::write::{push_value, type_for, write_format};
use super::{Ply, axes};
use crate::Result;
use crate::bytes::Scalar;
use crate::cloud::{DIRECTION_KEYS, key_of};
use crate::mesh::original::Relocation;

/// The properties of an element that move.
struct Moving {
    position: Option<[usize; 3]>,
    normals: Vec<[usize; 3]>,
}

impl Moving {
    fn of(element: &Element) -> Self {
        let find = |key| element.properties.iter().position(|own| own.list.is_none() && key_of(&own.name) == key);
        let normals = DIRECTION_KEYS.iter().filter_map(|&[x, y, z]| Some([find(x)?, find(y)?, find(z)?]));
        Self { position: axes(element).ok().filter(|_| element.name == "vertex"), normals: normals.collect() }
    }

    /// The type in which the copy holds a property.
    fn scalar(&self, nth: usize, own: Scalar) -> Scalar {
        if self.position.is_some_and(|axes| axes.contains(&nth)) { Scalar::F64 } else { own }
    }
}

impl Ply {
    /// The copy is binary, and has its positions in doubles.
    pub(in crate::mesh) fn copy(mut self, relocation: &mut Relocation, out: &mut dyn Write) -> Result<()> {
        self.copy_header(relocation, out)?;
        let mut block = Vec::new();
        for element in self.elements.iter().filter(|element| !element.properties.is_empty()) {
            let moving = Moving::of(element);
            let mut record = vec![Vec::new(); element.properties.len()];
            for _ in 0..element.count {
                self.records.whole_record(element, &mut record)?;
                if let Some(axes) = moving.position {
                    replace(&mut record, axes, |stored| relocation.next_vertex(stored));
                }
                moving.normals.iter().for_each(|&axes| replace(&mut record, axes, |normal| relocation.turn(normal)));
                block.clear();
                for (nth, (values, property)) in record.iter().zip(&element.properties).enumerate() {
                    push_value(&mut block, moving.scalar(nth, property.list.unwrap_or(property.scalar)), values[0]);
                    values[1..].iter().for_each(|&item| push_value(&mut block, property.scalar, item));
                }
                out.write_all(&block)?;
            }
        }
        Ok(())
    }

    fn copy_header(&self, relocation: &Relocation, out: &mut dyn Write) -> std::io::Result<()> {
        write_format(out, relocation.mesh.notes)?;
        for remark in &self.remarks {
            out.write_all(remark)?;
            writeln!(out)?;
        }
        for element in &self.elements {
            writeln!(out, "element {} {}", element.as_written, element.count)?;
            let moving = Moving::of(element);
            for (nth, property) in element.properties.iter().enumerate() {
                let list = property.list.map(|length| format!("list {} ", type_for(length).1)).unwrap_or_default();
                let (_, scalar) = type_for(moving.scalar(nth, property.scalar));
                writeln!(out, "property {list}{scalar} {}", property.as_written)?;
            }
        }
        writeln!(out, "end_header")
    }
}

fn replace(record: &mut [Vec<f64>], axes: [usize; 3], change: impl FnOnce(Vec3) -> Vec3) {
    let changed = change(axes.map(|nth| record[nth][0]).into());
    axes.into_iter().zip(changed.to_array()).for_each(|(nth, value)| record[nth][0] = value);
}
