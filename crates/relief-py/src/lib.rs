//! `relief3d._core`: Relief's jobs for Python. What users see is in python/relief3d, which hands over keyword
//! arguments as one dictionary. That becomes a job's request by serde.

#![cfg(feature = "extension")]

mod assembly;
mod call;
mod convert;
mod flight;
mod gap;
mod inspect;
mod jobs;
mod mapped;
mod run;
mod survey;
mod terrain;
mod view;
mod walk;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::assembly::{Assembly, Clashed};
    #[pymodule_export]
    use crate::flight::Flight;
    #[pymodule_export]
    use crate::gap::Gap;
    #[pymodule_export]
    use crate::inspect::Shown;
    #[pymodule_export]
    use crate::jobs::run;
    #[pymodule_export]
    use crate::mapped::Mapped;
    #[pymodule_export]
    use crate::run::set_threads;
    #[pymodule_export]
    use crate::survey::Survey;
    #[pymodule_export]
    use crate::terrain::Terrain;
    #[pymodule_export]
    use crate::view::{Renderer, View};
    #[pymodule_export]
    use crate::walk::{Character, NavMesh, World};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
