//! Pieces that the results of several jobs share.

use std::time::Instant;

use relief::geom::Aabb;
use relief_io::{Crs, Georeference};
use schemars::JsonSchema;
use serde::Serialize;

/// The least box around something.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Bounds {
    /// The least x, y and z.
    pub min: [f64; 3],
    /// The greatest x, y and z.
    pub max: [f64; 3],
}

impl From<Aabb> for Bounds {
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.to_array(), max: bounds.max.to_array() }
    }
}

/// What a result's coordinates mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CoordinateSystem {
    /// "m", "ft", "us-ft" or "deg", if an input said so.
    pub unit: Option<&'static str>,
    /// The longitude and latitude of x = 0, y = 0, if an input was in degrees.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<[f64; 2]>,
    /// The code or name of the horizontal reference system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crs: Option<String>,
    /// The same of the vertical one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertical_crs: Option<String>,
}

impl From<&Georeference> for CoordinateSystem {
    fn from(georeference: &Georeference) -> Self {
        Self {
            unit: georeference.unit.map(|unit| unit.symbol()),
            origin: georeference.origin,
            crs: georeference.crs.as_ref().and_then(Crs::name),
            vertical_crs: georeference.crs.as_ref().and_then(Crs::vertical_name),
        }
    }
}

/// The 64-bit FNV-1a hash in hexadecimal, which is the same on every machine.
pub fn fnv1a(bytes: impl IntoIterator<Item = u8>) -> String {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    let hash = bytes.into_iter().fold(OFFSET_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME));
    format!("{hash:016x}")
}

/// Times the stages of a job.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(Instant);

impl Stopwatch {
    /// Starts it.
    pub fn start() -> Self {
        Self(Instant::now())
    }

    /// The seconds since the start or the last lap.
    pub fn lap(&mut self) -> f64 {
        std::mem::replace(&mut self.0, Instant::now()).elapsed().as_secs_f64()
    }
}
