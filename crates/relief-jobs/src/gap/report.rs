//! What the page about a gap or an adjustment says.

use relief::gap::MapBackend;
use relief::geom::Vec3;
use relief_draw::gap::{Layer, MapSheet, contact_area_chart, gap_chart, section};
use relief_draw::legend::{measure, number, percent, place, quantity};
use relief_draw::report::Report;

use super::named::{NamedContact, PartContacts};
use super::request::StudyOptions;
use super::result::Measured;
use crate::inspection::made_by;
use crate::observer::stage;
use crate::{Data, Job, Result, file_name};

/// The contact table stops here; the CSV file has them all.
const ROWS: usize = 200;

fn vector(vector: Vec3) -> String {
    vector.to_array().map(|value| number(((value + 0.0) * 1e3).round() / 1e3)).join(", ")
}

/// A time, which may count from 1970.
fn time(t: f64) -> String {
    if t.abs() < 100.0 { number(t) } else { format!("{t:.2}") }
}

impl Measured {
    /// A length with its unit, as the report writes it.
    pub fn length(&self, length: f64) -> String {
        quantity(length, &self.loaded.unit)
    }

    /// An area if `power` is ², and a volume if it is ³.
    pub fn measure(&self, value: f64, power: char) -> String {
        measure(value, &self.loaded.unit, power)
    }

    /// A point, to a tenth of a cell.
    pub(crate) fn point(&self, point: Vec3) -> String {
        place(point, self.cell / 10.0)
    }

    pub(crate) fn report(
        &self,
        title: &str,
        options: &StudyOptions,
        job: &Job,
        backend: &dyn MapBackend,
    ) -> Result<Report> {
        let [fixed, moving] = self.names();
        let mut report = Report::new(title, format!("{fixed} against {moving}"));
        let when = self.worst_t.map(|t| format!(" at time {}", time(t))).unwrap_or_default();
        let state = match (self.intersecting, self.closest < 0.0) {
            _ if self.gap.coincident => "The parts hold two copies of one solid in the same position.".to_owned(),
            (true, true) => format!("The parts intersect, by {}{when}.", self.length(-self.closest)),
            (true, false) => format!("The parts intersect{when}."),
            (false, _) => format!(
                "The parts do not intersect, and come within {} of each other{when}.",
                self.length(self.closest)
            ),
        };
        let required = options.require.zip(self.met).map(|(distance, met)| {
            format!(" The required {} is {}.", self.length(distance), if met { "kept" } else { "not kept" })
        });
        report.verdict(self.met.unwrap_or(!self.intersecting), state + &required.unwrap_or_default());
        let figures = [
            ("least gap", self.min_gap.map_or("none".into(), |gap| self.length(gap))),
            ("closest, any direction", self.length(self.closest)),
            ("contacts", self.contacts.len().to_string()),
            ("area in contact", self.measure(self.area.contact, '²')),
            ("area of penetration", self.measure(self.area.penetration, '²')),
        ];
        let balance = self
            .balance
            .map(|balance| ("load, left and right", format!("{} : {}", percent(balance.left), percent(balance.right))));
        let volume =
            self.volume.filter(|_| self.intersecting).map(|volume| ("common volume", self.measure(volume, '³')));
        report.figures(figures.into_iter().chain(volume).chain(balance));
        report.view(&self.exhibit(job.observer())?);
        let sheet = self.sheet();
        report.heading("Gap");
        report.pictures([("The gap on the fixed part", &self.layer(&sheet, Layer::Gap, fixed))]);
        self.add_details(&mut report, &sheet, None, job, backend)?;
        self.add_settings(&mut report, options, Vec::new());
        Ok(report)
    }

    /// Adds the other part's map, the contacts, the load, the course in time and a section.
    pub(crate) fn add_details(
        &self,
        report: &mut Report,
        sheet: &MapSheet,
        before: Option<&Self>,
        job: &Job,
        backend: &dyn MapBackend,
    ) -> Result<()> {
        let unit = self.loaded.unit.as_str();
        let other = self.study().swapped();
        let other_map =
            other.draw_main(self.maps.main.reach(), backend, &stage(job.observer(), "mapping the other part"))?;
        report.pictures([(
            "The gap on the moving part",
            &MapSheet::new(&other, &other_map).picture(&[], Layer::Gap, self.names()[1], unit),
        )]);

        report.heading("Contacts");
        self.add_contacts(report);
        self.add_named_parts(report);
        if !self.contacts.is_empty() {
            self.add_load(report, sheet);
        }
        if self.poses > 1 {
            report.heading("Through the motion");
            let earlier = before.map(|before| &before.maps.main);
            report.pictures([("The least gap against time", &gap_chart(&self.maps.main, earlier, unit))]);
            report
                .pictures([("The area in contact against time", &contact_area_chart(&self.maps.main, earlier, unit))]);
        }

        report.heading("Section");
        let gap = &before.unwrap_or(self).gap;
        let (cut_at, name) = match gap.contacts.first() {
            Some(contact) => {
                ((contact.at, contact.t), if before.is_some() { "what was the worst contact" } else { "contact 1" })
            }
            None => ((gap.closest_at, gap.worst_t), "the closest point"),
        };
        let title = format!(
            "Through {name}{}",
            if self.poses > 1 { format!(", at time {}", time(cut_at.1)) } else { String::new() }
        );
        report.pictures([(
            "A section through both parts",
            &section(self.study(), before.map(Self::study), cut_at, &title, self.names(), unit),
        )]);
        Ok(())
    }

    fn add_load(&self, report: &mut Report, sheet: &MapSheet) {
        report.heading("Load");
        report.text("Load is a relative index from 0 to 1, not a force. It grows as the gap closes and as the surface faces the other part squarely.");
        let peak = self.layer(sheet, Layer::Load, "Peak load");
        let over_time = (self.poses > 1).then(|| self.layer(sheet, Layer::MeanLoad, "Load over time"));
        report.pictures(
            [("The load at its peak", &peak)]
                .into_iter()
                .chain(over_time.as_ref().map(|picture| ("The load over time", picture))),
        );
        if let Some(balance) = self.balance {
            let over_time = (self.poses > 1).then_some(balance.left_over_time);
            let over_time = over_time
                .map(|left| format!(", and {} of the load summed over time", percent(left)))
                .unwrap_or_default();
            report.text(format!(
                "The patient's left side carries {} of the peak load{over_time}.",
                percent(balance.left)
            ));
        }
    }

    fn add_contacts(&self, report: &mut Report) {
        if self.contacts.is_empty() {
            return report.text(format!("No place has a gap of {} or less.", self.length(self.contact)));
        }
        let slanting = self.contacts.iter().any(|contact| contact.direction != self.direction);
        let named = self.loaded.given.each_ref().map(|given| given.labels.is_some());
        let row = |(contact, nth): (&NamedContact, usize)| {
            let cells = [
                ("No.", Some(nth.to_string())),
                ("On", named[0].then(|| contact.fixed_part.clone().unwrap_or_default())),
                ("Against", named[1].then(|| contact.moving_part.clone().unwrap_or_default())),
                ("Gap", Some(self.length(contact.gap))),
                ("Area", Some(self.measure(contact.area, '²'))),
                ("Place", Some(self.point(contact.at))),
                ("Direction", slanting.then(|| vector(contact.direction))),
                ("Time", self.worst_t.map(|_| time(contact.t))),
                ("Load", Some(format!("{:.2}", contact.load))),
                ("Share", Some(percent(contact.share))),
                ("Share over time", self.worst_t.map(|_| percent(contact.time_share))),
            ];
            cells.into_iter().filter_map(|(heading, cell)| Some((heading.to_owned(), cell?))).unzip()
        };
        let (mut headings, rows): (Vec<Vec<String>>, _) = self.contacts.iter().zip(1..=ROWS).map(row).unzip();
        report.table(headings.swap_remove(0), rows);
        if self.contacts.len() > ROWS {
            report.text(format!(
                "These are the deepest {ROWS} of {}. A .csv output lists them all.",
                self.contacts.len()
            ));
        }
    }

    fn add_named_parts(&self, report: &mut Report) {
        if self.parts.is_empty() {
            return;
        }
        let kind = if self.forward.is_some() { "Tooth" } else { "Part" };
        report.heading(format!("For each {}", kind.to_lowercase()));
        let row = |part: &PartContacts| {
            let file = self.names()[usize::from(part.is_moving)].to_owned();
            let sums =
                [part.contacts.to_string(), self.length(part.gap), self.measure(part.area, '²'), percent(part.share)];
            [&[part.name.clone(), file][..], &sums].concat()
        };
        let headings = [kind, "In", "Contacts", "Least gap", "Area", "Share of the load"];
        report.table(headings.map(String::from).into(), self.parts.iter().take(ROWS).map(row).collect());
    }

    pub(crate) fn add_settings(&self, report: &mut Report, options: &StudyOptions, more: Vec<(&str, Option<String>)>) {
        let [fixed, moving] = &self.loaded.given;
        let file = options.motion.as_ref().and_then(Data::path).map(|path| format!("{}, ", file_name(path)));
        let carried = if options.carry == relief::motion::Carry::Fixed { &fixed.name } else { &moving.name };
        let how = if options.poses_as_given { "as given" } else { "at most a cell apart" };
        let rows = [
            ("Mapped part", Some(format!("{}, {} triangles", fixed.name, fixed.mesh.faces().len()))),
            ("Other part", Some(format!("{}, {} triangles", moving.name, moving.mesh.faces().len()))),
            (
                "Motion",
                self.worst_t
                    .map(|_| format!("{}{} poses {how}, carrying {carried}", file.unwrap_or_default(), self.poses)),
            ),
            ("Direction", Some(vector(self.direction))),
            (
                "Other directions",
                (options.projections > 0).then(|| format!("{} within {}°", options.projections, number(options.cone))),
            ),
            ("Vertex values", options.exact.then(|| "signed distance to the closest point".to_owned())),
            ("Forward", self.forward.map(vector)),
            ("Up", self.up.map(vector)),
            ("Cell", Some(self.length(self.cell))),
            ("Range", Some(self.length(self.range))),
            ("Contact", Some(self.length(self.contact))),
            ("Required distance", options.require.map(|distance| self.length(distance))),
            ("Unit", self.loaded.unit.is_empty().then(|| "that of the files".to_owned())),
        ];
        report.heading("Settings");
        let made = ("Made by", Some(made_by()));
        report.list(rows.into_iter().chain(more).chain([made]).filter_map(|(name, value)| Some((name, value?))));
    }
}
