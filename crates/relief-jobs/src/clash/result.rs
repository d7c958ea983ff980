//! What the clash job finds.

use std::io::{self, Write};
use std::sync::Arc;

use relief::assembly::{Clash, ClashOptions};
use relief::geom::Vec3;
use relief::motion::JointMotion;
use relief_io::CsvWriter;
use schemars::JsonSchema;
use serde::Serialize;

use super::prepared::PreparedAssembly;
use crate::CoordinateSystem;

/// The pairs of an assembly that clash or come near.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Clashes {
    /// The names of all parts.
    pub parts: Vec<String>,
    /// The distance within which pairs are listed.
    pub range: f64,
    /// Whether every pair keeps the required distance, if that was asked.
    pub met: Option<bool>,
    /// When that first fails.
    pub first_t: Option<f64>,
    /// The pairs that come within the range or fail the requirement, the worst first.
    pub pairs: Vec<ClashPair>,
    /// The unit, the origin and the reference system.
    #[serde(flatten)]
    pub coordinates: CoordinateSystem,
    #[serde(skip)]
    pub(super) prepared: PreparedAssembly,
    #[serde(skip)]
    pub(super) motion: Arc<JointMotion>,
    #[serde(skip)]
    pub(super) options: ClashOptions,
}

/// Two parts at their worst.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ClashPair {
    /// The name of the part that comes first in the files.
    pub a: String,
    /// That of the other.
    pub b: String,
    /// Their least distance, between rows too. Where they intersect, minus the depth of the deepest point of either
    /// inside the other.
    pub closest: f64,
    /// Whether faces cross or a part is buried. Touching is neither.
    pub intersecting: bool,
    /// The volume that they have in common then, if both are closed.
    pub volume: Option<f64>,
    /// When that is.
    pub t: f64,
    /// When they first fail the requirement or, without one, first intersect.
    pub first_t: Option<f64>,
    /// Where the closest or the deepest point is, in the assembly's coordinates.
    pub at: Vec3,
    #[serde(skip)]
    clash: Clash,
}

impl ClashPair {
    /// The pair as the [`assembly`](PreparedAssembly::assembly) takes it, with its parts' indices and the joints' values.
    pub fn clash(&self) -> &Clash {
        &self.clash
    }

    /// "A and B".
    pub(super) fn names(&self) -> String {
        format!("{} and {}", self.a, self.b)
    }
}

impl Clashes {
    pub(super) fn new(
        prepared: PreparedAssembly,
        motion: JointMotion,
        options: ClashOptions,
        found: Vec<Clash>,
    ) -> Self {
        let assembly = prepared.assembly();
        let parts: Vec<String> = assembly.parts().iter().map(|part| part.name.clone()).collect();
        let pair = |clash: Clash| ClashPair {
            a: parts[clash.parts[0]].clone(),
            b: parts[clash.parts[1]].clone(),
            closest: clash.closest,
            intersecting: clash.intersecting,
            volume: clash.volume,
            t: clash.time,
            first_t: clash.first_time,
            at: clash.at,
            clash,
        };
        Self {
            range: options.range.unwrap_or(assembly.usual_range()),
            met: options.require.map(|_| found.iter().all(|clash| clash.is_clear)),
            first_t: options.require.and(found.iter().filter_map(|clash| clash.first_time).reduce(f64::min)),
            pairs: found.into_iter().map(pair).collect(),
            parts,
            coordinates: prepared.coordinates.clone(),
            motion: Arc::new(motion),
            prepared,
            options,
        }
    }

    /// The pairs that fail the requirement or, without one, intersect.
    pub(super) fn failing(&self) -> impl Iterator<Item = &ClashPair> {
        self.pairs.iter().filter(|pair| !pair.clash.is_clear)
    }

    /// Writes the pairs as a table.
    pub fn write_csv(&self, out: impl Write) -> io::Result<()> {
        let mut table =
            CsvWriter::new(out, &["a", "b", "closest", "intersecting", "volume", "t", "first_t", "x", "y", "z"])?;
        for pair in &self.pairs {
            table.text(&pair.a).text(&pair.b).number(pair.closest).text(&pair.intersecting.to_string());
            table.number(pair.volume.unwrap_or(f64::NAN)).number(pair.t).number(pair.first_t.unwrap_or(f64::NAN));
            table.row(&pair.at.to_array())?;
        }
        Ok(())
    }
}
