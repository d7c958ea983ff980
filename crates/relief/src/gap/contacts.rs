//! Connected regions of contact: the map's cells, joined and completed by the triangles.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::least::{below, cast_sample, lesser, refine_around};
use super::line::{Lines, Spot};
use super::pieces::{CAST, Outline, Piece, Wanted, each_piece};
use super::sets::Sets;
use super::{DistanceMap, Frame, Maps, Sample, Study};
use crate::geom::Vec3;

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

/// The cells in contact, in sets. Those of the map come first; outlines of pieces add cells without area.
struct Regions<'a> {
    frame: Frame,
    cells: Vec<&'a Sample>,
    /// The [`key`] of each of them, which rises.
    keys: Vec<i64>,
    touched: HashMap<i64, u32>,
    sets: Sets,
    /// Under each set's name: its least gap from the triangles, and the area of pieces that no cell's centre met.
    found: Vec<(Option<Spot>, f64)>,
}

fn key([column, row]: [i32; 2]) -> i64 {
    (i64::from(row) << 32) + i64::from(column)
}

impl<'a> Regions<'a> {
    fn new(study: &Study, map: &'a DistanceMap) -> Self {
        let contact = (study.settings.contact + study.tolerance) as f32;
        let cells: Vec<_> = map.cells().filter(|sample| sample.gap <= contact).collect();
        let (mut sets, mut above) = (Sets::new(cells.len()), 0);
        for (index, &&Sample { cell: [column, row], .. }) in cells.iter().enumerate() {
            while (cells[above].cell[1], cells[above].cell[0]) < (row - 1, column - 1) {
                above += 1;
            }
            for other in (above..index.min(above + 3)).chain(index.checked_sub(1)) {
                if (cells[other].cell[0] - column).abs() <= 1 && row - cells[other].cell[1] <= 1 {
                    sets.join(index as u32, other as u32);
                }
            }
        }
        let (keys, found) = (cells.iter().map(|sample| key(sample.cell)).collect(), vec![(None, 0.0); cells.len()]);
        Self { frame: *map.frame(), found, cells, keys, touched: HashMap::new(), sets }
    }

    /// The members of each set that are the map's cells, the least gap first.
    fn groups(&mut self) -> BTreeMap<u32, Vec<&'a Sample>> {
        let mut groups = BTreeMap::<u32, Vec<&Sample>>::new();
        self.cells
            .iter()
            .zip(0..)
            .for_each(|(sample, index)| groups.entry(self.sets.find(index)).or_default().push(sample));
        groups.values_mut().for_each(|group| group.sort_by(|a, b| a.gap.total_cmp(&b.gap)));
        groups
    }

    /// Gives each region the true gap of its lowest cell.
    fn verify(&mut self, lines: &mut Lines) {
        let contact = lines.study.settings.contact + lines.study.tolerance;
        for (name, group) in self.groups() {
            let cast =
                |sample: &&Sample| Some((cast_sample(lines, sample).filter(|spot| spot.gap <= contact)?, sample.step));
            let found = group.iter().step_by(group.len().div_ceil(64)).find_map(cast);
            let moves = !lines.study.path.is_still();
            self.found[name as usize].0 =
                found.map(|(spot, step)| if moves { refine_around(lines, spot, step) } else { spot });
        }
    }

    fn member(&self, cell: [i32; 2]) -> Option<u32> {
        let index = self.keys.binary_search(&key(cell));
        index.ok().map(|index| index as u32).or_else(|| self.touched.get(&key(cell)).copied())
    }

    /// Replaces `cells` with those along an outline, each touching the one before.
    fn cells_along(&self, outline: &Outline, cells: &mut Vec<[i32; 2]>) {
        cells.clear();
        let corners = outline.corners();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let steps = (2.0 * (to.x - from.x).abs().max((to.y - from.y).abs()) / self.frame.cell()).ceil().max(1.0);
            cells.extend((0..steps as usize).map(|step| self.frame.cell_of(from.lerp(to, step as f64 / steps))));
        }
        cells.dedup();
    }

    /// Joins the regions under these cells, or starts one.
    fn add(&mut self, cells: &[[i32; 2]], spot: Spot, area: f64) {
        let name = self.sets.add();
        self.found.push((Some(spot), area));
        for &cell in cells {
            let member = self.member(cell).unwrap_or_else(|| *self.touched.entry(key(cell)).or_insert(name));
            let [kept, gone] = self.sets.join(name, member).map(|name| name as usize);
            if kept != gone {
                self.found[kept] =
                    (lesser(self.found[kept].0, self.found[gone].0), self.found[kept].1 + self.found[gone].1);
            }
        }
    }

    /// Adds the pieces in contact at a place, unless the cells tell all about them already. Returns the work done.
    fn add_pieces(&mut self, lines: &mut Lines, place: f64, wanted: Wanted) -> usize {
        let (study, frame, mut cells, mut work) = (lines.study, self.frame, Vec::new(), 0);
        let contact = wanted.gaps[1];
        let visit = |piece: &Piece| {
            let mut outline = piece.outline;
            outline.clip(|corner| contact - corner.z);
            self.cells_along(&outline, &mut cells);
            let mut names = cells.iter().map(|&cell| self.member(cell).map(|member| self.sets.find(member)));
            let known = names.next().flatten().filter(|&first| names.all(|name| name == Some(first)));
            let least = known.and_then(|name| self.found[name as usize].0).map_or(f64::INFINITY, |spot| spot.gap);
            work += 2 + cells.len() / 4;
            if piece.lowest.z < least - study.tolerance * 1e-3 {
                work += CAST;
                if let Some(spot) = piece.confirm(lines, place) {
                    self.add(&cells, spot, if study.path.is_still() || known.is_none() { outline.area() } else { 0.0 });
                }
            }
            (work < wanted.budget).then_some(contact)
        };
        each_piece(study, &frame, place, wanted, visit) + work
    }

    /// Each region as a contact whose shares are still sums of load, with its cells.
    fn contacts(mut self, study: &Study) -> Vec<(Contact, Vec<&'a Sample>)> {
        let (mut groups, cell_area) = (self.groups(), self.frame.cell().powi(2));
        let names = (0..self.found.len() as u32).filter(|&name| self.sets.find(name) == name);
        let contact = |name: u32| {
            let (spot, pieces_area) = (self.found[name as usize].0?, self.found[name as usize].1);
            let cells = groups.remove(&name).unwrap_or_default();
            let sum =
                |load: fn(&Sample) -> f32| cells.iter().map(|sample| f64::from(load(sample))).sum::<f64>() * cell_area;
            let (at, direction) = (self.frame.world(spot.at), self.frame.axes()[2]);
            let facing = study
                .fixed
                .tree
                .nearest(at, self.frame.cell())
                .map_or(0.0, |near| study.fixed.normal(near.face).dot(direction));
            let load = cells
                .iter()
                .map(|sample| f64::from(sample.load))
                .fold(study.closeness(spot.gap) * facing.max(0.0), f64::max);
            let [area, share, time_share] = match cells.len() {
                0 => [pieces_area, pieces_area * load, pieces_area * load / study.poses() as f64],
                count => [count as f64 * cell_area, sum(|sample| sample.load), sum(|sample| sample.mean_load)],
            };
            Some((
                Contact { area, gap: spot.gap, at, direction, t: study.path.time(spot.place), load, share, time_share },
                cells,
            ))
        };
        names.filter_map(contact).collect()
    }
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
        let [column, row] = regions.frame.cell_of(spot.at);
        let around = (0..9).map(|k| [column + k % 3 - 1, row + k / 3 - 1]);
        let home = around.rev().chain([[column, row]]).rfind(|&cell| regions.member(cell).is_some());
        regions.add(&[home.unwrap_or([column, row])], spot, 0.0);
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
