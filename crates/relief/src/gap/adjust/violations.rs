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
use crate::gap::{GapError, Study};
use crate::geom::{Mesh, Triangle, Vec3};
use crate::motion::Carry;
use crate::progress::{Progress, report};
use crate::query::distance::intervals;
use crate::query::face_pair::Approach;
use crate::query::proximity::ProximitySearch;
use crate::query::self_intersection::faces_crossing;
use crate::query::signed_distance::signed_distances;
use crate::query::{MeshPair, PreparedMesh};

/// A face with a corner that is short by this share of its length will move anyway, and is measured after that.
const PLAINLY_SHORT: f64 = 0.25;
/// The first guess at a length takes a move to gain at least this much distance for each unit.
const GRAZING: f64 = 0.3;
/// A corner goes at most this many times as far again as its face would have to go as a whole.
const MAX_LEAD: f64 = 2.0;
/// Lengths are found to this share of themselves.
const PRECISION: f64 = 0.01;

/// The part that a place is too near to, and when.
#[derive(Clone, Copy)]
pub(super) struct Witness<'a> {
    obstacle: MeshPair<'a>,
    parameter: f64,
    /// The distance to reach.
    clearance: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    /// A vertex, measured at this point, is too near or inside.
    Vertex(Vec3, Witness<'a>),
    /// A face, measured as this triangle, passes through the other part's surface.
    Crossing(Triangle, Witness<'a>),
    /// A face, measured as the first triangle, is nearer to the second than this distance.
    Near(Triangle, Triangle, f64),
    /// A face has only to go its shortfall.
    Face,
}

/// A vertex or a face that has to move.
#[derive(Clone, Copy)]
pub(super) struct Violation<'a> {
    /// A face's corners, or a vertex three times.
    pub corners: [usize; 3],
    /// How far it has to go at least.
    pub shortfall: f64,
    /// The unit vector along which it gets clear soonest.
    pub away: Vec3,
    pub kind: Kind<'a>,
}

impl Violation<'_> {
    /// Whether it is inside the other part, or passes through its surface.
    pub fn intersects(&self) -> bool {
        match self.kind {
            Kind::Vertex(_, witness) => self.shortfall > witness.clearance,
            Kind::Crossing(..) => true,
            Kind::Near(..) | Kind::Face => false,
        }
    }

    /// Whether it is clear once its corners have gone so far along `direction`.
    fn is_clear(&self, direction: Vec3, lengths: [f64; 3]) -> bool {
        let moved =
            |face: Triangle, less: f64| Triangle([0, 1, 2].map(|k| face.0[k] + direction * (lengths[k] - less)));
        match self.kind {
            Kind::Vertex(point, witness) => witness.spare(point + direction * lengths[0]) >= 0.0,
            Kind::Crossing(face, Witness { obstacle, parameter, clearance }) => {
                let back = obstacle.trajectory.pose(parameter).inverse();
                let face = Triangle(moved(face, clearance).0.map(|corner| back.apply(corner)));
                let mut crosses = false;
                faces_crossing(&obstacle.moving.bvh, &face, obstacle.tolerance / 2.0, |_| crosses = true);
                !crosses && signed_distance(obstacle.moving, face.centroid()) > -obstacle.tolerance
            }
            Kind::Near(face, other, clearance) => {
                let [near, far] = moved(face, 0.0).closest_points(&other);
                near.distance(far) >= clearance
            }
            Kind::Face => lengths.iter().all(|length| length * self.away.dot(direction) >= self.shortfall),
        }
    }

    /// How far it has to go along `direction`; `None` if `limit` is not enough.
    pub fn length_along(&self, direction: Vec3, limit: f64) -> Option<f64> {
        let guess = self.shortfall / self.away.dot(direction).max(GRAZING);
        if let Kind::Vertex(point, witness) = self.kind
            && guess <= limit
            && witness.spare(point + direction * guess).abs() <= PRECISION * self.shortfall
        {
            return Some(guess);
        }
        // A crossing is tested as if it had gone less by the clearance, so it must go at least that far.
        let start = if let Kind::Crossing(_, witness) = self.kind { witness.clearance } else { 0.0 };
        let is_clear = |length: f64| self.is_clear(direction, [start + length; 3]);
        least_length(guess - start, limit - start, is_clear).map(|length| start + length)
    }

    /// How far each corner has to go, where `length` would do for all and they have `gone` so far already.
    ///
    /// Those that lag go first, as water fills a basin. An edge of the obstacle then widens a hollow, and digs no
    /// trench along its foot.
    pub fn corner_lengths(&self, direction: Vec3, length: f64, gone: [f64; 3]) -> [f64; 3] {
        let last = gone[0].min(gone[1]).min(gone[2]);
        let leads = gone.map(|gone| (gone - last).min(MAX_LEAD * length));
        let greatest = leads[0].max(leads[1]).max(leads[2]);
        let filled = |more: f64| leads.map(|lead| (length + more - lead).max(0.0));
        let is_clear = |more: f64| self.is_clear(direction, filled(more));
        let more = (greatest > 0.0).then(|| least_length(length / 4.0, greatest + PRECISION * length, is_clear));
        more.flatten().map_or([length; 3], filled)
    }
}

impl Witness<'_> {
    /// How much farther than the clearance a point is from the obstacle.
    fn spare(&self, point: Vec3) -> f64 {
        let back = self.obstacle.trajectory.pose(self.parameter).inverse();
        signed_distance(self.obstacle.moving, back.apply(point)) - self.clearance
    }
}

fn signed_distance(part: &PreparedMesh, point: Vec3) -> f64 {
    let part = part.exposed();
    part.bvh.nearest(point, f64::INFINITY).map_or(f64::INFINITY, |nearest| {
        if part.enclosure(point, Some(&nearest)) > 0.5 { -nearest.distance } else { nearest.distance }
    })
}

/// The least length that is clear, by doubling from `guess` and then bisection.
fn least_length(guess: f64, limit: f64, is_clear: impl Fn(f64) -> bool) -> Option<f64> {
    if guess.min(limit) <= 0.0 {
        return None;
    }
    let mut short = 0.0;
    let mut enough = guess.min(limit);
    while !is_clear(enough) {
        if enough >= limit {
            return None;
        }
        short = enough;
        enough = limit.min(2.0 * enough);
    }
    while enough - short > PRECISION * enough && enough > PRECISION * guess {
        let middle = short.midpoint(enough);
        *if is_clear(middle) { &mut enough } else { &mut short } = middle;
    }
    Some(enough)
}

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
