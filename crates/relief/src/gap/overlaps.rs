//! The gap between faces, free of any grid.
//!
//! Seen along the direction, a fixed face that looks up and a moving face that looks down overlap in a convex polygon.
//! Their gap is linear over it, so it is least at a corner. Whether the two really bound spans that pair, a line cast
//! through the overlap tells.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::line::{LineCaster, LineGap};
use super::{MapFrame, Study};
use crate::geom::ConvexPolygon;
use crate::geom::{Aabb, Pose, Triangle, Vec3};
use crate::index::bvh::pair_traversal::{Aabbx8, Corners, PairVisitor, normals, separations, traverse};

pub(crate) struct Overlap {
    pub outline: ConvexPolygon,
    /// The corner with the least gap.
    pub lowest: Vec3,
    /// The fixed face and the moving one.
    pub faces: [u32; 2],
    /// The fixed face, in the frame.
    below: Triangle,
}

/// The height of a face over a point of its shadow.
fn height_over(face: &Triangle, point: Vec3) -> f64 {
    let [a, b, c] = face.0;
    let normal = face.area_normal();
    let height = a.z - (normal.x * (point.x - a.x) + normal.y * (point.y - a.y)) / normal.z;
    height.clamp(a.z.min(b.z).min(c.z), a.z.max(b.z).max(c.z))
}

impl Overlap {
    /// `None` unless the faces look at each other and overlap by more than the tolerance: walls that slide along each
    /// other overlap by rounding alone. `pose` is the moving part's.
    #[inline]
    pub fn new(study: &Study, frame: &MapFrame, pose: Pose, faces: [u32; 2]) -> Option<Self> {
        let fixed = study.fixed.mesh();
        let moving = study.moving.mesh();
        let below = Triangle(fixed.triangle(faces[0] as usize).0.map(|corner| frame.local(corner)));
        let above = Triangle(moving.triangle(faces[1] as usize).0.map(|corner| frame.local(pose.apply(corner))));
        if below.area_normal().z <= 0.0 || above.area_normal().z >= 0.0 {
            return None;
        }
        let mut outline = ConvexPolygon::new(above);
        for [from, to] in below.edges() {
            outline.clip(|point| (to - from).cross(point - from).z);
        }
        let size = Aabb::around(outline.corners().iter().copied()).size();
        if outline.corners().len() < 3 || outline.shadow_area() <= study.tolerance * size.x.max(size.y) / 2.0 {
            return None;
        }
        outline.lower(|corner| height_over(&below, corner));
        let lowest = outline.corners().iter().copied().min_by(|a, b| a.z.total_cmp(&b.z))?;
        Some(Self { outline, lowest, faces, below })
    }

    /// The overlap's least gap, if its faces bound spans that pair.
    pub fn confirm(&self, lines: &mut LineCaster, parameter: f64) -> Option<LineGap> {
        let pose = lines.study.trajectory.pose(parameter);
        let tolerance = lines.rules.tolerance;
        let on_face = |point: Vec3| Vec3::new(point.x, point.y, height_over(&self.below, point));
        // Just inside the corner first. If that is buried in another shell, the middle may still be bare.
        [1e-3, 1.0].into_iter().find_map(|inward| {
            let probe = self.lowest.lerp(self.outline.center(), inward);
            let at = on_face(probe);
            lines.cast_fixed(at);
            let fixed =
                *lines.fixed.iter().find(|span| span.face == self.faces[0] || (span.high - at.z).abs() <= tolerance)?;
            lines.cast_moving(at, pose);
            let mut moving = lines.moving.iter();
            let moving =
                moving.find(|span| span.face == self.faces[1] || (span.low - at.z - probe.z).abs() <= tolerance)?;
            let gap = lines.rules.gap(&fixed, moving)?;
            let at_corner = inward < 1.0 && gap == moving.low - fixed.high;
            Some(if at_corner {
                LineGap { gap: self.lowest.z, at: on_face(self.lowest), parameter }
            } else {
                LineGap { gap, at, parameter }
            })
        })
    }
}

/// Which overlaps are wanted.
#[derive(Clone, Copy)]
pub(crate) struct OverlapFilter {
    /// Their least gap lies between these. The floor keeps out the many faces that lie far behind each other without
    /// pairing, as in a thread.
    pub gaps: [f64; 2],
    /// They reach into this box of the frame, whose heights do not count.
    pub window: Option<Aabb>,
    /// The search stops after this many pairs of nodes.
    pub budget: usize,
}

/// Calls `visit` with the wanted overlaps at a parameter of the trajectory. It returns the greatest gap that is wanted from then
/// on, or `None` to stop. Returns the work done, in the unit of the budget.
pub(crate) fn each_overlap(
    study: &Study,
    frame: &MapFrame,
    parameter: f64,
    wanted: OverlapFilter,
    mut visit: impl FnMut(&Overlap) -> Option<f64>,
) -> usize {
    let pose = study.trajectory.pose(parameter);
    let middle = study.middle(pose);
    let centred = Pose::shift(-frame.local(middle)) * frame.view();
    let window = wanted.window.unwrap_or(Aabb::new(Vec3::splat(-1e18), Vec3::splat(1e18)));
    let window = [window.min, window.max]
        .map(|corner| corner - frame.local(middle))
        .map(|corner| [corner.x as f32, corner.y as f32]);
    let narrowest = study.tolerance as f32 / 2.0;
    let mut overlaps = OverlapVisitor { study, frame, pose, gaps: wanted.gaps, window, narrowest, visit: &mut visit };
    traverse(
        (&study.fixed.bvh, centred),
        (&study.moving.bvh, study.moving.bvh.root(), [centred * pose]),
        &mut overlaps,
        wanted.budget,
    )
}

/// The least confirmed gap among the wanted overlaps, and the work done.
pub(crate) fn least_overlap(lines: &mut LineCaster, parameter: f64, wanted: OverlapFilter) -> (Option<LineGap>, usize) {
    let study = lines.study;
    let frame = lines.frame;
    let mut best = None;
    let mut limit = wanted.gaps[1];
    let mut casts = 0;
    let opened = each_overlap(study, &frame, parameter, wanted, |overlap| {
        if let Some(spot) = overlap.confirm(lines, parameter).filter(|spot| spot.gap <= limit) {
            // Less by the tolerance, or every overlap of two parallel faces would be tried.
            best = Some(spot);
            limit = spot.gap - study.tolerance;
        }
        casts += CAST;
        (casts < wanted.budget).then_some(limit)
    });
    (best, opened + casts)
}

/// Confirming an overlap takes about as long as opening this many pairs of nodes.
pub(crate) const CAST: usize = 32;

struct OverlapVisitor<'a> {
    study: &'a Study,
    frame: &'a MapFrame,
    pose: Pose,
    gaps: [f64; 2],
    window: [[f32; 2]; 2],
    /// An overlap no wider than this is rounding.
    narrowest: f32,
    visit: &'a mut dyn FnMut(&Overlap) -> Option<f64>,
}

/// Whether `other` reaches less than `margin` past one of the edges of `face`, whose normal has the height `up`.
#[inline(always)]
fn lies_beside<S: Simd>(face: &Corners<S>, other: &Corners<S>, up: f32x8<S>, margin: f32) -> mask32x8<S> {
    let side = f32x8::splat(up.simd, 1.0).copysign(up);
    let mut beside = mask32x8::splat(up.simd, false);
    for (from, to, across) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        let (from, edge) = (face[from], (face[to] - face[from]) * side);
        let a = edge.cross(other[0] - from);
        let b = edge.cross(other[1] - from);
        let c = edge.cross(other[2] - from);
        // The shadow of a steep face may have its third corner on either side.
        let reach = a.z.max(b.z).max(c.z) - edge.cross(face[across] - from).z.min(0.0);
        beside |= reach.simd_lt(edge.x.abs().max(edge.y.abs()) * margin);
    }
    beside
}

impl PairVisitor for OverlapVisitor<'_> {
    #[inline(always)]
    fn bound<S: Simd>(&self, simd: S, first: Aabbx8<S>, second: Aabbx8<S>) -> f32x8<S> {
        let low = first.low.max(second.low);
        let high = first.high.min(second.high);
        let [near, far] = self.window;
        let overlap = low.x.max(near[0]).simd_le(high.x.min(far[0]))
            & low.y.max(near[1]).simd_le(high.y.min(far[1]))
            & (high.x - low.x).min(high.y - low.y).simd_gt(self.narrowest);
        let above_floor = (second.high.z - first.low.z).simd_ge(self.gaps[0] as f32);
        (overlap & above_floor).select(second.low.z - first.high.z, f32x8::splat(simd, f32::INFINITY))
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        (self.gaps[1] as f32).min(f32::MAX)
    }

    #[inline(always)]
    fn rules_out<S: Simd>(&self, simd: S, first: &Corners<S>, second: &[Corners<S>], slack: f32) -> mask32x8<S> {
        let up = normals(simd, first);
        let down = normals(simd, &second[0]);
        let over_first = (separations(up, first, second)[0] - slack).simd_gt(up.z * self.limit());
        let under_second = (separations(down, first, second)[1] - slack).simd_gt(-down.z * self.limit());
        let out = up.z.simd_lt(0.0)
            | down.z.simd_gt(0.0)
            | (over_first & up.z.simd_gt(0.0))
            | (under_second & down.z.simd_lt(0.0));
        let margin = self.narrowest - slack;
        out | (lies_beside(first, &second[0], up.z, margin) | lies_beside(&second[0], first, down.z, margin))
    }

    #[inline(never)]
    fn visit(&mut self, first: u32, second: u32) -> ControlFlow<()> {
        let overlap = Overlap::new(self.study, self.frame, self.pose, [first, second]);
        if let Some(overlap) = overlap.filter(|overlap| (self.gaps[0]..=self.gaps[1]).contains(&overlap.lowest.z)) {
            let Some(limit) = (self.visit)(&overlap) else { return ControlFlow::Break(()) };
            self.gaps[1] = limit;
        }
        ControlFlow::Continue(())
    }
}
