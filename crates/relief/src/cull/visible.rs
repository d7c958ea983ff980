//! Hierarchical frustum culling, and the budgets that thin its answer.
//!
//! The tree is walked a level at a time. A node outside a plane is dropped, one inside all six is accepted with its
//! whole subtree, and the children of any other are tested.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use super::planes::{Planes, Smallness};
use crate::geom::{Camera, Frustum, Sphere};
use crate::index::SphereTree;
use crate::index::bvh::each_lane;
use crate::index::sphere_tree::{NONE, Node, WIDTH};
use crate::memory::prefetch;

/// How much of what is in view is worth drawing. By default, all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Budget {
    /// A leaf or subtree less than this many pixels across is thinned to one [`Speck`]. Much above 2, distant ground
    /// looks blocky.
    pub min_pixels: f64,
    /// Keep at most this many items and specks. Each id has a fixed rank and the best ranks stay, so the holes are
    /// spread evenly and do not flicker.
    pub max_items: Option<usize>,
}

impl Budget {
    /// With this [`min_pixels`](Self::min_pixels).
    pub fn with_min_pixels(self, min_pixels: f64) -> Self {
        Self { min_pixels, ..self }
    }

    /// With this [`max_items`](Self::max_items).
    pub fn with_max_items(self, max_items: usize) -> Self {
        Self { max_items: Some(max_items), ..self }
    }
}

/// One item that stands for a group too small to make out. Drawn as large as the group, it leaves no hole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speck {
    /// The item.
    pub id: u32,
    /// Holds the whole group.
    pub group: Sphere,
}

/// The answer of a cull. Keep one and use it again and again; each cull replaces its contents.
#[derive(Clone, Debug, Default)]
pub struct Visible {
    ids: Vec<u32>,
    specks: Vec<Speck>,
    tested: usize,
    /// The nodes of one level that the frustum's sides cross, and those wholly inside it.
    crossed: Vec<u32>,
    inside: Vec<u32>,
    spare: [Vec<u32>; 2],
}

impl Visible {
    /// The items to draw, each once. Neighbours in space tend to be neighbours in the list.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// What is left of groups that [`Budget::min_pixels`] thinned.
    pub fn specks(&self) -> &[Speck] {
        &self.specks
    }

    /// How many items and specks there are.
    pub fn len(&self) -> usize {
        self.ids.len() + self.specks.len()
    }

    /// Whether nothing is in view.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many spheres were tested against the planes. Those within a subtree that is wholly in or out were not.
    pub fn tested(&self) -> usize {
        self.tested
    }

    /// Takes every item, without culling.
    pub fn everything(&mut self, tree: &SphereTree) {
        self.cull(tree, &Frustum { planes: [crate::geom::Plane::NOWHERE; 6] });
    }

    /// Finds every item that [`Frustum::may_see`] accepts, and perhaps some that it refuses by a rounding error.
    pub fn cull(&mut self, tree: &SphereTree, frustum: &Frustum) {
        self.cull_from_root(tree, frustum, None);
    }

    /// As [`cull`](Self::cull) with the camera's frustum, and thins the answer to `budget`.
    pub fn cull_within(&mut self, tree: &SphereTree, camera: &Camera, budget: &Budget) {
        self.cull_from_root(tree, &camera.frustum(), Smallness::new(camera, budget.min_pixels, tree.origin()));
        self.limit(budget);
    }

    /// As [`cull_within`](Self::cull_within), looking only into these leaves. Those that are no longer leaves are
    /// passed over.
    pub(super) fn cull_leaves(&mut self, tree: &SphereTree, leaves: &[u32], camera: &Camera, budget: &Budget) {
        self.clear();
        let planes = Planes::new(&camera.frustum(), tree.origin());
        let smallness = Smallness::new(camera, budget.min_pixels, tree.origin());
        for &leaf in leaves {
            let node = tree.node(leaf);
            match planes.test_one(node.bound) {
                (seen, _) if !seen || node.level > 0 => {}
                _ if smallness.is_some_and(|small| small.test_one(node.bound)) => self.specks.push(speck(tree, leaf)),
                (_, true) => self.inside.push(leaf),
                (_, false) => self.crossed.push(leaf),
            }
        }
        self.tested += leaves.len();
        dispatch!(tree.simd(), simd => self.open_leaves(simd, tree, &planes));
        self.limit(budget);
    }

    fn clear(&mut self) {
        [&mut self.ids, &mut self.crossed, &mut self.inside].into_iter().for_each(Vec::clear);
        self.specks.clear();
        self.tested = 0;
    }

    fn cull_from_root(&mut self, tree: &SphereTree, frustum: &Frustum, smallness: Option<Smallness>) {
        self.clear();
        self.crossed.push(tree.root());
        let planes = Planes::new(frustum, tree.origin());
        dispatch!(tree.simd(), simd => self.descend(simd, tree, &planes, smallness));
    }

    /// Level by level: the nodes of a list do not depend on each other, so their cache misses overlap.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, tree: &SphereTree, planes: &Planes, smallness: Option<Smallness>) {
        for _ in 1..tree.height() {
            let [crossed, inside] = &mut self.spare;
            crossed.clear();
            inside.clear();
            for node in fetched(tree, &self.inside, 4..5) {
                let seen = u32x16::load_array_ref(simd, &node.ids).simd_ne(NONE);
                append(simd, inside, node, thin(simd, tree, node, seen, smallness, &mut self.specks));
            }
            for node in fetched(tree, &self.crossed, 0..5) {
                let (seen, whole) = planes.test(simd, node);
                let seen = thin(simd, tree, node, seen, smallness, &mut self.specks);
                append(simd, inside, node, seen & whole);
                append(simd, crossed, node, seen & !whole);
            }
            self.tested += self.crossed.len() * WIDTH;
            std::mem::swap(crossed, &mut self.crossed);
            std::mem::swap(inside, &mut self.inside);
        }
        self.open_leaves(simd, tree, planes);
    }

    #[inline(always)]
    fn open_leaves<S: Simd>(&mut self, simd: S, tree: &SphereTree, planes: &Planes) {
        for node in fetched(tree, &self.inside, 4..5) {
            let unused = u32x16::load_array_ref(simd, &node.ids).simd_eq(NONE).to_bitmask().count_ones();
            self.ids.extend_from_slice(&node.ids);
            self.ids.truncate(self.ids.len() - unused as usize);
        }
        for node in fetched(tree, &self.crossed, 0..5) {
            append(simd, &mut self.ids, node, planes.test(simd, node).0);
        }
        self.tested += self.crossed.len() * WIDTH;
    }

    fn limit(&mut self, budget: &Budget) {
        let Some(most) = budget.max_items.filter(|&most| most < self.len()) else { return };
        // Multiples of the golden ratio: no two ids share a rank, and any run of ids has them evenly spread.
        let rank = |id: u32| id.wrapping_mul(0x9e37_79b9);
        let ranks = &mut self.spare[0];
        ranks.clear();
        ranks.extend(self.ids.iter().copied().chain(self.specks.iter().map(|speck| speck.id)).map(rank));
        let first_dropped = *ranks.select_nth_unstable(most).1;
        self.ids.retain(|&id| rank(id) < first_dropped);
        self.specks.retain(|speck| rank(speck.id) < first_dropped);
    }
}

/// The nodes of a list. These cache lines of each are fetched some nodes ahead: four hold the balls, and one the ids.
#[inline(always)]
fn fetched<'a>(tree: &'a SphereTree, list: &'a [u32], lines: Range<usize>) -> impl Iterator<Item = &'a Node> {
    const AHEAD: usize = 8;
    list.iter().enumerate().map(move |(nth, &index)| {
        let later = std::ptr::from_ref(tree.node(list[(nth + AHEAD).min(list.len() - 1)])).cast::<[u8; 64]>();
        lines.clone().for_each(|line| prefetch(later.wrapping_add(line)));
        tree.node(index)
    })
}

/// Adds the ids of the chosen entries to `list`.
#[inline(always)]
fn append<S: Simd>(simd: S, list: &mut Vec<u32>, node: &Node, chosen: mask32x16<S>) {
    let len = list.len() + chosen.to_bitmask().count_ones() as usize;
    list.extend_from_slice(&u32x16::load_array_ref(simd, &node.ids).compress(chosen).to_array());
    list.truncate(len);
}

/// Turns those of the `seen` children that are too small into specks, and returns the rest.
#[inline(always)]
fn thin<S: Simd>(
    simd: S,
    tree: &SphereTree,
    node: &Node,
    seen: mask32x16<S>,
    smallness: Option<Smallness>,
    specks: &mut Vec<Speck>,
) -> mask32x16<S> {
    let Some(smallness) = smallness else { return seen };
    let small = seen & smallness.test(simd, node);
    specks.extend(each_lane(small.to_bitmask()).map(|lane| speck(tree, node.ids[lane % WIDTH])));
    seen & !small
}

fn speck(tree: &SphereTree, group: u32) -> Speck {
    let mut node = tree.node(group);
    while node.level > 0 {
        node = tree.node(node.ids[0]);
    }
    Speck { id: node.ids[0], group: tree.node(group).bound.sphere(tree.origin()) }
}
