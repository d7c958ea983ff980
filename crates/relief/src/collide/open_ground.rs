//! A stride over open ground in closed form, which is what most steps outdoors are.
//!
//! Where a height grid is gentle all around and no obstacle is near, nothing can stop the character, and its feet follow
//! the surface. So it is enough to find the height at which its lower sphere rests at the end of the stride.

use super::body::{Body, Limits};
use super::drop_sphere::Edge;
use super::foothold::gradient_of;
use super::ground::Ground;
use super::queries::Struck;
use super::report::Footing;
use super::shape_cast::{LEEWAY, RESTING_GAP};
use super::stance::Stance;
use super::stepper::{Fence, Workspace};
use super::world::World;
use crate::geom::{Aabb, UpAxis, Vec3};
use crate::terrain::HeightGrid;

/// Where a sphere rests, about the point under its centre.
#[derive(Clone, Copy)]
struct Rest {
    center: f64,
    point: Vec3,
    incline: [f64; 2],
    faces: u32,
}

/// Moves a character that stands on the ground by the level `motion`, and says `true`; or changes nothing, if that is
/// not a stride over open ground.
#[inline]
pub(super) fn stride(
    world: &World,
    (body, limits): (&Body, Limits),
    stance: &mut Stance,
    workspace: &mut Workspace,
    fences: &[Fence],
    motion: Vec3,
) -> bool {
    let Ground::Grid(grid) = world.ground() else { return false };
    let length = motion.length();
    let is_plain = stance.grounded && stance.placed && !stance.crushed && stance.support.is_none();
    if !(is_plain && body.up == UpAxis::Z && length <= body.radius) {
        return false;
    }
    let rise = length * limits.climb + LEEWAY * limits.slop;
    let end = stance.feet + motion;
    let radius = body.radius + RESTING_GAP * limits.slop;
    let low = stance.feet.min(end) - Vec3::new(radius, radius, rise);
    let path = Aabb::new(low, stance.feet.max(end) + Vec3::new(radius, radius, body.height + rise));
    let mut is_open = fences.iter().all(|fence| fence.normal.dot(motion) >= -fence.room);
    world.movements_in(path, body.mask, |_, _| is_open = false);
    if !is_open || workspace.nearby.has_any_in(world, path, body.mask) {
        return false;
    }
    let Some(rest) = rest_on(grid, path, end, radius, limits.level) else { return false };
    let z = rest.center - body.radius;
    if (z - stance.feet.z).abs() > rise {
        return false;
    }
    let [east, north] = rest.incline;
    let normal = Vec3::new(-east, -north, 1.0) * (1.0 / (1.0 + east * east + north * north).sqrt());
    let point = end.in_plan() + rest.point;
    stance.feet = Vec3 { z, ..end };
    stance.foothold = point.z;
    stance.gradient = gradient_of(Vec3::Z * rest.center - rest.point);
    stance.incline = rest.incline;
    stance.ride = Vec3::ZERO;
    workspace.report.tests = workspace.report.tests.saturating_add(rest.faces);
    workspace.report.ground = Some(Footing { what: Struck::Ground, face: None, point, normal, velocity: Vec3::ZERO });
    true
}

/// Where a sphere over `at` rests, if all of the grid under `path` has ground whose normal's z is at least `level`.
#[inline]
fn rest_on(grid: &HeightGrid, path: Aabb, at: Vec3, radius: f64, level: f64) -> Option<Rest> {
    let [width, depth] = grid.cell();
    let [west, south] = grid.origin();
    let [per_width, per_depth] = [1.0 / width, 1.0 / depth];
    let low = [(path.min.x - west) * per_width, (path.min.y - south) * per_depth];
    let high = [((path.max.x - west) * per_width) as usize, ((path.max.y - south) * per_depth) as usize];
    let columns = grid.columns();
    if !(low[0] >= 0.0 && low[1] >= 0.0 && high[0] < columns - 1 && high[1] < grid.rows() - 1) {
        return None;
    }
    let mut best = Rest { center: f64::NEG_INFINITY, point: Vec3::ZERO, incline: [0.0; 2], faces: 0 };
    for row in low[1] as usize..=high[1] {
        for column in low[0] as usize..=high[0] {
            let heights = &grid.samples()[row * columns + column..][..columns + 2];
            let x = west + column as f64 * width - at.x;
            let y = south + row as f64 * depth - at.y;
            let sw = Vec3::new(x, y, heights[0]);
            let se = Vec3::new(x + width, y, heights[1]);
            let nw = Vec3::new(x, y + depth, heights[columns]);
            let ne = Vec3::new(x + width, y + depth, heights[columns + 1]);
            best.offer([sw, se, ne], [(se.z - sw.z) * per_width, (ne.z - se.z) * per_depth], radius, level)?;
            best.offer([sw, ne, nw], [(ne.z - nw.z) * per_width, (nw.z - sw.z) * per_depth], radius, level)?;
        }
    }
    Some(best)
}

impl Rest {
    /// Rests on this counter-clockwise triangle instead, if that is higher. `None` if it is steep or has no data.
    #[inline(always)]
    fn offer(&mut self, [a, b, c]: [Vec3; 3], incline: [f64; 2], radius: f64, level: f64) -> Option<()> {
        let [east, north] = incline;
        let secant = (1.0 + east * east + north * north).sqrt();
        (secant * level <= 1.0).then_some(())?;
        self.faces += 1;
        let center = a.z - east * a.x - north * a.y + radius * secant;
        if center <= self.center {
            return Some(());
        }
        let reach = radius / secant;
        let point = Vec3::new(east * reach, north * reach, center - reach);
        let mut is_on_face = true;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let along = to - from;
            let inside = |x: f64, y: f64| along.x * (y - from.y) - along.y * (x - from.x);
            if inside(point.x, point.y) >= 0.0 {
                continue;
            }
            is_on_face = false;
            // The sphere's centre is over the origin.
            let is_within_reach = inside(0.0, 0.0).powi(2) < radius * radius * (along.x * along.x + along.y * along.y);
            if is_within_reach
                && let Some((point, lift)) = Edge::new([from, to]).rest(0.0, 0.0, radius)
                && point.z + lift > self.center
            {
                *self = Self { center: point.z + lift, point, incline, ..*self };
            }
        }
        if is_on_face {
            *self = Self { center, point, incline, ..*self };
        }
        Some(())
    }
}
