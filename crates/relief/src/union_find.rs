//! Union-find, with path halving.

/// Disjoint sets of numbers. A set is named by its least member, so names do not depend on the order of joining.
#[derive(Clone, Debug, Default)]
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// Adds a set of one new member, and returns it.
    pub fn add(&mut self) -> u32 {
        self.0.push(self.0.len() as u32);
        self.0.len() as u32 - 1
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    /// Joins two sets, and returns the name that stays and the one that goes.
    pub fn union(&mut self, first: u32, second: u32) -> [u32; 2] {
        let first = self.find(first);
        let second = self.find(second);
        self.0[first.max(second) as usize] = first.min(second);
        [first.min(second), first.max(second)]
    }
}
