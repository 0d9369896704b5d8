//! The way into a penalised fit, and its options.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::description::{Description, Outcome};
use super::fit::PenalisedFit;
use super::options::{Folds, Penalties, Training};
use super::path::Path;
use super::problem::Problem;
use super::response::Response;
use super::sample::Sample;
use super::validation::{Validation, validate};
use crate::data::Values;
use crate::error::{Error, Result};
use crate::formula::{Formula, FormulaError};
use crate::models::classes::Classes;
use crate::objective::{Likelihood, Rows};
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
/// use glmfit::{Data, ElasticNet, Family, ndarray::array};
///
/// let x = array![[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
/// let data = Data::new(&x, &[5.5, 4.5, 1.5, 0.5]);
/// let fit = ElasticNet::new(Family::Gaussian).fit(&data, 1.0)?;
/// // The least-squares slopes are 2 and 0.5, and the lasso takes λ off each.
/// assert!((fit.coefficients()[1] - 1.0).abs() < 1e-9);
/// assert_eq!(fit.coefficients()[2], 0.0);
/// # Ok::<(), glmfit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ElasticNet {
    shared: GlmBuilder,
    is_multinomial: bool,
    l1_ratio: f64,
    standardise: bool,
    unscaled: Vec<String>,
    factors: Option<Vec<f64>>,
    named_factors: Vec<(String, f64)>,
}

impl ElasticNet {
    /// The lasso for a family, with its usual link.
    pub fn new(family: Family) -> Self {
        Self {
            shared: Glm::builder(family),
            is_multinomial: false,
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
    /// coefficients. If it breaks, the fit ends with [`Error::Cancelled`].
    pub fn observer(
        self,
        observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { shared: self.shared.observer(observer), ..self }
    }

    /// Fits [`Data`](crate::Data) or a [`Frame`](crate::formula::Frame) at one penalty λ.
    pub fn fit<'a>(&self, rows: impl Into<Training<'a>>, lambda: f64) -> Result<PenalisedFit> {
        self.path(rows, &Penalties::Given(vec![lambda]))?.fit(0)
    }

    /// Fits a [`Formula`], or its text, to the complete rows of a table at one penalty λ.
    pub fn fit_formula(
        &self,
        formula: impl Into<Formula>,
        table: &Table,
        lambda: f64,
    ) -> Result<PenalisedFit> {
        self.fit(&self.frame(formula, table)?, lambda)
    }

    /// Encodes a table as this model needs it, for [`path`](Self::path) or
    /// [`cross_validate`](Self::cross_validate).
    pub fn frame<'t>(
        &self,
        formula: impl Into<Formula>,
        table: &'t Table,
    ) -> Result<crate::formula::Frame<'t>> {
        let formula = formula.into();
        let formula = if self.is_multinomial { formula.categorical_response() } else { formula };
        if self.shared.intercept { formula } else { formula.without_intercept() }.frame(table)
    }

    /// Fits at each of some penalties. That takes a few times as long as the last alone.
    pub fn path<'a>(&self, rows: impl Into<Training<'a>>, penalties: &Penalties) -> Result<Path> {
        penalties.check()?;
        self.with_problem(rows.into(), |problem, sample, description| {
            Ok(Path::new(description, problem.trace(sample, penalties)?))
        })
    }

    /// Fits a path, and measures each penalty by the deviance of rows that were held out.
    pub fn cross_validate<'a>(
        &self,
        rows: impl Into<Training<'a>>,
        penalties: &Penalties,
        folds: &Folds,
    ) -> Result<Validation> {
        penalties.check()?;
        self.with_problem(rows.into(), |problem, sample, description| {
            let is_binary = || sample.y.iter().all(|&y| y == 0.0 || y == 1.0);
            let is_stratified =
                self.is_multinomial || (self.shared.family.is_binomial() && is_binary());
            let (count, folds) = folds.assign(sample, problem.data, is_stratified)?;
            let path = Path::new(description, problem.trace(sample, penalties)?);
            validate(problem, sample, path, count, &folds)
        })
    }

    /// Checks the options and the data, then does `work`.
    fn with_problem<T: Send>(
        &self,
        rows: Training,
        work: impl FnOnce(&Problem, &Sample, Description) -> Result<T> + Send,
    ) -> Result<T> {
        let (Training { data, frame }, l1_ratio) = (rows, self.l1_ratio);
        Error::check_option(
            (0.0..=1.0).contains(&l1_ratio),
            "the L1 ratio",
            l1_ratio,
            "from 0 to 1",
        )?;
        self.shared.settings()?;
        data.check_shapes()?;
        let encoding = frame.map(|frame| frame.encoding());
        let has_intercept = encoding.map_or(self.shared.intercept, |e| e.has_intercept());
        if has_intercept && !self.shared.intercept {
            return Err(Error::combination("removing the intercept", "a frame that has one"));
        }
        let columns: Vec<_> = (1..=data.x.ncols()).map(|column| data.name(column)).collect();
        let treatments = self.treatments(rows, &columns)?;
        let run = |response: Response, outcome, nobs| {
            let learnt =
                frame.map(|frame| (Arc::clone(frame.encoding()), frame.row_counts().clone()));
            let has_offset = data.offset.is_some();
            let description =
                Description { outcome, columns, has_intercept, has_offset, l1_ratio, nobs, learnt };
            let shared = &self.shared;
            let problem = Problem { data, response, shared, has_intercept, l1_ratio, treatments };
            let sample = Sample::new(data, 0..data.nrows());
            Rows::all(data).within_pool(|| work(&problem, &sample, description))
        };
        let result = if self.is_multinomial {
            self.classes(rows).and_then(|classes| {
                let outcome = Outcome::Classes(classes.labels.clone());
                run(Response::Classes(&classes), outcome, classes.count)
            })
        } else {
            let (family, link) = (&self.shared.family, self.shared.chosen_link());
            encoding.map(|encoding| crate::model::check_response(encoding, family)).transpose()?;
            Likelihood::with(family, &link, data, |likelihood| {
                let outcome = Outcome::Mean(family.clone(), link.clone());
                run(Response::Mean(&self.shared, likelihood), outcome, likelihood.survey.count)
            })
        };
        result.map_err(|error| match frame {
            Some(frame) => frame.locate(error),
            None => error,
        })
    }

    fn classes(&self, Training { data, frame }: Training) -> Result<Classes> {
        let meaningless = [
            (self.shared.link.is_some(), "a link"),
            (data.trials.is_some(), "trials"),
            (data.offset.is_some(), "an offset"),
        ];
        if let Some((_, option)) = meaningless.into_iter().find(|(is_given, _)| *is_given) {
            return Err(Error::combination(option, "the multinomial model"));
        }
        let levels = frame.map(|frame| frame.encoding()).map(|encoding| {
            encoding.response_levels().ok_or_else(|| FormulaError::Response {
                response: encoding.response_label().into(),
                reason: "must be classes; write it in factor()".into(),
            })
        });
        Classes::of(data, levels.transpose()?)
    }

    /// Each column's penalty factor, and whether it is standardised.
    fn treatments(&self, rows: Training, columns: &[String]) -> Result<Vec<(f64, bool)>> {
        let check = |factor: f64| {
            Error::check_option(factor >= 0.0, "a penalty factor", factor, "zero or more")
        };
        let mut treatments = vec![(1.0, self.standardise); columns.len()];
        if let Some(factors) = &self.factors {
            Error::check_length(
                "the penalty factors",
                factors.len(),
                columns.len(),
                "column of x",
            )?;
            factors.iter().copied().try_for_each(check)?;
            treatments.iter_mut().zip(factors).for_each(|(own, factor)| own.0 = *factor);
        }
        for (name, factor) in &self.named_factors {
            check(*factor)?;
            for (own, _) in &mut treatments[find(name, rows, columns)?] {
                // Zero times infinity: leaving a column out is the stronger wish.
                *own = (*own * factor).min(f64::INFINITY);
            }
        }
        for name in &self.unscaled {
            treatments[find(name, rows, columns)?].iter_mut().for_each(|own| own.1 = false);
        }
        Ok(treatments)
    }
}

/// The columns of the term that has this name, or else the column that has it.
fn find(name: &str, rows: Training, columns: &[String]) -> Result<Range<usize>> {
    let terms = rows.frame.map_or(&[][..], |frame| frame.encoding().terms());
    let term = terms.iter().find(|term| term.label() == name).map(|term| term.columns());
    let column = || columns.iter().position(|column| column == name).map(|at| at..at + 1);
    term.or_else(column).ok_or_else(|| {
        let labels: Vec<_> = terms.iter().map(|term| term.label().to_owned()).collect();
        let known = crate::text::list(if labels.is_empty() { columns } else { &labels });
        Error::UnknownName { what: "term or column", name: name.into(), known }
    })
}
