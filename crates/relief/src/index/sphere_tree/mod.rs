//! A dynamic bounding volume hierarchy (BVH) of spheres, which changes as its items do.

mod edit;
mod node;
#[cfg(test)]
mod tests;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::bvh::{arrange, each_lane};
use crate::geom::{Aabb, Sphere, Vec3};
use crate::slab::Slab;
pub(crate) use node::{Ball, NONE, Node, ROUNDING, WIDTH};

/// How many of the latest changes to nodes are remembered.
const JOURNAL: usize = 1 << 14;

/// Numbered items by their bounding spheres: a ball tree with a small batch of items in each leaf.
///
/// It grows as a B-tree does, by splitting full nodes (White and Jain's SS-tree, 1996), so all leaves are equally deep
/// whatever the order of insertion. Keep ids dense: it holds a table as long as the greatest.
///
/// Spheres are stored as `f32` about the first one, and made large enough to cover that rounding. So a query may report
/// an item that just misses, but never omits one. A sphere that is not finite is taken to be everywhere.
///
/// ```
/// use relief::geom::{Sphere, Vec3};
/// use relief::index::SphereTree;
///
/// let mut tree = SphereTree::new();
/// (0..100).for_each(|id| tree.insert(id, Sphere::new(Vec3::X * f64::from(id), 0.25)));
/// tree.remove(41);
/// let mut found = Vec::new();
/// tree.overlapping(Sphere::new(Vec3::X * 41.5, 0.5), |id| found.push(id));
/// assert_eq!(found, [42]);
/// ```
#[derive(Clone, Debug)]
pub struct SphereTree {
    nodes: Slab<Node>,
    free: Vec<u32>,
    root: u32,
    /// For each id, its leaf plus one; zero if it is absent.
    homes: Slab<u32>,
    len: usize,
    leaf_size: usize,
    origin: Vec3,
    /// A ring of the leaves whose spheres changed and the nodes that got a new place, for culls that span changes.
    journal: Vec<u32>,
    changes: u64,
    simd: Level,
}

impl Default for SphereTree {
    fn default() -> Self {
        Self::with_leaf_size(Self::MAX_LEAF_SIZE)
    }
}

impl SphereTree {
    /// The most items that a leaf can hold, and the default.
    pub const MAX_LEAF_SIZE: usize = WIDTH;

    /// An empty tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty tree whose leaves split when they exceed `leaf_size` items, which is kept from 2 to
    /// [`MAX_LEAF_SIZE`](Self::MAX_LEAF_SIZE). Smaller leaves fit more tightly and take more memory.
    pub fn with_leaf_size(leaf_size: usize) -> Self {
        let mut nodes = Slab::default();
        Self {
            root: nodes.push(Node::default()),
            nodes,
            free: Vec::new(),
            homes: Slab::default(),
            len: 0,
            leaf_size: leaf_size.clamp(2, WIDTH),
            origin: Vec3::ZERO,
            journal: Vec::new(),
            changes: 0,
            simd: Level::new(),
        }
    }

    /// The tree of `spheres`, each with its index as id, subdivided down to `leaf_size` items. This is faster than
    /// inserting them and gives a tighter tree, which can still be changed.
    pub fn build(spheres: &[Sphere], leaf_size: usize) -> Self {
        Self::build_named(spheres, leaf_size, |index| index)
    }

    /// As [`build`](Self::build), but `name` gives the id for each index. It is asked in the order of the leaves.
    pub(crate) fn build_named(spheres: &[Sphere], leaf_size: usize, mut name: impl FnMut(u32) -> u32) -> Self {
        let mut tree = Self::with_leaf_size(leaf_size);
        let origin = Aabb::around(spheres.iter().map(|sphere| sphere.center).filter(|c| c.is_finite())).center();
        tree.origin = if origin.is_finite() { origin } else { Vec3::ZERO };
        let ball = |id: u32, origin| Ball::of(spheres[id as usize], origin);
        let center = |Ball([x, y, z, _])| [x, y, z];
        let mut order: Vec<_> = (0..spheres.len() as u32).map(|id| (center(ball(id, tree.origin)), id)).collect();
        arrange(&mut order, tree.leaf_size);
        let mut entries: Vec<_> = order.into_iter().map(|(_, id)| (name(id), ball(id, tree.origin))).collect();
        if !entries.is_empty() {
            tree.free.push(tree.root);
            tree.len = entries.len();
            tree.make_room(entries.len() as u32 - 1);
            for level in 0.. {
                let groups = entries.chunks(tree.capacity(level));
                entries = groups.map(|group| dispatch!(tree.simd, simd => tree.add_node(simd, level, group))).collect();
                if let [(root, _)] = entries[..] {
                    tree.root = root;
                    break;
                }
            }
        }
        tree
    }

    /// How many items it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many nodes lie on the way from the root to any leaf, both included.
    pub fn height(&self) -> usize {
        self.nodes[self.root].level as usize + 1
    }

    /// A sphere around every item; `None` if there are none.
    pub fn bounds(&self) -> Option<Sphere> {
        (!self.is_empty()).then(|| self.nodes[self.root].bound.sphere(self.origin))
    }

    /// Whether it has an item with this id.
    pub fn contains(&self, id: u32) -> bool {
        self.home(id).is_some()
    }

    /// Adds an item, or moves the one that has this id. The id must be less than `u32::MAX`.
    pub fn insert(&mut self, id: u32, sphere: Sphere) {
        self.remove(id);
        if self.is_empty() && sphere.center.is_finite() {
            self.origin = sphere.center;
        }
        self.make_room(id);
        self.len += 1;
        let ball = Ball::of(sphere, self.origin);
        dispatch!(self.simd, simd => self.place(simd, 0, id, ball));
    }

    /// Takes an item out, and returns whether it was there.
    pub fn remove(&mut self, id: u32) -> bool {
        let Some(leaf) = self.home(id) else { return false };
        self.homes[id] = 0;
        self.len -= 1;
        dispatch!(self.simd, simd => self.take_out(simd, leaf, id));
        true
    }

    /// Calls `visit` with each item whose sphere overlaps `region`, in no stated order.
    pub fn overlapping(&self, region: Sphere, mut visit: impl FnMut(u32)) {
        let ball = Ball::of(region, self.origin);
        dispatch!(self.simd, simd => self.overlapping_under(simd, self.root, ball, &mut visit));
    }

    fn overlapping_under<S: Simd>(&self, simd: S, node: u32, ball: Ball, visit: &mut impl FnMut(u32)) {
        let node = &self.nodes[node];
        let near = simd.vectorize(
            #[inline(always)]
            || {
                let reach = (node.lanes(simd)[3] + ball.0[3]) * (1.0 + ROUNDING);
                node.distances_squared(simd, ball).simd_le(reach * reach).to_bitmask()
            },
        );
        for id in each_lane(near & ((1 << node.count) - 1)).map(|lane| node.ids[lane % WIDTH]) {
            if node.level == 0 { visit(id) } else { self.overlapping_under(simd, id, ball, visit) }
        }
    }

    /// Calls `visit` with each item whose sphere `meets` accepts, in no stated order. It is also asked about the
    /// spheres of groups, so it must accept any sphere that holds one that it accepts.
    pub fn search(&self, mut meets: impl FnMut(Sphere) -> bool, mut visit: impl FnMut(u32)) {
        self.search_under(self.root, &mut meets, &mut visit);
    }

    /// The spheres `depth` levels below the root, to show the tree. At its [`height`](Self::height) and below, they
    /// are the items' own.
    pub fn spheres_at(&self, depth: usize) -> Vec<Sphere> {
        let mut level = if self.is_empty() { Vec::new() } else { vec![(self.root, self.nodes[self.root].bound)] };
        for _ in 0..depth.min(self.height()) {
            level = level.iter().flat_map(|&(node, _)| self.nodes[node].entries()).collect();
        }
        level.into_iter().map(|(_, ball)| ball.sphere(self.origin)).collect()
    }

    fn search_under(&self, node: u32, meets: &mut impl FnMut(Sphere) -> bool, visit: &mut impl FnMut(u32)) {
        let node = &self.nodes[node];
        for (id, ball) in node.entries() {
            match meets(ball.sphere(self.origin)) {
                true if node.level == 0 => visit(id),
                true => self.search_under(id, meets, visit),
                false => {}
            }
        }
    }

    /// Checks its invariants, and names the first that is broken.
    pub fn validate(&self) -> Result<(), &'static str> {
        let check = |holds: bool, broken| if holds { Ok(()) } else { Err(broken) };
        let mut waiting = vec![self.root];
        let mut items = 0;
        let mut nodes = 0;
        check(self.nodes[self.root].parent == NONE, "the root has a parent")?;
        while let Some(index) = waiting.pop() {
            let node = &self.nodes[index];
            nodes += 1;
            check(node.count as usize <= self.capacity(node.level), "a node is overfull")?;
            check(node.count > 0 || self.is_empty(), "a node is empty")?;
            for (id, ball) in node.entries() {
                let [outer, inner] = [node.bound, ball].map(|ball| ball.sphere(Vec3::ZERO));
                check(outer.center.distance(inner.center) + inner.radius <= outer.radius, "a sphere sticks out")?;
                if node.level == 0 {
                    check(self.home(id) == Some(index), "an item is not in its leaf")?;
                    items += 1;
                } else {
                    let child = &self.nodes[id];
                    check(child.parent == index && child.bound == ball, "a node and its parent disagree")?;
                    check(child.level + 1 == node.level, "leaves are not equally deep")?;
                    waiting.push(id);
                }
            }
        }
        check(items == self.len && nodes + self.free.len() == self.nodes.len() as usize, "items or nodes are lost")
    }

    #[inline(always)]
    fn home(&self, id: u32) -> Option<u32> {
        if id < self.homes.len() { self.homes[id].checked_sub(1) } else { None }
    }

    fn make_room(&mut self, id: u32) {
        while self.homes.len() <= id {
            self.homes.extend_by((id - self.homes.len()).min(1023) + 1);
        }
    }

    #[inline(always)]
    fn capacity(&self, level: u32) -> usize {
        if level == 0 { self.leaf_size } else { WIDTH }
    }

    #[inline(always)]
    pub(crate) fn node(&self, index: u32) -> &Node {
        &self.nodes[index]
    }

    pub(crate) fn root(&self) -> u32 {
        self.root
    }

    pub(crate) fn origin(&self) -> Vec3 {
        self.origin
    }

    pub(crate) fn simd(&self) -> Level {
        self.simd
    }

    /// Counts the changes to nodes so far.
    pub(crate) fn version(&self) -> u64 {
        self.changes
    }

    /// The leaves whose spheres changed and the nodes that got a new place since `version`, unless too many did.
    pub(crate) fn changed_since(&self, version: u64) -> Option<impl Iterator<Item = u32> + '_> {
        let remembered = self.changes.checked_sub(version).is_some_and(|count| count <= JOURNAL as u64);
        remembered.then(|| (version..self.changes).map(|change| self.journal[change as usize % JOURNAL]))
    }
}
