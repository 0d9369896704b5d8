//! Means of logistic functions of a normal variable.

use crate::distribution::normal;
use crate::link::logistic;

/// Standard deviations beyond which the normal density is negligible.
const REACH: f64 = 8.0;

/// The largest spread of a logit that is integrated over. The number of nodes grows with it.
pub(super) const MAX_SPREAD: f64 = 500.0;

/// Nodes z and weights for E f(Z), where Z is standard normal and f is a logistic function of
/// `spread` · Z.
///
/// Such an f is analytic within π / `spread` of the real line, so the trapezoid rule with this
/// step is right to about twelve digits. Gauss–Hermite needs far more nodes once the spread is large.
pub(super) fn nodes(spread: f64) -> impl Iterator<Item = (f64, f64)> + Clone {
    let step = 0.6 / spread.max(1.0);
    let last = (REACH / step).ceil() as i32;
    (-last..=last).map(move |index| {
        let z = f64::from(index) * step;
        (z, step * normal::density(z))
    })
}

/// E ρ′(S) and E ρ″(S) for a normal S.
pub(super) fn logistic_moments(mean: f64, spread: f64) -> (f64, f64) {
    nodes(spread).fold((0.0, 0.0), |(first, second), (z, weight)| {
        let probability = logistic(mean + spread * z);
        (first + weight * probability, second + weight * probability * (1.0 - probability))
    })
}

/// ρ′(P), where P + λρ′(P) = u.
pub(super) fn logistic_of_proximal(lambda: f64, u: f64) -> f64 {
    // From the inflection at zero, Newton's method approaches the root from one side.
    let mut proximal = 0.0;
    for _ in 0..100 {
        let probability = logistic(proximal);
        let slope = 1.0 + lambda * probability * (1.0 - probability);
        let step = (proximal + lambda * probability - u) / slope;
        proximal -= step;
        if step.abs() < 1e-8 {
            break;
        }
    }
    logistic(proximal)
}
