//! Joins the tiles' grids into one file, and clears away what earlier runs have left.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use relief::geom::{Aabb, Vec3};
use relief::terrain::{Earthwork, triangulate};
use relief_draw::legend::{number, percent};
use relief_io::GridSpace;
use schemars::JsonSchema;
use serde::Serialize;

use super::ground::{all_gathered, copy_path};
use super::measure::{total, write_contours};
use super::request::SurveyRequest;
use super::settings::Settings;
use super::split::{layout, tiles_of};
use super::store::{fingerprint, output, read_numbers, read_record, write_record};
use super::tile::{Tile, name};
use crate::volume::Quantities;
use crate::{Bounds, CoordinateSystem, Error, Job, Observer, Result};

/// More than this share of a survey is not left open without a word, unless the longest edge was given.
const NOTABLY_OPEN: f64 = 0.02;

/// A finished survey.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Survey {
    /// Records in the inputs.
    pub read: u64,
    /// Records that are not finite or have no return.
    pub skipped: u64,
    /// The points that each input kept, added up.
    pub kept: usize,
    /// The triangles of all tiles.
    pub triangles: usize,
    /// The box around them.
    pub bounds: Bounds,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// The side of a tile.
    pub tile: f64,
    /// The pitch of the height grids.
    pub cell: f64,
    /// The longest edge that a triangle may have in plan.
    pub max_edge: f64,
    /// The ground that the triangles cover, in plan.
    pub area: f64,
    /// The ground within the points' convex hull that is left open, because its triangles have a longer edge.
    pub open_area: f64,
    /// Cut and fill, if they were asked for.
    pub volume: Option<Quantities>,
    /// The files of the contours, if they were asked for.
    pub contours: Vec<PathBuf>,
    /// The inputs' classified copies, if the ground was to be found.
    pub classified: Vec<PathBuf>,
    /// The tiles' meshes.
    pub tiles: Vec<PathBuf>,
    /// The GeoTIFF of the whole.
    pub mosaic: PathBuf,
}

/// Once every tile is meshed and measured, writes the mosaic if it is not up to date, and the contours.
pub fn finish(request: &SurveyRequest, observer: &dyn Observer) -> Result<Survey> {
    let settings = request.settings()?;
    let splits = layout(request)?;
    let tiles =
        tiles_of(&splits).into_iter().map(|index| Tile::read(request, index).ok_or_else(|| request.lacks("tiles")));
    let tiles = tiles.collect::<Result<Vec<_>>>()?;
    let bounds = around(tiles.iter().map(|tile| tile.bounds));
    if bounds.is_empty() {
        return Err(Error::invalid(format!(
            "no triangle has edges of at most {}; raise `max_edge`",
            settings.max_edge
        )));
    }
    let job = request.job(&settings, observer)?;
    let mosaic = request.folder.join("mosaic.tif");
    let key = fingerprint(tiles.iter().map(|tile| format!("{:?}{}", tile.index, tile.key)).collect::<String>());
    if !mosaic.exists() || read_record(&request.work("mosaic.json")).as_ref() != Some(&key) {
        _ = std::fs::remove_file(request.work("mosaic.json"));
        write_mosaic(&job, request, &settings, &tiles, &mosaic)?;
        write_record(&request.work("mosaic.json"), &key)?;
    }

    let contours = write_contours(&job, request, &tiles)?;
    let volume = request.has_volume().then(|| total(request, &tiles)).transpose()?;
    let area: f64 = tiles.iter().map(|tile| tile.area).sum();
    let corners: Vec<Vec3> = splits.iter().flat_map(|split| &split.hull).map(|&[x, y]| Vec3::new(x, y, 0.0)).collect();
    let whole = Earthwork::from_level(0.0, &triangulate(&corners).map_err(Error::invalid)?).area.max(area);
    if request.thinning.max_edge.is_none() && whole - area > NOTABLY_OPEN * whole {
        let [share, edge] = [percent(1.0 - area / whole), number(settings.max_edge)];
        job.warn(format!(
            "{share} of the survey is left open, where points are over {edge} apart; a larger `max_edge` closes gaps"
        ));
    }

    let stems = splits.iter().map(|split| split.key.clone()).chain(tiles.iter().map(|tile| name(tile.index)));
    let stems: HashSet<String> = stems.chain(all_gathered(request)?.into_iter().map(|gathered| gathered.key)).collect();
    let files: HashSet<PathBuf> = tiles.iter().flat_map(|tile| tile.files(request)).flatten().collect();
    sweep(&request.folder.join("work"), &["json", "points", "samples", "lowest", "measured", "lines"], |_, stem| {
        stems.contains(stem)
    });
    sweep(&request.folder.join("tiles"), &["ply", "tif"], |path, _| files.contains(path));
    sweep(&request.folder, &[], |_, _| true);
    Ok(Survey {
        read: splits.iter().map(|split| split.read).sum(),
        skipped: splits.iter().map(|split| split.skipped).sum(),
        kept: splits.iter().map(|split| split.kept).sum(),
        triangles: tiles.iter().map(|tile| tile.triangles).sum(),
        bounds: bounds.into(),
        coordinates: job.coordinates(),
        tile: settings.tile(),
        cell: settings.cell,
        max_edge: settings.max_edge,
        area,
        open_area: whole - area,
        volume: volume.map(Quantities::from),
        contours,
        classified: (0..request.inputs.len())
            .filter(|_| request.ground)
            .filter_map(|input| copy_path(request, input))
            .collect(),
        tiles: tiles.iter().filter_map(|tile| tile.files(request)[0].take()).collect(),
        mosaic,
    })
}

/// The box around the tiles' boxes.
fn around(boxes: impl Iterator<Item = Option<[[u64; 3]; 2]>>) -> Aabb {
    Aabb::around(boxes.flatten().flatten().map(|bits| Vec3::from(bits.map(f64::from_bits))))
}

/// Holds one row at a time.
fn write_mosaic(job: &Job, request: &SurveyRequest, settings: &Settings, tiles: &[Tile], path: &Path) -> Result<()> {
    let cell = settings.cell;
    let (first, size) = crate::scan::covering(around(tiles.iter().map(|tile| tile.grid_bounds)), cell);
    let [west, south] = first.map(|index| index as i64);
    let [columns, rows] = size.map(|count| count as i64);
    let mut gridded: Vec<&Tile> = tiles.iter().filter(|tile| tile.has_grid).collect();
    gridded.sort_by_key(|tile| tile.first[1]);
    let tallest = gridded.iter().map(|tile| tile.size[1] as i64).max().unwrap_or(0);
    let fill = |from_top: usize, heights: &mut [f64]| -> Result<()> {
        job.progress("writing", from_top as f64 / rows as f64)?;
        let row = south + rows - 1 - from_top as i64;
        let lowest = gridded.partition_point(|tile| tile.first[1] + tallest <= row);
        for tile in gridded[lowest..].iter().take_while(|tile| tile.first[1] <= row) {
            let [width, height] = tile.size.map(|count| count as i64);
            let from = tile.first[0].max(west);
            let to = (tile.first[0] + width).min(west + columns);
            if from < to && row < tile.first[1] + height {
                let offset = (row - tile.first[1]) * width + from - tile.first[0];
                let found = read_numbers(&tile.samples(request), offset as usize, (to - from) as usize)?;
                let own = heights[(from - west) as usize..].iter_mut().zip(found).filter(|(_, found)| !found.is_nan());
                own.for_each(|(height, found)| *height = found);
            }
        }
        Ok(())
    };
    let origin = first.map(|index| (index + 0.5) * cell);
    let space = GridSpace::geographic(&job.georeference());
    output(path)?.write_grid_rows(origin, [cell; 2], [columns as usize, rows as usize], space, fill)
}

/// Removes the drafts of killed workers, and this job's own kinds of file that are no longer `wanted`.
fn sweep(folder: &Path, extensions: &[&str], wanted: impl Fn(&Path, &str) -> bool) {
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let Some((stem, extension)) = path.file_name().and_then(|name| name.to_str()?.rsplit_once('.')) else {
            continue;
        };
        let is_key = stem.len() == 16 && stem.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_tile = stem.strip_prefix("tile_").and_then(|index| index.split_once('_'));
        let is_tile = is_tile.is_some_and(|(column, row)| column.parse::<i64>().and(row.parse::<i64>()).is_ok());
        let is_stale = (is_key || is_tile) && extensions.contains(&extension) && !wanted(&path, stem);
        if is_stale || (stem.starts_with(".relief-") && extension == "part") {
            // What cannot be removed only takes room.
            _ = std::fs::remove_file(&path);
        }
    }
}
