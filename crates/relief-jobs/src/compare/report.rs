//! What the picture and the page about a comparison show.

use relief::inspect::Comparison;
use relief_draw::Canvas;
use relief_draw::exhibit::{ColorScale, Exhibit, ExhibitPart, PartLook, histogram, with_faces};
use relief_draw::legend::{measure, percent, place, quantity};
use relief_draw::report::Report;

use super::{Deviation, NamedRegion};
use crate::inspection::{SECOND_PART, UNMEASURED, add_findings, made_by};
use crate::shape::Given;

/// The table of regions stops here.
const ROWS: usize = 30;

/// A comparison, and what it was made from.
#[derive(Debug)]
pub(super) struct Findings {
    pub comparison: Comparison,
    pub reference_name: String,
    /// Where it was compared.
    pub other: Given,
    pub unit: String,
}

impl Deviation {
    /// The map on the reference, unless the surfaces did not fit.
    pub fn comparison(&self) -> Option<&Comparison> {
        self.findings.as_ref().map(|findings| &findings.comparison)
    }

    /// The same with its colours, the other surface and the regions.
    pub fn exhibit(&self) -> Option<Exhibit> {
        self.findings.as_ref().map(|findings| findings.exhibit(&self.regions))
    }

    /// The picture of that.
    pub fn picture(&self) -> Option<Canvas> {
        Some(self.exhibit()?.picture(&self.findings.as_ref()?.subject()))
    }
}

impl Findings {
    pub fn subject(&self) -> String {
        format!("{} against {}", self.other.name, self.reference_name)
    }

    fn length(&self, length: f64) -> String {
        quantity(length, &self.unit)
    }

    fn volume(&self, volume: f64) -> String {
        measure(volume, &self.unit, '³')
    }

    pub fn exhibit(&self, regions: &[NamedRegion]) -> Exhibit {
        let Comparison { mesh, deviations, tolerance, figures, .. } = &self.comparison;
        let reference =
            ExhibitPart::new(&self.reference_name, mesh.clone(), UNMEASURED).with_values(deviations.iter().copied());
        let mut other = ExhibitPart::new(&self.other.name, with_faces(&self.other.mesh), SECOND_PART);
        other.look = PartLook::Hidden;
        let mut exhibit = Exhibit::new(vec![reference, other], &self.unit);
        exhibit.scales.push(ColorScale::deviation(*tolerance, figures.max.max(-figures.min), &self.unit));
        let finding = |NamedRegion { region, part }: &NamedRegion| {
            let on = part.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
            (format!("{}{on}, {}", self.length(region.depth), self.volume(region.volume)), region.vertex, region.area)
        };
        add_findings(&mut exhibit, regions.iter().map(finding));
        exhibit
    }

    pub fn report(&self, deviation: &Deviation, exhibit: &Exhibit, required: Option<f64>) -> Report {
        let Comparison { deviations, areas, tolerance, figures, .. } = &self.comparison;
        let mut report = Report::new("Comparison report", self.subject());
        let within = format!("{} of the covered area is within ±{}.", percent(figures.within), self.length(*tolerance));
        match required.zip(deviation.met) {
            Some((share, met)) => report.verdict(
                met,
                format!("{within} The required {} is {}met.", percent(share), if met { "" } else { "not " }),
            ),
            None => report.text(within),
        }
        report.figures([
            ("least deviation", self.length(figures.min)),
            ("greatest deviation", self.length(figures.max)),
            ("root mean square", self.length(figures.rms)),
            ("lost", self.volume(figures.lost_volume)),
            ("gained", self.volume(figures.gained_volume)),
            ("covered", percent(figures.covered)),
        ]);
        report.view(exhibit);
        report.heading("Deviation");
        let Self { reference_name, other, .. } = self;
        report.text(format!(
            "Blue is where {} falls short of {reference_name}, and yellow to red where it stands proud.",
            other.name
        ));
        report.pictures([("The deviation on the reference", &exhibit.picture(reference_name))]);
        report
            .pictures([("The share of the area at each deviation", &histogram(&exhibit.scales[0], deviations, areas))]);
        report.heading("Regions that changed");
        self.add_regions(&mut report, &deviation.regions);
        report.heading("Settings");
        let placed = if deviation.fitted.is_some() { "aligned with the reference" } else { "where its file has it" };
        report.list([
            ("Reference", reference_name.clone()),
            ("Other surface", format!("{}, {placed}", other.name)),
            ("Tolerance", self.length(*tolerance)),
            ("Mean deviation", self.length(figures.mean)),
            ("Made by", made_by()),
        ]);
        report
    }

    fn add_regions(&self, report: &mut Report, regions: &[NamedRegion]) {
        let Comparison { tolerance, regions: all, .. } = &self.comparison;
        if regions.is_empty() {
            return report.text(format!("No place deviates by more than {}.", self.length(*tolerance)));
        }
        let is_named = regions.iter().any(|region| region.part.is_some());
        let row = |(NamedRegion { region, part }, number): (&NamedRegion, usize)| {
            let change = if region.depth < 0.0 { "loss" } else { "gain" };
            let area = measure(region.area, &self.unit, '²');
            let cells =
                [number.to_string(), change.into(), self.length(region.depth), self.volume(region.volume), area];
            let name = is_named.then(|| part.clone().unwrap_or_default());
            cells.into_iter().chain([place(region.at, *tolerance)]).chain(name).collect()
        };
        let headings =
            ["No.", "Change", "Depth", "Volume", "Area", "Place"].into_iter().chain(is_named.then_some("On"));
        report.table(headings.map(String::from).collect(), regions.iter().zip(1..=ROWS).map(row).collect());
        if all.len() > ROWS {
            let rest = self.volume(all[ROWS..].iter().map(|region| region.volume).sum());
            report.text(format!("These are the largest {ROWS} of {}. The rest come to {rest}.", all.len()));
        }
    }
}
