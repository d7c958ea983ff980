//! The parts of a file: runs of its faces, each with a name and a place. Copies of a mesh name the same run.

use std::ops::Range;

use relief::geom::Vec3;

use super::RawMesh;
use super::affine::Affine;
use super::names::{PartNames, tidy};
use crate::{Error, Result, limits, memory};

/// What is wanted of a mesh file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    /// One mesh, with every copy made.
    Geometry,
    /// The same with its colours and textures.
    Looks,
    /// The same as a shape of a robot's link.
    LinkShape,
    /// Each mesh once in its own coordinates, and where its copies stand.
    Instances,
}

#[derive(Clone, Debug)]
pub(crate) struct Placement {
    /// Empty if the file gives none.
    pub name: String,
    /// These two hold only under [`Detail::Instances`].
    pub faces: Range<usize>,
    pub place: Affine,
}

pub(crate) fn too_many_parts() -> Error {
    Error::new(format!("it has more than the limit of {} parts", limits::PARTS), "export only some of them")
}

impl RawMesh {
    /// Notes a part, unless it has no faces. Of more parts than the limit, only one is noted.
    pub(super) fn place(&mut self, name: &[u8], faces: Range<usize>, place: Affine) -> Result<()> {
        if faces.is_empty() || self.placements.len() > limits::PARTS {
            return Ok(());
        }
        memory::push(&mut self.placements, Placement { name: tidy(name), faces, place })
    }

    /// Its parts. In a format without copies, they are the runs between its names.
    pub(crate) fn take_placements(&mut self) -> Vec<Placement> {
        let unmoved =
            |(name, faces): (&str, Range<usize>)| Placement { name: name.into(), faces, place: Affine::IDENTITY };
        match self.placements.is_empty() {
            true => self.names.runs(self.faces.len()).map(unmoved).collect(),
            false => std::mem::take(&mut self.placements),
        }
    }

    /// A run of its faces on just their own vertices, which keep their order.
    pub(crate) fn run(&self, faces: Range<usize>) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let mut faces = self.faces[faces].to_vec();
        let used = super::keep_used(faces.as_flattened_mut());
        (used.into_iter().map(|vertex| self.vertices[vertex as usize]).collect(), faces)
    }

    /// The mesh with a copy of its faces in the place of each part.
    pub(super) fn with_copies_made(mut self) -> Result<Self> {
        if self.placements.len() > limits::PARTS {
            return Err(too_many_parts());
        }
        let mut whole =
            Self { stored: std::mem::take(&mut self.stored), names: PartNames::default(), ..Self::default() };
        for Placement { name, faces, place } in &self.placements {
            let (vertices, faces) = self.run(faces.clone());
            whole.names.begin(name.as_bytes(), whole.faces.len());
            whole.append(&vertices, &faces, *place)?;
        }
        Ok(Self { placements: self.placements, ..whole })
    }

    /// Adds faces on vertices of their own, moved to `place`, and returns where they are.
    pub(super) fn append(&mut self, vertices: &[Vec3], faces: &[[u32; 3]], place: Affine) -> Result<Range<usize>> {
        super::check_count((self.vertices.len() + vertices.len()) as u64)?;
        let first = self.vertices.len() as u32;
        memory::reserve(&mut self.vertices, vertices.len())?;
        memory::reserve(&mut self.faces, faces.len())?;
        self.vertices.extend(vertices.iter().map(|&vertex| place.apply(vertex)));
        self.faces.extend(faces.iter().map(|face| place.wind(face.map(|corner| corner + first))));
        Ok(self.faces.len() - faces.len()..self.faces.len())
    }
}
