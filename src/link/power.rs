//! Power links: η = ±μ^exponent. The identity, square root and inverses are among them.

use super::formula::{Formula, Mean, Tail};
use crate::simd::Lane;

#[derive(Debug)]
pub(super) struct Power {
    pub exponent: f64,
    pub sign: f64,
}

impl Formula for Power {
    fn name(&self) -> String {
        match self.exponent {
            1.0 => "identity".into(),
            0.5 => "sqrt".into(),
            -1.0 if self.sign < 0.0 => "negative-inverse".into(),
            -1.0 => "inverse".into(),
            -2.0 => "inverse-squared".into(),
            exponent => format!("power({exponent})"),
        }
    }

    fn link(&self, mu: f64) -> f64 {
        self.sign * mu.powf(self.exponent)
    }

    fn domain(&self) -> (f64, f64) {
        (if self.exponent.abs() == 1.0 { f64::NEG_INFINITY } else { 0.0 }, f64::INFINITY)
    }

    #[inline(always)]
    fn at<V: Lane>(&self, eta: V, with_complement: bool) -> (Mean<V>, Tail<V>) {
        let power = 1.0 / self.exponent;
        let reciprocal = eta.recip();
        let rate = reciprocal * power;
        let mu = match self.exponent {
            1.0 => eta,
            0.5 => eta * eta,
            -1.0 => reciprocal * self.sign,
            -2.0 => reciprocal.sqrt(),
            _ => eta.each(|eta| eta.powf(power)),
        };
        let (slope, bend) = if self.exponent == 1.0 {
            (eta.constant(1.0), eta.constant(0.0))
        } else {
            (mu * rate, reciprocal * (power - 1.0))
        };
        // A family that allows a negative mean has no use for its logarithm.
        let tail = Tail { value: mu, ln: mu.abs().ln(), rate };
        let mut complement = tail;
        if with_complement {
            complement = Tail { value: -mu + 1.0, ln: (-mu).ln_1p(), rate: slope / (-mu + 1.0) };
        }
        (Mean { tail, slope, bend }, complement)
    }
}
