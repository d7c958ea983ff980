//! A growing array that never moves its items, so no push waits for a copy and no memory lies spare.

use std::ops::{Index, IndexMut};

/// Items in pages of fixed size, named by `u32`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pages<T, const PAGE: usize = 4096> {
    pages: Vec<Box<[T; PAGE]>>,
    len: u32,
}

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
            self.add_page();
        }
        first
    }

    /// Adds default items or drops the last ones until there are `len`.
    pub fn resize(&mut self, len: u32) {
        self.pages.truncate((len as usize).div_ceil(PAGE));
        (len..self.len.min((self.pages.len() * PAGE) as u32)).for_each(|index| self[index] = T::default());
        self.len = len;
        while len as usize > self.pages.len() * PAGE {
            self.add_page();
        }
    }

    #[cold]
    fn add_page(&mut self) {
        let Ok(page) = vec![T::default(); PAGE].try_into() else { unreachable!("the length is a page's") };
        self.pages.push(page);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter()).take(self.len as usize)
    }
}

impl<T, const PAGE: usize> Index<u32> for Pages<T, PAGE> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        debug_assert!(index < self.len);
        &self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}

impl<T, const PAGE: usize> IndexMut<u32> for Pages<T, PAGE> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        debug_assert!(index < self.len);
        &mut self.pages[index as usize / PAGE][index as usize % PAGE]
    }
}
