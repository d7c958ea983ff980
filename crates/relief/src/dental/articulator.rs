//! A virtual articulator: the condyles follow average paths, and the teeth decide how far the jaw opens.

use std::f64::consts::PI;

use rayon::prelude::*;

use crate::gap::line::LineCaster;
use crate::gap::options::{demand, not_negative, positive};
use crate::gap::overlaps::{OverlapFilter, least_overlap};
use crate::gap::{GapError, GapOptions, MapFrame, Part, Study};
use crate::geom::{Motion, Pose, Rotation, Vec3};
use crate::progress::Progress;
use crate::progress::report;
use crate::query::PreparedMesh;

/// The angle between the occlusal plane and Bonwill's triangle, which joins the condyles and the lower incisors.
const BALKWILL_DEGREES: f64 = 25.0;
/// Poses lie this many millimetres apart at the incisors while the teeth guide.
const PITCH: f64 = 0.1;

/// A movement of the lower jaw. Left and right are the patient's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Movement {
    /// Straight forward.
    Protrusion,
    /// To the left, about the left condyle.
    Left,
    /// To the right, about the right condyle.
    Right,
    /// Loops that open, swing to one side and close along the teeth, on the right and the left in turn.
    Chew,
    /// Protrusion, left and right, each out and back, and then the chewing loops.
    #[default]
    All,
}

/// The articulator's settings. Lengths are in the jaws' own unit, which is told from their size for the defaults.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ArticulatorOptions {
    /// What the jaw does.
    pub movement: Movement,
    /// How far the incisors go forward or aside. By default 3 mm.
    pub distance: Option<f64>,
    /// How steeply a condyle goes down as it goes forward, in degrees from the occlusal plane.
    pub condylar: f64,
    /// How far inward the travelling condyle goes in a lateral movement, in degrees.
    pub bennett: f64,
    /// How far the whole jaw shifts aside at the start of a lateral movement.
    pub side_shift: f64,
    /// The point midway between the condyles. By default it is placed by an average-value triangle.
    pub hinge: Option<Vec3>,
    /// The distance between the condyles. By default 110 mm.
    pub width: Option<f64>,
    /// The way to the front. Found from the lower arch's opening if `None`.
    pub forward: Option<Vec3>,
    /// The way from the upper jaw to the lower. Found from the surfaces if `None`.
    pub direction: Option<Vec3>,
    /// How many chewing loops there are.
    pub loops: usize,
}

impl Default for ArticulatorOptions {
    fn default() -> Self {
        Self {
            movement: Movement::All,
            distance: None,
            condylar: 35.0,
            bennett: 10.0,
            side_shift: 0.0,
            hinge: None,
            width: None,
            forward: None,
            direction: None,
            loops: 2,
        }
    }
}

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

struct Articulator<'a> {
    study: Study,
    frame: MapFrame,
    options: &'a ArticulatorOptions,
    /// To the patient's left, forward and up.
    axes: [Vec3; 3],
    hinge: Vec3,
    incisors: Vec3,
    width: f64,
    millimetre: f64,
    rest_gap: f64,
}

/// Moves the lower jaw against the upper. At each pose it opens just enough to sink no deeper than at rest.
pub fn articulate(
    upper: Part,
    lower: Part,
    options: &ArticulatorOptions,
    progress: Progress,
) -> Result<Articulation, GapError> {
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
        let mut opening = 0.0;
        let guided = |step: usize| {
            report(progress, step as f64 / count as f64)?;
            let condyles = articulator.excursion(side, distance * step as f64 / count as f64);
            opening = if step == 0 { 0.0 } else { articulator.guide(condyles, opening) };
            Ok((condyles, opening))
        };
        (0..=count).filter(|_| wanted(side)).map(guided).collect::<Result<Vec<_>, GapError>>()
    };
    let glides = [0.0, 1.0, -1.0].into_par_iter().map(glide).collect::<Result<Vec<_>, _>>()?;

    let poses = |glide: &[(Pose, f64)]| {
        glide.iter().map(|&(condyles, opening)| articulator.opened(condyles, opening)).collect::<Vec<_>>()
    };
    let mut parts: Vec<Vec<Pose>> = match options.movement {
        Movement::Chew => Vec::new(),
        Movement::All => glides
            .iter()
            .map(|glide| poses(glide))
            .map(|out| out.iter().chain(out.iter().rev().skip(1)).copied().collect())
            .collect(),
        _ => vec![poses(&glides.concat())],
    };
    if matches!(options.movement, Movement::Chew | Movement::All) {
        // No two strokes of real chewing are alike: later pairs of loops swing less wide.
        let reach = |nth: usize| (count * [4, 3, 2][nth / 2 % 3]).div_ceil(4);
        parts.extend((0..options.loops).map(|nth| articulator.chewing_loop(&glides[2 - nth % 2][..=reach(nth)])));
    }
    let timed = parts.iter().enumerate().flat_map(|(nth, poses)| {
        let time = move |step: usize| nth as f64 + step as f64 / (poses.len() - 1) as f64;
        poses.iter().enumerate().skip(usize::from(nth > 0)).map(move |(step, &pose)| (time(step), pose))
    });
    Ok(Articulation {
        motion: Motion::new(timed).map_err(|_| GapError::NotFacing)?,
        hinge: articulator.hinge,
        forward: articulator.axes[1],
        up: articulator.axes[2],
        distance,
        millimetre: articulator.millimetre,
        rest_gap: articulator.rest_gap,
        max_opening: glides.iter().flatten().map(|guided| guided.1).fold(0.0, f64::max),
    })
}

impl<'a> Articulator<'a> {
    fn new(upper: Part, lower: Part, options: &'a ArticulatorOptions) -> Result<Self, GapError> {
        positive("distance", options.distance)?;
        positive("width", options.width)?;
        not_negative("side_shift", Some(options.side_shift))?;
        demand((-80.0..=80.0).contains(&options.condylar), "condylar", "between -80 and 80 degrees")?;
        demand((-60.0..=60.0).contains(&options.bennett), "bennett", "between -60 and 60 degrees")?;
        demand(options.hinge.is_none_or(Vec3::is_finite), "hinge", "a finite point")?;
        demand((1..=1000).contains(&options.loops), "loops", "from 1 to 1000")?;
        let gap_options =
            GapOptions { direction: options.direction, forward: options.forward, ..GapOptions::default() };
        let study = Study::new(upper, lower, &gap_options)?;
        let mut forward = study.settings.forward;
        let mut up = -study.settings.direction;
        if let (Some(given), None) = (options.forward.and_then(Vec3::normalized), options.direction) {
            // What the user gave stands, and what was guessed gives way.
            forward = given;
            up = (up - given * up.dot(given)).normalized().unwrap_or(up);
        }
        let size = study.fixed.size().max(study.moving.size());
        let off = |millimetre: &f64| (size / millimetre / 60.0).ln().abs();
        let millimetre =
            [1.0, 1e-3, 1e3, 0.1, 1.0 / 25.4].into_iter().min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(1.0);
        let frame = study.frame(-up);
        let width = options.width.unwrap_or(110.0 * millimetre);
        let axes = [up.cross(forward), forward, up];
        let incisors = incisors(&study.moving, axes);
        let (sin, cos) = BALKWILL_DEGREES.to_radians().sin_cos();
        let hinge = options.hinge.unwrap_or(incisors + (up * sin - forward * cos) * (width * 0.75f64.sqrt()));
        demand((incisors - hinge).dot(forward) > 0.1 * width, "hinge", "well behind the incisors")?;
        let mut articulator = Self { study, frame, options, axes, hinge, incisors, width, millimetre, rest_gap: 0.0 };
        articulator.rest_gap = articulator.least_gap(Pose::IDENTITY).ok_or(GapError::NotFacing)?.0;
        Ok(articulator)
    }

    /// The least gap at a pose, and where it is.
    fn least_gap(&self, pose: Pose) -> Option<(f64, Vec3)> {
        let wanted = OverlapFilter { gaps: [f64::NEG_INFINITY, f64::INFINITY], window: None, budget: 4_000_000 };
        let spot = least_overlap(&mut LineCaster::new(&self.study.at(pose), self.frame), 0.0, wanted).0?;
        Some((spot.gap, self.frame.world(spot.at)))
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

    /// The opening at which the least gap is that at rest, by Newton's method from `opening`.
    fn guide(&self, condyles: Pose, mut opening: f64) -> f64 {
        let mut sunk = f64::NEG_INFINITY;
        let mut clear = f64::INFINITY;
        let slack = 1e-3 * self.millimetre;
        for _ in 0..24 {
            let Some((gap, at)) = self.least_gap(self.opened(condyles, opening)) else { return opening };
            let spare = gap - self.rest_gap;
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

    /// Opens, swings out to the end of a lateral glide, closes there and glides home.
    fn chewing_loop(&self, glide: &[(Pose, f64)]) -> Vec<Pose> {
        const FREE: usize = 40;
        let widest = (12.0 * self.millimetre / self.incisors.distance(self.hinge)).to_degrees();
        let steepest = glide.iter().map(|guided| guided.1).fold(0.0, f64::max);
        let free = (0..FREE).map(|step| {
            let share = step as f64 / FREE as f64;
            // The swing aside happens while the teeth are well apart.
            let swing = ((share - 0.2) / 0.6).clamp(0.0, 1.0);
            let along = swing * swing * (3.0 - 2.0 * swing) * (glide.len() - 1) as f64;
            let [from, to] = [along.floor(), along.ceil()].map(|index| glide[index as usize]);
            let opening = from.1 + (to.1 - from.1) * along.fract() + (widest + steepest) * (share * PI).sin();
            self.opened(from.0.interpolate(to.0, along.fract()), opening)
        });
        free.chain(glide.iter().rev().map(|&(condyles, opening)| self.opened(condyles, opening))).collect()
    }
}

/// The top of the front teeth: the highest point near the front of the lower arch, moved to its midline.
fn incisors(lower: &PreparedMesh, axes: [Vec3; 3]) -> Vec3 {
    let local = |&vertex: &u32| Vec3::from(axes.map(|axis| axis.dot(lower.mesh().vertices()[vertex as usize])));
    let points = || lower.mesh().faces().as_flattened().iter().map(local);
    let bounds = crate::geom::Aabb::around(points());
    let front = points().filter(|point| point.y >= bounds.max.y - 0.15 * bounds.size().y);
    let top = front.max_by(|a, b| a.z.total_cmp(&b.z)).unwrap_or(bounds.max);
    axes[0] * bounds.center().x + axes[1] * top.y + axes[2] * top.z
}
