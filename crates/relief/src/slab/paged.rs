//! The array as a list of pages that never move.

use std::ops::{Index, IndexMut};

use rayon::prelude::*;

use super::{PAGE, SHARD};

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

    /// Adds `count` items, each made from its number among them, on all threads.
    pub fn extend_with(&mut self, count: u32, item: impl Fn(u32) -> T + Sync)
    where
        T: Send,
    {
        let first = self.extend_by(count);
        self.visit_from(first, |index, room| *room = item(index - first));
    }

    /// Changes the items from `first` on, on all threads.
    pub fn change_from(&mut self, first: u32, change: impl Fn(&mut T) + Send + Sync)
    where
        T: Send,
    {
        self.visit_from(first, |_, item| change(item));
    }

    fn visit_from(&mut self, first: u32, visit: impl Fn(u32, &mut T) + Sync)
    where
        T: Send,
    {
        let range = first..self.len;
        let pages = self.pages.par_iter_mut().enumerate().skip(first as usize / PAGE).with_min_len(SHARD / PAGE);
        pages.for_each(|(nth, page)| {
            let items = page.iter_mut().zip((nth * PAGE) as u32..);
            items.filter(|(_, index)| range.contains(index)).for_each(|(item, index)| visit(index, item));
        });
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

    pub fn window(&mut self) -> Window<'_, T> {
        Window { first_page: 0, pages: &mut self.pages }
    }
}

/// A range of the pages, whose items keep their own indices.
pub(crate) struct Window<'a, T> {
    first_page: usize,
    pages: &'a mut [Box<[T; PAGE]>],
}

impl<T> Window<'_, T> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        Some(&self.pages.get((index as usize / PAGE).wrapping_sub(self.first_page))?[index as usize % PAGE])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        Some(&mut self.pages.get_mut((index as usize / PAGE).wrapping_sub(self.first_page))?[index as usize % PAGE])
    }

    /// The items before the page of one that is in the window, and the others.
    pub fn split(&mut self, index: u32) -> [Window<'_, T>; 2] {
        let cut = index as usize / PAGE;
        let (before, after) = self.pages.split_at_mut(cut - self.first_page);
        [Window { first_page: self.first_page, pages: before }, Window { first_page: cut, pages: after }]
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
