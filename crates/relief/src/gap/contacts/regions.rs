//! Joins the cells in contact, and the overlaps of faces in contact, into regions.
//!
//! Most overlaps only widen a region's fringe, which changes nothing unless something else touches that fringe. They are
//! confirmed when that happens, so that many small contacts cost about as much as a large one.

use std::collections::BTreeMap;

use super::claims::{Claim, Claims};
use super::contact::Contact;
use crate::gap::directional::{cast_sample, lesser, refine_around};
use crate::gap::line::{LineCaster, LineGap};
use crate::gap::overlaps::{CAST, Overlap, OverlapFilter, each_overlap};
use crate::gap::{DistanceMap, MapFrame, Sample, Study};
use crate::union_find::UnionFind;

/// An overlap that reaches out of one region and is no lower than it.
struct Fringe {
    faces: [u32; 2],
    parameter: f64,
    /// A member of that region.
    member: u32,
    /// Whether its faces pair, once that has been asked.
    confirmed: Option<bool>,
}

/// The cells in contact, in sets. Those of the map come first; outlines of overlaps add cells without area.
pub(crate) struct Regions<'a> {
    frame: MapFrame,
    cells: Vec<&'a Sample>,
    claims: Claims,
    sets: UnionFind,
    /// Under each set's name: its least gap from the triangles, and the area of overlaps that no cell's centre met.
    found: Vec<(Option<LineGap>, f64)>,
    fringes: Vec<Fringe>,
    /// A fringe in a cell, and the cell's claim before it came. The fringes of one cell are of one region.
    links: Vec<(u32, Claim)>,
    /// In the unit of a search's budget.
    work: usize,
}

impl<'a> Regions<'a> {
    pub fn new(study: &Study, map: &'a DistanceMap) -> Self {
        let contact = (study.settings.contact + study.tolerance) as f32;
        let cells: Vec<_> = map.cells().filter(|sample| sample.gap <= contact).collect();
        let mut sets = UnionFind::new(cells.len());
        let mut above = 0;
        for (index, &&Sample { cell: [column, row], .. }) in cells.iter().enumerate() {
            while (cells[above].cell[1], cells[above].cell[0]) < (row - 1, column - 1) {
                above += 1;
            }
            for other in (above..index.min(above + 3)).chain(index.checked_sub(1)) {
                if (cells[other].cell[0] - column).abs() <= 1 && row - cells[other].cell[1] <= 1 {
                    sets.union(index as u32, other as u32);
                }
            }
        }
        let mut claims = Claims::default();
        for (sample, member) in cells.iter().zip(0..) {
            let slot = claims.slot(sample.cell);
            claims.slots[slot] = Claim::Member(member);
        }
        let found = vec![(None, 0.0); cells.len()];
        Self { frame: *map.frame(), cells, claims, sets, found, fringes: Vec::new(), links: Vec::new(), work: 0 }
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
    pub fn verify(&mut self, lines: &mut LineCaster) {
        let contact = lines.study.settings.contact + lines.study.tolerance;
        for (name, group) in self.groups() {
            let cast =
                |sample: &&Sample| Some((cast_sample(lines, sample).filter(|spot| spot.gap <= contact)?, sample.step));
            let found = group.iter().step_by(group.len().div_ceil(64)).find_map(cast);
            let moves = !lines.study.trajectory.is_still();
            self.found[name as usize].0 =
                found.map(|(spot, step)| if moves { refine_around(lines, spot, step) } else { spot });
        }
    }

    /// Adds the overlaps in contact at a parameter. Returns the work done.
    pub fn add_overlaps(&mut self, lines: &mut LineCaster, parameter: f64, wanted: OverlapFilter) -> usize {
        let study = lines.study;
        let frame = self.frame;
        let contact = wanted.gaps[1];
        let mut slots = Vec::new();
        self.work = 0;
        let visit = |overlap: &Overlap| {
            let mut outline = overlap.outline;
            outline.clip(|corner| contact - corner.z);
            slots.clear();
            outline.each_cell(&frame, |cell| slots.push(self.claims.slot(cell)));
            self.work += 2 + slots.len() / 4;
            let only = self.only_region(&slots);
            let least = only.and_then(|name| self.found[name as usize].0).map_or(f64::INFINITY, |spot| spot.gap);
            let is_lower = overlap.lowest.z < least - study.tolerance * 1e-3;
            if let Some(member) = only.filter(|&name| !is_lower && (name as usize) < self.cells.len()) {
                self.add_fringe(&slots, Fringe { faces: overlap.faces, parameter, member, confirmed: None });
            } else {
                // A region without cells takes its area from overlaps, which through a motion cover the same ground again.
                let is_free = |&slot: &usize| self.claims.slots[slot] == Claim::Free;
                let has_area = study.trajectory.is_still() || only.is_none() || slots.iter().any(is_free);
                if is_lower || has_area {
                    self.work += CAST;
                    if let Some(spot) = overlap.confirm(lines, parameter) {
                        self.add(lines, &slots, spot, if has_area { outline.shadow_area() } else { 0.0 });
                    }
                }
            }
            (self.work < wanted.budget).then_some(contact)
        };
        each_overlap(study, &frame, parameter, wanted, visit) + self.work
    }

    /// Adds a spot to the region in its cell or beside it, or starts one.
    pub fn add_spot(&mut self, lines: &mut LineCaster, spot: LineGap) {
        let [column, row] = self.frame.cell_of(spot.at);
        let around = [4, 0, 1, 2, 3, 5, 6, 7, 8].map(|k| self.claims.slot([column + k % 3 - 1, row + k / 3 - 1]));
        let home = around.into_iter().find(|&slot| self.member(lines, slot).is_some());
        self.add(lines, &[home.unwrap_or(around[0])], spot, 0.0);
    }

    /// The region that surely has one of these cells, if no other can have any.
    fn only_region(&mut self, slots: &[usize]) -> Option<u32> {
        let mut only = None;
        let mut sure = false;
        for &slot in slots {
            let member = match self.claims.slots[slot] {
                Claim::Free => continue,
                Claim::Member(member) => {
                    sure = true;
                    member
                }
                Claim::Fringe(link) => self.fringes[self.links[link as usize].0 as usize].member,
            };
            let name = self.sets.find(member);
            if *only.get_or_insert(name) != name {
                return None;
            }
        }
        only.filter(|_| sure)
    }

    fn add_fringe(&mut self, slots: &[usize], fringe: Fringe) {
        let before = self.links.len();
        for &slot in slots {
            let claim = &mut self.claims.slots[slot];
            if !matches!(claim, Claim::Member(_)) {
                let earlier = std::mem::replace(claim, Claim::Fringe(self.links.len() as u32));
                self.links.push((self.fringes.len() as u32, earlier));
            }
        }
        self.work += self.links.len() - before;
        self.fringes.extend((self.links.len() > before).then_some(fringe));
    }

    /// The member that has a cell, which confirms the fringes in it until one holds.
    fn member(&mut self, lines: &mut LineCaster, slot: usize) -> Option<u32> {
        loop {
            let (fringe, earlier) = match self.claims.slots[slot] {
                Claim::Free => return None,
                Claim::Member(member) => return Some(member),
                Claim::Fringe(link) => self.links[link as usize],
            };
            let Fringe { faces, parameter, member, confirmed } = &mut self.fringes[fringe as usize];
            let confirmed = *confirmed.get_or_insert_with(|| {
                self.work += CAST;
                let overlap = Overlap::new(lines.study, &self.frame, lines.study.trajectory.pose(*parameter), *faces);
                overlap.and_then(|overlap| overlap.confirm(lines, *parameter)).is_some()
            });
            self.claims.slots[slot] = if confirmed { Claim::Member(*member) } else { earlier };
        }
    }

    /// Joins the regions in these cells, or starts one.
    fn add(&mut self, lines: &mut LineCaster, slots: &[usize], spot: LineGap, area: f64) {
        let name = self.sets.add();
        let only = self.only_region(slots);
        self.found.push((Some(spot), area));
        for &slot in slots {
            let member = only.or_else(|| self.member(lines, slot)).unwrap_or(name);
            self.claims.slots[slot] = Claim::Member(member);
            let [kept, gone] = self.sets.union(name, member).map(|name| name as usize);
            if kept != gone {
                self.found[kept] =
                    (lesser(self.found[kept].0, self.found[gone].0), self.found[kept].1 + self.found[gone].1);
            }
        }
    }

    /// Each region as a contact whose shares are still sums of load.
    pub fn contacts(mut self, study: &Study) -> Vec<Contact> {
        let mut groups = self.groups();
        let cell_area = self.frame.cell().powi(2);
        let names = (0..self.found.len() as u32).filter(|&name| self.sets.find(name) == name);
        let contact = |name: u32| {
            let spot = self.found[name as usize].0?;
            let overlaps_area = self.found[name as usize].1;
            let cells = groups.remove(&name).unwrap_or_default();
            let sum =
                |load: fn(&Sample) -> f32| cells.iter().map(|sample| f64::from(load(sample))).sum::<f64>() * cell_area;
            let at = self.frame.world(spot.at);
            let direction = self.frame.axes()[2];
            let facing = study
                .fixed
                .bvh
                .nearest(at, self.frame.cell())
                .map_or(0.0, |near| study.fixed.normal(near.face).dot(direction));
            let load = cells
                .iter()
                .map(|sample| f64::from(sample.load))
                .fold(study.closeness(spot.gap) * facing.max(0.0), f64::max);
            let [area, share, time_share] = match cells.len() {
                0 => [overlaps_area, overlaps_area * load, overlaps_area * load / study.poses() as f64],
                count => [count as f64 * cell_area, sum(|sample| sample.load), sum(|sample| sample.mean_load)],
            };
            Some(Contact {
                area,
                gap: spot.gap,
                at,
                direction,
                t: study.trajectory.time(spot.parameter),
                load,
                share,
                time_share,
            })
        };
        names.filter_map(contact).collect()
    }
}
