//! A cut of which a cloud shows the sides and no floor: a hole right through a wall, or one too deep for the scanner.
//!
//! Nothing lies under it, as under a gap in the scan. But from its lips the points go on down into the part, and the
//! loss is as deep as they go.

use rayon::prelude::*;

use super::deviation::{Across, next_face};
use super::matching::{NEARER, PARALLEL};
use super::points::Points;
use super::regions::{borders, regions};
use super::survey::Survey;
use crate::geom::{Vec3, median};
use crate::index::PointTree;

/// A side has a point that lies beyond the tolerance by this many times the noise.
const INSIDE: f64 = 3.0;
/// It is followed for at most so many steps.
const STEPS: usize = 200;
/// Its points lie about this share of a neighbourhood's radius apart.
const SPACING: f64 = 1.0 / 3.0;
/// At each step it has at least so many in reach. A scanner leaves fewer strays at the rim of a gap.
const FEWEST: usize = 6;
/// It goes further than this share of the radius, by which such a rim may curl.
const CURL: f64 = 0.6;
/// A vertex asks so many of the nearest lips, and takes the median of their depths.
const ASKED: usize = 9;
/// At least this share of a cut's border is lips with sides, where its face goes on.
const ENCLOSED: f64 = 0.7;
/// A face goes on to a neighbour whose normal is within this cosine.
const SMOOTH: f64 = 0.9;

/// The vertices over such cuts, with their ways down.
pub(super) fn find(survey: &Survey, points: Points, tolerance: f64) -> Vec<(usize, Across)> {
    let vertices = survey.mesh.vertices();
    let is_level = |vertex: usize| match survey.across[vertex].height() {
        Some(height) => height.abs() <= tolerance,
        None => {
            points.surface.nearest(vertices[vertex], 0.0).is_some()
                && points.surround(vertices[vertex], survey.normals[vertex], tolerance)
        }
    };
    let is_level: Vec<bool> = (0..vertices.len()).into_par_iter().map(is_level).collect();
    let is_smooth = |&[own, next]: &[usize; 2]| survey.normals[own].dot(survey.normals[next]) > SMOOTH;
    let is_open = |vertex: usize| !is_level[vertex] && survey.across[vertex].deviation().is_none();
    let mut hollows = regions(&survey.mesh, &Vec::from_iter(is_level.iter().map(|is_level| !is_level)));
    hollows.retain(|hollow| hollow.iter().any(|&vertex| is_open(vertex)));
    let edges = borders(&survey.mesh, &hollows).concat();
    let mut lips = Vec::from_iter(edges.into_iter().filter(is_smooth).map(|edge| edge[1]));
    lips.sort_unstable();
    lips.dedup();
    let sides: Vec<f64> =
        lips.par_iter().map(|&lip| side_below(survey, points, lip, tolerance).unwrap_or(0.0)).collect();
    if sides.iter().all(|&depth| depth == 0.0) {
        return Vec::new();
    }

    let tree = PointTree::new(&Vec::from_iter(lips.iter().map(|&lip| vertices[lip])));
    let depth_at = |vertex: usize| {
        let mut nearest = Vec::new();
        tree.several_nearest(vertices[vertex], ASKED, &mut nearest);
        let asked = nearest.iter().map(|&(_, slot)| tree.order()[slot] as usize);
        let own = asked.filter(|&nth| survey.normals[lips[nth]].dot(survey.normals[vertex]) > PARALLEL);
        median(own.map(|nth| sides[nth])).filter(|&depth| depth > 0.0)
    };
    let depths: Vec<Option<f64>> =
        (0..vertices.len()).into_par_iter().map(|vertex| (!is_level[vertex]).then(|| depth_at(vertex))?).collect();
    let is_clear = |(vertex, depth): (usize, &Option<f64>)| {
        let middle = |depth: f64| vertices[vertex] - survey.normals[vertex] * (depth / 2.0);
        depth.is_some_and(|depth| !runs_along_a_face(survey, points, middle(depth), depth, tolerance))
    };
    let patches = regions(&survey.mesh, &depths.par_iter().enumerate().map(is_clear).collect::<Vec<_>>());
    let is_cut = |(patch, border): &(&Vec<usize>, Vec<[usize; 2]>)| {
        let on_face = border.iter().copied().filter(|edge| is_smooth(edge) && depths[edge[1]].is_none());
        on_face.clone().filter(|edge| is_level[edge[1]]).count() as f64 > ENCLOSED * on_face.count() as f64
            && patch.iter().any(|&vertex| is_open(vertex) && points.is_missing(vertices[vertex]))
    };
    let way_down = |&vertex: &usize| {
        let point = vertices[vertex];
        let down = -survey.normals[vertex];
        let depth = depths[vertex]?;
        // The floor may lie where the sides end, unless that is at the back of the wall.
        let wall = next_face(survey.reference, point, down, depth + tolerance);
        let closest = points.distance(point, if wall.is_some() { survey.reference.size() } else { depth });
        Some((vertex, Across::Covered(down * wall.unwrap_or(depth), -closest)))
    };
    let cuts = patches.iter().zip(borders(&survey.mesh, &patches)).filter(is_cut);
    cuts.flat_map(|(patch, _)| patch).filter(|&&vertex| is_open(vertex)).filter_map(way_down).collect()
}

/// Whether the `middle` of a way lies close under another face that has points, and so has any loss there. Only a side
/// between it and a face that is still in place shows a hole.
fn runs_along_a_face(survey: &Survey, points: Points, middle: Vec3, depth: f64, tolerance: f64) -> bool {
    let reach = depth / (2.0 * NEARER);
    survey.reference.bvh.nearest(middle, reach).is_some_and(|face| {
        let has_side = points.distance(middle, face.distance) < face.distance - tolerance;
        let is_in_place = || points.surround(face.point, survey.reference.normal(face.face), tolerance);
        points.distance(face.point, reach) < reach && !(has_side && is_in_place())
    })
}

/// How far points go down steeply into the part from beside a vertex.
fn side_below(survey: &Survey, points: Points, lip: usize, tolerance: f64) -> Option<f64> {
    let top = survey.mesh.vertices()[lip];
    let down = -survey.normals[lip];
    let radius = points.radius_at(top)?;
    let skin = tolerance + INSIDE * points.surface.noise;
    let is_inside = |point: Vec3| {
        let nearest = || survey.reference.bvh.nearest(point, f64::INFINITY);
        (point - top).dot(down) > skin
            && nearest().is_some_and(|nearest| nearest.distance > skin && survey.reference.is_behind(point, &nearest))
    };
    let descend = |&place: &Vec3| {
        let mut steepest = (0.0, None);
        // A lip's vertex is not right over the side.
        let slope = if place == top { 0.3 } else { 1.0 };
        let lead = down * (skin + radius / 2.0);
        let mut count = 0;
        points.tree.within(place + lead, skin + radius, |_, way| {
            let step = lead + way;
            let excess = step.dot(down) - slope * step.cross(down).length();
            if (count < FEWEST || excess > steepest.0) && is_inside(place + step) {
                count += 1;
                if excess > steepest.0 {
                    steepest = (excess, Some(place + step));
                }
            }
        });
        steepest.1.filter(|_| count >= FEWEST)
    };
    let depth = (std::iter::successors(Some(top), descend).skip(1).take(STEPS).last()? - top).dot(down);
    // The last points of a side are too near the back of the wall to be told from it.
    let wall = next_face(survey.reference, top, down, depth + skin + SPACING * radius);
    wall.or((depth > CURL * radius).then_some(depth))
}
