//! What a cloud's single points tell of a place, where its planes do not.

use std::f64::consts::TAU;

use crate::align::surface::ScanSurface;
use crate::geom::{Moments, Vec3};
use crate::index::PointTree;

/// A neighbourhood holds this many points.
const NEIGHBOURS: usize = 32;
/// The least variance of a surface's points is below this share of the greatest. At a square edge it is about a fifth.
const THICKEST: f64 = 0.27;
/// A sheet is this share of the radius thick to either side. A seventh of the points of foliage lie in one.
const SHEET: f64 = 0.1;
/// A place is in a sheet if the points within this share of its radius lie all around it, as a trench's lips do not.
pub(super) const NEAR: f64 = 0.55;
/// They then leave no half of a turn free.
pub(super) const HALF: f64 = 0.5;
/// A gap of up to this share of the radius may be there by chance.
pub(super) const CHANCE: f64 = 0.7;

#[derive(Clone, Copy)]
pub(super) struct Points<'a> {
    pub surface: &'a ScanSurface<'a>,
    all: &'a [Vec3],
    pub tree: &'a PointTree,
}

/// The directions in which points lie from a line: a bit for each sector of a turn.
#[derive(Clone, Copy, Default)]
pub(super) struct Sectors(u32);

impl Sectors {
    pub fn add(&mut self, x: f64, y: f64) {
        let sector = ((y.atan2(x) / TAU + 1.0) * f64::from(u32::BITS)) as u32;
        self.0 |= 1u32.rotate_left(sector);
    }

    /// Whether some run of this share of a turn is empty.
    pub fn has_gap(self, share: f64) -> bool {
        (0..(share * f64::from(u32::BITS)) as u32).fold(0, |all, by| all | self.0.rotate_left(by)) != u32::MAX
    }
}

impl<'a> Points<'a> {
    /// `None` for a mesh.
    pub fn of(surface: &'a ScanSurface<'a>) -> Option<Self> {
        surface.indexed_points().map(|(all, tree)| Self { surface, all, tree })
    }

    /// To the closest, or `limit` if that is less.
    pub fn distance(self, from: Vec3, limit: f64) -> f64 {
        self.tree.nearest(from, limit).map_or(limit, |slot| self.all[self.tree.order()[slot] as usize].distance(from))
    }

    /// That of a place's neighbourhood.
    pub fn radius_at(self, place: Vec3) -> Option<f64> {
        let mut nearest = Vec::new();
        self.tree.several_nearest(place, NEIGHBOURS, &mut nearest);
        Some(f64::from(nearest.last()?.0).sqrt()).filter(|radius| radius.is_normal())
    }

    /// How far a place is from the closest point within `limit`, over the radius of that point's neighbourhood. Also
    /// that point.
    pub fn gap_at(self, place: Vec3, limit: f64) -> Option<(f64, Vec3)> {
        let closest = self.surface.nearest(place, limit)?.surfel.point;
        Some((closest.distance(place) / self.radius_at(closest)?, closest))
    }

    /// Whether a place is further from the points than a gap between them is by chance.
    pub fn is_missing(self, place: Vec3) -> bool {
        self.gap_at(place, f64::INFINITY).is_some_and(|(gap, _)| gap >= CHANCE)
    }

    /// Whether the points around a place lie on a surface, with or without an edge, and do not fill space as leaves do.
    /// Or many lie in a sheet across `direction`, which may have another close behind.
    pub fn is_surface(self, place: Vec3, direction: Vec3) -> bool {
        let Some(radius) = self.radius_at(place) else { return false };
        let mut moments = Moments::default();
        let mut in_sheet = 0;
        self.tree.within(place, radius, |_, way| {
            moments.add(way);
            in_sheet += usize::from(way.dot(direction).abs() < SHEET * radius);
        });
        in_sheet > NEIGHBOURS / 3
            || moments.plane().is_some_and(|plane| plane.variances[0] < THICKEST * plane.variances[2])
    }

    /// Whether points lie all around a place of the reference, within the tolerance of its plane.
    pub fn surround(self, place: Vec3, normal: Vec3, tolerance: f64) -> bool {
        let Some(radius) = self.radius_at(place) else { return false };
        let [right, up] = normal.tangents();
        let mut sectors = Sectors::default();
        self.tree.within(place, NEAR * radius, |_, way| {
            if way.dot(normal).abs() <= tolerance {
                sectors.add(way.dot(right), way.dot(up));
            }
        });
        !sectors.has_gap(HALF)
    }

    /// How far a ray goes to the plane of the points that it meets after about `length`, if they have one.
    pub fn on_plane(self, origin: Vec3, direction: Vec3, length: f64) -> f64 {
        let to_plane = self.surface.nearest(origin + direction * length, 0.0).and_then(|foot| {
            let exact = (foot.surfel.point - origin).dot(foot.surfel.normal) / direction.dot(foot.surfel.normal);
            (foot.surfel.is_flat && (exact - length).abs() < foot.leeway).then_some(exact)
        });
        to_plane.unwrap_or(length)
    }
}
