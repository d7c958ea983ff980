//! Vertices that have taken the wrong side, or another face or a stray point for their own, as their neighbours show.

use super::deviation::Across;
use super::matching::NEARER;
use super::points::Points;
use super::regions::{regions, vertex_areas};
use super::survey::Survey;
use crate::geom::{Aabb, Vec3};

/// A distance changes no faster than the place does. That to a cloud's planes may, by about this factor.
const STEEPEST: f64 = 1.5;
/// Up to so many points are strays if each stands for this many times the usual area.
const FEW: usize = 6;
const WIDE: f64 = 3.0;

fn uncovered(vertices: impl Iterator<Item = usize>, deviations: &[f64]) -> Vec<(usize, Across)> {
    vertices.map(|vertex| (vertex, Across::Unmatched(deviations[vertex].abs()))).collect()
}

/// The vertices beyond the tolerance whose deviation no more of their neighbours allow than rule out.
pub(super) fn outvoted(survey: &Survey, tolerance: f64) -> Vec<(usize, Across)> {
    let deviations = survey.deviations();
    let vertices = survey.mesh.vertices();
    let is_beyond = |vertex: usize| deviations[vertex].abs() > tolerance;
    let mut votes = vec![0i32; deviations.len()];
    for face in survey.mesh.faces() {
        let [a, b, c] = face.map(|corner| corner as usize);
        for [own, next] in [[a, b], [b, c], [c, a]].into_iter().filter(|edge| is_beyond(edge[0])) {
            let excess = (deviations[own] - deviations[next]).abs() - tolerance;
            let room = STEEPEST * vertices[own].distance(vertices[next]);
            votes[own] += i32::from(excess <= room) - i32::from(excess > room);
        }
    }
    uncovered((0..votes.len()).filter(|&vertex| is_beyond(vertex) && votes[vertex] <= 0), &deviations)
}

/// The regions beyond the tolerance that are too narrow for their depth, and lead only to where another part is nearer.
pub(super) fn specks(survey: &Survey, tolerance: f64) -> Vec<(usize, Across)> {
    let deviations = survey.deviations();
    let point = |vertex: usize| survey.mesh.vertices()[vertex];
    let leads_elsewhere = |&vertex: &usize| {
        let Some(way) = survey.across[vertex].way() else { return false };
        survey.reference.bvh.nearest(point(vertex) + way, way.length() / NEARER).is_some()
    };
    let is_speck = |region: &Vec<usize>| {
        let width = Aabb::around(region.iter().map(|&vertex| point(vertex))).size().length();
        let depth = region.iter().map(|&vertex| deviations[vertex].abs()).fold(0.0, f64::max);
        width < 2.0 * (depth - tolerance) && region.iter().all(leads_elsewhere)
    };
    let is_beyond: Vec<bool> = deviations.iter().map(|deviation| deviation.abs() > tolerance).collect();
    uncovered(regions(&survey.mesh, &is_beyond).into_iter().filter(is_speck).flatten(), &deviations)
}

/// The regions beyond the tolerance that lead to only a few of a cloud's points, each of which stands for a wide area.
/// Those are strays in a gap.
pub(super) fn lone(survey: &Survey, points: Points, tolerance: f64) -> Vec<(usize, Across)> {
    let deviations = survey.deviations();
    let areas = vertex_areas(&survey.mesh);
    let usual_area = points.surface.area() / points.tree.order().len() as f64;
    // Far beside a stray, the nearest point is one on the rim of the gap.
    let point_of = |&vertex: &usize| {
        let way = survey.across[vertex].way()?;
        let end = survey.mesh.vertices()[vertex] + way;
        let point = points.surface.nearest(end, f64::INFINITY)?.surfel.point;
        ((point - end).dot(way).abs() < way.length_squared() / 2.0).then_some(point)
    };
    let is_lone = |region: &Vec<usize>| {
        let area: f64 = region.iter().map(|&vertex| areas[vertex]).sum();
        let mut found = Vec::new();
        let is_still_few = |point: Vec3| {
            found.extend((!found.contains(&point)).then_some(point));
            found.len() <= FEW && WIDE * usual_area * (found.len() as f64) < area
        };
        region.iter().filter_map(point_of).all(is_still_few) && !found.is_empty()
    };
    let is_beyond: Vec<bool> = deviations.iter().map(|deviation| deviation.abs() > tolerance).collect();
    uncovered(regions(&survey.mesh, &is_beyond).into_iter().filter(is_lone).flatten(), &deviations)
}
