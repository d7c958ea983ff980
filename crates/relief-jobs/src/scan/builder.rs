//! From inputs to a terrain: clean the points, mesh them, add the breaklines, and keep the edges of any meshes.

use std::ops::Range;

use relief::geom::{Mesh, Vec3};
use relief::index::Bvh;
use relief::terrain::{PointClass, Scanner};
use relief_io::{Kind, OpenedFile, Surface};

use super::cleaning::{Cleaned, Cleaner, find_ground, warn_if_unitless};
use super::faults::check_ground;
use super::feed::{Feed, Provenance};
use super::lines::insert_breaklines;
use super::meshes::{self, OVERHANG};
use super::request::{CleaningOptions, LineOptions, ThinningOptions};
use super::terrain::TerrainView;
use crate::{Data, Error, Job, Result, Stopwatch};

/// How a terrain is made.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub cleaning: &'a CleaningOptions,
    pub thinning: &'a ThinningOptions,
    pub lines: &'a LineOptions,
}

/// What a terrain is made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To be written. A grid gives its samples as points, and a mesh that is no terrain gives its vertices.
    Scan,
    /// To be measured. A grid keeps the faces that it is drawn with, and a mesh that is no terrain is refused.
    Measure,
}

/// A terrain before any boundary has cut it.
pub(super) struct Built {
    pub scanner: Scanner,
    /// The terrain, if that is not the scanner's whole mesh.
    pub own_faces: Option<Bvh>,
    /// The runs of the scanner's vertices that are soundings, and how many of all its vertices were measured.
    pub soundings: Vec<Range<usize>>,
    pub measured: usize,
    pub spikes: usize,
    pub feed: Feed,
}

impl Built {
    pub fn view(&self) -> TerrainView<'_> {
        TerrainView {
            scanner: &self.scanner,
            own_faces: self.own_faces.as_ref(),
            soundings: &self.soundings,
            measured: self.measured,
        }
    }

    fn offer_vertices(&mut self, job: &Job, vertices: &[Vec3]) -> Result<()> {
        if vertices.is_empty() { Ok(()) } else { self.feed.offer(job, vertices, false, &mut self.scanner) }
    }
}

pub(super) struct Builder<'a> {
    recipe: Recipe<'a>,
    purpose: Purpose,
    cleaner: Cleaner<'a>,
    built: Built,
    /// All meshes so far, and how many of their vertices the scanner has been offered.
    meshes: Mesh,
    offered: usize,
    has_points: bool,
    /// The points whose ground is still to be found.
    raw: Vec<Vec3>,
}

impl<'a> Builder<'a> {
    pub fn new(job: &mut Job, recipe: Recipe<'a>, purpose: Purpose) -> Result<Self> {
        let scanner = recipe.thinning.scanner()?;
        let built =
            Built { scanner, own_faces: None, soundings: Vec::new(), measured: 0, spikes: 0, feed: Feed::default() };
        let cleaner = Cleaner::new(job, recipe.cleaning)?;
        Ok(Self {
            recipe,
            purpose,
            cleaner,
            built,
            meshes: Mesh::default(),
            offered: 0,
            has_points: false,
            raw: Vec::new(),
        })
    }

    pub fn add(&mut self, job: &mut Job, data: &Data<Vec<Vec3>>) -> Result<()> {
        match data {
            Data::File(path) => job.open(path).and_then(|input| self.add_file(job, input)),
            Data::Memory(points) => {
                self.built.feed.count_in_memory(points.len());
                self.add_points(job, points)
            }
        }
    }

    /// Adds a mesh, or a cloud as a mesh without faces.
    pub fn add_shape(&mut self, job: &Job, shape: &Mesh) -> Result<()> {
        self.built.feed.count_in_memory(shape.vertices().len());
        if shape.faces().is_empty() {
            self.add_points(job, shape.vertices())
        } else {
            self.add_mesh(job, shape.clone())
        }
    }

    /// Whether a lone grid would come out just as it is drawn.
    pub fn leaves_grids_alone(&self) -> bool {
        let Recipe { thinning, lines, .. } = self.recipe;
        !self.cleaner.is_needed() && *thinning == ThinningOptions::default() && lines.breaklines.is_empty()
    }

    fn add_points(&mut self, job: &Job, points: &[Vec3]) -> Result<()> {
        self.begin_points(job)?;
        if !self.cleaner.is_needed() {
            return self.built.feed.offer(job, points, false, &mut self.built.scanner);
        }
        let cleaned = self.cleaner.clean(job, points.to_vec());
        self.add_cleaned(job, cleaned)
    }

    pub fn add_file(&mut self, job: &mut Job, input: OpenedFile) -> Result<()> {
        let mut watch = Stopwatch::start();
        if input.kind() == Kind::Mesh {
            let (surface, metadata) = input.surface()?;
            self.built.feed.seconds.read += watch.lap();
            self.built.feed.count(job, &metadata);
            return match surface {
                Surface::Mesh(mesh) => self.add_mesh(job, mesh),
                Surface::Cloud(points) => self.add_points(job, &points),
                Surface::Grid(_) | Surface::Warped(_) => unreachable!("a mesh's file holds no grid"),
            };
        } else if input.kind() == Kind::Grid && self.purpose == Purpose::Measure && !self.cleaner.is_needed() {
            let (model, metadata) = job.model_of(input)?;
            self.built.feed.count_noted(&metadata);
            return self.add_mesh(job, model.mesh);
        }
        self.begin_points(job)?;
        let Built { scanner, feed, .. } = &mut self.built;
        let before = scanner.terrain().vertex_count();
        let has_track = input.kind() != Kind::Grid;
        if self.cleaner.is_needed() {
            let provenance = Provenance::of_input(&input);
            let (cleaned, metadata) = self.cleaner.read(job, input)?;
            feed.seconds.read += watch.lap();
            feed.count_points(job, &metadata, provenance, cleaned.are_depths);
            self.add_cleaned(job, cleaned)?;
        } else {
            feed.input(job, input, scanner)?;
        }
        let Built { scanner, feed, soundings, .. } = &mut self.built;
        soundings.extend(
            (feed.provenance == Provenance::Soundings && has_track).then(|| before..scanner.terrain().vertex_count()),
        );
        Ok(())
    }

    /// A mesh that is to be cleaned counts as its vertices.
    fn add_mesh(&mut self, job: &Job, mesh: Mesh) -> Result<()> {
        if self.recipe.cleaning.ground || self.recipe.cleaning.despike {
            return self.add_points(job, mesh.vertices());
        } else if self.meshes.faces().is_empty() {
            self.meshes = mesh;
        } else {
            self.meshes.append(&mesh);
        }
        Ok(())
    }

    fn add_cleaned(&mut self, job: &Job, Cleaned { mut points, are_depths }: Cleaned) -> Result<()> {
        if self.recipe.cleaning.ground && !are_depths {
            self.raw.append(&mut points);
            return Ok(());
        }
        self.built.feed.offer(job, &points, are_depths, &mut self.built.scanner)
    }

    fn begin_points(&mut self, job: &Job) -> Result<()> {
        self.has_points = true;
        let waiting = &self.meshes.vertices()[std::mem::replace(&mut self.offered, self.meshes.vertices().len())..];
        self.built.offer_vertices(job, waiting)
    }

    fn offer_ground(&mut self, job: &Job) -> Result<()> {
        let Built { scanner, feed, .. } = &mut self.built;
        warn_if_unitless(job, &feed.name());
        let mut watch = Stopwatch::start();
        let mut classes = find_ground(job, &self.raw)?.into_iter();
        self.raw.retain(|_| classes.next() == Some(PointClass::Ground));
        feed.seconds.mesh += watch.lap();
        feed.provenance = Provenance::Filtered;
        feed.offer(job, &std::mem::take(&mut self.raw), false, scanner)
    }

    pub fn finish(mut self, job: &mut Job) -> Result<Built> {
        let CleaningOptions { tide, draft, .. } = self.recipe.cleaning;
        let name = self.built.feed.name();
        if (tide.is_some() || draft.is_some()) && !self.built.feed.has_depths {
            return Err(Error::invalid(format!(
                "{name}: `tide` and `draft` correct depths, but it holds heights; add `depth` if they count downward"
            )));
        }
        self.built.spikes = self.cleaner.spikes;
        if !self.raw.is_empty() {
            self.offer_ground(job)?;
        }
        job.progress("scanning", None)?;
        let mut watch = Stopwatch::start();
        let has_meshes = !self.meshes.faces().is_empty();
        let prepared = has_meshes
            .then(|| meshes::prepare(std::mem::take(&mut self.meshes), self.built.scanner.thinning()))
            .transpose()?;
        let is_terrain = prepared.as_ref().is_some_and(meshes::is_terrain);
        self.built.feed.seconds.mesh += watch.lap();
        if is_terrain && !self.has_points && !self.built.scanner.thins() && self.recipe.lines.breaklines.is_empty() {
            return Ok(Built { own_faces: prepared, ..self.built });
        } else if has_meshes && !is_terrain {
            if self.purpose == Purpose::Measure {
                return Err(Error::invalid(format!(
                    "{name}: it is no terrain, since {OVERHANG}; check `up`, or find its ground with `ground`"
                )));
            }
            job.warn(format!(
                "{name}: a mesh's faces and outline are not kept, but its vertices triangulated anew, since {OVERHANG}"
            ));
            self.built.feed.provenance = Provenance::Mesh;
        }
        let vertices = prepared.as_ref().map_or(&self.meshes, Bvh::mesh).vertices();
        self.built.offer_vertices(job, &vertices[self.offered..])?;

        let Built { scanner, feed, own_faces, measured, .. } = &mut self.built;
        *measured = scanner.terrain().vertex_count();
        watch.lap();
        insert_breaklines(job, self.recipe.lines, scanner)?;
        if let Some(tree) = prepared.as_ref().filter(|_| is_terrain) {
            meshes::keep_edges(tree.mesh(), scanner)?;
            *own_faces = (!self.has_points).then(|| meshes::within_outline(tree, scanner)).transpose()?.map(Bvh::new);
        }
        feed.seconds.mesh += watch.lap();
        check_ground(job, feed, scanner)?;
        Ok(self.built)
    }
}
