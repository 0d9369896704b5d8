//! The log link: μ = e^η.

use super::formula::{Formula, Mean, Tail};
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Log;

impl Formula for Log {
    fn name(&self) -> String {
        "log".into()
    }

    fn link(&self, mu: f64) -> f64 {
        mu.ln()
    }

    #[inline(always)]
    fn mean<V: Lane>(&self, eta: V) -> Mean<V> {
        let (mu, one) = (eta.exp(), eta.constant(1.0));
        Mean { tail: Tail { value: mu, ln: eta, rate: one }, slope: mu, bend: one }
    }

    #[inline(always)]
    fn complement<V: Lane>(&self, eta: V, mean: Mean<V>) -> Tail<V> {
        let tail = Tail::new(-eta.exp_m1(), mean.slope);
        Tail { ln: eta.if_below(-1.0, (-mean.tail.value).ln_1p(), tail.ln), ..tail }
    }
}
