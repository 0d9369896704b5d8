//! A family and a link, applied to a checked response.

use serde::{Deserialize, Serialize};

use super::pass::Pass;
use super::rows::{Block, Cost, Rows, Scratch};
use super::survey::Survey;
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::family::{Distribution, Ends, Family};
use crate::link::{Link, LinkFunction};
use crate::simd::{Buffer, Lane, WIDEST, Wide, vectorised};

/// Everything about a model that does not depend on the predictors.
#[derive(Clone, Copy)]
pub(crate) struct Likelihood<'a> {
    pub family: &'a dyn Distribution,
    pub link: &'a dyn LinkFunction,
    pub is_canonical: bool,
    pub ends: Ends,
    pub survey: Survey,
    /// A valid η whose mean is the response's, or near it.
    pub centre: f64,
    /// The change in η that changes a typical mean by its own size.
    pub scale: f64,
    is_probability: bool,
}

impl Likelihood<'_> {
    /// Checks the model and everything in the data but the predictors, then does `work`.
    pub fn with<'r, T>(
        family: &Family,
        link: &Link,
        rows: impl Into<Rows<'r>>,
        work: impl FnOnce(&Likelihood) -> Result<T>,
    ) -> Result<T> {
        let rows = rows.into();
        Self::check(family, link, rows)?;
        let survey = family.with(|own| Survey::new(rows, &|| own.name(), &|y| own.supports(y)))?;
        Self::with_survey(family, link, survey, work)
    }

    /// The checks that read no row.
    pub fn check(family: &Family, link: &Link, rows: Rows) -> Result<()> {
        family.validate()?;
        link.validate()?;
        if rows.data.trials.is_some() && !family.is_binomial() {
            return Err(Error::Combination {
                first: "trials".into(),
                second: format!("the {family} family"),
            });
        }
        Ok(())
    }

    /// Does `work` for rows that have been checked already.
    pub fn with_survey<T>(
        family: &Family,
        link: &Link,
        survey: Survey,
        work: impl FnOnce(&Likelihood) -> Result<T>,
    ) -> Result<T> {
        let is_canonical = family.is_canonical(link);
        family.with(|family| work(&Likelihood::new(family, link, is_canonical, survey)?))
    }

    fn new<'a>(
        family: &'a dyn Distribution,
        link: &'a dyn LinkFunction,
        is_canonical: bool,
        survey: Survey,
    ) -> Result<Likelihood<'a>> {
        let (ends, range) = (Ends::new(family, link), family.range());
        let is_probability = range == (0.0, 1.0);
        let (mean, size) = (survey.y.sum / survey.weight, survey.y.absolute_sum / survey.weight);
        let is_valid = |&mu: &f64| {
            let eta = link.link(mu);
            range.0 < mu
                && mu < range.1 * (1.0 - 1e-9)
                && ends.low < eta
                && eta < ends.high
                && link.inverse(eta) * mu >= 0.0
        };
        let valid = |first: f64| {
            [first, size, 0.5, 2.0, -0.5].into_iter().find(is_valid).ok_or(Error::NoValidStart)
        };
        let typical = valid(if is_probability { 0.5 } else { size.if_zero(0.5, size) })?;
        let scale = (typical / link.derivative(link.link(typical))).abs();
        let centre = link.link(valid(mean)?);
        Ok(Likelihood { family, link, is_canonical, ends, survey, centre, scale, is_probability })
    }

    /// Whether some row's likelihood rises for ever as its η runs away.
    pub fn can_escape(&self) -> bool {
        [self.survey.y.least, self.survey.y.most].into_iter().any(|y| self.ends.escape(y).is_some())
    }

    /// Whether some row could be dragged to a limit against its own likelihood, at a finite cost.
    pub fn can_drift(&self) -> bool {
        let drifts = |y| {
            let mut ends =
                [-1.0, 1.0].into_iter().filter_map(|eta| self.ends.drift(self.family, y, eta));
            ends.any(|end| Some(end) != self.ends.escape(y))
        };
        drifts(self.survey.y.least) || drifts(self.survey.y.most)
    }

    /// Fills `scratch.means` and `scratch.terms`, for rows of weight 1, from `scratch.eta`.
    pub fn terms(&self, y: &[f64], scratch: &mut Scratch) {
        scratch.means.with_complement = self.is_probability;
        self.link.evaluate(&scratch.eta, &mut scratch.means);
        self.family.evaluate(y, &scratch.means, &mut scratch.terms);
    }

    /// Adds −`barrier` × ln(distance to each finite edge) to each row's half deviance.
    pub fn add_barrier(&self, barrier: f64, eta: &[f64], terms: &mut crate::family::Terms) {
        let ends = self.ends;
        for edge in [ends.low, ends.high].into_iter().filter(|edge| edge.is_finite()) {
            let side = if edge == ends.low { 1.0 } else { -1.0 };
            vectorised!(simd => for at in (0..eta.len()).step_by(WIDEST) {
                let gap = (Wide::load(simd, eta, at) - edge) * side;
                let (near, far) = (gap.recip(), (gap + self.scale).recip());
                let push = (near - far) * barrier;
                for (terms, change) in [
                    (&mut terms.deviance, (near * self.scale).ln_1p() * (2.0 * barrier)),
                    (&mut terms.score, push * side),
                    (&mut terms.expected, push * (near + far)),
                    (&mut terms.observed, push * (near + far)),
                ] {
                    terms.store(at, terms.load(simd, at) + change);
                }
            });
        }
    }

    /// The deviance when every row's mean is the response's weighted mean.
    pub fn deviance_about_the_mean(&self, rows: Rows) -> Result<f64> {
        if self.survey.y.least == self.survey.y.most {
            return Ok(0.0);
        }
        rows.run(self, Basis::constant(), &AboutTheMean)
    }

    /// The log-likelihood of a fit with this deviance.
    ///
    /// An estimated dispersion is taken to be deviance / n, as in R.
    pub fn log_likelihood(&self, rows: Rows, deviance: f64) -> Result<f64> {
        let is_fixed = self.family.has_fixed_dispersion();
        let dispersion =
            if is_fixed { 1.0 } else { (deviance / self.survey.count).max(f64::MIN_POSITIVE) };
        let saturated = rows.run(self, Basis::constant(), &Saturated { dispersion })?;
        let is_exact = !is_fixed && deviance == 0.0 && !saturated.is_nan();
        Ok(if is_exact { f64::INFINITY } else { saturated - 0.5 * deviance / dispersion })
    }
}

/// Σ weight × value, in which a row of weight zero has no part.
fn weighted_sum(weights: &[f64], values: &[f64]) -> f64 {
    let sum = crate::linalg::dot(weights, values);
    if sum.is_nan() {
        weights.iter().zip(values).map(|(weight, &value)| weight.times(value)).sum()
    } else {
        sum
    }
}

const TOTAL: Cost = Cost { per_row: 12, state: 0 };

/// The deviance when every row's mean is the response's weighted mean.
#[derive(Serialize, Deserialize)]
pub(crate) struct AboutTheMean;

impl Pass for AboutTheMean {
    const NAME: &'static str = "the null deviance";
    type State = f64;

    fn cost(&self, _: &Basis) -> Cost {
        TOTAL
    }

    fn start(&self, _: &Basis) -> f64 {
        0.0
    }

    fn add(&self, likelihood: &Likelihood, sum: &mut f64, block: &Block, scratch: &mut Scratch) {
        let mean = likelihood.survey.y.sum / likelihood.survey.weight;
        vectorised!(_simd => scratch.means.fill_with(mean, block.y.len()));
        likelihood.family.evaluate(block.y, &scratch.means, &mut scratch.terms);
        *sum += weighted_sum(block.weights, &scratch.terms.deviance);
    }

    fn merge(&self, sum: &mut f64, other: f64) {
        *sum += other;
    }
}

/// The log-likelihood when every row's mean is its response.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saturated {
    dispersion: f64,
}

impl Pass for Saturated {
    const NAME: &'static str = "the log-likelihood";
    type State = f64;

    fn cost(&self, _: &Basis) -> Cost {
        TOTAL
    }

    fn start(&self, _: &Basis) -> f64 {
        0.0
    }

    fn add(&self, likelihood: &Likelihood, sum: &mut f64, block: &Block, scratch: &mut Scratch) {
        let (data, densities) = (block.data, scratch.eta.resize(block.y.len()));
        if data.frequencies.is_none() && data.trials.is_none() {
            likelihood.family.saturate(block.y, block.weights, self.dispersion, densities);
            *sum += ndarray::aview1(densities).sum();
            return;
        }
        // Beside trials, a prior weight counts repeats as a frequency does.
        let own = block.read(data.trials.as_ref().or(data.weights.as_ref()), 1.0);
        likelihood.family.saturate(block.y, &own, self.dispersion, densities);
        let mut repeats = Buffer::default();
        let weights = repeats.resize(own.len()).iter_mut().zip(block.weights).zip(&*own);
        weights.for_each(|((repeats, weight), own)| *repeats = weight.times(1.0 / own));
        *sum += weighted_sum(&repeats, densities);
    }

    fn merge(&self, sum: &mut f64, other: f64) {
        *sum += other;
    }
}
