//! The probit link: μ = Φ(η).

use std::f64::consts::TAU;

use super::formula::{Formula, Mean, Tail};
use crate::distribution::normal;
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Probit;

/// Beyond this |η| the small tail nears underflow, and its continued fraction is exact.
const FAR: f64 = 30.0;

#[inline(always)]
fn ln_density<V: Lane>(eta: V) -> V {
    eta * eta * -0.5 - 0.5 * TAU.ln()
}

/// φ(z) / (1 − Φ(z)) for large z, by Laplace's continued fraction.
#[inline(always)]
fn far_hazard<V: Lane>(z: V) -> V {
    let mut hazard = z;
    for depth in [7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        hazard = z + z.constant(depth) / hazard;
    }
    hazard
}

/// Φ(η), given the smaller of the two tails.
#[inline(always)]
fn lower_tail<V: Lane>(eta: V, small: V, density: V) -> Tail<V> {
    let mut tail = Tail::new(eta.if_below(0.0, small, -small + 1.0), density);
    tail.ln = eta.if_below(0.0, tail.ln, (-small).ln_1p());
    if !eta.if_below(-FAR, eta, eta.constant(0.0)).all_zero() {
        let hazard = far_hazard(-eta);
        tail.ln = eta.if_below(-FAR, ln_density(eta) - hazard.ln(), tail.ln);
        tail.rate = eta.if_below(-FAR, hazard, tail.rate);
    }
    tail
}

impl Formula for Probit {
    fn name(&self) -> String {
        "probit".into()
    }

    fn link(&self, mu: f64) -> f64 {
        normal::quantile(mu)
    }

    #[inline(always)]
    fn mean<V: Lane>(&self, eta: V) -> Mean<V> {
        let density = ln_density(eta).exp();
        let tail = lower_tail(eta, eta.abs().each(normal::survival), density);
        Mean { tail, slope: density, bend: -eta }
    }

    #[inline(always)]
    fn complement<V: Lane>(&self, eta: V, mean: Mean<V>) -> Tail<V> {
        let small = eta.if_below(0.0, mean.tail.value, -mean.tail.ln.exp_m1());
        lower_tail(-eta, small, mean.slope)
    }
}
