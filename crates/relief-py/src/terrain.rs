//! The terrain, and the scan and height jobs.

use std::path::PathBuf;
use std::sync::Mutex;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use relief::geom::Vec3;
use relief::index::Bvh;
use relief::terrain::Scanner;
use relief_io::Georeference;
use relief_jobs::gap::Source;
use relief_jobs::height::{Ground, HeightOptions, Interpolation};
use relief_jobs::scan::{self as job, ScanOptions};
use relief_jobs::{Bounds, Error, Job, Observer, Place};

use crate::args::Args;
use crate::convert::{Object, array, keys, mesh_arrays, picture, rows, table};
use crate::run::{go_on, invalid, lock, run};

/// Up to this many points are inserted on the calling thread, since waking another would take longer.
const FEW: usize = 64;
/// Points or places between two looks for Ctrl-C.
const BLOCK: usize = 1 << 20;

#[pyclass(frozen, module = "relief3d._core")]
pub struct Terrain(Mutex<(Scanner, Georeference)>);

fn in_blocks(
    places: &[[f64; 2]],
    observer: &dyn Observer,
    heights: impl Fn(&[[f64; 2]]) -> Vec<Option<f64>>,
) -> relief_jobs::Result<Vec<f64>> {
    let mut all = Vec::with_capacity(places.len());
    for block in places.chunks(BLOCK) {
        go_on(observer)?;
        all.extend(heights(block).into_iter().map(|height| height.unwrap_or(f64::NAN)));
    }
    Ok(all)
}

#[pymethods]
impl Terrain {
    #[new]
    fn new(args: Args) -> PyResult<Self> {
        let scanner = Scanner::new(args.thinning()?).map_err(invalid)?;
        args.finish().map(|()| Self(Mutex::new((scanner, Georeference::default()))))
    }

    fn insert(&self, py: Python<'_>, points: PyReadonlyArray2<f64>) -> PyResult<usize> {
        let points: Vec<Vec3> = rows::<_, _, 3>(&points)?;
        let (scanner, _) = &mut *lock(py, &self.0);
        if points.len() <= FEW {
            return scanner.extend(&points).map_err(invalid);
        }
        run(py, |observer| {
            let extend = |block| go_on(observer).and_then(|()| scanner.extend(block).map_err(Error::invalid));
            points.chunks(BLOCK).map(extend).sum()
        })
    }

    fn insert_file(&self, py: Python<'_>, args: Args) -> PyResult<usize> {
        let (path, read): (PathBuf, _) = (args.need("path")?, args.read_options()?);
        args.finish()?;
        let (scanner, georeference) = &mut *lock(py, &self.0);
        run(py, |observer| {
            let mut job = Job::new(&read, observer)?.with_georeference(georeference.clone())?;
            let kept = job::insert(&mut job, &path, scanner);
            *georeference = job.georeference();
            kept
        })
    }

    fn heights<'py>(&self, py: Python<'py>, places: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let places: Vec<[f64; 2]> = rows::<_, _, 2>(&places)?;
        let (scanner, _) = &*lock(py, &self.0);
        array(py, run(py, |observer| in_blocks(&places, observer, |block| scanner.heights(block)))?, &[places.len()])
    }

    fn normals<'py>(&self, py: Python<'py>, places: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let places: Vec<[f64; 2]> = rows::<_, _, 2>(&places)?;
        let (scanner, _) = &*lock(py, &self.0);
        let normal = |&[x, y]: &[f64; 2]| scanner.normal(x, y).map_or([f64::NAN; 3], Vec3::to_array);
        table(py, run(py, |observer| places.par_iter().map(|place| go_on(observer).map(|()| normal(place))).collect())?)
    }

    fn mesh<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let (scanner, _) = &*lock(py, &self.0);
        mesh_arrays(py, &run(py, |_| Ok(scanner.to_mesh()))?)
    }

    /// The number of vertices, their bounds, and the unit and origin.
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (scanner, georeference) = &*lock(py, &self.0);
        let (count, bounds) = (scanner.terrain().vertex_count(), scanner.terrain().bounds());
        keys(py, &(count, (count > 0).then(|| Bounds::from(bounds)), Place::from(georeference)))
    }

    fn save(&self, py: Python<'_>, args: Args) -> PyResult<()> {
        let (outputs, export, read) = (args.outputs()?, args.export_options()?, args.read_options()?);
        args.finish()?;
        let (scanner, georeference) = &*lock(py, &self.0);
        run(py, |observer| {
            job::save(
                &mut Job::new(&read, observer)?.with_georeference(georeference.clone())?,
                &outputs,
                scanner,
                &export,
            )
        })
    }

    fn picture<'py>(&self, py: Python<'py>, args: Args) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        let export = args.export_options()?;
        args.finish()?;
        let (scanner, georeference) = &*lock(py, &self.0);
        picture(py, &run(py, |_| job::map(scanner, georeference, &export))?)
    }
}

#[pyfunction]
pub fn scan<'py>(py: Python<'py>, args: Args) -> PyResult<(Object<'py>, Terrain)> {
    let mut options = ScanOptions::default();
    (options.inputs, options.outputs, options.read) = (args.need("inputs")?, args.outputs()?, args.read_options()?);
    (options.thinning, options.export) = (args.thinning()?, args.export_options()?);
    args.finish()?;
    let scan = run(py, |observer| job::scan(&options, observer))?;
    Ok((keys(py, &scan)?, Terrain(Mutex::new((scan.scanner, scan.georeference)))))
}

#[pyfunction]
pub fn height<'py>(py: Python<'py>, args: Args) -> PyResult<Object<'py>> {
    let (terrain, points): (_, Object) = (args.source("terrain")?, args.need("points")?);
    let mut options = HeightOptions::default();
    let ways = [("bilinear", Interpolation::Bilinear), ("triangle", Interpolation::Triangle)];
    (options.read, options.thinning) = (args.read_options()?, args.thinning()?);
    options.interpolate = args.choice("interpolate", &ways)?.unwrap_or_default();
    args.finish()?;
    let heights = if let Ok(places) = points.extract::<PyReadonlyArray2<f64>>() {
        let places: Vec<[f64; 2]> = rows::<_, _, 2>(&places)?;
        run(py, |observer| {
            let ground = match terrain {
                Source::Mesh(mesh) => Ground::Mesh(Box::new(Bvh::new(std::sync::Arc::unwrap_or_clone(mesh)))),
                Source::File(path) => {
                    Ground::read(&mut Job::new(&options.read, observer)?, &path, options.thinning, options.interpolate)?
                }
                _ => unreachable!("an argument is a mesh or a file"),
            };
            in_blocks(&places, observer, |block| ground.heights(block))
        })?
    } else {
        let Source::File(path) = terrain else { return Err(invalid("points can be a file only if terrain is one")) };
        (options.terrain, options.points) = (path, points.extract()?);
        run(py, |observer| relief_jobs::height::height(&options, observer))?
            .points
            .iter()
            .map(|point| point[2])
            .collect()
    };
    let count = heights.len();
    array(py, heights, &[count])
}
