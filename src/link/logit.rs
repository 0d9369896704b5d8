//! The logit link: μ = 1 / (1 + e^−η).

use super::formula::{Formula, Mean, Tail};
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Logit;

/// Both tails from one exponential, which never overflows.
#[inline(always)]
fn tails<V: Lane>(eta: V) -> [Tail<V>; 2] {
    let odds = (-eta.abs()).exp();
    let large = (odds + 1.0).recip();
    let small = odds * large;
    let ln_large = -odds.ln_1p();
    let ln_small = ln_large - eta.abs();
    let (mu, complement) = (eta.if_below(0.0, small, large), eta.if_below(0.0, large, small));
    [
        Tail { value: mu, ln: eta.if_below(0.0, ln_small, ln_large), rate: complement },
        Tail { value: complement, ln: eta.if_below(0.0, ln_large, ln_small), rate: mu },
    ]
}

impl Formula for Logit {
    fn name(&self) -> String {
        "logit".into()
    }

    fn link(&self, mu: f64) -> f64 {
        (mu / (1.0 - mu)).ln()
    }

    #[inline(always)]
    fn mean<V: Lane>(&self, eta: V) -> Mean<V> {
        let [tail, complement] = tails(eta);
        Mean { tail, slope: tail.value * complement.value, bend: complement.value - tail.value }
    }

    #[inline(always)]
    fn complement<V: Lane>(&self, eta: V, _: Mean<V>) -> Tail<V> {
        tails(eta)[1]
    }
}
