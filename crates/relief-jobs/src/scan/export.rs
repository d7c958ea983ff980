//! A terrain as a coloured mesh, a map or a height grid.

use rayon::prelude::*;
use relief::terrain::HeightGrid;
use relief_draw::plan::TerrainMap;
use relief_draw::{Canvas, legend};
use relief_io::{Georeference, GridSpace, MESH_EXTENSIONS, Output};

use super::maps::{Framing, check_pixels};
use super::pixels::{Pixels, located};
use super::request::{ColorOptions, ExportOptions};
use super::terrain::{Faces, TerrainView};
use crate::{Error, Job, Result, file_name};

pub(crate) const EXTENSIONS: &[&str] = &["ply", "obj", "stl", "glb", "gltf", "xml", "png", "tif", "tiff", "asc"];
/// Samples between two reports of progress.
const SAMPLES_AT_ONCE: usize = 1 << 20;
/// A designed mesh has sharp edges between few vertices, so by default its grid has at least this many cells across.
const CELLS_ACROSS_DESIGN: f64 = 200.0;

pub(crate) fn check(options: &ExportOptions) -> Result<()> {
    if options.cell.is_some_and(|cell| !(cell > 0.0 && cell.is_finite())) {
        return Err(Error::invalid("`cell` must be a length above zero"));
    }
    check_pixels(options.pixels)
}

/// The outputs of each format of grid that has any, and the plane of its pixels. An ASCII grid stays in metres, since
/// many programs need its cells square. GeoTIFF goes back to degrees.
pub(crate) fn grid_formats<'a>(job: &Job, outputs: &'a [Output]) -> Vec<(Vec<&'a Output>, GridSpace)> {
    let of_kind =
        |start: &str| outputs.iter().filter(|output| output.extension().starts_with(start)).collect::<Vec<_>>();
    let formats = [
        (of_kind("asc"), GridSpace::working as fn(&Georeference) -> GridSpace),
        (of_kind("tif"), GridSpace::geographic),
    ];
    let wanted = formats.into_iter().filter(|(outputs, _)| !outputs.is_empty());
    wanted.map(|(outputs, space)| (outputs, space(&job.georeference()))).collect()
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
    for (outputs, space) in grid_formats(job, outputs) {
        let grid = covering_grid(job, terrain, faces, &space, options.cell)?;
        outputs.into_iter().try_for_each(|output| output.write_grid(&grid, &space))?;
    }
    let has_colors = of_kind(MESH_EXTENSIONS).any(|output| output.extension() != "stl");
    let colors = if has_colors { faces.colors(&palette) } else { Vec::new() };
    of_kind(MESH_EXTENSIONS).try_for_each(|output| job.write_mesh(output, faces.export().with_colors(&colors)))?;
    of_kind(&["xml"]).try_for_each(|output| job.write_mesh(output, faces.export()))?;
    if of_kind(&["png"]).next().is_some() {
        job.progress("drawing", None)?;
        let png = draw(terrain, &job.georeference(), options, &file_name(source)).png();
        of_kind(&["png"]).try_for_each(|output| output.write_bytes(&png))?;
    }
    Ok(())
}

pub(super) fn draw(terrain: TerrainView, georeference: &Georeference, options: &ExportOptions, title: &str) -> Canvas {
    let sea_level = terrain.scanner.thinning().sea_level;
    let ColorOptions { gradient, water_gradient } = &options.colors;
    let palette = (gradient.is_some() || water_gradient.is_some()).then(|| options.colors.palette(sea_level));
    let track = terrain.track();
    let map = TerrainMap {
        mesh: &terrain.to_mesh(),
        sea_level,
        palette: palette.as_ref(),
        track: track.as_ref(),
        contours: None,
    };
    Framing { georeference: georeference.clone(), title: title.to_owned(), pixels: options.pixels }
        .draw(|frame| map.draw(frame))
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
    let pixels = Pixels::covering(terrain.bounds_by(faces, |point| located(space, point)), cell)?;
    let heights = match faces {
        Faces::Tin(tin) if space.is_working() => {
            job.progress("sampling", None)?;
            tin.grid_heights(&pixels.centers(0), &pixels.centers(1))
        }
        _ => sample(job, terrain, space, pixels)?,
    };
    pixels.grid(heights)
}

/// The terrain's heights at the centres of these pixels, row by row from the south. NaN where it has none.
pub(crate) fn sample(job: &Job, terrain: TerrainView, space: &GridSpace, pixels: Pixels) -> Result<Vec<f64>> {
    let [columns, rows] = pixels.size;
    let mut heights = Vec::with_capacity(columns * rows);
    while heights.len() < columns * rows {
        job.progress("sampling", heights.len() as f64 / (columns * rows) as f64)?;
        let block = (heights.len()..columns * rows).into_par_iter().take(SAMPLES_AT_ONCE);
        let centers: Vec<_> = block
            .map(|at| space.to_working([pixels.center(0, at % columns), pixels.center(1, at / columns)]))
            .collect();
        heights.extend(terrain.heights(&centers).into_iter().map(|height| height.unwrap_or(f64::NAN)));
    }
    Ok(heights)
}
