//! An assembly as its pictures show it: ghosted, with what its parts have in common in red.

use relief::geom::Vec3;
use relief_draw::exhibit::{Exhibit, ExhibitPart, Finding, PartLook};
use relief_draw::legend::quantity;
use relief_draw::{Canvas, Color};

use super::result::{ClashPair, Clashes};
use crate::Result;
use crate::inspection::{MOST_FINDINGS, UNMEASURED};

/// The colour of a common volume.
pub const OVERLAP: Color = Color::rgb([232, 30, 30]);
/// Those of the parts that are in a pair, in turn. None is near red.
const PART_COLORS: [[u8; 3]; 10] = [
    [110, 160, 226],
    [226, 194, 104],
    [118, 196, 150],
    [172, 150, 216],
    [104, 196, 208],
    [176, 196, 108],
    [72, 98, 190],
    [168, 130, 84],
    [44, 132, 104],
    [124, 84, 168],
];
/// The motion is shown by so many poses of each part, and those of the findings; by fewer if that keeps all parts'
/// poses within the second number.
const POSES: usize = 1000;
const ALL_POSES: usize = 100_000;
/// The view of a finding reaches this share of the smaller part's size to either side.
const IN_VIEW: f64 = 0.6;
/// Parts touch if they are nearer than this share of the default range, which is about the rounding of a file.
const TOUCHING: f64 = 1e-4;
const FROM_A_CORNER: Vec3 = Vec3::new(0.62, -0.6, 0.5);

/// The colour of the part with this index, where each has its own.
pub fn part_color(index: usize) -> Color {
    Color::rgb(PART_COLORS[index % PART_COLORS.len()])
}

impl Clashes {
    /// The time of the worst pair, or else the start.
    pub(super) fn worst_time(&self) -> f64 {
        self.pairs.first().map_or(self.motion.times()[0], |pair| pair.t)
    }

    /// The joints' values then.
    pub(super) fn worst_values(&self) -> Vec<f64> {
        self.pairs.first().map_or_else(|| self.motion.values_at(self.worst_time()), |pair| pair.clash().values.clone())
    }

    /// Each part's colour, which is grey unless it is in a pair.
    pub(super) fn colors(&self) -> Vec<Color> {
        let mut colors = vec![UNMEASURED; self.parts.len()];
        let mut count = 0;
        for part in self.pairs.iter().flat_map(|pair| pair.clash().parts) {
            if colors[part] == UNMEASURED {
                colors[part] = part_color(count);
                count += 1;
            }
        }
        colors
    }

    pub(super) fn length(&self, length: f64) -> String {
        quantity(length, &self.prepared.unit)
    }

    /// How a pair stands at its worst, in a few words.
    pub fn in_words(&self, pair: &ClashPair) -> String {
        let touching = TOUCHING * self.prepared.assembly().usual_range();
        match (pair.intersecting, pair.closest) {
            _ if pair.clash().coincident => "in one place".to_owned(),
            (true, closest) => format!("{} deep", self.length(-closest + 0.0)),
            (false, closest) if closest < touching => "touching".to_owned(),
            (false, closest) => format!("{} apart", self.length(closest)),
        }
    }

    /// The picture of the worst moment.
    pub fn picture(&self) -> Result<Canvas> {
        let title = match self.motion.is_moving() {
            true => format!("{} at t = {}", self.prepared.title, self.time(self.worst_time())),
            false => self.prepared.title.clone(),
        };
        let mut exhibit = self.exhibit(&[self.worst_values()])?;
        let colors = self.colors();
        let worst = self.pairs.iter().take(1).flat_map(|pair| pair.clash().parts);
        exhibit.key.extend(worst.map(|part| (colors[part], self.parts[part].clone())));
        let worst = self.pairs.first().map(|pair| format!(": {}, {}", pair.names(), self.in_words(pair)));
        Ok(exhibit.picture(&(title + &worst.unwrap_or_default())))
    }

    /// The exhibit of the whole motion, which starts at the worst moment.
    pub(super) fn moving_exhibit(&self) -> Result<Exhibit> {
        if !self.motion.is_moving() {
            return self.exhibit(&[self.worst_values()]);
        }
        let carried = self.prepared.assembly().parts().iter().filter(|part| part.link.is_some()).count();
        let mut times = self.even_times(POSES.min(ALL_POSES / carried.max(1)).max(1));
        times.extend(self.pairs.iter().take(MOST_FINDINGS).map(|pair| pair.t));
        times.sort_by(f64::total_cmp);
        times.dedup();
        let mut exhibit = self.exhibit(&times.iter().map(|&time| self.motion.values_at(time)).collect::<Vec<_>>())?;
        for (finding, pair) in exhibit.findings.iter_mut().zip(&self.pairs) {
            finding.at = pair.at;
            finding.time = Some(pair.t);
        }
        exhibit.times = times;
        exhibit.first_time = Some(self.worst_time());
        Ok(exhibit)
    }

    /// The start and the end, and the times that cut the motion into so many steps.
    pub(super) fn even_times(&self, steps: usize) -> Vec<f64> {
        let given = self.motion.times();
        (0..=steps).map(|step| given[0] + (given[given.len() - 1] - given[0]) * (step as f64 / steps as f64)).collect()
    }

    /// The parts with a pose for each row of the joints' values, and the findings where they are in the first.
    fn exhibit(&self, rows: &[Vec<f64>]) -> Result<Exhibit> {
        let assembly = self.prepared.assembly();
        let ghost = |(index, color): (usize, Color)| {
            let mut part = ExhibitPart::new(&self.parts[index], self.prepared.meshes()[index].clone(), color);
            part.look = PartLook::Glass;
            part.poses = rows.iter().map(|values| assembly.pose(index, values)).collect();
            if part.poses.iter().all(|&pose| pose == part.poses[0]) {
                part.poses.truncate(1);
            }
            part
        };
        let mut parts: Vec<ExhibitPart> = self.colors().into_iter().enumerate().map(ghost).collect();
        let mut findings = Vec::new();
        for (pair, number) in self.pairs.iter().take(MOST_FINDINGS).zip(1..) {
            let clash = pair.clash();
            // A place stays on the pair's first part as that moves.
            let carrier = clash.parts[0];
            let at = (parts[carrier].poses[0] * assembly.pose(carrier, &clash.values).inverse()).apply(clash.at);
            let [a, b] = clash.parts.map(|part| assembly.parts()[part].mesh.bvh().bounds().size().length());
            let text = format!("{}, {}", pair.names(), self.in_words(pair));
            let mut finding = Finding::new(text, at, FROM_A_CORNER, IN_VIEW * a.min(b));
            finding.parts = clash.parts.into();
            if let Some(overlap) = Some(assembly.overlap(clash)?).filter(|overlap| !overlap.faces().is_empty()) {
                let mut part = ExhibitPart::new(format!("overlap {number}"), overlap, OVERLAP);
                part.poses = parts[carrier].poses.clone();
                finding.parts = vec![parts.len()];
                parts.push(part);
            }
            findings.push(finding);
        }
        let mut exhibit = Exhibit::new(parts, &self.prepared.unit);
        exhibit.toward_eye = FROM_A_CORNER;
        exhibit.shows_back = false;
        exhibit.is_ghosted = true;
        exhibit.findings = findings;
        let overlap = if self.motion.is_moving() { "a pair's overlap at its worst" } else { "overlap" };
        let has_overlap = exhibit.parts.len() > self.parts.len();
        let has_grey = exhibit.parts.iter().any(|part| part.color == UNMEASURED);
        let key = [(has_overlap, OVERLAP, overlap), (has_grey, UNMEASURED, "in no listed pair")];
        exhibit.key =
            key.into_iter().filter(|entry| entry.0).map(|(_, color, text)| (color, text.to_owned())).collect();
        Ok(exhibit)
    }
}

#[cfg(test)]
mod tests {
    use relief::geom::{Aabb, shapes};
    use relief_io::AssemblyAsset;

    use super::*;
    use crate::Silent;
    use crate::clash::{ClashRequest, clash};

    #[test]
    fn a_wide_range_does_not_make_a_small_gap_a_touch() {
        let cube = |x: f64| shapes::cuboid(Aabb::new(Vec3::X * x, Vec3::new(x + 1.0, 1.0, 1.0))).unwrap();
        let parts = vec![("a".to_owned(), cube(0.0)), ("b".to_owned(), cube(1.05)), ("c".to_owned(), cube(-1.0))];
        let mut request = ClashRequest::new([AssemblyAsset::of_meshes(parts)]);
        request.rules.range = Some(1000.0);
        let clashes = clash(&request, &Silent).unwrap();
        let words: Vec<String> = clashes.pairs.iter().map(|pair| clashes.in_words(pair)).collect();
        assert_eq!(words, ["touching", "0.05 apart", "1.05 apart"]);
    }
}
