//! A generalised linear model fitted to a table through a formula.

mod classify;
mod inference;
mod margins;
mod predict;

#[cfg(feature = "plot")]
pub(crate) use classify::class_labels;
pub(crate) use classify::{describe, label_events};
#[cfg(feature = "json")]
pub(crate) use predict::predict_fields;
pub(crate) use predict::{predict_record, predict_table};

use std::fmt;
use std::sync::Arc;

use crate::error::Result;
use crate::formula::{Encoding, Formula, FormulaError, Frame, RowCounts};
use crate::table::Table;
use crate::text::printable;
use crate::{Family, FitResult, GlmBuilder, Warning};

/// A fit, with the encoding that its formula learnt. It keeps none of the data.
///
/// ```
/// use glmfit::{Family, Glm, Table};
///
/// let policies = Table::new()
///     .with("claims", [4, 6, 9, 21])?
///     .with("region", ["north", "north", "south", "south"])?
///     .with("years", [40, 60, 50, 100])?;
/// let model = Glm::builder(Family::Poisson)
///     .fit_formula("claims ~ region + offset(log(years))", &policies)?;
/// assert!((model.coefficient("regionsouth").unwrap() - 2f64.ln()).abs() < 1e-9);
///
/// let quote = Table::new().with("region", ["south"])?.with("years", [10])?;
/// assert!((model.predict(&quote)?[0] - 2.0).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) fit: FitResult,
    pub(crate) encoding: Arc<Encoding>,
    pub(crate) counts: RowCounts,
    pub(crate) rows: Vec<usize>,
}

impl GlmBuilder {
    /// Fits a [`Formula`], or its text, to the complete rows of a table.
    ///
    /// There is an intercept unless the formula or the builder removes it.
    ///
    /// # Errors
    ///
    /// [`Error::Formula`](crate::Error::Formula) or [`Error::Table`](crate::Error::Table) if the
    /// formula cannot be read or does not suit the table, and those of [`fit`](Self::fit), with
    /// rows numbered as in the table.
    pub fn fit_formula(&self, formula: impl Into<Formula>, table: &Table) -> Result<Model> {
        let formula = formula.into();
        let formula = if self.intercept { formula } else { formula.without_intercept() };
        self.fit_frame(&formula.frame(table)?)
    }

    /// Fits rows that are already encoded, which saves work when they are needed again.
    /// The frame's formula decides whether there is an intercept.
    pub fn fit_frame(&self, frame: &Frame<'_>) -> Result<Model> {
        let encoding = Arc::clone(frame.encoding());
        check_response(&encoding, &self.family)?;
        let fit = (self.clone().intercept(encoding.has_intercept()).fit_data(frame.data()))
            .map_err(|error| frame.locate(error).with_counts(frame.row_counts()))?;
        Ok(Model { fit, encoding, counts: frame.row_counts().clone(), rows: frame.rows().to_vec() })
    }
}

/// Classes and counts of successes suit the binomial families only. A boolean is 0 or 1 in any.
pub(crate) fn check_response(encoding: &Encoding, family: &Family) -> Result<()> {
    let reason = match encoding.response_levels() {
        Some(levels) if levels.len() > 2 => format!(
            "has {} levels; a multinomial or ordinal model takes more than two",
            levels.len()
        ),
        _ if family.is_binomial() => return Ok(()),
        Some(levels) if levels != ["FALSE", "TRUE"] => {
            format!("has two classes, so it needs the binomial family, not {family}")
        }
        _ if encoding.has_trials() => format!("needs the binomial family, not {family}"),
        _ => return Ok(()),
    };
    Err(FormulaError::Response { response: encoding.response_label().into(), reason }.into())
}

impl Model {
    /// The coefficients and everything else that was estimated.
    pub fn fit(&self) -> &FitResult {
        &self.fit
    }

    /// What the formula has learnt.
    pub fn encoding(&self) -> &Arc<Encoding> {
        &self.encoding
    }

    /// The coefficient of this name, such as `(Intercept)` or `regionsouth`.
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        self.fit.coefficient(name)
    }

    /// The level of a two-level response whose probability is modelled.
    pub fn event(&self) -> Option<&str> {
        self.encoding.event()
    }

    /// See [`FitResult::warnings`].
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
        heading(&self.encoding, &self.counts, true)
    }
}

/// Does `work` on a table's complete rows, and names any faulty one as the table does.
pub(crate) fn on_frame<T>(
    encoding: &Arc<Encoding>,
    table: &Table,
    work: impl FnOnce(&Frame) -> Result<T>,
) -> Result<T> {
    let frame = encoding.frame(table)?;
    work(&frame).map_err(|error| frame.locate(error))
}

/// What any kind of model fitted through a formula says about it, one line for each fact.
pub(crate) fn heading(encoding: &Encoding, counts: &RowCounts, has_event: bool) -> String {
    let event = match encoding.response_levels() {
        Some([other, event]) if has_event => {
            Some(format!("{} is {event}, against {other}", encoding.response_label()))
        }
        _ => None,
    };
    let lines = [
        ("Formula", Some(encoding.formula().trim().replace(['\n', '\t'], " "))),
        ("Event", event),
        ("Weights", encoding.weights_column().map(Into::into)),
        ("Frequencies", encoding.frequencies_column().map(Into::into)),
        ("Data", Some(counts.to_string())),
    ];
    let line = |(name, text): (_, Option<String>)| Some(format!("{name}: {}\n", printable(&text?)));
    lines.into_iter().filter_map(line).collect()
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.heading(), self.fit)
    }
}
