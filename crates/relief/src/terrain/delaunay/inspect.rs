//! Checks on a whole terrain: its invariants, and whether its points suit a 2.5D mesh.

use super::cavity::conflicts_exactly;
use super::tin::{Terrain, distance_squared};
use super::topology::{HalfEdge, INFINITE, Topology};
use crate::geom::quantile;
use crate::terrain::predicates::orient;

/// The stacked share is judged by this many vertices, which gives it to about a hundredth.
const SAMPLES: usize = 8192;
/// A drop of this rise over run, 76°, is steeper than natural ground.
const STEEP: f64 = 4.0;
/// A drop of this many times the points' spacing is more than a scanner's noise.
const TALL: f64 = 2.0;

impl Terrain {
    /// Checks that this is the constrained Delaunay mesh of its vertices and fixed edges, and says what is wrong if not,
    /// which would be a bug.
    pub fn validate(&self) -> Result<(), String> {
        let Topology { vertices, faces, .. } = &self.topology;
        let ensure = |holds: bool, what: &str, at: u32| if holds { Ok(()) } else { Err(format!("{what} {at}")) };
        let mut ranks: Vec<u32> = vertices.iter().skip(1).map(|vertex| vertex.rank).collect();
        ranks.sort_unstable();
        ranks.into_iter().zip(0..).try_for_each(|(rank, nth)| ensure(rank == nth, "no vertex has rank", nth))?;
        if !self.has_faces() {
            let is_on_line = |v: u32| orient(vertices[1].xy, vertices[2].xy, vertices[v].xy) == 0.0;
            return (3..vertices.len()).try_for_each(|v| ensure(is_on_line(v), "no triangle has vertex", v));
        }
        ensure(faces.len() == 2 * vertices.len() - 4, "Euler's formula does not allow a face count of", faces.len())?;
        for (vertex, index) in vertices.iter().zip(0..) {
            ensure(faces[vertex.face].corners.contains(&index), "a wrong face is named by vertex", index)?;
        }
        for (face, slot) in faces.iter().zip(0..) {
            let [a, b, c] = face.corners.map(|corner| vertices[corner].xy);
            ensure(face.is_ghost() || orient(a, b, c) > 0.0, "there is no upward area in face", slot)?;
            for edge in (0..3).map(|corner| HalfEdge::new(slot, corner)) {
                let twin = face.twins[edge.corners()[0]];
                let other = &faces[twin.face()];
                let [near, from, to] = edge.corners().map(|corner| face.corners[corner]);
                let [far, other_from, other_to] = twin.corners().map(|corner| other.corners[corner]);
                let is_mutual = other.twins[twin.corners()[0]] == edge && (from, to) == (other_to, other_from);
                ensure(is_mutual, "a neighbour disagrees with face", slot)?;
                let is_delaunay = near == INFINITE
                    || self.constraints.is_fixed([from, to])
                    || !conflicts_exactly(vertices, [from, far, to], vertices[near].xy);
                ensure(is_delaunay, "a neighbour's circumcircle holds a corner of face", slot)?;
            }
        }
        let exists =
            |ends: [u32; 2]| ensure(self.half_edge(ends).is_some(), "a fixed edge is missing at vertex", ends[0]);
        self.constraints.edges().into_iter().try_for_each(exists)
    }

    /// About what share of the points, from 0 to 1, lie above others, as on trees, under roofs and in caves.
    /// A 2.5D mesh turns those into spikes.
    ///
    /// A point counts if it stands over a neighbour more steeply than 76°, and by more than twice the points' usual
    /// spacing so that noise does not; or if it was dropped for its x and y, and was well off the height there.
    pub fn stacked_share(&self) -> f64 {
        if !self.has_faces() {
            return 0.0;
        }
        let topology = &self.topology;
        let count = self.vertex_count();
        // For each sampled vertex, its steepest drops' greatest height; and the squared lengths of its edges.
        let mut drops = Vec::new();
        let mut lengths = Vec::new();
        for vertex in (1..=count as u32).step_by(count.div_ceil(SAMPLES)) {
            let here = topology.vertices[vertex];
            let neighbours = topology.around(vertex).map(|edge| topology.faces[edge.face()].corners[edge.corners()[1]]);
            let mut greatest = 0.0f64;
            for there in neighbours.filter(|&v| v != INFINITE).map(|v| topology.vertices[v]) {
                let drop = here.z - there.z;
                let squared = distance_squared(here.xy, there.xy);
                lengths.push(squared);
                if drop * drop > STEEP * STEEP * squared {
                    greatest = greatest.max(drop);
                }
            }
            drops.push(greatest);
        }
        let spacing = quantile(&mut lengths, 0.5).sqrt();
        let spikes = drops.iter().filter(|&&drop| drop > TALL * spacing).count() as f64 / drops.len() as f64;
        (spikes * count as f64 + self.stacked as f64) / (count + self.stacked) as f64
    }
}
