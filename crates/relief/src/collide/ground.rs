//! The terrain of a world.

use std::sync::Arc;

use crate::geom::{Aabb, Triangle, Vec3};
use crate::terrain::{HeightGrid, Scanner, Terrain};

/// Ground with one height over each position. Unlike a mesh it is solid below: a character put under it comes up.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Ground {
    /// No ground.
    #[default]
    None,
    /// A height grid, walked on as it is drawn.
    Grid(Arc<HeightGrid>),
    /// A TIN, which may gain points between steps.
    Terrain(Box<Terrain>),
    /// A terrain that is still being scanned. Triangles that its thinning leaves out are holes.
    Scan(Box<Scanner>),
}

impl Ground {
    /// The height at (x, y), or `None` where there is no ground.
    #[inline]
    pub fn height(&self, x: f64, y: f64) -> Option<f64> {
        match self {
            Self::None => None,
            Self::Grid(grid) => grid.triangle_height(x, y),
            Self::Terrain(terrain) => terrain.height(x, y),
            Self::Scan(scanner) => {
                let terrain = scanner.terrain();
                let triangle = terrain.triangle(terrain.triangle_at(x, y)?)?;
                terrain.height(x, y).filter(|_| scanner.thinning().keeps(&triangle))
            }
        }
    }

    /// The upward unit normal at (x, y), or `None` beyond the outline.
    pub fn normal(&self, x: f64, y: f64) -> Option<Vec3> {
        match self {
            Self::Grid(grid) => grid.normal(x, y),
            _ => self.mesh()?.normal(x, y),
        }
    }

    /// The least box around it.
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Grid(grid) => grid.bounds(),
            _ => self.mesh().map_or(Aabb::EMPTY, Terrain::bounds),
        }
    }

    fn mesh(&self) -> Option<&Terrain> {
        match self {
            Self::None | Self::Grid(_) => None,
            Self::Terrain(terrain) => Some(terrain),
            Self::Scan(scanner) => Some(scanner.terrain()),
        }
    }

    /// Visits at least the triangles that reach into `region`.
    #[inline]
    pub(super) fn triangles_in(&self, region: Aabb, mut visit: impl FnMut(Triangle)) {
        if let Self::Grid(grid) = self {
            grid.triangles_in(region).for_each(visit);
        } else if let Some(terrain) = self.mesh() {
            let mut found = Vec::new();
            terrain.triangles_touching(region, &mut found);
            for triangle in found.into_iter().filter_map(|id| terrain.triangle(id)) {
                if !matches!(self, Self::Scan(scanner) if !scanner.thinning().keeps(&triangle)) {
                    visit(triangle);
                }
            }
        }
    }
}

impl From<HeightGrid> for Ground {
    fn from(grid: HeightGrid) -> Self {
        Self::Grid(Arc::new(grid))
    }
}

impl From<Terrain> for Ground {
    fn from(terrain: Terrain) -> Self {
        Self::Terrain(Box::new(terrain))
    }
}

impl From<Scanner> for Ground {
    fn from(scanner: Scanner) -> Self {
        Self::Scan(Box::new(scanner))
    }
}
