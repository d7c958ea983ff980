//! The steps of a survey, which `relief3d.dask` spreads over workers.

use pyo3::prelude::*;
use relief_jobs::survey::{self, SurveyRequest};

use crate::call::Call;
use crate::convert::{Object, keys};
use crate::run::invalid;

#[pyclass(frozen, module = "relief3d._core")]
pub struct Survey(Call<SurveyRequest>);

#[pymethods]
impl Survey {
    #[new]
    fn new(call: Call<SurveyRequest>) -> PyResult<Self> {
        call.request.check().map_err(invalid)?;
        Ok(Self(call))
    }

    fn settle(&self, py: Python<'_>) -> PyResult<()> {
        self.0.run(py, survey::settle)
    }

    fn gather(&self, py: Python<'_>, input: usize) -> PyResult<()> {
        self.0.run(py, |request, observer| survey::gather(request, input, observer))
    }

    fn list_gathered(&self, py: Python<'_>) -> PyResult<()> {
        self.0.run(py, |request, _| survey::list_gathered(request))
    }

    fn split(&self, py: Python<'_>, input: usize) -> PyResult<bool> {
        self.0.run(py, |request, observer| survey::split(request, input, observer))
    }

    fn lay_out(&self, py: Python<'_>) -> PyResult<Vec<[i64; 2]>> {
        self.0.run(py, |request, _| survey::lay_out(request))
    }

    fn mesh_tile(&self, py: Python<'_>, tile: [i64; 2]) -> PyResult<bool> {
        self.0.run(py, |request, observer| survey::mesh_tile(request, tile, observer))
    }

    fn measure_tile(&self, py: Python<'_>, tile: [i64; 2]) -> PyResult<()> {
        self.0.run(py, |request, observer| survey::measure_tile(request, tile, observer))
    }

    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        keys(py, &self.0.run(py, survey::finish)?)
    }
}
