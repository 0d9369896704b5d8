//! The complementary log-log link, μ = 1 − exp(−e^η), and its mirror image, the log-log link.

use super::formula::{Formula, Mean, Tail};
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct CLogLog;

#[derive(Debug)]
pub(super) struct LogLog;

/// μ and 1 − μ under the complementary log-log link.
#[inline(always)]
fn tails<V: Lane>(eta: V) -> [Tail<V>; 2] {
    let hazard = eta.at_most(700.0).exp();
    let survival = (-hazard).exp();
    let mu = -(-hazard).exp_m1();
    // Below η = −40, μ is e^η to rounding, and soon underflows.
    let ln = eta.if_below(0.0, eta.if_below(-40.0, eta, mu.ln()), (-survival).ln_1p());
    let rate = eta.if_below(-40.0, eta.constant(1.0), hazard * survival / mu);
    [Tail { value: mu, ln, rate }, Tail { value: survival, ln: -hazard, rate: hazard }]
}

impl Formula for CLogLog {
    fn name(&self) -> String {
        "cloglog".into()
    }

    fn link(&self, mu: f64) -> f64 {
        (-f64::ln_1p(-mu)).ln()
    }

    #[inline(always)]
    fn at<V: Lane>(&self, eta: V, _: bool) -> (Mean<V>, Tail<V>) {
        let [tail, survival] = tails(eta);
        (Mean { tail, slope: survival.rate * survival.value, bend: -survival.rate + 1.0 }, survival)
    }
}

impl Formula for LogLog {
    fn name(&self) -> String {
        "loglog".into()
    }

    fn link(&self, mu: f64) -> f64 {
        -(-mu.ln()).ln()
    }

    #[inline(always)]
    fn at<V: Lane>(&self, eta: V, _: bool) -> (Mean<V>, Tail<V>) {
        let [complement, tail] = tails(-eta);
        (Mean { tail, slope: tail.rate * tail.value, bend: tail.rate - 1.0 }, complement)
    }
}
