//! The kind `glm`: one family and one link.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::any::SavedModel;
use super::damage::ensure;
use super::file::{Kind, Learnt};
use super::method::Method;
use super::parts::{Linear, Real, Root, family_name, read_family};
use super::saveable;
use crate::error::Result;
use crate::fit::{Covariance, FitResult, Warning};
use crate::model::Model;
use crate::trace::Stop;

saveable!(FitResult, |fit| SavedModel::of_arrays(fit.clone()), SavedModel::into_arrays);

saveable!(
    Model,
    |model| SavedModel::of_formula(model.fit.clone(), &model.encoding, &model.counts),
    |saved| {
        let (fit, Learnt { encoding, counts }) = saved.into_formula::<FitResult>()?;
        let agree = fit.has_intercept() == encoding.has_intercept();
        ensure(agree, "the model and its encoding disagree about the intercept")?;
        Ok(Model { fit, encoding, counts, rows: Vec::new() })
    }
);

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    family: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<Method>,
    predictor: Linear,
    summary: Summary,
    warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covariance_root: Option<Root>,
}

#[derive(Serialize, Deserialize)]
struct Summary {
    nobs: Real,
    sum_of_weights: Real,
    sum_of_responses: Real,
    rank: usize,
    other_parameters: usize,
    dispersion: Real,
    deviance: Real,
    null_deviance: Real,
    pearson_chi_squared: Real,
    log_likelihood: Real,
    covariance: Covariance,
    iterations: usize,
    stop: Stop,
}

impl Kind for FitResult {
    const NAME: &'static str = "glm";
    type Body = Body;

    fn body(&self) -> Result<Body> {
        let first = usize::from(!self.has_intercept());
        Ok(Body {
            family: family_name(&self.family)?,
            method: Method::of(&self.estimation),
            predictor: Linear::new(
                &self.predictor,
                &self.names,
                &self.coefficients,
                &self.standard_errors,
            )?,
            summary: Summary {
                nobs: Real(self.nobs),
                sum_of_weights: Real(self.totals[0]),
                sum_of_responses: Real(self.totals[1]),
                rank: self.rank,
                other_parameters: self.other_parameters,
                dispersion: Real(self.dispersion),
                deviance: Real(self.deviance),
                null_deviance: Real(self.null_deviance),
                pearson_chi_squared: Real(self.pearson),
                log_likelihood: Real(self.log_likelihood),
                covariance: self.covariance_kind,
                iterations: self.iterations,
                stop: self.stop,
            },
            warnings: self.warnings.clone(),
            covariance_root: self.root.as_ref().map(|root| Root::new(root, first)),
        })
    }

    fn restore(body: Body) -> Result<Self> {
        let Body { family, method, predictor: linear, summary, warnings, covariance_root } = body;
        let (names, coefficients) = (linear.names(), linear.estimates());
        let (standard_errors, predictor) = (linear.standard_errors(), linear.restore()?);
        ensure(summary.rank <= names.len(), "the rank is above the number of coefficients")?;
        ensure(summary.other_parameters <= 2, "a family has at most two other parameters")?;
        let first = usize::from(!predictor.has_intercept);
        Ok(Self {
            family: read_family(&family)?,
            estimation: Method::restore(method, names.len())?,
            root: covariance_root.map(|root| root.restore(first, names.len())).transpose()?,
            covariance: OnceLock::new(),
            predictor,
            names,
            coefficients,
            standard_errors,
            dispersion: summary.dispersion.0,
            deviance: summary.deviance.0,
            null_deviance: summary.null_deviance.0,
            pearson: summary.pearson_chi_squared.0,
            log_likelihood: summary.log_likelihood.0,
            nobs: summary.nobs.0,
            totals: [summary.sum_of_weights.0, summary.sum_of_responses.0],
            covariance_kind: summary.covariance,
            rank: summary.rank,
            other_parameters: summary.other_parameters,
            iterations: summary.iterations,
            stop: summary.stop,
            trace: Vec::new(),
            warnings,
        })
    }

    fn drop_covariance(&mut self) {
        (self.root, self.covariance) = (None, OnceLock::new());
    }
}
