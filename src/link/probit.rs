//! The probit link: μ = Φ(η).

use std::f64::consts::TAU;

use super::formula::{Formula, Mean, Tail, symmetric_tails};
use crate::distribution::normal;
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Probit;

/// Beyond this |η| the small tail nears underflow, and its continued fraction is exact.
const FAR: f64 = 30.0;

/// φ(z) / (1 − Φ(z)) for large z, by Laplace's continued fraction.
#[inline(always)]
fn far_hazard<V: Lane>(z: V) -> V {
    let mut hazard = z;
    for depth in [7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        hazard = z + z.constant(depth) / hazard;
    }
    hazard
}

impl Formula for Probit {
    fn name(&self) -> String {
        "probit".into()
    }

    fn link(&self, mu: f64) -> f64 {
        normal::quantile(mu)
    }

    #[inline(always)]
    fn at<V: Lane>(&self, eta: V, _: bool) -> (Mean<V>, Tail<V>) {
        let (z, ln_density) = (eta.abs(), eta * eta * -0.5 - 0.5 * TAU.ln());
        let density = ln_density.exp();
        let mut small = Tail::new(z.each(normal::survival), density);
        if !z.if_below(FAR, z.constant(0.0), z).all_zero() {
            let hazard = far_hazard(z);
            small = Tail::if_negative(
                z - FAR,
                small,
                Tail { ln: ln_density - hazard.ln(), rate: hazard, ..small },
            );
        }
        let [tail, complement] = symmetric_tails(eta, small, density);
        (Mean { tail, slope: density, bend: -eta }, complement)
    }
}
