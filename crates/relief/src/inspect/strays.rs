//! Vertices that have taken the wrong side, or another face for their own, as their neighbours show.

use super::survey::Survey;

/// A distance changes no faster than the place does. That to a cloud's planes may, by about this factor.
const STEEPEST: f64 = 1.5;

/// The vertices beyond the tolerance whose deviation no more of their neighbours allow than rule out.
pub(super) fn find(survey: &Survey, tolerance: f64) -> Vec<usize> {
    let deviations: Vec<f64> = survey.across.iter().map(|across| across.deviation().unwrap_or(f64::NAN)).collect();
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
    (0..votes.len()).filter(|&vertex| is_beyond(vertex) && votes[vertex] <= 0).collect()
}
