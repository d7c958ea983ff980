use crate::geom::Vec3;

/// A connected region whose gap is at most the contact distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, schemars::JsonSchema))]
#[non_exhaustive]
pub struct Contact {
    /// Its least gap.
    pub gap: f64,
    /// Its area as seen along its direction, or that of its surface if it is near only sideways.
    pub area: f64,
    /// Where that is on the fixed part.
    pub at: Vec3,
    /// The direction in which it was found.
    pub direction: Vec3,
    /// The time of that gap.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "crate::serialize::is_absent"))]
    pub t: f64,
    /// Its greatest load, from 0 to 1.
    pub load: f64,
    /// Its share of the peak load on all contacts.
    pub share: f64,
    /// Its share of the load on all contacts, summed over time.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "crate::serialize::is_absent"))]
    pub time_share: f64,
}
