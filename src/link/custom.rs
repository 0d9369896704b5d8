//! A user's link, run one row at a time.

use super::definition::Link;
use super::formula::{LinkFunction, Means};

#[derive(Debug)]
pub(super) struct Custom<'a>(pub &'a dyn Link);

impl LinkFunction for Custom<'_> {
    fn evaluate(&self, eta: &[f64], means: &mut Means) {
        means.fill_by_row(self.0, eta);
    }
}

impl Link for Custom<'_> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn link(&self, mu: f64) -> f64 {
        self.0.link(mu)
    }

    fn inverse(&self, eta: f64) -> f64 {
        self.0.inverse(eta)
    }

    fn derivative(&self, eta: f64) -> f64 {
        self.0.derivative(eta)
    }

    fn second_derivative(&self, eta: f64) -> f64 {
        self.0.second_derivative(eta)
    }

    fn complement(&self, eta: f64) -> f64 {
        self.0.complement(eta)
    }

    fn domain(&self) -> (f64, f64) {
        self.0.domain()
    }
}
