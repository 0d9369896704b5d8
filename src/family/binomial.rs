//! The binomial family: V(μ) = μ(1 − μ).

use super::definition::Family;
use super::formula::{Distribution, Formula, Term, Terms};
use super::poisson::{half_deviance, ln_peak};
use crate::link::{Link, Mean, Means, Tail};
use crate::simd::{Lane, vectorised};

#[derive(Debug)]
pub(super) struct Binomial {
    pub quasi: bool,
}

impl Formula for Binomial {
    #[inline(always)]
    fn term<V: Lane>(&self, y: V, mean: Mean<V>, complement: Tail<V>) -> Term<V> {
        let (mu, failures) = (mean.tail, -y + 1.0);
        let half = if (y * failures).all_zero() {
            -y.if_zero(complement.ln, mu.ln)
        } else {
            half_deviance(y, mu) + half_deviance(failures, complement)
        };
        let (up, down) = (y.times(mu.rate), failures.times(complement.rate));
        let residual = y * complement.value - failures * mu.value;
        Term {
            deviance: half * 2.0,
            score: up - down,
            expected: mu.rate * complement.rate,
            observed: up * (mu.rate - mean.bend) + down * (complement.rate + mean.bend),
            pearson: residual.times(residual / (mu.value * complement.value)),
        }
    }
}

impl Family for Binomial {
    fn name(&self) -> String {
        if self.quasi { "quasibinomial" } else { "binomial" }.into()
    }

    fn default_link(&self) -> Link {
        Link::Logit
    }

    fn range(&self) -> (f64, f64) {
        (0.0, 1.0)
    }

    fn variance(&self, mu: f64) -> f64 {
        mu * (1.0 - mu)
    }

    fn variance_derivative(&self, mu: f64) -> f64 {
        1.0 - 2.0 * mu
    }

    fn deviance(&self, y: f64, mu: f64) -> f64 {
        self.scalar_deviance(y, mu)
    }

    fn has_fixed_dispersion(&self) -> bool {
        !self.quasi
    }

    #[inline]
    fn saturated_log_likelihood(&self, y: f64, trials: f64, _: f64) -> f64 {
        if self.quasi {
            f64::NAN
        } else if y * (1.0 - y) == 0.0 {
            0.0
        } else {
            ln_peak(trials * y) + ln_peak(trials * (1.0 - y)) - ln_peak(trials)
        }
    }
}

impl Distribution for Binomial {
    fn evaluate(&self, y: &[f64], means: &Means, terms: &mut Terms) {
        vectorised!(simd => terms.fill_by_register(simd, self, y, means));
    }
}
