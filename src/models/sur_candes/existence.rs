//! The ratio p / n beyond which the classes separate (Candès and Sur, 2020).

use super::expectation::nodes;
use super::newton::root;
use crate::distribution::normal;
use crate::link::logistic;

/// The minimum over t₀ and t₁ of E (Y (t₀ + t₁X) − Z)₊², where X and Z are standard normal and
/// Y = ±1 follows the logistic model with logit β₀ + γX.
///
/// By symmetry t₀ = 0 when β₀ = 0, so a model without an intercept has the same limit.
pub(super) fn limit(gamma: f64, intercept: f64) -> Option<f64> {
    // ψ(a) = E (a − Z)₊², and half of its derivative.
    let psi = |a: f64| (1.0 + a * a) * normal::cdf(a) + a * normal::density(a);
    let slope = |a: f64| a * normal::cdf(a) + normal::density(a);
    let value_and_gradient = |[t0, t1]: [f64; 2]| {
        let mut sums = [0.0; 3];
        for (x, weight) in nodes(gamma) {
            let (logit, a) = (intercept + gamma * x, t0 + t1 * x);
            let (event, other) = (weight * logistic(logit), weight * logistic(-logit));
            let pull = event * slope(a) - other * slope(-a);
            sums[0] += event * psi(a) + other * psi(-a);
            sums[1] += pull;
            sums[2] += pull * x;
        }
        sums
    };
    let minimiser = root([0.0; 2], |t| {
        let [_, by_t0, by_t1] = value_and_gradient(t);
        [by_t0, by_t1]
    })?;
    Some(value_and_gradient(minimiser)[0])
}
