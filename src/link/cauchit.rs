//! The cauchit link: μ = ½ + arctan(η) / π.

use std::f64::consts::{FRAC_1_PI, PI};

use super::formula::{Formula, Mean, Tail, symmetric_tails};
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Cauchit;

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
    fn at<V: Lane>(&self, eta: V, _: bool) -> (Mean<V>, Tail<V>) {
        let shape = (eta * eta + 1.0).recip();
        let slope = shape * FRAC_1_PI;
        let small = Tail::new(eta.abs().recip().atan() * FRAC_1_PI, slope);
        let [tail, complement] = symmetric_tails(eta, small, slope);
        (Mean { tail, slope, bend: eta * shape * -2.0 }, complement)
    }
}
