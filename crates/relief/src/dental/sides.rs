//! The patient's front, top and left, and how the load is shared between left and right.

use super::bite::{Bite, Upper};
use crate::gap::options::demand;
use crate::gap::{DistanceMap, Gap, GapError, Study};
use crate::geom::Vec3;

/// How the patient stands, in the fixed part's coordinates, as far as the shapes or the caller tell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sides {
    /// The unit vector to the front.
    pub forward: Option<Vec3>,
    /// The unit vector from the lower jaw to the upper.
    pub up: Option<Vec3>,
    /// Whether the moving part was taken for the upper only because a front was given and nothing told.
    pub is_upper_assumed: bool,
    /// A point between left and right.
    midline: Vec3,
}

/// The shares of the load on the patient's left and right, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Balance {
    /// The left side's, of the peak load.
    pub left: f64,
    /// The right side's.
    pub right: f64,
    /// The left side's, of the load summed over time.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "crate::serialize::is_absent"))]
    pub left_over_time: f64,
    /// The right side's.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "crate::serialize::is_absent"))]
    pub right_over_time: f64,
}

/// The unit vector to the front that is square to `up`.
pub(super) fn levelled(forward: Vec3, up: Vec3) -> Result<Vec3, GapError> {
    let unit = forward.normalized();
    demand(unit.is_some(), "forward", "a finite vector that is not zero")?;
    let level = unit.map_or(Vec3::ZERO, |unit| unit - up * unit.dot(up));
    demand(level.length() > 0.1, "forward", "across the direction, not along it")?;
    Ok(level / level.length())
}

impl Sides {
    /// The sides of a study's parts. `forward` and `upper` override their `bite`. Without one, up is along the study's
    /// direction, and left and right part at the fixed part's middle.
    pub fn new(
        study: &Study,
        bite: Option<Bite>,
        forward: Option<Vec3>,
        upper: Option<Upper>,
    ) -> Result<Self, GapError> {
        let direction = bite.map_or(study.settings().direction, |bite| bite.direction);
        let given = forward.map(|forward| levelled(forward, direction)).transpose()?;
        let told = upper.or(bite.and_then(|bite| bite.upper));
        let upper = told.or(given.map(|_| Upper::Moving));
        let middle = |forward: Vec3| {
            let across = direction.cross(forward);
            let mesh = study.fixed().mesh();
            let offsets =
                mesh.faces().as_flattened().iter().map(|&vertex| across.dot(mesh.vertices()[vertex as usize]));
            let [low, high] = offsets.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)]);
            across * low.midpoint(high)
        };
        Ok(Self {
            forward: given.or(bite.map(|bite| bite.forward)),
            up: upper.map(|upper| if upper == Upper::Moving { direction } else { -direction }),
            is_upper_assumed: told != upper,
            midline: bite.map(|bite| bite.center).or_else(|| given.map(middle)).unwrap_or_default(),
        })
    }

    /// The unit vector to the patient's left.
    pub fn left(&self) -> Option<Vec3> {
        Some(self.up?.cross(self.forward?))
    }

    /// How the load on a study's main map is shared; `None` if left is unknown or nothing touches.
    pub fn balance(&self, map: &DistanceMap, gap: &Gap) -> Option<Balance> {
        let left = self.left().filter(|_| !gap.contacts.is_empty())?;
        let frame = map.frame();
        let mut peak = [0.0; 2];
        let mut over_time = [0.0; 2];
        for sample in map.samples() {
            let at = frame.world(frame.center_of(sample.cell, sample.height.into()));
            let side = usize::from(left.dot(at - self.midline) > 0.0);
            peak[side] += f64::from(sample.load);
            over_time[side] += f64::from(sample.mean_load);
        }
        let share = |[right, left]: [f64; 2]| (left + right > 0.0).then(|| left / (left + right));
        let left = share(peak)?;
        let left_over_time = share(over_time).unwrap_or(left);
        Some(Balance { left, right: 1.0 - left, left_over_time, right_over_time: 1.0 - left_over_time })
    }
}
