//! Connected regions of contact: the map's cells, joined and completed by the triangles.

mod claims;
mod contact;
mod regions;
mod sideways;

use super::directional::below;
use super::line::{LineCaster, LineGap};
use super::overlaps::OverlapFilter;
use super::{DistanceMap, Study};
use crate::geom::Aabb;
use crate::query::Distance;
use crate::query::near_surface::{NearPoint, NearSurface};
pub use contact::Contact;
use regions::Regions;

/// The work, in pairs of nodes, for finding contacts that no cell shows: at one pose, and at the others of a motion.
const BUDGETS: [usize; 2] = [6_000_000, 100_000];

/// The search for the contacts along the main direction.
pub(crate) struct Search<'a> {
    regions: Regions<'a>,
    pub lines: LineCaster<'a>,
    /// Whether the parts intersect.
    overlapping: bool,
}

impl<'a> Search<'a> {
    /// Starts from the map's cells, and looks for what they miss at the `least` gap, at `closest`, and then all along.
    pub fn new(study: &'a Study, map: &'a DistanceMap, least: Option<LineGap>, closest: &Distance) -> Self {
        let regions = Regions::new(study, map);
        let lines = LineCaster::new(study, *map.frame());
        let mut search = Self { regions, lines, overlapping: closest.intersecting };
        search.regions.verify(&mut search.lines);
        let parameters =
            least.iter().map(|spot| spot.parameter).chain([closest.parameter]).chain(study.trajectory.spread(4096));
        search.add(least, parameters.collect(), None);
        search
    }

    /// Looks around a vertex that was found to lie deeper since, and around the `least` gap as it is known now.
    pub fn add_around(&mut self, least: Option<LineGap>, deeper: &Distance) {
        let vertex = (self.lines.frame.local(deeper.at), deeper.parameter);
        for (at, parameter) in least.map(|spot| (spot.at, spot.parameter)).into_iter().chain([vertex]) {
            self.add(least, vec![parameter], Some(Aabb::around([at]).grown(16.0 * self.lines.frame.cell())));
        }
    }

    fn add(&mut self, least: Option<LineGap>, mut parameters: Vec<f64>, window: Option<Aabb>) {
        let study = self.lines.study;
        let contact = study.settings.contact + study.tolerance;
        let Some(spot) = least.filter(|spot| spot.gap <= contact) else { return };
        let gaps = [below(study, least, self.overlapping).gaps[0].max(spot.gap - study.tolerance), contact];
        let mut budget = BUDGETS[usize::from(!study.trajectory.is_still())];
        parameters.dedup();
        for parameter in parameters {
            let work = self.regions.add_overlaps(&mut self.lines, parameter, OverlapFilter { gaps, window, budget });
            budget = budget.saturating_sub(work);
            if budget == 0 {
                break;
            }
        }
        self.regions.add_spot(&mut self.lines, spot);
    }
}

/// Every contact, the deepest first: those of the search, and those that the samples of the near surface add.
pub(crate) fn contacts(
    study: &Study,
    map: &DistanceMap,
    Search { regions, .. }: Search,
    near: (&NearSurface, &[NearPoint]),
    closest: &Distance,
) -> Vec<Contact> {
    let mut contacts = regions.contacts(study);
    sideways::add_sideways(study, map, near, closest, &mut contacts);
    let (peak, over_time) =
        contacts.iter().fold((0.0, 0.0), |sums, contact| (sums.0 + contact.share, sums.1 + contact.time_share));
    for contact in &mut contacts {
        contact.share /= f64::max(peak, f64::MIN_POSITIVE);
        contact.time_share /= f64::max(over_time, f64::MIN_POSITIVE);
    }
    contacts.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    contacts
}
