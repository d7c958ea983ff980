use crate::gap::GapError;
use crate::gap::options::{demand, not_negative};
use crate::geom::Sphere;

/// What an adjustment has to reach, and what it may do. Lengths are in the parts' unit.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AdjustOptions {
    /// The distance to leave in every direction. A negative one leaves an overlap of that depth.
    pub clearance: f64,
    /// How far the change fades out. Less leaves steeper hollows; more takes more material. By default 1¼ ranges or a
    /// quarter of the cut's depth, whichever is more. It is never less than an eighth of that depth.
    pub blend: Option<f64>,
    /// The farthest that a vertex may move.
    pub max_move: Option<f64>,
    /// The greatest load that any place may carry, from 0 to 1.
    pub max_load: Option<f64>,
    /// How thick the wall has to stay wherever the surface changes.
    pub min_thickness: f64,
    /// Only vertices in this sphere may move.
    pub within: Option<Sphere>,
    /// Move the control points of a Bézier lattice with this many on each side, from 2 to 12, around each collision.
    pub lattice: Option<usize>,
    /// Let no new face cross an edge of the given ones, as a texture needs. Otherwise flat places get fuller faces.
    pub keeps_edges: bool,
}

impl AdjustOptions {
    /// The same, leaving this distance.
    pub fn with_clearance(self, clearance: f64) -> Self {
        Self { clearance, ..self }
    }

    pub(super) fn check(&self) -> Result<(), GapError> {
        demand(self.clearance.abs() < 1e15, "clearance", "a finite length")?;
        not_negative("blend", self.blend)?;
        not_negative("max_move", self.max_move)?;
        not_negative("min_thickness", Some(self.min_thickness))?;
        let is_sound = |sphere: Sphere| sphere.center.is_finite() && sphere.radius > 0.0 && sphere.radius < 1e15;
        demand(self.within.is_none_or(is_sound), "within", "a finite centre and a radius above zero")?;
        demand(self.max_load.is_none_or(|load| (0.0..=1.0).contains(&load)), "max_load", "between 0 and 1")?;
        demand(self.lattice.is_none_or(|side| (2..=12).contains(&side)), "lattice", "from 2 to 12")
    }
}

/// What kept a place from being cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Limit {
    /// It would have to move farther than [`AdjustOptions::max_move`].
    MaxMove,
    /// The part would get thinner than [`AdjustOptions::min_thickness`], or be ground through.
    MinThickness,
    /// It lies outside [`AdjustOptions::within`], or too near its rim.
    Within,
    /// Moving the surface back does not clear it.
    Unreachable,
}

/// The small lengths that an adjustment works with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerances {
    /// Overlaps no deeper than this are touching.
    pub touching: f64,
    /// How far writing a 32-bit file can move a vertex.
    pub rounding: f64,
    /// How much farther than needed a vertex goes, so that the rounds end.
    pub overshoot: f64,
    /// How far a face may stand out of the given part, as one must that spans a concave crease.
    pub proud: f64,
    /// What is left of a wall that would be ground through.
    pub skin: f64,
}
