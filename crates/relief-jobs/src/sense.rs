//! Simulated range finders, flown along a path over a surface.

use std::io::Write;
use std::path::PathBuf;

use rayon::prelude::*;
use relief::geom::{Mesh, Motion, Pose, Rotation, Vec3};
use relief::index::Bvh;
use relief::random::Random;
use relief::terrain::HeightGrid;
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{Beam, Kind, RangeLogWriter, ReadOptions, Surface};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::job::into_model;
use crate::{CoordinateSystem, Data, Error, Job, Observer, Result};

/// Without a rate, poses closer together than this many seconds are passed over.
const LEAST_INTERVAL: f64 = 0.1;
/// More rows than this are taken for a slip in the settings.
const MOST_BEAMS: f64 = 2e9;
/// The steps of Roberts's R2 sequence, which fills the gaps between the beams evenly.
const R2: [f64; 2] = [0.754_877_666_246_693, 0.569_840_290_998_053];

/// Fly simulated range finders over a surface and write their range log.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct SenseRequest {
    /// A mesh, a height grid or a point cloud.
    pub terrain: Data<Mesh>,
    /// The vehicle's poses: a motion, or a trajectory with roll, pitch and azimuth.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub path: Data<Motion>,
    /// The range log (.csv). Without one, the program prints it.
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// Beams in a row, and rows.
    #[cfg_attr(feature = "cli", arg(long, value_name = "AxB", default_value = "17x12", value_parser = values::size))]
    pub beams: [usize; 2],
    /// Degrees from a row's leftmost beam to its rightmost.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DEGREES", value_parser = values::non_negative))]
    #[cfg_attr(feature = "cli", arg(default_value_t = Self::default().spread))]
    pub spread: f64,
    /// Degrees above the nose of the lowest and the highest row. Rows lie closer together toward the highest.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LOW,HIGH", default_value = "-90,8"))]
    #[cfg_attr(feature = "cli", arg(value_parser = values::numbers::<2>))]
    pub pitch: [f64; 2],
    /// Shift the array a little at each reading, as a scanning lidar does.
    #[cfg_attr(feature = "cli", arg(long))]
    pub scanning: bool,
    /// How far the beams reach. By default without limit.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DISTANCE", value_parser = values::positive))]
    pub range: Option<f64>,
    /// Readings each second. By default at the path's poses, at most 10 each second.
    #[cfg_attr(feature = "cli", arg(long, value_name = "HZ", value_parser = values::positive))]
    pub rate: Option<f64>,
    /// The standard deviation of each range's error.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", default_value_t, value_parser = values::non_negative))]
    pub noise: f64,
    /// The same seed gives the same noise.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t))]
    pub seed: u64,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

impl Default for SenseRequest {
    fn default() -> Self {
        Self::new(Data::default(), Data::default())
    }
}

impl SenseRequest {
    /// The default array over `terrain` along `path`, writing no file.
    pub fn new(terrain: impl Into<Data<Mesh>>, path: impl Into<Data<Motion>>) -> Self {
        Self {
            terrain: terrain.into(),
            path: path.into(),
            output: Vec::new(),
            read: ReadOptions::default(),
            beams: [17, 12],
            spread: 90.0,
            pitch: [-90.0, 8.0],
            scanning: false,
            range: None,
            rate: None,
            noise: 0.0,
            seed: 0,
        }
    }

    fn check(&self) -> Result<()> {
        let [across, down] = self.beams;
        let [low, high] = self.pitch;
        let faults = [
            (!(1..=1 << 20).contains(&across.saturating_mul(down)), "`beams` must make from 1 to a million beams"),
            (!(0.0..=360.0).contains(&self.spread), "`spread` must be from 0 to 360 degrees"),
            (!(-180.0 <= low && low <= high && high <= 180.0), "`pitch` must be LOW,HIGH within 180 degrees of level"),
            (![self.range, self.rate].into_iter().flatten().all(|x| x > 0.0), "`range` and `rate` must be above 0"),
            (!(0.0..f64::INFINITY).contains(&self.noise), "`noise` must be 0 or more"),
        ];
        faults.into_iter().find(|(is_bad, _)| *is_bad).map_or(Ok(()), |(_, fault)| Err(Error::invalid(fault)))
    }

    /// The direction on the vehicle of one beam of one reading.
    fn direction(&self, reading: usize, beam: usize) -> Vec3 {
        let shift = |step: f64| if self.scanning { (0.5 + reading as f64 * step).fract() } else { 0.5 };
        let share = |index: usize, count: usize, step: f64, alone: f64| match (self.scanning, count) {
            (true, _) => (index as f64 + shift(step)) / count as f64,
            (false, 1) => alone,
            (false, _) => index as f64 / (count - 1) as f64,
        };
        let [across, down] = self.beams;
        let [low, high] = self.pitch;
        let yaw = self.spread * (0.5 - share(beam % across, across, R2[0], 0.5));
        let drop = share(beam / across, down, R2[1], 1.0);
        let pitch = high + (low - high) * (0.25 * drop + 0.75 * drop.powi(3));
        (Rotation::about(Vec3::Y, -pitch) * Rotation::about(Vec3::Z, yaw)).apply(Vec3::X)
    }

    fn poses<'a>(&self, motion: &'a Motion) -> Result<(usize, TimedPoses<'a>)> {
        let times = motion.times();
        let Some(rate) = self.rate else {
            let mut due = f64::NEG_INFINITY;
            let mut poses: Vec<_> = times.iter().copied().zip(motion.poses().iter().copied()).collect();
            poses.retain(|&(time, _)| {
                time >= due && {
                    due = time + 0.99 * LEAST_INTERVAL;
                    true
                }
            });
            return Ok((poses.len(), Box::new(poses.into_iter())));
        };
        let count = ((times[times.len() - 1] - times[0]) * rate + 1e-6).floor() + 1.0;
        if count * (self.beams[0] * self.beams[1]) as f64 > MOST_BEAMS {
            return Err(Error::invalid(format!("{count:.0} readings would make too long a log; lower `rate`")));
        }
        let times = (0..count as usize).map(move |reading| times[0] + reading as f64 / rate);
        Ok((count as usize, Box::new(times.map(|time| (time, motion.at(time))))))
    }
}

type TimedPoses<'a> = Box<dyn Iterator<Item = (f64, Pose)> + 'a>;

/// What was sensed.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Sensed {
    /// The poses at which the array was read.
    pub poses: usize,
    /// The rows of the log.
    pub beams: usize,
    /// Those that met the ground.
    pub returns: usize,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
}

/// What the beams are cast at.
enum RayTarget {
    Grid(HeightGrid),
    Mesh(Bvh),
}

impl RayTarget {
    fn read(job: &mut Job, request: &SenseRequest) -> Result<Self> {
        let input = match &request.terrain {
            Data::Memory(mesh) => return Ok(Self::Mesh(Bvh::new(Mesh::clone(mesh)))),
            Data::File(path) => job.open(path)?,
        };
        if input.kind() != Kind::Grid {
            return Ok(Self::Mesh(Bvh::new(job.model_of(input)?.0.mesh)));
        }
        Ok(match job.surface_of(input)? {
            (Surface::Grid(grid), _) => Self::Grid(grid),
            (warped, metadata) => Self::Mesh(Bvh::new(into_model(warped, &metadata)?.mesh)),
        })
    }

    fn range(&self, pose: Pose, direction: Vec3, reach: f64) -> Option<f64> {
        let origin = pose.translation;
        let direction = pose.rotation.apply(direction);
        match self {
            Self::Grid(grid) => grid.first_hit(origin, direction, reach),
            Self::Mesh(tree) => tree.first_hit(origin, direction, reach).map(|(_, range)| range),
        }
    }
}

/// Writes the range log to each output, and to `stream` if there is one.
pub fn sense(request: &SenseRequest, stream: Option<&mut dyn Write>, observer: &dyn Observer) -> Result<Sensed> {
    request.check()?;
    let mut job = Job::new(&request.read, observer)?;
    let files: Vec<_> = request.terrain.path().into_iter().chain(request.path.path()).collect();
    let outputs = job.outputs(&request.output, &["csv"], &files)?;
    let ground = RayTarget::read(&mut job, request)?;
    let motion = job.vehicle_path(&request.path)?;
    let (count, poses) = request.poses(&motion)?;

    let mut files = outputs.iter().map(|output| output.create()).collect::<relief_io::Result<Vec<_>>>()?;
    let sinks =
        files.iter_mut().map(|file| file as &mut dyn Write).chain(stream.map(|stream| stream as &mut dyn Write));
    let mut logs = sinks.map(|sink| RangeLogWriter::new(sink, false)).collect::<std::io::Result<Vec<_>>>()?;
    let mut random = Random::new(request.seed);
    let mut returns = 0;
    let array = request.beams[0] * request.beams[1];
    for (reading, (time, pose)) in poses.enumerate() {
        job.progress("sensing", reading as f64 / count as f64)?;
        let directions = (0..array).into_par_iter().with_min_len(256).map(|beam| request.direction(reading, beam));
        let reach = request.range.unwrap_or(f64::INFINITY);
        let ranges: Vec<_> = directions.map(|direction| (direction, ground.range(pose, direction, reach))).collect();
        for (direction, range) in ranges {
            let range = range.map(|range| range + request.noise * normal(&mut random)).filter(|&range| range > 0.0);
            returns += usize::from(range.is_some());
            logs.iter_mut().try_for_each(|log| log.write(&Beam::new(time, pose, direction, range)))?;
        }
    }
    drop(logs);
    files.into_iter().try_for_each(relief_io::OutputFile::finish)?;
    if returns == 0 {
        job.warn("no beam met the ground; check that the path lies over the terrain and has its unit");
    }
    Ok(Sensed { poses: count, beams: count * array, returns, coordinates: job.coordinates() })
}

/// A standard normal number, by Box and Muller's method.
fn normal(random: &mut Random) -> f64 {
    (-2.0 * random.between(1.0, 0.0).ln()).sqrt() * random.between(0.0, std::f64::consts::TAU).cos()
}
