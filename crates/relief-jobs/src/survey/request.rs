//! What a survey is asked.

use std::fs;
use std::path::{Path, PathBuf};

use relief_io::{CONTOUR_EXTENSIONS, ReadOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::scan::{ColorOptions, ThinningOptions};
use crate::{Error, Result};

/// Mesh a survey into terrain tiles and one mosaic. It is the same for every step.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct SurveyRequest {
    /// Point clouds. Of points with equal x and y, the one from the earlier input stays.
    pub inputs: Vec<PathBuf>,
    /// Where `tiles/` and `mosaic.tif` appear, and `work/`, from which a later run resumes.
    pub folder: PathBuf,
    /// The side of a tile, which is rounded up to whole cells. By default about that of the largest input.
    pub tile: Option<f64>,
    /// The pitch of the height grids. By default a round length near the points' mean spacing.
    pub cell: Option<f64>,
    /// Find the ground among the points, mesh only that, and write each input's classified copy to `classified/`.
    pub ground: bool,
    /// Trace contours, with this height from one level to the next.
    pub interval: Option<f64>,
    /// Every so many levels, one is an index line. By default 5.
    pub index: Option<u32>,
    /// The formats of the contours: geojson, dxf or shp. By default the first.
    #[schemars(extend("format" = "words"))]
    pub formats: Vec<String>,
    /// Measure cut and fill from this terrain: the folder of an earlier survey, or a file such as a design.
    pub before: Option<PathBuf>,
    /// Measure cut and fill from a level surface at this height.
    pub level: Option<f64>,
    /// The colours of the meshes.
    #[serde(flatten)]
    pub colors: ColorOptions,
    /// Each input is thinned by itself. The longest edge by default follows the points' spacing and their gaps.
    #[serde(flatten)]
    pub thinning: ThinningOptions,
    /// How to read the inputs.
    #[serde(flatten)]
    pub read: ReadOptions,
}

impl SurveyRequest {
    /// Refuses options that make no survey.
    pub fn check(&self) -> Result<()> {
        self.thinning.scanner()?;
        let cause = if ![self.tile, self.cell, self.interval]
            .into_iter()
            .flatten()
            .all(|length| length > 0.0 && length.is_finite())
        {
            "`tile`, `cell` and `interval` must be lengths above zero"
        } else if self.read.scale.len() > 1 {
            "the inputs of a survey share one `scale`; give one factor"
        } else if self.level.is_some_and(|level| !level.is_finite() || self.before.is_some()) {
            "give a finite `level`, or else `before`"
        } else if !self.contour_formats().all(|format| CONTOUR_EXTENSIONS.contains(&format)) {
            "`formats` are geojson, dxf and shp"
        } else if self.ground && !self.read.classes.is_empty() {
            "with `ground` every point is classified; leave out `classes`"
        } else if self.before.as_ref().is_some_and(|before| {
            fs::canonicalize(before).is_ok_and(|before| fs::canonicalize(&self.folder).is_ok_and(|own| own == before))
        }) {
            "the survey in `before` would be replaced; give this one a `folder` of its own"
        } else {
            return Ok(());
        };
        Err(Error::invalid(cause))
    }

    pub(super) fn contour_formats(&self) -> impl Iterator<Item = &str> {
        self.formats.iter().map(String::as_str).chain(self.formats.is_empty().then_some("geojson"))
    }

    pub(super) fn has_volume(&self) -> bool {
        self.before.is_some() || self.level.is_some()
    }

    pub(super) fn input(&self, index: usize) -> Result<&Path> {
        self.inputs.get(index).map(PathBuf::as_path).ok_or_else(|| Error::invalid(format!("there is no input {index}")))
    }

    pub(super) fn work(&self, name: &str) -> PathBuf {
        self.folder.join("work").join(name)
    }

    pub(super) fn lacks(&self, what: &str) -> Error {
        Error::invalid(format!(
            "{}: it lacks the {what} of an earlier step; every worker must see the same folder, and one run at a time",
            self.folder.display()
        ))
    }
}
