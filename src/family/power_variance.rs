//! The families with V(μ) = μᵏ: Poisson (k = 1), Gamma (2), inverse Gaussian (3) and Tweedie.

use std::f64::consts::TAU;

use fearless_simd::Simd;

use super::definition::Family;
use super::formula::{Distribution, Formula, Term, Terms, ln_ratio};
use super::poisson::{half_deviance, ln_peak};
use super::tweedie;
use crate::link::{Link, Mean, Means, Tail};
use crate::simd::{Lane, Wide, vectorised};

#[derive(Debug)]
pub(super) struct PowerVariance {
    pub name: &'static str,
    pub power: f64,
    pub link: Link,
    pub fixed_dispersion: bool,
}

impl Formula for PowerVariance {
    #[inline(always)]
    fn term<V: Lane>(&self, y: V, mean: Mean<V>, _: Tail<V>) -> Term<V> {
        // Above k = 2 an infinite mean has a finite deviance, and outlying rows do get there.
        let (k, mu) = (self.power, Tail { value: mean.tail.value.at_most(1e300), ..mean.tail });
        let residual = y - mu.value;
        let relative = residual.if_zero(residual, residual / mu.value);
        let (mean_over_variance, half) = match k {
            1.0 => (y.constant(1.0), half_deviance(y, mu)),
            2.0 => (mu.value.recip(), relative - ln_ratio(y, mu)),
            3.0 => ((mu.value * mu.value).recip(), relative * relative / (y * 2.0)),
            _ => {
                let ratio = (mu.ln * (1.0 - k)).at_most(700.0).exp();
                (ratio, ratio * tweedie::scaled_half_deviance(k, y, mu))
            }
        };
        let gain = mu.rate * mean_over_variance;
        let (score, expected) = (residual * gain, mu.value * mu.rate * gain);
        Term {
            deviance: half * 2.0,
            score,
            expected,
            observed: expected + score * (mu.rate * k - mean.bend),
            pearson: y.if_zero(mu.value, residual * relative) * mean_over_variance,
        }
    }
}

/// The Gamma log-density of 1 when its mean is 1.
fn gamma_peak(shape: f64) -> f64 {
    ln_peak(shape) + shape.ln()
}

#[inline(always)]
fn logarithms<S: Simd>(simd: S, values: &[f64], out: &mut [f64]) {
    for at in Wide::<S>::steps(values.len()) {
        Wide::load(simd, values, at).ln().store(out, at);
    }
}

impl Family for PowerVariance {
    fn name(&self) -> String {
        if self.name == "tweedie" { format!("tweedie({})", self.power) } else { self.name.into() }
    }

    fn default_link(&self) -> Link {
        self.link.clone()
    }

    fn range(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn variance(&self, mu: f64) -> f64 {
        mu.powf(self.power)
    }

    fn variance_derivative(&self, mu: f64) -> f64 {
        self.power * mu.powf(self.power - 1.0)
    }

    fn deviance(&self, y: f64, mu: f64) -> f64 {
        self.scalar_deviance(y, mu)
    }

    fn supports(&self, y: f64) -> bool {
        y > 0.0 || (y == 0.0 && self.power < 2.0)
    }

    fn has_fixed_dispersion(&self) -> bool {
        self.fixed_dispersion
    }

    #[inline]
    fn saturated_log_likelihood(&self, y: f64, weight: f64, dispersion: f64) -> f64 {
        match self.power {
            1.0 if self.fixed_dispersion => weight * ln_peak(y),
            2.0 => gamma_peak(weight / dispersion) - y.ln(),
            3.0 => -0.5 * (TAU * dispersion / weight).ln() - 1.5 * y.ln(),
            power if power > 1.0 && power < 2.0 => {
                tweedie::Series::new(power).ln_peak(y, dispersion / weight)
            }
            _ => f64::NAN,
        }
    }
}

impl Distribution for PowerVariance {
    fn saturate(&self, y: &[f64], weights: &[f64], dispersion: f64, out: &mut [f64]) {
        // Most rows share a weight, and with it the costly part of the Gamma density.
        let (mut known, mut series) = ((f64::NAN, 0.0), tweedie::Series::new(self.power));
        if self.power == 2.0 {
            vectorised!(simd => logarithms(simd, y, out));
        }
        for ((out, &y), &weight) in out.iter_mut().zip(y).zip(weights) {
            *out = if weight == 0.0 {
                0.0
            } else if self.power == 2.0 {
                if weight != known.0 {
                    known = (weight, gamma_peak(weight / dispersion));
                }
                known.1 - *out
            } else if self.power > 1.0 && self.power < 2.0 {
                series.ln_peak(y, dispersion / weight)
            } else {
                self.saturated_log_likelihood(y, weight, dispersion)
            };
        }
    }

    fn evaluate(&self, y: &[f64], means: &Means, terms: &mut Terms) {
        vectorised!(simd => terms.fill_by_register(simd, self, y, means));
    }
}
