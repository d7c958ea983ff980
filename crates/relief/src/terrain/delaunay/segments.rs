//! Inserting a segment into a constrained Delaunay triangulation (CDT).
//!
//! 1. Turn about its first vertex to the face that it leaves through, and walk along it.
//! 2. If it meets a vertex, insert its two halves instead. If it meets a fixed edge, split both at a new vertex.
//! 3. Otherwise retriangulate the faces that it crossed, and fix the edge.
//!
//! A crossing cannot be stored exactly, and neither can most points along a slanting line. So a vertex within a few
//! roundings of a segment counts as on it. That only chooses the segments: each is inserted with exact predicates.

use super::fixed::{Profile, Segment};
use super::rewire::{next, previous};
use super::tin::{Terrain, TerrainError, distance_squared};
use super::topology::{HalfEdge, INFINITE};
use crate::geom::Vec3;
use crate::terrain::predicates::{Xy, flushed, orient};

/// A vertex is on a segment if it is off by at most this share of the coordinates.
const ROUNDING: f64 = 4.0 * f64::EPSILON;
/// Along a segment that is shorter than so many of those distances, only a vertex exactly on it counts.
const SHORT: f64 = 16.0;
/// A segment is split a few times for each vertex and fixed edge at most, unless roundings chase each other.
const STEPS_PER_ITEM: usize = 16;

/// What a segment meets first.
enum Obstacle {
    Nothing,
    Vertex(u32),
    FixedEdge([u32; 2]),
}

/// A segment in plan.
#[derive(Clone, Copy)]
pub(super) struct Course {
    from: Xy,
    to: Xy,
    /// The one along which it is longer.
    axis: usize,
    rounding: f64,
    /// Twice the area that it spans with a position that is just on it.
    slack: f64,
}

impl Course {
    fn new(from: Xy, to: Xy) -> Self {
        let rounding = ROUNDING * from.into_iter().chain(to).fold(0.0, |most, value| value.abs().max(most));
        let length = distance_squared(from, to).sqrt();
        let axis = usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs());
        Self { from, to, axis, rounding, slack: if length > SHORT * rounding { rounding * length } else { 0.0 } }
    }

    #[inline]
    fn side(&self, at: Xy) -> f64 {
        orient(self.from, self.to, at)
    }

    /// How far along it a position is, from 0 to 1.
    pub fn share(&self, at: Xy) -> f64 {
        (at[self.axis] - self.from[self.axis]) / (self.to[self.axis] - self.from[self.axis])
    }

    /// Whether it passes through a position, its ends aside.
    #[inline]
    pub fn passes(&self, at: Xy) -> bool {
        let [from, to, here] = [self.from, self.to, at].map(|xy| xy[self.axis]);
        from.min(to) < here && here < from.max(to) && self.side(at).abs() <= self.slack
    }
}

impl Terrain {
    pub(super) fn course(&self, [from, to]: [u32; 2]) -> Course {
        Course::new(self.topology.xy(from), self.topology.xy(to))
    }

    /// The height of the straight line between two vertices, at a position on it.
    pub(super) fn height_along(&self, ends: [u32; 2], at: Xy) -> f64 {
        let [from, to] = ends.map(|end| self.topology.vertices[end].z);
        from + (to - from) * self.course(ends).share(at).clamp(0.0, 1.0)
    }

    /// Joins the segment's ends by fixed edges, or keeps it for when there is a triangle.
    pub(super) fn insert_segment(&mut self, segment: Segment) -> Result<(), TerrainError> {
        if self.has_faces() {
            return self.insert_segments(vec![segment]);
        }
        self.constraints.waiting.push(segment);
        Ok(())
    }

    /// Inserts them from the last to the first.
    pub(super) fn insert_segments(&mut self, mut open: Vec<Segment>) -> Result<(), TerrainError> {
        let mut steps = STEPS_PER_ITEM * (self.vertex_count() + self.constraints.count()) * open.len();
        let mut crossed = Vec::new();
        while let Some(segment @ Segment { ends: ends @ [from, to], profile }) = open.pop() {
            if from == to {
                continue;
            } else if self.constraints.is_fixed(ends) {
                self.constraints.fix(segment);
                continue;
            }
            steps = steps.checked_sub(1).ok_or(TerrainError::Tangled(self.topology.xy(from)))?;
            let mut rerouted = Vec::new();
            let middle = match self.trace(ends, &mut crossed) {
                Obstacle::Vertex(vertex) => vertex,
                Obstacle::FixedEdge(edge) => self.split_crossing(segment, edge, &mut rerouted)?,
                Obstacle::Nothing => {
                    if !crossed.is_empty() {
                        self.retriangulate(&crossed);
                    }
                    self.constraints.fix(segment);
                    continue;
                }
            };
            if let Profile::Line(tolerance) = profile {
                self.pin(middle, self.height_along(ends, self.topology.xy(middle)), tolerance)?;
            }
            open.extend([[middle, to], [from, middle]].map(|ends| Segment { ends, profile }));
            open.append(&mut rerouted);
        }
        Ok(())
    }

    /// Replaces `crossed` with the half-edges between two vertices, as far as nothing else is in the way.
    fn trace(&self, ends @ [from, to]: [u32; 2], crossed: &mut Vec<HalfEdge>) -> Obstacle {
        let course = self.course(ends);
        let xy = |vertex: u32| self.topology.xy(vertex);
        crossed.clear();
        let mut exit = None;
        for edge in self.topology.around(from) {
            let [_, right, left] = self.vertices_of(edge);
            if course.passes(xy(right)) {
                return Obstacle::Vertex(right);
            } else if right != INFINITE
                && left != INFINITE
                && course.side(xy(right)) < 0.0
                && course.side(xy(left)) > 0.0
            {
                exit = Some(edge);
            }
        }
        // Without an exit, an edge runs along the segment, and has no vertex to stop at but its end.
        let Some(mut edge) = exit else { return Obstacle::Nothing };
        loop {
            let [_, right, left] = self.vertices_of(edge);
            if self.constraints.is_fixed([right, left]) {
                return Obstacle::FixedEdge([right, left]);
            }
            crossed.push(edge);
            let beyond = self.twin(edge);
            let apex = self.vertices_of(beyond)[0];
            if apex == to {
                return Obstacle::Nothing;
            } else if course.passes(xy(apex)) {
                return Obstacle::Vertex(apex);
            }
            edge = if course.side(xy(apex)) > 0.0 { next(beyond) } else { previous(beyond) };
        }
    }

    /// The vertex at which a segment crosses a fixed edge. If that is not one of the edge's ends, the edge is released,
    /// and its halves are added to `rerouted`.
    fn split_crossing(
        &mut self,
        segment: Segment,
        edge: [u32; 2],
        rerouted: &mut Vec<Segment>,
    ) -> Result<u32, TerrainError> {
        let course = self.course(segment.ends);
        let [right, left] = edge.map(|end| self.topology.vertices[end].position());
        let [right_side, left_side] = [right, left].map(|end| course.side(end.xy()));
        let crossing = right.lerp(left, right_side / (right_side - left_side));
        let at = flushed(crossing.xy());
        let has_heights = self.constraints.has_heights(edge);
        if let Profile::Line(tolerance) = segment.profile
            && has_heights
        {
            agree(at, [crossing.z, self.height_along(segment.ends, at)], tolerance)?;
        }
        self.check_room(1)?;

        let is_near = |&vertex: &u32| distance_squared(self.topology.xy(vertex), at) <= course.rounding.powi(2);
        let share = course.share(at);
        let beyond = (share <= 0.0 || share >= 1.0).then(|| segment.ends[usize::from(share > 0.0)]);
        let existing = beyond.or(segment.ends.into_iter().chain(edge).find(is_near));
        if let Some(end) = existing.filter(|vertex| edge.contains(vertex)) {
            return Ok(end);
        }
        let released = self.release(edge);
        let vertex = existing.unwrap_or_else(|| self.place(Vec3::new(at[0], at[1], crossing.z), |_, _| {}).vertex);
        if has_heights {
            self.pin(vertex, crossing.z, f64::INFINITY)?;
        }
        rerouted.extend(released.halves(vertex));
        Ok(vertex)
    }

    /// Lets a fixed edge go, and makes the mesh Delaunay there. Returns the segment that would put it back.
    pub(super) fn release(&mut self, edge: [u32; 2]) -> Segment {
        let segment = self.constraints.release(edge);
        self.legalize(Vec::from_iter(self.half_edge(edge)));
        segment
    }

    /// Gives a vertex a breakline's height, unless it has another's, with which that must agree.
    pub(super) fn pin(&mut self, vertex: u32, z: f64, tolerance: f64) -> Result<(), TerrainError> {
        let own = self.topology.vertices[vertex];
        if self.constraints.is_pinned(vertex) {
            return agree(own.xy, [own.z, z], tolerance);
        }
        self.constraints.pin(vertex);
        self.topology.vertices[vertex].z = z;
        self.bounds = self.bounds.including(Vec3 { z, ..own.position() });
        if own.z != z && self.has_faces() {
            self.topology.around(vertex).for_each(|edge| self.constraints.renew(edge.face()));
        }
        Ok(())
    }
}

pub(super) fn agree(at: Xy, heights @ [first, second]: [f64; 2], tolerance: f64) -> Result<(), TerrainError> {
    let rounding = 1e-9 * first.abs().max(second.abs());
    if (first - second).abs() <= tolerance + rounding { Ok(()) } else { Err(TerrainError::TwoHeights { at, heights }) }
}
