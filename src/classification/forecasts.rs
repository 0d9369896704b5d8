//! Probabilities of an event beside what happened.

use ndarray::{Array2, ArrayView1};

use super::confusion::{ConfusionMatrix, check_weight};
use crate::data::Values;
use crate::error::{Error, Result, Row};
use crate::row_counts::RowCounts;

/// The rows that share one probability.
#[derive(Clone, Copy, Debug)]
pub(super) struct Group {
    pub probability: f64,
    pub events: f64,
    pub others: f64,
}

impl Group {
    pub fn weight(&self) -> f64 {
        self.events + self.others
    }
}

/// Probabilities of an event, paired with the outcomes.
///
/// An outcome is 1 for the event and 0 otherwise. A proportion y with weight w stands for w·y
/// events and w·(1 − y) others, so grouped rows score as their single trials would.
///
/// ```
/// use glmfit::classification::Forecasts;
///
/// let forecasts = Forecasts::new(&[0.1, 0.4, 0.35, 0.8], &[0.0, 0.0, 1.0, 1.0])?;
/// assert_eq!(forecasts.roc().area, 0.75);
/// assert_eq!(forecasts.confusion_matrix(0.5)?.accuracy(), 0.75);
/// println!("{}", forecasts.report(0.5)?);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Forecasts {
    /// By rising probability. None is empty.
    pub(super) groups: Vec<Group>,
    pub(super) labels: [String; 2],
    /// The response and the rows, if they came from a table through a formula.
    pub(super) response: Option<String>,
    pub(super) rows: Option<RowCounts>,
    log_loss: f64,
}

impl Forecasts {
    /// Counts each row once.
    pub fn new<'a, 'b>(
        probabilities: impl Into<Values<'a>>,
        outcomes: impl Into<Values<'b>>,
    ) -> Result<Self> {
        let probabilities = probabilities.into();
        let weights = vec![1.0; probabilities.0.len()];
        Self::weighted(probabilities, outcomes, weights)
    }

    /// Counts each row as often as its weight says.
    pub fn weighted<'a, 'b, 'c>(
        probabilities: impl Into<Values<'a>>,
        outcomes: impl Into<Values<'b>>,
        weights: impl Into<Values<'c>>,
    ) -> Result<Self> {
        let (probabilities, outcomes) = (probabilities.into().0, outcomes.into().0);
        let weights = weights.into().0;
        Self::from_rows(probabilities.view(), outcomes.view(), weights.view(), |_, p| (-p).ln_1p())
    }

    /// `log_complement` gives ln(1 − p) from a row's index and its p.
    pub(super) fn from_rows(
        probabilities: ArrayView1<f64>,
        outcomes: ArrayView1<f64>,
        weights: ArrayView1<f64>,
        log_complement: impl Fn(usize, f64) -> f64,
    ) -> Result<Self> {
        Error::check_length("the outcomes", outcomes.len(), probabilities.len(), "probability")?;
        Error::check_length("the weights", weights.len(), probabilities.len(), "probability")?;

        let mut groups = Vec::with_capacity(weights.len());
        for (row, &weight) in weights.iter().enumerate() {
            check_weight(row, weight)?;
            if weight > 0.0 {
                let probability = check_share("the probability", row, probabilities[row])?;
                let outcome = check_share("the outcome", row, outcomes[row])?;
                let (events, others) = (weight * outcome, weight * (1.0 - outcome));
                groups.push(Group { probability, events, others });
            }
        }
        if groups.is_empty() {
            return Err(Error::NothingToScore);
        }
        groups.sort_unstable_by(|a, b| a.probability.total_cmp(&b.probability));
        groups.dedup_by(|next, kept| {
            let tied = next.probability == kept.probability;
            if tied {
                kept.events += next.events;
                kept.others += next.others;
            }
            tied
        });
        let labels = ["0".into(), "1".into()];
        let mut forecasts = Self { groups, labels, response: None, rows: None, log_loss: 0.0 };
        let loss = |row: usize| {
            let (y, p) = (outcomes[row], probabilities[row]);
            cost(weights[row], cost(y, -p.ln()) + cost(1.0 - y, -log_complement(row, p)))
        };
        forecasts.log_loss = (0..weights.len()).map(loss).sum::<f64>() / forecasts.total_weight();
        Ok(forecasts)
    }

    /// Names the two classes, in place of `0` and `1`.
    #[must_use]
    pub fn with_classes(mut self, other: impl Into<String>, event: impl Into<String>) -> Self {
        self.labels = [other.into(), event.into()];
        self
    }

    pub(crate) fn of_table(self, response: Option<String>, rows: RowCounts) -> Self {
        Self { response, rows: Some(rows), ..self }
    }

    /// If the forecasts are for a table, how many of its rows they cover and what the others lacked.
    pub fn row_counts(&self) -> Option<&RowCounts> {
        self.rows.as_ref()
    }

    /// The event as a title says it.
    #[cfg(feature = "plot")]
    pub(crate) fn subject(&self) -> String {
        subject(self.response.as_deref(), self.event())
    }

    /// The name of the class whose probabilities these are.
    pub fn event(&self) -> &str {
        &self.labels[1]
    }

    /// The classes got by predicting the event where its probability is at least `threshold`.
    /// The event is class 1.
    pub fn confusion_matrix(&self, threshold: f64) -> Result<ConfusionMatrix> {
        check_threshold(threshold)?;
        let mut counts = Array2::zeros((2, 2));
        for group in &self.groups {
            let predicted = class_at(threshold, group.probability);
            counts[[0, predicted]] += group.others;
            counts[[1, predicted]] += group.events;
        }
        Ok(ConfusionMatrix { classes: self.labels.to_vec(), counts })
    }

    /// The mean of −y ln p − (1 − y) ln(1 − p).
    ///
    /// Probabilities are not clipped: an outcome that was given a probability of 0 makes it infinite.
    pub fn log_loss(&self) -> f64 {
        self.log_loss
    }

    /// The mean of y (1 − p)² + (1 − y) p², which is (y − p)² for a single trial.
    pub fn brier_score(&self) -> f64 {
        let loss = |&Group { probability: p, events, others }: &Group| {
            events * (1.0 - p).powi(2) + others * p * p
        };
        self.groups.iter().map(loss).sum::<f64>() / self.total_weight()
    }

    pub(super) fn total_weight(&self) -> f64 {
        self.groups.iter().map(Group::weight).sum()
    }
}

/// Such as `type = Yes`.
pub(super) fn subject(response: Option<&str>, event: &str) -> String {
    response.map_or_else(|| event.into(), |response| format!("{response} = {event}"))
}

/// An outcome that never happened costs nothing, even where its loss is infinite.
fn cost(weight: f64, loss: f64) -> f64 {
    if weight > 0.0 { weight * loss } else { 0.0 }
}

/// 1 for the event and 0 otherwise. A tie goes to the event.
pub(crate) fn class_at(threshold: f64, probability: f64) -> usize {
    usize::from(probability >= threshold)
}

pub(super) fn check_threshold(threshold: f64) -> Result<()> {
    Error::check_option((0.0..=1.0).contains(&threshold), "the threshold", threshold, "from 0 to 1")
}

fn check_share(what: &'static str, row: usize, value: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&value) {
        Ok(value)
    } else {
        Err(Error::Value { what, row: Row::Index(row), value, expected: "from 0 to 1" })
    }
}
