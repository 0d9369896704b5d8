//! The passes that read the response, and no predictor.

use serde::{Deserialize, Serialize};

use super::block::{Block, Cost, Scratch};
use super::likelihood::Likelihood;
use super::pass::Pass;
use super::rows::Rows;
use super::survey::{State, Survey};
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::family::Family;
use crate::link::Link;
use crate::simd::{Buffer, Lane, vectorised};

impl Survey {
    /// Checks the weights, offset and response. `supports` says which responses `family` takes.
    pub fn new(
        rows: Rows,
        family: &(dyn Fn() -> String + Sync),
        supports: &(dyn Fn(f64) -> bool + Sync),
    ) -> Result<Self> {
        let survey = match rows.elsewhere {
            Some(elsewhere) => elsewhere.survey(),
            None => Self::of_part(rows, family, supports)?,
        };
        if survey.weight == 0.0 {
            return Err(Error::NoWeight);
        }
        let is_finite = (survey.weight + survey.y.absolute_sum).is_finite();
        if is_finite { Ok(survey) } else { Err(Error::Overflow) }
    }

    /// The same for some of the rows, which need have no weight.
    pub fn of_part(
        rows: Rows,
        family: &(dyn Fn() -> String + Sync),
        supports: &(dyn Fn(f64) -> bool + Sync),
    ) -> Result<Self> {
        rows.data.check_shapes()?;
        let basis = Basis::constant();
        let state = rows.fold(
            basis,
            Cost { per_row: 6, state: 0 },
            || State { survey: Self::EMPTY, fault: None, bad_offsets: 0 },
            |state, block, _| state.merge(State::of(block, family, supports)),
            State::merge,
        )?;
        match state.fault {
            Some(Error::Offset { first, .. }) => {
                Err(Error::Offset { rows: state.bad_offsets, first })
            }
            Some(fault) => Err(fault),
            None => Ok(state.survey),
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.weight += other.weight;
        self.y.merge(other.y);
        self.offset.merge(other.offset);
    }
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
