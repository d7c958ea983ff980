//! Simulated range finders, flown along a path over a surface.

use std::io::Write;
use std::path::PathBuf;

use rayon::prelude::*;
use relief::geom::{Motion, Pose, Rotation, Vec3};
use relief::index::Bvh;
use relief::random::Random;
use relief::terrain::HeightGrid;
use relief_io::{Beam, Kind, RangeLogWriter, ReadOptions};
use serde::Serialize;

use crate::{Error, Job, Observer, Place, Result};

/// Without a rate, poses closer together than this many seconds are passed over.
const LEAST_INTERVAL: f64 = 0.1;
/// More rows than this are taken for a slip in the settings.
const MOST_BEAMS: f64 = 2e9;

/// The ground, the path and the array.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SenseOptions {
    /// A mesh, a height grid or a point cloud.
    pub terrain: PathBuf,
    /// The vehicle's poses.
    pub path: PathBuf,
    /// Range logs to write, as `.csv`.
    pub outputs: Vec<PathBuf>,
    /// How to read the inputs.
    pub read: ReadOptions,
    /// How many beams a row of the array has, and how many rows there are.
    pub beams: [usize; 2],
    /// Degrees from a row's leftmost beam to its rightmost.
    pub spread: f64,
    /// Degrees above the nose of the lowest and the highest row. Rows lie closer together toward the highest.
    pub pitch: [f64; 2],
    /// Shift the array by a part of its spacing at each reading, as a scanning lidar does.
    pub scanning: bool,
    /// How far the beams reach; by default without limit.
    pub range: Option<f64>,
    /// Readings each second, at poses between the path's. By default the path's own poses, at most ten each second.
    pub rate: Option<f64>,
    /// The standard deviation of each range's error.
    pub noise: f64,
    /// The same seed gives the same noise.
    pub seed: u64,
}

impl SenseOptions {
    /// The default array over `terrain` along `path`, writing no file.
    pub fn new(terrain: impl Into<PathBuf>, path: impl Into<PathBuf>) -> Self {
        Self {
            terrain: terrain.into(),
            path: path.into(),
            outputs: Vec::new(),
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
        let ([across, down], [low, high]) = (self.beams, self.pitch);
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
        // Roberts's R2 sequence fills the gaps between the beams evenly.
        let shift = |step: f64| if self.scanning { (0.5 + reading as f64 * step).fract() } else { 0.5 };
        let share = |index: usize, count: usize, step: f64, alone: f64| match (self.scanning, count) {
            (true, _) => (index as f64 + shift(step)) / count as f64,
            (false, 1) => alone,
            (false, _) => index as f64 / (count - 1) as f64,
        };
        let ([across, down], [low, high]) = (self.beams, self.pitch);
        let yaw = self.spread * (0.5 - share(beam % across, across, 0.754_877_666_246_693, 0.5));
        let drop = share(beam / across, down, 0.569_840_290_998_053, 1.0);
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
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sensed {
    /// The poses at which the array was read.
    pub poses: usize,
    /// The rows of the log.
    pub beams: usize,
    /// Those that met the ground.
    pub returns: usize,
    /// The unit and the origin.
    #[serde(flatten)]
    pub place: Place,
}

enum Ground {
    Grid(HeightGrid),
    Mesh(Bvh),
}

impl Ground {
    fn read(job: &mut Job, options: &SenseOptions) -> Result<Self> {
        let input = job.open(&options.terrain)?;
        if input.kind() != Kind::Grid {
            return Ok(Self::Mesh(Bvh::new(job.model_of(input)?.0.mesh)));
        }
        let (grid, metadata) = input.grid()?;
        job.note(&metadata);
        Ok(Self::Grid(grid))
    }

    fn range(&self, pose: Pose, direction: Vec3, reach: f64) -> Option<f64> {
        let (origin, direction) = (pose.translation, pose.rotation.apply(direction));
        match self {
            Self::Grid(grid) => grid.first_hit(origin, direction, reach),
            Self::Mesh(tree) => tree.first_hit(origin, direction, reach).map(|(_, range)| range),
        }
    }
}

/// Writes the range log to each output, and to `stream` if there is one.
pub fn sense(options: &SenseOptions, stream: Option<&mut dyn Write>, observer: &dyn Observer) -> Result<Sensed> {
    options.check()?;
    let mut job = Job::new(&options.read, observer)?;
    let outputs = job.outputs(&options.outputs, &["csv"], &[&options.terrain, &options.path])?;
    let ground = Ground::read(&mut job, options)?;
    let (motion, _) = job.motion(&options.path)?;
    let (count, poses) = options.poses(&motion)?;

    let mut files = outputs.iter().map(|output| output.create()).collect::<relief_io::Result<Vec<_>>>()?;
    let sinks =
        files.iter_mut().map(|file| file as &mut dyn Write).chain(stream.map(|stream| stream as &mut dyn Write));
    let mut logs = sinks.map(|sink| RangeLogWriter::new(sink, false)).collect::<std::io::Result<Vec<_>>>()?;
    let (mut random, mut returns, array) = (Random::new(options.seed), 0, options.beams[0] * options.beams[1]);
    for (reading, (time, pose)) in poses.enumerate() {
        job.progress("sensing", reading as f64 / count as f64)?;
        let directions = (0..array).into_par_iter().with_min_len(256).map(|beam| options.direction(reading, beam));
        let reach = options.range.unwrap_or(f64::INFINITY);
        let ranges: Vec<_> = directions.map(|direction| (direction, ground.range(pose, direction, reach))).collect();
        for (direction, range) in ranges {
            let range = range.map(|range| range + options.noise * normal(&mut random)).filter(|&range| range > 0.0);
            returns += usize::from(range.is_some());
            logs.iter_mut().try_for_each(|log| log.write(&Beam::new(time, pose, direction, range)))?;
        }
    }
    drop(logs);
    files.into_iter().try_for_each(relief_io::OutputFile::finish)?;
    if returns == 0 {
        job.warn("no beam met the ground; check that the path lies over the terrain and has its unit");
    }
    Ok(Sensed { poses: count, beams: count * array, returns, place: job.place() })
}

/// A standard normal number, by Box and Muller's method.
fn normal(random: &mut Random) -> f64 {
    (-2.0 * random.between(1.0, 0.0).ln()).sqrt() * random.between(0.0, std::f64::consts::TAU).cos()
}
