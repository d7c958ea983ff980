//! The figures of a study.

use super::CpuMaps;
use super::contacts::{Search, contacts};
use super::directional::{least_gap, least_with};
use super::{Contact, GapError, Maps, Study};
use crate::geom::Vec3;
use crate::progress::Progress;
use crate::progress::report;
use crate::query::Distance;
use crate::query::distance::{closest, deepest};
use crate::query::near_surface::NearSurface;

/// Samples of the near surface lie a cell apart, unless the area within the range, or all of the smaller part, would then
/// take more than so many.
const SAMPLES: [f64; 2] = [2e4, 2e5];
/// In a long motion they are thinned toward so many samples times steps, but to at most so many cells apart.
const SAMPLE_STEPS: f64 = 1e6;
const WIDEST_PITCH: f64 = 3.0;

/// How much room there is between two parts, through all their motion. Positions are in the fixed part's coordinates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gap {
    /// The least gap along the direction, from the triangles; `None` if the parts never face each other.
    pub min_gap: Option<f64>,
    /// Where that is on the fixed part.
    pub min_at: Option<Vec3>,
    /// The least distance in any direction, between poses too. Where the parts intersect, minus the depth of the
    /// deepest point of either surface inside the other, to a hundredth of a cell.
    pub closest: f64,
    /// Where that is.
    pub closest_at: Vec3,
    /// The time of `closest`.
    pub worst_t: f64,
    /// Whether faces cross or a part is buried. Touching, to within two millionths of the smaller part, is neither.
    pub intersecting: bool,
    /// Whether the parts hold two copies of a solid in one position. No depth shows that, and they keep no distance.
    pub coincident: bool,
    /// The volume common to both parts at `worst_t`; `None` unless both are closed.
    pub volume: Option<f64>,
    /// The areas that come near.
    pub area: Area,
    /// Every contact, the deepest first.
    pub contacts: Vec<Contact>,
}

impl Gap {
    /// The penetration depth, if the parts intersect.
    pub(crate) fn penetration(&self) -> Option<f64> {
        self.intersecting.then_some(-self.closest)
    }
}

/// Areas of the fixed part. All but `surface` are as seen along the direction.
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
    /// Of its own surface within the contact distance of the moving part, in any direction.
    pub surface: f64,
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
            && !gap.coincident
    }

    /// Refines the study's own maps on the triangles.
    pub fn measure(&self, maps: &Maps, progress: Progress) -> Result<Gap, GapError> {
        let map = &maps.main;
        let lowest = map.samples().iter().min_by(|a, b| a.gap.total_cmp(&b.gap));
        let likely = lowest.map_or(0.0, |sample| self.trajectory.parameter(sample.step));
        let first = closest(self.pair(), likely, progress)?;
        report(progress, 0.5)?;
        // Contacts are joined on one thread, so that goes on beside the long search for the deepest point.
        let along_direction = || {
            let least = least_gap(self, map, &first);
            (least, Search::new(self, map, least, &first))
        };
        let ((mut least, mut search), closest) = rayon::join(along_direction, || deepest(self.pair(), first, progress));
        let closest = closest?;
        report(progress, 0.8)?;
        if closest.distance < first.distance {
            least = least_with(&mut search.lines, least, &closest);
            search.add_around(least, &closest);
        }
        let area = |gap: f64| {
            let limit = (gap + self.tolerance) as f32;
            map.cells().filter(|sample| sample.gap <= limit).count() as f64 * self.settings.cell * self.settings.cell
        };
        let [near, contact, penetration] = [self.settings.range, self.settings.contact, 0.0].map(area);
        let surface = self.near_surface(&closest, near);
        let (samples, (volume, coincident)) = rayon::join(
            || if closest.distance <= surface.within { surface.samples(progress) } else { Ok(Vec::new()) },
            || self.overlap(&closest),
        );
        let samples = samples?;
        let contacts = contacts(self, map, search, (&surface, &samples), &closest);
        let deepest = contacts.iter().find(|contact| contact.direction == self.settings.direction);
        let deepest = deepest.map(|contact| (contact.gap, contact.at));
        let least = least
            .map(|spot| deepest.filter(|found| found.0 <= spot.gap).unwrap_or((spot.gap, map.frame().world(spot.at))));
        Ok(Gap {
            min_gap: least.map(|least| least.0),
            min_at: least.map(|least| least.1),
            closest: closest.distance,
            closest_at: closest.at,
            worst_t: self.trajectory.time(closest.parameter),
            intersecting: closest.intersecting,
            coincident,
            volume,
            area: Area {
                near,
                contact,
                penetration,
                surface: samples.iter().fold(0.0, |sum, sample| sum + sample.area),
            },
            contacts,
        })
    }

    /// `near` is the area that the map shows within the range.
    fn near_surface(&self, closest: &Distance, near: f64) -> NearSurface<'_> {
        let for_motion = (near * self.poses() as f64 / SAMPLE_STEPS).min((WIDEST_PITCH * self.settings.cell).powi(2));
        let area = (near / SAMPLES[0]).max(for_motion).max(self.fixed.area().min(self.moving.area()) / SAMPLES[1]);
        let pair = self.pair();
        let within = self.settings.contact + self.tolerance;
        // One shell by itself hides faces only by crossing itself, which is not worth a search for a part that is clear.
        let may_hide = closest.intersecting || (closest.distance <= within && self.fixed.shells.len() > 1);
        let pair = if may_hide { pair.exposed() } else { pair };
        let depth = closest.intersecting.then_some(-closest.distance);
        NearSurface::new(pair, within, self.settings.cell.max(area.sqrt()), depth)
    }

    /// The common volume at the worst moment, and whether two copies of a solid coincide then or at the start.
    fn overlap(&self, closest: &Distance) -> (Option<f64>, bool) {
        let pair = self.pair();
        if !closest.intersecting {
            return ((self.fixed.closed && self.moving.closed).then_some(0.0), false);
        }
        let at_start = closest.parameter != 0.0 && pair.has_copy(0.0);
        (pair.volume_at(closest.parameter), at_start || pair.has_copy(closest.parameter))
    }
}
