//! Predictions of a penalised fit.

use std::sync::LazyLock;

use ndarray::{Array1, Array2};

use super::engine::Engine;
use super::fit::PenalisedFit;
use crate::data::Values;
use crate::design::Design;
use crate::error::{Error, Result};
use crate::fit::Aliases;
use crate::inference::prediction::{
    MeanModel, PredictOptions, Predictions, Score, Scorer, Status, predict_rows,
};
use crate::models::classes::ClassKind;
use crate::table::{Table, Value};

impl PenalisedFit {
    /// The mean of each row of `x`. A model with an offset needs
    /// [`predict_with_offset`](Self::predict_with_offset) or [`predict_rate`](Self::predict_rate).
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

    /// The mean of each row of `x` at an offset of zero: the rate for one unit of exposure.
    pub fn predict_rate<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        means(self.predictions(x, PredictOptions::new().rate())?)
    }

    /// For a multinomial model, a row for each row of `x` and a column for each class.
    pub fn predict_probabilities<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array2<f64>> {
        match self.predictions(x, PredictOptions::new())? {
            Predictions::Classes { probabilities, .. } => Ok(probabilities),
            Predictions::Means(_) => {
                Err(Error::combination("class probabilities", "a model of one mean"))
            }
        }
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

    /// As [`predictions`](Self::predictions), for the rows of a table and a model with a formula.
    pub fn predict_table(&self, table: &Table, options: PredictOptions) -> Result<Predictions> {
        let encoding =
            self.encoding().ok_or_else(|| Error::combination("a table", "a fit to arrays"))?;
        crate::model::predict_table(self, encoding, table, options)
    }

    /// Scores one record, whose fields are in the order of the [encoding](Self::encoding)'s inputs.
    pub fn predict_one(&self, record: &[Value<'_>]) -> Result<Score> {
        let encoding =
            self.encoding().ok_or_else(|| Error::combination("a record", "a fit to arrays"))?;
        crate::model::predict_record(self, encoding, record)
    }
}

fn means(predictions: Predictions) -> Result<Array1<f64>> {
    predictions
        .means()
        .ok_or_else(|| Error::combination("a prediction of means", "the multinomial model"))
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
            Engine::Mean(family, predictor) => Predictions::Means(
                MeanModel { family, predictor, root: None }.rows(x, offset, None)?,
            ),
            Engine::Classes(scores) => Predictions::Classes {
                probabilities: scores.probabilities(ClassKind::Multinomial, x, None),
                statuses: vec![Status::Ordinary; x.nrows()],
            },
        })
    }

    fn score_row(&self, row: &[(usize, f64)], offset: f64) -> Score {
        match &self.engine {
            Engine::Mean(family, predictor) => {
                MeanModel { family, predictor, root: None }.row(row, offset)
            }
            Engine::Classes(scores) => {
                let probabilities = scores.of_row(ClassKind::Multinomial, row, 0.0);
                Score { mean: f64::NAN, probabilities, status: Status::Ordinary }
            }
        }
    }
}
