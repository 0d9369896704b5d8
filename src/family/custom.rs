//! A user's family, run one row at a time.

use super::definition::Family;
use super::formula::{Distribution, Terms};
use crate::link::{Link, Means};

#[derive(Debug)]
pub(super) struct Custom<'a>(pub &'a dyn Family);

impl Distribution for Custom<'_> {
    fn evaluate(&self, y: &[f64], means: &Means, terms: &mut Terms) {
        terms.fill_by_row(self.0, y, means);
    }
}

impl Family for Custom<'_> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn default_link(&self) -> Link {
        self.0.default_link()
    }

    fn range(&self) -> (f64, f64) {
        self.0.range()
    }

    fn variance(&self, mu: f64) -> f64 {
        self.0.variance(mu)
    }

    fn variance_derivative(&self, mu: f64) -> f64 {
        self.0.variance_derivative(mu)
    }

    fn deviance(&self, y: f64, mu: f64) -> f64 {
        self.0.deviance(y, mu)
    }

    fn supports(&self, y: f64) -> bool {
        self.0.supports(y)
    }

    fn has_fixed_dispersion(&self) -> bool {
        self.0.has_fixed_dispersion()
    }

    fn saturated_log_likelihood(&self, y: f64, weight: f64, dispersion: f64) -> f64 {
        self.0.saturated_log_likelihood(y, weight, dispersion)
    }
}
