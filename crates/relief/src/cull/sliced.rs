//! Time-sliced frustum culling: one traversal spread over several ticks.

use fearless_simd::prelude::*;

use super::planes::Planes;
use super::visible::{Budget, Visible};
use crate::geom::{Camera, Frustum, Plane, Pose, Vec3, Window};
use crate::index::SphereTree;
use crate::index::bvh::each_lane;
use crate::index::sphere_tree::WIDTH;
use crate::memory::prefetch;

/// A walk's frustum foresees the camera's motion for this many walks. Its leaves serve until the next walk ends, and
/// the rate may rise meanwhile.
const WALKS_AHEAD: f64 = 3.0;
/// The most degrees of turning that are foreseen. A wider frustum would cull too little.
const MOST_TURN: f64 = 30.0;
/// A side turns out to at most this many radians, just short of a right angle, whose tangent is infinite.
const WIDEST_SIDE: f64 = 1.57;
/// An edge that leaves a plane by less than this is parallel to it but for rounding.
const PARALLEL: f64 = 1e-12;

/// Walks a tree a slice at each tick, against a frustum wider than the camera's, and keeps the leaves that it found
/// until the next walk ends.
///
/// It never leaves a hole. Items added between ticks are picked up by the next one, and if the camera turns or moves
/// out of the margin, that tick does a whole walk. Use it with one tree only.
#[derive(Clone, Debug)]
pub struct SlicedCull {
    ticks: usize,
    margin: f64,
    /// The finished walk, and the one under way.
    shown: Walk,
    next: Walk,
    /// Nodes that the walk under way has yet to open, and whether each is wholly inside.
    waiting: Vec<(u32, bool)>,
    /// The tree's version and the camera's pose at the last tick.
    last: Option<(u64, Pose)>,
}

/// What one tick of a [`SlicedCull`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slice {
    /// How many nodes it opened.
    pub nodes: usize,
    /// Whether it had to do a whole walk: at the start, after a fast turn, or after a great many changes to the tree.
    pub whole: bool,
}

#[derive(Clone, Debug, Default)]
struct Walk {
    frustum: Option<Frustum>,
    leaves: Vec<u32>,
    /// A bit for each node that is among the leaves.
    listed: Vec<u64>,
    opened: usize,
}

impl Walk {
    #[inline(always)]
    fn list(&mut self, leaf: u32) {
        let word = leaf as usize / 64;
        let bit = 1 << (leaf % 64);
        if self.listed.len() <= word {
            self.listed.resize(word + 1, 0);
        }
        if self.listed[word] & bit == 0 {
            self.listed[word] |= bit;
            self.leaves.push(leaf);
        }
    }
}

impl SlicedCull {
    /// Spreads each walk over `ticks` ticks. The frustum is widened by `margin` degrees on every side, and by as far
    /// as the camera will move and turn at its present rate. Too little margin, and sudden turns cost whole walks.
    pub fn new(ticks: usize, margin: f64) -> Self {
        Self {
            ticks: ticks.max(1),
            margin: margin.max(0.0),
            shown: Walk::default(),
            next: Walk::default(),
            waiting: Vec::new(),
            last: None,
        }
    }

    /// Does one tick's share of the work. Call it after the tick's changes to the tree.
    pub fn tick(&mut self, tree: &SphereTree, camera: &Camera) -> Slice {
        let last = self.last.replace((tree.version(), camera.pose()));
        let before = last.map_or(camera.pose(), |(_, pose)| pose);
        let is_current = last.is_some_and(|(version, _)| self.catch_up(tree, version));
        let mut nodes = 0;
        if is_current {
            if self.waiting.is_empty() {
                self.begin(tree, camera, before);
            }
            nodes = self.walk(tree, self.shown.opened.div_ceil(self.ticks));
        }
        let whole = !is_current || !self.shown.frustum.is_some_and(|frustum| holds(&frustum, camera));
        if whole {
            self.begin(tree, camera, before);
            nodes += self.walk(tree, usize::MAX);
        }
        Slice { nodes, whole }
    }

    /// Replaces `visible` with what the camera of the last tick sees, as [`Visible::cull_within`] would find it,
    /// except that only leaves become specks.
    pub fn collect(&self, tree: &SphereTree, camera: &Camera, budget: &Budget, visible: &mut Visible) {
        visible.cull_leaves(tree, &self.shown.leaves, camera, budget);
    }

    /// Brings both walks up to date with the tree, unless it has changed too much.
    fn catch_up(&mut self, tree: &SphereTree, version: u64) -> bool {
        let Some(changed) = tree.changed_since(version) else { return false };
        let planes = |walk: &Walk| walk.frustum.map(|frustum| Planes::new(&frustum, tree.origin()));
        let is_walking = !self.waiting.is_empty();
        let shown = planes(&self.shown);
        let next = planes(&self.next).filter(|_| is_walking);
        for index in changed {
            let node = tree.node(index);
            if node.level > 0 {
                // It may have moved from a branch that is still to come into one that is done.
                self.waiting.extend(is_walking.then_some((index, false)));
                continue;
            }
            for (walk, planes) in [(&mut self.shown, &shown), (&mut self.next, &next)] {
                if planes.as_ref().is_some_and(|planes| planes.test_one(node.bound).0) {
                    walk.list(index);
                }
            }
        }
        true
    }

    fn begin(&mut self, tree: &SphereTree, camera: &Camera, before: Pose) {
        let ahead = WALKS_AHEAD * self.ticks as f64;
        let step = before.inverse() * camera.pose();
        let turn = self.margin + (step.rotation.degrees() * ahead).min(MOST_TURN);
        self.next.frustum = Some(widened(camera, turn, step.translation.length() * ahead));
        self.next.leaves.clear();
        self.next.listed.fill(0);
        self.next.opened = 0;
        self.waiting.clear();
        self.waiting.push((tree.root(), false));
    }

    /// Opens at most `most` nodes and returns how many.
    fn walk(&mut self, tree: &SphereTree, most: usize) -> usize {
        let Some(frustum) = &self.next.frustum else { return 0 };
        let planes = Planes::new(frustum, tree.origin());
        let opened = dispatch!(tree.simd(), simd => self.open(simd, tree, &planes, most));
        self.next.opened += opened;
        if self.waiting.is_empty() {
            std::mem::swap(&mut self.shown, &mut self.next);
        }
        opened
    }

    #[inline(always)]
    fn open<S: Simd>(&mut self, simd: S, tree: &SphereTree, planes: &Planes, most: usize) -> usize {
        for opened in 0..most {
            let Some((index, is_inside)) = self.waiting.pop() else { return opened };
            let node = tree.node(index);
            let (seen, whole) = if is_inside {
                ((1 << node.count) - 1, u64::MAX)
            } else {
                let (seen, whole) = planes.test(simd, node);
                (seen.to_bitmask(), whole.to_bitmask())
            };
            let children = each_lane(seen).map(|lane| (node.ids[lane % WIDTH], whole >> lane & 1 == 1));
            match node.level {
                0 => self.next.list(index),
                1 => children.for_each(|(leaf, _)| self.next.list(leaf)),
                _ => self.waiting.extend(children.inspect(|&(child, _)| {
                    prefetch(&tree.node(child).ids);
                    prefetch(&tree.node(child).count);
                })),
            }
        }
        most
    }
}

/// The camera's frustum with each side turned out by `degrees` and then moved out by `travel`.
fn widened(camera: &Camera, degrees: f64, travel: f64) -> Frustum {
    let Window { left, right, bottom, top } = camera.window();
    let out = |side: f64| match camera.is_parallel() {
        true => side + (right - left).max(top - bottom) * degrees.to_radians(),
        false => (side.atan() + degrees.to_radians()).min(WIDEST_SIDE).tan().max(side),
    };
    let window = Window { left: -out(-left), right: out(right), bottom: -out(-bottom), top: out(top) };
    let wide = if camera.is_parallel() { Camera::parallel } else { Camera::new }(camera.pose(), window, camera.size());
    let mut frustum = wide.unwrap_or(*camera).frustum();
    // A turn can bring the far corners onto the axis.
    let eye = camera.pose().translation;
    let forward = camera.axes()[0];
    let farthest = corners(camera, camera.far().min(1e100)).map(|corner| corner.distance(eye));
    frustum.planes[4] = Plane::through(eye, forward);
    if camera.far().is_finite() {
        frustum.planes[5] = Plane::through(eye + forward * farthest.into_iter().fold(0.0, f64::max), -forward);
    }
    Frustum { planes: frustum.planes.map(|plane| Plane { offset: plane.offset + travel, ..plane }) }
}

/// Whether all that the camera sees is within `frustum`.
fn holds(frustum: &Frustum, camera: &Camera) -> bool {
    let near = corners(camera, camera.near());
    let stays_inside = |edge: Vec3| frustum.planes.iter().all(|plane| plane.normal.dot(edge) >= -PARALLEL);
    let edges_do = if camera.far().is_finite() {
        corners(camera, camera.far()).into_iter().all(|corner| frustum.contains(corner))
    } else {
        let at_origin = camera.with_pose(Pose::new(camera.pose().rotation, Vec3::ZERO));
        corners(&at_origin, 2.0).into_iter().zip(corners(&at_origin, 1.0)).all(|(to, from)| stays_inside(to - from))
    };
    edges_do && near.into_iter().all(|corner| frustum.contains(corner))
}

fn corners(camera: &Camera, depth: f64) -> [Vec3; 4] {
    let [width, height] = camera.size().map(|side| side as f64);
    [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]].map(|[x, y]| camera.unproject(x, y, depth))
}
