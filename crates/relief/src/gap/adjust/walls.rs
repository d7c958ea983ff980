//! Finding the walls that a step would leave too thin, or go through.
//!
//! The rays that start on a face are quick to find, and those that end on it slow. But each of those starts on some
//! face nearby, so they are sought only around a face that stays and has a thin ray of its own.

use rayon::prelude::*;

use super::limits::Limits;
use super::surface::Surface;
use crate::geom::Mesh;
use crate::index::Bvh;
use crate::query::self_intersection::{bend, cross, faces_crossing};
use crate::query::thickness::{Rays, Thickness, thickness};

/// Two faces are the sides of one wall if the cosine between their normals is less than this, that of 155°.
const OPPOSITE: f64 = -0.906;

/// The faces on the other side that a face newly crosses where the vertices are as `trial` has them. Without a least
/// thickness, also the one that it leaves less than a skin to.
pub(super) fn collisions(surface: &Surface, trial: &Bvh, face: usize, limits: &Limits) -> Vec<usize> {
    let before = |face: usize| surface.triangle(face, &surface.positions);
    let after = |face: usize| trial.mesh().triangle(face);
    let may_overlap = |other: usize| surface.shells_overlap(surface.shell(face), surface.shell(other));
    let tolerance = limits.tolerances.touching / 4.0;
    let mut others = Vec::new();
    faces_crossing(trial, &after(face), tolerance, |other| {
        let other = other as usize;
        if !cross(&before(face), &before(other), tolerance) && !may_overlap(other) {
            others.push(other);
        }
    });
    if limits.min_thickness().is_none() {
        let too_thin = thickness(trial, face, Rays::StartingOrEnding, limits.tolerances.skin / 2.0).filter(|wall| {
            let behind = wall.behind as usize;
            bend(&after(face), &after(behind)) < OPPOSITE
                && thickness(surface.bvh(), face, Rays::StartingOrEnding, wall.distance + tolerance).is_none()
                && !may_overlap(behind)
        });
        others.extend(too_thin.map(|wall| wall.behind as usize));
    }
    others
}

/// Moving faces, each with a ray that is shorter than `least` where the vertices are as `trial` has them. There are
/// none only if no such ray starts or ends on a moving face. Only rays near the `changed` faces are looked at.
pub(super) fn thin_walls(surface: &Surface, trial: &Bvh, changed: &[usize], least: f64) -> Vec<(usize, Thickness)> {
    let moves = |face: usize| trial.mesh().triangle(face) != surface.triangle(face, &surface.positions);
    let thin = |faces: Vec<usize>, rays: Rays| -> Vec<(usize, Thickness)> {
        faces.into_par_iter().filter_map(|face| Some((face, thickness(trial, face, rays, least)?))).collect()
    };
    let starting = thin(faces_near(trial.mesh(), changed, least), Rays::Starting);
    let (mut walls, staying): (Vec<_>, Vec<_>) = starting.into_iter().partition(|&(face, _)| moves(face));
    let staying: Vec<usize> = staying.into_iter().map(|(face, _)| face).collect();
    let mut in_doubt = faces_near(trial.mesh(), &staying, least);
    in_doubt.retain(|&face| moves(face) && walls.binary_search_by_key(&face, |wall| wall.0).is_err());
    walls.extend(thin(in_doubt, Rays::StartingOrEnding));
    walls
}

/// The faces that may be within `distance` of the `chosen` ones, in order.
fn faces_near(mesh: &Mesh, chosen: &[usize], distance: f64) -> Vec<usize> {
    if chosen.is_empty() {
        return Vec::new();
    }
    let faces = chosen.iter().map(|&face| mesh.faces()[face]).collect();
    let chosen = Bvh::new(Mesh::trusted(mesh.vertices().to_vec(), faces));
    let is_near = |&face: &usize| {
        let bounds = mesh.triangle(face).bounds();
        chosen.reaches(bounds.center(), bounds.size().length() / 2.0 + distance)
    };
    (0..mesh.faces().len()).into_par_iter().filter(is_near).collect()
}
