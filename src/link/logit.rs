//! The logit link: μ = 1 / (1 + e^−η).

use super::formula::{Formula, Mean, Tail};
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Logit;

/// 1 / (1 + e^−η).
pub(crate) fn logistic(eta: f64) -> f64 {
    Logit.at(eta, false).0.tail.value
}

impl Formula for Logit {
    fn name(&self) -> String {
        "logit".into()
    }

    fn link(&self, mu: f64) -> f64 {
        (mu / (1.0 - mu)).ln()
    }

    #[inline(always)]
    fn at<V: Lane>(&self, eta: V, _: bool) -> (Mean<V>, Tail<V>) {
        // Both tails come from one exponential, which never overflows.
        let odds = (-eta.abs()).exp();
        let large = (odds + 1.0).recip();
        let small = odds * large;
        let ln_large = -odds.ln_1p_of_fraction();
        let ln_small = ln_large - eta.abs();
        let (mu, rest) = (eta.if_below(0.0, small, large), eta.if_below(0.0, large, small));
        let tail = Tail { value: mu, ln: eta.if_below(0.0, ln_small, ln_large), rate: rest };
        let complement = Tail { value: rest, ln: eta.if_below(0.0, ln_large, ln_small), rate: mu };
        (Mean { tail, slope: small * large, bend: rest - mu }, complement)
    }
}
