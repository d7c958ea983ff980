//! A pocket in a cloud that leaves only a skin of its wall, thinner than the points lie apart.
//!
//! The planes there are fitted through both the floor and the back, and find one sheet. The points' heights show two.
//! So do those of two scans that were joined badly, but then the sheets do not end where the front's points begin.

use rayon::prelude::*;

use super::deviation::{Across, TOUCHING};
use super::matching::PARALLEL;
use super::points::{HALF, Points, Sectors};
use super::regions::{borders, regions};
use super::survey::Survey;
use crate::geom::Vec3;
use crate::index::PointTree;

/// A plane through two sheets is at least this many times as rough as the cloud's noise.
const ROUGH: f64 = 1.3;
/// Two sheets lie this many of their standard deviations apart. The halves of one lie 2.7 to 3.5 apart.
const APART: f64 = 3.7;
/// They are sought within this many times a neighbourhood's radius, and their deviation is below this share of that.
const WIDER: f64 = 1.4;
const THIN: f64 = 0.08;
/// The lesser has at least this share of the points.
const LESSER: f64 = 0.15;
/// At least this share of a pocket's border has a lip, beyond which there is one sheet. One in a corner has two of four.
const LIPPED: f64 = 0.4;
/// It is sought for so many steps, each of a neighbourhood's radius.
const STEPS: usize = 7;

/// What lies under a vertex.
#[derive(Clone, Copy)]
struct Skin {
    /// The back of the wall, its normal, and how far it is.
    back: Vec3,
    normal: Vec3,
    wall: f64,
    /// How far the cloud's back and the floor lie inside that.
    depths: [f64; 2],
    radius: f64,
}

/// The vertices over such floors, and those on the back, with what lies across from them.
pub(super) fn find(survey: &Survey, points: Points, tolerance: f64) -> Vec<(usize, Across)> {
    let vertices = survey.mesh.vertices();
    let under = |vertex: usize| skin_under(survey, points, vertices[vertex], survey.normals[vertex]);
    let skins: Vec<Option<Skin>> = (0..vertices.len())
        .into_par_iter()
        .map(|vertex| {
            let skin = survey.across[vertex].deviation().is_none().then(|| under(vertex))??;
            (!points.surround(vertices[vertex], survey.normals[vertex], tolerance)).then_some(skin)
        })
        .collect();
    let patches = regions(&survey.mesh, &Vec::from_iter(skins.iter().map(Option::is_some)));
    let is_pocket = |(patch, border): &(&Vec<usize>, Vec<[usize; 2]>)| {
        let middle = patch.iter().map(|&vertex| vertices[vertex]).sum::<Vec3>() / patch.len() as f64;
        let has_lip = |&[own, _]: &[usize; 2]| {
            let step = (vertices[own] - middle).normalized()? * skins[own]?.radius;
            has_lip(survey, points, vertices[own], step, tolerance)
        };
        let is_outlying =
            |&vertex: &usize| skins[vertex].is_some_and(|skin| vertices[vertex].distance(middle) > skin.radius);
        patch.iter().any(is_outlying) && patch.iter().any(|&vertex| points.is_missing(vertices[vertex])) && {
            let answers: Vec<bool> = border.par_iter().filter_map(has_lip).collect();
            answers.iter().filter(|&&answer| answer).count() as f64 > LIPPED * answers.len() as f64
        }
    };
    let pockets = patches.iter().zip(borders(&survey.mesh, &patches)).filter(is_pocket);
    let floors: Vec<(usize, Skin)> =
        pockets.flat_map(|(patch, _)| patch).filter_map(|&vertex| Some((vertex, skins[vertex]?))).collect();
    if floors.is_empty() {
        return Vec::new();
    }

    let backs = PointTree::new(&Vec::from_iter(floors.iter().map(|floor| floor.1.back)));
    let on_back = |vertex: usize| {
        let (_, skin) = floors[backs.order()[backs.nearest(vertices[vertex], survey.pitch)?] as usize];
        let across = Across::Covered(skin.normal * -skin.depths[0], -skin.depths[0]);
        (survey.normals[vertex].dot(skin.normal) > PARALLEL).then_some((vertex, across))
    };
    let on_front = |&(vertex, skin): &(usize, Skin)| {
        let normal = survey.normals[vertex];
        let depth = skin.wall + skin.depths[1] / normal.dot(skin.normal);
        (vertex, Across::Covered(normal * -depth, -points.distance(vertices[vertex], depth)))
    };
    (0..vertices.len()).filter_map(on_back).chain(floors.iter().map(on_front)).collect()
}

/// Whether steps over the reference lead to points on it, with one sheet behind them. `None` if they stay over two.
fn has_lip(survey: &Survey, points: Points, from: Vec3, step: Vec3, tolerance: f64) -> Option<bool> {
    let next = |&(place, _): &(Vec3, Vec3)| {
        let foot = survey.reference.bvh.nearest(place + step, step.length() / 2.0)?;
        Some((foot.point, survey.reference.normal(foot.face)))
    };
    let places = Vec::from_iter(std::iter::successors(Some((from, Vec3::ZERO)), next).skip(1).take(STEPS));
    let is_single = |&(place, normal): &(Vec3, Vec3)| skin_under(survey, points, place, normal).is_none();
    match places.iter().position(|&(place, normal)| points.surround(place, normal, tolerance)) {
        Some(lip) => Some(places.get(lip + 2).is_some_and(is_single)),
        None => places.last().is_none_or(is_single).then_some(false),
    }
}

/// `normal` is the reference's at `point`.
fn skin_under(survey: &Survey, points: Points, point: Vec3, normal: Vec3) -> Option<Skin> {
    let skip = TOUCHING * survey.reference.size();
    let (face, length) = survey.reference.bvh.first_hit(point - normal * skip, -normal, f64::INFINITY)?;
    let wall = skip + length;
    let back = point - normal * wall;
    let normal = Some(survey.reference.normal(face)).filter(|its| its.dot(normal) < -PARALLEL)?;
    let foot = points.surface.nearest(back, 0.0)?;
    if foot.surfel.roughness < ROUGH * points.surface.noise || !foot.is_under(back) {
        return None;
    }
    let radius = points.radius_at(back)?;
    let [right, up] = normal.tangents();
    let mut near = Vec::new();
    points.tree.within(back, WIDER * radius, |_, way| near.push([right, up, -normal].map(|axis| way.dot(axis))));
    near.retain(|point| point[2] < wall / 2.0);
    let depths = two_sheets(near.iter().map(|point| point[2]).collect(), THIN * radius)?;
    // The sheets of a step lie side by side, and those of a fissure beside the back.
    let mut sectors = [Sectors::default(); 2];
    near.iter().for_each(|&[x, y, z]| sectors[usize::from(z > depths[0].midpoint(depths[1]))].add(x, y));
    let is_skin = !sectors.iter().any(|sheet| sheet.has_gap(HALF)) && depths[1] > depths[0].abs();
    is_skin.then_some(Skin { back, normal, wall, depths, radius })
}

/// The means of the lower and the higher values, if those are two groups with a deviation below `thickest`.
fn two_sheets(mut values: Vec<f64>, thickest: f64) -> Option<[f64; 2]> {
    values.sort_by(f64::total_cmp);
    let count = values.len();
    let fewest = ((LESSER * count as f64) as usize).max(3);
    let mean = |group: &[f64]| group.iter().sum::<f64>() / group.len() as f64;
    let split = |at: usize| {
        let groups = [&values[..at], &values[at..]];
        let means = groups.map(mean);
        let squares = (0..count).map(|nth| (values[nth] - means[usize::from(nth >= at)]).powi(2));
        (squares.sum::<f64>() / count as f64, means)
    };
    let (variance, means) = (fewest..=count.checked_sub(fewest)?).map(split).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (variance.sqrt() < thickest.min((means[1] - means[0]) / APART)).then_some(means)
}
