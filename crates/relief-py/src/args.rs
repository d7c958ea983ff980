//! Keyword arguments, and the groups of them that several jobs share.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use relief::geom::Vec3;
use relief::terrain::{Gradient, Palette, Thinning};
use relief_io::{DecimalMark, ReadOptions, Up};
use relief_jobs::render::ViewOptions;
use relief_jobs::scan::ExportOptions;

use crate::run::invalid;

/// Arguments by name. Each is taken once, and `None` counts as not given.
pub struct Args<'py>(Bound<'py, PyDict>);

impl<'py> FromPyObject<'_, 'py> for Args<'py> {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(given.cast::<PyDict>()?.copy()?))
    }
}

impl<'py> Args<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)? else { return Ok(None) };
        self.0.del_item(name)?;
        if value.is_none() {
            return Ok(None);
        }
        value.extract::<T>().map(Some).map_err(|error| {
            let error: PyErr = error.into();
            let message = format!("{name}: {}", error.value(self.py()));
            if error.is_instance_of::<PyTypeError>(self.py()) {
                PyTypeError::new_err(message)
            } else {
                invalid(message)
            }
        })
    }

    pub fn need<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        self.get(name)?.ok_or_else(|| PyTypeError::new_err(format!("{name} must be given")))
    }

    /// Replaces `default` if the argument is given.
    pub fn set<T: FromPyObjectOwned<'py>>(&self, name: &str, default: &mut T) -> PyResult<()> {
        self.get(name)?.into_iter().for_each(|value| *default = value);
        Ok(())
    }

    pub fn vector(&self, name: &str) -> PyResult<Option<Vec3>> {
        match self.get::<[f64; 3]>(name)?.map(Vec3::from) {
            Some(vector) if !vector.is_finite() => Err(invalid(format!("{name} must be three finite numbers"))),
            vector => Ok(vector),
        }
    }

    /// The meaning of an argument that is one of a few words.
    pub fn choice<T: Copy>(&self, name: &str, words: &[(&str, T)]) -> PyResult<Option<T>> {
        let Some(given) = self.get::<String>(name)? else { return Ok(None) };
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given)).map(|(_, meaning)| *meaning);
        let words: Vec<_> = words.iter().map(|(word, _)| *word).collect();
        found.map(Some).ok_or_else(|| invalid(format!("{name} must be one of {words:?}, not {given:?}")))
    }

    /// Refuses any argument that has not been taken.
    pub fn finish(self) -> PyResult<()> {
        match self.0.keys().iter().next() {
            Some(name) => Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
            None => Ok(()),
        }
    }

    pub fn read_options(&self) -> PyResult<ReadOptions> {
        let mut read = ReadOptions::default();
        read.up = self.choice("up", &[("y", Up::Y), ("z", Up::Z)])?.unwrap_or_default();
        read.decimal = self.choice("decimal", &[("point", DecimalMark::Point), ("comma", DecimalMark::Comma)])?;
        (read.origin, read.pixel_size, read.heights) =
            (self.get("origin")?, self.get("pixel_size")?, self.get("heights")?);
        self.set("columns", &mut read.columns)?;
        self.set("scale", &mut read.scale)?;
        self.set("classes", &mut read.classes)?;
        self.set("depth", &mut read.depth)?;
        self.set("lonlat", &mut read.lonlat)?;
        self.set("keep_noise", &mut read.keep_noise)?;
        self.set("terrain_rgb", &mut read.terrain_rgb)?;
        Ok(read)
    }

    pub fn thinning(&self) -> PyResult<Thinning> {
        let mut thinning = Thinning::default();
        (thinning.max_edge, thinning.min_height) = (self.get("max_edge")?, self.get("min_height")?);
        self.set("spacing", &mut thinning.spacing)?;
        self.set("sea_level", &mut thinning.sea_level)?;
        match (self.get("flat_spacing")?, self.get("flat_tolerance")?) {
            (Some(spacing), Some(tolerance)) => Ok(thinning.with_flat_ground(spacing, tolerance)),
            (None, None) => Ok(thinning),
            _ => Err(invalid("flat_spacing and flat_tolerance go together; give both")),
        }
    }

    pub fn palette(&self) -> PyResult<Palette> {
        let mut palette = Palette::default();
        for (name, gradient) in [("gradient", &mut palette.ground), ("water_gradient", &mut palette.water)] {
            if let Some(text) = self.get::<String>(name)? {
                *gradient = text.parse::<Gradient>().map_err(|error| invalid(format!("{name}: {error}")))?;
            }
        }
        Ok(palette)
    }

    pub fn export_options(&self) -> PyResult<ExportOptions> {
        let mut export = ExportOptions::default();
        (export.palette, export.cell, export.pixels) = (self.palette()?, self.get("cell")?, self.get("pixels")?);
        Ok(export)
    }

    pub fn view(&self) -> PyResult<ViewOptions> {
        let mut view = ViewOptions::default();
        (view.far, view.max_triangles) = (self.get("far")?, self.get("max_triangles")?);
        self.set("fov", &mut view.fov)?;
        self.set("size", &mut view.size)?;
        self.set("wireframe", &mut view.wireframe)?;
        self.set("min_pixels", &mut view.min_pixels)?;
        self.set("cull", &mut view.cull)?;
        self.set("transparent", &mut view.transparent)?;
        Ok(view)
    }

    pub fn outputs(&self) -> PyResult<Vec<std::path::PathBuf>> {
        Ok(self.get("output")?.unwrap_or_default())
    }
}
