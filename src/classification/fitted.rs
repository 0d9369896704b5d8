//! Classes and forecasts from a binomial fit.

use ndarray::Array1;

use super::Forecasts;
use super::confusion::check_weight;
use super::forecasts::{check_threshold, class_at};
use crate::data::Data;
use crate::design::Design;
use crate::error::{Error, Result};
use crate::fit::FitResult;
use crate::inference::prediction::MeanModel;

impl FitResult {
    /// 1 for each row of `x` whose probability is at least `threshold`, and 0 for the others.
    pub fn classify<'a>(&self, x: impl Into<Design<'a>>, threshold: f64) -> Result<Array1<f64>> {
        self.mean_model().check_threshold(threshold)?;
        Ok(number_events(self.predict(x)?, threshold))
    }

    /// The fit's probabilities for some rows beside their outcomes: those it was fitted to, or others.
    ///
    /// A row counts for its weight × its trials × its frequency.
    pub fn forecasts(&self, data: &Data) -> Result<Forecasts> {
        self.mean_model().forecasts(data)
    }
}

impl MeanModel<'_> {
    pub fn forecasts(&self, data: &Data) -> Result<Forecasts> {
        self.check_two_classes("measuring classification")?;
        let eta = self.link_of_rows(data)?;
        let weights = data.row_weights()?;
        self.check_estimable(data)?;
        let probabilities = self.predictor.invert(eta.clone());
        // A probability that has rounded to 1 has lost the size of its complement.
        let log_complement = |row, _| self.predictor.link.complement(eta[row]).ln();
        Forecasts::from_rows(probabilities.view(), data.y(), weights.view(), log_complement)
    }

    /// Refuses a fit or a threshold by which rows cannot be classified.
    pub fn check_threshold(&self, threshold: f64) -> Result<()> {
        self.check_two_classes("a threshold")?;
        check_threshold(threshold)
    }

    pub fn check_two_classes(&self, what: &str) -> Result<()> {
        if self.family.is_binomial() {
            return Ok(());
        }
        let second = format!("the {} family; it needs a binomial fit", self.family);
        Err(Error::Combination { first: what.into(), second })
    }
}

impl Data<'_> {
    /// Each row's weight × trials × frequency.
    pub(crate) fn row_weights(&self) -> Result<Array1<f64>> {
        let mut product = Array1::ones(self.nrows());
        for factor in self.weights_of_any_kind() {
            factor.0.iter().enumerate().try_for_each(|(row, &value)| check_weight(row, value))?;
            product *= &factor.0;
        }
        Ok(product)
    }
}

/// The class of each probability, as 0 or 1.
pub(crate) fn number_events(probabilities: Array1<f64>, threshold: f64) -> Array1<f64> {
    probabilities.mapv_into(|probability| class_at(threshold, probability) as f64)
}
