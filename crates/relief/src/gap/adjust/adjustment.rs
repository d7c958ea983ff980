//! The result of an adjustment, and how it carries over to the mesh that the part was made from.

use std::collections::HashMap;

use super::options::Limit;
use super::surface::Surface;
use crate::gap::{Gap, Maps, Study};
use crate::geom::{Mesh, Triangle, Vec3};
use crate::mesh::{Refinement, weld};

/// A region that is not clear after an adjustment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unresolved {
    /// Its worst place.
    pub at: Vec3,
    /// How much farther that would have to move.
    pub shortfall: f64,
    /// Why it did not.
    pub limit: Limit,
}

/// An adjusted part, and how it compares with the given one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adjustment {
    /// The given vertices in their order, then those that splitting faces added. Those that did not move are the given
    /// ones, bit for bit.
    pub vertices: Vec<Vec3>,
    /// The part's mended mesh with its faces split and nothing moved. It carries colours over to the new vertices.
    pub refinement: Refinement,
    /// The study of the adjusted part.
    pub study: Study,
    /// The maps and figures of the given part.
    pub before: (Maps, Gap),
    /// Those of the adjusted part.
    pub after: (Maps, Gap),
    /// The least distance from the adjusted part to each neighbour, as [`Gap::closest`] measures it.
    pub closest_to_neighbours: Vec<f64>,
    /// How many times the surface was moved.
    pub rounds: usize,
    /// How many vertices moved. Those with equal coordinates count as one.
    pub moved: usize,
    /// The farthest that one moved.
    pub max_move: f64,
    /// The volume taken away.
    pub removed_volume: f64,
    /// How many vertices of the margin or the underside moved, because a collision reached them.
    pub margin_moved: usize,
    /// The least thickness of the wall behind the faces that changed. `None` if none did, or if nothing is behind them,
    /// as in an open scan.
    pub min_thickness: Option<f64>,
    /// The regions that are still not clear, the worst first. Empty if the adjustment succeeded.
    pub unresolved: Vec<Unresolved>,
    /// The mended mesh's faces before any was split.
    pub(super) source: Vec<[u32; 3]>,
}

impl Adjustment {
    /// The adjusted form of `given`, the mesh that the part was made from. Faces keep their place and their winding;
    /// one that was split leaves a piece in its place, and the other pieces come last.
    ///
    /// # Panics
    /// If `given` has other vertices than the part had.
    pub fn apply(&self, given: &Mesh) -> Mesh {
        self.apply_traced(given).0
    }

    /// The same, and for each of its faces the given one that it is a piece of.
    pub fn apply_traced(&self, given: &Mesh) -> (Mesh, Vec<u32>) {
        assert_eq!(given.vertices().len() + self.refinement.between.len(), self.vertices.len(), "not the part's mesh");
        let mut sources: Vec<u32> = (0..given.faces().len() as u32).collect();
        if self.refinement.between.is_empty() {
            return (Mesh::trusted(self.vertices.clone(), given.faces().to_vec()), sources);
        }
        let sorted = |mut corners: [u32; 3]| {
            corners.sort_unstable();
            corners
        };
        let mut split = HashMap::new();
        let mut pieces: HashMap<u32, Vec<[u32; 3]>> = HashMap::new();
        for (&piece, &source) in self.refinement.mesh.faces().iter().zip(&self.refinement.source_faces) {
            if piece != self.source[source as usize] {
                pieces.entry(source).or_default().push(piece);
            }
        }
        for (source, &corners) in (0..).zip(&self.source) {
            if let Some(pieces) = pieces.remove(&source) {
                split.entry(sorted(corners)).or_insert((corners, pieces));
            }
        }
        let welded = weld(given.vertices());
        let mut faces = given.faces().to_vec();
        for (face, own) in given.faces().iter().enumerate() {
            let corners = own.map(|vertex| welded[vertex as usize]);
            let Some((source, pieces)) = split.get(&sorted(corners)) else { continue };
            let is_turned = !(0..3).any(|k| source[k] == corners[0] && source[(k + 1) % 3] == corners[1]);
            let as_given = |&piece: &[u32; 3]| {
                let [a, b, c] =
                    piece.map(|vertex| corners.iter().position(|&corner| corner == vertex).map_or(vertex, |k| own[k]));
                if is_turned { [a, c, b] } else { [a, b, c] }
            };
            faces.extend(pieces.iter().map(as_given));
            // The last takes the place of the whole.
            faces.swap_remove(face);
            sources.resize(faces.len(), face as u32);
        }
        (Mesh::trusted(self.vertices.clone(), faces), sources)
    }
}

/// The volume that these faces swept on their way in. Simpson's rule is exact here, as an area is quadratic in the
/// move.
pub(super) fn removed_volume(surface: &Surface, faces: &[usize]) -> f64 {
    let swept = |&face: &usize| {
        let old = surface.rest.mesh.triangle(face);
        let new = surface.triangle(face, &surface.positions);
        let halfway = Triangle([0, 1, 2].map(|k| old.0[k].lerp(new.0[k], 0.5)));
        (old.area_normal() + halfway.area_normal() * 4.0 + new.area_normal()).dot(old.centroid() - new.centroid()) / 6.0
    };
    faces.iter().map(swept).sum::<f64>() + 0.0
}
