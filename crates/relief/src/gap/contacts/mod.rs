//! Connected regions of contact: the map's cells, joined and completed by the triangles.

mod claims;
mod regions;

use std::collections::BTreeSet;

use super::least::below;
use super::line::{Lines, Spot};
use super::pieces::Wanted;
use super::{Frame, Maps, Sample, Study};
use crate::geom::Vec3;
use regions::Regions;

/// The work, in pairs of nodes, for finding contacts that no cell shows: at one pose, and at the others of a motion.
const BUDGETS: [usize; 2] = [6_000_000, 100_000];

/// A connected region whose gap is at most the contact distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// Its area as seen along `direction`.
    pub area: f64,
    /// Its least gap.
    pub gap: f64,
    /// Where that is on the fixed part.
    pub at: Vec3,
    /// The direction in which it was found.
    pub direction: Vec3,
    /// The time of that gap.
    pub t: f64,
    /// Its greatest load, from 0 to 1.
    pub load: f64,
    /// Its share of the peak load on all contacts.
    pub share: f64,
    /// Its share of the load on all contacts, summed over time.
    pub time_share: f64,
}

/// Every contact, the deepest first. `least` is the least gap along the main direction, and `places` are where the
/// parts are nearest.
pub(super) fn contacts(
    study: &Study,
    maps: &Maps,
    least: Option<Spot>,
    mut places: Vec<f64>,
    overlapping: bool,
) -> Vec<Contact> {
    let (mut regions, mut lines) = (Regions::new(study, &maps.main), Lines::new(study, *maps.main.frame()));
    regions.verify(&mut lines);
    let contact = study.settings.contact + study.tolerance;
    if let Some(spot) = least.filter(|spot| spot.gap <= contact) {
        let wanted = below(study, least, overlapping);
        let mut budget = BUDGETS[usize::from(!study.path.is_still())];
        places.extend(study.path.spread(4096));
        places.dedup();
        for place in places {
            let wanted = Wanted { gaps: [wanted.gaps[0].max(spot.gap - study.tolerance), contact], budget, ..wanted };
            budget = budget.saturating_sub(regions.add_pieces(&mut lines, place, wanted));
            if budget == 0 {
                break;
            }
        }
        regions.add_spot(&mut lines, spot);
    }
    let mut found = regions.contacts(study);
    let mut contacts: Vec<Contact> = found.iter().map(|(contact, _)| *contact).collect();

    // Other directions add what the main one cannot see: walls that come near without overlapping.
    let mut taken = BTreeSet::new();
    let blocks = |frame: &Frame, (contact, cells): &(Contact, Vec<&Sample>)| {
        let points = cells.iter().map(|sample| frame.world(frame.center_of(sample.cell, f64::from(sample.height))));
        let block = |point: Vec3| (point / (1.5 * study.settings.cell)).to_array().map(|value| value.floor() as i64);
        points.chain([contact.at]).map(block).collect::<Vec<_>>()
    };
    if !maps.projections.is_empty() {
        taken.extend(found.iter().flat_map(|region| blocks(maps.main.frame(), region)));
    }
    let mut others = Vec::new();
    for map in &maps.projections {
        let mut regions = Regions::new(study, map);
        regions.verify(&mut Lines::new(study, *map.frame()));
        found = regions.contacts(study);
        others.extend(
            found
                .iter()
                .filter(|region| region.0.gap >= -study.tolerance)
                .map(|region| (region.0, blocks(map.frame(), region))),
        );
    }
    others.sort_by(|a, b| a.0.gap.total_cmp(&b.0.gap));
    for (contact, blocks) in others {
        let mut around = blocks
            .iter()
            .flat_map(|&[x, y, z]| (0..27).map(move |k| [x + k % 3 - 1, y + k / 3 % 3 - 1, z + k / 9 - 1]));
        if !around.any(|block| taken.contains(&block)) {
            contacts.push(contact);
        }
        taken.extend(blocks);
    }

    let (peak, over_time) =
        contacts.iter().fold((0.0, 0.0), |sums, contact| (sums.0 + contact.share, sums.1 + contact.time_share));
    for contact in &mut contacts {
        contact.share /= f64::max(peak, f64::MIN_POSITIVE);
        contact.time_share /= f64::max(over_time, f64::MIN_POSITIVE);
    }
    contacts.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    contacts
}
