//! How a reshaped mesh comes from the one that was read, by which its names, materials and textures carry over.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use relief::geom::{Mesh, Vec3};
use relief::mesh::Refinement;

use super::texturing::{TexturedFace, Texturing};
use super::{MeshAsset, NamedPart, Submesh};
use crate::{Error, Result};

/// Places in a texture that differ by more than this have a seam between them.
const SEAM: f32 = 1e-5;

/// The way from a mesh as it was read to one whose vertices have moved, and whose faces may have been split.
#[derive(Clone, Debug)]
pub struct Lineage {
    pub(crate) given: Arc<Mesh>,
    /// Where each vertex would be if none had moved.
    unmoved: Vec<Vec3>,
    /// For each face, the given one that it is a piece of.
    sources: Vec<u32>,
}

impl Lineage {
    /// That of a mesh whose faces are as they were read.
    pub fn new(given: Arc<Mesh>) -> Self {
        Self { unmoved: given.vertices().to_vec(), sources: (0..given.faces().len() as u32).collect(), given }
    }

    /// Follows a splitting, which added the vertices of `refinement`. `sources` has the face that each is a piece of.
    pub fn split(&mut self, refinement: &Refinement, sources: &[u32]) {
        refinement.interpolate(&mut self.unmoved, |a, b| a.lerp(b, 0.5));
        self.sources = sources.iter().map(|&source| self.sources[source as usize]).collect();
    }

    /// The reshaped `mesh` with each face's pieces in its place, and with the names and materials that `looks` has
    /// for the given mesh. A texturing of that is carried over too.
    pub(crate) fn carry(
        &self,
        mesh: &Mesh,
        looks: &MeshAsset,
        texturing: Option<Texturing>,
    ) -> Result<(MeshAsset, Option<Texturing>)> {
        if [mesh.vertices().len(), mesh.faces().len()] != [self.unmoved.len(), self.sources.len()] {
            return Err(Error::new("its lineage is that of another mesh", "give the mesh that it leads to"));
        }
        let mut pieces = Vec::from_iter(self.sources.iter().copied().zip(mesh.faces().iter().copied()));
        pieces.sort_by_key(|piece| piece.0);
        let start = |face: usize| pieces.partition_point(|piece| (piece.0 as usize) < face);
        let run = |faces: &Range<usize>| start(faces.start)..start(faces.end);
        let faces = pieces.iter().map(|piece| piece.1).collect();
        let model = MeshAsset {
            parts: looks.parts.iter().map(|part| Submesh { faces: run(&part.faces), ..*part }).collect(),
            named_parts: looks.named_parts.iter().map(|part| NamedPart::new(&part.name, run(&part.faces))).collect(),
            textures: looks.textures.clone(),
            ..Mesh::new(mesh.vertices().to_vec(), faces).map_err(|error| Error::damaged(error.to_string()))?.into()
        };
        Ok((model, texturing.map(|texturing| self.texture(&pieces, texturing))))
    }

    /// Each new corner gets its place from the face that it lies in. Each piece comes with its source.
    fn texture(&self, pieces: &[(u32, [u32; 3])], mut texturing: Texturing) -> Texturing {
        let Texturing { uvs, faces, .. } = &mut texturing;
        let mut added = HashMap::new();
        let carry = |&(source, piece): &(u32, [u32; 3])| {
            let TexturedFace { corners, material } = faces[source as usize];
            let mut place_of = |vertex: u32, corners: [u32; 3]| {
                if let Some(nth) = self.given.faces()[source as usize].iter().position(|&own| own == vertex) {
                    return corners[nth];
                }
                let weights = self.given.triangle(source as usize).barycentric(self.unmoved[vertex as usize]);
                let weighted = |axis: usize, nth: usize| weights[nth] * f64::from(uvs[corners[nth] as usize][axis]);
                let place = [0, 1].map(|axis| (0..3).map(|nth| weighted(axis, nth)).sum::<f64>() as f32);
                *added.entry(place.map(f32::to_bits)).or_insert_with(|| {
                    uvs.push(place);
                    uvs.len() as u32 - 1
                })
            };
            TexturedFace { corners: corners.map(|corners| piece.map(|vertex| place_of(vertex, corners))), material }
        };
        *faces = pieces.iter().map(carry).collect();
        texturing
    }
}

/// Gives each vertex of `model` its place, as glTF needs. One on a seam is repeated, after all others.
pub(crate) fn place_vertices(model: &mut MeshAsset, texturing: &Texturing) -> Result<()> {
    let (mut vertices, mut faces) = std::mem::take(&mut model.mesh).into_parts();
    let mut places: Vec<Option<[f32; 2]>> = vec![None; vertices.len()];
    let mut repeats = HashMap::new();
    for (face, textured) in faces.iter_mut().zip(&texturing.faces) {
        for (vertex, &corner) in face.iter_mut().zip(textured.corners.iter().flatten()) {
            let own = *vertex as usize;
            let place = texturing.uvs[corner as usize];
            let first = *places[own].get_or_insert(place);
            if (0..2).any(|axis| (first[axis] - place[axis]).abs() > SEAM) {
                *vertex = *repeats.entry((own, corner)).or_insert_with(|| {
                    vertices.push(vertices[own]);
                    model.colors.extend(model.colors.get(own).copied());
                    places.push(Some(place));
                    places.len() as u32 - 1
                });
            }
        }
    }
    model.uvs = places.into_iter().map(Option::unwrap_or_default).collect();
    model.mesh = Mesh::new(vertices, faces).map_err(|error| Error::damaged(error.to_string()))?;
    Ok(())
}
