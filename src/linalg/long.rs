//! Long vectors, and their products in this processor's widest registers.

use std::ops::{Deref, DerefMut};

use fearless_simd::{Simd, prelude::*};

use crate::simd::{WIDEST, Wide};

/// A vector that starts on a cache line, so that no register straddles two.
#[derive(Debug)]
pub(crate) struct Aligned {
    values: Vec<f64>,
    start: usize,
}

impl Aligned {
    pub fn zeros(len: usize) -> Self {
        // Long allocations all start alike in their page, and so would compete for cache sets.
        let lines = if len < 1 << 14 { 1 } else { 64 };
        let mut values = vec![0.0; len + lines * WIDEST];
        let stagger = (values.as_ptr().addr() >> 12) % 61 % lines * WIDEST;
        let start = stagger + values.as_ptr().align_offset(size_of::<[f64; WIDEST]>()).min(WIDEST);
        values.truncate(start + len);
        Self { values, start }
    }
}

impl Clone for Aligned {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Aligned {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.values[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.values[self.start..]
    }
}

/// The dot product over the length of `a`.
#[inline(always)]
pub(crate) fn long_dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) =
        (a.as_chunks::<{ 2 * WIDEST }>(), b[..a.len()].as_chunks::<{ 2 * WIDEST }>());
    let mut sums = [Wide::splat(simd, 0.0); 2];
    for (a, b) in a.iter().zip(b) {
        for (k, sum) in sums.iter_mut().enumerate() {
            *sum =
                sum.add_product(Wide::load(simd, a, k * WIDEST), Wide::load(simd, b, k * WIDEST));
        }
    }
    (sums[0] + sums[1]).sum() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The dot product of each vector on the left with each on the right. All have one padded length.
/// `on_line` is called with the index at which each cache line starts.
#[inline(always)]
pub(crate) fn dot_table<S: Simd, const L: usize, const R: usize>(
    simd: S,
    left: [&[f64]; L],
    right: [&[f64]; R],
    on_line: impl Fn(usize),
) -> [[f64; R]; L] {
    let (count, lanes) = (left[0].len() / WIDEST, S::f64s::LEN);
    let (left, right) = (in_lines(left, count), in_lines(right, count));
    let mut sums = [[S::f64s::splat(simd, 0.0); R]; L];
    for line in 0..count {
        on_line(line * WIDEST);
        for part in 0..WIDEST / lanes {
            for k in 0..R {
                let right = S::f64s::from_slice(simd, &right[k][line][part * lanes..][..lanes]);
                for j in 0..L {
                    let left = S::f64s::from_slice(simd, &left[j][line][part * lanes..][..lanes]);
                    sums[j][k] = left.mul_add(right, sums[j][k]);
                }
            }
        }
    }
    let mut totals = [[0.0; R]; L];
    for j in 0..L {
        for k in 0..R {
            totals[j][k] = sums[j][k].reduce_sum();
        }
    }
    totals
}

/// Each vector as `count` cache lines, which lets the compiler drop the checks of a loop's index.
#[inline(always)]
pub(crate) fn in_lines<const N: usize>(
    vectors: [&[f64]; N],
    count: usize,
) -> [&[[f64; WIDEST]]; N] {
    let mut lines: [&[[f64; WIDEST]]; N] = [&[]; N];
    for k in 0..N {
        lines[k] = &vectors[k].as_chunks().0[..count];
    }
    lines
}
