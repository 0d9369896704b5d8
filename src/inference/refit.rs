//! Fitting the same rows again with some coefficients held.

use super::fitted::Fitted;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::fit::{Covariance, FitResult, Search, Settings, Warning};

/// The best fit under a constraint.
pub(super) struct Refit {
    pub deviance: f64,
    pub rank: usize,
    /// Raw and finite.
    pub coefficients: Vec<f64>,
}

impl FitResult {
    /// Refuses a fit whose deviance is no basis for `method`.
    pub(super) fn check_likelihood_ratio(&self, method: &str) -> Result<()> {
        self.estimation.check_maximum_likelihood(method)?;
        let second = if self.covariance_kind != Covariance::Model {
            format!(
                "{} standard errors, since it trusts the family's variance; use Wald's method",
                self.covariance_kind
            )
        } else if self.warnings.contains(&Warning::StoppedEarly) {
            "a fit that stopped short of the optimum".into()
        } else {
            return Ok(());
        };
        Err(Error::Combination { first: method.into(), second })
    }

    /// Does `work`, which compares this fit's deviance with those of refits.
    pub(super) fn refitting<T>(
        &self,
        method: &str,
        data: &Data,
        work: impl FnOnce(&Fitted) -> Result<T>,
    ) -> Result<T> {
        self.check_likelihood_ratio(method)?;
        self.on_own_rows(data, work)
    }
}

impl Fitted<'_> {
    /// The best fit with these raw coefficients held, or `None` if no fit is valid.
    pub fn refit(&self, held: &[Option<f64>], start: Option<&[f64]>) -> Result<Option<Refit>> {
        let search = Search {
            likelihood: self.likelihood,
            rows: self.rows,
            held,
            has_intercept: self.fit.has_intercept(),
            settings: Settings::default(),
            null: None,
        };
        let search = if start.is_none() { search.with_null()? } else { search };
        match search.maximise(start) {
            Ok(optimum) => Ok(Some(Refit {
                deviance: optimum.deviance,
                rank: optimum.rank,
                coefficients: optimum.coefficients,
            })),
            Err(Error::NoValidStart) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
