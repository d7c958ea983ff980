//! Joins the tiles' grids into one file, and clears away what earlier runs have left.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use relief::geom::{Aabb, Vec3};
use schemars::JsonSchema;
use serde::Serialize;

use super::settings::{Settings, SurveyRequest};
use super::split::{layout, tiles_of};
use super::store::{fingerprint, output, read_numbers, read_record, write_record};
use super::tile::{Tile, name};
use crate::{Bounds, CoordinateSystem, Error, Job, Observer, Result};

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
    /// The unit and the origin.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// The side of a tile.
    pub tile: f64,
    /// The pitch of the height grids.
    pub cell: f64,
    /// The longest edge that a triangle may have in plan.
    pub max_edge: f64,
    /// The tiles' meshes.
    pub tiles: Vec<PathBuf>,
    /// The GeoTIFF of the whole.
    pub mosaic: PathBuf,
}

/// Once every tile is meshed, writes the mosaic if it is not up to date.
pub fn finish(request: &SurveyRequest, observer: &dyn Observer) -> Result<Survey> {
    let settings = request.settings()?;
    let splits = layout(request)?;
    let tiles =
        tiles_of(&splits).into_iter().map(|index| Tile::read(request, index).ok_or_else(|| request.lacks("tiles")));
    let tiles = tiles.collect::<Result<Vec<_>>>()?;
    let bounds = Aabb::around(
        tiles.iter().filter_map(|tile| tile.bounds).flatten().map(|bits| Vec3::from(bits.map(f64::from_bits))),
    );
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
        write_mosaic(&job, request, &settings, &tiles, bounds, &mosaic)?;
        write_record(&request.work("mosaic.json"), &key)?;
    }

    let stems = splits.iter().map(|split| split.key.clone()).chain(tiles.iter().map(|tile| name(tile.index)));
    let stems: HashSet<String> = stems.collect();
    let files: HashSet<PathBuf> = tiles.iter().flat_map(|tile| tile.files(request)).flatten().collect();
    sweep(&request.folder.join("work"), &["json", "points", "samples"], |_, stem| stems.contains(stem));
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
        tiles: tiles.iter().filter_map(|tile| tile.files(request)[0].take()).collect(),
        mosaic,
    })
}

/// Holds one row at a time.
fn write_mosaic(
    job: &Job,
    request: &SurveyRequest,
    settings: &Settings,
    tiles: &[Tile],
    bounds: Aabb,
    path: &Path,
) -> Result<()> {
    let cell = settings.cell;
    let side = settings.samples as i64;
    let (first, size) = crate::scan::covering(bounds, cell);
    let [west, south] = first.map(|index| index as i64);
    let [columns, rows] = size.map(|count| count as i64);
    let mut by_row: BTreeMap<i64, Vec<&Tile>> = BTreeMap::new();
    tiles.iter().filter(|tile| tile.has_grid).for_each(|tile| by_row.entry(tile.index[1]).or_default().push(tile));
    let fill = |from_top: usize, heights: &mut [f64]| -> Result<()> {
        job.progress("writing", from_top as f64 / rows as f64)?;
        let row = south + rows - 1 - from_top as i64;
        for tile in by_row.get(&row.div_euclid(side)).into_iter().flatten() {
            let start = tile.index[0] * side;
            let (from, to) = (start.max(west), (start + side).min(west + columns));
            if from < to {
                let offset = row.rem_euclid(side) * side + from - start;
                let found = read_numbers(&tile.samples(request), offset as usize, (to - from) as usize)?;
                heights[(from - west) as usize..(to - west) as usize].copy_from_slice(&found);
            }
        }
        Ok(())
    };
    let origin = first.map(|index| (index + 0.5) * cell);
    output(path)?.write_grid_rows(origin, [cell; 2], [columns as usize, rows as usize], &job.georeference(), fill)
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
