//! The cauchit link: μ = ½ + arctan(η) / π.

use std::f64::consts::{FRAC_1_PI, PI};

use super::formula::{Formula, Mean, Tail};
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Cauchit;

#[inline(always)]
fn lower_tail<V: Lane>(eta: V, density: V) -> Tail<V> {
    let small = eta.abs().recip().atan() * FRAC_1_PI;
    let tail = Tail::new(eta.if_below(0.0, small, -small + 1.0), density);
    Tail { ln: eta.if_below(0.0, tail.ln, (-small).ln_1p()), ..tail }
}

impl Formula for Cauchit {
    fn name(&self) -> String {
        "cauchit".into()
    }

    fn link(&self, mu: f64) -> f64 {
        let size =
            if (0.0..=1.0).contains(&mu) { 1.0 / (PI * mu.min(1.0 - mu)).tan() } else { f64::NAN };
        size.copysign(mu - 0.5)
    }

    #[inline(always)]
    fn mean<V: Lane>(&self, eta: V) -> Mean<V> {
        let shape = (eta * eta + 1.0).recip();
        let slope = shape * FRAC_1_PI;
        Mean { tail: lower_tail(eta, slope), slope, bend: eta * shape * -2.0 }
    }

    #[inline(always)]
    fn complement<V: Lane>(&self, eta: V, mean: Mean<V>) -> Tail<V> {
        lower_tail(-eta, mean.slope)
    }
}
