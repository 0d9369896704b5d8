//! The Tweedie deviance and density at a power k other than 1, 2 or 3.

use super::formula::ln_ratio;
use super::poisson;
use crate::link::Tail;
use crate::simd::Lane;

/// Half the deviance, over μ¹⁻ᵏ.
#[inline(always)]
pub(super) fn scaled_half_deviance<V: Lane>(k: f64, y: V, mu: Tail<V>) -> V {
    let ln = ln_ratio(y, mu);
    let first = (ln * (1.0 - k)).exp_m1() * (1.0 / (1.0 - k));
    let second = y.if_zero(y.constant(-1.0), (ln * (2.0 - k)).exp_m1()) * (1.0 / (2.0 - k));
    y.times(first) - mu.value * second
}

/// The log-density of y when its mean is y, for 1 < k < 2.
///
/// y is the sum of a Poisson number j of Gamma amounts, so the density is a series in j, which
/// is summed outwards from its largest term (Dunn and Smyth, 2005).
pub(super) fn ln_peak(k: f64, y: f64, dispersion: f64) -> f64 {
    if y == 0.0 {
        return 0.0;
    }
    let count = y.powf(2.0 - k) / (dispersion * (2.0 - k));
    let shape = (2.0 - k) / (k - 1.0);
    if !count.is_finite() {
        return count;
    }
    let ln_term = |j: f64| {
        let deviance = poisson::half_deviance(j, Tail::new(count, 1.0));
        poisson::ln_peak(j) + poisson::ln_peak(j * shape) + (j * shape).ln()
            - (1.0 + shape) * deviance
    };
    // A bell many terms wide is summed exactly by a few terms at equal spacing.
    let spacing = (0.5 * (count / (1.0 + shape)).sqrt()).floor().max(1.0);
    let spacing = if count > 100.0 { spacing } else { 1.0 };
    let centre = count.round().max(1.0);
    let peak = ln_term(centre);
    let side = |step: f64| -> f64 {
        let places =
            (1..1000).map(|index| centre + step * f64::from(index)).take_while(|&j| j >= 1.0);
        places.map(|j| (ln_term(j) - peak).exp()).take_while(|&term| term > 1e-16).sum()
    };
    peak + (spacing * (1.0 + side(spacing) + side(-spacing)) / y).ln()
}
