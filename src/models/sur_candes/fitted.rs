//! From a logistic fit and its rows to the correction.

use ndarray::Array1;

use super::correction::{NAME, refusal};
use super::{Constants, Correction};
use crate::data::Data;
use crate::error::{Error, Result, Row};
use crate::family::Family;
use crate::fit::{Covariance, FitResult, Warning};
use crate::glm::Glm;
use crate::inference::Tidy;
use crate::link::{Link, logistic};
use crate::model::Model;
use crate::table::Table;

/// Without an intercept, a mean logit this many standard errors from zero is no accident.
const OFF_CENTRE: f64 = 5.0;

impl FitResult {
    /// Corrects a logistic fit for a p / n that is not small, with intervals at a `level` such as 0.95.
    ///
    /// `data` are the rows of the fit: single trials, with no offset and no weights but 0 and 1.
    /// Frequencies are allowed. See [`sur_candes`](crate::sur_candes) for an example.
    ///
    /// # Errors
    ///
    /// [`Error::Combination`] for a fit that the theory does not describe, [`Error::OtherRows`],
    /// and [`Error::BeyondExistence`] or [`Error::NearExistenceLimit`] if p / n is too large.
    pub fn sur_candes(&self, data: &Data, level: f64) -> Result<Correction> {
        Error::check_level(level)?;
        self.check_plain_logistic()?;
        let eta = self.mean_model().link_of_rows(data)?;
        let counts = single_trials(data)?;
        let (n, first) = (counts.sum(), usize::from(self.has_intercept()));
        let mean = |value: &dyn Fn(usize) -> f64| {
            let rows = counts.iter().enumerate().filter(|(_, count)| **count > 0.0);
            rows.map(|(row, count)| count * value(row)).sum::<f64>() / n
        };
        let y = data.y();
        let leverage = self.leverage(data)?;
        let logit = |row: usize| leave_one_out_logit(eta[row], y[row], leverage[row]);

        let centre = mean(&logit);
        let variance = mean(&|row| (logit(row) - centre).powi(2));
        if first == 0 && centre.abs() > OFF_CENTRE * (variance / n).sqrt() {
            return Err(refusal("columns that are not centred, unless there is an intercept"));
        }
        let events = if first == 0 { 0.5 } else { mean(&|row| y[row]) };
        let constants = Constants::estimate((self.rank() - first) as f64 / n, variance, events)?;

        // Least squares has errors 1 / (τⱼ √(n − rank + 1)) for each unit of its dispersion.
        let linear = Glm::builder(Family::Gaussian).intercept(first == 1).fit_data(data)?;
        let rows_share = (self.df_residual() + 1.0) / n;
        let unit = constants.sigma / constants.alpha * (rows_share / linear.dispersion()).sqrt();
        let mut errors = linear.standard_errors() * unit;
        let mut estimates = self.coefficients() / constants.alpha;
        if first == 1 {
            let from_slopes = mean(&|row| eta[row]) - self.coefficients()[0];
            (estimates[0], errors[0]) =
                (constants.intercept - from_slopes / constants.alpha, f64::NAN);
        }

        let tidy = Tidy::wald(self.names(), &estimates, &errors, f64::INFINITY, level)?;
        Ok(Correction { constants, tidy, deviance: self.deviance() })
    }

    /// Refuses a fit that the theory does not describe.
    fn check_plain_logistic(&self) -> Result<()> {
        self.estimation.check_maximum_likelihood(NAME)?;
        let has = |kind: fn(&Warning) -> bool| self.warnings().iter().any(kind);
        let obstacle = match self.covariance_kind() {
            _ if *self.family() != Family::Binomial => format!("the {} family", self.family()),
            _ if *self.link() != Link::Logit => format!("the {} link", self.link()),
            _ if self.has_offset() => "an offset".into(),
            _ if self.rank() == usize::from(self.has_intercept()) => {
                "a model without slopes".into()
            }
            _ if has(|warning| matches!(warning, Warning::Separation { .. })) => {
                "a fit with separation, which has no finite estimate".into()
            }
            _ if has(|warning| matches!(warning, Warning::StoppedEarly)) => {
                "a fit that stopped short of the maximum".into()
            }
            Covariance::Model => return Ok(()),
            robust => format!("{robust} standard errors"),
        };
        Err(refusal(&obstacle))
    }
}

impl Model {
    /// As [`FitResult::sur_candes`], given the table that the model was fitted to.
    pub fn sur_candes(&self, table: &Table, level: f64) -> Result<Correction> {
        self.with_frame(table, |frame| self.fit().sur_candes(frame.data(), level))
    }
}

/// A row's logit from a fit to the others, to first order: η − h / (1 − h) × (y − μ) / (μ (1 − μ)).
fn leave_one_out_logit(eta: f64, y: f64, leverage: f64) -> f64 {
    let side = 2.0 * y - 1.0;
    eta - leverage / (1.0 - leverage) * side / logistic(side * eta)
}

/// How many times each row counts, if every row is one trial.
fn single_trials(data: &Data) -> Result<Array1<f64>> {
    let counts = data.row_weights()?;
    let columns = [
        ("the number of trials", data.trials.as_ref()),
        ("the weight", data.weights.as_ref()),
        ("the response", Some(&data.y)),
    ];
    for (what, values) in columns {
        let mut values = values.iter().flat_map(|values| values.0.iter().copied().enumerate());
        let is_faulty =
            |&(row, value): &(usize, f64)| counts[row] > 0.0 && value != 0.0 && value != 1.0;
        if let Some((row, value)) = values.find(is_faulty) {
            let expected = "0 or 1 for the Sur–Candès correction; give repeated rows frequencies";
            return Err(Error::Value { what, row: Row::Index(row), value, expected });
        }
    }
    Ok(counts)
}
