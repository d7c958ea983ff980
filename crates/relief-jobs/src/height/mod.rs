//! The height of the ground at given positions.

mod check;

use std::io::{self, Write};
use std::path::PathBuf;

pub use check::Accuracy;
use rayon::prelude::*;
use relief::geom::{Mesh, Vec3};
use relief::index::Bvh;
use relief::terrain::{HeightGrid, Scanner};
use relief_io::{CheckPoint, CsvWriter, Format, Kind, ReadOptions, Surface, WarpedGrid};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scan::{Feed, ThinningOptions, check_ground};
use crate::{CoordinateSystem, Data, Error, Job, Observer, Result};

/// Positions between two reports of progress.
const BLOCK: usize = 1 << 20;

/// How a grid is read between its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Interpolation {
    /// Smoothly across each cell.
    #[default]
    Bilinear,
    /// On each cell's two triangles, as it is drawn and walked on.
    Triangle,
}

/// Give the height of the ground at each position.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct HeightRequest {
    /// A mesh, of which the highest face counts, a point cloud or a height grid.
    pub terrain: Data<Mesh>,
    /// A table of x and y; - for standard input.
    pub points: Data<Vec<[f64; 2]>>,
    /// Write the table of x, y and z to this file (.csv).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Compare with the points' own z: the table gains their names and residuals, and the result their statistics.
    #[cfg_attr(feature = "cli", arg(long))]
    pub check: bool,
    /// For a check of positions in memory, their own heights.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub measured: Vec<f64>,
    /// How a grid is read between its samples.
    #[cfg_attr(feature = "cli", arg(long, value_name = "HOW", value_enum, default_value_t))]
    pub interpolate: Interpolation,
    /// How a point cloud becomes a terrain.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub thinning: ThinningOptions,
    /// How to read both files. Classes choose among the terrain's points, and columns those of each table.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl HeightRequest {
    /// These inputs with every default, writing no file.
    pub fn new(terrain: impl Into<Data<Mesh>>, points: impl Into<Data<Vec<[f64; 2]>>>) -> Self {
        Self { terrain: terrain.into(), points: points.into(), ..Self::default() }
    }
}

/// The heights that were asked for.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Heights {
    /// For each position: x and y as given, and the height. NaN stands for an empty cell, and for no ground.
    pub points: Vec<[f64; 3]>,
    /// How many have no ground.
    pub missing: usize,
    /// The result of a check.
    #[serde(flatten)]
    pub accuracy: Option<Accuracy>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
}

impl Heights {
    /// Writes the table `x,y,z`, or after a check `name,x,y,z,terrain,residual`. Give it something buffered.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let Some(Accuracy { names, measured, residuals, .. }) = &self.accuracy else {
            let mut csv = CsvWriter::new(out, &["x", "y", "z"])?;
            return self.points.iter().try_for_each(|point| csv.row(point));
        };
        let mut csv = CsvWriter::new(out, &["name", "x", "y", "z", "terrain", "residual"])?;
        let mut rows = self.points.iter().enumerate();
        rows.try_for_each(|(nth, &[x, y, terrain])| {
            csv.text(&names[nth]).row(&[x, y, measured[nth], terrain, residuals[nth]])
        })
    }
}

/// Anything that has heights.
enum HeightField {
    Mesh(Box<Bvh>),
    Grid(HeightGrid, Interpolation),
    Warped(Box<WarpedGrid>, Interpolation),
    Tin(Box<Scanner>),
}

impl HeightField {
    fn read(job: &mut Job, request: &HeightRequest) -> Result<Self> {
        let mut scanner = request.thinning.scanner()?;
        let input = match &request.terrain {
            Data::Memory(mesh) => return Ok(Self::Mesh(Box::new(Bvh::new(Mesh::clone(mesh))))),
            Data::File(path) => job.open(path)?,
        };
        if !matches!(input.kind(), Kind::Mesh | Kind::Grid) {
            let mut feed = Feed::default();
            feed.input(job, input, &mut scanner)?;
            check_ground(job, &feed, &scanner)?;
            return Ok(Self::Tin(Box::new(scanner)));
        }
        let (surface, metadata) = input.surface()?;
        job.note(&metadata);
        if request.thinning != ThinningOptions::default() && !matches!(surface, Surface::Cloud(_)) {
            job.warn(format!("{}: it is no point cloud, so it is used as it is, without thinning", metadata.name));
        }
        Ok(match surface {
            Surface::Mesh(mesh) => Self::Mesh(Box::new(Bvh::new(mesh))),
            Surface::Grid(grid) => Self::Grid(grid, request.interpolate),
            Surface::Warped(grid) => Self::Warped(grid, request.interpolate),
            Surface::Cloud(points) => {
                scanner.extend(&points).map_err(|error| Error::invalid(format!("{}: {error}", metadata.name)))?;
                Self::Tin(Box::new(scanner))
            }
        })
    }

    /// A row of x, y and height for each of `rows`, whose `xy` are as given and in the terrain's coordinates.
    fn table<T>(&self, job: &Job, rows: &[T], xy: impl Fn(&T) -> [[f64; 2]; 2]) -> Result<Vec<[f64; 3]>> {
        let mut table = Vec::with_capacity(rows.len());
        for block in rows.chunks(BLOCK) {
            job.progress("measuring", table.len() as f64 / rows.len() as f64)?;
            let positions: Vec<_> = block.iter().map(|row| xy(row)[1]).collect();
            let found = block.iter().map(|row| xy(row)[0]).zip(self.heights(&positions));
            table.extend(found.map(|([x, y], z)| [x, y, z.unwrap_or(f64::NAN)]));
        }
        Ok(table)
    }

    /// The height at each position, or `None` where there is no ground.
    fn heights(&self, positions: &[[f64; 2]]) -> Vec<Option<f64>> {
        let each = |height: &(dyn Fn(f64, f64) -> Option<f64> + Sync)| {
            positions.par_iter().with_min_len(1024).map(|&[x, y]| height(x, y)).collect()
        };
        match self {
            Self::Mesh(tree) => each(&|x, y| tree.height(x, y)),
            Self::Grid(grid, Interpolation::Bilinear) => each(&|x, y| grid.height(x, y)),
            Self::Grid(grid, Interpolation::Triangle) => each(&|x, y| grid.triangle_height(x, y)),
            Self::Warped(grid, Interpolation::Bilinear) => each(&|x, y| grid.height(x, y)),
            Self::Warped(grid, Interpolation::Triangle) => each(&|x, y| grid.triangle_height(x, y)),
            Self::Tin(scanner) => scanner.heights(positions),
        }
    }
}

/// Finds the height at each position.
pub fn height(request: &HeightRequest, observer: &dyn Observer) -> Result<Heights> {
    let mut of_terrain = request.read.clone();
    // Two columns can only be those of the positions.
    of_terrain.columns.truncate(if request.read.columns.len() == 2 { 0 } else { 3 });
    let mut of_points = request.read.clone();
    of_points.classes.clear();
    of_points.keep_noise = true;
    of_points.scale.drain(..usize::from(request.read.scale.len() > 1 && request.terrain.path().is_some()));

    let mut job = Job::new(&of_terrain, observer)?;
    let files: Vec<_> = request.terrain.path().into_iter().chain(request.points.path()).collect();
    let outputs = job.outputs(&request.output, &["csv"], &files)?;
    let field = HeightField::read(&mut job, request)?;
    let is_table = job.last_input().is_some_and(|terrain| matches!(terrain.format, Format::Table | Format::Workbook));
    if is_table && of_points.columns.len() == 3 {
        of_points.columns.clear();
    }
    job.set_read_options(of_points)?;

    let checked = request.check.then(|| check_points(&mut job, request)).transpose()?;
    let points = match (&request.points, &checked) {
        (_, Some(checked)) => field.table(&job, checked, |point| [point.given, [point.at.x, point.at.y]])?,
        (Data::Memory(positions), None) => field.table(&job, positions, |&xy| [xy; 2])?,
        (Data::File(path), None) => {
            let (rows, _) = job.query_points(path)?;
            field.table(&job, &rows, |row| [row.given, row.at.unwrap_or([f64::NAN; 2])])?
        }
    };
    let missing = points.iter().filter(|point| point[2].is_nan()).count();
    if let Some(places) =
        job.last_input().filter(|_| request.points.path().is_some() && missing > 0 && missing == points.len())
    {
        job.warn(format!(
            "{}: no place has ground; if that is a surprise, check `columns`, `lonlat` and the unit",
            places.name
        ));
    }
    let accuracy = checked.map(|checked| Accuracy::new(checked, points.iter().map(|point| point[2])));
    let heights = Heights { missing, points, accuracy, coordinates: job.coordinates() };
    for output in outputs {
        let mut file = output.create()?;
        heights.write_csv(&mut file)?;
        file.finish()?;
    }
    Ok(heights)
}

fn check_points(job: &mut Job, request: &HeightRequest) -> Result<Vec<CheckPoint>> {
    match &request.points {
        Data::File(path) => job.check_points(path),
        Data::Memory(positions)
            if positions.len() == request.measured.len() && request.measured.iter().all(|z| z.is_finite()) =>
        {
            let points = positions.iter().zip(&request.measured).map(|(&[x, y], &z)| Vec3::new(x, y, z));
            Ok(points.enumerate().map(|(index, at)| CheckPoint::numbered(index, at)).collect())
        }
        Data::Memory(_) => Err(Error::invalid("`check` needs a finite height for each position")),
    }
}
