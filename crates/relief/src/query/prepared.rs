//! A mesh made ready for queries: welded, wound outward, cut into shells and under a BVH.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::exposed::exposed_surface;
use crate::geom::{Mesh, Vec3};
use crate::index::Bvh;
use crate::index::bvh::Node;
use crate::index::bvh::extents::Extents;
use crate::mesh::adjacency::HalfEdges;
use crate::mesh::shells::{self, Shell};
use crate::mesh::{duplicates, weld};

/// The sizes whose areas `f32` can still square.
const SIZES: RangeInclusive<f64> = 1e-7..=1e9;

/// A shell that encloses less than a cube of this share of the mesh's size is a speck.
const SPECK: f64 = 0.002;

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
    /// The edges that do not have exactly two faces.
    pub(super) rim: Arc<Vec<[u32; 2]>>,
    pub(crate) closed: bool,
    /// The way that it faces, if it is a terrain and so solid behind.
    pub(crate) terrain: Option<Vec3>,
    /// If this is the exposed surface of a mesh, all of that mesh, which tells what is inside.
    pub(super) whole: Option<Arc<Bvh>>,
    derived: Arc<Derived>,
}

/// What is worked out from a shape when it is first needed.
#[derive(Debug, Default)]
struct Derived {
    exposed: OnceLock<Option<PreparedMesh>>,
    extents: OnceLock<Option<Extents>>,
    rim: OnceLock<Bvh>,
    /// The vertices of each batch of the BVH that no earlier batch has: where they start, and the list.
    owned: OnceLock<(Vec<u32>, Vec<u32>)>,
}

impl PreparedMesh {
    /// Prepares `mesh`, which needs at least one face with an area.
    pub fn new(mesh: &Mesh) -> Result<Self, PrepareError> {
        let vertices = mesh.vertices();
        let welded = weld(mesh.vertices());
        let mut faces: Vec<_> = mesh.faces().iter().map(|face| face.map(|vertex| welded[vertex as usize])).collect();
        faces.retain(|&[a, b, c]| a != b && b != c && c != a);
        let mut half_edges = HalfEdges::new(&faces, vertices.len());
        if duplicates::drop_copies(vertices, &mut faces, &half_edges) {
            half_edges = HalfEdges::new(&faces, vertices.len());
        }
        let shells::Mended { shells, shell_of_face, turned, rim } = shells::mend(vertices, &faces, &half_edges);
        drop(half_edges);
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
            rim: Arc::new(rim),
            terrain: None,
            whole: None,
            derived: Arc::default(),
        })
    }

    /// The same faces, none of which enclose anything.
    pub(crate) fn opened(mut self) -> Self {
        self.closed = false;
        Arc::make_mut(&mut self.shells).iter_mut().for_each(|shell| shell.closed = false);
        self
    }

    /// The same, with the sides of another tessellation of its surface.
    pub(crate) fn sided_as(self, other: &Self) -> Self {
        let mut sided = if other.shells.iter().any(|shell| shell.closed) { self } else { self.opened() };
        let mut largest = vec![(0.0, 0); sided.shells.len()];
        for (face, (triangle, &shell)) in sided.mesh().triangles().zip(&*sided.shell_of_face).enumerate() {
            let area = triangle.area_normal().length_squared();
            if area > largest[shell as usize].0 {
                largest[shell as usize] = (area, face);
            }
        }
        let disagrees = |(shell, &(_, face)): (&Shell, &(f64, usize))| {
            let triangle = sided.mesh().triangle(face);
            let twin = other.bvh.nearest(triangle.centroid(), f64::INFINITY);
            !shell.closed && twin.is_some_and(|twin| other.normal(twin.face).dot(triangle.area_normal()) < 0.0)
        };
        let chosen: Vec<bool> = sided.shells.iter().zip(&largest).map(disagrees).collect();
        sided.turn_shells(&chosen);
        Self { terrain: other.terrain, ..sided }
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

    /// The centroid of its surface.
    pub(crate) fn centroid(&self) -> Vec3 {
        let origin = self.bvh.origin();
        let moment = self.mesh().triangles().map(|face| (face.centroid() - origin) * face.area_normal().length());
        origin + moment.sum::<Vec3>() / self.area()
    }

    /// Twice the distance from its centroid to its farthest point: a size that no turn changes.
    pub(crate) fn diameter(&self) -> f64 {
        let centroid = self.centroid();
        let square = |&vertex: &u32| (self.mesh().vertices()[vertex as usize] - centroid).length_squared();
        let farther = |most: f64, square: f64| if square > most { square } else { most };
        2.0 * self.mesh().faces().as_flattened().iter().map(square).fold(0.0, farther).sqrt()
    }

    /// The same solid without the faces that are hidden inside it. Its vertices begin with the given ones.
    pub(crate) fn exposed(&self) -> &Self {
        if self.whole.is_some()
            || self.terrain.is_some()
            || !self.shells.iter().any(|shell| shell.encloses(self.speck()))
        {
            return self;
        }
        // Not `get_or_init`: a thread that waits for its parallel work may take up a task that asks again.
        if self.derived.exposed.get().is_none() {
            let exposed = exposed_surface(&self.bvh).map(|mesh| {
                let shell = Shell::union(&mesh, &self.shells);
                Self {
                    welded: Arc::new((0..mesh.vertices().len() as u32).collect()),
                    shells: Arc::new(vec![shell]),
                    shell_of_face: Arc::new(vec![0; mesh.faces().len()]),
                    turned: Arc::default(),
                    rim: self.rim.clone(),
                    bvh: Arc::new(Bvh::new(mesh)),
                    closed: self.closed,
                    terrain: None,
                    whole: Some(self.bvh.clone()),
                    derived: Arc::default(),
                }
            });
            _ = self.derived.exposed.set(exposed);
        }
        self.derived.exposed.get().and_then(Option::as_ref).unwrap_or(self)
    }

    /// A volume that is nothing beside its own size.
    pub(super) fn speck(&self) -> f64 {
        (SPECK * self.size()).powi(3)
    }

    /// The rim, each edge as a face without area.
    pub(super) fn rim_bvh(&self) -> &Bvh {
        // As in `exposed`, the work is done outside the lock.
        self.derived.rim.get().unwrap_or_else(|| {
            let ends = self.rim.as_flattened().iter().map(|&vertex| self.mesh().vertices()[vertex as usize]);
            let edges = (0..self.rim.len() as u32).map(|edge| [2 * edge, 2 * edge + 1, 2 * edge + 1]);
            let bvh = Bvh::new(Mesh::trusted(ends.collect(), edges.collect()));
            self.derived.rim.get_or_init(|| bvh)
        })
    }

    /// Whether its rim comes within this distance of a point, or within rounding.
    pub(crate) fn has_rim_within(&self, point: Vec3, distance: f64) -> bool {
        !self.rim.is_empty() && self.rim_bvh().reaches(point, distance + 1e-6 * self.size())
    }

    pub(super) fn extents(&self) -> Option<&Extents> {
        self.derived.extents.get_or_init(|| Extents::new(&self.bvh)).as_ref()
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

    /// Turns the chosen shells over in this handle alone. Whoever shares the mesh keeps it as it was.
    pub(crate) fn turn_shells(&mut self, chosen: &[bool]) {
        if chosen.contains(&true) {
            self.derived = Arc::default();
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
        let (starts, vertices) = self.derived.owned.get_or_init(|| {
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
}
