//! The usual measures of a two-class model, together.

use std::fmt;

use serde::Serialize;

use super::{ConfusionMatrix, Forecasts};
use crate::error::Result;

/// The measures of a set of [`Forecasts`]. A ratio with nothing in its denominator is NaN.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The class whose probability was forecast.
    pub event: String,
    /// The event is predicted where its probability is at least this.
    pub threshold: f64,
    /// Actual classes against predicted ones.
    pub confusion: ConfusionMatrix,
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
        let confusion = self.confusion_matrix(threshold)?;
        let recall = confusion.recall();
        Ok(Report {
            event: self.event().to_owned(),
            threshold,
            accuracy: confusion.accuracy(),
            precision: confusion.precision()[1],
            recall: recall[1],
            specificity: recall[0],
            log_loss: self.log_loss(),
            brier_score: self.brier_score(),
            roc_area: self.roc().area,
            confusion,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let event = crate::text::printable(&self.event);
        writeln!(f, "Predicting {event} where its probability is at least {}\n", self.threshold)?;
        writeln!(f, "{}", self.confusion)?;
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
        crate::text::write_table(f, &lines)
    }
}
