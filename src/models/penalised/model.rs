//! A penalised model fitted to a table through a formula.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::fit::PenalisedFit;
use super::predict::{linear_predictors, means, probabilities};
use crate::classification::{ConfusionMatrix, Forecasts};
use crate::error::Result;
use crate::fit::Warning;
use crate::formula::{Encoding, Frame, RowCounts, Term};
use crate::inference::prediction::{PredictOptions, Predictions, Score};
use crate::model::{describe, heading, label_events, on_frame, predict_record, predict_table};
use crate::models::classes::most_probable_labels;
use crate::table::{Table, Value};

/// A [`PenalisedFit`], with the encoding that its formula learnt. It keeps none of the data.
///
/// ```
/// use glmfit::{ElasticNet, Family, Table};
///
/// let plots = Table::new().with("crop", [1, 3, 6, 10])?.with("soil", ["a", "a", "b", "b"])?;
/// let model = ElasticNet::new(Family::Gaussian).fit_formula("crop ~ soil", &plots, 1.0)?;
/// // The groups' means are 2 and 8, and the lasso moves each by λ.
/// assert!((model.coefficient("soilb").unwrap() - 4.0).abs() < 1e-9);
/// assert!((model.predict(&Table::new().with("soil", ["b"])?)?[0] - 7.0).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PenalisedModel {
    pub(crate) fit: PenalisedFit,
    pub(crate) encoding: Arc<Encoding>,
    pub(crate) counts: RowCounts,
    pub(crate) rows: Arc<[usize]>,
}

impl PenalisedModel {
    /// The coefficients and everything else that was estimated.
    pub fn fit(&self) -> &PenalisedFit {
        &self.fit
    }

    /// What the formula has learnt.
    pub fn encoding(&self) -> &Arc<Encoding> {
        &self.encoding
    }

    /// See [`PenalisedFit::coefficient`].
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        self.fit.coefficient(name)
    }

    /// The same model without the terms whose coefficients are all zero, so that new data need only
    /// the [inputs](Encoding::inputs) of the others.
    ///
    /// ```
    /// use glmfit::{ElasticNet, Family, Table};
    ///
    /// let trial = Table::new()
    ///     .with("y", [5.5, 4.5, 1.5, 0.5])?
    ///     .with("dose", [1, 1, -1, -1])?
    ///     .with("age", [1, -1, 1, -1])?;
    /// let model = ElasticNet::new(Family::Gaussian).fit_formula("y ~ .", &trial, 1.0)?.pruned();
    /// assert!((model.predict(&Table::new().with("dose", [1])?)?[0] - 4.0).abs() < 1e-9);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    #[must_use]
    pub fn pruned(&self) -> Self {
        let is_used = |term: &Term| term.columns().any(|column| self.fit.uses(column));
        let used = self.encoding.terms().iter().filter(|term| is_used(term));
        Self {
            fit: self.fit.with_columns(&Vec::from_iter(used.flat_map(Term::columns))),
            encoding: self.encoding.with_terms(is_used).into(),
            counts: self.counts.clone(),
            rows: Arc::clone(&self.rows),
        }
    }

    /// The level of a two-level response whose probability is modelled.
    pub fn event(&self) -> Option<&str> {
        self.encoding.event().filter(|_| self.fit.classes().is_none())
    }

    /// See [`PenalisedFit::warnings`].
    pub fn warnings(&self) -> &[Warning] {
        self.fit.warnings()
    }

    /// How many rows were used, and what the others lacked.
    pub fn row_counts(&self) -> &RowCounts {
        &self.counts
    }

    /// The indices of the training table's rows that were used. Empty in a loaded model.
    pub fn rows_used(&self) -> &[usize] {
        &self.rows
    }

    /// A table's rows encoded as for the fit, for whatever needs the [`Data`](crate::Data) again.
    pub fn frame<'t>(&self, table: &'t Table) -> Result<Frame<'t>> {
        self.encoding.frame(table)
    }

    /// The lines above the summary table: the formula, the event, the weights and the rows.
    pub fn heading(&self) -> String {
        heading(&self.encoding, &self.counts, self.fit.classes().is_none())
    }

    /// See [`PenalisedFit::exponentiated_summary`].
    pub fn exponentiated_summary(&self) -> String {
        self.heading() + &self.fit.exponentiated_summary()
    }

    /// The mean for each row of a table, by the rules of [`Model::predict`](crate::Model::predict).
    /// A multinomial model needs [`predict_probabilities`](Self::predict_probabilities).
    pub fn predict(&self, table: &Table) -> Result<Array1<f64>> {
        means(self.predictions(table, PredictOptions::new())?)
    }

    /// As [`predict`](Self::predict), on the scale of the link.
    pub fn predict_link(&self, table: &Table) -> Result<Array1<f64>> {
        linear_predictors(self.predictions(table, PredictOptions::new())?)
    }

    /// As [`predict`](Self::predict) with an offset of zero: the rate for one unit of exposure.
    pub fn predict_rate(&self, table: &Table) -> Result<Array1<f64>> {
        means(self.predictions(table, PredictOptions::new().rate())?)
    }

    /// For a multinomial model, a row for each row of a table and a column for each class.
    pub fn predict_probabilities(&self, table: &Table) -> Result<Array2<f64>> {
        probabilities(self.predictions(table, PredictOptions::new())?)
    }

    /// For a multinomial model, each row's most probable class, or `None` if it misses a predictor.
    pub fn predict_class(&self, table: &Table) -> Result<Vec<Option<&str>>> {
        let probabilities = self.predict_probabilities(table)?;
        Ok(most_probable_labels(&probabilities, self.fit.classes().unwrap_or_default()))
    }

    /// Means with their linear predictors, or class probabilities, each row with its status.
    pub fn predictions(&self, table: &Table, options: PredictOptions) -> Result<Predictions> {
        predict_table(&self.fit, &self.encoding, table, options)
    }

    /// Scores one record, whose fields are in the order of the encoding's
    /// [inputs](Encoding::inputs).
    pub fn predict_one(&self, record: &[Value<'_>]) -> Result<Score> {
        predict_record(&self.fit, &self.encoding, record)
    }

    /// As [`Model::classify`](crate::Model::classify), for a binomial model.
    pub fn classify(&self, table: &Table, threshold: f64) -> Result<Vec<Option<&str>>> {
        self.fit.mean_model()?.check_threshold(threshold)?;
        Ok(label_events(&self.encoding, &self.predict(table)?, threshold))
    }

    /// As [`Model::forecasts`](crate::Model::forecasts), for a binomial model.
    pub fn forecasts(&self, table: &Table) -> Result<Forecasts> {
        on_frame(&self.encoding, table, |frame| {
            Ok(describe(self.fit.forecasts(frame.data())?, frame))
        })
    }

    /// As [`ClassModel::confusion_matrix`](crate::ClassModel::confusion_matrix), for a multinomial
    /// model. A binomial one's [`forecasts`](Self::forecasts) have a matrix for each threshold.
    pub fn confusion_matrix(&self, table: &Table) -> Result<ConfusionMatrix> {
        on_frame(&self.encoding, table, |frame| self.fit.confusion_matrix(frame.data()))
    }

    /// [`PenalisedFit::deviance_on`] the complete rows of a table.
    pub fn deviance_on(&self, table: &Table) -> Result<f64> {
        on_frame(&self.encoding, table, |frame| self.fit.deviance_on(frame.data()))
    }
}

impl fmt::Display for PenalisedModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.heading(), self.fit)
    }
}
