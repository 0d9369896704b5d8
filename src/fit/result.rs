//! A fitted model and its figures.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, Axis};

use super::covariance::Covariance;
use super::criteria::{aic, bic};
use super::estimation::Estimation;
use super::predictor::Predictor;
use super::warning::Warning;
use crate::distribution::student;
use crate::error::{Error, Result};
use crate::family::Family;
use crate::linalg::outer_square;
use crate::link::Link;
use crate::trace::{Iterate, Stop};

/// A fitted generalised linear model. `Display` gives its summary.
///
/// It keeps no copy of the data. Coefficients come in the order of [`names`](Self::names): the
/// intercept, then the columns of `x`.
///
/// ```
/// use glmfit::{Family, Glm, ndarray::array};
///
/// let exposed = array![[0.0], [0.0], [1.0], [1.0]];
/// let fit = Glm::fit(&exposed, &[3.0, 5.0, 14.0, 18.0], Family::Poisson)?;
/// assert!(fit.warnings().is_empty());
/// assert!((fit.coefficients()[1].exp() - 4.0).abs() < 1e-9); // the rate ratio
/// assert!(fit.p_values()[1] < 0.001 && fit.wald_intervals(0.95)?[[1, 0]] > 0.0);
/// assert!((fit.predict(&array![[1.0]])?[0] - 16.0).abs() < 1e-9);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FitResult {
    pub(crate) family: Family,
    pub(crate) estimation: Estimation,
    pub(crate) predictor: Predictor,
    pub(crate) names: Vec<String>,
    pub(crate) coefficients: Array1<f64>,
    pub(crate) standard_errors: Array1<f64>,
    /// A, where AAᵀ is the covariance of the predictor's finite, raw coefficients. Products with
    /// A keep the digits that products with the covariance itself would cancel.
    pub(crate) root: Option<Array2<f64>>,
    pub(crate) covariance: OnceLock<Array2<f64>>,
    pub(crate) covariance_kind: Covariance,
    pub(crate) dispersion: f64,
    pub(crate) deviance: f64,
    pub(crate) null_deviance: f64,
    pub(crate) pearson: f64,
    pub(crate) log_likelihood: f64,
    pub(crate) nobs: f64,
    /// Σw and Σwy, by which the fitted rows can be told from others.
    pub(crate) totals: [f64; 2],
    pub(crate) rank: usize,
    /// Estimated parameters other than the coefficients, such as the dispersion.
    pub(crate) other_parameters: usize,
    pub(crate) iterations: usize,
    pub(crate) stop: Stop,
    pub(crate) trace: Vec<Iterate>,
    pub(crate) warnings: Vec<Warning>,
}

impl FitResult {
    /// Replaces the covariance, and with it the standard errors.
    pub(crate) fn set_root(&mut self, root: Option<Array2<f64>>) {
        let first = usize::from(!self.has_intercept());
        self.standard_errors = Array1::from_elem(self.coefficients.len(), f64::NAN);
        if let Some(root) = &root {
            let mut variances = Array1::zeros(root.nrows());
            for column in root.columns() {
                variances.zip_mut_with(&column, |sum: &mut f64, part| *sum += part * part);
            }
            let errors = self.standard_errors.iter_mut().enumerate();
            for (index, error) in errors.filter(|&(index, _)| self.coefficients[index].is_finite())
            {
                let (row, variance) = (root.row(first + index), variances[first + index]);
                // An error can be in range although its square is not.
                let is_in_range = (1e-290..f64::INFINITY).contains(&variance) || variance.is_nan();
                *error = if is_in_range {
                    variance.sqrt()
                } else {
                    row.fold(0.0, |norm, part| part.hypot(norm))
                };
            }
        }
        (self.root, self.covariance) = (root, OnceLock::new());
    }

    /// The family.
    pub fn family(&self) -> &Family {
        &self.family
    }

    /// The link.
    pub fn link(&self) -> &Link {
        &self.predictor.link
    }

    /// Whether the first coefficient is an intercept.
    pub fn has_intercept(&self) -> bool {
        self.predictor.has_intercept
    }

    /// Whether the model was fitted with an offset.
    pub fn has_offset(&self) -> bool {
        self.predictor.has_offset
    }

    /// The name of each coefficient.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The estimates: NaN for an aliased column, and ±∞ or NaN for a separated one.
    pub fn coefficients(&self) -> &Array1<f64> {
        &self.coefficients
    }

    /// The coefficient of this name, such as `(Intercept)` or `x1`.
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        self.names.iter().position(|other| other == name).map(|index| self.coefficients[index])
    }

    /// The square roots of the covariance's diagonal. They are NaN for a coefficient that is not
    /// finite, on a [boundary](Warning::Boundary), and if the covariance was switched off.
    pub fn standard_errors(&self) -> &Array1<f64> {
        &self.standard_errors
    }

    /// The covariance of the estimates: by default, dispersion × the inverse of the expected
    /// information. `None` if it was switched off.
    pub fn covariance(&self) -> Option<&Array2<f64>> {
        let root = self.root.as_ref()?;
        Some(self.covariance.get_or_init(|| {
            let shown = root.slice_axis(Axis(0), (usize::from(!self.has_intercept())..).into());
            let mut covariance = outer_square(&shown.to_owned());
            for (index, _) in
                self.coefficients.iter().enumerate().filter(|(_, estimate)| !estimate.is_finite())
            {
                covariance.row_mut(index).fill(f64::NAN);
                covariance.column_mut(index).fill(f64::NAN);
            }
            covariance
        }))
    }

    /// How the covariance was estimated.
    pub fn covariance_kind(&self) -> Covariance {
        self.covariance_kind
    }

    /// The raw index of each aliased coefficient: the last of the columns that it depends on.
    pub(crate) fn aliased_columns(&self) -> impl Iterator<Item = usize> {
        self.predictor.aliases.list().iter().filter_map(|alias| Some(alias.terms.last()?.0))
    }

    /// Each estimate over its standard error: z if the dispersion is fixed, and otherwise t.
    ///
    /// After [`firth`](crate::GlmBuilder::firth) it is the signed root of the penalised
    /// likelihood-ratio statistic, which is a z too.
    pub fn statistics(&self) -> Array1<f64> {
        let profiled = self.estimation.profile().map(|profile| profile.statistics.clone());
        profiled.unwrap_or_else(|| &self.coefficients / &self.standard_errors)
    }

    /// The two-sided p-value of each [statistic](Self::statistics).
    pub fn p_values(&self) -> Array1<f64> {
        self.statistics()
            .mapv(|statistic| 2.0 * student::survival(statistic.abs(), self.df_tests()))
    }

    /// Estimate ± quantile × standard error at a `level` such as 0.95, with the tests'
    /// distribution: one row for each coefficient, holding its lower and upper limits.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] unless the level is between 0 and 1.
    pub fn wald_intervals(&self, level: f64) -> Result<Array2<f64>> {
        Error::check_level(level)?;
        let quantile = -student::quantile(0.5 * (1.0 - level), self.df_tests());
        let limit = |(index, side): (usize, usize)| {
            self.coefficients[index] + [-quantile, quantile][side] * self.standard_errors[index]
        };
        Ok(Array2::from_shape_fn((self.coefficients.len(), 2), limit))
    }

    /// The degrees of freedom of t tests, which are infinite for z tests.
    pub(crate) fn df_tests(&self) -> f64 {
        if self.family.has_fixed_dispersion() { f64::INFINITY } else { self.df_residual() }
    }

    /// 1 if the family fixes it, and otherwise Pearson's χ² over the residual degrees of freedom.
    pub fn dispersion(&self) -> f64 {
        self.dispersion
    }

    /// The residual deviance.
    pub fn deviance(&self) -> f64 {
        self.deviance
    }

    /// The deviance with only the intercept, if there is one, and the offset.
    pub fn null_deviance(&self) -> f64 {
        self.null_deviance
    }

    /// Pearson's χ²: Σ w (y − μ)² / V(μ).
    pub fn pearson_chi_squared(&self) -> f64 {
        self.pearson
    }

    /// The rows of positive weight, each counted by its frequency.
    pub fn nobs(&self) -> f64 {
        self.nobs
    }

    /// The number of coefficients that are not aliased.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// [`nobs`](Self::nobs) less the [`rank`](Self::rank).
    pub fn df_residual(&self) -> f64 {
        self.nobs - self.rank as f64
    }

    /// The residual degrees of freedom of the null model.
    pub fn df_null(&self) -> f64 {
        self.nobs - f64::from(self.has_intercept())
    }

    /// The log-likelihood, constants included, with an estimated dispersion at deviance / n.
    /// NaN for a family that has none.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// −2 log-likelihood + 2k, where k counts an estimated dispersion too.
    pub fn aic(&self) -> f64 {
        aic(self.log_likelihood, self.rank + self.other_parameters)
    }

    /// −2 log-likelihood + k ln n.
    pub fn bic(&self) -> f64 {
        bic(self.log_likelihood, self.rank + self.other_parameters, self.nobs)
    }

    /// The steps that the solver took.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// Why the solver stopped: [`Stop::Converged`], unless it was asked to stop early.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The solver's iterates, from its start.
    pub fn trace(&self) -> &[Iterate] {
        &self.trace
    }

    /// Whatever changes how the figures should be read. Empty for a clean fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
