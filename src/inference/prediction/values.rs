//! What a prediction is, and what can be asked of one.

use std::fmt;

use ndarray::{Array1, Array2};
use serde::Serialize;

use crate::error::{Error, Result};

/// How a prediction came about, or why there is none. It displays and serialises in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// There is nothing to remark.
    Ordinary,
    /// An input is missing, so the prediction is empty.
    MissingInput,
    /// The row lies beyond a separation. Its mean is the limit, and has no Wald interval.
    SeparationLimit,
    /// A factor has a level that the training data lacked. By default this is an error.
    UnseenLevel,
    /// The row needs an aliased coefficient, as an empty cell of an interaction does. By default
    /// this is an error.
    NotEstimable,
    /// A variable or the offset is infinite or undefined, as log(0) is. By default this is an error.
    NotFinite,
    /// The mean is one that the family or the link cannot give, such as a negative count far along
    /// an identity link. It is reported as computed.
    OutOfRange,
}

impl Status {
    /// The name that it displays.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ordinary => "ordinary",
            Self::MissingInput => "missing-input",
            Self::SeparationLimit => "separation-limit",
            Self::UnseenLevel => "unseen-level",
            Self::NotEstimable => "not-estimable",
            Self::NotFinite => "not-finite",
            Self::OutOfRange => "out-of-range",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One row's mean with its uncertainty. A figure that does not exist is NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// μ = g⁻¹(η).
    pub mean: f64,
    /// The mean's standard error by the delta method: |dμ/dη| × that of η.
    pub std_error: f64,
    /// The lower limit for the mean: a normal interval for η, mapped through g⁻¹.
    pub conf_low: f64,
    /// The upper limit for the mean.
    pub conf_high: f64,
    /// η = xβ + offset.
    pub linear_predictor: f64,
    /// The standard error of η: √(xᵀΣx), with the fit's covariance Σ.
    pub link_std_error: f64,
    /// How the prediction came about, or why there is none.
    pub status: Status,
}

impl Prediction {
    pub(crate) fn empty(status: Status) -> Self {
        let none = f64::NAN;
        Self {
            mean: none,
            std_error: none,
            conf_low: none,
            conf_high: none,
            linear_predictor: none,
            link_std_error: none,
            status,
        }
    }
}

/// What any kind of model predicts for many rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Predictions {
    /// Each row's mean, which for two classes is the probability of the event.
    Means(Vec<Prediction>),
    /// Each row's probability of each class.
    #[non_exhaustive]
    Classes {
        /// A row for each row and a column for each class; NaN where there is no prediction.
        probabilities: Array2<f64>,
        /// Each row's status.
        statuses: Vec<Status>,
    },
}

impl Predictions {
    /// Each row's status.
    pub fn statuses(&self) -> Vec<Status> {
        match self {
            Self::Means(rows) => rows.iter().map(|row| row.status).collect(),
            Self::Classes { statuses, .. } => statuses.clone(),
        }
    }

    /// Each row's mean, unless the model predicts classes.
    pub fn means(&self) -> Option<Array1<f64>> {
        let Self::Means(rows) = self else { return None };
        Some(rows.iter().map(|row| row.mean).collect())
    }

    /// Each row's probability of each class, unless the model predicts a mean.
    pub fn probabilities(&self) -> Option<&Array2<f64>> {
        if let Self::Classes { probabilities, .. } = self { Some(probabilities) } else { None }
    }

    /// The rows of a model that predicts a mean.
    pub(crate) fn into_means(self) -> Vec<Prediction> {
        if let Self::Means(rows) = self { rows } else { Vec::new() }
    }

    pub(crate) fn into_probabilities(self) -> Option<Array2<f64>> {
        if let Self::Classes { probabilities, .. } = self { Some(probabilities) } else { None }
    }

    pub(crate) fn empty_row(&mut self, row: usize, status: Status) {
        match self {
            Self::Means(rows) => rows[row] = Prediction::empty(status),
            Self::Classes { probabilities, statuses } => {
                probabilities.row_mut(row).fill(f64::NAN);
                statuses[row] = status;
            }
        }
    }

    /// Moves each row to its place among `count` rows. The others are missing.
    pub(crate) fn spread(self, places: &[usize], count: usize) -> Self {
        match self {
            _ if places.len() == count => self,
            Self::Means(rows) => {
                let mut all = vec![Prediction::empty(Status::MissingInput); count];
                places.iter().zip(rows).for_each(|(&place, row)| all[place] = row);
                Self::Means(all)
            }
            Self::Classes { probabilities: given, statuses: known } => {
                let mut probabilities = Array2::from_elem((count, given.ncols()), f64::NAN);
                let mut statuses = vec![Status::MissingInput; count];
                for ((&place, row), status) in places.iter().zip(given.rows()).zip(known) {
                    probabilities.row_mut(place).assign(&row);
                    statuses[place] = status;
                }
                Self::Classes { probabilities, statuses }
            }
        }
    }
}

/// What any kind of model predicts for one record.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The mean, which for two classes is the probability of the event. NaN if an input is missing,
    /// or if the model predicts classes.
    pub mean: f64,
    /// The probability of each class, or NaN if an input is missing. Empty if the model predicts
    /// a mean.
    pub probabilities: Vec<f64>,
    /// How the prediction came about, or why there is none.
    pub status: Status,
}

/// What to ask of a batch of predictions. By default they have 95% intervals, if the model has a
/// covariance, and a row that the model cannot predict is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PredictOptions {
    intervals: Intervals,
    pub(crate) empty_on_error: bool,
    pub(crate) rate: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Intervals {
    #[default]
    IfPossible,
    At(f64),
    Omitted,
}

impl PredictOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for intervals at a level such as 0.9. It is an error if the model can give none.
    #[must_use]
    pub fn level(mut self, level: f64) -> Self {
        self.intervals = Intervals::At(level);
        self
    }

    /// Leaves standard errors and intervals as NaN, which saves most of the work.
    #[must_use]
    pub fn without_intervals(mut self) -> Self {
        self.intervals = Intervals::Omitted;
        self
    }

    /// Gives an empty prediction, with its [`Status`], for a row that has an unseen level, cannot be
    /// estimated or is not finite.
    #[must_use]
    pub fn empty_on_error(mut self) -> Self {
        self.empty_on_error = true;
        self
    }

    /// Predicts at an offset of zero: the rate for one unit of exposure.
    #[must_use]
    pub fn rate(mut self) -> Self {
        self.rate = true;
        self
    }

    /// The level of the intervals, if there are to be any.
    pub(crate) fn level_given(&self, has_intervals: bool) -> Result<Option<f64>> {
        match self.intervals {
            Intervals::IfPossible => Ok(has_intervals.then_some(0.95)),
            Intervals::At(level) if has_intervals => {
                Error::check_level(level).map(|()| Some(level))
            }
            Intervals::At(_) => Err(Error::combination(
                "a confidence level",
                "a model that has no covariance for its predictions",
            )),
            Intervals::Omitted => Ok(None),
        }
    }
}
