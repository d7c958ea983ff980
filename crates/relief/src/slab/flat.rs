//! The array as one block of memory.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::block::{ALIGN, Block};

/// The block starts with `len` items.
#[derive(Debug, Default)]
pub(crate) struct Slab<T> {
    block: Block,
    len: u32,
    items: PhantomData<T>,
}

impl<T: Copy + Default> Slab<T> {
    #[inline]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Adds `item` and returns its index.
    #[inline]
    pub fn push(&mut self, item: T) -> u32 {
        self.repeat(item, 1)
    }

    /// Adds `count` default items and returns the index of the first.
    #[inline]
    pub fn extend_by(&mut self, count: u32) -> u32 {
        self.repeat(T::default(), count)
    }

    /// Adds default items or drops the last ones until there are `len`.
    pub fn resize(&mut self, len: u32) {
        if len < self.len {
            self.len = len;
            self.block.resize(Self::bytes(len));
        }
        self.extend_by(len - self.len);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items().iter()
    }

    #[inline(always)]
    fn repeat(&mut self, item: T, count: u32) -> u32 {
        const { assert!(align_of::<T>() <= ALIGN) };
        let first = self.len;
        let len = first.checked_add(count).expect("fewer than 2^32 items");
        if Self::bytes(len) > self.block.size() {
            self.block.resize(Self::bytes(len).max(self.block.size() / 2 * 3));
        }
        for index in first..len {
            // SAFETY: the block has room for `len` items, and is aligned for them.
            unsafe { self.block.start().cast::<T>().add(index as usize).write(item) };
        }
        self.len = len;
        first
    }

    #[inline(always)]
    fn bytes(count: u32) -> usize {
        (count as usize).checked_mul(size_of::<T>()).expect("a size that can be addressed")
    }
}

impl<T> Slab<T> {
    /// Where an item lies, to fetch it ahead.
    #[inline(always)]
    pub fn address(&self, index: u32) -> *const T {
        self.items().as_ptr().wrapping_add(index as usize)
    }

    #[inline(always)]
    fn items(&self) -> &[T] {
        // SAFETY: `repeat` wrote these items, the block keeps them when it moves, and it is borrowed as `self` is.
        unsafe { std::slice::from_raw_parts(self.block.start().cast().as_ptr(), self.len as usize) }
    }
}

impl<T: Copy + Default> Clone for Slab<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.block.resize(Self::bytes(self.len));
        self.iter().for_each(|&item| _ = copy.push(item));
        copy
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.items()[index as usize]
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        // SAFETY: as in `items`.
        let items = unsafe { std::slice::from_raw_parts_mut(self.block.start().cast().as_ptr(), self.len as usize) };
        &mut items[index as usize]
    }
}
