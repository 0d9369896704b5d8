//! What a link tells a family about each row, and the loops that fill it in.

use std::fmt::Debug;

use fearless_simd::Simd;

use super::definition::Link;
use crate::simd::{Buffer, Lane, Wide, vectorised};

/// The mean and its derivatives in η.
#[derive(Clone, Copy)]
pub(crate) struct Mean<V> {
    pub tail: Tail<V>,
    /// μ′.
    pub slope: V,
    /// μ″ / μ′.
    pub bend: V,
}

/// μ or 1 − μ, in forms that survive where the value itself underflows.
#[derive(Clone, Copy)]
pub(crate) struct Tail<V> {
    pub value: V,
    pub ln: V,
    /// μ′ / value.
    pub rate: V,
}

impl Tail<f64> {
    /// 1 − μ under the identity link, with a logarithm that is exact for a small μ.
    pub fn complement_of(mu: f64) -> Self {
        Self { ln: f64::ln_1p(-mu), ..Self::new(1.0 - mu, 1.0) }
    }
}

impl<V: Lane> Tail<V> {
    #[inline(always)]
    pub fn new(value: V, slope: V) -> Self {
        Self { value, ln: value.ln(), rate: slope / value }
    }

    #[inline(always)]
    pub(super) fn if_negative(test: V, then: Self, otherwise: Self) -> Self {
        Self {
            value: test.if_below(0.0, then.value, otherwise.value),
            ln: test.if_below(0.0, then.ln, otherwise.ln),
            rate: test.if_below(0.0, then.rate, otherwise.rate),
        }
    }
}

/// Both tails of a distribution that is symmetric about zero, from the smaller one.
#[inline(always)]
pub(super) fn symmetric_tails<V: Lane>(eta: V, small: Tail<V>, density: V) -> [Tail<V>; 2] {
    let value = -small.value + 1.0;
    let ln = -(small.value / value).ln_1p_of_fraction();
    let large = Tail { value, ln, rate: density / value };
    [Tail::if_negative(eta, small, large), Tail::if_negative(eta, large, small)]
}

/// A built-in link, written once for numbers and for registers.
pub(super) trait Formula: Debug + Send + Sync {
    fn name(&self) -> String;
    fn link(&self, mu: f64) -> f64;
    /// The mean at η, and its complement, which may be anything unless `with_complement`.
    fn at<V: Lane>(&self, eta: V, with_complement: bool) -> (Mean<V>, Tail<V>);

    fn domain(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }
}

/// A link as a pass uses it, on a block of rows at a time.
pub(crate) trait LinkFunction: Link {
    fn evaluate(&self, eta: &[f64], means: &mut Means);
}

/// Gives a [`Formula`] the public trait.
#[derive(Debug)]
pub(super) struct BuiltIn<F>(pub F);

impl<F: Formula> Link for BuiltIn<F> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn link(&self, mu: f64) -> f64 {
        self.0.link(mu)
    }

    fn inverse(&self, eta: f64) -> f64 {
        self.0.at(eta, false).0.tail.value
    }

    fn derivative(&self, eta: f64) -> f64 {
        self.0.at(eta, false).0.slope
    }

    fn second_derivative(&self, eta: f64) -> f64 {
        let mean = self.0.at(eta, false).0;
        mean.slope.times(mean.bend)
    }

    fn complement(&self, eta: f64) -> f64 {
        self.0.at(eta, true).1.value
    }

    fn domain(&self) -> (f64, f64) {
        self.0.domain()
    }
}

impl<F: Formula> LinkFunction for BuiltIn<F> {
    fn evaluate(&self, eta: &[f64], means: &mut Means) {
        vectorised!(simd => means.fill_by_register(simd, &self.0, eta));
    }
}

/// A [`Mean`] for each row of a block, and the complement's [`Tail`] for probabilities.
#[derive(Debug, Default)]
pub(crate) struct Means {
    pub with_complement: bool,
    pub mean: Tails,
    pub complement: Tails,
    pub slope: Buffer,
    pub bend: Buffer,
}

#[derive(Debug, Default)]
pub(crate) struct Tails {
    pub value: Buffer,
    pub ln: Buffer,
    pub rate: Buffer,
}

impl Tails {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, at: usize) -> Tail<Wide<S>> {
        Tail {
            value: self.value.load(simd, at),
            ln: self.ln.load(simd, at),
            rate: self.rate.load(simd, at),
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, tail: Tail<Wide<S>>, at: usize) {
        self.value.store(at, tail.value);
        self.ln.store(at, tail.ln);
        self.rate.store(at, tail.rate);
    }

    fn set(&mut self, tail: Tail<f64>, row: usize) {
        (self.value[row], self.ln[row], self.rate[row]) = (tail.value, tail.ln, tail.rate);
    }
}

impl Means {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, at: usize) -> Mean<Wide<S>> {
        Mean {
            tail: self.mean.load(simd, at),
            slope: self.slope.load(simd, at),
            bend: self.bend.load(simd, at),
        }
    }

    #[inline(always)]
    fn resize(&mut self, len: usize) {
        for tails in [&mut self.mean, &mut self.complement] {
            tails.value.resize(len);
            tails.ln.resize(len);
            tails.rate.resize(len);
        }
        self.slope.resize(len);
        self.bend.resize(len);
    }

    #[inline(always)]
    fn fill_by_register<S: Simd>(&mut self, simd: S, formula: &impl Formula, eta: &[f64]) {
        self.resize(eta.len());
        for at in Wide::<S>::steps(eta.len()) {
            let eta = Wide::load(simd, eta, at);
            let (mean, complement) = formula.at(eta, self.with_complement);
            self.mean.store(mean.tail, at);
            self.slope.store(at, mean.slope);
            self.bend.store(at, mean.bend);
            if self.with_complement {
                self.complement.store(complement, at);
            }
        }
    }

    /// Gives every one of `len` rows the mean `mu`, as under the identity link.
    #[inline(always)]
    pub(crate) fn fill_with(&mut self, mu: f64, len: usize) {
        let complement = Tail::complement_of(mu);
        for (tails, tail) in
            [(&mut self.mean, Tail::new(mu, 1.0)), (&mut self.complement, complement)]
        {
            tails.value.resize(len).fill(tail.value);
            tails.ln.resize(len).fill(tail.ln);
            tails.rate.resize(len).fill(tail.rate);
        }
        self.slope.resize(len).fill(1.0);
        self.bend.resize(len).fill(0.0);
    }

    pub(super) fn fill_by_row(&mut self, link: &dyn Link, eta: &[f64]) {
        self.resize(eta.len());
        for (row, &eta) in eta.iter().enumerate() {
            let slope = link.derivative(eta);
            // A tail that has rounded to zero is taken to be as small as its own slope.
            let least = slope.abs().clamp(f64::MIN_POSITIVE, f64::EPSILON / 2.0);
            let tail = |value: f64| Tail::new(value.if_zero(least, value), slope);
            self.mean.set(tail(link.inverse(eta)), row);
            self.slope[row] = slope;
            self.bend[row] = slope.if_zero(0.0, link.second_derivative(eta) / slope);
            if self.with_complement {
                self.complement.set(tail(link.complement(eta)), row);
            }
        }
    }
}
