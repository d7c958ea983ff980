//! What the warnings and the page about an adjustment say.

use relief::gap::{AdjustOptions, Limit, MapBackend, Unresolved};
use relief::geom::Vec3;
use relief_draw::exhibit::{ColorScale, Exhibit};
use relief_draw::gap::Layer;
use relief_draw::legend::number;
use relief_draw::report::Report;
use relief_io::Speller;

use super::Adjusted;
use crate::gap::StudyOptions;
use crate::{Job, Observer, Result};

/// A report lists at most this many regions that are not clear.
const MOST_LISTED: usize = 50;

impl Adjusted {
    /// What the user has to know before trusting the part.
    pub(super) fn remarks(&self, limits: &AdjustOptions) -> Vec<String> {
        let after = &self.after;
        let name = after.names()[0];
        let unresolved = self.unresolved.first().map(|worst| {
            let cause = match worst.limit {
                Limit::MaxMove => "`max_move` forbids that",
                Limit::Within => "`within` forbids that",
                Limit::MinThickness if limits.min_thickness > 0.0 => "`min_thickness` forbids that",
                Limit::MinThickness => "that would cut through the wall",
                _ => "moving the surface back does not clear it",
            };
            let count = self.unresolved.len();
            let at = after.point(worst.at);
            let more = after.length(worst.shortfall);
            let places = if count == 1 { "one place".to_owned() } else { format!("{count} places") };
            format!("{name} is not clear in {places}: the worst, at {at}, would have to move {more} more, but {cause}")
        });
        let margin = (self.margin_moved > 0).then(|| {
            format!(
                "{name}: a collision reaches its margin or underside, of which {} vertices moved",
                self.margin_moved
            )
        });
        let unguarded = (limits.min_thickness > 0.0 && self.moved > 0 && self.min_thickness_after.is_none())
            .then(|| format!("{name} has no surface behind the change, so its thickness could not be checked"));
        let apart = (self.min_gap_before.is_none() && self.moved == 0 && self.cleared)
            .then(|| "the parts never face each other along the direction; check their placement".to_owned());
        [unresolved, margin, unguarded, apart].into_iter().flatten().collect()
    }

    /// The gap after, with what was taken away in place of the load, and the places that were or are not clear.
    fn exhibit(&self, observer: &dyn Observer) -> Result<Exhibit> {
        let Self { before, after, .. } = self;
        let mut exhibit = after.exhibit(observer)?;
        if self.max_move > 0.0 {
            let given = before.study().fixed().bvh();
            let depth = |&vertex: &Vec3| given.nearest(vertex, 2.0 * self.max_move).map(|nearest| nearest.distance);
            let shown =
                |vertex: &Vec3| depth(vertex).filter(|&depth| depth > self.max_move / 200.0).unwrap_or(f64::NAN);
            let depths = exhibit.parts[0].mesh.vertices().iter().map(|vertex| shown(vertex) as f32).collect();
            exhibit.parts[0].values[1] = depths;
            exhibit.scales[1] = ColorScale::removal(self.max_move, &after.loaded.unit);
        }
        for region in self.unresolved.iter().take(MOST_LISTED) {
            let text = format!("Not clear, by {}", after.length(region.shortfall));
            exhibit.findings.push(after.finding(text, region.at, self.direction, 0.0));
        }
        for contact in before.contacts.iter().filter(|contact| contact.gap < 0.0).take(MOST_LISTED) {
            let mut finding = before.contact_finding(contact);
            finding.text = format!("Was {}", finding.text);
            exhibit.findings.push(finding);
        }
        Ok(exhibit)
    }

    pub(super) fn report(
        &self,
        options: &StudyOptions,
        limits: &AdjustOptions,
        job: &Job,
        backend: &dyn MapBackend,
    ) -> Result<Report> {
        let Self { before, after, .. } = self;
        let [part, opposing] = after.names();
        let mut report = Report::new("Adjustment report", format!("{part} against {opposing}"));
        if self.cleared {
            let how = if self.poses > 1 { " through the whole motion" } else { "" };
            let clearance = options.require.map_or(limits.clearance, |distance| distance.max(limits.clearance));
            let does = if clearance < 0.0 { "overlaps by at most" } else { "clears in every direction by" };
            let length = after.length(clearance.abs());
            report.verdict(true, format!("The adjusted part {does} {length}{how}, as checked on its triangles."));
        }
        let speller = Speller::flags().with_names([part]);
        self.remarks(limits).into_iter().for_each(|remark| report.verdict(false, speller.spell(&remark) + "."));
        let gap = |gap: Option<f64>| gap.map_or("none".into(), |gap| after.length(gap));
        report.figures([
            ("least gap before", gap(self.min_gap_before)),
            ("least gap after", gap(self.min_gap_after)),
            ("closest after", after.length(self.closest_after)),
            ("least thickness after", gap(self.min_thickness_after)),
            ("greatest move", after.length(self.max_move)),
            ("volume taken away", after.measure(self.removed_volume, '³')),
        ]);
        if !self.unresolved.is_empty() {
            let row = |region: &Unresolved| {
                let limit = serde_json::json!(region.limit).as_str().unwrap_or_default().to_owned();
                vec![after.point(region.at), after.length(region.shortfall), limit]
            };
            report.table(
                ["Not clear at", "Still to move", "Held by"].map(String::from).into(),
                self.unresolved.iter().take(MOST_LISTED).map(row).collect(),
            );
        }
        report.view(&self.exhibit(job.observer())?);
        report.heading("Before and after");
        report.pictures([("The gap before", &before.layer(&before.sheet(), Layer::Gap, "Before"))]);
        let sheet = after.sheet();
        report.pictures([("The gap after", &after.layer(&sheet, Layer::Gap, "After"))]);
        report.pictures([("How far the surface moved", &after.layer(&sheet, Layer::Moved(&self.moves), "The change"))]);
        report.heading("The opposing part, after");
        after.add_details(&mut report, &sheet, Some(before), job, backend)?;
        let settings = vec![
            ("Clearance", Some(after.length(limits.clearance))),
            ("Blend", limits.blend.map(|blend| after.length(blend))),
            ("Greatest move allowed", limits.max_move.map(|length| after.length(length))),
            ("Greatest load allowed", limits.max_load.map(number)),
            ("Least thickness", (limits.min_thickness > 0.0).then(|| after.length(limits.min_thickness))),
            (
                "Only within",
                limits.within.map(|ball| format!("{} of {}", after.length(ball.radius), after.point(ball.center))),
            ),
            ("Lattice", limits.lattice.map(|side| format!("{side} control points a side"))),
        ];
        after.add_settings(&mut report, options, settings);
        Ok(report)
    }
}
