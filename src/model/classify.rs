//! Classes and forecasts from a binomial model, in the response's own labels.

use ndarray::Array1;

use super::Model;
use crate::classification::{Forecasts, class_at};
use crate::error::Result;
use crate::formula::{Encoding, Frame};
use crate::table::Table;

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
        self.with_frame(table, |frame| Ok(describe(self.fit.forecasts(frame.data())?, frame)))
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

/// The class of each probability, as the response has it. NaN has none.
pub(crate) fn label_events<'a>(
    encoding: &'a Encoding,
    probabilities: &Array1<f64>,
    threshold: f64,
) -> Vec<Option<&'a str>> {
    let labels = class_labels(encoding);
    probabilities.iter().map(|&p| (!p.is_nan()).then(|| labels[class_at(threshold, p)])).collect()
}

/// Tells the forecasts of a frame's rows what they are of, and which rows they lack.
pub(crate) fn describe(forecasts: Forecasts, frame: &Frame) -> Forecasts {
    let (encoding, counts) = (frame.encoding(), frame.row_counts().clone());
    let [other, event] = class_labels(encoding);
    let response = (!encoding.has_trials()).then(|| encoding.response_label().into());
    forecasts.with_classes(other, event).of_table(response, counts)
}
