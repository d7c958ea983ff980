//! How much room is left between two surfaces: distance maps, contacts, load and adjustment.
//!
//! ```
//! use relief::gap::{GapOptions, Part, Study};
//! use relief::geom::{Aabb, Vec3, shapes};
//!
//! let floor = shapes::cuboid(Aabb::new(Vec3::new(-5.0, -5.0, -1.0), Vec3::new(5.0, 5.0, 0.0)))?;
//! let ball = shapes::sphere(Vec3::new(0.0, 0.0, 2.05), 2.0, 32)?;
//! let options = GapOptions::default().with_direction(Vec3::Z).with_lengths(0.05, 0.8, 0.1);
//! let (_maps, gap) = Study::new(Part::new(&floor)?, Part::new(&ball)?, &options)?.run()?;
//! assert!((gap.min_gap.unwrap() - 0.05).abs() < 1e-9);
//! assert_eq!(gap.contacts.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Along a line from the fixed part toward the moving one, each body is a list of spans, endless behind an open
//! surface. A fixed span `[a, b]` pairs with a moving span `[c, d]` if `b` and `c` lie on surfaces and `d > a`, and
//! their gap is the greater of `c − b` and `a − d`. A span wholly inside an endless one pairs with it only if that
//! belongs to a terrain. A line takes its least gap.

mod adjust;
mod carry;
mod cell;
mod contacts;
mod direction;
mod directional;
mod display;
mod facing;
mod frame;
pub(crate) mod line;
mod map;
mod measure;
pub(crate) mod options;
pub(crate) mod overlaps;
mod part;
mod polygon;
mod section;
mod spans;
mod study;
mod surface_samples;
#[cfg(test)]
mod tests;
mod vertices;

pub use adjust::{AdjustOptions, Adjustment, Limit, Unresolved};
pub(crate) use cell::cell_for_sizes;
pub use contacts::Contact;
pub(crate) use facing::face_open_parts;
pub use frame::MapFrame;
#[doc(hidden)]
pub use map::protocol;
pub use map::{CpuMaps, DistanceMap, LiveMap, MapBackend, Maps, Moment, Sample};
pub use measure::{Area, Gap};
pub use options::{GapError, GapOptions, Settings};
pub use part::Part;
pub use section::Section;
pub use study::Study;
pub use vertices::VertexGap;
