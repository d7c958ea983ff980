//! Moving a part's surface back until it clears another: `relief adjust`.

use std::sync::Arc;

use relief::gap::MapBackend;
use relief::gap::{AdjustOptions, Limit};
use relief::geom::Mesh;
use relief_draw::gap::Layer;
use relief_draw::legend::number;
use relief_draw::report::Report;
use relief_io::{MESH_EXTENSIONS, MeshExport};
use serde::Serialize;

use crate::gap::inputs::Loaded;
use crate::gap::result::plain;
use crate::gap::{GapOptions, Measured, Seconds, reach, stage};
use crate::{Error, Job, Observer, Place, Result, Stopwatch};

/// What an adjustment did. [`relief::gap::Adjustment`] explains the figures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Adjusted {
    /// Whether the part is clear everywhere now.
    pub cleared: bool,
    /// How many times the surface was moved.
    pub rounds: usize,
    /// The least gap along the direction, as the part was given.
    pub min_gap_before: Option<f64>,
    /// The same, as it is now.
    pub min_gap_after: Option<f64>,
    /// The least distance in any direction, as the part was given.
    pub closest_before: f64,
    /// The same, as it is now.
    pub closest_after: f64,
    /// How many vertices moved.
    pub moved: usize,
    /// How many of those are on the margin or the underside.
    pub margin_moved: usize,
    /// The farthest that one moved.
    pub max_move: f64,
    /// The volume taken away.
    pub removed_volume: f64,
    /// The regions that are still not clear, the worst first.
    pub unresolved: Vec<Unresolved>,
    /// The way from the part toward the opposing one.
    pub direction: [f64; 3],
    /// The grid's pitch.
    pub cell: f64,
    /// The gap up to which values are mapped.
    pub range: f64,
    /// The gap that counts as contact.
    pub contact: f64,
    /// How many poses each map drew.
    pub poses: usize,
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
    /// How long each stage took. `refine` is all of the adjustment, its maps included.
    pub seconds: Seconds,
    /// The gap of the given part.
    #[serde(skip)]
    pub before: Measured,
    /// The gap of the adjusted part, whose [`mesh`](Measured::mesh) has the given faces and vertex order.
    #[serde(skip)]
    pub after: Measured,
}

/// A region that the limits kept from being cleared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Unresolved {
    /// Its worst place.
    pub at: [f64; 3],
    /// How much farther that would have to move.
    pub shortfall: f64,
    /// What held it: `max-move`, `min-thickness`, `within`, or `unreachable` if moving back does not help.
    pub limit: &'static str,
}

/// Adjusts the fixed part of `options`, and writes it as a mesh, its picture (`.png`), its contacts (`.csv`) and a
/// report (`.html`). If the limits forbid success, the outputs hold the most that they allow.
pub fn adjust(options: &GapOptions, limits: &AdjustOptions, observer: &dyn Observer) -> Result<Adjusted> {
    let (mut job, mut seconds) = (Job::new(&options.read, observer)?, Seconds::default());
    let outputs =
        job.outputs(&options.outputs, &[MESH_EXTENSIONS, &["png", "html", "csv"]].concat(), &options.inputs())?;
    let given = options.load(&mut job, &mut seconds)?;

    let (backend, kind) = options.backend.start(&given.study, 1 + options.study.projections, &job)?;
    let reach = reach(options, &given.study, &outputs, &["png", "html"]);
    let (mut adjusted, has_underside) = carry_out(options, limits, (given, reach), (&*backend, kind), &job)?;
    let mut watch = Stopwatch::start();

    let wants_page = outputs.iter().any(|output| output.extension() == "html");
    let page = if wants_page {
        adjusted.report(options, limits, has_underside, &job, &*backend)?.html()
    } else {
        String::new()
    };
    for output in &outputs {
        let part = &adjusted.after.loaded.given[0];
        match output.extension() {
            "png" => output.write_bytes(&adjusted.after.picture().png())?,
            "html" => output.write_bytes(page.as_bytes())?,
            "csv" => adjusted.after.write_contacts(output)?,
            _ => job.write_mesh(output, MeshExport::new(&part.mesh).with_colors(&part.colors))?,
        }
    }
    adjusted.seconds = Seconds { refine: adjusted.seconds.refine, write: watch.lap(), ..seconds };
    Ok(adjusted)
}

/// Adjusts a part that has been read, with maps out to `reach`, and tells whether it has an underside.
pub(crate) fn carry_out(
    options: &GapOptions,
    limits: &AdjustOptions,
    (given, reach): (Loaded, f64),
    (backend, kind): (&dyn MapBackend, crate::gap::Backend),
    job: &Job,
) -> Result<(Adjusted, bool)> {
    let (mut watch, mut limits) = (Stopwatch::start(), limits.clone());
    limits.distance = limits.distance.or(options.require.filter(|&distance| distance >= 0.0));
    let done = given.study.adjust(&limits, reach, backend, &stage(job.observer(), "adjusting"))?;
    let mut changed = given.clone();
    changed.study = done.study;
    changed.given[0].mesh =
        Arc::new(Mesh::new(done.vertices, given.given[0].mesh.faces().to_vec()).map_err(Error::invalid)?);
    let [before, after] = [(given, done.before), (changed, done.after)]
        .map(|(loaded, found)| Measured::new(options, loaded, found, kind, job.place()));
    let unresolved = done.hindrances.iter().map(|hindrance| {
        let limit = match hindrance.limit {
            Limit::MaxMove => "max-move",
            Limit::MinThickness => "min-thickness",
            Limit::Within => "within",
            _ => "unreachable",
        };
        Unresolved { at: plain(hindrance.at), shortfall: hindrance.shortfall, limit }
    });
    let adjusted = Adjusted {
        cleared: done.hindrances.is_empty() && after.met != Some(false),
        rounds: done.rounds,
        min_gap_before: before.min_gap,
        min_gap_after: after.min_gap,
        closest_before: before.closest,
        closest_after: after.closest,
        moved: done.moved,
        margin_moved: done.margin_moved,
        max_move: done.max_move,
        removed_volume: done.removed_volume,
        unresolved: unresolved.collect(),
        direction: after.direction,
        cell: after.cell,
        range: after.range,
        contact: after.contact,
        poses: after.poses,
        place: job.place(),
        seconds: Seconds { refine: watch.lap(), ..Seconds::default() },
        before,
        after,
    };
    adjusted.remarks(&limits, done.has_underside).into_iter().for_each(|remark| job.warn(remark));
    Ok((adjusted, done.has_underside))
}

impl Adjusted {
    /// What the user has to know before trusting the part.
    fn remarks(&self, limits: &AdjustOptions, has_underside: bool) -> Vec<String> {
        let (name, after) = (self.after.names()[0], &self.after);
        let unresolved = self.unresolved.first().map(|worst| {
            let cause = match worst.limit {
                "unreachable" => "moving the surface back does not clear it".to_owned(),
                "min-thickness" => "the part would get too thin there (`min_thickness`)".to_owned(),
                limit => format!("`{}` forbids that", limit.replace('-', "_")),
            };
            let (count, at, more) = (self.unresolved.len(), after.point(worst.at), after.length(worst.shortfall));
            let places = if count == 1 { "one place".to_owned() } else { format!("{count} places") };
            format!("{name} is not clear in {places}: the worst, at {at}, would have to move {more} more, but {cause}")
        });
        let margin = (self.margin_moved > 0).then(|| {
            format!(
                "{name}: a collision reaches its margin or underside, of which {} vertices moved",
                self.margin_moved
            )
        });
        let unguarded = (limits.min_thickness > 0.0 && !has_underside)
            .then(|| format!("{name} has no underside, so its thickness could not be checked"));
        let apart = self
            .min_gap_before
            .is_none()
            .then(|| "the parts never face each other along the direction; check their placement".to_owned());
        [unresolved, margin, unguarded, apart].into_iter().flatten().collect()
    }

    fn report(
        &self,
        options: &GapOptions,
        limits: &AdjustOptions,
        has_underside: bool,
        job: &Job,
        backend: &dyn MapBackend,
    ) -> Result<Report> {
        let (before, after, [part, opposing]) = (&self.before, &self.after, self.after.names());
        let mut report = Report::new("Adjustment report", format!("{part} against {opposing}"));
        if self.cleared {
            let how = if self.poses > 1 { " through the whole motion" } else { "" };
            report.verdict(
                true,
                format!(
                    "The adjusted part clears by {}{how}, as checked on its triangles.",
                    after.length(limits.clearance)
                ),
            );
        }
        self.remarks(limits, has_underside).into_iter().for_each(|remark| report.verdict(false, remark + "."));
        let gap = |gap: Option<f64>| gap.map_or("none".into(), |gap| after.length(gap));
        report.figures([
            ("least gap before", gap(self.min_gap_before)),
            ("least gap after", gap(self.min_gap_after)),
            ("closest after", after.length(self.closest_after)),
            ("greatest move", after.length(self.max_move)),
            ("volume taken away", after.measure(self.removed_volume, '³')),
            ("rounds", self.rounds.to_string()),
        ]);
        if !self.unresolved.is_empty() {
            let row =
                |place: &Unresolved| vec![after.point(place.at), after.length(place.shortfall), place.limit.to_owned()];
            report.table(
                ["Not clear at", "Still to move", "Held by"].map(String::from).into(),
                self.unresolved.iter().take(50).map(row).collect(),
            );
        }
        report.heading("Before and after");
        report.pictures([("The gap before", &before.layer(Layer::Gap, "Before"))]);
        report.pictures([("The gap after", &after.layer(Layer::Gap, "After"))]);
        let moves: Vec<f64> =
            before.mesh().vertices().iter().zip(after.mesh().vertices()).map(|(old, &new)| old.distance(new)).collect();
        report.pictures([("How far the surface moved", &after.layer(Layer::Moved(&moves), "The change"))]);
        report.heading("The opposing part, after");
        after.add_details(&mut report, Some(before), job, backend)?;
        let settings = vec![
            ("Clearance", Some(after.length(limits.clearance))),
            ("Blend", limits.blend.map(|blend| after.length(blend))),
            ("Greatest move allowed", limits.max_move.map(|length| after.length(length))),
            ("Greatest load allowed", limits.max_load.map(number)),
            ("Least thickness", (limits.min_thickness > 0.0).then(|| after.length(limits.min_thickness))),
            (
                "Only within",
                limits
                    .within
                    .map(|ball| format!("{} of {}", after.length(ball.radius), after.point(plain(ball.center)))),
            ),
            ("Lattice", limits.lattice.map(|side| format!("{side} control points a side"))),
        ];
        after.add_settings(&mut report, options, settings);
        Ok(report)
    }
}
