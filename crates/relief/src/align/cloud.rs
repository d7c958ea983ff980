//! A point cloud as a surface: the plane through each point's neighbours, fitted when it is first asked for.

use std::sync::OnceLock;

use super::surface::{Foot, Surfel};
use crate::geom::{Moments, PlaneFit, Vec3, median};
use crate::index::PointTree;

/// The neighbours that a plane is fitted to, where the cloud has its usual density.
const NEIGHBOURS: usize = 14;
/// Fewer than this say nothing of a plane.
const FEWEST_NEIGHBOURS: usize = 7;
/// If so many are not flat, as at an edge or in a tree, more will not be.
const MOST_NEIGHBOURS: usize = 120;
/// A neighbourhood that is sparse, noisy or along one scan line is widened by this factor, at most so many times.
const WIDENING: f64 = 1.7;
const WIDENINGS: usize = 5;
/// Points are flat if their variance along the normal is below this share of that across their narrow way,
const FLATNESS: f64 = 0.12;
/// and that is above this share of their variance along their long way.
const WIDTH: f64 = 0.1;
/// The cloud's density and noise are measured at so many points.
const PROBES: usize = 200;
/// No point stands for more than this many times the usual area, or strays would make up most of it.
const SPARSEST: f64 = 16.0;
/// A place is within the cloud if a point lies this share of a neighbourhood's radius beside it, as for 99% of places.
const GAP: f64 = 0.6;

pub(super) struct Cloud<'a> {
    pub points: &'a [Vec3],
    pub tree: PointTree,
    /// The radius within which a point usually has its neighbours.
    pub radius: f64,
    pub area: f64,
    /// By slot, once it has been asked for a nearest point.
    patches: OnceLock<Vec<OnceLock<Patch>>>,
}

#[derive(Clone, Copy)]
struct Patch {
    normal: [f32; 3],
    roughness: f32,
    radius: f32,
    is_flat: bool,
}

impl Patch {
    #[inline]
    fn surfel(&self, point: Vec3) -> Surfel {
        let normal = self.normal.map(f64::from).into();
        Surfel { point, normal, roughness: self.roughness.into(), is_flat: self.is_flat }
    }
}

impl<'a> Cloud<'a> {
    /// `None` if it has too few points that differ.
    pub fn new(points: &'a [Vec3]) -> Option<Self> {
        let patches = OnceLock::new();
        let mut cloud = Self { points, tree: PointTree::new(points), radius: 0.0, area: 0.0, patches };
        let radii: Vec<f64> = cloud.slots(PROBES).filter_map(|slot| cloud.neighbourhood_radius(slot)).collect();
        cloud.radius = median(radii.iter().copied())?;
        let squares = radii.iter().map(|radius| radius.powi(2).min(SPARSEST * cloud.radius.powi(2)));
        let disc = std::f64::consts::PI * squares.sum::<f64>() / radii.len() as f64;
        cloud.area = disc / NEIGHBOURS as f64 * points.len() as f64;
        Some(cloud)
    }

    /// All its points, of which neighbouring ones lie close together.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.tree.order().iter().map(|&point| self.points[point as usize])
    }

    /// How far points usually lie from the plane through their neighbours.
    pub fn noise(&self) -> f64 {
        median(self.slots(PROBES).map(|slot| self.surfel(slot).roughness)).unwrap_or(0.0)
    }

    /// At most `count` slots, spread evenly over the points.
    pub fn slots(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let all = self.points.len();
        let count = count.min(all);
        (0..count).map(move |nth| (2 * nth + 1) * all / (2 * count))
    }

    #[inline]
    pub fn point(&self, slot: usize) -> Vec3 {
        self.points[self.tree.order()[slot] as usize]
    }

    #[inline]
    pub fn surfel(&self, slot: usize) -> Surfel {
        let point = self.point(slot);
        self.fit_patch(point).surfel(point)
    }

    /// The nearest point, if it is at most about `limit` above or below `to`.
    #[inline]
    pub fn nearest(&self, to: Vec3, limit: f64) -> Option<Foot> {
        let slot = self.tree.nearest(to, limit + 3.0 * self.radius)?;
        let point = self.point(slot);
        let patches = self.patches.get_or_init(|| vec![OnceLock::new(); self.points.len()]);
        let patch = patches[slot].get_or_init(|| self.fit_patch(point));
        Some(Foot { surfel: patch.surfel(point), leeway: GAP * f64::from(patch.radius) })
    }

    /// The same without fitting a plane: `normal` stands in for that.
    #[inline]
    pub fn nearest_point(&self, to: Vec3, normal: Vec3, limit: f64) -> Option<Foot> {
        let point = self.point(self.tree.nearest(to, limit + self.radius)?);
        Some(Foot { surfel: Surfel { point, normal, roughness: 0.0, is_flat: true }, leeway: self.radius })
    }

    /// How far the last of a point's neighbours is. Repeats of the point itself are none.
    fn neighbourhood_radius(&self, slot: usize) -> Option<f64> {
        let last = |mut distances: Vec<f64>| {
            distances.retain(|&distance| distance > 0.0);
            (distances.len() >= NEIGHBOURS).then(|| *distances.select_nth_unstable_by(NEIGHBOURS - 1, f64::total_cmp).1)
        };
        let center = self.point(slot);
        let beside = slot.saturating_sub(4 * NEIGHBOURS)..self.points.len().min(slot + 4 * NEIGHBOURS);
        let bound = last(beside.map(|other| self.point(other).distance(center)).collect())?;
        let mut distances = Vec::new();
        self.tree.within(center, 1.01 * bound, |_, way| distances.push(way.length()));
        last(distances)
    }

    fn fit_patch(&self, center: Vec3) -> Patch {
        let patch = |plane: PlaneFit, count: usize, radius: f64, is_flat: bool| Patch {
            normal: [plane.normal.x as f32, plane.normal.y as f32, plane.normal.z as f32],
            // A plane has three degrees of freedom, and fits that many points exactly.
            roughness: (plane.variances[0] * count as f64 / (count - 3) as f64).sqrt() as f32,
            radius: radius as f32,
            is_flat,
        };
        let mut radius = self.radius;
        let mut rough = None;
        for _ in 0..=WIDENINGS {
            let mut moments = Moments::default();
            self.tree.within(center, radius, |_, way| moments.add(way));
            if let Some(plane) = moments.plane().filter(|_| moments.count >= FEWEST_NEIGHBOURS) {
                let [thick, narrow, long] = plane.variances;
                if thick < FLATNESS * narrow && narrow > WIDTH * long {
                    return patch(plane, moments.count, radius, true);
                }
                rough = rough.or(Some(patch(plane, moments.count, radius, false)));
            }
            if moments.count > MOST_NEIGHBOURS {
                break;
            }
            radius *= WIDENING;
        }
        rough.unwrap_or(Patch { normal: [0.0, 0.0, 1.0], roughness: radius as f32, radius: 0.0, is_flat: false })
    }
}
