//! A terrain as a coloured mesh, a map or a height grid.

use std::path::Path;

use rayon::prelude::*;
use relief::geom::{Aabb, Vec3};
use relief::index::Bvh;
use relief::terrain::HeightGrid;
use relief_draw::{Canvas, legend, plan};
use relief_io::{Georeference, GridSpace, MESH_EXTENSIONS, Output};

use super::request::ExportOptions;
use super::terrain::{Faces, TerrainView};
use crate::{Error, Job, Result};

pub(crate) const EXTENSIONS: &[&str] = &["ply", "obj", "stl", "glb", "gltf", "png", "tif", "tiff", "asc"];
/// The most samples of a grid: two gigabytes of them.
const MOST_SAMPLES: f64 = (1u64 << 28) as f64;
/// Samples between two reports of progress.
const SAMPLES_AT_ONCE: usize = 1 << 20;
/// The pixels along a map's longer side, unless others are asked for.
const MAP_PIXELS: usize = 1400;
/// A designed mesh has sharp edges between few vertices, so by default its grid has at least this many cells across.
const CELLS_ACROSS_DESIGN: f64 = 200.0;

pub(super) fn check(options: &ExportOptions) -> Result<()> {
    if options.cell.is_some_and(|cell| !(cell > 0.0 && cell.is_finite())) {
        Err(Error::invalid("`cell` must be a length above zero"))
    } else if options.pixels.is_some_and(|pixels| !(16..=plan::MAX_PIXELS).contains(&pixels)) {
        Err(Error::invalid(format!("`pixels` must be from 16 to {}", plan::MAX_PIXELS)))
    } else {
        Ok(())
    }
}

/// Writes the terrain, whose `faces` these are, to each output. A map takes the file name of `source` as its title.
pub(crate) fn write(
    job: &Job,
    outputs: &[Output],
    terrain: TerrainView,
    faces: &Faces,
    options: &ExportOptions,
    source: &str,
) -> Result<()> {
    let palette = options.colors.palette(terrain.scanner.thinning().sea_level);
    let of_kind =
        |extensions: &'static [&str]| outputs.iter().filter(|output| extensions.contains(&output.extension()));
    // The grids come first, since a refused cell or `.prj` must leave every output as it was.
    // An ASCII grid stays in metres, since many programs need its cells square. GeoTIFF goes back to degrees.
    let formats = [(of_kind(&["asc"]), false), (of_kind(&["tif", "tiff"]), true)];
    for (outputs, in_degrees) in formats.into_iter().filter(|(outputs, _)| outputs.clone().next().is_some()) {
        let georeference = job.georeference();
        let space = if in_degrees { GridSpace::geographic(&georeference) } else { GridSpace::working(&georeference) };
        let grid = covering_grid(job, terrain, faces, &space, options.cell)?;
        outputs.into_iter().try_for_each(|output| output.write_grid(&grid, &space))?;
    }
    let has_colors = of_kind(MESH_EXTENSIONS).any(|output| output.extension() != "stl");
    let colors = if has_colors { faces.colors(&palette) } else { Vec::new() };
    of_kind(MESH_EXTENSIONS).try_for_each(|output| job.write_mesh(output, faces.export().with_colors(&colors)))?;
    if of_kind(&["png"]).next().is_some() {
        job.progress("drawing", None)?;
        let title = Path::new(source).file_name().map_or(source.into(), |name| name.to_string_lossy());
        let png = draw(terrain, &job.georeference(), options, &title).png();
        of_kind(&["png"]).try_for_each(|output| output.write_bytes(&png))?;
    }
    Ok(())
}

pub(super) fn draw(terrain: TerrainView, georeference: &Georeference, options: &ExportOptions, title: &str) -> Canvas {
    let palette = options.colors.palette(terrain.scanner.thinning().sea_level);
    let unit = georeference.unit.map_or("", |unit| unit.symbol());
    plan::map(&Bvh::new(terrain.to_mesh()), &palette, options.pixels.unwrap_or(MAP_PIXELS), title, unit)
}

/// The grid of the pixels that the terrain touches.
fn covering_grid(
    job: &Job,
    terrain: TerrainView,
    faces: &Faces,
    space: &GridSpace,
    cell: Option<f64>,
) -> Result<HeightGrid> {
    let cell = cell.unwrap_or_else(|| {
        let area = faces.area();
        let spacing = (area / terrain.vertex_count() as f64).sqrt();
        let finest = terrain.own_faces.map_or(f64::INFINITY, |_| area.sqrt() / CELLS_ACROSS_DESIGN);
        legend::round_down((1.5 * spacing).min(finest))
    });
    let (first, [columns, rows]) = covering(terrain.bounds_by(faces, |point| located(space, point)), cell);
    if !(0.0..=MOST_SAMPLES).contains(&(columns * rows)) {
        return Err(Error::invalid(format!(
            "cells of {cell} make a grid of {columns} by {rows}; give a larger `cell`"
        )));
    }
    let size = [columns as usize, rows as usize];
    let heights = match faces {
        Faces::Tin(tin) if space.is_working() => {
            job.progress("sampling", None)?;
            let centers = |axis: usize| (0..size[axis]).map(|nth| center(first[axis], nth, cell)).collect::<Vec<_>>();
            tin.grid_heights(&centers(0), &centers(1))
        }
        _ => sample(job, terrain, space, first, size, cell)?,
    };
    grid(first, size[0], cell, heights)
}

/// The box around working points, in the plane of a grid.
pub(crate) fn bounds_in(space: &GridSpace, points: &[Vec3]) -> Aabb {
    let located = points.par_iter().map(|&point| located(space, point));
    located.fold(|| Aabb::EMPTY, Aabb::including).reduce(|| Aabb::EMPTY, Aabb::union)
}

fn located(space: &GridSpace, point: Vec3) -> Vec3 {
    let [x, y] = space.locate([point.x, point.y]);
    Vec3::new(x, y, 0.0)
}

/// The first column and row of the pixels that `bounds` touch, and how many there are.
/// Pixel (0, 0) has its south-west corner at the origin.
pub(crate) fn covering(Aabb { min, max }: Aabb, cell: f64) -> ([f64; 2], [f64; 2]) {
    let first = [min.x, min.y].map(|value| (value / cell).floor());
    (first, [0, 1].map(|axis| ((max[axis] / cell).ceil() - first[axis]).max(2.0)))
}

/// The centre of the pixel `nth` after the `first`, along one axis.
fn center(first: f64, nth: usize, cell: f64) -> f64 {
    (first + nth as f64 + 0.5) * cell
}

/// The terrain's heights at the centres of these pixels, row by row from the south. NaN where it has none.
pub(crate) fn sample(
    job: &Job,
    terrain: TerrainView,
    space: &GridSpace,
    first: [f64; 2],
    size: [usize; 2],
    cell: f64,
) -> Result<Vec<f64>> {
    let [columns, rows] = size;
    let center = |axis: usize, nth: usize| center(first[axis], nth, cell);
    let mut heights = Vec::with_capacity(columns * rows);
    while heights.len() < columns * rows {
        job.progress("sampling", heights.len() as f64 / (columns * rows) as f64)?;
        let block = (heights.len()..columns * rows).into_par_iter().take(SAMPLES_AT_ONCE);
        let centers: Vec<_> =
            block.map(|at| space.to_working([center(0, at % columns), center(1, at / columns)])).collect();
        heights.extend(terrain.heights(&centers).into_iter().map(|height| height.unwrap_or(f64::NAN)));
    }
    Ok(heights)
}

/// The grid of heights that [`sample`] gave.
pub(crate) fn grid(first: [f64; 2], columns: usize, cell: f64, heights: Vec<f64>) -> Result<HeightGrid> {
    if heights.iter().all(|height| height.is_nan()) {
        return Err(Error::invalid(format!("no cell of {cell} has its centre on the terrain; give a smaller `cell`")));
    }
    HeightGrid::new(first.map(|index| (index + 0.5) * cell), [cell; 2], columns, heights).map_err(Error::invalid)
}
