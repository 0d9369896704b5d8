//! Randomised quantile residuals.

use ndarray::Array1;
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::fitted::{Fitted, own_weights};
use crate::distribution::normal;
use crate::distribution::special::{beta_lower, gamma_lower, gamma_upper};
use crate::error::{Error, Result, Row};
use crate::family::Family;

/// The distribution of a response. A row of weight w is taken to be the mean of w of them.
#[derive(Clone, Copy, PartialEq)]
enum Law {
    Normal,
    Binomial,
    Poisson,
    NegativeBinomial { theta: f64 },
    Gamma,
    InverseGaussian,
    CompoundPoisson { power: f64 },
}

/// One row. `precision` is its weight over the dispersion.
#[derive(Clone, Copy)]
struct Observation {
    y: f64,
    mu: f64,
    /// 1 − μ, for a probability.
    complement: f64,
    precision: f64,
}

impl Fitted<'_> {
    pub fn quantile_residuals(&self, seed: u64) -> Result<Array1<f64>> {
        let law = Law::of(&self.fit.family)?;
        // Beside trials, a prior weight counts repeats of the row.
        let weights = self.data.trials.as_ref().or(self.data.weights.as_ref());
        let residuals = self.residuals(|block, scratch, out| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            // The default stream could be the very one that simulated the data.
            random.set_stream(u64::MAX - 1);
            random.set_word_pos(2 * block.x.rows.start as u128);
            let weights =
                if law == Law::Binomial { block.read(weights, 1.0) } else { own_weights(block) };
            let means = &scratch.means;
            for (row, out) in out.iter_mut().enumerate() {
                let uniform = ((random.next_u64() >> 12) as f64 + 0.5) * f64::EPSILON;
                let mu = means.mean.value[row];
                let is_exact = means.with_complement && scratch.eta[row].is_finite();
                let complement = if is_exact { means.complement.value[row] } else { 1.0 - mu };
                let precision = weights[row] / self.fit.dispersion;
                if block.weights[row] > 0.0 {
                    let y = block.y[row];
                    *out = law.residual(Observation { y, mu, complement, precision }, uniform);
                }
            }
        })?;
        if matches!(law, Law::Binomial | Law::Poisson | Law::NegativeBinomial { .. }) {
            for (row, _) in residuals.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
                let weight = weights.map_or(1.0, |weights| weights.0[row]);
                check_whole("the response times its weight", row, weight * self.data.y.0[row])?;
                if law == Law::Binomial {
                    check_whole("the number of trials", row, weight)?;
                }
            }
        }
        Ok(residuals)
    }
}

fn check_whole(what: &'static str, row: usize, value: f64) -> Result<()> {
    // Proportions are often written to a few decimals. Like R, allow a count to be 0.001 out.
    if (value - (value + 0.5) as u64 as f64).abs() <= 1e-3 {
        return Ok(());
    }
    let expected = "a whole number to have a quantile residual";
    Err(Error::Value { what, row: Row::Index(row), value, expected })
}

impl Law {
    fn of(family: &Family) -> Result<Self> {
        Ok(match *family {
            Family::Gaussian | Family::Tweedie { power: 0.0 } => Self::Normal,
            Family::Binomial => Self::Binomial,
            Family::Poisson => Self::Poisson,
            Family::NegativeBinomial { theta } => Self::NegativeBinomial { theta },
            Family::Gamma | Family::Exponential | Family::Tweedie { power: 2.0 } => Self::Gamma,
            Family::InverseGaussian | Family::Tweedie { power: 3.0 } => Self::InverseGaussian,
            Family::Tweedie { power } if 1.0 < power && power < 2.0 => {
                Self::CompoundPoisson { power }
            }
            _ => {
                return Err(Error::Combination {
                    first: "quantile residuals".into(),
                    second: format!("this {family} family, which has no distribution function"),
                });
            }
        })
    }

    fn residual(self, row: Observation, uniform: f64) -> f64 {
        if self == Self::Normal {
            return (row.y - row.mu) * row.precision.sqrt();
        }
        // Whichever tail is the smaller keeps its digits.
        let side = if row.y > row.mu { -1.0 } else { 1.0 };
        let (beyond, at) = self.tail(row, side < 0.0);
        let tail = beyond + at * if side < 0.0 { 1.0 - uniform } else { uniform };
        side * normal_score(tail)
    }

    /// P(Y > y) if `is_upper` and P(Y < y) if not, and then P(Y = y).
    fn tail(self, row: Observation, is_upper: bool) -> (f64, f64) {
        let Observation { y, mu, complement, precision: w } = row;
        let count = (w * y).round();
        // `tail(k)` is P(count > k) or P(count ≤ k), for k from 0.
        let discrete = |tail: &dyn Fn(f64) -> f64| {
            let (here, before) = (tail(count), if count > 0.0 { tail(count - 1.0) } else { 0.0 });
            (if is_upper { here } else { before }, (here - before).abs())
        };
        match self {
            Self::Normal => (f64::NAN, 0.0),
            _ if count == 0.0 && y == 0.0 && mu == 0.0 => (0.0, 1.0),
            Self::Binomial if w == 1.0 => (
                0.0,
                if is_upper {
                    mu
                } else if y == 0.0 {
                    complement
                } else {
                    1.0
                },
            ),
            Self::Binomial => discrete(&|k| match (k >= w.round(), is_upper) {
                (true, _) => f64::from(!is_upper),
                (false, true) => beta_lower(k + 1.0, w.round() - k, mu),
                (false, false) => beta_lower(w.round() - k, k + 1.0, complement),
            }),
            Self::Poisson => discrete(&|k| gamma_tail(k + 1.0, w * mu, !is_upper)),
            Self::NegativeBinomial { theta } => discrete(&|k| match is_upper {
                true => beta_lower(k + 1.0, w * theta, mu / (mu + theta)),
                false => beta_lower(w * theta, k + 1.0, theta / (mu + theta)),
            }),
            Self::Gamma => (gamma_tail(w, w * y / mu, is_upper), 0.0),
            Self::InverseGaussian => {
                let (near, far) =
                    ((w / y).sqrt() * (y / mu - 1.0), (w / y).sqrt() * (y / mu + 1.0));
                // This is exp(2w / μ) Φ(−far), whose first factor would overflow.
                let reflected = normal::density(near) * mills_ratio(far);
                let side = if is_upper { -1.0 } else { 1.0 };
                (normal::cdf(side * near) + side * reflected, 0.0)
            }
            Self::CompoundPoisson { power } => compound_poisson_tail(row, power, is_upper),
        }
    }
}

fn gamma_tail(shape: f64, x: f64, is_upper: bool) -> f64 {
    if is_upper { gamma_upper(shape, x) } else { gamma_lower(shape, x) }
}

/// A Tweedie response is the sum of a Poisson number of gamma amounts.
fn compound_poisson_tail(row: Observation, power: f64, is_upper: bool) -> (f64, f64) {
    let rate = row.precision * row.mu.powf(2.0 - power) / (2.0 - power);
    if row.y == 0.0 {
        return (0.0, (-rate).exp());
    }
    // With no residual degrees of freedom there is no dispersion.
    if !rate.is_finite() {
        return (f64::NAN, 0.0);
    }
    let shape = (2.0 - power) / (power - 1.0);
    let x = row.y / row.mu * rate * shape;
    // The terms that matter lie between the count that the mean suggests and the one that y does.
    let suggested = (x / shape).clamp(rate - 40.0 * rate.sqrt(), rate + 40.0 * rate.sqrt() + 200.0);
    let (least, most) = (rate.min(suggested), rate.max(suggested));
    let first = (least - 9.0 * least.sqrt()).floor().max(1.0);
    let last = most + 9.0 * most.sqrt() + 12.0;
    // With thousands of terms they vary so smoothly that a few hundred give the same sum.
    let stride = (0.2 * (first / shape.max(1.0)).sqrt()).floor().max(1.0);
    let counts =
        (0..=((last - first) / stride) as usize).map(|index| first + index as f64 * stride);
    let chance = |count: f64| (count * rate.ln() - rate - libm::lgamma(count + 1.0)).exp();
    let sum: f64 = counts.map(|count| chance(count) * gamma_tail(count * shape, x, is_upper)).sum();
    (stride * sum + if is_upper { 0.0 } else { (-rate).exp() }, 0.0)
}

/// P(Z > z) over the density at z.
fn mills_ratio(z: f64) -> f64 {
    if z < 30.0 {
        return normal::survival(z) / normal::density(z);
    }
    1.0 / (1..=8).rev().fold(z, |fraction, term| z + f64::from(term) / fraction)
}

/// Φ⁻¹(p) to ten decimals, in a fraction of the time that full relative accuracy takes.
fn normal_score(p: f64) -> f64 {
    let tail = p.min(1.0 - p);
    if tail <= 0.0 {
        return f64::INFINITY.copysign(p - 0.5);
    }
    // Abramowitz and Stegun's 26.2.23 is within 0.0005, and a third-order step finishes it.
    let t = (-2.0 * tail.ln()).sqrt();
    let z = t
        - (2.515517 + t * (0.802853 + t * 0.010328))
            / (1.0 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    let step = (normal::survival(z) - tail) / normal::density(z);
    (z + step * (1.0 + step * (0.5 * z + step * (1.0 + 2.0 * z * z) / 6.0))).copysign(p - 0.5)
}
