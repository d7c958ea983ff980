//! Which points of a raw cloud are ground.

use std::path::PathBuf;

use relief::geom::Vec3;
use relief::terrain::PointClass;
use relief_draw::Canvas;
use relief_draw::plan::class_map;
use relief_io::{Format, Output, RawCloud, ReadOptions};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::file_name;
use crate::scan::{Framing, check_pixels, find_ground, is_open, warn_if_unitless};
use crate::{CoordinateSystem, Data, Error, Job, Observer, Result};

const EXTENSIONS: &[&str] = &["laz", "las", "ply", "csv", "txt", "png"];

/// Mark a cloud's ground (2), low noise (7), high noise (18) and the rest (1).
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ClassifyRequest {
    /// Points that were measured from above: LAS, LAZ, or any other cloud or table; - for standard input.
    pub input: Data<Vec<Vec3>>,
    /// The classified cloud with its other fields (.laz .las .ply .csv), or its map and a section (.png).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Also judge the points of classes other than 0, 1 and 2, which otherwise keep theirs.
    #[cfg_attr(feature = "cli", arg(long))]
    pub reset: bool,
    /// The pixels along a map's longer side. By default 1400.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub pixels: Option<usize>,
    /// How to read the file.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl ClassifyRequest {
    /// This input with every default, writing no file.
    pub fn new(input: impl Into<Data<Vec<Vec3>>>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }
}

/// A classified cloud.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Classified {
    /// All of its points.
    pub points: usize,
    /// Those of class 2.
    pub ground: usize,
    /// Those of classes 7 and 18.
    pub noise: usize,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    /// Each point, and its class.
    #[serde(skip)]
    pub cloud: RawCloud,
    #[serde(skip)]
    framing: Framing,
}

impl Classified {
    /// The map of its classes, with a section.
    pub fn picture(&self) -> Canvas {
        self.framing.draw(|frame| class_map(&self.cloud.points, &self.cloud.classes, frame))
    }
}

/// Gives each point that may change its class the one that `judge` finds for it, among those points.
pub(crate) fn reclassify(
    cloud: &mut RawCloud,
    reset: bool,
    judge: impl FnOnce(Vec<Vec3>) -> Result<Vec<PointClass>>,
) -> Result<()> {
    let open: Vec<usize> = (0..cloud.points.len()).filter(|&index| is_open(cloud, index, reset)).collect();
    let classes = judge(open.iter().map(|&index| cloud.points[index]).collect())?;
    open.into_iter().zip(classes).for_each(|(index, class)| cloud.classes[index] = class as u8);
    Ok(())
}

/// Classifies the points and writes the outputs.
pub fn classify(request: &ClassifyRequest, observer: &dyn Observer) -> Result<Classified> {
    let mut job = Job::new(&request.read, observer)?;
    let outputs = job.outputs(&request.output, EXTENSIONS, &Vec::from_iter(request.input.path()))?;
    check_pixels(request.pixels)?;
    let (mut cloud, name) = read(&mut job, request, &outputs)?;
    if cloud.points.is_empty() {
        return Err(Error::invalid(format!("{name}: there are no points; give a file that has x, y and z")));
    }
    outputs.iter().filter(|output| output.extension() != "png").try_for_each(|output| output.check_cloud(&cloud))?;
    warn_if_unitless(&job, &name);
    reclassify(&mut cloud, request.reset, |points| find_ground(&job, &points))?;

    let count = |wanted: PointClass| cloud.classes.iter().filter(|&&class| class == wanted as u8).count();
    let classified = Classified {
        points: cloud.points.len(),
        ground: count(PointClass::Ground),
        noise: count(PointClass::LowNoise) + count(PointClass::HighNoise),
        coordinates: job.coordinates(),
        framing: Framing { georeference: job.georeference(), title: file_name(&name), pixels: request.pixels },
        cloud,
    };
    if classified.ground == 0 && !request.reset {
        job.warn(format!(
            "{name}: no point is ground; those of classes other than 0, 1 and 2 are judged only with `reset`"
        ));
    }
    for output in outputs {
        job.progress("writing", None)?;
        match output.extension() {
            "png" => output.write_bytes(&classified.picture().png())?,
            _ => job.write_cloud(&output, &classified.cloud)?,
        }
    }
    Ok(classified)
}

fn read(job: &mut Job, request: &ClassifyRequest, outputs: &[Output]) -> Result<(RawCloud, String)> {
    let input = match &request.input {
        Data::Memory(points) => return Ok((points.to_vec().into(), "the points".to_owned())),
        Data::File(path) => job.open(path)?,
    };
    let name = input.name().to_owned();
    let is_copied = input.format() == Format::Las && outputs.iter().any(|output| output.extension().starts_with("la"));
    if !request.read.classes.is_empty() {
        return Err(Error::invalid("every point is classified and kept; leave out `classes`"));
    } else if is_copied && request.read.to_crs.is_some() {
        return Err(Error::invalid(format!("{name}: a classified copy keeps its coordinates; leave out `to_crs`")));
    }
    let (cloud, metadata) = input.raw_cloud()?;
    job.note(&metadata);
    Ok((cloud, name))
}
