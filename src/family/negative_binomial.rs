//! The negative binomial family with a known θ: V(μ) = μ + μ² / θ.

use super::definition::Family;
use super::formula::{Distribution, Formula, Term, Terms, ln_ratio};
use super::poisson::ln_peak;
use crate::link::{Link, Mean, Means, Tail};
use crate::simd::{Lane, vectorised};

#[derive(Debug)]
pub(super) struct NegativeBinomial {
    pub theta: f64,
}

impl Formula for NegativeBinomial {
    #[inline(always)]
    fn term<V: Lane>(&self, y: V, mean: Mean<V>, _: Tail<V>) -> Term<V> {
        let (theta, mu) = (self.theta, mean.tail);
        let residual = y - mu.value;
        let per_total = (mu.value + theta).recip();
        let mean_over_variance = per_total * theta;
        let excess = residual * per_total;
        let ln_totals = excess.if_below(-0.5, ((y + theta) * per_total).ln(), excess.ln_1p());
        // Two forms of y ln(y / μ) − (y + θ) ln((y + θ) / (μ + θ)); the first cancels for large μ.
        let small = y.times(ln_ratio(y, mu)) - (y + theta) * ln_totals;
        let shares = y.if_zero(y, residual * theta / (mu.value * (y + theta)));
        let large = y * shares.ln_1p() - ln_totals * theta;
        let gain = mu.rate * mean_over_variance;
        let (score, expected) = (residual * gain, mean.slope * gain);
        Term {
            deviance: mu.value.if_below(theta, small, large) * 2.0,
            score,
            expected,
            observed: expected + score * (mu.rate - mean.bend + mean.slope * per_total),
            pearson: y.if_zero(mu.value, residual * residual / mu.value) * mean_over_variance,
        }
    }
}

impl Family for NegativeBinomial {
    fn name(&self) -> String {
        format!("negative-binomial({})", self.theta)
    }

    fn default_link(&self) -> Link {
        Link::Log
    }

    fn range(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn variance(&self, mu: f64) -> f64 {
        mu + mu * mu / self.theta
    }

    fn variance_derivative(&self, mu: f64) -> f64 {
        1.0 + 2.0 * mu / self.theta
    }

    fn deviance(&self, y: f64, mu: f64) -> f64 {
        self.scalar_deviance(y, mu)
    }

    fn has_fixed_dispersion(&self) -> bool {
        true
    }

    fn saturated_log_likelihood(&self, y: f64, weight: f64, _: f64) -> f64 {
        if y == 0.0 {
            return 0.0;
        }
        let theta = self.theta;
        weight * (ln_peak(y) + ln_peak(theta) - ln_peak(y + theta) - f64::ln_1p(y / theta))
    }
}

impl Distribution for NegativeBinomial {
    fn evaluate(&self, y: &[f64], means: &Means, terms: &mut Terms) {
        vectorised!(simd => terms.fill_by_register(simd, self, y, means));
    }
}
