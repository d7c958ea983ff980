//! Moving a part's surface back until it clears another.

use std::path::PathBuf;
use std::sync::Arc;

use relief::gap::{AdjustOptions, Limit, MapBackend, Part, Unresolved};
use relief::geom::{Mesh, Sphere, Vec3};
use relief_draw::gap::Layer;
use relief_draw::legend::number;
use relief_draw::report::Report;
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{MESH_EXTENSIONS, MeshExport, ReadOptions, Speller};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gap::inputs::{Given, Loaded};
use crate::gap::{Backend, GapRequest, GapSeconds, Measured, StudyOptions, reach};
use crate::observer::stage;
use crate::{CoordinateSystem, Data, Job, Observer, Result, Stopwatch};

/// A report lists at most this many regions that are not clear.
const MOST_LISTED: usize = 50;

/// Move a part's surface back until it clears another.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct AdjustRequest {
    /// The part to change.
    pub part: Data<Mesh>,
    /// The part that it has to clear.
    pub opposing: Data<Mesh>,
    /// The adjusted part (.stl .ply .obj .glb .gltf), its picture (.png), its contacts (.csv) or a report (.html).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// A part that stays with this one and has to be cleared too, such as the next tooth. May be repeated.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub neighbour: Vec<Data<Mesh>>,
    /// The distance to leave in every direction. A negative one leaves an overlap of that depth.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::finite))]
    pub clearance: f64,
    /// How far the change fades out. By default 1.25 times the range, or a quarter of the cut's depth if that is more.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub blend: Option<f64>,
    /// The farthest that a vertex may move.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub max_move: Option<f64>,
    /// Go on until no region carries more load than this, from 0 to 1.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LOAD", value_parser = values::non_negative))]
    pub max_load: Option<f64>,
    /// How thick the wall has to stay wherever the surface changes.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::non_negative))]
    pub min_thickness: f64,
    /// Change nothing outside the sphere with this centre and radius.
    #[cfg_attr(feature = "cli", arg(long, value_name = "X,Y,Z,RADIUS", value_parser = values::numbers::<4>))]
    pub within: Option<[f64; 4]>,
    /// Move a Bézier lattice with this many control points a side, which keeps a cusp's shape.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub lattice: Option<usize>,
    /// What to measure.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub study: StudyOptions,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl AdjustRequest {
    /// These parts with every default, writing no file.
    pub fn new(part: impl Into<Data<Mesh>>, opposing: impl Into<Data<Mesh>>) -> Self {
        Self { part: part.into(), opposing: opposing.into(), ..Self::default() }
    }

    fn gap(&self) -> GapRequest {
        GapRequest { study: self.study.clone(), ..GapRequest::new(self.part.clone(), self.opposing.clone()) }
    }

    fn limits(&self) -> AdjustOptions {
        let mut limits = AdjustOptions::default().with_clearance(self.clearance);
        limits.blend = self.blend;
        limits.max_move = self.max_move;
        limits.max_load = self.max_load;
        limits.min_thickness = self.min_thickness;
        limits.within = self.within.map(|[x, y, z, radius]| Sphere::new(Vec3::new(x, y, z), radius));
        limits.lattice = self.lattice;
        limits
    }
}

/// What an adjustment did.
#[derive(Clone, Debug, Serialize, JsonSchema)]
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
    /// The least distance from the adjusted part to each neighbour.
    pub closest_to_neighbours: Vec<f64>,
    /// The least thickness of the wall where the surface changed, if anything is behind it.
    pub min_thickness_after: Option<f64>,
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
    pub direction: Vec3,
    /// The grid's pitch.
    pub cell: f64,
    /// The gap up to which values are mapped.
    pub range: f64,
    /// The gap that counts as contact.
    pub contact: f64,
    /// How many poses each map drew.
    pub poses: usize,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// How long each stage took. Refining is all of the adjustment, its maps included.
    pub seconds: GapSeconds,
    /// The gap of the given part.
    #[serde(skip)]
    pub before: Measured,
    /// The gap of the adjusted part, whose [`mesh`](Measured::mesh) begins with the given vertices, in their order.
    #[serde(skip)]
    pub after: Measured,
    /// How far each vertex of the adjusted part moved.
    #[serde(skip)]
    moves: Vec<f64>,
}

/// Adjusts the part and writes the outputs. If the limits forbid success, those hold the most that they allow.
pub fn adjust(request: &AdjustRequest, observer: &dyn Observer) -> Result<Adjusted> {
    let mut job = Job::new(&request.read, observer)?;
    let mut seconds = GapSeconds::default();
    let gap = request.gap();
    let options = &request.study;
    let limits = &request.limits();
    let mut inputs = gap.files();
    inputs.extend(request.neighbour.iter().filter_map(Data::path));
    let outputs = job.outputs(&request.output, &[MESH_EXTENSIONS, &["png", "html", "csv"]].concat(), &inputs)?;
    let given = Loaded::new(&gap, &mut job, &mut seconds)?;
    let neighbours = request.neighbour.iter().map(|part| Given::read(part, &mut job, "a neighbour")?.prepare());
    let neighbours = neighbours.collect::<Result<Vec<_>>>()?;

    let (backend, kind) = options.backend.start(&given.study, 1 + options.projections, &job)?;
    let reach = reach(&given.study, &outputs, &["png", "html"]);
    let mut adjusted = carry_out(options, limits, (given, &neighbours, reach), (&*backend, kind), &job)?;
    let mut watch = Stopwatch::start();

    let wants_page = outputs.iter().any(|output| output.extension() == "html");
    let page = if wants_page { adjusted.report(options, limits, &job, &*backend)?.html() } else { String::new() };
    for output in &outputs {
        let part = &adjusted.after.loaded.given[0];
        match output.extension() {
            "png" => output.write_bytes(&adjusted.after.picture().png())?,
            "html" => output.write_bytes(page.as_bytes())?,
            "csv" => adjusted.after.write_contacts(output)?,
            _ => job.write_mesh(output, MeshExport::new(&part.mesh).with_colors(&part.colors))?,
        }
    }
    adjusted.seconds = GapSeconds { refine: adjusted.seconds.refine, write: watch.lap(), ..seconds };
    Ok(adjusted)
}

/// Adjusts a part that has been read, beside its neighbours and with maps out to `reach`.
pub(crate) fn carry_out(
    options: &StudyOptions,
    limits: &AdjustOptions,
    (given, neighbours, reach): (Loaded, &[Part], f64),
    (backend, kind): (&dyn MapBackend, Backend),
    job: &Job,
) -> Result<Adjusted> {
    let mut watch = Stopwatch::start();
    let mut limits = limits.clone();
    limits.clearance = options.require.map_or(limits.clearance, |distance| distance.max(limits.clearance));
    let done = given.study.adjust(neighbours, &limits, reach, backend, &stage(job.observer(), "adjusting"))?;
    let mut changed = given.clone();
    let part = &mut changed.given[0];
    part.mesh = Arc::new(done.apply(&part.mesh));
    if !part.colors.is_empty() {
        done.refinement.interpolate(&mut part.colors, |a, b| [0, 1, 2].map(|channel| a[channel].midpoint(b[channel])));
    }
    changed.study = done.study;
    let moves = done.refinement.mesh.vertices().iter().zip(&done.vertices).map(|(old, &new)| old.distance(new));
    let [before, after] = [(given, done.before), (changed, done.after)]
        .map(|(loaded, found)| Measured::new(options, loaded, found, kind, job.coordinates()));
    let adjusted = Adjusted {
        cleared: done.unresolved.is_empty() && after.met != Some(false),
        rounds: done.rounds,
        min_gap_before: before.min_gap,
        min_gap_after: after.min_gap,
        closest_before: before.closest,
        closest_after: after.closest,
        closest_to_neighbours: done.closest_to_neighbours,
        min_thickness_after: done.min_thickness,
        moved: done.moved,
        margin_moved: done.margin_moved,
        max_move: done.max_move,
        removed_volume: done.removed_volume,
        unresolved: done.unresolved,
        direction: after.direction,
        cell: after.cell,
        range: after.range,
        contact: after.contact,
        poses: after.poses,
        coordinates: job.coordinates(),
        seconds: GapSeconds { refine: watch.lap(), ..GapSeconds::default() },
        before,
        after,
        moves: moves.collect(),
    };
    adjusted.remarks(&limits).into_iter().for_each(|remark| job.warn(remark));
    Ok(adjusted)
}

impl Adjusted {
    /// What the user has to know before trusting the part.
    fn remarks(&self, limits: &AdjustOptions) -> Vec<String> {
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

    fn report(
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
        report.heading("Before and after");
        report.pictures([("The gap before", &before.layer(Layer::Gap, "Before"))]);
        report.pictures([("The gap after", &after.layer(Layer::Gap, "After"))]);
        report.pictures([("How far the surface moved", &after.layer(Layer::Moved(&self.moves), "The change"))]);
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
                limits.within.map(|ball| format!("{} of {}", after.length(ball.radius), after.point(ball.center))),
            ),
            ("Lattice", limits.lattice.map(|side| format!("{side} control points a side"))),
        ];
        after.add_settings(&mut report, options, settings);
        Ok(report)
    }
}
