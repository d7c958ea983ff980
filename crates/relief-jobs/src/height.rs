//! The height of the ground at given places.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use relief::index::Bvh;
use relief::terrain::{HeightGrid, Scanner, Thinning};
use relief_io::{CsvWriter, Kind, ReadOptions, Surface};
use serde::Serialize;

use crate::scan::{Feed, check_ground};
use crate::{Error, Job, Observer, Place, Result};

/// How a grid is read between its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// Smoothly across each cell.
    #[default]
    Bilinear,
    /// On the two triangles of each cell, as it is drawn and walked on.
    Triangle,
}

/// The ground and the places. Start from the default and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HeightOptions {
    /// A mesh, a point cloud or a height grid.
    pub terrain: PathBuf,
    /// A table of places, or any points.
    pub points: PathBuf,
    /// `.csv` files for the table of heights.
    pub outputs: Vec<PathBuf>,
    /// How to read both. Classes choose among the terrain's points, and columns those of each table.
    pub read: ReadOptions,
    /// How a point cloud becomes a terrain.
    pub thinning: Thinning,
    /// How a grid is read between its samples.
    pub interpolate: Interpolation,
}

/// The heights that were asked for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Heights {
    /// For each place: x and y as given, and the height. NaN stands for an empty cell, and for no ground.
    pub points: Vec<[f64; 3]>,
    /// How many have no ground.
    pub missing: usize,
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
}

impl Heights {
    /// Writes the table `x,y,z`. Give it something buffered.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut csv = CsvWriter::new(out, &["x", "y", "z"])?;
        self.points.iter().try_for_each(|point| csv.row(point))
    }
}

/// Anything that has heights.
#[derive(Debug)]
#[non_exhaustive]
pub enum Ground {
    /// A mesh, of which the highest face counts.
    Mesh(Box<Bvh>),
    /// A height grid.
    Grid(HeightGrid, Interpolation),
    /// The terrain of a point cloud.
    Cloud(Box<Scanner>),
}

impl Ground {
    /// Reads any surface.
    pub fn read(job: &mut Job, path: &Path, thinning: Thinning, interpolate: Interpolation) -> Result<Self> {
        let (input, mut feed) = (job.open(path)?, Feed::default());
        let mut scanner = Scanner::new(thinning).map_err(Error::invalid)?;
        if !matches!(input.kind(), Kind::Mesh | Kind::Grid) {
            feed.input(job, input, &mut scanner)?;
            check_ground(job, &feed, &scanner)?;
            return Ok(Self::Cloud(Box::new(scanner)));
        }
        let (surface, metadata) = input.surface()?;
        job.note(&metadata);
        if thinning != Thinning::default() && !matches!(surface, Surface::Cloud(_)) {
            job.warn(format!("{}: it is no point cloud, so it is used as it is, without thinning", metadata.name));
        }
        Ok(match surface {
            Surface::Mesh(mesh) => Self::Mesh(Box::new(Bvh::new(mesh))),
            Surface::Grid(grid) => Self::Grid(grid, interpolate),
            Surface::Cloud(points) => {
                scanner.extend(&points).map_err(|error| Error::invalid(format!("{}: {error}", metadata.name)))?;
                Self::Cloud(Box::new(scanner))
            }
        })
    }

    /// The height at each place, or `None` where there is no ground.
    pub fn heights(&self, places: &[[f64; 2]]) -> Vec<Option<f64>> {
        let each = |height: &(dyn Fn(f64, f64) -> Option<f64> + Sync)| {
            places.par_iter().with_min_len(1024).map(|&[x, y]| height(x, y)).collect()
        };
        match self {
            Self::Mesh(tree) => each(&|x, y| tree.height(x, y)),
            Self::Grid(grid, Interpolation::Bilinear) => each(&|x, y| grid.height(x, y)),
            Self::Grid(grid, Interpolation::Triangle) => each(&|x, y| grid.triangle_height(x, y)),
            Self::Cloud(scanner) => scanner.heights(places),
        }
    }
}

/// Finds the height under each row of the table of places.
pub fn height(options: &HeightOptions, observer: &dyn Observer) -> Result<Heights> {
    // Two columns can only be those of the places.
    let (mut of_terrain, mut of_places) = (options.read.clone(), options.read.clone());
    of_terrain.columns.truncate(if options.read.columns.len() == 2 { 0 } else { 3 });
    (of_places.classes, of_places.keep_noise) = (Vec::new(), true);
    of_places.scale.drain(..usize::from(options.read.scale.len() > 1));

    let mut job = Job::new(&of_terrain, observer)?;
    let outputs = job.outputs(&options.outputs, &["csv"], &[&options.terrain, &options.points])?;
    let ground = Ground::read(&mut job, &options.terrain, options.thinning, options.interpolate)?;
    if matches!(ground, Ground::Cloud(_)) && of_places.columns.len() == 3 {
        of_places.columns.clear();
    }
    job.set_read_options(of_places)?;
    let (query_points, metadata) = job.query_points(&options.points)?;

    let mut points = Vec::with_capacity(query_points.len());
    for block in query_points.chunks(1 << 20) {
        job.progress("measuring", points.len() as f64 / query_points.len() as f64)?;
        let places: Vec<_> = block.iter().map(|query| query.at.unwrap_or([f64::NAN; 2])).collect();
        let found = block.iter().zip(ground.heights(&places));
        points.extend(found.map(|(query, z)| [query.given[0], query.given[1], z.unwrap_or(f64::NAN)]));
    }
    let missing = points.iter().filter(|point| point[2].is_nan()).count();
    if missing > 0 && missing == points.len() {
        let name = metadata.name;
        job.warn(format!("{name}: no place has ground; if that is a surprise, check `columns`, `lonlat` and the unit"));
    }
    let heights = Heights { points, missing, place: job.place() };
    for output in outputs {
        let mut file = output.create()?;
        heights.write_csv(&mut file)?;
        file.finish()?;
    }
    Ok(heights)
}
