//! Linear predictors and means for new rows.

use ndarray::Array1;

use super::result::FitResult;
use crate::data::Values;
use crate::design::Design;
use crate::error::{Error, Result, Row};

impl FitResult {
    /// The mean of each row of `x`.
    ///
    /// A row beyond a separation gets its limit.
    ///
    /// # Errors
    ///
    /// - [`Error::OffsetNeeded`] if the model has an offset: use
    ///   [`predict_with_offset`](Self::predict_with_offset) or [`predict_rate`](Self::predict_rate).
    /// - [`Error::NotEstimable`] for a row that needs an aliased coefficient, because it breaks a
    ///   dependence that held among the training columns.
    /// - [`Error::Shape`] or [`Error::Predictor`] if `x` has the wrong width or is not finite.
    pub fn predict<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        Ok(self.predictor.invert(self.predict_link(x)?))
    }

    /// The linear predictor η of each row of `x`.
    pub fn predict_link<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        if self.has_offset() {
            Err(Error::OffsetNeeded)
        } else {
            self.checked_link(&x.into(), None)
        }
    }

    /// The mean of each row of `x` at its offset.
    pub fn predict_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
    ) -> Result<Array1<f64>> {
        Ok(self.predictor.invert(self.predict_link_with_offset(x, offset)?))
    }

    /// The linear predictor η of each row of `x`, its offset included.
    pub fn predict_link_with_offset<'a>(
        &self,
        x: impl Into<Design<'a>>,
        offset: impl Into<Values<'a>>,
    ) -> Result<Array1<f64>> {
        self.checked_link(&x.into(), Some(&offset.into()))
    }

    /// The mean of each row of `x` at an offset of zero: the rate for one unit of exposure.
    pub fn predict_rate<'a>(&self, x: impl Into<Design<'a>>) -> Result<Array1<f64>> {
        Ok(self.predictor.invert(self.checked_link(&x.into(), None)?))
    }

    fn checked_link(&self, x: &Design, offset: Option<&Values>) -> Result<Array1<f64>> {
        let eta = self.predictor.linear_predictor(x, offset)?;
        let columns = &self.names[usize::from(self.has_intercept())..];
        check_offset(offset)?;
        if eta.sum().is_nan() {
            check_finite(x, columns)?;
        }
        self.predictor.aliases.check(x, columns, |_| true)?;
        Ok(eta)
    }
}

pub(crate) fn check_offset(offset: Option<&Values>) -> Result<()> {
    let values = offset.into_iter().flat_map(|offset| offset.0.iter());
    let mut faulty = values.enumerate().filter(|(_, offset)| !offset.is_finite());
    let Some((first, _)) = faulty.next() else { return Ok(()) };
    Err(Error::Offset { rows: 1 + faulty.count(), first: Row::Index(first) })
}

/// `columns` names those of `x`.
pub(crate) fn check_finite(x: &Design, columns: &[String]) -> Result<()> {
    let Some((row, column, value)) = x.first_non_finite() else { return Ok(()) };
    Err(Error::Predictor { row: Row::Index(row), column: columns[column].clone(), value })
}
