//! The steps of a survey, which `relief3d.dask` spreads over workers.

use pyo3::prelude::*;
use relief_jobs::survey::{self, SurveyOptions};

use crate::args::Args;
use crate::convert::{Object, keys};
use crate::run::run;

#[pyclass(frozen, module = "relief3d._core")]
pub struct Survey(SurveyOptions);

#[pymethods]
impl Survey {
    #[new]
    fn new(args: Args) -> PyResult<Self> {
        let mut options = SurveyOptions::default();
        (options.inputs, options.folder, options.read) =
            (args.need("inputs")?, args.need("folder")?, args.read_options()?);
        (options.thinning, options.palette) = (args.thinning()?, args.palette()?);
        (options.tile, options.cell) = (args.get("tile")?, args.get("cell")?);
        args.finish().map(|()| Self(options))
    }

    fn settle(&self, py: Python<'_>) -> PyResult<()> {
        run(py, |observer| survey::settle(&self.0, observer))
    }

    fn split(&self, py: Python<'_>, input: usize) -> PyResult<bool> {
        run(py, |observer| survey::split(&self.0, input, observer))
    }

    fn lay_out(&self, py: Python<'_>) -> PyResult<Vec<[i64; 2]>> {
        run(py, |_| survey::lay_out(&self.0))
    }

    fn mesh_tile(&self, py: Python<'_>, place: [i64; 2]) -> PyResult<bool> {
        run(py, |observer| survey::mesh_tile(&self.0, place, observer))
    }

    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        keys(py, &run(py, |observer| survey::finish(&self.0, observer))?)
    }
}
