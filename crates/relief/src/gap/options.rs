use crate::geom::{Motion, Vec3};
use crate::motion::{Between, Carry, TrajectoryError};
use crate::progress::Stopped;
use crate::query::PrepareError;

/// What a [`Study`](super::Study) measures. Lengths are in the parts' own unit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GapOptions {
    /// The way from the fixed part toward the moving one. Found from the surfaces if `None`.
    pub direction: Option<Vec3>,
    /// The grid's pitch. Coarser makes areas rough; finer costs time and memory. By default about 1/800 of the parts.
    pub cell: Option<f64>,
    /// The gap up to which values are mapped. By default eight default cells.
    pub range: Option<f64>,
    /// The gap that counts as contact. By default one default cell.
    pub contact: Option<f64>,
    /// How many more directions to look along, within `cone`.
    pub projections: usize,
    /// How far those lean from `direction` at most, in degrees.
    pub cone: f64,
    /// Vertices take their signed distance to the closest point, and not their gap along a direction.
    pub exact: bool,
    /// The poses that the carried part goes through.
    pub motion: Option<Motion>,
    /// How it gets from one pose to the next.
    pub between: Between,
    /// Which part the motion carries.
    pub carry: Carry,
    /// Look at the motion's own poses only, and at nothing between them.
    pub poses_as_given: bool,
}

impl Default for GapOptions {
    fn default() -> Self {
        Self {
            direction: None,
            cell: None,
            range: None,
            contact: None,
            projections: 0,
            cone: 60.0,
            exact: false,
            motion: None,
            between: Between::Screw,
            carry: Carry::Moving,
            poses_as_given: false,
        }
    }
}

impl GapOptions {
    /// The most directions that can be asked for.
    pub const MAX_PROJECTIONS: usize = 1000;

    /// The same, looking along `direction`.
    pub fn with_direction(self, direction: Vec3) -> Self {
        Self { direction: Some(direction), ..self }
    }

    /// The same, with this cell, range and contact.
    pub fn with_lengths(self, cell: f64, range: f64, contact: f64) -> Self {
        Self { cell: Some(cell), range: Some(range), contact: Some(contact), ..self }
    }

    /// The same, through `motion`.
    pub fn with_motion(self, motion: Motion) -> Self {
        Self { motion: Some(motion), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), GapError> {
        let is_vector = self.direction.is_none_or(|direction| direction.normalized().is_some());
        demand(is_vector, "direction", "a finite vector that is not zero")?;
        positive("cell", self.cell)?;
        positive("range", self.range)?;
        not_negative("contact", self.contact)?;
        demand(self.projections <= Self::MAX_PROJECTIONS, "projections", "at most 1000")?;
        demand(self.cone > 0.0 && self.cone <= 180.0, "cone", "above 0 and at most 180 degrees")
    }
}

pub(crate) fn demand(holds: bool, name: &'static str, must_be: &'static str) -> Result<(), GapError> {
    if holds { Ok(()) } else { Err(GapError::Option { name, must_be }) }
}

pub(crate) fn positive(name: &'static str, value: Option<f64>) -> Result<(), GapError> {
    demand(value.is_none_or(|value| value > 0.0 && value < 1e15), name, "a finite length above zero")
}

pub(crate) fn not_negative(name: &'static str, value: Option<f64>) -> Result<(), GapError> {
    demand(value.is_none_or(|value| (0.0..1e15).contains(&value)), name, "a finite length of zero or more")
}

/// The settings that a study uses, with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The unit vector from the fixed part toward the moving one.
    pub direction: Vec3,
    /// The grid's pitch.
    pub cell: f64,
    /// The gap up to which values are mapped.
    pub range: f64,
    /// The gap that counts as contact.
    pub contact: f64,
}

/// Why a gap could not be measured.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GapError {
    /// A mesh cannot be measured.
    #[error(transparent)]
    Part(#[from] PrepareError),
    /// An option has a value that makes no sense.
    #[error("`{name}` must be {must_be}")]
    #[non_exhaustive]
    Option {
        /// The option's name.
        name: &'static str,
        /// What it takes.
        must_be: &'static str,
    },
    /// The grid would not fit in memory.
    #[error("a cell of {0} is too fine for these parts: the map would not fit in memory; choose a larger `cell`")]
    CellTooFine(f64),
    /// The motion cannot be followed.
    #[error(transparent)]
    Motion(#[from] TrajectoryError),
    /// The backend failed, for this reason.
    #[error("the maps could not be drawn: {0}")]
    Backend(String),
    /// The progress callback asked to stop.
    #[error("stopped on request")]
    Stopped,
}

impl From<Stopped> for GapError {
    fn from(Stopped: Stopped) -> Self {
        Self::Stopped
    }
}
