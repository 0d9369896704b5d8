//! Both tails of a positive random variable, and the search that inverts them.

/// A positive variable's distribution at a point x. The smaller tail keeps its digits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tails {
    pub lower: f64,
    pub upper: f64,
    /// The derivative of `lower` in log x, which is x times the density.
    pub slope: f64,
}

impl Tails {
    pub const UNDEFINED: Self = Self::from_lower(f64::NAN, f64::NAN);

    pub const fn from_lower(lower: f64, slope: f64) -> Self {
        Self { lower, upper: 1.0 - lower, slope }
    }

    pub const fn from_upper(upper: f64, slope: f64) -> Self {
        Self { lower: 1.0 - upper, upper, slope }
    }
}

/// The x whose tails are `lower` and `upper`, which sum to one.
///
/// Newton's method on the smaller tail's logarithm against log x, where power tails are straight
/// lines. A step that leaves the bracket, or fails to shrink, is replaced by bisection.
pub(super) fn invert(tails: impl Fn(f64) -> Tails, lower: f64, upper: f64, start: f64) -> f64 {
    if lower == 0.0 {
        return 0.0;
    }
    if upper == 0.0 {
        return f64::INFINITY;
    }
    let (mut low, mut high) = (f64::MIN_POSITIVE, f64::MAX);
    let mut x = start.clamp(low, high);
    let mut last_step = f64::INFINITY;
    for _ in 0..200 {
        let at = tails(x);
        let (tail, shortfall) = if lower < upper {
            (at.lower, (lower / at.lower).ln())
        } else {
            (at.upper, (at.upper / upper).ln())
        };
        if shortfall.is_nan() {
            return f64::NAN;
        }
        if shortfall > 0.0 {
            low = x;
        } else {
            high = x;
        }
        let step = shortfall * (tail / at.slope);
        let next = x * step.exp();
        if step.abs() < 1e-13 {
            return next;
        }
        if low < next && next < high && step.abs() < 0.9 * last_step {
            (x, last_step) = (next, step.abs());
        } else {
            (x, last_step) = (low.sqrt() * high.sqrt(), f64::INFINITY);
        }
    }
    // The bracket has closed, perhaps on an end of the floating-point range.
    match (low, high) {
        (f64::MIN_POSITIVE, _) => 0.0,
        (_, f64::MAX) => f64::INFINITY,
        _ => x,
    }
}

/// The quantile of a variable symmetric about zero, from the tails of its absolute value.
pub(super) fn symmetric_quantile(absolute_tails: impl Fn(f64) -> Tails, p: f64) -> f64 {
    if !(0.0..=1.0).contains(&p) {
        return f64::NAN;
    }
    let outside = 2.0 * p.min(1.0 - p);
    let start = (-2.0 * outside.ln()).sqrt();
    invert(absolute_tails, 1.0 - outside, outside, start).copysign(p - 0.5)
}
