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

/// The density for 1 < k < 2.
///
/// y is the sum of a Poisson number j of Gamma amounts, so the density is a series in j, which
/// is summed outwards from its largest term (Dunn and Smyth, 2005).
pub(super) struct Series {
    power: f64,
    /// For each j so far, the part of its term's logarithm that all rows share.
    shared: Vec<f64>,
}

impl Series {
    pub fn new(power: f64) -> Self {
        Self { power, shared: Vec::new() }
    }

    fn shared(&mut self, j: f64, shape: f64) -> f64 {
        let of = |j: f64| poisson::ln_peak(j) + poisson::ln_peak(j * shape) + (j * shape).ln();
        if j > 64.0 {
            return of(j);
        }
        self.shared.extend((self.shared.len()..=j as usize).map(|j| of(j as f64)));
        self.shared[j as usize]
    }

    /// The log-density of y when its mean is y.
    pub fn ln_peak(&mut self, y: f64, dispersion: f64) -> f64 {
        let k = self.power;
        if y == 0.0 {
            return 0.0;
        }
        let count = y.powf(2.0 - k) / (dispersion * (2.0 - k));
        let shape = (2.0 - k) / (k - 1.0);
        if !count.is_finite() {
            return count;
        }
        let mean = Tail::new(count, 1.0);
        let mut ln_term =
            |j: f64| self.shared(j, shape) - (1.0 + shape) * poisson::half_deviance(j, mean);
        // A bell many terms wide is summed exactly by a few terms at equal spacing.
        let spacing = (0.5 * (count / (1.0 + shape)).sqrt()).floor().max(1.0);
        let spacing = if count > 100.0 { spacing } else { 1.0 };
        let centre = count.round().max(1.0);
        let peak = ln_term(centre);
        let mut side = |step: f64| -> f64 {
            let places =
                (1..1000).map(|index| centre + step * f64::from(index)).take_while(|&j| j >= 1.0);
            places.map(|j| (ln_term(j) - peak).exp()).take_while(|&term| term > 1e-16).sum()
        };
        peak + (spacing * (1.0 + side(spacing) + side(-spacing)) / y).ln()
    }
}
