//! A growing array that never moves its items, so no push waits for a copy and little memory lies spare.

use std::alloc::Layout;
use std::ops::{Index, IndexMut};
use std::ptr::NonNull;

use crate::memory::{Block, HUGE};

/// Items in pages of fixed size, named by `u32`. Those beyond its length have their default value.
#[derive(Debug, Default)]
pub(crate) struct Pages<T, const PAGE: usize = 4096> {
    pages: Vec<NonNull<[T; PAGE]>>,
    /// The memory of the pages, each with the number of its first.
    blocks: Vec<(usize, Block)>,
    len: u32,
}

// SAFETY: it owns its items and lends them only as a `Vec` does.
unsafe impl<T: Send, const PAGE: usize> Send for Pages<T, PAGE> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const PAGE: usize> Sync for Pages<T, PAGE> {}

impl<T: Copy + Default, const PAGE: usize> Pages<T, PAGE> {
    #[inline]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Adds `item` and returns its index.
    #[inline]
    pub fn push(&mut self, item: T) -> u32 {
        let index = self.extend_by(1);
        self[index] = item;
        index
    }

    /// Adds `count` default items, at most a page of them, and returns the index of the first.
    #[inline]
    pub fn extend_by(&mut self, count: u32) -> u32 {
        let first = self.len;
        self.len = first.checked_add(count).expect("fewer than 2^32 items");
        if self.len as usize > self.pages.len() * PAGE {
            self.add_block();
        }
        first
    }

    /// Adds default items or drops the last ones until there are `len`.
    pub fn resize(&mut self, len: u32) {
        while let Some(&(first, _)) = self.blocks.last().filter(|(first, _)| first * PAGE >= len as usize) {
            self.pages.truncate(first);
            self.blocks.pop();
        }
        (len as usize..(self.len as usize).min(self.pages.len() * PAGE)).for_each(|i| self[i as u32] = T::default());
        self.len = len;
        while len as usize > self.pages.len() * PAGE {
            self.add_block();
        }
    }

    /// Adds one page, or a huge block of them once the array is that large.
    #[cold]
    fn add_block(&mut self) {
        let layout = Layout::new::<[T; PAGE]>();
        let (block, count) = match HUGE / layout.size() {
            count if 0 < count && count <= self.pages.len() => (Block::huge(), count),
            _ => (Block::new(layout), 1),
        };
        let start = block.start().cast::<T>();
        self.blocks.push((self.pages.len(), block));
        for item in 0..count * PAGE {
            // SAFETY: the block has room for `count` pages, and is aligned for them.
            unsafe { start.add(item).write(T::default()) };
        }
        // SAFETY: each page starts within the block.
        self.pages.extend((0..count).map(|page| unsafe { start.add(page * PAGE) }.cast()));
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        // SAFETY: as in `index`.
        self.pages.iter().flat_map(|page| unsafe { page.as_ref() }).take(self.len as usize)
    }
}

impl<T: Copy + Default, const PAGE: usize> Clone for Pages<T, PAGE> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.resize(self.len);
        (0..).zip(self.iter()).for_each(|(index, &item)| copy[index] = item);
        copy
    }
}

impl<T, const PAGE: usize> Index<u32> for Pages<T, PAGE> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        debug_assert!(index < self.len);
        let page = self.pages[index as usize / PAGE];
        // SAFETY: the page is filled, lies in a block that `self` owns, and is borrowed as `self` is.
        unsafe { &page.as_ref()[index as usize % PAGE] }
    }
}

impl<T, const PAGE: usize> IndexMut<u32> for Pages<T, PAGE> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        debug_assert!(index < self.len);
        let mut page = self.pages[index as usize / PAGE];
        // SAFETY: as in `index`, and no two pages overlap.
        unsafe { &mut page.as_mut()[index as usize % PAGE] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn it_holds_what_a_vector_does_across_small_and_huge_blocks() {
        let (mut pages, mut plain, mut random) = (Pages::<[u32; 24], 64>::default(), Vec::new(), Random::new(1));
        for _ in 0..12 {
            let len = random.below(4 * HUGE / 96);
            pages.resize(len as u32);
            plain.resize(len, [0; 24]);
            for _ in 0..3000 {
                let (item, index) = ([random.below(1 << 30) as u32; 24], random.below(plain.len() + 1));
                assert_eq!(pages.push(item) as usize, plain.len());
                plain.push(item);
                (pages[index as u32][3], plain[index][3]) = (7, 7);
            }
            assert!(pages.iter().eq(&plain) && pages.clone().iter().eq(&plain));
        }
    }
}
