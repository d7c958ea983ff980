//! Each job by its name.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use relief_jobs::{Observer, adjust, articulate, gap, height, hud, info, render, scan, sense, walk};
use relief_jobs::{align, clash, compare, occlude, thickness};
use relief_jobs::{classify, contours, volume};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::assembly::Clashed;
use crate::call::Call;
use crate::convert::{Object, array, keys, mesh_arrays, poses, table};
use crate::gap::Gap;
use crate::inspect::{Shown, Shows};
use crate::mapped::{Mapped, Maps};
use crate::run::invalid;
use crate::terrain::Terrain;
use crate::view::View;

/// Runs a job, and returns the arguments of its result's class: the response's keys, and then what it holds besides.
#[pyfunction]
pub fn run<'py>(py: Python<'py>, name: &str, arguments: &Object<'py>) -> PyResult<Object<'py>> {
    match name {
        "info" => (keys(py, &call(arguments, info::info)?)?,).into_bound_py_any(py),
        "hud" => (keys(py, &call(arguments, hud::hud)?)?,).into_bound_py_any(py),
        "sense" => {
            let sensed = call(arguments, |request, observer| sense::sense(request, None, observer))?;
            (keys(py, &sensed)?,).into_bound_py_any(py)
        }
        "scan" => {
            let scanned = call(arguments, scan::scan)?;
            (keys(py, &scanned)?, Terrain::from(scanned.terrain)).into_bound_py_any(py)
        }
        "height" => {
            let points = call(arguments, height::height)?.points;
            array(py, points.iter().map(|&[_, _, z]| z).collect(), &[points.len()])
        }
        "check" => (keys(py, &call(arguments, height::height)?)?,).into_bound_py_any(py),
        "classify" => {
            let classified = call(arguments, classify::classify)?;
            (keys(py, &classified)?, Mapped(Maps::Classes(classified.into()))).into_bound_py_any(py)
        }
        "contours" => {
            let traced = call(arguments, contours::contours)?;
            (keys(py, &traced)?, Mapped(Maps::Contours(traced.into()))).into_bound_py_any(py)
        }
        "volume" => {
            let volumes = call(arguments, volume::volume)?;
            (keys(py, &volumes)?, Mapped(Maps::Volumes(volumes.into()))).into_bound_py_any(py)
        }
        "gap" => {
            let measured = call(arguments, gap::gap)?;
            (keys(py, &measured)?, Gap(measured)).into_bound_py_any(py)
        }
        "adjust" => {
            let adjusted = call(arguments, adjust::adjust)?;
            let own = keys(py, &adjusted)?;
            let before = (keys(py, &adjusted.before)?, Gap(adjusted.before));
            let after = (keys(py, &adjusted.after)?, Gap(adjusted.after));
            (own, before, after).into_bound_py_any(py)
        }
        "articulate" => {
            let articulated = call(arguments, articulate::articulate)?;
            (keys(py, &articulated)?, poses(py, &articulated.motion)?).into_bound_py_any(py)
        }
        "clash" => {
            let clashes = call(arguments, clash::clash)?;
            (keys(py, &clashes)?, Clashed(clashes)).into_bound_py_any(py)
        }
        "align" => {
            let aligned = call(arguments, align::align)?;
            (keys(py, &aligned)?, Shown(Shows::Fit(aligned.into()))).into_bound_py_any(py)
        }
        "occlude" => {
            let occluded = call(arguments, occlude::occlude)?;
            let own = keys(py, &occluded)?;
            let gap = occluded.gap.map(|gap| keys(py, &gap).map(|keys| (keys, Gap(gap)))).transpose()?;
            (own, mesh_arrays(py, &occluded.lower)?, gap).into_bound_py_any(py)
        }
        "compare" => {
            let deviation = call(arguments, compare::compare)?;
            (keys(py, &deviation)?, Shown(Shows::Deviation(deviation.into()))).into_bound_py_any(py)
        }
        "thickness" => {
            let walls = call(arguments, thickness::thickness)?;
            (keys(py, &walls)?, Shown(Shows::Thickness(walls.into()))).into_bound_py_any(py)
        }
        "render" => {
            let rendered = call(arguments, render::render)?;
            (keys(py, &rendered)?, View(rendered)).into_bound_py_any(py)
        }
        "walk" => {
            let walked = call(arguments, walk::walk)?;
            (keys(py, &walked)?, table(py, walked.track)?).into_bound_py_any(py)
        }
        _ => Err(invalid(format!("there is no job called {name:?}"))),
    }
}

fn call<Request: DeserializeOwned + JsonSchema + Sync, Response: Send>(
    arguments: &Object,
    job: impl FnOnce(&Request, &dyn Observer) -> relief_jobs::Result<Response> + Send,
) -> PyResult<Response> {
    arguments.extract::<Call<Request>>()?.run(arguments.py(), job)
}
