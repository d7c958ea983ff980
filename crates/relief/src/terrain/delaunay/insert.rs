//! Incremental insertion: locate the point, then replace its cavity. Until three points are off one line, they wait.

use super::tin::{Changes, Keep, Terrain, TerrainError, TriangleId, checked, distance_squared, line_key};
use super::topology::{Face, Topology, Vertex};
use crate::geom::Vec3;
use crate::terrain::predicates::orient;

impl Terrain {
    /// Adds a point. Returns `false` if a vertex already has its x and y; [`Keep`] then decides on the height there.
    pub fn insert(&mut self, point: Vec3) -> Result<bool, TerrainError> {
        self.insert_observed(point, |_, _| {})
    }

    /// As [`insert`](Self::insert), and replaces `changes` with the triangles that it removed and added.
    pub fn insert_tracked(&mut self, point: Vec3, changes: &mut Changes) -> Result<bool, TerrainError> {
        changes.clear();
        let had_faces = self.has_faces();
        let kept = self.insert_observed(point, |slot, face| changes.removed.extend(TriangleId::of(slot, face, 0)))?;
        changes.removed.iter_mut().for_each(|id| id.generation = self.constraints.generation(id.slot));
        if kept && had_faces {
            let star = self.topology.around(self.vertex_count() as u32);
            changes.added.extend(star.filter_map(|edge| self.id(edge.face())));
        } else if kept {
            changes.added.extend(self.triangles().map(|(id, _)| id));
        } else if had_faces && self.keep != Keep::First {
            let Vec3 { x, y, .. } = checked(point)?;
            let xy = [x, y];
            let repeated = self.topology.corner_at(self.locate(xy), xy);
            for vertex in repeated.into_iter().filter(|&vertex| self.topology.vertices[vertex].z == point.z) {
                changes.added.extend(self.topology.around(vertex).filter_map(|edge| self.id(edge.face())));
            }
            changes.removed.clone_from(&changes.added);
        }
        Ok(kept)
    }

    #[inline(always)]
    fn insert_observed(&mut self, point: Vec3, removed: impl FnMut(u32, &Face)) -> Result<bool, TerrainError> {
        let point = checked(point)?;
        self.check_room(1)?;
        if self.constraints.are_active() {
            return self.insert_constrained(point, removed);
        }
        let xy = point.xy();
        let rank = self.vertex_count() as u32;
        let home = self.has_faces().then(|| self.seek(xy));
        if let Some(earlier) = self.add(Vertex { xy, z: point.z, face: 0, rank }, home, removed) {
            self.merge_repeat(earlier, point.z);
            return Ok(false);
        }
        self.bounds = self.bounds.including(point);
        Ok(true)
    }

    /// Adds a vertex that lies in the face `home`, or returns the one that is already at its position.
    #[inline(always)]
    fn add(&mut self, vertex: Vertex, home: Option<u32>, removed: impl FnMut(u32, &Face)) -> Option<u32> {
        let Some(home) = home else { return self.add_to_line(vertex) };
        let earlier = self.topology.corner_at(home, vertex.xy);
        if earlier.is_none() {
            let index = self.topology.push(vertex);
            let fresh = self.topology.faces.extend_by(2);
            let vertices = &self.topology.vertices;
            let mut record = || self.hints.get_mut().into_iter().for_each(|hints| hints.record(index, 1, vertices));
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
    pub(super) fn add_to_line(&mut self, vertex: Vertex) -> Option<u32> {
        if let Some(&earlier) = self.line.get(&line_key(vertex.xy)) {
            return Some(earlier);
        }
        let topology = &mut self.topology;
        let index = topology.push(vertex);
        self.hints.get_mut().into_iter().for_each(|hints| hints.record(index, 1, &topology.vertices));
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

    /// Counts a point at the position of `vertex`, and gives the vertex its height if that is the one to keep.
    #[cold]
    pub(super) fn merge_repeat(&mut self, vertex: u32, z: f64) {
        self.note_if_stacked(vertex, z);
        let keep = if self.constraints.is_pinned(vertex) { Keep::First } else { self.keep };
        let vertex = &mut self.topology.vertices[vertex];
        self.repeats.count += 1;
        self.repeats.differing += usize::from(z != vertex.z);
        self.repeats.greatest_difference = self.repeats.greatest_difference.max((z - vertex.z).abs());
        vertex.z = match keep {
            Keep::First => return,
            Keep::Last => z,
            Keep::Lowest => vertex.z.min(z),
            Keep::Highest => vertex.z.max(z),
        };
        self.bounds = self.bounds.including(vertex.position());
    }

    /// Counts a point at the position of `vertex` as stacked if they differ in height by more than the mesh is fine there.
    fn note_if_stacked(&mut self, vertex: u32, z: f64) {
        if self.has_faces() {
            let Topology { vertices, faces, .. } = &self.topology;
            let here = vertices[vertex];
            let neighbours = faces[here.face].corners.into_iter().filter(|&corner| corner != vertex);
            let mut distances = neighbours.map(|corner| distance_squared(vertices[corner].xy, here.xy));
            self.stacked += usize::from(distances.any(|squared| squared < (z - here.z).powi(2)));
        }
    }
}
