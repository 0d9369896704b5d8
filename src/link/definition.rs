//! The trait that every link implements.

use std::fmt::Debug;

/// A monotone map between the mean μ and the linear predictor η.
///
/// Hand an implementation to [`Link::custom`](crate::Link::custom), and test it with
/// [`check_link`](crate::check_link).
///
/// ```
/// /// μ = ln(1 + e^η): positive like a log link's mean, but linear for large η.
/// #[derive(Debug)]
/// struct Softplus;
///
/// impl glmfit::traits::Link for Softplus {
///     fn name(&self) -> String { "softplus".into() }
///     fn link(&self, mu: f64) -> f64 { mu.exp_m1().ln() }
///     fn inverse(&self, eta: f64) -> f64 { eta.exp().ln_1p() }
///     fn derivative(&self, eta: f64) -> f64 { 1.0 / (1.0 + (-eta).exp()) }
///     fn second_derivative(&self, eta: f64) -> f64 { self.derivative(eta) * self.derivative(-eta) }
/// }
///
/// glmfit::check_link(&Softplus)?;
/// # Ok::<(), glmfit::Error>(())
/// ```
pub trait Link: Debug + Send + Sync {
    /// The name shown in summaries.
    fn name(&self) -> String;

    /// η = g(μ). At an end of the mean's range, the limit, which may be infinite.
    fn link(&self, mu: f64) -> f64;

    /// μ = g⁻¹(η).
    fn inverse(&self, eta: f64) -> f64;

    /// dμ/dη.
    fn derivative(&self, eta: f64) -> f64;

    /// d²μ/dη².
    fn second_derivative(&self, eta: f64) -> f64;

    /// 1 − μ. Override it to keep its digits where a probability is close to 1.
    fn complement(&self, eta: f64) -> f64 {
        1.0 - self.inverse(eta)
    }

    /// The open interval of η on which the link is one-to-one. By default, the whole line.
    fn domain(&self) -> (f64, f64) {
        (f64::NEG_INFINITY, f64::INFINITY)
    }
}
