//! Insertion and removal as in an SS-tree, which keep every leaf equally deep.
//!
//! 1. To insert, descend to the nearest centre at each level, and split full nodes on the way back up.
//! 2. To remove, dissolve each node that falls below a quarter full, and reinsert its entries.
//! 3. Refit the spheres above, for as long as that changes them.

use fearless_simd::prelude::*;

use super::node::{Ball, NONE, Node, WIDTH};
use super::{JOURNAL, SphereTree};

impl SphereTree {
    /// Adds an entry to the node on `level` that is nearest to it.
    #[inline(always)]
    pub(super) fn place<S: Simd>(&mut self, simd: S, level: u32, mut id: u32, mut ball: Ball) {
        let mut index = self.root;
        while self.nodes[index].level > level {
            index = self.nodes[index].nearest(simd, ball);
        }
        if level > 0 {
            self.note(id);
        }
        while self.nodes[index].count as usize == self.capacity(self.nodes[index].level) {
            (id, ball) = self.split(simd, index, id, ball);
            let Node { parent, level, bound, .. } = self.nodes[index];
            if parent == NONE {
                self.root = self.add_node(simd, level + 1, &[(index, bound), (id, ball)]).0;
                return;
            }
            let lane = self.nodes[parent].lane_of(simd, index);
            self.nodes[parent].set(lane, index, bound);
            index = parent;
        }
        self.nodes[index].push(id, ball);
        self.adopt(index, id);
        self.refit(simd, index);
    }

    /// Removes an entry. A node that is left nearly empty goes too, and its entries are placed anew.
    #[inline(always)]
    pub(super) fn take_out<S: Simd>(&mut self, simd: S, mut index: u32, mut id: u32) {
        let mut orphans = Vec::new();
        loop {
            let node = &mut self.nodes[index];
            node.remove(node.lane_of(simd, id));
            let node = &self.nodes[index];
            if node.parent == NONE || node.count as usize >= self.capacity(node.level).div_ceil(4) {
                break;
            }
            orphans.extend(node.entries().map(|(id, ball)| (node.level, id, ball)));
            id = index;
            index = node.parent;
            self.release(id);
        }
        self.refit(simd, index);
        // The highest first, so that the lower ones find every branch.
        while let Some((level, id, ball)) = orphans.pop() {
            self.place(simd, level, id, ball);
        }
        while self.nodes[self.root].count == 1 && self.nodes[self.root].level > 0 {
            let only = self.nodes[self.root].ids[0];
            self.release(self.root);
            self.root = only;
            self.nodes[only].parent = NONE;
            self.note(only);
        }
    }

    /// Shares a full node's entries and one more with a new sibling, which it returns.
    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, index: u32, id: u32, ball: Ball) -> (u32, Ball) {
        let node = self.nodes[index];
        let mut entries = [(id, ball); WIDTH + 1];
        entries.iter_mut().zip(node.entries()).for_each(|(place, entry)| *place = entry);
        let entries = &mut entries[..=node.count as usize];
        sort_along_longest_side(entries);
        let (kept, moved) = entries.split_at(entries.len() / 2);
        self.nodes[index] = Node { parent: node.parent, level: node.level, ..Node::default() };
        self.fill(simd, index, kept);
        if node.level == 0 {
            self.note(index);
        }
        let sibling = self.add_node(simd, node.level, moved);
        self.note(sibling.0);
        sibling
    }

    /// A new node of these entries, as an entry for its parent.
    #[inline(always)]
    pub(super) fn add_node<S: Simd>(&mut self, simd: S, level: u32, entries: &[(u32, Ball)]) -> (u32, Ball) {
        let index = self.free.pop().unwrap_or_else(|| self.nodes.extend_by(1));
        self.nodes[index].level = level;
        self.fill(simd, index, entries);
        (index, self.nodes[index].bound)
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, index: u32, entries: &[(u32, Ball)]) {
        for &(id, ball) in entries {
            self.nodes[index].push(id, ball);
            self.adopt(index, id);
        }
        self.nodes[index].bound = self.nodes[index].fit(simd);
    }

    #[inline(always)]
    fn adopt(&mut self, index: u32, id: u32) {
        if self.nodes[index].level == 0 { self.homes[id] = index + 1 } else { self.nodes[id].parent = index }
    }

    /// Fits the node's sphere to its entries, and then those above it for as long as that changes them.
    #[inline(always)]
    fn refit<S: Simd>(&mut self, simd: S, mut index: u32) {
        loop {
            let node = &mut self.nodes[index];
            let bound = node.fit(simd);
            let parent = node.parent;
            if std::mem::replace(&mut node.bound, bound) == bound {
                return;
            }
            if node.level == 0 {
                self.note(index);
            }
            if parent == NONE {
                return;
            }
            let lane = self.nodes[parent].lane_of(simd, index);
            self.nodes[parent].set(lane, index, bound);
            index = parent;
        }
    }

    /// Leaves an empty leaf behind, which a cull that still names it passes over.
    fn release(&mut self, index: u32) {
        self.nodes[index] = Node::default();
        self.free.push(index);
    }

    #[inline(always)]
    fn note(&mut self, index: u32) {
        match self.journal.get_mut(self.changes as usize % JOURNAL) {
            Some(oldest) => *oldest = index,
            None => self.journal.push(index),
        }
        self.changes += 1;
    }
}

fn sort_along_longest_side(entries: &mut [(u32, Ball)]) {
    let side = |axis: usize| {
        let values = entries.iter().map(|(_, ball)| ball.0[axis]);
        values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
    };
    let [x, y, z] = [0, 1, 2].map(side);
    let axis = if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) };
    entries.sort_by(|(_, a), (_, b)| a.0[axis].total_cmp(&b.0[axis]));
}
