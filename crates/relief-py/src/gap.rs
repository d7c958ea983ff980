//! The arrays and the picture of a gap.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief_jobs::gap::Measured;

use crate::convert::{Object, array, mesh_arrays, picture, table};
use crate::run::run;

/// A measured gap, from which arrays and pictures are made when they are asked for.
#[pyclass(frozen, module = "relief3d._core")]
pub struct Gap(pub Measured);

#[pymethods]
impl Gap {
    fn mesh<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        mesh_arrays(py, self.0.mesh())
    }

    /// For each vertex: its gap, load, mean load, time and direction.
    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let rows = run(py, |observer| self.0.vertex_gaps(observer))?.into_iter().map(|vertex| {
            let within = |value: f64| if self.0.is_within_range(vertex.gap) { value } else { f64::NAN };
            let [x, y, z] = vertex.direction.to_array().map(within);
            [within(vertex.gap), vertex.load, vertex.mean_load, within(vertex.t), x, y, z]
        });
        table(py, rows.collect())
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (shape, cells) = run(py, |_| self.0.array())?;
        array(py, cells, &shape)
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        picture(py, &run(py, |observer| self.0.full_picture(observer))?)
    }
}
