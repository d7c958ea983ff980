//! What is done to points before they are meshed: false echoes dropped, soundings reduced to a datum, ground found.

use relief::geom::Vec3;
use relief::terrain::{GroundFilter, PointClass, find_spikes, point_spacing};
use relief_io::{Format, Metadata, OpenedFile, RawCloud, Soundings, TideTable};

use super::request::CleaningOptions;
use crate::observer::stage;
use crate::{Error, Job, Result};

/// The classes that the ground filter may change: never classified, unclassified and ground.
const OPEN_CLASSES: std::ops::RangeInclusive<u8> = 0..=2;
const FOOT: f64 = 0.3048;

/// The points of one input, cleaned.
pub(super) struct Cleaned {
    pub points: Vec<Vec3>,
    pub are_depths: bool,
}

/// The options, with the tide table that they name.
pub(super) struct Cleaner<'a> {
    options: &'a CleaningOptions,
    tide: Option<TideTable>,
    pub spikes: usize,
}

/// The metres in the working unit. Without one, the points are taken to be in metres.
fn metres(job: &Job) -> f64 {
    job.georeference().metres().unwrap_or(1.0)
}

/// Whether the ground filter is to judge a point of this class.
pub(crate) fn is_open(cloud: &RawCloud, index: usize, reset: bool) -> bool {
    (reset || OPEN_CLASSES.contains(&cloud.classes[index])) && !cloud.withheld[index] && cloud.points[index].is_finite()
}

/// The filter for points of this spacing in the working unit.
pub(crate) fn ground_filter(job: &Job, spacing: f64) -> GroundFilter {
    GroundFilter::new(spacing, metres(job))
}

/// The class of each point.
pub(crate) fn find_ground(job: &Job, points: &[Vec3]) -> Result<Vec<PointClass>> {
    ground_filter(job, point_spacing(points))
        .classify(points, &stage(job.observer(), "classifying"))
        .map_err(|_| Error::Cancelled)
}

/// Says what the ground filter makes of an input that names no unit.
pub(crate) fn warn_if_unitless(job: &Job, name: &str) {
    if job.georeference().metres().is_none() {
        job.warn(format!(
            "{name}: it names no unit, so ground is found as if in metres; `crs` or `scale` says otherwise"
        ));
    }
}

impl<'a> Cleaner<'a> {
    pub fn new(job: &mut Job, options: &'a CleaningOptions) -> Result<Self> {
        if options.draft.is_some_and(|draft| !draft.is_finite()) {
            return Err(Error::invalid("`draft` must be a finite length"));
        }
        let tide = options.tide.as_deref().map(|path| job.tide(path)).transpose()?;
        Ok(Self { options, tide, spikes: 0 })
    }

    /// Whether inputs have to be read whole.
    pub fn is_needed(&self) -> bool {
        *self.options != CleaningOptions::default()
    }

    pub fn read(&mut self, job: &Job, input: OpenedFile) -> Result<(Cleaned, Metadata)> {
        let read = job.reader().options();
        if self.options.ground && input.format() == Format::Las && read.classes.is_empty() && !read.keep_noise {
            let (cloud, mut metadata) = input.raw_cloud()?;
            let open = (0..cloud.points.len()).filter(|&index| is_open(&cloud, index, false));
            let points: Vec<Vec3> = open.map(|index| cloud.points[index]).collect();
            metadata.left_out = metadata.read - points.len() as u64;
            return Ok((self.clean(job, points), metadata));
        }
        let (soundings, metadata) = input.soundings(self.tide.is_some())?;
        if !soundings.are_depths {
            return Ok((self.clean(job, soundings.points), metadata));
        }
        if soundings.hold_draft && self.options.draft.is_some_and(|draft| draft != 0.0) {
            return Err(Error::invalid(format!(
                "{}: its sounder has added the draft already, so its depths count from the surface; leave out `draft`",
                metadata.name
            )));
        }
        let rises = self.rises(job, &soundings)?;
        let is_spike = self.find_spikes(job, &soundings.points, true);
        let kept = soundings.points.into_iter().zip(rises).zip(is_spike).filter(|(_, is_spike)| !is_spike);
        let points = kept.map(|((point, rise), _)| Vec3 { z: point.z + rise, ..point }).collect();
        Ok((Cleaned { points, are_depths: true }, metadata))
    }

    /// Of points that are no soundings.
    pub fn clean(&mut self, job: &Job, mut points: Vec<Vec3>) -> Cleaned {
        let mut is_spike = self.find_spikes(job, &points, false).into_iter();
        points.retain(|_| is_spike.next() == Some(false));
        Cleaned { points, are_depths: false }
    }

    fn find_spikes(&mut self, job: &Job, points: &[Vec3], are_depths: bool) -> Vec<bool> {
        let is_spike =
            if self.options.despike { find_spikes(points, metres(job), are_depths) } else { vec![false; points.len()] };
        self.spikes += is_spike.iter().filter(|&&is_spike| is_spike).count();
        is_spike
    }

    /// What the tide and the draft add to the height of each sounding.
    fn rises(&self, job: &Job, soundings: &Soundings) -> Result<Vec<f64>> {
        let draft = self.options.draft.unwrap_or(0.0) * soundings.depth_unit;
        let Some(tide) = &self.tide else { return Ok(vec![-draft; soundings.points.len()]) };
        let unit = match (tide.metres, job.georeference().metres()) {
            (Some(own), Some(working)) => own / working,
            (Some(own), None) if own != 1.0 && (own / FOOT - 1.0).abs() > 1e-5 => {
                return Err(Error::invalid(
                    "the levels of `tide` have a unit, but the depths have none; head those depth (m)",
                ));
            }
            _ => soundings.depth_unit,
        };
        Ok(tide.levels(soundings)?.into_iter().map(|level| level * unit - draft).collect())
    }
}
