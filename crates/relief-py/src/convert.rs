//! Arrays and results, to and from Python.

use std::fmt::Write;
use std::io::Cursor;
use std::path::PathBuf;

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyTuple};
use relief::geom::{Mesh, Motion, Vec3};
use relief_draw::Canvas;
use relief_io::{ReadOptions, Reader};
use relief_jobs::gap::Source;
use serde_json::Value;

use crate::args::Args;
use crate::run::invalid;

pub type Object<'py> = Bound<'py, PyAny>;

/// A copy of an array's rows, which no other Python thread can change while the GIL is released.
pub fn rows<T: Element + Copy, Row: From<[T; N]>, const N: usize>(array: &PyReadonlyArray2<T>) -> PyResult<Vec<Row>> {
    if array.shape()[1] != N || !array.is_c_contiguous() {
        return Err(invalid(format!("the array must be contiguous and have {N} columns")));
    }
    Ok(array.as_slice()?.as_chunks().0.iter().map(|&row| row.into()).collect())
}

pub fn array<'py, T: Element>(py: Python<'py>, values: Vec<T>, shape: &[usize]) -> PyResult<Object<'py>> {
    Ok(PyArray1::from_vec(py, values).reshape(shape)?.into_any())
}

pub fn table<T: Element, const N: usize>(py: Python<'_>, rows: Vec<[T; N]>) -> PyResult<Object<'_>> {
    let shape = [rows.len(), N];
    array(py, rows.into_flattened(), &shape)
}

pub fn points<'py>(py: Python<'py>, points: &[Vec3]) -> PyResult<Object<'py>> {
    table(py, points.iter().map(|point| point.to_array()).collect())
}

/// Faces as `int64`, which is what NumPy indexes with and trimesh holds.
pub fn mesh_arrays<'py>(py: Python<'py>, mesh: &Mesh) -> PyResult<(Object<'py>, Object<'py>)> {
    Ok((points(py, mesh.vertices())?, table(py, mesh.faces().iter().map(|face| face.map(i64::from)).collect())?))
}

/// The picture as rows of RGBA, and as a PNG file.
pub fn picture<'py>(py: Python<'py>, canvas: &Canvas) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
    let (width, height) = (canvas.width(), canvas.height());
    let (pixels, png) = py
        .detach(|| ((0..width * height).flat_map(|at| canvas.pixel(at % width, at / width).0).collect(), canvas.png()));
    Ok((array::<u8>(py, pixels, &[height, width, 4])?, PyBytes::new(py, &png)))
}

/// A path, or the vertices and faces of the argument `name`.
pub fn source(given: &Object, name: &str) -> PyResult<Source> {
    if !given.is_instance_of::<PyTuple>() {
        return Ok(Source::File(given.extract()?));
    }
    let (vertices, faces): (PyReadonlyArray2<f64>, PyReadonlyArray2<u32>) = given.extract()?;
    let mesh = Mesh::new(rows::<_, _, 3>(&vertices)?, rows::<_, _, 3>(&faces)?);
    Ok(mesh.map_err(|error| invalid(format!("{name}: {error}")))?.into())
}

impl Args<'_> {
    pub fn source(&self, name: &str) -> PyResult<Source> {
        source(&self.need(name)?, name)
    }

    /// The argument `motion`: a file, or rows that are checked and mended just as a file's are.
    pub fn motion(&self) -> PyResult<(Option<PathBuf>, Option<Motion>)> {
        let Some(given) = self.get::<Object>("motion")? else { return Ok((None, None)) };
        let Ok(poses) = given.extract::<PyReadonlyArray2<f64>>() else { return Ok((Some(given.extract()?), None)) };
        let mut text = String::new();
        for row in poses.as_slice()?.chunks(poses.shape()[1].max(1)) {
            row.iter().for_each(|value| _ = write!(text, "{value:e} "));
            text.push('\n');
        }
        let read = || Reader::new(ReadOptions::default())?.open_stream("motion", Cursor::new(text))?.motion();
        Ok((None, Some(self.py().detach(read).map_err(invalid)?.0)))
    }
}

/// A job's result as the dictionary that the program's `--json` gives.
pub fn keys<'py>(py: Python<'py>, result: &impl serde::Serialize) -> PyResult<Object<'py>> {
    object(py, &serde_json::to_value(result).map_err(invalid)?)
}

fn object<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    match value {
        Value::Null => py.None().into_bound_py_any(py),
        Value::Bool(yes) => yes.into_bound_py_any(py),
        Value::Number(number) if number.is_f64() => number.as_f64().into_bound_py_any(py),
        Value::Number(number) => number.as_i128().into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            Ok(PyList::new(py, items.iter().map(|item| object(py, item)).collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        Value::Object(fields) => {
            let dict = PyDict::new(py);
            fields.iter().try_for_each(|(key, value)| dict.set_item(key, object(py, value)?))?;
            Ok(dict.into_any())
        }
    }
}
