//! The trait that every family implements.

use std::fmt::Debug;

use crate::link::Link;

/// An exponential-dispersion or quasi-likelihood family, given by its variance and deviance.
///
/// Hand an implementation to [`Family::custom`](crate::Family::custom).
///
/// ```
/// /// Counts whose variance is μ(1 + μ).
/// #[derive(Debug)]
/// struct Geometric;
///
/// impl glmfit::traits::Family for Geometric {
///     fn name(&self) -> String { "geometric".into() }
///     fn default_link(&self) -> glmfit::Link { glmfit::Link::Log }
///     fn range(&self) -> (f64, f64) { (0.0, f64::INFINITY) }
///     fn variance(&self, mu: f64) -> f64 { mu * (1.0 + mu) }
///     fn variance_derivative(&self, mu: f64) -> f64 { 1.0 + 2.0 * mu }
///     fn deviance(&self, y: f64, mu: f64) -> f64 {
///         let own = if y > 0.0 { y * (y / mu).ln() } else { 0.0 };
///         2.0 * (own - (1.0 + y) * ((1.0 + y) / (1.0 + mu)).ln())
///     }
/// }
///
/// let x = glmfit::ndarray::array![[0.0], [0.0], [1.0], [1.0]];
/// let fit = glmfit::Glm::fit(&x, &[1.0, 3.0, 5.0, 7.0], glmfit::Family::custom(Geometric))?;
/// assert!((fit.coefficients()[1] - 3f64.ln()).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
pub trait Family: Debug + Send + Sync {
    /// The name shown in summaries.
    fn name(&self) -> String;

    /// The link used unless another is chosen.
    fn default_link(&self) -> Link;

    /// The open interval in which the mean lies.
    fn range(&self) -> (f64, f64);

    /// V(μ), where Var(y) = dispersion × V(μ) / weight.
    fn variance(&self, mu: f64) -> f64;

    /// dV/dμ.
    fn variance_derivative(&self, mu: f64) -> f64;

    /// The deviance of one row of weight 1: 2 ∫ (y − t) / V(t) dt from μ to y.
    ///
    /// It must be finite for every `y` that is [supported](Self::supports), so take care of 0 × ln 0.
    fn deviance(&self, y: f64, mu: f64) -> f64;

    /// Whether `y` can occur. The responses that can must form an interval.
    fn supports(&self, y: f64) -> bool {
        let (low, high) = self.range();
        (low..=high).contains(&y)
    }

    /// Whether the dispersion is 1, with z tests. By default it is estimated, with t tests.
    fn has_fixed_dispersion(&self) -> bool {
        false
    }

    /// The log-density of `y` when its mean is `y` too, for a row of this prior weight.
    ///
    /// The log-likelihood is the sum of these less deviance / (2 × dispersion). The default, NaN,
    /// says that there is no likelihood, and so no AIC.
    fn saturated_log_likelihood(&self, _y: f64, _weight: f64, _dispersion: f64) -> f64 {
        f64::NAN
    }
}
