//! Convex volumes, with overlap tests, ray casts and shape casts against them.

use super::body::RADIUS_IN_ALLOWANCES;
use super::narrow_phase::{self, CapsuleContact};
use super::time_of_impact::time_of_impact;
use crate::geom::{Aabb, Capsule, OrientedBox, Pose, Sphere, Triangle, UpAxis, Vec3};

/// A shape cast ends within this share of the radius and the starting gap: far above rounding, far below any use.
const SWEEP_TOLERANCE: f64 = 1e-10;

/// A convex thing to collide with. Spheres, boxes and capsules are solid; a triangle blocks from both sides.
///
/// ```
/// use relief::collide::Volume;
/// use relief::geom::{Aabb, Sphere, Vec3};
///
/// let wall = Volume::from(Aabb::new(Vec3::new(5.0, -9.0, 0.0), Vec3::new(5.1, 9.0, 3.0)));
/// let ball = Sphere::new(Vec3::Z, 1.0);
/// assert!(!wall.overlaps(&ball.into()));
/// let hit = wall.sweep(ball.into(), Vec3::X * 100.0).unwrap();
/// assert!((hit.share - 0.04).abs() < 1e-9);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A solid sphere.
    Sphere(Sphere),
    /// A solid oriented box (OBB).
    Box(OrientedBox),
    /// A solid capsule.
    Capsule(Capsule),
    /// One face.
    Triangle(Triangle),
}

/// Where a ray or a moving capsule first meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The time of impact, as the fraction of its motion or the multiple of its direction; 0 if it began inside.
    pub share: f64,
    /// The point that was met.
    pub point: Vec3,
    /// The surface's unit normal there, toward what came.
    pub normal: Vec3,
}

impl Volume {
    /// The least box along x, y and z around it.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Sphere(sphere) => Capsule::from(*sphere).bounds(),
            Self::Box(block) => block.bounds(),
            Self::Capsule(capsule) => capsule.bounds(),
            Self::Triangle(triangle) => triangle.bounds(),
        }
    }

    /// A copy moved by `pose`.
    pub fn posed(&self, pose: Pose) -> Self {
        match self {
            Self::Sphere(sphere) => Sphere::new(pose.apply(sphere.center), sphere.radius).into(),
            Self::Box(block) => block.posed(pose).into(),
            Self::Capsule(capsule) => Capsule::new(capsule.ends.map(|end| pose.apply(end)), capsule.radius).into(),
            Self::Triangle(triangle) => Triangle(triangle.0.map(|corner| pose.apply(corner))).into(),
        }
    }

    /// Whether the two share a point.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Sphere(sphere), volume) | (volume, Self::Sphere(sphere)) => {
                volume.contact((*sphere).into()).gap <= 0.0
            }
            (Self::Capsule(capsule), volume) | (volume, Self::Capsule(capsule)) => volume.contact(*capsule).gap <= 0.0,
            _ => self.bounds().overlaps(other.bounds()) && !has_separating_axis(self, other),
        }
    }

    /// How far `capsule`, which may be a sphere, is from it, and which way.
    pub fn contact(&self, capsule: Capsule) -> CapsuleContact {
        self.contact_with(self.face_normal(), &capsule)
    }

    /// A shape cast: where `capsule`, which may be a sphere, first touches it while moving by `motion`.
    ///
    /// A capsule that begins touching it, to within a 3,000th of its radius as a character does, is stopped only if it
    /// would go deeper than that.
    pub fn sweep(&self, capsule: Capsule, motion: Vec3) -> Option<Hit> {
        let hit = self.first_touch(capsule, motion)?;
        let allowance = capsule.radius / RADIUS_IN_ALLOWANCES;
        let is_graze = self.contact(capsule).gap.abs() <= allowance && !self.is_entered(capsule, motion);
        (!is_graze).then_some(hit)
    }

    /// Whether `capsule` gets deeper into it than a character ever rests.
    pub(super) fn is_entered(&self, capsule: Capsule, motion: Vec3) -> bool {
        let core = Capsule::new(capsule.ends, capsule.radius * (1.0 - 1.0 / RADIUS_IN_ALLOWANCES));
        self.first_touch(core, motion).is_some()
    }

    pub(super) fn first_touch(&self, capsule: Capsule, motion: Vec3) -> Option<Hit> {
        // About the capsule, so that survey coordinates cost no precision.
        let origin = capsule.ends[0];
        let volume = self.shifted(-origin);
        let capsule = capsule.shifted(-origin);
        let normal = volume.face_normal();
        let contact_at = |share: f64| volume.contact_with(normal, &capsule.shifted(motion * share));
        let start = contact_at(0.0);
        let tolerance = SWEEP_TOLERANCE * (capsule.radius + start.gap.abs());
        let (share, contact) = time_of_impact(contact_at, motion, (0.0, start), [0.0, tolerance], 1.0)?;
        share.is_finite().then(|| Hit { share, point: origin + contact.point, normal: contact.normal })
    }

    /// Where the ray from `origin` along `direction` first meets it, if within `reach` times the direction.
    pub fn cast_ray(&self, origin: Vec3, direction: Vec3, reach: f64) -> Option<Hit> {
        let back = -direction.normalized()?;
        let (share, normal) = match self {
            Self::Sphere(sphere) => {
                let from = origin - sphere.center;
                let square = direction.length_squared();
                let middle = -from.dot(direction) / square;
                let half = ((sphere.radius.powi(2) - (from + direction * middle).length_squared()) / square).sqrt();
                let normal = (from + direction * (middle - half)).normalized().unwrap_or(back);
                (middle + half >= 0.0).then_some((middle - half, normal))?
            }
            Self::Box(block) => {
                let from = block.along_axes(origin - block.center());
                let step = block.along_axes(direction);
                let ([enter, _], face) = ray_in_box(Aabb::new(-block.half(), block.half()), from, step, reach)?;
                (enter, block.axes()[face] * -step[face].signum())
            }
            Self::Capsule(capsule) => {
                let share = ray_to_capsule(capsule, origin, direction)?;
                (share, self.contact(Sphere::new(origin + direction * share, 0.0).into()).normal)
            }
            Self::Triangle(triangle) => {
                let normal = self.face_normal();
                let share = triangle.line_hit(origin, direction).filter(|&share| share >= 0.0)?;
                (share, (normal * normal.dot(back).signum()).normalized().unwrap_or(back))
            }
        };
        let (share, normal) = if share > 0.0 { (share, normal) } else { (0.0, back) };
        (share <= reach).then(|| Hit { share, point: origin + direction * share, normal })
    }

    #[inline]
    pub(crate) fn shifted(&self, shift: Vec3) -> Self {
        match *self {
            Self::Sphere(sphere) => Self::Sphere(Sphere::new(sphere.center + shift, sphere.radius)),
            Self::Box(block) => Self::Box(block.shifted(shift)),
            Self::Capsule(capsule) => Self::Capsule(capsule.shifted(shift)),
            Self::Triangle(Triangle([a, b, c])) => Self::Triangle(Triangle([a + shift, b + shift, c + shift])),
        }
    }

    /// A copy in the frame with z up.
    #[inline]
    pub(crate) fn upright(self, up: UpAxis) -> Self {
        match (up, self) {
            (UpAxis::Z, _) => self,
            (_, Self::Triangle(triangle)) => Triangle(triangle.0.map(|corner| up.upright(corner))).into(),
            _ => self.posed(Pose::new(up.rotation(), Vec3::ZERO)),
        }
    }

    /// A triangle's unit normal; zero for a sliver and for the solids.
    #[inline]
    pub(super) fn face_normal(&self) -> Vec3 {
        if let Self::Triangle(triangle) = self { narrow_phase::unit_normal(triangle) } else { Vec3::ZERO }
    }

    #[inline]
    pub(super) fn contact_with(&self, face_normal: Vec3, capsule: &Capsule) -> CapsuleContact {
        match self {
            Self::Sphere(sphere) => narrow_phase::with_sphere(sphere, capsule),
            Self::Box(block) => narrow_phase::with_box(block, capsule),
            Self::Capsule(other) => narrow_phase::with_capsule(other, capsule),
            Self::Triangle(triangle) => narrow_phase::with_triangle(triangle, face_normal, capsule),
        }
    }
}

/// The multiple of `direction` at which a ray enters a capsule: the first of those for its two spheres and its cylinder.
fn ray_to_capsule(capsule: &Capsule, origin: Vec3, direction: Vec3) -> Option<f64> {
    let [from, to] = capsule.ends;
    let into_ball = |start: Vec3, way: Vec3| {
        let square = way.length_squared();
        let middle = -start.dot(way) / square;
        let half = ((capsule.radius.powi(2) - (start + way * middle).length_squared()) / square).sqrt();
        let is_inside = start.length_squared() <= capsule.radius.powi(2);
        if is_inside { Some(0.0) } else { (middle - half >= 0.0).then_some(middle - half) }
    };
    let side = (to - from).normalized().and_then(|axis| {
        let across = |vector: Vec3| vector - axis * axis.dot(vector);
        let share = into_ball(across(origin - from), across(direction))?;
        (0.0..=from.distance(to)).contains(&axis.dot(origin - from + direction * share)).then_some(share)
    });
    [into_ball(origin - from, direction), into_ball(origin - to, direction), side]
        .into_iter()
        .flatten()
        .reduce(f64::min)
}

/// The slab test: the shares, from 0 to `reach`, between which a ray is in `bounds`, and the axis of the face by which
/// it enters.
pub(super) fn ray_in_box(bounds: Aabb, origin: Vec3, direction: Vec3, reach: f64) -> Option<([f64; 2], usize)> {
    let mut enter = 0.0;
    let mut leave = reach;
    let mut face = 0;
    for axis in 0..3 {
        let [low, high] = [bounds.min[axis], bounds.max[axis]].map(|side| side - origin[axis]);
        if direction[axis] == 0.0 {
            if low > 0.0 || high < 0.0 {
                return None;
            }
        } else {
            let [near, far] = if direction[axis] > 0.0 { [low, high] } else { [high, low] };
            if near / direction[axis] > enter {
                enter = near / direction[axis];
                face = axis;
            }
            leave = leave.min(far / direction[axis]);
        }
    }
    (enter <= leave).then_some(([enter, leave], face))
}

/// Whether `inner` lies wholly within `outer`.
#[inline]
pub(super) fn encloses(outer: Aabb, inner: Aabb) -> bool {
    (outer.min - inner.min).max(inner.max - outer.max).max_element() <= 0.0
}

/// The separating axis test (SAT), for boxes and triangles.
fn has_separating_axis(first: &Volume, second: &Volume) -> bool {
    let origin = first.bounds().center();
    let volumes = [first, second].map(|volume| volume.shifted(-origin));
    let [edges, other_edges] = volumes.map(|volume| match volume {
        Volume::Box(block) => block.axes(),
        Volume::Triangle(triangle) => triangle.edges().map(|[from, to]| to - from),
        Volume::Sphere(_) | Volume::Capsule(_) => [Vec3::ZERO; 3],
    });
    let parts = |axis: Vec3| {
        let [a, b] = volumes.map(|volume| match volume {
            Volume::Box(block) => {
                let reach = block.along_axes(axis).abs().dot(block.half());
                [-reach, reach].map(|side| block.center().dot(axis) + side)
            }
            Volume::Triangle(triangle) => {
                let [a, b, c] = triangle.0.map(|corner| corner.dot(axis));
                [a.min(b).min(c), a.max(b).max(c)]
            }
            Volume::Sphere(_) | Volume::Capsule(_) => [f64::NEG_INFINITY, f64::INFINITY],
        });
        a[1] < b[0] || b[1] < a[0]
    };
    let faces = |edges: [Vec3; 3]| [0, 1, 2].map(|i| edges[i].cross(edges[(i + 1) % 3]));
    // Flat shapes in one plane are parted only by a direction in that plane.
    let rims = |edges: [Vec3; 3]| edges.map(|edge| edge.cross(edges[0].cross(edges[1])));
    [edges, other_edges].into_iter().flat_map(|edges| [faces(edges), rims(edges)]).flatten().any(parts)
        || edges.iter().any(|edge| other_edges.iter().any(|&other| parts(edge.cross(other))))
}

impl From<Sphere> for Volume {
    fn from(sphere: Sphere) -> Self {
        Self::Sphere(sphere)
    }
}

impl From<Capsule> for Volume {
    fn from(capsule: Capsule) -> Self {
        Self::Capsule(capsule)
    }
}

impl From<Aabb> for Volume {
    fn from(bounds: Aabb) -> Self {
        Self::Box(bounds.into())
    }
}

impl From<OrientedBox> for Volume {
    fn from(block: OrientedBox) -> Self {
        Self::Box(block)
    }
}

impl From<Triangle> for Volume {
    fn from(triangle: Triangle) -> Self {
        Self::Triangle(triangle)
    }
}
