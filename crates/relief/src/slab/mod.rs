//! A growing array, named by `u32`, in which no push waits for a long copy and little memory lies spare.
//!
//! On Linux it is one stretch of addresses that the kernel moves without copying. Elsewhere it is a list of pages,
//! which costs a look-up for each access.

#[cfg(target_os = "linux")]
mod block;
#[cfg(all(test, target_os = "linux"))]
mod either;
#[cfg(target_os = "linux")]
mod flat;
#[cfg(any(test, not(target_os = "linux")))]
mod paged;

#[cfg(all(test, target_os = "linux"))]
pub(crate) use either::{Slab, Window};
#[cfg(all(not(test), target_os = "linux"))]
pub(crate) use flat::{Slab, Window};
#[cfg(not(target_os = "linux"))]
pub(crate) use paged::{Slab, Window};

/// The items of a page. A window is cut only between pages, on every system, so that results are the same on all.
const PAGE: usize = 256;
/// The fewest items that are worth a thread.
const SHARD: usize = 1 << 13;

impl<T> Window<'_, T> {
    /// Starts to bring the beginning of an item closer, if it is in the window.
    #[inline(always)]
    pub fn fetch(&self, index: u32) {
        self.get(index).into_iter().for_each(|item| crate::memory::prefetch(item));
    }
}

impl<T> Slab<T> {
    /// Starts to bring the beginning of an item closer.
    #[inline(always)]
    pub fn fetch(&self, index: u32) {
        crate::memory::prefetch(self.address(index));
    }
}

#[cfg(test)]
mod tests {
    use crate::random::Random;

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(64))]
    struct Item([u32; 48]);

    impl Default for Item {
        fn default() -> Self {
            Self([9; 48])
        }
    }

    #[test]
    fn it_holds_what_a_vector_does_as_it_grows_and_shrinks() {
        let mut slab = super::Slab::<Item>::default();
        let mut plain = Vec::new();
        let mut random = Random::new(1);
        for len in [0, 5, 40_000, 39_999, 11_000, 60_000, 100, 0, 10_000] {
            slab.resize(len as u32);
            plain.resize(len, Item::default());
            for _ in 0..1500 {
                let item = Item([random.below(1 << 30) as u32; 48]);
                let index = random.below(plain.len() + 1);
                assert_eq!(slab.push(item) as usize, plain.len());
                assert_eq!(slab.extend_by(2) as usize, plain.len() + 1);
                plain.extend([item, Item::default(), Item::default()]);
                slab[index as u32].0[3] = 7;
                plain[index].0[3] = 7;
            }
            let first = plain.len() as u32;
            slab.extend_with(700, |nth| Item([nth; 48]));
            plain.extend((0..700).map(|nth| Item([nth; 48])));
            slab.change_from(first + 9, |item| item.0[5] += 1);
            plain[first as usize + 9..].iter_mut().for_each(|item| item.0[5] += 1);
            let mut window = slab.window();
            let [before, mut after] = window.split(1100);
            assert!(before.get(1023) == Some(&plain[1023]) && before.get(1024).is_none());
            assert!(after.get_mut(1024) == Some(&mut plain[1024]) && after.get(1023).is_none());
            assert_eq!(slab.len() as usize, plain.len());
            assert!(slab.iter().eq(&plain) && slab.clone().iter().eq(&plain));
            let is_at = |item: &Item, at: *const Item| std::ptr::eq(item, at) && at.is_aligned();
            assert!(slab.iter().zip(0..).all(|(item, index)| is_at(item, slab.address(index))));
        }
    }
}
