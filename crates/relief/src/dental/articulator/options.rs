//! The articulator's settings.

use crate::gap::GapError;
use crate::gap::options::{demand, not_negative, positive};
use crate::geom::Vec3;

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
    /// The way to the front. Found from the two arches if `None`.
    pub forward: Option<Vec3>,
    /// The way from the upper jaw to the lower. Across the occlusal plane if `None`.
    pub direction: Option<Vec3>,
    /// The lower teeth do stand outside the upper. Otherwise that shows the jaws to be in the wrong order.
    pub underbite: bool,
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
            underbite: false,
            loops: 2,
        }
    }
}

impl ArticulatorOptions {
    pub(super) fn check(&self) -> Result<(), GapError> {
        positive("distance", self.distance)?;
        positive("width", self.width)?;
        not_negative("side_shift", Some(self.side_shift))?;
        demand((-80.0..=80.0).contains(&self.condylar), "condylar", "between -80 and 80 degrees")?;
        demand((-60.0..=60.0).contains(&self.bennett), "bennett", "between -60 and 60 degrees")?;
        demand(self.hinge.is_none_or(Vec3::is_finite), "hinge", "a finite point")?;
        demand((1..=1000).contains(&self.loops), "loops", "from 1 to 1000")
    }
}
