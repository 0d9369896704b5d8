//! Predictions of a penalised fit.

use std::sync::LazyLock;

use ndarray::{Array1, Array2};

use super::description::Outcome;
use super::engine::Engine;
use super::fit::PenalisedFit;
use crate::classification::{Boundary, ConfusionMatrix, Forecasts, number_events};
use crate::data::{Data, Values};
use crate::design::Design;
use crate::error::{Error, Result};
use crate::fit::Aliases;
use crate::inference::prediction::{
    MeanModel, PredictOptions, Predictions, Score, Scorer, Status, predict_rows,
};
use crate::models::classes::{ClassKind, Outcomes, most_probable_values};

impl PenalisedFit {
    /// The mean of each row of `x`. A model with an offset needs
    /// [`predict_with_offset`](Self::predict_with_offset) or [`predict_rate`](Self::predict_rate),
    /// and a multinomial one [`predict_probabilities`](Self::predict_probabilities).
    pub fn predict<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        means(self.predictions(x, PredictOptions::new())?)
    }

    /// The mean of each row of `x` at its offset.
    pub fn predict_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
    ) -> Result<Array1<f64>> {
        means(self.predictions_with_offset(x, offset, PredictOptions::new())?)
    }

    /// The linear predictor η of each row of `x`.
    pub fn predict_link<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        linear_predictors(self.predictions(x, PredictOptions::new())?)
    }

    /// The linear predictor η of each row of `x`, its offset included.
    pub fn predict_link_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
    ) -> Result<Array1<f64>> {
        linear_predictors(self.predictions_with_offset(x, offset, PredictOptions::new())?)
    }

    /// The mean of each row of `x` at an offset of zero: the rate for one unit of exposure.
    pub fn predict_rate<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        means(self.predictions(x, PredictOptions::new().rate())?)
    }

    /// For a multinomial model, a row for each row of `x` and a column for each class.
    pub fn predict_probabilities<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array2<f64>> {
        probabilities(self.predictions(x, PredictOptions::new())?)
    }

    /// For a multinomial model, the most probable class of each row of `x`, as the value that stood
    /// for it in the response.
    pub fn predict_class<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        Ok(most_probable_values(&self.predict_probabilities(x)?, self.class_values()?))
    }

    /// Means with their linear predictors, or class probabilities, each row with its status.
    pub fn predictions<'a>(
        &self,
        x: impl Into<Design<'a>>,
        options: PredictOptions,
    ) -> Result<Predictions> {
        predict_rows(self, &x.into(), None, options)
    }

    /// As [`predictions`](Self::predictions), at each row's offset.
    pub fn predictions_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
        options: PredictOptions,
    ) -> Result<Predictions> {
        if self.classes().is_some() {
            return Err(Error::combination("an offset", "the multinomial model"));
        }
        predict_rows(self, &x.into(), Some(&offset.into()), options)
    }

    /// As [`FitResult::classify`](crate::FitResult::classify), for a binomial fit.
    pub fn classify<'a>(&self, x: impl Into<Design<'a>>, threshold: f64) -> Result<Array1<f64>> {
        self.mean_model()?.check_threshold(threshold)?;
        Ok(number_events(self.predict(x)?, threshold))
    }

    /// As [`FitResult::forecasts`](crate::FitResult::forecasts), for a binomial fit.
    pub fn forecasts(&self, data: &Data) -> Result<Forecasts> {
        self.mean_model()?.forecasts(data)
    }

    /// As [`FitResult::decision_boundary`](crate::FitResult::decision_boundary), for a binomial fit.
    pub fn decision_boundary(&self, threshold: f64) -> Result<Boundary> {
        self.mean_model()?.decision_boundary(threshold)
    }

    /// As [`ClassFit::confusion_matrix`](crate::ClassFit::confusion_matrix), for a multinomial fit.
    /// A binomial one's [`forecasts`](Self::forecasts) have a matrix for each threshold.
    pub fn confusion_matrix(&self, data: &Data) -> Result<ConfusionMatrix> {
        self.outcomes(data)?.confusion_matrix(self.classes().unwrap_or_default())
    }

    /// The deviance of the fit's predictions for any rows, such as some that were held out.
    pub fn deviance_on(&self, data: &Data) -> Result<f64> {
        match self.engine {
            Engine::Mean(..) => self.mean_model()?.deviance_on(data),
            Engine::Classes(_) => Ok(self.outcomes(data)?.deviance()),
        }
    }

    fn outcomes(&self, data: &Data) -> Result<Outcomes> {
        Outcomes::new(self, ClassKind::Multinomial, self.class_values()?, data)
    }

    fn class_values(&self) -> Result<&[f64]> {
        match &self.description.outcome {
            Outcome::Classes { values, .. } => Ok(values),
            Outcome::Mean(..) => Err(needs_classes()),
        }
    }

    pub(super) fn mean_model(&self) -> Result<MeanModel<'_>> {
        let Engine::Mean(family, predictor) = &self.engine else { return Err(needs_a_mean()) };
        Ok(MeanModel { family, predictor, columns: self.columns(), root: None })
    }
}

fn needs_a_mean() -> Error {
    let model = "the multinomial model, which has `predict_probabilities` and `predict_class`";
    Error::combination("a prediction of one mean", model)
}

fn needs_classes() -> Error {
    let model = "a model of one mean; a binomial one has `classify` and `forecasts`";
    Error::combination("a prediction of several classes", model)
}

pub(super) fn means(predictions: Predictions) -> Result<Array1<f64>> {
    predictions.means().ok_or_else(needs_a_mean)
}

pub(super) fn linear_predictors(predictions: Predictions) -> Result<Array1<f64>> {
    let Predictions::Means(rows) = predictions else { return Err(needs_a_mean()) };
    Ok(rows.iter().map(|row| row.linear_predictor).collect())
}

pub(super) fn probabilities(predictions: Predictions) -> Result<Array2<f64>> {
    predictions.into_probabilities().ok_or_else(needs_classes)
}

impl Scorer for PenalisedFit {
    fn columns(&self) -> &[String] {
        &self.description.columns
    }

    fn has_offset(&self) -> bool {
        self.description.has_offset
    }

    fn aliases(&self) -> &Aliases {
        static NONE: LazyLock<Aliases> = LazyLock::new(Aliases::default);
        &NONE
    }

    fn classes(&self) -> Option<&[String]> {
        self.description.classes()
    }

    fn score_rows(
        &self,
        x: &Design,
        offset: Option<&Values>,
        _: Option<f64>,
    ) -> Result<Predictions> {
        Ok(match &self.engine {
            Engine::Mean(..) => Predictions::Means(self.mean_model()?.rows(x, offset, None)?),
            Engine::Classes(scores) => Predictions::Classes {
                probabilities: scores.probabilities(ClassKind::Multinomial, x, None),
                statuses: vec![Status::Ordinary; x.nrows()],
            },
        })
    }

    fn score_row(&self, row: &[(usize, f64)], offset: f64) -> Score {
        match &self.engine {
            Engine::Mean(family, predictor) => {
                MeanModel { family, predictor, columns: self.columns(), root: None }
                    .row(row, offset)
            }
            Engine::Classes(scores) => {
                let probabilities = scores.of_row(ClassKind::Multinomial, row, 0.0);
                Score { mean: f64::NAN, probabilities, status: Status::Ordinary }
            }
        }
    }
}
