//! The filter's steps on one block, in metres.

use super::densify::{PlaneOffset, densify};
use super::noise::find_noise;
use super::opening::find_objects;
use super::patches::{Role, roles};
use super::raster::Cells;
use super::{GroundFilter, PointClass};
use crate::geom::{Aabb, Vec3};
use crate::terrain::delaunay::Probe;

/// Ground lies at most so many metres above the mesh, and more by this share of the points' spacing, of which only so
/// many metres count. On a slope, its rise over so many cells is added.
const THICKNESS: f64 = 0.15;
const THICKNESS_PER_SPACING: f64 = 0.25;
const WIDEST_SPACING: f64 = 1.2;
const SLOPE_RUN: f64 = 0.5;
/// Steeper triangles are walls, whose points are no ground.
const WALL: f64 = 4.0;
/// A point that lies so many metres lower than ground may is noise.
const BURIED: f64 = 1.0;
/// The frame has a vertex at every so many cells, and stands so many outside them.
const FRAME_STEP: usize = 4;
const FRAME_GAP: f64 = 2.0;

/// The classes of the first `own` points. The others only have a say.
pub(super) fn classify(mut points: Vec<Vec3>, own: usize, filter: &GroundFilter) -> Vec<PointClass> {
    let bounds = Aabb::around(points.iter().copied());
    let origin = Vec3 { z: points[0].z, ..bounds.min };
    points.iter_mut().for_each(|point| *point -= origin);
    let cells = Cells::new(filter.cell, bounds.size());
    let mut classes = find_noise(&points, cells, bounds.size());

    let order = by_cell(&points, &classes, cells);
    let mut lowest = vec![Vec3::splat(f64::INFINITY); cells.count()];
    for &index in &order {
        let point = points[index as usize];
        let lowest = &mut lowest[cells.of(point)];
        if (point.z, point.x, point.y) < (lowest.z, lowest.x, lowest.y) {
            *lowest = point;
        }
    }
    let mut heights: Vec<f32> = lowest.iter().map(|point| point.z as f32).collect();
    cells.fill(&mut heights);
    let mut seeds = Vec::new();
    let mut candidates = Vec::new();
    let roles = roles(cells, &heights, &find_objects(cells, &heights));
    for ((point, role), height) in lowest.into_iter().zip(roles).zip(&mut heights) {
        *height = if role == Role::Seed { point.z as f32 } else { f32::INFINITY };
        match role {
            Role::Seed if point.z.is_finite() => seeds.push(point),
            Role::Candidate if point.z.is_finite() => candidates.push(point),
            _ => {}
        }
    }
    cells.fill(&mut heights);
    let ground = densify(seeds, &frame(cells, &heights), candidates, cells.side);

    let thickness = THICKNESS + THICKNESS_PER_SPACING * filter.spacing.min(WIDEST_SPACING);
    let mut probe = Probe::new(&ground);
    for index in order.into_iter().map(|index| index as usize).filter(|&index| index < own) {
        let point = points[index];
        let Some(triangle) = probe.triangle(point.x, point.y) else { continue };
        let PlaneOffset { above, slope } = PlaneOffset::new(triangle, point);
        let allowed = thickness + SLOPE_RUN * cells.side * slope.min(WALL);
        if triangle.0.iter().all(|corner| point.z < corner.z - allowed - BURIED) {
            classes[index] = PointClass::LowNoise;
        } else if above <= allowed {
            classes[index] = PointClass::Ground;
        }
    }
    classes.truncate(own);
    classes
}

/// The points that are no noise, cell by cell.
fn by_cell(points: &[Vec3], classes: &[PointClass], cells: Cells) -> Vec<u32> {
    let sound = || (0..points.len()).filter(|&index| classes[index] == PointClass::Other);
    let mut next = vec![0u32; cells.count() + 1];
    sound().for_each(|index| next[cells.of(points[index]) + 1] += 1);
    (0..cells.count()).for_each(|cell| next[cell + 1] += next[cell]);
    let mut order = vec![0; next[cells.count()] as usize];
    for index in sound() {
        let next = &mut next[cells.of(points[index])];
        order[*next as usize] = index as u32;
        *next += 1;
    }
    order
}

/// Vertices around all cells, at the heights of the nearest ones, so that every point has a triangle under it.
fn frame(cells: Cells, heights: &[f32]) -> Vec<Vec3> {
    let steps = |count: usize| (0..count).step_by(FRAME_STEP).chain([count - 1]);
    let gap = FRAME_GAP + 0.5;
    let mut frame = Vec::new();
    let mut add = |[column, row]: [usize; 2], [east, north]: [f64; 2]| {
        let [x, y] = [column as f64 + east, row as f64 + north].map(|steps| (steps + 0.5) * cells.side);
        frame.extend(Some(Vec3::new(x, y, heights[row * cells.columns + column].into())).filter(|at| at.is_finite()));
    };
    for column in steps(cells.columns) {
        add([column, 0], [0.0, -gap]);
        add([column, cells.rows - 1], [0.0, gap]);
    }
    for row in steps(cells.rows) {
        add([0, row], [-gap, 0.0]);
        add([cells.columns - 1, row], [gap, 0.0]);
    }
    frame
}
