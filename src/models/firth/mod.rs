//! Firth's logistic regression: the maximum of the log-likelihood plus ½ ln det XᵀWX.
//!
//! The penalty is Jeffreys' prior. It removes the first-order bias of the estimates, and keeps them
//! finite under separation (Firth, 1993; Heinze and Schemper, 2002).

mod objective;
mod profile;

use std::ops::Range;

use ndarray::Array2;

use self::objective::Penalised;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::fit::{Alias, Columns, Estimation, Method, Optimum, Search};
use crate::objective::{Frame, Shape};
use crate::solver::{Control, Iterate, Objective, Stop};
use crate::{Family, FitResult, GlmBuilder, Link};

/// Each step forms several matrices of this many rows and columns.
const MOST_COLUMNS: usize = 5_000;

impl GlmBuilder {
    /// Fits a logistic regression by Firth's method, whose estimates are finite under separation
    /// and less biased in small samples.
    ///
    /// Standard errors come from the Fisher information. Tests and 95% limits come from the profile
    /// of the penalised likelihood, as in R's `logistf`, at the price of about ten refits for each
    /// coefficient. The deviance and AIC are the ordinary ones, at Firth's estimates. There
    /// may be no more coefficients than observations.
    ///
    /// ```
    /// use glmfit::{Family, Glm, ndarray::array};
    ///
    /// // No control recovered, so the ordinary odds ratio is infinite.
    /// let treated = array![[0.0], [0.0], [0.0], [1.0], [1.0], [1.0]];
    /// let recovered = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0];
    /// let fit = Glm::builder(Family::Binomial).firth().fit(&treated, &recovered)?;
    /// // In a 2 × 2 table, the method adds a half to each cell.
    /// assert!((fit.coefficients()[1].exp() - (2.5 / 1.5) / (0.5 / 3.5)).abs() < 1e-6);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn firth(self) -> Self {
        Self { method: Method::Firth { with_profile: true }, ..self }
    }

    /// As [`firth`](Self::firth), with Wald tests and limits. They cost nothing, but mislead on
    /// data that are separated or nearly so.
    pub fn firth_wald(self) -> Self {
        Self { method: Method::Firth { with_profile: false }, ..self }
    }

    pub(crate) fn fit_firth(&self, data: &Data, with_profile: bool) -> Result<FitResult> {
        let link = self.chosen_link();
        let meaningless = [
            (self.family != Family::Binomial, format!("the {} family", self.family)),
            (!matches!(link, Link::Logit), format!("the {link} link")),
            (!self.settings()?.solver.uses_curvature(), "a solver other than IRLS".into()),
            (with_profile && !self.covariance, "the covariance switched off".into()),
        ];
        if let Some((_, second)) = meaningless.into_iter().find(|(is_given, _)| *is_given) {
            return Err(Error::Combination { first: "Firth's method".into(), second });
        }
        self.search(&self.family, data, |search, start| {
            let maximum = Maximum::find(search, start)?;
            let all = 0..data.x.ncols() + usize::from(self.intercept);
            let profile = with_profile.then(|| maximum.profile(all, 0.95, true)).transpose()?;
            let (penalty, optimum) = (maximum.penalty(), maximum.into_optimum());
            let mut fit = FitResult::new(self.family.clone(), link, &search.with_null()?, optimum)?;
            let penalised_log_likelihood = fit.log_likelihood + penalty;
            fit.estimation = Estimation::Firth { penalised_log_likelihood, profile };
            Ok(fit)
        })
    }
}

impl FitResult {
    /// For a fit by [Firth's method](GlmBuilder::firth), the log-likelihood plus ½ ln det XᵀWX.
    pub fn penalised_log_likelihood(&self) -> Option<f64> {
        match self.estimation {
            Estimation::Firth { penalised_log_likelihood, .. } => Some(penalised_log_likelihood),
            _ => None,
        }
    }

    /// The limits of the penalised profile, on rows that are known to be the fit's own.
    pub(crate) fn firth_intervals(
        &self,
        data: &Data,
        indices: Range<usize>,
        level: f64,
    ) -> Result<Array2<f64>> {
        let options = crate::Glm::builder(Family::Binomial).intercept(self.has_intercept());
        options.search(&self.family, data, |search, _| {
            let maximum = Maximum::find(search, Some(&self.predictor.coefficients))?;
            Ok(maximum.profile(indices, level, false)?.limits)
        })
    }
}

/// The maximum of the penalised likelihood, in the coordinates θ of a frame.
struct Maximum<'a> {
    search: &'a Search<'a>,
    frame: Frame,
    shape: Shape,
    aliases: Vec<Alias>,
    theta: Vec<f64>,
    at: objective::Fisher,
    trace: Vec<Iterate>,
}

impl<'a> Maximum<'a> {
    fn find(search: &'a Search<'a>, start: Option<&[f64]>) -> Result<Self> {
        let (rows, settings) = (search.rows, search.settings);
        let columns = search.rows.data.x.ncols();
        let what = "the number of columns for Firth's method";
        Error::check_option(columns <= MOST_COLUMNS, what, columns as f64, "at most 5,000")?;
        let survey = search.likelihood.survey;
        if (columns + usize::from(search.has_intercept)) as f64 > survey.count.max(survey.weight) {
            let wide = "more coefficients than observations; use a penalty";
            return Err(Error::combination("Firth's method", wide));
        }
        let basis = rows.basis(search.has_intercept);
        let mut frame = Frame::new(basis, search.held);
        let (shape, aliases) =
            Columns { rows, weigh: None, with_gram: true }.drop_aliased(&mut frame)?;

        let objective = Penalised::new(search.likelihood, rows, &frame, &shape);
        let mut theta = objective.constant();
        if let Some(given) = start.map(|raw| frame.coordinates(raw))
            && objective.fisher(&given)?.is_some()
        {
            theta = given;
        }
        let mut control = Control {
            observer: settings.observer,
            ..Control::new(settings.tolerance, settings.max_iterations.unwrap_or(200))
        };
        if !theta.is_empty() {
            let solution = settings.solver.solve(&objective, &theta, &mut control)?;
            theta = solution.coefficients;
            if solution.stop != Stop::Converged {
                return Err(control.failure(solution.stop, objective.raw_coefficients(&theta)));
            }
        }
        let at = objective.fisher(&theta)?.ok_or(Error::Overflow)?;
        drop(objective);
        Ok(Self { search, frame, shape, aliases, theta, at, trace: control.trace })
    }

    fn objective(&self) -> Penalised<'_> {
        Penalised::new(self.search.likelihood, self.search.rows, &self.frame, &self.shape)
    }

    /// ½ ln det XᵀWX for the columns as they were given.
    fn penalty(&self) -> f64 {
        let scales = self.frame.columns.iter().map(|&column| self.frame.basis.scale(column).ln());
        self.at.half_ln_determinant - scales.sum::<f64>()
    }

    fn into_optimum(self) -> Optimum {
        Optimum {
            coefficients: self.frame.raw(&self.theta),
            root: Some(self.frame.raw_columns(&self.at.root)),
            deviance: 2.0 * self.at.point.value,
            pearson: self.at.pearson,
            rank: self.frame.dimension(),
            aliases: self.aliases,
            directions: Vec::new(),
            separated_rows: 0,
            limits: Vec::new(),
            is_on_edge: false,
            stop: Stop::Converged,
            trace: self.trace,
        }
    }
}
