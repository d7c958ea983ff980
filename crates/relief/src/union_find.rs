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

    /// Joins a member that is still alone to the sets of three that are earlier, or are itself.
    #[inline]
    pub fn join_to_earlier(&mut self, member: u32, others: [u32; 3]) {
        let parents = others.map(|other| self.0[other as usize]);
        let least = parents[0].min(parents[1]).min(parents[2]);
        self.0[member as usize] = least;
        // Mostly they have one parent, and no root has to be found.
        if parents.iter().fold(false, |differ, &parent| differ | ((parent != least) & (parent != member))) {
            others.into_iter().for_each(|other| _ = self.union(member, other));
        }
    }

    /// The number of each member's set, counted in the order of their names, and how many there are.
    pub fn into_numbers(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        // A parent always comes earlier, so it has its number by then.
        for member in 0..self.0.len() {
            let is_root = self.0[member] as usize == member;
            self.0[member] = if is_root { count } else { self.0[self.0[member] as usize] };
            count += u32::from(is_root);
        }
        (self.0, count as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn joining_to_earlier_members_gives_the_sets_of_plain_unions() {
        let mut random = Random::new(1);
        let mut quick = UnionFind::new(400);
        let mut plain = UnionFind::new(400);
        for member in 0..400u32 {
            let mut other =
                |_| if random.below(3) > 0 { member } else { member.saturating_sub(random.below(9) as u32) };
            let others = [0; 3].map(&mut other);
            quick.join_to_earlier(member, others);
            others.into_iter().for_each(|other| _ = plain.union(member, other));
        }
        let names: Vec<u32> = (0..400).filter(|&member| plain.find(member) == member).collect();
        let numbers = (0..400).map(|member| names.binary_search(&plain.find(member)).unwrap() as u32).collect();
        assert!(names.len() > 20);
        assert_eq!(quick.into_numbers(), (numbers, names.len()));
    }
}
