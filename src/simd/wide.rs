//! Eight numbers at a time.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{Simd, f64x8, prelude::*};

use super::{Lane, WIDEST, functions};

/// One AVX-512 register, or several narrower ones whose chains of work then overlap.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd>(pub f64x8<S>);

impl<S: Simd> Wide<S> {
    pub const LEN: usize = WIDEST;

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(f64x8::splat(simd, value))
    }

    #[inline(always)]
    pub fn load(simd: S, values: &[f64], at: usize) -> Self {
        Self(f64x8::from_slice(simd, &values[at..at + Self::LEN]))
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
        functions::exp(self)
    }
    #[inline(always)]
    fn exp_m1(self) -> Self {
        functions::general(self, functions::Function::ExpM1)
    }
    #[inline(always)]
    fn ln(self) -> Self {
        functions::ln(self)
    }
    #[inline(always)]
    fn ln_1p_of_fraction(self) -> Self {
        functions::ln_1p_of_fraction(self)
    }
    #[inline(always)]
    fn atan(self) -> Self {
        functions::general(self, functions::Function::Atan)
    }
}
