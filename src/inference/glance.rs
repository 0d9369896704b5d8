//! A fit in one row.

use serde::Serialize;

use super::figure::{figure, optional_figure};
use crate::fit::FitResult;

/// The figures of a whole fit, like broom's `glance`. Each is the [`FitResult`] method of its name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the methods of the same names explain the fields")]
pub struct Glance {
    #[serde(serialize_with = "figure")]
    pub deviance: f64,
    #[serde(serialize_with = "figure")]
    pub null_deviance: f64,
    pub df_residual: f64,
    pub df_null: f64,
    pub nobs: f64,
    pub rank: usize,
    #[serde(serialize_with = "figure")]
    pub dispersion: f64,
    #[serde(serialize_with = "figure")]
    pub log_likelihood: f64,
    #[serde(serialize_with = "figure")]
    pub aic: f64,
    #[serde(serialize_with = "figure")]
    pub bic: f64,
    #[serde(serialize_with = "figure")]
    pub pseudo_r_squared: f64,
    #[serde(serialize_with = "optional_figure", skip_serializing_if = "Option::is_none")]
    pub theta: Option<f64>,
    #[serde(serialize_with = "optional_figure", skip_serializing_if = "Option::is_none")]
    pub theta_standard_error: Option<f64>,
    #[serde(serialize_with = "optional_figure", skip_serializing_if = "Option::is_none")]
    pub penalised_log_likelihood: Option<f64>,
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
