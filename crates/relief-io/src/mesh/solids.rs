//! Some CAD programs write each face of a solid as an OBJ object. This finds the runs of objects that are one solid.
//!
//! By the divergence theorem, the area normals of a closed surface add up to nothing, and their moments give the same
//! volume along every axis. That needs no shared vertices, which such faces often lack.

use std::ops::Range;

use relief::geom::Vec3;

use super::{Affine, PartNames, RawMesh};
use crate::Result;

/// How far from closed a surface may be, as a share of its area, for its solid to end there.
const EXACTLY: f64 = 1e-9;
/// The same at the end of its group, where no small face can be still to come.
const ROUGHLY: f64 = 1e-4;

type Run<'a> = (&'a str, Range<usize>);

/// Sums over faces.
#[derive(Default)]
struct Closure {
    area: f64,
    normal: Vec3,
    /// For each axis, the area normals weighted by that coordinate.
    moments: [Vec3; 3],
    origin: Option<Vec3>,
    reach: f64,
}

impl Closure {
    fn add(&mut self, [a, b, c]: [Vec3; 3]) {
        let normal = (b - a).cross(c - a);
        let center = (a + b + c) / 3.0 - *self.origin.get_or_insert(a);
        self.area += normal.length();
        self.normal += normal;
        self.reach = self.reach.max(center.length());
        (0..3).for_each(|axis| self.moments[axis] += normal * center[axis]);
    }

    fn is_closed(&self, share: f64) -> bool {
        let volume = self.moments[0].x;
        let is_even = |(moment, axis): (&Vec3, Vec3)| moment.distance(axis * volume) <= share * self.area * self.reach;
        self.normal.length() <= share * self.area && self.moments.iter().zip([Vec3::X, Vec3::Y, Vec3::Z]).all(is_even)
    }
}

/// Whether it is a name that an exporter gave by counting.
fn is_counted(name: &str) -> bool {
    name.strip_prefix("mesh").is_some_and(|number| number.parse::<u32>().is_ok())
}

impl RawMesh {
    /// Notes the `objects` as its parts. Those that close a solid together are one part, if they share a group or
    /// their names only count them.
    pub(super) fn place_solids(&mut self, objects: &PartNames, groups: &PartNames) -> Result<()> {
        let objects: Vec<Run> = objects.runs(self.faces.len()).collect();
        let groups: Vec<Run> = groups.runs(self.faces.len()).collect();
        let group_of = |(_, faces): &Run| groups.partition_point(|(_, group)| group.end <= faces.start);
        for members in objects.chunk_by(|a, b| group_of(a) == group_of(b)) {
            let (group, _) = groups[group_of(&members[0])];
            let may_be_faces =
                members.len() > 1 && (!group.is_empty() || members.iter().all(|(name, _)| is_counted(name)));
            let mut rest = members;
            while let Some(solid) = may_be_faces.then(|| self.first_solid(rest)).flatten() {
                let name = if let [(own, _)] = solid { own } else { group };
                self.place(name.as_bytes(), solid[0].1.start..solid[solid.len() - 1].1.end, Affine::IDENTITY)?;
                rest = &rest[solid.len()..];
            }
            rest.iter().try_for_each(|(name, faces)| self.place(name.as_bytes(), faces.clone(), Affine::IDENTITY))?;
        }
        Ok(())
    }

    /// The fewest objects from the start that are closed.
    fn first_solid<'a, 'b>(&self, objects: &'a [Run<'b>]) -> Option<&'a [Run<'b>]> {
        let mut closure = Closure::default();
        let last = objects.iter().zip(1..).position(|((_, faces), count)| {
            let corners = |face: &[u32; 3]| face.map(|corner| self.vertices[corner as usize]);
            self.faces[faces.clone()].iter().for_each(|face| closure.add(corners(face)));
            closure.is_closed(if count == objects.len() { ROUGHLY } else { EXACTLY })
        })?;
        Some(&objects[..=last])
    }
}
