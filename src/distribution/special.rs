//! The incomplete gamma and beta functions, and the derivatives of log Γ.

use std::f64::consts::TAU;

use super::normal;
use super::tails::Tails;

/// The Bernoulli numbers B₂, B₄, …, B₁₄, from which each asymptotic series here is built.
const BERNOULLI: [f64; 7] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];

/// From here up, those series are exact to rounding.
const ASYMPTOTIC: f64 = 12.0;

/// The regularised lower incomplete gamma function P(a, x); zero for negative x.
pub(crate) fn gamma_lower(a: f64, x: f64) -> f64 {
    gamma_tails(a, x).lower
}

/// The regularised upper incomplete gamma function Q(a, x) = 1 − P(a, x).
pub(crate) fn gamma_upper(a: f64, x: f64) -> f64 {
    gamma_tails(a, x).upper
}

/// The regularised incomplete beta function Iₓ(a, b); zero below x = 0 and one above x = 1.
pub(crate) fn beta_lower(a: f64, b: f64, x: f64) -> f64 {
    beta_tails(a, b, x, 1.0 - x).lower
}

/// ψ(x), the derivative of log Γ, for positive x.
pub(crate) fn digamma(x: f64) -> f64 {
    let (x, skipped) = shift_to_asymptotic(x, f64::recip);
    x.ln() + digamma_less_ln(x) - skipped
}

/// ψ(x) − ln x, which keeps its digits when x is large.
pub(crate) fn digamma_less_ln(x: f64) -> f64 {
    if x < ASYMPTOTIC { digamma(x) - x.ln() } else { -0.5 / x - bernoulli_series(x, f64::recip) }
}

/// ψ′(x), for positive x.
pub(crate) fn trigamma(x: f64) -> f64 {
    let (x, skipped) = shift_to_asymptotic(x, |x| 1.0 / (x * x));
    x.recip() + trigamma_less_reciprocal(x) + skipped
}

/// ψ′(x) − 1 / x, which keeps its digits when x is large.
pub(crate) fn trigamma_less_reciprocal(x: f64) -> f64 {
    if x < ASYMPTOTIC {
        trigamma(x) - x.recip()
    } else {
        (0.5 / x + bernoulli_series(x, |_| 1.0)) / x
    }
}

pub(super) fn gamma_tails(a: f64, x: f64) -> Tails {
    if !is_shape(a) || x.is_nan() {
        return Tails::UNDEFINED;
    }
    if x <= 0.0 {
        return Tails::from_lower(0.0, 0.0);
    }
    if x == f64::INFINITY {
        return Tails::from_upper(0.0, 0.0);
    }
    let deviance = half_deviance(a, x, a - x);
    // xᵃ e⁻ˣ / Γ(a), without the cancellation of its huge logarithms.
    let slope = (0.5 * (a / TAU).ln() - stirling_error(a) - deviance).exp();
    if slope == 0.0 {
        Tails::from_lower(if x < a { 0.0 } else { 1.0 }, 0.0)
    } else if a > 1e6 {
        // Temme's uniform expansion, where the other two methods need about √a terms.
        let z = (2.0 * deviance).sqrt().copysign(x - a);
        let eta = z / a.sqrt();
        let first = -1.0 / 3.0
            + eta * (1.0 / 12.0 + eta * (-2.0 / 135.0 + eta * (1.0 / 864.0 + eta / 2835.0)));
        let second = -1.0 / 540.0 - eta / 288.0;
        let correction = normal::density(z) * (first + second / a) / a.sqrt();
        Tails { lower: normal::cdf(z) - correction, upper: normal::survival(z) + correction, slope }
    } else if x < a + 1.0 {
        let (mut term, mut sum, mut divisor) = (1.0, 1.0, a);
        while term > 1e-18 * sum {
            divisor += 1.0;
            term *= x / divisor;
            sum += term;
        }
        Tails::from_lower((slope / a * sum).min(1.0), slope)
    } else {
        let fraction = continued_fraction(x - a + 1.0, |m| (m * (a - m), x - a + 1.0 + 2.0 * m));
        Tails::from_upper(slope / fraction, slope)
    }
}

/// The tails of the odds x / y of a beta variable. `y` is 1 − x, given apart to keep its digits.
pub(super) fn beta_tails(a: f64, b: f64, x: f64, y: f64) -> Tails {
    if !is_shape(a) || !is_shape(b) || x.is_nan() {
        return Tails::UNDEFINED;
    }
    if x <= 0.0 {
        return Tails::from_lower(0.0, 0.0);
    }
    if y <= 0.0 {
        return Tails::from_upper(0.0, 0.0);
    }
    let n = a + b;
    let excess = a * y - b * x;
    let deviance = half_deviance(a, n * x, excess) + half_deviance(b, n * y, -excess);
    let stirling = stirling_error(n) - stirling_error(a) - stirling_error(b);
    // xᵃ yᵇ / B(a, b)
    let slope = (0.5 * (a / n * b / TAU).ln() + stirling - deviance).exp();
    if excess > x - y {
        Tails::from_lower((slope / beta_fraction(a, b, x, excess)).clamp(0.0, 1.0), slope)
    } else {
        Tails::from_upper((slope / beta_fraction(b, a, y, -excess)).clamp(0.0, 1.0), slope)
    }
}

/// DiDonato and Morris's form of the fraction, which does not cancel when a is huge and x near 1.
fn beta_fraction(a: f64, b: f64, x: f64, excess: f64) -> f64 {
    continued_fraction(a / (a + 1.0) * (excess + 1.0), |m| {
        let odd = a + (2.0 * m - 1.0);
        let shared = m * (b - m) * x / odd;
        let numerator = shared * (a + (m - 1.0)) * ((a + b + (m - 1.0)) * x / odd);
        (numerator, m + shared + (a + m) / (odd + 2.0) * (excess + 1.0 + m * (2.0 - x)))
    })
}

/// b₀ + a₁ / (b₁ + a₂ / (b₂ + …)) by Lentz's method, where `term(m)` is (aₘ, bₘ).
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let (mut value, mut numerator_ratio, mut denominator_ratio) = (first, first, 0.0);
    for m in 1..1_000_000 {
        let (a, b) = term(f64::from(m));
        numerator_ratio = b + a / numerator_ratio;
        denominator_ratio = 1.0 / (b + a * denominator_ratio);
        let factor = numerator_ratio * denominator_ratio;
        value *= factor;
        if (factor - 1.0).abs() <= f64::EPSILON || factor.is_nan() {
            return value;
        }
    }
    f64::NAN
}

/// count × log(count / mean) − excess, where `excess` is count − mean (Loader, 2000).
fn half_deviance(count: f64, mean: f64, excess: f64) -> f64 {
    let v = excess / (count + mean);
    if v.abs() < 0.2 {
        let series = (1..=12).rev().fold(0.0, |sum, k| (sum + 1.0 / f64::from(2 * k + 1)) * v * v);
        v * (excess + 2.0 * count * series)
    } else if (count / mean).is_normal() {
        count * (count / mean).ln() - excess
    } else {
        count * (count.ln() - mean.ln()) - excess
    }
}

/// log Γ(x) less Stirling's approximation of it.
fn stirling_error(x: f64) -> f64 {
    if x < ASYMPTOTIC {
        libm::lgamma(x) - (x - 0.5) * x.ln() + x - 0.5 * TAU.ln()
    } else {
        x * bernoulli_series(x, |k| 1.0 / (k * (k - 1.0)))
    }
}

/// The sum of weight(k) Bₖ / xᵏ over even k.
fn bernoulli_series(x: f64, weight: impl Fn(f64) -> f64) -> f64 {
    let terms = BERNOULLI.iter().enumerate().rev();
    terms.fold(0.0, |sum, (i, number)| (sum + weight(2.0 * (i + 1) as f64) * number) / (x * x))
}

/// Raises x by ones into the asymptotic range, and sums `term` over the points passed.
fn shift_to_asymptotic(x: f64, term: impl Fn(f64) -> f64) -> (f64, f64) {
    let (mut x, mut sum) = (if x > 0.0 { x } else { f64::NAN }, 0.0);
    while x < ASYMPTOTIC {
        sum += term(x);
        x += 1.0;
    }
    (x, sum)
}

fn is_shape(a: f64) -> bool {
    a > 0.0 && a.is_finite()
}
