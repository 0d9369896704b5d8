//! Fitting a generalised linear model: the shortcut and the builder.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::data::{Data, Values};
use crate::design::Design;
use crate::error::{Error, Result};
use crate::family::Family;
use crate::fit::{FitResult, Method, Search, Settings};
use crate::link::Link;
use crate::objective::{Likelihood, Rows};
use crate::solver::{Iterate, Observer, Solver};

/// The way in: [`Glm::fit`] for the defaults, and [`Glm::builder`] for anything else.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Glm;

impl Glm {
    /// Fits `y` on the columns of `x` and an intercept, with the family's usual link.
    ///
    /// ```
    /// use glmfit::{Family, Glm, ndarray::array};
    ///
    /// let treated = array![[0.0], [0.0], [0.0], [1.0], [1.0], [1.0]];
    /// let recovered = array![0.0, 0.0, 1.0, 0.0, 1.0, 1.0];
    /// let fit = Glm::fit(&treated, &recovered, Family::Binomial)?;
    /// assert!((fit.coefficients()[1].exp() - 4.0).abs() < 1e-9); // the odds ratio
    /// println!("{fit}");
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`GlmBuilder::fit_data`].
    pub fn fit<'a>(
        x: impl Into<Design<'a>>,
        y: impl Into<Values<'a>>,
        family: Family,
    ) -> Result<FitResult> {
        Self::builder(family).fit(x, y)
    }

    /// Options for a fit with this family.
    ///
    /// ```
    /// use glmfit::{Data, Family, Glm, Link, ndarray::array};
    ///
    /// let (age, cost) = (array![[1.0], [3.0], [5.0], [9.0]], array![210.0, 260.0, 480.0, 700.0]);
    /// let data = Data::new(&age, &cost).weights(&[4.0, 9.0, 3.0, 1.0]).names(["age"]);
    /// let fit = Glm::builder(Family::Gamma).link(Link::Log).fit_data(&data)?;
    /// assert_eq!(fit.names(), ["(Intercept)", "age"]);
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn builder(family: Family) -> GlmBuilder {
        GlmBuilder {
            family,
            method: Method::Likelihood,
            link: None,
            intercept: true,
            solver: None,
            start: None,
            tolerance: Settings::default().tolerance,
            max_iterations: None,
            covariance: true,
            observer: None,
        }
    }
}

/// The options of a fit. What belongs to the rows, such as weights and an offset, is in [`Data`].
#[derive(Clone)]
#[must_use]
pub struct GlmBuilder {
    pub(crate) family: Family,
    pub(crate) method: Method,
    pub(crate) link: Option<Link>,
    pub(crate) intercept: bool,
    pub(crate) solver: Option<Arc<dyn Solver>>,
    pub(crate) start: Option<Vec<f64>>,
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) covariance: bool,
    pub(crate) observer: Option<Arc<Observer>>,
}

impl GlmBuilder {
    /// The link, in place of the family's [usual one](Family::default_link).
    pub fn link(self, link: Link) -> Self {
        Self { link: Some(link), ..self }
    }

    /// Whether to add an intercept, as is the default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// The solver, in place of [`Irls`](crate::solver::Irls).
    pub fn solver(self, solver: impl Solver + 'static) -> Self {
        Self { solver: Some(Arc::new(solver)), ..self }
    }

    /// The coefficients to start from, the intercept first. If they give an invalid mean or lead
    /// nowhere, the fit goes on from a start of its own.
    pub fn start<'a>(self, coefficients: impl Into<Values<'a>>) -> Self {
        Self { start: Some(coefficients.into().0.to_vec()), ..self }
    }

    /// Stops when the next step would change the means by this share of their noise; 1e-8 by
    /// default. It does not depend on the units of the columns, response or weights.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The most steps to take: by default 1,000 for IRLS and 10,000 for the other solvers.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations: Some(max_iterations), ..self }
    }

    /// Whether to compute the covariance and standard errors, as is the default.
    pub fn covariance(self, covariance: bool) -> Self {
        Self { covariance, ..self }
    }

    /// Calls `observer` with each iterate. If it breaks, the fit ends with [`Error::Cancelled`].
    ///
    /// The count begins again if the fit tries another start, as it does when the likelihood is not
    /// concave.
    pub fn observer(
        self,
        observer: impl Fn(&Iterate) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { observer: Some(Arc::new(observer)), ..self }
    }

    /// Fits `y` on the columns of `x`.
    ///
    /// # Errors
    ///
    /// Those of [`fit_data`](Self::fit_data).
    pub fn fit<'a>(&self, x: impl Into<Design<'a>>, y: impl Into<Values<'a>>) -> Result<FitResult> {
        self.fit_data(&Data::new(x, y))
    }

    /// Fits data that may have weights, an offset or names.
    ///
    /// Aliased columns, separation of some rows and a maximum on the edge of the mean's range are
    /// [warnings](FitResult::warnings) on the result.
    ///
    /// # Errors
    ///
    /// - The data are faulty: [`Error::Shape`], [`Error::NoRows`], [`Error::NoWeight`],
    ///   [`Error::Predictor`], [`Error::Response`], [`Error::Value`], [`Error::Offset`] or
    ///   [`Error::Overflow`].
    /// - The options are: [`Error::Argument`], [`Error::Combination`], [`Error::TooWide`],
    ///   [`Error::FaultyFamily`] or [`Error::FaultyLink`].
    /// - The likelihood has no maximum: [`Error::Separation`], [`Error::ConstantResponse`] or
    ///   [`Error::NoValidStart`].
    /// - None was found: [`Error::NotConverged`], [`Error::LinearProgram`] or [`Error::Cancelled`].
    pub fn fit_data(&self, data: &Data) -> Result<FitResult> {
        Rows::all(data).within_pool(|| match self.method {
            Method::Theta => self.fit_with_theta(data),
            Method::Firth { with_profile } => self.fit_firth(data, with_profile),
            Method::Likelihood => self.fit_rows(Rows::all(data)),
        })
    }

    /// Maximises the likelihood, wherever the rows are.
    pub(crate) fn fit_rows(&self, rows: Rows) -> Result<FitResult> {
        self.search(&self.family, rows, |search, start| {
            let search = search.with_null()?;
            let optimum = search.maximise(start)?;
            FitResult::new(self.family.clone(), self.chosen_link(), &search, optimum)
        })
    }

    /// Checks the options and the data, and lends `work` the search and the raw start.
    pub(crate) fn search<'r, T>(
        &self,
        family: &Family,
        rows: impl Into<Rows<'r>>,
        work: impl FnOnce(&Search, Option<&[f64]>) -> Result<T>,
    ) -> Result<T> {
        let (rows, settings, has_intercept) = (rows.into(), self.settings()?, self.intercept);
        let mut held = vec![None; rows.data.x.ncols() + 1];
        held[0] = (!has_intercept).then_some(0.0);
        let start = self.raw_start(held.len())?;
        Likelihood::with(family, &self.chosen_link(), rows, |likelihood| {
            let search =
                Search { likelihood, rows, held: &held, has_intercept, settings, null: None };
            work(&search, start.as_deref())
        })
    }

    pub(crate) fn chosen_link(&self) -> Link {
        self.link.clone().unwrap_or_else(|| self.family.default_link())
    }

    pub(crate) fn settings(&self) -> Result<Settings<'_>> {
        let tolerance = self.tolerance;
        Error::check_option(
            tolerance > 0.0 && tolerance < 1.0,
            "the tolerance",
            tolerance,
            "between 0 and 1",
        )?;
        Ok(Settings {
            solver: self.solver.as_deref().unwrap_or(Settings::default().solver),
            tolerance,
            max_iterations: self.max_iterations,
            observer: self.observer.as_deref(),
            with_covariance: self.covariance,
        })
    }

    fn raw_start(&self, raw_len: usize) -> Result<Option<Vec<f64>>> {
        let Some(start) = &self.start else { return Ok(None) };
        let absent = usize::from(!self.intercept);
        Error::check_length("the start", start.len(), raw_len - absent, "coefficient")?;
        start.iter().try_for_each(|&value| {
            Error::check_option(value.is_finite(), "a starting value", value, "finite")
        })?;
        Ok(Some([&[0.0][..absent], start].concat()))
    }
}

impl fmt::Debug for GlmBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GlmBuilder")
            .field("family", &self.family)
            .field("method", &self.method)
            .field("link", &self.link)
            .field("intercept", &self.intercept)
            .field("solver", &self.solver)
            .field("start", &self.start)
            .field("tolerance", &self.tolerance)
            .field("max_iterations", &self.max_iterations)
            .field("covariance", &self.covariance)
            .finish_non_exhaustive()
    }
}
