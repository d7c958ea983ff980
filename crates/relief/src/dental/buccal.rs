//! Bite registration: the lower jaw's pose from buccal scans, each of which shows both jaws closed from the side.
//!
//! 1. Align a scan with whichever jaw it fits. Take what matches away, and align the rest with the other jaw, so that
//!    no surface stands for both.
//! 2. Align with the first jaw again, without what belongs to the second.
//! 3. Each scan now says where the lower teeth in it belong. The rigid fit to all of them is the pose, so the two sides
//!    of a mouth correct each other's tilt.

use rayon::prelude::*;

use crate::align::surface::ScanSurface;
use crate::align::{AlignError, Alignment, Misfit, align_surfaces};
use crate::geom::{Mesh, Pose, Vec3, rigid_fit};
use crate::mesh::crop::crop;
use crate::progress::{Progress, Stopped};

/// Each jaw has to make up this share of a scan. Less is a strip that holds no pose, or what the other jaw's fit left.
const LEAST_SHARE: f64 = 0.08;
/// A scan's vertex belongs to a jaw within this many tolerances of it.
const BELONGS: f64 = 2.0;
/// The points of each scan that the common pose is fitted to.
const POINTS: usize = 200;
/// Scans show different bites if the common pose is more than this share of their radius off: about half a millimetre.
const DISAGREEMENT: f64 = 0.06;

/// Why buccal scans give no pose. Scans count from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BiteMiss {
    /// This scan fits neither jaw, for this reason with the upper.
    Neither(usize, Misfit),
    /// This scan shows the lower jaw alone.
    NoUpper(usize),
    /// This scan shows the upper jaw alone.
    NoLower(usize),
    /// The scans put the lower jaw in different places.
    Disagree,
}

/// Where buccal scans put the lower jaw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BiteRegistration {
    /// Takes the lower jaw into the upper one's coordinates. It moves nothing if a scan misses a jaw.
    pub pose: Pose,
    /// Why that is no bite, if it is none.
    pub miss: Option<BiteMiss>,
    /// The root mean square of how far the pose is from what each scan says of its own teeth. Zero for one scan.
    pub spread: f64,
    /// Whether some scan fits a jaw equally well in several places.
    pub is_ambiguous: bool,
}

/// Brings the lower jaw to the upper by one or more buccal scans. All may lie anywhere, and be meshes or clouds.
pub fn register_bites(
    upper: &Mesh,
    lower: &Mesh,
    bites: &[&Mesh],
    progress: Progress,
) -> Result<BiteRegistration, AlignError> {
    let upper = ScanSurface::new(upper).ok_or(AlignError::NoSurface("the upper jaw"))?;
    let lower = ScanSurface::new(lower).ok_or(AlignError::NoSurface("the lower jaw"))?;
    let mut pairs: Vec<[Vec3; 2]> = Vec::new();
    let mut is_ambiguous = false;
    let mut radius: f64 = 0.0;
    for (nth, &mesh) in bites.iter().enumerate() {
        let progress = |_| progress(nth as f64 / bites.len() as f64);
        let surface = ScanSurface::new(mesh).ok_or(AlignError::NoSurface("a bite"))?;
        let scan = BuccalScan { mesh, surface, progress: &progress };
        let [on_upper, on_lower] = match scan.fit_both([&upper, &lower], nth)? {
            Ok(fits) => fits,
            Err(miss) => {
                return Ok(BiteRegistration { pose: Pose::IDENTITY, miss: Some(miss), spread: 0.0, is_ambiguous });
            }
        };
        is_ambiguous |= on_upper.equal_fits + on_lower.equal_fits > 0;
        radius = radius.max(scan.surface.radius);
        let points = scan.surface.surfels(POINTS).into_iter().map(|surfel| surfel.point);
        pairs.extend(points.map(|point| [on_lower.pose.apply(point), on_upper.pose.apply(point)]));
    }
    let pose = rigid_fit(&pairs).ok_or(AlignError::NoSurface("a bite"))?;
    let squares = pairs.iter().map(|&[from, to]| (pose.apply(from) - to).length_squared());
    let spread = (squares.sum::<f64>() / pairs.len() as f64).sqrt();
    let miss = (spread > DISAGREEMENT * radius).then_some(BiteMiss::Disagree);
    Ok(BiteRegistration { pose, miss, spread, is_ambiguous })
}

struct BuccalScan<'a> {
    mesh: &'a Mesh,
    surface: ScanSurface<'a>,
    progress: Progress<'a>,
}

impl BuccalScan<'_> {
    /// Its fit on the upper jaw and on the lower. It is scan number `nth`.
    fn fit_both(&self, jaws: [&ScanSurface; 2], nth: usize) -> Result<Result<[Alignment; 2], BiteMiss>, Stopped> {
        let mut first = 0;
        let mut whole = align_surfaces(jaws[0], &self.surface, None, None, self.progress)?;
        if let Some(misfit) = whole.misfit {
            first = 1;
            whole = align_surfaces(jaws[1], &self.surface, None, None, self.progress)?;
            if whole.misfit.is_some() {
                return Ok(Err(BiteMiss::Neither(nth, misfit)));
            }
        }
        let absent = |jaw: usize| Ok(Err([BiteMiss::NoUpper(nth), BiteMiss::NoLower(nth)][jaw]));
        let second = 1 - first;
        let Some(on_second) = self.fit_rest(jaws[second], None, jaws[first], &whole)? else { return absent(second) };
        let Some(again) = self.fit_rest(jaws[first], Some(whole.pose), jaws[second], &on_second)? else {
            return absent(first);
        };
        let mut fits = [on_second; 2];
        fits[first] = Alignment { equal_fits: whole.equal_fits, ..again };
        Ok(Ok(fits))
    }

    /// The fit on `jaw` of what does not lie on the `other` jaw, if there is one and it is large enough.
    fn fit_rest(
        &self,
        jaw: &ScanSurface,
        start: Option<Pose>,
        other: &ScanSurface,
        on_other: &Alignment,
    ) -> Result<Option<Alignment>, Stopped> {
        let limit = BELONGS * on_other.tolerance;
        let belongs = |&vertex: &Vec3| {
            let point = on_other.pose.apply(vertex);
            let foot = other.nearest(point, limit).filter(|foot| foot.is_under(point));
            foot.is_some_and(|foot| (point - foot.surfel.point).dot(foot.surfel.normal).abs() <= limit)
        };
        other.build_index();
        let is_taken: Vec<bool> = self.mesh.vertices().par_iter().map(belongs).collect();
        let rest = crop(self.mesh, |vertex| !is_taken[vertex]);
        let least_area = LEAST_SHARE * self.surface.area();
        let Some(rest) = ScanSurface::new(&rest).filter(|rest| rest.area() >= least_area) else { return Ok(None) };
        let fit = align_surfaces(jaw, &rest, start, None, self.progress)?;
        Ok((fit.misfit.is_none() && fit.overlap * rest.area() >= least_area).then_some(fit))
    }
}
