//! Finding the ground of a survey, input by input.
//!
//! Each input first leaves the lowest point of each of the filter's cells. Then each is classified together with what
//! the others have left around it, so that a roof or a bank at its edge is judged as in one cloud.

use std::collections::HashSet;
use std::path::PathBuf;

use relief::geom::{Aabb, Vec3};
use relief::terrain::PointClass;
use relief_io::{Metadata, OpenedFile, Output};
use serde::{Deserialize, Serialize};

use super::request::SurveyRequest;
use super::settings::Settings;
use super::store::{has_numbers, read_points, read_record, trouble, write_numbers, write_record};
use crate::classify::reclassify;
use crate::observer::stage;
use crate::scan::{ground_filter, is_open, warn_if_unitless};
use crate::{Error, Job, Observer, Result};

/// The record of one input's lowest points, which are in the file `KEY.lowest`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Gathered {
    pub key: String,
    count: usize,
    /// The least and the greatest x and y that have a say in its classes.
    reach: [[f64; 2]; 2],
    bounds: [[f64; 2]; 2],
}

impl Gathered {
    fn file(&self, request: &SurveyRequest) -> PathBuf {
        request.work(&format!("{}.lowest", self.key))
    }

    fn finished(request: &SurveyRequest, key: &str) -> Option<Self> {
        read_record(&request.work(&format!("{key}.json")))
            .filter(|own: &Self| has_numbers(&own.file(request), 3 * own.count))
    }

    fn reaches(&self, [low, high]: [[f64; 2]; 2]) -> bool {
        (0..2).all(|axis| self.reach[0][axis] <= high[axis] && low[axis] <= self.reach[1][axis])
    }
}

/// If the ground is to be found, notes the lowest points of the input with this index, unless that has been done.
pub fn gather(request: &SurveyRequest, input: usize, observer: &dyn Observer) -> Result<()> {
    let settings = request.settings()?;
    let key = settings.key_of(request.input(input)?)?;
    if !request.ground || Gathered::finished(request, &key).is_some() {
        return Ok(());
    }
    let mut job = request.job(&settings, observer)?;
    let (cloud, _) = job.open(request.input(input)?)?.raw_cloud()?;
    let open = (0..cloud.points.len()).filter(|&index| is_open(&cloud, index, false));
    let points: Vec<Vec3> = open.map(|index| cloud.points[index]).collect();
    let filter = ground_filter(&job, settings.spacing);
    let lowest = filter.lowest(&points);
    let own = if points.is_empty() { Aabb::around([Vec3::ZERO]) } else { Aabb::around(points) };
    let [reach, bounds] = [own.grown(filter.reach()), own].map(|Aabb { min, max }| [[min.x, min.y], [max.x, max.y]]);
    let gathered = Gathered { key, count: lowest.len(), reach, bounds };
    write_numbers(&gathered.file(request), lowest.into_iter().flat_map(Vec3::to_array))?;
    write_record(&request.work(&format!("{}.json", gathered.key)), &gathered)
}

/// Once every input is gathered, notes where they all lie.
pub fn list_gathered(request: &SurveyRequest) -> Result<()> {
    if !request.ground {
        return Ok(());
    }
    let settings = request.settings()?;
    // Windows and macOS take names that differ only in case for one file.
    let name_of_copy = |input: usize| copy_paths(request, input)[0].to_string_lossy().to_lowercase();
    let mut copies = HashSet::new();
    if let Some(twin) = (0..request.inputs.len()).find(|&input| !copies.insert(name_of_copy(input))) {
        let path = request.inputs[twin].display();
        return Err(Error::invalid(format!(
            "{path}: its classified copy would have the name of another input's; rename it"
        )));
    }
    let folder = request.folder.join("classified");
    std::fs::create_dir_all(&folder).map_err(|error| trouble(&folder, error))?;
    let record = |path: &PathBuf| {
        Gathered::finished(request, &settings.key_of(path)?).ok_or_else(|| request.lacks("lowest points"))
    };
    write_record(&request.work("gathered.json"), &request.inputs.iter().map(record).collect::<Result<Vec<_>>>()?)
}

/// One for each input; none unless the ground is to be found.
pub(super) fn all_gathered(request: &SurveyRequest) -> Result<Vec<Gathered>> {
    if !request.ground {
        return Ok(Vec::new());
    }
    let all = read_record(&request.work("gathered.json")).filter(|all: &Vec<_>| all.len() == request.inputs.len());
    all.ok_or_else(|| request.lacks("lowest points"))
}

/// The other inputs that have a say in the classes of this one.
pub(super) fn neighbours(all: &[Gathered], input: usize) -> impl Iterator<Item = &Gathered> {
    let near = all.iter().enumerate().filter(move |&(index, other)| index != input && all[input].reaches(other.bounds));
    near.map(|(_, other)| other)
}

/// Where an input's classified copy may go: into LAZ, or into a table if its points have text.
fn copy_paths(request: &SurveyRequest, input: usize) -> [PathBuf; 2] {
    let name = request.inputs[input].file_stem().unwrap_or_default().to_string_lossy();
    let path =
        |extension| request.folder.join("classified").join(format!("{}.{extension}", name.trim_end_matches(".copc")));
    ["laz", "txt"].map(path)
}

/// An input's classified copy, once it is written.
pub(super) fn copy_path(request: &SurveyRequest, input: usize) -> Option<PathBuf> {
    let written = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
    copy_paths(request, input).into_iter().filter_map(written).max().map(|(_, path)| path)
}

/// Writes an input's classified copy, and returns its ground.
pub(super) fn classify(
    job: &Job,
    request: &SurveyRequest,
    settings: &Settings,
    input: usize,
    opened: OpenedFile,
) -> Result<(Vec<Vec3>, Metadata)> {
    let (mut cloud, metadata) = opened.raw_cloud()?;
    let output = Output::new(&copy_paths(request, input)[usize::from(cloud.has_text())], &request.inputs)?;
    warn_if_unitless(job, "the survey");
    let all = all_gathered(request)?;
    reclassify(&mut cloud, false, |mut points| {
        for other in neighbours(&all, input) {
            let lowest = read_points(&other.file(request), &(0..other.count))?;
            points.extend(lowest.into_iter().filter(|point| all[input].reaches([[point.x, point.y]; 2])));
        }
        let filter = ground_filter(job, settings.spacing);
        filter.classify(&points, &stage(job.observer(), "classifying")).map_err(|_| Error::Cancelled)
    })?;
    job.write_cloud(&output, &cloud)?;
    let is_ground = |&index: &usize| cloud.classes[index] == PointClass::Ground as u8 && is_open(&cloud, index, false);
    Ok(((0..cloud.points.len()).filter(is_ground).map(|index| cloud.points[index]).collect(), metadata))
}
