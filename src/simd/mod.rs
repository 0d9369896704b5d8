//! Arithmetic that reads the same on one number and on a vector register.

mod buffer;
mod functions;
mod lane;
mod wide;

use std::sync::LazyLock;

use fearless_simd::Level;

pub(crate) use buffer::Buffer;
pub(crate) use lane::Lane;
pub(crate) use wide::Wide;

/// The most rows in a block: few enough that a narrow block stays in the first-level cache.
pub(crate) const BLOCK: usize = 256;

/// Blocks are padded to a multiple of the widest register, so no loop has a remainder.
pub(crate) const WIDEST: usize = 8;

pub(crate) static LEVEL: LazyLock<Level> = LazyLock::new(Level::new);

/// Runs a call to an `#[inline(always)]` function with this processor's best instructions.
macro_rules! vectorised {
    ($simd:ident => $call:expr) => {
        fearless_simd::dispatch!(*$crate::simd::LEVEL, $simd => $call)
    };
}
pub(crate) use vectorised;

/// Asks for values to be brought towards the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T]) {
    values.chunks(64 / size_of::<T>()).for_each(|line| prefetch_line(line.as_ptr().addr()));
}

/// Asks for the line at this address.
#[inline(always)]
pub(crate) fn prefetch_line(_address: usize) {
    // SAFETY: every x86-64 processor has the instruction, which reads nothing and cannot fault.
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(_address));
    }
}
