//! The arrays and the picture of a classified cloud, of contours, or of a volume.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief_jobs::classify::Classified;
use relief_jobs::contours::Contours;
use relief_jobs::volume::Volumes;

use crate::convert::{Object, array, picture, table};
use crate::run::run;

/// A surveyor's result, from which arrays and a map are made when they are asked for.
#[pyclass(frozen, module = "relief3d._core")]
pub struct Mapped(pub Maps);

pub enum Maps {
    Classes(Box<Classified>),
    Contours(Box<Contours>),
    Volumes(Box<Volumes>),
}

#[pymethods]
impl Mapped {
    /// A cloud's points and their classes; none for any other result.
    fn cloud<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let (points, classes): (&[_], &[u8]) = match &self.0 {
            Maps::Classes(classified) => (&classified.cloud.points, &classified.cloud.classes),
            _ => (&[], &[]),
        };
        Ok((
            table(py, points.iter().map(|point| point.to_array()).collect())?,
            array(py, classes.to_vec(), &[classes.len()])?,
        ))
    }

    /// Each contour as rows of x, y and z; none for any other result.
    fn lines<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let Maps::Contours(contours) = &self.0 else { return Ok(Vec::new()) };
        contours
            .traced
            .iter()
            .map(|line| table(py, line.points.iter().map(|&[x, y]| [x, y, line.elevation]).collect()))
            .collect()
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        let canvas = run(py, |_| {
            Ok(match &self.0 {
                Maps::Classes(classified) => classified.picture(),
                Maps::Contours(contours) => contours.picture(),
                Maps::Volumes(volumes) => volumes.picture(),
            })
        })?;
        picture(py, &canvas)
    }
}
