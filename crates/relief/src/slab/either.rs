//! For tests: the flat array, or the paged one where `portable` asks for it.

use std::ops::{Index, IndexMut};

use super::{flat, paged};

#[derive(Debug)]
pub(crate) enum Slab<T> {
    Flat(flat::Slab<T>),
    Paged(paged::Slab<T>),
}

macro_rules! either {
    ($slab:expr, $inner:ident => $work:expr) => {
        match $slab {
            Slab::Flat($inner) => $work,
            Slab::Paged($inner) => $work,
        }
    };
}

impl<T: Default> Default for Slab<T> {
    fn default() -> Self {
        if crate::portable::is_forced() { Self::Paged(Default::default()) } else { Self::Flat(Default::default()) }
    }
}

impl<T: Copy + Default> Slab<T> {
    pub fn len(&self) -> u32 {
        either!(self, slab => slab.len())
    }

    pub fn push(&mut self, item: T) -> u32 {
        either!(self, slab => slab.push(item))
    }

    pub fn extend_by(&mut self, count: u32) -> u32 {
        either!(self, slab => slab.extend_by(count))
    }

    pub fn resize(&mut self, len: u32) {
        either!(self, slab => slab.resize(len))
    }

    pub fn iter(&self) -> Box<dyn Iterator<Item = &T> + '_> {
        either!(self, slab => Box::new(slab.iter()))
    }
}

impl<T> Slab<T> {
    pub fn address(&self, index: u32) -> *const T {
        either!(self, slab => slab.address(index))
    }
}

impl<T: Copy + Default> Clone for Slab<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Flat(slab) => Self::Flat(slab.clone()),
            Self::Paged(slab) => Self::Paged(slab.clone()),
        }
    }
}

impl<T> Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        either!(self, slab => &slab[index])
    }
}

impl<T> IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        either!(self, slab => &mut slab[index])
    }
}
