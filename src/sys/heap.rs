//! Allocation that fails with an error, where the standard library would abort the host.

use crate::{Error, Result};

pub(crate) use triomphe::Arc;

pub(crate) fn boxed<T>(value: T) -> Result<Box<T>> {
    let mut one = with_capacity(1)?;
    one.push(value);
    // SAFETY: a slice of one element has that element's layout.
    Ok(unsafe { Box::from_raw(Box::into_raw(one.into_boxed_slice()).cast()) })
}

pub(crate) fn shared<T>(value: T) -> Result<Arc<T>> {
    Arc::try_new(value).map_err(|_| Error::Memory)
}

pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity)?;
    Ok(items)
}

pub(crate) fn collect<T>(source: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut items = with_capacity(source.len())?;
    items.extend(source);
    Ok(items)
}
