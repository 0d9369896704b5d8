//! Aligned room for one block of numbers.

use std::ops::{Deref, DerefMut};

use fearless_simd::{Simd, prelude::*};

use super::{BLOCK, Wide};

/// One number for each row of a block.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(crate) struct Buffer {
    values: [f64; BLOCK],
    len: usize,
}

impl Buffer {
    #[inline(always)]
    pub(crate) fn resize(&mut self, len: usize) -> &mut [f64] {
        self.len = len;
        self
    }

    /// The register that starts at one of [`Wide::steps`]. The mask changes no such index, but
    /// proves it in bounds.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, at: usize) -> Wide<S> {
        Wide::load(simd, &self.values, at & (BLOCK - Wide::<S>::LEN))
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, at: usize, register: Wide<S>) {
        register.store(&mut self.values, at & (BLOCK - Wide::<S>::LEN));
    }

    /// Sets one of the processor's own registers, for kernels that must count them.
    #[inline(always)]
    pub(crate) fn set_register<S: Simd>(&mut self, index: usize, register: S::f64s) {
        let lanes = S::f64s::LEN;
        register.store_slice(&mut self.values[index * lanes % BLOCK..][..lanes]);
    }
}

impl Default for Buffer {
    fn default() -> Self {
        Self { values: [0.0; BLOCK], len: 0 }
    }
}

impl Deref for Buffer {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.values[..self.len]
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.values[..self.len]
    }
}
