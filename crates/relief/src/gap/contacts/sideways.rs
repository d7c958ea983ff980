//! Contacts that no line along the direction shows: surfaces that come near only sideways.
//!
//! Samples of the fixed surface within the contact distance are joined into connected regions, in a hash grid. A region
//! is a contact of its own if the map has none in it, and so is a wall that rises from one that the map has.

use std::collections::HashMap;

use super::contact::Contact;
use crate::gap::{DistanceMap, Study};
use crate::geom::Vec3;
use crate::query::Distance;
use crate::query::near_surface::{NearPoint, NearSurface};
use crate::union_find::UnionFind;

/// The side of the grid's blocks, in pitches. A smaller one would split regions where random samples leave gaps.
const BLOCK: f64 = 1.5;
/// A wall's normal, and its way to the other part, have a smaller cosine than this to the direction.
const WALL: f64 = 0.1;
/// A wall with fewer samples is only the rim of a contact.
const WALL_SAMPLES: usize = 24;
/// So many samples of a region are followed through the whole motion.
const FOLLOWED: usize = 8;

/// Adds them to `contacts`, which are those along the direction. Their shares are still sums of load.
pub(super) fn add_sideways(
    study: &Study,
    map: &DistanceMap,
    (surface, samples): (&NearSurface, &[NearPoint]),
    closest: &Distance,
    contacts: &mut Vec<Contact>,
) {
    let direction = study.settings.direction;
    let side = BLOCK * surface.pitch;
    let is_shown = |sample: &&NearPoint| {
        let at = map.frame().local(sample.at);
        map.spans_in(map.frame().cell_of(at)).iter().any(|span| {
            let [gap, top] = [span.gap, span.height].map(f64::from);
            gap <= surface.within && (top + gap.min(0.0) - 2.0 * side..top + 2.0 * side).contains(&at.z)
        })
    };
    let known: Vec<Vec3> = contacts.iter().map(|contact| contact.at).collect();
    let is_wall =
        |sample: &&NearPoint| sample.normal.dot(direction).abs().max(sample.direction.dot(direction).abs()) < WALL;
    for region in regions(samples.iter().collect(), side) {
        let holds = |point: &Vec3| region.iter().any(|sample| sample.at.distance(*point) <= 2.0 * side);
        if !region.iter().any(is_shown) && !known.iter().any(holds) {
            contacts.push(contact(study, surface, &region, closest));
            continue;
        }
        let walls = regions(region.into_iter().filter(is_wall).filter(|sample| !is_shown(sample)).collect(), side);
        contacts.extend(
            walls.iter().filter(|wall| wall.len() >= WALL_SAMPLES).map(|wall| contact(study, surface, wall, closest)),
        );
    }
    if contacts.is_empty() && closest.distance <= surface.within {
        let normal =
            study.fixed.bvh.nearest(closest.at, f64::INFINITY).map_or(direction, |near| study.fixed.normal(near.face));
        let t = study.trajectory.time(closest.parameter);
        let load = study.closeness(closest.distance);
        let gap = closest.distance;
        let at = closest.at;
        contacts.push(Contact { area: 0.0, gap, at, direction: normal, t, load, share: 0.0, time_share: 0.0 });
    }
}

fn contact(study: &Study, surface: &NearSurface, region: &[&NearPoint], closest: &Distance) -> Contact {
    let area: f64 = region.iter().map(|sample| sample.area).sum();
    let first = region[0].at;
    let middle = first + region.iter().map(|sample| sample.at - first).sum::<Vec3>() / region.len() as f64;
    // Where a whole wall is equally near, its middle stands for it.
    let rank = |sample: &NearPoint| sample.distance + study.tolerance * sample.at.distance(middle) / surface.pitch;
    let least = |a: &NearPoint, b: &NearPoint| rank(a).total_cmp(&rank(b));
    let start = region.iter().map(|sample| **sample).min_by(least).unwrap_or(*region[0]);
    let others = region.iter().step_by(region.len().div_ceil(FOLLOWED)).filter(|_| !study.trajectory.is_still());
    let followed = others.map(|sample| **sample).chain([start]).map(|sample| surface.nearest_around(sample));
    let nearest = followed.min_by(least).unwrap_or(start);
    let holds_closest = region.iter().any(|sample| sample.at.distance(closest.at) <= 2.0 * BLOCK * surface.pitch);
    let (gap, at, parameter) = match holds_closest && closest.distance < nearest.distance - study.tolerance {
        true => (closest.distance, closest.at, closest.parameter),
        false => (nearest.distance, nearest.at, study.trajectory.parameter(nearest.step)),
    };
    let load = |sample: &NearPoint| study.closeness(sample.distance) * sample.normal.dot(sample.direction).max(0.0);
    let share: f64 = region.iter().map(|sample| load(sample) * sample.area).sum();
    let time_share =
        region.iter().map(|sample| load(sample) * sample.area * study.trajectory.weight(sample.step)).sum();
    let t = study.trajectory.time(parameter);
    Contact { area, gap, at, direction: nearest.direction, t, load: load(&nearest), share, time_share }
}

/// The groups of samples that lie in the same or in neighbouring blocks, in the order of their first samples.
fn regions(samples: Vec<&NearPoint>, side: f64) -> Vec<Vec<&NearPoint>> {
    let mut sets = UnionFind::default();
    let mut blocks = HashMap::new();
    let block_of = |sample: &NearPoint| (sample.at / side).to_array().map(|value| value.floor() as i64);
    let members: Vec<u32> =
        samples.iter().map(|sample| *blocks.entry(block_of(sample)).or_insert_with(|| sets.add())).collect();
    for (&[x, y, z], &member) in &blocks {
        // The other thirteen neighbours find this block themselves.
        for k in 0..13 {
            if let Some(&other) = blocks.get(&[x + k % 3 - 1, y + k / 3 % 3 - 1, z + k / 9 - 1]) {
                sets.union(member, other);
            }
        }
    }
    let mut regions = vec![Vec::new(); blocks.len()];
    samples.into_iter().zip(members).for_each(|(sample, member)| regions[sets.find(member) as usize].push(sample));
    regions.retain(|region| !region.is_empty());
    regions
}
