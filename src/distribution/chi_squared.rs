//! The χ² distribution.

use super::special::{gamma_tails, gamma_upper};
use super::tails::invert;

/// P(X > x).
pub(crate) fn survival(x: f64, df: f64) -> f64 {
    gamma_upper(0.5 * df, 0.5 * x)
}

/// The x with P(X ≤ x) = p.
pub(crate) fn quantile(p: f64, df: f64) -> f64 {
    if df > 0.0 && (0.0..=1.0).contains(&p) {
        invert(|x| gamma_tails(0.5 * df, 0.5 * x), p, 1.0 - p, df)
    } else {
        f64::NAN
    }
}
