//! Local conforming refinement, by longest-edge bisection (Rivara's longest-edge propagation path).
//!
//! 1. Link the half-edges of each edge in a ring. Edges are told apart by their coordinates, so a seam between
//!    unwelded vertices does not open, and an edge may have any number of faces.
//! 2. Ask which faces are too coarse.
//! 3. From each, walk across longest edges to an edge that is the longest of all its faces, and halve that in all of
//!    them. Repeat until the face itself is halved.
//! 4. Go back to step 2 with the faces that changed.
//!
//! The surface keeps its shape, and no angle gets smaller than half the least of the face that it came from.

mod delaunay;

use rayon::prelude::*;

use super::adjacency::{HalfEdges, ends};
use super::weld;
use crate::geom::{Mesh, Triangle, Vec3};
pub(crate) use delaunay::refine_delaunay;

/// A mesh with some faces split, and where its new vertices and faces came from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refinement {
    /// The given vertices in their order, then the new ones. A face that was split leaves one piece in its place.
    pub mesh: Mesh,
    /// For each new vertex, the two earlier ones that it lies halfway between.
    pub between: Vec<[u32; 2]>,
    /// For each face, the given face that it is a piece of.
    pub source_faces: Vec<u32>,
    /// False if some face is still too coarse, because no more faces were allowed.
    pub complete: bool,
}

impl Refinement {
    /// The mesh as it is.
    pub(crate) fn none(mesh: &Mesh) -> Self {
        let source_faces = (0..mesh.faces().len() as u32).collect();
        Self { mesh: mesh.clone(), between: Vec::new(), source_faces, complete: true }
    }

    /// Extends values at the given vertices, such as colours, to the new ones.
    pub fn interpolate<T: Copy>(&self, values: &mut Vec<T>, halfway: impl Fn(T, T) -> T) {
        for &[a, b] in &self.between {
            values.push(halfway(values[a as usize], values[b as usize]));
        }
    }
}

/// Halves faces for as long as `too_coarse` says so, and their neighbours as far as it takes to leave no T-junction.
///
/// It stops once `max_added` faces were added; the last edge may take it a few over. Faces are halved level by level,
/// so the detail is even then too. Faces with two corners in one place are left as they are.
pub(crate) fn refine(mesh: &Mesh, max_added: usize, too_coarse: impl Fn(&Triangle) -> bool + Sync) -> Refinement {
    refine_with(mesh, max_added, |_, piece| too_coarse(piece), Bisector::halve)
}

/// `too_coarse` also hears which given face a triangle is a piece of. `split` splits a face unless that takes more than
/// so many faces, and says whether it did.
fn refine_with(
    mesh: &Mesh,
    max_added: usize,
    too_coarse: impl Fn(usize, &Triangle) -> bool + Sync,
    mut split: impl FnMut(&mut Bisector, usize, usize) -> bool,
) -> Refinement {
    let max_faces = mesh.faces().len().saturating_add(max_added).min(u32::MAX as usize / 4);
    let mut coarse: Vec<usize> =
        (0..mesh.faces().len()).into_par_iter().filter(|&face| too_coarse(face, &mesh.triangle(face))).collect();
    if coarse.is_empty() {
        return Refinement::none(mesh);
    }
    let mut bisector = Bisector::new(mesh);
    let mut complete = true;
    while complete && !coarse.is_empty() {
        complete = coarse.iter().all(|&face| !bisector.is_due(face) || split(&mut bisector, face, max_faces));
        let changed = bisector.take_changed().into_par_iter();
        let source = |face: usize| bisector.source_faces[face] as usize;
        coarse = changed.filter(|&face| too_coarse(source(face), &bisector.triangle(face))).collect();
    }
    Refinement {
        mesh: Mesh::trusted(bisector.vertices, bisector.faces),
        between: bisector.between,
        source_faces: bisector.source_faces,
        complete,
    }
}

/// Half-edge `3 * face + k` runs from corner `k` to the next.
struct Bisector {
    vertices: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    between: Vec<[u32; 2]>,
    source_faces: Vec<u32>,
    /// The next half-edge on the same edge.
    ring: Vec<u32>,
    is_changed: Vec<bool>,
    changed: Vec<usize>,
}

impl Bisector {
    fn new(mesh: &Mesh) -> Self {
        let welded = weld(mesh.vertices());
        let faces: Vec<_> = mesh.faces().iter().map(|face| face.map(|vertex| welded[vertex as usize])).collect();
        let ring = HalfEdges::new(&faces, welded.len()).twins;
        Self {
            vertices: mesh.vertices().to_vec(),
            faces: mesh.faces().to_vec(),
            between: Vec::new(),
            source_faces: (0..mesh.faces().len() as u32).collect(),
            ring,
            is_changed: vec![false; mesh.faces().len()],
            changed: Vec::new(),
        }
    }

    fn triangle(&self, face: usize) -> Triangle {
        Triangle(self.faces[face].map(|vertex| self.vertices[vertex as usize]))
    }

    fn points(&self, half_edge: usize) -> [Vec3; 2] {
        ends(&self.faces, half_edge).map(|vertex| self.vertices[vertex as usize])
    }

    fn length_squared(&self, half_edge: usize) -> f64 {
        let [from, to] = self.points(half_edge);
        (to - from).length_squared()
    }

    fn longest(&self, face: usize) -> usize {
        let longer = |a, b| if self.length_squared(b) > self.length_squared(a) { b } else { a };
        longer(longer(3 * face, 3 * face + 1), 3 * face + 2)
    }

    /// The half-edges on the same edge, beginning with this one.
    fn around(&self, half_edge: usize) -> impl Iterator<Item = usize> + '_ {
        let next = move |&this: &usize| Some(self.ring[this] as usize).filter(|&next| next != half_edge);
        std::iter::successors(Some(half_edge), next)
    }

    fn take_changed(&mut self) -> Vec<usize> {
        self.changed.iter().for_each(|&face| self.is_changed[face] = false);
        std::mem::take(&mut self.changed)
    }

    fn mark_changed(&mut self, face: usize) {
        if !std::mem::replace(&mut self.is_changed[face], true) {
            self.changed.push(face);
        }
    }

    /// Whether a face can be split, and has not just been for a neighbour's sake.
    fn is_due(&self, face: usize) -> bool {
        !self.is_changed[face] && self.triangle(face).edges().iter().all(|[from, to]| from != to)
    }

    /// Halves a face. False if it takes too many faces.
    fn halve(&mut self, face: usize, max_faces: usize) -> bool {
        let mut path = vec![self.longest(face)];
        while let Some(&edge) = path.last() {
            let mut longest = self.around(edge).map(|other| self.longest(other / 3));
            let longer = longest.find(|&other| self.length_squared(other) > self.length_squared(edge));
            drop(longest);
            match longer {
                Some(longer) => path.push(longer),
                None if self.faces.len() >= max_faces => return false,
                None => {
                    self.split(edge);
                    path.pop();
                }
            }
        }
        true
    }

    /// Halves an edge and every face on it.
    fn split(&mut self, edge: usize) {
        let [start, end] = self.points(edge);
        let first_new = self.between.len();
        let given = self.vertices.len() - first_new;
        // The half-edges at the edge's start, and those at its end.
        let mut halves = [Vec::new(), Vec::new()];
        let mut cuts: Vec<(Vec3, usize)> = Vec::new();
        for half_edge in self.around(edge).collect::<Vec<_>>() {
            let face = half_edge / 3;
            let corner = half_edge % 3;
            let [from, to] = ends(&self.faces, half_edge);
            let pair = [from.min(to), from.max(to)];
            let nth = self.between[first_new..].iter().position(|&made| made == pair).unwrap_or_else(|| {
                self.between.push(pair);
                self.vertices.push(start * 0.5 + end * 0.5);
                self.between.len() - 1 - first_new
            });
            let middle = (given + first_new + nth) as u32;

            let piece = self.faces.len();
            self.faces.push([middle, to, self.faces[face][(corner + 2) % 3]]);
            self.faces[face][(corner + 1) % 3] = middle;
            self.source_faces.push(self.source_faces[face]);

            // The piece takes over the side after the split one, whose half-edge becomes the cut between the two.
            let cut = 3 * face + (corner + 1) % 3;
            let side = 3 * piece + 1;
            let before = self.around(cut).last().unwrap_or(cut);
            self.ring.extend([0, side as u32, cut as u32]);
            if before != cut {
                self.ring[side] = self.ring[cut];
                self.ring[before] = side as u32;
            }
            self.ring[cut] = 3 * piece as u32 + 2;
            // Copies of a face share their cut too.
            let apex = self.points(cut)[1];
            match cuts.iter().find(|earlier| earlier.0 == apex) {
                Some(&(_, earlier)) => self.ring.swap(cut, earlier),
                None => cuts.push((apex, cut)),
            }

            let reversed = usize::from(self.vertices[from as usize] != start);
            halves[reversed].push(half_edge);
            halves[1 - reversed].push(3 * piece);
            self.is_changed.push(true);
            self.changed.push(piece);
            self.mark_changed(face);
        }
        halves.iter().for_each(|half| self.link(half));
    }

    /// Makes a ring of these half-edges.
    fn link(&mut self, half_edges: &[usize]) {
        for (&this, &next) in half_edges.iter().zip(half_edges.iter().cycle().skip(1)) {
            self.ring[this] = next as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::{Aabb, shapes};
    use crate::random::Random;

    /// A block, a doubled fin on one of its edges and a collapsed face; with shared vertices or without.
    fn awkward(random: &mut Random, welded: bool) -> Mesh {
        let (mut vertices, mut faces) =
            shapes::cuboid(Aabb::new(Vec3::ZERO, random.point(1.0, 9.0))).unwrap().into_parts();
        vertices.push(random.point(-5.0, -1.0));
        faces.extend([[0, 1, 8], [1, 0, 8], [8, 8, 8]]);
        if !welded {
            vertices = faces.as_flattened().iter().map(|&vertex| vertices[vertex as usize]).collect();
            faces = (0..faces.len() as u32).map(|face| [3 * face, 3 * face + 1, 3 * face + 2]).collect();
        }
        Mesh::new(vertices, faces).unwrap()
    }

    #[test]
    fn faces_near_a_point_get_fine_and_no_seam_opens() {
        let mut random = Random::new(1);
        for case in 0..20 {
            let mesh = awkward(&mut random, case % 2 == 0);
            let focus = mesh.triangle(random.below(14)).closest_point(random.point(-1.0, 2.0));
            let too_coarse =
                |face: &Triangle| face.longest_edge() > 0.2 && face.closest_point(focus).distance(focus) < 0.5;
            let refined = refine(&mesh, usize::MAX, too_coarse);
            assert!(refined.complete && !refined.mesh.triangles().any(|face| too_coarse(&face)));
            assert!(refined.mesh.faces().len() < 4000);

            let mut vertices = mesh.vertices().to_vec();
            refined.interpolate(&mut vertices, |a, b| (a + b) / 2.0);
            assert_eq!(vertices, refined.mesh.vertices());

            let mut areas = vec![Vec3::ZERO; mesh.faces().len()];
            for (piece, &source) in refined.mesh.triangles().zip(&refined.source_faces) {
                areas[source as usize] += piece.area_normal();
            }
            assert!(mesh.triangles().zip(areas).all(|(face, area)| face.area_normal().distance(area) < 1e-9));

            let welded = weld(&vertices);
            let edges = (0..3 * refined.mesh.faces().len()).map(|edge| ends(refined.mesh.faces(), edge));
            let mut forward: Vec<_> = edges.map(|edge| edge.map(|vertex| welded[vertex as usize])).collect();
            let mut backward: Vec<_> = forward.iter().map(|&[from, to]| [to, from]).collect();
            forward.sort_unstable();
            backward.sort_unstable();
            assert_eq!(forward, backward);
            assert!(case % 2 == 1 || welded.iter().zip(0..).all(|(&first, vertex)| first == vertex));
        }
    }

    #[test]
    fn an_open_sheet_stops_at_the_cap() {
        let sheet = shapes::sheet(3, 3, |column, row| Vec3::new(column.into(), row.into(), 0.0)).unwrap();
        let refined = refine(&sheet, 1000, |_| true);
        assert!(!refined.complete && (1008..1010).contains(&refined.mesh.faces().len()));
        assert!(refined.mesh.triangles().all(|face| face.longest_edge() < 0.2));
        assert_eq!(refine(&sheet, 1000, |_| false).mesh, sheet);
    }
}
