//! Nearest-neighbour search among points that keep arriving: a scapegoat k-d tree.

use crate::geom::{Aabb, Vec3};

/// The most points that a leaf holds.
const LEAF: usize = 32;

/// A k-d tree that takes one point at a time and keeps itself balanced.
///
/// A subtree is rebuilt when one side holds more than three quarters of it (Galperin and Rivest's scapegoat rule),
/// so an insertion takes O(log² n) time on average in any order. It splits by rank, not by value, so flat, gridded
/// and repeated points are as good as any.
#[derive(Clone, Debug)]
pub(super) struct KdTree {
    root: Node,
}

/// The answer of [`KdTree::nearest`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct NearestPoint {
    /// How many points were inserted before it.
    pub index: usize,
    /// Where it is.
    pub point: Vec3,
    /// The square of its distance.
    pub distance_squared: f64,
}

type Entry = (Vec3, usize);

#[derive(Clone, Debug)]
struct Node {
    bounds: Aabb,
    count: usize,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Leaf(Vec<Entry>),
    /// Points exactly at `at` may lie on either side.
    Split {
        axis: usize,
        at: f64,
        sides: Box<[Node; 2]>,
    },
}

impl Default for KdTree {
    fn default() -> Self {
        Self { root: Node::build(&mut []) }
    }
}

impl KdTree {
    /// Adds a point and returns its index, or `None` for one that is not finite, which is left out.
    pub fn insert(&mut self, point: Vec3) -> Option<usize> {
        let index = point.is_finite().then_some(self.root.count)?;
        self.root.insert((point, index));
        Some(index)
    }

    /// The point nearest to `to` that is at most `within` away (which may be infinite); of several, the earliest.
    pub fn nearest(&self, to: Vec3, within: f64) -> Option<NearestPoint> {
        let mut best = NearestPoint { index: usize::MAX, point: to, distance_squared: within * within };
        if within >= 0.0 {
            self.root.search(to, &mut best);
        }
        (best.index != usize::MAX).then_some(best)
    }
}

impl Node {
    fn build(entries: &mut [Entry]) -> Self {
        let bounds = Aabb::around(entries.iter().map(|entry| entry.0));
        let count = entries.len();
        if count <= LEAF {
            return Self { bounds, count, content: Content::Leaf(entries.to_vec()) };
        }
        let axis = bounds.size().max_axis();
        entries.select_nth_unstable_by(count / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (low, high) = entries.split_at_mut(count / 2);
        let at = high[0].0[axis];
        let sides = Box::new([Self::build(low), Self::build(high)]);
        Self { bounds, count, content: Content::Split { axis, at, sides } }
    }

    fn insert(&mut self, entry: Entry) {
        self.bounds = self.bounds.including(entry.0);
        self.count += 1;
        match &mut self.content {
            Content::Leaf(entries) if entries.len() < LEAF => return entries.push(entry),
            Content::Leaf(_) => {}
            Content::Split { axis, at, sides } => {
                let value = entry.0[*axis];
                let high = if value == *at { sides[1].count < sides[0].count } else { value > *at };
                let side = &mut sides[usize::from(high)];
                if side.count * 4 < self.count * 3 {
                    return side.insert(entry);
                }
            }
        }
        let mut entries = Vec::with_capacity(self.count);
        self.collect(&mut entries);
        entries.push(entry);
        *self = Self::build(&mut entries);
    }

    fn collect(&self, all: &mut Vec<Entry>) {
        match &self.content {
            Content::Leaf(entries) => all.extend_from_slice(entries),
            Content::Split { sides, .. } => sides.iter().for_each(|side| side.collect(all)),
        }
    }

    fn search(&self, to: Vec3, best: &mut NearestPoint) {
        match &self.content {
            Content::Leaf(entries) => {
                for &(point, index) in entries {
                    let distance_squared = (point - to).length_squared();
                    if (distance_squared, index) < (best.distance_squared, best.index) {
                        *best = NearestPoint { index, point, distance_squared };
                    }
                }
            }
            Content::Split { axis, at, sides } => {
                let near = usize::from(to[*axis] > *at);
                for side in [&sides[near], &sides[1 - near]] {
                    if side.bounds.distance_squared(to) <= best.distance_squared {
                        side.search(to, best);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn depth(node: &Node) -> usize {
        match &node.content {
            Content::Leaf(_) => 0,
            Content::Split { sides, .. } => 1 + depth(&sides[0]).max(depth(&sides[1])),
        }
    }

    #[test]
    fn finds_what_a_scan_of_all_points_finds_and_stays_shallow() {
        let mut random = Random::new(1);
        let clouds: [Vec<Vec3>; 4] = [
            (0..4000).map(|_| random.point(0.0, 60.0)).collect(),
            (0..4000).map(|i| Vec3::new(f64::from(i % 60), f64::from(i / 60), 0.0)).collect(),
            (0..4000).map(|i| Vec3::X * f64::from(i)).collect(),
            (0..4000).map(|i| Vec3::Y * f64::from(i % 3)).collect(),
        ];
        for points in clouds {
            let mut tree = KdTree::default();
            for (i, &point) in points.iter().enumerate() {
                assert_eq!(tree.insert(point), Some(i));
                let to = Vec3::new(random.below(120) as f64 / 2.0, random.below(120) as f64 / 2.0, 1.0);
                let within = if i % 2 == 0 { f64::INFINITY } else { 5.0 };
                let distances = points[..=i].iter().map(|&p| (p - to).length_squared()).enumerate();
                let expected = distances.filter(|d| d.1 <= within * within).min_by(|a, b| a.1.total_cmp(&b.1));
                assert_eq!(tree.nearest(to, within).map(|n| (n.index, n.distance_squared)), expected);
            }
            assert!(depth(&tree.root) <= 17, "{}", depth(&tree.root));
        }
    }

    #[test]
    fn leaves_out_points_that_are_not_finite() {
        let mut tree = KdTree::default();
        assert_eq!(tree.insert(Vec3::splat(f64::NAN)), None);
        assert_eq!(tree.nearest(Vec3::ZERO, f64::INFINITY), None);
    }
}
