//! The operations in which formulas are written.

use std::ops::{Add, Div, Mul, Neg, Sub};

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

    /// [`ln_1p`](Self::ln_1p) for a number known to be between 0 and 1.
    #[inline(always)]
    fn ln_1p_of_fraction(self) -> Self {
        self.ln_1p()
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
