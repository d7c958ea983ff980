//! The jobs that go from files to files: info, sense and hud.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use relief_jobs::hud::HudOptions;
use relief_jobs::sense::SenseOptions;

use crate::args::Args;
use crate::convert::{Object, keys};
use crate::run::run;

#[pyfunction]
pub fn info<'py>(py: Python<'py>, args: Args) -> PyResult<Object<'py>> {
    let (file, read): (PathBuf, _) = (args.need("file")?, args.read_options()?);
    args.finish()?;
    keys(py, &run(py, |observer| relief_jobs::info::info(&file, &read, observer))?)
}

#[pyfunction]
pub fn sense<'py>(py: Python<'py>, args: Args) -> PyResult<Object<'py>> {
    let mut options = SenseOptions::new(args.need::<PathBuf>("terrain")?, args.need::<PathBuf>("path")?);
    (options.outputs, options.read) = (args.outputs()?, args.read_options()?);
    (options.range, options.rate) = (args.get("range")?, args.get("rate")?);
    args.set("beams", &mut options.beams)?;
    args.set("spread", &mut options.spread)?;
    args.set("pitch", &mut options.pitch)?;
    args.set("scanning", &mut options.scanning)?;
    args.set("noise", &mut options.noise)?;
    args.set("seed", &mut options.seed)?;
    args.finish()?;
    keys(py, &run(py, |observer| relief_jobs::sense::sense(&options, None, observer))?)
}

#[pyfunction]
pub fn hud<'py>(py: Python<'py>, args: Args) -> PyResult<Object<'py>> {
    let mut options = HudOptions::new(args.need::<PathBuf>("source")?);
    (options.outputs, options.read) = (args.outputs()?, args.read_options()?);
    (options.resume, options.idle_exit) = (args.get("resume")?, args.get("idle_exit")?);
    let sensors: BTreeMap<u8, [f64; 3]> = args.get("sensor")?.unwrap_or_default();
    options.sensors = sensors.into_iter().map(|(id, place)| (id, place.into())).collect();
    (options.display.eye, options.display.at) = (args.vector("eye")?, args.vector("at")?);
    (options.display.view, options.flight.thinning) = (args.view()?, args.thinning()?);
    args.set("fps", &mut options.fps)?;
    args.set("caution", &mut options.flight.caution)?;
    args.set("warning", &mut options.flight.warning)?;
    args.set("margin", &mut options.flight.margin)?;
    args.finish()?;
    keys(py, &run(py, |observer| relief_jobs::hud::hud(&options, observer))?)
}
