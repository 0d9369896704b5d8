//! The kind `penalised`: a ridge, lasso or elastic net fit at one λ.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::any::SavedModel;
use super::damage::{damaged, ensure};
use super::file::{Kind, Learnt};
use super::parts::{Real, family_name, link_name, read_family, read_link};
use super::saveable;
use crate::error::Result;
use crate::fit::Warning;
use crate::models::penalised::{Description, Outcome, PenalisedFit, PenalisedModel};

saveable!(PenalisedFit, |fit| SavedModel::of_arrays(fit.clone()), SavedModel::into_arrays);

saveable!(
    PenalisedModel,
    |model| SavedModel::of_formula(model.fit.clone(), &model.encoding, &model.counts),
    |saved| {
        let (fit, Learnt { encoding, counts }) = saved.into_formula()?;
        Ok(PenalisedModel { fit, encoding, counts, rows: Arc::default() })
    }
);

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    family: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Vec<f64>>,
    penalty: f64,
    l1_ratio: f64,
    intercept: bool,
    offset: bool,
    columns: Vec<String>,
    coefficients: Vec<f64>,
    nobs: Real,
    deviance: Real,
    null_deviance: Real,
    warnings: Vec<Warning>,
}

const MULTINOMIAL: &str = "multinomial";

impl Kind for PenalisedFit {
    const NAME: &'static str = "penalised";
    type Body = Body;

    fn body(&self) -> Result<Body> {
        let (family, link, values) = match &self.description.outcome {
            Outcome::Mean(family, link) => (family_name(family)?, Some(link_name(link)?), None),
            Outcome::Classes { values, .. } => (MULTINOMIAL.into(), None, Some(values.clone())),
        };
        Ok(Body {
            family,
            link,
            classes: self.classes().map(<[_]>::to_vec),
            values,
            penalty: self.penalty(),
            l1_ratio: self.l1_ratio(),
            intercept: self.has_intercept(),
            offset: self.description.has_offset,
            columns: self.description.columns.clone(),
            coefficients: self.coefficients().to_vec(),
            nobs: Real(self.nobs()),
            deviance: Real(self.deviance()),
            null_deviance: Real(self.null_deviance()),
            warnings: self.warnings().to_vec(),
        })
    }

    fn restore(body: Body) -> Result<Self> {
        let outcome = match (body.family.as_str(), body.link, body.classes) {
            (MULTINOMIAL, None, Some(classes)) => {
                ensure(classes.len() >= 2, "a multinomial model needs two classes or more")?;
                ensure(!body.offset, "a multinomial model has no offset")?;
                let values = body.values.unwrap_or_default();
                ensure(values.len() == classes.len(), "each class needs one value")?;
                Outcome::Classes { labels: classes, values }
            }
            (family, Some(link), None) => Outcome::Mean(read_family(family)?, read_link(&link)?),
            _ => {
                return Err(damaged("a multinomial model needs `classes`, and any other a `link`"));
            }
        };
        let description = Description {
            outcome,
            columns: body.columns,
            has_intercept: body.intercept,
            has_offset: body.offset,
            l1_ratio: body.l1_ratio,
            nobs: body.nobs.0,
            names: Default::default(),
        };
        let is_sound = body.coefficients.len() == description.len();
        ensure(is_sound, "the coefficients do not match the columns and the classes")?;
        let is_sound = body.penalty >= 0.0 && (0.0..=1.0).contains(&body.l1_ratio);
        ensure(is_sound, "the penalty or the L1 ratio is out of range")?;
        let deviances = [body.deviance.0, body.null_deviance.0];
        Ok(Self::new(
            Arc::new(description),
            body.coefficients.into(),
            body.penalty,
            deviances,
            body.warnings,
        ))
    }

    fn drop_covariance(&mut self) {}
}
