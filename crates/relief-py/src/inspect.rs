//! The arrays and the picture of a fit, a comparison or a thickness map.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief_jobs::align::Aligned;
use relief_jobs::compare::Deviation;
use relief_jobs::thickness::WallThickness;

use crate::convert::{Object, array, mesh_arrays, picture};
use crate::run::{invalid, run};

/// A result that has a surface, from which arrays and a picture are made when they are asked for.
#[pyclass(frozen, module = "relief3d._core")]
pub struct Shown(pub Shows);

pub enum Shows {
    Fit(Box<Aligned>),
    Deviation(Box<Deviation>),
    Thickness(Box<WallThickness>),
}

fn unfitted() -> PyErr {
    invalid("the shapes did not fit, so there is no result; see reason")
}

#[pymethods]
impl Shown {
    fn mesh<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        match &self.0 {
            Shows::Fit(aligned) if aligned.fitted => mesh_arrays(py, &aligned.moved()),
            Shows::Fit(_) => Err(unfitted()),
            Shows::Deviation(deviation) => mesh_arrays(py, &deviation.comparison().ok_or_else(unfitted)?.mesh),
            Shows::Thickness(walls) => mesh_arrays(py, &walls.map.mesh),
        }
    }

    /// One for each vertex, or none for a fit.
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let values: &[f64] = match &self.0 {
            Shows::Fit(_) => &[],
            Shows::Deviation(deviation) => &deviation.comparison().ok_or_else(unfitted)?.deviations,
            Shows::Thickness(walls) => &walls.map.thicknesses,
        };
        array(py, values.to_vec(), &[values.len()])
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        let canvas = run(py, |_| {
            Ok(match &self.0 {
                Shows::Fit(aligned) => Some(aligned.picture()),
                Shows::Deviation(deviation) => deviation.picture(),
                Shows::Thickness(walls) => Some(walls.picture()),
            })
        })?;
        picture(py, &canvas.ok_or_else(unfitted)?)
    }
}
