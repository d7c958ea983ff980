//! Growing arrays whose size a file decides, so that a lack of memory is an error and no abort.

use crate::{Error, Result};

#[cold]
pub(crate) fn exhausted() -> Error {
    Error::new("there is not enough memory to read it", "free some, or split or simplify the file")
}

/// Makes room for `count` more items.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, count: usize) -> Result<()> {
    items.try_reserve(count).map_err(|_| exhausted())
}

#[inline]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    reserve(items, 1)?;
    items.push(item);
    Ok(())
}

pub(crate) fn resize<T: Clone>(items: &mut Vec<T>, length: usize, value: T) -> Result<()> {
    reserve(items, length.saturating_sub(items.len()))?;
    items.resize(length, value);
    Ok(())
}

pub(crate) fn collect<T>(source: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, source.len())?;
    items.extend(source);
    Ok(items)
}

pub(crate) fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    collect(std::iter::repeat_n(value, count))
}
