//! An assembly that is prepared once and asked about many joint positions.

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::prelude::*;
use relief::assembly::{AssemblyError, ClashOptions};
use relief::motion::JointMotion;
use relief::progress::Progress;
use relief_io::{AssemblyAsset, JointTable};
use relief_jobs::clash::{Clashes, PairRules, PreparedAssembly};
use relief_jobs::{Data, Error, ReadOptions};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::call::Call;
use crate::convert::{Object, array, keys, picture};
use crate::run::{invalid, run};

#[pyclass(frozen, module = "relief3d._core")]
pub struct Assembly {
    prepared: PreparedAssembly,
    options: ClashOptions,
    read: ReadOptions,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Load {
    inputs: Vec<Data<AssemblyAsset>>,
    #[serde(flatten)]
    rules: PairRules,
    #[serde(flatten)]
    read: ReadOptions,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Check {
    joints: Option<Data<JointTable>>,
}

type Question<T> = fn(&relief::assembly::Assembly, &JointMotion, &ClashOptions, Progress) -> Result<T, AssemblyError>;

impl Assembly {
    /// The answers for an array whose rows are motions: each is `steps` rows of the free joints, one after the other.
    fn ask<T: Send>(&self, motions: &PyReadonlyArray2<f64>, steps: usize, question: Question<T>) -> PyResult<Vec<T>> {
        let assembly = self.prepared.assembly();
        let free: Vec<usize> = assembly.mechanism().free_joints().collect();
        let count = motions.shape()[0];
        let width = steps * free.len();
        if motions.shape()[1] != width || !motions.is_c_contiguous() {
            return Err(invalid("the array must be contiguous and have a value for each joint"));
        }
        let values = motions.as_slice()?.to_vec();
        run(motions.py(), |observer| {
            let answer = |nth: usize| {
                let column =
                    |slot: usize| (0..steps).map(|step| values[nth * width + step * free.len() + slot]).collect();
                let columns = free.iter().enumerate().map(|(slot, &joint)| (joint, column(slot)));
                let motion =
                    JointMotion::new(assembly.mechanism(), (0..steps).map(|step| step as f64).collect(), columns);
                crate::run::go_on(observer)?;
                Ok(question(assembly, &motion.map_err(Error::invalid)?, &self.options, &|_| !observer.is_cancelled())?)
            };
            (0..count).into_par_iter().map(answer).collect()
        })
    }
}

#[pymethods]
impl Assembly {
    #[new]
    fn new(py: Python<'_>, call: Call<Load>) -> PyResult<Self> {
        call.run(py, |Load { inputs, rules, read }, observer| {
            let prepared = PreparedAssembly::open(inputs, read, observer)?;
            Ok(Self { options: prepared.options(rules)?, prepared, read: read.clone() })
        })
    }

    fn parts(&self) -> Vec<String> {
        self.prepared.assembly().parts().iter().map(|part| part.name.clone()).collect()
    }

    /// The name and the limits of each free joint.
    fn joints(&self) -> Vec<(String, [f64; 2])> {
        let mechanism = self.prepared.assembly().mechanism();
        let free = mechanism.free_joints().map(|joint| &mechanism.joints()[joint]);
        free.map(|joint| (joint.name.clone(), joint.limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]))).collect()
    }

    fn check<'py>(&self, py: Python<'py>, call: Call<Check>) -> PyResult<(Object<'py>, Clashed)> {
        let clashes = call.run(py, |Check { joints }, observer| {
            let motion = self.prepared.motion(joints.as_ref(), &self.read, observer)?;
            self.prepared.check(motion, self.options.clone(), observer)
        })?;
        Ok((keys(py, &clashes)?, Clashed(clashes)))
    }

    fn is_clear<'py>(&self, motions: PyReadonlyArray2<'py, f64>, steps: usize) -> PyResult<Object<'py>> {
        let answers = self.ask(&motions, steps, relief::assembly::Assembly::is_clear)?;
        array(motions.py(), answers, &motions.shape()[..1])
    }

    fn closest<'py>(&self, motions: PyReadonlyArray2<'py, f64>) -> PyResult<Object<'py>> {
        let answers = self.ask(&motions, 1, relief::assembly::Assembly::closest)?;
        array(
            motions.py(),
            answers.into_iter().map(|least| least.unwrap_or(f64::INFINITY)).collect(),
            &motions.shape()[..1],
        )
    }

    fn poses<'py>(&self, motions: PyReadonlyArray2<'py, f64>) -> PyResult<Object<'py>> {
        let answers = self.ask(&motions, 1, |assembly, motion, _, _| Ok(assembly.poses(&motion.values_at(0.0))))?;
        let shape = [answers.len(), self.prepared.assembly().parts().len(), 4, 4];
        array(motions.py(), answers.iter().flatten().flat_map(|pose| pose.matrix()).flatten().collect(), &shape)
    }
}

/// A result whose picture is drawn when it is asked for.
#[pyclass(frozen, module = "relief3d._core")]
pub struct Clashed(pub Clashes);

#[pymethods]
impl Clashed {
    fn picture<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        picture(py, &run(py, |_| self.0.picture())?)
    }
}
