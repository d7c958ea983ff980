//! Whether a pose is a fit: where the shapes overlap most of them agree, and what agrees holds the pose.
//!
//! How firmly it holds is the stability of Gelfand, Ikemoto, Rusinkiewicz and Levoy (2003): the least eigenvalue of
//! the point-to-plane information matrix. Here each of its terms takes one normal from either shape. Their noise is
//! independent and cancels, so a rough plane is still seen to slide.

use super::icp::{Correspondences, Match, MotionFrame, Registration, add_product, dot};
use super::surface::Surfel;
use crate::geom::{Pose, eigen};

/// Surfaces agree within this many times their noise.
const NOISES: f64 = 3.0;
/// Two true scans of a thing also differ by warping, as a print and its design do. That may reach this share of the
/// radius of what they have in common,
const WARP: f64 = 0.008;
/// but at most this many times the noise, or any gentle landscape would agree with any other.
const WARP_IN_NOISES: f64 = 20.0;
/// Shapes without noise agree within this share of their radius.
const EXACT: f64 = 5e-4;
/// Shapes overlap where they are within this many tolerances of each other.
const BAND: f64 = 8.0;
/// At least this share of the overlap has to agree,
const MOST: f64 = 0.55;
/// and this share of the smaller shape. Any two smooth things have a smaller patch in common.
const LEAST_SHARED: f64 = 0.08;
/// A motion is free if the mean square of its part along the normals is below this, as for slopes of under 1.3°,
const LEAST_HOLD: f64 = 5e-4;
/// or below this many of its own standard errors.
const SIGNIFICANT: f64 = 2.5;

/// Why two shapes do not fit.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Misfit {
    /// Next to nothing of them comes together.
    #[error("the shapes have next to no surface in common")]
    Apart,
    /// Only this share of their overlap agrees.
    #[error("where the shapes overlap, only {:.0}% of the surface agrees to about their noise", 100.0 * .0)]
    Disagree(f64),
    /// What agrees leaves the pose free.
    #[error(
        "the surface that the shapes share leaves them free to slide or turn, as a plane, a cylinder or a sphere does"
    )]
    Slides,
}

/// The distance within which two surfaces of this radius agree. `noise` is that of both together.
pub(super) fn tolerance(noise: f64, radius: f64) -> f64 {
    (NOISES * noise).max((WARP * radius).min(WARP_IN_NOISES * noise)).max(EXACT * radius)
}

/// How well a pose lays the source on the target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub pose: Pose,
    /// The share of the source that agrees.
    pub shared: f64,
    /// The root mean square of the distances there.
    pub rms: f64,
    pub tolerance: f64,
    /// Greater is better: it grows with what agrees, and falls with what overlaps and does not.
    pub score: f64,
    pub misfit: Option<Misfit>,
}

impl Registration<'_> {
    /// The score alone, from rough matches.
    pub fn score(&self, samples: &[Surfel], pose: Pose) -> f64 {
        score(&self.matches(samples, pose, BAND * self.tolerance, true), self.tolerance) / samples.len() as f64
    }

    /// `noise` is that of both shapes together.
    pub fn judge(&self, mut correspondences: Correspondences, pose: Pose, noise: f64) -> Verdict {
        // On an exact shape, a foot that is stale by more would add to the distances.
        self.rematch(&mut correspondences, pose, BAND * self.tolerance, noise);
        let Correspondences { samples, mut matches, .. } = correspondences;
        let overlapping = matches.len();
        let score = score(&matches, self.tolerance) / samples.len() as f64;
        let radius = MotionFrame::of(&matches).map_or(0.0, |frame| frame.radius);
        let tolerance = tolerance(noise, radius).min(self.tolerance);
        matches.retain(|found| found.residual.abs() <= tolerance);
        let shared = matches.len() as f64 / samples.len() as f64;
        let agreement = matches.len() as f64 / overlapping.max(1) as f64;
        let squares: f64 = matches.iter().map(|found| found.residual.powi(2)).sum();
        let rms = (squares / matches.len().max(1) as f64).sqrt();
        let misfit = if overlapping as f64 >= LEAST_SHARED * samples.len() as f64 && agreement < MOST {
            Some(Misfit::Disagree(agreement))
        } else if shared < LEAST_SHARED {
            Some(Misfit::Apart)
        } else {
            matches.retain(|found| found.sample.is_flat && found.foot.is_flat);
            (!is_held(&matches)).then_some(Misfit::Slides)
        };
        Verdict { pose, shared, rms, tolerance, score, misfit }
    }
}

fn score(matches: &[Match], tolerance: f64) -> f64 {
    let agreeing: f64 = matches.iter().map(|found| (1.0 - (found.residual / tolerance).powi(2)).max(0.0)).sum();
    agreeing * (agreeing / matches.len().max(1) as f64).powi(2)
}

fn is_held(matches: &[Match]) -> bool {
    let Some(frame) = MotionFrame::of(matches) else { return false };
    let rows = |&Match { sample, foot, .. }: &Match| {
        let own = sample.normal * sample.normal.dot(foot.normal).signum();
        [frame.jacobian(sample.point, own), frame.jacobian(sample.point, foot.normal)]
    };
    let count = matches.len() as f64;
    let mut information = [[0.0; 6]; 6];
    for [own, other] in matches.iter().map(rows) {
        add_product(&mut information, &own, &other, 0.5 / count);
        add_product(&mut information, &other, &own, 0.5 / count);
    }
    let (holds, motions) = eigen(information);
    holds.into_iter().zip(motions).all(|(hold, motion)| {
        let terms = matches.iter().map(rows).map(|[own, other]| dot(&own, &motion) * dot(&other, &motion));
        let standard_error = terms.map(|term| (term - hold).powi(2)).sum::<f64>().sqrt() / count;
        hold > LEAST_HOLD.max(SIGNIFICANT * standard_error)
    })
}
