//! Vertices that have taken the wrong side, or another face for their own, as their neighbours show.

use super::deviation::Across;
use super::matching::NEARER;
use super::regions::regions;
use super::survey::Survey;
use crate::geom::Aabb;

/// A distance changes no faster than the place does. That to a cloud's planes may, by about this factor.
const STEEPEST: f64 = 1.5;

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
