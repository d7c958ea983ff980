//! Each of Relief's jobs as one call from a request to a response.
//!
//! A request's fields are the program's flags and Python's arguments, and a response's are the keys that the program
//! prints and Python's attributes. Start from a request's `new` or its default, and set fields. An input is [`Data`]: a
//! file, or something in memory. An [`Observer`] hears of warnings and progress, and can cancel.
//!
//! ```
//! use relief::geom::{Aabb, Vec3, shapes};
//! use relief_jobs::Silent;
//! use relief_jobs::gap::{GapRequest, gap};
//!
//! let plate = |z: f64| shapes::cuboid(Aabb::new(Vec3::new(0.0, 0.0, z), Vec3::new(9.0, 9.0, z + 1.0)));
//! let mut request = GapRequest::new(plate(0.0)?, plate(1.25)?);
//! request.study.cell = Some(0.5);
//! request.study.require = Some(0.2);
//! assert_eq!(gap(&request, &Silent)?.met, Some(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod adjust;
pub mod align;
pub mod articulate;
pub mod clash;
pub mod classify;
pub mod compare;
pub mod contours;
pub mod gap;
pub mod height;
pub mod hud;
pub mod info;
pub mod occlude;
pub mod render;
pub mod scan;
pub mod sense;
#[cfg(feature = "net")]
pub mod serve;
pub mod survey;
pub mod thickness;
pub mod volume;
pub mod walk;

mod data;
mod error;
mod file_name;
mod inspection;
mod job;
mod movable;
mod observer;
mod pair;
mod part_labels;
mod result;
mod scene;
mod shape;

pub use data::Data;
pub use error::{Error, Result};
use file_name::file_name;
use job::Job;
pub use observer::{Observer, Silent, Warnings};
pub use relief_io::{ErrorKind, ReadOptions, Speller};
use result::Stopwatch;
pub use result::{Bounds, CoordinateSystem};
pub use scene::Scenery;
pub use shape::MeshOrCloud;

/// What Relief's own window needs besides the jobs. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::clash::exhibit::{OVERLAP, part_color};
    pub use crate::file_name::{file_name, is_link};
    pub use crate::hud::keeper::GroundKeeper;
    pub use crate::hud::map::inset_of;
    pub use crate::job::Job;
    pub use crate::movable::{MOVED_EXTENSIONS, Movable};
    pub use crate::pair::{Pair, Setup};
    pub use crate::render::paint::has_no_overhang;
}
