//! Classes and forecasts from a binomial fit.

use ndarray::Array1;

use super::Forecasts;
use super::confusion::check_weight;
use super::forecasts::{check_threshold, class_at};
use crate::data::Data;
use crate::design::Design;
use crate::error::{Error, Result, Row};
use crate::fit::FitResult;
use crate::formula::Encoding;
use crate::inference::prediction::MeanModel;
use crate::model::Model;
use crate::table::Table;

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
        let aliases = &self.predictor.aliases;
        if let Some((row, column)) =
            aliases.broken_rows(&data.x).find(|&(row, _)| weights[row] > 0.0)
        {
            let column = column.checked_sub(1).map_or("(Intercept)", |at| &self.columns[at]).into();
            return Err(Error::NotEstimable { row: Row::Index(row), column, inputs: Vec::new() });
        }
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

    /// η for each row, with its offset. That of a row of weight zero may be NaN.
    pub fn link_of_rows(&self, data: &Data) -> Result<Array1<f64>> {
        data.check_shapes()?;
        if self.predictor.has_offset && data.offset.is_none() {
            return Err(Error::OffsetNeeded);
        }
        let eta = self.predictor.linear_predictor(&data.x, data.offset.as_ref())?;
        let weights = data.row_weights()?;
        if eta.iter().zip(&weights).any(|(eta, &weight)| eta.is_nan() && weight > 0.0) {
            data.check_predictors()?;
        }
        Ok(eta)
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

impl Model {
    /// The class of each row, in the response's own labels: the [event](Self::event) where its
    /// probability is at least `threshold`. A row that misses a predictor gets `None`.
    ///
    /// ```
    /// use glmfit::{Family, Glm, Table};
    ///
    /// let trial = Table::new()
    ///     .with("dose", [1, 2, 3, 4])?
    ///     .with("outcome", ["ill", "well", "ill", "well"])?;
    /// let model = Glm::builder(Family::Binomial).fit_formula("outcome ~ dose", &trial)?;
    /// let patients = Table::new().with("dose", [Some(1), None, Some(5)])?;
    /// assert_eq!(model.classify(&patients, 0.5)?, [Some("ill"), None, Some("well")]);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn classify(&self, table: &Table, threshold: f64) -> Result<Vec<Option<&str>>> {
        self.fit.mean_model().check_threshold(threshold)?;
        Ok(label_events(&self.encoding, &self.predict(table)?, threshold))
    }

    /// The model's probabilities for the complete rows of a table beside their outcomes.
    pub fn forecasts(&self, table: &Table) -> Result<Forecasts> {
        let forecasts = self.with_frame(table, |frame| self.fit().forecasts(frame.data()))?;
        let [other, event] = class_labels(&self.encoding);
        Ok(forecasts.labels(other, event))
    }
}

/// The other class, then the event.
pub(crate) fn class_labels(encoding: &Encoding) -> [&str; 2] {
    match encoding.response_levels() {
        Some([other, event]) => [other, event],
        _ if encoding.has_trials() => ["failure", "success"],
        _ => ["0", "1"],
    }
}

/// The class of each probability, as 0 or 1.
pub(crate) fn number_events(probabilities: Array1<f64>, threshold: f64) -> Array1<f64> {
    probabilities.mapv_into(|probability| class_at(threshold, probability) as f64)
}

/// The class of each probability, as the response has it. NaN has none.
pub(crate) fn label_events<'a>(
    encoding: &'a Encoding,
    probabilities: &Array1<f64>,
    threshold: f64,
) -> Vec<Option<&'a str>> {
    let labels = class_labels(encoding);
    probabilities.iter().map(|&p| (!p.is_nan()).then(|| labels[class_at(threshold, p)])).collect()
}
