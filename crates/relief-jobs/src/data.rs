//! A job's inputs: files, or data in memory.
//!
//! To serde an input is a path, or a list of arrays. An array is its number of columns and the bytes of its rows, in
//! this machine's order: `u32` for faces, UTF-8 for names and `f64` for all else.
//! The schema's `format` says what the arrays must hold.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use relief::geom::{Mesh, Motion, Vec3};
use relief_io::{AssemblyAsset, Beam, JointTable, Move, motion_from_rows};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde_bytes::ByteBuf;

/// An input of a job. A path converts into it, and so does what it can hold.
#[derive(Debug)]
pub enum Data<T> {
    /// A file in any format that has such data; `-` is standard input.
    File(PathBuf),
    /// The data itself, to which no reading option applies.
    Memory(Arc<T>),
}

impl<T> Data<T> {
    /// The file, if it is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Memory(_) => None,
        }
    }
}

impl<T> Clone for Data<T> {
    fn clone(&self) -> Self {
        match self {
            Self::File(path) => Self::File(path.clone()),
            Self::Memory(data) => Self::Memory(data.clone()),
        }
    }
}

/// A file without a name, for a request whose inputs are still to be set.
impl<T> Default for Data<T> {
    fn default() -> Self {
        Self::File(PathBuf::new())
    }
}

impl<T, P: AsRef<Path> + ?Sized> From<&P> for Data<T> {
    fn from(path: &P) -> Self {
        Self::File(path.as_ref().to_owned())
    }
}

impl<T> From<PathBuf> for Data<T> {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl<T> From<OsString> for Data<T> {
    fn from(path: OsString) -> Self {
        Self::File(path.into())
    }
}

macro_rules! from_memory {
    ($($data:ty),*) => {$(
        impl From<$data> for Data<$data> {
            fn from(data: $data) -> Self {
                Self::Memory(Arc::new(data))
            }
        }
    )*};
}

from_memory!(Mesh, Motion, Vec<Vec3>, Vec<[f64; 2]>, Vec<[Vec3; 2]>, Vec<Move>, Vec<Beam>);
from_memory!(AssemblyAsset, JointTable);

/// What can be made of arrays.
pub trait FromArrays: Sized {
    /// Its name in a schema.
    const FORMAT: &str;

    /// Checks the arrays and makes it, or says what is wrong with them.
    fn from_arrays(arrays: &[Array]) -> Result<Self, String>;
}

/// The number of columns, and the rows.
#[derive(serde::Deserialize)]
pub struct Array(usize, ByteBuf);

impl Array {
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.1).into_owned()
    }

    pub(crate) fn numbers(&self) -> Vec<f64> {
        self.1.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect()
    }

    fn indices(&self) -> Vec<u32> {
        self.1.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes)).collect()
    }
}

/// The rows of a lone array that has `N` columns.
fn rows<const N: usize>(arrays: &[Array]) -> Result<Vec<[f64; N]>, String> {
    match arrays {
        [array] if array.0 == N => Ok(array.numbers().as_chunks().0.to_vec()),
        _ => Err(format!("give one array of {N} columns")),
    }
}

impl FromArrays for Mesh {
    const FORMAT: &str = "surface";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        let [_, faces @ Array(3, _)] = arrays else { return Err("give vertices, and faces of 3 columns".into()) };
        Self::new(Vec::from_arrays(&arrays[..1])?, faces.indices().as_chunks().0.to_vec())
            .map_err(|error| error.to_string())
    }
}

impl FromArrays for Motion {
    const FORMAT: &str = "motion";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        let [poses] = arrays else { return Err("give one array of poses".into()) };
        motion_from_rows(&poses.numbers(), poses.0).map_err(|error| error.to_string())
    }
}

impl FromArrays for Vec<Vec3> {
    const FORMAT: &str = "points";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        Ok(rows::<3>(arrays)?.into_iter().map(Vec3::from).collect())
    }
}

impl FromArrays for Vec<[Vec3; 2]> {
    const FORMAT: &str = "pairs";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        Ok(rows(arrays)?
            .into_iter()
            .map(|[x, y, z, moving @ ..]: [f64; 6]| [Vec3::new(x, y, z), moving.into()])
            .collect())
    }
}

impl FromArrays for Vec<[f64; 2]> {
    const FORMAT: &str = "xy";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        rows(arrays)
    }
}

/// Rows of `dt, vx, vy, jump`.
impl FromArrays for Vec<Move> {
    const FORMAT: &str = "moves";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        Ok(rows(arrays)?.into_iter().map(|[dt, vx, vy, jump]| Move::new(dt, [vx, vy], jump != 0.0)).collect())
    }
}

/// Rows of `t, x, y, z, qx, qy, qz, qw, dx, dy, dz, range`. A range that is no length above zero is no return.
impl FromArrays for Vec<Beam> {
    const FORMAT: &str = "ranges";

    fn from_arrays(arrays: &[Array]) -> Result<Self, String> {
        let beam = |(nth, [timed_pose @ .., dx, dy, dz, range]): (usize, [f64; 12])| {
            let still = motion_from_rows(&timed_pose, timed_pose.len());
            let pose = still.map_err(|error| format!("row {nth} has no pose: {}", error.cause()))?.poses()[0];
            let direction = Vec3::new(dx, dy, dz).normalized().ok_or_else(|| format!("row {nth} has no direction"))?;
            Ok(Beam::new(timed_pose[0], pose, direction, (range > 0.0 && range.is_finite()).then_some(range)))
        };
        rows(arrays)?.into_iter().enumerate().map(beam).collect()
    }
}

impl<T: FromArrays> JsonSchema for Data<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::FORMAT.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "format": T::FORMAT })
    }
}

impl<'de, T: FromArrays> Deserialize<'de> for Data<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(DataVisitor(PhantomData))
    }
}

struct DataVisitor<T>(PhantomData<T>);

impl<'de, T: FromArrays> Visitor<'de> for DataVisitor<T> {
    type Value = Data<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a path or arrays")
    }

    fn visit_str<E>(self, path: &str) -> Result<Data<T>, E> {
        Ok(path.into())
    }

    /// A name that is no UTF-8.
    #[cfg(unix)]
    fn visit_bytes<E>(self, path: &[u8]) -> Result<Data<T>, E> {
        Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, arrays: A) -> Result<Data<T>, A::Error> {
        let arrays = Vec::deserialize(de::value::SeqAccessDeserializer::new(arrays))?;
        T::from_arrays(&arrays).map(|data| Data::Memory(Arc::new(data))).map_err(de::Error::custom)
    }
}
