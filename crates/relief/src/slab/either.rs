//! For tests: the flat array, or the paged one where `portable` asks for it.

use std::ops::{Index, IndexMut};

use super::{flat, paged};

#[derive(Debug)]
pub(crate) enum Slab<T> {
    Flat(flat::Slab<T>),
    Paged(paged::Slab<T>),
}

pub(crate) enum Window<'a, T> {
    Flat(flat::Window<'a, T>),
    Paged(paged::Window<'a, T>),
}

macro_rules! either {
    ($either:expr, $inner:ident => $work:expr) => {
        match $either {
            Self::Flat($inner) => $work,
            Self::Paged($inner) => $work,
        }
    };
}

impl<T> Window<'_, T> {
    pub fn get(&self, index: u32) -> Option<&T> {
        either!(self, window => window.get(index))
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        either!(self, window => window.get_mut(index))
    }

    pub fn split(&mut self, index: u32) -> [Window<'_, T>; 2] {
        match self {
            Self::Flat(window) => window.split(index).map(Window::Flat),
            Self::Paged(window) => window.split(index).map(Window::Paged),
        }
    }
}

impl<T: Copy + Default + Send> Slab<T> {
    pub fn extend_with(&mut self, count: u32, item: impl Fn(u32) -> T + Sync) {
        either!(self, slab => slab.extend_with(count, item))
    }

    pub fn change_from(&mut self, first: u32, change: impl Fn(&mut T) + Send + Sync) {
        either!(self, slab => slab.change_from(first, change))
    }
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

    pub fn window(&mut self) -> Window<'_, T> {
        match self {
            Self::Flat(slab) => Window::Flat(slab.window()),
            Self::Paged(slab) => Window::Paged(slab.window()),
        }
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
