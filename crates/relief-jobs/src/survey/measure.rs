//! The contours and the volumes of a survey, tile by tile.
//!
//! Each triangle belongs to one tile, so the tiles' volumes add up to the whole's. A contour crosses an edge at the same
//! bits from either side, so the tiles' lines join by their ends.

use std::path::{Path, PathBuf};

use relief::geom::{Aabb, Mesh, Vec3};
use relief::terrain::{Contour, Earthwork, contours, join_contours};
use relief_io::{Georeference, ReadOptions};
use serde::{Deserialize, Serialize};

use super::request::SurveyRequest;
use super::settings::Settings;
use super::split::{layout, tiles_of};
use super::store::{fingerprint, has_numbers, output, read_numbers, read_record, write_numbers, write_record};
use super::tile::{Tile, name};
use crate::contours::INDEX;
use crate::scan::{CleaningOptions, LineOptions, Recipe, ThinningOptions};
use crate::volume::check_true_areas;
use crate::{Error, Job, Observer, Result};

/// The record of one tile's figures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Measured {
    /// Stands for the tile, the options and the earlier terrain.
    key: String,
    /// The numbers in its file of lines. Each line is its level, the count of its points, and their x and y.
    numbers: usize,
    /// The cut, the fill, the area, the deepest cut and the highest fill.
    figures: [f64; 5],
}

fn file(request: &SurveyRequest, tile: &Tile, extension: &str) -> PathBuf {
    request.work(&format!("{}.{extension}", name(tile.index)))
}

/// The files of the earlier terrain that may lie under a tile: the one that was named, or tiles of an earlier survey.
fn earlier_files(before: &Path, settings: &Settings, tile: &Tile) -> Result<Vec<PathBuf>> {
    if !before.is_dir() {
        return Ok(vec![before.to_owned()]);
    }
    let earlier = SurveyRequest { folder: before.to_owned(), ..SurveyRequest::default() };
    let unfinished = || {
        Error::invalid(format!(
            "{}: it holds no finished survey; give one, or a terrain's file, as `before`",
            before.display()
        ))
    };
    let own: Settings = read_record(&earlier.work("settings.json"))
        .filter(|_| earlier.work("mosaic.json").exists())
        .ok_or_else(unfinished)?;
    if own.georeference != settings.georeference {
        let cause =
            "it is in another reference system; give both surveys the same `to_crs`, or for degrees the same `origin`";
        return Err(Error::invalid(format!("{}: {cause}", before.display())));
    }
    let in_plan = |Aabb { min, max }| Aabb::new(Vec3 { z: 0.0, ..min }, Vec3 { z: 0.0, ..max });
    let area = in_plan(tile.bounds());
    let Aabb { min, max } = area.grown(own.max_edge);
    let is_near =
        |index: &[i64; 2]| (0..2).all(|axis| (own.index(min[axis])..=own.index(max[axis])).contains(&index[axis]));
    let near = tiles_of(&layout(&earlier)?)
        .into_iter()
        .filter(is_near)
        .map(|index| Tile::read(&earlier, index).ok_or_else(unfinished));
    let near = near.collect::<Result<Vec<_>>>()?.into_iter().filter(|other| in_plan(other.bounds()).overlaps(area));
    Ok(near.filter_map(|other| other.files(&earlier)[0].take()).collect())
}

/// Traces the contours and measures the volumes of the tile in this column and row, as far as they are asked for and
/// have not been. Its mesh must have been written.
pub fn measure_tile(request: &SurveyRequest, index: [i64; 2], observer: &dyn Observer) -> Result<()> {
    let settings = request.settings()?;
    let tile = Tile::read(request, index).ok_or_else(|| request.lacks("tiles"))?;
    let Some(own_file) = tile.files(request)[0].take().filter(|_| request.interval.is_some() || request.has_volume())
    else {
        return Ok(());
    };
    let earlier = request
        .before
        .as_deref()
        .map(|before| earlier_files(before, &settings, &tile))
        .transpose()?
        .unwrap_or_default();
    let keys = earlier.iter().map(|path| settings.key_of(path)).collect::<Result<Vec<_>>>()?;
    let key = fingerprint(format_args!("{} {:?} {:?} {keys:?}", tile.key, request.interval, request.level));
    let [record, lines_file] = ["measured", "lines"].map(|extension| file(request, &tile, extension));
    if read_record(&record).is_some_and(|found: Measured| found.key == key && has_numbers(&lines_file, found.numbers)) {
        return Ok(());
    }
    _ = std::fs::remove_file(&record);

    // A survey's own tiles have been scaled and placed already.
    let mut as_written = ReadOptions::default();
    as_written.up = request.read.up;
    let mut job =
        Job::new(&as_written, observer)?.with_georeference(&Georeference::from_notes(&settings.georeference))?;
    let mesh = job.mesh(own_file)?.0;
    let mut numbers = Vec::new();
    for line in request.interval.map_or(Ok(Vec::new()), |interval| contours(&mesh, interval)).map_err(Error::invalid)? {
        numbers.extend([line.step as f64, line.points.len() as f64]);
        numbers.extend(line.points.as_flattened());
    }
    if request.has_volume() {
        check_true_areas(&job.georeference(), mesh.bounds())?;
    }
    let mut sum = request.level.map(|level| Earthwork::from_level(level, &mesh)).unwrap_or_default();
    for path in earlier {
        let is_tile = request.before.as_ref() != Some(&path);
        let before = if is_tile { job.mesh(path)?.0 } else { read_terrain(request, &settings, path, observer)? };
        sum = sum + Earthwork::between(&before, &mesh);
    }
    write_numbers(&lines_file, numbers.iter().copied())?;
    write_record(
        &record,
        &Measured {
            key,
            numbers: numbers.len(),
            figures: [sum.cut, sum.fill, sum.area, sum.deepest_cut, sum.highest_fill],
        },
    )
}

fn read_terrain(request: &SurveyRequest, settings: &Settings, path: PathBuf, observer: &dyn Observer) -> Result<Mesh> {
    let recipe = Recipe {
        cleaning: &CleaningOptions::default(),
        thinning: &ThinningOptions::default(),
        lines: &LineOptions::default(),
    };
    Ok(recipe.read(&mut request.job(settings, observer)?, &path.into())?.mesh)
}

fn measured<'a>(request: &SurveyRequest, tiles: &'a [Tile]) -> Result<Vec<(&'a Tile, Measured)>> {
    let record =
        |tile| Ok((tile, read_record(&file(request, tile, "measured")).ok_or_else(|| request.lacks("figures"))?));
    tiles.iter().filter(|tile| tile.triangles > 0).map(record).collect()
}

/// The volumes of all tiles.
pub(super) fn total(request: &SurveyRequest, tiles: &[Tile]) -> Result<Earthwork> {
    let earthwork = |(_, measured): (_, Measured)| {
        let mut own = Earthwork::default();
        [own.cut, own.fill, own.area, own.deepest_cut, own.highest_fill] = measured.figures;
        own
    };
    let total: Earthwork = measured(request, tiles)?.into_iter().map(earthwork).sum();
    if total.area == 0.0 {
        return Err(Error::invalid("the survey has no ground in common with `before`; check the systems of both"));
    }
    Ok(total)
}

fn read_lines(request: &SurveyRequest, tile: &Tile, measured: &Measured, interval: f64) -> Result<Vec<Contour>> {
    let numbers = read_numbers(&file(request, tile, "lines"), 0, measured.numbers)?;
    let mut rest = numbers.as_chunks::<2>().0;
    let mut lines = Vec::new();
    while let Some((&[step, count], after)) = rest.split_first() {
        let points;
        (points, rest) = after.split_at_checked(count as usize).ok_or_else(|| request.lacks("lines"))?;
        lines.push(Contour::new(step as i64, interval, points.to_vec()));
    }
    Ok(lines)
}

/// Writes the lines of all tiles in each format, and returns the files. It holds only those that cross tiles.
pub(super) fn write_contours(job: &Job, request: &SurveyRequest, tiles: &[Tile]) -> Result<Vec<PathBuf>> {
    let Some(interval) = request.interval else { return Ok(Vec::new()) };
    let measured = measured(request, tiles)?;
    let mut open = Vec::new();
    for (tile, measured) in &measured {
        job.progress("tracing", None)?;
        open.extend(read_lines(request, tile, measured, interval)?.into_iter().filter(|line| !line.is_closed()));
    }
    let joined = join_contours(open);
    let paths: Vec<PathBuf> =
        request.contour_formats().map(|format| request.folder.join(format!("contours.{format}"))).collect();
    for path in &paths {
        let mut failure = Ok(());
        let of_tiles = measured.iter().map_while(|(tile, own)| {
            read_lines(request, tile, own, interval).map_err(|error| failure = Err(error)).ok()
        });
        let lines = joined.iter().cloned().chain(of_tiles.flatten().filter(Contour::is_closed));
        output(path)?.write_contours(lines, request.index.unwrap_or(INDEX), &job.georeference())?;
        failure.inspect_err(|_| _ = std::fs::remove_file(path))?;
    }
    Ok(paths)
}
