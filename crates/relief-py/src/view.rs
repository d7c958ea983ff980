//! Culling and rendering.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief_jobs::render;

use crate::args::Args;
use crate::convert::{Object, array, keys, picture, source};
use crate::run::run;

#[pyclass(frozen, module = "relief3d._core")]
pub struct Renderer(render::Renderer);

#[pymethods]
impl Renderer {
    #[new]
    fn new(py: Python<'_>, args: Args) -> PyResult<Self> {
        let surfaces: Vec<Object> = args.need("surfaces")?;
        let surfaces = surfaces.iter().map(|surface| source(surface, "surfaces")).collect::<PyResult<Vec<_>>>()?;
        let (read, mut palette) = (args.read_options()?, args.palette()?);
        args.set("sea_level", &mut palette.sea_level)?;
        args.finish()?;
        run(py, |observer| render::Renderer::new(&surfaces, &read, &palette, observer)).map(Self)
    }

    fn triangles(&self) -> usize {
        self.0.triangles()
    }

    fn look(&self, py: Python<'_>, args: Args) -> PyResult<View> {
        let (eye, at, view, outputs) = (args.vector("eye")?, args.vector("at")?, args.view()?, args.outputs()?);
        args.finish()?;
        run(py, |observer| self.0.look(eye, at, &view, &outputs, observer)).map(View)
    }
}

#[pyclass(frozen, module = "relief3d._core")]
pub struct View(render::View);

#[pymethods]
impl View {
    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        keys(py, self.0.result())
    }

    fn faces<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let faces: Vec<i64> = py.detach(|| self.0.faces().into_iter().map(i64::from).collect());
        let count = faces.len();
        array(py, faces, &[count])
    }

    fn depths<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (shape, depths) = run(py, |_| Ok(self.0.depths()))?;
        array(py, depths, &shape)
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        picture(py, &run(py, |_| Ok(self.0.picture()))?)
    }
}
