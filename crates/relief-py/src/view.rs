//! Culling and rendering.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief_jobs::render::{self, PaintOptions, ShotOptions, ViewOptions};
use relief_jobs::{Data, ReadOptions, Scenery};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::Call;
use crate::convert::{Object, array, keys, picture};
use crate::run::run;

#[pyclass(frozen, module = "relief3d._core")]
pub struct Renderer(render::Renderer);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Load {
    inputs: Vec<Data<Scenery>>,
    #[serde(flatten)]
    paint: PaintOptions,
    #[serde(flatten)]
    read: ReadOptions,
}

#[derive(Deserialize, JsonSchema)]
struct Look {
    #[serde(flatten)]
    shot: ShotOptions,
    #[serde(flatten)]
    view: ViewOptions,
}

#[pymethods]
impl Renderer {
    #[new]
    fn new(py: Python<'_>, call: Call<Load>) -> PyResult<Self> {
        call.run(py, |Load { inputs, paint, read }, observer| render::Renderer::new(inputs, paint, read, observer))
            .map(Self)
    }

    fn triangles(&self) -> usize {
        self.0.triangles()
    }

    fn look<'py>(&self, py: Python<'py>, call: Call<Look>) -> PyResult<(Object<'py>, View)> {
        let rendered = call.run(py, |Look { shot, view }, observer| self.0.look(shot, view, observer))?;
        Ok((keys(py, &rendered)?, View(rendered)))
    }
}

#[pyclass(frozen, module = "relief3d._core")]
pub struct View(pub render::Rendered);

#[pymethods]
impl View {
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
