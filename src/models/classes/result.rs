//! A fitted model for classes, and its figures.

use std::sync::OnceLock;

use ndarray::{Array1, Array2};

use super::kind::ClassKind;
#[cfg(feature = "json")]
use super::layout::Layout;
use super::scores::Scores;
use crate::distribution::normal;
use crate::error::Result;
use crate::fit::{Aliases, Warning, criteria};
use crate::inference::full_name;

/// A fitted multinomial, one-versus-rest or ordinal model. `Display` gives its summary.
///
/// It keeps no copy of the data. Coefficients come class by class, each class's intercept first.
/// An ordinal model has one set of slopes, and then its cut points.
///
/// ```
/// use glmfit::{Data, Multinomial, ndarray::array};
///
/// let urban = array![[0.0], [0.0], [0.0], [1.0], [1.0], [1.0]];
/// let data = Data::new(&urban, &[0.0, 1.0, 2.0, 0.0, 1.0, 2.0]).names(["urban"]);
/// let trips = data.frequencies(&[10.0, 80.0, 10.0, 30.0, 20.0, 60.0]);
/// let fit = Multinomial::builder().classes(["bus", "car", "walk"]).fit_data(&trips)?;
/// assert!((fit.coefficient("walk: urban").unwrap().exp() - 2.0).abs() < 1e-8);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassFit {
    pub(crate) kind: ClassKind,
    pub(crate) classes: Vec<String>,
    /// What stood for each class in the response.
    pub(crate) values: Vec<f64>,
    /// The names of the design's columns.
    pub(crate) columns: Vec<String>,
    /// The column or cut point behind each coefficient. The columns repeat for each class.
    pub(crate) terms: Vec<String>,
    /// Made when first asked for.
    pub(crate) names: OnceLock<Vec<String>>,
    pub(crate) has_intercept: bool,
    pub(crate) has_offset: bool,
    /// Raw, and always finite.
    pub(crate) scores: Scores,
    pub(crate) aliases: Aliases,
    pub(crate) coefficients: Array1<f64>,
    pub(crate) standard_errors: Array1<f64>,
    pub(crate) covariance: Option<Array2<f64>>,
    pub(crate) deviance: f64,
    pub(crate) null_deviance: f64,
    pub(crate) nobs: f64,
    pub(crate) rank: usize,
    pub(crate) iterations: usize,
    pub(crate) warnings: Vec<Warning>,
}

impl ClassFit {
    /// The classes that have coefficients of their own.
    fn modelled(&self) -> &[String] {
        match self.kind {
            ClassKind::Multinomial => &self.classes[1..],
            ClassKind::OneVersusRest => &self.classes,
            ClassKind::Ordinal => &[],
        }
    }

    /// What the coefficients must be called, given the columns and the classes.
    pub(crate) fn expected_terms(&self) -> impl Iterator<Item = String> {
        let is_ordinal = self.kind == ClassKind::Ordinal;
        let intercept = (self.has_intercept && !is_ordinal).then(|| "(Intercept)".to_owned());
        let own = intercept.into_iter().chain(self.columns.iter().cloned());
        let cuts = self.classes.windows(2).filter(move |_| is_ordinal).map(|pair| pair.join("|"));
        std::iter::repeat_n(own, self.modelled().len().max(1)).flatten().chain(cuts)
    }

    /// The index of the coefficient that a score has for a raw column, and its sign there.
    #[cfg(feature = "json")]
    pub(crate) fn place(&self, score: usize, column: usize) -> Option<(usize, f64)> {
        let absent = usize::from(!self.has_intercept);
        let (is_ordinal, columns) =
            (self.kind == ClassKind::Ordinal, self.columns.len() + 1 - absent);
        let score = score + usize::from(self.kind == ClassKind::OneVersusRest);
        let layout = Layout { is_ordinal, classes: self.classes.len(), columns };
        (score > 0 && column >= absent).then(|| layout.place(score, column - absent))
    }

    pub(crate) fn is_separated(&self) -> bool {
        self.scores.directions.iter().any(|direction| direction.threshold > 0.0)
    }

    /// Which of the three models this is.
    pub fn kind(&self) -> ClassKind {
        self.kind
    }

    /// Whether the model has intercepts or cut points.
    pub fn has_intercept(&self) -> bool {
        self.has_intercept
    }

    /// Whether the model was fitted with an offset.
    pub fn has_offset(&self) -> bool {
        self.has_offset
    }

    /// The labels of the classes, in the order of the predicted probabilities.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The name of each coefficient, with its class in front if it has one: `virginica: width`.
    pub fn names(&self) -> &[String] {
        let name = |(index, term): (usize, &String)| full_name(self.class_of(index), term);
        self.names.get_or_init(|| self.terms.iter().enumerate().map(name).collect())
    }

    /// The class of the coefficient at this index; `None` in an ordinal model.
    pub fn class_of(&self, index: usize) -> Option<&str> {
        let each = self.columns.len() + usize::from(self.has_intercept);
        self.modelled().get(index.checked_div(each)?).map(String::as_str)
    }

    /// The name of the coefficient at this index, without its class.
    pub fn term_of(&self, index: usize) -> Option<&str> {
        self.terms.get(index).map(String::as_str)
    }

    /// The coefficient of this [name](Self::names).
    pub fn coefficient(&self, name: &str) -> Option<f64> {
        self.names().iter().position(|other| other == name).map(|index| self.coefficients[index])
    }

    /// The estimates: NaN for an aliased column, and ±∞ or NaN for a separated one.
    pub fn coefficients(&self) -> &Array1<f64> {
        &self.coefficients
    }

    /// The square roots of the covariance's diagonal; NaN where there is none.
    pub fn standard_errors(&self) -> &Array1<f64> {
        &self.standard_errors
    }

    /// The inverse of the observed information, across all the classes. One-versus-rest has NaN
    /// between one class and another. `None` if the model was saved without it.
    pub fn covariance(&self) -> Option<&Array2<f64>> {
        self.covariance.as_ref()
    }

    /// z: each estimate over its standard error.
    pub fn statistics(&self) -> Array1<f64> {
        &self.coefficients / &self.standard_errors
    }

    /// The two-sided p-value of each [statistic](Self::statistics).
    pub fn p_values(&self) -> Array1<f64> {
        self.statistics().mapv(|z| 2.0 * normal::survival(z.abs()))
    }

    /// Estimate ± normal quantile × standard error at a `level` such as 0.95: one row for each
    /// coefficient, holding its lower and upper limits.
    pub fn wald_intervals(&self, level: f64) -> Result<Array2<f64>> {
        let lines = self.tidy(level)?.coefficients.into_iter();
        Ok(lines.map(|line| [line.conf_low, line.conf_high]).collect::<Vec<_>>().into())
    }

    /// −2 Σ w ln P(the row's own class). For one-versus-rest, the sum of its regressions' deviances.
    pub fn deviance(&self) -> f64 {
        self.deviance
    }

    /// The deviance with only the intercepts or cut points, and the offset.
    pub fn null_deviance(&self) -> f64 {
        self.null_deviance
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
        let intercepts = self.modelled().len().max(self.classes.len() - 1);
        self.nobs - if self.has_intercept { intercepts as f64 } else { 0.0 }
    }

    /// −deviance / 2, or NaN for one-versus-rest, which has no likelihood.
    pub fn log_likelihood(&self) -> f64 {
        if self.kind == ClassKind::OneVersusRest { f64::NAN } else { -0.5 * self.deviance }
    }

    /// −2 log-likelihood + 2 × rank.
    pub fn aic(&self) -> f64 {
        criteria::aic(self.log_likelihood(), self.rank)
    }

    /// −2 log-likelihood + rank × ln n.
    pub fn bic(&self) -> f64 {
        criteria::bic(self.log_likelihood(), self.rank, self.nobs)
    }

    /// The steps that the solver took.
    pub fn iterations(&self) -> usize {
        self.iterations
    }

    /// Whatever changes how the figures should be read. Empty for a clean fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
