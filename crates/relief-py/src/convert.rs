//! Arrays and results, to and from Python.

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief::geom::{Mesh, Motion, Vec3};
use relief_draw::Canvas;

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

fn points<'py>(py: Python<'py>, points: &[Vec3]) -> PyResult<Object<'py>> {
    table(py, points.iter().map(|point| point.to_array()).collect())
}

/// Faces as `int64`, which is what NumPy indexes with and trimesh holds.
pub fn mesh_arrays<'py>(py: Python<'py>, mesh: &Mesh) -> PyResult<(Object<'py>, Object<'py>)> {
    Ok((points(py, mesh.vertices())?, table(py, mesh.faces().iter().map(|face| face.map(i64::from)).collect())?))
}

/// The picture as rows of RGBA, and as a PNG file.
pub fn picture<'py>(py: Python<'py>, canvas: &Canvas) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
    let width = canvas.width();
    let height = canvas.height();
    let (pixels, png) = py
        .detach(|| ((0..width * height).flat_map(|at| canvas.pixel(at % width, at / width).0).collect(), canvas.png()));
    Ok((array::<u8>(py, pixels, &[height, width, 4])?, PyBytes::new(py, &png)))
}

/// Rows of `t, x, y, z, qx, qy, qz, qw`.
pub fn poses<'py>(py: Python<'py>, motion: &Motion) -> PyResult<Object<'py>> {
    let rows = motion.times().iter().zip(motion.poses()).map(|(&t, pose)| {
        let Vec3 { x, y, z } = pose.translation;
        let [qx, qy, qz, qw] = pose.rotation.quaternion();
        [t, x, y, z, qx, qy, qz, qw]
    });
    table(py, rows.collect())
}

/// A response as the dictionary that the program prints. By way of JSON's values, vectors are lists and NaN is `None`.
pub fn keys<'py>(py: Python<'py>, response: &impl serde::Serialize) -> PyResult<Object<'py>> {
    Ok(pythonize::pythonize(py, &serde_json::to_value(response).map_err(invalid)?)?)
}
