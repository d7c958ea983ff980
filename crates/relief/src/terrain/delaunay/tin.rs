//! The TIN's records: the terrain, the ids of its triangles, and the points that it admits.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::fixed::Constraints;
use super::hints::Hints;
use super::topology::{Face, INFINITE, Topology};
use crate::geom::{Aabb, Triangle, Vec3};
use crate::terrain::predicates::{LARGEST, Xy, plan};

/// A half-edge has 30 bits for its face, and there are two faces to a vertex.
const MOST_VERTICES: usize = (1 << 29) - 1;

/// A triangulated irregular network (TIN): a 2.5D Delaunay mesh that grows one point at a time and can be queried
/// after each. [Breaklines](Self::insert_breakline) fix edges of it.
///
/// It needs no bounds in advance. Topology is decided exactly and ties are broken by coordinates, so the same points
/// give the same triangles in any order. Of points with equal x and y the first stays, unless
/// [`set_keep`](Self::set_keep) says otherwise. There are no triangles until
/// three points are off one line. Coordinates may be as large as 10⁶⁰; an x or y below 10⁻⁴⁰ counts as 0.
///
/// ```
/// use relief::{geom::Vec3, terrain::Terrain};
///
/// let mut terrain = Terrain::new();
/// for [x, y, z] in [[0.0, 0.0, 1.0], [4.0, 0.0, 1.0], [0.0, 4.0, 5.0]] {
///     terrain.insert(Vec3::new(x, y, z))?;
/// }
/// assert_eq!(terrain.height(1.0, 2.0), Some(3.0));
/// assert_eq!(terrain.height(9.0, 9.0), None);
/// # Ok::<(), relief::terrain::TerrainError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Terrain {
    pub(super) topology: Topology,
    /// A bulk load leaves them to the first search, since a terrain that is only written needs none.
    pub(super) hints: OnceLock<Hints>,
    /// While all vertices are on one line, each by its position.
    pub(super) line: BTreeMap<[i64; 2], u32>,
    pub(super) bounds: Aabb,
    pub(super) cursor: Cursor,
    /// Points dropped for their x and y that lay well above or below the vertex there.
    pub(super) stacked: usize,
    pub(super) keep: Keep,
    pub(super) repeats: Repeats,
    pub(super) constraints: Constraints,
}

/// Which height stays, of points with equal x and y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Keep {
    /// That of the first.
    #[default]
    First,
    /// That of the last, as when a survey is brought up to date.
    Last,
    /// The lowest.
    Lowest,
    /// The highest, which of soundings is the shoalest.
    Highest,
}

/// The points that made no vertex, because one had their x and y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Repeats {
    /// How many there were.
    pub count: usize,
    /// How many of them had another height than the vertex.
    pub differing: usize,
    /// The greatest such difference.
    pub greatest_difference: f64,
}

/// Where the previous search ended, and whether the searches have lately been close together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub face: u32,
    pub position: Xy,
    pub coherent: bool,
}

/// Names a triangle of one [`Terrain`] for as long as it exists. No later triangle has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TriangleId {
    pub(super) slot: u32,
    /// The vertex whose insertion made the triangle, which tells it from the earlier ones in its slot.
    pub(super) maker: u32,
    /// How often a line has changed the slot's triangle, which takes no new vertex.
    pub(super) generation: u32,
}

impl TriangleId {
    #[inline]
    pub(super) fn of(slot: u32, face: &Face, generation: u32) -> Option<Self> {
        (!face.is_ghost()).then_some(Self { slot, maker: face.corners[0], generation })
    }

    /// A number below twice the vertex count that no other existing triangle has: its index in a renderer's buffer.
    /// Once the triangle is removed, another may take it.
    #[inline]
    pub fn slot(self) -> usize {
        self.slot as usize
    }
}

/// What one insertion did. Keep one and pass it again and again; each call replaces its contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The triangles that no longer exist. Apply these first, since the added ones reuse their slots. Those around a
    /// vertex whose height a repeat has replaced are in both lists.
    pub removed: Vec<TriangleId>,
    /// The new triangles.
    pub added: Vec<TriangleId>,
}

impl Changes {
    pub(in crate::terrain) fn clear(&mut self) {
        self.removed.clear();
        self.added.clear();
    }
}

/// Why points or lines were refused. After refused points the terrain is as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// A coordinate of this point is NaN, infinite or beyond 10⁶⁰.
    #[error("the point ({:?}, {:?}, {:?}) is not finite or lies beyond 1e60", .0.x, .0.y, .0.z)]
    OutOfRange(Vec3),
    /// There would be more vertices than a terrain can name.
    #[error("a terrain holds at most {MOST_VERTICES} points; thin them or cut them into tiles")]
    Full,
    /// Two breaklines meet at different heights.
    #[error("two lines meet at {:.3}, {:.3}, but at the heights {:.3} and {:.3}", at[0], at[1], heights[0], heights[1])]
    TwoHeights {
        /// Where, in plan.
        at: [f64; 2],
        /// That of the earlier line, and that of the later.
        heights: [f64; 2],
    },
    /// Lines cross each other so closely, near this place, that the coordinates cannot tell the crossings apart.
    #[error("lines near {:?}, {:?} cross more closely than their coordinates can tell", .0[0], .0[1])]
    Tangled([f64; 2]),
    /// A setting has a value that means nothing.
    #[error("`{name}` must be {expected}, not {value}")]
    BadSetting {
        /// The setting's field.
        name: &'static str,
        /// What it may be.
        expected: &'static str,
        /// What it was.
        value: f64,
    },
}

/// The point as a terrain would store it.
#[inline]
pub(in crate::terrain) fn checked(point: Vec3) -> Result<Vec3, TerrainError> {
    match plan(point.x, point.y) {
        Some([x, y]) if point.z.abs() <= LARGEST => Ok(Vec3::new(x, y, point.z)),
        _ => Err(TerrainError::OutOfRange(point)),
    }
}

/// A key that sorts as the position does, by x and then y.
pub(in crate::terrain) fn line_key(xy: Xy) -> [i64; 2] {
    xy.map(|value| value.abs().to_bits() as i64 * value.signum() as i64)
}

impl Default for Terrain {
    fn default() -> Self {
        Self {
            topology: Topology::default(),
            hints: Hints::default().into(),
            line: BTreeMap::new(),
            bounds: Aabb::EMPTY,
            cursor: Cursor::default(),
            stacked: 0,
            keep: Keep::default(),
            repeats: Repeats::default(),
            constraints: Constraints::default(),
        }
    }
}

impl Terrain {
    /// A terrain without points.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses which height stays from now on, when a point has the x and y of a vertex.
    pub fn set_keep(&mut self, keep: Keep) {
        self.keep = keep;
    }

    /// That choice.
    pub fn keep(&self) -> Keep {
        self.keep
    }

    /// The points so far that had the x and y of a vertex.
    pub fn repeats(&self) -> Repeats {
        self.repeats
    }

    /// How many points it has kept.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.topology.vertices.len() as usize - 1
    }

    /// How many triangles it has. This takes a walk around the hull.
    pub fn triangle_count(&self) -> usize {
        if self.has_faces() { self.topology.faces.len() as usize - self.topology.around(INFINITE).count() } else { 0 }
    }

    /// The least box around the vertices, and any heights that they had before a repeat replaced them.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    #[inline]
    pub(super) fn hints(&self) -> &Hints {
        self.hints.get_or_init(|| {
            let mut hints = Hints::default();
            hints.record_batch(1, &self.topology.vertices);
            hints
        })
    }

    #[inline]
    pub(super) fn has_faces(&self) -> bool {
        self.topology.faces.len() > 0
    }

    /// The triangle's corners, counter-clockwise from above, or `None` if it has been removed.
    #[inline]
    pub fn triangle(&self, id: TriangleId) -> Option<Triangle> {
        let exists = id.slot < self.topology.faces.len() && self.id(id.slot) == Some(id);
        exists.then(|| self.topology.triangle(&self.topology.faces[id.slot]))
    }

    /// Every triangle, in the order of their slots.
    pub fn triangles(&self) -> impl Iterator<Item = (TriangleId, Triangle)> + '_ {
        let faces = self.topology.faces.iter().zip(0..);
        faces.filter_map(|(face, slot)| Some((self.id(slot)?, self.topology.triangle(face))))
    }

    #[inline]
    pub(super) fn id(&self, slot: u32) -> Option<TriangleId> {
        TriangleId::of(slot, &self.topology.faces[slot], self.constraints.generation(slot))
    }

    pub(in crate::terrain) fn check_room(&self, more: usize) -> Result<(), TerrainError> {
        if self.vertex_count() + more <= MOST_VERTICES { Ok(()) } else { Err(TerrainError::Full) }
    }

    /// Whether `xy` is within the bounds.
    #[inline]
    pub(super) fn spans(&self, [x, y]: Xy) -> bool {
        let Aabb { min, max } = self.bounds;
        (min.x <= x) & (x <= max.x) & (min.y <= y) & (y <= max.y)
    }
}

#[inline]
pub(super) fn distance_squared(a: Xy, b: Xy) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}
