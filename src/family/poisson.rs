//! The Poisson deviance and density, of which those of the other families are made.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use super::formula::ln_ratio;
use crate::link::Tail;
use crate::simd::Lane;

/// y ln(y / μ) − (y − μ).
#[inline(always)]
pub(super) fn half_deviance<V: Lane>(y: V, mu: Tail<V>) -> V {
    y.times(ln_ratio(y, mu)) - (y - mu.value)
}

/// y ln y − y − ln Γ(y + 1): the log-probability of y when its mean is y.
#[inline]
pub(super) fn ln_peak(y: f64) -> f64 {
    static SMALL_COUNTS: LazyLock<[f64; 32]> =
        LazyLock::new(|| std::array::from_fn(|count| ln_peak_by_formula(count as f64)));
    match SMALL_COUNTS.get(y as usize) {
        Some(&known) if f64::from(y as u8) == y => known,
        _ => ln_peak_by_formula(y),
    }
}

fn ln_peak_by_formula(y: f64) -> f64 {
    if y < 32.0 {
        return y.times(y.ln()) - y - libm::lgamma(y + 1.0);
    }
    // Stirling's series, since the three terms above cancel.
    let small = 1.0 / (y * y);
    let series = 1.0 / 12.0 - small * (1.0 / 360.0 - small * (1.0 / 1260.0 - small / 1680.0));
    -0.5 * (TAU * y).ln() - series / y
}
