//! A virtual articulator: the condyles follow average paths, and the teeth decide how far the jaw opens.
//!
//! 1. Mount the jaws: find the front and the incisors, and place the hinge by Bonwill's triangle and Balkwill's angle.
//! 2. For each excursion, move the condyles along their paths in short steps.
//! 3. At each step, open the jaw about the hinge until the teeth just touch (`guidance`).
//! 4. Join those glides, and swings with the teeth apart, into one motion.

mod options;

use std::f64::consts::PI;
use std::ops::Range;

use rayon::prelude::*;

use super::bite::{Bite, Upper};
use super::guidance::Guidance;
use super::sides::levelled;
use crate::gap::options::demand;
use crate::gap::{GapError, GapOptions, Part, Study};
use crate::geom::{Aabb, Motion, Pose, Rotation, Vec3};
use crate::progress::{Progress, report};
use crate::query::PreparedMesh;
pub use options::{ArticulatorOptions, Movement};

/// The angle between the occlusal plane and Bonwill's triangle, which joins the condyles and the lower incisors.
const BALKWILL_DEGREES: f64 = 25.0;
/// Poses lie this many millimetres apart at the incisors while the teeth guide.
const PITCH: f64 = 0.1;
/// Where the teeth stray this many millimetres from the way between two poses, as over a cusp, a pose is put between.
const SAG: f64 = 0.015;
/// A pitch is halved at most this often, which takes the jaw over an edge in a step of 0.006 mm.
const HALVINGS: u32 = 4;
/// How many millimetres the incisors part in chewing.
const CHEWING_OPENING: f64 = 12.0;
/// The poses of a chewing loop in which the teeth are apart.
const FREE_POSES: usize = 40;
/// The millimetres of the least gap, from a careless bite to one that a thick splint holds open.
const ANY_BITE: Range<f64> = -3.0..10.0;

/// A jaw's motion, and how the articulator was set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Articulation {
    /// Poses for the lower jaw, from rest. Each movement and each loop takes one unit of time.
    pub motion: Motion,
    /// The point midway between the condyles.
    pub hinge: Vec3,
    /// The unit vector to the front.
    pub forward: Vec3,
    /// The unit vector toward the upper jaw.
    pub up: Vec3,
    /// How far the incisors go.
    pub distance: f64,
    /// The length of a millimetre in the jaws' unit, as their size suggests.
    pub millimetre: f64,
    /// The least gap at rest, which no pose goes below.
    pub rest_gap: f64,
    /// The most that the teeth open the jaw, in degrees.
    pub max_opening: f64,
}

/// Why a jaw could not be moved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ArticulatorError {
    /// An option makes no sense, the jaws cannot be measured, or the progress callback asked to stop.
    #[error(transparent)]
    Gap(#[from] GapError),
    /// The jaws do not lie over each other, so nothing guides them.
    #[error("the jaws do not face each other, so they are not in occlusion; bring them there with occlude")]
    NotFacing,
    /// The jaws lie far apart, or deep in each other.
    #[error("the jaws are not in occlusion: their least gap is {0:.3}; bring them there with occlude")]
    NotInOcclusion(f64),
    /// The shapes do not tell where the front is.
    #[error(
        "the front cannot be found, since these are not two whole arches in occlusion; \
         bring loose scans together with occlude, or for parts of arches give `forward`"
    )]
    NoFront,
    /// The jaw that was given as the lower looks like the upper.
    #[error(
        "the second jaw overlaps the first from outside, as an upper jaw does; \
         give the upper jaw first, or `underbite` if the order is right"
    )]
    WrongOrder,
}

struct Articulator<'a> {
    guidance: Guidance,
    options: &'a ArticulatorOptions,
    /// To the patient's left, forward and up.
    axes: [Vec3; 3],
    hinge: Vec3,
    incisors: Vec3,
    width: f64,
    millimetre: f64,
}

/// The jaw at one point of a glide.
#[derive(Clone, Copy)]
struct GlidePose {
    /// How many pitches from rest.
    step: f64,
    /// The pose that the condyles give it, unopened.
    condyles: Pose,
    /// In degrees.
    opening: f64,
}

/// Poses, each with its rising count of steps from 0.
type Stroke = Vec<(f64, Pose)>;

/// Moves the lower jaw against the upper. At each pose, and between poses, it opens just enough that the teeth sink no
/// deeper than at rest. A place that is deep at rest lets no other sink.
pub fn articulate(
    upper: Part,
    lower: Part,
    options: &ArticulatorOptions,
    progress: Progress,
) -> Result<Articulation, ArticulatorError> {
    let articulator = Articulator::new(upper, lower, options)?;
    let distance = options.distance.unwrap_or(3.0 * articulator.millimetre);
    demand(distance <= 0.25 * articulator.width, "distance", "at most a quarter of the width between the condyles")?;
    let count = (distance / (PITCH * articulator.millimetre)).ceil().clamp(4.0, 400.0) as usize;
    let wanted = |side: f64| match options.movement {
        Movement::Protrusion => side == 0.0,
        Movement::Left => side > 0.0,
        Movement::Right => side < 0.0,
        Movement::Chew => side != 0.0,
        Movement::All => true,
    };
    let glide = |side: f64| {
        let condyles = |step: f64| articulator.excursion(side, distance * step / count as f64);
        if wanted(side) { articulator.glide(&condyles, count, progress) } else { Ok(Vec::new()) }
    };
    let glides = [0.0, 1.0, -1.0].into_par_iter().map(glide).collect::<Result<Vec<_>, _>>()?;

    let out =
        |glide: &[GlidePose]| glide.iter().map(|guided| (guided.step, articulator.pose(guided))).collect::<Stroke>();
    let mut strokes: Vec<Stroke> = match options.movement {
        Movement::Chew => Vec::new(),
        Movement::All => glides.iter().map(|glide| articulator.with_return(out(glide), glide)).collect(),
        _ => vec![out(&glides.concat())],
    };
    if matches!(options.movement, Movement::Chew | Movement::All) {
        strokes.extend((0..options.loops).map(|nth| {
            // No two strokes of real chewing are alike: later pairs of loops swing less wide.
            let reach = (count * [4, 3, 2][nth / 2 % 3]).div_ceil(4) as f64;
            let glide = &glides[2 - nth % 2];
            let glide = &glide[..glide.partition_point(|guided| guided.step <= reach)];
            articulator.with_return(articulator.free_swing(glide), glide)
        }));
    }
    let timed = strokes.iter().enumerate().flat_map(|(nth, stroke)| {
        let steps = stroke[stroke.len() - 1].0;
        stroke.iter().skip(usize::from(nth > 0)).map(move |&(step, pose)| (nth as f64 + step / steps, pose))
    });
    Ok(Articulation {
        motion: Motion::new(timed).map_err(|_| ArticulatorError::NotFacing)?,
        hinge: articulator.hinge,
        forward: articulator.axes[1],
        up: articulator.axes[2],
        distance,
        millimetre: articulator.millimetre,
        rest_gap: articulator.guidance.rest_gap,
        max_opening: glides.iter().flatten().map(|guided| guided.opening).fold(0.0, f64::max),
    })
}

impl<'a> Articulator<'a> {
    fn new(upper: Part, lower: Part, options: &'a ArticulatorOptions) -> Result<Self, ArticulatorError> {
        options.check()?;
        let bite = Bite::find(upper.bvh().mesh(), lower.bvh().mesh());
        if bite.is_some_and(|bite| bite.upper == Some(Upper::Moving)) && !options.underbite {
            return Err(ArticulatorError::WrongOrder);
        }
        let direction = options.direction.or(bite.map(|bite| bite.direction));
        let study = Study::new(upper, lower, &GapOptions { direction, ..GapOptions::default() })?;
        let mut up = -study.settings().direction;
        let front = options.forward.or(bite.map(|bite| bite.forward)).ok_or(ArticulatorError::NoFront)?;
        let mut forward = levelled(front, up)?;
        if let (Some(given), None) = (options.forward.and_then(Vec3::normalized), options.direction) {
            // What the user gave stands, and what was found gives way.
            forward = given;
            up = (up - given * up.dot(given)).normalized().unwrap_or(up);
        }
        let size = study.fixed().size().max(study.moving().size());
        let off = |millimetre: &f64| (size / millimetre / 60.0).ln().abs();
        let millimetre =
            [1.0, 1e-3, 1e3, 0.1, 1.0 / 25.4].into_iter().min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(1.0);
        let width = options.width.unwrap_or(110.0 * millimetre);
        let axes = [up.cross(forward), forward, up];
        let arch_front = bite.filter(|bite| bite.forward.dot(forward) > 0.5).map(|bite| bite.incisors);
        let incisors = arch_front.unwrap_or_else(|| incisors(study.moving(), axes));
        let (sin, cos) = BALKWILL_DEGREES.to_radians().sin_cos();
        let hinge = options.hinge.unwrap_or(incisors + (up * sin - forward * cos) * (width * 0.75f64.sqrt()));
        demand((incisors - hinge).dot(forward) > 0.1 * width, "hinge", "well behind the incisors")?;
        let guidance = Guidance::new(study, -up, millimetre).ok_or(ArticulatorError::NotFacing)?;
        if !ANY_BITE.contains(&(guidance.rest_gap / millimetre)) {
            return Err(ArticulatorError::NotInOcclusion(guidance.rest_gap));
        }
        Ok(Self { guidance, options, axes, hinge, incisors, width, millimetre })
    }

    /// The jaw's pose, unopened, when the condyles have taken the incisors this far: forward if `side` is 0, to the
    /// left if it is 1 and to the right if it is −1.
    fn excursion(&self, side: f64, distance: f64) -> Pose {
        let [left, forward, up] = self.axes;
        let ahead = forward - up * self.options.condylar.to_radians().tan();
        if side == 0.0 {
            return Pose::shift(ahead * distance);
        }
        let aside = left * side;
        let shift = self.options.side_shift.min(distance);
        let [working, travelling] = [1.0, -1.0].map(|sign| self.hinge + aside * (sign * self.width / 2.0));
        let pose = |travel: f64| {
            // The working condyle stays on the hinge axis, and gives way along it.
            let moved = (ahead + aside * self.options.bennett.to_radians().tan()) * travel;
            let off_axis = moved - aside * moved.dot(aside);
            let turn =
                Rotation::about(off_axis.cross(aside), (off_axis.length() / self.width).min(1.0).asin().to_degrees());
            let given_way = travelling + moved - (working + turn.apply(travelling - working));
            Pose::shift(given_way + aside * shift) * Pose::turn_about(working, turn)
        };
        let mut travel = distance - shift;
        for _ in 0..12 {
            let reached = (pose(travel).apply(self.incisors) - self.incisors).dot(aside) - shift;
            travel *= if reached > 0.0 { ((distance - shift) / reached).min(2.0) } else { 1.0 };
        }
        pose(travel)
    }

    fn opened(&self, condyles: Pose, degrees: f64) -> Pose {
        condyles * Pose::turn_about(self.hinge, Rotation::about(self.axes[0], degrees))
    }

    fn pose(&self, guided: &GlidePose) -> Pose {
        self.opened(guided.condyles, guided.opening)
    }

    /// Follows the teeth from rest for `count` steps of the condyles.
    fn glide(
        &self,
        condyles: &dyn Fn(f64) -> Pose,
        count: usize,
        progress: Progress,
    ) -> Result<Vec<GlidePose>, GapError> {
        let mut glide = vec![GlidePose { step: 0.0, condyles: condyles(0.0), opening: 0.0 }];
        for step in (1..=count).map(|step| step as f64) {
            report(progress, step / count as f64)?;
            let opening = self.guide(condyles(step), glide[glide.len() - 1].opening);
            self.extend(&mut glide, GlidePose { step, condyles: condyles(step), opening }, condyles, HALVINGS);
        }
        Ok(glide)
    }

    /// Adds `next` to a glide, after as many poses between as keep the jaw on the teeth.
    fn extend(&self, glide: &mut Vec<GlidePose>, next: GlidePose, condyles: &dyn Fn(f64) -> Pose, halvings: u32) {
        let last = glide[glide.len() - 1];
        let step = last.step.midpoint(next.step);
        let mut middle = GlidePose { step, condyles: condyles(step), opening: last.opening.midpoint(next.opening) };
        // Too much room is as telling as too little: the jaw drops off an edge in the other half.
        let strays = |(spare, _): (f64, Vec3)| spare.abs() > SAG * self.millimetre;
        if halvings > 0 && self.guidance.spare(self.pose(&middle)).is_some_and(strays) {
            middle.opening = self.guide(middle.condyles, middle.opening);
            self.extend(glide, middle, condyles, halvings - 1);
            self.extend(glide, next, condyles, halvings - 1);
        } else {
            glide.push(next);
        }
    }

    /// The opening that leaves no room to spare, by Newton's method from `opening`.
    fn guide(&self, condyles: Pose, mut opening: f64) -> f64 {
        let mut sunk = f64::NEG_INFINITY;
        let mut clear = f64::INFINITY;
        let slack = 1e-3 * self.millimetre;
        for _ in 0..24 {
            let Some((spare, at)) = self.guidance.spare(self.opened(condyles, opening)) else { return opening };
            *if spare < 0.0 { &mut sunk } else { &mut clear } = opening;
            let arm = (at - self.hinge).dot(self.axes[1]).max(0.1 * self.width);
            // Over the edge of a tooth the gap jumps, and only the bracket closes.
            if (0.0..=2.0 * slack).contains(&spare) || (clear - sunk).to_radians() * arm < slack {
                break;
            }
            let next = opening - ((spare - slack) / arm).to_degrees().clamp(-3.0, 3.0);
            let margin = if (clear - sunk).is_finite() { (clear - sunk) / 16.0 } else { 0.0 };
            opening = if sunk + margin < next && next < clear - margin { next } else { (sunk + clear) / 2.0 };
        }
        if clear.is_finite() { clear } else { opening }
    }

    /// Opens, swings out to the end of a lateral glide, and closes there.
    fn free_swing(&self, glide: &[GlidePose]) -> Stroke {
        let [_, forward, up] = self.axes;
        // On the hinge alone the teeth would part backward, into the slopes behind them. So the condyles slide down
        // their paths as in life, by as much for each radian as makes the teeth part squarely.
        let arm = self.incisors - self.hinge;
        let slide = (forward - up * self.options.condylar.max(0.0).to_radians().tan()) * -arm.dot(up).min(0.0);
        let widest = (CHEWING_OPENING * self.millimetre / (arm.dot(forward) - slide.dot(up))).to_degrees();
        let steepest = glide.iter().map(|guided| guided.opening).fold(0.0, f64::max);
        let pose = |share: f64| {
            // The swing aside happens while the teeth are well apart.
            let swing = ((share - 0.2) / 0.6).clamp(0.0, 1.0);
            let step = swing * swing * (3.0 - 2.0 * swing) * glide[glide.len() - 1].step;
            let next = glide.partition_point(|guided| guided.step < step).clamp(1, glide.len() - 1);
            let [from, to] = [glide[next - 1], glide[next]];
            let along = (step - from.step) / (to.step - from.step);
            let parted = (widest + steepest) * (share * PI).sin();
            let opening = from.opening + (to.opening - from.opening) * along + parted;
            Pose::shift(slide * parted.to_radians())
                * self.opened(from.condyles.interpolate(to.condyles, along), opening)
        };
        (0..=FREE_POSES).map(|step| (step as f64, pose(step as f64 / FREE_POSES as f64))).collect()
    }

    /// A stroke that ends where `glide` does, and then that glide backward.
    fn with_return(&self, mut stroke: Stroke, glide: &[GlidePose]) -> Stroke {
        let home = stroke[stroke.len() - 1].0 + glide[glide.len() - 1].step;
        stroke.extend(glide.iter().rev().skip(1).map(|guided| (home - guided.step, self.pose(guided))));
        stroke
    }
}

/// What stands for the incisors of a partial scan: its highest point near the front, moved to its middle.
fn incisors(lower: &PreparedMesh, axes: [Vec3; 3]) -> Vec3 {
    let local = |&vertex: &u32| Vec3::from(axes.map(|axis| axis.dot(lower.mesh().vertices()[vertex as usize])));
    let points = || lower.mesh().faces().as_flattened().iter().map(local);
    let bounds = Aabb::around(points());
    let front = points().filter(|point| point.y >= bounds.max.y - 0.15 * bounds.size().y);
    let top = front.max_by(|a, b| a.z.total_cmp(&b.z)).unwrap_or(bounds.max);
    axes[0] * bounds.center().x + axes[1] * top.y + axes[2] * top.z
}
