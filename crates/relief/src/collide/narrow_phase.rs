//! The narrow phase: the nearest points of a capsule and one convex volume, in closed form.

use crate::geom::{Capsule, OrientedBox, Sphere, Triangle, Vec3, closest_between_segments, closest_on_segment};

/// Points nearer than this many radii give a direction that is mostly rounding.
const COINCIDENT: f64 = 1e-9;
/// A triangle is a sliver if the squared sine of its first angle is below this.
const SLIVER: f64 = 1e-18;

/// How a capsule stands to a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CapsuleContact {
    /// The room between the two. If negative, it is minus the penetration depth: moving the capsule that far
    /// along `normal` parts them.
    pub gap: f64,
    /// The unit vector from the volume toward the capsule.
    pub normal: Vec3,
    /// The volume's point nearest to the capsule's axis.
    pub point: Vec3,
}

/// The contact of two nearest points, unless they are too close to give a direction.
#[inline]
fn between(on_axis: Vec3, point: Vec3, radius: f64) -> Option<CapsuleContact> {
    let apart = on_axis - point;
    let distance = apart.length();
    (distance > COINCIDENT * radius).then(|| CapsuleContact {
        gap: distance - radius,
        normal: apart * (1.0 / distance),
        point,
    })
}

/// Some unit vector square to `axis`.
fn across(axis: Vec3) -> Vec3 {
    Vec3::Y.cross(axis).normalized().unwrap_or(Vec3::Z)
}

#[inline]
pub(super) fn with_sphere(sphere: &Sphere, capsule: &Capsule) -> CapsuleContact {
    let apart = closest_on_segment(capsule.ends, sphere.center) - sphere.center;
    let normal = apart.normalized().unwrap_or_else(|| across(capsule.ends[1] - capsule.ends[0]));
    let gap = apart.length() - sphere.radius - capsule.radius;
    CapsuleContact { gap, normal, point: sphere.center + normal * sphere.radius }
}

#[inline]
pub(super) fn with_capsule(other: &Capsule, capsule: &Capsule) -> CapsuleContact {
    let [on_axis, on_other] = closest_between_segments(capsule.ends, other.ends);
    let [axis, other_axis] = [capsule, other].map(|one| one.ends[1] - one.ends[0]);
    let radii = capsule.radius + other.radius;
    let contact = between(on_axis, on_other, radii).unwrap_or_else(|| {
        // The axes meet: leave square to both.
        let longer = if axis.length_squared() > other_axis.length_squared() { axis } else { other_axis };
        let normal = axis.cross(other_axis).normalized().unwrap_or_else(|| across(longer));
        CapsuleContact { gap: -radii, normal, point: on_other }
    });
    CapsuleContact { point: on_other + contact.normal * other.radius, ..contact }
}

#[inline]
pub(super) fn with_box(block: &OrientedBox, capsule: &Capsule) -> CapsuleContact {
    let half = block.half();
    let from = block.along_axes(capsule.ends[0] - block.center());
    let axis = block.along_axes(capsule.ends[1] - capsule.ends[0]);
    let on_axis = from + axis * nearest_share(half, from, axis);
    let point = on_axis.max(-half).min(half);
    let local = between(on_axis, point, capsule.radius).unwrap_or_else(|| {
        // The axis is in the box: leave by the face that takes the shortest move.
        let middle = from + axis * 0.5;
        let gaps = middle.abs() - axis.abs() * 0.5 - half;
        let face = gaps.max_axis();
        let mut normal = Vec3::ZERO;
        normal[face] = if middle[face] < 0.0 { -1.0 } else { 1.0 };
        CapsuleContact { gap: gaps[face] - capsule.radius, normal, point }
    });
    CapsuleContact {
        gap: local.gap,
        normal: block.in_space(local.normal),
        point: block.center() + block.in_space(point),
    }
}

/// How far along `axis` from `from` the segment is nearest to the box that reaches `half` each way from the origin.
#[inline]
fn nearest_share(half: Vec3, from: Vec3, axis: Vec3) -> f64 {
    if axis.x == 0.0 && axis.y == 0.0 && axis.z != 0.0 {
        return (-from.z / axis.z).clamp(0.0, 1.0);
    }
    // The slope of the squared distance rises linearly between the places where the segment crosses a face's plane.
    let slope = |share: f64| {
        let at = from + axis * share;
        (at - at.max(-half).min(half)).dot(axis)
    };
    let mut low = (0.0, slope(0.0));
    if low.1 >= 0.0 {
        return 0.0;
    }
    let mut high = (1.0, slope(1.0));
    if high.1 <= 0.0 {
        return 1.0;
    }
    for (half, from, step) in [(half.x, from.x, axis.x), (half.y, from.y, axis.y), (half.z, from.z, axis.z)] {
        for share in [(-half - from) / step, (half - from) / step] {
            if low.0 < share && share < high.0 {
                let here = (share, slope(share));
                *(if here.1 < 0.0 { &mut low } else { &mut high }) = here;
            }
        }
    }
    low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1))
}

/// The triangle's unit normal, or zero if it is too thin to have one that can be trusted.
#[inline]
pub(super) fn unit_normal(&Triangle([a, b, c]): &Triangle) -> Vec3 {
    let normal = (b - a).cross(c - a);
    let square = normal.length_squared();
    let wide = square > SLIVER * (b - a).length_squared() * (c - a).length_squared();
    if wide { normal * (1.0 / square.sqrt()) } else { Vec3::ZERO }
}

/// `normal` is the triangle's [`unit_normal`].
#[inline]
pub(super) fn with_triangle(triangle: &Triangle, normal: Vec3, capsule: &Capsule) -> CapsuleContact {
    let [a, b, c] = triangle.0;
    let heights = [(capsule.ends[0] - a).dot(normal), (capsule.ends[1] - a).dot(normal)];
    let near = usize::from(heights[1].abs() < heights[0].abs());
    let end = capsule.ends[near];
    let other = capsule.ends[1 - near];
    if heights[0] * heights[1] > 0.0 {
        let outside = |from: Vec3, to: Vec3| (to - from).cross(end - from).dot(normal) < 0.0;
        let outside = [outside(a, b), outside(b, c), outside(c, a)];
        if outside == [false; 3] {
            let height = heights[near];
            let point = end - normal * heights[near];
            return CapsuleContact { gap: height.abs() - capsule.radius, normal: normal * height.signum(), point };
        }
        let mut nearest = (f64::INFINITY, a);
        for (edge, _) in triangle.edges().into_iter().zip(outside).filter(|&(_, outside)| outside) {
            let point = closest_on_segment(edge, end);
            let square = (end - point).length_squared();
            if square < nearest.0 {
                nearest = (square, point);
            }
        }
        // Both shapes are convex, so if going along the axis gets no nearer, nothing does.
        if (nearest.1 - end).dot(other - end) <= 0.0
            && let Some(contact) = between(end, nearest.1, capsule.radius)
        {
            return contact;
        }
    }
    with_triangle_beside(triangle, normal, capsule, heights)
}

/// The general case, in which the nearest point may be anywhere on the axis.
fn with_triangle_beside(triangle: &Triangle, normal: Vec3, capsule: &Capsule, heights: [f64; 2]) -> CapsuleContact {
    let edges = triangle.edges();
    let over_face =
        |p: Vec3| normal != Vec3::ZERO && edges.iter().all(|&[a, b]| (b - a).cross(p - a).dot(normal) >= 0.0);
    let mut best = (f64::INFINITY, [capsule.ends[0], triangle.0[0]]);
    let mut offer = |pair: [Vec3; 2]| {
        let square = (pair[0] - pair[1]).length_squared();
        if square < best.0 {
            best = (square, pair);
        }
    };
    if heights[0] * heights[1] < 0.0 {
        let crossing = capsule.ends[0].lerp(capsule.ends[1], heights[0] / (heights[0] - heights[1]));
        if over_face(crossing) {
            offer([crossing; 2]);
        }
    }
    for (end, height) in capsule.ends.into_iter().zip(heights).filter(|&(end, _)| over_face(end)) {
        offer([end, end - normal * height]);
    }
    edges.into_iter().for_each(|edge| offer(closest_between_segments(capsule.ends, edge)));
    let [on_axis, point] = best.1;
    between(on_axis, point, capsule.radius).unwrap_or_else(|| {
        // The axis meets the face: leave toward the side that holds more of it.
        let side = if heights[0] + heights[1] < 0.0 { -1.0 } else { 1.0 };
        let normal = if normal == Vec3::ZERO { across(capsule.ends[1] - capsule.ends[0]) } else { normal * side };
        CapsuleContact { gap: (heights[0] * side).min(heights[1] * side).min(0.0) - capsule.radius, normal, point }
    })
}
