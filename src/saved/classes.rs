//! The kind `classes`: a multinomial, one-versus-rest or ordinal model.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::any::SavedModel;
use super::damage::ensure;
use super::file::{Kind, Learnt};
use super::parts::{Alias, Coefficient, Real};
use super::saveable;
use crate::error::Result;
use crate::fit::Warning;
use crate::models::classes::Scores;
use crate::objective::Direction;
use crate::{ClassFit, ClassKind, ClassModel};

/// No fit has more classes, or more coefficients in all its scores.
const MOST_CLASSES: usize = 1_000;
const MOST_ENTRIES: usize = 5_000 * MOST_CLASSES;

saveable!(ClassFit, |fit| SavedModel::of_arrays(fit.clone()), SavedModel::into_arrays);

saveable!(
    ClassModel,
    |model| SavedModel::of_formula(model.fit.clone(), &model.encoding, &model.counts),
    |saved| {
        let (fit, Learnt { encoding, counts }) = saved.into_formula()?;
        Ok(ClassModel { fit, encoding, counts, rows: Vec::new() })
    }
);

#[derive(Serialize, Deserialize)]
pub(super) struct Body {
    family: ClassKind,
    classes: Vec<String>,
    values: Vec<f64>,
    columns: Vec<String>,
    intercept: bool,
    offset: bool,
    coefficients: Vec<Coefficient>,
    separation: Option<Separation>,
    aliases: Vec<Alias>,
    summary: Summary,
    warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covariance: Option<Vec<Vec<Real>>>,
}

#[derive(Serialize, Deserialize)]
struct Separation {
    /// An entry for each coefficient.
    direction: Vec<f64>,
    /// One for each class.
    thresholds: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Summary {
    nobs: Real,
    rank: usize,
    deviance: Real,
    null_deviance: Real,
    iterations: usize,
}

/// Each class's raw score as one vector over the coefficients.
fn gather<'a>(fit: &ClassFit, scores: impl Iterator<Item = &'a Vec<f64>>) -> Vec<f64> {
    let mut all = vec![0.0; fit.terms.len()];
    for (score, raw) in scores.enumerate() {
        for (column, value) in raw.iter().enumerate() {
            fit.place(score, column).inspect(|&(at, sign)| all[at] = sign * value + 0.0);
        }
    }
    all
}

/// The inverse of [`gather`].
fn spread(fit: &ClassFit, all: &[f64]) -> Vec<Vec<f64>> {
    let entry = |score, column| fit.place(score, column).map_or(0.0, |(at, sign)| sign * all[at]);
    let raw = |score| (0..=fit.columns.len()).map(|column| entry(score, column)).collect();
    (0..fit.classes.len()).map(raw).collect()
}

impl Kind for ClassFit {
    const NAME: &'static str = "classes";
    type Body = Body;

    fn body(&self) -> Result<Body> {
        let Scores { finite, directions } = &self.scores;
        let coefficient = |(at, used): (usize, f64)| {
            Coefficient::new(&self.terms[at], self.coefficients[at], self.standard_errors[at], used)
        };
        let rows = |covariance: &Array2<f64>| {
            covariance
                .rows()
                .into_iter()
                .map(|row| row.iter().copied().map(Real).collect())
                .collect()
        };
        Ok(Body {
            family: self.kind,
            classes: self.classes.clone(),
            values: self.values.clone(),
            columns: self.columns.clone(),
            intercept: self.has_intercept,
            offset: self.has_offset,
            coefficients: gather(self, finite.iter())
                .into_iter()
                .enumerate()
                .map(coefficient)
                .collect(),
            separation: self.is_separated().then(|| Separation {
                direction: gather(self, directions.iter().map(|along| &along.coefficients)),
                thresholds: directions.iter().map(|along| along.threshold).collect(),
            }),
            aliases: Alias::list(&self.aliases, usize::from(!self.has_intercept)),
            summary: Summary {
                nobs: Real(self.nobs),
                rank: self.rank,
                deviance: Real(self.deviance),
                null_deviance: Real(self.null_deviance),
                iterations: self.iterations,
            },
            warnings: self.warnings.clone(),
            covariance: self.covariance.as_ref().map(rows),
        })
    }

    fn restore(body: Body) -> Result<Self> {
        let Body { classes, coefficients, summary, .. } = body;
        let (count, first) = (coefficients.len(), usize::from(!body.intercept));
        ensure((2..=MOST_CLASSES).contains(&classes.len()), "there must be 2 to 1,000 classes")?;
        ensure(classes.len() * body.columns.len() <= MOST_ENTRIES, "the model is too large")?;
        ensure(body.values.len() == classes.len(), "each class needs one value")?;
        let is_ordinal = body.family == ClassKind::Ordinal;
        ensure(body.intercept || !is_ordinal, "an ordinal model has cut points")?;
        ensure(is_ordinal || !body.offset, "only an ordinal model can have an offset")?;
        ensure(summary.rank <= count, "the rank is above the number of coefficients")?;
        let square = |rows: Vec<Vec<Real>>| -> Result<_> {
            let is_square = rows.len() == count && rows.iter().all(|row| row.len() == count);
            ensure(is_square, "the covariance needs a row and a column for each coefficient")?;
            Ok(Array2::from_shape_fn((count, count), |(j, k)| rows[j][k].0))
        };
        let mut fit = Self {
            kind: body.family,
            classes,
            values: body.values,
            aliases: Alias::restore(body.aliases, first, body.columns.len() + 1 - first)?,
            columns: body.columns,
            names: Default::default(),
            terms: coefficients.iter().map(|coefficient| coefficient.term.clone()).collect(),
            has_intercept: body.intercept,
            has_offset: body.offset,
            scores: Scores { finite: Vec::new(), directions: Vec::new() },
            coefficients: coefficients.iter().map(|coefficient| coefficient.estimate.0).collect(),
            standard_errors: coefficients
                .iter()
                .map(|coefficient| coefficient.std_error.0)
                .collect(),
            covariance: body.covariance.map(square).transpose()?,
            deviance: summary.deviance.0,
            null_deviance: summary.null_deviance.0,
            nobs: summary.nobs.0,
            rank: summary.rank,
            iterations: summary.iterations,
            warnings: body.warnings,
        };
        ensure(
            fit.expected_terms().eq(fit.terms.iter().cloned()),
            "the terms are not those that the columns and classes make",
        )?;
        let used = coefficients.iter().map(Coefficient::used).collect::<Result<Vec<_>>>()?;
        fit.scores.finite = spread(&fit, &used);
        if let Some(Separation { direction, thresholds }) = body.separation {
            ensure(direction.len() == count, "a direction needs an entry for each coefficient")?;
            let is_sound =
                thresholds.len() == fit.classes.len() && thresholds.iter().all(|&t| t >= 0.0);
            ensure(is_sound, "a separation needs a threshold of zero or more for each class")?;
            let parts = spread(&fit, &direction).into_iter().zip(thresholds);
            fit.scores.directions = parts
                .map(|(coefficients, threshold)| Direction { coefficients, threshold })
                .collect();
        }
        Ok(fit)
    }

    fn drop_covariance(&mut self) {
        self.covariance = None;
    }
}
