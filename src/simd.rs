//! Arithmetic that reads the same on one number and on a vector register.

use std::ops::{Add, Deref, DerefMut, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

use elem_simd_math::f64x::{u10, u35};
use fearless_simd::{Level, Simd, prelude::*};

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
///
/// Transposing reads several rows at once, which defeats the processor's own prefetching and makes
/// a pass over a tall matrix three times as slow.
#[inline(always)]
pub(crate) fn prefetch(_values: &[f64]) {
    #[cfg(target_arch = "x86_64")]
    for line in _values.chunks(8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it reads nothing.
        #[allow(unsafe_code)]
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
        }
    }
}

/// One number for each row of a block.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Buffer {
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

/// A number, or a register of them.
pub(crate) trait Lane:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// `value` in every lane.
    fn constant(self, value: f64) -> Self;
    /// `then` where `self < bound`, and `otherwise` elsewhere.
    fn if_below(self, bound: f64, then: Self, otherwise: Self) -> Self;
    /// `then` where `self == 0`, and `otherwise` elsewhere.
    fn if_zero(self, then: Self, otherwise: Self) -> Self;
    fn all_zero(self) -> bool;
    /// For functions that gain nothing from vector instructions.
    fn each(self, function: impl Fn(f64) -> f64) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn exp_m1(self) -> Self;
    fn ln(self) -> Self;
    fn atan(self) -> Self;

    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    /// ln(1 + x), as the logarithm of the rounded sum plus what the rounding lost.
    #[inline(always)]
    fn ln_1p(self) -> Self {
        let sum = self + 1.0;
        sum.ln() + (self - (sum - 1.0)) / sum
    }

    #[inline(always)]
    fn at_most(self, bound: f64) -> Self {
        (-self).if_below(-bound, self.constant(bound), self)
    }

    /// The product, or zero where `self` is zero, even against infinity or NaN.
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self.if_zero(self, self * other)
    }
}

impl Lane for f64 {
    fn constant(self, value: f64) -> f64 {
        value
    }
    fn if_below(self, bound: f64, then: f64, otherwise: f64) -> f64 {
        if self < bound { then } else { otherwise }
    }
    fn if_zero(self, then: f64, otherwise: f64) -> f64 {
        if self == 0.0 { then } else { otherwise }
    }
    fn all_zero(self) -> bool {
        self == 0.0
    }
    fn each(self, function: impl Fn(f64) -> f64) -> f64 {
        function(self)
    }
    fn abs(self) -> f64 {
        f64::abs(self)
    }
    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }
    fn exp(self) -> f64 {
        f64::exp(self)
    }
    fn exp_m1(self) -> f64 {
        f64::exp_m1(self)
    }
    fn ln(self) -> f64 {
        f64::ln(self)
    }
    fn atan(self) -> f64 {
        f64::atan(self)
    }
}

/// The widest register of the instruction set `S`.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd>(pub S::f64s);

impl<S: Simd> Wide<S> {
    pub const LEN: usize = S::f64s::LEN;

    /// Before AVX2, x86 would emulate the fused multiplication that vector functions rely on.
    const HAS_FUNCTIONS: bool = Self::LEN > 2 || cfg!(target_arch = "aarch64");

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(S::f64s::splat(simd, value))
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[f64], at: usize) -> Self {
        Self(S::f64s::from_slice(simd, &values[at..at + Self::LEN]))
    }

    #[inline(always)]
    pub fn store(self, values: &mut [f64], at: usize) {
        self.0.store_slice(&mut values[at..at + Self::LEN]);
    }

    /// Where each register starts in a padded slice of this length.
    #[inline(always)]
    pub fn steps(len: usize) -> impl Iterator<Item = usize> {
        (0..len / Self::LEN).map(|step| step * Self::LEN)
    }

    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        Self(a.0.mul_add(b.0, self.0))
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum()
    }

    #[inline(always)]
    pub fn least(self) -> f64 {
        self.0.reduce_min()
    }

    #[inline(always)]
    pub fn greatest(self) -> f64 {
        self.0.reduce_max()
    }
}

macro_rules! wide_operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
        impl<S: Simd> $operator<f64> for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}
wide_operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Lane for Wide<S> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.0.token(), value)
    }
    #[inline(always)]
    fn if_below(self, bound: f64, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_lt(self.constant(bound).0).select(then.0, otherwise.0))
    }
    #[inline(always)]
    fn if_zero(self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_eq(self.constant(0.0).0).select(then.0, otherwise.0))
    }
    #[inline(always)]
    fn all_zero(self) -> bool {
        self.0.simd_eq(self.constant(0.0).0).all_true()
    }
    #[inline(always)]
    fn each(mut self, function: impl Fn(f64) -> f64) -> Self {
        self.0.as_mut_slice().iter_mut().for_each(|value| *value = function(*value));
        self
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn exp(self) -> Self {
        if Self::HAS_FUNCTIONS {
            Self(u10::exp(self.0.token(), self.0))
        } else {
            self.each(f64::exp)
        }
    }
    #[inline(always)]
    fn exp_m1(self) -> Self {
        if Self::HAS_FUNCTIONS {
            Self(u10::expm1(self.0.token(), self.0))
        } else {
            self.each(f64::exp_m1)
        }
    }
    #[inline(always)]
    fn ln(self) -> Self {
        if Self::HAS_FUNCTIONS {
            Self(u35::log(self.0.token(), self.0))
        } else {
            self.each(f64::ln)
        }
    }
    #[inline(always)]
    fn atan(self) -> Self {
        if Self::HAS_FUNCTIONS {
            Self(u35::atan(self.0.token(), self.0))
        } else {
            self.each(f64::atan)
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[inline(always)]
    fn functions<S: Simd>(simd: S, x: f64) -> [f64; 5] {
        let x = Wide::splat(simd, x);
        [x.exp(), x.exp_m1(), x.abs().ln(), x.abs().ln_1p(), x.atan()].map(|value| value.0[0])
    }

    #[test]
    fn vector_functions_agree_with_libm() {
        let sizes = (-3200..=30).map(|tenth| 10f64.powf(f64::from(tenth) / 10.0));
        for x in sizes.flat_map(|size| [size, -size]).chain([0.0, 709.0, -745.0]) {
            let size = f64::abs(x);
            let expected =
                [libm::exp(x), libm::expm1(x), libm::log(size), libm::log1p(size), libm::atan(x)];
            for (found, expected) in
                vectorised!(simd => functions(simd, x)).into_iter().zip(expected)
            {
                assert_relative_eq!(found, expected, max_relative = 1e-15, epsilon = 1e-320);
            }
        }
    }
}
