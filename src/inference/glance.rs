//! A fit in one row.

use serde::Serialize;

use super::figure::{figure, optional_figure};
use crate::fit::FitResult;

/// The figures of a whole fit, like broom's `glance`. Each is the [`FitResult`] method of its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Glance {
    /// The residual deviance.
    #[serde(serialize_with = "figure")]
    pub deviance: f64,
    /// The deviance with only the intercepts and the offset.
    #[serde(serialize_with = "figure")]
    pub null_deviance: f64,
    /// The observations less the rank.
    pub df_residual: f64,
    /// The residual degrees of freedom of the null model.
    pub df_null: f64,
    /// The rows of positive weight, each counted by its frequency.
    pub nobs: f64,
    /// The number of coefficients that are not aliased.
    pub rank: usize,
    /// 1 if it is fixed, and otherwise Pearson's estimate.
    #[serde(serialize_with = "figure")]
    pub dispersion: f64,
    /// NaN for a model that has none.
    #[serde(serialize_with = "figure")]
    pub log_likelihood: f64,
    /// Akaike's information criterion.
    #[serde(serialize_with = "figure")]
    pub aic: f64,
    /// The Bayesian information criterion.
    #[serde(serialize_with = "figure")]
    pub bic: f64,
    /// 1 − deviance / null deviance.
    #[serde(serialize_with = "figure")]
    pub pseudo_r_squared: f64,
    /// A negative binomial's θ.
    #[serde(serialize_with = "optional_figure", skip_serializing_if = "Option::is_none")]
    pub theta: Option<f64>,
    /// Its standard error, if it was estimated.
    #[serde(serialize_with = "optional_figure", skip_serializing_if = "Option::is_none")]
    pub theta_standard_error: Option<f64>,
    /// What Firth's method maximised, if it was used.
    #[serde(serialize_with = "optional_figure", skip_serializing_if = "Option::is_none")]
    pub penalised_log_likelihood: Option<f64>,
    /// The steps that the solver took.
    pub iterations: usize,
}

pub(crate) fn pseudo_r_squared(deviance: f64, null_deviance: f64) -> f64 {
    if null_deviance > 0.0 { 1.0 - deviance / null_deviance } else { f64::NAN }
}

impl FitResult {
    /// The share of the null deviance that the model explains: 1 − deviance / null deviance.
    ///
    /// It is R² for a Gaussian model, and McFadden's for a response of 0 and 1.
    pub fn pseudo_r_squared(&self) -> f64 {
        pseudo_r_squared(self.deviance, self.null_deviance)
    }

    /// The figures of the whole fit as one serialisable value.
    pub fn glance(&self) -> Glance {
        Glance {
            deviance: self.deviance(),
            null_deviance: self.null_deviance(),
            df_residual: self.df_residual(),
            df_null: self.df_null(),
            nobs: self.nobs(),
            rank: self.rank(),
            dispersion: self.dispersion(),
            log_likelihood: self.log_likelihood(),
            aic: self.aic(),
            bic: self.bic(),
            pseudo_r_squared: self.pseudo_r_squared(),
            theta: self.theta(),
            theta_standard_error: self.theta_standard_error(),
            penalised_log_likelihood: self.penalised_log_likelihood(),
            iterations: self.iterations(),
        }
    }
}
