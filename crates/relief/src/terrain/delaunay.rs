//! The terrain mesh and how points enter it.

use std::collections::BTreeMap;

use super::hints::Hints;
use super::predicates::{LARGEST, Xy, orient, plan};
use super::topology::{Face, INFINITE, Topology, Vertex};
use crate::geom::{Aabb, Mesh, Vec3};

/// An edge's name has 30 bits for its face, and there are two faces to a vertex.
const MOST_VERTICES: usize = (1 << 29) - 1;
/// How far to walk from the previous place before asking the hints instead.
const SHORT_WALK: u32 = 8;

/// A 2.5D Delaunay mesh that grows one point at a time and can be queried after each.
///
/// It needs no bounds in advance. Topology is decided exactly and ties are broken by coordinates, so the same points
/// give the same triangles in any order. Of points with equal x and y the first stays. There are no triangles until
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
    pub(super) hints: Hints,
    /// While all vertices are on one line, each by its place.
    line: BTreeMap<[i64; 2], u32>,
    pub(super) bounds: Aabb,
    pub(super) cursor: Cursor,
    /// Points dropped for their x and y that lay well above or below the vertex there.
    pub(super) stacked: usize,
}

/// Where the previous search ended, and whether the searches have lately been close together.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub face: u32,
    place: Xy,
    coherent: bool,
}

/// Names a triangle of one [`Terrain`] for as long as it exists. No later triangle has the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TriangleId {
    pub(super) slot: u32,
    /// The vertex whose insertion made the triangle, which serves as the slot's generation.
    pub(super) maker: u32,
}

impl TriangleId {
    #[inline]
    pub(super) fn of(slot: u32, face: &Face) -> Option<Self> {
        (!face.is_ghost()).then_some(Self { slot, maker: face.corners[0] })
    }

    /// A number below twice the vertex count that no other existing triangle has: its place in a renderer's buffer.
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
    /// The triangles that no longer exist. Apply these first, since the added ones reuse their slots.
    pub removed: Vec<TriangleId>,
    /// The new triangles.
    pub added: Vec<TriangleId>,
}

impl Changes {
    pub(super) fn clear(&mut self) {
        self.removed.clear();
        self.added.clear();
    }
}

/// Why points were refused. The terrain is then as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// A coordinate of this point is NaN, infinite or beyond 10⁶⁰.
    #[error("the point ({:?}, {:?}, {:?}) is not finite or lies beyond 1e60", .0.x, .0.y, .0.z)]
    OutOfRange(Vec3),
    /// There would be more vertices than a terrain can name.
    #[error("a terrain holds at most {MOST_VERTICES} points; thin them or cut them into tiles")]
    Full,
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

/// The Delaunay mesh of `points` in plan. Its vertices are the points in their order, less those that repeat an
/// earlier x and y. It has no faces if they all lie on one line.
pub fn triangulate(points: &[Vec3]) -> Result<Mesh, TerrainError> {
    Ok(Terrain::from_points(points)?.to_mesh())
}

/// The point as a terrain would store it.
#[inline]
pub(super) fn checked(point: Vec3) -> Result<Vec3, TerrainError> {
    match plan(point.x, point.y) {
        Some([x, y]) if point.z.abs() <= LARGEST => Ok(Vec3::new(x, y, point.z)),
        _ => Err(TerrainError::OutOfRange(point)),
    }
}

/// A key that sorts as the place does, by x and then y.
fn line_key(xy: Xy) -> [i64; 2] {
    xy.map(|value| value.abs().to_bits() as i64 * value.signum() as i64)
}

impl Default for Terrain {
    fn default() -> Self {
        let (topology, hints, line, cursor) = Default::default();
        Self { topology, hints, line, bounds: Aabb::EMPTY, cursor, stacked: 0 }
    }
}

impl Terrain {
    /// A terrain without points.
    pub fn new() -> Self {
        Self::default()
    }

    /// The terrain of these points.
    pub fn from_points(points: &[Vec3]) -> Result<Self, TerrainError> {
        let mut terrain = Self::new();
        terrain.extend(points)?;
        Ok(terrain)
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

    /// The least box around the vertices.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    #[inline]
    pub(super) fn has_faces(&self) -> bool {
        self.topology.faces.len() > 0
    }

    /// Adds a point. Returns `false`, and changes nothing, if a vertex already has its x and y.
    pub fn insert(&mut self, point: Vec3) -> Result<bool, TerrainError> {
        self.insert_observed(point, |_, _| {})
    }

    /// As [`insert`](Self::insert), and replaces `changes` with the triangles that it removed and added.
    pub fn insert_tracked(&mut self, point: Vec3, changes: &mut Changes) -> Result<bool, TerrainError> {
        changes.clear();
        let had_faces = self.has_faces();
        let kept = self.insert_observed(point, |slot, face| changes.removed.extend(TriangleId::of(slot, face)))?;
        if kept && had_faces {
            let star = self.topology.around(self.vertex_count() as u32);
            changes.added.extend(star.filter_map(|edge| self.id(edge.face())));
        } else if kept {
            changes.added.extend(self.triangles().map(|(id, _)| id));
        }
        Ok(kept)
    }

    #[inline(always)]
    fn insert_observed(&mut self, point: Vec3, removed: impl FnMut(u32, &Face)) -> Result<bool, TerrainError> {
        let point = checked(point)?;
        self.check_room(1)?;
        let (xy, rank) = ([point.x, point.y], self.vertex_count() as u32);
        let home = self.has_faces().then(|| self.seek(xy));
        if let Some(earlier) = self.add(Vertex { xy, z: point.z, face: 0, rank }, home, removed) {
            self.note_repeat(earlier, point.z);
            return Ok(false);
        }
        self.bounds = self.bounds.including(point);
        Ok(true)
    }

    pub(super) fn check_room(&self, more: usize) -> Result<(), TerrainError> {
        if self.vertex_count() + more <= MOST_VERTICES { Ok(()) } else { Err(TerrainError::Full) }
    }

    /// Adds a vertex that lies in the face `home`, or returns the one that is already at its place.
    #[inline(always)]
    fn add(&mut self, vertex: Vertex, home: Option<u32>, removed: impl FnMut(u32, &Face)) -> Option<u32> {
        let Some(home) = home else { return self.add_to_line(vertex) };
        let earlier = self.topology.corner_at(home, vertex.xy);
        if earlier.is_none() {
            let index = self.topology.push(vertex);
            let fresh = self.topology.faces.extend_by(2);
            let mut record = || self.hints.record(index, 1, &self.topology.vertices);
            if self.cursor.coherent {
                record();
                self.topology.link::<false>(index, home, fresh, removed);
            } else {
                self.topology.fetch_around(home, record);
                self.topology.link::<true>(index, home, fresh, removed);
            }
        }
        earlier
    }

    /// As `add`, before there is a triangle. The first vertex off the line makes a fan to all the others.
    #[cold]
    fn add_to_line(&mut self, vertex: Vertex) -> Option<u32> {
        if let Some(&earlier) = self.line.get(&line_key(vertex.xy)) {
            return Some(earlier);
        }
        let topology = &mut self.topology;
        let index = topology.push(vertex);
        self.hints.record(index, 1, &topology.vertices);
        let side = if index < 3 { 0.0 } else { orient(topology.xy(1), topology.xy(2), vertex.xy) };
        if side == 0.0 {
            self.line.insert(line_key(vertex.xy), index);
            return None;
        }
        let line: Vec<u32> = std::mem::take(&mut self.line).into_values().collect();
        let is_left = orient(topology.xy(line[0]), topology.xy(line[1]), vertex.xy) > 0.0;
        topology.begin(if is_left { [index, line[0], line[1]] } else { [index, line[1], line[0]] });
        for pair in line[1..].windows(2) {
            let home = topology.walk(topology.vertices[pair[0]].face, topology.xy(pair[1]), u32::MAX);
            let fresh = topology.faces.extend_by(2);
            topology.link::<false>(pair[1], home.expect("a walk ends"), fresh, |_, _| {});
        }
        None
    }

    /// Counts a point dropped at the place of `vertex` if they differ in height by more than the mesh is fine there.
    #[cold]
    pub(super) fn note_repeat(&mut self, vertex: u32, z: f64) {
        if self.has_faces() {
            let Topology { vertices, faces, .. } = &self.topology;
            let here = vertices[vertex];
            let neighbours = faces[here.face].corners.into_iter().filter(|&corner| corner != vertex);
            let mut distances = neighbours.map(|corner| distance_squared(vertices[corner].xy, here.xy));
            self.stacked += usize::from(distances.any(|squared| squared < (z - here.z).powi(2)));
        }
    }

    /// Whether a vertex stands at `xy`.
    pub(super) fn has_vertex_at(&mut self, xy: Xy) -> bool {
        if !self.has_faces() {
            return self.line.contains_key(&line_key(xy));
        }
        self.spans(xy) && {
            let face = self.seek(xy);
            self.topology.corner_at(face, xy).is_some()
        }
    }

    /// Whether `xy` is within the bounds.
    #[inline]
    pub(super) fn spans(&self, [x, y]: Xy) -> bool {
        let Aabb { min, max } = self.bounds;
        (min.x <= x) & (x <= max.x) & (min.y <= y) & (y <= max.y)
    }

    /// The face that holds `xy`, or a ghost that faces it. There must be faces.
    #[inline]
    pub(super) fn locate(&self, xy: Xy) -> u32 {
        let hint = self.hints.near(xy);
        let mut start = hint.map_or(self.cursor.face, |vertex| self.topology.own_face_toward(vertex, xy));
        // Among long, thin triangles an own face can stray far; then one that still has the vertex is the better start.
        let mut steps = 2 * SHORT_WALK;
        loop {
            if let Some(face) = self.topology.walk_cold(start, xy, steps) {
                return face;
            }
            (start, steps) = (hint.map_or(start, |vertex| self.topology.vertices[vertex].face), u32::MAX);
        }
    }

    /// As `locate`, but from where the previous search ended while that pays.
    #[inline]
    pub(super) fn locate_from(&self, cursor: &mut Cursor, xy: Xy) -> u32 {
        let near = if cursor.coherent { self.topology.walk(cursor.face, xy, SHORT_WALK) } else { None };
        cursor.face = near.unwrap_or_else(|| {
            let face = self.locate(xy);
            let corner = self.topology.xy(self.topology.faces[face].corners[0]);
            cursor.coherent = distance_squared(cursor.place, xy) < 64.0 * distance_squared(corner, xy);
            face
        });
        cursor.place = xy;
        cursor.face
    }

    /// As `locate_from`, with the terrain's own cursor.
    #[inline]
    pub(super) fn seek(&mut self, xy: Xy) -> u32 {
        let mut cursor = self.cursor;
        let face = self.locate_from(&mut cursor, xy);
        self.cursor = cursor;
        face
    }
}

#[inline]
pub(super) fn distance_squared(a: Xy, b: Xy) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}
