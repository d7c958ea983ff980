//! An incremental convex hull in plan, as Andrew's two monotone chains, each in an ordered map.
//!
//! 1. Find a point's neighbours on each chain, in the order of x and then y.
//! 2. It is outside if it has only one, or lies beyond their edge.
//! 3. To add it, remove the corners beside it that are no longer convex.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use super::delaunay::line_key;
use super::predicates::{Xy, orient};

#[derive(Clone, Debug)]
pub(super) struct Hull([Chain; 2]);

#[derive(Clone, Debug)]
struct Chain {
    corners: BTreeMap<[i64; 2], Xy>,
    /// 1 if the outside is on its left, and -1 if on its right.
    side: f64,
}

impl Default for Hull {
    fn default() -> Self {
        Self([1.0, -1.0].map(|side| Chain { corners: BTreeMap::new(), side }))
    }
}

impl Hull {
    /// Whether `xy` is outside it, and not on its outline.
    pub fn excludes(&self, xy: Xy) -> bool {
        self.0.iter().any(|chain| chain.excludes(xy))
    }

    pub fn insert(&mut self, xy: Xy) {
        self.0.iter_mut().filter(|chain| chain.excludes(xy)).for_each(|chain| chain.insert(xy));
    }
}

impl Chain {
    fn before(&self, xy: Xy) -> impl Iterator<Item = Xy> {
        self.corners.range(..line_key(xy)).rev().map(|(_, &corner)| corner)
    }

    fn after(&self, xy: Xy) -> impl Iterator<Item = Xy> {
        self.corners.range((Excluded(line_key(xy)), Unbounded)).map(|(_, &corner)| corner)
    }

    fn excludes(&self, xy: Xy) -> bool {
        let neighbours = self.before(xy).next().zip(self.after(xy).next());
        neighbours.is_none_or(|(a, b)| orient(a, b, xy) * self.side > 0.0) && !self.corners.contains_key(&line_key(xy))
    }

    fn insert(&mut self, xy: Xy) {
        fn first_two(mut corners: impl Iterator<Item = Xy>) -> Option<(Xy, Xy)> {
            corners.next().zip(corners.next())
        }
        while let Some((near, _)) =
            first_two(self.before(xy)).filter(|&(near, far)| orient(far, xy, near) * self.side <= 0.0)
        {
            self.corners.remove(&line_key(near));
        }
        while let Some((near, _)) =
            first_two(self.after(xy)).filter(|&(near, far)| orient(xy, far, near) * self.side <= 0.0)
        {
            self.corners.remove(&line_key(near));
        }
        self.corners.insert(line_key(xy), xy);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::Vec3;
    use crate::random::Random;
    use crate::terrain::Terrain;

    #[test]
    fn it_excludes_what_a_triangulation_does_not_cover() {
        let mut random = Random::new(1);
        for _ in 0..100 {
            let mut hull = Hull::default();
            let mut terrain = Terrain::new();
            for _ in 0..40 {
                let [x, y] = [0; 2].map(|_| random.below(13) as f64 - 6.0);
                if terrain.triangle_count() > 0 {
                    assert_eq!(hull.excludes([x, y]), terrain.height(x, y).is_none());
                }
                hull.insert([x, y]);
                terrain.insert(Vec3::new(x, y, 0.0)).unwrap();
            }
        }
    }
}
