//! The way into a penalised fit, and its options.

use std::ops::ControlFlow;

use super::fit::PenalisedFit;
use super::model::PenalisedModel;
use super::options::{Folds, Penalties};
use super::path::Path;
use super::prepare::Training;
use super::validation::{Validation, validate};
use crate::data::{Data, Values};
use crate::design::Design;
use crate::error::Result;
use crate::formula::{Formula, Frame};
use crate::table::Table;
use crate::trace::Iterate;
use crate::{Family, Glm, GlmBuilder, Link};

/// Ridge, lasso and elastic net regression, for any family or for several classes.
///
/// It minimises
///
/// deviance / (2 Σw) + λ Σ fⱼ (a |sⱼβⱼ| + (1 − a) (sⱼβⱼ)² / 2),
///
/// where a is the [L1 ratio](Self::l1_ratio), fⱼ a [penalty factor](Self::penalty_factor) and sⱼ
/// the column's weighted standard deviation, with divisor Σw. The intercept has no penalty, and
/// coefficients are on the scale of the data.
///
/// ```
/// use glmfit::{ElasticNet, Family, ndarray::array};
///
/// let x = array![[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
/// let fit = ElasticNet::new(Family::Gaussian).fit(&x, &[5.5, 4.5, 1.5, 0.5], 1.0)?;
/// // The least-squares slopes are 2 and 0.5, and the lasso takes λ off each.
/// assert!((fit.coefficients()[1] - 1.0).abs() < 1e-9);
/// assert_eq!(fit.coefficients()[2], 0.0);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ElasticNet {
    pub(super) shared: GlmBuilder,
    pub(super) is_multinomial: bool,
    pub(super) labels: Option<Vec<String>>,
    pub(super) l1_ratio: f64,
    pub(super) standardise: bool,
    pub(super) unscaled: Vec<String>,
    pub(super) factors: Option<Vec<f64>>,
    pub(super) named_factors: Vec<(String, f64)>,
}

impl ElasticNet {
    /// The lasso for a family, with its usual link.
    pub fn new(family: Family) -> Self {
        Self {
            shared: Glm::builder(family),
            is_multinomial: false,
            labels: None,
            l1_ratio: 1.0,
            standardise: true,
            unscaled: Vec::new(),
            factors: None,
            named_factors: Vec::new(),
        }
    }

    /// The lasso for the multinomial logit. No class is a reference: each has its own coefficients,
    /// so the penalty treats them alike, and those without a penalty sum to zero over the classes.
    pub fn multinomial() -> Self {
        Self { is_multinomial: true, ..Self::new(Family::Binomial) }
    }

    /// As [`ClassBuilder::classes`](crate::ClassBuilder::classes), for a multinomial fit to arrays.
    pub fn classes(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: Some(labels.into_iter().map(Into::into).collect()), ..self }
    }

    /// The mixture a: 1, the default, is the lasso, and 0 is ridge regression.
    pub fn l1_ratio(self, l1_ratio: f64) -> Self {
        Self { l1_ratio, ..self }
    }

    /// The link, in place of the family's usual one.
    pub fn link(self, link: Link) -> Self {
        Self { shared: self.shared.link(link), ..self }
    }

    /// Whether to add an intercept, as is the default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { shared: self.shared.intercept(intercept), ..self }
    }

    /// Whether the penalty is on standardised coefficients, as is the default. If not, every sⱼ is 1.
    pub fn standardise(self, standardise: bool) -> Self {
        Self { standardise, ..self }
    }

    /// Sets sⱼ to 1 for one term of the formula or one column. The small levels of an unscaled
    /// factor shrink further than its large ones; see also [`Formula::code_in_full`].
    pub fn unscaled(mut self, name: impl Into<String>) -> Self {
        self.unscaled.push(name.into());
        self
    }

    /// Multiplies the penalty on one term of the formula or one column. Zero leaves it free, and
    /// infinity leaves it out. Factors are used as they are, without rescaling.
    pub fn penalty_factor(mut self, name: impl Into<String>, factor: f64) -> Self {
        self.named_factors.push((name.into(), factor));
        self
    }

    /// A [penalty factor](Self::penalty_factor) for each column of x. Named ones multiply these.
    pub fn penalty_factors<'a>(self, factors: impl Into<Values<'a>>) -> Self {
        Self { factors: Some(factors.into().0.to_vec()), ..self }
    }

    /// As [`GlmBuilder::tolerance`], at each penalty.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { shared: self.shared.tolerance(tolerance), ..self }
    }

    /// The most Newton steps to take at one penalty; 500 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { shared: self.shared.max_iterations(max_iterations), ..self }
    }

    /// Calls `observer` after each penalty of each path, with its index and deviance but no
    /// coefficients. If it breaks, the fit ends with [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn observer(
        self,
        observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { shared: self.shared.observer(observer), ..self }
    }

    /// Fits `y` on the columns of `x` at one penalty λ.
    ///
    /// # Errors
    ///
    /// Those of [`GlmBuilder::fit`] for faulty data; [`Error::UnpenalisedSeparation`](crate::Error::UnpenalisedSeparation) if columns
    /// without a penalty separate the rows; and [`Error::PenaltyNotConverged`](crate::Error::PenaltyNotConverged).
    pub fn fit<'a>(
        &self,
        x: impl Into<Design<'a>>,
        y: impl Into<Values<'a>>,
        penalty: f64,
    ) -> Result<PenalisedFit> {
        self.fit_data(&Data::new(x, y), penalty)
    }

    /// Fits data that may have weights, an offset or names, at one penalty λ.
    pub fn fit_data(&self, data: &Data, penalty: f64) -> Result<PenalisedFit> {
        self.path(data, &Penalties::Given(vec![penalty]))?.fit(0)
    }

    /// Fits a [`Formula`], or its text, to the complete rows of a table at one penalty λ.
    ///
    /// There is an intercept unless the formula or the builder removes it.
    pub fn fit_formula(
        &self,
        formula: impl Into<Formula>,
        table: &Table,
        penalty: f64,
    ) -> Result<PenalisedModel> {
        self.fit_frame(&self.frame(formula.into(), table)?, penalty)
    }

    /// Fits rows that are already encoded, at one penalty λ. The frame's formula decides whether
    /// there is an intercept, and a multinomial model needs a
    /// [categorical response](Formula::categorical_response).
    pub fn fit_frame(&self, frame: &Frame<'_>, penalty: f64) -> Result<PenalisedModel> {
        let path = self.trace(Training::of_frame(frame), &Penalties::Given(vec![penalty]))?;
        path.with_formula(frame).fit(0)
    }

    /// Fits at each of some penalties. That takes a few times as long as the last alone.
    pub fn path(&self, data: &Data, penalties: &Penalties) -> Result<Path> {
        self.trace(Training::of_data(data), penalties)
    }

    /// As [`path`](Self::path), for a formula and the complete rows of a table.
    pub fn path_formula(
        &self,
        formula: impl Into<Formula>,
        table: &Table,
        penalties: &Penalties,
    ) -> Result<Path<PenalisedModel>> {
        let frame = self.frame(formula.into(), table)?;
        Ok(self.trace(Training::of_frame(&frame), penalties)?.with_formula(&frame))
    }

    /// Fits a path, and measures each penalty by the deviance of rows that were held out.
    ///
    /// # Errors
    ///
    /// Those of [`fit`](Self::fit), within [`Error::Fold`](crate::Error::Fold) if they arise once a fold is held out.
    pub fn cross_validate(
        &self,
        data: &Data,
        penalties: &Penalties,
        folds: &Folds,
    ) -> Result<Validation> {
        self.validate(Training::of_data(data), penalties, folds)
    }

    /// As [`cross_validate`](Self::cross_validate), for a formula and the complete rows of a table.
    /// The formula learns its levels and knots once, from all the rows.
    pub fn cross_validate_formula(
        &self,
        formula: impl Into<Formula>,
        table: &Table,
        penalties: &Penalties,
        folds: &Folds,
    ) -> Result<Validation<PenalisedModel>> {
        let frame = self.frame(formula.into(), table)?;
        let validation =
            self.validate(Training::of_frame(&frame), penalties, &folds.within(&frame)?)?;
        Ok(validation.with_formula(&frame))
    }

    fn frame<'t>(&self, formula: Formula, table: &'t Table) -> Result<Frame<'t>> {
        let formula = if self.is_multinomial { formula.categorical_response() } else { formula };
        if self.shared.intercept { formula } else { formula.without_intercept() }.frame(table)
    }

    fn trace(&self, rows: Training, penalties: &Penalties) -> Result<Path> {
        penalties.check()?;
        self.with_problem(rows, |problem, sample, description| {
            Ok(Path::new(description, problem.trace(sample, penalties)?))
        })
    }

    fn validate(&self, rows: Training, penalties: &Penalties, folds: &Folds) -> Result<Validation> {
        penalties.check()?;
        self.with_problem(rows, |problem, sample, description| {
            let is_binary = || sample.y.iter().all(|&y| y == 0.0 || y == 1.0);
            let is_stratified =
                self.is_multinomial || (self.shared.family.is_binomial() && is_binary());
            let (count, folds) = folds.assign(sample, problem.data, is_stratified)?;
            let path = Path::new(description, problem.trace(sample, penalties)?);
            validate(problem, sample, path, count, &folds)
        })
    }
}
