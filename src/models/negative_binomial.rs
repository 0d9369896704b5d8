//! The negative binomial with its θ estimated.
//!
//! At each θ the coefficients are those of an ordinary GLM. What is left is a likelihood in ln θ
//! alone, whose slope is the partial one at those coefficients. Its curvature is taken at fixed
//! means, which is nearly exact because θ and the coefficients are orthogonal.

use std::cell::RefCell;

use ndarray::arr2;

use crate::data::Data;
use crate::distribution::special::{digamma_less_ln, trigamma_less_reciprocal};
use crate::error::{Error, Result};
use crate::fit::{Estimation, Method, Optimum, Search, Settings, Warning};
use crate::linalg::Symmetric;
use crate::objective::{Block, Cost, Rows, Scratch};
use crate::solver::{Control, Curvature, Irls, Iterate, Objective, Point, Solver, Stop};
use crate::{Family, FitResult, Glm, GlmBuilder};

/// Where to look for a second peak, when the likelihood has one at the Poisson limit.
const PROBES: [f64; 5] = [1e3, 1e2, 10.0, 1.0, 0.1];

impl Glm {
    /// Options for a negative binomial fit whose θ is estimated by maximum likelihood, as by
    /// `MASS::glm.nb`. For a known θ, use [`Family::NegativeBinomial`].
    ///
    /// θ counts as a parameter in the AIC. Standard errors, and whatever follows the fit, take it
    /// as known. Counts with no overdispersion give the Poisson fit, θ = ∞ and a warning.
    ///
    /// ```
    /// use glmfit::{Glm, ndarray::array};
    ///
    /// let urban = array![[0.0], [0.0], [0.0], [0.0], [1.0], [1.0], [1.0], [1.0]];
    /// let visits = [0.0, 1.0, 0.0, 7.0, 2.0, 0.0, 19.0, 3.0];
    /// let fit = Glm::negative_binomial().fit(&urban, &visits)?;
    /// assert!(fit.theta().unwrap() < 1.0); // far more variable than Poisson counts
    /// # Ok::<(), glmfit::Error>(())
    /// ```
    pub fn negative_binomial() -> GlmBuilder {
        GlmBuilder {
            method: Method::Theta,
            ..Self::builder(Family::NegativeBinomial { theta: 1.0 })
        }
    }
}

impl FitResult {
    /// A negative binomial's θ, given or estimated: the variance is μ + μ² / θ. It is ∞ at the
    /// Poisson limit.
    pub fn theta(&self) -> Option<f64> {
        match self.family {
            Family::NegativeBinomial { theta } => Some(theta),
            _ => self.theta_standard_error().map(|_| f64::INFINITY),
        }
    }

    /// The standard error of an estimated θ, from its observed information at the fitted means.
    /// It is NaN at the Poisson limit.
    pub fn theta_standard_error(&self) -> Option<f64> {
        match self.estimation {
            Estimation::Theta { standard_error } => Some(standard_error),
            _ => None,
        }
    }
}

impl GlmBuilder {
    pub(crate) fn fit_with_theta(&self, data: &Data) -> Result<FitResult> {
        let profile = Profile { options: self, data, latest: RefCell::new(None) };
        let (poisson, [excess, squares]) = profile.poisson()?;
        let peak = if excess > 0.0 {
            // The method of moments: E[(y − μ)² − y] = μ² / θ.
            Some(profile.climb(squares / excess)?)
        } else {
            profile.other_peak()?.filter(|peak| peak.log_likelihood > poisson.log_likelihood)
        };
        let family = peak.as_ref().map_or(Family::Poisson, |peak| family(peak.theta));
        let start = profile.start().filter(|_| peak.is_some()).unwrap_or(poisson.coefficients);
        let mut fit = self.search(&family, data, |search, _| {
            let search = &search.with_null()?;
            let optimum = quiet(search, search.settings.with_covariance).maximise(Some(&start))?;
            let standard_error = match &peak {
                Some(peak) => (-derivatives(search, &optimum, peak.theta)?[1]).sqrt().recip(),
                None => f64::NAN,
            };
            let fit = FitResult::new(family.clone(), self.chosen_link(), search, optimum)?;
            Ok(FitResult { estimation: Estimation::Theta { standard_error }, ..fit })
        })?;
        fit.other_parameters = 1;
        fit.warnings.extend(peak.is_none().then_some(Warning::PoissonLimit));
        fit.trace = peak.map_or(poisson.trace, |peak| peak.trace);
        fit.iterations = fit.trace.len().saturating_sub(1);
        Ok(fit)
    }
}

fn family(theta: f64) -> Family {
    Family::NegativeBinomial { theta }
}

/// The same search, out of the observer's sight.
fn quiet<'a>(search: &Search<'a>, with_covariance: bool) -> Search<'a> {
    Search { settings: Settings { observer: None, with_covariance, ..search.settings }, ..*search }
}

/// A local maximum in θ. The deviance in its trace is −2 × the log-likelihood.
struct Peak {
    theta: f64,
    log_likelihood: f64,
    /// Raw.
    coefficients: Vec<f64>,
    trace: Vec<Iterate>,
}

/// The negative log-likelihood in ln θ, minimised over the coefficients.
struct Profile<'a> {
    options: &'a GlmBuilder,
    data: &'a Data<'a>,
    /// The raw coefficients of the latest fit.
    latest: RefCell<Option<Vec<f64>>>,
}

impl Profile<'_> {
    fn start(&self) -> Option<Vec<f64>> {
        self.latest.borrow().clone()
    }

    /// Fits the coefficients, and gives `then` the fit and its log-likelihood.
    fn refit<T>(
        &self,
        family: &Family,
        then: impl FnOnce(&Search, Optimum, f64) -> Result<T>,
    ) -> Result<T> {
        self.options.search(family, self.data, |search, given| {
            let optimum = quiet(search, false).maximise(self.start().as_deref().or(given))?;
            self.latest.replace(Some(optimum.coefficients.clone()));
            let log_likelihood =
                search.likelihood.log_likelihood(Rows::all(self.data), optimum.deviance)?;
            then(search, optimum, log_likelihood)
        })
    }

    /// The limit θ = ∞, with Σ w ((y − μ)² − y), which is twice the slope in 1 / θ there, and Σ w μ².
    fn poisson(&self) -> Result<(Peak, [f64; 2])> {
        let fitted = self.refit(&Family::Poisson, |search, optimum, log_likelihood| {
            let sums = sum_at_means(search, &optimum, |y, mu| [(y - mu).powi(2) - y, mu * mu])?;
            let Optimum { coefficients, trace, .. } = optimum;
            Ok((Peak { theta: f64::INFINITY, log_likelihood, coefficients, trace }, sums))
        });
        fitted.map_err(|error| match error {
            Error::Response { row, value, .. } => {
                Error::Response { row, value, family: "negative-binomial".into() }
            }
            other => other,
        })
    }

    /// The likelihood falls without bound as θ → 0, so wherever it rises that way it has a peak.
    fn other_peak(&self) -> Result<Option<Peak>> {
        for theta in PROBES {
            let point = self.evaluate(&[theta.ln()], Curvature::None)?;
            if point.is_some_and(|point| point.gradient[0] > point.noise) {
                return self.climb(theta).map(Some);
            }
        }
        Ok(None)
    }

    fn climb(&self, theta: f64) -> Result<Peak> {
        let settings = self.options.settings()?;
        let mut control = Control {
            observer: settings.observer,
            ..Control::new(settings.tolerance, settings.max_iterations.unwrap_or(200))
        };
        let solution = Irls.solve(self, &[theta.ln().clamp(-7.0, 16.0)], &mut control)?;
        if solution.stop != Stop::Converged {
            return Err(control.failure(solution.stop, self.raw_coefficients(&[])));
        }
        Ok(Peak {
            theta: solution.coefficients[0].exp(),
            log_likelihood: control.trace.last().map_or(f64::NAN, |last| -0.5 * last.deviance),
            coefficients: self.start().unwrap_or_default(),
            trace: control.trace,
        })
    }
}

impl Objective for Profile<'_> {
    fn evaluate(&self, ln_theta: &[f64], _: Curvature) -> Result<Option<Point>> {
        let theta = ln_theta[0].exp();
        self.refit(&family(theta), |search, optimum, log_likelihood| {
            let [first, second] = derivatives(search, &optimum, theta)?;
            let slope = -theta * first;
            // Towards the Poisson limit the curvature vanishes or turns, so a step is kept under 2.
            let curvature = (slope - theta * theta * second).max(0.5 * slope.abs());
            let unit = search.likelihood.survey.weight;
            Ok(Some(Point {
                coefficients: ln_theta.to_vec(),
                value: -log_likelihood,
                noise: 1e-11 * log_likelihood.abs() + 1e-14 * search.likelihood.survey.y.sum,
                gradient: vec![slope],
                hessian: Some(Symmetric::new(arr2(&[[curvature.max(f64::MIN_POSITIVE)]]))),
                unit,
            }))
        })
    }

    /// A large θ is far from settled long after the likelihood has stopped changing.
    fn distance(&self, point: &Point, step: &[f64]) -> f64 {
        let is_poisson = point.coefficients[0] > 25.0 && step[0] > 0.0;
        if is_poisson {
            0.0
        } else {
            1e-1 * step[0].abs() / (1.0 + 1e-4 * point.coefficients[0].exp())
        }
    }

    fn raw_coefficients(&self, _: &[f64]) -> Vec<f64> {
        self.start().unwrap_or_default().split_off(usize::from(!self.options.intercept))
    }

    fn is_canonical(&self) -> bool {
        true
    }
}

/// The first two derivatives of the log-likelihood in θ, at fixed means.
///
/// With e = (y − μ) / (μ + θ) and r(x) = ψ(x) − ln x, a row's first is ln(1 + e) − e + r(y + θ) − r(θ).
/// The usual form is a difference of far larger terms when θ is large.
fn derivatives(search: &Search, optimum: &Optimum, theta: f64) -> Result<[f64; 2]> {
    let remainders = |x| [digamma_less_ln(x), trigamma_less_reciprocal(x)];
    let at_zero = remainders(theta);
    let of_count = |y: f64| {
        let at_y = remainders(y + theta);
        [at_y[0] - at_zero[0], at_y[1] - at_zero[1]]
    };
    let tabled = search.likelihood.survey.y.most.min(search.rows.nrows() as f64) as usize;
    let table: Vec<_> = (0..=tabled.min(4096)).map(|count| of_count(count as f64)).collect();
    sum_at_means(search, optimum, |y, mu| {
        let known = table.get(y as usize).filter(|_| y as usize as f64 == y);
        let [first, second] = known.copied().unwrap_or_else(|| of_count(y));
        let e = (y - mu) / (mu + theta);
        let ln = if e < -0.5 { ((y + theta) / (mu + theta)).ln() } else { e.ln_1p() };
        [ln - e + first, e * e / (y + theta) + second]
    })
}

/// Two weighted sums of a function of y and μ, over the rows that are not separated.
fn sum_at_means(
    search: &Search,
    optimum: &Optimum,
    of_row: impl Fn(f64, f64) -> [f64; 2] + Sync,
) -> Result<[f64; 2]> {
    let rows = Rows { excluded: &optimum.directions, ..search.rows };
    let basis = rows.basis(search.has_intercept);
    let coefficients = basis.raw_by_slot(&optimum.coefficients);
    let visit = |sums: &mut [f64; 2], block: &Block, scratch: &mut Scratch| {
        block.linear_predictor(&coefficients, &mut scratch.eta);
        search.likelihood.link.evaluate(&scratch.eta, &mut scratch.means);
        let rows = block.y.iter().zip(&*scratch.means.mean.value).zip(block.weights);
        for ((&y, &mu), &weight) in rows.filter(|(_, weight)| **weight > 0.0) {
            let [first, second] = of_row(y, mu);
            *sums = [sums[0] + weight * first, sums[1] + weight * second];
        }
    };
    let cost = Cost::new(&basis, false);
    rows.total(&basis, Cost { per_row: cost.per_row + 40, ..cost }, visit)
}
