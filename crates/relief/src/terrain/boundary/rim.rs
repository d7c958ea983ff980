//! A mesh's outline, and the base of a stockpile: the constrained Delaunay surface that spans its rim.

use super::region::{Boundary, PlanPolygon, sides};
use crate::geom::{Aabb, Mesh, Vec3, closest_on_segment};
use crate::mesh::adjacency::{HalfEdges, ends};
use crate::mesh::weld;
use crate::terrain::delaunay::{Terrain, TerrainError};

/// A ring may lie off the terrain's edge by this share of its length, as when it was drawn along that edge.
const NEAR_RING: f64 = 2e-4;
/// At least this share of a ring has to lie on the terrain.
const COVERED: f64 = 0.995;

/// Why a polygon has no base.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RimError {
    /// Its outline has no ground under it, from about this place on.
    #[error("its rim leaves the terrain near {:.3}, {:.3}", .0[0], .0[1])]
    OffTerrain([f64; 2]),
    /// Its corners make no mesh.
    #[error(transparent)]
    Terrain(#[from] TerrainError),
}

/// The edges that only one face has, each in that face's direction. Vertices in one place count as one.
pub fn outline(mesh: &Mesh) -> Vec<[Vec3; 2]> {
    let first = weld(mesh.vertices());
    let faces: Vec<[u32; 3]> = mesh.faces().iter().map(|face| face.map(|corner| first[corner as usize])).collect();
    let sharing = HalfEdges::new(&faces, first.len()).sharing;
    let lone = (0..sharing.len()).filter(|&half_edge| sharing[half_edge] == 1);
    lone.map(|half_edge| ends(&faces, half_edge).map(|end| mesh.vertices()[end as usize])).collect()
}

impl PlanPolygon {
    /// The surface that spans the polygon's outer ring, where that lies on a terrain: the ground that a stockpile is
    /// taken to stand on. It may reach beyond the ring. The terrain is as [`Boundary::clip`] takes it.
    pub fn base(&self, terrain: &Mesh) -> Result<Mesh, RimError> {
        let ring = Boundary::new([&Self { outer: self.outer.clone(), holes: Vec::new() }])?;
        let length: f64 =
            sides(&self.outer).map(|side| side.map(Vec3::from_xy)).map(|[from, to]| from.distance(to)).sum();
        let is_on_ring = |point: Vec3| {
            let at = point.in_plan();
            let mut near = ring.sides_near(Aabb::new(at, at).grown(NEAR_RING * length));
            near.any(|side| closest_on_segment(side.map(Vec3::from_xy), at).distance(at) <= NEAR_RING * length)
        };
        let mut rim = outline(&ring.clip(terrain)?);
        rim.retain(|&[from, to]| [from, from.lerp(to, 0.5), to].into_iter().all(is_on_ring));
        if rim.iter().map(|&[from, to]| (to - from).in_plan().length()).sum::<f64>() < COVERED * length {
            let dead_end = rim.iter().map(|edge| edge[1]).find(|&end| rim.iter().all(|edge| edge[0] != end));
            let corner = self.outer.first().copied().unwrap_or_default();
            return Err(RimError::OffTerrain(dead_end.map_or(corner, |end| end.xy())));
        }
        let mut base = Terrain::from_points(rim.as_flattened())?;
        rim.iter().try_for_each(|edge| base.insert_edges(edge))?;
        Ok(base.to_mesh())
    }
}
