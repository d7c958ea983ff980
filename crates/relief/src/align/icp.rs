//! Iterative closest points (ICP) with the point-to-plane metric (Chen and Medioni, 1992) and Tukey's biweight.
//!
//! 1. Match each sample of the source with the nearest point of the target. Drop it if that is beyond the cutoff, on
//!    the target's rim, or tilted another way.
//! 2. Find the small motion that minimises the weighted squares of the distances along the normals. On a cloud the mean
//!    of both normals is used (Rusinkiewicz, 2019), since its points lie beside the true foot on a curved surface.
//! 3. Lower the cutoff toward a few standard deviations of the distances, as their median tells that, and repeat. What
//!    has worn or grown then lies beyond it, and has no weight at all.

use rayon::prelude::*;

use super::surface::{Foot, ScanSurface, Surfel};
use crate::geom::{Moments, Pose, Rotation, Vec3, eigen, median};

/// Fewer matches than this fix no pose.
pub(super) const FEWEST_MATCHES: usize = 12;
/// Normals are tilted another way if their cosine is below this.
const ALIKE: f64 = 0.6;
/// The cutoff in medians of the distances, which is four standard deviations of normal noise.
const CUTOFF_IN_MEDIANS: f64 = 6.0;
/// The cutoff stays above this share of the source's radius, which is about the rounding of a 32-bit file.
const LEAST_CUTOFF: f64 = 2e-6;
/// A motion is left out if it is held this many times less than the best held one.
const FREE: f64 = 1e-7;
/// Two meshes are wound alike if this share of their normals agree. Then the far side of a thin wall is no match.
const WOUND_ALIKE: f64 = 0.25;

/// Samples keep their feet until they have moved by this share of the cutoff, which is about the noise.
const STRIDE: f64 = 0.25;

/// A source that is to be laid on a target. Poses take the source into the target's coordinates.
#[derive(Clone, Copy)]
pub(super) struct Registration<'a> {
    pub source: &'a ScanSurface<'a>,
    pub target: &'a ScanSurface<'a>,
    /// Where the two are farther apart than this, they disagree.
    pub tolerance: f64,
}

/// A sample in the target's coordinates, and its foot there.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub sample: Surfel,
    pub foot: Surfel,
    /// The unit vector along which it is measured.
    pub normal: Vec3,
    /// How far the sample lies above its foot.
    pub residual: f64,
}

/// Samples and their feet, which are kept for as long as the pose hardly changes.
pub(super) struct Correspondences<'a> {
    pub samples: &'a [Surfel],
    feet: Vec<Option<Foot>>,
    /// The pose at which they were sought, and how far.
    sought: Option<(Pose, f64)>,
    pub matches: Vec<Match>,
}

impl<'a> Correspondences<'a> {
    pub fn new(samples: &'a [Surfel]) -> Self {
        Self { samples, feet: vec![None; samples.len()], sought: None, matches: Vec::with_capacity(samples.len()) }
    }
}

impl Match {
    fn cosine(&self) -> f64 {
        self.sample.normal.dot(self.foot.normal)
    }
}

impl Registration<'_> {
    /// The samples that lie over the target and within `cutoff` of it, in their order.
    pub fn matches(&self, samples: &[Surfel], pose: Pose, cutoff: f64, is_rough: bool) -> Vec<Match> {
        samples.par_iter().with_min_len(512).filter_map(|sample| self.matched(sample, pose, cutoff, is_rough)).collect()
    }

    #[inline]
    pub fn matched(&self, own: &Surfel, pose: Pose, cutoff: f64, is_rough: bool) -> Option<Match> {
        let sample = own.posed(pose);
        let foot = match is_rough {
            true => self.target.nearest_roughly(sample.point, sample.normal, cutoff)?,
            false => self.target.nearest(sample.point, cutoff)?,
        };
        self.matched_with(sample, &foot, cutoff, is_rough)
    }

    /// Renews the matches of `correspondences` as [`matches`](Self::matches) would, but seeks no new feet unless
    /// the pose has moved some sample by more than `stride`.
    pub fn rematch(&self, correspondences: &mut Correspondences, pose: Pose, cutoff: f64, stride: f64) {
        let is_kept = |&(before, _): &(Pose, f64)| {
            let is_near = |own: &Surfel| (before.apply(own.point) - pose.apply(own.point)).length() <= stride;
            correspondences.samples.iter().all(is_near)
        };
        let kept = correspondences.sought.filter(is_kept);
        if kept.is_none_or(|(_, limit)| limit < cutoff) {
            let pairs = correspondences.feet.par_iter_mut().zip(correspondences.samples).with_min_len(512);
            let due = pairs.filter(|(foot, _)| kept.is_none() || foot.is_none());
            due.for_each(|(foot, own)| *foot = self.target.nearest(pose.apply(own.point), cutoff));
            correspondences.sought = Some((kept.map_or(pose, |(before, _)| before), cutoff));
        }
        let matched =
            |(own, foot): (&Surfel, &Option<Foot>)| self.matched_with(own.posed(pose), foot.as_ref()?, cutoff, false);
        correspondences.matches.clear();
        correspondences.matches.extend(correspondences.samples.iter().zip(&correspondences.feet).filter_map(matched));
    }

    #[inline]
    fn matched_with(&self, sample: Surfel, foot: &Foot, cutoff: f64, is_rough: bool) -> Option<Match> {
        let mut normal = foot.surfel.normal;
        if self.target.is_cloud() && !is_rough {
            normal = (normal + sample.normal * sample.normal.dot(normal).signum()).normalized()?;
        }
        let residual = (sample.point - foot.surfel.point).dot(normal);
        let is_match = residual.abs() < cutoff && foot.is_under(sample.point);
        is_match.then_some(Match { sample, foot: foot.surfel, normal, residual })
    }

    /// Brings the source from as far as `cutoff` to within about the tolerance, in at most so many steps.
    pub fn approach(&self, samples: &[Surfel], mut pose: Pose, mut cutoff: f64, steps: usize) -> Pose {
        cutoff = cutoff.max(self.tolerance);
        for _ in 0..steps {
            let mut matches = self.matches(samples, pose, cutoff, true);
            matches.retain(|found| found.cosine().abs() > ALIKE);
            let Some(step) = self.step(&matches, cutoff) else { break };
            pose = step.motion * pose;
            if cutoff == self.tolerance && step.length < 0.1 * cutoff {
                break;
            }
            // It falls even if the distances do not, so that parts that do not belong together let go.
            let slowest = if step.length < 0.05 * cutoff { 0.6 } else { 0.92 };
            cutoff = (CUTOFF_IN_MEDIANS * step.median).clamp(0.4 * cutoff, slowest * cutoff).max(self.tolerance);
        }
        pose
    }

    /// Takes a pose that is right to a few tolerances as near as the samples allow.
    pub fn refine(&self, correspondences: &mut Correspondences, mut pose: Pose) -> Pose {
        const STEPS: usize = 40;
        let mut cutoff = 3.0 * self.tolerance;
        let are_meshes = !self.source.is_cloud() && !self.target.is_cloud();
        for _ in 0..STEPS {
            // The first cutoff is generous, and no measure of the noise.
            self.rematch(correspondences, pose, cutoff, STRIDE * cutoff.min(self.tolerance));
            let matches = &mut correspondences.matches;
            let alike = matches.iter().filter(|found| found.cosine() > ALIKE).count();
            let has_sides = are_meshes && alike as f64 > WOUND_ALIKE * matches.len() as f64;
            matches.retain(|found| if has_sides { found.cosine() } else { found.cosine().abs() } > ALIKE);
            let Some(step) = self.step(matches, cutoff) else { break };
            pose = step.motion * pose;
            let wanted = (CUTOFF_IN_MEDIANS * step.median).max(4.0 * step.length);
            let next = wanted.clamp(0.2 * cutoff, cutoff).max(LEAST_CUTOFF * self.source.radius);
            // Noise alone leaves the pose uncertain by about this much.
            let uncertainty = cutoff / 4.0 * (6.0 / matches.len() as f64).sqrt();
            if next > 0.85 * cutoff && step.length < uncertainty {
                break;
            }
            cutoff = next;
        }
        pose
    }

    /// One step of Gauss and Newton's method.
    fn step(&self, matches: &[Match], cutoff: f64) -> Option<Step> {
        let frame = MotionFrame::of(matches)?;
        let usual_variance = self.source.noise.powi(2) + self.target.noise.powi(2) + (0.01 * cutoff).powi(2);
        let mut information = [[0.0; 6]; 6];
        let mut gradient = [0.0; 6];
        for found in matches {
            // Edges, leaves and strays are rough, and count for less.
            let variance = found.sample.roughness.powi(2) + found.foot.roughness.powi(2);
            let weight = (1.0 - (found.residual / cutoff).powi(2)).powi(2) / (1.0 + variance / usual_variance);
            let row = frame.jacobian(found.sample.point, found.normal);
            add_product(&mut information, &row, &row, weight);
            gradient.iter_mut().zip(row).for_each(|(sum, entry)| *sum += weight * found.residual * entry);
        }
        let (values, vectors) = eigen(information);
        let greatest = values.into_iter().fold(0.0, f64::max);
        let mut twist = [0.0; 6];
        for (value, vector) in values.into_iter().zip(vectors).filter(|&(value, _)| value > FREE * greatest) {
            // No match tells of anything beyond the cutoff, so a motion that is barely held goes no farther.
            let length = (-dot(&vector, &gradient) / value).clamp(-cutoff, cutoff);
            twist.iter_mut().zip(vector).for_each(|(sum, entry)| *sum += length * entry);
        }
        Some(Step {
            motion: frame.pose(&twist),
            length: dot(&twist, &twist).sqrt(),
            median: median(matches.iter().map(|found| found.residual.abs()))?,
        })
    }
}

struct Step {
    motion: Pose,
    /// The root mean square of how far it moves the matches.
    length: f64,
    /// Of the distances before it.
    median: f64,
}

/// Six small motions, each of which moves the matches by a root mean square of one: turns about their principal axes,
/// and shifts.
pub(super) struct MotionFrame {
    center: Vec3,
    turns: [Vec3; 3],
    /// The matches' radius of gyration.
    pub radius: f64,
}

impl MotionFrame {
    /// `None` if the matches are too few, or all in one place.
    pub fn of(matches: &[Match]) -> Option<Self> {
        let first = matches.first().filter(|_| matches.len() >= FEWEST_MATCHES)?.sample.point;
        let mut moments = Moments::default();
        matches.iter().for_each(|found| moments.add(found.sample.point - first));
        let (variances, axes) = eigen(moments.covariance().map(Vec3::to_array));
        let all = Some(variances.iter().sum::<f64>()).filter(|&all| all > 0.0)?;
        let turns = [0, 1, 2].map(|k| Vec3::from(axes[k]) / (all - variances[k]).max(1e-9 * all).sqrt());
        Some(Self { center: first + moments.mean(), turns, radius: all.sqrt() })
    }

    /// How far each of the six moves `point` along `normal`.
    #[inline]
    pub fn jacobian(&self, point: Vec3, normal: Vec3) -> [f64; 6] {
        let torque = (point - self.center).cross(normal);
        let [a, b, c] = self.turns;
        [torque.dot(a), torque.dot(b), torque.dot(c), normal.x, normal.y, normal.z]
    }

    fn pose(&self, twist: &[f64; 6]) -> Pose {
        let turn = (0..3).map(|k| self.turns[k] * twist[k]).sum();
        Pose::shift(Vec3::new(twist[3], twist[4], twist[5]))
            * Pose::turn_about(self.center, Rotation::from_vector(turn))
    }
}

#[inline]
pub(crate) fn dot(a: &[f64; 6], b: &[f64; 6]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]
}

/// Adds the outer product of two vectors, times `weight`.
#[inline]
pub(super) fn add_product(matrix: &mut [[f64; 6]; 6], a: &[f64; 6], b: &[f64; 6], weight: f64) {
    for (row, entry) in matrix.iter_mut().zip(a) {
        row.iter_mut().zip(b).for_each(|(sum, other)| *sum += weight * entry * other);
    }
}
