//! Profile-likelihood intervals.

use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use super::fitted::Fitted;
use super::limits;
use super::tidy::Tidy;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::fit::FitResult;
use crate::linalg::add_scaled;

const METHOD: &str = "a profile interval";

impl FitResult {
    /// For each coefficient, the two values at which the deviance, minimised over the others, has
    /// risen by the dispersion times the χ²₁ quantile of `level`. This is R's `confint`, but exact.
    ///
    /// A separated coefficient gets one finite limit, or none if its sign is open. A limit stops at
    /// the edge of what the coefficient can be. An aliased one gets NaN. Each limit takes about
    /// three refits of `data`, which must be the fitted rows. After Firth's method the profile is
    /// that of the penalised likelihood.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, ndarray::array};
    ///
    /// // No treated patient relapses, so the estimate is −∞ and Wald's method says nothing.
    /// let data = Data::new(array![[0.0], [1.0]], &[0.4, 0.0]).weights(&[20.0, 20.0]);
    /// let limits = Glm::builder(Family::Binomial).fit_data(&data)?.profile_intervals(&data, 0.95)?;
    /// assert_eq!(limits[[1, 0]], f64::NEG_INFINITY);
    /// assert!(limits[[1, 1]] < -1.0);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OtherRows`] unless these are the fitted rows, and [`Error::Combination`] for a fit
    /// with a robust covariance or one that stopped early.
    pub fn profile_intervals(&self, data: &Data, level: f64) -> Result<Array2<f64>> {
        self.profile_some(data, 0..self.names.len(), level)
    }

    fn profile_some(&self, data: &Data, indices: Range<usize>, level: f64) -> Result<Array2<f64>> {
        Error::check_level(level)?;
        if self.penalised_log_likelihood().is_some() {
            return self.on_own_rows(data, |_| self.firth_intervals(data, indices, level));
        }
        self.refitting(METHOD, data, |fitted| {
            let each = indices.into_par_iter();
            let limits: Vec<_> = each.map(|index| fitted.profile_interval(index, level)).collect();
            Ok(limits.into_iter().collect::<Result<Vec<_>>>()?.into())
        })
    }

    /// The [profile limits](Self::profile_intervals) of the one coefficient of this name.
    pub fn profile_interval(&self, data: &Data, name: &str, level: f64) -> Result<[f64; 2]> {
        let index = self.names.iter().position(|other| other == name).ok_or_else(|| {
            let known = crate::text::list(&self.names);
            Error::UnknownName { what: "coefficient", name: name.into(), known }
        })?;
        let limits = self.profile_some(data, index..index + 1, level)?;
        Ok([limits[[0, 0]], limits[[0, 1]]])
    }

    /// As [`tidy`](Self::tidy), with [profile limits](Self::profile_intervals). The tests are
    /// those of `tidy`.
    pub fn tidy_profile(&self, data: &Data, level: f64) -> Result<Tidy> {
        Ok(self.tidy_tests(level)?.with_profile(&self.profile_intervals(data, level)?))
    }
}

/// The best fits as one coefficient moves.
struct Profile<'a> {
    fitted: &'a Fitted<'a>,
    column: usize,
    held: Vec<Option<f64>>,
    /// The latest fit, and how its coefficients were changing with the held one.
    latest: Vec<f64>,
    trend: Vec<f64>,
}

impl Fitted<'_> {
    fn profile_interval(&self, index: usize, level: f64) -> Result<[f64; 2]> {
        let (fit, column) = (self.fit, index + usize::from(!self.fit.has_intercept()));
        let estimate = fit.coefficients[index];
        if self.held()[column].is_some() || fit.dispersion.is_nan() {
            return Ok([f64::NAN; 2]);
        }
        if estimate.is_nan() {
            return Ok([f64::NEG_INFINITY, f64::INFINITY]);
        }
        if fit.dispersion == 0.0 {
            return Ok([estimate; 2]);
        }
        let modest = 0.25 * self.likelihood.scale * self.basis.scale(column);
        let step = Some(fit.standard_errors[index]).filter(|&error| error > 0.0).unwrap_or(modest);
        let limit = |side: f64| {
            let mut profile = Profile::new(self, column);
            let statistic = |value| profile.statistic(value);
            if estimate.is_finite() {
                limits::limit(statistic, estimate, side * step, level)
            } else if estimate.signum() == side {
                Ok(estimate)
            } else {
                limits::one_sided(
                    statistic,
                    fit.predictor.coefficients[column],
                    -side * step,
                    level,
                )
            }
        };
        Ok([limit(-1.0)?, limit(1.0)?])
    }
}

impl<'a> Profile<'a> {
    /// Near the estimate, the other coefficients follow their regression on this one.
    fn new(fitted: &'a Fitted<'a>, column: usize) -> Self {
        let latest = fitted.fit.predictor.coefficients.clone();
        let covariances = fitted.fit.root.as_ref().map(|root| root.dot(&root.row(column)));
        let trend = covariances
            .map(|covariances| &covariances / covariances[column])
            .filter(|trend| trend.sum().is_finite())
            .map_or_else(Vec::new, |trend| trend.to_vec());
        Self { fitted, column, held: fitted.held(), latest, trend }
    }

    fn statistic(&mut self, value: f64) -> Result<f64> {
        let (fit, change) = (self.fitted.fit, value - self.latest[self.column]);
        let mut start = self.latest.clone();
        add_scaled(&mut start, change, &self.trend);
        self.held[self.column] = Some(value);
        let Some(refit) = self.fitted.refit(&self.held, Some(&start))? else {
            return Ok(f64::INFINITY);
        };
        if change != 0.0 {
            let pairs = refit.coefficients.iter().zip(&self.latest);
            self.trend = pairs.map(|(now, before)| (now - before) / change).collect();
        }
        self.latest = refit.coefficients;
        Ok((refit.deviance - fit.deviance) / fit.dispersion)
    }
}
