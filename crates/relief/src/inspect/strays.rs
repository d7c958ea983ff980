//! Lone values at the edge of what is covered, where a vertex has taken another face for its own, or the wrong side.

use super::survey::Survey;

/// A distance changes no faster than the place does. That to a cloud's planes may, by about this factor.
const STEEPEST: f64 = 1.5;

/// The vertices beyond the tolerance that are not sound, and have no sound neighbour. One is sound if all its
/// neighbours are covered, with deviations that its own allows.
pub(super) fn find(survey: &Survey, tolerance: f64) -> Vec<usize> {
    let deviations: Vec<f64> = survey.across.iter().map(|across| across.deviation().unwrap_or(f64::NAN)).collect();
    let vertices = survey.mesh.vertices();
    let faces = || survey.mesh.faces().iter().map(|face| face.map(|corner| corner as usize));
    let mut is_sound = vec![true; deviations.len()];
    for [a, b, c] in faces() {
        let agree = |from: usize, to: usize| {
            let excess = (deviations[from] - deviations[to]).abs() - tolerance;
            excess <= 0.0 || excess <= STEEPEST * vertices[from].distance(vertices[to])
        };
        if !(agree(a, b) && agree(b, c) && agree(c, a)) {
            [a, b, c].into_iter().for_each(|corner| is_sound[corner] = false);
        }
    }
    let mut is_borne_out = is_sound.clone();
    for face in faces().filter(|face| face.iter().any(|&corner| is_sound[corner])) {
        face.into_iter().for_each(|corner| is_borne_out[corner] = true);
    }
    (0..deviations.len()).filter(|&vertex| !is_borne_out[vertex] && deviations[vertex].abs() > tolerance).collect()
}
