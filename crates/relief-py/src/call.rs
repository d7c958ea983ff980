//! Keyword arguments as a request.

use std::any::type_name;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict};
use pythonize::{depythonize, pythonize};
use relief_jobs::{Observer, Speller};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;

use crate::run::{invalid, run_spelling};

/// A request, and a speller that knows the names of its files.
pub struct Call<T> {
    pub request: T,
    speller: Speller,
}

impl<T: Sync> Call<T> {
    /// Runs `job` as [`run`](crate::run::run) does.
    pub fn run<R: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&T, &dyn Observer) -> relief_jobs::Result<R> + Send,
    ) -> PyResult<R> {
        run_spelling(py, &self.speller, |observer| job(&self.request, observer))
    }
}

/// Python makes what users have into plain values and arrays, as the request's schema asks.
impl<'py, T: DeserializeOwned + JsonSchema> FromPyObject<'_, 'py> for Call<T> {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let py = given.py();
        let plain = py.import("relief3d._inputs")?.call_method1("arguments", (given, schema::<T>(py)?))?;
        let (plain, names): (Bound<PyDict>, Vec<String>) = plain.extract()?;
        let request = depythonize(&plain).map_err(|error| blame::<T>(&plain).unwrap_or_else(|| invalid(error)))?;
        Ok(Self { request, speller: Speller::keywords().with_names(names) })
    }
}

/// The error of the first argument that is refused by itself, since serde does not name the fields of a group.
fn blame<T: DeserializeOwned>(arguments: &Bound<PyDict>) -> Option<PyErr> {
    arguments.iter().find_map(|(name, value)| {
        let alone = [(&name, value)].into_py_dict(arguments.py()).ok()?;
        let cause = depythonize::<T>(&alone).err()?.to_string().replace('`', "\"");
        Some(invalid(format!("`{name}`: {cause}")))
    })
}

fn schema<T: JsonSchema>(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    static MADE: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let made = MADE.get_or_init(py, || PyDict::new(py).unbind()).bind(py);
    if let Some(schema) = made.get_item(type_name::<T>())? {
        return Ok(schema);
    }
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let schema = pythonize(py, &settings.into_generator().into_root_schema_for::<T>())?;
    made.set_item(type_name::<T>(), &schema)?;
    Ok(schema)
}
