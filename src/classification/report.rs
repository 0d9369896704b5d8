//! The usual measures of a two-class model, together.

use std::fmt;

use serde::Serialize;

use super::forecasts::subject;
use super::{ConfusionMatrix, Forecasts};
use crate::error::Result;
use crate::row_counts::RowCounts;
use crate::text::{printable, write_table};

/// The measures of a set of [`Forecasts`]. A ratio with nothing in its denominator is NaN.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The formula's response, if it has one label for each row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<String>,
    /// The class whose probability was forecast.
    pub event: String,
    /// See [`Forecasts::row_counts`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<RowCounts>,
    /// The event is predicted where its probability is at least this.
    pub threshold: f64,
    /// Actual classes against predicted ones.
    pub confusion_matrix: ConfusionMatrix,
    /// The share of rows given their own class.
    pub accuracy: f64,
    /// The share of predicted events that happened.
    pub precision: f64,
    /// The share of events that were predicted: the sensitivity.
    pub recall: f64,
    /// The share of the other rows that were predicted not to be events.
    pub specificity: f64,
    /// See [`Forecasts::log_loss`].
    #[serde(serialize_with = "crate::inference::figure::figure")]
    pub log_loss: f64,
    /// See [`Forecasts::brier_score`].
    pub brier_score: f64,
    /// The area under the ROC curve.
    pub roc_area: f64,
}

impl Forecasts {
    /// The measures of the classes at `threshold`, and of the probabilities themselves.
    pub fn report(&self, threshold: f64) -> Result<Report> {
        let confusion_matrix = self.confusion_matrix(threshold)?;
        let recall = confusion_matrix.recall();
        Ok(Report {
            response: self.response.clone(),
            event: self.event().to_owned(),
            rows: self.rows.clone(),
            threshold,
            accuracy: confusion_matrix.accuracy(),
            precision: confusion_matrix.precision()[1],
            recall: recall[1],
            specificity: recall[0],
            log_loss: self.log_loss(),
            brier_score: self.brier_score(),
            roc_area: self.roc().area,
            confusion_matrix,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let event = subject(self.response.as_deref(), &self.event);
        let (event, threshold) = (printable(&event), self.threshold);
        writeln!(f, "Predicting {event} where its probability is at least {threshold}")?;
        self.rows.iter().try_for_each(|rows| writeln!(f, "Scored: {rows}"))?;
        writeln!(f)?;
        writeln!(f, "{}", self.confusion_matrix)?;
        let measures = [
            ("accuracy", self.accuracy),
            ("precision", self.precision),
            ("recall", self.recall),
            ("specificity", self.specificity),
            ("log loss", self.log_loss),
            ("Brier score", self.brier_score),
            ("area under ROC", self.roc_area),
        ];
        let lines = measures.map(|(name, value)| vec![name.to_owned(), format!("{value:.4}")]);
        write_table(f, &lines)
    }
}
