//! Feeds the scanner in batches. Points that all stay are meshed at once, on all threads. Those that are thinned come in
//! small batches, so that memory follows what is kept, and the next is read meanwhile.

use relief::geom::{Aabb, Vec3};
use relief::terrain::{Keep, Scanner};
use relief_io::{Kind, Metadata, OpenedFile, Points};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Data, Error, Job, Result, Stopwatch};

/// The fewest and the most points in a batch. Batches never depend on the threads, so neither does the order of faces.
/// The fewest are two of LAZ's usual chunks, so that every batch takes about as long to read.
const LEAST: usize = 100_000;
const MOST: usize = 1 << 24;
/// A batch is judged by one point in this many. A prime keeps out of step with a scanner's lines.
const SAMPLE_STRIDE: usize = 61;
/// A step from one point to the next is a leap if the batch's diagonal is fewer than this many such steps.
const LEAP: f64 = 20.0;
/// A batch is all over the terrain if its box covers this share of theirs together.
const COVERING: f64 = 0.8;

/// The seconds of a scan's stages. On several threads, reading overlaps with thinning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Seconds")]
#[non_exhaustive]
pub struct ScanSeconds {
    /// Reading the inputs.
    pub read: f64,
    /// Thinning and meshing.
    pub mesh: f64,
    /// Writing the outputs.
    pub write: f64,
}

/// What points came from, which decides what their faults may mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Provenance {
    /// A cloud with ground among its classes, and others that were read too.
    Classified,
    #[default]
    Cloud,
    Table,
    Soundings,
    Beams,
    Mesh,
    Grid,
    /// What the ground filter has left.
    Filtered,
}

impl Provenance {
    /// Unless it is a cloud, whose classes tell more.
    pub fn of_input(input: &OpenedFile) -> Option<Self> {
        match input.kind() {
            Kind::Mesh => Some(Self::Mesh),
            Kind::Grid => Some(Self::Grid),
            Kind::Telemetry => Some(Self::Beams),
            _ if input.is_range_log() => Some(Self::Beams),
            _ => input.is_table().then_some(Self::Table),
        }
    }

    fn of_cloud(metadata: &Metadata, job: &Job) -> Self {
        const GROUND: u8 = 2;
        let has_ground = metadata.classes.iter().any(|&(class, _)| class == GROUND);
        if has_ground && metadata.classes.len() > 1 && job.reader().options().classes != [GROUND] {
            Self::Classified
        } else {
            Self::Cloud
        }
    }
}

/// What the inputs have given so far.
#[derive(Debug, Default)]
pub(crate) struct Feed {
    pub read: u64,
    pub skipped: u64,
    pub left_out: u64,
    pub seconds: ScanSeconds,
    /// That of the last input.
    pub provenance: Provenance,
    pub has_depths: bool,
    names: Vec<String>,
}

impl Feed {
    /// The inputs, for a message or a title.
    pub fn name(&self) -> String {
        match self.names.as_slice() {
            [] => "no input".to_owned(),
            [only] => only.clone(),
            [first, others @ ..] => format!("{first} and {} more", others.len()),
        }
    }

    /// Offers the points of a file, or those in memory, to the scanner.
    pub fn data(&mut self, job: &mut Job, points: &Data<Vec<Vec3>>, scanner: &mut Scanner) -> Result<()> {
        let points = match points {
            Data::Memory(points) => points,
            Data::File(path) => return job.open(path).and_then(|input| self.input(job, input, scanner)),
        };
        self.count_in_memory(points.len());
        self.offer(job, points, false, scanner)
    }

    /// Offers points that have been counted.
    pub fn offer(&mut self, job: &Job, points: &[Vec3], are_depths: bool, scanner: &mut Scanner) -> Result<()> {
        let name = self.names.last().cloned().unwrap_or_default();
        set_keep(scanner, are_depths);
        for (nth, batch) in points.chunks(MOST).enumerate() {
            job.progress("scanning", (nth * MOST) as f64 / points.len() as f64)?;
            timed(&mut self.seconds.mesh, || scanner.extend(batch))
                .map_err(|error| Error::invalid(format!("{name}: {error}")))?;
        }
        Ok(())
    }

    /// Offers all points of `input` to the scanner.
    pub fn input(&mut self, job: &mut Job, input: OpenedFile, scanner: &mut Scanner) -> Result<()> {
        let name = input.name().to_owned();
        let mut watch = Stopwatch::start();
        let provenance = Provenance::of_input(&input);
        let mut source = Batches { points: input.points()?, chunk: Vec::new(), taken: 0 };
        let are_depths = source.points.are_depths();
        set_keep(scanner, are_depths);
        let mut batch = Vec::new();
        let mut next = Vec::new();
        source.fill(job, &mut batch, if scanner.thins() { LEAST } else { MOST })?;
        self.seconds.read += watch.lap();
        while !batch.is_empty() {
            let size = if scanner.thins() { next_size(&batch, scanner) } else { MOST };
            let seconds = &mut self.seconds;
            let (meshed, filled) = rayon::join(
                || timed(&mut seconds.mesh, || scanner.extend(&batch)),
                || timed(&mut seconds.read, || source.fill(job, &mut next, size)),
            );
            meshed.map_err(|error| Error::invalid(format!("{name}: {error}")))?;
            filled?;
            std::mem::swap(&mut batch, &mut next);
        }
        self.count_points(job, source.points.metadata(), provenance, are_depths);
        Ok(())
    }

    /// Takes note of an input of points that has been read, with what [`Provenance::of_input`] said of it.
    pub fn count_points(
        &mut self,
        job: &mut Job,
        metadata: &Metadata,
        provenance: Option<Provenance>,
        are_depths: bool,
    ) {
        self.has_depths |= are_depths;
        self.provenance = if are_depths {
            Provenance::Soundings
        } else {
            provenance.unwrap_or_else(|| Provenance::of_cloud(metadata, job))
        };
        self.count(job, metadata);
    }

    /// Takes note of an input that has been read.
    pub fn count(&mut self, job: &mut Job, metadata: &Metadata) {
        job.note(metadata);
        self.count_noted(metadata);
    }

    /// The same of one that the job has noted.
    pub fn count_noted(&mut self, metadata: &Metadata) {
        self.read += metadata.read;
        self.skipped += metadata.skipped;
        self.left_out += metadata.left_out;
        self.names.push(metadata.name.clone());
    }

    pub fn count_in_memory(&mut self, points: usize) {
        self.read += points as u64;
        self.names.push("the points".to_owned());
    }

    pub fn has_no_short_triangle(&self) -> Error {
        Error::invalid(format!("{}: every triangle has a longer edge; raise `max_edge`", self.name()))
    }
}

/// Of soundings in one place the shoalest stays, and of other points the first, unless an option says otherwise.
fn set_keep(scanner: &mut Scanner, are_depths: bool) {
    scanner.set_keep(scanner.thinning().keep.unwrap_or(if are_depths { Keep::Highest } else { Keep::First }));
}

fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let mut watch = Stopwatch::start();
    let result = work();
    *seconds += watch.lap();
    result
}

/// Points that sweep the ground mesh as fast in small batches. Points scattered all over it meet cold memory at every
/// step unless a batch outnumbers the mesh.
fn next_size(batch: &[Vec3], scanner: &Scanner) -> usize {
    let area = |bounds: Aabb| bounds.size().x * bounds.size().y;
    let terrain = scanner.terrain();
    let own = Aabb::around(batch.iter().step_by(SAMPLE_STRIDE).copied());
    // A slanting strip of a sweep has a large box too, but its points follow each other closely.
    let leaps =
        batch.chunks_exact(SAMPLE_STRIDE).filter(|run| run[0].distance(run[1]) > own.size().length() / LEAP).count();
    let is_scattered =
        area(own) > COVERING * area(own.union(terrain.bounds())) && 4 * leaps > batch.len() / SAMPLE_STRIDE;
    let kept = terrain.vertex_count();
    if is_scattered { 4 * kept } else { kept / 16 }.clamp(LEAST, MOST)
}

/// A reader's chunks, cut to size.
struct Batches {
    points: Points,
    chunk: Vec<Vec3>,
    taken: usize,
}

impl Batches {
    /// Replaces `batch` with the next `size` points, or as many as are left.
    fn fill(&mut self, job: &Job, batch: &mut Vec<Vec3>, size: usize) -> Result<()> {
        batch.clear();
        while batch.len() < size {
            if self.taken == self.chunk.len() {
                self.taken = 0;
                if !self.points.read(&mut self.chunk)? {
                    break;
                }
                job.progress("scanning", self.points.progress())?;
            }
            let end = self.chunk.len().min(self.taken + size - batch.len());
            batch.extend_from_slice(&self.chunk[std::mem::replace(&mut self.taken, end)..end]);
        }
        Ok(())
    }
}
