//! The search for the best pose: many candidates are tried on few samples, and a few finalists on many.

use rayon::prelude::*;

use super::icp::{Correspondences, Registration};
use super::keypoints::{AREA_EACH, keypoints};
use super::surface::Surfel;
use super::verdict::Verdict;
use super::voting::vote;
use crate::geom::{Pose, Vec3};
use crate::progress::{Progress, Stopped, report};

/// How hard one round of the search tries.
struct Effort {
    /// On the source.
    keypoints: f64,
    /// On as much of the target as the source is large.
    references: f64,
    candidates: usize,
    /// Candidates with less than this share of the first one's votes are not tried.
    least_votes: f64,
    finalists: usize,
}

/// The second round is for small overlaps, and for shapes that nearly repeat, such as a gear with one keyway.
const ROUNDS: [Effort; 2] = [
    Effort { keypoints: 450.0, references: 120.0, candidates: 12, least_votes: 0.15, finalists: 4 },
    Effort { keypoints: 1300.0, references: 900.0, candidates: 96, least_votes: 0.0, finalists: 32 },
];
/// The first round's fit stands if this share of the source agrees, and no other pose fits.
const CONVINCING: f64 = 0.3;
/// The pitch grows rather than put more keypoints than this on the target.
const MOST_KEYPOINTS: f64 = 60_000.0;

/// The samples that a candidate, a given start and a finalist are tried on.
const CANDIDATE_SAMPLES: usize = 250;
const START_SAMPLES: usize = 500;
const FINALIST_SAMPLES: usize = 2500;
/// The last refinement has about this many matches, which leaves the pose uncertain by a thirtieth of the noise.
const LAST_MATCHES: f64 = 6000.0;

/// A given start is approached from these shares of the source's radius. The long reach finds what is far off, and
/// the short one keeps a small overlap that is nearly right from being drawn away.
const START_REACHES: [f64; 2] = [0.05, 0.4];
/// Votes are for the same pose if that moves the source by less than this share of its radius.
const SAME_VOTE: f64 = 0.4;
/// Refined poses are the same within this many tolerances.
const SAME_FIT: f64 = 4.0;
/// A pose is out of the running with less than this share of the best score,
const CONTENDER: f64 = 0.5;
/// and as good as the best with this share.
const EQUAL: f64 = 0.98;

/// The best pose, and how many others fit as well.
pub(super) struct Outcome {
    pub verdict: Verdict,
    pub equals: usize,
}

pub(super) struct Search<'a> {
    pub registration: Registration<'a>,
    /// That of both shapes together.
    pub noise: f64,
    pub progress: Progress<'a>,
}

impl Search<'_> {
    pub fn near(&self, start: Pose) -> Result<Outcome, Stopped> {
        let Registration { source, .. } = self.registration;
        let samples = source.surfels(START_SAMPLES);
        let approach = |reach: f64| self.registration.approach(&samples, start, reach * source.radius, 60);
        let [short, long] = START_REACHES.map(approach);
        let [short_score, long_score] = [short, long].map(|pose| self.registration.score(&samples, pose));
        let pose = if short_score >= EQUAL * long_score { short } else { long };
        report(self.progress, 0.5)?;
        let shared = self.registration.judge(Correspondences::new(&samples), pose, self.noise).shared;
        Ok(Outcome { verdict: self.finish(pose, shared), equals: 0 })
    }

    pub fn anywhere(&self) -> Result<Outcome, Stopped> {
        let mut finalists: Vec<Verdict> = Vec::new();
        for (round, effort) in ROUNDS.iter().enumerate() {
            report(self.progress, round as f64 / ROUNDS.len() as f64)?;
            finalists.extend(self.finalists(effort)?);
            finalists.sort_by(|a, b| b.score.total_cmp(&a.score));
            finalists = self.contenders(finalists, |verdict| (verdict.pose, verdict.score));
            if matches!(finalists[..], [only] if only.misfit.is_none() && only.shared >= CONVINCING) {
                break;
            }
        }
        if let Some(pose) = self.by_symmetry(&finalists) {
            let samples = self.registration.source.surfels(FINALIST_SAMPLES);
            finalists.push(self.refined(&samples, pose));
            finalists.sort_by(|a, b| b.score.total_cmp(&a.score));
            finalists = self.contenders(finalists, |verdict| (verdict.pose, verdict.score));
        }
        // The floors of two rooms agree more than the rooms do, but leave them free to slide.
        let mut fits = finalists.iter().filter(|verdict| verdict.misfit.is_none());
        let Some(best) = fits.next().or(finalists.first()) else { return self.near(Pose::IDENTITY) };
        let equals = fits.filter(|other| other.score >= EQUAL * best.score).count();
        Ok(Outcome { verdict: self.finish(best.pose, best.shared), equals })
    }

    fn finalists(&self, effort: &Effort) -> Result<Vec<Verdict>, Stopped> {
        let Registration { source, target, .. } = self.registration;
        let area_each = (source.area() / effort.keypoints).max(target.area() / MOST_KEYPOINTS);
        let spacings = [source, target].into_iter().filter_map(|surface| Some(surface.cloud()?.radius));
        let pitch = spacings.fold((area_each / AREA_EACH).sqrt(), f64::max);
        let (own, others) = rayon::join(|| keypoints(source, pitch), || keypoints(target, pitch));
        report(self.progress, 0.0)?;
        let references = effort.references * (others.len() as f64 / own.len().max(1) as f64).max(1.0);
        let are_alike = |a: Pose, b: Pose| self.are_within(a, b, SAME_VOTE * source.radius);
        let mut candidates = vote([&own, &others], pitch, references as usize, are_alike);
        let most_votes = candidates.first().map_or(0.0, |first| first.votes);
        candidates.retain(|candidate| candidate.votes >= effort.least_votes * most_votes);
        candidates.truncate(effort.candidates);
        report(self.progress, 0.0)?;

        let samples = source.surfels(CANDIDATE_SAMPLES);
        let approached = candidates.par_iter().map(|candidate| {
            let pose = self.registration.approach(&samples, candidate.pose, 1.5 * pitch, 24);
            (pose, self.registration.score(&samples, pose))
        });
        let mut approached: Vec<(Pose, f64)> = approached.collect();
        approached.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut approached = self.contenders(approached, |&scored| scored);
        approached.truncate(effort.finalists);
        report(self.progress, 0.0)?;

        let samples = source.surfels(FINALIST_SAMPLES);
        Ok(approached.par_iter().map(|&(pose, _)| self.refined(&samples, pose)).collect())
    }

    fn refined(&self, samples: &[Surfel], pose: Pose) -> Verdict {
        let mut correspondences = Correspondences::new(samples);
        let pose = self.registration.refine(&mut correspondences, pose);
        self.registration.judge(correspondences, pose, self.noise)
    }

    /// Poses that all fit differ by near symmetries of the shape, whose products give more such poses. Of those, this
    /// is the one that matches the most of what the best leaves unmatched, as the turn of a gear that meets its keyway.
    fn by_symmetry(&self, finalists: &[Verdict]) -> Option<Pose> {
        const GENERATORS: usize = 8;
        const MOST_POSES: usize = 400;
        const WITNESSES: usize = 300;
        let Registration { source, tolerance, .. } = self.registration;
        let mut poses: Vec<Pose> = finalists.iter().filter(|fit| fit.misfit.is_none()).map(|fit| fit.pose).collect();
        let (&best, others) = poses.split_first().filter(|(_, others)| !others.is_empty())?;
        let symmetries: Vec<Pose> = others.iter().take(GENERATORS).map(|&other| other * best.inverse()).collect();
        let mut done = 0;
        while done < poses.len() && poses.len() < MOST_POSES {
            for &symmetry in &symmetries {
                let product = symmetry * poses[done];
                if !poses.iter().any(|&known| self.are_within(known, product, SAME_FIT * tolerance)) {
                    poses.push(product);
                }
            }
            done += 1;
        }
        let is_matched =
            |sample: &Surfel, pose: Pose| self.registration.matched(sample, pose, tolerance, false).is_some();
        let mut unmatched = source.surfels(LAST_MATCHES as usize);
        unmatched.retain(|sample| sample.is_flat && !is_matched(sample, best));
        let witnesses = unmatched.iter().step_by(unmatched.len() / WITNESSES + 1);
        let counts = poses.par_iter().map(|&pose| witnesses.clone().filter(|sample| is_matched(sample, pose)).count());
        let counts: Vec<usize> = counts.collect();
        poses.into_iter().zip(counts).max_by_key(|&(_, count)| count).map(|(pose, _)| pose)
    }

    /// Of poses that come best first, those that are still in the running and not the same as a better one.
    fn contenders<T>(&self, ranked: Vec<T>, scored: impl Fn(&T) -> (Pose, f64)) -> Vec<T> {
        let mut kept: Vec<T> = Vec::new();
        for item in ranked {
            let (pose, score) = scored(&item);
            let is_same = |other: &T| self.are_within(pose, scored(other).0, SAME_FIT * self.registration.tolerance);
            if kept.first().is_none_or(|best| score >= CONTENDER * scored(best).1) && !kept.iter().any(is_same) {
                kept.push(item);
            }
        }
        kept
    }

    /// Whether two poses put the source's middle and three points around it within `limit` of each other.
    fn are_within(&self, a: Pose, b: Pose, limit: f64) -> bool {
        let source = self.registration.source;
        let probes = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].into_iter().map(|way| source.center + way * source.radius);
        probes.map(|probe| (a.apply(probe) - b.apply(probe)).length_squared()).all(|square| square <= limit * limit)
    }

    /// `shared` is about the share of the source that will be matched.
    fn finish(&self, pose: Pose, shared: f64) -> Verdict {
        let samples = self.registration.source.surfels((LAST_MATCHES / shared.max(0.2)) as usize);
        self.refined(&samples, pose)
    }
}
