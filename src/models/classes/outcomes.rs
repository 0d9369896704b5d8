//! The probabilities of the classes, set beside the classes that rows really have.

use ndarray::{Array1, Array2};

use super::kind::ClassKind;
use super::predict::most_probable;
use super::result::ClassFit;
use crate::classification::ConfusionMatrix;
use crate::data::Data;
use crate::error::{Error, Result, Row};
use crate::inference::prediction::{PredictOptions, Scorer, predict_rows};
use crate::objective::{Rows, Survey};

impl ClassFit {
    /// The actual classes of some rows against their most probable ones, by weight.
    pub fn confusion_matrix(&self, data: &Data) -> Result<ConfusionMatrix> {
        Outcomes::new(self, self.kind, &self.values, data)?.confusion_matrix(&self.classes)
    }

    /// −2 Σ w ln P(the row's own class) for any rows, such as some that were held out.
    ///
    /// One-versus-rest is judged by its scaled probabilities here, so that it compares with the
    /// other models; its own [`deviance`](Self::deviance) is another figure.
    pub fn deviance_on(&self, data: &Data) -> Result<f64> {
        Ok(Outcomes::new(self, self.kind, &self.values, data)?.deviance())
    }
}

/// A row of weight zero may have any class and probabilities.
pub(crate) struct Outcomes {
    actual: Vec<usize>,
    probabilities: Array2<f64>,
    weights: Array1<f64>,
}

impl Outcomes {
    /// `values` has what stands for each of the model's classes in the response.
    pub fn new(model: &impl Scorer, kind: ClassKind, values: &[f64], data: &Data) -> Result<Self> {
        kind.check_data(data)?;
        Survey::new(Rows::all(data), &|| kind.to_string(), &|_| true)?;
        let weights = data.row_weights()?;
        let class = |(row, &value): (usize, &f64)| {
            let class = values.iter().position(|&other| other == value);
            class.or((weights[row] == 0.0).then_some(0)).ok_or(Error::Value {
                what: "the response",
                row: Row::Index(row),
                value,
                expected: "one of the model's classes",
            })
        };
        let actual = data.y().iter().enumerate().map(class).collect::<Result<_>>()?;
        let predict = |options| predict_rows(model, &data.x, data.offset.as_ref(), options);
        let lenient = predict(PredictOptions::new().empty_on_error())?;
        let probabilities = lenient.into_probabilities().unwrap_or_default();
        if (0..weights.len()).any(|row| weights[row] > 0.0 && probabilities[[row, 0]].is_nan()) {
            // The strict call says what is wrong.
            predict(PredictOptions::new())?;
        }
        Ok(Self { actual, probabilities, weights })
    }

    pub fn confusion_matrix(&self, classes: &[String]) -> Result<ConfusionMatrix> {
        let rows = self.probabilities.rows().into_iter();
        let predicted: Vec<_> = rows.map(|row| most_probable(row).unwrap_or(0)).collect();
        ConfusionMatrix::weighted(classes, &self.actual, &predicted, &self.weights)
    }

    pub fn deviance(&self) -> f64 {
        let rows = self.weights.indexed_iter().filter(|(_, weight)| **weight > 0.0);
        rows.map(|(row, weight)| -2.0 * weight * self.probabilities[[row, self.actual[row]]].ln())
            .sum()
    }
}
