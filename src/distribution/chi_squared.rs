//! The χ² distribution.

use super::special::gamma_upper;

/// P(X > x).
pub(crate) fn survival(x: f64, df: f64) -> f64 {
    gamma_upper(0.5 * df, 0.5 * x)
}
