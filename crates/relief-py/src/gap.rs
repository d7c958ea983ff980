//! The gap, adjust and articulate jobs.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief::dental::Movement;
use relief::gap::AdjustOptions;
use relief::geom::{Sphere, Vec3};
use relief::motion::Carry;
use relief_jobs::articulate::ArticulateOptions;
use relief_jobs::gap::{Backend, GapOptions, Measured};

use crate::args::Args;
use crate::convert::{Object, array, keys, mesh_arrays, picture, table};
use crate::run::run;

/// A measured gap, from which arrays and pictures are made when they are asked for.
#[pyclass(frozen, module = "relief3d._core")]
pub struct Gap(Measured);

#[pymethods]
impl Gap {
    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        keys(py, &self.0)
    }

    fn mesh<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        mesh_arrays(py, self.0.mesh())
    }

    /// For each vertex: its gap, load, mean load, time and direction.
    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let rows = run(py, |observer| self.0.vertex_gaps(observer))?.into_iter().map(|vertex| {
            let within = |value: f64| if self.0.is_within_range(vertex.gap) { value } else { f64::NAN };
            let [x, y, z] = vertex.direction.to_array().map(within);
            [within(vertex.gap), vertex.load, vertex.mean_load, within(vertex.t), x, y, z]
        });
        table(py, rows.collect())
    }

    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (shape, cells) = run(py, |_| self.0.array())?;
        array(py, cells, &shape)
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        picture(py, &run(py, |observer| self.0.full_picture(observer))?)
    }
}

fn gap_options(args: &Args, [fixed, moving]: [&str; 2]) -> PyResult<GapOptions> {
    let mut options = GapOptions::new(args.source(fixed)?, args.source(moving)?);
    let study = &mut options.study;
    (options.motion, study.motion) = args.motion()?;
    (study.direction, study.forward) = (args.vector("direction")?, args.vector("forward")?);
    (study.cell, study.range, study.contact) = (args.get("cell")?, args.get("range")?, args.get("contact")?);
    study.carry = args.choice("carry", &[("fixed", Carry::Fixed), ("moving", Carry::Moving)])?.unwrap_or_default();
    args.set("projections", &mut study.projections)?;
    args.set("cone", &mut study.cone)?;
    args.set("exact", &mut study.exact)?;
    args.set("poses_as_given", &mut study.poses_as_given)?;
    let backends = [("cpu", Backend::Cpu), ("gpu", Backend::Gpu), ("auto", Backend::Auto)];
    options.backend = args.choice("backend", &backends)?.unwrap_or_default();
    (options.require, options.unit_name) = (args.get("require")?, args.get("unit_name")?);
    (options.outputs, options.read) = (args.outputs()?, args.read_options()?);
    Ok(options)
}

#[pyfunction]
pub fn gap(py: Python<'_>, args: Args) -> PyResult<Gap> {
    let options = gap_options(&args, ["fixed", "moving"])?;
    args.finish()?;
    run(py, |observer| relief_jobs::gap::gap(&options, observer)).map(Gap)
}

#[pyfunction]
pub fn adjust<'py>(py: Python<'py>, args: Args) -> PyResult<(Object<'py>, Gap, Gap)> {
    let (options, mut limits) = (gap_options(&args, ["part", "opposing"])?, AdjustOptions::default());
    (limits.blend, limits.max_move) = (args.get("blend")?, args.get("max_move")?);
    (limits.max_load, limits.lattice) = (args.get("max_load")?, args.get("lattice")?);
    limits.within = args.get::<[f64; 4]>("within")?.map(|[x, y, z, radius]| Sphere::new(Vec3::new(x, y, z), radius));
    args.set("clearance", &mut limits.clearance)?;
    args.set("min_thickness", &mut limits.min_thickness)?;
    args.finish()?;
    let adjusted = run(py, |observer| relief_jobs::adjust::adjust(&options, &limits, observer))?;
    Ok((keys(py, &adjusted)?, Gap(adjusted.before), Gap(adjusted.after)))
}

#[pyfunction]
pub fn articulate<'py>(py: Python<'py>, args: Args) -> PyResult<(Object<'py>, Object<'py>)> {
    use Movement::{All, Chew, Left, Protrusion, Right};

    let mut options = ArticulateOptions::new(args.source("upper")?, args.source("lower")?);
    let movements = [("protrusion", Protrusion), ("left", Left), ("right", Right), ("chew", Chew), ("all", All)];
    let jaw = &mut options.articulator;
    jaw.movement = args.choice("movement", &movements)?.unwrap_or_default();
    (jaw.distance, jaw.width) = (args.get("distance")?, args.get("width")?);
    (jaw.hinge, jaw.forward, jaw.direction) =
        (args.vector("hinge")?, args.vector("forward")?, args.vector("direction")?);
    args.set("condylar", &mut jaw.condylar)?;
    args.set("bennett", &mut jaw.bennett)?;
    args.set("side_shift", &mut jaw.side_shift)?;
    args.set("loops", &mut jaw.loops)?;
    (options.outputs, options.read) = (args.outputs()?, args.read_options()?);
    args.finish()?;
    let done = run(py, |observer| relief_jobs::articulate::articulate(&options, observer))?;
    let rows = done.motion.times().iter().zip(done.motion.poses()).map(|(&t, pose)| {
        let ([x, y, z], [qx, qy, qz, qw]) = (pose.translation.to_array(), pose.rotation.quaternion());
        [t, x, y, z, qx, qy, qz, qw]
    });
    Ok((keys(py, &done)?, table(py, rows.collect())?))
}
