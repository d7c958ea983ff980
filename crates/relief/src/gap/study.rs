use std::sync::Arc;

use super::cell::{cell_for_motion, usual_cell};
use super::direction::find_direction;
use super::facing;
use super::frame::MapFrame;
use super::options::{GapError, GapOptions, Settings};
use super::part::Part;
use super::spans::SpanRules;
use super::surface_samples::sample;
use crate::geom::{Motion, Pose, Vec3};
use crate::motion::{Carry, Trajectory};
use crate::query::{MeshPair, PreparedMesh};

/// The default range, in default cells.
const RANGE_CELLS: f64 = 8.0;
/// The poses of a motion from which the sides and the direction are found.
const GLANCES: u32 = 8;

/// Two parts that face each other, their motion and the settings: all that the questions about their gap share.
///
/// It is cheap to clone. Its work runs on rayon's current pool and gives the same result on any number of threads.
#[derive(Clone, Debug)]
pub struct Study {
    pub(crate) fixed: Arc<PreparedMesh>,
    pub(crate) moving: Arc<PreparedMesh>,
    pub(crate) trajectory: Arc<Trajectory>,
    pub(crate) settings: Settings,
    /// The directions besides the main one.
    pub(crate) projections: Vec<Vec3>,
    pub(crate) exact: bool,
    /// Overlaps no deeper than this are touching: a few roundings of a 32-bit file.
    pub(crate) tolerance: f64,
}

impl Study {
    /// Turns open shells toward the other part and fills in the defaults.
    pub fn new(fixed: Part, moving: Part, options: &GapOptions) -> Result<Self, GapError> {
        options.check()?;
        let Part { mesh: mut fixed, is_ground } = fixed;
        let mut moving = moving.mesh;
        let (usual, smaller) = usual_cell(&fixed, &moving);
        let mut cell = options.cell.unwrap_or(usual);
        if cell < smaller * 1e-6 {
            return Err(GapError::CellTooFine(cell));
        }
        let range = options.range.unwrap_or((RANGE_CELLS * usual).max(2.0 * options.contact.unwrap_or(0.0)));
        let contact = options.contact.unwrap_or(usual.min(range));

        let motion = options.motion.clone().unwrap_or(Motion::still(Pose::IDENTITY));
        let carried = if options.carry == Carry::Fixed { &fixed } else { &moving }.bvh.bounds();
        let pace = (!options.poses_as_given).then_some(cell);
        let mut trajectory = Trajectory::new(&motion, options.between, options.carry, carried, pace)?;
        if options.cell.is_none() && trajectory.continuous {
            cell = cell_for_motion(MeshPair::new(&fixed, &moving, &trajectory, cell), range);
            trajectory = trajectory.paced(Some(cell))?;
        }

        let given = options.direction.and_then(Vec3::normalized);
        let parameters = trajectory.spread(GLANCES);
        let samples_before = |of_moving: bool| {
            let [from, to] = if of_moving { [&moving, &fixed] } else { [&fixed, &moving] };
            let poses: Vec<Pose> =
                parameters.iter().map(|&parameter| trajectory.relative(parameter, of_moving)).collect();
            if to.closed && given.is_some() { Vec::new() } else { sample(from, to, &poses) }
        };
        let samples = rayon::join(|| samples_before(true), || samples_before(false));
        let samples = [&samples.0[..], &samples.1[..]];
        let start = trajectory.pose(0.0);
        facing::face_each_other([&mut fixed, &mut moving], samples, start, is_ground, given);
        let pair = MeshPair::new(&fixed, &moving, &trajectory, cell);
        let direction = given.unwrap_or_else(|| find_direction(pair, is_ground, &parameters, samples));
        let tolerance = pair.tolerance;
        facing::settle_terrain(&mut fixed, direction);
        facing::settle_terrain(&mut moving, start.rotation.inverse().apply(direction));
        Ok(Self {
            tolerance,
            projections: within_cone(direction, options.cone, options.projections),
            settings: Settings { direction, cell, range, contact },
            exact: options.exact,
            fixed: Arc::new(fixed),
            moving: Arc::new(moving),
            trajectory: Arc::new(trajectory),
        })
    }

    /// The settings, with every default filled in.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The part on which results are given.
    pub fn fixed(&self) -> &PreparedMesh {
        &self.fixed
    }

    /// The other part.
    pub fn moving(&self) -> &PreparedMesh {
        &self.moving
    }

    /// How many poses a map draws.
    pub fn poses(&self) -> usize {
        self.trajectory.step_count() as usize
    }

    /// How far the screws between the poses take the part from where straight lines would have it.
    pub fn detour(&self) -> f64 {
        self.trajectory.detour()
    }

    /// The pose of the moving part at time `t`, as the fixed part sees it.
    pub fn pose_at(&self, t: f64) -> Pose {
        self.trajectory.pose(self.trajectory.parameter_at(t))
    }

    /// The same parts without a motion, the moving one at `pose`.
    pub fn at(&self, pose: Pose) -> Self {
        Self { trajectory: Arc::new(Trajectory::still(pose)), ..self.clone() }
    }

    /// The same study with another range and contact.
    #[doc(hidden)]
    pub fn with_thresholds(&self, range: f64, contact: f64) -> Result<Self, GapError> {
        GapOptions::default().with_lengths(self.settings.cell, range, contact).check()?;
        Ok(Self { settings: Settings { range, contact, ..self.settings }, ..self.clone() })
    }

    /// The study in which the parts have changed roles, to map the moving one. Its direction is the opposite, as the
    /// moving part sees that in its first pose.
    pub fn swapped(&self) -> Self {
        let back = self.trajectory.pose(0.0).rotation.inverse();
        let carry = if self.trajectory.carry == Carry::Moving { Carry::Fixed } else { Carry::Moving };
        let mut trajectory = Trajectory::clone(&self.trajectory);
        trajectory.carry = carry;
        let direction = -back.apply(self.settings.direction);
        Self {
            fixed: self.moving.clone(),
            moving: self.fixed.clone(),
            trajectory: Arc::new(trajectory),
            settings: Settings { direction, ..self.settings },
            projections: self.projections.iter().map(|&direction| -back.apply(direction)).collect(),
            ..*self
        }
    }

    /// The parts and their trajectory, for queries on the triangles.
    pub fn pair(&self) -> MeshPair<'_> {
        let fixed = &*self.fixed;
        let moving = &*self.moving;
        MeshPair {
            fixed,
            moving,
            trajectory: &self.trajectory,
            tolerance: self.tolerance,
            resolution: self.settings.cell,
        }
    }

    pub(crate) fn frame(&self, direction: Vec3) -> MapFrame {
        MapFrame::new(direction, self.settings.cell, self.middle(self.trajectory.pose(0.0)))
    }

    /// The middle of the smaller part, about which `f32` serves both best.
    pub(crate) fn middle(&self, pose: Pose) -> Vec3 {
        let smaller_moves = self.moving.size() * 2.0 < self.fixed.size();
        if smaller_moves { pose.apply(self.moving.bvh.origin()) } else { self.fixed.bvh.origin() }
    }

    pub(crate) fn rules(&self, tolerance: f64) -> SpanRules {
        let parts = [&self.fixed, &self.moving];
        SpanRules {
            closed: parts.map(|part| part.closed),
            terrain: parts.map(|part| part.terrain.is_some()),
            tolerance,
        }
    }

    /// The rules in a map, whose heights on a slope are off by what snapping the corners moves them.
    pub(crate) fn map_rules(&self) -> SpanRules {
        self.rules((self.settings.cell / 64.0).min(self.tolerance * 64.0).max(self.tolerance))
    }

    /// One at no gap, falling to zero at the range.
    pub(crate) fn closeness(&self, gap: f64) -> f64 {
        (1.0 - gap / self.settings.range).clamp(0.0, 1.0)
    }
}

/// Directions on a golden spiral, each standing for the same share of the cone.
fn within_cone(axis: Vec3, degrees: f64, count: usize) -> Vec<Vec3> {
    let [across, along, _] = MapFrame::new(axis, 1.0, Vec3::ZERO).axes();
    let direction = |k: usize| {
        let cos = 1.0 - (1.0 - degrees.to_radians().cos()) * (k + 1) as f64 / count as f64;
        let (y, x) = (k as f64 * 137.507_764_05).to_radians().sin_cos();
        (across * x + along * y) * (1.0 - cos * cos).max(0.0).sqrt() + axis * cos
    };
    (0..count).map(direction).collect()
}
