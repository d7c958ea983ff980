//! Moving a part's surface back until it clears another.

mod report;

use std::path::PathBuf;

use relief::gap::{AdjustOptions, MapBackend, Part, Unresolved};
use relief::geom::{Mesh, Rotation, Vec3};
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{MESH_EXTENSIONS, ReadOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gap::inputs::{Given, Loaded};
use crate::gap::{Backend, GapRequest, GapSeconds, Measured, StudyOptions, reach};
use crate::inspection::sphere;
use crate::observer::stage;
use crate::{CoordinateSystem, Data, Job, Observer, Result, Stopwatch};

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
        limits.within = self.within.map(sphere);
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
    given.given[0].check_textures(&outputs)?;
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
            _ => job.write_mesh(output, part.export(Rotation::IDENTITY))?,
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
    limits.keeps_edges |= given.given[0].has_texture()?;
    let done = given.study.adjust(neighbours, &limits, reach, backend, &stage(job.observer(), "adjusting"))?;
    let mut changed = given.clone();
    changed.given[0].reshape(&done);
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
