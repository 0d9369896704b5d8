//! The information criteria, for any model that has a likelihood.

pub(crate) fn aic(log_likelihood: f64, parameters: usize) -> f64 {
    2.0 * parameters as f64 - 2.0 * log_likelihood
}

pub(crate) fn bic(log_likelihood: f64, parameters: usize, nobs: f64) -> f64 {
    nobs.ln() * parameters as f64 - 2.0 * log_likelihood
}
