//! Actual classes against predicted ones.

use std::fmt;

use ndarray::{Array2, ArrayView2};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::data::Values;
use crate::error::{Error, Result, Row};

/// The weight of the rows in each actual class (down) and predicted class (across).
///
/// A class is its index into [`classes`](Self::classes). A ratio with nothing in its denominator is NaN.
///
/// ```
/// use glmfit::classification::ConfusionMatrix;
///
/// let matrix = ConfusionMatrix::new(["low", "mid", "high"], &[0, 1, 1, 2], &[0, 1, 2, 2])?;
/// assert_eq!(matrix.accuracy(), 0.75);
/// assert_eq!(matrix.recall(), [1.0, 0.5, 1.0]);
/// assert_eq!(matrix.precision(), [1.0, 1.0, 0.5]);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ConfusionMatrix {
    pub(super) classes: Vec<String>,
    pub(super) counts: Array2<f64>,
}

impl ConfusionMatrix {
    /// Counts each row once.
    pub fn new(
        classes: impl IntoIterator<Item = impl Into<String>>,
        actual: &[usize],
        predicted: &[usize],
    ) -> Result<Self> {
        Self::weighted(classes, actual, predicted, vec![1.0; actual.len()])
    }

    /// Counts each row as often as its weight says.
    pub fn weighted<'a>(
        classes: impl IntoIterator<Item = impl Into<String>>,
        actual: &[usize],
        predicted: &[usize],
        weights: impl Into<Values<'a>>,
    ) -> Result<Self> {
        let classes: Vec<String> = classes.into_iter().map(Into::into).collect();
        let weights = weights.into().0;
        Error::check_length("the predicted classes", predicted.len(), actual.len(), "row")?;
        Error::check_length("the weights", weights.len(), actual.len(), "row")?;

        let count = classes.len();
        let mut counts = Array2::zeros((count, count));
        for (row, &weight) in weights.iter().enumerate() {
            check_weight(row, weight)?;
            let (actual, predicted) = (actual[row], predicted[row]);
            let class = actual.max(predicted);
            if class >= count {
                return Err(Error::UnknownClass { row: Row::Index(row), class, classes: count });
            }
            counts[[actual, predicted]] += weight;
        }
        Ok(Self { classes, counts })
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The counts, indexed by `[actual, predicted]`.
    pub fn counts(&self) -> ArrayView2<'_, f64> {
        self.counts.view()
    }

    /// The share of rows given their own class.
    pub fn accuracy(&self) -> f64 {
        self.counts.diag().sum() / self.counts.sum()
    }

    /// For each class, the share of the rows predicted to be in it that are.
    pub fn precision(&self) -> Vec<f64> {
        let columns = self.counts.columns().into_iter();
        columns.enumerate().map(|(class, column)| column[class] / column.sum()).collect()
    }

    /// For each class, the share of its rows that are predicted to be in it.
    ///
    /// With two classes these are the specificity and the sensitivity.
    pub fn recall(&self) -> Vec<f64> {
        let rows = self.counts.rows().into_iter();
        rows.enumerate().map(|(class, row)| row[class] / row.sum()).collect()
    }
}

impl Serialize for ConfusionMatrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let counts: Vec<_> = self.counts.rows().into_iter().map(|row| row.to_vec()).collect();
        let mut fields = serializer.serialize_struct("ConfusionMatrix", 2)?;
        fields.serialize_field("classes", &self.classes)?;
        fields.serialize_field("counts", &counts)?;
        fields.end()
    }
}

impl fmt::Display for ConfusionMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![vec!["actual \\ predicted".to_owned()]];
        lines[0].extend(self.classes.iter().cloned());
        for (label, counts) in self.classes.iter().zip(self.counts.rows()) {
            let counts = counts.iter().map(|&count| self::count(count));
            lines.push(std::iter::once(label.clone()).chain(counts).collect());
        }
        crate::text::write_table(f, &lines)
    }
}

pub(super) fn check_weight(row: usize, value: f64) -> Result<()> {
    if value >= 0.0 && value.is_finite() {
        return Ok(());
    }
    let expected = "finite and not negative";
    Err(Error::Value { what: "the weight", row: Row::Index(row), value, expected })
}

/// A total of weights, without decimals if it is whole but for rounding.
pub(super) fn count(total: f64) -> String {
    let is_whole = (total - total.round()).abs() <= 1e-9 * total;
    if is_whole { format!("{total:.0}") } else { format!("{total:.4}") }
}
