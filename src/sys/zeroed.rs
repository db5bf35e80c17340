//! Structures that hold nothing but atomic integers, and so can lie in memory that others write.

use super::atomic::{AtomicU32, AtomicU64};
use crate::{Error, Result};

/// # Safety
/// The type has a fixed layout, is not empty, and consists of atomic integers and padding. Any
/// bytes are then a valid value, which may change at any moment.
pub(crate) unsafe trait Atomics: Sized + Sync {
    fn zeroed() -> Self;

    /// The same on the heap, with no copy on the stack.
    fn boxed() -> Result<Box<Self>> {
        if cfg!(all(test, simtick_loom)) {
            return super::heap::boxed(Self::zeroed());
        }
        // SAFETY: the layout is not empty.
        let block = unsafe { std::alloc::alloc_zeroed(std::alloc::Layout::new::<Self>()) };
        let block = std::ptr::NonNull::new(block).ok_or(Error::Memory)?;
        // SAFETY: the block is new and has this type's layout, and zeros are a valid value.
        Ok(unsafe { Box::from_raw(block.cast().as_ptr()) })
    }
}

// SAFETY: it is an atomic integer.
unsafe impl Atomics for AtomicU32 {
    fn zeroed() -> Self {
        Self::new(0)
    }
}

// SAFETY: it is an atomic integer.
unsafe impl Atomics for AtomicU64 {
    fn zeroed() -> Self {
        Self::new(0)
    }
}

// SAFETY: an array adds nothing to its elements, and `zeroed` does not compile for an empty one.
unsafe impl<T: Atomics, const N: usize> Atomics for [T; N] {
    fn zeroed() -> Self {
        const { assert!(N > 0) };
        std::array::from_fn(|_| T::zeroed())
    }
}

/// Declares a structure that is [`Atomics`]. It compiles only if each field is.
macro_rules! atomics {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$(const $size:ident: usize),+>)? {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $type:ty,)+
        }
    ) => {
        $(#[$attribute])*
        #[repr(C)]
        $visibility struct $name $(<$(const $size: usize),+>)? {
            $($(#[$field_attribute])* $field_visibility $field: $type,)+
        }

        #[allow(unsafe_code)]
        // SAFETY: the layout is C's, and `zeroed` requires each field to be `Atomics`.
        unsafe impl $(<$(const $size: usize),+>)? $crate::sys::Atomics for $name $(<$($size),+>)? {
            fn zeroed() -> Self {
                Self { $($field: $crate::sys::Atomics::zeroed(),)+ }
            }
        }
    };
}
pub(crate) use atomics;
