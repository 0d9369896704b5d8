//! Where the predicted class changes.

use std::fmt;

use serde::Serialize;

use crate::error::{Error, Result};
use crate::fit::FitResult;
use crate::inference::prediction::MeanModel;
use crate::text::{number, printable};

/// The hyperplane on which the probability equals a threshold.
///
/// The event is predicted where `constant` + `normal` · x + `offset_sign` × offset ≥ 0. Here x is a
/// row of the design, so the boundary is curved in the data's own variables if terms transform them.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Boundary {
    /// The design's columns, without the intercept.
    pub columns: Vec<String>,
    /// One entry for each column: its coefficient, or 0 if it is aliased.
    pub normal: Vec<f64>,
    /// The intercept less the link of the threshold.
    pub constant: f64,
    /// 0 without an offset, and otherwise 1. A falling link negates this and the figures above.
    pub offset_sign: f64,
}

impl FitResult {
    /// The decision boundary of a binomial fit, for a threshold strictly between 0 and 1.
    ///
    /// A fit with separation has no single hyperplane, and is refused.
    ///
    /// ```
    /// use glmfit::{Family, Glm, ndarray::array};
    ///
    /// let dose = array![[1.0], [2.0], [3.0], [4.0]];
    /// let fit = Glm::fit(&dose, &[0.0, 1.0, 0.0, 1.0], Family::Binomial)?;
    /// let boundary = fit.decision_boundary(0.5)?;
    /// assert!((-boundary.constant / boundary.normal[0] - 2.5).abs() < 1e-9);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn decision_boundary(&self, threshold: f64) -> Result<Boundary> {
        self.mean_model().decision_boundary(threshold)
    }
}

impl MeanModel<'_> {
    pub fn decision_boundary(&self, threshold: f64) -> Result<Boundary> {
        self.check_two_classes("a decision boundary")?;
        let is_inside = threshold > 0.0 && threshold < 1.0;
        Error::check_option(is_inside, "the threshold", threshold, "between 0 and 1")?;
        if !self.predictor.directions.is_empty() {
            let (first, second) = ("a decision boundary".into(), "a fit with separation".into());
            return Err(Error::Combination { first, second });
        }
        let cut = self.predictor.link.link(threshold);
        let sign = self.predictor.link.derivative(cut).signum();
        let raw = &self.predictor.coefficients;
        Ok(Boundary {
            columns: self.columns.to_vec(),
            normal: raw[1..].iter().map(|coefficient| sign * coefficient).collect(),
            constant: sign * (raw[0] - cut),
            offset_sign: if self.predictor.has_offset { sign } else { 0.0 },
        })
    }
}

impl fmt::Display for Boundary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = |value: f64| if value < 0.0 { '-' } else { '+' };
        write!(f, "{}", number(self.constant, 6))?;
        for (column, &value) in self.columns.iter().zip(&self.normal) {
            write!(f, " {} {} {}", sign(value), number(value.abs(), 6), printable(column))?;
        }
        if self.offset_sign != 0.0 {
            write!(f, " {} offset", sign(self.offset_sign))?;
        }
        write!(f, " >= 0")
    }
}
