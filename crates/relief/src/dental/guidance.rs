//! How far the teeth may sink into each other as the jaw moves.
//!
//! Scans of a closed bite overlap a little, since teeth give way, and here and there by much more, where a cast has a
//! bubble or a scan a spike. So the overlaps at rest are gathered into spots. Each spot may keep its own overlap, on
//! whichever jaw it is. All other places may sink as far as the median spot does, away from the deepest.

use crate::gap::line::LineCaster;
use crate::gap::overlaps::{CAST, Overlap, OverlapFilter, each_overlap, least_overlap};
use crate::gap::{MapFrame, Study};
use crate::geom::{Pose, Vec3, quantile};

/// A spot's radius, in millimetres.
const SPOT_RADIUS: f64 = 1.5;
/// Spots within this many millimetres of the deepest may be on the same high tooth.
const TOOTH: f64 = 10.0;
/// Fewer spots than this on the other teeth show no usual overlap, and none is allowed.
const FEWEST_SPOTS: usize = 4;
/// Walls steeper than this cosine count as this steep.
const STEEPEST: f64 = 0.25;
/// Pairs of nodes for one pose: a thousand times what a bite takes.
const BUDGET: usize = 4_000_000;
const EVERY_OVERLAP: OverlapFilter =
    OverlapFilter { gaps: [f64::NEG_INFINITY, f64::INFINITY], window: None, budget: BUDGET };

/// How far two surfaces overlap. On a steep wall a slight depth is a long way along the direction, and neither measure
/// may grow.
#[derive(Clone, Copy, Debug, Default)]
struct Sinking {
    /// Square to the surfaces.
    depth: f64,
    /// Along the direction.
    along: f64,
}

impl Sinking {
    /// How far along the direction that lets faces of this slope overlap.
    fn allows(self, cosine: f64) -> f64 {
        self.along.min(self.depth / cosine)
    }
}

/// A place where the jaws overlap at rest.
#[derive(Clone, Copy, Debug)]
struct Spot {
    /// On the upper jaw and on the lower.
    at: [Vec3; 2],
    sinking: Sinking,
}

/// The upper jaw as a study's fixed part and the lower as its moving one, with what their rest position allows.
pub(super) struct Guidance {
    study: Study,
    frame: MapFrame,
    millimetre: f64,
    /// The least gap at rest. If the jaws are apart, they stay that far apart.
    pub rest_gap: f64,
    usual: Sinking,
    spots: Vec<Spot>,
}

impl Guidance {
    /// `None` if the jaws do not face each other along `down`.
    pub fn new(study: Study, down: Vec3, millimetre: f64) -> Option<Self> {
        let frame = study.frame(down);
        let rest_gap = least_overlap(&mut LineCaster::new(&study, frame), 0.0, EVERY_OVERLAP).0?.gap;
        let mut guidance = Self { study, frame, millimetre, rest_gap, usual: Sinking::default(), spots: Vec::new() };
        let spots = guidance.spots_at_rest();
        let elsewhere = spots.iter().filter(|spot| spot.at[0].distance(spots[0].at[0]) > TOOTH * millimetre);
        let (mut depths, mut alongs): (Vec<_>, Vec<_>) =
            elsewhere.map(|spot| (spot.sinking.depth, spot.sinking.along)).unzip();
        if depths.len() >= FEWEST_SPOTS {
            guidance.usual = Sinking { depth: quantile(&mut depths, 0.5), along: quantile(&mut alongs, 0.5) };
        }
        guidance.spots = spots;
        Some(guidance)
    }

    /// The deepest first.
    fn spots_at_rest(&self) -> Vec<Spot> {
        let mut lines = LineCaster::new(&self.study, self.frame);
        let mut places = Vec::new();
        let mut work = 0;
        let sunk = OverlapFilter { gaps: [f64::NEG_INFINITY, 0.0], ..EVERY_OVERLAP };
        each_overlap(&self.study, &self.frame, 0.0, sunk, |overlap| {
            let cosine = self.cosine(overlap, Pose::IDENTITY);
            let spot =
                |(gap, at): (f64, [Vec3; 2])| Spot { at, sinking: Sinking { depth: -gap * cosine, along: -gap } };
            places.extend(self.corners(overlap, &mut lines).filter(|corner| corner.0 < 0.0).map(spot));
            work += CAST;
            (work < BUDGET).then_some(0.0)
        });
        places.sort_by(|a, b| b.sinking.depth.total_cmp(&a.sinking.depth));
        let mut spots = Vec::<Spot>::new();
        for place in places {
            match spots.iter_mut().find(|spot| self.covers(spot, place.at)) {
                Some(spot) => spot.sinking.along = spot.sinking.along.max(place.sinking.along),
                None => spots.push(place),
            }
        }
        spots
    }

    /// How much nearer the jaws may come along the direction when the lower has this pose, and the place on the upper
    /// that sets that. It is negative if they are too near.
    pub fn spare(&self, pose: Pose) -> Option<(f64, Vec3)> {
        let study = self.study.at(pose);
        let back = pose.inverse();
        let kept = self.rest_gap.max(0.0);
        let mut lines = LineCaster::new(&study, self.frame);
        let mut least = f64::INFINITY;
        let mut tightest = None;
        each_overlap(&study, &self.frame, 0.0, EVERY_OVERLAP, |overlap| {
            let cosine = self.cosine(overlap, pose);
            let usual = self.usual.allows(cosine);
            if overlap.lowest.z + usual - kept < least {
                for (gap, [upper, lower]) in self.corners(overlap, &mut lines) {
                    let own = self.spots.iter().filter(|spot| self.covers(spot, [upper, back.apply(lower)]));
                    let spare = gap + own.map(|spot| spot.sinking.allows(cosine)).fold(usual, f64::max) - kept;
                    if spare < least {
                        least = spare;
                        tightest = Some(upper);
                    }
                }
            }
            // Less by the tolerance, or every overlap of two parallel faces would be tried.
            Some(least + kept - self.usual.allows(1.0) - study.tolerance)
        });
        tightest.map(|at| (least, at))
    }

    fn covers(&self, spot: &Spot, at: [Vec3; 2]) -> bool {
        (0..2).any(|jaw| (spot.at[jaw] - at[jaw]).length_squared() < (SPOT_RADIUS * self.millimetre).powi(2))
    }

    /// Of the angle between the direction and the flatter of the two faces.
    fn cosine(&self, overlap: &Overlap, pose: Pose) -> f64 {
        let upper = self.study.fixed().normal(overlap.faces[0]);
        let lower = pose.rotation.apply(self.study.moving().normal(overlap.faces[1]));
        [upper, lower].map(|normal| normal.dot(self.frame.axes()[2]).abs()).into_iter().fold(STEEPEST, f64::max)
    }

    /// The gap at each corner of an overlap whose faces pair, with about its points on the two jaws.
    fn corners(&self, overlap: &Overlap, lines: &mut LineCaster) -> impl Iterator<Item = (f64, [Vec3; 2])> {
        overlap.confirm(lines, 0.0).into_iter().flat_map(move |least| {
            overlap.outline.corners().iter().map(move |corner| {
                let gap = corner.z.max(least.gap);
                let at = |height: f64| self.frame.world(Vec3::new(corner.x, corner.y, height));
                (gap, [at(least.at.z), at(least.at.z + gap)])
            })
        })
    }
}
