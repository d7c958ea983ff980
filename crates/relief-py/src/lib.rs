//! `relief3d._core`: Relief's jobs for Python. The signatures, defaults and documentation that users see are in
//! python/relief3d, which hands over keyword arguments as one dictionary and arrays as contiguous `float64`.

#![cfg(feature = "extension")]

mod args;
mod convert;
mod files;
mod gap;
mod run;
mod survey;
mod terrain;
mod view;
mod walk;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::files::{hud, info, sense};
    #[pymodule_export]
    use crate::gap::{Gap, adjust, articulate, gap};
    #[pymodule_export]
    use crate::run::set_threads;
    #[pymodule_export]
    use crate::survey::Survey;
    #[pymodule_export]
    use crate::terrain::{Terrain, height, scan};
    #[pymodule_export]
    use crate::view::{Renderer, View};
    #[pymodule_export]
    use crate::walk::{Character, World, walk};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
