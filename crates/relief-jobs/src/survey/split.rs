//! Thins one input and sorts its points by the tiles that need them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use relief::geom::{Mesh, Vec3};
use relief::terrain::{outline, triangulate};
use serde::{Deserialize, Serialize};

use super::circle::Circle;
use super::ground::{Gathered, all_gathered, classify, copy_path, neighbours};
use super::request::SurveyRequest;
use super::settings::Settings;
use super::store::{fingerprint, has_numbers, read_points, read_record, write_numbers, write_record};
use crate::scan::{Feed, Provenance, warn_of_faults};
use crate::{Error, Observer, Result};

/// The radius of the disc that finds a rim, in margins. Its diameter has to stay under one margin, rounding included.
pub(super) const RIM_RADIUS: f64 = 0.45;

/// The record of one input. Its ranges count the points in the file `KEY.points`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Split {
    /// Stands for the input's name, size and date, and the settings.
    pub key: String,
    pub read: u64,
    pub skipped: u64,
    pub kept: usize,
    #[serde(default)]
    pub has_depths: bool,
    /// The least and the greatest x and y.
    pub bounds: [[f64; 2]; 2],
    /// The corners of its convex hull.
    #[serde(default)]
    pub hull: Vec<[f64; 2]>,
    /// For each tile's column and row, the points in it and in its halo.
    pub pieces: Vec<([i64; 2], Range<usize>)>,
    /// The points at the edge of the data and of its holes. It is the last range.
    pub rim: Range<usize>,
}

impl Split {
    pub fn points(&self, request: &SurveyRequest, range: &Range<usize>) -> Result<Vec<Vec3>> {
        read_points(&request.work(&format!("{}.points", self.key)), range)
    }
}

/// Stands for an input, and for those that have a say in its classes.
fn key(request: &SurveyRequest, settings: &Settings, gathered: &[Gathered], input: usize) -> Result<String> {
    let own = settings.key_of(request.input(input)?)?;
    let others: String = neighbours(gathered, input).map(|other| other.key.as_str()).collect();
    Ok(if request.ground { fingerprint(own + &others) } else { own })
}

fn finished(request: &SurveyRequest, key: &str) -> Option<Split> {
    let is_whole = |split: &Split| has_numbers(&request.work(&format!("{key}.points")), 3 * split.rim.end);
    read_record(&request.work(&format!("{key}.json"))).filter(is_whole)
}

/// Reads the input with this index, unless that has been done. Returns whether it had to.
pub fn split(request: &SurveyRequest, input: usize, observer: &dyn Observer) -> Result<bool> {
    let settings = request.settings()?;
    let path = request.input(input)?;
    let key = key(request, &settings, &all_gathered(request)?, input)?;
    if finished(request, &key).is_some() && (!request.ground || copy_path(request, input).is_some()) {
        return Ok(false);
    }
    let mut job = request.job(&settings, observer)?;
    let mut feed = Feed::default();
    let mut scanner = request.thinning.scanner()?;
    let settled = job.georeference();
    let opened = job.open(path)?;
    if opened.kind() == relief_io::Kind::Mesh && matches!(job.open(path)?.surface()?.0, relief_io::Surface::Mesh(_)) {
        let cause = "it is a mesh, whose faces a survey would lose; give it to `scan`, or give its vertices as points";
        return Err(Error::invalid(format!("{}: {cause}", path.display())));
    }
    if request.ground {
        let (ground, metadata) = classify(&job, request, &settings, input, opened)?;
        feed.count_points(&mut job, &metadata, Some(Provenance::Filtered), false);
        feed.offer(&job, &ground, false, &mut scanner)?;
    } else {
        feed.input(&mut job, opened, &mut scanner)?;
    }
    if job.georeference() != settled {
        let cause = "its reference system cannot be joined to that of the other inputs; name theirs as `crs`";
        return Err(Error::invalid(format!("{}: {cause}", path.display())));
    }
    warn_of_faults(&job, &feed, &scanner);
    let mesh = scanner.into_terrain().to_mesh();

    let mut members: BTreeMap<[i64; 2], Vec<u32>> = BTreeMap::new();
    for (point, vertex) in mesh.vertices().iter().zip(0..) {
        let near = |value: f64| settings.index(value - settings.halo())..=settings.index(value + settings.halo());
        for tile in near(point.x).flat_map(|column| near(point.y).map(move |row| [column, row])) {
            members.entry(tile).or_default().push(vertex);
        }
    }
    let rim = rim(&mesh, RIM_RADIUS * settings.margin());
    let listed = members.values().chain([&rim]).flatten();
    let numbers = listed.flat_map(|&vertex| mesh.vertices()[vertex as usize].to_array());
    write_numbers(&request.work(&format!("{key}.points")), numbers)?;

    let mut end = 0;
    let mut next = |count: usize| {
        end += count;
        end - count..end
    };
    let pieces = members.iter().map(|(&tile, vertices)| (tile, next(vertices.len()))).collect();
    let kept = mesh.vertices().len();
    let bounds = mesh.bounds();
    let bounds = if kept == 0 { [[0.0; 2]; 2] } else { [bounds.min, bounds.max].map(|corner| [corner.x, corner.y]) };
    let on_rim: Vec<Vec3> = rim.iter().map(|&vertex| mesh.vertices()[vertex as usize]).collect();
    let hull = outline(&triangulate(&on_rim).map_err(Error::invalid)?);
    let hull = hull.iter().map(|[from, _]| [from.x, from.y]).collect();
    let record = Split {
        key,
        read: feed.read,
        skipped: feed.skipped,
        kept,
        has_depths: feed.has_depths,
        bounds,
        hull,
        pieces,
        rim: next(rim.len()),
    };
    write_record(&request.work(&format!("{}.json", record.key)), &record)?;
    Ok(true)
}

/// The vertices of a whole Delaunay mesh that an empty disc of this radius can touch.
fn rim(mesh: &Mesh, radius: f64) -> Vec<u32> {
    // Around an inner vertex each neighbour comes once after it and once before it, so the balance is zero.
    let (mut balance, mut exposed) =
        (vec![0i64; mesh.vertices().len()], vec![mesh.faces().is_empty(); mesh.vertices().len()]);
    for (face, triangle) in mesh.faces().iter().zip(mesh.triangles()) {
        let is_wide = Circle::around(&triangle).radius >= radius;
        for (k, &vertex) in face.iter().enumerate() {
            balance[vertex as usize] += i64::from(face[(k + 1) % 3]) - i64::from(face[(k + 2) % 3]);
            exposed[vertex as usize] |= is_wide;
        }
    }
    (0..balance.len() as u32).filter(|&vertex| exposed[vertex as usize] || balance[vertex as usize] != 0).collect()
}

/// Once every input is split, returns the column and row of each tile that may have ground.
pub fn lay_out(request: &SurveyRequest) -> Result<Vec<[i64; 2]>> {
    let settings = request.settings()?;
    let gathered = all_gathered(request)?;
    let record = |input: usize| {
        finished(request, &key(request, &settings, &gathered, input)?).ok_or_else(|| request.lacks("points"))
    };
    let splits = (0..request.inputs.len()).map(record).collect::<Result<Vec<_>>>()?;
    write_record(&request.work("layout.json"), &splits)?;
    Ok(tiles_of(&splits))
}

pub(super) fn layout(request: &SurveyRequest) -> Result<Vec<Split>> {
    read_record(&request.work("layout.json")).ok_or_else(|| request.lacks("layout"))
}

pub(super) fn tiles_of(splits: &[Split]) -> Vec<[i64; 2]> {
    let tiles: BTreeSet<_> = splits.iter().flat_map(|split| &split.pieces).map(|(tile, _)| *tile).collect();
    tiles.into_iter().collect()
}
