//! The array as a list of pages that never move.

use std::ops::{Index, IndexMut};

const PAGE: usize = 256;

/// Items beyond its length have their default value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slab<T> {
    pages: Vec<Box<[T; PAGE]>>,
    len: u32,
}

impl<T: Copy + Default> Slab<T> {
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

    /// Adds `count` default items and returns the index of the first.
    #[inline]
    pub fn extend_by(&mut self, count: u32) -> u32 {
        let first = self.len;
        self.len = first.checked_add(count).expect("fewer than 2^32 items");
        while self.len as usize > self.pages.len() * PAGE {
            self.pages.push(vec![T::default(); PAGE].try_into().ok().expect("a whole page"));
        }
        first
    }

    /// Adds default items or drops the last ones until there are `len`.
    pub fn resize(&mut self, len: u32) {
        (len..self.len).for_each(|index| self[index] = T::default());
        self.pages.truncate((len as usize).div_ceil(PAGE));
        self.len = self.len.min(len);
        self.extend_by(len - self.len);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter()).take(self.len as usize)
    }
}

impl<T> Slab<T> {
    /// Where an item lies, to fetch it ahead.
    #[inline(always)]
    pub fn address(&self, index: u32) -> *const T {
        &raw const self[index]
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}
