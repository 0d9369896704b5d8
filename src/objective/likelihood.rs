//! A family and a link, applied to a checked response.

use super::rows::{Block, Cost, Rows, Scratch};
use super::survey::Survey;
use crate::data::Data;
use crate::design::Basis;
use crate::error::{Error, Result};
use crate::family::{Distribution, Ends, Family};
use crate::link::{Link, LinkFunction};
use crate::simd::{Buffer, Lane};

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
    pub fn with<T>(
        family: &Family,
        link: &Link,
        data: &Data,
        work: impl FnOnce(&Likelihood) -> Result<T>,
    ) -> Result<T> {
        family.validate()?;
        link.validate()?;
        if data.trials.is_some() && !family.is_binomial() {
            return Err(Error::Combination {
                first: "trials".into(),
                second: format!("the {family} family"),
            });
        }
        let is_canonical = family.is_canonical(link);
        family.with(|family| {
            let survey = Survey::new(Rows::all(data), &|| family.name(), &|y| family.supports(y))?;
            work(&Likelihood::new(family, link, is_canonical, survey)?)
        })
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
            for (row, eta) in eta.iter().enumerate() {
                let gap = eta - edge;
                let beyond = gap + self.scale.copysign(gap);
                let push = barrier * (1.0 / gap - 1.0 / beyond);
                terms.deviance[row] += 2.0 * barrier * (self.scale / gap.abs()).ln_1p();
                terms.score[row] += push;
                terms.expected[row] += push * (1.0 / gap + 1.0 / beyond);
                terms.observed[row] += push * (1.0 / gap + 1.0 / beyond);
            }
        }
    }

    /// The deviance when every row's mean is the response's weighted mean.
    pub fn deviance_about_the_mean(&self, rows: Rows) -> Result<f64> {
        let mean = self.survey.y.sum / self.survey.weight;
        if self.survey.y.least == self.survey.y.most {
            return Ok(0.0);
        }
        total(rows, |block, scratch| {
            scratch.eta.resize(block.y.len()).fill(mean);
            Self { link: &Link::Identity, ..*self }.terms(block.y, scratch);
            weighted_sum(block.weights, &scratch.terms.deviance)
        })
    }

    /// The log-likelihood of a fit with this deviance.
    ///
    /// An estimated dispersion is taken to be deviance / n, as in R.
    pub fn log_likelihood(&self, rows: Rows, deviance: f64) -> Result<f64> {
        let is_fixed = self.family.has_fixed_dispersion();
        let dispersion =
            if is_fixed { 1.0 } else { (deviance / self.survey.count).max(f64::MIN_POSITIVE) };
        let saturated = total(rows, |block, scratch| {
            let (data, densities) = (block.data, scratch.eta.resize(block.y.len()));
            if data.frequencies.is_none() && data.trials.is_none() {
                self.family.saturate(block.y, block.weights, dispersion, densities);
                return ndarray::aview1(densities).sum();
            }
            // Beside trials, a prior weight counts repeats as a frequency does.
            let own = block.read(data.trials.as_ref().or(data.weights.as_ref()), 1.0);
            self.family.saturate(block.y, &own, dispersion, densities);
            let mut repeats = Buffer::default();
            let weights = repeats.resize(own.len()).iter_mut().zip(block.weights).zip(&*own);
            weights.for_each(|((repeats, weight), own)| *repeats = weight.times(1.0 / own));
            weighted_sum(&repeats, densities)
        })?;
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

fn total(rows: Rows, of_block: impl Fn(&Block, &mut Scratch) -> f64 + Sync) -> Result<f64> {
    let cost = Cost { per_row: 12, state: 0 };
    rows.fold(
        &Basis::constant(),
        cost,
        || 0.0,
        |sum, block, scratch| *sum += of_block(block, scratch),
        |sum, other| *sum += other,
    )
}
