//! A mesh made ready for queries: welded, wound outward, cut into shells and under a BVH.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use crate::geom::{Mesh, Vec3};
use crate::index::bvh::Node;
use crate::index::{Bvh, Nearest};
use crate::mesh::adjacency::HalfEdges;
use crate::mesh::shells::{self, Shell};
use crate::mesh::{duplicates, weld};

/// The sizes whose areas `f32` can still square.
const SIZES: RangeInclusive<f64> = 1e-7..=1e9;

/// Why a mesh cannot be prepared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PrepareError {
    /// It has no face with an area.
    #[error("the mesh has no face with an area, so there is no surface to measure")]
    NoSurface,
    /// It is this large, which is too large or too small to compute with.
    #[error("the mesh is {0:e} across, and must be between 1e-7 and 1e9; scale it to another unit")]
    Size(f64),
}

/// A mesh, open or closed, with its winding mended. It is built once and never changes, and its clones share its data,
/// so one mesh can meet many.
///
/// Vertices keep their order. Faces are joined where their corners have equal coordinates, so a triangle soup from an
/// STL file is as good as an indexed mesh.
#[derive(Clone, Debug)]
pub struct PreparedMesh {
    pub(crate) bvh: Arc<Bvh>,
    /// For each vertex, the first with the same coordinates. Faces name only those.
    pub(crate) welded: Arc<Vec<u32>>,
    pub(crate) shells: Arc<Vec<Shell>>,
    pub(crate) shell_of_face: Arc<Vec<u32>>,
    turned: Arc<Vec<bool>>,
    pub(crate) closed: bool,
    /// The way that it faces, if it is a terrain and so solid behind.
    pub(crate) terrain: Option<Vec3>,
    /// The vertices of each batch of the BVH that no earlier batch has: where they start, and the list.
    owned: Arc<OnceLock<(Vec<u32>, Vec<u32>)>>,
}

impl PreparedMesh {
    /// Prepares `mesh`, which needs at least one face with an area.
    pub fn new(mesh: &Mesh) -> Result<Self, PrepareError> {
        let vertices = mesh.vertices();
        let welded = weld(mesh.vertices());
        let faces = mesh.faces().iter().map(|face| face.map(|vertex| welded[vertex as usize]));
        let mut faces: Vec<_> = faces.filter(|&[a, b, c]| a != b && b != c && c != a).collect();
        let mut half_edges = HalfEdges::new(&faces, vertices.len());
        if duplicates::drop_copies(&mut faces, &half_edges, vertices.len()) {
            half_edges = HalfEdges::new(&faces, vertices.len());
        }
        let shells::Mended { shells, shell_of_face, turned } = shells::mend(vertices, &faces, &half_edges);
        let area: f64 = shells.iter().map(|shell| shell.area).sum();
        if area == 0.0 {
            return Err(PrepareError::NoSurface);
        }
        faces.iter_mut().zip(&turned).filter(|(_, turned)| **turned).for_each(|(face, _)| face.swap(1, 2));
        let bvh = Bvh::new(Mesh::trusted(vertices.to_vec(), faces));
        let size = bvh.bounds().size().max_element();
        if !SIZES.contains(&size) {
            return Err(PrepareError::Size(size));
        }
        Ok(Self {
            bvh: Arc::new(bvh),
            welded: Arc::new(welded),
            closed: shells.iter().all(|shell| shell.closed),
            shells: Arc::new(shells),
            shell_of_face: Arc::new(shell_of_face),
            turned: Arc::new(turned),
            terrain: None,
            owned: Arc::default(),
        })
    }

    /// The same faces, none of which enclose anything.
    pub(crate) fn opened(mut self) -> Self {
        self.closed = false;
        Arc::make_mut(&mut self.shells).iter_mut().for_each(|shell| shell.closed = false);
        self
    }

    /// The mended mesh with its hierarchy. Its vertices are the given ones; faces without three distinct corners and
    /// stray copies of faces are left out.
    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    /// Whether every shell is closed, or has only small holes.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// How many faces were wound the wrong way and have been turned.
    pub fn turned_faces(&self) -> usize {
        self.turned.iter().filter(|&&turned| turned).count()
    }

    pub(crate) fn mesh(&self) -> &Mesh {
        self.bvh.mesh()
    }

    pub(crate) fn size(&self) -> f64 {
        self.bvh.bounds().size().length()
    }

    pub(crate) fn area(&self) -> f64 {
        self.shells.iter().map(|shell| shell.area).sum()
    }

    /// About how long its edges are.
    pub(crate) fn grain(&self) -> f64 {
        (2.0 * self.area() / self.mesh().faces().len() as f64).sqrt()
    }

    /// The unit normal of a face; zero if it has no area.
    #[inline]
    pub(crate) fn normal(&self, face: u32) -> Vec3 {
        self.mesh().triangle(face as usize).area_normal().normalized().unwrap_or_default()
    }

    /// Gives each vertex the value of the first with its coordinates.
    pub(crate) fn copy_to_twins<T: Copy>(&self, values: &mut [T]) {
        for (vertex, &first) in self.welded.iter().enumerate().filter(|&(own, &first)| own != first as usize) {
            values[vertex] = values[first as usize];
        }
    }

    /// The same faces with their vertices in new positions, under the refitted BVH.
    pub(crate) fn refitted(&self, vertices: Vec<Vec3>) -> Self {
        let mut shells = Vec::clone(&self.shells);
        for (face, &shell) in self.mesh().faces().iter().zip(&*self.shell_of_face) {
            let bounds = &mut shells[shell as usize].bounds;
            *bounds = face.iter().fold(*bounds, |bounds, &vertex| bounds.including(vertices[vertex as usize]));
        }
        Self { bvh: Arc::new(self.bvh.refitted(vertices)), shells: Arc::new(shells), ..self.clone() }
    }

    /// Turns the chosen shells over in this handle alone. Whoever shares the mesh keeps it as it was.
    pub(crate) fn turn_shells(&mut self, chosen: &[bool]) {
        if chosen.contains(&true) {
            Arc::make_mut(&mut self.bvh).turn_faces(|face| chosen[self.shell_of_face[face] as usize]);
            for (turned, &shell) in Arc::make_mut(&mut self.turned).iter_mut().zip(&*self.shell_of_face) {
                *turned ^= chosen[shell as usize];
            }
        }
    }

    /// `axis` or its opposite, if the part is open and no face looks away from that.
    pub(crate) fn without_overhang(&self, axis: Vec3) -> Option<Vec3> {
        if self.closed {
            return None;
        }
        let mut toward = 0.0f64;
        let mut away = 0.0;
        let area = self.area();
        for shadow in self.mesh().triangles().map(|triangle| triangle.area_normal().dot(axis)) {
            *if shadow > 0.0 { &mut toward } else { &mut away } += shadow.abs();
            if toward.min(away) > 1e-5 * area {
                return None;
            }
        }
        // Rounding turns a few slivers over, along the hull of a terrain.
        let one_sided = toward.min(away) < 1e-5 * toward.max(away) && toward.max(away) > 1e-3 * area;
        one_sided.then(|| if toward > away { axis } else { -axis })
    }

    /// The vertices that a node of the tree answers for. Each vertex in use has one node on each level.
    pub(crate) fn vertices_of(&self, node: Node) -> &[u32] {
        let (starts, vertices) = self.owned.get_or_init(|| {
            let mut starts = vec![0];
            let mut vertices = Vec::new();
            let mut seen = vec![false; self.welded.len()];
            for batch in 0..self.bvh.batches().len() as u32 {
                let corners = self.bvh.faces(batch).iter().flat_map(|&face| self.mesh().faces()[face as usize]);
                vertices.extend(corners.filter(|&vertex| !std::mem::replace(&mut seen[vertex as usize], true)));
                starts.push(vertices.len() as u32);
            }
            (starts, vertices)
        });
        let start = |index: usize| starts[(index << (3 * node.level)).min(starts.len() - 1)] as usize;
        &vertices[start(node.index as usize)..start(node.index as usize + 1)]
    }

    /// How far inside `point` is, from 0 to 1 or more; above ½ is inside. `nearest` is its nearest point, if known.
    pub(crate) fn enclosure(&self, point: Vec3, nearest: Option<&Nearest>) -> f64 {
        if let Some(front) = self.terrain {
            return f64::from(self.bvh.first_hit(point, front, f64::INFINITY).is_some());
        }
        // Squarely in front of the nearest face is outside, unless another shell could lie around both.
        let in_front = |near: &Nearest| self.normal(near.face).dot(point - near.point) > 0.9 * near.distance;
        let alone = |near: &Nearest| {
            let own = self.shell_of_face[near.face as usize] as usize;
            let mut shells = self.shells.iter().enumerate();
            self.shells.len() <= 64 && shells.all(|(nth, shell)| nth == own || !shell.bounds.contains(point))
        };
        if !self.bvh.bounds().contains(point) || nearest.is_some_and(|near| in_front(near) && alone(near)) {
            return 0.0;
        }
        self.bvh.winding_number(point)
    }
}
