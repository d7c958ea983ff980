//! The gap and load at each vertex of the fixed part.

use rayon::prelude::*;

use super::line::LineCaster;
use super::options::not_negative;
use super::{DistanceMap, Gap, GapError, Maps, Study};
use crate::geom::{Mesh, Vec3};
use crate::mesh::adjacency::VertexFaces;
use crate::progress::Progress;
use crate::progress::report;
use crate::query::signed_distance::{SignedDistance, signed_distances};
use crate::query::{MeshPair, PreparedMesh};

/// What a vertex of the fixed part met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VertexGap {
    /// Its least gap; NaN beyond the reach.
    pub gap: f64,
    /// The direction in which that was found; zero beyond the reach.
    pub direction: Vec3,
    /// The time of that gap; NaN beyond the reach.
    pub t: f64,
    /// Its load at the peak over directions and poses, from 0 to 1.
    pub load: f64,
    /// The mean of its load along the main direction over the motion's time.
    pub mean_load: f64,
}

impl VertexGap {
    pub(super) const FAR: Self = Self { gap: f64::NAN, direction: Vec3::ZERO, t: f64::NAN, load: 0.0, mean_load: 0.0 };
}

/// The faces around a vertex, as they are seen along one direction.
#[derive(Clone, Copy, Default)]
struct Outlook {
    area_normals: Vec3,
    /// The face that looks that way most, its unit normal, and how squarely it looks; zero if none does at all.
    face: u32,
    normal: Vec3,
    squareness: f64,
}

impl Outlook {
    #[inline]
    fn add(&mut self, face: u32, area_normal: Vec3, normal: Vec3, direction: Vec3) {
        self.area_normals += area_normal;
        if normal.dot(direction) >= self.squareness {
            self.face = face;
            self.normal = normal;
            self.squareness = normal.dot(direction);
        }
    }

    /// How squarely the vertex looks along the direction, if it does.
    fn facing(&self, direction: Vec3) -> Option<f64> {
        // On a smooth surface the vertex's own normal is the better one; on a corner it belongs to no face.
        let smooth = self.area_normals.normalized().filter(|normal| normal.dot(self.normal) > 0.85);
        (self.squareness > 0.0).then(|| smooth.map_or(self.squareness, |normal| normal.dot(direction).max(0.0)))
    }
}

/// The value at a point of the fixed part along one map's direction, and whether it lies inside the moving part then.
/// `fan` has the faces that it lies on.
fn along(
    lines: &mut LineCaster,
    map: &DistanceMap,
    corner: Vec3,
    fan: &[u32],
    everywhere: bool,
) -> Option<(VertexGap, bool)> {
    let study = lines.study;
    let frame = map.frame();
    let at = frame.local(corner);
    let direction = frame.axes()[2];
    // The poses to try are the worst of the four cells around it.
    let [column, row] = frame.cell_of(at - Vec3::splat(frame.cell() / 2.0));
    let cells = [[column, row], [column + 1, row], [column, row + 1], [column + 1, row + 1]].map(|cell| {
        let off = |height: f32| (f64::from(height) - at.z).abs();
        map.spans_in(cell).iter().min_by(|a, b| off(a.height).total_cmp(&off(b.height)))
    });
    let mut steps = cells.map(|sample| sample.map(|sample| sample.step).or(everywhere.then_some(0)));
    if steps == [None; 4] {
        return None;
    }
    let mesh = study.fixed.mesh();
    let mut outlook = Outlook::default();
    for &face in fan {
        outlook.add(face, mesh.triangle(face as usize).area_normal(), study.fixed.normal(face), direction);
    }
    let facing = outlook.facing(direction)?;
    let face = outlook.face;
    // Just inside that face, since a line through a corner meets nothing for sure.
    let middle = mesh.triangle(face as usize).centroid();
    let point = corner.lerp(middle, (study.tolerance / corner.distance(middle)).clamp(1e-6, 0.5));
    let at = frame.local(point);
    let mut least = None::<(f64, f64, bool)>;
    let mut own = None;
    steps.sort_unstable();
    for parameter in
        steps.chunk_by(|a, b| a == b).filter_map(|same| same[0]).map(|step| study.trajectory.parameter(step))
    {
        lines.cast_moving(at, study.trajectory.pose(parameter));
        if lines.moving.iter().all(|span| span.low - at.z > map.reach() + frame.cell()) {
            continue;
        }
        let span = *own.get_or_insert_with(|| {
            lines.cast_fixed(at);
            lines.fixed.iter().find(|span| span.face == face || (span.high - at.z).abs() <= study.tolerance).copied()
        });
        if let Some((gap, moving)) = lines.rules.least_gap(&span?, &lines.moving)
            && least.is_none_or(|least| gap < least.0)
        {
            least = Some((gap, parameter, moving.low < at.z && at.z < moving.high));
        }
    }
    let (gap, parameter, inside) = least.filter(|least| least.0 <= map.reach())?;
    let load = study.closeness(gap) * facing;
    let shares = cells
        .iter()
        .flatten()
        .filter(|sample| sample.load > 0.0)
        .map(|sample| f64::from(sample.mean_load / sample.load));
    let (sum, count) = shares.fold((0.0, 0.0), |(sum, count), share| (sum + share, count + 1.0));
    let mean_load = if study.trajectory.is_still() { load } else { load * (sum / f64::max(count, 1.0)).min(1.0) };
    Some((VertexGap { gap, direction, t: study.trajectory.time(parameter), load, mean_load }, inside))
}

impl Study {
    /// Each vertex of the fixed part's least signed distance to the closest point of the moving one, in their order;
    /// NaN beyond `reach`. `gap` is the study's own. [`vertex_gaps`](Self::vertex_gaps) adds direction, time and load.
    pub fn signed_distances(&self, reach: f64, gap: &Gap, progress: Progress) -> Result<Vec<f64>, GapError> {
        not_negative("reach", Some(reach))?;
        let mut distances = vec![f64::NAN; self.fixed.welded.len()];
        for (vertex, signed) in signed_distances(self.pair(), reach, gap.penetration(), progress)? {
            distances[vertex as usize] = signed.distance;
        }
        self.fixed.copy_to_twins(&mut distances);
        Ok(distances)
    }

    /// The value of each vertex of the fixed part, in their order, out to the reach of the main map.
    ///
    /// A vertex takes the gap of the span that ends at it; of several directions, the one of least magnitude; and in an
    /// exact study, its signed distance to the closest point. `maps` and `gap` are the study's own.
    pub fn vertex_gaps(&self, maps: &Maps, gap: &Gap, progress: Progress) -> Result<Vec<VertexGap>, GapError> {
        self.gaps_on(&self.fixed, maps, gap, progress)
    }

    /// The same for the vertices of `surface`, which is the fixed part or some finer pieces of its faces.
    pub(super) fn gaps_on(
        &self,
        surface: &PreparedMesh,
        maps: &Maps,
        gap: &Gap,
        progress: Progress,
    ) -> Result<Vec<VertexGap>, GapError> {
        const RUN: usize = 2048;
        let count = surface.welded.len();
        let mut values = vec![VertexGap::FAR; count];
        if !(self.exact && self.trajectory.is_still()) {
            let fans = VertexFaces::new(surface.mesh());
            let is_whole = std::ptr::eq(surface, &*self.fixed);
            let source = |&piece: &u32| {
                let middle = surface.mesh().triangle(piece as usize).centroid();
                if is_whole {
                    Some(piece)
                } else {
                    self.fixed.bvh.nearest(middle, self.tolerance).map(|near| near.face)
                }
            };
            let fan_of = |vertex: usize, fan: &mut Vec<u32>| {
                fan.clear();
                fan.extend(fans.around(vertex).iter().filter_map(source));
                surface.mesh().vertices()[vertex]
            };
            values.par_chunks_mut(RUN).enumerate().try_for_each(|(run, values)| {
                self.directional(maps, &fan_of, run * RUN, values);
                report(progress, (run * RUN) as f64 / count as f64)
            })?;
        }
        if self.exact {
            let pair = MeshPair { fixed: surface, ..self.pair() };
            let distances = signed_distances(pair, maps.main.reach(), gap.penetration(), progress)?;
            self.make_exact(surface.mesh(), &mut values, &distances);
        }
        surface.copy_to_twins(&mut values);
        Ok(values)
    }

    /// Gives the vertices their signed distances. Only their loads through a motion still come from the maps.
    fn make_exact(&self, mesh: &Mesh, values: &mut [VertexGap], distances: &[(u32, SignedDistance)]) {
        let mut outlooks = vec![Outlook::default(); distances.len()];
        // One more than each vertex's index in `distances`.
        let mut ranks = vec![0u32; values.len()];
        distances.iter().zip(1..).for_each(|(&(vertex, _), rank)| ranks[vertex as usize] = rank);
        for (corners, face) in mesh.faces().iter().zip(0..) {
            let ranks = corners.map(|vertex| ranks[vertex as usize] as usize);
            if ranks != [0; 3] {
                let area_normal = mesh.triangle(face as usize).area_normal();
                let normal = area_normal.normalized().unwrap_or_default();
                for nth in ranks.into_iter().filter_map(|rank| rank.checked_sub(1)) {
                    outlooks[nth].add(face, area_normal, normal, distances[nth].1.direction);
                }
            }
        }
        if !self.trajectory.is_still() {
            values
                .iter_mut()
                .zip(&ranks)
                .filter(|&(_, &rank)| rank == 0)
                .for_each(|(value, _)| *value = VertexGap::FAR);
        }
        for (&(vertex, SignedDistance { distance, direction, parameter }), outlook) in distances.iter().zip(outlooks) {
            let before = values[vertex as usize];
            let facing = outlook.facing(direction).unwrap_or(0.0);
            let load = (self.closeness(distance) * facing).max(before.load);
            let mean_load = if self.trajectory.is_still() { load } else { before.mean_load };
            values[vertex as usize] =
                VertexGap { gap: distance, direction, t: self.trajectory.time(parameter), load, mean_load };
        }
    }

    /// `fan_of` gives a vertex's position, and lists the faces of the fixed part that it lies on.
    fn directional(
        &self,
        maps: &Maps,
        fan_of: &dyn Fn(usize, &mut Vec<u32>) -> Vec3,
        first: usize,
        values: &mut [VertexGap],
    ) {
        let mut lines = LineCaster::new(self, *maps.main.frame());
        let mut fan = Vec::new();
        let mut inside = vec![false; values.len()];
        for (nth, map) in std::iter::once(&maps.main).chain(&maps.projections).enumerate() {
            lines.frame = *map.frame();
            for (vertex, (value, inside)) in (first..).zip(values.iter_mut().zip(&mut inside)) {
                let everywhere = nth == 0 && self.trajectory.is_still();
                let position = fan_of(vertex, &mut fan);
                let Some((found, is_inside)) = along(&mut lines, map, position, &fan, everywhere) else {
                    continue;
                };
                // A slanting line may meet an overlap far from the vertex, which says nothing about it. One that finds
                // the vertex inside outranks any that do not.
                if nth > 0 && found.gap < 0.0 && !is_inside {
                    continue;
                }
                let load = value.load.max(found.load);
                if nth == 0 {
                    *value = found;
                    *inside = is_inside;
                } else if value.gap.is_nan() || (!is_inside, found.gap.abs()) < (!*inside, value.gap.abs()) {
                    *value = VertexGap { mean_load: value.mean_load, ..found };
                    *inside = is_inside;
                }
                value.load = load;
            }
        }
    }
}
