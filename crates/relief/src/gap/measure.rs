//! The figures of a study.

use super::CpuMaps;
use super::contacts::{Search, contacts};
use super::directional::{least_gap, least_with};
use super::{Contact, DistanceMap, GapError, Maps, Study};
use crate::geom::Vec3;
use crate::progress::Progress;
use crate::progress::report;
use crate::query::distance::{closest, deepest};

/// How much room there is between two parts, through all their motion. Positions are in the fixed part's coordinates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gap {
    /// The least gap along the direction, from the triangles; `None` if the parts never face each other.
    pub min_gap: Option<f64>,
    /// Where that is on the fixed part.
    pub min_at: Option<Vec3>,
    /// The least distance in any direction, between poses too. Where the parts intersect, minus the depth of the
    /// deepest vertex of either inside the other.
    pub closest: f64,
    /// Where that is.
    pub closest_at: Vec3,
    /// The time of `closest`.
    pub worst_t: f64,
    /// Whether faces cross or a part is buried. Touching, to within two millionths of the smaller part, is neither.
    pub intersecting: bool,
    /// The areas that come near.
    pub area: Area,
    /// Every contact, the deepest first.
    pub contacts: Vec<Contact>,
    /// How the load is shared between left and right; `None` if there is no load.
    pub balance: Option<Balance>,
}

impl Gap {
    /// The penetration depth, if the parts intersect.
    pub(crate) fn penetration(&self) -> Option<f64> {
        self.intersecting.then_some(-self.closest)
    }
}

/// Areas of the fixed part, as seen along the direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Area {
    /// With a gap of at most the range.
    pub near: f64,
    /// With a gap of at most the contact distance.
    pub contact: f64,
    /// With a gap of at most zero.
    pub penetration: f64,
}

/// Each side's share of the load, from 0 to 1. Sides are those of someone who faces forward, with up
/// being the direction or its opposite, whichever is nearer to a positive axis. They part at the fixed part's middle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Balance {
    /// The left side's, of the peak load.
    pub left: f64,
    /// The right side's.
    pub right: f64,
    /// The left side's, of the load summed over time.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "crate::serialize::is_absent"))]
    pub left_over_time: f64,
    /// The right side's.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "crate::serialize::is_absent"))]
    pub right_over_time: f64,
}

impl Study {
    /// Draws the maps on the processor and measures the gap.
    pub fn run(&self) -> Result<(Maps, Gap), GapError> {
        let maps = self.draw(self.settings.range, &CpuMaps, &|_| true)?;
        let gap = self.measure(&maps, &|_| true)?;
        Ok((maps, gap))
    }

    /// Whether the parts stay at least this far apart, to within the rounding of a 32-bit file. Parts that intersect
    /// keep no distance of zero or more.
    pub fn keeps(&self, gap: &Gap, distance: f64) -> bool {
        gap.closest >= distance - (self.tolerance / 8.0).min(distance.abs() / 1e3)
            && !(gap.intersecting && distance >= 0.0)
    }

    /// Refines the study's own maps on the triangles.
    pub fn measure(&self, maps: &Maps, progress: Progress) -> Result<Gap, GapError> {
        let map = &maps.main;
        let lowest = map.samples().iter().min_by(|a, b| a.gap.total_cmp(&b.gap));
        let likely = lowest.map_or(0.0, |sample| self.trajectory.parameter(sample.step));
        let first = closest(self.pair(), likely, progress)?;
        report(progress, 0.5)?;
        // Contacts are joined on one thread, so that goes on beside the long search for the deepest vertex.
        let along_direction = || {
            let least = least_gap(self, map, &first);
            (least, Search::new(self, map, least, &first))
        };
        let ((mut least, mut search), closest) =
            rayon::join(along_direction, || deepest(self.pair(), first, likely, progress));
        let closest = closest?;
        report(progress, 0.8)?;
        if closest.distance < first.distance {
            least = least_with(&mut search.lines, least, &closest);
            search.add_around(least, &closest);
        }
        let contacts = contacts(self, maps, search);
        let deepest = contacts.iter().find(|contact| contact.direction == self.settings.direction);
        let deepest = deepest.map(|contact| (contact.gap, contact.at));
        let least = least
            .map(|spot| deepest.filter(|found| found.0 <= spot.gap).unwrap_or((spot.gap, map.frame().world(spot.at))));
        let area = |gap: f64| {
            let limit = (gap + self.tolerance) as f32;
            map.cells().filter(|sample| sample.gap <= limit).count() as f64 * self.settings.cell * self.settings.cell
        };
        Ok(Gap {
            min_gap: least.map(|least| least.0),
            min_at: least.map(|least| least.1),
            closest: closest.distance,
            closest_at: closest.at,
            worst_t: self.trajectory.time(closest.parameter),
            intersecting: closest.intersecting,
            area: Area {
                near: area(self.settings.range),
                contact: area(self.settings.contact),
                penetration: area(0.0),
            },
            contacts,
            balance: self.balance(map),
        })
    }

    fn balance(&self, map: &DistanceMap) -> Option<Balance> {
        let direction = self.settings.direction;
        let frame = map.frame();
        let left = (direction * direction[direction.abs().max_axis()].signum()).cross(self.settings.forward);
        let across =
            self.fixed.mesh().faces().iter().map(|face| left.dot(self.fixed.mesh().vertices()[face[0] as usize]));
        let (low, high) =
            across.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)));
        let mut sums = [[0.0; 2]; 2];
        for sample in map.samples() {
            let on_left = left.dot(frame.world(frame.center_of(sample.cell, 0.0))) > (low + high) / 2.0;
            sums[0][usize::from(on_left)] += f64::from(sample.load);
            sums[1][usize::from(on_left)] += f64::from(sample.mean_load);
        }
        let [peak, over_time] = sums.map(|[right, left]| (left + right > 0.0).then(|| left / (left + right)));
        peak.map(|left| {
            let left_over_time = over_time.unwrap_or(left);
            Balance { left, right: 1.0 - left, left_over_time, right_over_time: 1.0 - left_over_time }
        })
    }
}
