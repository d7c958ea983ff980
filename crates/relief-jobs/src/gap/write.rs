//! A gap study's files.

use relief::gap::CpuMaps;
use relief::gap::{DistanceMap, VertexGap};
use relief::geom::{Mesh, Vec3};
use relief_draw::Canvas;
use relief_draw::gap::{PICTURE_RANGES, SURFACE, gap_color};
use relief_io::{CsvWriter, MeshExport, Output};

use super::result::Measured;
use crate::observer::stage;
use crate::{Error, Job, Observer, Result};

/// The most cells of an array: a gigabyte.
const MAX_ARRAY: usize = 1 << 28;
/// The share by which a gap of exactly the range may exceed it once it is an `f32`.
const ROUNDING: f64 = 1e-6;

impl Measured {
    /// Whether a vertex or a cell with this gap has a value in the outputs.
    pub fn is_within_range(&self, gap: f64) -> bool {
        gap <= self.range * (1.0 + ROUNDING)
    }

    /// The [`picture`](Self::picture) as a `.png` output has it. A map that does not reach that far is drawn again.
    pub fn full_picture(&self, observer: &dyn Observer) -> Result<Canvas> {
        let reach = self.range * PICTURE_RANGES;
        if self.maps.main.reach() >= reach {
            return Ok(self.picture());
        }
        let mut farther = self.clone();
        farther.maps.main = self.study().draw_main(reach, &CpuMaps, &stage(observer, "mapping"))?;
        Ok(farther.picture())
    }

    /// The fixed part with more vertices where its faces are too coarse to show the map, and the value of each vertex.
    pub fn mapped_mesh(&self, observer: &dyn Observer) -> Result<(Mesh, Vec<VertexGap>)> {
        let progress = stage(observer, "vertices");
        let (refinement, values) = self.study().mapped_mesh(self.mesh(), &self.maps, &self.gap, &progress)?;
        Ok((refinement.mesh, values))
    }

    /// Writes the fixed part with its colours and values.
    pub(crate) fn write_mesh(&self, job: &Job, output: &Output, mesh: &Mesh, values: &[VertexGap]) -> Result<()> {
        let color = |value: &VertexGap| {
            let [red, green, blue, _] = gap_color(value.gap, &self.study().settings()).unwrap_or(SURFACE).0;
            [red, green, blue]
        };
        let colors: Vec<_> = values.iter().map(color).collect();
        let within_range = |value: &dyn Fn(&VertexGap) -> f64| -> Vec<f32> {
            values
                .iter()
                .map(|vertex| if self.is_within_range(vertex.gap) { value(vertex) as f32 } else { f32::NAN })
                .collect()
        };
        let mut properties = vec![
            ("gap", within_range(&|value| value.gap)),
            ("load", values.iter().map(|value| value.load as f32).collect()),
        ];
        if self.worst_t.is_some() {
            properties.push(("t", within_range(&|value| value.t)));
            properties.push(("mean_load", values.iter().map(|value| value.mean_load as f32).collect()));
        }
        if values.iter().any(|value| value.gap.is_finite() && value.direction != self.study().settings().direction) {
            properties.extend(
                ["dx", "dy", "dz"]
                    .into_iter()
                    .zip(0..)
                    .map(|(name, axis)| (name, within_range(&|value| value.direction[axis]))),
            );
        }
        let export = MeshExport::new(mesh).with_colors(&colors);
        job.write_mesh(
            output,
            properties.iter().fold(export, |export, (name, values)| export.with_property(name, values)),
        )
    }

    pub(crate) fn write_contacts(&self, output: &Output) -> Result<()> {
        let headings = ["contact", "gap", "area", "x", "y", "z", "dx", "dy", "dz", "t", "load", "share", "time_share"];
        let names: &[&str] = if self.parts.is_empty() { &[] } else { &["fixed_part", "moving_part"] };
        let mut file = output.create()?;
        let mut table = CsvWriter::new(&mut file, &[&headings, names].concat())?;
        for (contact, number) in self.contacts.iter().zip(1..) {
            let [at, direction] = [contact.at, contact.direction].map(|vector| (vector + Vec3::ZERO).to_array());
            let start = [f64::from(number), contact.gap, contact.area];
            let end = [contact.t, contact.load, contact.share, contact.time_share];
            [&start[..], &at, &direction, &end].concat().into_iter().for_each(|value| _ = table.number(value));
            for name in [&contact.fixed_part, &contact.moving_part].into_iter().take(names.len()) {
                table.text(name.as_deref().unwrap_or_default());
            }
            table.end_row()?;
        }
        Ok(file.finish()?)
    }

    /// The shape and values of the least rectangle of cells around all within the range, as the picture has them.
    pub fn array(&self) -> Result<([usize; 2], Vec<f32>)> {
        let map: &DistanceMap = &self.maps.main;
        let near = || map.cells().filter(|sample| self.is_within_range(sample.gap.into()));
        let ends = |axis: usize| {
            near().map(|sample| sample.cell[axis]).min().zip(near().map(|sample| sample.cell[axis]).max())
        };
        let [(left, right), (bottom, top)] = [ends(0), ends(1)].map(Option::unwrap_or_default);
        let rows = top.abs_diff(bottom) as usize + 1;
        let columns = right.abs_diff(left) as usize + 1;
        if rows * columns > MAX_ARRAY {
            return Err(Error::invalid(format!(
                "an array of {rows} by {columns} cells is too large; choose a larger `cell`, or write .ply"
            )));
        }
        let mut values = vec![f32::NAN; rows * columns];
        near().for_each(|sample| {
            values[(top - sample.cell[1]) as usize * columns + (sample.cell[0] - left) as usize] = sample.gap
        });
        Ok(([rows, columns], values))
    }
}
