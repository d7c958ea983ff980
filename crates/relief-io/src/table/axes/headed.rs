//! The axes by their headings.

use super::{AXES, Evidence, Purpose};
use crate::Result;
use crate::table::heading::Certainty;
use crate::table::vocabulary::Role;

impl Evidence<'_> {
    pub(super) fn headed(&self) -> Result<[Option<usize>; 3]> {
        let table = self.table;
        let projected = self.pair([Role::X, Role::Y]);
        let geographic = self.pair([Role::Longitude, Role::Latitude]);
        let is_whole = |pair: &[Vec<usize>; 2]| pair.iter().all(|candidates| !candidates.is_empty());
        let is_vague = |pair: &[Vec<usize>; 2]| table.layout.headings[pair[0][0]].certainty == Certainty::Vague;
        let in_degrees =
            is_whole(&geographic) && (self.options.lonlat || !is_whole(&projected) || is_vague(&projected));
        let [xs, ys] = if in_degrees { geographic } else { projected };
        let x = table.surest(&xs, self.purpose.way_out())?;
        let y = table.surest(&ys, self.purpose.way_out())?;
        let z = if self.purpose == Purpose::QueryPoints { None } else { self.vertical(x.or(y))? };

        let columns = [x, y, z];
        let is_half_placed = !in_degrees && x.is_none() && (table.has(Role::Longitude) || table.has(Role::Latitude));
        let needed = if is_half_placed { self.purpose.needed().max(2) } else { self.purpose.needed() };
        let lacking: Vec<&str> = (0..needed).filter(|&axis| columns[axis].is_none()).map(|axis| AXES[axis]).collect();
        if lacking.is_empty() {
            return Ok(columns);
        }
        self.check_enough_numbers()?;
        Err(self.refusal(format!("no heading among {} names {}", table.describe(), lacking.join(" or "))))
    }

    /// The candidates for x and y. A vague heading counts only beside its like: `Quay N` beside `Quay E`.
    fn pair(&self, roles: [Role; 2]) -> [Vec<usize>; 2] {
        let headings = &self.table.layout.headings;
        let all = roles.map(|role| self.table.candidates(role));
        [0, 1].map(|axis| {
            let has_partner =
                |column: usize| all[1 - axis].iter().any(|&at| headings[at].family == headings[column].family);
            let counts = |&column: &usize| headings[column].certainty < Certainty::Vague || has_partner(column);
            let candidates: Vec<usize> = all[axis].iter().copied().filter(counts).collect();
            // Beside `Grid E` and `Grid N`, a lone `N` is something else.
            let paired: Vec<usize> = candidates.iter().copied().filter(|&column| has_partner(column)).collect();
            let is_lone_letter =
                candidates.first().is_some_and(|&at| headings[at].order > 2 && headings[at].name.len() == 1);
            if is_lone_letter && !paired.is_empty() { paired } else { candidates }
        })
    }

    /// The column of heights or depths that goes with `beside`, the column of x.
    pub(super) fn vertical(&self, beside: Option<usize>) -> Result<Option<usize>> {
        let table = self.table;
        let headings = &table.layout.headings;
        let beside = table.heading(beside);
        let surest = |role| {
            let is_kin = |&column: &usize| beside.is_some_and(|x| x.family == headings[column].family);
            let mut candidates = table.candidates(role);
            // `Tree Height` is never taken, but it keeps `Ellipsoid Height` from passing for the only height.
            let best = table.heading(candidates.first().copied()).filter(|best| best.certainty < Certainty::Vague);
            let is_namesake = |column: usize| best.is_some_and(|best| best.name == headings[column].name);
            candidates.retain(|column| {
                headings[*column].certainty < Certainty::Vague || is_kin(column) || is_namesake(*column)
            });
            if candidates.iter().any(|column| is_kin(column) && !headings[*column].family.is_empty()) {
                candidates.retain(is_kin);
            }
            // Beside longitude and latitude, a z belongs to some x and y.
            if beside.is_some_and(|x| x.named == Some(Role::Longitude)) && table.has(Role::X) && candidates.len() > 1 {
                candidates.retain(|&column| headings[column].name != "z");
            }
            table.surest(&candidates, self.purpose.way_out())
        };
        let depth = surest(Role::Depth)?;
        if depth.is_some() && self.options.depth && self.purpose != Purpose::Poses {
            return Ok(depth);
        }
        let height = surest(Role::Z)?;
        let (Some(height), Some(depth)) = (height, depth) else { return Ok(height.or(depth)) };
        let is_vehicle_s_z = self.purpose == Purpose::Poses && headings[height].name == "z";
        if is_vehicle_s_z || table.sample_agrees([height, depth], -1.0) {
            return Ok(Some(height));
        }
        let cause = format!("either {} or {} could be z", table.label(height), table.label(depth));
        Err(match self.purpose {
            Purpose::Poses => table.error(cause, "remove the one that is not meant"),
            _ => self.refusal(cause),
        })
    }
}
