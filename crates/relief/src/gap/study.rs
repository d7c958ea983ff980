use std::sync::Arc;

use rayon::prelude::*;

use super::backend::{Backend, Cpu};
use super::options::demand;
use super::path::Path;
use super::spans::SpanRules;
use super::{Carry, DistanceMap, Frame, Gap, GapError, GapOptions, Part, Progress, Settings, facing};
use crate::geom::{Motion, Pose, Vec3};

/// Two parts that face each other, their motion and the settings: all that the questions about their gap share.
///
/// It is cheap to clone. Its work runs on rayon's current pool and gives the same result on any number of threads.
#[derive(Clone, Debug)]
pub struct Study {
    pub(super) fixed: Arc<Part>,
    pub(super) moving: Arc<Part>,
    pub(super) path: Arc<Path>,
    pub(super) settings: Settings,
    /// The directions besides the main one.
    pub(super) projections: Vec<Vec3>,
    pub(super) exact: bool,
    /// Overlaps no deeper than this are touching: a few roundings of a 32-bit file.
    pub(super) tolerance: f64,
}

/// The cumulative maps of a study.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Maps {
    /// Along the study's direction.
    pub main: DistanceMap,
    /// Along each of its other directions.
    pub projections: Vec<DistanceMap>,
}

impl From<DistanceMap> for Maps {
    fn from(main: DistanceMap) -> Self {
        Self { main, projections: Vec::new() }
    }
}

impl Study {
    /// Turns open shells toward the other part and fills in the defaults.
    pub fn new(mut fixed: Part, mut moving: Part, options: &GapOptions) -> Result<Self, GapError> {
        options.check()?;
        let (smaller, larger) = (fixed.size().min(moving.size()), fixed.size().max(moving.size()));
        let usual = round_length(larger.min(8.0 * smaller) / 800.0);
        let cell = options.cell.unwrap_or(usual);
        if cell < smaller * 1e-6 {
            return Err(GapError::CellTooFine(cell));
        }
        let range = options.range.unwrap_or((8.0 * usual).max(2.0 * options.contact.unwrap_or(0.0)));
        let contact = options.contact.unwrap_or(usual.min(range));

        let motion = options.motion.clone().unwrap_or(Motion::still(Pose::IDENTITY));
        let carried = if options.carry == Carry::Fixed { &fixed } else { &moving }.tree.bounds();
        let path = Path::new(motion, options.carry, carried, (!options.poses_as_given).then_some(cell))?;
        let direction =
            facing::face_each_other(&mut fixed, &mut moving, &path, options.direction.and_then(Vec3::normalized));
        let forward = match options.forward {
            Some(forward) => {
                let level = forward - direction * forward.dot(direction);
                demand(level.length() > 0.1 * forward.length(), "forward", "across the direction, not along it")?;
                level / level.length()
            }
            None => facing::find_forward(&fixed, Frame::new(direction, cell, Vec3::ZERO).axes()),
        };
        let farthest = |part: &Part| part.tree.origin().abs().max_element();
        Ok(Self {
            tolerance: (2e-6 * smaller).max(1e-14 * farthest(&fixed).max(farthest(&moving))),
            projections: within_cone(direction, options.cone, options.projections),
            settings: Settings { direction, cell, range, contact, forward },
            exact: options.exact,
            fixed: Arc::new(fixed),
            moving: Arc::new(moving),
            path: Arc::new(path),
        })
    }

    /// The settings, with every default filled in.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The part on which results are given.
    pub fn fixed(&self) -> &Part {
        &self.fixed
    }

    /// The other part.
    pub fn moving(&self) -> &Part {
        &self.moving
    }

    /// How many poses a map draws.
    pub fn poses(&self) -> usize {
        self.path.step_count() as usize
    }

    /// The pose of the moving part at time `t`, as the fixed part sees it.
    pub fn pose_at(&self, t: f64) -> Pose {
        self.path.pose(self.path.place_at(t))
    }

    /// The same parts without a motion, the moving one at `pose`.
    pub fn at(&self, pose: Pose) -> Self {
        Self { path: Arc::new(Path::still(pose)), ..self.clone() }
    }

    /// The same study with another range and contact.
    pub fn with_thresholds(&self, range: f64, contact: f64) -> Result<Self, GapError> {
        GapOptions::default().with_lengths(self.settings.cell, range, contact).check()?;
        Ok(Self { settings: Settings { range, contact, ..self.settings }, ..self.clone() })
    }

    /// The study in which the parts have changed roles, to map the moving one. Its direction is the opposite, as the
    /// moving part sees that in its first pose.
    pub fn swapped(&self) -> Self {
        let back = self.path.pose(0.0).rotation.inverse();
        let carry = if self.path.carry == Carry::Moving { Carry::Fixed } else { Carry::Moving };
        let mut path = Path::clone(&self.path);
        path.carry = carry;
        let (direction, forward) = (-back.apply(self.settings.direction), back.apply(self.settings.forward));
        Self {
            fixed: self.moving.clone(),
            moving: self.fixed.clone(),
            path: Arc::new(path),
            settings: Settings { direction, forward, ..self.settings },
            projections: self.projections.iter().map(|&direction| -back.apply(direction)).collect(),
            ..*self
        }
    }

    /// Draws the maps on the processor and measures the gap.
    pub fn run(&self) -> Result<(Maps, Gap), GapError> {
        let maps = self.draw(self.settings.range, &Cpu, &|_| true)?;
        let gap = self.measure(&maps, &|_| true)?;
        Ok((maps, gap))
    }

    /// Draws the cumulative map along each direction. The main one keeps gaps up to `reach`, if that is more than the
    /// range; a picture wants four times the range, and the time grows with it.
    pub fn draw(&self, reach: f64, backend: &dyn Backend, progress: Progress) -> Result<Maps, GapError> {
        let count = 1 + self.projections.len();
        let main = self.draw_main(reach, backend, &|share| progress(share / count as f64))?;
        let mut projections = Vec::new();
        for some in self.projections.chunks(rayon::current_num_threads()) {
            let done = 1 + projections.len();
            let progress = |share: f64| progress((done as f64 + share) / count as f64);
            let draw = |&direction: &Vec3| DistanceMap::draw(self, self.frame(direction), 0.0, backend, &progress);
            projections.extend(some.par_iter().map(draw).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(Maps { main, projections })
    }

    /// Draws the cumulative map along the main direction alone.
    pub fn draw_main(&self, reach: f64, backend: &dyn Backend, progress: Progress) -> Result<DistanceMap, GapError> {
        DistanceMap::draw(self, self.frame(self.settings.direction), reach, backend, progress)
    }

    pub(super) fn frame(&self, direction: Vec3) -> Frame {
        Frame::new(direction, self.settings.cell, self.middle(self.path.pose(0.0)))
    }

    /// The middle of the smaller part, about which `f32` serves both best.
    pub(super) fn middle(&self, pose: Pose) -> Vec3 {
        let smaller_moves = self.moving.size() * 2.0 < self.fixed.size();
        if smaller_moves { pose.apply(self.moving.tree.origin()) } else { self.fixed.tree.origin() }
    }

    pub(super) fn rules(&self, tolerance: f64) -> SpanRules {
        let parts = [&self.fixed, &self.moving];
        SpanRules {
            closed: parts.map(|part| part.closed),
            terrain: parts.map(|part| part.terrain.is_some()),
            tolerance,
        }
    }

    /// The rules in a map, whose heights on a slope are off by what snapping the corners moves them.
    pub(super) fn map_rules(&self) -> SpanRules {
        self.rules((self.settings.cell / 64.0).min(self.tolerance * 64.0).max(self.tolerance))
    }

    /// One at no gap, falling to zero at the range.
    pub(super) fn closeness(&self, gap: f64) -> f64 {
        (1.0 - gap / self.settings.range).clamp(0.0, 1.0)
    }
}

/// The nearest of 1, 2 and 5 times a power of ten.
fn round_length(length: f64) -> f64 {
    let power = length.log10().floor() as i32;
    let scaled = |digit: f64| if power < 0 { digit / 10f64.powi(-power) } else { digit * 10f64.powi(power) };
    let error = |candidate: &f64| (candidate / length).ln().abs();
    [1.0, 2.0, 5.0, 10.0].map(scaled).into_iter().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(length)
}

/// Directions on a golden spiral, each standing for the same share of the cone.
fn within_cone(axis: Vec3, degrees: f64, count: usize) -> Vec<Vec3> {
    let [across, along, _] = Frame::new(axis, 1.0, Vec3::ZERO).axes();
    let direction = |k: usize| {
        let cos = 1.0 - (1.0 - degrees.to_radians().cos()) * (k + 1) as f64 / count as f64;
        let (y, x) = (k as f64 * 137.507_764_05).to_radians().sin_cos();
        (across * x + along * y) * (1.0 - cos * cos).max(0.0).sqrt() + axis * cos
    };
    (0..count).map(direction).collect()
}
