//! Fisher's F distribution.

use super::chi_squared;
use super::special::beta_tails;

/// P(F > f). `df2` may be infinite, as it is for a known dispersion.
pub(crate) fn survival(f: f64, df1: f64, df2: f64) -> f64 {
    if df2 == f64::INFINITY {
        return chi_squared::survival(f * df1, df1);
    }
    let odds = f.clamp(0.0, f64::INFINITY) * (df1 / df2);
    beta_tails(0.5 * df1, 0.5 * df2, 1.0 / (1.0 + 1.0 / odds), 1.0 / (1.0 + odds)).upper
}
