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
    fn at<V: Lane>(&self, eta: V, with_complement: bool) -> (Mean<V>, Tail<V>) {
        let (mu, one) = (eta.exp(), eta.constant(1.0));
        let tail = Tail { value: mu, ln: eta, rate: one };
        let mut complement = tail;
        if with_complement {
            complement = Tail::new(-eta.exp_m1(), mu);
            complement.ln = eta.if_below(-1.0, (-mu).ln_1p(), complement.ln);
        }
        (Mean { tail, slope: mu, bend: one }, complement)
    }
}
