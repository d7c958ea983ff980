//! A mesh or a point cloud as what a registration needs: samples of it, and its nearest point to others.

use rayon::prelude::*;

use super::cloud::Cloud;
use super::faces::Faces;
use crate::geom::{Mesh, Pose, Vec3, median, median_point};
use crate::index::PointTree;

/// The middle and the size come from so many samples.
const PROBES: usize = 256;
/// No noise is more than this share of the radius. A part of few, large faces could seem to have any.
const LOUDEST: f64 = 0.02;
/// A point lies over a surface if it is at most this many times as far beside its foot as above it. Beyond the rim it
/// is not.
const ASIDE: f64 = 0.5;

/// A surface element: a point, and the plane there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surfel {
    pub point: Vec3,
    /// A unit vector. That of a cloud is to either side.
    pub normal: Vec3,
    /// How far a cloud's points lie from the plane. Zero on a mesh.
    pub roughness: f64,
    /// Whether the plane means anything, as it does not in a cloud of leaves.
    pub is_flat: bool,
}

impl Surfel {
    #[inline]
    pub fn posed(&self, pose: Pose) -> Self {
        Self { point: pose.apply(self.point), normal: pose.rotation.apply(self.normal), ..*self }
    }
}

/// The point of a surface that is nearest to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foot {
    pub surfel: Surfel,
    /// How far aside it may be although the other lies right over the surface, as between the points of a cloud.
    pub leeway: f64,
}

impl Foot {
    /// Whether `point` lies over the surface, and not beyond its rim or over a hole.
    #[inline]
    pub fn is_under(&self, point: Vec3) -> bool {
        let offset = point - self.surfel.point;
        let height = offset.dot(self.surfel.normal).abs();
        offset.length_squared() - height * height <= (self.leeway + ASIDE * height).powi(2)
    }
}

enum Elements<'a> {
    Faces(Faces<'a>),
    Cloud(Cloud<'a>),
}

pub(crate) struct ScanSurface<'a> {
    elements: Elements<'a>,
    pub center: Vec3,
    /// Half of it lies within this distance of the centre.
    pub radius: f64,
    /// How far it usually strays from the true surface.
    pub noise: f64,
}

impl<'a> ScanSurface<'a> {
    /// A mesh without faces is a cloud. `None` if it has no area, or only a handful of points.
    pub fn new(mesh: &'a Mesh) -> Option<Self> {
        let (points, noise, elements): (Vec<Vec3>, _, _) = if mesh.faces().is_empty() {
            let cloud = Cloud::new(mesh.vertices())?;
            (cloud.slots(PROBES).map(|slot| cloud.point(slot)).collect(), cloud.noise(), Elements::Cloud(cloud))
        } else {
            let faces = Faces::new(mesh)?;
            (faces.surfels(PROBES).map(|surfel| surfel.point).collect(), faces.noise(), Elements::Faces(faces))
        };
        let center = median_point(points.iter().copied());
        let radius = median(points.iter().map(|point| point.distance(center))).filter(|radius| radius.is_normal())?;
        Some(Self { elements, center, radius, noise: noise.min(LOUDEST * radius) })
    }

    pub fn is_cloud(&self) -> bool {
        matches!(self.elements, Elements::Cloud(_))
    }

    /// That of a cloud is an estimate, good to a factor of about 1.5.
    pub fn area(&self) -> f64 {
        match &self.elements {
            Elements::Faces(faces) => faces.area,
            Elements::Cloud(cloud) => cloud.area,
        }
    }

    pub(super) fn cloud(&self) -> Option<&Cloud<'a>> {
        match &self.elements {
            Elements::Faces(_) => None,
            Elements::Cloud(cloud) => Some(cloud),
        }
    }

    /// A cloud's points, and their index.
    pub fn indexed_points(&self) -> Option<(&[Vec3], &PointTree)> {
        self.cloud().map(|cloud| (cloud.points, &cloud.tree))
    }

    /// Makes it ready for [`nearest`](Self::nearest) on several threads.
    pub fn build_index(&self) {
        if let Elements::Faces(faces) = &self.elements {
            faces.bvh();
        }
    }

    /// About `count` samples, spread evenly over a mesh's area or a cloud's points.
    pub fn surfels(&self, count: usize) -> Vec<Surfel> {
        match &self.elements {
            Elements::Faces(faces) => faces.surfels(count).collect(),
            Elements::Cloud(cloud) => {
                let slots: Vec<usize> = cloud.slots(count).collect();
                slots.into_par_iter().with_min_len(512).map(|slot| cloud.surfel(slot)).collect()
            }
        }
    }

    /// The foot of a point, if that may be within `limit` of the surface.
    #[inline]
    pub fn nearest(&self, to: Vec3, limit: f64) -> Option<Foot> {
        match &self.elements {
            Elements::Faces(faces) => faces.nearest(to, limit, 2.0 * self.noise + 1e-3 * self.radius),
            Elements::Cloud(cloud) => cloud.nearest(to, limit),
        }
    }

    /// The same, but a cloud takes `normal` for its own, which is several times as fast.
    #[inline]
    pub(super) fn nearest_roughly(&self, to: Vec3, normal: Vec3, limit: f64) -> Option<Foot> {
        self.cloud().map_or_else(|| self.nearest(to, limit), |cloud| cloud.nearest_point(to, normal, limit))
    }
}
