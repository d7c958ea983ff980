//! Steep changes between two meshes, each measured as a solid.
//!
//! The ways from the reference's vertices sweep the volume of a gentle change exactly. At a step, a drilled hole or a
//! broken post they cross, or miss a part, and over a hole right through a wall there are none. So the space between
//! the surfaces is filled from such a patch, and the places of the reference that bound it count as covered.

use rayon::prelude::*;

use super::between::{Between, Flood, crosses};
use super::cubes::{Cubes, side_for};
use super::deviation::{Across, next_face};
use super::figures::{Shares, Solid};
use super::regions::regions;
use super::survey::Survey;
use crate::geom::{Aabb, Vec3};
use crate::progress::{Progress, Stopped, report};
use crate::query::PreparedMesh;

/// A patch that is wholly covered is filled only if it is this many tolerances deep, which noise is not,
const DEEP: f64 = 2.0;
/// and if this share of its volume is steep: where the closest point is not within this cosine of the normal.
pub(super) const STEEP_SHARE: f64 = 0.08;
const STRAIGHT: f64 = 0.9;
/// A thin patch takes up to this many times the usual cubes. If those are too few, the sweep is right.
const THIN: f64 = 8.0;
/// A fill is done again, at most so many times, if it has this many times more or fewer cubes than planned.
const ROUNDS: usize = 5;
const MISJUDGED: f64 = 4.0;
/// A fill that is not enclosed has leaked if it is this many times the swept volume.
const LEAKED: f64 = 1.5;
/// A fill says nothing if more than this share of its count lies beside it where the inner surface was not scanned.
const UNSCANNED: f64 = 0.15;
/// Near its rim a scan says nothing of the space: that has to be this many times as far as its closest point.
const CLEAR_OF_RIM: f64 = 1.5;
/// The other mesh is a mere piece of the reference, such as one tooth, if it lacks this many times what it covers.
const FRAGMENT: f64 = 2.0;

/// Vertices beyond the tolerance to one side, which hang together.
struct Patch {
    members: Vec<usize>,
    /// Area times depth.
    rough_volume: f64,
    area: f64,
    /// Around the points under its members.
    bounds: Aabb,
    is_steep: bool,
}

/// A point between the surfaces, under a vertex that is not covered.
#[derive(Clone, Copy)]
struct Probe {
    point: Vec3,
    /// Whether the other mesh bounds the space there. If the reference is in the way, a scan may have missed the place.
    sees_other: bool,
}

/// The losses, or the gains.
struct Changes<'a> {
    survey: &'a Survey<'a>,
    other: &'a PreparedMesh,
    shares: &'a Shares,
    covered_area: f64,
    space: Between<'a>,
    /// -1 for losses and 1 for gains.
    sign: f64,
    tolerance: f64,
    probes: Vec<Option<Probe>>,
}

pub(super) fn find(
    survey: &Survey,
    other: &PreparedMesh,
    shares: &Shares,
    tolerance: f64,
    progress: Progress,
) -> Result<Vec<Solid>, Stopped> {
    let reference = survey.reference;
    let covered_area = shares.covered_area();
    let mut solids = Vec::new();
    for (sign, outer, inner) in [(-1.0, reference, other), (1.0, other, reference)] {
        let space = Between { outer, inner };
        let mut changes = Changes { survey, other, shares, covered_area, space, sign, tolerance, probes: Vec::new() };
        changes.probes = (0..survey.across.len()).into_par_iter().map(|vertex| changes.probe(vertex)).collect();
        let mut patches = changes.patches();
        let mut rank = 0;
        while let Some(patch) = patches.pop() {
            rank += 1;
            if patch.is_steep {
                solids.extend(changes.solid(&patch, &mut patches, rank));
                report(progress, 0.0)?;
            }
        }
    }
    Ok(solids)
}

impl Changes<'_> {
    /// How far the closest point is, if it is to this side.
    fn depth(&self, vertex: usize) -> f64 {
        match self.survey.across[vertex] {
            Across::Covered(_, deviation) => (deviation * self.sign).max(0.0),
            Across::Reversed(distance) | Across::Unmatched(distance) => distance,
            Across::Nothing => 0.0,
        }
    }

    /// Along the normal, halfway to the closest point's distance or through the wall.
    fn point_under(&self, vertex: usize) -> Vec3 {
        let direction = self.survey.normals[vertex] * self.sign;
        let depth = self.depth(vertex);
        let point = self.survey.mesh.vertices()[vertex];
        point + direction * (next_face(self.survey.reference, point, direction, depth).unwrap_or(depth) / 2.0)
    }

    /// Holds that point.
    fn around(&self, vertex: usize) -> Aabb {
        Aabb::around([self.survey.mesh.vertices()[vertex]]).grown(self.depth(vertex))
    }

    fn probe(&self, vertex: usize) -> Option<Probe> {
        let (Across::Reversed(_) | Across::Unmatched(_)) = self.survey.across[vertex] else { return None };
        let point = self.point_under(vertex);
        let foot = self.space.feet(point)?[usize::from(self.sign < 0.0)];
        if self.other.has_rim_within(point, CLEAR_OF_RIM * foot.distance(point)) {
            return None;
        }
        Some(Probe { point, sees_other: !crosses(self.survey.reference, point, point.lerp(foot, 0.999)) })
    }

    /// How far the change reaches from a vertex, and whether it is steep there.
    fn reach(&self, vertex: usize) -> (f64, bool) {
        match (self.survey.across[vertex], self.probes[vertex]) {
            (Across::Covered(way, deviation), _) if deviation * self.sign > 0.0 => {
                let length = way.length();
                let is_straight = way.dot(self.survey.normals[vertex]).abs().min(deviation.abs()) > STRAIGHT * length;
                (length, !is_straight)
            }
            (_, Some(Probe { point, sees_other: true })) => {
                (2.0 * point.distance(self.survey.mesh.vertices()[vertex]), true)
            }
            _ => (0.0, false),
        }
    }

    /// The largest last.
    fn patches(&self) -> Vec<Patch> {
        let is_member = |vertex: usize| self.probes[vertex].is_some() || self.reach(vertex).0 > self.tolerance;
        let is_member: Vec<bool> = (0..self.probes.len()).map(is_member).collect();
        let describe = |members: Vec<usize>| {
            let mut patch = Patch { members, rough_volume: 0.0, area: 0.0, bounds: Aabb::EMPTY, is_steep: false };
            let mut steep_volume = 0.0;
            let mut depth = 0.0f64;
            for &member in &patch.members {
                let (length, is_steep) = self.reach(member);
                patch.bounds = patch.bounds.union(self.around(member));
                if length > 0.0 {
                    patch.area += self.shares.areas[member];
                    patch.rough_volume += self.shares.areas[member] * length;
                    steep_volume += self.shares.areas[member] * length * f64::from(is_steep);
                    depth = depth.max(self.depth(member) * if self.probes[member].is_some() { DEEP } else { 1.0 });
                }
            }
            Patch {
                is_steep: depth > DEEP * self.tolerance && steep_volume > STEEP_SHARE * patch.rough_volume,
                ..patch
            }
        };
        let mut patches: Vec<Patch> = regions(&self.survey.mesh, &is_member).into_iter().map(describe).collect();
        patches.sort_by(|a, b| a.rough_volume.total_cmp(&b.rough_volume));
        patches
    }

    fn seed(&self, vertex: usize) -> Option<Vec3> {
        match self.probes[vertex] {
            Some(probe) => probe.sees_other.then_some(probe.point),
            None => Some(self.point_under(vertex)),
        }
    }

    /// The solid of a patch, with those of the `others` that bound it too, which are taken from that list.
    fn solid(&self, patch: &Patch, others: &mut Vec<Patch>, rank: usize) -> Option<Solid> {
        let thickness = patch.rough_volume / patch.area;
        let usual = side_for(patch.rough_volume, rank);
        let mut side = thickness.clamp(usual / THIN.cbrt(), usual);
        if side > 2.0 * thickness {
            return None;
        }
        let planned = patch.rough_volume / side.powi(3);
        let origin = self.survey.mesh.vertices()[patch.members[0]];
        let most = LEAKED * patch.members.iter().map(|&member| self.shares.volumes[member]).sum::<f64>();
        for _ in 0..ROUNDS {
            let mut flood = Flood::new(self.space, self.tolerance, Cubes { origin, side });
            let has_leaked = |flood: &Flood| {
                (!flood.is_enclosed && flood.volume() > most)
                    || flood.unscanned as f64 > UNSCANNED * planned.max(flood.count as f64)
            };
            let goes_on = |flood: &Flood| !has_leaked(flood) && (flood.count as f64) < MISJUDGED * planned;
            match self.fill(&mut flood, patch, others, goes_on) {
                None if has_leaked(&flood) => return None,
                None => side *= 2.0,
                Some(_) if (flood.count as f64) < planned / MISJUDGED => {
                    side *= (flood.count as f64 / planned).cbrt().max(0.3);
                }
                Some(_) if flood.unscanned as f64 > UNSCANNED * flood.count as f64 => return None,
                Some(taken) => {
                    let taken = taken.into_iter().rev().flat_map(|nth| others.remove(nth).members);
                    return self.bounded_by(patch.members.iter().copied().chain(taken), &flood);
                }
            }
        }
        None
    }

    /// Fills from a patch, and from each of the `others` that this reaches. Returns their indices, in order.
    fn fill(
        &self,
        flood: &mut Flood,
        patch: &Patch,
        others: &[Patch],
        goes_on: impl Fn(&Flood) -> bool + Copy,
    ) -> Option<Vec<usize>> {
        let mut taken = Vec::new();
        let mut next = Some(patch);
        while let Some(patch) = next {
            let mut seeds = patch.members.iter().filter_map(|&member| self.seed(member));
            seeds.all(|seed| flood.fill(seed, goes_on)).then_some(())?;
            let bounds = flood.bounds();
            let is_reached =
                |&vertex: &usize| bounds.overlaps(self.around(vertex)) && flood.reaches(self.point_under(vertex));
            let is_next = |nth: &usize| {
                bounds.overlaps(others[*nth].bounds)
                    && !taken.contains(nth)
                    && others[*nth].members.iter().any(is_reached)
            };
            let found = (0..others.len()).find(is_next);
            taken.extend(found);
            next = found.map(|nth| &others[nth]);
        }
        taken.sort_unstable();
        Some(taken)
    }

    fn bounded_by(&self, members: impl Iterator<Item = usize>, flood: &Flood) -> Option<Solid> {
        let members: Vec<usize> =
            members.filter(|&member| self.probes[member].is_none_or(|probe| flood.reaches(probe.point))).collect();
        let joined = members.iter().filter(|&&member| self.probes[member].is_some());
        let joined: Vec<(usize, f64)> = joined.map(|&member| (member, self.sign * self.depth(member))).collect();
        let lacking: f64 = joined.iter().map(|&(member, _)| self.shares.areas[member]).sum();
        (lacking <= FRAGMENT * self.covered_area).then(|| Solid { members, joined, volume: flood.volume() })
    }
}
