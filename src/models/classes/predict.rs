//! The probabilities of the classes, and the most probable one, for new rows.

use ndarray::{Array1, Array2, ArrayView1};

use super::kind::ClassKind;
use super::result::ClassFit;
use crate::data::Values;
use crate::design::Design;
use crate::error::{Error, Result};
use crate::fit::Aliases;
use crate::inference::prediction::{
    PredictOptions, Predictions, Score, Scorer, Status, predict_rows,
};

/// The index of the largest probability, or of the first such. `None` if they are NaN.
pub(super) fn most_probable(probabilities: ArrayView1<f64>) -> Option<usize> {
    let most = probabilities.fold(0.0, |most: f64, &p| most.max(p));
    probabilities.iter().position(|&p| p == most)
}

/// The value of each row's most probable class, or NaN.
pub(crate) fn most_probable_values(probabilities: &Array2<f64>, values: &[f64]) -> Array1<f64> {
    let value = |row| most_probable(row).map_or(f64::NAN, |class| values[class]);
    probabilities.rows().into_iter().map(value).collect()
}

/// The label of each row's most probable class.
pub(crate) fn most_probable_labels<'a>(
    probabilities: &Array2<f64>,
    labels: &'a [String],
) -> Vec<Option<&'a str>> {
    let label = |row| most_probable(row).map(|class| labels[class].as_str());
    probabilities.rows().into_iter().map(label).collect()
}

impl ClassFit {
    /// The probabilities: one row for each row of `x`, and one column for each of the
    /// [`classes`](Self::classes). A class that a separation rules out gets exactly 0.
    pub fn predict<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array2<f64>> {
        self.probabilities(&x.into(), None)
    }

    /// As [`predict`](Self::predict), for an ordinal model that was fitted with an offset.
    pub fn predict_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
    ) -> Result<Array2<f64>> {
        self.probabilities(&x.into(), Some(&offset.into()))
    }

    /// The probabilities with each row's [`Status`]. The options can ask for an empty row in place
    /// of an error.
    pub fn predictions<'a>(
        &self,
        x: impl Into<Design<'a>>,
        options: PredictOptions,
    ) -> Result<Predictions> {
        predict_rows(self, &x.into(), None, options)
    }

    /// As [`predictions`](Self::predictions), for an ordinal model that was fitted with an offset.
    pub fn predictions_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
        options: PredictOptions,
    ) -> Result<Predictions> {
        self.at_offset(&x.into(), Some(&offset.into()), options)
    }

    /// The most probable class of each row of `x`, as the value that stood for it in the response.
    pub fn predict_class<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        self.most_probable(&self.predict(x)?)
    }

    /// The most probable class in each row of predicted probabilities, as the value that stood for
    /// it in the response. A tie goes to the earlier class.
    pub fn most_probable(&self, probabilities: &Array2<f64>) -> Result<Array1<f64>> {
        Error::check_length(
            "the probabilities",
            probabilities.ncols(),
            self.values.len(),
            "class",
        )?;
        Ok(most_probable_values(probabilities, &self.values))
    }

    fn probabilities(&self, x: &Design, offset: Option<&Values>) -> Result<Array2<f64>> {
        Ok(self
            .at_offset(x, offset, PredictOptions::new())?
            .into_probabilities()
            .unwrap_or_default())
    }

    fn at_offset(
        &self,
        x: &Design,
        offset: Option<&Values>,
        options: PredictOptions,
    ) -> Result<Predictions> {
        if offset.is_some() && self.kind != ClassKind::Ordinal {
            return Err(self.kind.refusal("an offset"));
        }
        predict_rows(self, x, offset, options)
    }

    fn status(&self, probabilities: ArrayView1<f64>) -> Status {
        let is_limit = probabilities.iter().any(|&p| p == 0.0) && self.is_separated();
        if is_limit { Status::SeparationLimit } else { Status::Ordinary }
    }
}

impl Scorer for ClassFit {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn has_offset(&self) -> bool {
        self.has_offset
    }

    fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    fn classes(&self) -> Option<&[String]> {
        Some(&self.classes)
    }

    fn score_rows(
        &self,
        x: &Design,
        offset: Option<&Values>,
        _: Option<f64>,
    ) -> Result<Predictions> {
        let probabilities = self.scores.probabilities(self.kind, x, offset);
        let statuses = probabilities.rows().into_iter().map(|row| self.status(row)).collect();
        Ok(Predictions::Classes { probabilities, statuses })
    }

    fn score_row(&self, row: &[(usize, f64)], offset: f64) -> Score {
        let probabilities = self.scores.of_row(self.kind, row, offset);
        Score { mean: f64::NAN, status: self.status((&probabilities).into()), probabilities }
    }
}
