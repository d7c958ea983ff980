//! Inspection: how one surface deviates from another, and how thick a part's walls are.
//!
//! ```
//! use relief::geom::{Aabb, Vec3, shapes};
//! use relief::inspect::{CompareOptions, compare, wall_thickness};
//!
//! let design = shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::new(9.0, 9.0, 2.0)))?;
//! let made = shapes::cuboid(Aabb::new(Vec3::ZERO, Vec3::new(9.0, 9.0, 2.1)))?;
//! assert!((compare(&design, &made, &CompareOptions::default(), &|_| true)?.figures.max - 0.1).abs() < 1e-9);
//! assert!((wall_thickness(&made, None, &|_| true)?.least - 2.1).abs() < 1e-9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod between;
mod clouds;
mod comparison;
mod cubes;
mod deviation;
mod far_sides;
mod figures;
mod matching;
mod pits;
mod points;
mod regions;
mod shafts;
mod skins;
mod solids;
mod soundings;
mod strays;
mod survey;
mod sweeps;
#[cfg(test)]
mod tests;
mod walls;

pub use comparison::{CompareOptions, Compared, Comparison, compare};
pub use figures::{ChangedRegion, DeviationFigures};
pub use walls::{ThinRegion, WallMap, wall_thickness};

use crate::progress::Stopped;
use crate::query::PrepareError;

/// Why a surface could not be inspected.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum InspectError {
    /// The mesh, which this names, cannot be measured.
    #[error("{0}: {1}")]
    Mesh(&'static str, PrepareError),
    /// The option with this name makes no sense.
    #[error("`{0}` must be a finite length above zero")]
    Length(&'static str),
    /// The two surfaces have no place in common.
    #[error("the other surface covers nothing of the reference; if they are not in place, add `align`")]
    NothingCovered,
    /// Two open surfaces face opposite ways, and nothing tells which is right.
    #[error(
        "the two surfaces face opposite ways, so loss cannot be told from gain; \
         turn the one that is inside out with `flip=reference` or `flip=other`"
    )]
    OppositeSides,
    /// The part has no inside.
    #[error("the part is open, so it has no walls to measure; give a closed mesh")]
    Open,
    /// No ray counts.
    #[error("no wall was found: no two faces lie opposite each other, to within 45°")]
    NoWall,
    /// The sphere holds no surface.
    #[error("`within` holds no surface of the part; give its centre in the part's coordinates")]
    NothingWithin,
    /// The progress callback asked to stop.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}
