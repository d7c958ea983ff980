//! Breaklines, and points that come after them.
//!
//! A point is inserted as in a plain triangulation, but its cavity stops at fixed edges, and it splits one that it lies
//! on. For a large batch the edges are released, the points loaded in bulk, and the edges inserted again.

use super::fixed::{Profile, Segment};
use super::segments::agree;
use super::tin::{Terrain, TerrainError, checked};
use super::topology::{Face, HalfEdge, INFINITE, Vertex};
use crate::geom::Vec3;
use crate::terrain::predicates::orient;

/// The vertex at a point's position.
pub(super) struct Placed {
    pub vertex: u32,
    pub is_new: bool,
}

impl Terrain {
    /// Adds a line whose segments become edges for good, such as the top of a bank or a kerb. Elsewhere the mesh stays
    /// Delaunay. Points and further lines may follow at any time.
    ///
    /// Its vertices, and any other on it, have the line's heights. Where it crosses or touches an earlier line the two
    /// share a vertex, at the earlier one's height. If their heights there differ by more than `tolerance`, that is an
    /// error, and the terrain keeps the line up to about that place. The triangles that it changes get new ids.
    ///
    /// ```
    /// use relief::{geom::Vec3, terrain::Terrain};
    ///
    /// let mut terrain = Terrain::from_points(&[Vec3::new(0.0, -1.0, 0.0), Vec3::new(0.0, 1.0, 0.0)])?;
    /// terrain.insert_breakline(&[Vec3::new(-9.0, 0.0, 2.0), Vec3::new(9.0, 0.0, 4.0)], 0.01)?;
    /// assert_eq!(terrain.height(0.0, 0.0), Some(3.0));
    /// # Ok::<(), relief::terrain::TerrainError>(())
    /// ```
    pub fn insert_breakline(&mut self, line: &[Vec3], tolerance: f64) -> Result<(), TerrainError> {
        if tolerance.is_nan() || tolerance < 0.0 {
            return Err(TerrainError::BadSetting { name: "tolerance", expected: "0 or more", value: tolerance });
        }
        self.insert_line(line, Profile::Line(tolerance))
    }

    /// As [`insert_breakline`](Self::insert_breakline), but it changes no vertex's height. Where it crosses an earlier
    /// line, the new vertex has that one's height.
    pub fn insert_edges(&mut self, line: &[Vec3]) -> Result<(), TerrainError> {
        self.insert_line(line, Profile::Ground)
    }

    /// The edges that lines have fixed, in a settled order.
    pub fn fixed_edges(&self) -> Vec<[Vec3; 2]> {
        let positions = |ends: [u32; 2]| ends.map(|end| self.topology.vertices[end].position());
        self.constraints.edges().into_iter().map(positions).collect()
    }

    fn insert_line(&mut self, line: &[Vec3], profile: Profile) -> Result<(), TerrainError> {
        self.check_room(line.len())?;
        line.iter().try_for_each(|&point| checked(point).map(drop))?;
        let mut before = None;
        for &point in line {
            let point = checked(point)?;
            let vertex = self.place(point, |_, _| {}).vertex;
            self.insert_waiting_segments()?;
            self.join_passing_edge(vertex, point.z, profile)?;
            if let Profile::Line(tolerance) = profile {
                self.pin(vertex, point.z, tolerance)?;
            }
            if let Some(before) = before.replace(vertex) {
                self.insert_segment(Segment { ends: [before, vertex], profile })?;
            }
        }
        Ok(())
    }

    /// Leads a fixed edge through a line's vertex if it misses that only by rounding, as at a T-junction.
    fn join_passing_edge(&mut self, vertex: u32, z: f64, profile: Profile) -> Result<(), TerrainError> {
        if !self.has_faces() {
            return Ok(());
        }
        let at = self.topology.xy(vertex);
        let mut opposite = self.topology.around(vertex).map(|edge| self.ends_of(edge));
        let passing = opposite.find(|&ends| self.constraints.is_fixed(ends) && self.course(ends).passes(at));
        drop(opposite);
        let Some(edge) = passing else { return Ok(()) };
        if self.constraints.has_heights(edge) {
            let height = self.height_along(edge, at);
            if let Profile::Line(tolerance) = profile {
                agree(at, [height, z], tolerance)?;
            }
            self.pin(vertex, height, f64::INFINITY)?;
        }
        let released = self.release(edge);
        self.insert_segments(released.halves(vertex).into())
    }

    fn ends_of(&self, edge: HalfEdge) -> [u32; 2] {
        let [_, from, to] = self.vertices_of(edge);
        [from, to]
    }

    /// Segments on the one line of a terrain without triangles can only overlap, and then the earliest counts.
    fn insert_waiting_segments(&mut self) -> Result<(), TerrainError> {
        if !self.has_faces() || self.constraints.waiting.is_empty() {
            return Ok(());
        }
        let waiting = std::mem::take(&mut self.constraints.waiting).into_iter().rev();
        let lenient = waiting.map(|segment| match segment.profile {
            Profile::Line(_) => Segment { profile: Profile::ACCEPTED, ..segment },
            Profile::Ground => segment,
        });
        self.insert_segments(lenient.collect())
    }

    /// Adds a checked point, unless a vertex has its x and y, and tells `removed` of each face that it ends.
    pub(super) fn place(&mut self, point: Vec3, removed: impl FnMut(u32, &Face)) -> Placed {
        let xy = point.xy();
        let mut new = Vertex { xy, z: point.z, face: 0, rank: self.vertex_count() as u32 };
        let home = self.has_faces().then(|| self.seek(xy));
        let earlier = match home {
            Some(home) => self.topology.corner_at(home, xy),
            None => self.add_to_line(new),
        };
        if let Some(vertex) = earlier {
            return Placed { vertex, is_new: false };
        }
        if let Some(home) = home {
            let lies_on = |&[from, to]: &[u32; 2]| {
                from != INFINITE && to != INFINITE && orient(self.topology.xy(from), self.topology.xy(to), xy) == 0.0
            };
            let mut sides = (0..3).map(|corner| self.ends_of(HalfEdge::new(home, corner)));
            let split = sides.find(|&ends| self.constraints.is_fixed(ends) && lies_on(&ends));
            let vertex = self.topology.vertices.len();
            if let Some(ends) = split {
                if self.constraints.has_heights(ends) {
                    new.z = self.height_along(ends, xy);
                    self.constraints.pin(vertex);
                }
                let halves = self.constraints.release(ends).halves(vertex);
                halves.into_iter().for_each(|half| self.constraints.fix(half));
            }
            let Self { topology, constraints, hints, .. } = self;
            topology.push(new);
            hints.get_mut().into_iter().for_each(|hints| hints.record(vertex, 1, &topology.vertices));
            let fresh = topology.faces.extend_by(2);
            topology.link_within::<false>(vertex, home, fresh, |ends| constraints.is_fixed(ends), removed);
        }
        self.bounds = self.bounds.including(new.position());
        Placed { vertex: self.vertex_count() as u32, is_new: true }
    }

    /// Inserts a checked point among fixed edges, and returns whether it made a vertex.
    #[inline(never)]
    pub(super) fn insert_constrained(
        &mut self,
        point: Vec3,
        removed: impl FnMut(u32, &Face),
    ) -> Result<bool, TerrainError> {
        let Placed { vertex, is_new } = self.place(point, removed);
        if !is_new {
            self.merge_repeat(vertex, point.z);
        }
        self.insert_waiting_segments().map(|()| is_new)
    }

    /// As [`extend`](Self::extend), for checked points among fixed edges.
    pub(super) fn extend_constrained(&mut self, mut points: &[Vec3]) -> Result<usize, TerrainError> {
        let before = self.vertex_count();
        let are_few = points.len() <= self.constraints.count();
        while let Some((&first, rest)) = points.split_first().filter(|_| are_few || !self.has_faces()) {
            self.insert(first)?;
            points = rest;
        }
        if !points.is_empty() {
            let released = self.constraints.edges().into_iter().map(|edge| self.release(edge)).collect();
            self.extend(points)?;
            self.insert_segments(released)?;
        }
        Ok(self.vertex_count() - before)
    }
}
