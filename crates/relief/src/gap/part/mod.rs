//! A surface made ready to be measured against another.

mod shells;
pub(super) mod topology;

use std::sync::OnceLock;

use super::GapError;
use crate::geom::{Mesh, Vec3};
use crate::index::triangle_tree::Node;
use crate::index::{Nearest, TriangleTree};
use shells::Shell;
use topology::Sides;

/// One of the two bodies of a [`Study`](super::Study): a mesh, open or closed, with its winding mended.
///
/// Vertices keep their order. Faces are joined where their corners have equal coordinates, so a triangle soup from an
/// STL file is as good as an indexed mesh.
#[derive(Clone, Debug)]
pub struct Part {
    pub(super) tree: TriangleTree,
    /// For each vertex, the first with the same coordinates. Faces name only those.
    pub(super) welded: Vec<u32>,
    pub(super) shells: Vec<Shell>,
    pub(super) shell_of_face: Vec<u32>,
    turned: Vec<bool>,
    pub(super) closed: bool,
    /// Made from heights, so that its front is known.
    pub(super) is_ground: bool,
    /// The way that it faces, if it is a terrain and so solid behind.
    pub(super) terrain: Option<Vec3>,
    /// The vertices of each batch of the tree that no earlier batch has: where they start, and the list.
    owned: OnceLock<(Vec<u32>, Vec<u32>)>,
}

impl Part {
    /// Prepares `mesh`, which needs at least one face with an area.
    pub fn new(mesh: &Mesh) -> Result<Self, GapError> {
        let (vertices, welded) = (mesh.vertices(), topology::weld(mesh.vertices()));
        let faces = mesh.faces().iter().map(|face| face.map(|vertex| welded[vertex as usize]));
        let mut faces: Vec<_> = faces.filter(|&[a, b, c]| a != b && b != c && c != a).collect();
        let mut sides = Sides::new(&faces, vertices.len());
        if topology::drop_copies(&mut faces, &sides, vertices.len()) {
            sides = Sides::new(&faces, vertices.len());
        }
        let shells::Mended { shells, shell_of_face, turned } = shells::mend(vertices, &faces, &sides);
        let area: f64 = shells.iter().map(|shell| shell.area).sum();
        if area == 0.0 {
            return Err(GapError::NoSurface);
        }
        faces.iter_mut().zip(&turned).filter(|(_, turned)| **turned).for_each(|(face, _)| face.swap(1, 2));
        let tree = TriangleTree::new(Mesh::trusted(vertices.to_vec(), faces));
        // Areas are squared in `f32`.
        let size = tree.bounds().size().max_element();
        if !(1e-7..=1e9).contains(&size) {
            return Err(GapError::Size(size));
        }
        let closed = shells.iter().all(|shell| shell.closed);
        Ok(Self {
            tree,
            welded,
            shells,
            shell_of_face,
            turned,
            closed,
            is_ground: false,
            terrain: None,
            owned: OnceLock::new(),
        })
    }

    /// Prepares the mesh of a height grid or a point cloud. As the fixed part it always faces up and is solid below.
    pub fn ground(mesh: &Mesh) -> Result<Self, GapError> {
        let mut part = Self::new(mesh)?;
        part.closed = false;
        part.shells.iter_mut().for_each(|shell| shell.closed = false);
        part.is_ground = true;
        Ok(part)
    }

    /// The mended mesh with its hierarchy. Its vertices are the given ones; faces without three distinct corners and
    /// stray copies of faces are left out.
    pub fn tree(&self) -> &TriangleTree {
        &self.tree
    }

    /// Whether every shell is closed, or has only small holes.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// How many faces were wound the wrong way and have been turned.
    pub fn turned_faces(&self) -> usize {
        self.turned.iter().filter(|&&turned| turned).count()
    }

    pub(super) fn mesh(&self) -> &Mesh {
        self.tree.mesh()
    }

    pub(super) fn size(&self) -> f64 {
        self.tree.bounds().size().length()
    }

    pub(super) fn area(&self) -> f64 {
        self.shells.iter().map(|shell| shell.area).sum()
    }

    /// About how long its edges are.
    pub(super) fn grain(&self) -> f64 {
        (2.0 * self.area() / self.mesh().faces().len() as f64).sqrt()
    }

    /// The unit normal of a face; zero if it has no area.
    #[inline]
    pub(super) fn normal(&self, face: u32) -> Vec3 {
        self.mesh().triangle(face as usize).area_normal().normalized().unwrap_or_default()
    }

    /// Gives each vertex the value of the first with its coordinates.
    pub(super) fn copy_to_twins<T: Copy>(&self, values: &mut [T]) {
        for (vertex, &first) in self.welded.iter().enumerate().filter(|&(own, &first)| own != first as usize) {
            values[vertex] = values[first as usize];
        }
    }

    /// The same part with its vertices in new places.
    pub(super) fn reshaped(&self, vertices: Vec<Vec3>) -> Self {
        let mut shells = self.shells.clone();
        for (face, &shell) in self.mesh().faces().iter().zip(&self.shell_of_face) {
            let bounds = &mut shells[shell as usize].bounds;
            *bounds = face.iter().fold(*bounds, |bounds, &vertex| bounds.including(vertices[vertex as usize]));
        }
        Self {
            tree: TriangleTree::new(Mesh::trusted(vertices, self.mesh().faces().to_vec())),
            welded: self.welded.clone(),
            shells,
            shell_of_face: self.shell_of_face.clone(),
            turned: self.turned.clone(),
            owned: OnceLock::new(),
            ..*self
        }
    }

    pub(super) fn turn_shells(&mut self, chosen: &[bool]) {
        if chosen.contains(&true) {
            self.tree.turn_faces(|face| chosen[self.shell_of_face[face] as usize]);
            self.turned
                .iter_mut()
                .zip(&self.shell_of_face)
                .for_each(|(turned, &shell)| *turned ^= chosen[shell as usize]);
        }
    }

    /// `axis` or its opposite, if the part is open and no face looks away from that.
    pub(super) fn without_overhang(&self, axis: Vec3) -> Option<Vec3> {
        if self.closed {
            return None;
        }
        let (mut toward, mut away, area) = (0.0f64, 0.0, self.area());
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
    pub(super) fn vertices_of(&self, node: Node) -> &[u32] {
        let (starts, vertices) = self.owned.get_or_init(|| {
            let (mut starts, mut vertices, mut seen) = (vec![0], Vec::new(), vec![false; self.welded.len()]);
            for batch in 0..self.tree.batches().len() as u32 {
                let corners = self.tree.faces(batch).iter().flat_map(|&face| self.mesh().faces()[face as usize]);
                vertices.extend(corners.filter(|&vertex| !std::mem::replace(&mut seen[vertex as usize], true)));
                starts.push(vertices.len() as u32);
            }
            (starts, vertices)
        });
        let start = |index: usize| starts[(index << (3 * node.level)).min(starts.len() - 1)] as usize;
        &vertices[start(node.index as usize)..start(node.index as usize + 1)]
    }

    /// How far inside `point` is, from 0 to 1 or more; above ½ is inside. `nearest` is its nearest point, if known.
    pub(super) fn enclosure(&self, point: Vec3, nearest: Option<&Nearest>) -> f64 {
        if let Some(front) = self.terrain {
            return f64::from(self.tree.first_hit(point, front, f64::INFINITY).is_some());
        }
        // Squarely in front of the nearest face is outside, unless another shell could lie around both.
        let in_front = |near: &Nearest| self.normal(near.face).dot(point - near.point) > 0.9 * near.distance;
        let alone = |near: &Nearest| {
            let own = self.shell_of_face[near.face as usize] as usize;
            let mut shells = self.shells.iter().enumerate();
            self.shells.len() <= 64 && shells.all(|(nth, shell)| nth == own || !shell.bounds.contains(point))
        };
        if !self.tree.bounds().contains(point) || nearest.is_some_and(|near| in_front(near) && alone(near)) {
            return 0.0;
        }
        self.tree.winding_number(point)
    }
}
