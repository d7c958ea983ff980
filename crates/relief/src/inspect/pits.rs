//! Steep pits and bosses in a cloud. The closest point to a place over one is on its lip, as it is over a gap in the
//! scan. But a gap has no points under it, so the floor is sought along the normal.

use rayon::prelude::*;

use super::deviation::{Across, next_face};
use super::matching::NEARER;
use super::points::{CHANCE, Points};
use super::survey::Survey;
use crate::align::surface::{ScanSurface, Surfel};
use crate::geom::Vec3;
use crate::index::PointTree;

/// The most steps along a normal. Beside an upright side they are short, and may run out.
const STEPS: usize = 40;
/// A floor lies within this cosine of the place over it, and so do the lips.
pub(super) const LEVEL: f64 = 0.3;
/// A place is among the points if one is within this share of a neighbourhood's radius, as on the crest of a thread.
const APART: f64 = 0.4;
/// No lip is sought beyond this share of the reference's size.
const WIDEST: f64 = 0.1;

/// The vertices that were not covered, but have a floor and lips on both sides.
pub(super) fn find(survey: &Survey, points: Points) -> Vec<(usize, Across)> {
    let cloud = points.surface;
    let vertices = survey.mesh.vertices();
    let (covered, others): (Vec<usize>, Vec<usize>) =
        (0..vertices.len()).partition(|&vertex| survey.across[vertex].deviation().is_some());
    let tree = PointTree::new(&Vec::from_iter(covered.iter().map(|&vertex| vertices[vertex])));
    let over_floor = |vertex: usize| {
        let (point, normal) = (vertices[vertex], survey.normals[vertex]);
        let lip_near = |place: Vec3, reach: f64| {
            let lip = covered[tree.order()[tree.nearest(place, reach)?] as usize];
            // At an edge, a vertex's normal leans toward a face that its points do not lie on.
            let is_along = cloud.nearest(vertices[lip], f64::INFINITY)?.surfel.normal.dot(normal).abs() > LEVEL;
            (is_along && survey.normals[lip].dot(normal) > LEVEL).then_some(vertices[lip])
        };
        let (gap, closest) = points.gap_at(point, WIDEST * survey.reference.size())?;
        if gap < APART {
            return None;
        }
        let from_lip = point - lip_near(point, WIDEST * survey.reference.size())?;
        let depth = [-1.0, 1.0].into_iter().find_map(|side| {
            let (length, floor) = floor_along(survey, cloud, point, normal * side)?;
            let facing = floor.normal * floor.normal.dot(normal).signum();
            let nearer = survey.reference.bvh.nearest(floor.point, length / NEARER);
            let is_own = nearer
                .is_none_or(|nearer| !survey.other.is_match(survey.reference, &nearer, floor.point, facing, length));
            let is_swept = || is_swept_from_aside(survey, points, point + normal * (side * length / 2.0), length);
            let is_glimpse = gap < CHANCE && runs_on(points, floor, point + normal * (side * length), closest - point);
            (is_own && !is_glimpse && !is_swept()).then_some(length * side)
        })?;
        // A place that is further from a lip than from the floor is covered as it is.
        let reach = depth.abs() + 2.0 * survey.pitch;
        lip_near(point + from_lip.normalized()? * reach, reach)?;
        Some((vertex, Across::Covered(normal * depth, closest.distance(point).min(depth.abs()) * depth.signum())))
    };
    others.into_par_iter().filter_map(over_floor).collect()
}

/// Whether a floor runs on from `end` to well under the lip, which lies `to_lip` aside. That of a pit ends there.
fn runs_on(points: Points, floor: Surfel, end: Vec3, to_lip: Vec3) -> bool {
    let gap = to_lip.length();
    let aside = (to_lip - floor.normal * floor.normal.dot(to_lip)).normalized();
    let reach = 1.5 * gap;
    aside.is_some_and(|aside| points.distance(end + aside * (2.0 * reach), reach) < reach)
}

/// Whether the `middle` of a way lies close under another face that has changed. At an edge, that has the volume.
fn is_swept_from_aside(survey: &Survey, points: Points, middle: Vec3, length: f64) -> bool {
    let reach = length / (2.0 * NEARER);
    let Some(nearest) = survey.reference.bvh.nearest(middle, reach) else { return false };
    let away = (middle - nearest.point).normalized();
    let opposite = away.and_then(|away| Some(middle + away * next_face(survey.reference, middle, away, reach)?));
    let has_changed = |aside: Vec3| (aside.distance(middle)..reach).contains(&points.distance(aside, reach));
    [nearest.point].into_iter().chain(opposite).any(has_changed)
}

/// How far a ray goes to a sheet of points, and the point there. It does not pass through the reference.
fn floor_along(survey: &Survey, cloud: &ScanSurface, point: Vec3, direction: Vec3) -> Option<(f64, Surfel)> {
    let size = survey.reference.size();
    let end = next_face(survey.reference, point, direction, size).unwrap_or(size);
    let mut along = 0.0;
    for _ in 0..STEPS {
        let place = point + direction * along;
        let foot = cloud.nearest(place, end - along)?;
        let Surfel { point: nearest, normal, is_flat, .. } = foot.surfel;
        let length = (nearest - point).dot(normal) / direction.dot(normal);
        let meets = is_flat && direction.dot(normal).abs() > LEVEL && (foot.leeway..end).contains(&length);
        if meets && nearest.distance(point + direction * length) <= foot.leeway {
            return Some((length, foot.surfel));
        }
        along = Some(along + nearest.distance(place).max(foot.leeway)).filter(|&along| along < end)?;
    }
    None
}
