//! Rigid registration: the pose that lays one scan on another, from any start.
//!
//! Either shape is a mesh, or a point cloud given as a mesh without faces. They may differ in places, and either may
//! be a small part of the other. The smaller is sampled, and its samples are laid on the larger.
//!
//! 1. Pairs of points vote for likely poses (`keypoints`, `voting`), unless a start is given.
//! 2. Robust ICP refines them (`icp`), the best ones on more and more samples (`search`).
//! 3. The best is a fit if most of the overlap agrees and holds the pose (`verdict`).
//!
//! ```
//! use relief::align::{AlignOptions, align};
//! use relief::geom::{Pose, Rotation, Vec3, shapes};
//!
//! let hills = shapes::sheet(40, 40, |column, row| {
//!     let [x, y] = [column, row].map(|steps| f64::from(steps) / 4.0);
//!     Vec3::new(x, y, (0.1 * x * x).sin() + (0.2 * x * y).cos())
//! })?;
//! let away = Pose::new(Rotation::about(Vec3::X, 130.0), Vec3::splat(50.0));
//! let found = align(&hills, &hills.posed(away), &AlignOptions::default(), &|_| true)?;
//! assert!(found.misfit.is_none() && (found.pose * away).translation.length() < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cloud;
mod faces;
pub(crate) mod icp;
mod keypoints;
mod search;
pub(crate) mod surface;
#[cfg(test)]
pub(crate) mod tests;
mod verdict;
mod voting;

use crate::geom::{Mesh, Pose, Sphere, Vec3, rigid_fit};
use crate::mesh::crop::{crop, refine_at_sphere};
use crate::progress::{Progress, Stopped};
use icp::Registration;
use search::{Outcome, Search};
use surface::ScanSurface;
pub use verdict::Misfit;

/// The moving shape is the one that is sampled, unless the fixed one has less than this share of its area.
const CLEARLY_SMALLER: f64 = 0.7;
/// The share of the moving shape that agrees is measured on so many samples, if it is not the sampled one.
const OVERLAP_SAMPLES: usize = 4000;
/// A landmark is on its shape if it is within the box around that, grown by this share of its diagonal.
const LANDMARK_MARGIN: f64 = 0.1;

/// Where the search for a pose begins.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlignStart {
    /// Nothing is known.
    #[default]
    Anywhere,
    /// This pose is nearly right: within about a fifth of the smaller shape's width, and 20°.
    Near(Pose),
    /// Three or more places, each on the fixed shape and then on the moving one.
    Landmarks(Vec<[Vec3; 2]>),
}

/// How two shapes are aligned.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AlignOptions {
    /// What is known of the pose.
    pub start: AlignStart,
    /// Only the fixed shape's part in this sphere is fitted to.
    pub within: Option<Sphere>,
    /// The standard deviation of the distance between the shapes where they are the same. By default it is measured
    /// from their roughness. Too little refuses true fits, and too much accepts false ones.
    pub noise: Option<f64>,
}

impl AlignOptions {
    /// The same, from this start.
    pub fn with_start(self, start: AlignStart) -> Self {
        Self { start, ..self }
    }
}

/// The best pose that was found, and how good it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alignment {
    /// Takes the moving shape onto the fixed one.
    pub pose: Pose,
    /// Why that is no fit, if it is none.
    pub misfit: Option<Misfit>,
    /// The distance within which the shapes count as matched.
    pub tolerance: f64,
    /// The root mean square of the distances over the matched part.
    pub rms: f64,
    /// The share of the moving shape that is matched: of a mesh's area, or of a cloud's points.
    pub overlap: f64,
    /// How many other poses were found to fit as well, as on a symmetric part.
    pub equal_fits: usize,
}

/// Why no pose was sought.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AlignError {
    /// The shape, which this names, has nothing to fit.
    #[error("{0} has no surface to fit; it needs faces with an area, or more than a handful of points")]
    NoSurface(&'static str),
    /// The sphere holds nothing to fit.
    #[error("`within` holds no surface of the fixed shape; give its centre in that shape's coordinates")]
    NothingWithin,
    /// An option has a value that makes no sense.
    #[error("`noise` and the radius of `within` must be finite lengths above zero")]
    Length,
    /// The landmarks leave the pose free.
    #[error("`pairs` needs at least three pairs of points that are not on one line")]
    FewLandmarks,
    /// The landmark with this number, counting from 1, is not where its shape is.
    #[error("pair {0} of `pairs` is not on the shapes; give the point on the fixed shape first, in the same unit")]
    StrayLandmark(usize),
    /// The progress callback asked to stop.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// Finds the pose that lays `moving` on `fixed`. The result is the same on any number of threads.
pub fn align(fixed: &Mesh, moving: &Mesh, options: &AlignOptions, progress: Progress) -> Result<Alignment, AlignError> {
    let mut lengths = options.noise.into_iter().chain(options.within.map(|sphere| sphere.radius));
    if !lengths.all(|length| length > 0.0 && length.is_finite()) {
        return Err(AlignError::Length);
    }
    let start = match &options.start {
        AlignStart::Anywhere => None,
        AlignStart::Near(pose) => Some(*pose),
        AlignStart::Landmarks(pairs) => Some(fit_landmarks(pairs, [fixed, moving])?),
    };
    let cropped = options.within.map(|sphere| {
        let refined = refine_at_sphere(fixed, sphere);
        crop(&refined, |vertex| sphere.contains(refined.vertices()[vertex]))
    });
    let (fixed, moving) =
        rayon::join(|| ScanSurface::new(cropped.as_ref().unwrap_or(fixed)), || ScanSurface::new(moving));
    let absent = if cropped.is_some() { AlignError::NothingWithin } else { AlignError::NoSurface("the fixed shape") };
    let fixed = fixed.ok_or(absent)?;
    let moving = moving.ok_or(AlignError::NoSurface("the moving shape"))?;
    Ok(align_surfaces(&fixed, &moving, start, options.noise, progress)?)
}

pub(crate) fn align_surfaces(
    fixed: &ScanSurface,
    moving: &ScanSurface,
    start: Option<Pose>,
    noise: Option<f64>,
    progress: Progress,
) -> Result<Alignment, Stopped> {
    let is_swapped = fixed.area() < CLEARLY_SMALLER * moving.area();
    let [source, target] = if is_swapped { [fixed, moving] } else { [moving, fixed] };
    let as_sampled = |pose: Pose| if is_swapped { pose.inverse() } else { pose };
    let noise = noise.unwrap_or(fixed.noise.hypot(moving.noise));
    target.build_index();
    let registration = Registration { source, target, tolerance: verdict::tolerance(noise, source.radius) };
    let search = Search { registration, noise, progress };
    let Outcome { verdict, equals } = match start {
        Some(pose) => search.near(as_sampled(pose))?,
        None => search.anywhere()?,
    };
    let pose = as_sampled(verdict.pose);
    let mut overlap = verdict.shared;
    if is_swapped {
        fixed.build_index();
        let samples = moving.surfels(OVERLAP_SAMPLES);
        let forward = Registration { source: moving, target: fixed, ..registration };
        overlap = forward.matches(&samples, pose, verdict.tolerance, false).len() as f64 / samples.len() as f64;
    }
    let equal_fits = if verdict.misfit.is_none() { equals } else { 0 };
    Ok(Alignment { pose, misfit: verdict.misfit, tolerance: verdict.tolerance, rms: verdict.rms, overlap, equal_fits })
}

fn fit_landmarks(pairs: &[[Vec3; 2]], shapes: [&Mesh; 2]) -> Result<Pose, AlignError> {
    let boxes = shapes.map(|shape| shape.bounds()).map(|bounds| bounds.grown(LANDMARK_MARGIN * bounds.size().length()));
    if let Some(stray) = pairs.iter().position(|pair| !boxes[0].contains(pair[0]) || !boxes[1].contains(pair[1])) {
        return Err(AlignError::StrayLandmark(stray + 1));
    }
    rigid_fit(pairs).map(Pose::inverse).ok_or(AlignError::FewLandmarks)
}
