//! The rules by which a scanner thins its points.

use super::delaunay::{Keep, TerrainError, edges_within};
use super::predicates::LARGEST;
use crate::geom::Triangle;

/// How a [`Scanner`](super::Scanner) thins its points. By default it keeps every one that has an x and y of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Thinning {
    /// A point is dropped if a kept one is this close or closer, in 3D. Too large, and ridges and ditches are lost.
    pub spacing: f64,
    /// On flat ground a point is also dropped if a kept one is this close or closer. 0 turns the rule off.
    pub flat_spacing: f64,
    /// Ground is flat where a point is at most this far above or below the mesh so far; outside the mesh, the nearest
    /// kept point. Below the scanner's noise nothing counts as flat; too large, and kerbs and banks are smoothed away.
    pub flat_tolerance: f64,
    /// The waterline. The flat-ground rule never drops a point in favour of ground on its other side.
    pub sea_level: f64,
    /// Lower points are raised to this height before anything else.
    pub min_height: Option<f64>,
    /// [`Scanner::to_mesh`](super::Scanner::to_mesh) leaves out triangles with a longer edge in plan, so that gaps
    /// in the data stay gaps.
    pub max_edge: Option<f64>,
    /// Which height stays, of points with equal x and y. By default the first, until
    /// [`Scanner::set_keep`](super::Scanner::set_keep) is called.
    pub keep: Option<Keep>,
}

impl Thinning {
    /// With this [`spacing`](Self::spacing).
    pub fn with_spacing(self, spacing: f64) -> Self {
        Self { spacing, ..self }
    }

    /// With this [`flat_spacing`](Self::flat_spacing) and [`flat_tolerance`](Self::flat_tolerance).
    pub fn with_flat_ground(self, flat_spacing: f64, flat_tolerance: f64) -> Self {
        Self { flat_spacing, flat_tolerance, ..self }
    }

    /// With this [`sea_level`](Self::sea_level).
    pub fn with_sea_level(self, sea_level: f64) -> Self {
        Self { sea_level, ..self }
    }

    /// With this [`min_height`](Self::min_height).
    pub fn with_min_height(self, min_height: f64) -> Self {
        Self { min_height: Some(min_height), ..self }
    }

    /// With this [`max_edge`](Self::max_edge).
    pub fn with_max_edge(self, max_edge: f64) -> Self {
        Self { max_edge: Some(max_edge), ..self }
    }

    /// With this [`keep`](Self::keep).
    pub fn with_keep(self, keep: Keep) -> Self {
        Self { keep: Some(keep), ..self }
    }

    /// Whether [`max_edge`](Self::max_edge) lets this triangle stay.
    pub fn keeps(&self, triangle: &Triangle) -> bool {
        self.max_edge.is_none_or(|limit| edges_within(triangle, limit))
    }

    pub(super) fn check(&self) -> Result<(), TerrainError> {
        let length = ("0 or more", 0.0);
        let height = ("a finite height", -LARGEST);
        let settings = [
            ("spacing", self.spacing, length),
            ("flat_spacing", self.flat_spacing, length),
            ("flat_tolerance", self.flat_tolerance, length),
            ("sea_level", self.sea_level, height),
            ("min_height", self.min_height.unwrap_or(0.0), height),
            ("max_edge", self.max_edge.unwrap_or(1.0), ("more than 0", f64::MIN_POSITIVE)),
        ];
        match settings.into_iter().find(|(_, value, (_, least))| !(*least..=LARGEST).contains(value)) {
            Some((name, value, (expected, _))) => Err(TerrainError::BadSetting { name, expected, value }),
            None => Ok(()),
        }
    }
}
