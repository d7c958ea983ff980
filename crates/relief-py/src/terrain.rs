//! A terrain that grows.

use std::path::PathBuf;
use std::sync::Mutex;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use relief::geom::Vec3;
use relief_jobs::scan::{ExportOptions, ScannedTerrain, ThinningOptions};
use relief_jobs::{Bounds, CoordinateSystem, Error, ReadOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::Call;
use crate::convert::{Object, array, keys, mesh_arrays, picture, rows, table};
use crate::run::{go_on, invalid, lock, run};

/// Up to this many points are inserted on the calling thread, since waking another would take longer.
const FEW: usize = 64;
/// Points or positions between two looks for Ctrl-C.
const BLOCK: usize = 1 << 20;

#[pyclass(frozen, module = "relief3d._core")]
pub struct Terrain(Mutex<ScannedTerrain>);

impl From<ScannedTerrain> for Terrain {
    fn from(terrain: ScannedTerrain) -> Self {
        Self(Mutex::new(terrain))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Insert {
    path: PathBuf,
    #[serde(flatten)]
    read: ReadOptions,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Save {
    output: Vec<PathBuf>,
    #[serde(flatten)]
    export: ExportOptions,
    #[serde(flatten)]
    read: ReadOptions,
}

#[pymethods]
impl Terrain {
    #[new]
    fn new(call: Call<ThinningOptions>) -> PyResult<Self> {
        ScannedTerrain::new(&call.request).map(Self::from).map_err(invalid)
    }

    fn insert(&self, py: Python<'_>, points: PyReadonlyArray2<f64>) -> PyResult<usize> {
        let points: Vec<Vec3> = rows::<_, _, 3>(&points)?;
        let terrain = &mut *lock(py, &self.0);
        let scanner = terrain.scanner_mut().map_err(invalid)?;
        if points.len() <= FEW {
            return scanner.extend(&points).map_err(invalid);
        }
        run(py, |observer| {
            let extend = |block| go_on(observer).and_then(|()| scanner.extend(block).map_err(Error::invalid));
            points.chunks(BLOCK).map(extend).sum()
        })
    }

    fn insert_breakline(&self, py: Python<'_>, line: PyReadonlyArray2<f64>, tolerance: f64) -> PyResult<()> {
        let line: Vec<Vec3> = rows::<_, _, 3>(&line)?;
        let terrain = &mut *lock(py, &self.0);
        run(py, |_| terrain.scanner_mut()?.insert_breakline(&line, tolerance).map_err(Error::invalid))
    }

    fn insert_file(&self, py: Python<'_>, call: Call<Insert>) -> PyResult<usize> {
        let terrain = &mut *lock(py, &self.0);
        call.run(py, |Insert { path, read }, observer| terrain.insert_file(path, read, observer))
    }

    fn heights<'py>(&self, py: Python<'py>, xy: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let xy: Vec<[f64; 2]> = rows::<_, _, 2>(&xy)?;
        let terrain = &*lock(py, &self.0);
        let heights = run(py, |observer| {
            let mut heights = Vec::with_capacity(xy.len());
            for block in xy.chunks(BLOCK) {
                go_on(observer)?;
                heights.extend(terrain.view().heights(block).into_iter().map(|height| height.unwrap_or(f64::NAN)));
            }
            Ok(heights)
        });
        array(py, heights?, &[xy.len()])
    }

    fn normals<'py>(&self, py: Python<'py>, xy: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let xy: Vec<[f64; 2]> = rows::<_, _, 2>(&xy)?;
        let terrain = &*lock(py, &self.0);
        let normal = |&[x, y]: &[f64; 2]| terrain.view().normal(x, y).map_or([f64::NAN; 3], Vec3::to_array);
        table(py, run(py, |observer| xy.par_iter().map(|xy| go_on(observer).map(|()| normal(xy))).collect())?)
    }

    fn mesh<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let terrain = &*lock(py, &self.0);
        mesh_arrays(py, &run(py, |_| Ok(terrain.view().to_mesh()))?)
    }

    /// The number of vertices, their bounds, and the unit and origin.
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let terrain = &*lock(py, &self.0);
        let count = terrain.view().vertex_count();
        let bounds = (count > 0).then(|| Bounds::from(terrain.view().bounds()));
        keys(py, &(count, bounds, CoordinateSystem::from(&terrain.georeference)))
    }

    fn save(&self, py: Python<'_>, call: Call<Save>) -> PyResult<()> {
        let terrain = &*lock(py, &self.0);
        call.run(py, |Save { output, export, read }, observer| terrain.save(output, export, read, observer))
    }

    fn picture<'py>(&self, py: Python<'py>, call: Call<ExportOptions>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        let terrain = &*lock(py, &self.0);
        picture(py, &call.run(py, |export, _| terrain.map(export))?)
    }
}
