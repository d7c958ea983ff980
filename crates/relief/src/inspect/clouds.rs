//! The steps that follow the first survey of a cloud, whose planes say nothing of steep or deep changes.

use super::InspectError;
use super::figures::Solid;
use super::points::Points;
use super::survey::Survey;
use super::{far_sides, pits, shafts, skins, soundings, strays, sweeps};
use crate::geom::Vec3;
use crate::progress::Progress;

/// Along the sides of a change the reference is split to this share of the pitch, about the spacing of the points.
const AT_SIDES: f64 = 1.0 / 3.0;

/// Corrects the survey, and returns the steep changes.
pub(super) fn settle(
    survey: &mut Survey,
    points: Points,
    tolerance: f64,
    progress: Progress,
) -> Result<Vec<Solid>, InspectError> {
    survey.replace(skins::find(survey, points, tolerance));
    survey.replace(far_sides::corrections(survey, tolerance));
    let mut sounded = sound(survey, points, tolerance);
    let sides = sides(survey, &sounded, tolerance);
    if !sides.is_empty() {
        survey.split_around(&sides, AT_SIDES * survey.pitch, progress)?;
        survey.replace(skins::find(survey, points, tolerance));
        sounded.extend(sound(survey, points, tolerance));
    }
    survey.replace(strays::specks(survey, tolerance));
    survey.replace(strays::lone(survey, points, tolerance));
    let shafts = shafts::find(survey, points, tolerance);
    sounded.extend(shafts.iter().map(|shaft| shaft.0));
    survey.replace(shafts);
    Ok(sweeps::solids(survey, &sounded, tolerance))
}

/// The `sounded` vertices, which are in order, that have an unchanged neighbour.
fn sides(survey: &Survey, sounded: &[usize], tolerance: f64) -> Vec<Vec3> {
    let is_unchanged =
        |corner: &u32| survey.across[*corner as usize].height().is_some_and(|own| own.abs() <= tolerance);
    let faces = survey.mesh.faces().iter().filter(|face| !sounded.is_empty() && face.iter().any(is_unchanged));
    let corners = faces.flatten().map(|&corner| corner as usize);
    corners
        .filter(|corner| sounded.binary_search(corner).is_ok())
        .map(|corner| survey.mesh.vertices()[corner])
        .collect()
}

fn sound(survey: &mut Survey, points: Points, tolerance: f64) -> Vec<usize> {
    survey.replace(pits::find(survey, points));
    survey.replace(strays::outvoted(survey, tolerance));
    survey.replace(strays::lone(survey, points, tolerance));
    soundings::extend(survey, points, tolerance)
}
