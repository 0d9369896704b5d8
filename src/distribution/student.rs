//! Student's t distribution. Degrees of freedom may be fractional, or infinite for the normal.

use super::normal;
use super::special::beta_tails;
use super::tails::{Tails, symmetric_quantile};

/// Beyond these degrees of freedom every tail equals the normal's to rounding.
const NORMAL_DF: f64 = 1e22;

/// P(T > t).
pub(crate) fn survival(t: f64, df: f64) -> f64 {
    if df > NORMAL_DF {
        return normal::survival(t);
    }
    let tail = 0.5 * absolute_tails(t.abs(), df).upper;
    if t < 0.0 { 1.0 - tail } else { tail }
}

/// The t with P(T ≤ t) = p.
pub(crate) fn quantile(p: f64, df: f64) -> f64 {
    if df > NORMAL_DF {
        normal::quantile(p)
    } else if df > 0.0 {
        symmetric_quantile(|t| absolute_tails(t, df), p)
    } else {
        f64::NAN
    }
}

fn absolute_tails(t: f64, df: f64) -> Tails {
    // Far out the tail is an exact power of t, which is as well, since t² may overflow.
    let far = 1e10 * df.sqrt();
    let near = if t > far { far } else { t };
    let square = near * near;
    let beta = beta_tails(0.5, 0.5 * df, square / (square + df), df / (square + df));
    if t > far {
        let upper = beta.upper * (far / t).powf(df);
        Tails::from_upper(upper, df * upper)
    } else {
        Tails { slope: 2.0 * beta.slope, ..beta }
    }
}
