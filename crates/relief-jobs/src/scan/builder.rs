//! From inputs to a terrain: clean the points, mesh them, add the breaklines, and keep the edges of any meshes.

use std::ops::Range;

use relief::geom::{Mesh, Vec3};
use relief::index::Bvh;
use relief::terrain::{PointClass, Scanner, face_up};
use relief_draw::plan::SurveyTrack;
use relief_io::{Kind, OpenedFile, Surface};

use super::cleaning::{Cleaned, Cleaner, find_ground, warn_if_unitless};
use super::faults::check_ground;
use super::feed::{Feed, Provenance};
use super::lines::insert_breaklines;
use super::meshes::{self, OVERHANG};
use super::request::{CleaningOptions, LineOptions, ThinningOptions};
use super::terrain::TerrainView;
use crate::{Data, Error, Job, MeshOrCloud, Result, Stopwatch, file_name};

/// How a terrain is made.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub cleaning: &'a CleaningOptions,
    pub thinning: &'a ThinningOptions,
    pub lines: &'a LineOptions,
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
}

pub(super) struct Builder<'a> {
    recipe: Recipe<'a>,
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
    pub fn new(job: &mut Job, recipe: Recipe<'a>) -> Result<Self> {
        let scanner = recipe.thinning.scanner()?;
        let built =
            Built { scanner, own_faces: None, soundings: Vec::new(), measured: 0, spikes: 0, feed: Feed::default() };
        let cleaner = Cleaner::new(job, recipe.cleaning)?;
        Ok(Self { recipe, cleaner, built, meshes: Mesh::default(), offered: 0, has_points: false, raw: Vec::new() })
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

    fn add_points(&mut self, job: &Job, points: &[Vec3]) -> Result<()> {
        self.begin_points(job)?;
        if !self.cleaner.is_needed() {
            return self.built.feed.offer(job, points, false, &mut self.built.scanner);
        }
        let cleaned = self.cleaner.clean(job, points.to_vec());
        self.add_cleaned(job, cleaned)
    }

    fn add_file(&mut self, job: &mut Job, input: OpenedFile) -> Result<()> {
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

    /// Whoever cleans a mesh wants its vertices as points.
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
        self.offer_meshes(job)
    }

    fn offer_meshes(&mut self, job: &Job) -> Result<()> {
        let waiting = &self.meshes.vertices()[std::mem::replace(&mut self.offered, self.meshes.vertices().len())..];
        if waiting.is_empty() { Ok(()) } else { self.built.feed.offer(job, waiting, false, &mut self.built.scanner) }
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

    /// If it `takes_overhang`, a mesh that is no terrain gives its vertices. Otherwise that is refused.
    pub fn finish(mut self, job: &mut Job, takes_overhang: bool) -> Result<Built> {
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
        let tree = has_meshes
            .then(|| meshes::as_terrain(self.meshes.clone(), self.built.scanner.thinning()))
            .transpose()?
            .flatten();
        self.built.feed.seconds.mesh += watch.lap();
        if tree.is_some() && !self.has_points && !self.built.scanner.thins() && self.recipe.lines.breaklines.is_empty()
        {
            return Ok(Built { own_faces: tree, ..self.built });
        } else if has_meshes && tree.is_none() {
            if !takes_overhang {
                return Err(Error::invalid(format!(
                    "{name}: it is no terrain, since {OVERHANG}; check `up`, or find its ground with `ground`"
                )));
            }
            job.warn(format!(
                "{name}: a mesh's faces and outline are not kept, but its vertices triangulated anew, since {OVERHANG}"
            ));
            self.built.feed.provenance = Provenance::Mesh;
        }
        self.offer_meshes(job)?;

        let Built { scanner, feed, own_faces, measured, .. } = &mut self.built;
        *measured = scanner.terrain().vertex_count();
        watch.lap();
        insert_breaklines(job, self.recipe.lines, scanner)?;
        if let Some(tree) = &tree {
            meshes::keep_edges(tree.mesh(), scanner)?;
            *own_faces = (!self.has_points).then(|| meshes::within_outline(tree, scanner)).transpose()?.map(Bvh::new);
        }
        feed.seconds.mesh += watch.lap();
        check_ground(job, feed, scanner)?;
        Ok(self.built)
    }
}

/// One input as a terrain, with its faces counter-clockwise from above.
#[derive(Debug)]
pub(crate) struct Ground {
    pub mesh: Mesh,
    /// Without its folder.
    pub name: String,
    pub track: Option<SurveyTrack>,
}

impl Recipe<'_> {
    /// Reads a mesh, a grid as it is drawn, or the terrain of points. No boundary cuts it yet.
    pub fn read(self, job: &mut Job, terrain: &Data<MeshOrCloud>) -> Result<Ground> {
        let mut builder = Builder::new(job, self)?;
        match terrain {
            Data::Memory(shape) => {
                builder.built.feed.count_in_memory(shape.0.vertices().len());
                if shape.0.faces().is_empty() {
                    builder.add_points(job, shape.0.vertices())?
                } else {
                    builder.add_mesh(job, Mesh::clone(&shape.0))?
                }
            }
            Data::File(path) => {
                let input = job.open(path)?;
                let is_plain = !builder.cleaner.is_needed()
                    && *self.thinning == ThinningOptions::default()
                    && self.lines.breaklines.is_empty();
                if input.kind() == Kind::Grid && is_plain {
                    let (model, metadata) = job.model_of(input)?;
                    return Ok(Ground { mesh: face_up(model.mesh), name: file_name(&metadata.name), track: None });
                } else if input.kind() == Kind::Grid && !builder.cleaner.is_needed() {
                    let (model, metadata) = job.model_of(input)?;
                    builder.built.feed.count_noted(&metadata);
                    builder.add_mesh(job, model.mesh)?;
                } else {
                    builder.add_file(job, input)?;
                }
            }
        }
        let built = builder.finish(job, false)?;
        let mesh = built.view().to_mesh();
        if mesh.faces().is_empty() {
            return Err(built.feed.has_no_short_triangle());
        }
        Ok(Ground { mesh, name: file_name(&built.feed.name()), track: built.view().track() })
    }
}
