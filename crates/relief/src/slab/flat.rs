//! The array as one block of memory.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Index, IndexMut};

use rayon::prelude::*;

use super::block::{ALIGN, Block};
use super::{PAGE, SHARD};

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

    /// Adds `count` items, each made from its number among them, on all threads.
    pub fn extend_with(&mut self, count: u32, item: impl Fn(u32) -> T + Sync)
    where
        T: Send,
    {
        let len = self.reserve(count);
        // SAFETY: the block has room for `len` items and is aligned for them, and nothing else borrows it.
        let room: &mut [MaybeUninit<T>] =
            unsafe { std::slice::from_raw_parts_mut(self.block.start().cast().as_ptr(), len as usize) };
        room[self.len as usize..].par_chunks_mut(SHARD).enumerate().for_each(|(nth, run)| {
            run.iter_mut().zip((nth * SHARD) as u32..).for_each(|(room, number)| _ = room.write(item(number)));
        });
        self.len = len;
    }

    /// Changes the items from `first` on, on all threads.
    pub fn change_from(&mut self, first: u32, change: impl Fn(&mut T) + Send + Sync)
    where
        T: Send,
    {
        self.items_mut()[first as usize..].par_iter_mut().with_min_len(SHARD).for_each(change);
    }

    /// Makes room for `count` more items, and returns the length with them.
    #[inline(always)]
    fn reserve(&mut self, count: u32) -> u32 {
        const { assert!(align_of::<T>() <= ALIGN) };
        let len = self.len.checked_add(count).expect("fewer than 2^32 items");
        if Self::bytes(len) > self.block.size() {
            self.block.resize(Self::bytes(len).max(self.block.size() / 2 * 3));
        }
        len
    }

    #[inline(always)]
    fn repeat(&mut self, item: T, count: u32) -> u32 {
        let first = self.len;
        let len = self.reserve(count);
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
        // SAFETY: these items were written, the block keeps them when it moves, and it is borrowed as `self` is.
        unsafe { std::slice::from_raw_parts(self.block.start().cast().as_ptr(), self.len as usize) }
    }

    #[inline(always)]
    fn items_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `items`.
        unsafe { std::slice::from_raw_parts_mut(self.block.start().cast().as_ptr(), self.len as usize) }
    }

    pub fn window(&mut self) -> Window<'_, T> {
        Window { first: 0, items: self.items_mut() }
    }
}

/// A range of the items, under their own indices.
pub(crate) struct Window<'a, T> {
    first: u32,
    items: &'a mut [T],
}

impl<T> Window<'_, T> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.items.get(index.wrapping_sub(self.first) as usize)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        self.items.get_mut(index.wrapping_sub(self.first) as usize)
    }

    /// The items before the page of one that is in the window, and the others.
    pub fn split(&mut self, index: u32) -> [Window<'_, T>; 2] {
        let cut = index - index % PAGE as u32;
        let (before, after) = self.items.split_at_mut((cut - self.first) as usize);
        [Window { first: self.first, items: before }, Window { first: cut, items: after }]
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
        &mut self.items_mut()[index as usize]
    }
}
