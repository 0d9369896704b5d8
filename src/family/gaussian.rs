//! The Gaussian family: V(μ) = 1.

use std::f64::consts::TAU;

use super::definition::Family;
use super::formula::{Distribution, Formula, Term, Terms};
use crate::link::{Link, Mean, Means, Tail};
use crate::simd::{Lane, vectorised};

#[derive(Debug)]
pub(super) struct Gaussian;

impl Formula for Gaussian {
    #[inline(always)]
    fn term<V: Lane>(&self, y: V, mean: Mean<V>, _: Tail<V>) -> Term<V> {
        let residual = y - mean.tail.value;
        let (score, expected) = (residual * mean.slope, mean.slope * mean.slope);
        let deviance = residual * residual;
        Term {
            deviance,
            score,
            expected,
            observed: expected - score * mean.bend,
            pearson: deviance,
        }
    }
}

impl Family for Gaussian {
    fn name(&self) -> String {
        "gaussian".into()
    }

    fn default_link(&self) -> Link {
        Link::Identity
    }

    fn range(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }

    fn variance(&self, _: f64) -> f64 {
        1.0
    }

    fn variance_derivative(&self, _: f64) -> f64 {
        0.0
    }

    fn deviance(&self, y: f64, mu: f64) -> f64 {
        self.scalar_deviance(y, mu)
    }

    fn saturated_log_likelihood(&self, _: f64, weight: f64, dispersion: f64) -> f64 {
        -0.5 * (TAU * dispersion / weight).ln()
    }
}

impl Distribution for Gaussian {
    fn evaluate(&self, y: &[f64], means: &Means, terms: &mut Terms) {
        vectorised!(simd => terms.fill_by_register(simd, self, y, means));
    }
}
