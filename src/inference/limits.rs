//! The search for a profile-likelihood limit, for any kind of model.
//!
//! A *profile* takes a value for one coefficient and returns the likelihood-ratio statistic of the
//! best fit that holds it there: the rise in deviance over the dispersion, or ∞ where no fit is
//! valid. The root of that statistic is nearly straight, so a few secant steps find the limit.

use crate::distribution::normal;
use crate::error::{Error, Result};

/// How close the root of the statistic must come. The last secant step then adds several digits.
const CLOSE: f64 = 1e-6;

/// A value of the coefficient, and by how much the root of its statistic exceeds the quantile.
#[derive(Clone, Copy)]
struct Trial {
    value: f64,
    excess: f64,
}

fn quantile(level: f64) -> f64 {
    -normal::quantile(0.5 * (1.0 - level))
}

fn excess(statistic: f64, level_quantile: f64) -> f64 {
    statistic.max(0.0).sqrt() - level_quantile
}

/// The limit on one side of a finite estimate, or ±∞ if the profile levels off short of it.
///
/// `step` is a guess at the standard error, with the sign of the side.
pub(crate) fn limit(
    profile: impl FnMut(f64) -> Result<f64>,
    estimate: f64,
    step: f64,
    level: f64,
) -> Result<f64> {
    let quantile = quantile(level);
    cross(profile, Trial { value: estimate, excess: -quantile }, quantile * step, quantile)
}

/// The finite limit of an infinite estimate, searching from any value `from`.
///
/// `step` is a modest change in the coefficient, with the sign of the estimate.
pub(crate) fn one_sided(
    mut profile: impl FnMut(f64) -> Result<f64>,
    from: f64,
    step: f64,
    level: f64,
) -> Result<f64> {
    let quantile = quantile(level);
    let (mut value, mut stride) = (from, step);
    for _ in 0..100 {
        let excess = excess(profile(value)?, quantile);
        if excess < 0.0 {
            return cross(profile, Trial { value, excess }, -0.5 * stride, quantile);
        }
        (value, stride) = (value + stride, 2.0 * stride);
    }
    Ok(step * f64::INFINITY)
}

/// Walks out from a point inside the interval until it passes the limit, then closes in.
fn cross(
    mut profile: impl FnMut(f64) -> Result<f64>,
    start: Trial,
    step: f64,
    quantile: f64,
) -> Result<f64> {
    let (mut inside, mut last, mut value) = (start, start, start.value + step);
    let (mut outside, mut failure) = (None, None);
    let mut invalid_from = f64::NAN;
    let mut widths = [f64::INFINITY; 3];
    while value.is_finite() {
        // A refit far out in the tails may fail where one at the limit would not.
        let (excess, failed) = match profile(value) {
            Ok(statistic) => (excess(statistic, quantile), None),
            Err(error @ Error::NotConverged { .. }) => (f64::INFINITY, Some(error)),
            Err(error) => return Err(error),
        };
        if excess.is_infinite() && failed.is_none() {
            invalid_from = value;
        }
        let gain = excess - last.excess;
        let secant = value - excess * (value - last.value) / gain;
        if excess.abs() <= CLOSE * quantile {
            let is_sound = (secant - value).abs() <= 1e-3 * (value - start.value).abs();
            return Ok(if is_sound { secant } else { value });
        }
        last = Trial { value, excess };
        if excess < 0.0 {
            inside = last;
        } else {
            (outside, failure) = (Some(value), failed);
        }
        let Some(outside) = outside else {
            let reach = (value - start.value) / step;
            if reach > 1e3 && gain <= 1e-6 * -excess || reach > 1e100 {
                break;
            }
            let wanted = (secant - start.value) / step;
            let next = if wanted > reach { wanted.min(4.0 * reach) } else { 4.0 * reach };
            value = start.value + next * step;
            continue;
        };
        let width = (outside - inside.value).abs();
        if width <= (1e-9 * step.abs()).max(4.0 * f64::EPSILON * value.abs()) {
            // The statistic jumps here: this is the edge of what the coefficient can be.
            // Just inside it the valid fits are a sliver, in which a refit may fail.
            let is_at_edge = (invalid_from - inside.value).abs() <= 1e-5 * step.abs();
            return failure.filter(|_| !is_at_edge).map_or(Ok(inside.value), Err);
        }
        let is_between = (secant - inside.value) * (outside - secant) > 0.0;
        let is_closing = width <= 0.5 * widths[0];
        value = if is_between && is_closing { secant } else { 0.5 * (inside.value + outside) };
        widths = [widths[1], widths[2], width];
    }
    Ok(step * f64::INFINITY)
}
