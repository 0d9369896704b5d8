//! What every kind of model does alike with the rows that it cannot predict.

use super::values::{PredictOptions, Predictions, Score, Status};
use crate::data::Values;
use crate::design::Design;
use crate::error::{Error, Result};
use crate::fit::{Aliases, check_finite, check_offset};

/// The arithmetic of one kind of model. It need not look for faulty rows: its callers do.
pub(crate) trait Scorer {
    /// The names of the design's columns, without an intercept.
    fn columns(&self) -> &[String];

    fn has_offset(&self) -> bool;

    fn aliases(&self) -> &Aliases;

    /// The labels of the classes, if the prediction is their probabilities.
    fn classes(&self) -> Option<&[String]> {
        None
    }

    /// Whether [`score_rows`](Self::score_rows) can use a level.
    fn has_intervals(&self) -> bool {
        false
    }

    /// Predicts rows of the right width. One that is not finite may give anything but a panic.
    fn score_rows(
        &self,
        x: &Design,
        offset: Option<&Values>,
        level: Option<f64>,
    ) -> Result<Predictions>;

    /// Predicts one row, given as `(column of the design, value)` pairs, on the calling thread.
    fn score_row(&self, row: &[(usize, f64)], offset: f64) -> Score;
}

/// Predicts the rows of a design. Those that cannot be are an error, or are emptied if asked.
pub(crate) fn predict_rows(
    scorer: &(impl Scorer + ?Sized),
    x: &Design,
    offset: Option<&Values>,
    options: PredictOptions,
) -> Result<Predictions> {
    let level = options.level_given(scorer.has_intervals())?;
    Error::check_length("a row of x", x.ncols(), scorer.columns().len(), "column of the model")?;
    match offset {
        Some(_) if options.rate => {
            return Err(Error::combination("a rate", "an offset"));
        }
        Some(offset) => Error::check_length("the offset", offset.0.len(), x.nrows(), "row of x")?,
        None if scorer.has_offset() && !options.rate => return Err(Error::OffsetNeeded),
        None => {}
    }
    if !options.empty_on_error {
        check_offset(offset)?;
        check_finite(x, scorer.columns())?;
        scorer.aliases().check(x, scorer.columns(), |_| true)?;
        return scorer.score_rows(x, offset, level);
    }
    let mut predictions = scorer.score_rows(x, offset, level)?;
    for (row, _) in scorer.aliases().broken_rows(x) {
        predictions.empty_row(row, Status::NotEstimable);
    }
    if x.first_non_finite().is_none() && check_offset(offset).is_ok() {
        return Ok(predictions);
    }
    for row in 0..x.nrows() {
        let (mut is_missing, mut is_infinite) = (false, false);
        let mut note = |value: f64| {
            is_missing |= value.is_nan();
            is_infinite |= value.is_infinite();
        };
        x.for_each_in_row(row, |_, value| note(value));
        offset.inspect(|offset| note(offset.0[row]));
        if is_missing || is_infinite {
            let status = if is_missing { Status::MissingInput } else { Status::NotFinite };
            predictions.empty_row(row, status);
        }
    }
    Ok(predictions)
}
