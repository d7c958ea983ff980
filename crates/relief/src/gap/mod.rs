//! How much room is left between two surfaces: distance maps, contacts, load, adjustment and the articulator.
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
mod articulate;
mod closest;
mod contacts;
mod exact;
mod facing;
mod frame;
mod least;
mod line;
mod map;
mod measure;
mod options;
mod outline;
mod pairs;
mod part;
mod path;
mod pieces;
mod section;
mod sets;
mod spans;
mod study;
#[cfg(test)]
mod tests;
mod vertices;

pub use adjust::{AdjustOptions, Adjustment, Hindrance, Limit};
pub use articulate::{Articulation, ArticulatorOptions, Movement, articulate};
pub use contacts::Contact;
pub use frame::Frame;
pub use map::{DistanceMap, LiveMap, Moment, Sample, backend};
pub use measure::{Area, Balance, Gap};
pub use options::{Carry, GapError, GapOptions, Progress, Settings};
pub use part::Part;
pub use section::Section;
pub use study::{Maps, Study};
pub use vertices::VertexGap;
