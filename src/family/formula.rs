//! What a family tells the pass about each row, and the loops that fill it in.

use fearless_simd::Simd;

use super::definition::Family;
use crate::link::{Mean, Means, Tail};
use crate::simd::{Buffer, Lane, Wide};

/// A family as a pass uses it, on a block of rows at a time.
pub(crate) trait Distribution: Family {
    /// Each row's deviance and derivatives.
    fn evaluate(&self, y: &[f64], means: &Means, terms: &mut Terms);

    /// Each row's [`saturated_log_likelihood`](Family::saturated_log_likelihood).
    fn saturate(&self, y: &[f64], weights: &[f64], dispersion: f64, out: &mut [f64]) {
        for ((out, &y), &weight) in out.iter_mut().zip(y).zip(weights) {
            *out = if weight > 0.0 {
                self.saturated_log_likelihood(y, weight, dispersion)
            } else {
                0.0
            };
        }
    }
}

/// One row of weight 1. Derivatives are those of its log-likelihood in η, at dispersion 1.
pub(super) struct Term<V> {
    pub deviance: V,
    /// (y − μ) μ′ / V(μ).
    pub score: V,
    /// μ′² / V(μ).
    pub expected: V,
    /// −d(score)/dη.
    pub observed: V,
    /// (y − μ)² / V(μ).
    pub pearson: V,
}

/// A built-in family's terms, written once for numbers and for registers.
pub(super) trait Formula {
    fn term<V: Lane>(&self, y: V, mean: Mean<V>, complement: Tail<V>) -> Term<V>;

    fn scalar_deviance(&self, y: f64, mu: f64) -> f64 {
        let mean = Mean { tail: Tail::new(mu, 1.0), slope: 1.0, bend: 0.0 };
        let complement = Tail::complement_of(mu);
        self.term(y, mean, complement).deviance
    }
}

/// ln(y / μ), exact to rounding when the two are close and finite when μ has underflowed.
/// It means nothing for y = 0, where every deviance multiplies it by y.
#[inline(always)]
pub(super) fn ln_ratio<V: Lane>(y: V, mu: Tail<V>) -> V {
    let excess = (y - mu.value) / mu.value;
    let ratio = excess + 1.0;
    let ln = excess.abs().if_below(0.5, ratio, y.if_zero(y + 1.0, y)).ln();
    // The rounding of the ratio is so small that 2 − ratio serves for its reciprocal.
    let lost = (excess - (ratio - 1.0)) * (-ratio + 2.0);
    ln + excess.abs().if_below(0.5, lost, -mu.ln)
}

/// A [`Term`] for each row of a block.
#[derive(Debug, Default)]
pub(crate) struct Terms {
    pub deviance: Buffer,
    pub score: Buffer,
    pub expected: Buffer,
    pub observed: Buffer,
    pub pearson: Buffer,
}

impl Terms {
    #[inline(always)]
    fn resize(&mut self, len: usize) {
        self.deviance.resize(len);
        self.score.resize(len);
        self.expected.resize(len);
        self.observed.resize(len);
        self.pearson.resize(len);
    }

    #[inline(always)]
    pub(super) fn fill_by_register<S: Simd>(
        &mut self,
        simd: S,
        formula: &impl Formula,
        y: &[f64],
        means: &Means,
    ) {
        self.resize(y.len());
        for at in Wide::<S>::steps(y.len()) {
            let y = Wide::load(simd, y, at);
            let term = formula.term(y, means.load(simd, at), means.complement.load(simd, at));
            self.deviance.store(at, term.deviance);
            self.score.store(at, term.score);
            self.expected.store(at, term.expected);
            self.observed.store(at, term.observed);
            self.pearson.store(at, term.pearson);
        }
    }

    pub(super) fn fill_by_row(&mut self, family: &dyn Family, y: &[f64], means: &Means) {
        self.resize(y.len());
        for (row, &y) in y.iter().enumerate() {
            let (mu, slope) = (means.mean.value[row], means.slope[row]);
            let variance = family.variance(mu);
            // A mean that has rounded onto the response at an end of its range adds nothing.
            let settled = y == mu && variance == 0.0;
            let (gain, spread) =
                if settled { (0.0, 0.0) } else { (slope / variance, (y - mu) / variance) };
            let score = (y - mu) * gain;
            self.deviance[row] = if settled { 0.0 } else { family.deviance(y, mu) };
            self.score[row] = score;
            self.expected[row] = slope * gain;
            self.observed[row] =
                slope * gain + score * (gain * family.variance_derivative(mu) - means.bend[row]);
            self.pearson[row] = (y - mu) * spread;
        }
    }
}
