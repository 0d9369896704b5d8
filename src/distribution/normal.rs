//! The standard normal distribution.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use super::tails::{Tails, symmetric_quantile};

/// The density at z.
pub(crate) fn density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// P(Z ≤ z).
pub(crate) fn cdf(z: f64) -> f64 {
    survival(-z)
}

/// P(Z > z).
pub(crate) fn survival(z: f64) -> f64 {
    0.5 * libm::erfc(z * FRAC_1_SQRT_2)
}

/// The z with P(Z ≤ z) = p.
pub(crate) fn quantile(p: f64) -> f64 {
    let absolute_tails = |z: f64| Tails {
        lower: libm::erf(z * FRAC_1_SQRT_2),
        upper: 2.0 * survival(z),
        slope: 2.0 * z * density(z),
    };
    symmetric_quantile(absolute_tails, p)
}
