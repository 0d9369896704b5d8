//! A model for classes fitted to a table through a formula.

use std::fmt;
use std::sync::Arc;

use ndarray::Array2;

use super::builder::ClassBuilder;
use super::kind::ClassKind;
use super::predict::most_probable_labels;
use super::result::ClassFit;
use crate::classification::ConfusionMatrix;
use crate::error::{Error, Result};
use crate::fit::Warning;
use crate::formula::{Encoding, Formula, FormulaError, Frame, RowCounts};
use crate::inference::prediction::{PredictOptions, Predictions, Score};
use crate::inference::{Glance, Tidy};
use crate::model::{heading, on_frame, predict_record, predict_table};
use crate::table::{Table, Value};

/// A [`ClassFit`], with the encoding that its formula learnt. It keeps none of the data.
///
/// ```
/// use glmfit::{Multinomial, Table};
///
/// let trips = Table::new()
///     .with("mode", ["bus", "car", "walk", "bus", "car", "walk"])?
///     .with("area", ["town", "town", "town", "village", "village", "village"])?
///     .with("trips", [30, 20, 50, 10, 80, 10])?;
/// let formula = glmfit::Formula::new("mode ~ area").frequencies("trips");
/// let model = Multinomial::builder().fit_formula(formula, &trips)?;
///
/// let new = Table::new().with("area", ["village"])?;
/// assert!((model.predict(&new)?[[0, 1]] - 0.8).abs() < 1e-9);
/// assert_eq!(model.predict_class(&new)?, [Some("car")]);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassModel {
    pub(crate) fit: ClassFit,
    pub(crate) encoding: Arc<Encoding>,
    pub(crate) counts: RowCounts,
    pub(crate) rows: Vec<usize>,
}

impl ClassBuilder {
    /// Fits a [`Formula`], or its text, to the complete rows of a table.
    ///
    /// The classes are the levels of the response, or its distinct numbers. An ordinal model needs
    /// a text response to be given its order, as in `factor(size, levels = c("S", "M", "L"))`.
    ///
    /// # Errors
    ///
    /// [`Error::Formula`] or [`Error::Table`] if the formula cannot be read or does not suit the
    /// table, and those of [`fit`](Self::fit), with rows numbered as in the table.
    pub fn fit_formula(&self, formula: impl Into<Formula>, table: &Table) -> Result<ClassModel> {
        let formula = formula.into().categorical_response();
        let formula = if self.shared.intercept { formula } else { formula.without_intercept() };
        self.fit_frame(&formula.frame(table)?)
    }

    /// Fits rows that are already encoded, with a [categorical response](Formula::categorical_response).
    /// The frame's formula decides whether there are intercepts.
    pub fn fit_frame(&self, frame: &Frame<'_>) -> Result<ClassModel> {
        let encoding = Arc::clone(frame.encoding());
        if self.labels.is_some() {
            return Err(Error::combination("names for the classes", "a formula"));
        }
        let refusal = |reason: &str| {
            let response = encoding.response_label().into();
            Err(FormulaError::Response { response, reason: reason.into() }.into())
        };
        let Some(levels) = encoding.response_levels() else {
            return refusal("must be one column of classes; give counts as frequencies");
        };
        if self.kind == ClassKind::Ordinal && !encoding.response_is_ordered() {
            let response = encoding.response_label().into();
            return Err(FormulaError::UnorderedResponse { response }.into());
        }
        let options = self.clone().classes(levels).intercept(encoding.has_intercept());
        let fit = (options.fit_data(frame.data())).map_err(|error| frame.locate(error))?;
        Ok(ClassModel {
            fit,
            encoding,
            counts: frame.row_counts().clone(),
            rows: frame.rows().to_vec(),
        })
    }
}

impl ClassModel {
    /// The coefficients and everything else that was estimated.
    pub fn fit(&self) -> &ClassFit {
        &self.fit
    }

    /// What the formula has learnt.
    pub fn encoding(&self) -> &Arc<Encoding> {
        &self.encoding
    }

    /// See [`ClassFit::warnings`].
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

    /// See [`ClassFit::coefficient`].
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        self.fit.coefficient(name)
    }

    /// See [`ClassFit::tidy`].
    pub fn tidy(&self, level: f64) -> Result<Tidy> {
        self.fit.tidy(level)
    }

    /// See [`ClassFit::glance`].
    pub fn glance(&self) -> Glance {
        self.fit.glance()
    }

    /// See [`ClassFit::summary`].
    pub fn summary(&self, tidy: &Tidy) -> String {
        self.heading() + &self.fit.summary(tidy)
    }

    /// The probabilities: one row for each row of a table, and one column for each
    /// [class](ClassFit::classes).
    ///
    /// A row that misses a predictor gets NaN. A level that the model has not seen is an error that
    /// names it and its row.
    pub fn predict(&self, table: &Table) -> Result<Array2<f64>> {
        Ok(self.predictions(table, PredictOptions::new())?.into_probabilities().unwrap_or_default())
    }

    /// The probabilities with each row's [`Status`](crate::Status). The options can ask for an empty
    /// row in place of an error.
    pub fn predictions(&self, table: &Table, options: PredictOptions) -> Result<Predictions> {
        predict_table(&self.fit, &self.encoding, table, options)
    }

    /// Scores one record, whose fields are in the order of the encoding's
    /// [inputs](Encoding::inputs).
    pub fn predict_one(&self, record: &[Value<'_>]) -> Result<Score> {
        predict_record(&self.fit, &self.encoding, record)
    }

    /// The most probable class of each row of a table, or `None` if it misses a predictor.
    pub fn predict_class(&self, table: &Table) -> Result<Vec<Option<&str>>> {
        Ok(most_probable_labels(&self.predict(table)?, &self.fit.classes))
    }

    /// The actual classes of a table's complete rows against their most probable ones, by weight.
    pub fn confusion_matrix(&self, table: &Table) -> Result<ConfusionMatrix> {
        on_frame(&self.encoding, table, |frame| self.fit.confusion_matrix(frame.data()))
    }

    /// [`ClassFit::deviance_on`] the complete rows of a table.
    pub fn deviance_on(&self, table: &Table) -> Result<f64> {
        on_frame(&self.encoding, table, |frame| self.fit.deviance_on(frame.data()))
    }

    /// The lines above the summary table: the formula, the weights and the rows.
    pub fn heading(&self) -> String {
        // No class is the event, even if there are only two.
        heading(&self.encoding, &self.counts, false)
    }
}

impl fmt::Display for ClassModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.heading(), self.fit)
    }
}
