//! Choosing where maps are drawn.

use relief::gap::Study;
use relief::gap::{CpuMaps, MapBackend};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Job, Result};

/// The triangles and cells that a job must draw in all before a GPU is worth starting. A core takes seconds over so
/// many, and a driver a few tenths of one to start. Counting cores would let `threads` change a result.
const WORTH_A_GPU: f64 = 1e9;

/// Where maps are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// On the processor.
    #[default]
    Cpu,
    /// On a graphics adapter, be it a software one.
    Gpu,
    /// On a real graphics adapter if the job repays its start, and otherwise on the processor.
    Auto,
}

impl Backend {
    /// What draws this study's maps along `directions` directions, and which kind that is.
    pub(crate) fn start(self, study: &Study, directions: usize, job: &Job) -> Result<(Box<dyn MapBackend>, Self)> {
        let gpu = match self {
            Self::Gpu => Some(open_gpu(true, job)?),
            Self::Auto if work(study) * directions as f64 >= WORTH_A_GPU => open_gpu(false, job).ok(),
            Self::Auto | Self::Cpu => None,
        };
        Ok(gpu.map_or((Box::new(CpuMaps), Self::Cpu), |gpu| (gpu, Self::Gpu)))
    }
}

/// About how many triangles and cells one cumulative map draws.
fn work(study: &Study) -> f64 {
    let [fixed, moving] = [study.fixed(), study.moving()].map(|part| {
        let size = part.bvh().bounds().size();
        let way = study.settings().direction.abs();
        way.x * size.y * size.z + way.y * size.x * size.z + way.z * size.x * size.y
    });
    let cells = fixed.min(moving) / study.settings().cell.powi(2);
    study.poses() as f64 * (study.moving().bvh().mesh().faces().len() as f64 + cells)
}

#[cfg(feature = "gpu")]
fn open_gpu(even_software: bool, job: &Job) -> Result<Box<dyn MapBackend>> {
    use relief_gpu::map::{Adapters, GpuMaps};
    let gpu = GpuMaps::open(if even_software { Adapters::Any } else { Adapters::Hardware })
        .map_err(|error| crate::Error::Unavailable(format!("{error}; install a driver, or use `backend=cpu`")))?;
    if gpu.is_software() {
        job.warn(format!("{} is no real GPU, so `backend=cpu` would be faster", gpu.adapter()));
    }
    Ok(Box::new(gpu))
}

#[cfg(not(feature = "gpu"))]
fn open_gpu(_: bool, _: &Job) -> Result<Box<dyn MapBackend>> {
    Err(crate::Error::Unavailable(
        "this build draws no maps on a GPU; use `backend=cpu`, or install Relief with the feature \"gpu\"".into(),
    ))
}

#[cfg(test)]
mod tests {
    use relief::gap::{GapOptions, Part};
    use relief::geom::{Aabb, Motion, Pose, Vec3, shapes};
    use relief_io::ReadOptions;

    use super::*;
    use crate::Silent;

    /// Plates of a million cells, through this many poses.
    fn plates(poses: u32) -> Study {
        let plate = |z| shapes::cuboid(Aabb::new(Vec3::Z * z, Vec3::new(100.0, 100.0, z + 1.0))).unwrap();
        let motion = Motion::new((0..poses).map(|t| (f64::from(t), Pose::shift(Vec3::X * (f64::from(t) * 0.01)))));
        let options =
            GapOptions::default().with_direction(Vec3::Z).with_lengths(0.1, 0.8, 0.1).with_motion(motion.unwrap());
        Study::new(Part::new(&plate(0.0)).unwrap(), Part::new(&plate(1.5)).unwrap(), &options).unwrap()
    }

    #[test]
    fn auto_takes_only_a_real_gpu_and_only_for_long_jobs() {
        let job = Job::new(&ReadOptions::default(), &Silent).unwrap();
        let kind = |study: &Study, directions| Backend::Auto.start(study, directions, &job).unwrap().1;
        let short = plates(100);
        let long = plates(1100);
        assert!(work(&short) < WORTH_A_GPU && work(&long) > WORTH_A_GPU);
        let best = if open_gpu(false, &job).is_ok() { Backend::Gpu } else { Backend::Cpu };
        assert_eq!([kind(&short, 1), kind(&short, 20), kind(&long, 1)], [Backend::Cpu, best, best]);
    }
}
