//! A k-d tree for each tile of the plane. Small trees are shallow, and rebalancing one cannot stall a live scan.

use std::collections::BTreeMap;

use super::hash_grid::{cell_of, cells_near};
use super::kd_tree::KdTree;
use crate::geom::Vec3;

/// The side of a tile. Much smaller, and most searches ask several trees; much larger, and each is deep.
const TILE_IN_REACHES: f64 = 16.0;

/// Finds the nearest of points that keep arriving, within a fixed reach.
#[derive(Clone, Debug)]
pub(crate) struct TiledKdTree {
    reach: f64,
    trees: BTreeMap<[u64; 2], KdTree>,
}

impl TiledKdTree {
    pub fn new(reach: f64) -> Self {
        Self { reach, trees: BTreeMap::new() }
    }

    fn tiles_per_unit(&self) -> f64 {
        1.0 / (TILE_IN_REACHES * self.reach)
    }

    pub fn insert(&mut self, point: Vec3) {
        let tile = point.xy().map(|value| cell_of(value * self.tiles_per_unit()));
        self.trees.entry(tile).or_default().insert(point);
    }

    /// The nearest point within reach.
    pub fn nearest(&self, to: Vec3) -> Option<Vec3> {
        let [xs, ys] = to.xy().map(|value| cells_near(value, self.reach, self.tiles_per_unit()));
        let trees = xs.flat_map(|x| ys.clone().filter_map(move |y| self.trees.get(&[x, y])));
        let found = trees.filter_map(|tree| tree.nearest(to, self.reach));
        found.min_by(|a, b| a.distance_squared.total_cmp(&b.distance_squared)).map(|nearest| nearest.point)
    }
}
