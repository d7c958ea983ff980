//! Where the surface is nearer to another part than the clearance, at any moment of the motion.
//!
//! Vertices are measured first, by their signed distance. Faces that those leave in doubt are then measured against the
//! other part's faces, because its peaks and edges fall between vertices.
//!
//! An overlap that may stay is measured on an inset of the surface, moved in by that depth. If the inset is clear of
//! the other part, no point of either lies deeper in the other.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::options::Tolerances;
use super::surface::Surface;
use super::violations::{Kind, Violation, Witness};
use crate::gap::{GapError, Study};
use crate::geom::{Mesh, Triangle, Vec3};
use crate::motion::Carry;
use crate::progress::{Progress, report};
use crate::query::distance::intervals;
use crate::query::face_pair::Approach;
use crate::query::proximity::ProximitySearch;
use crate::query::signed_distance::signed_distances;
use crate::query::{MeshPair, PreparedMesh};

/// A face with a corner that is short by this share of its length will move anyway, and is measured after that.
const PLAINLY_SHORT: f64 = 0.25;

/// What a search of some faces found.
#[derive(Default)]
pub(super) struct Findings<'a> {
    pub violations: Vec<Violation<'a>>,
    /// The faces that violate, or have a corner that does.
    pub faces: Vec<usize>,
    /// The faces that were left out, and still have to be measured.
    pub put_off: Vec<usize>,
}

/// The search for violations.
pub(super) struct Inspection<'a> {
    /// The opposing part and the neighbours.
    pub obstacles: Vec<&'a Study>,
    pub clearance: f64,
    /// No vertex lies deeper than this in an obstacle.
    pub depth: f64,
    pub tolerances: Tolerances,
    pub progress: Progress<'a>,
}

/// Some faces as a mesh of their own.
struct Patch {
    mesh: PreparedMesh,
    /// The surface's vertex for each of its own.
    vertices: Vec<usize>,
}

impl<'a> Inspection<'a> {
    /// Measures `faces`. If a vertex is found short, those no longer than `put_off_below` wait for the next search.
    /// Places with a vertex that `was_short` have to keep a reserve for rounding.
    pub fn search(
        &self,
        surface: &Surface,
        faces: &[usize],
        put_off_below: f64,
        was_short: &[bool],
    ) -> Result<Findings<'a>, GapError> {
        let mut found = Findings::default();
        let Some(patch) = self.patch(surface, faces) else { return Ok(found) };
        for obstacle in &self.obstacles {
            self.search_vertices(&patch, obstacle.pair(), was_short, &mut found.violations)?;
        }
        let mut shortfalls = vec![0.0f64; surface.positions.len()];
        for &Violation { corners: [vertex, ..], shortfall, .. } in &found.violations {
            shortfalls[vertex] = shortfalls[vertex].max(shortfall);
        }
        let mut in_doubt = Vec::new();
        for &face in faces {
            let shortfall = surface.corners(face).map(|vertex| shortfalls[vertex]).into_iter().fold(0.0, f64::max);
            let length = surface.triangle(face, &surface.positions).longest_edge();
            if shortfall > 0.0 {
                found.faces.push(face);
            }
            let can_wait =
                shortfall > PLAINLY_SHORT * length || (length <= put_off_below && !found.violations.is_empty());
            if can_wait { &mut found.put_off } else { &mut in_doubt }.push(face);
        }
        let patch = if found.put_off.is_empty() { Some(patch) } else { self.patch(surface, &in_doubt) };
        let known = found.violations.len();
        if let Some(patch) = patch {
            for obstacle in &self.obstacles {
                self.search_faces(&patch, obstacle.pair(), was_short, &mut found.violations)?;
            }
        }
        for violation in &found.violations[known..] {
            found.faces.extend(faces_with(surface, violation.corners));
        }
        Ok(found)
    }

    /// `None` if the faces have no area.
    fn patch(&self, surface: &Surface, faces: &[usize]) -> Option<Patch> {
        let is_whole =
            faces.len() == surface.part.mesh().faces().len() && surface.positions == surface.part.mesh().vertices();
        if is_whole && self.clearance >= 0.0 {
            return Some(Patch { mesh: surface.part.clone(), vertices: (0..surface.positions.len()).collect() });
        }
        let mut vertices = Vec::new();
        let mut own = vec![u32::MAX; surface.positions.len()];
        let mut adopt = |vertex: usize| {
            if own[vertex] == u32::MAX {
                own[vertex] = vertices.len() as u32;
                vertices.push(vertex);
            }
            own[vertex]
        };
        let faces = faces.iter().map(|&face| surface.corners(face).map(&mut adopt)).collect();
        let inset = |&vertex: &usize| match self.clearance < 0.0 {
            true => {
                surface.positions[vertex]
                    + surface.area_normal(vertex).normalized().unwrap_or_default() * self.clearance
            }
            false => surface.positions[vertex],
        };
        let mesh = PreparedMesh::new(&Mesh::trusted(vertices.iter().map(inset).collect(), faces)).ok()?;
        Some(Patch { mesh: mesh.opened(), vertices })
    }

    /// The distance below which a place violates. One that always kept the clearance to within rounding is left alone.
    fn threshold(&self, was_short: bool) -> f64 {
        let clearance = self.clearance.max(0.0);
        match was_short {
            true => clearance + self.tolerances.rounding,
            false if clearance == 0.0 => -self.tolerances.touching,
            false => clearance - (self.tolerances.touching / 8.0).min(clearance / 1e3),
        }
    }

    fn search_vertices(
        &self,
        patch: &Patch,
        obstacle: MeshPair<'a>,
        was_short: &[bool],
        violations: &mut Vec<Violation<'a>>,
    ) -> Result<(), GapError> {
        let clearance = self.threshold(true);
        let pair = MeshPair { fixed: &patch.mesh, ..obstacle };
        for (own, signed) in signed_distances(pair, clearance, Some(self.depth), self.progress)? {
            let vertex = patch.vertices[own as usize];
            if signed.distance < self.threshold(was_short[vertex]) {
                let witness = Witness { obstacle, parameter: signed.parameter, clearance };
                violations.push(Violation {
                    corners: [vertex; 3],
                    shortfall: clearance - signed.distance,
                    away: -signed.direction,
                    kind: Kind::Vertex(patch.mesh.mesh().vertices()[own as usize], witness),
                });
            }
        }
        Ok(())
    }

    fn search_faces(
        &self,
        patch: &Patch,
        obstacle: MeshPair<'a>,
        was_short: &[bool],
        violations: &mut Vec<Violation<'a>>,
    ) -> Result<(), GapError> {
        let pair = MeshPair { fixed: &patch.mesh, ..obstacle };
        let sweep = ProximitySearch::new(pair);
        let limit = self.threshold(true) + self.tolerances.touching;
        let keep_worst = |worst: &mut BTreeMap<u32, Violation<'a>>, face: u32, violation: Violation<'a>| {
            if worst.get(&face).is_none_or(|known| known.shortfall < violation.shortfall) {
                worst.insert(face, violation);
            }
        };
        let search = |interval| {
            report(self.progress, 0.0)?;
            let mut worst = BTreeMap::new();
            let _ = sweep.each(interval, 0.0, &mut { limit }, &mut |mut faces, approach| {
                faces.rotate_left(usize::from(obstacle.trajectory.carry == Carry::Fixed));
                let corners = patch.mesh.mesh().faces()[faces[0] as usize].map(|own| patch.vertices[own as usize]);
                let threshold = self.threshold(corners.iter().any(|&vertex| was_short[vertex]));
                if approach.crossing || approach.distance < threshold {
                    keep_worst(&mut worst, faces[0], self.violation(patch, obstacle, faces, corners, approach));
                }
                Some(limit)
            });
            Ok(worst)
        };
        let found = intervals(pair).into_par_iter().with_max_len(1).map(search);
        let mut worst = BTreeMap::new();
        for (face, violation) in found.collect::<Result<Vec<_>, GapError>>()?.into_iter().flatten() {
            keep_worst(&mut worst, face, violation);
        }
        violations.extend(worst.into_values());
        Ok(())
    }

    /// `faces` are that of the patch and that of the obstacle.
    fn violation(
        &self,
        patch: &Patch,
        obstacle: MeshPair<'a>,
        faces: [u32; 2],
        corners: [usize; 3],
        approach: Approach,
    ) -> Violation<'a> {
        let clearance = self.threshold(true);
        let pose = obstacle.trajectory.pose(approach.parameter);
        let other_normal = pose.rotation.apply(obstacle.moving.normal(faces[1]));
        let own = patch.mesh.mesh().triangle(faces[0] as usize);
        let other = Triangle(obstacle.moving.mesh().triangle(faces[1] as usize).0.map(|corner| pose.apply(corner)));
        let [near, far] = match obstacle.trajectory.carry {
            Carry::Moving => approach.points,
            Carry::Fixed => [pose.apply(approach.points[1]), pose.apply(approach.points[0])],
        };
        if !approach.crossing {
            let is_apart = approach.distance > self.tolerances.touching;
            return Violation {
                corners,
                shortfall: clearance - approach.distance,
                away: if is_apart { (near - far) / approach.distance } else { other_normal },
                kind: Kind::Near(own, other, clearance),
            };
        }
        let depth = |face: &Triangle, under: &Triangle, normal: Vec3| {
            face.0.iter().map(|&corner| normal.dot(under.0[0] - corner)).fold(0.0, f64::max)
        };
        let depth = depth(&own, &other, other_normal).min(depth(&other, &own, patch.mesh.normal(faces[0])));
        Violation {
            corners,
            shortfall: clearance + depth.max(self.tolerances.touching),
            away: other_normal,
            kind: Kind::Crossing(own, Witness { obstacle, parameter: approach.parameter, clearance }),
        }
    }
}

/// The faces that have all these corners.
pub(super) fn faces_with<'a>(surface: &'a Surface, corners: [usize; 3]) -> impl Iterator<Item = usize> + 'a {
    surface
        .faces_around(corners[0])
        .filter(move |&face| corners.iter().all(|corner| surface.corners(face).contains(corner)))
}
