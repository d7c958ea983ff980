//! What the clash job is asked.

use std::path::{Path, PathBuf};

use relief::geom::Mesh;
#[cfg(feature = "cli")]
use relief_io::values;
use relief_io::{AssemblyAsset, JointTable, ReadOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Data;
use crate::data::{Array, FromArrays};

/// Find the parts of an assembly or a robot that clash, at rest or in motion.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct ClashRequest {
    /// Assemblies (3MF, glTF, OBJ, STL, COLLADA), single parts, or robots (URDF).
    #[cfg_attr(feature = "cli", arg(required = true, value_name = "FILES"))]
    pub inputs: Vec<Data<AssemblyAsset>>,
    /// The pairs (.csv), the assembly at its worst moment (.glb), a picture of that (.png) or a report (.html).
    #[cfg_attr(feature = "cli", arg(short, long, value_name = "FILE"))]
    pub output: Vec<PathBuf>,
    /// A table t,NAME,... of joints, in radians and metres unless a heading says (deg) or (mm). Everything between its
    /// rows is checked too.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub joints: Option<Data<JointTable>>,
    /// Which pairs count, and what they have to keep.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub rules: PairRules,
    /// What pictures and reports call the unit of length, such as mm.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub unit_name: Option<String>,
    /// How to read the files.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
}

/// Which pairs of an assembly count, and what they have to keep.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct PairRules {
    /// List the pairs that come this near. By default about a fiftieth of the size of the median part.
    #[cfg_attr(feature = "cli", arg(long, value_name = "LENGTH", value_parser = values::non_negative))]
    pub range: Option<f64>,
    /// Every pair has to stay this far apart, beyond the range too. If not, "met" is false and the program exits 1.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DISTANCE", value_parser = values::finite))]
    pub require: Option<f64>,
    /// Leave out the pair of two names A,B, or with "joined" all pairs that share a joint.
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B|joined"))]
    #[schemars(extend("format" = "name-pairs"))]
    pub ignore: Vec<String>,
}

impl ClashRequest {
    /// These inputs at rest with every default, writing no file.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<Data<AssemblyAsset>>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(super) fn files(&self) -> Vec<&Path> {
        self.inputs.iter().filter_map(Data::path).chain(self.joints.as_ref().and_then(Data::path)).collect()
    }
}

/// For each part its name, its vertices and its faces.
impl FromArrays for AssemblyAsset {
    const FORMAT: &str = "parts";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        let part = |arrays: &[Array]| Ok((arrays[0].text(), Mesh::from_arrays(&arrays[1..])?));
        Ok(Self::of_meshes(arrays.chunks(3).map(part).collect::<Result<Vec<_>, String>>()?))
    }
}

/// The times, and then for each joint its name and its values.
impl FromArrays for JointTable {
    const FORMAT: &str = "joints";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        let (times, columns) = arrays.split_first().ok_or("give times and columns")?;
        let columns = columns.as_chunks().0.iter().map(|[name, values]| (name.text(), values.numbers()));
        Ok(Self::new(times.numbers(), columns.collect()))
    }
}
